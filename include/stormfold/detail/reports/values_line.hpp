#pragma once

// Writes a summary's values for a person to read:
//
//     Values={peer:port 6401 x1200 until 09:15:03.112, 6402 x800; took 12ms..1.2s; user ~480 distinct, e.g. yusuf}

#include <stormfold/detail/reports/place_values.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/rfc3339.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::values {

/// Stands in a sample for words that vary.
inline constexpr std::string_view varying_placeholder = "<VALUE>";
/// Places that would take the values past this many bytes are only counted. The first is always written.
inline constexpr std::size_t line_budget = 400;
/// A place with at most this many values has them listed, however rare each is.
inline constexpr std::size_t always_listed = 4;

/// The suppressed records that a summary counts.
struct Period {
    std::uint64_t count = 0;
    Time first{};
    Time last{};
};

/// Whether a place is told by its list of values. Twelve ids in twelve records are known exactly, but say nothing.
inline bool has_few_values(const PlaceValues& place) noexcept {
    const std::size_t size = place.frequent.size();
    return !place.estimated && size != 0 && (size <= always_listed || place.count >= 2 * size);
}

/// Bare if it cannot be taken for the line's own punctuation or for one of its fields, and else as a JSON string.
inline void append_word(std::string& out, std::string_view word) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:@%+";
    if (word.empty() || word.find_first_not_of(plain) != std::string_view::npos ||
        word.find("..") != std::string_view::npos) {
        append_quoted(out, word);
    } else {
        out += word;
    }
}

inline void append_time_of_day(std::string& out, std::string_view lead, std::chrono::system_clock::time_point time) {
    const std::string date = to_rfc3339(time);
    out.append(lead).append(date, date.find('T') + 1, std::string_view("09:15:03.112").size());
}

/// Says when a value began or ceased, if it was absent from that end of the period for longer than chance explains.
inline void append_times(std::string& out, const ValueCount& value, const Period& period) {
    const auto between = [](Time from, Time to) {
        return static_cast<double>(to.time_since_epoch().count()) -
               static_cast<double>(from.time_since_epoch().count());
    };
    const double span = between(period.first, period.last);
    const double chance = value.count < 32 ? span / 4 : 8 * span / static_cast<double>(value.count);
    const bool began = between(period.first, value.first) > chance;
    const bool ceased = between(value.last, period.last) > chance;
    const bool is_moment = value.first == value.last;
    if (began || (ceased && is_moment)) append_time_of_day(out, is_moment ? " at " : " from ", value.first_observed);
    if (ceased && !is_moment) append_time_of_day(out, " until ", value.last_observed);
}

/// A long list keeps its two rarest values, since a different fault that was folded in is likely to be one of those.
inline void append_few(std::string& out, const PlaceValues& place, const Period& period) {
    constexpr std::size_t rarest = 2;
    const std::size_t size = place.frequent.size();
    const bool values_recur = place.count >= always_listed * size;
    std::size_t left_out = 0;
    for (std::size_t index = 0; index < size; ++index) {
        if (out.size() > line_budget / 2 && index + rarest < size) {
            ++left_out;
            continue;
        }
        const ValueCount& value = place.frequent[index];
        if (index != 0) out += ", ";
        append_word(out, value.value);
        if (value.count != period.count && (value.count > 1 || size == 1 || values_recur))
            out.append(" x").append(std::to_string(value.count));
        if (values_recur && size <= 2 * always_listed) append_times(out, value, period);
    }
    if (left_out != 0) out.append(", +").append(std::to_string(left_out)).append(" more");
}

/// Names the values that stand out, or else one to search for. The ends of a range serve as that.
inline void append_many(std::string& out, const PlaceValues& place) {
    constexpr std::size_t most_named = 3;
    out.append(place.estimated ? "~" : "").append(std::to_string(place.distinct)).append(" distinct");
    std::size_t named = 0;
    for (const ValueCount& value : place.frequent) {
        if (named == most_named || value.count < always_listed || value.count < place.count / 25) break;
        append_word(out += ", ", value.value);
        out.append(" x").append(std::to_string(value.count)).append(place.estimated ? "+" : "");
        ++named;
    }
    if (named == 0 && place.least.empty()) append_word(out += ", e.g. ", place.frequent.front().value);
}

inline std::string describe(const PlaceValues& place, const Period& period) {
    std::string out;
    append_word(out, place.name);
    out += ' ';
    const bool is_listed = has_few_values(place);
    // The list of a number may be cut short, or be too long to find its ends in.
    if (!place.least.empty() && (!is_listed || place.frequent.size() > always_listed)) {
        append_word(out, place.least);
        if (place.greatest != place.least) append_word(out += "..", place.greatest);
        if (!place.frequent.empty()) out += ", ";
    }
    if (is_listed) {
        std::string list;
        append_few(list, place, period);
        out += list;
    } else if (!place.frequent.empty()) {
        append_many(out, place);
    }
    if (place.storm_distinct > place.distinct && place.storm_distinct > always_listed)
        out.append(", ~").append(std::to_string(place.storm_distinct)).append(" in the storm");
    return out;
}

inline void append_line(std::string& out, const std::vector<PlaceValues>& places, const Period& period) {
    if (places.empty()) return;
    std::string line;
    std::size_t left_out = 0;
    for (const PlaceValues& place : places) {
        const std::string text = describe(place, period);
        if (line.empty()) {
            line = text;
        } else if (line.size() + text.size() <= line_budget || (place.frequent.empty() && line.size() <= line_budget)) {
            line.append("; ").append(text);
        } else {
            ++left_out;
        }
    }
    out.append(" Values={").append(line);
    if (left_out != 0) out.append("; +").append(std::to_string(left_out)).append(" more");
    out += '}';
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::values
