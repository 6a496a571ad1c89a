#pragma once

// Ruby, which prints the innermost frame and the message on one line.
//
//     /src/cart.rb:7:in 'Cart#add': undefined method 'price' for nil (NoMethodError)
//         from /src/web.rb:3:in 'Web#post'

#include <stormfold/detail/runtimes/runtime.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::ruby {

inline bool is_frame(FrameLine& line) {
    const Text text = line.text;
    if (line.alone) {
        if (text.starts_with("from ")) return has(text, ":in ");
        return line.indent == 0 && text.ends_with('\'') && take(text, skip<is_visible>(text)).ends_with(":in");
    }
    if (!has(text, "in `|:in '") || !is_digit(last(before(text, ":in ")))) return false;
    line.has_message = has(text, "': ");
    return true;
}

inline Text place_of(Text frame) noexcept { return after_last(before(frame, ":in "), " "); }

inline void read_frame(const FrameText& frame, Call& call) {
    const Text place = place_of(frame.text);
    call.locate(place);
    call.name_in_file(before(drop(after(frame.text, ":in "), 1), "'"));
    // A method written in C is printed with its caller's place.
    call.built_in = !frame.below.empty() && !has(call.function, "block ") && place == place_of(frame.below);
    attribute_by_file(call, has(call.file, "/lib/ruby/"));
}

inline void read_thrown(Text head, Thrown& thrown) {
    Text rest = has(before(head, "\n"), ":in ") ? after(after(head, ":in "), "': ") : head;
    // The standard logger's header.
    if (starts(drop(rest, 1), ", [") && has(rest, " -- ")) rest = after(after(rest, " -- "), ": ");
    // `message (Type)`. The lines after it quote the source or suggest a spelling.
    for (Text later = rest; !later.empty() && thrown.type.empty();) {
        const Text line = split(later, '\n');
        const Text name = before(after_last(line, " ("), ")");
        if (last(line) != ')' || !is_upper(at(name, 0)) || leading_name(name) != name) continue;
        thrown.type = name;
        thrown.header = take(head, head.size() - rest.size());
        thrown.message = before_last(take(rest, static_cast<std::size_t>(name.data() - rest.data())), " (");
        if (!has(later, "^|Did you mean") && !trim(later).empty()) thrown.message = rest;
    }
    if (thrown.type.empty()) read_typed(head, thrown);
    thrown.overflow = has(thrown.type, "SystemStackError");
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .read_thrown = read_thrown,
    .names_are_ambiguous = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::ruby
