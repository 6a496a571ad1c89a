#pragma once

// What is held of one source of wrapped lines, and of its records while they wait their turn.

#include <stormfold/detail/stream/cutter.hpp>
#include <stormfold/stream/assembler.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The place in the order of what comes after all whole lines. Each source adds its index.
inline constexpr std::uint64_t after_whole_lines = UINT64_MAX - Assembler::max_sources;

/// Also returns the room that a large record took, which every source would otherwise come to keep.
inline void drop_front(std::string& buffer, std::size_t count) {
    buffer.erase(0, count);
    if (buffer.capacity() > 32768 && buffer.size() < buffer.capacity() / 4) buffer.shrink_to_fit();
}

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
    std::uint64_t known_lines = 0;  // taken without the rules
    std::uint64_t read_lines = 0;
    std::uint64_t listed_as = UINT64_MAX;  // its key in `open_`
    bool is_margin = false;                // see `Wrapped`
    bool is_stamped = false;               // the same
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

/// Puts the wrapper's fields at the end of a message. The lines of a trace are left as their runtime wrote them.
[[STORMFOLD_NOINLINE]] inline void add_fields(Source& source) {
    const auto begin = static_cast<std::size_t>(source.partial->text - source.base.text);
    const std::string_view text = without_line_end(drop(source.text, begin));
    const LineKind kind = classify(text).kind;
    const bool is_message = kind == LineKind::header || kind == LineKind::weak_header || kind == LineKind::structured ||
                            (kind == LineKind::text && !is_symbol(text));
    if (!is_message) return;
    source.text.resize(begin + text.size());
    source.text += source.fields;
}

struct Finished {
    AssembledRecord record;  // without its views
    std::string content;     // bytes, text and source
    std::size_t bytes_size = 0;
    std::size_t text_size = 0;
    Match match{};
    bool has_margin = false;
    bool is_unknown_line = false;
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

    [[STORMFOLD_FLATTEN, STORMFOLD_NOINLINE]] void operator()(const Extent& extent) const {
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
                          .match = extent.match,
                          .has_margin = extent.has_margin};
        // Where each message has a process of its own, no later line ever shows that one is complete.
        const bool is_unknown = extent.is_unknown() || (source.is_stamped && !extent.continued && !extent.match);
        finished.is_unknown_line = is_unknown && extent.end.line == extent.begin.line + 1 && !source.is_margin;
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
        const auto later = std::partition_point(
            waiting.begin(), waiting.end(), [&](const Finished& other) { return other.order() <= finished.order(); });
        waiting.insert(later, std::move(finished));
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
