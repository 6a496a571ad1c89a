#pragma once

// How the repeats of a record may differ from it, and still be cut and read as it is. A token is a run of letters and
// digits.

#include <stormfold/detail/stream/header.hpp>
#include <stormfold/detail/stream/wrapper.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The bitwise or of two admits what either does.
enum class Variation : std::uint8_t {
    none = 0,
    digits = 1,  ///< `07` and `59`
    hex = 3,     ///< `0x7f3a` and `0x55d0`
    number = 5,  ///< `7ms` and `1250ms`
    word = 7,    ///< `alice` and `bob`
};

/// By the offset of each token that varies.
using Variations = std::map<std::size_t, Variation>;

/// Whether a byte of a token that varies so may be another. The letters of hex may, which `E` and `D` of logcat are
/// too.
inline bool is_open(char c, Variation variation) noexcept {
    return variation == Variation::hex ? is_hex(c) : is_digit(c);
}

inline Text leading_token(Text text) noexcept { return take(text, skip<is_alnum>(text)); }

inline Variation variation_between(Text first, Text second) noexcept {
    const auto differ_only_in = [&](const auto& in_class) {
        return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                          [&](char a, char b) { return a == b || (in_class(a) && in_class(b)); });
    };
    if (first == second) return Variation::none;
    if (differ_only_in(is_digit)) return Variation::digits;
    if (differ_only_in(is_hex)) return Variation::hex;
    while (!first.empty() && (first[0] == at(second, 0) || (is_digit(first[0]) && is_digit(at(second, 0))))) {
        first.remove_prefix((std::max)(skip<is_digit>(first), std::size_t{1}));
        second.remove_prefix((std::max)(skip<is_digit>(second), std::size_t{1}));
    }
    return first.empty() && second.empty() ? Variation::number : Variation::word;
}

/// Whether the token at `begin` can vary so, and leave the record's level and wrapper as they are. The readers of both
/// are shown the values that they would notice, such as `"level":30` for `"level":50`.
inline bool is_read_alike(Text record, std::size_t begin, Variation variation) {
    const auto read = [](Text text) {
        return std::pair{read_opening(text), unwrap(without_line_end(before(text, "\n")), true).has_value()};
    };
    const auto expected = read(record);
    const Text token = leading_token(drop(record, begin));
    const auto reads_alike_with = [&](Text value) {
        return read(std::string{record}.replace(begin, token.size(), value)) == expected;
    };
    for (const char digit : {'0', '3', '7', variation == Variation::hex ? 'E' : '9'}) {
        std::string value{token};
        for (char& c : value) c = is_open(c, variation) ? digit : c;
        if (!reads_alike_with(value)) return false;
    }
    if (variation == Variation::digits || variation == Variation::hex) return true;
    const std::string stem{take(token, token.size() - from_digit(token).size())};
    const Text unit = drop(token, skip<is_digit>(token, stem.size()));
    for (const char* number : {"7", "123456789"}) {
        if (!reads_alike_with((stem + number).append(unit))) return false;
    }
    constexpr auto words = std::to_array<Text>({"7", "FATAL", "trace", "level", "stderr"});
    return variation != Variation::word || std::all_of(words.begin(), words.end(), reads_alike_with);
}

/// Adds how `record` differs from `example`. It fails, and changes nothing, unless all is in tokens that may vary.
inline bool add_variations(Text example, Text record, Variations& variations) {
    constexpr std::size_t most_tried = 128;
    // A level stands in the first lines, or anywhere in a JSON object.
    const Text opening = example.starts_with('{') ? example : take(example, 1024);
    Variations found;
    std::size_t j = 0;
    for (std::size_t i = 0; i < example.size();) {
        const Text token = leading_token(drop(example, i));
        const Text other = leading_token(drop(record, j));
        if (token.empty() != other.empty() || (token.empty() && example[i] != at(record, j))) return false;
        if (token != other) found[i] = variation_between(token, other);
        i += (std::max)(token.size(), std::size_t{1});
        j += (std::max)(other.size(), std::size_t{1});
    }
    if (j != record.size()) return false;

    std::vector<Variations::value_type> to_try;  // Each takes several readings of the opening, so that comes last.
    for (auto& [begin, variation] : found) {
        const auto known = variations.find(begin);
        const Variation old = known == variations.end() ? Variation::none : known->second;
        variation = static_cast<Variation>(static_cast<unsigned>(variation) | static_cast<unsigned>(old));
        if (variation == old) continue;
        // A line's first word, or one such as `KeyError:` or `DETAIL:`, says what kind of line it is.
        const bool tells_kind =
            begin == 0 || example[begin - 1] == '\n' || example[skip<is_alnum>(example, begin)] == ':';
        if (variation == Variation::word && tells_kind) return false;
        if (begin < opening.size()) to_try.emplace_back(begin, variation);
    }
    const auto may_vary = [&](const auto& token) { return is_read_alike(opening, token.first, token.second); };
    if (to_try.size() > most_tried || !std::all_of(to_try.begin(), to_try.end(), may_vary)) return false;
    found.merge(variations);
    variations = std::move(found);
    return true;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
