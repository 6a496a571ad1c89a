#pragma once

#include <stormfold/decision.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "logged_summary.hpp"
#include "row_table.hpp"

namespace cli {

/// Finds the row of a table that a summary in the input adds to.
///
/// That is the row of the record whose fingerprint it names. An adapter's fingerprints leave out the logger's header,
/// and another release's may differ, so failing that it is the one recent row whose headline ends with its sample.
/// Failing that too, it gets a row of its own.
class SummaryRows {
public:
    /// A record has gone to the row with this key.
    void note(const stormfold::Decision& decision, std::string_view source, std::uint64_t key) {
        if (decision.verdict != stormfold::Verdict::repeat) remember(row_key(decision.fingerprint, {}, source), key);
    }

    /// The row may not be in the table. `headline_of(row)` is empty for a row of another source.
    template <class Row>
    std::uint64_t key_of(const LoggedSummary& summary, std::string_view source, const RowTable<Row>& table,
                         const auto& headline_of) {
        constexpr std::size_t recent_rows = 4096;
        const std::uint64_t name = row_key(summary.fingerprint, {}, source);
        const std::uint64_t own = row_key(summary.fingerprint, summary.level, source);
        if (summary.level && table.contains(own)) return own;
        if (const auto found = keys_.find(name); found != keys_.end()) return found->second;
        const std::optional<std::uint64_t> match =
            table.only_recent(recent_rows, [&](std::uint64_t key, const Row& row) {
                return !summary.headline.empty() && headline_of(row).ends_with(summary.headline) &&
                       !own_rows_.contains(key);
            });
        remember(name, match.value_or(own));
        if (!match) own_rows_.insert(own);
        return match.value_or(own);
    }

private:
    static constexpr std::size_t most_keys = 65'536;

    void remember(std::uint64_t name, std::uint64_t key) {
        if (keys_.size() >= most_keys) *this = {};
        keys_[name] = key;
    }

    std::unordered_map<std::uint64_t, std::uint64_t> keys_;  // By fingerprint and source.
    std::unordered_set<std::uint64_t> own_rows_;             // Two faults may have one sample, so these take no other.
};

}  // namespace cli
