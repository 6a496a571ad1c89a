#pragma once

#include <stormfold/detail/stream/habits.hpp>
#include <stormfold/detail/stream/phase.hpp>
#include <stormfold/detail/stream/step.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// What `Boundary` remembers of one source, and the answers that its rules can give to a line.
struct BoundaryState {
    static constexpr unsigned most_doubts = 48;

    Habits habits;

    // The open record.
    Head head;
    Head last_doubted;
    const Runtime* runtime = nullptr;  // of the latest stack
    const Runtime* crashed = nullptr;  // of the first line
    Phase phase = Phase::message;
    Stage stage = Stage::none;
    unsigned lines = 0;             // 1, or 2 for any more
    unsigned doubted = 0;           // cuts in doubt
    unsigned free_lines = 0;        // lines of free text in a row
    bool in_prose = false;          // see `Marker::opens_prose`
    bool boxed = false;             // opened by a border, and will be closed by one
    bool awaits_exception = false;  // the first unindented line after the frames names the exception
    bool linked = false;            // a link has promised another trace
    bool named = false;             // a crash has named its exception
    bool ends_with_frames = false;  // see `is_past_trace`
    bool is_lone = false;           // opened by a trace, whose first frame is still to come
    bool follows_trace = false;     // the record before it ended in one

    // The last line.
    Doubts doubts = Doubts::remain;
    Setting setting;
    bool ends_open = false;
    bool after_blank = false;
    bool exception_follows = false;
    bool paused = false;
    bool restarts = false;

    /// Whether the last line was a frame, or a line among frames that surely belongs to them.
    [[nodiscard]] bool is_among_frames() const noexcept {
        return phase == Phase::frames && doubted == 0 && !after_blank && !paused && !restarts;
    }

    [[nodiscard]] bool owns_free_text() const noexcept {
        if (setting.behind_header && head.kind() != LineKind::header) return false;
        return habits.owns_free_text(head.kind(), setting.stamped && !setting.behind_header);
    }

    [[nodiscard]] bool is_troubled() const noexcept { return phase != Phase::message || head.is_troubled(); }

    /// Whether the runtime prints nothing after its frames, so that even what would be part of another runtime's trace
    /// is some other writer's. It would be hidden if it were folded with a known trace.
    [[nodiscard]] bool is_past_trace() const noexcept { return phase == Phase::frames && ends_with_frames; }

    /// A signal handler has spoken after an earlier report. Only the signal will tell whether this is the same death.
    [[nodiscard]] bool awaits_signal() const noexcept { return doubted != 0 && last_doubted.kind() == LineKind::crash; }

    /// The line belongs to the record, and so does everything before it.
    Cut join(Phase reached) noexcept {
        phase = reached;
        free_lines = 0;
        return keep();
    }

    Cut keep() noexcept {
        if (doubted != 0) doubts = Doubts::dismissed;
        doubted = 0;
        lines = 2;
        return Cut::no;
    }

    Cut doubt(const Line& line) noexcept {
        if (doubted == most_doubts) return open(line);
        ++doubted;
        last_doubted.assign(line, setting.level);
        return Cut::maybe;
    }

    Cut announce_in_doubt(const Line& line) noexcept {
        phase = Phase::announced;
        return doubt(line);
    }

    Cut end_traceback() noexcept {
        awaits_exception = false;
        return join(Phase::epilogue);
    }

    /// The lines in doubt were records of their own, so the last of them is now the open record.
    void confirm_doubts() noexcept {
        if (doubted != 0) open({last_doubted.text(), last_doubted.kind()});
    }

    /// Starts a record, and learns from its first line.
    Cut open(const Line& line) noexcept {
        begin(line);
        if (!setting.behind_header) habits.learn(head);
        return Cut::yes;
    }

    Cut begin(const Line& line) noexcept {
        habits.count_records(1);
        if (doubted != 0) {
            doubts = Doubts::confirmed;
            if (last_doubted.kind() == LineKind::text) habits.note_bare_message();
        }
        follows_trace = phase >= Phase::frames || head.kind() == LineKind::blank;
        is_lone = opens_trace(line.kind);
        head.assign(line, setting.level);
        phase = opening_phase(line.kind);
        stage = line.marker.stage;
        in_prose = line.marker.opens_prose;
        boxed = line.marker.boxed;
        awaits_exception = line.kind == LineKind::traceback && !is_blank(line.text[0]);
        linked = named = ends_with_frames = false;
        runtime = line.kind == LineKind::frame ? line.runtime : nullptr;
        crashed = line.runtime;
        lines = 1;
        doubted = free_lines = 0;
        return Cut::yes;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
