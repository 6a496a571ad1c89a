#pragma once

#include <stormfold/detail/stream/cutter.hpp>
#include <stormfold/detail/stream/frame_run.hpp>
#include <stormfold/detail/stream/known_records.hpp>
#include <stormfold/detail/stream/sources.hpp>
#include <stormfold/detail/stream/wrapper.hpp>
#include <stormfold/detail/time/reader.hpp>
#include <stormfold/stream/assembler.hpp>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI {
namespace detail::stream {

/// What an `Assembler` holds and does. It cuts the input into lines, and gives each to `bare_` or to `sources_`.
/// Those of `bare_` are not even split while they fit the outlines of `known_`.
class Assembly {
public:
    explicit Assembly(AssemblerOptions options) : context_{std::move(options)} {
        if (context_.options.read_time) times.emplace(*context_.options.read_time);
    }

    std::optional<timestamps::TimeReader> times;

    void feed(std::string_view chunk, const SinkRef& sink) {
        chunk_ = chunk;
        // A line longer than a record may be is taken in fragments of a fixed size, so that chunks make no difference.
        const std::size_t fragment = (std::min)(context_.options.max_record_bytes, SIZE_MAX - 1) + 1;
        for (std::size_t i = 0; i < chunk.size();) {
            const auto begun = static_cast<std::size_t>(chunk_at_ + i - next_.bytes);
            if (begun == 0 && !mid_line_ && !wrapped_) {
                i += bare_.match() ? take_known(drop(chunk, i), sink) : skip_frames(drop(chunk, i), sink);
            }
            const std::string_view rest = take(drop(chunk, i), fragment - begun);
            const std::size_t newline = rest.find('\n');
            i += newline == npos ? rest.size() : newline + 1;
            if (newline != npos || begun + rest.size() == fragment) take_line(chunk_at_ + i, sink);
        }
        carry_over();
    }

    void flush(const SinkRef& sink) { give_up(UINT64_MAX, sink); }
    void flush_stale(const SinkRef& sink) { give_up(std::exchange(last_stale_check_, next_.line - 1), sink); }

    void finish(const SinkRef& sink) {
        if (next_.bytes != chunk_at_) take_line(chunk_at_, sink);
        sources_.finish(context_, sink);
        give_up(UINT64_MAX, sink);
        *this = Assembly{std::move(context_.options)};
    }

    [[nodiscard]] bool pending() const noexcept { return !bare_.is_empty() || sources_.pending(); }
    [[nodiscard]] std::uint64_t crowded_out() const noexcept { return sources_.crowded_out(); }

private:
    // The bytes that `bare_` has not cut off yet are the end of `carry_` followed by the start of `chunk_`. Bytes move
    // from the chunk to the carry only when a record or a line spans both, and when the chunk is about to die.

    [[nodiscard]] std::size_t offset(std::uint64_t position) const noexcept {
        return static_cast<std::size_t>(position - carry_at_);
    }

    /// The input between two positions, in one piece.
    std::string_view view(std::uint64_t begin, std::uint64_t end) {
        if (begin >= chunk_at_) return {chunk_.data() + (begin - chunk_at_), static_cast<std::size_t>(end - begin)};
        const std::uint64_t carried = carry_at_ + carry_.size();
        if (end > carried)
            carry_.append(chunk_, static_cast<std::size_t>(carried - chunk_at_),
                          static_cast<std::size_t>(end - carried));
        return {carry_.data() + offset(begin), static_cast<std::size_t>(end - begin)};
    }

    /// Keeps what is still needed of the chunk.
    void carry_over() {
        const std::uint64_t needed = bare_.is_empty() ? next_.bytes : bare_.open().begin.bytes;
        const std::uint64_t end = chunk_at_ + chunk_.size();
        if (needed >= chunk_at_) {
            carry_.assign(view(needed, end));
        } else {
            view(needed, end);
            carry_.erase(0, offset(needed));
        }
        carry_at_ = needed;
        chunk_at_ = end;
        chunk_ = {};
    }

    struct Emitter {
        Assembly& assembly;
        const SinkRef& sink;

        void operator()(const Extent& extent) const {
            AssembledRecord& record = assembly.record_;
            record.bytes = assembly.view(extent.begin.bytes, extent.end.bytes);
            record.line = extent.begin.line;
            record.level.reset();
            record.oddity = extent.oddity;
            record.continued = extent.continued;
            record.record_line = extent.record_line();
            record.may_continue = extent.may_continue;
            set_text(record, record.bytes, extent.has_margin, assembly.known_.traits(extent.match), assembly.context_);
            if (extent.is_unknown() && !assembly.context_.options.starts_record)
                assembly.known_.learn(record.bytes, extent.has_margin, assembly.bare_.reader());
            sink(record);
        }
    };

