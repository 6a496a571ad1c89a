#pragma once

#include <stormfold/detail/stream/frame_run.hpp>
#include <stormfold/detail/stream/free_text.hpp>
#include <stormfold/detail/stream/reconsider.hpp>
#include <stormfold/detail/stream/trace_lines.hpp>

#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Finds where records start among the lines of one source, in constant space.
///
/// Headers and crashes start records; frames and indented lines continue them. The difficulty is free text, which may
/// be the next line of a message or a message of its own. In a stream of headers it is the former and in a stream
/// without them the latter, so `Habits` keeps track of which kind this is, and of how records have opened.
/// Where that does not settle it, as between an exception and its first frame, the cut is left in doubt.
class Boundary {
public:
    Step next(Line line, const Setting& setting) noexcept {
        if (line.kind == LineKind::blank) {
            state_.after_blank = true;
            return {};
        }
        if (state_.setting.stamped && !setting.stamped && state_.phase == Phase::message) {
            state_.head.regard_as_logged();
            state_.habits.trust_headers();
        }
        state_.setting = setting;
        reconsider(state_, line);
        // Blank lines before a first line go with it.
        const bool is_first = std::exchange(state_.restarts, false) || state_.head.kind() == LineKind::blank;
        const Cut cut = is_first || setting.starts_record ? state_.open(line) : decide(line);
        state_.ends_open = promises_more(line.text.back());
        state_.exception_follows = line.marker.exception_follows;
        state_.after_blank = state_.paused = false;
        return {is_first ? Cut::no : cut, std::exchange(state_.doubts, Doubts::remain)};
    }

    /// Takes a line that is known to continue the message.
    Step follow_up() noexcept {
        const Cut cut = state_.keep();
        return {cut, std::exchange(state_.doubts, Doubts::remain)};
    }

    /// Corrects the last line, because a margin has been found on it or has turned out to be none.
    void reread(Line line, const Setting& setting) noexcept {
        state_.confirm_doubts();
        state_.setting = setting;
        state_.after_blank = line.kind == LineKind::blank;
        reconsider(state_, line);
        if (state_.lines == 1) state_.open(line);
    }

    /// Some records have gone by unread, and the next line is the first of another.
    void restart(std::size_t unread_records) noexcept {
        state_.restarts = true;
        state_.habits.count_records(unread_records);
    }

    /// For when the lines so far turn out to have had a margin, which is all that was learned from them.
    void forget_habits() noexcept { state_.habits = {}; }

    /// Whether the record shows no sign of a trace.
    [[nodiscard]] bool is_in_message() const noexcept { return state_.phase == Phase::message; }

    [[nodiscard]] bool is_among_frames() const noexcept { return state_.is_among_frames(); }

    /// The lines that `next` need not see while it is among frames, which are nearly all those of a trace.
    [[nodiscard]] NextFrame next_frame() const noexcept {
        return {.may_start_with_spaces = !state_.habits.indents_headers(),
                .may_be_unindented = !state_.awaits_exception && !state_.ends_with_frames};
    }

    [[nodiscard]] bool is_next_frame(std::string_view line) const noexcept {
        return is_among_frames() && next_frame()(line);
    }

    /// The source has gone quiet, so each `maybe` is a cut. Only more of a trace can now continue the record.
    void pause() noexcept {
        state_.confirm_doubts();
        state_.paused = true;
    }

private:
    static constexpr ByteSet promises_more{":,({[\\"};  // at the end of a line

    Cut decide(const Line& line) noexcept {
        if (opens_trace(line.kind) && state_.phase == Phase::message && state_.lines == 1 && state_.doubted == 0 &&
            !state_.ends_open && state_.habits.stands_alone(line.text, state_.head.text())) {
            state_.open(line);
            state_.is_lone = false;  // Only by a guess, from which nothing is learned.
            return Cut::yes;
        }
        switch (line.kind) {
            case LineKind::header:
            case LineKind::structured:
                return state_.open(line);
            case LineKind::weak_header:
                return on_weak_header(line);
            case LineKind::crash:
                return on_crash(state_, line);
            case LineKind::traceback:
                return on_traceback(state_, line);
            case LineKind::exception:
                return on_exception(state_, line);
            case LineKind::caption:
                return on_caption(state_, line);
            case LineKind::link:
                state_.linked = true;
                state_.awaits_exception = false;
                return state_.join(Phase::announced);
            case LineKind::frame:
                return on_frame(state_, line);
            case LineKind::closing:
                if (line.marker.closes_prose) state_.in_prose = false;
                return state_.join(state_.phase == Phase::epilogue ? state_.phase : Phase::frames);
            case LineKind::text:
                return on_text(state_, line);
            default:
                if (state_.awaits_signal()) return Cut::no;
                state_.linked = false;
                return state_.join(state_.phase);
        }
    }

    Cut on_weak_header(const Line& line) noexcept {
        if (state_.lines == 1 && state_.head.is_logged() && second_half_level(line.text) &&
            is_half_header(state_.head.text())) {
            state_.head.assign({line.text, LineKind::header});
            return Cut::no;
        }
        return state_.open(line);
    }

    BoundaryState state_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
