#pragma once

// Reads what summary_line.hpp and summary_object.hpp write, and what earlier releases wrote.

#include <stormfold/detail/text/json.hpp>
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
    // Strings are taken whole, so that nothing inside one is read as a field.
    while (!rest.empty()) {
        if (eat(rest, " Sample=")) {
            summary.sample = take_quoted(rest);
        } else if (eat(rest, " Tag=")) {
            summary.tags.push_back(take_quoted(rest));
        } else if (eat(rest, " ended=")) {
            summary.last_observed = moment_of(take(rest, rest.find_first_of(" \"")));
        } else if (rest.starts_with('"')) {
            take_quoted(rest);
        } else {
            rest.remove_prefix(1);
        }
    }
    return summary;
}

/// `object` starts with the summary's own object, or with a record that has it under `stormfold`.
inline std::optional<LoggedSummary> read_json_form(std::string_view object) {
    std::vector<RecordMember> fields = json_members(object);
    const auto raw = [&](std::string_view key) {
        const auto found =
            std::find_if(fields.begin(), fields.end(), [&](const RecordMember& field) { return field.key == key; });
        return found == fields.end() ? std::string_view() : found->value;
    };
    const auto string = [&](std::string_view key) {
        std::string_view value = raw(key);
        return take_quoted(value);
    };
    if (!raw("stormfold").empty()) fields = json_members(raw("stormfold"));
    LoggedSummary summary{.sample = string("sample"),
                          .level = parse_level(string("level")),
                          .last_observed = moment_of(string("last_observed_timestamp"))};
    std::string_view fingerprint = raw("fingerprint");
    std::string_view count = raw("count");
    if (string("event") != marker || !take_number(fingerprint, "\"0x", summary.fingerprint, 16) ||
        !take_number(count, "", summary.count)) {
        return std::nullopt;
    }
    if (const auto first = moment_of(string("first_observed_timestamp")); first && summary.last_observed)
        summary.span = std::clamp<std::chrono::nanoseconds>(*summary.last_observed - *first, {}, longest_span);
    for (std::string_view tags = raw("tags"); tags.find('"') != npos;) {
        tags.remove_prefix(tags.find('"'));
        summary.tags.push_back(take_quoted(tags));
    }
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
