#pragma once

// Where the value of a secret's key lies, if prose or a separator leaves that in doubt.

#include <stormfold/detail/text/field_value.hpp>
#include <stormfold/detail/words/spelling.hpp>
#include <stormfold/detail/words/table.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline bool is_wordlike(Symbol symbol) noexcept {
    return symbol.is_alnum() || (symbol.point >= 0xc0 && (symbol.point < 0x2000 || symbol.point > 0x3020));
}
inline bool is_copula(Symbol symbol) noexcept {
    return std::u32string_view(U"为為是は는은").find(symbol.point) != npos;
}

/// The symbol that ends at `end`. Its own `end` is where it begins, so that calls can be chained.
[[STORMFOLD_NOINLINE]] inline Symbol symbol_before(Text text, std::size_t end) noexcept {
    while (skip_colour_back(text, end) != end) end = skip_colour_back(text, end);
    for (std::size_t i = end - (std::min)(end, std::size_t{9}); i < end; ++i) {
        const Symbol symbol = is_alnum(text[i]) && i + 1 < end ? Symbol{} : symbol_at(text, i);
        if (symbol.end == end) return {symbol.point, i, symbol.level, symbol.is_wide};
    }
    return {};
}

/// What parts this field from the next, going by how its key is written: `"pin":`, `?pin=`, `&pin=` or `;pin=`.
inline char32_t separator_of(Text text, Extent key) noexcept {
    if (symbol_at(text, key.end).is_quote()) return ',';
    Symbol lead = symbol_before(text, key.begin);
    for (int most = 64; most > 0 && (lead.is_alnum() || lead.is("_-.[]")); --most) lead = symbol_before(text, lead.end);
    return lead.is("?") ? '&' : lead.point;
}

/// Whether a fifth of a word is in each case, which chance brings about and few names do.
inline bool has_random_case(Text word) noexcept {
    const auto rarer = (std::min)(std::ranges::count_if(word, is_upper), std::ranges::count_if(word, is_lower));
    return word.size() >= 12 && 5 * rarer >= std::ssize(word);
}

/// A value that no `=` or `:` joins to its key: `name="pin" value="1"`, `('pin', '1')`, `password 'hunter'`,
/// `pin is: 1`, `密码设置为hunter`, and a word that cannot be prose, as in `bad token 4f9c01ab` and
/// `验证码错误：4821`.
inline Extent unsigned_value(Text text, Extent key) noexcept {
    const std::size_t name_end = key.end;
    Symbol lead = symbol_before(text, key.end);
    for (int most = lead.is_wide ? 4 : 1; most > 0; --most) {
        const Symbol next = symbol_at(text, key.end);
        if (!next.is_wide || next.is_alnum() || !is_wordlike(next)) break;
        lead = next;
        key.end = next.end;
    }
    const bool has_copula = is_copula(lead);
    const bool has_verb = starts_any(drop(text, key.end), " is | was | IS | is:| was:| IS:");
    if (has_verb) key.end = skip<is_letter>(text, key.end + 1);
    if (const Extent value = has_copula || has_verb ? value_of_key(text, key, InDoubt::take_more) : Extent{};
        !value.empty())
        return value;
    const Symbol after = symbol_at(text, key.end);
    const bool is_wide = lead.is_wide && !after.is_quote();  // Such a language needs no space before a value.
    const std::size_t begin =
        after.is_quote() ? skip_symbols(text, after.end, ", ") : skip_symbols(text, key.end, is_wide ? " (:" : " (");
    const std::size_t word = skip_symbols(text, begin, "\"'");
    if (starts_any(drop(text, word), "value|Value")) {
        if (const Extent value = value_of_key(text, {word, word + 5}, InDoubt::take_more); value.end != 0) return value;
    }
    const bool is_quoted = word != begin || starts(drop(text, begin), "b'");
    if (!is_wide && (begin == (after.is_quote() ? after.end : key.end) || (!is_quoted && !after.is(" ")))) return {};
    const Extent value = value_at(take(text, begin + 256), begin, InDoubt::take_less);
    Text found = text.substr(value.begin, value.end - value.begin);
    if (is_wide && !is_quoted) found = take(found, skip<is_name_byte>(found));
    const Text digits = leading_digits(found);
    const bool is_code = digits.size() >= 3 && found.find_first_not_of(".!?", digits.size()) == npos;
    if (is_quoted)
        return symbol_at(text, symbol_at(text, value.end).end).is(":") || (found.size() < 4 && !is_code)
                   ? Extent{}
                   : value_at(text, begin, InDoubt::take_more);
    const Text head = take(found, found.find_first_of("=:("));
    if (is_code && separator_of(text, key) != '/') {  // `482 913` is one code, and `POST /token 401` has none.
        std::size_t end = begin + digits.size();
        while (at(text, end) == ' ' && is_digit(at(text, end + 1))) end = skip<is_name_byte>(text, end + 1);
        if (end > begin + 3 || key.end == name_end || !is_wide)
            return {begin, end};  // `令牌失效：401` has none either.
    }
    const bool is_random =
        head.size() >= 24 || has_random_case(head) || (head.size() >= 6 && !from_digit(head).empty());
    return is_random || (has_copula && is_wide && !symbol_at(text, begin).is_wide)
               ? value_at(text, begin, InDoubt::take_more)
               : Extent{};
}

