#pragma once

#include <stormfold/record.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

// Times as plain integers, for atomics, with arithmetic that no clock reading or option can overflow.
namespace stormfold::inline STORMFOLD_ABI::detail {

/// Nanoseconds: a moment or a duration.
using Ticks = std::int64_t;

inline constexpr Ticks never = (std::numeric_limits<Ticks>::max)();
inline constexpr Ticks at_once = (std::numeric_limits<Ticks>::min)();

constexpr Ticks to_ticks(Time time) noexcept {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(time.time_since_epoch()).count();
}

constexpr Time to_time(Ticks ticks) noexcept {
    return Time(std::chrono::duration_cast<Time::duration>(std::chrono::nanoseconds(ticks)));
}

/// `start + delay`, or the end of the range that it would pass.
constexpr Ticks after(Ticks start, Ticks delay) noexcept {
    if (delay >= 0) return start > never - delay ? never : start + delay;
    return start < at_once - delay ? at_once : start + delay;
}

/// `start - delay`, likewise.
constexpr Ticks before(Ticks start, Ticks delay) noexcept { return after(start, delay == at_once ? never : -delay); }

/// Whether two moments are less than `span` apart, in either order: a clock that jumps back is a pause like any other.
constexpr bool within(Ticks one, Ticks other, Ticks span) noexcept {
    const auto difference = static_cast<std::uint64_t>(one) - static_cast<std::uint64_t>(other);
    return (one < other ? 0 - difference : difference) < static_cast<std::uint64_t>(span);
}

/// Some records, and when the first and the last of them came.
struct Occurrences {
    std::uint64_t count = 0;
    Ticks first = never;
    Ticks last = at_once;

    void add(const Occurrences& more) noexcept {
        count += more.count;
        first = (std::min)(first, more.first);
        last = (std::max)(last, more.last);
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
