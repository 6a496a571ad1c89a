#pragma once

#include <stormfold/detail/stream/journal.hpp>
#include <stormfold/detail/stream/known_records.hpp>
#include <stormfold/detail/stream/margin.hpp>
#include <stormfold/detail/stream/sink_ref.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// A place between two lines of one source, counted from the start of that source.
struct Position {
    std::uint64_t bytes = 0;
    std::uint64_t text = 0;
    /// The number, in the whole input, of the line that follows.
    std::uint64_t line = 0;
};

/// A record, or a piece of one, by its place.
struct Extent {
    Position begin{};
    Position end{};
    Oddity oddity = Oddity::none;
    /// Of the first piece, if this is a later one.
    std::uint64_t first_line = 0;
    bool continued = false;
    /// A line after the first may have a margin.
    bool has_margin = false;
    bool may_continue = false;
    Match match{};

    /// Whether it is a whole record that no outline fits.
    [[nodiscard]] bool is_unknown() const noexcept {
        return !match.is_whole() && !continued && !may_continue && oddity == Oddity::none;
    }
    [[nodiscard]] std::uint64_t record_line() const noexcept { return continued ? first_line : begin.line; }
};

/// What all the sources of one stream share.
struct Context {
    AssemblerOptions options;
    std::string storage{};  ///< The text of the last record that had a margin, or was decoded.
};

/// Fills in `text`, `level` and `is_headerless` from a record's unwrapped lines. `traits` spare reading them.
inline void set_text(AssembledRecord& record, std::string_view lines, bool has_margin, const Traits* traits,
                     Context& context) {
    const std::string_view text = record.text = without_blank_lines(lines);
    record.is_headerless = false;
    if (record.continued || record.oddity == Oddity::binary) return;
    const Opening opening = traits != nullptr ? traits->opening : read_opening(text);
    if (opening.level) record.level = opening.level;
    if (record.oddity != Oddity::none) return;
    record.is_headerless = !opening.has_header && !record.level && !context.options.starts_record;
    if (traits != nullptr ? traits->has_margin : has_margin) record.text = without_margin(text, context.storage);
    if (traits == nullptr || traits->may_be_journal) decode_journal_message(record, context.storage);
}

/// Turns the lines of one source into extents. It holds no text: its owner does, and is given each `Extent` through
/// `deliver`, in order and without gaps.
///
/// Lines that fit an outline are taken unread, by `add_known`. The owner must call `catch_up` before anything else
/// that takes a line or gives up a record.
class Cutter {
public:
    /// The last lines of the open record, which the rules have not read.
    struct Unread {
        Unread(const Position& first, bool is_start, bool is_stamped) noexcept
            : begin{first}, starts_record{is_start}, stamped{is_stamped} {}

        Position begin;
        bool starts_record;
        bool stamped;
    };

    /// Has the rules read the line between two positions. `line` has its line end, but no wrapper.
    void add(Text line, bool stamped, const Position& begin, const Position& end, KnownRecords& known,
             const Context& context, auto&& deliver) {
        const Match above = match_.is_whole() ? match_ : Match{};
        const Match below = boundary().is_next_frame(without_line_end(line)) ? Match{} : known.find(line).match;
        const bool is_blank_line = without_line_end(line).empty();
        const Cut cut = read(line, stamped, begin, end, context, deliver);
        known.note_cut(above, below, cut, std::exchange(is_after_blank_, is_blank_line));
        if (open_.continued || reader_.is_shared()) return;
        if (cut == Cut::yes || cut == Cut::above) match_ = below;
        if (is_blank_line && cut == Cut::no) match_ = above;
    }

    /// Takes the lines of a fit.
    void add_known(const Fit& fit, bool stamped, const Position& begin, const Position& end, auto&& deliver) {
        if (is_empty()) open_.begin = open_.end = begin;
        if (fit.cut != Cut::no) {
            cut(fit.cut == Cut::above && is_after_blank_ ? last_line_ : begin, deliver);
            if (unread_ && unread_->starts_record) ++unread_records_;
            if (!fit.has_header) may_be_mixed_ = true;
        }
        if (fit.cut != Cut::no || !unread_) unread_.emplace(begin, fit.cut != Cut::no, stamped);
        match_ = fit.match;
        is_after_blank_ = false;
        open_.end = end;
    }

    /// Takes an empty line after a record that fits an outline from end to end.
    void add_blank(const Position& begin, const Position& end) noexcept {
        if (!unread_) unread_.emplace(begin, false, false);
        is_after_blank_ = true;
        last_line_ = begin;
        open_.end = end;
    }

    [[nodiscard]] const std::optional<Unread>& unread() const noexcept { return unread_; }
    [[nodiscard]] const Match& match() const noexcept { return match_; }
    [[nodiscard]] bool is_after_blank() const noexcept { return is_after_blank_; }
    void forget_match() noexcept { match_ = {}; }

    /// Has the rules read `lines`, which are the `unread` ones. If there are several, they have no wrapper.
    [[STORMFOLD_NOINLINE]] void catch_up(Text lines, const Context& context, auto&& deliver) {
        const Unread unread = *std::exchange(unread_, std::nullopt);
        Position next = unread.begin;
        const Extent whole = open_;
        const Match match = std::exchange(match_, {});
        const std::size_t records = std::exchange(unread_records_, 0);
        if (unread.starts_record) reader_.restart(std::exchange(may_be_mixed_, false) ? 0 : records);
        open_.end = next;
        while (!lines.empty()) {
            const Text line = take(lines, lines.find('\n') + 1);
            lines.remove_prefix(line.size());
            const Position begin = next;
            next = lines.empty() ? whole.end : Position{.bytes = begin.bytes + line.size(), .line = begin.line + 1};
            read(line, unread.stamped, begin, next, context, deliver);
        }
        if (open_.begin.bytes == whole.begin.bytes && !has_doubts()) match_ = match;
    }

