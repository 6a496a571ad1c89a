#pragma once

#include <stormfold/detail/stream/habits.hpp>
#include <stormfold/detail/stream/phase.hpp>
#include <stormfold/detail/stream/step.hpp>

#include <optional>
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
            after_blank_ = true;
            return {};
        }
        if (setting_.stamped && !setting.stamped && phase_ == Phase::message) {
            head_.regard_as_logged();
            habits_.trust_headers();
        }
        setting_ = setting;
        reconsider(line);
        const bool is_first = head_.kind() == LineKind::blank;  // Blank lines before it go with it.
        const Cut cut =
            std::exchange(restarts_, false) || is_first || setting.starts_record ? open(line) : decide(line);
        ends_open_ = promises_more(line.text.back());
        exception_follows_ = line.marker.exception_follows;
        after_blank_ = paused_ = false;
        return {is_first ? Cut::no : cut, std::exchange(doubts_, Doubts::remain)};
    }

    /// Takes a line that is known to continue the message.
    Step follow_up() noexcept {
        const Cut cut = keep();
        return {cut, std::exchange(doubts_, Doubts::remain)};
    }

    /// Corrects the last line, because a margin has been found on it or has turned out to be none.
    void reread(Line line, const Setting& setting) noexcept {
        confirm_doubts();
        setting_ = setting;
        after_blank_ = line.kind == LineKind::blank;
        reconsider(line);
        if (lines_ == 1) open(line);
    }

    /// A trace has gone by unread, and the next line starts a record.
    void restart() noexcept {
        restarts_ = true;
        phase_ = Phase::frames;
    }

    /// For when the lines so far turn out to have had a margin, which is all that was learned from them.
    void forget_habits() noexcept { habits_ = {}; }
    [[nodiscard]] const Habits& habits() const noexcept { return habits_; }

    /// Whether the record has a header, as all have lately had.
    [[nodiscard]] bool is_settled() const noexcept { return head_.is_logged() && habits_.has_only_headers(); }

    /// Whether the record shows no sign of a trace.
    [[nodiscard]] bool is_in_message() const noexcept { return phase_ == Phase::message; }

    /// Whether the last line was a frame, or a line among frames that surely belongs to them.
    [[nodiscard]] bool is_among_frames() const noexcept {
        return phase_ == Phase::frames && doubted_ == 0 && !after_blank_ && !paused_ && !restarts_;
    }

    /// Whether a line that comes among frames is one more, which `next` need not see. This is nearly every line of a
    /// trace, and a few bytes decide it.
    [[nodiscard]] bool is_next_frame(std::string_view line) const noexcept {
        const char lead = at(line, 0);
        if (lead == '\t') return true;
        if (lead == ' ' && at(line, 1) == ' ') return !habits_.indents_headers();
        return !awaits_exception_ && !ends_with_frames_ && find_runtime<&Runtime::is_next_frame>(line) != nullptr;
    }

    /// The source has gone quiet, so each `maybe` is a cut. Only more of a trace can now continue the record.
    void pause() noexcept {
        confirm_doubts();
        paused_ = true;
    }