    /// The start of `text` that the open record has room for.
    [[nodiscard]] Text within_limit(Text text) const noexcept {
        const auto size = static_cast<std::size_t>(next_.bytes - bare_.open().begin.bytes);
        return take(text, context_.options.max_record_bytes - size);
    }

    /// Moves past the next lines, and returns where they start.
    Position pass(const Run& run) noexcept {
        return std::exchange(next_, {.bytes = next_.bytes + run.bytes, .line = next_.line + run.lines});
    }

    /// Takes the lines at the start of `text` that fit outlines, and returns their size.
    [[STORMFOLD_FLATTEN, STORMFOLD_NOINLINE]] std::size_t take_known(Text text, const SinkRef& sink) {
        for (Text rest = text;;) {
            const Match& open = bare_.match();
            if (const std::size_t blank = rest.starts_with("\r\n") ? 2 : 1;
                open.is_whole() && at(within_limit(rest), blank - 1) == '\n') {
                const Position begin = pass({blank, 1});
                bare_.add_blank(begin, next_);
                rest.remove_prefix(blank);
                continue;
            }
            // A fit has taken all the frames that follow it, and one after a blank line is for the rules to place.
            const bool follows_fit = rest.size() != text.size();
            const bool is_closed = open.is_whole() && (follows_fit || bare_.is_after_blank());
            // The next record may take that blank line.
            const std::size_t limit = context_.options.max_record_bytes;
            const Text ahead =
                take(rest, bare_.is_after_blank() ? limit - (std::min)(limit, Text{"\r\n"}.size()) : limit);
            const Fit fit = known_.next(open, ahead, is_closed ? 0 : within_limit(rest).size());
            if (!fit) return text.size() - rest.size();
            const Position begin = pass(fit.run);
            bare_.add_known(fit, false, begin, next_, Emitter{*this, sink});
            rest.remove_prefix(fit.run.bytes);
        }
    }

    /// Takes a whole line if it fits an outline, which need not be the one that the open record has fitted so far.
    bool take_known_line(Text line, const SinkRef& sink) {
        if (take_known(line, sink) != 0) return true;
        if (within_limit(line).size() < line.size()) return false;
        const Text lines = view(bare_.open().begin.bytes, next_.bytes + line.size());
        const Fit fit{.run = {line.size(), 1},
                      .match = known_.switch_outline(bare_.match(), drop(lines, skip<is_line_end>(lines)))};
        if (!fit.match) return false;
        const Position begin = pass(fit.run);
        bare_.add_known(fit, false, begin, next_, Emitter{*this, sink});
        return true;
    }

    void catch_up(const SinkRef& sink) {
        if (const auto& unread = bare_.unread())
            bare_.catch_up(view(unread->begin.bytes, bare_.open().end.bytes), context_, Emitter{*this, sink});
    }

    /// Adds to the open record the lines at the start of `text` that plainly continue it, and returns their size.
    std::size_t skip_frames(Text text, const SinkRef& sink) {
        const Boundary& boundary = bare_.boundary();
        if (!boundary.is_among_frames() || bare_.is_empty()) return 0;
        const Run run = frame_run(within_limit(text), boundary.next_frame());
        if (run.lines == 0) return 0;
        const Position begin = pass(run);
        bare_.add_rest(begin, next_, context_.options.max_record_bytes, Emitter{*this, sink});
        return run.bytes;
    }

    /// Takes the line, or the fragment of one, that ends at `end`.
    void take_line(std::uint64_t end, const SinkRef& sink) {
        const Position begin = next_;
        if (bare_.match() && take_known_line(view(begin.bytes, end), sink)) return;
        catch_up(sink);
        const std::string_view bytes = view(begin.bytes, end);
        const bool complete = bytes.ends_with('\n');
        const bool is_rest = std::exchange(mid_line_, !complete);
        const Emitter deliver{*this, sink};
        const Position after{.bytes = end, .line = begin.line + (complete ? 1 : 0)};
        next_ = after;
        if (is_rest) {
            bare_.add_rest(begin, after, 0, deliver);
            return;
        }

        const std::string_view text = without_line_end(bytes);
        const bool binary = bytes.find('\0') != npos;
        const bool may_be_wrapped =
            !binary && bytes.size() <= context_.options.max_record_bytes &&
            (wrapped_ || ((!is_blank(bytes[0]) || is_digit(at(bytes, 1))) && !bare_.boundary().is_next_frame(text)));
        if (may_be_wrapped && take_wrapped(without_bom(text), begin, sink)) return;
        if (!complete) sources_.finish(context_, sink);  // Nothing can be written after a line with no end.
        if (std::exchange(wrapped_, false)) sources_.flush(UINT64_MAX, context_, sink);
        if (binary) {
            bare_.add_odd(Oddity::binary, begin, after, deliver);
        } else {
            bare_.add(bytes, false, begin, after, known_, context_, deliver);
            // Once headers may be indented, the outlines would take them for frames.
            const bool spaces_mean_frame = bare_.boundary().next_frame().may_start_with_spaces;
            if (std::exchange(spaces_mean_frame_, spaces_mean_frame) != spaces_mean_frame) forget_outlines();
        }
    }

