#pragma once

#include <stormfold/detail/stream/cutter.hpp>
#include <stormfold/detail/stream/line_kind.hpp>
#include <stormfold/detail/stream/wrapper.hpp>
#include <stormfold/stream/assembler.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Assembles wrapped lines, each source apart.
///
/// Records go out in the order of their first lines, so a log of one-line records keeps its order. A finished record
/// therefore waits for any older one that is still open. That wait is bounded in lines and in bytes, after which the
/// older one is given up, and its rest comes as `continued`. A line that is still coming in parts is overtaken instead,
/// since half a line cannot be judged.
class Sources {
public:
    /// Takes a line whose original form is `bytes`.
    void add(const Wrapped& wrapped, std::string_view bytes, std::uint64_t line, Context& context, SinkRef sink) {
        last_ = find(wrapped, line, context);
        adopts_ = !wrapped.escaped && !wrapped.source.starts_with("std");
        Source& source = sources_[last_];
        append(source, settled(wrapped, source, context), bytes, line, context);
        if (std::exchange(source.was_evicted, false) && source.cutter.open().continued) ++crowded_out_;
        release(context, sink);
    }

    /// Takes a line without a wrapper if it continues the last record. journalctl prints a message of several lines in
    /// that way, as does a logger whose header only looks like a wrapper.
    bool adopt(std::string_view text, std::string_view bytes, std::uint64_t line, Context& context, SinkRef sink) {
        if (!adopts_) return false;
        Source& source = sources_[last_];
        MarginReader trial = source.cutter.reader();
        const auto& starts_record = context.options.starts_record;
        adopts_ = starts_record ? !starts_record(text) : trial.next(text, false).cut <= Cut::maybe;
        if (!adopts_) return false;
        append(source, {.payload = text}, bytes, line, context);
        release(context, sink);
        return true;
    }

    /// Gives up the records of the sources that have had no line after line `quiet_since`, and all finished ones.
    void flush(std::uint64_t quiet_since, Context& context, SinkRef sink) {
        for (auto next = open_.begin(); next != open_.end();) {
            const std::size_t index = (next++)->second;
            if (sources_[index].last_line > quiet_since) continue;
            give_up(index, Reason::silence, context);
        }
        while (!waiting_.empty()) emit_oldest(context, sink);
    }

    /// Gives up everything, unfinished lines too.
    void finish(Context& context, SinkRef sink) {
        while (!open_.empty()) give_up(open_.begin()->second, Reason::end, context);
        flush(UINT64_MAX, context, sink);
    }

    [[nodiscard]] bool pending() const noexcept {
        return !waiting_.empty() || std::any_of(open_.begin(), open_.end(), [&](const auto& entry) {
            const Source& source = sources_[entry.second];
            return !source.cutter.is_empty() || source.may_be_whole;
        });
    }
    [[nodiscard]] std::uint64_t crowded_out() const noexcept { return crowded_out_; }

private:
    // How much may be held, beside what `max_record_bytes` allows.
    static constexpr std::size_t most_waiting = 1024;
    static constexpr std::size_t waiting_per_source = 8;
    static constexpr std::size_t bytes_per_source = 32768;
    /// Lines in doubt may wait this many times as long, since giving them up decides where their record ends.
    static constexpr std::size_t patience_with_doubts = 32;
    static constexpr std::size_t most_evicted = 4 * Assembler::max_sources;
    /// The place in the order of what comes after all whole lines. Each source adds its index.
    static constexpr std::uint64_t after_whole_lines = UINT64_MAX - Assembler::max_sources;

    /// Why a record is given up. The last two take an unfinished line with it.
    enum class Reason : std::uint8_t { silence, order, room, end };
    /// What a stream of container records does with the newline at the end of `log`.
    enum class Newlines : std::uint8_t { unknown, kept, removed };

    struct Source {
        std::string name;
        std::string process;
        Cutter cutter;
        // What has not been cut off yet. `base` is the position of the first byte of each string.
        std::string bytes;
        std::string text;
        Position base;
        std::optional<Position> partial;  // the start of a line that is still coming in parts
        std::optional<Level> level;       // the wrapper's, at the start of the open record
        std::uint64_t last_line = 0;
        std::uint64_t listed_as = UINT64_MAX;  // its key in `open_`
        bool is_margin = false;                // see `Wrapped`
        bool mid_line = false;                 // the first parts of the current line have been given up
        bool is_overtaken = false;             // later records no longer wait for `partial`
        bool may_be_whole = false;  // `partial` is a whole line, unless the next one shows that newlines are kept
        bool was_evicted = false;   // since its last line
        std::string fields;         // of the last line, as `append_fields` writes them

