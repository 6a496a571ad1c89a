#pragma once

#include <stormfold/detail/stream/journal.hpp>
#include <stormfold/detail/stream/margin.hpp>
#include <stormfold/detail/stream/sink_ref.hpp>

#include <cstdint>
#include <string>
#include <string_view>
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
    bool continued = false;
    /// A line after the first may have a margin.
    bool has_margin = false;
    /// Of the first piece, if this is a later one.
    std::uint64_t first_line = 0;
    bool may_continue = false;

    [[nodiscard]] std::uint64_t record_line() const noexcept { return continued ? first_line : begin.line; }
};

/// What all the sources of one stream share.
struct Context {
    AssemblerOptions options;
    std::string storage{};  ///< The text of the last record that had a margin, or was decoded.
};

/// A record's lines without the blank ones around them, and without the last line end.
inline std::string_view without_blank_lines(std::string_view text) noexcept {
    const auto is_empty_space = [](char c) { return c == '\n' || c == '\r' || is_blank(c); };
    text = without_bom(text);
    std::size_t begin = 0;
    for (std::size_t i = 0; i < text.size() && is_empty_space(text[i]); ++i) {
        if (text[i] == '\n') begin = i + 1;
    }
    text.remove_prefix(begin);
    for (std::size_t i = text.size(); i != 0 && is_empty_space(text[i - 1]); --i) {
        if (!is_blank(text[i - 1])) text = take(text, i - 1);
    }
    return text;
}

/// Fills in `text` and `level` from a record's unwrapped lines.
inline void set_text(AssembledRecord& record, std::string_view lines, bool has_margin, Context& context) {
    const std::string_view text = record.text = without_blank_lines(lines);
    if (record.continued || record.oddity == Oddity::binary) return;
    if (const auto level = level_of_record(text)) record.level = level;
    if (record.oddity != Oddity::none) return;
    if (has_margin) record.text = without_margin(text, context.storage);
    decode_journal_message(record, context.storage);
}

/// Turns the lines of one source into extents. It holds no text: its owner does, and is given each `Extent` through
/// `deliver`, in order and without gaps.
class Cutter {
public:
    /// Takes the line between two positions. `text` has no wrapper and no line end.
    void add(std::string_view text, bool stamped, const Position& begin, const Position& end, Context& context,
             auto&& deliver) {
        const AssemblerOptions& options = context.options;
        Step step;
        if (options.starts_record) {
            step.cut = options.starts_record(without_bom(text)) ? Cut::yes : Cut::no;
        } else if (!is_next_frame(text)) {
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
        extend(end, options.max_record_bytes, deliver);
    }

    /// Takes bytes that belong to the open record, whatever they hold.
    void add_rest(const Position& begin, const Position& end, std::size_t max_bytes, auto&& deliver) {
        if (is_empty()) open_.begin = begin;
        extend(end, max_bytes, deliver);
    }

    /// Takes back the lines from `position` on, which came through `add_rest`, so that they can be added again.
    void rewind(const Position& position) noexcept { open_.end = position; }

    /// Ends the open record, whose lines came through `add_rest`. The next line starts another. `only_line` is empty
    /// for a trace.
    void end_unread(std::string_view only_line, auto&& deliver) {
        if (only_line.empty()) {
            reader_.restart();
        } else {
            reader_.skip_header(only_line);
        }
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

    [[nodiscard]] bool is_next_frame(std::string_view text) const noexcept {
        return boundary().is_among_frames() && boundary().is_next_frame(text);
    }
    [[nodiscard]] const Boundary& boundary() const noexcept { return reader_.boundary(); }
    [[nodiscard]] const MarginReader& reader() const noexcept { return reader_; }
    /// Whether the last line started a record, and its layout lets indented lines be taken for frames unread.
    [[nodiscard]] bool has_just_started() const noexcept {
        return open_.begin.bytes == last_line_.bytes && !is_empty() && !open_.continued && !reader_.has_margin() &&
               !boundary().habits().indents_headers();
    }
    [[nodiscard]] bool is_empty() const noexcept { return open_.begin.bytes == open_.end.bytes; }
    [[nodiscard]] bool has_doubts() const noexcept { return !doubts_.empty(); }
    [[nodiscard]] const Extent& open() const noexcept { return open_; }

private:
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
        Extent done = open_;
        done.end = position;
        done.has_margin = last_margin_ > open_.begin.bytes;
        open_.begin = done.end;
        open_.oddity = Oddity::none;
        open_.continued = false;
        if (done.begin.bytes != done.end.bytes) deliver(done);
    }

    void give_up(auto& deliver) {
        Extent piece = open_;
        piece.has_margin = last_margin_ > open_.begin.bytes;
        piece.may_continue = true;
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
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
