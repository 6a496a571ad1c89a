#pragma once

#include <stormfold/version.hpp>

#include <algorithm>
#include <chrono>
#include <ctime>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A token bucket of processor time.
class CpuBudget {
public:
    /// What a rested worker may spend at once: an outage brings its new faults together.
    static constexpr std::chrono::duration<double> burst = std::chrono::milliseconds(250);

    /// Accounts for `elapsed` time in which `spent` was used, and gives the rest needed to get back within `share`.
    [[nodiscard]] std::chrono::nanoseconds settle(double share, std::chrono::nanoseconds elapsed,
                                                  std::chrono::nanoseconds spent) noexcept {
        balance_ = std::min<std::chrono::duration<double>>(burst, balance_ + (elapsed * share)) - spent;
        const auto rest = std::clamp<std::chrono::duration<double>>(-balance_ / share, {}, std::chrono::hours(1));
        return std::chrono::duration_cast<std::chrono::nanoseconds>(rest);
    }

private:
    std::chrono::duration<double> balance_ = burst;
};

/// The calling thread's processor time. Where the system does not say, all time counts.
inline std::chrono::nanoseconds thread_cpu_time() noexcept {
#ifdef CLOCK_THREAD_CPUTIME_ID
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
#else
    return std::chrono::steady_clock::now().time_since_epoch();
#endif
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
