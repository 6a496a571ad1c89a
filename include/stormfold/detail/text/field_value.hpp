#pragma once

// Finds the value that follows a key, in any syntax: `k=v`, `"k":["v"]`, `\"k\":\"v\"`, `:k=>"v"`, `k: Some("v")`,
// `<k>v</k>`, `--k v`, `k%3Dv` and `k：v`. `text` is anything that has `size()` and gives a byte for `[]`.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/colour.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// One character, however it is written: `"`, `\"`, `\u0022`, `%22` or `&quot;`. It takes in the colour codes before
/// it.
struct Symbol {
    static constexpr int percent_level = 64;

    char32_t point = 0;  ///< Full-width punctuation is given as ASCII. 0 is the end of the text.
    std::size_t end = 0;
    int level = 0;  ///< How many times it has been escaped.
    bool is_wide = false;

    [[nodiscard]] bool is(Text set) const noexcept { return point < 0x80 && is_one_of(static_cast<char>(point), set); }
    [[nodiscard]] bool is_alnum() const noexcept { return point < 0x80 && detail::is_alnum(static_cast<char>(point)); }
    [[nodiscard]] bool is_quote() const noexcept { return is("\"'`"); }
};

[[STORMFOLD_NOINLINE]] Symbol symbol_at(const auto& text, std::size_t i) noexcept {
    while (skip_colour(text, i) != i) i = skip_colour(text, i);
    if (i >= text.size()) return {0, i};
    const char first = text[i];
    if (static_cast<signed char>(first) > 0 && first != '\\' && first != '%' && first != '&' && first != '#')
        return {static_cast<char32_t>(first), i + 1};
    unsigned slashes = 0;
    while (slashes < 32 && i + slashes < text.size() && text[i + slashes] == '\\') ++slashes;
    std::array<char, 9> bytes{};
    const std::size_t from = i + slashes;
    for (std::size_t n = 0; n < bytes.size() && from + n < text.size(); ++n) bytes[n] = text[from + n];
    const Text rest{bytes.data(), bytes.size()};
    Symbol symbol{};
    if (slashes > 0) {
        const int level = (std::max)(std::countr_one(slashes), std::countr_zero(slashes) + 1);
        const int own = std::countr_one(slashes);  // The quote of `"a\\"` is not escaped.
        if (is_one_of(rest[0], "\"'/")) {
            if (slashes >> own != 0) return {'\\', from + 1 - (std::size_t{1} << own)};
            return {static_cast<char32_t>(rest[0]), from + 1, own};
        }
        if (is_one_of(rest[0], "nrt")) return {rest[0] == 't' ? U'\t' : U'\n', from + 1, level};
        if (rest[0] == 'u' && skip<is_hex>(rest, 1) >= 5) symbol = {hex_value(rest.substr(1, 4)), from + 5, level};
        if (symbol.point == 0) return {'\\', from};
    } else if (first == '%' && skip<is_hex>(rest, 1) >= 3) {
        std::array<char, 3> decoded{};
        for (std::size_t n = 0; n < 3 && rest[3 * n] == '%' && skip<is_hex>(rest, (3 * n) + 1) >= (3 * n) + 3; ++n)
            decoded[n] = static_cast<char>(hex_value(rest.substr((3 * n) + 1, 2)));
        const CodePoint wide = first_code_point({decoded.data(), decoded.size()});
        symbol = {wide.value, i + (3 * wide.size), Symbol::percent_level};
    } else if (starts_any(rest, "&quot;|&apos;|&lt;|&gt;")) {
        symbol = {static_cast<char32_t>("\"'<>"[Text("qalg").find(rest[1])]), i + rest.find(';') + 1, 1};
    } else if (starts_any(rest, "#011|#012")) {
        symbol = {rest[3] == '1' ? U'\t' : U'\n', i + 4, 1};
    } else {
        const CodePoint wide = first_code_point(rest);
        symbol = {wide.value, i + wide.size};
    }
    symbol.is_wide = symbol.point >= 0x3000;
    if (symbol.point > 0xff00 && symbol.point < 0xff5f) symbol.point -= 0xfee0;
    if (symbol.point >= 0x3000 && symbol.point <= 0x3002) symbol.point = symbol.point == 0x3000 ? ' ' : ',';
    return symbol.point != 0 ? symbol : Symbol{0xfffd, i + 1};
}

