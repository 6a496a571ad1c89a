#pragma once

// Writing a log's bytes where they must do no harm, and reading them back. Each function takes any bytes, and keeps no
// state.

#include <stormfold/detail/text/json.hpp>
#include <stormfold/detail/text/quote.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// `text` as a JSON or logfmt string with its quotes, the way summaries write one. It is one line of valid UTF-8: a
/// byte that is not UTF-8 becomes the four characters `\xe9`.
[[nodiscard]] inline std::string to_quoted(std::string_view text) { return detail::to_json_string(text); }

/// Takes the JSON or logfmt string whose opening quote starts `text`, and returns what it says. A string that has been
/// cut short ends with the text. If no quote starts the text, nothing is taken and the result is empty.
inline std::string take_quoted(std::string_view& text) {
    std::string out;
    if (!detail::eat(text, "\"")) return out;
    const std::string_view content = detail::take(text, detail::json_string_end(text, 0));
    detail::append_unescaped(out, content);
    text = detail::drop(text, content.size() + 1);
    return out;
}

/// `text` as one harmless line for a terminal. Tabs and line ends become spaces, a character that could drive the
/// terminal or reorder the line becomes `\u009b`, and a byte that is not UTF-8 becomes `\xe9`.
[[nodiscard]] inline std::string printable(std::string_view text) {
    std::string out;
    out.reserve(text.size());
    while (!text.empty()) {
        const std::string_view plain(text.begin(),
                                     std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }));
        out += plain;
        text.remove_prefix(plain.size());
        if (text.empty()) break;
        const auto [value, size] = detail::first_code_point(text);
        if (size == 0) {
            detail::append_hex(out.append("\\x"), static_cast<unsigned char>(text[0]), 2);
        } else if (value == '\t' || value == '\n' || value == '\r') {
            out += ' ';
        } else if (detail::is_control(value)) {
            detail::append_hex(out.append("\\u"), value, 4);
        } else {
            out += text.substr(0, size);
        }
        text.remove_prefix(size == 0 ? 1 : size);
    }
    return out;
}

/// At most `limit` bytes of `text`, not ending inside a UTF-8 character.
[[nodiscard]] inline std::string_view clipped(std::string_view text, std::size_t limit) noexcept {
    return detail::clip(text, limit);
}

/// Takes the first character off `text`, which must not be empty. A byte that is not UTF-8 is taken alone, as U+FFFD.
inline char32_t take_character(std::string_view& text) noexcept {
    const auto [value, size] = detail::first_code_point(text);
    text.remove_prefix(size == 0 ? 1 : size);
    return size == 0 ? U'\uFFFD' : value;
}

}  // namespace stormfold::inline STORMFOLD_ABI
