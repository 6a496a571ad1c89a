#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/linkage.hpp>
#include <stormfold/detail/reports/place_values.hpp>
#include <stormfold/record.hpp>
#include <stormfold/stream/event_time.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// What a summary in a log says of its records. Its variants are not read.
struct LoggedSummary {
    std::uint64_t fingerprint = 0;
    std::uint64_t count = 0;
    std::string sample{};  ///< As it was written. That of the text form has the values that never varied.
    std::vector<std::string> tags{};
    std::optional<Level> level{};  ///< The text form has none.
    std::chrono::nanoseconds span{};
    /// When its writer saw the last record, which is not the log's time if a saved file was folded. A line of text
    /// lacks it if its header has it, or if it is older than release 0.3 and ends no storm.
    std::optional<Timestamp> last_observed{};
    /// Their names, ranges and lists; a list that is not whole is `estimated`. A value's `first_observed` and
    /// `last_observed` are 0 where they are not stated.
    std::vector<PlaceValues> values{};
    bool dry_run = false;  ///< Its records are in the log too.
};

/// A quick test of any amount of text. If it is false, no line of the text holds a summary.
[[nodiscard]] inline bool may_hold_summary(std::string_view text) noexcept {
    // Wherever the marker stands, it covers one of these stretches of eight bytes. Most have some byte that is no
    // capital.
    constexpr std::string_view marker = "DUPLICATE_SUPPRESSED";
    STORMFOLD_UNROLL(4)
    for (std::size_t i = 0; i + 8 <= text.size(); i += marker.size() - 7) {
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, text.data() + i, 8);
        if ((bytes & 0xE0E0E0E0E0E0E0E0U) == 0x4040404040404040U &&
            text.substr(i < 12 ? 0 : i - 12, 32).find(marker) != std::string_view::npos)
            return true;
    }
    return false;
}

/// The summary in one line of a log; nothing if there is none. A host that folds or counts a log that may have been
/// folded before should let such a line pass, and take it for `count` records.
///
/// It reads the text form and the JSON form of any release, after any header, and inside up to three JSON or logfmt
/// strings. Of a line that a relay has cut short, it needs the fingerprint and the count.
[[nodiscard]] STORMFOLD_DETAIL_ENTRY std::optional<LoggedSummary> read_summary(std::string_view line);

}  // namespace stormfold::inline STORMFOLD_ABI

#ifndef STORMFOLD_COMPILED
#include <stormfold/detail/reports/summary_parser.hpp>
#endif
