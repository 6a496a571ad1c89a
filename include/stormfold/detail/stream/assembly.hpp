#pragma once

#include <stormfold/detail/stream/cutter.hpp>
#include <stormfold/detail/stream/frame_run.hpp>
#include <stormfold/detail/stream/known_traces.hpp>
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
/// Those of `bare_` are not read while `known_` can follow them.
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
        std::size_t nul = chunk.find('\0');
        for (std::size_t i = 0; i < chunk.size();) {
            const auto begun = static_cast<std::size_t>(chunk_at_ + i - next_.bytes);
            if (begun == 0 && !mid_line_ && !wrapped_) i = skip_frames(i, (std::min)(nul, chunk.size()), sink);
            const std::string_view rest = chunk.substr(i, fragment - begun);
            const std::size_t newline = rest.find('\n');
            i += newline == npos ? rest.size() : newline + 1;
            if (nul < i) {
                has_nul_ = true;
                nul = chunk.find('\0', i);
            }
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
        std::optional<KnownTraces::KnownLevel> known{};  // Set for a trace that was not read.

        void operator()(const Extent& extent) const {
            AssembledRecord record{.bytes = assembly.view(extent.begin.bytes, extent.end.bytes),
                                   .line = extent.begin.line,
                                   .oddity = extent.oddity,
                                   .continued = extent.continued,
                                   .record_line = extent.record_line(),
                                   .may_continue = extent.may_continue};
            if (known && known->is_known) {
                record.text = without_blank_lines(record.bytes);
                record.level = known->level;
            } else {
                set_text(record, record.bytes, extent.has_margin, assembly.context_);
            }
            if (!known && !extent.continued && !extent.has_margin && extent.oddity == Oddity::none &&
                !assembly.context_.options.starts_record)
                assembly.known_.learn(record.bytes, extent.begin.bytes);
            sink(record);
        }
    };

    /// Adds to the open record the lines from `i` on that plainly continue it, and returns the index after them.
    std::size_t skip_frames(std::size_t i, std::size_t limit, const SinkRef& sink) {
        const Boundary& boundary = bare_.boundary();
        if (!known_.is_following() && (!boundary.is_among_frames() || bare_.is_empty())) return i;
        const auto size = static_cast<std::size_t>(next_.bytes - bare_.open().begin.bytes);
        const std::string_view text = chunk_.substr(i, (std::min)(limit - i, context_.options.max_record_bytes - size));
        const Run run = known_.is_following()
                            ? known_.skip_frames(text)
                            : frame_run(text, [&](Text line) { return boundary.is_next_frame(line); });
        if (run.lines == 0) return i;
        const Position begin = std::exchange(next_, {.bytes = next_.bytes + run.bytes, .line = next_.line + run.lines});
        bare_.add_rest(begin, next_, context_.options.max_record_bytes, Emitter{*this, sink});
        return i + run.bytes;
    }

    /// Takes the line, or the fragment of one, that ends at `end`.
    void take_line(std::uint64_t end, const SinkRef& sink) {
        const Position begin = next_;
        const std::string_view bytes = view(begin.bytes, end);
        const bool complete = bytes.ends_with('\n');
        const bool binary = std::exchange(has_nul_, false);
        const bool is_rest = std::exchange(mid_line_, !complete);
        const Emitter deliver{*this, sink};
        const Position after{.bytes = end, .line = begin.line + (complete ? 1 : 0)};
        next_ = after;
        if (is_rest) {
            bare_.add_rest(begin, after, 0, deliver);
            return;
        }

        const std::string_view text = without_line_end(bytes);
        if (known_.is_following()) {
            const bool is_ordinary =
                complete && !binary && end - bare_.open().begin.bytes <= context_.options.max_record_bytes;
            if (is_ordinary && follow(text, begin, sink)) return;
            catch_up(begin, sink);
        }
        const bool may_be_wrapped =
            !binary && bytes.size() <= context_.options.max_record_bytes &&
            (wrapped_ || ((!is_blank(bytes[0]) || is_digit(at(bytes, 1))) && !bare_.is_next_frame(text)));
        if (may_be_wrapped && take_wrapped(without_bom(text), begin, sink)) return;
        if (!complete) sources_.finish(context_, sink);  // Nothing can be written after a line with no end.
        if (std::exchange(wrapped_, false)) sources_.flush(UINT64_MAX, context_, sink);
        if (binary) {
            bare_.add_odd(Oddity::binary, begin, after, deliver);
        } else {
            bare_.add(text, false, begin, after, context_, deliver);
            if (bare_.has_just_started()) {
                if (bare_.reader().is_settled()) known_.start_line(text);
                if (!known_.is_following()) known_.start(text);
            }
            unread_ = after;
        }
    }

    /// Takes a line without reading it, if a known trace goes on or starts there.
    bool follow(std::string_view text, const Position& begin, const SinkRef& sink) {
        using Answer = KnownTraces::Answer;
        const Emitter deliver{*this, sink, known_.level()};
        const Answer answer = known_.next(text);
        if (answer == Answer::unknown) return false;
        if (answer != Answer::more) {
            const Text above = answer == Answer::next_line ? view(bare_.open().begin.bytes, begin.bytes) : Text{};
            bare_.end_unread(without_line_end(above), deliver);
            unread_ = begin;
        }
        if (answer != Answer::next_other) bare_.add_rest(begin, next_, SIZE_MAX, deliver);
        return answer != Answer::next_other;
    }

    /// Stops following a known trace, and has the rules read its lines up to `end`.
    void catch_up(const Position& end, const SinkRef& sink) {
        if (!known_.is_following()) return;
        known_.stop();
        bare_.rewind(unread_);
        for (std::string_view rest = view(unread_.bytes, end.bytes); !rest.empty();) {
            const std::string_view line = split(rest, '\n');
            const Position begin =
                std::exchange(unread_, {.bytes = unread_.bytes + line.size() + 1, .line = unread_.line + 1});
            bare_.add(without_line_end(line), false, begin, unread_, context_, Emitter{*this, sink});
        }
    }

    bool take_wrapped(std::string_view text, const Position& begin, const SinkRef& sink) {
        // The last thing that `docker compose up` says for itself.
        if (Cursor{text}.take("Attaching to ")) expects_wrappers_ = true;
        auto wrapped = unwrap(text, expects_wrappers_ || begin.line == 1);
        if (!wrapped && bare_.reader().is_shared()) {
            plain_line_.resize(text.size());
            wrapped = bare_.reader().unwrap(
                {plain_line_.data(), copy_without_colours(text, plain_line_.data(), text.size())});
        }
        if (!wrapped)
            return wrapped_ && sources_.adopt(text, view(begin.bytes, next_.bytes), begin.line, context_, sink);
        if (!std::exchange(wrapped_, true)) bare_.close(Emitter{*this, sink});
        expects_wrappers_ = true;
        sources_.add(*wrapped, view(begin.bytes, next_.bytes), begin.line, context_, sink);
        return true;
    }

    void give_up(std::uint64_t quiet_since, const SinkRef& sink) {
        if (next_.line - 1 <= quiet_since) {
            catch_up(next_, sink);
            bare_.flush(Emitter{*this, sink});
        }
        sources_.flush(quiet_since, context_, sink);
    }

    Context context_;
    Cutter bare_;      // lines without a wrapper
    Sources sources_;  // lines with one; at most one of the two holds a whole line
    KnownTraces known_;
    Position unread_;  // While `known_` follows a trace, its first line that the rules have not seen.

    std::string plain_line_;  // The last line behind a shared margin, without its colour codes.
    std::string carry_;
    std::string_view chunk_;
    std::uint64_t carry_at_ = 0;
    std::uint64_t chunk_at_ = 0;
    Position next_{.line = 1};  // the start of the first line not yet taken
    std::uint64_t last_stale_check_ = 0;
    bool has_nul_ = false;   // in the line being read
    bool mid_line_ = false;  // fragments of the line being read have been taken
    bool wrapped_ = false;   // the last line went to `sources_`
    bool expects_wrappers_ = false;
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