private:
    static constexpr ByteSet promises_more{":,({[\\"};  // at the end of a line
    static constexpr unsigned most_doubts = 48;
    static constexpr unsigned most_free_lines = 100;

    [[nodiscard]] bool owns_free_text() const noexcept {
        if (setting_.behind_header && head_.kind() != LineKind::header) return false;
        return habits_.owns_free_text(head_.kind(), setting_.stamped && !setting_.behind_header);
    }

    [[nodiscard]] bool is_troubled() const noexcept { return phase_ != Phase::message || head_.is_troubled(); }

    /// Corrects a line's kind by what is known of the stream and the record.
    void reconsider(Line& line) noexcept {
        if (line.kind == LineKind::indented) {
            if (habits_.learn_indented_header(line.text, head_.kind() == LineKind::blank)) {
                line.kind = LineKind::header;
            } else if (phase_ == Phase::message && is_stray_space(line.text)) {
                line.kind = LineKind::text;
            }
        } else if (line.kind == LineKind::weak_header) {
            if (is_quoted_header(line.text)) line.kind = LineKind::text;
        } else if (line.kind == LineKind::remark || line.kind == LineKind::closing) {
            if (!belongs_to_trace(line)) line.kind = LineKind::text;
        } else if (line.kind == LineKind::frame) {
            if (setting_.level && !is_blank(line.text[0]) && !ends_open_ && !is_troubled()) line.kind = LineKind::text;
        } else if (line.kind == LineKind::text && !in_prose_ && habits_.is_header(line.text)) {
            line.kind = LineKind::weak_header;
        }
    }

    /// Whether a remark is about this record. The shell's `Segmentation fault` is not about a Go trace above it.
    [[nodiscard]] bool belongs_to_trace(const Line& line) const noexcept {
        if (phase_ < Phase::frames) return stage_ != Stage::none;
        if (line.runtime == nullptr || runtime_ == nullptr) return !is_past_trace() || stage_ != Stage::none;
        if (line.kind == LineKind::closing && !in_prose_) return line.runtime == runtime_ || line.runtime == crashed_;
        return !is_past_trace() || line.runtime->ends_with_frames || stage_ != Stage::none;
    }

    /// A message that merely starts with a space, after another that promised nothing more.
    [[nodiscard]] bool is_stray_space(std::string_view text) const noexcept {
        if (opens_block(head_.text())) return false;
        if (setting_.stamped) return !head_.level() || (!head_.is_logged() && !ends_open_ && !head_.is_troubled());
        return head_.kind() == LineKind::text && lines_ == 1 && !ends_open_ && has_form(text, " a") &&
               !head_.is_troubled();
    }

    /// A line such as `ERROR: duplicate key` in the message of a record whose real header is of another kind.
    [[nodiscard]] bool is_quoted_header(std::string_view text) const noexcept {
        if (paused_ || setting_.behind_header || (awaits_exception_ && phase_ == Phase::frames)) return false;
        if (head_.kind() != LineKind::header && phase_ == Phase::message) return false;
        const std::optional<Level> level = read_header(text).level;
        if (level && (*level < Level::error || phase_ == Phase::frames || !head_.is_logged())) return false;
        if (head_.kind() == LineKind::header && lines_ == 1 && is_half_header(head_.text())) return false;
        if (level && head_.kind() != LineKind::header) return false;
        return !habits_.has_started_record(text) && is_troubled();
    }

    /// Whether the runtime prints nothing after its frames, so that even what would be part of another runtime's trace
    /// is some other writer's. It would be hidden if it were folded with a known trace.
    [[nodiscard]] bool is_past_trace() const noexcept { return phase_ == Phase::frames && ends_with_frames_; }

    Cut decide(const Line& line) noexcept {
        if (opens_trace(line.kind) && phase_ == Phase::message && lines_ == 1 && doubted_ == 0 && !ends_open_ &&
            habits_.stands_alone(line.text, head_.text())) {
            open(line);
            is_lone_ = false;  // Only by a guess, from which nothing is learned.
            return Cut::yes;
        }
        switch (line.kind) {
            case LineKind::header:
            case LineKind::structured:
                return open(line);
            case LineKind::weak_header:
                return on_weak_header(line);
            case LineKind::crash:
                return on_crash(line);
            case LineKind::traceback:
                return on_traceback(line);
            case LineKind::exception:
                return on_exception(line);
            case LineKind::caption:
                return on_caption(line);
            case LineKind::link:
                linked_ = true;
                awaits_exception_ = false;
                return join(Phase::announced);
            case LineKind::frame:
                return on_frame(line);
            case LineKind::closing:
                if (line.marker.closes_prose) in_prose_ = false;
                return join(phase_ == Phase::epilogue ? phase_ : Phase::frames);
            case LineKind::text:
                return on_text(line);
            default:
                if (awaits_signal()) return Cut::no;
                linked_ = false;
                return join(phase_);
        }
    }

    /// Whether a trace that begins here was logged with the record rather than printed after it.
    [[nodiscard]] bool expects_trace() const noexcept {
        if (phase_ != Phase::message) return true;
        if (paused_) return false;
        return ends_open_ || lines_ > 1 || (head_.is_logged() && !head_.level()) || head_.is_troubled();
    }

    Cut on_caption(const Line& line) noexcept {
        // Straight after frames, one that announces a death or opened this record is the next report's.
        if (is_among_frames() && (take(line.text, 11) == take(head_.text(), 11) || mentions(line.text, death_words)))
            return open(line);
        // A bare `Backtrace:` does not say of what, so the message above it must.
        const bool is_bare = line.runtime == nullptr && line.text.size() <= 16 && !paused_ &&
                             head_.kind() == LineKind::text && !head_.level();
        return is_bare || expects_trace() ? join(Phase::announced) : open(line);
    }

    Cut on_frame(const Line& line) noexcept {
        // An exception that nothing caught was not logged with the record before it.
        if (doubted_ != 0 && last_doubted_.kind() == LineKind::traceback &&
            ends_any(line.text, line.runtime->uncaught_frame))
            confirm_doubts();
        if (std::exchange(is_lone_, false)) habits_.note_lone_trace(head_.text(), follows_trace_);
        if (phase_ != Phase::frames) {
            ends_with_frames_ |= line.runtime->ends_with_frames;
            runtime_ = line.runtime;
        }
        linked_ = false;
        return join(Phase::frames);
    }

    Cut on_weak_header(const Line& line) noexcept {
        if (lines_ == 1 && head_.is_logged() && second_half_level(line.text) && is_half_header(head_.text())) {
            head_.assign({line.text, LineKind::header});
            return Cut::no;
        }
        return open(line);
    }

    Cut on_crash(const Line& line) noexcept {
        const Marker& crash = line.marker;
        if (boxed_ && crash.stage == Stage::border) {
            boxed_ = in_prose_ = false;
            stage_ = Stage::signal;
            return join(Phase::frames);
        }
        if (crash.is_fault && awaits_signal()) {
            confirm_doubts();
            stage_ = Stage::handler;
        }
        const Stage reached = stage_ == Stage::none && head_.level() == Level::fatal ? Stage::border : stage_;
        const bool follows = reached != Stage::none && crash.stage > reached &&
                             (!crash.is_fault || reached == Stage::handler) &&
                             (phase_ != Phase::frames || crash.stage >= Stage::giving_up) &&
                             (doubted_ == 0 || crash.stage != Stage::cause || reached == Stage::prelude);
        if (!follows) {
            const bool takes_blank = crash.after_blank && after_blank_ && !paused_;
            open(line);
            return takes_blank ? Cut::above : Cut::yes;
        }
        stage_ = crash.stage;
        in_prose_ = crash.opens_prose;
        return crash.precedes_signal ? announce_in_doubt(line) : join(Phase::announced);
    }

    /// A signal handler has spoken after an earlier report. Only the signal will tell whether this is the same death.
    [[nodiscard]] bool awaits_signal() const noexcept {
        return doubted_ != 0 && last_doubted_.kind() == LineKind::crash;
    }

    Cut on_traceback(const Line& line) noexcept {
        if (!setting_.same_call) confirm_doubts();
        const bool awaited = phase_ == Phase::message
                                 ? !paused_ && (ends_open_ || head_.is_troubled())
                                 : phase_ == Phase::announced && (linked_ || ends_open_ || head_.is_logged());
        const bool possible = phase_ == Phase::message && !paused_ && head_.is_logged() && !head_.level();
        if (!awaited && !possible) return open(line);
        awaits_exception_ = !is_blank(line.text[0]);
        phase_ = Phase::announced;
        return awaited ? keep() : doubt(line);
    }

    Cut on_exception(const Line& line) noexcept {
        if (awaits_exception_ && phase_ == Phase::frames) return end_traceback();
        // One that names the first line's frame again is the next report, and no cause of this one.
        if (phase_ == Phase::frames && doubted_ == 0 && !paused_ && line.marker.has_frame &&
            before(line.text, ": ") != before(head_.text(), ": "))
            return join(Phase::announced);
        if (phase_ == Phase::announced && (linked_ || (stage_ != Stage::none && !named_))) {
            named_ = true;
            return join(Phase::announced);
        }
        if (!setting_.same_call || phase_ != Phase::message) confirm_doubts();
        if (phase_ != Phase::message) {
            const bool owned =
                head_.is_logged() && owns_free_text() && !paused_ && (!habits_.is_mixed() || phase_ != Phase::frames);
            if (!owned) return open(line);
            return phase_ == Phase::frames && !exception_follows_ ? announce_in_doubt(line) : join(Phase::announced);
        }
        if (!expects_trace() || (!ends_open_ && !head_.is_troubled() && line.marker.has_frame)) return open(line);
        return head_.is_logged() ? join(Phase::announced) : announce_in_doubt(line);
    }

    Cut announce_in_doubt(const Line& line) noexcept {
        phase_ = Phase::announced;
        return doubt(line);
    }

    Cut end_traceback() noexcept {
        awaits_exception_ = false;
        return join(Phase::epilogue);
    }

    Cut on_text(const Line& line) noexcept {
        const std::string_view text = line.text;
        if (awaits_exception_ && phase_ == Phase::frames) return end_traceback();
        if (is_one_of(text[0], "})]") && (lines_ > 1 || ends_open_)) return join(phase_);
        if (is_symbol(text) && !is_past_trace() && (phase_ != Phase::message || head_.is_logged()))
            return owns_free_text() && doubted_ == 0 ? keep() : doubt(line);
        if (++free_lines_ > most_free_lines) {
            habits_.forget_headers();
            return open(line);
        }
        // Some crash reports are a block of lines that start with #.
        if (in_prose_ || (text[0] == '#' && head_.text() == "#")) return keep();
        if (text == "#") return open(line);
        if (phase_ == Phase::frames && doubted_ == 0 && is_rule(text)) return keep();
        if (!owns_free_text() && joins_as_unknown_frame(text)) return keep();
        if (paused_ || doubted_ == most_doubts) return open(line);
        if (setting_.same_call && phase_ == Phase::message) return doubt(line);
        if (ends_open_ && doubted_ == 0 && (phase_ == Phase::message ? owns_free_text() : phase_ != Phase::frames))
            return keep();

        const Cut cut = weigh_free_text(text);
        if (cut == Cut::yes) return open(line);
        if (habits_.is_mixed() && habits_.has_started_record(text)) return begin(line);
        return cut == Cut::maybe ? doubt(line) : keep();
    }

    /// Whether a stack in an unknown format starts or goes on with this line.
    bool joins_as_unknown_frame(std::string_view text) noexcept {
        if (runtime_ != nullptr || !may_be_frame(text)) return false;
        if (phase_ == Phase::frames) confirm_doubts();  // The text in doubt began the next report.
        const bool is_expected = ends_open_ || (!setting_.stamped && head_.is_troubled());
        if (phase_ == Phase::message && (!is_expected || may_be_frame(head_.text()))) return false;
        phase_ = Phase::frames;
        return true;
    }

    [[nodiscard]] Cut weigh_free_text(std::string_view text) const noexcept {
        const bool owned = owns_free_text() && doubted_ == 0;
        const bool stray = habits_.is_mixed() && is_sentence(text);
        switch (phase_) {
            case Phase::message:
                if (!owned || (habits_.is_mixed() && !head_.is_logged())) return Cut::yes;
                if ((lines_ > 1 && !stray) || head_.is_troubled() || is_half_header(head_.text())) return Cut::no;
                return is_sentence(text) || mentions(text, death_words) || (habits_.is_mixed() && !head_.level())
                           ? Cut::yes
                           : Cut::no;
            case Phase::announced:
                return owned && !stray ? Cut::no : Cut::maybe;
            case Phase::frames:
                if (!owned) return runtime_ == nullptr && stage_ != Stage::none ? Cut::maybe : Cut::yes;
                // An unknown crash handler may say more after its frames. A runtime does not, unless more follow.
                if (is_past_trace()) return Cut::maybe;
                if (!stray && head_.kind() == LineKind::text) return Cut::no;
                return is_one_of(text[0], "\"'[({") ? Cut::no : Cut::maybe;
            case Phase::epilogue:
                if (setting_.level && !setting_.same_call && !owned) return Cut::maybe;
        }
        return (owned && !stray) || (doubted_ == 0 && !is_sentence(text)) ? Cut::no : Cut::maybe;
    }

    /// The line belongs to the record, and so does everything before it.
    Cut join(Phase phase) noexcept {
        phase_ = phase;
        free_lines_ = 0;
        return keep();
    }

    Cut keep() noexcept {
        if (doubted_ != 0) doubts_ = Doubts::dismissed;
        doubted_ = 0;
        lines_ = 2;
        return Cut::no;
    }

    Cut doubt(const Line& line) noexcept {
        if (doubted_ == most_doubts) return open(line);
        ++doubted_;
        last_doubted_.assign(line, setting_.level);
        return Cut::maybe;
    }

    /// The lines in doubt were records of their own, so the last of them is now the open record.
    void confirm_doubts() noexcept {
        if (doubted_ != 0) open({last_doubted_.text(), last_doubted_.kind()});
    }

    /// Starts a record, and learns from its first line.
    Cut open(const Line& line) noexcept {
        begin(line);
        if (!setting_.behind_header) habits_.learn(head_);
        return Cut::yes;
    }

    Cut begin(const Line& line) noexcept {
        habits_.count_record();
        if (doubted_ != 0) {
            doubts_ = Doubts::confirmed;
            if (last_doubted_.kind() == LineKind::text) habits_.note_bare_message();
        }
        follows_trace_ = phase_ >= Phase::frames || head_.kind() == LineKind::blank;
        is_lone_ = opens_trace(line.kind);
        head_.assign(line, setting_.level);
        phase_ = opening_phase(line.kind);
        stage_ = line.marker.stage;
        in_prose_ = line.marker.opens_prose;
        boxed_ = line.marker.boxed;
        awaits_exception_ = line.kind == LineKind::traceback && !is_blank(line.text[0]);
        linked_ = named_ = ends_with_frames_ = false;
        runtime_ = line.kind == LineKind::frame ? line.runtime : nullptr;
        crashed_ = line.runtime;
        lines_ = 1;
        doubted_ = free_lines_ = 0;
        return Cut::yes;
    }

    Habits habits_;

    // The open record.
    Head head_;
    Head last_doubted_;
    const Runtime* runtime_ = nullptr;  // of the latest stack
    const Runtime* crashed_ = nullptr;  // of the first line
    Phase phase_ = Phase::message;
    Stage stage_ = Stage::none;
    unsigned lines_ = 0;             // 1, or 2 for any more
    unsigned doubted_ = 0;           // cuts in doubt
    unsigned free_lines_ = 0;        // lines of free text in a row
    bool in_prose_ = false;          // see `Marker::opens_prose`
    bool boxed_ = false;             // opened by a border, and will be closed by one
    bool awaits_exception_ = false;  // the first unindented line after the frames names the exception
    bool linked_ = false;            // a link has promised another trace
    bool named_ = false;             // a crash has named its exception
    bool ends_with_frames_ = false;  // see `is_past_trace`
    bool is_lone_ = false;           // opened by a trace, whose first frame is still to come
    bool follows_trace_ = false;     // the record before it ended in one

    // The last line.
    Doubts doubts_ = Doubts::remain;
    Setting setting_;
    bool ends_open_ = false;
    bool after_blank_ = false;
    bool exception_follows_ = false;
    bool paused_ = false;
    bool restarts_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
