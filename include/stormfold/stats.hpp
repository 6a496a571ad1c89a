#pragma once

#include <stormfold/record.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI {

/// A count for each `Level`, at its `index_of`.
using ByLevel = std::array<std::uint64_t, 6>;

constexpr std::size_t index_of(Level level) noexcept {
    return static_cast<std::size_t>(level < Level::fatal ? level : Level::fatal);
}

/// Totals since construction, but for those marked as current. A dry run counts as if it suppressed.
struct Stats {
    std::uint64_t records = 0;            ///< Always `passed + suppressed`.
    std::uint64_t passed = 0;             ///< Bypassed and untracked records among them.
    std::uint64_t suppressed = 0;         ///< Whether or not a summary has reported them yet.
    std::uint64_t summaries = 0;          ///< Calls of the handler.
    std::uint64_t misses = 0;             ///< Records whose fingerprint stage 1 did not know.
    std::uint64_t evictions = 0;          ///< Buckets taken from an open group because the table was full.
    std::uint64_t untracked = 0;          ///< Records passed with `Verdict::untracked`.
    std::uint64_t clusters = 0;           ///< Current: cluster heads whose storm still runs.
    std::uint64_t queued = 0;             ///< Current: traces that the worker has yet to finish.
    std::uint64_t queue_overflows = 0;    ///< Traces never embedded, because the worker's queue was full or busy.
    std::uint64_t embedder_failures = 0;  ///< Traces for which the embedder threw or gave no vector.
    std::uint64_t handler_failures = 0;   ///< Summaries for which the handler threw.
    std::uint64_t unspilled = 0;          ///< Suppressed records that `Options::spill` could not keep.
    std::uint64_t open_storms = 0;        ///< Current: those that `Deduplicator::open_storms` would list.
    ByLevel passed_by_level{};
    ByLevel suppressed_by_level{};
};

}  // namespace stormfold::inline STORMFOLD_ABI
