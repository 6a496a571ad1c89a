#pragma once

// The scalar machine, which is the specification of masking. Text is a sequence of tokens, glue and other bytes:
//
// 1. A token that begins with a digit is a value, and so is one of hex digits alone that holds a digit or is long.
//    In any other token the digits are values and the letters stay.
// 2. A closer look at its surroundings may give a token another fate.
// 3. Glue that touches a value belongs to it, but for a byte that also touches something kept of a token.
// 4. Each run of values becomes one `value_mark`. Colour codes, carriage returns and the backslash of `\/` are dropped.
//    An escape with digits for ASCII punctuation becomes its byte. `\n`, `\r` and `\t` stay, since they may be part of
//    a Windows path.

#include <stormfold/detail/mask/codes.hpp>
#include <stormfold/detail/mask/escapes.hpp>
#include <stormfold/detail/mask/fields.hpp>
#include <stormfold/detail/mask/frames.hpp>
#include <stormfold/detail/mask/output.hpp>
#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/mask/values.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/mask/normalizer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

[[STORMFOLD_NOINLINE]] Ruling look_at_cue(AnyText auto text, Token token, const Rules& rules) noexcept {
    if (rules.has_fields()) {
        if (const std::size_t end = field_value_end(text, token, rules); end != 0) return {Fate::field, end};
        if (rules.has_kept_fields() && is_in_kept_field(text, token, rules)) return {Fate::kept, token.end};
    }
    if (is_program_counter(text, token)) return {Fate::address, token.end};
    return {is_cued_code(text, token, rules) ? Fate::kept : Fate::usual, token.end};
}

[[STORMFOLD_NOINLINE]] Ruling look_at_word(AnyText auto text, Token token) noexcept {
    const bool is_hex_alone = text.skip(token.begin, is_hex) == token.end;
    if (!is_hex_alone || token.size() < hex_tail) {
        if (is_digit(text[token.begin])) return {Fate::usual, token.end};
        const Roles roles = text.skip(token.begin, is_letter) == token.end ? roles_of(text, token) : 0;
        if (is_calendar_name(text, token, roles) || is_unit(text, token, roles)) return {Fate::value, token.end};
        if ((roles & role::thread) != 0 || is_digit(text[token.end - 1])) {
            if (const std::size_t end = thread_name_end(text, token); end != 0) return {Fate::thread, end};
        }
    }
    const bool is_group = is_hex_alone && token.size() < min_letter_id && is_hex_group(text, token);
    return {is_group ? Fate::value : Fate::usual, token.end};
}

[[STORMFOLD_NOINLINE]] Fate look_at_number(AnyText auto text, Token token) noexcept {
    if (text[token.begin + 1] == 'x' && text[token.begin] == '0') return frame_fate(text, token);

    if (token.size() == 3 && is_placed_status(text, token)) return Fate::kept;
    if (is_vendor_code(text, token) || follows_sqlstate(text, token)) return Fate::kept;
    return is_digit(text[token.begin]) ? suffix_fate(text, token) : Fate::usual;
}

/// Applies the closer looks, in order of precedence. A kernel may know that no cue comes before the token.
[[STORMFOLD_ALWAYS_INLINE]] inline Ruling look_closer(AnyText auto text, Token token, const Rules& rules,
                                                      bool may_be_cued = true) noexcept {
    Ruling ruling = may_be_cued ? look_at_cue(text, token, rules) : Ruling{Fate::usual, token.end};
    if (ruling.fate == Fate::usual) ruling = look_at_word(text, token);
    if (ruling.fate == Fate::usual) ruling.fate = look_at_number(text, token);
    return ruling;
}

/// The token that begins at `begin`. It is empty if none does.
inline Token token_at(Text text, std::size_t begin) noexcept {
    std::size_t end = text.skip(begin, is_alnum);
    while (has_micro(text, end)) end = text.skip(end + 2, is_alnum);
    return {begin, end};
}

/// The end of the byte, colour code or escape that starts at `at`.
std::size_t end_of_other(AnyText auto text, std::size_t at) noexcept {
    return (std::max)(skip_colour(text, at), at + std::max<std::size_t>(escape_at(text, at).size, 1));
}

/// A token's fate, which is never `usual`. An empty token stands for a byte that `may_start_field`.
[[STORMFOLD_NOINLINE]] Ruling rule_on(AnyText auto text, Token token, const Rules& rules) noexcept {
    if (token.empty()) {
        const std::size_t end = field_value_end(text, {token.begin, token.begin + 1}, rules);
        return end != 0 ? Ruling{Fate::field, end} : Ruling{Fate::kept, end_of_other(text, token.begin)};
    }
    // No token starts inside an escape. But a stencil's place might turn into one, and must then fail to fit.
    if (escape_at(text, token.begin - 1).size != 0) return {Fate::kept, token.begin - 1};
    const Ruling ruling = look_closer(text, token, rules);
    if (ruling.fate != Fate::usual) return ruling;
    const bool is_id = text.skip(token.begin, is_hex) == token.end &&
                       (token.size() >= min_letter_id || text.skip(token.begin, is_letter) != token.end);
    return {is_digit(text[token.begin]) || is_id ? Fate::value : Fate::identifier, token.end};
}

