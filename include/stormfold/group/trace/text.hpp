#pragma once

#include <stormfold/detail/mix.hpp>
#include <stormfold/version.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// The string operations of the trace reader. None can fail, whatever its arguments. Those with a loop are kept out of
// line: they are called from hundreds of places, and every user of the library compiles them all.
namespace stormfold::inline STORMFOLD_ABI::detail::trace {

using Text = std::string_view;

constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) noexcept { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) noexcept { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) noexcept { return is_lower(static_cast<char>(c | 0x20)); }
constexpr bool is_word(char c) noexcept { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) noexcept { return c == ' ' || c == '\t' || c == '\n'; }

/// The byte at `index`, or NUL outside the text.
constexpr char at(Text text, std::size_t index) noexcept { return index < text.size() ? text[index] : '\0'; }
constexpr char last(Text text) noexcept { return at(text, text.size() - 1); }
constexpr Text take(Text text, std::size_t size) noexcept {
    return {text.data(), size < text.size() ? size : text.size()};
}
constexpr Text drop(Text text, std::size_t size) noexcept {
    text.remove_prefix(size < text.size() ? size : text.size());
    return text;
}

/// Where `needle`, which is not empty, first occurs; the size of `text` if nowhere.
[[gnu::noinline]] inline std::size_t find(Text text, Text needle) noexcept {
    // Spaces are too common to search for.
    const std::size_t key = needle.size() > 1 && needle[0] == ' ' ? 1 : 0;
    for (std::size_t from = 0; from + needle.size() <= text.size(); ++from) {
        from = text.find(needle[key], from + key);
        if (from == Text::npos) break;
        from -= key;
        if (last(needle) == at(text, from + needle.size() - 1) && drop(text, from).starts_with(needle)) return from;
    }
    return text.size();
}

[[gnu::noinline]] inline bool has(Text text, Text needle) noexcept { return find(text, needle) < text.size(); }

/// What precedes the first `needle`; everything if there is none.
[[gnu::noinline]] inline Text before(Text text, Text needle) noexcept { return take(text, find(text, needle)); }

/// What follows the first `needle`; nothing if there is none.
[[gnu::noinline]] inline Text after(Text text, Text needle) noexcept {
    return drop(text, find(text, needle) + needle.size());
}

/// What follows the last `needle`; everything if there is none.
[[gnu::noinline]] inline Text after_last(Text text, Text needle) noexcept {
    for (std::size_t end = text.size(); end >= needle.size(); --end) {
        if (text[end - 1] == needle.back() && take(text, end).ends_with(needle)) return drop(text, end);
    }
    return text;
}

/// What precedes the last `needle`; everything if there is none.
[[gnu::noinline]] inline Text before_last(Text text, Text needle) noexcept {
    const std::size_t rest = after_last(text, needle).size();
    return rest == text.size() ? text : take(text, text.size() - rest - needle.size());
}

/// Removes `prefix` if the text starts with it.
[[gnu::noinline]] inline bool eat(Text& text, Text prefix) noexcept {
    if (at(text, 0) != prefix[0] || !text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

inline bool starts(Text text, Text prefix) noexcept { return eat(text, prefix); }
[[gnu::noinline]] inline bool ends(Text text, Text suffix) noexcept { return text.ends_with(suffix); }

/// Removes and returns everything up to the first `separator`, which is dropped.
[[gnu::noinline]] inline Text split(Text& text, char separator) noexcept {
    const Text first = take(text, text.find(separator));
    text = drop(text, first.size() + 1);
    return first;
}

/// Whether `test(text, choice)` holds for one of `choices`, which are separated by `|`.
[[gnu::noinline]] inline bool any(bool (*test)(Text, Text) noexcept, Text text, Text choices) noexcept {
    while (!choices.empty()) {
        if (test(text, split(choices, '|'))) return true;
    }
    return false;
}

[[gnu::noinline]] inline Text trim(Text text) noexcept {
    while (is_space(at(text, 0))) text.remove_prefix(1);
    while (is_space(last(text))) text.remove_suffix(1);
    return text;
}

[[gnu::noinline]] inline Text leading_digits(Text text) noexcept {
    std::size_t size = 0;
    while (is_digit(at(text, size))) ++size;
    return take(text, size);
}

[[gnu::noinline]] inline Text leading_word(Text text) noexcept {
    std::size_t size = 0;
    while (is_word(at(text, size))) ++size;
    return take(text, size);
}

[[gnu::noinline]] inline void append(std::string& out, Text first, Text second = {}) {
    out += first;
    if (!second.empty()) out += second;
}

/// Extends the hash `seed` by `text`. The value never leaves the process, so it may depend on byte order.
[[gnu::noinline]] inline std::uint64_t hash(std::uint64_t seed, Text text) noexcept {
    seed += text.size();
    for (; text.size() >= 8; text.remove_prefix(8)) {
        std::uint64_t word = 0;
        std::memcpy(&word, text.data(), 8);
        seed = (seed ^ word) * 0x9e3779b97f4a7c15U;
        seed ^= seed >> 29U;
    }
    std::uint64_t tail = 0;
    for (const char c : text) tail = (tail << 8U) | static_cast<unsigned char>(c);
    return mix(seed, tail);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace
