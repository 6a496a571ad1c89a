#pragma once

// Writes a summary's values for a person to read:
//
//     Values={peer 10.0.0.7:6401 x1200 until 09:15:03.112Z, 10.0.0.7:6402 x800; took 12ms..1.2s; user ~480 distinct}

#include <stormfold/detail/reports/place_values.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/rfc3339.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::values {

/// Stands in a sample for words that vary.
inline constexpr std::string_view varying_placeholder = "<VALUE>";
/// A place with at most this many values has them listed, however rare each is and however long the line.
inline constexpr std::size_t always_listed = 4;

/// Whether a place is told by its list of values. Twelve ids in twelve records are known exactly, but say nothing.
inline bool has_few_values(const PlaceValues& place) noexcept {
    const std::size_t size = place.frequent.size();
    return !place.estimated && size != 0 && (size <= always_listed || place.count >= 2 * size);
}

/// The value of a place that has had no other. Empty for any other place.
inline std::string_view only_value(const PlaceValues& place) noexcept {
    if (place.distinct == 0) return place.least == place.greatest ? place.least : std::string_view();
    return place.distinct == 1 && !place.frequent.empty() ? place.frequent[0].value : std::string_view();
}

/// Bare if it cannot be taken for the line's own punctuation or for one of its fields, and else as a JSON string.
inline std::string word_of(std::string_view text) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:@%+";
    const bool is_bare = !text.empty() && text.find_first_not_of(plain) == npos && !has(text, "..");
    return is_bare ? std::string(text) : to_json_string(text);
}

/// Says when a value began or ceased, if it was absent from that end of the period for longer than chance explains.
inline void append_times(std::string& out, const ValueCount& value, const ValueCount& period) {
    using Seconds = std::chrono::duration<double>;
    const auto between = [](Time from, Time to) {
        return Seconds(to.time_since_epoch()).count() - Seconds(from.time_since_epoch()).count();
    };
    const double share = value.count < 32 ? 0.25 : 8 / static_cast<double>(value.count);
    const double chance = (std::max)(share * between(period.first, period.last), 0.05);
    if (between(period.first, value.first) > chance)
        append(out, " from ", after(to_rfc3339(value.first_observed), "T"));
    if (between(value.last, period.last) > chance) append(out, " until ", after(to_rfc3339(value.last_observed), "T"));
}

/// `period` has the count and the times of all the summary's records. A list that `is_brief` keeps its two rarest
/// values, since a different fault that was folded in is likely to be one of those.
inline std::string describe(const PlaceValues& place, const ValueCount& period, bool is_brief = false) {
    std::string out = word_of(place.name);
    const char* separator = " ";
    const auto next = [&]() -> std::string& { return out += std::exchange(separator, ", "); };
    const std::size_t size = place.frequent.size();
    const bool is_listed = has_few_values(place);
    if (!place.least.empty() && (!is_listed || size > always_listed)) {
        next() += word_of(place.least);
        if (place.greatest != place.least) out.append("..") += word_of(place.greatest);
    }
    if (!is_listed && size != 0)
        next().append(place.estimated ? "~" : "").append(std::to_string(place.distinct)) += " distinct";
    if (place.estimated && place.storm_distinct > place.distinct)
        next().append("~").append(std::to_string(place.storm_distinct)) += " in the storm";
    if (!is_listed) {
        const bool stands_out = size != 0 && place.frequent[0].count >= std::max<std::uint64_t>(place.count / 4, 4);
        if (stands_out || (size != 0 && place.least.empty()))
            next().append(stands_out ? "often " : "e.g. ") += word_of(place.frequent[0].value);
        return out;
    }
    const bool is_whole = !is_brief || (place.names_fault && place.frequent.back().value.size() <= 32);
    const std::size_t left_out = is_whole ? 0 : size - (std::min)(size, always_listed);
    for (std::size_t index = 0; index < size; index += index == 1 ? left_out + 1 : 1) {
        const ValueCount& value = place.frequent[index];
        next() += word_of(value.value);
        if (value.count != period.count && (place.count > size || size == 1))
            out.append(" x") += std::to_string(value.count);
        if (place.names_fault || (size <= always_listed && place.count >= 8 * size)) append_times(out, value, period);
    }
    if (left_out != 0) next().append("+").append(std::to_string(left_out)) += " more";
    return out;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::values
