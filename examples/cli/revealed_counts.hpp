#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/stream/assembled_record.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "origin.hpp"
#include "row_table.hpp"

namespace cli {

/// Takes out of summaries the records that were counted as repeats and then written after all, so that each record is
/// either shown or counted.
class RevealedCounts {
public:
    void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) {
        if (storms_.size() >= most_storms)
            std::erase_if(storms_, [](const auto& entry) { return entry.second.pending == 0; });
        if (storms_.size() < 2 * most_storms) ++storms_[row_key(decision.group, record.level, record.source)].pending;
    }

    /// Returns whether the summary still counts anything.
    bool correct(stormfold::Summary& summary) {
        const std::string_view source = summary.tags.empty() ? "" : source_in(summary.tags.front());
        const auto found = storms_.find(row_key(summary.fingerprint, summary.level, source));
        if (found == storms_.end()) return true;
        Storm& storm = found->second;
        if (std::exchange(storm.started, summary.storm_started) != summary.storm_started) storm.taken = 0;
        const std::uint64_t taken = take(storm.pending, summary.count);
        storm.taken += taken;
        summary.count -= taken;
        summary.passed += taken;
        take(summary.storm_total, storm.taken);
        std::uint64_t rest = taken;
        for (stormfold::Variant& variant : summary.variants) rest -= take(variant.count, rest);
        take(summary.unattributed, rest);
        summary.uncovered = std::min(summary.uncovered, summary.count);
        return summary.count != 0 || taken == 0;
    }

private:
    struct Storm {
        std::uint64_t pending = 0;
        std::uint64_t taken = 0;  ///< Out of the summaries of the storm that `started` then.
        std::chrono::system_clock::time_point started{};
    };

    static constexpr std::size_t most_storms = 16'384;

    /// Lowers `count` by `most`, or to 0, and returns by how much.
    static std::uint64_t take(std::uint64_t& count, std::uint64_t most) {
        const std::uint64_t taken = std::min(count, most);
        count -= taken;
        return taken;
    }

    std::unordered_map<std::uint64_t, Storm> storms_;  // By `row_key`.
};

}  // namespace cli