        [[nodiscard]] Position end(std::uint64_t line) const noexcept {
            return {base.bytes + bytes.size(), base.text + text.size(), line};
        }
        [[nodiscard]] std::uint64_t order(std::size_t index) const noexcept {
            if (!cutter.is_empty()) return cutter.open().begin.line;
            if (!partial) return UINT64_MAX;
            return is_overtaken ? after_whole_lines + index : partial->line;
        }
    };

    struct Finished {
        AssembledRecord record;  // without its views
        std::string content;     // bytes, text and source
        std::size_t bytes_size = 0;
        std::size_t text_size = 0;
        bool has_margin = false;
        bool is_last = false;  // The stream has ended inside its last line.

        /// A stream's last line may have no line end, or lack its last part. Nothing can be written after it.
        [[nodiscard]] std::uint64_t order() const noexcept {
            if (content[bytes_size - 1] != '\n') return UINT64_MAX;
            return is_last ? after_whole_lines : record.line;
        }
    };

    /// Moves an extent from its source to the queue.
    struct Collector {
        std::deque<Finished>& waiting;
        Source& source;
        bool is_at_end = false;

        void operator()(const Extent& extent) const {
            Finished finished{.record = {.line = extent.begin.line,
                                         .level = source.level,
                                         .oddity = extent.oddity,
                                         .continued = extent.continued,
                                         .record_line = extent.record_line(),
                                         .may_continue = extent.may_continue,
                                         .partial = source.mid_line && extent.end.bytes == source.end(0).bytes},
                              .content = {},
                              .bytes_size = static_cast<std::size_t>(extent.end.bytes - extent.begin.bytes),
                              .text_size = static_cast<std::size_t>(extent.end.text - extent.begin.text),
                              .has_margin = extent.has_margin};
            finished.is_last = is_at_end && finished.record.partial;
            finished.content.reserve(finished.bytes_size + finished.text_size + source.name.size());
            finished.content.append(source.bytes, 0, finished.bytes_size);
            if (source.is_margin && !extent.continued) finished.content.append(source.process).append(" ");
            finished.content.append(source.text, 0, finished.text_size).append(source.name);
            drop_front(source.bytes, finished.bytes_size);
            drop_front(source.text, finished.text_size);
            finished.text_size = finished.content.size() - finished.bytes_size - source.name.size();
            source.base = extent.end;
            source.level.reset();
            const auto later = std::partition_point(waiting.begin(), waiting.end(), [&](const Finished& other) {
                return other.order() <= finished.order();
            });
            waiting.insert(later, std::move(finished));
        }
    };

    /// Also returns the room that a large record took, which every source would otherwise come to keep.
    static void drop_front(std::string& buffer, std::size_t count) {
        buffer.erase(0, count);
        if (buffer.capacity() > 32768 && buffer.size() < buffer.capacity() / 4) buffer.shrink_to_fit();
    }

    /// No name holds a line end, so the key is unambiguous.
    const std::string& key_of(std::string_view name, std::string_view process) {
        return key_.assign(name).append(1, '\n').append(process);
    }

    /// The index of the line's source. A new one may take the place of the one that has been silent longest.
    std::size_t find(const Wrapped& wrapped, std::uint64_t line, Context& context) {
        if (!sources_.empty() && sources_[last_].process == wrapped.process && sources_[last_].name == wrapped.source)
            return last_;
        if (const auto known = indices_.find(key_of(wrapped.source, wrapped.process)); known != indices_.end())
            return known->second;

        std::size_t index = sources_.size();
        if (index < Assembler::max_sources) {
            sources_.emplace_back();
        } else {
            const auto silent =
                std::min_element(sources_.begin(), sources_.end(),
                                 [](const Source& a, const Source& b) { return a.last_line < b.last_line; });
            index = static_cast<std::size_t>(silent - sources_.begin());
            evict(index, context);
        }
        Source& source = sources_[index];
        indices_.emplace(key_of(wrapped.source, wrapped.process), index);
        if (auto node = evicted_.extract(key_)) {
            source = std::move(node.mapped());
            return index;
        }
        source.name = wrapped.source;
        source.process = wrapped.process;
        source.is_margin = wrapped.is_margin;
        // It may be one that was forgotten in the middle of a trace, whose frames must not be judged alone.
        if (has_forgotten_ &&
            (wrapped.payload.starts_with("#011") || classify(wrapped.payload).kind == LineKind::frame)) {
            source.cutter.assume_lost_start(line);
            source.was_evicted = true;
        }
        return index;
    }