/// Whether a token, which may be empty, needs `rule_on`. Most are words that stay whatever stands around them.
[[STORMFOLD_ALWAYS_INLINE]] inline bool needs_ruling(Text text, Token token, const Rules& rules) noexcept {
    if (token.empty()) return may_start_field(text, token.begin, rules);
    return text.skip(token.begin, is_letter) != token.end || text.skip(token.begin, is_hex) == token.end ||
           text[token.begin - 1] == '\\' || rules.has_fields() ||
           plays(text, token, role::unit | role::calendar | role::thread);
}

/// `rule_on`, where `token` may be empty. The ruling then keeps the byte, colour code or escape that starts there,
/// unless that starts a masked field's value.
inline Ruling rule_on_any(Text text, Token token, const Rules& rules) noexcept {
    if (needs_ruling(text, token, rules)) return rule_on(text, token, rules);
    return !token.empty() ? Ruling{Fate::identifier, token.end} : Ruling{Fate::kept, end_of_other(text, token.begin)};
}

/// Whether a ruling masks the byte at `at`.
constexpr bool is_masked(Text text, Ruling ruling, std::size_t at) noexcept {
    if (ruling.fate == Fate::identifier) return is_digit(text[at]);
    if (ruling.fate == Fate::address) return at + page_digits < ruling.end;
    return ruling.fate != Fate::kept;
}

/// What a byte is to the glue next to it.
enum class Side : std::uint8_t { other, word, value };

/// Where the machine stands: never inside a token or a run of glue.
struct Position {
    std::size_t at = 0;
    Side behind = Side::other;
};

/// Writes the escape, or the byte that is neither glue nor part of a token, at `at`. Gives the position after it.
inline std::size_t write_other(Text text, std::size_t at, Output& out) {
    const Escape escape = escape_at(text, at);
    const std::size_t end = at + std::max<std::size_t>(escape.size, 1);
    if (escape.size == lettered_escape_size || escape.byte == other_character) {
        for (; at < end; ++at) out.put(text[at]);
    } else if (const char byte = escape.size != 0 ? escape.byte : text[at]; byte != '\r' && !text.has(at, "\\/")) {
        out.put(byte);
    }
    return end;
}

/// Writes one run of glue, which may be empty, and the token or other byte after it.
[[STORMFOLD_NOINLINE]] inline Position step(Text text, Position from, const Rules& rules, Output& out) {
    std::size_t glue_size = 0;
    std::size_t at = from.at;
    for (; is_glue(text[at]) || skip_colour(text, at) != at; at = end_of_other(text, at))
        glue_size += is_glue(text[at]) ? 1U : 0U;
    const Token token = token_at(text, at);
    const Ruling ruling = rule_on_any(text, token, rules);
    const bool is_other = token.empty() && ruling.fate == Fate::kept;
    Side ahead = Side::other;
    if (!is_other) ahead = is_masked(text, ruling, at) ? Side::value : Side::word;

    bool in_value = from.behind == Side::value;
    const auto write = [&](char c, bool masked) {
        if (!masked || !in_value) out.put(masked ? value_mark : c);
        in_value = masked;
    };
    const bool touches_value = from.behind == Side::value || ahead == Side::value;
    for (std::size_t i = 0, glue = from.at; i < glue_size; ++i, ++glue) {
        while (text[glue] == escape_byte) glue = skip_colour(text, glue);
        const bool touches_word = (i == 0 && from.behind == Side::word) || (i + 1 == glue_size && ahead == Side::word);
        write(text[glue], touches_value && !touches_word);
    }

    if (is_other) return {at == text.size() ? at : write_other(text, at, out), Side::other};
    for (; at < ruling.end; ++at) write(text[at], is_masked(text, ruling, at));
    return {at, in_value ? Side::value : Side::word};
}

/// Whether `keep_fields` or `keep_after` is why a token is kept.
inline bool is_kept_by_user(Text text, Token token, const Rules& rules) noexcept {
    if (rules.has_kept_fields() && is_in_kept_field(text, token, rules)) return true;
    return rules.has_kept_words() && text.skip(token.begin, is_letter) < token.end &&
           rules.kept_word_ends_at(text, skip_link_back(text, token.begin));
}

inline void normalize_scalar(Text text, const Rules& rules, Output& out) {
    for (Position position; position.at < text.size();) position = step(text, position, rules, out);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
