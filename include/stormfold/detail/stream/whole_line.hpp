#pragma once

// Records of one line. Any part of such a line may show a trace behind a margin, so all of it has to be compared.

#include <stormfold/detail/stream/follow_up.hpp>
#include <stormfold/detail/stream/head.hpp>
#include <stormfold/detail/stream/prefix.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The bytes at the start of a line in which the width of a number matters, since it tells a time or a wrapper.
inline constexpr std::size_t time_columns = 32;

/// A checksum of all but the digits.
inline char sum_without_digits(Text line) noexcept {
    const auto sum_of = [](const char* bytes, std::size_t size) {
        unsigned char sum = 0;
        for (std::size_t i = 0; i < size; ++i)
            sum = static_cast<unsigned char>(sum + (is_digit(bytes[i]) ? 0 : bytes[i]));
        return sum;
    };
    unsigned sum = 0;
    // Compilers turn a loop of a fixed length into vector code.
    for (; line.size() >= 32; line.remove_prefix(32)) sum += sum_of(line.data(), 32);
    for (; line.size() >= 8; line.remove_prefix(8)) sum += sum_of(line.data(), 8);
    return static_cast<char>(sum + sum_of(line.data(), line.size()));
}

/// How far two texts start alike, if any digit may stand for any other.
inline std::size_t common_form_size(Text first, Text second) noexcept {
    constexpr std::uint64_t ones = 0x0101010101010101U;
    // The high bit of each byte is clear if it is a digit.
    const auto others = [](std::uint64_t bytes) {
        return (((bytes ^ ones * '0') & ones * 0x7F) + ones * 0x76) | bytes;
    };
    const std::size_t most = (std::min)(first.size(), second.size());
    std::size_t i = 0;
    for (; i + 8 <= most; i += 8) {
        const std::uint64_t left = load_eight(&first[i]);
        const std::uint64_t right = load_eight(&second[i]);
        const std::uint64_t bits = (left ^ right) & ((others(left) | others(right)) >> 7U & ones) * 0xFF;
        if (bits == 0) continue;
        const int same = std::endian::native == std::endian::little ? std::countr_zero(bits) : std::countl_zero(bits);
        return i + static_cast<std::size_t>(same) / 8;
    }
    while (i < most && (first[i] == second[i] || (is_digit(first[i]) && is_digit(second[i])))) ++i;
    return i;
}

/// Whether two lines differ only in their numbers, of which those in the `time_columns` are equally wide.
inline bool differ_only_in_numbers(Text first, Text second) noexcept {
    for (std::size_t least = time_columns;; least = 1) {
        const std::size_t same = common_form_size(first, second);
        if (same == first.size() && same == second.size()) return true;
        if (same < least || !is_digit(first[same - 1])) return false;
        first.remove_prefix(skip<is_digit>(first, same));
        second.remove_prefix(skip<is_digit>(second, same));
    }
}

/// Whether a header is sure to start a record after the header `above`, whatever their numbers.
inline bool stands_apart(Text above, Text text) noexcept {
    LineStart start{};
    start.assign(without_trailing_blanks(above));
    const Line line = classify(text);
    Overlap overlap = overlap_of(start.view(), line.text);
    overlap.changed_numbers = 0;
    return classify(above).kind == line.kind && !is_follow_up(start.view(), line.text, overlap, false) &&
           find_margin(start.view(), line.text, overlap).empty();
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
