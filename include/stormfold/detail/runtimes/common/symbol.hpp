#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/common/call.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <cstddef>
#include <string>

// C++ and Rust symbols, reduced to `scope::function`, so that one function has one name whoever printed it.
namespace stormfold::inline STORMFOLD_ABI::detail::runtimes {

/// Takes a length-prefixed identifier off a mangled name.
inline Text take_identifier(Text& mangled) noexcept {
    const Text digits = leading_digits(mangled);
    std::size_t size = 0;
    for (const char digit : take(digits, 6)) size = size * 10 + static_cast<std::size_t>(digit - '0');
    const Text identifier = take(drop(mangled, digits.size()), size);
    mangled = drop(mangled, digits.size() + size);
    return identifier;
}

/// Skips the template arguments whose opening `I` was just taken.
inline void skip_template_arguments(Text& mangled) noexcept {
    for (std::size_t depth = 1; depth > 0 && !mangled.empty();) {
        const char c = mangled[0];
        if (is_digit(c)) {
            take_identifier(mangled);
            continue;
        }
        mangled.remove_prefix(1);
        if (c == 'L' && is_lower(at(mangled, 0))) {
            split(mangled, 'E');
        } else if ((c == 'S' || c == 'T' || c == 'A') && !is_lower(at(mangled, 0))) {
            split(mangled, '_');
        } else if (c == 'E') {
            --depth;
        } else if (is_one_of(c, "INJXFL")) {
            ++depth;
        }
    }
}

/// Appends the qualified name in an Itanium-mangled symbol, given what follows its `_Z`. What it cannot read it
/// appends as it stands, so that two functions never come out alike for that reason.
[[STORMFOLD_COLD]] inline void read_mangled(Text mangled, Call& call) {
    std::string& out = call.function;
    const bool local = eat(mangled, "Z");
    const bool nested = eat(mangled, "N");
    Text previous;
    while (!mangled.empty() && !starts(mangled, "E")) {
        Text part;
        if (eat(mangled, "K") || eat(mangled, "L") || eat(mangled, "R") || eat(mangled, "O")) continue;
        if (const Text arguments = mangled; eat(mangled, "I")) {
            skip_template_arguments(mangled);
            call.instance = hash(call.instance, take(arguments, arguments.size() - mangled.size()));
            continue;
        }
        if (eat(mangled, "B")) {
            take_identifier(mangled);
            continue;
        }
        if (is_digit(mangled[0])) {
            part = previous = take_identifier(mangled);
            if (starts(part, "_GLOBAL__N")) continue;
        } else {
            part = take(mangled, is_lower(mangled[0]) || is_one_of(mangled[0], "SCD") ? 2 : mangled.size());
            mangled.remove_prefix(part.size());
        }
        if (!out.empty()) append(out, "::");
        if (part.data() != previous.data() && part.size() == 2) {
            if (part[0] == 'S') {
                append(out, "std");
                continue;
            }
            if (part[0] == 'D') append(out, "~");
            if (is_lower(part[0])) append(out, "operator ");
            if (is_upper(part[0])) part = previous;
        }
        append(out, part);
        if (!nested) break;
    }
    if (local) append(out, "::", mangled);
}

/// Names a call after its symbol, without the return type, template arguments, parameters and compiler-made suffixes.
inline void read_symbol(Text symbol, Call& call) {
    std::string& out = call.function;
    const auto add_to_instance = [&](char c) {
        if (is_letter(c) || is_one_of(c, "*&[")) call.instance = call.instance * 131 + static_cast<unsigned char>(c);
    };
    if (eat(symbol, "_Z") || eat(symbol, "__Z")) {
        read_mangled(before(symbol, "."), call);
        return;
    }
    // Rust's `<Type as Trait>::method` belongs to the type, unless that is a built-in one.
    if (starts(symbol, "<") && has(symbol, ">::")) {
        const Text qualifier = before_last(drop(symbol, 1), ">::");
        const Text self = before(qualifier, " as ");
        const Text owner = has(before(self, "<"), "::") || !has(symbol, " as ") ? self : after(symbol, " as ");
        append(out, after_last(after_last(before(before(owner, "<"), ">"), " "), "&"), "::");
        for (const char c : self == qualifier ? after(self, "<") : qualifier) add_to_instance(c);
        symbol = after_last(symbol, ">::");
    }
    std::size_t depth = 0;
    char outermost = 0;  // Of the brackets that are open.
    bool called = false;
    while (!symbol.empty()) {
        const char c = symbol[0];
        std::size_t size = 1;
        if (depth > 0 && outermost == '<') add_to_instance(c);
        if (c == '<' || c == '(' || c == '[') {
            if (depth == 0 && eat(symbol, "(anonymous namespace)::")) continue;
            if (depth++ == 0) outermost = c;
            called |= outermost == '(';
        } else if (c == '>' || c == ')' || c == ']') {
            depth -= depth > 0 ? 1 : 0;
        } else if (depth > 0) {
            // Arguments and parameters are no part of the name.
        } else if (c == '.' || (c == ' ' && (called || at(symbol, 1) == '(') && !starts(symbol, " const::") &&
                                !starts(symbol, " (anonymous"))) {
            break;
        } else if (c == ' ') {
            if (!eat(symbol, " const") && !ends_any(out, "operator")) out.clear();
            if (out.empty()) call.instance = 0;
            if (at(symbol, 0) != ' ') continue;
            if (!out.empty()) append(out, " ");
        } else {
            if (c == '`' && eat(symbol, "`anonymous namespace'::")) continue;
            while (is_word(at(symbol, size)) || at(symbol, size) == ':') ++size;
            if (ends_any(take(symbol, size), "operator")) {
                size += starts(drop(symbol, size), "()") ? 2 : before(take(drop(symbol, size), 3), "(").size();
            }
            append(out, take(symbol, size));
        }
        symbol = drop(symbol, size);
    }
    // Rust's per-build hash.
    if (const Text tail = after_last(out, "::"); tail.size() == 17 && tail[0] == 'h' && out.size() > 19) {
        if (tail.find_first_not_of("0123456789abcdef", 1) == Text::npos) out.erase(out.size() - 19);
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes
