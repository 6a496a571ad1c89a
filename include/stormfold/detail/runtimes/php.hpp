#pragma once

// PHP.
//
//     PHP Fatal error:  Uncaught TypeError: no cart in /src/Cart.php:7
//     Stack trace:
//     #0 /src/Shop.php(3): Cart->add('x')

#include <stormfold/detail/runtimes/runtime.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::php {

inline bool is_frame(FrameLine& line) {
    return line.text[0] == '#' && is_digit(at(line.text, 1)) && has(line.text, ".php(|{main}|[internal function]");
}

/// Each function is printed beside the place that called it. Its own place is in the frame above, or in the message.
inline void read_frame(const FrameText& frame, Call& call) {
    const Text text = frame.text;
    append(call.function, before(has(text, ": ") ? after(text, ": ") : after(text, " "), "("));
    if (starts(frame.above, "#")) {
        call.file = before(after(frame.above, " "), "(");
        call.line = leading_digits(after(frame.above, "("));
    } else {
        call.locate(before(after_last(before(before_last(frame.above, "\nStack trace"), "\n[stacktrace"), " "), ")"));
        // A built-in function throws at the very place that called it, and has no file of its own.
        if (before(after(text, " "), "(") == call.file && leading_digits(after(text, "(")) == call.line)
            call.file = "<";
    }
    attribute_by_file(call, starts(call.file, "[internal"));
    if (starts(call.file, "/usr/share/php")) call.origin = Origin::library;
}

inline void read_thrown(Text head, Thrown& thrown) {
    read_typed(head, thrown);
    thrown.message = before(thrown.message, "\nStack trace:|\n[stacktrace]");
    thrown.message = before_last(thrown.message, starts(thrown.message, "(code") ? " at " : " in ");
    thrown.overflow = starts(thrown.message, "Maximum call stack");
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .read_thrown = read_thrown,
    .names_are_ambiguous = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::php
