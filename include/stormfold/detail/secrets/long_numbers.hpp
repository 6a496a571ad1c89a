#pragma once

// Finds numbers that may be a card's, an account's, a phone's or a person's.

#include <stormfold/detail/text/scan.hpp>

#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Whether what follows a number's whole digits makes it a measurement.
inline bool starts_with_unit(Text rest) noexcept {
    if (at(rest, 0) == '.') rest = drop(rest, skip<is_digit>(rest, 1));
    eat(rest, " ");
    if (!is_letter(at(rest, 0))) return (at(rest, 0) & 0x80) != 0 && starts_any(rest, "µs|μs|字节|毫秒|纳秒|微秒");
    const Text word = leading_word(take(rest, 16));
    if (is_one_of(at(rest, word.size()), "=:")) return false;
    return is_any(word, {"ns", "us", "ms", "s", "bps", "Hz"}) ||
           is_any(word, {"B", "b", "kB", "KB", "kb", "KiB", "MB", "MiB", "GB", "GiB"}) ||
           starts_any(word, "byte|Byte|bits|nano|micro|milli|nsec|usec|msec");
}

/// Where a number of ten or more digits ends, or 0 if none starts at `begin`, or it is a time, has a unit, or is
/// part of a hex id or a fraction. Of numbers in groups, only the usual shapes count.
inline std::size_t long_number_end(Text text, std::size_t begin) noexcept {
    static constexpr ByteSet is_gap{" -.()"};
    const bool is_marked = is_one_of(at(text, begin), "+(");
    const bool is_fraction = at(text, begin - 1) == '.' && is_digit(at(text, begin - 2));
    const std::size_t first = begin + (is_marked ? 1 : 0);
    std::size_t end = skip<is_digit>(text, first);
    const Text digits = drop(take(text, end), first);
    if (digits.empty() || is_fraction) return 0;
    if (digits.size() >= 10) {
        std::size_t word = first;
        while (first - word < 64 && is_hex(at(text, word - 1))) --word;
        const std::size_t word_end = skip<is_hex>(take(text, end + 64), end);
        const bool is_iban = word + 2 == first && word_end == end && is_upper(text[word]);
        const bool is_id =
            take(text, word).ends_with("0x") || ((word < first || word_end > end) && !is_iban &&
                                                 !is_alnum(at(text, word_end)) && !is_alnum(at(text, word - 1)));
        const bool ends_uuid = digits.size() == 12 && at(text, first - 1) == '-' && at(text, first - 6) == '-';
        const bool is_epoch = digits.size() % 3 == 1 && digits.size() <= 19 && digits >= "15" && digits < "2";
        const bool is_date = digits.size() >= 14 && digits.size() <= 17 && digits.size() % 3 == 2 &&
                             digits.starts_with("20") && digits.substr(4, 2) <= "12";
        const bool is_time = text[begin] != '+' && (is_epoch || is_date);
        return text[begin] == '(' || is_id || ends_uuid || is_time || starts_with_unit(drop(text, end)) ? 0 : end;
    }
    std::size_t count = digits.size();
    std::size_t shape = count;  // A decimal digit for the size of each group.
    while (count < 19) {
        const std::size_t group = skip<is_gap>(take(text, end + 2), end);
        const std::size_t group_end = skip<is_digit>(take(text, group + 9), group);
        if (group_end == group || is_letter(at(text, group_end)) || at(text, group_end) == ':') break;
        count += group_end - group;
        if (shape < 100) shape = (shape * 10) + group_end - group;
        end = group_end;
    }
    const char joint = at(text, first + digits.size());
    const bool is_persons = joint == '-' && (shape == 324 || shape == 67);  // In the United States and in Korea.
    if (count < 10 && !is_persons) return 0;
    const bool is_card = (shape == 444 && count >= 13) || shape == 464 || shape == 465;
    const bool is_phone = shape == 334 || (shape == 344 && (joint != ' ' || digits[0] == '1')) ||
                          (shape == 133 && count == 11 && joint != '.') || (text[begin] == '+' && digits[0] != '0') ||
                          (text[begin] == '(' && joint == ')') ||
                          (digits[0] == '0' && at(digits, 1) > '0' && digits.size() < 6 && count <= 11 && shape != 224);
    const bool is_inside =
        is_alnum(at(text, begin - 1)) || (at(text, begin - 1) == ':' && is_digit(at(text, begin - 2)));
    return !is_inside && (is_card || is_phone || is_persons) ? end : 0;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
