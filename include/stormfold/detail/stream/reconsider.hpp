#pragma once

// A line's kind is read from the line alone. These rules correct it by its stream and its record.

#include <stormfold/detail/stream/boundary_state.hpp>

#include <optional>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Whether a remark is about this record. The shell's `Segmentation fault` is not about a Go trace above it.
inline bool belongs_to_trace(const BoundaryState& state, const Line& line) noexcept {
    if (state.phase < Phase::frames) return state.stage != Stage::none;
    if (line.runtime == nullptr || state.runtime == nullptr)
        return !state.is_past_trace() || state.stage != Stage::none;
    if (line.kind == LineKind::closing && !state.in_prose)
        return line.runtime == state.runtime || line.runtime == state.crashed;
    return !state.is_past_trace() || ends_with_frames(line.runtime) || state.stage != Stage::none;
}

/// A message that merely starts with a space, after another that promised nothing more.
inline bool is_stray_space(const BoundaryState& state, std::string_view text) noexcept {
    if (opens_block(state.head.text())) return false;
    if (state.setting.stamped)
        return !state.head.level() || (!state.head.is_logged() && !state.ends_open && !state.head.is_troubled());
    return state.head.kind() == LineKind::text && state.lines == 1 && !state.ends_open && has_form(text, " a") &&
           !state.head.is_troubled();
}

/// A line such as `ERROR: duplicate key` in the message of a record whose real header is of another kind.
inline bool is_quoted_header(const BoundaryState& state, std::string_view text) noexcept {
    if (state.paused || state.setting.behind_header || (state.awaits_exception && state.phase == Phase::frames))
        return false;
    if (state.head.kind() != LineKind::header && state.phase == Phase::message) return false;
    const std::optional<Level> level = read_header(text).level;
    if (level && (*level < Level::error || state.phase == Phase::frames || !state.head.is_logged())) return false;
    if (state.head.kind() == LineKind::header && state.lines == 1 && is_half_header(state.head.text())) return false;
    if (level && state.head.kind() != LineKind::header) return false;
    return !state.habits.has_started_record(text) && state.is_troubled();
}

/// Corrects a line's kind by what is known of the stream and the record.
inline void reconsider(BoundaryState& state, Line& line) noexcept {
    if (line.kind == LineKind::indented) {
        if (state.habits.learn_indented_header(line.text, state.head.kind() == LineKind::blank)) {
            line.kind = LineKind::header;
        } else if (state.phase == Phase::message && is_stray_space(state, line.text)) {
            line.kind = LineKind::text;
        }
    } else if (line.kind == LineKind::weak_header) {
        if (is_quoted_header(state, line.text)) line.kind = LineKind::text;
    } else if (line.kind == LineKind::remark || line.kind == LineKind::closing) {
        if (!belongs_to_trace(state, line)) line.kind = LineKind::text;
    } else if (line.kind == LineKind::frame) {
        if (state.setting.level && !is_blank(line.text[0]) && !state.ends_open && !state.is_troubled())
            line.kind = LineKind::text;
    } else if (line.kind == LineKind::text && !state.in_prose && state.habits.is_header(line.text)) {
        line.kind = LineKind::weak_header;
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
