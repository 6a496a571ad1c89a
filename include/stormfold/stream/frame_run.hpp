#pragma once

#include <stormfold/stream/boundary.hpp>
#include <stormfold/stream/scan.hpp>

#include <cstddef>
#include <string_view>

/// Passes over the body of a trace, which is most of the bytes of a storm, at about the speed of counting its lines.
namespace stormfold::inline STORMFOLD_ABI::detail::stream {

struct Run {
    std::size_t bytes = 0;
    std::size_t lines = 0;
};

/// Whole blocks in which every line end is followed by a tab or two spaces. The run may end inside a line.
inline Run indented_blocks(std::string_view text) noexcept {
    constexpr std::size_t block = 64;
    Run run;
    for (; run.bytes + block + 2 <= text.size(); run.bytes += block) {
        // A fixed length, byte arithmetic and no branch: compilers turn this into vector code at -O2.
        const char* const bytes = text.data() + run.bytes;
        const auto is = [&](std::size_t i, char c) { return static_cast<unsigned char>(bytes[i] == c); };
        unsigned char ends = 0;
        unsigned char indents = 0;
        for (std::size_t i = 0; i < block; ++i) {
            ends = static_cast<unsigned char>(ends + is(i, '\n'));
            indents = static_cast<unsigned char>(indents +
                                                 (is(i, '\n') & (is(i + 1, '\t') | (is(i + 1, ' ') & is(i + 2, ' ')))));
        }
        if (ends != indents) break;
        run.lines += ends;
    }
    return run;
}

/// The whole lines at the start of `text` that are each the next frame to a `boundary` that is among frames.
inline Run frame_run(std::string_view text, const Boundary& boundary) noexcept {
    Run run;
    if (boundary.is_next_frame("  ") && (text.starts_with('\t') || (at(text, 0) == ' ' && at(text, 1) == ' '))) {
        run = indented_blocks(text);
        run.bytes = first(text, run.bytes).rfind('\n') + 1;
    }
    for (std::size_t end = text.find('\n', run.bytes); end != npos; end = text.find('\n', run.bytes)) {
        if (!boundary.is_next_frame(without_line_end({text.data() + run.bytes, end - run.bytes}))) break;
        run = {end + 1, run.lines + 1};
    }
    return run;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
