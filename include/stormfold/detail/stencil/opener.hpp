#pragma once

// Decides which bytes a stencil leaves open, from how a new record differs from an older example. A poor choice here
// makes a stencil slow or narrow but never wrong, provided that only masked bytes are opened: the cutter proves the
// rest.

#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/stencil.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// Adds to the classes of a record's bytes, so that the stencil cut from it also admits what `old` does.
struct Opener {
    const Stencil& old;
    std::string_view record;
    std::span<Classes> open;  ///< For each byte of the record.
    const mask::Rules& rules;

    /// Opens the tokens that are open in `old`, and those in which its example has other values or other `names`, which
    /// are words of `record`. Says whether the two differ in nothing else. Where they do, it goes on at their next
    /// lines.
    ///
    /// A ruled place costs each hit more than another stencil would, so `old` gets its first only if it `may_rule`.
    [[STORMFOLD_NOINLINE]] bool run(std::span<const mask::Token> names, bool may_rule) const noexcept {
        const mask::Text example{old.example()};
        const mask::Text text{record};
        may_rule = may_rule || std::ranges::count(old.runs(), Form::ruled, &Run::then) != 0;
        bool is_alike = true;
        std::size_t old_at = 0;
        std::size_t line_end = 0;  // Of the latest line that differs in more.
        for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
            const mask::Token token = mask::token_at(text, at);
            const mask::Ruling ruling = mask::rule_on_any(text, token, rules);
            end = ruling.end;
            if (at < line_end) continue;
            const mask::Token old_token = mask::token_at(example, old_at);
            if (old_token.size() == token.size() && is_constant(old_at, text.slice(at, end))) {
                old_at += end - at;
                continue;
            }
            if (!token.empty() && !old_token.empty()) {
                const mask::Token was{old_at, mask::rule_on(example, old_token, rules).end};
                const bool is_name =
                    ruling.fate == mask::Fate::identifier && std::ranges::count(names, at, &mask::Token::begin) != 0;
                if (is_name) mark({at, end}, bit_of(Form::name));
                if (is_name || widen(was, {at, end}, ruling.fate, may_rule)) {
                    old_at = was.end;
                    continue;
                }
            }
            is_alike = false;
            line_end = (std::min)(record.find('\n', at), text.size()) + 1;
            old_at = (std::min)(old.example().find('\n', old_at), example.size() - 1) + 1;
        }
        return is_alike && old_at == example.size();
    }

private:
    /// Whether every record that fits `old` has these bytes where its example has position `at`.
    [[nodiscard]] bool is_constant(std::size_t at, std::string_view bytes) const noexcept {
        return drop(old.example(), at).starts_with(bytes) && classes_in(old.classes(), {at, at + bytes.size()}) == 0;
    }

    void mark(mask::Token place, Classes classes) const noexcept {
        for (Classes& own : open.subspan(place.begin, place.size())) own |= classes;
    }

    /// Opens `now`, which has the given fate, in the cheapest form that admits what it did and what `was` does.
    [[nodiscard]] bool widen(mask::Token was, mask::Token now, mask::Fate fate, bool may_rule) const noexcept {
        using mask::Fate;
        const Classes seen = decimal | classes_in(old.classes(), was) | classes_in(open, now);
        const Form form = form_of(seen);
        if (fate == Fate::kept || form == Form::name) return false;
        if (form == Form::fixed && (fate == Fate::value || fate == Fate::address) && open_id(was, now, fate, seen))
            return true;
        const bool masks_all_digits = fate == Fate::value || fate == Fate::identifier || fate == Fate::thread;
        const bool is_decimal = (seen & (lower_hex | upper_hex)) == 0 && !drop(record, now.begin).starts_with("0x");
        if (form != Form::ruled && is_decimal && masks_all_digits && open_digits(was, now)) return true;
        if (fate != Fate::field && (!may_rule || (fate != Fate::value && fate != Fate::thread))) return false;
        mark(now, bit_of(Form::ruled));
        return true;
    }

    /// Opens the masked hex digits of an id, if both tokens are ids of one size.
    [[nodiscard]] bool open_id(mask::Token was, mask::Token now, mask::Fate fate, Classes classes) const noexcept {
        const Text own = record.substr(now.begin, now.size());
        const Text other = old.example().substr(was.begin, was.size());
        const std::size_t first = own.starts_with("0x") && other.starts_with("0x") ? 2 : 0;
        if (own.size() != other.size()) return false;
        for (std::size_t at = first; at < own.size(); ++at) {
            if (!is_hex(own[at]) || !is_hex(other[at])) return false;
            classes |= static_cast<Classes>(class_of(own[at]) | class_of(other[at]));
        }
        mark({now.begin + first, now.end - (fate == mask::Fate::address ? mask::page_digits : 0)}, classes);
        return true;
    }

    /// Opens the runs of digits, up to where two tokens differ in more than those. False if they do anywhere.
    [[nodiscard]] bool open_digits(mask::Token was, mask::Token now) const noexcept {
        const mask::Text example{old.example()};
        const mask::Text text{record};
        mask::Token one{was.begin, was.begin};
        mask::Token other{now.begin, now.begin};
        while (one.end < was.end && other.end < now.end) {
            one = {one.end, example.skip(one.end, is_digit)};
            other = {other.end, text.skip(other.end, is_digit)};
            if (one.empty() || other.empty()) {
                if (example[one.begin] != text[other.begin]) return false;
                ++one.end;
                ++other.end;
                continue;
            }
            Classes classes = decimal | classes_in(old.classes(), one);
            if (one.size() != other.size() || classes != decimal) {
                const std::size_t longest = (std::max)(one.size(), other.size());
                if (longest > most_digits(Form::long_digits)) return false;
                classes |= bit_of(longest > most_digits(Form::digits) ? Form::long_digits : Form::digits);
            }
            mark(other, classes);
        }
        return one.end == was.end && other.end == now.end;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