    /// Takes bytes that belong to the open record, whatever they hold.
    void add_rest(const Position& begin, const Position& end, std::size_t max_bytes, auto&& deliver) {
        if (is_empty()) open_.begin = begin;
        match_ = {};
        extend(end, max_bytes, deliver);
    }

    /// Ends the open record, which fits an outline from end to end, without reading it.
    void close_known(auto&& deliver) {
        unread_.reset();
        cut(open_.end, deliver);
    }

    /// Takes a line that is a record of its own and is not to be checked.
    void add_odd(Oddity oddity, const Position& begin, const Position& end, auto&& deliver) {
        close(deliver);
        open_ = {begin, end, oddity};
        give_up(deliver);
    }

    /// Has the first record of a new cutter, which starts at `line`, come as the rest of one.
    void assume_lost_start(std::uint64_t line) noexcept {
        open_.continued = true;
        open_.first_line = line;
    }

    /// Gives up all that is held. More of the same trace may still follow, as a continued record.
    void flush(auto&& deliver) {
        if (is_empty()) return;
        reader_.pause();
        confirm_doubts(deliver);
        give_up(deliver);
    }

    /// The same when the source has not gone quiet, so that the next line is read as it would have been. Lines in doubt
    /// have to be decided now.
    void spill(auto&& deliver) {
        if (has_doubts()) flush(deliver);
        if (!is_empty()) give_up(deliver);
    }

    /// Gives up all that is held, as complete.
    void close(auto&& deliver) {
        flush(deliver);
        cut(open_.end, deliver);
    }

    [[nodiscard]] const Boundary& boundary() const noexcept { return reader_.boundary(); }
    [[nodiscard]] const MarginReader& reader() const noexcept { return reader_; }
    [[nodiscard]] bool is_empty() const noexcept { return open_.begin.bytes == open_.end.bytes; }
    [[nodiscard]] bool has_doubts() const noexcept { return !doubts_.empty(); }
    [[nodiscard]] const Extent& open() const noexcept { return open_; }

private:
    Cut read(Text line, bool stamped, const Position& begin, const Position& end, const Context& context,
             auto& deliver) {
        const AssemblerOptions& options = context.options;
        const Text text = without_line_end(line);
        Step step;
        if (options.starts_record) {
            step.cut = options.starts_record(without_bom(text)) ? Cut::yes : Cut::no;
        } else if (!boundary().is_next_frame(text)) {
            step = reader_.next(text, stamped);
        }
        if (is_empty()) open_.begin = open_.end = begin;
        if (open_.oddity == Oddity::binary) cut(begin, deliver);
        if (step.doubts == Doubts::dismissed) doubts_.clear();
        if (step.doubts == Doubts::confirmed) confirm_doubts(deliver);
        if (step.cut == Cut::above && last_line_.bytes >= open_.begin.bytes) {
            cut(last_line_, deliver);
        } else if (step.cut == Cut::maybe) {
            doubts_.push_back(begin);
        } else if (step.cut != Cut::no) {
            cut(begin, deliver);
        }
        last_line_ = begin;
        if (reader_.has_margin()) last_margin_ = begin.bytes;
        match_ = {};
        extend(end, options.max_record_bytes, deliver);
        return step.cut;
    }

    void extend(const Position& end, std::size_t max_bytes, auto& deliver) {
        open_.end = end;
        if (size() <= max_bytes) return;
        if (!doubts_.empty()) {
            reader_.pause();
            confirm_doubts(deliver);
            if (size() <= max_bytes) return;
        }
        if (open_.oddity == Oddity::none) open_.oddity = Oddity::oversized;
        give_up(deliver);
    }

    [[nodiscard]] std::uint64_t size() const noexcept { return open_.end.bytes - open_.begin.bytes; }

    void confirm_doubts(auto& deliver) {
        for (const Position& position : doubts_) cut(position, deliver);
        doubts_.clear();
    }

    void cut(const Position& position, auto& deliver) {
        const Extent done{.begin = open_.begin,
                          .end = position,
                          .oddity = std::exchange(open_.oddity, Oddity::none),
                          .first_line = open_.first_line,
                          .continued = std::exchange(open_.continued, false),
                          .has_margin = last_margin_ > open_.begin.bytes,
                          .match = std::exchange(match_, {})};
        open_.begin = done.end;
        if (done.begin.bytes != done.end.bytes) deliver(done);
    }

    void give_up(auto& deliver) {
        Extent piece = open_;
        piece.has_margin = last_margin_ > open_.begin.bytes;
        piece.may_continue = true;
        match_ = {};
        open_.begin = open_.end;
        open_.continued = true;
        open_.first_line = piece.record_line();
        deliver(piece);
    }

    MarginReader reader_;
    Extent open_;
    Position last_line_;
    std::uint64_t last_margin_ = 0;  // the start of the last line that had one
    std::vector<Position> doubts_;
    Match match_;
    std::optional<Unread> unread_;
    std::size_t unread_records_ = 0;  // whole ones, since the rules last read a line
    bool may_be_mixed_ = false;  // One had no header, so the others must not make the rules forget that some have none.
    bool is_after_blank_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
