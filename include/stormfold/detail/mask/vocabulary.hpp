#pragma once

#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/words/table.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

namespace role = words::in_masking;
using words::for_each_word;
using words::Roles;

/// No word that the masker knows is longer, so rules need read no further.
inline constexpr std::size_t longest_word = 20;

/// The roles of a word, or 0. A word that only other rules know is unknown here, so that adding one never changes a
/// fingerprint.
Roles roles_of(AnyText auto text, Token word) noexcept {
    return words::word_table.roles(text.slice(word.begin, word.end)) & role::any;
}

/// Whether the text in `word` is a known word with one of `roles`.
bool plays(AnyText auto text, Token word, Roles roles) noexcept { return (roles_of(text, word) & roles) != 0; }

/// The last three letters of some words, in any case. It has false members, but is faster than looking a word up.
class Endings {
public:
    /// A word of one letter is found only after a space.
    consteval explicit Endings(Roles roles) {
        for_each_word(roles, [this](std::string_view word, Roles) {
            const std::size_t size = word.size();
            thirds_[word[size - 1] & 31][size < 2 ? 0 : word[size - 2] & 31] |=
                size < 3 ? ~0U : 1U << (word[size - 3] & 31);
        });
    }

    [[nodiscard]] bool has(Text text, std::size_t end) const noexcept {
        if (end < 3) return true;
        const char* const last = text.data() + end - 1;
        return (thirds_[last[0] & 31][last[-1] & 31] >> (last[-2] & 31) & 1U) != 0;
    }

private:
    std::uint32_t thirds_[32][32]{};  // For the last two letters, a bit for each that may precede them.
};

inline constexpr Endings cue_endings{role::cue};
inline constexpr Endings name_endings{role::unit | role::calendar};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
