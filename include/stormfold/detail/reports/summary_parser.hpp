#pragma once

// Reads what summary_line.hpp and summary_object.hpp write, and what earlier releases wrote.

#include <stormfold/detail/text/json.hpp>
#include <stormfold/detail/text/measure.hpp>
#include <stormfold/stream/level.hpp>
#include <stormfold/stream/members.hpp>
#include <stormfold/stream/time.hpp>
#include <stormfold/summary_reader.hpp>
#include <stormfold/text.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {
namespace detail::summary_parser {

inline constexpr std::string_view marker = "DUPLICATE_SUPPRESSED";
inline constexpr std::chrono::seconds longest_span = std::chrono::days(366);

/// Takes `name` and the number after it.
inline bool take_number(std::string_view& rest, const char* name, std::uint64_t& number, int base = 10) {
    if (!eat(rest, name)) return false;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number, base);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return error == std::errc();
}

inline std::optional<Timestamp> moment_of(std::string_view written) {
    const EventTime time = parse_time(written);
    return time.basis == EventTime::Basis::stated ? std::optional(time.value) : std::nullopt;
}

using Wall = std::chrono::system_clock;

inline Wall::time_point on_wall(std::string_view written) {
    return std::chrono::floor<Wall::duration>(parse_time(written).value);
}

inline std::string take_value(std::string_view& rest) {
    if (rest.starts_with('"')) return take_quoted(rest);
    const std::string_view word = take(rest, (std::min)(rest.find_first_of(" ,;}"), rest.find("..")));
    rest.remove_prefix(word.size());
    return std::string(word);
}

inline void set_range(PlaceValues& place, std::string least, std::string greatest) {
    place.least_number = Ruler{}.measure(least);
    place.greatest_number = Ruler{}.measure(greatest);
    place.least = std::move(least);
    place.greatest = std::move(greatest);
}

/// Takes `to 6401 x12 until 09:15:03.112Z, 6402 x8`. Times of day are put on 1 January 1970.
inline PlaceValues take_place(std::string_view& rest, std::uint64_t records) {
    PlaceValues place{.name = take_value(rest)};
    while (eat(rest, " ") || eat(rest, ", ")) {
        ValueCount value{.value = take_value(rest)};
        if (eat(rest, "..")) {
            set_range(place, value.value, take_value(rest));
            continue;
        }
        take_number(rest, " x", value.count);
        if (eat(rest, " from ")) value.first_observed = on_wall(take_value(rest));
        if (eat(rest, " until ")) value.last_observed = on_wall(take_value(rest));
        const bool is_remark = rest.starts_with(' ');  // `+3 more`, `e.g. ann`
        while (eat(rest, " ")) take_value(rest);
        place.estimated = place.estimated || is_remark;
        if (!is_remark) place.frequent.push_back(std::move(value));
    }
    for (ValueCount& value : place.frequent) {
        if (value.count == 0) value.count = place.frequent.size() == 1 && !place.estimated ? records : 1;
        place.count += value.count;
    }
    place.distinct = place.frequent.size();
    if (place.least.empty() && !place.frequent.empty()) {  // A short list of numbers comes with no range.
        Ruler ruler;
        for (const ValueCount& value : place.frequent) ruler.measure(value.value);
        const auto [least, greatest] =
            std::ranges::minmax(place.frequent, {}, [](const ValueCount& one) { return Ruler{}.measure(one.value); });
        if (ruler.is_consistent()) set_range(place, least.value, greatest.value);
    }
    return place;
}

/// Moves the values' times of day to the day on which they are nearest to `anchor`.
inline void add_dates(std::vector<PlaceValues>& places, Timestamp anchor) {
    for (PlaceValues& place : places) {
        for (ValueCount& value : place.frequent) {
            for (Wall::time_point* const time : {&value.first_observed, &value.last_observed}) {
                if (*time != Wall::time_point()) *time += std::chrono::round<std::chrono::days>(anchor - *time);
            }
        }
    }
}

/// The members of one JSON object, by key.
struct Object {
    std::vector<RecordMember> members;

    [[nodiscard]] std::string_view raw(std::string_view key) const {
        const auto found =
            std::find_if(members.begin(), members.end(), [&](const RecordMember& member) { return member.key == key; });
        return found == members.end() ? std::string_view() : found->value;
    }
    [[nodiscard]] std::string string(std::string_view key) const {
        std::string_view value = raw(key);
        return take_quoted(value);
    }
    [[nodiscard]] std::uint64_t count(std::string_view key) const {
        std::string_view value = raw(key);
        std::uint64_t number = 0;
        take_number(value, "", number);
        return number;
    }
    /// Of an array of objects.
    [[nodiscard]] std::vector<Object> objects(std::string_view key) const {
        std::vector<Object> found;
        for (std::string_view rest = raw(key); rest.find('{') != npos;) {
            const Object object{json_members(drop(rest, rest.find('{')))};
            if (object.members.empty()) break;
            const std::string_view last_value = object.members.back().value;
            rest = drop(rest, static_cast<std::size_t>(last_value.data() + last_value.size() - rest.data()));
            found.push_back(object);
        }
        return found;
    }
};

