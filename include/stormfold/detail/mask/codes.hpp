#pragma once

// Numbers that name a fault, known by the words and layouts that clients and runtimes put around them.
// Where a number may be either a code or data it is kept: showing a fault twice is better than hiding one.

#include <stormfold/detail/mask/ending_filter.hpp>
#include <stormfold/detail/mask/escapes.hpp>
#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/mask/vocabulary.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <algorithm>
#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// Moves back over the punctuation and colour codes that link a word to what begins at `at`.
std::size_t skip_link_back(AnyText auto text, std::size_t at) noexcept {
    for (int steps = 0; steps < 12; ++steps) {
        const std::size_t earlier = (std::min)(step_back(text, at, is_link), skip_colour_back(text, at));
        if (earlier == at) break;
        at = earlier;
    }
    return at;
}

/// A word before a number. A compound such as "httpStatusCode" that is not known whole goes by its last part.
struct Cue {
    Token word;
    Roles roles;
    bool compound;
};

[[STORMFOLD_NOINLINE]] Cue cue_ending_at(AnyText auto text, std::size_t end) noexcept {
    std::size_t begin = text.skip_back(end, is_letter, 2 * longest_word);
    for (std::size_t at = (std::min)(begin + unicode_escape_size - 1, end); at > begin; --at) {
        if (follows_sequence(text, at)) begin = at;  // It ends with letters, as `\u5eab` does.
    }
    if (const Roles roles = roles_of(text, Token{begin, end}); roles != 0) return {{begin, end}, roles, false};
    const std::size_t part = text.skip_back(end, is_lower, end - begin) - 1;
    if (part + 1 <= begin + 1 || part + EndingFilter::reach > end) return {{begin, end}, 0, false};
    return {{part, end}, roles_of(text, Token{part, end}), true};
}

Cue cue_before(AnyText auto text, std::size_t at) noexcept { return cue_ending_at(text, skip_link_back(text, at)); }

/// The word that qualifies a cue: "zip" in `zip code`, `zip_code` and `zipCode`.
Cue qualifier_of(AnyText auto text, Cue cue) noexcept {
    static constexpr ByteSet joins{" _-."};
    return cue_ending_at(text, text.skip_back(cue.word.begin, joins, 1));
}

/// The word after a number and one space. It is empty if there is none.
Token word_after(AnyText auto text, Token number) noexcept {
    if (text[number.end] != ' ') return {number.end, number.end};
    return {number.end + 1, text.skip(number.end + 1, is_letter, longest_word + 1)};
}

/// Whether a number goes on, as a date, a time, an address or a fraction does.
bool is_continued(AnyText auto text, Token number) noexcept {
    static constexpr ByteSet continues{".:-/#"};
    if (text[number.end] == '%') return true;
    return continues(text[number.end]) && is_digit(text[number.end + 1]) && escape_at(text, number.end).size == 0;
}

/// Whether a unit or a plural follows, as in "returned 404 rows". The unit of "code 5 s" is not told from a field's
/// name in "code=5 ms=12", so a word that has a value of its own does not count.
[[STORMFOLD_NOINLINE]] bool is_quantity(AnyText auto text, Token number) noexcept {
    const Token word = word_after(text, number);
    if (word.empty() || text[word.end] == '=' || text[word.end] == '_' || text[word.end] == ':') return false;
    const Roles roles = roles_of(text, word);
    if (roles != 0) return (roles & role::unit) != 0;
    static constexpr ByteSet before_singular_s{"siu"};  // "access", "this", "previous"
    return word.size() > 3 && is_lower(text[word.begin]) && text[word.end - 1] == 's' &&
           !before_singular_s(text[word.end - 2]);
}

/// The token's value if it is an HTTP status in use, or else 0.
int http_status(AnyText auto text, Token token) noexcept {
    if (token.size() != 3 || text.skip(token.begin, is_digit, 3) != token.end) return 0;
    const int status =
        (text[token.begin] - '0') * 100 + (text[token.begin + 1] - '0') * 10 + (text[token.begin + 2] - '0');
    const auto within = [status](int low, int high) { return status >= low && status <= high; };
    const bool used = within(100, 103) || within(200, 208) || within(300, 308) || within(400, 431) || status == 444 ||
                      status == 451 || within(494, 511) || within(520, 530) || within(598, 599);
    return used ? status : 0;
}

