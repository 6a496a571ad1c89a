#pragma once

// Rust, whose symbols and addresses are native ones.
//
//     thread 'main' panicked at src/cart.rs:7:3:
//     no cart
//     stack backtrace:
//        0: shop::cart::add
//                  at ./src/cart.rs:7:3

#include <stormfold/detail/runtimes/native.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::rust {

inline bool is_frame(FrameLine& line) {
    if (!is_digit(line.text[0]) || !starts(drop(line.text, skip<is_digit>(line.text)), ": ")) return false;
    // `anyhow` numbers its causes in the same way.
    if (line.alone) return line.indent > 0 && (!has(after(line.text, ": "), " ") || has(line.text, "::|0x|<"));
    if (!ends_any(line.caption, "stack backtrace:|Stack backtrace:")) return false;
    while (starts(trim(before(line.rest, "\n")), "at ")) line.text = join(line.text, trim(split(line.rest, '\n')));
    return true;
}

inline void read_frame(const FrameText& frame, Call& call) {
    native::read_parts(frame.text, true, call);
    native::attribute(call);
    const bool standard = !call.foreign && starts_any(call.function, "core::|alloc::");
    if (standard && call.origin > Origin::runtime) call.origin = Origin::runtime;
}

inline void read_thrown(Text head, Thrown& thrown) {
    if (read_phrase(head, "panicked at ", "panic", thrown)) {
        thrown.message = before(thrown.message, "\n\x1e|\nstack backtrace:|\nnote: run with");
        if (starts(thrown.message, "'")) {
            thrown.place = before(after_last(thrown.message, "', "), "\n");
            thrown.message = before_last(drop(thrown.message, 1), "', ");
        } else {
            thrown.place = before_last(split(thrown.message, '\n'), ":");
        }
        if (has(thrown.place, "/rustc/|.cargo/|library/")) thrown.place = {};
        thrown.header = {};  // Only the thread's name.
    } else if (starts(head, "Caused by:\n")) {
        // anyhow lists the causes, numbered if there are several, with the root last.
        thrown.type = "Error";
        thrown.message = trim(after_last(trim(before(head, "Stack backtrace:")), "\n"));
        if (is_digit(at(thrown.message, 0))) thrown.message = after(thrown.message, ": ");
    } else {
        read_typed(head, thrown);
        thrown.message = before(thrown.message, "\nStack backtrace:");
    }
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .read_thrown = read_thrown,
    .frameless = "panicked at ",
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::rust
