#pragma once

#include <stormfold/spill.hpp>
#include <stormfold/stormfold.hpp>
#ifdef STORMFOLD_GATEWAY_HAS_MINILM
#include <stormfold/minilm.hpp>
#endif

#include <chrono>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "reader.hpp"
#include "target.hpp"
#include "trial.hpp"

namespace gateway {

/// A `Deduplicator` and its `Ticker` in this process.
template <class Policy>
class LibraryTarget final : public Target {
public:
    LibraryTarget(const Trial& trial, Reader& reader, stormfold::Components<Policy> components = {})
        : reader_(reader),
          deduplicator_(
              options_for(trial),
              [&reader](const stormfold::Summary& summary) { reader.read(to_string(summary) + '\n'); },
              std::move(components)) {}

    void log(std::string_view record) override {
        if (deduplicator_.check(record.substr(0, record.size() - 1)).should_log()) reader_.read(record);
    }

    std::uint64_t finish() override {
        ticker_.reset();
        deduplicator_.flush();
        return deduplicator_.stats().misses;
    }

    [[nodiscard]] pid_t process() const override { return getpid(); }

private:
    static stormfold::Options options_for(const Trial& trial) {
        stormfold::Options options;
        if (trial.counts_only) options.window = std::chrono::seconds(patient_window_seconds);
        if (!trial.spill.empty()) options.spill = stormfold::Spill::open(trial.spill);
        return options;
    }

    Reader& reader_;
    stormfold::Deduplicator<Policy> deduplicator_;
    std::unique_ptr<stormfold::Ticker> ticker_ = std::make_unique<stormfold::Ticker>(deduplicator_);
};

inline std::unique_ptr<Target> make_library_target(const Trial& trial, Reader& reader) {
    if (trial.model.empty()) return std::make_unique<LibraryTarget<stormfold::DefaultPolicy>>(trial, reader);
#ifdef STORMFOLD_GATEWAY_HAS_MINILM
    using Policy = stormfold::MiniLmPolicy;
    return std::make_unique<LibraryTarget<Policy>>(
        trial, reader, stormfold::Components<Policy>{.embedder = stormfold::MiniLm(trial.model)});
#else
    throw std::runtime_error("this build has no MiniLM");
#endif
}

}  // namespace gateway
