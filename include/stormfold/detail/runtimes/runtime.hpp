#pragma once

// How a runtime is described. list.hpp has them all.

#include <stormfold/detail/runtimes/common/call.hpp>
#include <stormfold/detail/runtimes/common/thrown.hpp>
#include <stormfold/detail/text/cursor.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes {

struct Runtime;

/// A line that may be a frame.
struct FrameLine {
    Text text{};  ///< Not empty, and without its indentation.
    std::size_t indent = 0;
    /// The assembler asks with the line alone, and only wants to know whether it belongs to some stack. The trace
    /// reader asks with the members below, and goes on to read the frame.
    bool alone = false;
    bool after_own_frame = false;
    Text caption{};            ///< The latest line of text that ended in a colon.
    Text rest{};               ///< The lines that follow. A frame of several lines takes them from here into `text`.
    bool has_message = false;  ///< Set it if the line holds the exception as well.
};

/// A frame to be read, with its neighbours in the record.
struct FrameText {
    Text text{};
    Text above{};  ///< For the first frame, the text above the stack.
    Text below{};  ///< Empty for the last.
};

/// How a section relates to those before it.
enum class Relation : std::uint8_t {
    unknown,  ///< Nothing says, so it may be a fault of its own.
    cause,
    wrapper,
    aside,  ///< Tells nothing about which fault this is: a suppressed exception, where memory was allocated.
};

/// What a line such as `Caused by: ...` starts. It holds for every runtime, since no frame may have come yet.
inline Relation relation_of_line(Text line) noexcept {
    if (starts_any(line, "Caused by|caused by: |[cause]: |cause: |[errors]: |[previous exception]"))
        return Relation::cause;
    // Of a .NET aggregate's inner exceptions, the first is taken as its cause, and the others as faults of their own.
    if (starts(line, "---> ") && (!has(line, "(Inner Exception #") || has(line, "#0)"))) return Relation::cause;
    if (starts_any(line, "Wrapped by: |Next ")) return Relation::wrapper;
    return starts(line, "Suppressed: ") ? Relation::aside : Relation::unknown;
}

/// Some lines of text, and the frames that follow them.
struct Section {
    Text head{};
    Relation relation = Relation::unknown;
    const Runtime* runtime = nullptr;  ///< Null if it has no frames.
    std::vector<Text> frames{};        ///< As printed.
};

/// A record, cut into sections. It has at least one.
using Sections = std::vector<Section>;

/// Starts the line after a structured log's field of several lines, and ends the line before it.
inline constexpr char field_mark = '\x1e';

/// How the trace reader reads one runtime. `is_frame`, `read_frame` and `read_thrown` are a must, and the rest have
/// defaults. No function may fail on any text, or take more than linear time.
struct Runtime {
    // Frames.

    bool (*is_frame)(FrameLine&) = nullptr;
    /// Fills in a blank `Call`. The text is mostly, but not always, one that `is_frame` accepted.
    void (*read_frame)(const FrameText&, Call&) = nullptr;
    /// Whether a line among frames is to be passed over, as source text is. `depth` is its indent less the frame's.
    bool (*is_detail)(Text line, std::ptrdiff_t depth) = [](Text line, std::ptrdiff_t) { return starts(line, "..."); };
    /// What precedes a frame that stands in the text above the stack, and is the true top of it.
    const char* program_counter = nullptr;
    /// Each frame starts with a keyword, so it is known even inside another runtime's message.
    bool has_keyword = false;
    /// The outermost frame is printed first, and the exception last. `arrange` must then move it above its frames.
    bool innermost_last = false;
    /// A `|` that starts a line under the frames is text, and no margin to be removed.
    bool prints_bars = false;

    // Exceptions and their causes.

    /// Reads the text that goes with a stack. `thrown.message` starts as all of it.
    void (*read_thrown)(Text head, Thrown& thrown) = nullptr;
    /// Whether a later section, whose first line did not say, is an aside.
    bool (*is_aside)(Text head) = [](Text) { return false; };
    /// For relations that depend on the whole record.
    void (*arrange)(Sections&) = nullptr;
    /// A record with one of these phrases is a trace even if it has no frames.
    Choices frameless = nullptr;

    // Whose code a frame is.

    /// Every function's name starts with its package, so an unlisted library shows as a change of package.
    bool names_have_packages = false;
    /// A file may have several functions of one name, so the file and the line are part of a function's identity.
    bool names_are_ambiguous = false;
    /// A stack may start with the frames of the program's own signal handler.
    bool shows_signal_handlers = false;
    /// A failed connection is reported with none of the application's frames.
    bool loses_callers = false;
};

/// For runtimes whose frames start with `at `. Returns what follows that, or nothing for a line that is not such a
/// frame.
inline Text after_at(const FrameLine& line) noexcept {
    if (!line.text.starts_with("at ")) return {};
    const Text call = drop(line.text, 3);
    if (line.alone) return line.indent > 0 || last(call) == ')' ? call : Text{};
    // Jackson ends its messages with a line `at [Source: ...]`.
    return at(call, 0) == '[' && !starts_any(call, "[eval|[stdin") ? Text{} : call;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes
