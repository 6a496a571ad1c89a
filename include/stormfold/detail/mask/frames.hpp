#pragma once

// Stack frames that have no symbol. Their numbers are all that tells one crash of a stripped binary from another.

#include <stormfold/detail/mask/escapes.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

inline constexpr std::size_t min_address_size = 8;
inline constexpr std::size_t max_frame_padding = 24;
/// A module's path may be in any script.
inline constexpr ByteSet precedes_path{" \t\r\n\x1b"};

/// Whether the hex number after the `+` at `plus` is an offset into a module, where no symbol was found.
[[STORMFOLD_NOINLINE]] bool is_module_offset(AnyText auto text, std::size_t plus, char closer) noexcept {
    if (text[plus - 1] == '(') return true;  // `./svc(+0x11b9)`, from backtrace_symbols

    const std::size_t module =
        text.skip_back(plus, [](auto c) { return !precedes_path(c) && c != '(' && c != '['; }, 256);
    if (module == plus) return false;
    if (text[module - 1] == '[' && closer == ']') return true;  // `C  [libfoo.so+0x11b9]`, from the JVM
    if (text[module - 1] == '(' &&
        text[module - 2] == ' ') {  // `#0 0x55d0c0a011b9  (/bin/svc+0x11b9)`, from sanitizers
        const std::size_t end = text.skip_back(module - 1, is_space, 2);
        return text.has_before(text.skip_back(end, is_hex, 16), "0x");
    }
    return text.has_before(plus, ".so") || text.has_before(plus, ".exe") || text.has_before(plus, ".dll");
}

/// Whether a frame's number ends at `end`, at the start of its line: `#3`, `3#`, `3:` or `[3]`.
bool follows_frame_number(AnyText auto text, std::size_t end) noexcept {
    static constexpr ByteSet closes{"#:]"};
    static constexpr ByteSet opens{"#[ \t"};
    const std::size_t digits_end = text.skip_back(end, closes, 1);
    const std::size_t digits = text.skip_back(digits_end, is_digit, 3);
    if (digits == digits_end) return false;
    return text[digits - 1] == '#' || text[digits_end] == '#' ||
           (digits_end != end && is_before(text, text.skip_back(digits, opens, max_frame_padding), is_line_end));
}

/// Whether an address is among the first of a list that follows "backtrace:" or "stack:" on one line.
bool is_in_address_list(AnyText auto text, std::size_t begin) noexcept {
    static constexpr ByteSet is_listed{"0123456789abcdefABCDEFx ,"};
    const std::size_t list = text.skip_back(begin, is_listed, 160);
    return text.has_before(list, "trace:") || text.has_before(list, "tack:");
}

/// Whether the line above or below an address that ends its own line has the same prefix, and an address too. That is
/// a stack behind a prefix on every line, while the rows of a table of addresses each have their own label.
[[STORMFOLD_NOINLINE]] bool is_in_address_column(AnyText auto text, Token token) noexcept {
    constexpr std::size_t compared = 16;
    constexpr std::size_t max_line = 256;
    const auto is_in_line = [](auto c) { return c != '\n'; };
    const auto has_same_prefix = [&](std::size_t end) {
        const std::size_t digits = text.skip_back(text.skip_back(end, is_line_end, 1), is_hex, 16);
        if (!text.has_before(digits, "0x")) return false;
        for (std::size_t back = 1; back <= compared; ++back) {
            const auto own = text[token.begin - back];
            const auto other = text[digits - 2 - back];
            if (is_digit(own) ? !is_digit(other) : other != static_cast<char>(own)) return false;
        }
        return true;
    };
    const std::size_t begin = text.skip_back(token.begin, is_in_line, max_line);
    if (token.begin - begin < compared) return false;
    const std::size_t next = text.skip(token.end, is_in_line, 1) + 1;
    return (begin > 0 && has_same_prefix(begin - 1)) ||
           (next < text.size() && has_same_prefix(text.skip(next, is_in_line, max_line)));
}

/// Whether a long hex number is the address of a frame with no symbol.
[[STORMFOLD_NOINLINE]] bool is_bare_address(AnyText auto text, Token token) noexcept {
    if (text[token.end] == ',') return is_in_address_list(text, token.begin);
    const std::size_t right = text.skip(token.end, is_space, 4);
    // Abseil, gdb and Rust say that the symbol is missing.
    if (text.has(right, "(unknown)") || text.has(right, "in ??") || text.has(right, "- <unknown>")) return true;
    const std::size_t left = text.skip_back(token.begin, is_space, max_frame_padding);
    const auto before = text[left - 1];
    const auto after = text[right];
    const bool ends_line = is_at(text, right, is_line_end);
    if (before == '@') return ends_line;
    if (before == '[' && after == ']') {  // `./svc() [0x401136]`, `./svc[0x401136]` or `[0x401136]`
        if (!is_at(text, right + 1, is_line_end)) return false;
        const std::size_t name_end = text.skip_back(left - 1, is_space, 1);
        if (text[name_end - 1] == ')') return text[name_end - 2] == '(';
        const std::size_t name = text.skip_back(name_end, [](auto c) { return !precedes_path(c); }, 256);
        return name == name_end ? text[name - 1] == '\n' : text[name] == '/' || text.has(name, "./");
    }
    static constexpr ByteSet starts_frame{"\n\t"};
    if (is_before(text, left, starts_frame)) return ends_line;
    if (follows_frame_number(text, left)) {  // Boost says "in" before a module, and gdb and sanitizers before a symbol
        return ends_line || (before == '#' && text.has(right, "in ")) || text.has(right, "??");
    }
    if (text.has(right, "0x0 + ")) return true;  // macOS
    static constexpr ByteSet ends_prefix{":])|>"};
    if (ends_line && ends_prefix(before) && is_in_address_column(text, token)) return true;
    return (ends_line || after == '0') && is_in_address_list(text, token.begin);
}

/// The fate of a token that begins with "0x", as part of a frame.
Fate frame_fate(AnyText auto text, Token token) noexcept {
    if (token.size() > 18 || !is_hex(text[token.begin + 2])) return Fate::usual;
    if (text[token.begin - 1] == '+') {
        return is_module_offset(text, token.begin - 1, text[token.end]) ? Fate::kept : Fate::usual;
    }
    static constexpr ByteSet may_follow{"\r\n ],"};
    if (token.size() < min_address_size || !is_at(text, token.end, may_follow) || text.has(token.end, " _"))
        return Fate::usual;
    return text.has(token.end, " (unknown)") /* glog, the commonest */ || is_bare_address(text, token) ? Fate::address
                                                                                                       : Fate::usual;
}

/// Whether a token is a program counter written without "0x": `#00 pc 0004a1b4` on Android, and `ip 000055d0c0a011b9
/// sp` from Linux.
bool is_program_counter(AnyText auto text, Token token) noexcept {
    if (token.size() < min_address_size || text[token.end] != ' ') return false;
    const bool from_linux = text.has_before(token.begin, " ip ") && text.has(token.end, " sp ");
    const bool from_android =
        text.has_before(token.begin, " pc ") && is_digit(text[token.begin - 5]) && text[token.begin - 7] == '#';
    return (from_linux || from_android) && is_digit(text[token.begin]);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
