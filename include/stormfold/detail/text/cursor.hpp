#pragma once

// Matching the start of a line. These run on every line of a stream, so unlike those of scan.hpp they are inlined.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A read position in a line. Each `take` moves on and returns true, or stays and returns false.
struct Cursor {
    Text rest;

    constexpr bool take(Text literal) noexcept {
        return advance(at(rest, 0) == literal[0] && rest.starts_with(literal) ? literal.size() : 0);
    }

    /// Takes a run of at least one byte.
    template <auto& InClass>
    constexpr bool take() noexcept {
        return advance(skip<InClass>(rest));
    }

    /// Takes text of the form given, in which `9` stands for a digit, `_` for a digit or a space, `a` for a letter,
    /// `%` for a run of digits, `&` for a run of hexadecimal digits, `~` for a run of spaces and `?` for any byte.
    constexpr bool take_form(Text form) noexcept {
        std::size_t i = 0;
        for (const char wanted : form) {
            const std::size_t next = match(wanted, i);
            if (next == i) return false;
            i = next;
        }
        return advance(i);
    }

private:
    [[nodiscard]] constexpr std::size_t match(char wanted, std::size_t i) const noexcept {
        if (i == rest.size()) return i;
        const char c = rest[i];
        switch (wanted) {
            case '9':
                return is_digit(c) ? i + 1 : i;
            case '_':
                return is_digit(c) || c == ' ' ? i + 1 : i;
            case 'a':
                return is_letter(c) ? i + 1 : i;
            case '%':
                return skip<is_digit>(rest, i);
            case '&':
                return skip<is_hex>(rest, i);
            case '~':
                return skip<is_blank>(rest, i);
            case '?':
                return i + 1;
            default:
                return c == wanted ? i + 1 : i;
        }
    }

    constexpr bool advance(std::size_t count) noexcept {
        rest.remove_prefix(count);
        return count != 0;
    }
};

/// Whether the text starts with the form; see `Cursor::take_form`.
[[STORMFOLD_NOINLINE, STORMFOLD_PURE]] inline bool has_form(Text text, Text form) noexcept {
    return Cursor{text}.take_form(form);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
