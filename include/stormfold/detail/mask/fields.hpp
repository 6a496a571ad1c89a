#pragma once

// The fields that a user has named in `MaskRules`. The masker rules on one token at a time, so it looks back from the
// token for a name, and then reads that name's value forwards.

#include <stormfold/detail/mask/escapes.hpp>
#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/field_value.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

inline constexpr std::size_t max_kept_value_size = 128;
/// The punctuation between a name and the first masked byte of its value. A kernel carries a cue no further.
inline constexpr std::size_t max_field_gap = 16;
inline constexpr std::string_view field_start_bytes = "@!#$%(*[<^?{~";

/// Whether a masked value may start at a byte that is in no token: `Émile`, `\u00c9mile`, `!ann`, `["ann"]`.
inline bool may_start_field(Text text, std::size_t at, const Rules& rules) noexcept {
    static constexpr ByteSet starts_field{field_start_bytes};
    if (rules.masked_fields().empty()) return false;
    if (static_cast<unsigned char>(text[at]) >= 0x80) return true;
    if (const Escape escape = escape_at(text, at); escape.size != 0) return escape.byte == other_character;
    return starts_field(text[at]) && !(is_letter(text[at - 1]) && follows_token(text, at));
}

/// Where the value ends, if one of `names` ends at `name_end` and the token lies in its value, or else 0.
std::size_t end_of_value_around(AnyText auto text, Token token, Entries names, std::size_t name_end) noexcept {
    const std::size_t size = entry_before(names, text, name_end);
    if (size == 0) return 0;
    const Extent value = value_of_key(text, {name_end - size, name_end}, InDoubt::take_less);
    return !value.empty() && token.end > value.begin && token.begin < value.end ? (std::max)(value.end, token.end) : 0;
}

/// Where the value of one of `mask_fields` ends, if this token is its first, or else 0.
[[STORMFOLD_NOINLINE]] std::size_t field_value_end(AnyText auto text, Token token, const Rules& rules) noexcept {
    static constexpr ByteSet is_gap{" \t\r\n!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"};
    std::size_t at = token.begin;
    for (std::size_t gap = 0; gap < max_field_gap && at > 0 && !rules.masked_fields().empty(); ++gap) {
        std::size_t before = (std::min)(skip_colour_back(text, at), step_back(text, at, is_gap));
        if (text.has_before(at, "：") || text.has_before(at, "＝")) before = at - 3;
        if (before == at) break;
        if (at - before == lettered_escape_size && ++gap == max_field_gap) break;
        at = before;
        if (const std::size_t end = end_of_value_around(text, token, rules.masked_fields(), at); end != 0) return end;
    }
    return 0;
}

/// Whether the token is part of the value of one of `keep_fields`.
[[STORMFOLD_NOINLINE]] bool is_in_kept_field(AnyText auto text, Token token, const Rules& rules) noexcept {
    for (std::size_t at = token.begin; at-- > 0 && token.begin - at < max_kept_value_size && text[at] != '\n';) {
        if (!is_alnum(text[at]) && end_of_value_around(text, token, rules.kept_fields(), at) != 0) return true;
    }
    return false;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
