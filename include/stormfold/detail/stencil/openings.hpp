#pragma once

// Decides which tokens a stencil leaves open, from how a new record differs from its example. A poor choice here makes
// a stencil slow or narrow but never wrong, provided that only masked bytes are opened: the cutter proves the rest.

#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/stencil.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// Where a number's digits begin: after its `0x`, if it has one.
inline std::size_t digits_begin(std::string_view token) noexcept { return token.starts_with("0x") ? 2 : 0; }

/// The form of digits that admits both texts, if they are equal but for the length and content of their runs of digits.
inline std::optional<Form> form_of_digits(mask::Text first, mask::Text second) noexcept {
    std::size_t one = 0;
    std::size_t other = 0;
    std::size_t longest = 0;
    while (one < first.size() && other < second.size()) {
        if (is_digit(first[one]) && is_digit(second[other])) {
            const std::size_t first_size = first.skip(one, is_digit) - one;
            const std::size_t second_size = second.skip(other, is_digit) - other;
            longest = (std::max)({longest, first_size, second_size});
            one += first_size;
            other += second_size;
        } else if (first[one++] != second[other++]) {
            return std::nullopt;
        }
    }
    if (one != first.size() || other != second.size() || longest > most_digits(Form::long_digits)) return std::nullopt;
    return longest > most_digits(Form::digits) ? Form::long_digits : Form::digits;
}

/// The cheapest form that admits both `before` and `now`, and all that `opening` did. `now` has the given fate.
inline std::optional<Opening> widened(Opening opening, std::string_view before, std::string_view now,
                                      mask::Fate fate) noexcept {
    using mask::Fate;
    if (fate == Fate::kept || opening.form == Form::name) return std::nullopt;
    const mask::Text text{now};
    const std::size_t first = digits_begin(now);
    const bool is_id = (fate == Fate::value || fate == Fate::address) && text.skip(first, is_hex) == now.size();

    if (opening.form == Form::fixed && before.size() == now.size() && fate != Fate::field) {
        Classes classes = opening.classes;
        bool admitted = true;
        for (std::size_t at = 0; at < now.size(); ++at) {
            if (is_id) classes |= static_cast<Classes>(class_of(before[at]) | class_of(now[at]));
            const bool may_differ =
                at >= first && (class_of(before[at]) & classes) != 0 && (class_of(now[at]) & classes) != 0;
            admitted = admitted && (before[at] == now[at] || may_differ);
        }
        if (admitted && (is_id || classes == decimal)) return Opening{opening.begin, opening.end, Form::fixed, classes};
    }
    const bool masks_all_digits = fate == Fate::value || fate == Fate::identifier || fate == Fate::thread;
    if (opening.form != Form::ruled && opening.classes == decimal && masks_all_digits && first == 0) {
        if (const std::optional<Form> form = form_of_digits(mask::Text{before}, text))
            return Opening{opening.begin, opening.end, (std::max)(*form, opening.form), decimal};
    }
    if (fate != Fate::value && fate != Fate::thread && fate != Fate::field) return std::nullopt;
    return Opening{opening.begin, opening.end, Form::ruled, decimal};
}

/// Walks `old`'s example and `record` side by side, and writes the openings that `record` needs as the example of a
/// stencil that admits both. Gives their number, or nothing if the two differ in more than their values and in
/// `names`, which are words of `record`.
[[STORMFOLD_NOINLINE]] inline std::optional<std::size_t> find_openings(const Stencil& old, std::string_view record,
                                                                       const mask::Rules& rules,
                                                                       std::span<const mask::Token> names,
                                                                       std::span<Opening> out) noexcept {
    const mask::Text example{old.example()};
    const mask::Text text{record};
    std::span<const Opening> earlier = old.openings();
    std::size_t count = 0;
    std::size_t old_at = 0;
    const auto shared_tail = static_cast<std::size_t>(
        std::mismatch(record.rbegin(), record.rend(), old.example().rbegin(), old.example().rend()).first -
        record.rbegin());
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t rest = text.size() - at;
        if (earlier.empty() && rest <= shared_tail && old_at + rest == example.size()) return count;
        const mask::Token token = mask::token_at(text, at);
        const mask::Ruling ruling = mask::rule_on_any(text, token, rules);
        const std::string_view now = text.slice(at, ruling.end);
        const mask::Token old_token = mask::token_at(example, old_at);
        const bool was_open = !earlier.empty() && earlier.front().begin == old_at;
        std::size_t old_end = old_at + now.size();

        if (was_open || old_token.size() != token.size() || !example.has(old_at, now)) {
            if (token.size() == 0 || old_token.size() == 0 || count == out.size()) return std::nullopt;
            Opening opening{static_cast<Offset>(at), static_cast<Offset>(ruling.end), Form::fixed, decimal};
            old_end = was_open ? earlier.front().end : mask::rule_on(example, old_token, rules).end;
            if (was_open) {
                opening.form = earlier.front().form;
                opening.classes = earlier.front().classes;
                earlier = earlier.subspan(1);
            }
            if (const auto wider = widened(opening, example.slice(old_at, old_end), now, ruling.fate)) {
                opening = *wider;
            } else if (ruling.fate == mask::Fate::identifier &&
                       std::any_of(names.begin(), names.end(), [&](mask::Token name) { return name.begin == at; })) {
                opening.form = Form::name;
            } else {
                return std::nullopt;
            }
            out[count++] = opening;
        }
        at = ruling.end;
        old_at = old_end;
    }
    return old_at == example.size() ? std::optional(count) : std::nullopt;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
