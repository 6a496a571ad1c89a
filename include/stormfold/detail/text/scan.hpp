#pragma once

#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/bytes.hpp>
#include <stormfold/hash/murmur.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>

// Looking at text and cutting it up. Nothing here decodes, depends on the locale or can fail, whatever its arguments.
// Functions with a loop are kept out of line: they are called from hundreds of places, which every user compiles.
namespace stormfold::inline STORMFOLD_ABI::detail {

using Text = std::string_view;

inline constexpr std::size_t npos = Text::npos;

/// The bytes `[begin, end)` of a text.
struct Extent {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] constexpr std::size_t size() const noexcept { return end - begin; }
    [[nodiscard]] constexpr bool empty() const noexcept { return begin >= end; }
};

inline constexpr ByteSet is_word{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"};
/// A byte of the name of a field, a host, a program or a container.
inline constexpr ByteSet is_name_byte{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.-"};
constexpr bool is_blank(char c) noexcept { return c == ' ' || c == '\t'; }
constexpr bool is_visible(char c) noexcept { return !is_blank(c); }
constexpr bool is_space(char c) noexcept { return is_blank(c) || c == '\n'; }

constexpr bool is_one_of(char c, Text set) noexcept { return std::ranges::find(set, c) != set.end(); }

constexpr bool is_any(Text text, std::initializer_list<Text> words) noexcept {
    return std::find(words.begin(), words.end(), text) != words.end();
}

/// The byte at `index`, or NUL outside the text. An index that has wrapped below zero is outside.
constexpr char at(Text text, std::size_t index) noexcept { return index < text.size() ? text[index] : '\0'; }
constexpr char last(Text text) noexcept { return at(text, text.size() - 1); }
constexpr Text take(Text text, std::size_t size) noexcept {
    return {text.data(), size < text.size() ? size : text.size()};
}
constexpr Text drop(Text text, std::size_t size) noexcept {
    text.remove_prefix(size < text.size() ? size : text.size());
    return text;
}

constexpr Text take_last(Text text, std::size_t size) noexcept {
    return size < text.size() ? drop(text, text.size() - size) : text;
}

/// `cart.js:` of `cart.js:12`.
constexpr Text without_last_number(Text text) noexcept {
    while (is_digit(last(text))) text.remove_suffix(1);
    return text;
}

constexpr Text without_line_end(Text line) noexcept {
    if (line.ends_with('\n')) line.remove_suffix(1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
}

/// The index of the first byte from `i` on that is not of the class: `skip<is_digit>("12ms")` is 2.
template <auto& InClass>
constexpr std::size_t skip(Text text, std::size_t i = 0) noexcept {
    while (i < text.size() && InClass(text[i])) ++i;
    return i;
}

template <auto& InClass>
constexpr bool has_any(Text text) noexcept {
    return std::any_of(text.begin(), text.end(), [](char c) { return InClass(c); });
}

/// From the start of `first` to the end of `second`, a later part of the same record.
inline Text join(Text first, Text second) noexcept {
    const char* const start = first.data();
    return {start, static_cast<std::size_t>(second.data() - start) + second.size()};
}

/// A literal to look for, or several separated by `|`. Only `any_choice` takes an empty one. Null is the list of none.
using Choices = const char*;

/// Takes the first choice off the list, which is null after the last.
inline Text take_choice(Choices& choices) noexcept {
    const char* end = choices;
    while (*end != '|' && *end != '\0') ++end;
    const Text choice{choices, static_cast<std::size_t>(end - choices)};
    choices = *end == '|' ? end + 1 : nullptr;
    return choice;
}

/// Tries the choices in order, and stops at the first that passes.
inline bool any_choice(Choices choices, const auto& test) noexcept {
    while (choices != nullptr) {
        if (test(take_choice(choices))) return true;
    }
    return false;
}

inline std::uint64_t load_eight(const char* bytes) noexcept { return load_little_endian<std::uint64_t>(bytes); }

/// The first eight bytes of a value, with zeros for those that it lacks.
inline std::uint64_t head_of(Text value) noexcept {
    value = take(value, 8);
    return load_partial(value.data(), value.size());
}

inline constexpr std::uint64_t byte_ones = 0x0101010101010101;
inline constexpr std::uint64_t byte_tops = byte_ones * 0x80;

/// How many of eight bytes are digits before the first that is none. A carry only spoils the bytes after that one.
constexpr unsigned count_digits(std::uint64_t bytes) noexcept {
    return static_cast<unsigned>(
               std::countr_zero(((bytes + byte_ones * 0x46) | (bytes - byte_ones * '0')) & byte_tops)) /
           8;
}

/// `skip<is_digit>` for the numbers of a storm. Their length is random, so up to seven digits no branch depends on it.
[[STORMFOLD_ALWAYS_INLINE]] inline std::size_t skip_digits(Text text, std::size_t i) noexcept {
    if (text.size() < 8 || i >= text.size()) return skip<is_digit>(text, i);
    const std::size_t start = (std::min)(i, text.size() - 8);
    const unsigned count = count_digits(load_eight(&text[start]) >> (i - start) * 8);
    return count < 8 ? i + count : skip<is_digit>(text, i + 8);
}

/// Where `needle`, which is not empty, first occurs; the size of `text` if nowhere.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline std::size_t find(Text text, Text needle) noexcept {
    return take(text, text.find(needle)).size();
}

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline bool has(Text text, Choices choices) noexcept {
    return any_choice(choices, [text](Text one) { return find(text, one) < text.size(); });
}

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline bool starts_any(Text text, Choices choices) noexcept {
    return any_choice(choices, [text](Text one) { return at(text, 0) == at(one, 0) && text.starts_with(one); });
}

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline bool ends_any(Text text, Choices choices) noexcept {
    return any_choice(choices, [text](Text one) { return last(text) == last(one) && text.ends_with(one); });
}

/// What precedes the first of the choices to occur; everything if none does.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text before(Text text, Choices choices) noexcept {
    while (choices != nullptr) text = take(text, find(text, take_choice(choices)));
    return text;
}

/// What follows the first `needle`; nothing if there is none.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text after(Text text, const char* needle) noexcept {
    const Text found = needle;
    return drop(text, find(text, found) + found.size());
}

