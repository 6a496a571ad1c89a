#pragma once

// Writes a summary as one JSON object, for a store.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/rfc3339.hpp>
#include <stormfold/summary_json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

namespace detail {

/// Appends what comes before a value: a comma, unless it is the first of its object or array, and its name, if any.
inline std::string& start_json_value(std::string& out, std::string_view name = {}) {
    if (!out.ends_with('{') && !out.ends_with('[')) out += ',';
    if (!name.empty()) out.append("\"").append(name).append("\":");
    return out;
}

inline void append_json_member(std::string& out, std::string_view name, std::string_view text) {
    append_quoted(start_json_value(out, name), text);
}

inline void append_json_member(std::string& out, std::string_view name, std::uint64_t number) {
    start_json_value(out, name) += std::to_string(number);
}

/// Always with a point, so that a store that guesses types takes it for a real. `snprintf` writes the point of the
/// host's locale, and not every standard library has `to_chars` for this.
inline void append_json_real(std::string& out, std::string_view name, double number) {
    std::array<char, 40> buffer{};
    std::snprintf(buffer.data(), buffer.size(), "%.15g", std::isfinite(number) ? number : 0);
    const std::string_view text = buffer.data();
    const std::size_t point = (std::min)(text.find_first_not_of("-0123456789"), text.size());
    const std::string_view rest = text.substr((std::min)(text.find_first_of("0123456789e", point), text.size()));
    start_json_value(out, name).append(text, 0, point).append(rest.empty() || rest[0] == 'e' ? ".0" : ".").append(rest);
}

inline void append_json_place(std::string& out, const PlaceValues& place) {
    start_json_value(out) += '{';
    append_json_member(out, "name", place.name);
    append_json_member(out, "count", place.count);
    if (!place.least.empty()) {
        append_json_member(out, "least", place.least);
        append_json_member(out, "greatest", place.greatest);
        append_json_real(out, "least_number", place.least_number);
        append_json_real(out, "greatest_number", place.greatest_number);
    }
    if (place.distinct != 0) {
        append_json_member(out, "distinct", place.distinct);
        start_json_value(out, "estimated") += place.estimated ? "true" : "false";
        if (place.storm_distinct != 0) append_json_member(out, "storm_distinct", place.storm_distinct);
        start_json_value(out, "frequent") += '[';
        for (const ValueCount& value : place.frequent) {
            start_json_value(out) += '{';
            append_json_member(out, "value", value.value);
            append_json_member(out, "count", value.count);
            append_json_member(out, "first", to_rfc3339(value.first_observed));
            append_json_member(out, "last", to_rfc3339(value.last_observed));
            out += '}';
        }
        out += ']';
    }
    out += '}';
}

inline std::string object_of(const Summary& summary) {
    std::string out = "{";
    append_json_member(out, "event", "DUPLICATE_SUPPRESSED");
    append_json_member(out, "format_version", json_format_version);
    append_json_member(out, "fingerprint", to_hex(summary.fingerprint));
    append_json_member(out, "fingerprint_version", fingerprint_version);
    append_json_member(out, "count", summary.count);
    append_json_member(out, "passed", summary.passed);
    append_json_member(out, "log_count", summary.count + summary.passed);
    append_json_member(out, "first_observed_timestamp", to_rfc3339(summary.first_observed));
    append_json_member(out, "last_observed_timestamp", to_rfc3339(summary.last_observed));
    append_json_member(out, "level", to_string(summary.level));
    start_json_value(out, "tags") += '[';
    for (const std::string& tag : summary.tags) append_quoted(start_json_value(out), tag);
    out += ']';
    append_json_member(out, "sample", summary.sample);
    start_json_value(out, "variants") += '[';
    for (const Variant& variant : summary.variants) {
        start_json_value(out) += '{';
        append_json_member(out, "fingerprint", to_hex(variant.fingerprint));
        append_json_member(out, "count", variant.count);
        append_json_member(out, "passed", variant.passed);
        append_json_member(out, "difference", variant.difference);
        out += '}';
    }
    out += ']';
    append_json_member(out, "unattributed", summary.unattributed);
    if (summary.id != 0) append_json_member(out, "id", to_hex(summary.id));
    if (summary.storm_total != 0) {
        append_json_member(out, "storm_started_timestamp", to_rfc3339(summary.storm_started));
        append_json_member(out, "storm_total", summary.storm_total);
    }
    if (summary.storm_ended) append_json_member(out, "storm_ended_timestamp", to_rfc3339(*summary.storm_ended));
    if (!summary.values.empty() || summary.uncovered != 0) {
        start_json_value(out, "values") += '[';
        for (const PlaceValues& place : summary.values) append_json_place(out, place);
        out += ']';
        append_json_member(out, "uncovered", summary.uncovered);
    }
    if (summary.dry_run) start_json_value(out, "dry_run") += "true";
    out += '}';
    return out;
}

}  // namespace detail

[[STORMFOLD_COLD]] STORMFOLD_DETAIL_ENTRY std::string to_json(const Summary& summary) {
    return fitted(summary, detail::object_of);
}

}  // namespace stormfold::inline STORMFOLD_ABI
