#pragma once

// Node.js, Deno and whatever else runs on V8.
//
//     TypeError: cart is undefined
//         at async Cart.add [as put] (/src/cart.js:7:3)
//         at /src/cart.js:9:5

#include <stormfold/detail/runtimes/runtime.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::node {

/// A frame's place has a column as well as a line.
inline bool is_frame(FrameLine& line) {
    const Text call = after_at(line);
    if (call.empty() || line.alone || line.after_own_frame) return !call.empty();
    const Text place = before(after_last(call, "("), ")");
    const Text file_and_line = before_last(place, ":");
    const bool has_column =
        is_digit(at(after_last(place, ":"), 0)) && is_digit(last(file_and_line)) && has(file_and_line, ":");
    return has_column || starts_any(place, "<anonymous>|native|index ");
}

inline void read_frame(const FrameText& frame, Call& call) {
    Text text = drop(frame.text, 3);
    eat(text, "async ");
    const bool named = has(text, " (");
    call.locate(named ? before_last(after(text, " ("), ")") : before(text, " {|,"));
    // The receiver is left out: it says how the function was called, not which one it is.
    call.name_in_file(named ? after_last(before(text, " (| [as "), ".") : "<anonymous>");
    // A bundle holds the libraries too.
    if (has(call.file, "bundle|/chunks/|.min.")) call.frames_needed = 5;
    attribute_by_file(call, starts_any(call.file, "node:|internal/|native|ext:"));
    if (starts(call.file, "/usr/share/nodejs")) call.origin = Origin::library;
    if (starts_any(call.file, "node:internal/process/|index ")) call.origin = Origin::noise;
}

inline void read_thrown(Text head, Thrown& thrown) {
    // Some database clients call their errors just `error`.
    if (!read_typed(head, thrown)) read_phrase(head, "error: ", "error", thrown);
    if (is(thrown.message, "null")) thrown.message = {};
    thrown.overflow = starts(thrown.message, "Maximum call stack");
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .has_keyword = true,
    .read_thrown = read_thrown,
    .names_are_ambiguous = true,
    .loses_callers = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::node
