#pragma once

#include <stormfold/detail/sinks/spdlog_outputs.hpp>

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The outputs of the loggers that share one gate, by name. Thread-safe.
class SpdlogRoutes {
public:
    struct Route {
        std::string name;
        std::shared_ptr<SpdlogOutputs> outputs;
    };

    /// No name is given twice, or a new logger's first error could fold into the storm of the one that it replaces.
    [[nodiscard]] Route add(const std::string& logger, const std::vector<spdlog::sink_ptr>& sinks) {
        Route route{logger, std::make_shared<SpdlogOutputs>(sinks)};
        const std::size_t bit = std::hash<std::string>{}(logger) % given_.size();
        const std::lock_guard lock(mutex_);
        for (bool taken = given_[bit]; taken || !outputs_.try_emplace(route.name, route.outputs).second;
             taken = false) {
            route.name = logger + '#' + std::to_string(++renamed_);
        }
        given_[bit] = true;
        return route;
    }

    /// The caller must still hold the outputs, so that no sink ends under our lock.
    void remove(const std::string& name) {
        const std::lock_guard lock(mutex_);
        outputs_.erase(name);
    }

    /// Null if that logger is gone.
    [[nodiscard]] std::shared_ptr<SpdlogOutputs> find(std::string_view name) const {
        const std::lock_guard lock(mutex_);
        const auto found = outputs_.find(name);
        return found != outputs_.end() ? found->second : nullptr;
    }

private:
    mutable std::mutex mutex_;
    std::map<std::string, std::shared_ptr<SpdlogOutputs>, std::less<>> outputs_;
    // The hashes of the loggers' names so far, in fixed memory. A collision only gives a route a needless number.
    std::bitset<65'536> given_;
    std::uint64_t renamed_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