/// The word after the colon or copula that ends a key's clause: `wrong password for ann: hunter`,
/// `密码错误：hunter`.
inline Extent value_after_clause(Text text, std::size_t key_end) noexcept {
    Symbol last{};
    Symbol sign = symbol_at(text, key_end);
    const auto is_verb = [&](Symbol one) { return is_copula(one) && symbol_at(text, one.end).is_alnum(); };
    for (int most = 40; most > 0 && !sign.is(",;:[/\n") && !is_verb(sign); --most)
        last = std::exchange(sign, symbol_at(text, sign.end));
    const std::size_t begin = skip_symbols(text, sign.end, " ");
    const bool ends_clause = sign.is(":") && (last.is_wide || sign.is_wide || begin > sign.end);
    if (!is_verb(sign) && !ends_clause) return {};
    const Extent value = value_at(text, begin, InDoubt::take_more);
    return symbol_at(text, value.begin).is_wide ? Extent{} : value;
}

/// The argument of the first `flag` on the rest of a command's line: `-px`, `-p 'x'` or `"-p", "x"`.
inline Extent argument_of(Text text, std::size_t from, Text flag) noexcept {
    const Text line = before(take(drop(text, from), 512), "\n");
    for (std::size_t found = 0; (found = line.find(flag, found + 1)) != npos;) {
        const std::size_t end = from + found + flag.size();
        if (!is_one_of(line[found - 1], " \"'") || (flag.starts_with("--") && is_name_byte(at(text, end)))) continue;
        const Symbol next = symbol_at(text, end);
        const bool is_in_list = next.is_quote() && symbol_at(text, next.end).is(",");
        return value_at(text, skip_symbols(text, is_in_list ? next.end : end, ", "), InDoubt::take_more);
    }
    return {};
}

/// The rows of `INSERT INTO users (name, password) VALUES (…), (…)`, for a key among its columns.
inline Extent inserted_rows(Text text, std::size_t key_end) noexcept {
    constexpr Text spaces = " \t\r\n";
    const Text ahead = take(drop(text, key_end), 512);
    const auto row_at = [&](std::size_t from) {  // MySQL has `VALUE (…)` and `VALUES ROW(…)` too.
        from = skip_symbols(text, from, spaces);
        const bool is_named = std::ranges::equal(take(drop(text, from), 3), Text("row"), equals_in_any_case);
        return is_named ? skip_symbols(text, from + 3, spaces) : from;
    };
    Extent rows{};
    for (Text rest = drop(ahead, ahead.find(')')); rows.begin == 0 || at(text, rows.begin) != '(';) {
        const auto keyword = std::ranges::search(rest, Text("value"), equals_in_any_case);
        if (keyword.empty()) return {};
        rest = {keyword.end(), rest.end()};
        rows.begin = row_at(skip_symbols(text, static_cast<std::size_t>(rest.data() - text.data()), "sS"));
    }
    for (std::size_t row = rows.begin; at(text, row) == '('; row = row_at(row + 1)) {
        rows.end = value_at(text, row, InDoubt::take_more).end;
        row = skip_symbols(text, rows.end, spaces);
        if (at(text, row) != ',') break;
    }
    return rows;
}

