#pragma once

// Decides which tokens a stencil leaves open, from how a new record differs from its example. A poor choice here makes
// a stencil slow or narrow but never wrong, provided that only masked bytes are opened: the cutter proves the rest.

#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/stencil.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// Where a number's digits begin: after its `0x`, if it has one.
inline std::size_t digits_begin(std::string_view token) noexcept { return token.starts_with("0x") ? 2 : 0; }

/// `opening` for both texts, if they are equal but for the length and content of their runs of digits.
inline std::optional<Opening> with_digits(Opening opening, mask::Text first, mask::Text second) noexcept {
    std::size_t one = 0;
    std::size_t other = 0;
    for (unsigned index = 0; one < first.size() && other < second.size();) {
        const std::size_t first_size = first.skip(one, is_digit) - one;
        const std::size_t second_size = second.skip(other, is_digit) - other;
        if (first_size == 0 || second_size == 0) {
            if (first[one++] != second[other++]) return std::nullopt;
            continue;
        }
        one += first_size;
        other += second_size;
        if (first_size != second_size) opening.stretching |= stretching_bit(index);
        if ((opening.stretching & stretching_bit(index++)) == 0) continue;
        const std::size_t longest = (std::max)(first_size, second_size);
        if (longest > most_digits(Form::long_digits)) return std::nullopt;
        opening.form = (std::max)(opening.form, longest > most_digits(Form::digits) ? Form::long_digits : Form::digits);
    }
    return one == first.size() && other == second.size() ? std::optional(opening) : std::nullopt;
}

/// The cheapest form that admits both `before` and `now`, and all that `opening` did. `now` has the given fate.
inline std::optional<Opening> widened(Opening opening, std::string_view before, std::string_view now, mask::Fate fate,
                                      bool may_rule) noexcept {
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
        if (admitted && (is_id || classes == decimal))
            return Opening{opening.begin, opening.end, Form::fixed, classes, 0};
    }
    const bool masks_all_digits = fate == Fate::value || fate == Fate::identifier || fate == Fate::thread;
    if (opening.form != Form::ruled && opening.classes == decimal && masks_all_digits && first == 0) {
        if (const std::optional<Opening> wider = with_digits(opening, mask::Text{before}, text)) return wider;
    }
    if (fate != Fate::field && (!may_rule || (fate != Fate::value && fate != Fate::thread))) return std::nullopt;
    return Opening{opening.begin, opening.end, Form::ruled, decimal, 0};
}

/// The tokens that a record needs open, as the example of a stencil.
struct Openings {
    std::array<Opening, max_openings> all;  ///< Left uninitialised, so that it is not resident until it is needed.
    Offset count = 0;

    /// Opens the tokens that are open in `old`, and those in which its example has other values or other `names`, which
    /// are words of `record`. Says whether the two differ in nothing else. Where they do, it goes on at their next
    /// lines.
    ///
    /// A ruled place costs each hit more than another stencil would, so `old` gets its first only if it `may_rule`.
    [[STORMFOLD_NOINLINE]] bool find(const Stencil& old, std::string_view record, const mask::Rules& rules,
                                     std::span<const mask::Token> names, bool may_rule) noexcept {
        const mask::Text example{old.example()};
        const mask::Text text{record};
        std::span<const Opening> earlier = old.openings();
        may_rule = may_rule || std::ranges::count(earlier, Form::ruled, &Opening::form) != 0;
        bool is_alike = true;
        std::size_t old_at = 0;
        std::size_t line_end = 0;  // Of the latest line that differs in more.
        count = 0;
        for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
            while (!earlier.empty() && earlier.front().begin < old_at) earlier = earlier.subspan(1);
            // Only the value of a user's field goes on over a line's end, so whole lines can be passed over.
            const Text line = text[at - 1] == '\n' && !rules.has_fields() ? before(drop(record, at), "\n") : Text{};
            if (!line.empty() && drop(old.example(), old_at).starts_with(line) &&
                example[old_at + line.size()] == '\n' &&
                (earlier.empty() || earlier.front().begin > old_at + line.size())) {
                end = at + line.size();
                old_at += line.size();
                continue;
            }
            const mask::Token token = mask::token_at(text, at);
            const mask::Ruling ruling = mask::rule_on_any(text, token, rules);
            end = ruling.end;
            if (at < line_end) continue;
            const mask::Token old_token = mask::token_at(example, old_at);
            const bool was_open = !earlier.empty() && earlier.front().begin == old_at;
            if (!was_open && old_token.size() == token.size() && example.has(old_at, text.slice(at, end))) {
                old_at += end - at;
                continue;
            }
            std::optional<Opening> opening;
            if (token.size() != 0 && old_token.size() != 0 && count < all.size()) {
                const std::size_t old_end =
                    was_open ? earlier.front().end : mask::rule_on(example, old_token, rules).end;
                Opening own = was_open ? earlier.front() : Opening{0, 0, Form::fixed, decimal, 0};
                own.begin = static_cast<Offset>(at);
                own.end = static_cast<Offset>(end);
                opening = widened(own, example.slice(std::exchange(old_at, old_end), old_end), text.slice(at, end),
                                  ruling.fate, may_rule);
                if (ruling.fate == mask::Fate::identifier && std::ranges::count(names, at, &mask::Token::begin) != 0)
                    opening = {own.begin, own.end, Form::name, decimal, 0};
            }
            if (opening) {
                all[count++] = *opening;
            } else {
                is_alike = false;
                line_end = (std::min)(record.find('\n', at), text.size()) + 1;
                old_at = (std::min)(old.example().find('\n', old_at), example.size() - 1) + 1;
            }
        }
        return is_alike && old_at == example.size();
    }

    /// Also opens what `other` does in the same record, as far as there is room.
    void add(const Openings& other) noexcept {
        Opening* own = all.data();
        for (const Opening& more : std::span(other.all).first(other.count)) {
            Opening* const end = all.data() + count;
            own = std::find_if(own, end, [&](const Opening& one) { return one.begin >= more.begin; });
            if (own != end && own->begin == more.begin) {
                if (own->classes != more.classes && (own->form != Form::fixed || more.form != Form::fixed)) continue;
                *own = {own->begin, own->end, (std::max)(own->form, more.form),
                        static_cast<Classes>(own->classes | more.classes),
                        static_cast<std::uint8_t>(own->stretching | more.stretching)};
            } else if (count < all.size()) {
                std::copy_backward(own, end, end + 1);
                *own = more;
                ++count;
            }
        }
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
