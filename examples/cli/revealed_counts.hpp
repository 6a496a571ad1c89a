#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/stream/assembled_record.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "logged_summary.hpp"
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
        if (storms_.size() == 2 * most_storms) return;
        Storm& storm = storms_[row_key(decision.group, record.level, record.source)];
        ++storm.pending;
        if (bytes_ > most_bytes) return;
        bytes_ += storm.texts.emplace_back(record.text).size();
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
        for (const std::string& text : std::exchange(storm.texts, {})) {
            bytes_ -= text.size();
            for (stormfold::PlaceValues& place : summary.values) take_value(place, text);
        }
        for (stormfold::PlaceValues& place : summary.values) place.count = std::min(place.count, summary.count);
        summary.uncovered = std::min(summary.uncovered, summary.count);
        return summary.count != 0 || taken == 0;
    }

private:
    struct Storm {
        std::uint64_t pending = 0;
        std::uint64_t taken = 0;  ///< Out of the summaries of the storm that `started` then.
        std::chrono::system_clock::time_point started{};
        std::vector<std::string> texts{};  ///< Of those that are pending, as far as there is room.
    };

    static constexpr std::size_t most_storms = 16'384;
    static constexpr std::size_t most_bytes = 4 << 20;

    /// Lowers `count` by `most`, or to 0, and returns by how much.
    static std::uint64_t take(std::uint64_t& count, std::uint64_t most) {
        const std::uint64_t taken = std::min(count, most);
        count -= taken;
        return taken;
    }

    /// Takes one record out of a place. Its value there is the first that follows the place's name. A range that may
    /// have lost an end is no longer stated.
    static void take_value(stormfold::PlaceValues& place, std::string_view record) {
        const std::size_t name =
            find_value(record, std::string_view(place.name).substr(0, place.name.find_first_of(".:")));
        record.remove_prefix(name == std::string_view::npos ? 0 : name);
        std::vector<stormfold::ValueCount>& values = place.frequent;
        const auto own =
            std::ranges::min_element(values, {}, [&](const auto& one) { return find_value(record, one.value); });
        const bool is_listed = !place.estimated && own != values.end() && has_value(record, own->value);
        if ((!is_listed || own->count == 1) && (has_value(record, place.least) || has_value(record, place.greatest)))
            place.least = place.greatest = "";
        if (!is_listed) return;
        --place.count;
        --own->count;
        // The values stay in order of frequency.
        const auto rarer =
            std::find_if(own + 1, values.end(), [&](const auto& one) { return one.count <= own->count; });
        std::rotate(own, own + 1, rarer);
        if (values.back().count == 0) values.pop_back();
        place.distinct = values.size();
    }

    std::unordered_map<std::uint64_t, Storm> storms_;  // By `row_key`.
    std::size_t bytes_ = 0;                            // Of their texts.
};

}  // namespace cli
