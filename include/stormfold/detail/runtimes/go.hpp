#pragma once

// Go, whose frames take two lines each.
//
//     panic: no cart
//
//     goroutine 1 [running]:
//     shop/cart.(*Cart).Add(0xc000012345)
//         /src/cart.go:7 +0x1d

#include <stormfold/detail/runtimes/runtime.hpp>

#include <span>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::go {

inline constexpr NameLists names{
    .boundaries = "panic gopanic sigpanic runtime.gopanic runtime.sigpanic runtime.throw runtime.fatal",
    .runtime =
        "archive bufio bytes compress container context crypto database encoding errors fmt html internal io log "
        "maps math mime net os path reflect regexp runtime slices sort strconv strings sync syscall testing text "
        "time unicode",
};

/// A function, then its file on an indented line; or, as Gin prints them, the other way round.
inline bool is_frame(FrameLine& line) {
    if (line.alone) return line.indent > 0 && last(line.text) != ']' && take_last(line.text, 24).find(".go:") != npos;
    if (line.indent > 0 || !is_space(at(line.rest, 0))) return false;
    const Text next = before(line.rest, "\n");
    if (starts(trim(next), "at ")) return false;
    if (!has(next, ".go:|.s:") && !(has(line.text, " (0x") && has(line.text, ".go:|.s:"))) return false;
    line.text = join(line.text, split(line.rest, '\n'));
    return true;
}

/// Whether it may be the function's line, which only the next line can confirm. Some loggers leave out its arguments.
inline bool is_half_frame(Text line) {
    const Text name = take(line, line.find(' '));
    const bool is_call = name.size() == line.size() ? contains(name, ".") || name.ends_with(')')
                                                    : line.ends_with(')') && contains(name, "(");
    return is_call ? is_letter(line[0]) : line.starts_with("created by ");
}

inline Origin origin_of(const Call& call) {
    const Text name = call.function;
    if (look_up<names>(name) == Origin::boundary) return Origin::boundary;
    if (starts_any(name, "runtime/debug.|reflect.|log.|log/slog.|go.uber.org/zap")) return Origin::noise;
    if (has(call.file, "@v|/vendor/|/share/gocode/")) return Origin::library;
    const bool standard = look_up<names>(before(name, has(name, "/") ? "/" : ".")) == Origin::runtime;
    return standard || has(call.file, "/src/runtime/") ? Origin::runtime : Origin::application;
}

inline void read_frame(const FrameText& frame, Call& call) {
    Text text = frame.text;
    Text name = split(text, '\n');
    if (starts(name, "created by ")) return;
    const bool place_first = has(name, " (0x");
    call.locate(place_first ? before(name, " (0x") : before(trim(text), " "));
    if (place_first) name = before(trim(text), ":");
    append(call.function, last(name) == ')' ? before_last(name, "(") : name);
    call.origin = origin_of(call);
    call.owner = before_last(call.function, "/");
}

/// Whether the first field of several lines in a structured log is named for an error: `errorVerbose`, `stacktrace`.
inline bool is_error_field(Text head) noexcept {
    const Text key = after_last(after_last(trim(before(head, "\x1e")), ","), " ");
    return has(key, "err|Err|stack|Stack|exception|Exception|cause|Cause");
}

inline void read_thrown(Text head, Thrown& thrown) {
    if (read_phrase(head, "runtime error: ", "runtime error", thrown) ||
        read_phrase(head, "fatal error: ", "fatal error", thrown) || read_phrase(head, "panic: ", "panic", thrown) ||
        read_phrase(head, "panic recovered:", "panic", thrown)) {
        // All is read.
    } else if (read_phrase(head, "panic serving ", "panic", thrown)) {
        thrown.message = after(thrown.message, ": ");
    } else if (const Text field = trim(after(head, "\x1e"));
               !field.empty() && !has(field, "goroutine ") && is_error_field(head)) {
        // An error that prints its own stack starts with its root cause.
        thrown.type = "error";
        thrown.message = field;
        thrown.header = take(head, head.size() - field.size());
    }
    thrown.message = before(thrown.message, "\ngoroutine |\n[signal | [recovered|\n\nruntime stack");
    if (!thrown.type.empty()) thrown.report = has(head, "[signal ");
    thrown.overflow = starts(trim(thrown.message), "stack overflow");
}

/// Further stacks are other goroutines, or the places where an error was wrapped or logged. In a deadlock or a race
/// no one goroutine is the culprit, so all count.
inline void arrange(Sections& sections) {
    const bool goroutines = has(sections[0].head, "goroutine ");
    const bool deadlock = goroutines && has(sections[0].head, "deadlock!|SIGQUIT");
    for (Section& section : std::span{sections}.subspan(1)) {
        const bool wraps = section.runtime != nullptr ? !deadlock && !has(section.head, "Previous ")
                                                      : !goroutines && at(section.head, 0) != field_mark;
        if (wraps && section.relation == Relation::unknown) section.relation = Relation::wrapper;
    }
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .read_thrown = read_thrown,
    .arrange = arrange,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::go
