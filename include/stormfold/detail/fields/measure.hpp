#pragma once

// Reads `1526`, `-3.5`, `900ms`, `1.2 s`, `1m30s` and `4 KiB` as numbers that can be compared.

#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/scan.hpp>
#include <stormfold/hash/murmur.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

struct Unit {
    std::string_view spellings;  ///< In small letters, each followed by a space.
    double scale;                ///< In seconds, bytes or bits a second.
};

inline constexpr auto units = std::to_array<Unit>({
    {"ms msec msecs millis millisecond milliseconds ", 1e-3},
    {"s sec secs second seconds b byte bytes bps ", 1},
    {"us \xc2\xb5s \xce\xbcs usec micros microsecond microseconds ", 1e-6},
    {"ns nsec nanos nanosecond nanoseconds ", 1e-9},
    {"m min mins minute minutes ", 60},
    {"h hr hrs hour hours ", 3600},
    {"d day days ", 86400},
    {"kb kbps ", 1e3},
    {"mb mbps ", 1e6},
    {"gb gbps ", 1e9},
    {"tb ", 1e12},
    {"kib ", 0x1p10},
    {"mib ", 0x1p20},
    {"gib ", 0x1p30},
    {"tib ", 0x1p40},
});

/// 0 for a word that is no unit.
[[STORMFOLD_NOINLINE]] inline double scale_of(std::string_view word) noexcept {
    for (const Unit& unit : units) {
        for (std::string_view rest = unit.spellings; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) {
            if (mask::spells(mask::Text{word}, {0, word.size()}, rest.substr(0, rest.find(' ')))) return unit.scale;
        }
    }
    return 0;
}

/// Reads the values of one field, which mostly have the unit that the one before had.
class Ruler {
public:
    /// Nothing for text that is no number.
    std::optional<double> measure(std::string_view value) noexcept {
        // A whole number and the last unit, in one register and with no loop.
        const std::uint64_t bytes = value.size() <= 8 ? load_partial(value.data(), value.size()) : 0;
        const std::uint64_t others = ((bytes + 0x4646464646464646) | (bytes - 0x3030303030303030)) & 0x8080808080808080;
        const unsigned bits = static_cast<unsigned>(std::countr_zero(others)) & ~7U;
        if (bits == 0 || bytes >> 1U >> (bits - 1) != unit_ || scale_ == 0) return read(value);
        std::uint64_t digits = (bytes << (64 - bits)) & 0x0f0f0f0f0f0f0f0f;
        digits = (digits * (10 << 8U | 1) >> 8U) & 0x00ff00ff00ff00ff;
        digits = (digits * (100 << 16U | 1) >> 16U) & 0x0000ffff0000ffff;
        return static_cast<double>(static_cast<std::uint32_t>(digits * (10'000ULL << 32U | 1) >> 32U)) * scale_;
    }

    /// That of the latest unit that it has read.
    [[nodiscard]] double scale() const noexcept { return scale_; }

private:
    static constexpr std::size_t most_digits = 19;

    [[STORMFOLD_NOINLINE]] std::optional<double> read(std::string_view value) noexcept {
        const mask::Text text{value};
        const bool is_negative = text[0] == '-';
        std::size_t at = is_negative ? 1 : 0;
        double sum = 0;
        do {
            if (!is_digit(text[at])) return std::nullopt;
            std::uint64_t digits = 0;
            double divisor = 1;
            const auto read_digits = [&] {
                const std::size_t begin = at;
                for (; is_digit(text[at]); ++at) digits = digits * 10 + static_cast<unsigned>(text[at] - '0');
                return at - begin;
            };
            std::size_t count = read_digits();
            while (text[at] == ',' && text.skip(at + 1, is_digit) == at + 4) {  // `1,526`
                ++at;
                count += read_digits();
            }
            if (text[at] == '.' || text[at] == ',') {
                ++at;
                for (std::size_t places = read_digits(); places > 0; --places, ++count) divisor *= 10;
            }
            if (count > most_digits) return std::nullopt;
            double scale = 1;
            if (at < value.size()) {
                const std::size_t unit = at;
                at = text.skip(unit, [](char c) { return !is_digit(c); });
                scale = scale_for(text.slice(unit, at));
                if (scale == 0) return std::nullopt;
            }
            sum += static_cast<double>(digits) * scale / divisor;
        } while (at < value.size());
        return is_negative ? -sum : sum;
    }

    /// `unit` may start with a space.
    double scale_for(std::string_view unit) noexcept {
        const std::uint64_t bytes = unit.size() <= 8 ? load_partial(unit.data(), unit.size()) : ~std::uint64_t{0};
        if (std::exchange(unit_, bytes) != bytes || unit.size() > 8)
            scale_ = scale_of(drop(unit, mask::is_space(unit[0]) ? 1 : 0));
        return scale_;
    }

    std::uint64_t unit_ = 0;
    double scale_ = 1;
};

/// The size of a number, whatever its sign, and 0 for any other text.
inline double magnitude(std::string_view value) noexcept { return std::abs(Ruler{}.measure(value).value_or(0)); }

inline bool is_measure(std::string_view value) noexcept { return Ruler{}.measure(value).has_value(); }

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
