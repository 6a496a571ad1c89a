#pragma once

#include <stormfold/version.hpp>

#include <chrono>
#include <cstdint>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI {

/// A moment that a log states.
using Timestamp = std::chrono::sys_time<std::chrono::nanoseconds>;

/// How to read a date such as `01/02/03`.
enum class DateOrder : std::uint8_t { ymd, mdy, dmy };

/// What to assume where a log's timestamps leave something out.
struct TimeOptions {
    /// Unset means the likeliest order that every date so far allows.
    std::optional<DateOrder> date_order{};
    /// The year of the first record, for timestamps that have none.
    std::optional<int> year{};
    /// When the log was last written, such as its file's time. A missing year or date is the latest that does not put
    /// the first record after this. Unset means now.
    std::optional<Timestamp> written{};
};

/// When a record was logged, and how much of that the record itself says. A time with no zone is taken as UTC.
struct EventTime {
    enum class Basis : std::uint8_t {
        unknown,        ///< Neither this record nor any before it has a timestamp, and `value` means nothing.
        stated,         ///< The record gives all of it.
        borrowed,       ///< The record has no timestamp. This is the time of the one before it.
        assumed_year,   ///< `Mar  1 10:00:00`
        assumed_date,   ///< `10:00:00`
        guessed_order,  ///< `01/02/2026`, while `TimeOptions::date_order` is unset and no other date has settled it.
        unclear_zone,   ///< `10:00:00 CST` or `Europe/Paris`, which have no one offset. It is taken as UTC.
        uptime,         ///< The kernel's `[12.345678]`, counted from 1970 since the machine's start is not known.
    };

    Timestamp value{};
    Basis basis = Basis::unknown;

    [[nodiscard]] constexpr bool is_known() const noexcept { return basis != Basis::unknown; }
};

}  // namespace stormfold::inline STORMFOLD_ABI
