#pragma once

#include <stormfold/detail/platform/fork.hpp>
#include <stormfold/detail/platform/pthreads.hpp>
#include <stormfold/detail/platform/stripes.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/detail/spill/opening.hpp>
#include <stormfold/detail/spill/writer.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// Puts a record's time on the wall clock, as a summary's is. It reads the wall clock only now and then.
class WallTime {
public:
    [[nodiscard]] Ticks of(const Suppressed& suppressed) noexcept {
        if (suppressed.time != time_ || suppressed.parts != parts_) convert(suppressed);
        return wall_;
    }

private:
    static constexpr Ticks recheck_after = 100'000'000;

    static Ticks ticks_of(std::chrono::system_clock::time_point time) noexcept {
        return std::chrono::duration_cast<std::chrono::nanoseconds>(time.time_since_epoch()).count();
    }

    [[STORMFOLD_NOINLINE]] void convert(const Suppressed& suppressed) noexcept {
        if (std::exchange(parts_, suppressed.parts) != suppressed.parts) checked_ = at_once;
        wall_ = time_ = suppressed.time;
        if (parts_ == nullptr) return;
        if (const auto known = parts_->to_wall(to_time(time_))) {
            wall_ = ticks_of(*known);
            return;
        }
        if (!within(time_, checked_, recheck_after)) {
            checked_ = time_;
            offset_ = before(ticks_of(parts_->calendar()(to_time(time_))), time_);
        }
        wall_ = after(time_, offset_);
    }

    const Parts* parts_ = nullptr;  // Null if the time is on the wall clock already.
    Ticks time_ = 0;
    Ticks wall_ = 0;
    Ticks checked_ = at_once;
    Ticks offset_ = 0;
};

/// Lets any thread write to one ring.
///
/// Protocol: a thread claims a writer with one atomic exchange, for one record. It tries its stripe's first, and then
/// the others, which are there because a thread that is descheduled keeps its claim. Unlike a `StripeLocal` it does
/// not move for good, since each writer that has been used holds a segment.
class Writers {
public:
    explicit Writers(Mapped mapped) : mapped_(std::move(mapped)), ring_(mapped_.file->data(), mapped_.geometry) {
        stripes_.resize(std::min<std::size_t>(ring_.half(), 2 * std::size_t{max_stripes}));
        for (std::unique_ptr<Stripe>& stripe : stripes_) stripe = std::make_unique<Stripe>(ring_);
        stripe_mask_ = std::bit_floor(std::min<std::size_t>(stripes_.size() / 2, 2 * std::size_t{stripe_count()})) - 1;
    }

    /// False if the record is too large, if this is a forked child, or if all writers have stalled.
    bool write(const Suppressed& suppressed) noexcept {
        if (forks_.load(std::memory_order_relaxed) != depth_) return false;
        Stripe* stripe = stripes_[own_stripe() & stripe_mask_].get();
        if (!stripe->try_claim()) [[unlikely]] {
            stripe = claim_any();
            if (stripe == nullptr) return false;
        }
        const bool is_kept = stripe->writer.write(suppressed, stripe->wall_time.of(suppressed));
        stripe->is_claimed.store(false, std::memory_order_release);
        return is_kept;
    }

private:
    struct alignas(cache_line) Stripe {
        explicit Stripe(Ring& ring) noexcept : writer(ring) {}

        bool try_claim() noexcept { return !is_claimed.exchange(true, std::memory_order_acquire); }

        std::atomic<bool> is_claimed{false};
        WallTime wall_time;
        Writer writer;
    };

    /// A writer that is only descheduled needs this core, so the thread gives that up for as long as any writer moves.
    /// If none does, as on a stalled disk, it goes on without one, and no thread waits again until one has moved.
    ///
    /// Patience is in rounds and not in time. They take a few milliseconds if a core is free, and longer only on a
    /// machine so busy that the writers have to wait longer too.
    [[STORMFOLD_NOINLINE]] Stripe* claim_any() noexcept {
        constexpr unsigned patience = 32;
        [[maybe_unused]] const CancellationDeferred deferred;
        std::uint64_t turn = ring_.turn();
        for (unsigned rounds = 0;; ++rounds) {
            for (const std::unique_ptr<Stripe>& stripe : stripes_) {
                if (stripe->try_claim()) return stripe.get();
            }
            if (const std::uint64_t now = ring_.turn(); std::exchange(turn, now) != now) rounds = 0;
            if (rounds >= patience) stalled_at_.store(turn, std::memory_order_relaxed);
            if (stalled_at_.load(std::memory_order_relaxed) == turn) return nullptr;
            std::this_thread::yield();                // To a writer that waits for this core.
            std::this_thread::sleep_for(brief_wait);  // An idle core takes over one that waits for another.
        }
    }

    Mapped mapped_;
    const std::atomic<unsigned>& forks_ = watch_forks();
    const unsigned depth_ = forks_.load(std::memory_order_relaxed);
    std::vector<std::unique_ptr<Stripe>> stripes_;
    std::size_t stripe_mask_ = 0;
    std::atomic<std::uint64_t> stalled_at_{~std::uint64_t{0}};  // The turn of the last wait in vain.
    Ring ring_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
