#pragma once

// Finds the exception in the text that goes with a stack. Text is left out only where a type or a known phrase shows
// where the message starts; otherwise all of it is the message.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/names.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes {

struct Thrown {
    Text type{};  ///< Empty if none was recognised.
    Text message{};
    Text header{};              ///< What came before the type.
    Text place{};               ///< `file:line` of the failing statement.
    Text signal{};              ///< `SIGSEGV`, wherever it stood.
    bool report = false;        ///< The text around the message is a dump of addresses and registers.
    bool exact = false;         ///< The top frame is a faulting instruction, as opposed to a call that reports a fault.
    bool overflow = false;      ///< A stack overflow, whose top frames are a matter of chance.
    bool doubtful = false;      ///< The type may be only a word of the message, so the header must be equal too.
    bool quotes_names = false;  ///< What the message quotes are names in the program, not data.
};

/// Whether the type is that of an error in the program's text, whose message quotes names and not data.
inline bool is_code_error(Text type) noexcept {
    return ends_any(
        type,
        "TypeError|NameError|MethodError|AttributeError|ReferenceError|ImportError|ModuleNotFoundError|"
        "UnboundLocalError|NullPointerException|ClassCastException|ClassNotFoundException|NoSuchFieldError|"
        "NoClassDefFoundError|LinkageError|VerifyError|ClassFormatError|ClassVersionError|ClassChangeError");
}

/// Whether `name`, followed by `rest`, is an exception's class. At the start of a line less proof is needed.
inline bool is_type(Text name, Text rest, bool starts_line) noexcept {
    if (name.size() < 5 || is_digit(name[0])) return false;
    const bool ends_line = rest.empty() || rest[0] == '\n';
    const bool coded = rest.size() > 1 && (rest[0] == '(' || (rest[0] == ' ' && (rest[1] == '[' || rest[1] == '(')));
    if (!ends_line && !coded && rest[0] != ':') return false;
    if (ends_any(name, "Exception|Error|Throwable")) return !coded || has(before(take(rest, 256), "\n"), "):|]:");
    if (coded) return false;
    if (has(name, "::") && (starts(name, "std::") || ends_any(name, "error|exception"))) return true;
    const Text simple = after_last(after_last(after_last(name, "."), "::"), "\\");
    return starts_line && simple.size() < name.size() && is_upper(at(simple, 0)) && is_lower(at(simple, 1));
}

/// Reads `Type: message`: at the start of a line if there is one, or else the first on the first line that has one.
[[STORMFOLD_NOINLINE]] inline bool read_typed(Text head, Thrown& thrown) noexcept {
    const auto accept = [&](Text from, bool starts_line) {
        const Text name = leading_name(from);
        Text rest = drop(from, name.size());
        if (!is_type(name, rest, starts_line)) return false;
        eat(rest, ":");
        thrown.type = name;
        thrown.message = trim(rest);
        thrown.header = take(head, head.size() - from.size());
        return true;
    };
    for (Text rest = head; !rest.empty(); rest = trim(after(rest, "\n"))) {
        Text line = rest;
        const bool linked = eat(line, "Caused by: ") || eat(line, "---> ");
        if (accept(line, linked || rest.size() < head.size())) return true;
    }
    for (Text rest = head; !rest.empty();) {
        const std::size_t size = leading_name(rest).size();
        if (size >= 5 && accept(rest, false)) return true;
        rest = drop(rest, size + 1);
    }
    return accept(head, true);
}

/// Reads the first line that starts as `pqxx::disk_full: ` does. That may as well be a function's name.
inline void read_scoped(Text head, Thrown& thrown) noexcept {
    for (Text rest = head; !rest.empty() && thrown.type.empty(); rest = trim(after(rest, "\n"))) {
        const Text name = leading_name(rest);
        if (!has(name, "::") || !starts(drop(rest, name.size()), ": ")) continue;
        thrown.type = name;
        thrown.message = trim(drop(rest, name.size() + 1));
        thrown.header = take(head, head.size() - rest.size());
        thrown.doubtful = true;
    }
}

/// Takes what follows `phrase` as the message of a `type`.
[[STORMFOLD_NOINLINE]] inline bool read_phrase(Text head, Text phrase, Text type, Thrown& thrown) noexcept {
    const std::size_t start = find(head, phrase);
    if (start == head.size()) return false;
    thrown.type = type;
    thrown.header = take(head, start);
    thrown.message = drop(head, start + phrase.size());
    // In a field of a structured log, the message ends with the field.
    if (ends_any(thrown.header, ":\"|=\"|: \"")) thrown.message = before(thrown.message, "\",|\"}|\" |\"\n");
    return true;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes
