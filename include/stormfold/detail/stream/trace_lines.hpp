#pragma once

// Whether a line that only a trace or a crash has belongs to the open record, or starts the next.

#include <stormfold/detail/stream/boundary_state.hpp>

#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Whether a trace that begins here was logged with the record rather than printed after it.
inline bool expects_trace(const BoundaryState& state) noexcept {
    if (state.phase != Phase::message) return true;
    if (state.paused) return false;
    // A layout with no time is only a guess, which a blank line outweighs.
    const bool is_logged = state.after_blank ? state.head.kind() == LineKind::header : state.head.is_logged();
    return state.ends_open || state.lines > 1 || (is_logged && !state.head.level()) || state.head.is_troubled();
}

inline Cut on_caption(BoundaryState& state, const Line& line) noexcept {
    // Straight after frames, one that announces a death or opened this record is the next report's.
    if (state.is_among_frames() &&
        (take(line.text, 11) == take(state.head.text(), 11) || mentions(line.text, death_words)))
        return state.open(line);
    // A bare `Backtrace:` does not say of what, so the message above it must.
    const bool is_bare = line.runtime == nullptr && line.text.size() <= 16 && !state.paused &&
                         state.head.kind() == LineKind::text && !state.head.level();
    return is_bare || expects_trace(state) ? state.join(Phase::announced) : state.open(line);
}

inline Cut on_frame(BoundaryState& state, const Line& line) noexcept {
    // An exception that nothing caught was not logged with the record before it.
    if (state.doubted != 0 && state.last_doubted.kind() == LineKind::traceback &&
        is_uncaught_frame(line.runtime, line.text))
        state.confirm_doubts();
    if (std::exchange(state.is_lone, false)) state.habits.note_lone_trace(state.head.text(), state.follows_trace);
    if (state.phase != Phase::frames) {
        state.ends_with_frames |= ends_with_frames(line.runtime);
        state.runtime = line.runtime;
    }
    state.linked = false;
    return state.join(Phase::frames);
}

inline Cut on_crash(BoundaryState& state, const Line& line) noexcept {
    const Marker& crash = line.marker;
    if (state.boxed && crash.stage == Stage::border) {
        state.boxed = state.in_prose = false;
        state.stage = Stage::signal;
        return state.join(Phase::frames);
    }
    if (crash.is_fault && state.awaits_signal()) {
        state.confirm_doubts();
        state.stage = Stage::handler;
    }
    const Stage reached =
        state.stage == Stage::none && state.head.level() == Level::fatal ? Stage::border : state.stage;
    const bool follows = reached != Stage::none && crash.stage > reached &&
                         (!crash.is_fault || reached == Stage::handler) &&
                         (state.phase != Phase::frames || crash.stage >= Stage::giving_up) &&
                         (state.doubted == 0 || crash.stage != Stage::cause || reached == Stage::prelude);
    if (!follows) {
        const bool takes_blank = crash.after_blank && state.after_blank && !state.paused;
        state.open(line);
        return takes_blank ? Cut::above : Cut::yes;
    }
    state.stage = crash.stage;
    state.in_prose = crash.opens_prose;
    return crash.precedes_signal ? state.announce_in_doubt(line) : state.join(Phase::announced);
}

inline Cut on_traceback(BoundaryState& state, const Line& line) noexcept {
    if (!state.setting.same_call) state.confirm_doubts();
    const bool awaited =
        state.phase == Phase::message
            ? !state.paused && (state.ends_open || state.head.is_troubled())
            : state.phase == Phase::announced && (state.linked || state.ends_open || state.head.is_logged());
    const bool possible =
        state.phase == Phase::message && !state.paused && state.head.is_logged() && !state.head.level();
    if (!awaited && !possible) return state.open(line);
    state.awaits_exception = !is_blank(line.text[0]);
    state.phase = Phase::announced;
    return awaited ? state.keep() : state.doubt(line);
}

inline Cut on_exception(BoundaryState& state, const Line& line) noexcept {
    if (state.awaits_exception && state.phase == Phase::frames) return state.end_traceback();
    // One that names the first line's frame again is the next report, and no cause of this one.
    if (state.phase == Phase::frames && state.doubted == 0 && !state.paused && line.marker.has_frame &&
        before(line.text, ": ") != before(state.head.text(), ": "))
        return state.join(Phase::announced);
    if (state.phase == Phase::announced && (state.linked || (state.stage != Stage::none && !state.named))) {
        state.named = true;
        return state.join(Phase::announced);
    }
    if (!state.setting.same_call || state.phase != Phase::message) state.confirm_doubts();
    if (state.phase != Phase::message) {
        const bool owned = state.head.is_logged() && state.owns_free_text() && !state.paused &&
                           (!state.habits.is_mixed() || state.phase != Phase::frames);
        if (!owned) return state.open(line);
        return state.phase == Phase::frames && !state.exception_follows ? state.announce_in_doubt(line)
                                                                        : state.join(Phase::announced);
    }
    if (!expects_trace(state) || (!state.ends_open && !state.head.is_troubled() && line.marker.has_frame))
        return state.open(line);
    return state.head.is_logged() ? state.join(Phase::announced) : state.announce_in_doubt(line);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