std::size_t skip_symbols(const auto& text, std::size_t i, Text set) noexcept {
    while (symbol_at(text, i).is(set)) i = symbol_at(text, i).end;
    return i;
}

/// What to do where the syntax leaves a value's end open. Taking too much hides a fault, and too little leaks a secret.
enum class InDoubt : bool { take_less, take_more };

/// Where the string that `open` starts is closed, by its own quote or by that of a string around it.
std::size_t closing_quote(const auto& text, Symbol open, InDoubt doubt) noexcept {
    for (std::size_t i = open.end;;) {
        const Symbol next = symbol_at(text, i);
        if (next.point == 0 || (next.point == open.point && next.level <= open.level)) return i;
        if (next.point == '\n' && next.level == 0 && doubt == InDoubt::take_less) return i;
        i = next.end;
    }
}

/// Whether the end of a word starts at `i`, as in `CORP\nancy`, and not a new line such as `\njava.io.IOException`.
bool ends_word(const auto& text, std::size_t i) noexcept {
    if (i >= text.size() || !is_lower(text[i])) return false;
    while (i < text.size() && is_alnum(text[i])) ++i;
    return !symbol_at(text, i).is(".=:");
}

/// The value that starts at `begin`, without its quotes. One that has none runs to a space or a separator, and over
/// brackets. `sign_level` is that of its `=`, since `%26` ends a value only after `%3D`.
[[STORMFOLD_NOINLINE]] Extent value_at(const auto& text, std::size_t begin, InDoubt doubt,
                                       int sign_level = 0) noexcept {
    const Symbol first = symbol_at(text, begin);
    const auto is_data = [&](Symbol one) { return one.level == Symbol::percent_level && sign_level != one.level; };
    if (first.is_quote() && !is_data(first)) return {first.end, closing_quote(text, first, doubt)};
    constexpr int deepest = 32;  // Giving up here keeps a text of unclosed brackets linear.
    const bool is_capital = first.point >= 'A' && first.point <= 'Z';
    const bool has_angles = first.is("<#");
    std::size_t first_space = npos;
    std::size_t i = begin;
    int depth = 0;
    for (Symbol before{}, next = first; next.point != 0 && depth < deepest; next = symbol_at(text, i)) {
        const bool is_wide_bracket = (next.point >= 0x3008 && next.point <= 0x3011) || (next.point | 1U) == 0x201d;
        const bool opens = next.is(has_angles ? "([{<" : "([{") || (is_wide_bracket && next.point % 2 == 0);
        const bool closes = !opens && (next.is(has_angles && !before.is("=-") ? ")]}>" : ")]}") || is_wide_bracket);
        const bool has_prefix = i == first.end && first.is("bur");  // Python's b'...'
        if (is_data(next) || (next.is("\t\n") && next.level > 0 && i > begin &&
                              (doubt == InDoubt::take_more || is_capital) && ends_word(text, next.end))) {
            next.point = '%';
        } else if (next.is_quote() && (has_prefix || (depth > 0 && (!before.is_alnum() || before.is("bu"))))) {
            next = symbol_at(text, closing_quote(text, next, doubt));
        } else if (depth > 0 || opens) {
            depth += (opens ? 1 : 0) - (closes ? 1 : 0);
        } else if (closes || next.is(" \t\r\n,;&\"") || (next.is("<") && symbol_at(text, next.end).is("/")) ||
                   (next.is("'") && !symbol_at(text, next.end).is_alnum())) {
            // Rust and Go put a space in `Login { name: "ann" }`.
            if (!next.is(" ") || !is_capital || !symbol_at(text, next.end).is("{")) break;
        }
        if (next.is(" \t\r\n") && first_space == npos) first_space = i;
        before = next;
        i = next.end;
    }
    if (depth > 0 && doubt == InDoubt::take_more) return {begin, text.size()};
    return {begin, depth > 0 && first_space < i ? first_space : i};
}

