#pragma once

#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/words/table.hpp>

#include <cstddef>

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

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