/// What follows the last `needle`; everything if there is none.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text after_last(Text text, const char* needle) noexcept {
    const Text found = needle;
    // Forwards, since memchr has no portable twin that runs backwards.
    for (std::size_t at = find(text, found); at < text.size(); at = find(text, found)) {
        text.remove_prefix(at + found.size());
    }
    return text;
}

/// What precedes the last `needle`; everything if there is none.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text before_last(Text text, const char* needle) noexcept {
    const std::size_t rest = after_last(text, needle).size();
    return rest == text.size() ? text : take(text, text.size() - rest - std::strlen(needle));
}

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline bool starts(Text text, const char* prefix) noexcept {
    return text.starts_with(prefix);
}

/// Removes `prefix` if the text starts with it.
[[STORMFOLD_NOINLINE]] inline bool eat(Text& text, const char* prefix) noexcept {
    const bool found = starts(text, prefix);
    text.remove_prefix(found ? std::strlen(prefix) : 0);
    return found;
}

/// `has`, for a needle that comes from a record or from the user, in which `|` is a character like any other.
inline bool contains(Text text, Text needle) noexcept { return !needle.empty() && find(text, needle) < text.size(); }

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline bool is(Text text, const char* literal) noexcept {
    return text == literal;
}

/// Removes and returns everything up to the first `separator`, which is dropped.
[[STORMFOLD_NOINLINE]] inline Text split(Text& text, char separator) noexcept {
    const Text first = take(text, text.find(separator));
    text = drop(text, first.size() + 1);
    return first;
}

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text trim(Text text) noexcept {
    while (is_space(at(text, 0))) text.remove_prefix(1);
    while (is_space(last(text))) text.remove_suffix(1);
    return text;
}

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text leading_digits(Text text) noexcept {
    return take(text, skip<is_digit>(text));
}

/// The number that these hexadecimal digits spell.
constexpr char32_t hex_value(Text digits) noexcept {
    char32_t value = 0;
    for (const char c : digits) value = value * 16 + (static_cast<char32_t>(c) & 0xfU) + (is_digit(c) ? 0U : 9U);
    return value;
}

/// From the first digit on.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text from_digit(Text text) noexcept {
    while (!text.empty() && !is_digit(text[0])) text.remove_prefix(1);
    return text;
}

[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline Text leading_word(Text text) noexcept {
    return take(text, skip<is_word>(text));
}

[[STORMFOLD_NOINLINE]] inline void append(std::string& out, Text first, Text second = {}) {
    out += first;
    if (!second.empty()) out += second;
}

/// Extends the hash `seed` by `text`.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline std::uint64_t hash(std::uint64_t seed, Text text) noexcept {
    return mix(seed, Murmur3{}(text));
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