/// What an XML element holds, with its attributes, from the end of its name. `map<Token, list<int>>` holds nothing.
Extent element_at(const auto& text, std::size_t name_end, InDoubt doubt) noexcept {
    const std::size_t begin = symbol_at(text, name_end).end;
    std::size_t content = npos;
    int depth = 1;
    bool has_children = false;
    bool in_attribute = false;
    for (std::size_t i = name_end;;) {
        const Symbol next = symbol_at(text, i);
        const Symbol after = symbol_at(text, next.end);
        const bool ends_empty_tag = next.is("/") && after.is(">") && (content == npos || has_children);
        if (((next.is("<") && after.is("/")) || ends_empty_tag) && --depth == 0) return {begin, i};
        in_attribute = content == npos && i < name_end + 1024 && in_attribute != next.is_quote();
        if (next.point == 0 || (next.is("<") && !after.is("/!") && !in_attribute)) {
            has_children = has_children || skip_symbols(text, content, " \t\r\n") == i;
            // A value may hold a `<` that starts no tag, but reading on for each of many keys would be quadratic.
            const bool is_unclosed = next.point == 0 || after.is_alnum() || content == npos || i > name_end + 1024;
            // With no end tag the record may have been cut short, so the word that touches the start tag is the value.
            if (!has_children && is_unclosed) return value_at(text, content, doubt);
            if (next.point == 0) return {begin, i};
            depth += has_children ? 1 : 0;
        }
        if (next.is(">") && content == npos) content = next.end;
        i = next.end;
    }
}

/// The value of the key that stands at `key`. It is empty if that is only a word, as in `user ann`.
[[STORMFOLD_NOINLINE]] Extent value_of_key(const auto& text, Extent key, InDoubt doubt) noexcept {
    static constexpr ByteSet qualifies{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-.:"};
    std::size_t start = key.begin;  // Of `--db-user` or `ns:user`.
    while (start > 0 && key.begin - start < 64 && qualifies(text[start - 1])) --start;
    const auto follows = [&](char32_t point) {
        for (std::size_t back = 0; back <= 4 && back <= start; ++back) {
            const Symbol symbol = symbol_at(text, start - back);
            if (symbol.point == point && symbol.end >= start && symbol.end <= key.begin) return true;
        }
        return false;
    };
    const Symbol next = symbol_at(text, key.end);
    const std::size_t closed = skip_symbols(text, key.end, "\"'`]");
    const std::size_t sign_at = skip_symbols(text, closed, " \t");
    const Symbol sign = symbol_at(text, sign_at);
    const Symbol second = symbol_at(text, sign.end);
    const bool is_arrow = sign.is("=-") && second.is(">");
    if (!sign.is("=:") && !is_arrow) {
        if (next.is("> ") && follows('<')) return element_at(text, key.end, doubt);
        const bool is_flag =
            next.is(" ") && text[start] == '-' && (!sign.is("-") || (doubt == InDoubt::take_more && !second.is("-")));
        return is_flag ? value_at(text, sign_at, doubt) : Extent{};
    }
    if (sign.is(":") && !sign.is_wide && (second.is(":") || (next.is("]") && closed == next.end)))
        return {};  // `auth::`, `[auth]:`
    const std::size_t sign_end = is_arrow || (second.is("=") && sign_at != closed) ? second.end : sign.end;
    const std::size_t begin = skip_symbols(text, sign_end, next.is_quote() ? " \t\r\n" : " \t");
    const Extent value = value_at(text, begin, doubt, sign.level);
    if (begin == sign_end || !sign.is("=") || is_arrow || sign_at != closed) return value;
    std::size_t word_end = begin;  // In `user= host=a` the field is empty.
    while (word_end < value.end && qualifies(text[word_end])) ++word_end;
    return doubt == InDoubt::take_less || (word_end + 2 < value.end && text[word_end] == '=') ? Extent{} : value;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
