#pragma once

#include <stormfold/detail/mask/vocabulary.hpp>
#include <stormfold/detail/text/bytes.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// What a vector instruction can look up at once for every byte.
using NibbleTable = std::array<std::uint8_t, 16>;

/// A set of words that a kernel can test for at every position, with one table look-up for each of the last four bytes.
/// Words share eight buckets, one bit each. It has false members, but never misses a true one.
class EndingFilter {
public:
    static constexpr std::size_t reach = 4;

    /// The index of a byte in a table. It ignores case, and is 0 for all that is not a letter.
    static constexpr std::size_t nibble(char c) noexcept { return is_letter(c) ? static_cast<std::size_t>(c & 15) : 0; }

    consteval explicit EndingFilter(Roles roles) {
        for_each_word(roles, [this](std::string_view word, Roles) { add(word); });
    }

    /// A word shorter than the filter's reach is found only where no letter precedes it.
    constexpr void add(std::string_view word) noexcept {
        std::array<std::size_t, reach> nibbles{};
        for (std::size_t back = 0; back < reach && back < word.size(); ++back)
            nibbles[back] = nibble(word[word.size() - 1 - back]);
        const std::size_t known = word.size() < reach ? word.size() + 1 : reach;

        // The word goes to the bucket where it lets the fewest other endings in. Words of one or two letters would let
        // in too many, so each of those sizes has a bucket to itself.
        std::size_t best = word.size() == 1 ? 0 : 1;
        unsigned least = ~0U;
        for (std::size_t bucket = 2; word.size() > 2 && bucket < buckets_.size(); ++bucket) {
            unsigned now = 1;
            unsigned then = 1;
            for (std::size_t back = 0; back < reach; ++back) {
                const unsigned members = buckets_[bucket][back];
                now *= static_cast<unsigned>(std::popcount(members));
                then *= back < known ? static_cast<unsigned>(std::popcount(members | 1U << nibbles[back])) : 16;
            }
            if (then - now < least) {
                least = then - now;
                best = bucket;
            }
        }
        for (std::size_t back = 0; back < reach; ++back) {
            for (std::size_t i = back < known ? nibbles[back] : 0; i <= (back < known ? nibbles[back] : 15); ++i) {
                buckets_[best][back] |= static_cast<std::uint16_t>(1U << i);
                tables_[back][i] |= static_cast<std::uint8_t>(1U << best);
            }
        }
    }

    /// The buckets that allow each nibble at `back` bytes before a word's last.
    [[nodiscard]] constexpr const NibbleTable& table(std::size_t back) const noexcept { return tables_[back]; }

private:
    std::array<NibbleTable, reach> tables_{};
    std::array<std::array<std::uint16_t, reach>, 8> buckets_{};
};

inline constexpr EndingFilter cue_endings{role::cue};
inline constexpr EndingFilter name_endings = [] {
    EndingFilter filter{role::unit | role::calendar};
    filter.add("main");
    return filter;
}();

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
