#pragma once

// Where in the function at fault a trace stopped, which tells two null dereferences in one function apart.

#include <stormfold/detail/fields/lines.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <cstddef>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// The number of the line, and of the column if there is one, in the frame whose function is named at `name`.
inline mask::Token source_position(std::string_view record, std::size_t name) noexcept {
    const mask::Text text{record};
    // Python and Ruby put the number before the function, and Go and Rust on the line below.
    const std::size_t before = text.skip_back(name, [](char c) { return !is_digit(c); }, 8);
    const std::size_t number = text.skip_back(before, is_digit, 7);
    if (number < before && (text.has(before, ", in ") || text.has(before, ":in "))) return {number, before};

    constexpr std::size_t longest_frame = 512;
    MessageLines rest{record.substr(name, longest_frame)};
    rest.cut_line();
    for (std::size_t digit = name, end = name + rest.cut_line().end; digit < end; ++digit) {
        if (digit > name && text.has(digit, "\tat ")) break;
        const bool is_marked =
            (text[digit - 1] == ':' && is_letter(text[digit - 2])) || text.has_before(digit, ":line ");
        if (!is_digit(text[digit]) || !is_marked) continue;
        const std::size_t line_end = text.skip(digit, is_digit);
        const bool has_column = text[line_end] == ':' && is_digit(text[line_end + 1]);
        return {digit, has_column ? text.skip(line_end + 1, is_digit) : line_end};
    }
    return {0, 0};
}

/// The same for a native frame: its offset from the symbol, or else the digits of its address that randomisation
/// leaves.
inline mask::Token code_position(std::string_view record, std::size_t name) noexcept {
    const mask::Text text{record};
    const std::size_t begin = record.rfind('\n', name) + 1;
    const std::string_view line = before(record.substr(begin), "\n");
    if (const std::size_t plus = line.find("+0x", name - begin); plus != npos)
        return {begin + plus + 1, text.skip(begin + plus + 3, is_hex)};
    const std::size_t address = line.find("0x");
    if (address == npos) return {0, 0};
    const std::size_t end = text.skip(begin + address + 2, is_hex);
    return end - (begin + address) >= 8 ? mask::Token{end - mask::page_digits, end} : mask::Token{0, 0};
}

/// A name longer than this is known by its start.
inline constexpr std::size_t max_site_name = 31;

/// The position in the first frame that names `function` and has one. It is empty if there is none.
///
/// An address counts only in a crash. A call has one for each copy that the compiler has made of it.
[[STORMFOLD_NOINLINE]] inline mask::Token find_line_number(std::string_view record,
                                                           std::string_view function) noexcept {
    const mask::Text text{record};
    const std::size_t first_frame = MessageLines{record}.cut_line().end;
    constexpr int most_mentions = 64;  // A message may mention the name any number of times.
    std::size_t at = first_frame;
    for (int mention = 0; mention < most_mentions && !function.empty(); ++mention, ++at) {
        at = record.find(function, at);
        if (at == npos) break;
        const char after = function.size() == max_site_name ? ' ' : text[at + function.size()];
        const bool is_mangled = is_digit(text[at - 1]) && !is_lower(after);
        if (!is_mangled && (is_alnum(text[at - 1]) || is_alnum(after))) continue;
        if (const mask::Token line = source_position(record, at); !line.empty()) return line;
        if (!has(take(record, 256), "SIGSEGV|SIGBUS|SIGFPE|Segmentation fault|signal 11")) continue;
        return code_position(record, at);
    }
    return {0, 0};
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
