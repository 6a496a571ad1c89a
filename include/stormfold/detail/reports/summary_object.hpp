#pragma once

// Writes a summary as one JSON object, for a store.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/rfc3339.hpp>
#include <stormfold/detail/text/scan.hpp>
#include <stormfold/summary_json.hpp>

#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

namespace detail {

/// Builds one JSON object.
class JsonObject {
public:
    JsonObject& raw(std::string_view name, std::string_view value) {
        text_.append(text_.empty() ? "\"" : ",\"").append(name).append("\":").append(value);
        return *this;
    }
    JsonObject& add(std::string_view name, std::string_view text) { return raw(name, to_json_string(text)); }
    JsonObject& add(std::string_view name, std::uint64_t number) { return raw(name, std::to_string(number)); }
    JsonObject& add(std::string_view name, std::chrono::system_clock::time_point time) {
        return add(name, to_rfc3339(time));
    }

    /// `write` gives the JSON of one element.
    template <class Element, class Write>
    JsonObject& add(std::string_view name, const std::vector<Element>& elements, const Write& write) {
        std::string array;
        for (const Element& element : elements) array.append(array.empty() ? "" : ",").append(write(element));
        return raw(name, '[' + array + ']');
    }

    [[nodiscard]] std::string text() const { return '{' + text_ + '}'; }

private:
    std::string text_;
};

/// Always with a point, so that a store that guesses types takes it for a real. `snprintf` writes the point of the
/// host's locale, and not every standard library has `to_chars` for this.
inline std::string json_real(double number) {
    std::array<char, 40> buffer{};
    std::snprintf(buffer.data(), buffer.size(), "%.15g", std::isfinite(number) ? number : 0);
    const std::string_view text = buffer.data();
    const std::size_t point = text.find_first_not_of("-0123456789");
    const std::string_view rest = drop(text, text.find_first_of("0123456789e", point));
    return std::string(take(text, point)).append(is_digit(at(rest, 0)) ? "." : ".0").append(rest);
}

inline std::string place_object(const PlaceValues& place) {
    JsonObject out;
    out.add("name", place.name).add("count", place.count);
    if (!place.least.empty()) {
        out.add("least", place.least).add("greatest", place.greatest);
        out.raw("least_number", json_real(place.least_number)).raw("greatest_number", json_real(place.greatest_number));
    }
    if (place.distinct == 0) return out.text();
    out.add("distinct", place.distinct).raw("estimated", place.estimated ? "true" : "false");
    if (place.storm_distinct != 0) out.add("storm_distinct", place.storm_distinct);
    out.add("frequent", place.frequent, [](const ValueCount& value) {
        JsonObject one;
        one.add("value", value.value).add("count", value.count);
        return one.add("first", value.first_observed).add("last", value.last_observed).text();
    });
    return out.text();
}

inline std::string object_of(const Summary& summary) {
    JsonObject out;
    out.add("event", "DUPLICATE_SUPPRESSED").add("format_version", json_format_version);
    out.add("fingerprint", to_hex(summary.fingerprint)).add("fingerprint_version", fingerprint_version);
    out.add("count", summary.count).add("passed", summary.passed).add("log_count", summary.count + summary.passed);
    out.add("first_observed_timestamp", summary.first_observed).add("last_observed_timestamp", summary.last_observed);
    out.add("level", to_string(summary.level)).add("tags", summary.tags, to_json_string);
    out.add("sample", summary.sample).add("variants", summary.variants, [](const Variant& variant) {
        JsonObject one;
        one.add("fingerprint", to_hex(variant.fingerprint)).add("count", variant.count).add("passed", variant.passed);
        return one.add("difference", variant.difference).text();
    });
    out.add("unattributed", summary.unattributed);
    if (summary.id != 0) out.add("id", to_hex(summary.id));
    if (summary.storm_total != 0)
        out.add("storm_started_timestamp", summary.storm_started).add("storm_total", summary.storm_total);
    if (summary.storm_ended) out.add("storm_ended_timestamp", *summary.storm_ended);
    if (!summary.values.empty() || summary.uncovered != 0)
        out.add("values", summary.values, place_object).add("uncovered", summary.uncovered);
    if (summary.dry_run) out.raw("dry_run", "true");
    return out.text();
}

}  // namespace detail

[[STORMFOLD_COLD]] STORMFOLD_DETAIL_ENTRY std::string to_json(const Summary& summary) {
    return fitted(summary, detail::object_of);
}

}  // namespace stormfold::inline STORMFOLD_ABI
