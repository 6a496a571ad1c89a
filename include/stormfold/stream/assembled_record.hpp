#pragma once

#include <stormfold/record.hpp>
#include <stormfold/stream/event_time.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// Why a record should pass without being checked.
enum class Oddity : std::uint8_t {
    none,
    oversized,  ///< longer than `max_record_bytes`; it comes in pieces, which may end inside a line
    binary,     ///< a line with a NUL byte
    omitted,    ///< the journal has left out its message, so nothing shows whether it is a repeat
};

/// One record of a stream. The views die when the sink returns.
struct AssembledRecord {
    /// The original bytes, with line ends and wrappers: what to write if the record passes.
    std::string_view bytes{};
    /// Without wrappers, a byte-order mark, blank lines around it or the final line end: what to check. Any other
    /// prefix that the lines of a trace share is left on the first only.
    std::string_view text{};
    /// The stream, container or program that a wrapper names, to be used as a tag. Empty if there is none.
    std::string_view source{};
    /// The line of the input at which it starts, from 1.
    std::uint64_t line = 0;
    /// The level that its header or its wrapper shows.
    std::optional<Level> level{};
    Oddity oddity = Oddity::none;
    /// The start of this record has been given out already, because it is oversized or as a piece that `may_continue`.
    bool continued = false;
    /// The `line` of the record's first piece, which tells what a `continued` piece belongs to.
    std::uint64_t record_line = 0;
    /// When it was logged, by its wrapper or its header. Unknown unless `AssemblerOptions::read_time` is set.
    EventTime time{};
    /// It was given out before its source's next line could show that it is complete: at a flush, or to make room.
    bool may_continue = false;
    /// It ends inside a line that a container runtime has split into parts. Whatever is written next to that stream
    /// would be read as the rest of the line.
    bool partial = false;
    /// How many records it stands for: more than one for rsyslog's `message repeated 5 times: [ text]`.
    std::uint64_t repeats = 1;
    /// Its first line shows no time and no level, and its wrapper no level. So it may be a part of the record above, in
    /// a format that the assembler does not know.
    bool is_headerless = false;
};

struct AssemblerOptions {
    /// A longer record is not held whole. This bounds the assembler's memory.
    std::size_t max_record_bytes = std::size_t{1} << 20U;
    /// Replaces the built-in rules: a record starts at each line for which this returns true, and nowhere else.
    /// It gets the line without wrapper and line end.
    std::function<bool(std::string_view line)> starts_record{};
    /// Set it, even to `TimeOptions{}`, to have each record's `time` read.
    std::optional<TimeOptions> read_time{};
};

}  // namespace stormfold::inline STORMFOLD_ABI
