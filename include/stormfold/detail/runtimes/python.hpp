#pragma once

// Python.
//
//     Traceback (most recent call last):
//       File "/src/cart.py", line 7, in add
//         prices[sku]
//     KeyError: 'kettle'

#include <stormfold/detail/runtimes/runtime.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::python {

inline bool is_frame(FrameLine& line) {
    // A line that is read alone may still have the escapes of a JSON string.
    if (line.alone) return line.text.starts_with("File \"") || line.text.starts_with("File \\\"");
    if (!starts_any(line.text, "File \"|> File \"")) return false;
    // faulthandler's frames, `line 7 in add`, run the other way and end with no exception.
    const Text number = after(line.text, "\", line ");
    return !number.empty() && !starts(drop(number, leading_digits(number).size()), " in ");
}

inline void read_frame(const FrameText& frame, Call& call) {
    Text text = after(frame.text, "\"");
    call.file = split(text, '"');
    call.line = leading_digits(after(text, "line "));
    call.name_in_file(after(text, ", in "));
    attribute_by_file(call, has(call.file, R"(/lib/python|/lib64/python|\Lib\)"));
}

inline bool is_detail(Text line, std::ptrdiff_t depth) {
    return depth > 1 ? !starts(line, "File \"") : starts(line, "[Previous line");
}

/// The exception starts its line, and a class of any name may be one.
inline void read_thrown(Text head, Thrown& thrown) {
    const Text name = before(head, "\n|:");
    if (name.empty() || has(name, " ") || !is_word(name[0])) return;
    thrown.type = name;
    thrown.message = drop(head, name.size() + 1);
    thrown.overflow = has(name, "RecursionError|StackOverflow");
}

/// Python chains an exception to the one being handled, whether or not the two are related.
inline Relation relation_to_handled(const Section& earlier, const Section& later) {
    const Text innermost = later.frames.back();
    const Text handler = earlier.frames.front();
    const bool in_handler = before(innermost, ", line ") == before(handler, ", line ") &&
                            after(innermost, ", in ") == after(handler, ", in ");
    if (in_handler && has(join(innermost, take(later.head, 0)), "raise ")) return Relation::wrapper;
    // A failed look-up is how Python asks a question, so a fault in the fallback stands alone.
    const Choices questions = "KeyError|IndexError|AttributeError|StopIteration|Miss|DoesNotExist";
    if (!in_handler && ends_any(before(earlier.head, ":"), questions)) return Relation::cause;
    // What a library catches and raises again is a translation too.
    return has(handler, "-packages|/lib/python") ? Relation::wrapper : Relation::unknown;
}

/// Moves each exception above its frames, and relates the tracebacks by the sentences between them.
inline void arrange(Sections& sections) {
    Text between;
    for (std::size_t i = 0; i < sections.size(); ++i) {
        Section& section = sections[i];
        const Text below = i + 1 < sections.size() ? sections[i + 1].head : Text{};
        section.head = below;
        if (i + 1 < sections.size() && sections[i + 1].runtime != nullptr) {
            section.head = before(section.head, "During handling of|The above exception|+-|Traceback (most|\n\"\"\"");
        } else if (!has(below, "+-+")) {
            section.head = before(section.head, "+---");
        }
        while (is_space(last(section.head)) || last(section.head) == '|') section.head.remove_suffix(1);

        if (section.runtime == nullptr) {
            section.relation = Relation::aside;
        } else if (has(between, "+-+")) {  // The first member of an exception group.
            section.relation = Relation::cause;
        } else if (has(between, "The above exception")) {
            section.relation = Relation::wrapper;
        } else if (has(between, "During handling of") && !section.head.empty() && !sections[i - 1].frames.empty()) {
            section.relation = relation_to_handled(sections[i - 1], section);
        }
        between = drop(below, section.head.size());
    }
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .is_detail = is_detail,
    .has_keyword = true,
    .innermost_last = true,
    .read_thrown = read_thrown,
    .arrange = arrange,
    .names_are_ambiguous = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::python
