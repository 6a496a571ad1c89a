#pragma once

#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/detail/secrets/finder.hpp>
#include <stormfold/options.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A deduplicator's components and options. Any thread reads the components and the atomics. The rest is for the holder
/// of the table's lock.
class Settings {
public:
    Settings(Parts& given, Options first)
        : parts(given), rules(given.machine != nullptr ? &given.machine->rules() : nullptr) {
        adopt(std::move(first));
    }

    Parts& parts;
    const mask::Rules* const rules;       ///< Null for a custom normalizer, which has no stencils and no rows.
    std::atomic<unsigned> always_pass{};  ///< Above every level if there is none.
    std::atomic<Level> min_level{};
    std::atomic<bool> dry_run{};
    std::atomic<bool> reports_values{};
    std::atomic<bool> learns_words{};
    std::atomic<double> similarity{};
    std::atomic<double> worker_budget{};
    std::atomic<const Secrets*> secrets{};
    std::atomic<const TraceReader*> reader{};
    /// Its lists and its spill are gone, so a child that is forked meanwhile can read it.
    Options options;

    [[nodiscard]] Ticks now() const noexcept { return to_ticks(parts.now()); }

    /// Says whether summaries may now show other fields than before.
    bool adopt(Options next) {
        const Lists lists{std::exchange(next.secret_keys, {}), std::exchange(next.shown_fields, {}),
                          std::exchange(next.application_prefixes, {}), std::exchange(next.library_prefixes, {})};
        auto version = std::ranges::find(versions_, lists, &Version::lists);
        if (version == versions_.end()) {
            const mask::Entries masked = rules != nullptr ? rules->masked_fields() : mask::Entries{};
            version = versions_.insert(version, {lists, Secrets(lists[0], lists[1], masked), {{lists[2], lists[3]}}});
        }
        next.report_values = next.report_values && rules != nullptr;
        next.spill = nullptr;
        options = std::move(next);
        always_pass = options.always_pass ? static_cast<unsigned>(*options.always_pass) : ~0U;
        min_level = options.min_level.value_or(Level::trace);
        dry_run = options.dry_run;
        learns_words = options.learn_slots;
        similarity = options.similarity.value_or(parts.default_threshold.value_or(0));
        worker_budget = options.worker_budget;
        reader = &version->reader;
        const bool has_other_secrets = secrets.exchange(&version->secrets) != &version->secrets;
        return reports_values.exchange(options.report_values) != options.report_values || has_other_secrets;
    }

private:
    using Lists = std::array<std::vector<std::string>, 4>;

    struct Version {
        Lists lists;
        Secrets secrets;
        TraceReader reader;
    };

    std::list<Version> versions_;  // A thread may be using any earlier one. Lists that come again get theirs again.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