    void evict(std::size_t index, Context& context) {
        give_up(index, Reason::room, context);
        Source source = std::exchange(sources_[index], {});
        indices_.erase(key_of(source.name, source.process));
        if (evicted_.size() == most_evicted) {
            std::erase_if(evicted_, [](const auto& entry) { return entry.second.cutter.boundary().is_in_message(); });
            if (evicted_.size() > most_evicted / 2) {
                evicted_.clear();
                has_forgotten_ = true;
            }
        }
        source.was_evicted = true;
        for (std::string* buffer : {&source.bytes, &source.text, &source.fields}) std::string().swap(*buffer);
        evicted_.emplace(key_, std::move(source));
    }

    /// Brings `open_` up to date with a source.
    void list(std::size_t index) {
        Source& source = sources_[index];
        if (source.listed_as == source.order(index)) return;
        auto node = open_.extract(source.listed_as);
        source.listed_as = source.order(index);
        if (source.listed_as == UINT64_MAX) return;
        if (node.empty()) {
            open_.emplace(source.listed_as, index);
        } else {
            node.key() = source.listed_as;
            open_.insert(std::move(node));
        }
    }

    /// Decides whether a container's line with no newline is a part. A short one is only if the stream keeps newlines,
    /// and its first two lines show whether it does.
    Wrapped settled(Wrapped wrapped, Source& source, Context& context) {
        if (!wrapped.escaped) return wrapped;
        if (newlines_ == Newlines::unknown && ends_with_newline(wrapped.payload)) newlines_ = Newlines::kept;
        if (source.may_be_whole && newlines_ != Newlines::kept) {
            newlines_ = Newlines::removed;
            end_line(source, false, true, context);
        }
        source.may_be_whole = false;
        if (!wrapped.may_be_partial) return wrapped;
        wrapped.partial = newlines_ != Newlines::removed;
        source.may_be_whole = newlines_ == Newlines::unknown;
        if (newlines_ != Newlines::kept && wrapped.payload.size() >= docker_part_size) {
            std::string text;
            append_unescaped(text, wrapped.payload);
            // A character that was cut in two has become several of U+FFFD.
            const bool is_full_part = text.size() >= docker_part_size && text.size() <= docker_part_size + 12;
            wrapped.partial = is_full_part || wrapped.partial;
            source.may_be_whole = source.may_be_whole && !is_full_part;
        }
        return wrapped;
    }

    void append(Source& source, const Wrapped& wrapped, std::string_view bytes, std::uint64_t line, Context& context) {
        if (!source.partial) source.partial = source.end(line);
        source.last_line = line;
        source.bytes += bytes;
        held_bytes_ += bytes.size();
        if (wrapped.escaped) {
            append_unescaped(source.text, wrapped.payload);
            if (ends_with_newline(wrapped.payload)) source.text.pop_back();
        } else if (wrapped.stamped) {
            const Repeated repeated = syslog_message(wrapped.payload);
            has_repeats_ = has_repeats_ || repeated.times > 1;
            Cursor cursor{repeated.message};
            while (cursor.take("#011")) source.text += '\t';  // as rsyslog escapes it
            source.text += cursor.rest;
        } else {
            source.text += wrapped.payload;
        }
        drop_front(source.fields, source.fields.size());
        append_fields(source.fields, wrapped);
        if (!wrapped.partial || source.end(line).bytes - source.partial->bytes > context.options.max_record_bytes)
            end_line(source, wrapped.stamped, !wrapped.partial || source.may_be_whole, context);
        if (!source.level && !source.bytes.empty()) source.level = wrapped.level;
    }

