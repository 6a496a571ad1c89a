#pragma once

#include <stormfold/version.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <thread>

// A storm is every thread counting one thing. Each counter therefore has a copy per stripe, on its own cache line,
// and threads spread themselves over the stripes.
namespace stormfold::inline STORMFOLD_ABI::detail {

/// Two 64-byte lines: x86 fetches them in pairs, and some ARM cores have lines this long.
inline constexpr std::size_t cache_line = 128;
inline constexpr unsigned max_stripes = 16;

/// The power of two that covers this machine's cores, from 2 to `max_stripes`.
inline unsigned stripe_count() noexcept {
    return std::clamp(std::bit_ceil(std::thread::hardware_concurrency()), 2U, max_stripes);
}

/// The calling thread's stripe, before reduction. A thread that meets another there adds one to move on.
inline unsigned& own_stripe() noexcept {
    static std::atomic<unsigned> threads{0};
    thread_local unsigned stripe = 0;
    if (stripe == 0) [[unlikely]] {
        stripe = threads.fetch_add(1, std::memory_order_relaxed) + 1;
    }
    return stripe;
}

class StripedCounter {
public:
    void add() noexcept { stripes_[own_stripe() % max_stripes].value.fetch_add(1, std::memory_order_relaxed); }

    [[nodiscard]] std::uint64_t total() const noexcept {
        std::uint64_t sum = 0;
        for (const Stripe& stripe : stripes_) sum += stripe.value.load(std::memory_order_relaxed);
        return sum;
    }

private:
    struct alignas(cache_line) Stripe {
        std::atomic<std::uint64_t> value{0};
    };
    std::array<Stripe, max_stripes> stripes_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
