#pragma once

#include <stormfold/detail/stream/frame_run.hpp>
#include <stormfold/detail/stream/margin.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Frames of a record that the rules pass over unread, so that any others would leave it cut the same.
struct Frames {
    Run above;  ///< All that comes before them.
    Run run;
    NextFrame is_frame;
    bool is_indented;  ///< Each line is, so it stays a frame whatever its tokens become.

    [[nodiscard]] std::size_t end_line() const noexcept { return above.lines + run.lines; }
};

/// A record from which an outline is learned.
struct Example {
    /// The record ends with a line end. `rules` have the habits of its source.
    explicit Example(Text record, MarginReader rules = {}) : text{record} {
        rules.restart(0);
        for (Run done; done.bytes < record.size();) {
            const Text line = before(drop(record, done.bytes), "\n");
            done += {line.size() + 1, 1};
            rules.next(without_line_end(line), false);
            if (!rules.boundary().is_among_frames()) continue;
            const NextFrame is_frame = rules.boundary().next_frame();
            const Run run = frame_run(drop(record, done.bytes), is_frame);
            const Run indented = frame_run(drop(record, done.bytes), {is_frame.may_start_with_spaces, false});
            if (run.lines != 0) frames.push_back({done, run, is_frame, indented.lines == run.lines});
            done += run;
        }
    }

    /// The text with the frames of `other`, which has them in as many places. It may keep its own where they are
    /// indented.
    [[nodiscard]] std::string with_frames_of(const Example& other, bool keeps_indented) const {
        std::string result = text;
        for (std::size_t i = frames.size(); i-- > 0;) {
            if (keeps_indented && other.frames[i].is_indented) continue;
            result.replace(frames[i].above.bytes, frames[i].run.bytes, other.text, other.frames[i].above.bytes,
                           other.frames[i].run.bytes);
        }
        return result;
    }

    std::string text;
    std::vector<Frames> frames;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
