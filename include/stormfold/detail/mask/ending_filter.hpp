#pragma once

#include <stormfold/detail/mask/vocabulary.hpp>
#include <stormfold/detail/text/bytes.hpp>

#include <array>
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

    /// Only the letters that end the word count, since a block may begin with them. Fewer than the filter's reach are
    /// found only where no letter precedes them.
    constexpr void add(std::string_view word) noexcept {
        const Text text{word};
        const std::size_t letters = word.size() - text.skip_back(word.size(), is_letter, reach);
        // One or two letters would let too many other endings in, so each of those sizes has a bucket to itself.
        const std::size_t bucket = letters <= 2 ? letters / 2 : 2 + nibble(text[word.size() - 3]) % 6;
        for (std::size_t back = 0; back < reach; ++back) {
            for (std::size_t i = 0; i < tables_[back].size(); ++i) {
                if (back > letters || i == nibble(text[word.size() - 1 - back]))
                    tables_[back][i] |= static_cast<std::uint8_t>(1U << bucket);
            }
        }
    }

    /// The buckets that allow each nibble at `back` bytes before a word's last.
    [[nodiscard]] constexpr const NibbleTable& table(std::size_t back) const noexcept { return tables_[back]; }

private:
    std::array<NibbleTable, reach> tables_{};
};

inline constexpr EndingFilter cue_endings{role::cue};
inline constexpr EndingFilter name_endings = [] {
    EndingFilter filter{role::unit | role::calendar};
    filter.add("main");
    return filter;
}();

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
