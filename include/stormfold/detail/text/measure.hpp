#pragma once

// Reads `1526`, `-3.5`, `1.2e-07`, `900ms`, `1m30s`, `4 KiB` and `7.9G` as numbers that can be compared.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/scan.hpp>
#include <stormfold/hash/murmur.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The size of the minus sign that `text` starts with, or 0. An en dash often stands for one.
inline std::size_t minus_size(Text text) noexcept {
    if (text.starts_with('-')) return 1;
    return text.starts_with("\xe2\x88\x92") || text.starts_with("\xe2\x80\x93") ? 3 : 0;
}

/// The size of the comma, apostrophe or typographic space that `text` starts with, if a digit follows as in `1'000`.
inline std::size_t group_mark_size(Text text) noexcept {
    for (const Text mark : {",", "'", "\xe2\x80\x99", "\xc2\xa0", "\xe2\x80\x89", "\xe2\x80\xaf"}) {
        if (text.starts_with(mark) && is_digit(at(text, mark.size()))) return mark.size();
    }
    return 0;
}

/// Reads the values of one field, which mostly have the unit that the one before had, and notes whether they compare.
class Ruler {
public:
    /// Text that is no number gives 0, and ends `are_numbers`.
    double measure(Text value) noexcept { return measure(value, head_of(value)); }
    double measure(Text value, std::uint64_t head) noexcept {
        // A whole number and the last unit, in one register and with no loop.
        const std::uint64_t bytes = value.size() <= 8 ? head : 0;
        const unsigned bits = 8 * count_digits(bytes);
        if (bits == 0 || bytes >> 1U >> (bits - 1) != unit_) return read(value);
        std::uint64_t digits = (bytes << (64 - bits)) & 0x0f0f0f0f0f0f0f0f;
        digits = (digits * (10 << 8U | 1) >> 8U) & 0x00ff00ff00ff00ff;
        digits = (digits * (100 << 16U | 1) >> 16U) & 0x0000ffff0000ffff;
        return static_cast<double>(static_cast<std::uint32_t>(digits * (10'000ULL << 32U | 1) >> 32U)) * scale_;
    }

    /// That of the latest unit that it has read.
    [[nodiscard]] double scale() const noexcept { return scale_; }
    [[nodiscard]] bool are_numbers() const noexcept { return readings_ != 0; }

    /// Whether all its values were numbers of one kind, in one notation: not `250m` and `4`, or `0,5` and `1,526`.
    [[nodiscard]] bool is_consistent() const noexcept { return (readings_ & kinds) != 0 && (readings_ & ~kinds) != 0; }
    void add(const Ruler& other) noexcept { readings_ &= other.readings_; }

private:
    enum Reading : unsigned { plain = 1, time = 2, size = 4, share = 8, kinds = 15, point = 16, comma = 32 };
    static constexpr std::uint64_t no_unit = ~std::uint64_t{0};

    struct Unit {
        Choices spellings;  ///< In small letters but for `M`. A plain number has an empty one.
        double scale;       ///< In seconds, bytes or bits a second.
        unsigned kind;
    };

    // clang-format off
    static constexpr auto units = std::to_array<Unit>({
        {"", 1, plain},
        {"ms|msec|msecs|millis|millisecond|milliseconds", 1e-3, time},
        {"s|sec|secs|second|seconds", 1, time},
        {"us|\xc2\xb5s|\xce\xbcs|usec|micros|microsecond|microseconds", 1e-6, time},
        {"ns|nsec|nanos|nanosecond|nanoseconds", 1e-9, time},
        {"m|min|mins|minute|minutes", 60, time}, {"h|hr|hrs|hour|hours", 3600, time}, {"d|day|days", 86400, time},
        {"b|byte|bytes|bps", 1, size}, {"%", 1, share},
        {"k", 1e3, plain | size}, {"M", 1e6, plain | size}, {"g", 1e9, plain | size}, {"t", 1e12, plain | size},
        {"kb|kbps", 1e3, size}, {"mb|mbps", 1e6, size}, {"gb|gbps", 1e9, size}, {"tb", 1e12, size},
        {"ki|kib", 0x1p10, size}, {"mi|mib", 0x1p20, size}, {"gi|gib", 0x1p30, size}, {"ti|tib", 0x1p40, size},
    });
    // clang-format on

    [[STORMFOLD_NOINLINE]] double read(Text value) noexcept {
        std::size_t next = minus_size(value);
        double sum = 0;
        do {
            const double number = read_number(value, next);
            if (number == 0 && next == value.size()) break;  // A bare 0 goes with any unit.
            const std::size_t unit = next;
            while (next < value.size() && !is_digit(value[next])) ++next;
            if (number < 0 || !read_unit(drop(take(value, next), unit))) {
                readings_ = 0;
                return 0;
            }
            sum += number * scale_;
        } while (next < value.size());
        return minus_size(value) != 0 ? -sum : sum;
    }

    /// Moves `next` past a number with no sign, or gives -1.
    double read_number(Text text, std::size_t& next) noexcept {
        const std::size_t begin = next;
        double digits = 0;
        double divisor = 1;
        const auto read_digits = [&](double step) {
            for (; is_digit(at(text, next)); ++next, divisor *= step) digits = digits * 10 + (text[next] - '0');
        };
        read_digits(1);
        for (const bool may_group = next - begin <= 3 && digits != 0; may_group; read_digits(1)) {  // `1,526`, `1'526`
            const std::size_t group = next + group_mark_size(drop(text, next));
            if (group == next || skip<is_digit>(text, group) != group + 3) break;
            if (text[next] == ',') readings_ &= ~comma;
            next = group;
        }
        if (is_one_of(at(text, next), ".,") && is_digit(at(text, next + 1))) {
            readings_ &= text[next++] == '.' ? ~comma : ~point;
            read_digits(10);
        }
        if (next == begin) return -1;
        const double number = digits / divisor;
        // `9e4` is more often an id than a number.
        const bool has_sign = to_lower(at(text, next)) == 'e' && is_one_of(at(text, next + 1), "+-");
        if (to_lower(at(text, next)) != 'e' || (!has_sign && divisor == 1) ||
            !is_digit(at(text, next + (has_sign ? 2 : 1))))
            return number;
        const bool is_small = text[next + 1] == '-';
        next += has_sign ? 2 : 1;
        digits = 0;
        read_digits(1);
        return digits > 270 ? -1 : number * std::pow(is_small ? 0.1 : 10, digits);
    }

    /// False for a word that is no unit. It may start with a space.
    bool read_unit(Text word) noexcept {
        const std::uint64_t bytes = word.size() < 8 ? load_partial(word.data(), word.size()) : no_unit;
        if (bytes == unit_ && bytes != no_unit) return true;
        if (word.size() > 1) eat(word, " ");
        const auto is_same = [&](char own, char listed) { return (word == "M" ? own : to_lower(own)) == listed; };
        const auto matches = [&](Text spelling) { return std::ranges::equal(word, spelling, is_same); };
        const auto is_spelt = [&](const Unit& one) { return any_choice(one.spellings, matches); };
        const Unit* const unit = std::find_if(units.data(), units.data() + units.size(), is_spelt);
        if (unit == units.data() + units.size()) return false;
        unit_ = bytes;
        scale_ = unit->scale;
        readings_ &= unit->kind | ~kinds;
        return true;
    }

    std::uint64_t unit_ = no_unit;
    double scale_ = 1;
    unsigned readings_ = kinds | point | comma;  // Those that fit every value so far.
};

/// The size of a number, whatever its sign, and 0 for any other text.
inline double magnitude(Text value) noexcept { return std::abs(Ruler{}.measure(value)); }

inline bool is_measure(Text value) noexcept {
    Ruler ruler;
    ruler.measure(value);
    return ruler.are_numbers();
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
