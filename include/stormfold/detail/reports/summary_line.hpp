#pragma once

// Writes a summary as one line, for a person to read.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/reports/values_line.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/rfc3339.hpp>
#include <stormfold/summary.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

namespace stormfold::inline STORMFOLD_ABI {

namespace detail {

inline void append_span(std::string& out, const Summary& summary) {
    const auto hundredths =
        (std::chrono::duration_cast<std::chrono::milliseconds>(summary.last - summary.first).count() + 5) / 10;
    out += " span=";
    out += std::to_string(hundredths / 100);
    out += hundredths % 100 < 10 ? ".0" : ".";
    out += std::to_string(hundredths % 100);
    out += 's';
}

inline void append_variants(std::string& out, const Summary& summary) {
    std::size_t counted = 0;
    while (counted < summary.variants.size() && summary.variants[counted].count != 0) ++counted;
    // Where each user's name is a variant, the values say more than a list of them would.
    const bool are_names = counted > 8 && !summary.values.empty() && summary.variants[0].count <= summary.count / 8 &&
                           summary.sample.find(values::varying_placeholder) != std::string::npos;
    const std::size_t largest = are_names ? 1 : 6;
    // If a different fault has been folded in, it is likely to be one of these.
    const std::size_t smallest = are_names ? 0 : 2;
    std::uint64_t others = summary.count;
    for (std::size_t index = 0; index < counted; ++index) {
        const Variant& variant = summary.variants[index];
        if (variant.count == summary.count && variant.fingerprint == summary.fingerprint) return;
        if (index >= largest && index + smallest < counted) continue;
        others -= variant.count;
        out += " Variant=";
        out += to_hex(variant.fingerprint);
        out += ':';
        out += std::to_string(variant.count);
        if (variant.difference.empty()) continue;
        out += ':';
        append_quoted(out, variant.difference);
    }
    if (others == 0 || (summary.variants.empty() && summary.unattributed == 0)) return;
    out += " others=";
    out += std::to_string(others);
}

inline void append_storm(std::string& out, const Summary& summary) {
    if (summary.storm_total == 0) return;
    out.append(" since=").append(to_rfc3339(summary.storm_started));
    out.append(" total=").append(std::to_string(summary.storm_total));
    if (summary.storm_ended) out.append(" ended=").append(to_rfc3339(*summary.storm_ended));
}

}  // namespace detail

[[STORMFOLD_COLD]] STORMFOLD_DETAIL_ENTRY std::string to_string(const Summary& summary) {
    std::string out = "[DUPLICATE_SUPPRESSED] StackHash=";
    out += to_hex(summary.fingerprint);
    out += " count=";
    out += std::to_string(summary.count);
    detail::append_span(out, summary);
    out += " Sample=";
    detail::append_quoted(out, summary.sample);
    for (const std::string& tag : summary.tags) {
        out += " Tag=";
        detail::append_quoted(out, tag);
    }
    detail::values::append_line(out, summary.values, {summary.count, summary.first, summary.last});
    if (summary.uncovered != 0) out.append(" uncovered=").append(std::to_string(summary.uncovered));
    detail::append_variants(out, summary);
    detail::append_storm(out, summary);
    return out;
}

}  // namespace stormfold::inline STORMFOLD_ABI
