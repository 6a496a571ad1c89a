#pragma once

#include <stormfold/detail/platform/thread.hpp>
#include <stormfold/detail/platform/try_lock.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <functional>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A token bucket of processor time.
class CpuBudget {
public:
    /// What a rested worker may spend at once: an outage brings its new faults together.
    static constexpr std::chrono::duration<double> burst = std::chrono::milliseconds(250);

    explicit CpuBudget(double share) noexcept : share_(share) {}
    void set_share(double share) noexcept { share_ = share; }

    /// Accounts for `elapsed` time in which `spent` was used, and gives the rest needed to get back within budget.
    [[nodiscard]] std::chrono::nanoseconds settle(std::chrono::nanoseconds elapsed,
                                                  std::chrono::nanoseconds spent) noexcept {
        balance_ = std::min<std::chrono::duration<double>>(burst, balance_ + (elapsed * share_.load())) - spent;
        const auto rest =
            std::clamp<std::chrono::duration<double>>(-balance_ / share_.load(), {}, std::chrono::hours(1));
        return std::chrono::duration_cast<std::chrono::nanoseconds>(rest);
    }

private:
    std::atomic<double> share_;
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

/// Runs jobs in order on its own thread, within a `CpuBudget`. Destroying it waits for the running job and drops the
/// rest.
template <class Job>
class Worker {
public:
    static constexpr std::size_t queue_capacity = 256;

    /// `run` must not throw. It may sleep on the thread that it is given.
    Worker(double budget, std::function<void(Job&, Thread&)> run)
        : run_(std::move(run)),
          budget_(budget),
          queue_(queue_capacity),
          thread_([this](Thread& thread) { work(thread); }) {}

    /// False if the queue is full, or cannot be had without waiting.
    [[nodiscard]] bool try_push(Job&& job) noexcept {
        {
            const TryGuard guard{thread_.mutex()};
            if (!guard || waiting_ == queue_capacity) return false;
            queue_[(front_ + waiting_++) % queue_capacity] = std::move(job);
            unfinished_.fetch_add(1, std::memory_order_relaxed);
        }
        thread_.notify();
        return true;
    }

    void set_budget(double budget) noexcept { budget_.set_share(budget); }
    [[nodiscard]] std::size_t unfinished() const noexcept { return unfinished_.load(std::memory_order_acquire); }

private:
    void work(Thread& thread) {
        auto settled = std::chrono::steady_clock::now();
        Job job;
        while (thread.wait([&] { return try_pop(job); })) {
            const std::chrono::nanoseconds cpu_before = thread_cpu_time();
            run_(job, thread);
            job = {};
            unfinished_.fetch_sub(1, std::memory_order_release);

            const auto now = std::chrono::steady_clock::now();
            const auto rest = budget_.settle(now - std::exchange(settled, now), thread_cpu_time() - cpu_before);
            if (rest.count() > 0 && !thread.sleep(rest)) return;
        }
    }

    bool try_pop(Job& job) noexcept {
        if (waiting_ == 0) return false;
        job = std::move(queue_[front_]);
        front_ = (front_ + 1) % queue_capacity;
        --waiting_;
        return true;
    }

    std::function<void(Job&, Thread&)> run_;
    CpuBudget budget_;
    std::vector<Job> queue_;
    std::size_t front_ = 0;
    std::size_t waiting_ = 0;
    std::atomic<std::size_t> unfinished_{0};
    Thread thread_;  // Last: it starts at once, and stops before the rest goes.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
