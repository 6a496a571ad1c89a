#pragma once

#include <stormfold/detail/platform/ticks.hpp>

#include <atomic>
#include <chrono>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Turns readings of the policy's clock into wall-clock times. Any thread may use it.
///
/// It keeps the distance between the two clocks until that really changes, as when the wall clock is set. Measured
/// afresh each time, it would give one storm a start that differs by a few milliseconds in each summary.
class Calendar {
public:
    /// A function from `Time` to the wall clock, given what the policy's clock reads now.
    [[nodiscard]] auto as_of(Time present) noexcept {
        using std::chrono::duration_cast;
        using Wall = std::chrono::system_clock;
        const Ticks now = to_ticks(present);
        const Ticks measured =
            before(duration_cast<std::chrono::nanoseconds>(Wall::now().time_since_epoch()).count(), now);
        Ticks offset = offset_.load(std::memory_order_relaxed);
        if (!within(measured, offset, tolerance)) {
            offset = measured;
            offset_.store(offset, std::memory_order_relaxed);
        }
        return [now, offset](Time time) {
            // A time that no clock could have given is reported as the present.
            const Ticks plausible = within(now, to_ticks(time), century) ? to_ticks(time) : now;
            return Wall::time_point(duration_cast<Wall::duration>(std::chrono::nanoseconds(after(plausible, offset))));
        };
    }

private:
    static constexpr Ticks tolerance = 20'000'000;  // Twice the longest tick of `CoarseClock`.
    static constexpr Ticks century = Ticks{100} * 365 * 24 * 3600 * 1'000'000'000;

    std::atomic<Ticks> offset_{never};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
