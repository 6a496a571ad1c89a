#pragma once

// What the assembler needs to know of a line to tell where a record starts.

#include <stormfold/detail/text/scan.hpp>

#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

enum class LineKind : std::uint8_t {
    blank,
    indented,
    frame,
    header,       ///< starts with a time, or is otherwise surely a logger's
    weak_header,  ///< shows a level or a time, as a line inside a message might too
    structured,   ///< a whole JSON record
    crash,        ///< opens a report that bypasses the logger, so has no header: `panic: `
    traceback,    ///< a caption whose exception comes after the frames
    exception,    ///< `java.io.IOException: ...`, `TypeError: ...`
    caption,      ///< `Stack trace:`, `goroutine 1 [running]:`
    link,         ///< `Caused by:` and the like: more of the same trace follows
    remark,       ///< belongs to a trace if there is one: registers, `[signal SIGSEGV ...]`
    closing,      ///< a remark that ends its trace: `note:`, `exit status 2`
    text,
};

/// One death is often announced several times, in this order. A crash line of a later stage continues the report, and
/// any other starts a new one.
enum class Stage : std::uint8_t {
    none,
    prelude,    ///< `pure virtual method called`, before `terminate called`
    cause,      ///< `panic: `, `Exception in thread `
    giving_up,  ///< `fatal runtime error: `, `Oops: `
    border,     ///< the row of `=` above a report
    handler,    ///< `*** Aborted at `
    signal,     ///< `*** SIGSEGV `
};

/// What a runtime says of one of its lines.
struct Marker {
    LineKind kind = LineKind::text;
    Stage stage = Stage::none;     ///< Of a crash.
    bool after_blank = false;      ///< The runtime prints an empty line first, which goes with the crash.
    bool opens_prose = false;      ///< Any text belongs to the record, up to a line that `closes_prose`.
    bool closes_prose = false;     ///< `SUMMARY: `
    bool boxed = false;            ///< A border that is drawn below the report as well.
    bool precedes_signal = false;  ///< A signal handler's first line, which does not yet name the signal.
    bool is_fault = false;         ///< A signal other than the abort with which an earlier report ends, so a new death.
    bool has_frame = false;        ///< An exception that shares its line with the innermost frame.
    bool exception_follows = false;  ///< A frame after which an exception is this stack's, not the next one's.
};

constexpr Marker crash(Stage stage = Stage::cause) noexcept { return {LineKind::crash, stage}; }
inline constexpr Marker crash_after_blank{.kind = LineKind::crash, .stage = Stage::cause, .after_blank = true};
inline constexpr Marker prose_report{.kind = LineKind::crash, .stage = Stage::signal, .opens_prose = true};

/// A line that is known by how it starts.
struct LineRule {
    Text start;
    Marker marker;
    Text also{};  ///< Must occur in the line too.
    bool indented = false;
    bool names_exception = false;  ///< An exception must follow the start.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
