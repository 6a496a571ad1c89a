#pragma once

#include <stormfold/version.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline void append_hex(std::string& out, std::uint64_t value, unsigned digits) {
    while (digits-- > 0) out += std::string_view("0123456789abcdef")[(value >> (4 * digits)) & 0xfU];
}

struct CodePoint {
    char32_t value = 0;
    std::size_t size = 0;  ///< In bytes; 0 where they are not well-formed UTF-8.
};

/// The character at the start of `text`, which must not be empty.
inline CodePoint first_code_point(std::string_view text) noexcept {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return {lead, 1};
    const std::size_t size = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
    if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return {};
    char32_t value = lead & (0x7fU >> size);
    for (const char next : text.substr(1, size - 1)) {
        if ((static_cast<unsigned char>(next) & 0xc0U) != 0x80) return {};
        value = (value << 6U) | (static_cast<unsigned char>(next) & 0x3fU);
    }
    const bool overlong = (size == 3 && value < 0x800) || (size == 4 && value < 0x10000);
    const bool surrogate = value >= 0xd800 && value <= 0xdfff;
    if (overlong || surrogate || value > 0x10ffff) return {};
    return {value, size};
}

/// Characters that end a line, drive a terminal or reorder the text around them.
constexpr bool is_control(char32_t c) noexcept {
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/// `text` as a JSON string, which is also one harmless line on a terminal. A byte that is not UTF-8 becomes the four
/// characters `\xNN`, so that text in another encoding can be recovered.
inline std::string to_json_string(std::string_view text) {
    std::string out = "\"";
    while (!text.empty()) {
        const auto [value, size] = first_code_point(text);
        if (size == 0) {
            out += R"(\\x)";
            append_hex(out, static_cast<unsigned char>(text[0]), 2);
        } else if (const std::size_t known = std::u32string_view(U"\"\\\n\r\t").find(value); known < 5) {
            out += '\\';
            out += std::string_view(R"("\nrt)")[known];
        } else if (is_control(value)) {
            out += "\\u";
            append_hex(out, value, 4);
        } else {
            out += text.substr(0, size);
        }
        text.remove_prefix(size == 0 ? 1 : size);
    }
    out += '"';
    return out;
}

/// At most `limit` bytes of `text`, not ending inside a UTF-8 character.
inline std::string_view clip(std::string_view text, std::size_t limit) noexcept {
    if (text.size() <= limit) return text;
    std::size_t size = limit;
    while (size > 0 && limit - size < 3 && (static_cast<unsigned char>(text[size]) & 0xc0U) == 0x80) --size;
    return text.substr(0, size);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
