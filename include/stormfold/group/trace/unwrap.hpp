#pragma once

#include <stormfold/group/trace/text.hpp>

#include <cstddef>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::trace {

/// Starts the line after a structured log's field of several lines, and ends the line before it.
inline constexpr char field_mark = '\x1e';

/// Whether the text has more than one line, counting escaped line ends. Most records stop here.
inline bool has_several_lines(Text text) noexcept {
    return text.find('\n') < text.size() - 1 || (text.find('\\') != Text::npos && has(text, "\\n"));
}

/// Decodes the escape whose backslash was just taken from `text`. Of `\u` only ASCII matters to the reader.
inline char take_escape(Text& text) noexcept {
    const auto hex = [&](std::size_t index) { return (text[index] & 0xf) + (is_digit(text[index]) ? 0 : 9); };
    const char escape = at(text, 0);
    if (text.size() >= 5 && starts(text, "u00") && text[3] >= '0' && text[3] < '8') {
        const auto ascii = static_cast<char>(hex(3) * 16 + hex(4));
        text.remove_prefix(5);
        return ascii;
    }
    const std::size_t known = Text("ntr\"\\/").find(escape);
    if (known == Text::npos) return '\\';
    text.remove_prefix(1);
    return "\n\t\r\"\\/"[known];
}

/// Unescapes a JSON or logfmt record. A string of several lines is set on lines of its own, without its quotes.
inline std::string unescape(Text text) {
    std::string out;
    out.reserve(text.size());
    std::size_t opening = Text::npos;  // In `out`, while inside a string.
    bool several_lines = false;
    while (!text.empty()) {
        std::size_t plain = 0;
        while (plain < text.size() && text[plain] != '"' && text[plain] != '\\') ++plain;
        append(out, take(text, plain));
        if (plain == text.size()) break;
        char c = text[plain];
        text.remove_prefix(plain + 1);
        if (c == '\\') {
            c = take_escape(text);
            several_lines |= c == '\n';
        } else if (opening == Text::npos) {
            opening = out.size();
            several_lines = false;
        } else {
            if (several_lines) {
                append(out, "\n");
                out[opening] = c = field_mark;
                out.insert(opening + 1, 1, '\n');
            }
            opening = Text::npos;
        }
        append(out, {&c, 1});
    }
    return out;
}

/// Removes carriage returns and colour codes.
inline void strip_controls(std::string& text) noexcept {
    std::size_t size = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\x1b' && at(text, i + 1) == '[') {
            for (i += 2; is_digit(at(text, i)) || at(text, i) == ';';) ++i;
        } else if (text[i] != '\r') {
            text[size++] = text[i];
        }
    }
    text.erase(size);
}

/// The record as plain lines: `text` itself where it is that already, and else a copy kept in `storage`.
inline Text unwrap(Text text, std::string& storage) {
    // Some loggers escape the first line's fields, and then print a stack below it.
    const Text first = before(text, "\n");
    if (first.size() >= trim(text).size() || has(first, R"(\n\t|\"|"[object] )")) text = storage = unescape(text);
    if (!has(text, "\r") && !has(text, "\x1b")) return text;
    if (storage.empty()) append(storage, text);
    strip_controls(storage);
    return storage;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace
