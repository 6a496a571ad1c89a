#pragma once

#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/fork.hpp>
#include <stormfold/detail/platform/reentry.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/summary.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Holds summaries for a listener until it is safe to call.
///
/// Summaries arise inside log calls, where logging again would abort glog, and could hang Boost.Log or the thread that
/// empties spdlog's queue.
class Mailbox {
public:
    explicit Mailbox(std::function<void(const Summary&)> listener) : listener_(std::move(listener)) {}

    void post(const Summary& summary) {
        if (!listener_) return;
        Queue& queue = queue_.renew();
        const std::lock_guard lock(queue.mutex);
        queue.summaries.push_back(summary);
        ++queue.unheard;
    }

    /// Gives the listener all that was posted, unless it is the caller. If another thread is doing that, it waits as
    /// `await` does.
    void deliver() noexcept {
        if (Queue* const queue = pending()) {
            if (wait_once(*queue, [&] { return take_turn(*queue); })) deliver_in_turn(*queue);
        }
    }

    /// The same, but it waits up to a second for the other thread, every time.
    void deliver_patiently() noexcept {
        if (Queue* const queue = pending()) {
            if (within_patience(long_wait, [&] { return take_turn(*queue); })) deliver_in_turn(*queue);
        }
    }

    /// For a log call, which must not run the listener. If anything is unheard, it calls `summon` to have another
    /// thread deliver it, and waits 100 ms for that. A listener that outlasts this is not awaited until it catches up.
    template <class Summon>
    void await(const Summon& summon) noexcept {
        if (Queue* const queue = pending()) {
            summon();
            wait_once(*queue, [&] { return queue->unheard == 0; });
        }
    }

    [[nodiscard]] bool has_listener() const noexcept { return static_cast<bool>(listener_); }
    [[nodiscard]] std::uint64_t failures() const noexcept { return failures_.load(std::memory_order_relaxed); }

private:
    static constexpr std::chrono::milliseconds short_wait{100};
    static constexpr std::chrono::milliseconds long_wait{1000};

    struct Queue {
        std::mutex mutex;  // Only for `summaries`, so a slow listener never holds up `post`.
        std::vector<Summary> summaries;
        std::atomic<std::size_t> unheard{0};  // Posted, and the listener has not returned from them.
        std::atomic<bool> delivering{false};  // Not a mutex: a listener on a fiber may end on another thread.
        std::atomic<bool> stuck{false};
        Reentry reentry;
    };

    /// Null if there is nothing for this caller to deliver or to wait for.
    Queue* pending() noexcept {
        Queue* const queue = queue_.get();
        return queue != nullptr && queue->unheard != 0 && !queue->reentry.is_inside() ? queue : nullptr;
    }

    static bool take_turn(Queue& queue) noexcept { return !queue.delivering.exchange(true); }

    template <class Attempt>
    static bool wait_once(Queue& queue, const Attempt& attempt) noexcept {
        const bool succeeded = within_patience(queue.stuck ? std::chrono::milliseconds(0) : short_wait, attempt);
        if (!succeeded) queue.stuck = true;
        return succeeded;
    }

    void deliver_in_turn(Queue& queue) noexcept {
        const auto inside = queue.reentry.enter();
        std::vector<Summary> summaries;
        if (const TryGuard guard{queue.mutex, long_wait}) summaries.swap(queue.summaries);
        for (const Summary& summary : summaries) {
            if (!completes([&] { listener_(summary); })) failures_.fetch_add(1, std::memory_order_relaxed);
            if (--queue.unheard == 0) queue.stuck = false;
        }
        queue.delivering = false;
    }

    std::function<void(const Summary&)> listener_;
    PerProcess<Queue> queue_;
    std::atomic<std::uint64_t> failures_{0};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
