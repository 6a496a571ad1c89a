#pragma once

// For a host that lays out the parts of a summary itself, as in a table or an alert. No function keeps any state.

#include <stormfold/detail/group/line_headline.hpp>
#include <stormfold/detail/reports/values_line.hpp>
#include <stormfold/summary.hpp>

#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// Stands for words that vary, in `Summary::sample` and in `Inspection::text`.
inline constexpr std::string_view value_placeholder = detail::values::varying_placeholder;

/// One place as a summary's line writes it, but with no times: `took 12ms..1.2s`, `peer:port 6401 x1200, 6402 x800`.
/// It is one line, whatever the values hold.
[[nodiscard]] inline std::string to_string(PlaceValues place) {
    for (ValueCount& value : place.frequent) value.first = value.last = {};
    return detail::values::describe(place, {.count = place.count});
}

/// Whether `frequent` has all of a place's values, and they are few or recur. Twelve ids in twelve records do not.
[[nodiscard]] inline bool is_enumerated(const PlaceValues& place) noexcept {
    return detail::values::has_few_values(place);
}

/// Masked text from its first word that is more than placeholders and punctuation, or whole if it has none:
/// `<TIME> [<NUM>] disk is full` gives `disk is full`. The result points into `masked`.
[[nodiscard]] inline std::string_view without_prefix(std::string_view masked) noexcept {
    return detail::skip_prefix(masked);
}

}  // namespace stormfold::inline STORMFOLD_ABI
