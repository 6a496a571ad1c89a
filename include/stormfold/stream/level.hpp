#pragma once

#include <stormfold/detail/platform/linkage.hpp>
#include <stormfold/record.hpp>

#include <optional>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// The level that a record's header shows: a word (`ERROR`, `[warn]`, `fail:`), a letter as glog writes it, a syslog
/// priority, or the level field of a JSON or logfmt record, as a name or a number. Nothing if it shows none, as with
/// most crashes.
[[nodiscard]] STORMFOLD_DETAIL_ENTRY std::optional<Level> read_level(std::string_view text) noexcept;

/// The level that one word names, in any case and in any logger's spelling: `warn`, `WARNING`, `crit`, `SEVERE`.
[[nodiscard]] STORMFOLD_DETAIL_ENTRY std::optional<Level> parse_level(std::string_view word) noexcept;

}  // namespace stormfold::inline STORMFOLD_ABI

#ifndef STORMFOLD_COMPILED
#include <stormfold/detail/stream/level_entry.hpp>
#endif
