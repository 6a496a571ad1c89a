#pragma once

// A terminal's colour codes: `ESC [ 1;31 m`, `ESC [ 38:5:196 m`, and the `ESC [ K` that goes with them.
// `text` is anything that has `size()` and gives a byte for `[]`, such as a `std::string_view`.

#include <stormfold/detail/text/bytes.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline constexpr char escape_byte = '\x1b';
inline constexpr ByteSet is_colour_parameter{"0123456789;:"};
inline constexpr ByteSet is_colour_end{"mK"};
inline constexpr std::size_t max_colour_parameters = 48;

/// The position after the colour code that starts at `at`, or `at` itself if none does.
constexpr std::size_t skip_colour(const auto& text, std::size_t at) noexcept {
    if (at >= text.size() || text[at] != escape_byte || text.size() - at < 3 || text[at + 1] != '[') return at;
    std::size_t last = at + 2;
    while (last + 1 < text.size() && last - at - 2 < max_colour_parameters && is_colour_parameter(text[last])) ++last;
    return is_colour_end(text[last]) ? last + 1 : at;
}

/// The start of the colour code that ends at `end`, or `end` itself if none does.
constexpr std::size_t skip_colour_back(const auto& text, std::size_t end) noexcept {
    if (end < 3 || end > text.size() || !is_colour_end(text[end - 1])) return end;
    std::size_t first = end - 1;
    while (first > 2 && end - 1 - first < max_colour_parameters && is_colour_parameter(text[first - 1])) --first;
    return text[first - 1] == '[' && text[first - 2] == escape_byte ? first - 2 : end;
}

/// Copies `text` without its colour codes, as far as `room` allows, and returns the size. `out` may be `text` itself.
inline std::size_t copy_without_colours(std::string_view text, char* out, std::size_t room) noexcept {
    std::size_t size = 0;
    for (std::size_t i = 0; i < text.size() && size < room;) {
        const std::size_t next = skip_colour(text, i);
        if (next == i) out[size++] = text[i];
        i = (std::max)(next, i + 1);
    }
    return size;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
