#pragma once

#include <stormfold/detail/platform/stripes.hpp>
#include <stormfold/detail/platform/try_lock.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A `T` for each stripe of threads.
///
/// Protocol: a thread claims a stripe with one atomic exchange, uses its `T` alone, and releases it. It never waits for
/// one. If it finds its own claimed it moves to the next for good, and if all are claimed it does without. So a `T`
/// needs no other synchronisation, memory depends on the cores and not on the threads, and nothing has to be done when
/// a thread ends.
template <class T>
class StripeLocal {
    struct alignas(cache_line) Stripe {
        template <class... Arguments>
        explicit Stripe(const Arguments&... arguments) : value(arguments...) {}

        bool try_claim() noexcept { return !claimed.exchange(true, std::memory_order_acquire); }
        void release() noexcept { claimed.store(false, std::memory_order_release); }

        std::atomic<bool> claimed{false};
        T value;
    };

public:
    class Claim {
    public:
        explicit Claim(StripeLocal& all) noexcept {
            unsigned& own = own_stripe();
            for (unsigned tried = 0; tried < all.count_; ++tried, ++own) {
                stripe_ = all.stripes_[own & (all.count_ - 1)].get();
                if (stripe_->try_claim()) return;
            }
            stripe_ = nullptr;
        }
        ~Claim() {
            if (stripe_ != nullptr) stripe_->release();
        }
        Claim(const Claim&) = delete;
        Claim& operator=(const Claim&) = delete;

        explicit operator bool() const noexcept { return stripe_ != nullptr; }
        T& operator*() const noexcept { return stripe_->value; }
        T* operator->() const noexcept { return &stripe_->value; }

    private:
        Stripe* stripe_ = nullptr;
    };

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
            if (!within_patience(brief_wait, [&] { return stripe.try_claim(); })) continue;
            visit(stripe.value);
            stripe.release();
        }
    }

private:
    unsigned count_ = 0;
    std::array<std::unique_ptr<Stripe>, max_stripes> stripes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
