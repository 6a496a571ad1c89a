#pragma once

#include <stormfold/detail/platform/ticks.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Counts a group's records of the last two seconds, in steps of a quarter of a second. It never counts too many.
class RecentRate {
public:
    /// `total` is all the records that the group has had. Those that are new since the last call, but for the one that
    /// comes `now`, must have come before `step_end`.
    void update(std::uint64_t total, Ticks now) noexcept {
        add(total - total_ - 1);
        total_ = total;
        if (!within(now, step_end_, step * (Ticks{steps} + 1))) {
            counts_ = {};
            step_end_ = after(now, step);
        }
        for (; now >= step_end_ && step_end_ != never; step_end_ = after(step_end_, step)) {
            std::shift_right(counts_.begin(), counts_.end(), 1);
            counts_[0] = 0;
        }
        add(1);
    }

    [[nodiscard]] bool is_flood() const noexcept {
        return std::accumulate(counts_.begin(), counts_.end(), 0U) >= flood;
    }
    [[nodiscard]] Ticks step_end() const noexcept { return step_end_; }

private:
    static constexpr std::uint64_t flood = 100;
    static constexpr unsigned steps = 8;
    static constexpr Ticks step = 250'000'000;

    void add(std::uint64_t records) noexcept {
        counts_[0] = static_cast<std::uint8_t>((std::min)(counts_[0] + records, flood));
    }

    std::array<std::uint8_t, steps> counts_{};  // The latest step first.
    Ticks step_end_ = at_once;
    std::uint64_t total_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