    /// Puts the wrapper's fields at the end of a message. The lines of a trace are left as their runtime wrote them.
    static void add_fields(Source& source) {
        const auto begin = static_cast<std::size_t>(source.partial->text - source.base.text);
        const std::string_view text = without_line_end(drop(source.text, begin));
        const LineKind kind = classify(text).kind;
        const bool is_message = kind == LineKind::header || kind == LineKind::weak_header ||
                                kind == LineKind::structured || (kind == LineKind::text && !is_symbol(text));
        if (!is_message) return;
        source.text.resize(begin + text.size());
        source.text += source.fields;
    }

    void end_line(Source& source, bool stamped, bool complete, Context& context) {
        if (complete && !source.fields.empty()) add_fields(source);
        if (complete) source.text += '\n';
        const Position begin = *source.partial;
        const Position end = source.end(source.last_line + 1);
        const Collector collect{waiting_, source};
        source.partial.reset();
        source.is_overtaken = source.may_be_whole = false;
        if (std::exchange(source.mid_line, !complete)) {
            source.cutter.add_rest(begin, end, context.options.max_record_bytes, collect);
        } else {
            const std::string_view text = drop(source.text, static_cast<std::size_t>(begin.text - source.base.text));
            source.cutter.add(without_line_end(text), stamped, begin, end, context, collect);
        }
    }

    /// Moves what a source holds to the queue.
    void give_up(std::size_t index, Reason reason, Context& context) {
        Source& source = sources_[index];
        if (source.may_be_whole || (source.partial && reason >= Reason::room))
            end_line(source, false, source.may_be_whole, context);
        if (reason == Reason::order || reason == Reason::room) {
            source.cutter.spill(Collector{waiting_, source});
        } else {
            source.cutter.flush(Collector{waiting_, source, reason == Reason::end});
        }
        source.is_overtaken = source.partial.has_value();
        list(index);
    }

    /// Gives out what a line of the last source has finished, and makes room.
    void release(Context& context, SinkRef sink) {
        list(last_);
        for (;;) {
            const std::uint64_t oldest = open_.empty() ? UINT64_MAX : open_.begin()->first;
            while (!waiting_.empty() && waiting_.front().order() <= oldest) emit_oldest(context, sink);
            const std::size_t others = sources_.size() - 1;
            const std::size_t spare = (std::min)(held_bytes_, others * bytes_per_source);
            if (open_.empty()) return;
            const std::size_t index = open_.begin()->second;
            const std::size_t patience = sources_[index].cutter.has_doubts() ? patience_with_doubts : 1;
            if (waiting_.size() <= most_waiting * patience + others * waiting_per_source &&
                (held_bytes_ - spare) / 4 <= context.options.max_record_bytes)
                return;
            give_up(index, oldest < after_whole_lines ? Reason::order : Reason::room, context);
        }
    }

    void emit_oldest(Context& context, SinkRef sink) {
        Finished finished = std::move(waiting_.front());
        waiting_.pop_front();
        held_bytes_ -= finished.bytes_size;
        const std::string_view content = finished.content;
        finished.record.bytes = take(content, finished.bytes_size);
        finished.record.source = drop(content, finished.bytes_size + finished.text_size);
        set_text(finished.record, take(drop(content, finished.bytes_size), finished.text_size), finished.has_margin,
                 context);
        if (has_repeats_ && !finished.record.continued) {
            const std::string_view line = without_line_end(before(finished.record.bytes, "\n"));
            if (const auto wrapped = unwrap(without_bom(line), true); wrapped && wrapped->stamped)
                finished.record.repeats = syslog_message(wrapped->payload).times;
        }
        sink(finished.record);
    }

    std::vector<Source> sources_;
    std::unordered_map<std::string, std::size_t> indices_;  // by `key_of`
    std::map<std::uint64_t, std::size_t> open_;             // the sources that hold lines, by the first of them
    /// Sources that have lost their place. They hold no lines, only what is needed to know the rest of a record.
    std::unordered_map<std::string, Source> evicted_;
    std::string key_;
    std::deque<Finished> waiting_;  // by `order`
    std::size_t held_bytes_ = 0;    // original bytes, open or waiting
    std::uint64_t crowded_out_ = 0;
    std::size_t last_ = 0;
    Newlines newlines_ = Newlines::unknown;
    bool adopts_ = false;
    bool has_repeats_ = false;    // rsyslog has reduced some line of this stream
    bool has_forgotten_ = false;  // traces have overflowed `evicted_`
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