inline constexpr std::size_t max_code_size = 12;

/// The ways in which codes are written.
enum class CodeShape : std::uint8_t { none, decimal, hex, lettered };

CodeShape code_shape(AnyText auto text, Token token) noexcept {
    if (text.skip(token.begin, is_digit) == token.end) {
        // Only Windows has long codes, and they have the top bit set. A Unix time does not, until 2038.
        const bool has_top_bit =
            token.size() == 10 && (text[token.begin - 1] == '-' || text.slice(token.begin, token.end) >= "2147483648");
        return token.size() <= 6 || has_top_bit ? CodeShape::decimal : CodeShape::none;
    }
    if (text[token.begin] == '0' && equals_in_any_case(text[token.begin + 1], 'x')) {
        return token.size() <= 10 && text.skip(token.begin + 2, is_hex) == token.end ? CodeShape::hex : CodeShape::none;
    }
    const bool lettered = text.skip(token.begin, is_capital_or_digit) == token.end;
    return lettered && text.skip(token.begin, is_upper) != token.end ? CodeShape::lettered : CodeShape::none;
}

/// Whether the number is one that only a failure has: negative, an HTTP error, an HRESULT or an NTSTATUS.
bool looks_like_failure(AnyText auto text, Token token, CodeShape shape) noexcept {
    static constexpr ByteSet has_severity_bit{"8cCeE"};
    if (shape == CodeShape::hex) return token.size() == 10 && has_severity_bit(text[token.begin + 2]);
    const bool negative = text[token.begin - 1] == '-' && !follows_token(text, token.begin - 1);
    return shape == CodeShape::decimal && (negative || http_status(text, token) >= 400);
}

/// "error" is also a level, which a process id may follow, and the end of type names, which any message may follow.
bool is_code_after_error(AnyText auto text, Cue cue, Token token, CodeShape shape) noexcept {
    const char opener = text[token.begin - 1];
    const char closer = text[token.end];
    const char link = text[cue.word.end];
    if (is_upper(text[cue.word.end - 1]) && link != '=') {  // `ERROR 1045 (28000):`, but not `ERROR 28799 --- [main]`
        const bool has_state = text.has(token.end, " (") && text[token.end + 7] == ')';
        return (link == ' ' && opener == ' ' && (has_state || closer == ':')) ||
               (shape == CodeShape::hex && looks_like_failure(text, token, shape)) ||
               (opener == '-' && token.size() <= 4);
    }
    if (looks_like_failure(text, token, shape)) return true;
    if (shape == CodeShape::decimal && token.size() > 5) return false;
    if (opener == '(') return closer == ',' || closer == ')' || closer == ':';  // `OperationalError: (2003, "...")`
    if (link != ':') return true;                                               // `os error 2`, `"error":7`
    const Token next = word_after(text, token);
    if (!next.empty()) return next.size() > 1 && is_upper(text[next.begin + 1]);  // `Error: 14 UNAVAILABLE`
    return !spells(text, cue.word, "exception");  // `SQL Error: 1062, ...`, but not `NoSuchElementException: 7`
}

/// Words that are too common to announce a code anywhere but in their own layout.
bool is_idiom(AnyText auto text, Token word, Token token) noexcept {
    if (spells(text, word, "ec"))
        return text[text.skip(word.end, is_space, 1)] == '=';  // `ec=104`, but not a MAC's `ec:10`
    if (spells(text, word, "close"))
        return token.size() == 4 && text.has(word.end, " 10");  // a WebSocket's `close 1006`
    // Boost's categories, `system:111` and `asio.misc:2`, but not a host and its port.
    const bool is_host = text[word.begin - 1] == '.' && !text.has_before(word.begin, "asio.");
    return text[word.end] == ':' && word.end + 1 == token.begin && !is_host;
}

