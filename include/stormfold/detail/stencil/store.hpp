#pragma once

#include <stormfold/detail/stencil/stencil.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// A ring of stencils, in which the oldest give way, and an index of them by any keys. Not thread-safe.
///
/// The index only gives hints. Each stencil that it gives is whole, but may be of another key, and one may be
/// forgotten.
class Store {
public:
    static constexpr std::size_t ring_size = std::size_t{1} << 20U;

    /// The first stencil under `key` that `accepts` says yes to, the latest first; or null. It lasts until `add`.
    template <class Accepts>
    [[nodiscard]] Stencil* find(std::uint64_t key, const Accepts& accepts) noexcept {
        key *= spread;
        for (const std::uint64_t entry : set_of(key)) {
            if (entry == 0) break;
            const std::uint64_t serial = entry >> tag_bits;
            if (entry != entry_of(key, serial) || end_ - serial > ring_.size()) continue;
            auto* const stencil = std::launder(reinterpret_cast<Stencil*>(&ring_[serial % ring_.size()]));
            if (!stencil->is_dropped && accepts(*stencil)) return stencil;
        }
        return nullptr;
    }

    void link(std::uint64_t key, const Stencil& stencil) noexcept {
        Set& set = set_of(key *= spread);
        const std::uint64_t entry = entry_of(key, stencil.serial);
        std::uint64_t* const last = std::find(set.data(), &set.back(), entry);
        std::copy_backward(set.data(), last, last + 1);
        set.front() = entry;
    }

    /// A block that starts with this header, and is zeros otherwise.
    [[nodiscard]] Stencil& add(const Stencil& header) noexcept {
        const std::size_t lines = header.bytes() / sizeof(Line) + 1;
        if (const std::size_t room = ring_.size() - end_ % ring_.size(); lines > room) end_ += room;
        Stencil& stencil = *new (std::memset(&ring_[end_ % ring_.size()], 0, lines * sizeof(Line))) Stencil(header);
        stencil.serial = end_;
        end_ += lines;
        return stencil;
    }

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };
    /// Each entry is a stencil's serial and some bits of the key, or 0.
    using Set = std::array<std::uint64_t, 8>;

    static constexpr std::uint64_t spread = 0x9e3779b97f4a7c15;
    static constexpr unsigned tag_bits = 16;
    static constexpr unsigned set_bits = 9;

    static std::uint64_t entry_of(std::uint64_t key, std::uint64_t serial) noexcept {
        return serial << tag_bits | key << set_bits >> (64 - tag_bits);
    }
    Set& set_of(std::uint64_t key) noexcept { return sets_[key >> (64 - set_bits)]; }

    std::uint64_t end_ = 1;  // Counts lines, and never wraps. A stencil's serial is where it starts.
    alignas(Line) std::array<Set, std::size_t{1} << set_bits> sets_{};
    std::array<Line, ring_size / sizeof(Line)> ring_;  // Uninitialised, so not resident until it is used.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
