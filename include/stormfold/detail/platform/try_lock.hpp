#pragma once

#include <stormfold/detail/platform/pthreads.hpp>
#include <stormfold/version.hpp>

#include <chrono>
#include <mutex>
#include <thread>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Long enough to outlast most critical sections of ours, and far shorter than a scheduler's time slice.
inline constexpr std::chrono::nanoseconds brief_wait = std::chrono::microseconds(100);

/// Tries `attempt` until it succeeds or `patience` runs out, and at least once. It spins for `brief_wait`, then naps.
template <class Attempt>
bool within_patience(std::chrono::nanoseconds patience, const Attempt& attempt) noexcept {
    if (attempt()) return true;
    [[maybe_unused]] const CancellationDeferred deferred;
    const auto start = std::chrono::steady_clock::now();
    for (std::chrono::nanoseconds waited{}; waited < patience; waited = std::chrono::steady_clock::now() - start) {
        if (waited > brief_wait) std::this_thread::sleep_for(brief_wait);  // The other thread may need this core.
        if (attempt()) return true;
    }
    return false;
}

/// Holds a mutex if it can be had within `patience`, so that a logging thread never waits on a descheduled one.
struct TryGuard : std::unique_lock<std::mutex> {
    explicit TryGuard(std::mutex& wanted, std::chrono::nanoseconds patience = brief_wait) noexcept
        : unique_lock(wanted, std::defer_lock) {
        within_patience(patience, [this] { return try_lock(); });
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