/// Whether the word before a token makes it a code.
[[STORMFOLD_NOINLINE]] bool is_cued_code(AnyText auto text, Token token, const Rules& rules) noexcept {
    const std::size_t cue_end = skip_link_back(text, token.begin);
    if (rules.has_kept_words() && rules.kept_word_ends_at(text, cue_end)) {
        return text.skip(token.begin, is_letter) < token.end;
    }
    if (token.size() > max_code_size || !is_letter(text[cue_end - 1])) return false;
    if (text[cue_end - 3] == '.' && text[cue_end] != ' ' && is_glue(text[cue_end])) return false;  // `main.rc:8`
    // The end of a hex id is no word. The one cue that is spelt in hex digits, `ec=104`, needs its equals sign.
    const bool follows_id = text.skip_back(cue_end, is_hex, hex_tail) + hex_tail == cue_end;
    if (follows_id && text[text.skip(cue_end, is_space, 1)] != '=') return false;
    Cue cue = cue_ending_at(text, cue_end);
    if ((cue.roles & role::cue) == 0) return false;
    const CodeShape shape = code_shape(text, token);
    if (shape == CodeShape::none || is_continued(text, token) || is_quantity(text, token)) return false;

    Roles roles = cue.roles;
    if ((roles & role::idiom) != 0) return shape == CodeShape::decimal && is_idiom(text, cue.word, token);
    if ((roles & role::filler) != 0) {
        if (text.has(cue.word.begin, "Msg ")) return text.has(token.end, ", Level");  // SQL Server
        const Cue earlier = qualifier_of(text, cue);
        const bool is_with = (roles & role::outcome) != 0;
        if (spells(text, cue.word, "state")) return (earlier.roles & role::vendor) != 0;  // `SQL state [08S01]`
        if ((earlier.roles & role::error) != 0 && !is_with) return true;
        roles |= earlier.roles & (role::code | role::result | role::http | role::outcome);
        cue = earlier;
    }
    if ((roles & (role::code | role::error)) != 0) {
        const bool may_be_data = (roles & role::error) != 0 ? cue.compound : spells(text, cue.word, "code");
        if (may_be_data && (qualifier_of(text, cue).roles & role::not_fault) != 0) return false;
        return (roles & role::code) != 0 || is_code_after_error(text, cue, token, shape);
    }
    if ((roles & role::result) != 0 && shape == CodeShape::decimal && token.size() <= 3) {
        const Token next = word_after(text, token);
        if (next.empty() || http_status(text, token) != 0 || plays(text, next, role::code)) return true;
    }
    if ((roles & role::http) != 0 && http_status(text, token) != 0) return true;
    if ((roles & (role::result | role::outcome)) == 0) return false;
    const bool heads_reason = text[token.begin - 1] == '(' && text.has(token.end, ": ");  // nginx: `failed (111: ...)`
    return heads_reason || looks_like_failure(text, token, shape);
}

/// Whether what ends at `end` is a request: `HTTP/1.1`, or a method and its target.
bool follows_request(AnyText auto text, std::size_t end) noexcept {
    static constexpr ByteSet is_version{"0123456789."};
    static constexpr ByteSet opens_target{"/\"\\"};
    const std::size_t version = text.skip_back(end, is_version, 3);
    if (text.has_before(version, "HTTP/") || text.has_before(version, "HTTP\\/")) return true;
    const std::size_t target = text.skip_back(end, [](auto c) { return c != ' ' && c != '\n'; }, 256);
    if (!opens_target(text[target]) && !text.has(target, "http")) return false;
    return (cue_before(text, target).roles & role::method) != 0;
}

/// Whether a number of three digits is a mail server's refusal, which repeats its class: `550 5.1.1`.
bool is_smtp_reply(AnyText auto text, Token token) noexcept {
    const std::size_t detail = token.end + 1;
    if (text[token.end] != ' ' || !is_digit(text[detail]) || text[detail + 1] != '.' || !is_digit(text[detail + 2]) ||
        text[detail + 3] != '.' || text[text.skip(detail + 4, is_digit, 3)] == '.') {
        return false;
    }
    const char severity = text[token.begin];
    return (severity == '4' || severity == '5') && text[detail] == severity &&
           text.skip(token.begin, is_digit) == token.end;
}

/// Whether a number stands where an HTTP status would: before its reason, or in an access log.
bool is_in_place_of_status(AnyText auto text, Token token) noexcept {
    static constexpr ByteSet leads_to_reason{" )]:,-\"'(\\"};
    const std::size_t next = text.skip(token.end, leads_to_reason, 4);
    const Token word{next, text.skip(next, is_letter, longest_word + 1)};
    const Roles roles = roles_of(text, word);
    if ((roles & role::reason) != 0 && is_upper(text[next])) return true;
    if (next == token.end + 1 && text[token.end] == ' ' && text[word.end] != '=' && text[word.end] != ':') {
        if ((roles & role::unit) != 0) return false;
        const bool names_it = (roles & (role::code | role::error | role::http)) != 0;
        if (names_it && is_lower(text[word.end - 1])) return true;  // "a 503 response"
    }
    if (text[token.begin - 1] == '[' && text.has(token.end, "] during")) return true;  // Feign
    if (text.has_before(token.begin, "| ") && text.has(token.end, " |")) return true;  // Gin
    return follows_request(text, skip_link_back(text, token.begin));
}

