#pragma once

// Escapes between words: `\n`, `\r`, `\t`, `\u003d` and `\u5931` in JSON, and rsyslog's `#012`. None is part of a
// token, and a rule that asks what is beside a token is told the byte that they stand for.

#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

inline constexpr ByteSet is_line_end{"\r\n"};

/// What an escape stands for if that is no ASCII punctuation or space. JSON writers turn "失败" into `\u5931\u8d25`.
inline constexpr char other_character = '\xff';

struct Escape {
    char byte = 0;
    std::size_t size = 0;  ///< 0 if there is no escape.
};

inline constexpr std::size_t lettered_escape_size = 2;
inline constexpr std::size_t octal_escape_size = 4;
inline constexpr std::size_t unicode_escape_size = 6;

/// The escape that starts at `at`. After a space, `#012` is more often the start of a number.
[[STORMFOLD_NOINLINE]] Escape read_escape(AnyText auto text, std::size_t at) noexcept {
    if (text[at] == '#') {
        static constexpr ByteSet is_blank{" \t\n"};
        if (is_blank(text[at - 1]) || !text.has(at + 1, "01")) return {};
        if (text[at + 3] == '1') return {'\t', octal_escape_size};
        if (text[at + 3] == '2') return {'\n', octal_escape_size};
        return text[at + 3] == '5' ? Escape{'\r', octal_escape_size} : Escape{};
    }
    if (text[at + 1] == 'n') return {'\n', lettered_escape_size};
    if (text[at + 1] == 'r') return {'\r', lettered_escape_size};
    if (text[at + 1] == 't') return {'\t', lettered_escape_size};
    if (text[at + 1] != 'u' || text.skip(at + 2, is_hex, 4) != at + unicode_escape_size) return {};
    if (!text.has(at + 2, "00")) return {other_character, unicode_escape_size};
    const char32_t point = hex_value(text.slice(at + 4, at + unicode_escape_size));
    const auto byte = static_cast<char>(point);
    return {point < 0x80 && !is_alnum(byte) ? byte : other_character, unicode_escape_size};
}

Escape escape_at(AnyText auto text, std::size_t at) noexcept {
    return text[at] == '\\' || text[at] == '#' ? read_escape(text, at) : Escape{};
}

/// Whether a byte is in a stencil's place, which no escape is. `ProbedText` knows, and so spares the look behind it.
constexpr bool is_in_place(Text /*text*/, std::size_t /*at*/) noexcept { return false; }

/// The escape that ends at `end`.
[[STORMFOLD_NOINLINE]] Escape escape_before(AnyText auto text, std::size_t end) noexcept {
    static constexpr ByteSet is_escape_letter{"nrt"};
    if (is_in_place(text, end - 1)) return {};
    std::size_t size = 0;
    if (is_escape_letter(text[end - 1])) {
        size = lettered_escape_size;
    } else if (is_hex(text[end - 1]) && is_hex(text[end - 2]) && is_hex(text[end - 3])) {
        size = text[end - 4] == '#' ? octal_escape_size : unicode_escape_size;
    }
    const Escape escape = size == 0 ? Escape{} : escape_at(text, end - size);
    return escape.size == size ? escape : Escape{};
}

/// Whether the byte at `at` is of a kind, or starts an escape for one that is.
bool is_at(AnyText auto text, std::size_t at, const ByteSet& kind) noexcept {
    if (kind(text[at])) return true;
    const Escape escape = escape_at(text, at);
    return escape.size != 0 && kind(escape.byte);
}

/// Moves back over one byte of a kind, or an escape for one, if that ends at `end`.
std::size_t step_back(AnyText auto text, std::size_t end, const ByteSet& kind) noexcept {
    if (kind(text[end - 1])) return end - 1;
    const Escape escape = escape_before(text, end);
    return kind(escape.byte) ? end - escape.size : end;
}

bool is_before(AnyText auto text, std::size_t end, const ByteSet& kind) noexcept {
    return step_back(text, end, kind) != end;
}

/// Whether a colour code or an escape ends at `end`. Both end with a letter or a digit that belongs to no token.
bool follows_sequence(AnyText auto text, std::size_t end) noexcept {
    return skip_colour_back(text, end) != end || escape_before(text, end).size != 0;
}

/// Whether a token ends at `end`, or goes on over it.
bool follows_token(AnyText auto text, std::size_t end) noexcept {
    return is_alnum(text[end - 1]) && !follows_sequence(text, end);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