inline PlaceValues place_of(const Object& object) {
    PlaceValues place{.name = object.string("name"),
                      .count = object.count("count"),

                      .distinct = object.count("distinct"),
                      .estimated = object.raw("estimated") == "true"};
    set_range(place, object.string("least"), object.string("greatest"));
    for (const Object& value : object.objects("frequent")) {
        place.frequent.push_back({.value = value.string("value"),
                                  .count = value.count("count"),
                                  .first_observed = on_wall(value.string("first")),
                                  .last_observed = on_wall(value.string("last"))});
    }
    return place;
}

/// `rest` starts at the marker.
inline std::optional<LoggedSummary> read_text_form(std::string_view rest) {
    LoggedSummary summary;
    std::uint64_t seconds = 0;
    std::uint64_t hundredths = 0;
    rest.remove_prefix(marker.size());
    if (!take_number(rest, "] StackHash=0x", summary.fingerprint, 16) || !take_number(rest, " count=", summary.count))
        return std::nullopt;
    if (take_number(rest, " span=", seconds) && take_number(rest, ".", hundredths) && hundredths < 100 &&
        std::cmp_less(seconds, longest_span.count())) {
        summary.span = std::chrono::milliseconds(seconds * 1000 + hundredths * 10);
    }
    std::optional<Timestamp> since;
    // Strings are taken whole, so that nothing inside one is read as a field.
    while (!rest.empty()) {
        if (eat(rest, " Sample=")) {
            summary.sample = take_quoted(rest);
        } else if (eat(rest, " Tag=")) {
            summary.tags.push_back(take_quoted(rest));
        } else if (eat(rest, " Values={")) {
            do {
                summary.values.push_back(take_place(rest, summary.count));
            } while (eat(rest, "; ") && !rest.starts_with('+'));
        } else if (eat(rest, " dry_run=true")) {
            summary.dry_run = true;
        } else if (eat(rest, " since=")) {
            since = moment_of(take(rest, rest.find_first_of(" \"")));
        } else if (eat(rest, " ended=") || eat(rest, " last=")) {
            summary.last_observed = moment_of(take(rest, rest.find_first_of(" \"")));
        } else if (rest.starts_with('"')) {
            take_quoted(rest);
        } else {
            rest.remove_prefix(1);
        }
    }
    add_dates(summary.values, summary.last_observed.value_or(since.value_or(Timestamp())));
    return summary;
}

/// `text` starts with the summary's own object, or with a record that has it under `stormfold`.
inline std::optional<LoggedSummary> read_json_form(std::string_view text) {
    Object object{json_members(text)};
    if (!object.raw("stormfold").empty()) object = {json_members(object.raw("stormfold"))};
    LoggedSummary summary{.sample = object.string("sample"),
                          .level = parse_level(object.string("level")),
                          .last_observed = moment_of(object.string("last_observed_timestamp")),
                          .dry_run = object.raw("dry_run") == "true"};
    std::string_view fingerprint = object.raw("fingerprint");
    std::string_view count = object.raw("count");
    if (object.string("event") != marker || !take_number(fingerprint, "\"0x", summary.fingerprint, 16) ||
        !take_number(count, "", summary.count)) {
        return std::nullopt;
    }
    if (const auto first = moment_of(object.string("first_observed_timestamp")); first && summary.last_observed)
        summary.span = std::clamp<std::chrono::nanoseconds>(*summary.last_observed - *first, {}, longest_span);
    for (std::string_view tags = object.raw("tags"); tags.find('"') != npos;) {
        tags.remove_prefix(tags.find('"'));
        summary.tags.push_back(take_quoted(tags));
    }
    for (const Object& place : object.objects("values")) summary.values.push_back(place_of(place));
    return summary;
}

/// `depth` is how many strings enclose the line.
inline std::optional<LoggedSummary> read_line(std::string_view line, int depth = 0) {
    constexpr int deepest = 3;
    const std::size_t start = line.find(marker);
    if (start == npos || depth > deepest) return std::nullopt;
    // The summary's object may be the whole record, or follow a header that has braces of its own.
    for (const std::size_t brace : {line.find('{'), line.rfind('{', start)}) {
        if (auto summary = read_json_form(drop(line, brace))) return summary;
    }
    // Either form has a string of its own. If that opens with an escaped quote, the summary is itself in a string.
    const std::size_t quote = line.find('"', start);
    if (quote != npos && line[quote - 1] == '\\') {
        const std::size_t brace = line.rfind('{', start);
        const bool is_object = quote == line.find_first_not_of('\\', start + marker.size()) && brace != npos;
        const std::string_view rest = line.substr(is_object ? brace : start);
        std::string inner;
        append_unescaped(inner, take(rest, json_string_end(rest, 0)));
        return read_line(inner, depth + 1);
    }
    return read_text_form(line.substr(start));
}

}  // namespace detail::summary_parser

STORMFOLD_DETAIL_ENTRY std::optional<LoggedSummary> read_summary(std::string_view line) {
    return detail::summary_parser::read_line(line);
}

}  // namespace stormfold::inline STORMFOLD_ABI
