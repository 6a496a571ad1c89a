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
        std::array<unsigned, reach> nibbles{};  // A bit for each that the word allows.
        for (std::size_t back = 0; back < reach; ++back)
            nibbles[back] = back > word.size() ? 0xffff : 1U << nibble(Text{word}[word.size() - 1 - back]);

        // The word goes to the bucket where it lets the fewest other endings in. Words of one or two letters would let
        // in too many, so each of those sizes has a bucket to itself.
        std::size_t best = word.size() == 1 ? 0 : 1;
        unsigned least = ~0U;
        for (std::size_t bucket = 2; word.size() > 2 && bucket < buckets_.size(); ++bucket) {
            unsigned now = 1;
            unsigned then = 1;
            for (std::size_t back = 0; back < reach; ++back) {
                now *= static_cast<unsigned>(std::popcount(buckets_[bucket][back]));
                then *= static_cast<unsigned>(std::popcount(buckets_[bucket][back] | nibbles[back]));
            }
            if (then - now < least) {
                least = then - now;
                best = bucket;
            }
        }
        for (std::size_t back = 0; back < reach; ++back) {
            buckets_[best][back] |= nibbles[back];
            for (unsigned i = 0; i < 16; ++i)
                tables_[back][i] |= static_cast<std::uint8_t>((nibbles[back] >> i & 1U) << best);
        }
    }

    /// The buckets that allow each nibble at `back` bytes before a word's last.
    [[nodiscard]] constexpr const NibbleTable& table(std::size_t back) const noexcept { return tables_[back]; }

private:
    std::array<NibbleTable, reach> tables_{};
    std::array<std::array<unsigned, reach>, 8> buckets_{};
};

inline constexpr EndingFilter cue_endings{role::cue};
inline constexpr EndingFilter name_endings = [] {
    EndingFilter filter{role::unit | role::calendar};
    filter.add("main");
    return filter;
}();

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
