#pragma once

#include <stormfold/detail/platform/linkage.hpp>
#include <stormfold/detail/reports/place_values.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/rfc3339.hpp>
#include <stormfold/record.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// One fingerprint's share of a summary.
struct Variant {
    std::uint64_t fingerprint = 0;
    std::uint64_t count = 0;
    std::uint64_t passed = 0;
    std::string difference{};  ///< What sets it apart: its callers, or its words in the fields of its template.
};

/// What one group suppressed since its last summary. It owns all its data.
///
/// A *storm* lasts from a group's first record until none has come for a window. `count` is 0 only in a closing notice,
/// whose `first` and `last` are the storm's last record.
struct Summary {
    std::uint64_t fingerprint = 0;  ///< Of the group's first record.
    std::uint64_t count = 0;        ///< Records suppressed: the variants' counts plus `unattributed`.
    std::uint64_t passed = 0;       ///< Records of the group that passed since its last summary.
    Time first{};                   ///< Of the suppressed records, on the policy's clock.
    Time last{};
    std::chrono::system_clock::time_point first_observed{};  ///< The same two moments on the wall clock.
    std::chrono::system_clock::time_point last_observed{};
    Level level = Level::error;
    std::vector<std::string> tags{};  ///< Sorted, without repeats.
    std::string sample{};             ///< A headline with its values masked. It may hold any byte.
    std::vector<Variant> variants{};  ///< Largest first, the group's own fingerprint among them; at most 64.
    std::uint64_t unattributed = 0;   ///< Suppressed records whose fingerprints are not in `variants`.
    std::uint64_t id = 0;  ///< Differs for every summary, so that a store can drop one that is delivered twice.
    std::chrono::system_clock::time_point storm_started{};  ///< When the group's first record came.
    std::uint64_t storm_total = 0;  ///< The sum of `count` over the storm's summaries, up to and including this one.
    /// When the storm's last record came. Set only in the summary that says that the fault has stopped.
    std::optional<std::chrono::system_clock::time_point> storm_ended{};
    /// The most telling first. Empty without `Options::report_values`, or with a custom `Normalizer`.
    std::vector<PlaceValues> values{};
    /// Of `count`, the records that `values` may leave out. 0 if values are not reported.
    std::uint64_t uncovered = 0;
    /// `sample` with the values that never varied in place of their placeholders. Empty if there are none.
    std::string shown_sample{};
    std::size_t max_bytes = 4096;  ///< `Options::max_summary_bytes`.
    bool dry_run = false;          ///< Its records are in the log all the same.

    /// Whether it only says that a storm has ended, so that a host need not alert on it.
    [[nodiscard]] bool is_closing_notice() const noexcept { return count == 0; }
};

/// A fingerprint as summaries write it: `0x` and sixteen hex digits.
[[nodiscard]] inline std::string to_hex(std::uint64_t fingerprint) {
    std::string out = "0x";
    detail::append_hex(out, fingerprint, 16);
    return out;
}

/// One line, with no line end, whatever the sample and tags hold. It has as many values as are quick to read. A host
/// that writes the time of the last record in its own header can do without `last=`.
///
///     [DUPLICATE_SUPPRESSED] StackHash=0x9f3c51d2a4b190f8 count=2840 span=2.15s Sample="disk <NUM> is full"
///         Values={disk 7 x2800, 3 x40} since=2026-03-01T09:14:58.007Z total=7393 last=2026-03-01T09:15:04.157Z
[[nodiscard]] STORMFOLD_DETAIL_ENTRY std::string to_string(const Summary& summary, bool with_last);
[[nodiscard]] inline std::string to_string(const Summary& summary) { return to_string(summary, true); }

/// Takes the least telling details out of a summary, and keeps its counts in balance. False if it has none left.
STORMFOLD_DETAIL_ENTRY bool shorten(Summary& summary);

/// `write(summary)`, for a summary that is shortened until that leaves 256 of its `max_bytes` for a logger's header.
/// `to_string` and `to_json` do this themselves; it is for a host that escapes or wraps what they give.
template <class Write>
[[nodiscard]] std::string fitted(const Summary& summary, const Write& write) {
    std::string out = write(summary);
    const auto fits = [&] { return out.size() + 256 <= summary.max_bytes; };
    if (fits()) return out;
    for (Summary part = summary; !fits() && shorten(part);) out = write(part);
    return out;
}

}  // namespace stormfold::inline STORMFOLD_ABI

#ifndef STORMFOLD_COMPILED
#include <stormfold/detail/reports/summary_line.hpp>
#endif
