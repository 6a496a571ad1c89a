#pragma once

// Whether a line of free text is more of the open record, or a message of its own.

#include <stormfold/detail/stream/boundary_state.hpp>

#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

inline constexpr unsigned most_free_lines = 100;

/// Whether a stack in an unknown format starts or goes on with this line.
inline bool joins_as_unknown_frame(BoundaryState& state, std::string_view text) noexcept {
    if (state.runtime != nullptr || !may_be_frame(text)) return false;
    if (state.phase == Phase::frames) state.confirm_doubts();  // The text in doubt began the next report.
    const bool is_expected = state.ends_open || (!state.setting.stamped && state.head.is_troubled());
    if (state.phase == Phase::message && (!is_expected || may_be_frame(state.head.text()))) return false;
    state.phase = Phase::frames;
    return true;
}

inline Cut weigh_free_text(const BoundaryState& state, std::string_view text) noexcept {
    const bool owned = state.owns_free_text() && state.doubted == 0;
    const bool stray = state.habits.is_mixed() && is_sentence(text);
    switch (state.phase) {
        case Phase::message:
            if (!owned || (state.habits.is_mixed() && !state.head.is_logged())) return Cut::yes;
            if ((state.lines > 1 && !stray) || state.head.is_troubled() || is_half_header(state.head.text()))
                return Cut::no;
            return is_sentence(text) || mentions(text, death_words) || (state.habits.is_mixed() && !state.head.level())
                       ? Cut::yes
                       : Cut::no;
        case Phase::announced:
            return owned && !stray ? Cut::no : Cut::maybe;
        case Phase::frames:
            if (!owned) return state.runtime == nullptr && state.stage != Stage::none ? Cut::maybe : Cut::yes;
            // An unknown crash handler may say more after its frames. A runtime does not, unless more follow.
            if (state.is_past_trace()) return Cut::maybe;
            if (!stray && state.head.kind() == LineKind::text) return Cut::no;
            return is_one_of(text[0], "\"'[({") ? Cut::no : Cut::maybe;
        case Phase::epilogue:
            if (state.setting.level && !state.setting.same_call && !owned) return Cut::maybe;
    }
    return (owned && !stray) || (state.doubted == 0 && !is_sentence(text)) ? Cut::no : Cut::maybe;
}

inline Cut on_text(BoundaryState& state, const Line& line) noexcept {
    const std::string_view text = line.text;
    if (state.awaits_exception && state.phase == Phase::frames) return state.end_traceback();
    if (is_one_of(text[0], "})]") && (state.lines > 1 || state.ends_open)) return state.join(state.phase);
    if (is_symbol(text) && !state.is_past_trace() && (state.phase != Phase::message || state.head.is_logged()))
        return state.owns_free_text() && state.doubted == 0 ? state.keep() : state.doubt(line);
    if (++state.free_lines > most_free_lines) {
        state.habits.forget_headers();
        return state.open(line);
    }
    // Some crash reports are a block of lines that start with #.
    if (state.in_prose || (text[0] == '#' && state.head.text() == "#")) return state.keep();
    if (text == "#") return state.open(line);
    if (state.phase == Phase::frames && state.doubted == 0 && is_rule(text)) return state.keep();
    if (!state.owns_free_text() && joins_as_unknown_frame(state, text)) return state.keep();
    if (state.paused || state.doubted == BoundaryState::most_doubts) return state.open(line);
    if (state.setting.same_call && state.phase == Phase::message) return state.doubt(line);
    if (state.ends_open && state.doubted == 0 &&
        (state.phase == Phase::message ? state.owns_free_text() : state.phase != Phase::frames))
        return state.keep();

    const Cut cut = weigh_free_text(state, text);
    if (cut == Cut::yes) return state.open(line);
    if (state.habits.is_mixed() && state.habits.has_started_record(text)) return state.begin(line);
    return cut == Cut::maybe ? state.doubt(line) : state.keep();
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
