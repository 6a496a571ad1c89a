#pragma once

#include <stormfold/detail/platform/stripes.hpp>
#include <stormfold/detail/platform/try_lock.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A `T` for each stripe of threads.
///
/// Protocol: a thread claims a stripe with one atomic operation, uses its `T` alone, and releases it. It never waits
/// for one. If another thread has its own, it moves to the next for good. If all are claimed it does without, as it
/// does while `visit_all` has its own, so that it keeps what it has there. So a `T` needs no other synchronisation,
/// memory depends on the cores and not on the threads, and nothing has to be done when a thread ends.
template <class T>
class StripeLocal {
    enum class Holder : std::uint8_t { nobody, user, visitor };

    struct alignas(cache_line) Header {
        std::atomic<Holder> holder{Holder::nobody};

        /// Gives who had it, and takes it if that is nobody.
        Holder try_claim(Holder next) noexcept {
            Holder before = Holder::nobody;
            holder.compare_exchange_strong(before, next, std::memory_order_acquire, std::memory_order_relaxed);
            return before;
        }
    };

    struct Stripe : Header, T {
        using T::T;
    };

    struct Release {
        void operator()(Stripe* stripe) const noexcept {
            stripe->holder.store(Holder::nobody, std::memory_order_release);
        }
    };

public:
    /// Null if none is to be had.
    [[nodiscard]] std::unique_ptr<Stripe, Release> claim() noexcept {
        unsigned& own = own_stripe();
        for (unsigned tried = 0; tried < count_; ++tried, ++own) {
            Stripe* const stripe = stripes_[own & (count_ - 1)].get();
            const Holder before = stripe->try_claim(Holder::user);
            if (before != Holder::user) return {before == Holder::nobody ? stripe : nullptr, {}};
        }
        return nullptr;
    }

    /// Until this is called there are no stripes, and every claim fails.
    template <class... Arguments>
    void create(const Arguments&... arguments) {
        // More than the cores, since a thread that is descheduled keeps its claim.
        for (const unsigned count = (std::min)(2 * stripe_count(), max_stripes); count_ < count; ++count_) {
            stripes_[count_] = std::make_unique<Stripe>(arguments...);
        }
    }

    /// Calls `visit` with each `T` that can be claimed within `brief_wait`. The caller must hold no claim.
    template <class Visit>
    void visit_all(const Visit& visit) noexcept {
        for (unsigned index = 0; index < count_; ++index) {
            Stripe& stripe = *stripes_[index];
            if (!within_patience(brief_wait, [&] { return stripe.try_claim(Holder::visitor) == Holder::nobody; }))
                continue;
            visit(stripe);
            Release{}(&stripe);
        }
    }

private:
    unsigned count_ = 0;
    std::array<std::unique_ptr<Stripe>, max_stripes> stripes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
