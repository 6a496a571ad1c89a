#pragma once

#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/fork.hpp>
#include <stormfold/detail/platform/stripes.hpp>
#include <stormfold/detail/platform/thread.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/detail/platform/unloading.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Counts the calls into a logger's output, so that the last ones can be made safely however the process ends.
///
/// | the end | the danger | so the last writes |
/// |---|---|---|
/// | `exit` | the caller's thread_locals are destroyed, and a formatter may read them | run on a new thread |
/// | `dlclose` | a new thread may need the loader's lock, which the caller holds | run on the caller |
/// | `exit` in mid-write | the write keeps the output's lock for ever | are given up once they are stuck |
class Writes {
    struct Counter {
        StripedCounter begun;
        StripedCounter ended;

        [[nodiscard]] bool is_writing() const noexcept { return ended.total() != begun.total(); }
    };

public:
    /// Lives for one call into the output.
    class Scope {
    public:
        explicit Scope(Writes& writes) noexcept : counter_(writes.own_counter()) {
            watch_exit();
            if (counter_ != nullptr) counter_->begun.add();
        }
        ~Scope() {
            if (counter_ != nullptr) counter_->ended.add();
        }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;

    private:
        Counter* counter_;
    };

    /// Runs `job`, which writes, and waits for it. `ending` means that the host has no more right to log, so a write of
    /// its own that is still open must have been cut short by `exit`.
    void finish(const std::function<void()>& job, bool may_use_thread, bool ending) noexcept {
        const Counters* const counters = counters_.get();
        const bool cut_short = ending && counters != nullptr && counters->hosts.is_writing();
        const bool ran = (may_use_thread || cut_short) && !is_unloading() && completes([&] {
                             const auto done = std::make_shared<std::atomic<bool>>(false);
                             auto thread = std::make_unique<Thread>([job, done](Thread&) {
                                 job();
                                 *done = true;
                             });
                             if (!cut_short || outlasts_writes(*done, counters->ours)) return;
                             given_up_ = true;
                             [[maybe_unused]] const Thread* const stuck = thread.release();
                         });
        if (!ran) job();
    }

    /// Whether the output is known to be locked for good. Nothing may be written then.
    [[nodiscard]] bool given_up() const noexcept { return given_up_; }

private:
    struct Counters {
        Counter hosts;
        Counter ours;  ///< Of the library's threads.
    };

    /// Longer than a flush waits for a stuck handler, so that a job that is given up is not about to go on.
    static constexpr std::chrono::milliseconds patience{1500};

    /// Waits until `done`, or returns false once a single write has taken all of `patience`.
    static bool outlasts_writes(const std::atomic<bool>& done, const Counter& writes) noexcept {
        for (;;) {
            const bool was_writing = writes.is_writing();
            const std::uint64_t ended = writes.ended.total();
            const auto has_moved = [&] {
                return done || writes.ended.total() != ended || writes.is_writing() != was_writing;
            };
            if (!within_patience(patience, has_moved) && was_writing) return false;
            if (done) return true;
        }
    }

    /// Null in a forked child that has no memory for its own.
    Counter* own_counter() noexcept {
        Counters* counters = counters_.get();
        if (counters == nullptr && !completes([&] { counters = &counters_.renew(); })) return nullptr;
        return Thread::is_current() ? &counters->ours : &counters->hosts;
    }

    PerProcess<Counters> counters_;
    std::atomic<bool> given_up_{false};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