/// What follows the colon in `令牌失效：401` and `令牌无效: Connection refused` does. A code has six digits.
inline bool looks_like_reason(Text text, Extent value) noexcept {
    const bool is_number = is_digit(at(text, value.begin)) && skip<is_digit>(text, value.begin) != value.begin + 6;
    return is_number || !is_alnum(at(text, value.begin)) ||
           (at(text, value.end) == ' ' && is_letter(at(text, value.end + 1)));
}

/// Takes in what may be more of the value: the rest of `ab,cd`, of a header, or of a key in PEM form. A value
/// runs to white space, unless a string is closed before that, or `separator` comes before another field.
inline Extent widened(Text text, Extent value, char32_t separator, bool is_header) noexcept {
    const Text rest = drop(text, value.begin);
    if (starts(rest, "-----BEGIN"))
        return {value.begin, (std::max)(value.end, (std::min)(value.begin + find(rest, "-----END"), text.size()))};
    const Text first = take(rest, value.end - value.begin);
    bool wants_word = symbol_at(text, value.end).is(" ") && first.find('=') == npos &&
                      (is_header || starts_any(first, "Bearer|bearer|Basic"));
    for (;; wants_word = false) {
        const Symbol stop = symbol_at(text, value.end);
        const bool goes_on = wants_word || (is_header && stop.is(",;") && stop.end == value.end + 1);
        const std::size_t i = skip_symbols(text, value.end, goes_on ? " ,;&)]}" : ",;&\"'`)]}");
        if (i == value.end || stop.is_wide) return value;
        const std::size_t word_end = skip<is_name_byte>(text, i);
        const bool is_key = word_end > i && symbol_at(text, skip_symbols(text, word_end, "\"'")).is("=:");
        const bool is_inside = at(text, value.end - 1) == '=' && stop.is_quote() && is_header;  // `realm="a b"`
        const Symbol mark = symbol_at(text, skip_symbols(text, value.end, ")]}"));
        const bool separates = mark.is_quote()
                                   ? !symbol_at(text, mark.end).is_alnum() && skip_symbols(text, value.end, "'`)]}") < i
                                   : mark.is(",;&") && mark.point == separator;
        if (!goes_on && !is_inside && separates && (is_key || (!stop.is(",;&") && symbol_at(text, i).is("{[/>"))))
            return value;
        // Reading far ahead only to take less would be quadratic, so what is still open after 256 bytes is taken whole.
        const std::size_t begin = is_inside ? value.end : i;
        const Text ahead = take(text, begin + 256);
        const bool runs_on =
            ahead.size() < text.size() && value_at(ahead, begin, InDoubt::take_more).end == ahead.size();
        const Extent more = value_at(text, begin, runs_on ? InDoubt::take_more : InDoubt::take_less);
        if (more.empty()) return value;
        value.end = is_inside ? symbol_at(text, more.end).end : more.end;
    }
}

/// An unquoted password may have spaces. So it takes in the words after it, up to a label, a known word or the name of
/// an error. They are at most 200 bytes, which the finder reads again in case one of them is a key.
inline Extent with_further_words(Text text, Extent value) noexcept {
    const Text ahead = take(text, value.end + 200);
    std::size_t end = value.end;
    while (!value.empty() && at(ahead, end) == ' ' && is_letter(at(ahead, end + 1))) {
        const Text word = leading_word(drop(ahead, end + 1));
        const words::Roles roles = words::word_table.roles(word) & words::in_message::any;
        const bool tells = (roles & words::in_message::telling) != 0 || words::is_participle(word);
        if (tells && at(text, value.begin - 1) == ' ') return value;  // `no secret: context deadline exceeded`
        const std::size_t after = skip_symbols(ahead, skip<is_name_byte>(ahead, end + 1), " ");
        const bool is_label = symbol_at(ahead, after).is("=:0123456789");
        const std::size_t next = value_at(ahead, end + 1, InDoubt::take_less).end;
        if (tells || roles != 0 || is_label || has_any<is_upper>(drop(word, 1)) || next >= value.end + 200) break;
        end = next;
    }
    return {value.begin, end};
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
