#pragma once

// .NET and Mono, which print much as the JVM does.
//
//     System.AggregateException: One failed ---> System.IO.IOException: Disk full
//        at Shop.Cart.Add(Int32 n) in /src/Cart.cs:line 7

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/jvm.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::dotnet {

/// The brackets hold parameters, where the JVM's hold a file.
inline bool is_frame(FrameLine& line) {
    const Text call = after_at(line);
    if (call.empty() || line.alone || line.after_own_frame) return !call.empty();
    if (starts(call, "(wrapper")) return line.indent > 0;
    const Text inside = before(after(call, "("), ")");
    const bool parameters = inside.empty() || (has(inside, " ") && !has(inside, ":|Native Method|Unknown Source"));
    return (parameters || has(call, ") in |) [0x|) <0x")) && jvm::is_frame(line);
}

inline void read_frame(const FrameText& frame, Call& call) {
    jvm::read_frame(frame, call);
    const Text source = after(after(after(frame.text, "("), ")"), "in ");
    if (has(source, ":line ")) {
        call.file = before(source, ":line ");
        call.line = leading_digits(after(source, ":line "));
    } else if (!source.empty()) {
        call.locate(source);
    }
    if (is(call.line, "0")) call.line = {};
}

/// A whole chain may stand on one line, with the root last.
inline void read_thrown(Text head, Thrown& thrown) {
    jvm::read_thrown(after_last(head, " ---> "), thrown);
    if (thrown.type.empty()) jvm::read_thrown(head, thrown);
}

/// A stack whose line ends became spaces, as the systemd and single-line console formatters print it.
inline bool is_flattened(Text line) {
    if (line.find('(') == npos) return false;  // The quickest way out for a plain line.
    const Text frame = after(after(line, "xception"), "    at ");
    const Text name = leading_name(frame);
    return is_one_of(at(frame, name.size()), "(`[<") && has(name, ".") && !has(trim(line), "\n");
}

/// Puts each frame on a line of its own, and whatever follows a frame on another.
[[STORMFOLD_COLD]] inline std::string unflatten(Text text) {
    std::string out;
    for (bool frame = false; !text.empty(); frame = true) {
        Text piece = before(text, "    at ");
        text = drop(text, piece.size() + 7);
        if (frame) {
            std::size_t size = find(piece, ")") + 1;
            if (const Text place = before(drop(piece, size), "  "); starts(place, " in ") && has(place, ":line ")) {
                size += find(place, ":line ") + 6 + leading_digits(after(place, ":line ")).size();
            }
            append(out, "   at ", take(piece, size));
            append(out, "\n");
            piece = drop(piece, size);
        }
        while (!(piece = trim(piece)).empty()) {
            const Text line = take(piece, find(piece, "  ---"));
            append(out, line, "\n");
            piece = drop(piece, line.size());
        }
    }
    return out;
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .is_detail = [](Text line, std::ptrdiff_t) { return starts_any(line, "...|--- End of"); },
    .has_keyword = true,
    .prints_bars = true,
    .read_thrown = read_thrown,
    .arrange = jvm::drop_repeated_causes,
    .names_have_packages = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::dotnet
