#pragma once

// The masked text for people. It masks what the scalar machine masks, but keeps the spacing and names each value by
// its shape. None of this reaches a fingerprint.

#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The placeholder for a value: masked tokens and the punctuation that joins them.
inline std::string_view placeholder(std::string_view value) noexcept {
    const auto dots = std::count(value.begin(), value.end(), '.');
    const auto colons = std::count(value.begin(), value.end(), ':');
    const auto dashes = std::count(value.begin(), value.end(), '-');
    const bool all_hex = std::none_of(value.begin(), value.end(), [](char c) { return is_letter(c) && !is_hex(c); });
    const Text text{value};
    if (text[0] == '0' && to_lower(text[1]) == 'x') return "<ADDR>";
    if (all_hex) {
        if (dashes == 4 && value.size() == 36) return "<UUID>";
        if ((colons == 5 || dashes == 5) && value.size() == 17) return "<MAC>";
        if (dots == 3 || colons >= 7 || value.find("::") != std::string_view::npos) return "<IP>";
    }
    const bool is_clock = colons >= 2 && text[value.find(':') + 3] == ':';
    const bool is_date = dashes >= 2 && text[4] == '-' && text[7] == '-';
    if (is_clock || is_date || plays(text, {0, text.skip(0, is_letter)}, role::calendar)) return "<TIME>";
    return all_hex && value.size() >= 4 && has_any<is_letter>(value) ? "<HEX>" : "<NUM>";
}

/// Where the value that begins with a masked token ends: after the tokens joined to it, and their unit.
inline std::size_t shown_value_end(Text text, std::size_t end, const Rules& rules) noexcept {
    static constexpr ByteSet joins{"+,-.:"};
    for (;;) {
        const bool spaced = text[end] == ' ';
        const Token next = token_at(text, spaced ? end + 1 : text.skip(end, joins, 2));
        if (next.empty() || (spaced && !is_unit(text, next, roles_of(text, next)))) return end;
        if (rule_on(text, next, rules).fate != Fate::value) return end;
        end = next.end;
    }
}

[[STORMFOLD_COLD]] inline void display(Text text, const Rules& rules, std::string& out) {
    std::size_t copied = 0;
    const auto replace = [&](std::size_t from, std::size_t to, std::string_view shown) {
        out.append(text.slice(copied, from)).append(shown);
        copied = to;
    };
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
        const Token token = token_at(text, at);
        const Ruling ruling = rule_on_any(text, token, rules);
        end = ruling.end;
        if (ruling.fate == Fate::value) {
            end = shown_value_end(text, end, rules);
            const bool is_signed = text[at - 1] == '-' && !is_alnum(text[at - 2]) && text[at - 2] != '-';
            replace(is_signed ? at - 1 : at, end, placeholder(text.slice(at, end)));
        } else if (ruling.fate == Fate::address) {
            replace(at, end - page_digits, "<ADDR>");
        } else if (ruling.fate == Fate::thread || ruling.fate == Fate::field) {
            replace(at, end, ruling.fate == Fate::thread ? "THREAD" : "<VALUE>");
        } else if (ruling.fate != Fate::kept) {
            for (; at < end; ++at) {
                if (is_masked(text, ruling, at) && at >= copied) replace(at, text.skip(at, is_digit), "<NUM>");
            }
        } else if (text[at] == '\r' || skip_colour(text, at) != at) {
            replace(at, end, "");
        }
    }
    replace(text.size(), text.size(), "");
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
