#pragma once

#include <stormfold/detail/group/key.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/ticks.hpp>

#include <chrono>
#include <cstdint>
#include <optional>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Gives each summary of one table its `id`. A forked child makes a table of its own, and so gets a seed of its own.
class SummaryIds {
public:
    explicit SummaryIds(std::optional<std::uint64_t> seed) noexcept : seed_(seed ? *seed : fresh_seed()) {}

    /// The group and the time keep apart the summaries of different logs that were folded with one seed. Never 0.
    [[nodiscard]] std::uint64_t next(Key group, Ticks time) noexcept {
        const std::uint64_t id = mix(mix(mix(seed_, ++serial_), group), static_cast<std::uint64_t>(time));
        return id == 0 ? 1 : id;
    }

private:
    /// Tables that exist at one time differ in their process or their address, and others in their time.
    /// `std::random_device` may block, throw, or fail in a sandbox.
    [[nodiscard]] std::uint64_t fresh_seed() const noexcept {
        const auto wall = static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
        const auto uptime = static_cast<std::uint64_t>(to_ticks(std::chrono::steady_clock::now()));
        std::uint64_t seed = mix(mix(wall, uptime), reinterpret_cast<std::uintptr_t>(this));
#if __has_include(<unistd.h>)
        seed = mix(seed, static_cast<std::uint64_t>(getpid()));
#endif
        return seed;
    }

    std::uint64_t seed_;
    std::uint64_t serial_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