    bool take_wrapped(std::string_view text, const Position& begin, const SinkRef& sink) {
        // The last thing that `docker compose up` says for itself.
        if (Cursor{text}.take("Attaching to ")) expect_wrappers();
        auto wrapped = unwrap(text, expects_wrappers_ || begin.line == 1);
        if (!wrapped && bare_.reader().is_shared()) {
            plain_line_.resize(text.size());
            wrapped = bare_.reader().unwrap(
                {plain_line_.data(), copy_without_colours(text, plain_line_.data(), text.size())});
        }
        if (!wrapped)
            return wrapped_ && sources_.adopt(text, view(begin.bytes, next_.bytes), begin.line, context_, sink);
        if (!std::exchange(wrapped_, true)) bare_.close(Emitter{*this, sink});
        expect_wrappers();
        sources_.add(*wrapped, view(begin.bytes, next_.bytes), begin.line, context_, sink);
        return true;
    }

    /// Lines that were bare so far may now be read as wrapped, so their outlines go.
    void expect_wrappers() {
        if (!std::exchange(expects_wrappers_, true)) forget_outlines();
    }

    void forget_outlines() {
        known_ = {};
        bare_.forget_match();
    }

    void give_up(std::uint64_t quiet_since, const SinkRef& sink) {
        if (next_.line - 1 <= quiet_since) {
            catch_up(sink);
            bare_.flush(Emitter{*this, sink});
        }
        sources_.flush(quiet_since, context_, sink);
    }

    Context context_;
    Cutter bare_;      // lines without a wrapper
    Sources sources_;  // lines with one; at most one of the two holds a whole line
    KnownRecords known_;
    AssembledRecord record_;  // The last of `bare_`. Clearing a new one for each is slow.

    std::string plain_line_;  // The last line behind a shared margin, without its colour codes.
    std::string carry_;
    std::string_view chunk_;
    std::uint64_t carry_at_ = 0;
    std::uint64_t chunk_at_ = 0;
    Position next_{.line = 1};  // the start of the first line not yet taken
    std::uint64_t last_stale_check_ = 0;
    bool mid_line_ = false;  // fragments of the line being read have been taken
    bool wrapped_ = false;   // the last line went to `sources_`
    bool expects_wrappers_ = false;
    bool spaces_mean_frame_ = true;  // `NextFrame::may_start_with_spaces`, as the outlines have it
};

}  // namespace detail::stream

STORMFOLD_DETAIL_ENTRY Assembler::Assembler() noexcept = default;
STORMFOLD_DETAIL_ENTRY Assembler::Assembler(AssemblerOptions options)
    : assembly_{std::make_unique<Assembly>(std::move(options))} {}
STORMFOLD_DETAIL_ENTRY Assembler::Assembler(const Assembler& other)
    : assembly_{other.assembly_ ? std::make_unique<Assembly>(*other.assembly_) : nullptr} {}
STORMFOLD_DETAIL_ENTRY Assembler::Assembler(Assembler&& other) noexcept = default;
STORMFOLD_DETAIL_ENTRY Assembler::~Assembler() = default;

STORMFOLD_DETAIL_ENTRY Assembler& Assembler::operator=(Assembler other) noexcept {
    assembly_.swap(other.assembly_);
    return *this;
}

STORMFOLD_DETAIL_ENTRY bool Assembler::pending() const noexcept { return assembly_ && assembly_->pending(); }

STORMFOLD_DETAIL_ENTRY std::uint64_t Assembler::crowded_out() const noexcept {
    return assembly_ ? assembly_->crowded_out() : 0;
}

STORMFOLD_DETAIL_ENTRY void Assembler::run(Action action, std::string_view bytes, const detail::stream::SinkRef& sink) {
    if (!assembly_) assembly_ = std::make_unique<Assembly>(AssemblerOptions{});
    auto add_time = [&](AssembledRecord record) {
        record.time = assembly_->times->read(record);
        sink(record);
    };
    const detail::stream::SinkRef out = assembly_->times ? detail::stream::SinkRef{&add_time} : sink;
    if (action == Action::feed) assembly_->feed(bytes, out);
    if (action == Action::flush) assembly_->flush(out);
    if (action == Action::flush_stale) assembly_->flush_stale(out);
    if (action == Action::finish) assembly_->finish(out);
}

}  // namespace stormfold::inline STORMFOLD_ABI
