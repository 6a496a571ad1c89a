#pragma once

// Bit masks over text: bit i of a Word describes byte i of a block.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/version.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

using Word = std::uint64_t;
inline constexpr std::size_t block_size = 64;

/// The bits below `count`, which is less than 64.
constexpr Word below(std::size_t count) noexcept { return (Word{1} << count) - 1; }
constexpr std::size_t lowest(Word bits) noexcept { return static_cast<unsigned>(std::countr_zero(bits)); }
constexpr std::size_t highest(Word bits) noexcept { return 63 ^ static_cast<unsigned>(std::countl_zero(bits)); }

using FourWords [[gnu::vector_size(32)]] = Word;
using EightWords [[gnu::vector_size(64)]] = Word;

/// The Words of several blocks side by side, each in a lane of its own, so that one instruction works on them all.
/// It has no instruction set, but takes that of the kernel into which it is inlined. The struct and the references
/// keep vectors out of the calling convention, which differs between instruction sets.
template <class Vector>
struct Lanes {
    static constexpr std::size_t count = sizeof(Vector) / sizeof(Word);
    Vector words;

    [[STORMFOLD_ALWAYS_INLINE]] Word& operator[](std::size_t i) noexcept { return reinterpret_cast<Word*>(&words)[i]; }
    [[STORMFOLD_ALWAYS_INLINE]] Lanes operator~() const noexcept { return {~words}; }
    [[STORMFOLD_ALWAYS_INLINE]] Lanes operator&(const Lanes& other) const noexcept { return {words & other.words}; }
    [[STORMFOLD_ALWAYS_INLINE]] Lanes operator|(const Lanes& other) const noexcept { return {words | other.words}; }
    [[STORMFOLD_ALWAYS_INLINE]] Lanes operator+(const Lanes& other) const noexcept { return {words + other.words}; }
    [[STORMFOLD_ALWAYS_INLINE]] Lanes operator<<(int bits) const noexcept { return {words << bits}; }
    [[STORMFOLD_ALWAYS_INLINE]] Lanes operator>>(int bits) const noexcept { return {words >> bits}; }

    /// Each lane gets, as its bit 0, the bit of the lane before it at that lane's place in `places`. The first gets
    /// `bit`.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Lanes handed_on(const Lanes& places, Word bit) const noexcept {
        const Vector lasts = words >> places.words & 1;
        Vector moved{bit};
        STORMFOLD_UNROLL(8)
        for (std::size_t lane = 1; lane < count; ++lane) moved[lane] = lasts[lane - 1];
        return {moved};
    }

    /// The bit after each of these runs that holds a seed: adding a seed carries to the end of its run.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Lanes after(const Lanes& seeds) const noexcept {
        return {(words + seeds.words) & ~words};
    }

    /// Those of these runs that begin with a seed.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Lanes beginning_with(const Lanes& seeds) const noexcept {
        return {words & ~(words + seeds.words)};
    }

    /// Those of these runs that end with a seed. No carry goes this way, so the seeds spread with a reach that doubles.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Lanes ending_with(const Lanes& seeds) const noexcept {
        Vector covered = seeds.words;
        Vector open = words;
        STORMFOLD_UNROLL(6)
        for (int reach = 1; reach < 64; reach *= 2) {
            covered |= covered >> reach & open;
            open &= open >> reach;
        }
        return {covered};
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
