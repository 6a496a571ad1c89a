#pragma once

// Values that hold no digit of their own, and tokens that begin like a number but are not one.

#include <stormfold/detail/mask/escapes.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/mask/vocabulary.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <algorithm>
#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// Whether a word is the unit of the number before it: "900 ms" and "1.2 s" are one value.
bool is_unit(AnyText auto text, Token token, Roles roles) noexcept {
    if (text[token.begin - 1] != ' ' || !is_digit(text[token.begin - 2])) return false;
    static constexpr ByteSet makes_a_name{"=_"};
    if (makes_a_name(text[token.end])) return false;
    if (has_micro(text, token.begin)) return token.size() == 3;
    // One capital is more often a level, as in Android's "1702 D Tag", than a unit.
    if (token.size() == 1 && is_upper(text[token.begin]) && text[token.begin] != 'B') return false;
    return (roles & role::unit) != 0;
}

/// Whether a word is a month or a weekday in a date, which is to say before a number or another such name.
bool is_calendar_name(AnyText auto text, Token token, Roles roles) noexcept {
    static constexpr ByteSet separates{" ,-/"};
    if ((roles & role::calendar) == 0 || !is_upper(text[token.begin]) || !separates(text[token.end])) return false;
    if (token.size() > 3 && text[token.end] == '/') return false;
    const std::size_t next = text.skip(token.end + 1, is_space, 1);
    if (is_digit(text[next])) return true;
    return is_upper(text[next]) && plays(text, {next, text.skip(next, is_letter, 10)}, role::calendar);
}

/// Whether a short token of hex digits is all letters, and yet a group of a UUID, a MAC or an IPv6 address, or else a
/// Java hash code.
[[STORMFOLD_NOINLINE]] bool is_hex_group(AnyText auto text, Token token) noexcept {
    static constexpr ByteSet joins{":-"};
    if (text.skip(token.begin, is_letter) != token.end) return false;
    if (text[token.begin - 1] == '@') return token.size() >= 4 && text[token.end] != '.' && !joins(text[token.end]);

    const bool tied_left =
        joins(text[token.begin - 1]) && (is_hex(text[token.begin - 2]) || joins(text[token.begin - 2]));
    if (!tied_left && (token.size() == 1 || text[token.begin - 1] == '.')) return false;

    constexpr int enough = 5;  // the groups of a UUID
    int groups = 1;
    bool elided = false;
    Token whole = token;
    const auto take = [&](Token group, Token joint) {
        elided = elided || text.has(joint.begin, "::");
        if (joint.empty() || group.empty() || is_alnum(text[group.begin - 1]) || is_alnum(text[group.end]))
            return false;
        whole = {(std::min)(whole.begin, group.begin), (std::max)(whole.end, group.end)};
        return ++groups < enough;
    };
    for (Token group = token;;) {
        const Token joint{text.skip_back(group.begin, joins, 2), group.begin};
        group = {text.skip_back(joint.begin, is_hex, 12), joint.begin};
        if (!take(group, joint)) break;
    }
    for (Token group = token;;) {
        const Token joint{group.end, text.skip(group.end, joins, 2)};
        group = {joint.end, text.skip(joint.end, is_hex, 12)};
        if (!take(group, joint)) break;
    }
    if (groups >= enough) return true;
    // Without a digit, `face::add` is a C++ name and no IPv6 address.
    return elided && text.skip(whole.begin, [](auto c) { return !is_digit(c); }, whole.size()) < whole.end;
}

/// The fate of a token that begins with a digit and goes on with more than a short unit or hex digits.
[[STORMFOLD_NOINLINE]] Fate suffix_fate(AnyText auto text, Token token) noexcept {
    if (token.size() == 3 && text.has(token.begin + 1, "xx")) return Fate::kept;  // a class of HTTP statuses
    if (token.size() < 5 || text.skip(token.begin + 2, is_hex) >= token.end) return Fate::usual;
    if (token.size() >= 16 && text.skip(token.begin, is_capital_or_digit) == token.end) return Fate::usual;  // a ULID
    for (std::size_t at = token.begin; at < token.end;) {
        const std::size_t letters_end = text.skip(at, is_letter, 4);
        if (letters_end == at + 4) return plays(text, {at, token.end}, role::unit) ? Fate::usual : Fate::identifier;
        at = letters_end + 1;
    }
    return Fate::usual;
}

/// Where the thread name that begins with this token ends, or 0. Only names made of stock words count:
/// `[payment-worker-1]` may be all that tells its record from one of `[email-worker-1]`.
[[STORMFOLD_NOINLINE]] std::size_t thread_name_end(AnyText auto text, Token token) noexcept {
    static constexpr ByteSet is_filling{"0123456789-._"};
    const std::size_t bracket = text.skip_back(token.begin, is_space, 32) - 1;
    if (text[bracket] != '[' || is_alnum(text[bracket - 1])) return 0;
    if (text[bracket - 2] == ' ' && text[bracket - 1] != ' ') return 0;  // ` ~[task-2.1.jar]` ends a Java frame
    const bool is_main = text.has(token.begin, "main") && spells(text, token, "main");
    if (!is_digit(text[token.end - 1]) && text[token.end] != '-' && text[token.end] != '.' && !is_main) return 0;
    std::size_t at = token.begin;
    for (int words = 0; words < 6; ++words) {
        const Token word{at, text.skip(at, is_letter, longest_word + 1)};
        if (!plays(text, word, role::thread)) return 0;
        at = text.skip(word.end, is_filling, 24);
        if (text[text.skip(at, is_space, 32)] != ']') continue;
        const bool numbered = is_digit(text[at - 1]) && !is_letter(text[text.skip_back(at, is_digit, 24) - 1]);
        return numbered || (is_main && at == token.end) ? at : 0;
    }
    return 0;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
