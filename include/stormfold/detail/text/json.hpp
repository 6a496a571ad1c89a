#pragma once

// Reading JSON strings. quote.hpp writes them.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <cstddef>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The index of the quote that closes the JSON string whose content starts at `i`, or `npos`.
constexpr std::size_t json_string_end(Text text, std::size_t i) noexcept {
    for (std::size_t quote = text.find('"', i); quote != npos; quote = text.find('"', quote + 1)) {
        std::size_t backslashes = 0;
        while (quote - backslashes > i && text[quote - backslashes - 1] == '\\') ++backslashes;
        if (backslashes % 2 == 0) return quote;
    }
    return npos;
}

/// The UTF-16 code unit of the `\uXXXX` that starts `text`. If there is none, a number above them all.
inline unsigned escaped_unit(Text text) noexcept {
    const Text digits = take(drop(text, 2), 4);
    return text.starts_with("\\u") && skip<is_hex>(digits) == 4 ? hex_value(digits) : ~0U;
}

/// Takes the escape at the start of `text`, which is a backslash, and appends what it stands for. A backslash that
/// starts no escape stands for itself. A surrogate without its other half becomes a character of the private use area,
/// which keeps it distinct and the text valid UTF-8.
[[STORMFOLD_NOINLINE]] void take_escape(Text& text, auto& out) {
    const std::size_t named = Text(R"(ntrbf"\/)").find(at(text, 1));
    unsigned point = escaped_unit(text);
    if (point > 0xffff) {
        out += named == npos ? '\\' : Text("\n\t\r\b\f\"\\/")[named];
        text.remove_prefix(named == npos ? 1 : 2);
        return;
    }
    text.remove_prefix(6);
    if (const unsigned low = escaped_unit(text); point >> 10U == 0x36 && low >> 10U == 0x37) {
        point = 0x10000 + ((point & 0x3ffU) << 10U) + (low & 0x3ffU);
        text.remove_prefix(6);
    }
    if (point >= 0xd800 && point < 0xe000) point += 0x800;
    unsigned more = (point >= 0x80 ? 1U : 0U) + (point >= 0x800 ? 1U : 0U) + (point >= 0x10000 ? 1U : 0U);
    out += static_cast<char>(more == 0 ? point : (0xff80U >> more) | (point >> (6 * more)));
    while (more-- > 0) out += static_cast<char>(0x80U | ((point >> (6 * more)) & 0x3fU));
}

/// Appends the content of a JSON string.
inline void append_unescaped(std::string& out, Text text) {
    for (std::size_t i = text.find('\\'); i != npos; i = text.find('\\')) {
        out += take(text, i);
        text.remove_prefix(i);
        take_escape(text, out);
    }
    out += text;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
