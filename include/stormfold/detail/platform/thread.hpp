#pragma once

#include <stormfold/detail/platform/pthreads.hpp>
#include <stormfold/version.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <ctime>
#include <functional>
#include <mutex>
#include <thread>

namespace stormfold::inline STORMFOLD_ABI::detail {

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

/// A background thread whose waits end when its owner is destroyed.
class Thread {
public:
    using Body = std::function<void(Thread&)>;

    explicit Thread(const Body& body) {
        [[maybe_unused]] const SignalsBlocked inherited;
        thread_ = std::thread([this, body] {
            is_ours_ = true;
            body(*this);
        });
    }

    ~Thread() {
        stopping_ = true;
        wake();
        [[maybe_unused]] const CancellationDeferred deferred;
        thread_.join();
    }

    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;

    /// Whether the caller runs on a `Thread`, and not on one of the host's.
    [[nodiscard]] static bool is_current() noexcept { return is_ours_; }

    /// Ends the present `sleep`, or else the next.
    void wake() noexcept {
        const std::lock_guard guard{mutex_};
        notify();
    }

    /// The same with no lock, so its caller never waits for this thread. A sleep that is just starting may miss it.
    void notify() noexcept {
        woken_ = true;
        changed_.notify_one();
    }

    /// False once the body should return.
    [[nodiscard]] bool sleep(std::chrono::nanoseconds duration) {
        std::unique_lock lock{mutex_};
        changed_.wait_for(lock, duration, [&] { return stopping_ || woken_.exchange(false); });
        return !stopping_;
    }

private:
#ifdef STORMFOLD_DETAIL_HAS_PTHREADS
    /// A host that waits for a signal in one thread relies on every other thread blocking it. Faults stay deliverable,
    /// so that the host's crash handler sees them.
    class SignalsBlocked {
    public:
        SignalsBlocked() noexcept {
            sigset_t blocked;
            sigfillset(&blocked);
            for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigdelset(&blocked, fault);
            pthread_sigmask(SIG_BLOCK, &blocked, &before_);
        }
        ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
        SignalsBlocked(const SignalsBlocked&) = delete;
        SignalsBlocked& operator=(const SignalsBlocked&) = delete;

    private:
        sigset_t before_{};
    };
#else
    struct SignalsBlocked {};
#endif

    static inline thread_local bool is_ours_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> stopping_{false};
    std::atomic<bool> woken_{false};
    std::thread thread_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