/// Whether a number of three digits is a mail server's reply or an HTTP status, with no word before it to say so.
[[STORMFOLD_NOINLINE]] bool is_placed_status(AnyText auto text, Token token) noexcept {
    static constexpr ByteSet joins_left{"+,-.:"};
    if (joins_left(text[token.begin - 1])) return false;
    if (is_smtp_reply(text, token)) return true;
    return !is_continued(text, token) && is_in_place_of_status(text, token) && http_status(text, token) != 0;
}

/// Whether a capital and its digits are a diagnostic such as `E11000` or `C4996`, and not part of a hex id, a
/// customer's number or the date that begins a glog line.
bool is_diagnostic(AnyText auto text, Token token) noexcept {
    static constexpr ByteSet opens{" \t\n([\"'"};
    const bool goes_on = is_glue(text[token.end]) &&
                         (text[token.end] == ' ' ? is_digit(text[token.end + 1])
                                                 : is_alnum(text[token.end + 1]) || text[token.end + 1] == ':');
    if (token.size() > 6 || !is_before(text, token.begin, opens) || goes_on) return false;
    const char letter = text[token.begin];
    return letter == 'E' || letter == 'W' ||
           ((letter == 'C' || letter == 'P') && token.size() == 5 && !is_lower(text[token.begin - 2]));
}

/// Whether a number is the driver's code in PDO's `SQLSTATE[HY000] [2002]`.
bool follows_sqlstate(AnyText auto text, Token token) noexcept {
    return text.has_before(token.begin, "] [") && text.has_before(token.begin - 8, "SQLSTATE[") &&
           text[token.end] == ']' && token.size() >= 3 && text.skip(token.begin, is_digit) == token.end;
}

inline constexpr ByteSet joins_prefix{"-_"};

/// Whether a token is, or ends, a product's message number: `ORA-00942`, `SQL0204N`, `HHH000104:`. Order and ticket
/// numbers look the same, so a prefix that is not known must head a message.
[[STORMFOLD_NOINLINE]] bool is_vendor_code(AnyText auto text, Token token) noexcept {
    const std::size_t digits = text.skip(token.begin, is_upper, 9);
    Token prefix{token.begin, digits};
    if (prefix.empty()) {
        if (!joins_prefix(text[digits - 1])) return false;
        prefix = {text.skip_back(digits - 1, is_upper, 9), digits - 1};
    }
    if (prefix.empty()) return false;
    const std::size_t digits_end = text.skip(digits, is_digit, 7);
    if (digits_end - digits < 3 || digits_end - digits > 6 || text.skip(digits_end, is_upper, 1) != token.end ||
        is_continued(text, token)) {
        return false;
    }
    if (prefix.size() == 1) return prefix.begin == token.begin && digits_end == token.end && is_diagnostic(text, token);
    if (plays(text, prefix, role::vendor)) return true;
    if (text.skip(prefix.begin, is_hex) >= token.end || follows_token(text, prefix.begin)) return false;
    const Cue cue = cue_before(text, prefix.begin);
    if ((cue.roles & role::code) != 0) return (qualifier_of(text, cue).roles & role::not_fault) == 0;
    // `error PAY-001` and `"error":"PAY-001"`, but not the level or the type before `ORD-1234 is late`.
    const bool is_error_field = (cue.roles & role::error) != 0 && is_lower(text[cue.word.begin]);
    const bool opens_sentence =
        text.has(cue.word.end, ": ") || (text[prefix.begin - 1] == '"' && text[token.end] == ' ');
    if (is_error_field && !opens_sentence) return true;
    if (!text.has(token.end, ": ") || text[prefix.end] == '_') return false;
    const bool in_sentence = text[prefix.begin - 1] == ' ' && is_lower(text[prefix.begin - 2]);
    return !in_sentence || (cue.roles & role::error) != 0;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
