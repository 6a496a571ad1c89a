#pragma once

#include <stormfold/detail/stream/source.hpp>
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
    [[STORMFOLD_FLATTEN, STORMFOLD_NOINLINE]] void add(Wrapped& wrapped, std::string_view bytes, std::uint64_t line,
                                                       Context& context, SinkRef sink) {
        last_ = find(wrapped, line, context);
        adopts_ = !wrapped.escaped && !wrapped.source.starts_with("std");
        Source& source = sources_[last_];
        source.is_stamped = wrapped.stamped;
        if (wrapped.escaped) settle(wrapped, source, context);
        append(source, wrapped, bytes, line, context);
        if (std::exchange(source.was_evicted, false) && source.cutter.open().continued) ++crowded_out_;
        release(context, sink);
    }

    /// Takes a line without a wrapper if it continues the last record. journalctl prints a message of several lines in
    /// that way, as does a logger whose header only looks like a wrapper.
    bool adopt(std::string_view text, std::string_view bytes, std::uint64_t line, Context& context, SinkRef sink) {
        if (!adopts_) return false;
        Source& source = sources_[last_];
        catch_up(source, context);
        source.cutter.forget_match();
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

    /// Why a record is given up. The last two take an unfinished line with it.
    enum class Reason : std::uint8_t { silence, order, room, end };
    /// What a stream of container records does with the newline at the end of `log`.
    enum class Newlines : std::uint8_t { unknown, kept, removed };

    /// No name holds a line end, so the key is unambiguous.
    const std::string& key_of(std::string_view name, std::string_view process) {
        return key_.assign(name).append(1, '\n').append(process);
    }

    /// The index of the line's source. A new one may take the place of the one that has been silent longest.
    std::size_t find(const Wrapped& wrapped, std::uint64_t line, Context& context) {
        if (!sources_.empty() && sources_[last_].process == wrapped.process && sources_[last_].name == wrapped.source)
            return last_;
        return find_other(wrapped, line, context);
    }

    [[STORMFOLD_NOINLINE]] std::size_t find_other(const Wrapped& wrapped, std::uint64_t line, Context& context) {
        if (const auto known = indices_.find(key_of(wrapped.source, wrapped.process)); known != indices_.end())
            return known->second;

        std::size_t index = sources_.size();
        if (index < Assembler::max_sources) {
            sources_.emplace_back();
        } else {
            index = silent_longest();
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
        if (has_forgotten_ && (wrapped.payload.starts_with("#011") || is_frame(wrapped.payload))) {
            source.cutter.assume_lost_start(line);
            source.was_evicted = true;
        }
        return index;
    }

    /// Sorts all sources now and then. Those that have had no line since are still in that order, before all others.
    std::size_t silent_longest() {
        for (;;) {
            if (by_silence_.empty()) {
                for (std::size_t i = 0; i < sources_.size(); ++i) by_silence_.emplace_back(sources_[i].last_line, i);
                std::sort(by_silence_.rbegin(), by_silence_.rend());
            }
            const auto [last_line, index] = by_silence_.back();
            by_silence_.pop_back();
            if (sources_[index].last_line == last_line) return index;
        }
    }

    void evict(std::size_t index, Context& context) {
        if (Source& brief = sources_[index]; brief.read_lines == 0 && brief.cutter.unread() && !brief.partial) {
            // A process that has written only known records of one line leaves nothing to remember.
            brief.cutter.close_known(Collector{waiting_, brief});
            brief.known_lines = 0;
            has_forgotten_ = true;
            list(index);
            indices_.erase(key_of(brief.name, brief.process));
            return;
        }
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
        if (sources_[index].listed_as != sources_[index].order(index)) relist(index);
    }

    [[STORMFOLD_NOINLINE]] void relist(std::size_t index) {
        Source& source = sources_[index];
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
    [[STORMFOLD_NOINLINE]] void settle(Wrapped& wrapped, Source& source, Context& context) {
        if (newlines_ == Newlines::unknown && ends_with_newline(wrapped.payload)) newlines_ = Newlines::kept;
        if (source.may_be_whole && newlines_ != Newlines::kept) {
            newlines_ = Newlines::removed;
            end_line(source, false, true, context);
        }
        source.may_be_whole = false;
        if (!wrapped.may_be_partial) return;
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
        if (!source.fields.empty()) drop_front(source.fields, source.fields.size());
        append_fields(source.fields, wrapped);
        if (!wrapped.partial || source.end(line).bytes - source.partial->bytes > context.options.max_record_bytes)
            end_line(source, wrapped.stamped, !wrapped.partial || source.may_be_whole, context);
        if (!source.level && !source.bytes.empty()) source.level = wrapped.level;
    }

    void end_line(Source& source, bool stamped, bool complete, Context& context) {
        if (complete && !source.fields.empty()) add_fields(source);
        if (complete) source.text += '\n';
        const Position begin = *source.partial;
        const Position end = source.end(source.last_line + 1);
        const Collector collect{waiting_, source};
        source.partial.reset();
        source.is_overtaken = source.may_be_whole = false;
        const Text line = drop(source.text, static_cast<std::size_t>(begin.text - source.base.text));
        const bool is_rest = std::exchange(source.mid_line, !complete);
        if (const Fit fit = is_rest || end.bytes - begin.bytes > context.options.max_record_bytes
                                ? Fit{}
                                : fit_known(source, line)) {
            ++source.known_lines;
            source.cutter.add_known(fit, stamped, begin, end, collect);
            return;
        }
        catch_up(source, context);
        ++source.read_lines;
        if (is_rest) {
            source.cutter.add_rest(begin, end, context.options.max_record_bytes, collect);
        } else {
            source.cutter.add(line, stamped, begin, end, known_, context, collect);
            if (source.is_margin) source.cutter.forget_match();  // Its text will start with the margin.
        }
    }

    /// A source that lasts must show the rules enough lines for them to learn its habits.
    Fit fit_known(const Source& source, Text line) {
        constexpr std::uint64_t few = 8;
        if (source.is_margin || (source.known_lines >= few && source.read_lines < few)) return {};
        if (source.known_lines + source.read_lines != 0 || source.cutter.open().continued)
            return known_.next(source.cutter.match(), line, line.size());
        Fit first = known_.find(line);
        first.cut = Cut::yes;
        return first;
    }

    void catch_up(Source& source, const Context& context) {
        if (!source.cutter.unread()) return;
        ++source.read_lines;
        const auto size = static_cast<std::size_t>(source.cutter.open().end.text - source.base.text);
        source.cutter.catch_up(take(source.text, size), context, Collector{waiting_, source});
    }

    /// Moves what a source holds to the queue.
    [[STORMFOLD_NOINLINE]] void give_up(std::size_t index, Reason reason, Context& context) {
        Source& source = sources_[index];
        if (source.may_be_whole || (source.partial && reason >= Reason::room))
            end_line(source, false, source.may_be_whole, context);
        catch_up(source, context);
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

    [[STORMFOLD_FLATTEN, STORMFOLD_NOINLINE]] void emit_oldest(Context& context, SinkRef sink) {
        Finished& finished = waiting_.front();
        held_bytes_ -= finished.bytes_size;
        const std::string_view content = finished.content;
        finished.record.bytes = take(content, finished.bytes_size);
        finished.record.source = drop(content, finished.bytes_size + finished.text_size);
        const Text lines = take(drop(content, finished.bytes_size), finished.text_size);
        set_text(finished.record, lines, finished.has_margin, known_.traits(finished.match), context);
        static constexpr MarginReader no_habits{};  // One line needs none.
        if (finished.is_unknown_line && !context.options.starts_record) known_.learn(lines, false, no_habits);
        if (has_repeats_ && !finished.record.continued) {
            const std::string_view line = without_line_end(before(finished.record.bytes, "\n"));
            if (const auto wrapped = unwrap(without_bom(line), true); wrapped && wrapped->stamped)
                finished.record.repeats = syslog_message(wrapped->payload).times;
        }
        sink(finished.record);
        waiting_.pop_front();
    }

    std::vector<Source> sources_;
    std::unordered_map<std::string, std::size_t> indices_;  // by `key_of`
    std::map<std::uint64_t, std::size_t> open_;             // the sources that hold lines, by the first of them
    /// Sources that have lost their place. They hold no lines, only what is needed to know the rest of a record.
    std::unordered_map<std::string, Source> evicted_;
    std::vector<std::pair<std::uint64_t, std::size_t>> by_silence_;  // `last_line` and index, the oldest last
    KnownRecords known_;                                             // of one line
    std::string key_;
    std::deque<Finished> waiting_;  // by `order`
    std::size_t held_bytes_ = 0;    // original bytes, open or waiting
    std::uint64_t crowded_out_ = 0;
    std::size_t last_ = 0;
    Newlines newlines_ = Newlines::unknown;
    bool adopts_ = false;
    bool has_repeats_ = false;    // rsyslog has reduced some line of this stream
    bool has_forgotten_ = false;  // some source that may come back with frames is not in `evicted_`
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
