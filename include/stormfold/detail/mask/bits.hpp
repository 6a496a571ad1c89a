#pragma once

// Bit masks over text: bit i of a Word describes byte i of a block.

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
/// The place after the highest bit, or 0 if there is none.
constexpr std::size_t width_of(Word bits) noexcept { return 64U - static_cast<unsigned>(std::countl_zero(bits)); }

/// The bit after each of the runs that holds a seed: adding a seed carries to the end of its run.
constexpr Word ends_of(Word runs, Word seeds) noexcept { return (runs + seeds) & ~runs; }

/// Those of the runs that begin with a seed.
constexpr Word beginning_with(Word runs, Word seeds) noexcept { return runs & ~(runs + seeds); }

/// Those of the runs that end with a seed. No carry goes this way, so the seeds spread a bit at a time.
constexpr Word ending_with(Word runs, Word seeds) noexcept {
    Word covered = 0;
    for (; seeds != 0; seeds = seeds >> 1 & runs) covered |= seeds;
    return covered;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
