#pragma once

// Records of one line. Any part of such a line may show a trace behind a margin, so all of it has to be compared.

#include <stormfold/detail/stream/follow_up.hpp>
#include <stormfold/detail/stream/head.hpp>
#include <stormfold/detail/stream/prefix.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The bytes at the start of a line in which the width of a number matters, since it tells a time or a wrapper.
inline constexpr std::size_t time_columns = 32;

/// Stands in a line's form for each digit of a hexadecimal id. No line that is compared has this byte.
inline constexpr char id_digit = '\0';

constexpr bool is_lower_hex(char c) noexcept { return is_digit(c) || (c >= 'a' && c <= 'f'); }

/// The line with `id_digit` in its ids, such as `7f3a9c01` and UUIDs.
inline std::string form_of(Text line) {
    static constexpr ByteSet is_id_byte{"0123456789abcdef-"};
    constexpr std::size_t least_id_size = 8;
    std::string form{line};
    for (std::size_t i = skip<is_id_byte>(line); i < line.size(); ++i) {
        const Text run = drop(take(line, skip<is_id_byte>(line, i)), i);
        if (run.size() >= least_id_size && !from_digit(run).empty() && std::any_of(run.begin(), run.end(), is_letter))
            std::replace_if(&form[i], &form[i + run.size()], is_lower_hex, id_digit);
        i += run.size();
    }
    return form;
}

/// A line of the form, whose ids are made of `digit`.
inline std::string example_of(std::string form, char digit) {
    std::replace(form.begin(), form.end(), id_digit, digit);
    return form;
}

/// A checksum of all but the hexadecimal digits.
inline char sum_without_digits(Text line) noexcept {
    const auto sum_of = [](const char* bytes, std::size_t size) {
        unsigned char sum = 0;
        for (std::size_t i = 0; i < size; ++i)
            sum = static_cast<unsigned char>(sum + (is_lower_hex(bytes[i]) ? 0 : bytes[i]));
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

/// Whether a line has the form, with any ids and numbers. Numbers may have another width, past the `time_columns`.
inline bool fits_form(Text form, Text line) noexcept {
    for (std::size_t i = 0, j = 0;;) {
        const std::size_t same = common_form_size(drop(form, i), drop(line, j));
        i += same;
        j += same;
        if (i == form.size() && j == line.size()) return true;
        if (i < form.size() && form[i] == id_digit) {
            for (; i < form.size() && (form[i] == id_digit || form[i] == '-'); ++i, ++j) {
                if (form[i] == '-' ? at(line, j) != '-' : !is_hex(at(line, j))) return false;
            }
        } else {
            if (same == 0 || i < time_columns || !is_digit(form[i - 1])) return false;
            i = skip<is_digit>(form, i);
            j = skip<is_digit>(line, j);
        }
    }
}

/// Whether a header of one form is sure to start a record after one of another, whichever of their ids are equal.
inline bool stands_apart(const std::string& form_above, const std::string& form) {
    LineStart above{};
    above.assign(without_trailing_blanks(example_of(form_above, 'a')));
    std::string text = example_of(form, 'a');
    const Text line = without_trailing_blanks(text);
    // From the last id that the lines may share to the first, each is made the place where they differ.
    for (;;) {
        Overlap overlap = overlap_of(above.view(), line);
        overlap.changed_numbers = 0;
        if (is_follow_up(above.view(), line, overlap, false) || !find_margin(above.view(), line, overlap).empty())
            return false;
        const Text shared = take(form, overlap.second);
        const std::size_t id_end = shared.rfind(id_digit);
        if (id_end == npos) return true;
        text[shared.find_last_not_of(Text{"-\0", 2}, id_end) + 1] = 'b';
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
