#pragma once

#include <stormfold/detail/stream/runtime_lines.hpp>
#include <stormfold/detail/text/line.hpp>

#include <cstddef>
#include <string_view>

/// Passes over the body of a trace, which is most of the bytes of a storm, at about the speed of counting its lines.
namespace stormfold::inline STORMFOLD_ABI::detail::stream {

struct Run {
    std::size_t bytes = 0;
    std::size_t lines = 0;

    void operator+=(const Run& more) noexcept {
        bytes += more.bytes;
        lines += more.lines;
    }
};

/// Extends a run by whole blocks in which every line end is followed by the indent, which is a tab or two spaces. The
/// run may end inside a line.
template <std::size_t block, char indent>
Run indented_blocks(std::string_view text, Run run) noexcept {
    static_assert(block < 256, "the counts are bytes");
    for (; run.bytes + block + 2 <= text.size(); run.bytes += block) {
        // A fixed length, byte arithmetic and no branch: compilers turn this into vector code at -O2.
        const char* const bytes = text.data() + run.bytes;
        const auto is = [&](std::size_t i, char c) { return static_cast<unsigned char>(bytes[i] == c); };
        unsigned char ends = 0;
        unsigned char indents = 0;
        for (std::size_t i = 0; i < block; ++i) {
            ends = static_cast<unsigned char>(ends + is(i, '\n'));
            indents = static_cast<unsigned char>(
                indents + (is(i, '\n') & is(i + 1, indent) & (indent == '\t' ? 1 : is(i + 2, indent))));
        }
        if (ends != indents) break;
        run.lines += ends;
    }
    return run;
}

/// Most of the indented lines at the start of `text`, whose first line is one.
template <char indent>
Run indented_lines(std::string_view text) noexcept {
    const Run run = indented_blocks<48, indent>(text, indented_blocks<192, indent>(text, {}));
    return {take(text, run.bytes).rfind('\n') + 1, run.lines};
}

/// Tells whether a line that comes among frames is one more. A few bytes decide it.
struct NextFrame {
    bool may_start_with_spaces = false;
    bool may_be_unindented = false;

    bool operator()(std::string_view line) const noexcept {
        if (at(line, 0) == '\t') return true;
        if (line.starts_with("  ")) return may_start_with_spaces;
        return may_be_unindented && is_unindented_frame(line);
    }
};

/// The whole lines at the start of `text` that are more frames. A line with a NUL is none.
inline Run frame_run(std::string_view text, NextFrame is_frame) noexcept {
    if (!is_frame.may_be_unindented && !is_blank(at(text, 0))) return {};
    for (;;) {
        Run run;
        if (at(text, 0) == '\t') {
            run = indented_lines<'\t'>(text);
        } else if (text.starts_with("  ") && is_frame.may_start_with_spaces) {
            run = indented_lines<' '>(text);
        }
        for (std::size_t end = text.find('\n', run.bytes); end != npos; end = text.find('\n', run.bytes)) {
            if (!is_frame(without_line_end({text.data() + run.bytes, end - run.bytes}))) break;
            run = {end + 1, run.lines + 1};
        }
        const std::size_t nul = take(text, run.bytes).find('\0');
        if (nul == npos) return run;
        text = take(text, nul);
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
