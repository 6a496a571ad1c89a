#pragma once

// The lines with which each runtime opens, continues and closes a report, besides its frames.

#include <stormfold/detail/runtimes/list.hpp>
#include <stormfold/detail/stream/marker.hpp>
#include <stormfold/detail/text/cursor.hpp>

#include <array>
#include <cstddef>
#include <span>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

inline constexpr auto node_lines = std::to_array<LineRule>({
    {"Emitted 'error' event", {LineKind::link}},
    {"Node.js v", {LineKind::closing}},
});

/// An uncaught error opens with `/srv/app.js:12`, above the source line that threw.
inline Marker mark_node(Text line, Text word) {
    if (word.size() < line.size() || !is_digit(line.back())) return {};
    const Text file = without_last_number(line);
    const bool script =
        starts(file, "node:") || ends_any(file, "js:|.ts:") || is(file, "<anonymous_script>:") || is(file, "[eval]:");
    return script && last(file) == ':' ? crash() : Marker{};
}

inline constexpr auto dotnet_lines = std::to_array<LineRule>({
    {"Unhandled exception", crash()},
    {"Unhandled Exception", crash_after_blank},
    {"[ERROR] FATAL UNHANDLED EXCEPTION", crash(Stage::giving_up)},
    {"Process terminated.", crash()},
    {"Stack overflow.", crash()},
    {"--- End of ", {LineKind::link}},
    {"---> ", {LineKind::link}},
});

inline constexpr auto jvm_lines = std::to_array<LineRule>({
    {"Exception in thread ", crash()},
    {"Full thread dump ", crash()},
    {"Caused by", {LineKind::link}},
    {"Suppressed: ", {LineKind::link}},
    {"Wrapped by: ", {LineKind::link}},
    {"...", {LineKind::remark}},
});

inline constexpr auto python_lines = std::to_array<LineRule>({
    {"Exception ignored ", crash()},
    {"Fatal Python error: ", crash()},
    {"Traceback (most recent call last)", {LineKind::traceback}},
    {.start = "+ Exception Group Traceback", .marker = {LineKind::traceback}, .indented = true},
    {"During handling of the above", {LineKind::link}},
    {"The above exception was", {LineKind::link}},
    {"Current thread 0x", {LineKind::remark}},
    {"Thread 0x", {LineKind::remark}},
    {"Extension modules: ", {LineKind::closing}},
});

inline Marker mark_python(Text line, Text word) {
    // Rich and structlog start every line of a traceback with a box-drawing character, U+2500 to U+257F.
    if (line[0] == '\xE2' && is_one_of(at(line, 1), "\x94\x95"))
        return {.kind = LineKind::frame, .exception_follows = true};
    // `cart.py:7: DeprecationWarning: text`
    if (last(word) != ':' || !is_digit(at(word, word.size() - 2))) return {};
    return take(line, skip<is_visible>(line, word.size() + 1)).ends_with("Warning:") ? crash() : Marker{};
}

inline constexpr auto go_lines = std::to_array<LineRule>({
    {"runtime: goroutine stack exceeds", crash(Stage::prelude)},
    {"runtime: out of memory", crash(Stage::prelude)},
    {"unexpected fault address", crash(Stage::prelude)},
    {"panic: ", crash()},
    {"fatal error: ", crash()},
    {"SIG", crash(), ": "},
    {"WARNING: DATA RACE", prose_report},
    {"[signal ", {LineKind::remark}},
    {"runtime: ", {LineKind::remark}},
    {"PC=", {LineKind::remark}},
    {"exit status ", {LineKind::closing}},
});

inline Marker mark_go(Text line, Text /*word*/) {
    return line.ends_with("]:") && has_form(line, "goroutine % ") ? Marker{LineKind::caption} : Marker{};
}

/// A function with its arguments: no space comes before the first comma.
inline bool is_next_go_frame(Text line) {
    if (line.size() < 5 || line.back() != ')' || !is_lower(line[0])) return false;
    const std::size_t space = line.find(' ');
    return space == npos || (line[space - 1] == ',' && take(line, space).find('(') != npos);
}

inline constexpr auto php_lines = std::to_array<LineRule>({
    {"PHP Fatal error: ", crash()},
    {"Fatal error: ", crash_after_blank},
    {.start = "Next ", .marker = {LineKind::link}, .names_exception = true},
});

inline constexpr auto rust_lines = std::to_array<LineRule>({
    {"thread '", crash_after_blank, " panicked at"},
    {"thread '", crash_after_blank, " has overflowed its stack"},
    {"fatal runtime error: ", crash(Stage::giving_up)},
    {"note: ", {LineKind::closing}},
});

inline constexpr Marker fault_signal{.kind = LineKind::crash, .stage = Stage::signal, .is_fault = true};
inline constexpr Marker debugger_stop{.kind = LineKind::crash, .stage = Stage::handler, .after_blank = true};

inline constexpr auto native_lines = std::to_array<LineRule>({
    {"pure virtual method called", crash(Stage::prelude)},
    {"terminate called ", crash()},
    {"libc++abi: terminating", crash()},
    {"double free or corruption", crash()},
    {"free(): ", crash()},
    {"malloc(): ", crash()},
    {"*** ", crash(), " detected ***"},
    {"*** Aborted at ", {.kind = LineKind::crash, .stage = Stage::handler, .precedes_signal = true}},
    {"*** S", crash(Stage::signal), "SIGABRT"},
    {"*** SIG", fault_signal},
    {"*** Signal ", fault_signal},
    {"Program received signal ", debugger_stop},
    {"Program terminated with signal ", debugger_stop},
    {"Thread ", debugger_stop, " received signal "},
    {"AddressSanitizer:DEADLYSIGNAL", crash(Stage::giving_up)},
    {"UndefinedBehaviorSanitizer:DEADLYSIGNAL", crash(Stage::giving_up)},
    {"ThreadSanitizer:DEADLYSIGNAL", crash(Stage::giving_up)},
    {"==", prose_report, "==ERROR: "},
    {"==", prose_report, "==WARNING: MemorySanitizer"},
    {"WARNING: ThreadSanitizer", prose_report},
    {"PC: @", {LineKind::remark}},
    {"Shadow byte", {LineKind::remark}},
    {"=>0x", {LineKind::remark}},
    {"AddressSanitizer can ", {LineKind::remark}},
    {"SUMMARY: ", {.kind = LineKind::closing, .closes_prose = true}},
    {"ThreadSanitizer: reported ", {LineKind::closing}},
    {"Aborted", {LineKind::closing}},
    {"Segmentation fault", {LineKind::closing}},
});

inline Marker mark_native(Text line, Text word) {
    // ThreadSanitizer and Go's race detector draw a short border above and below, and the others a long one above.
    constexpr std::size_t short_border = 18;
    constexpr std::size_t long_border = 65;
    if ((line.size() == short_border || line.size() == long_border) && line.find_first_not_of('=') == npos)
        return {
            .kind = LineKind::crash, .stage = Stage::border, .after_blank = true, .boxed = line.size() == short_border};
    // `cart.cpp:7:3: runtime error: text`, `shop: cart.cpp:7: void add(): Assertion 'n > 0' failed.`
    if (last(word) == ':' && (starts(drop(line, word.size()), " runtime error: ") ||
                              (ends_any(line, "' failed.") && has(line, ": Assertion "))))
        return crash();
    const bool remark = line[0] == '=' ? has_form(line, "==%==") : word == "Thread" && has_form(line, "Thread % (");
    return remark ? Marker{LineKind::remark} : Marker{};
}

inline bool is_next_native_frame(Text line) {
    if (line.size() < 5) return false;
    if (line[2] == '#') return is_digit(line[1]) && line[3] == ' ';
    if (line[0] == '#') return is_digit(line[1]);
    return (line[0] == '/' || line[0] == '.') && line.back() == ']' && take_last(line, 20).find("[0x") != npos;
}

inline constexpr auto kernel_lines = std::to_array<LineRule>({
    {"------------[ cut here ]", crash(Stage::prelude)},
    {"BUG: ", crash()},
    {"watchdog: BUG: ", crash()},
    {"kernel BUG at ", crash()},
    {"WARNING: CPU: ", crash()},
    {"INFO: task ", crash(), " blocked for more than "},
    {"Unable to handle kernel ", crash()},
    {"general protection fault", crash(Stage::giving_up), "[#"},
    {"invalid opcode: ", crash(Stage::giving_up), "[#"},
    {"Internal error: ", crash(Stage::giving_up), "[#"},
    {"Oops: ", crash(Stage::giving_up), "[#"},
    {"Kernel panic - ", crash(Stage::handler)},
    {"CPU: ", {LineKind::remark}},
    {"Hardware name: ", {LineKind::remark}},
    {"Modules linked in:", {LineKind::remark}},
    {"Workqueue: ", {LineKind::remark}},
    {"Code: ", {LineKind::remark}},
    {"#PF: ", {LineKind::remark}},
    {"---[ end ", {LineKind::closing}},
    {"Kernel Offset: ", {LineKind::closing}},
});

inline Marker mark_kernel(Text line, Text word) {
    return drop(line, word.size()).starts_with(" invoked oom-killer") ? crash() : Marker{};
}

inline constexpr auto ruby_lines = std::to_array<LineRule>({
    {"#<Thread:", crash(), "terminated with exception"},
    {"Did you mean?", {LineKind::remark}},
});

inline Marker mark_ruby(Text line, Text word) {
    if (!word.ends_with(":in") || !has(drop(line, word.size()), "': ")) return {};
    return {.kind = LineKind::exception, .has_frame = true};
}

inline constexpr auto elixir_lines = std::to_array<LineRule>({
    {"** (EXIT from ", crash()},
    {"** (", {LineKind::exception}, ") "},
    {"Last message", {LineKind::remark}},
    {"State: ", {LineKind::remark}},
    {"Client ", {LineKind::remark}, " is alive"},
    {"Client ", {LineKind::remark}, " is dead"},
    {"Function: ", {LineKind::remark}},
    {"Process Label: ", {LineKind::remark}},
    {"Initial Call: ", {LineKind::remark}},
    {"Ancestors: ", {LineKind::remark}},
});

struct RuntimeLines {
    const runtimes::Runtime* runtime;
    std::span<const LineRule> rules;  ///< The first that fits counts.
    /// For unindented lines that no fixed start tells. `word` is the line up to its first space.
    Marker (*mark)(Text line, Text word) = nullptr;
};

inline constexpr auto runtime_lines = std::to_array<RuntimeLines>({
    {&runtimes::node::runtime, node_lines, mark_node},
    {&runtimes::dotnet::runtime, dotnet_lines},
    {&runtimes::jvm::runtime, jvm_lines},
    {&runtimes::python::runtime, python_lines, mark_python},
    {&runtimes::go::runtime, go_lines, mark_go},
    {&runtimes::php::runtime, php_lines},
    {&runtimes::rust::runtime, rust_lines},
    {&runtimes::native::runtime, native_lines, mark_native},
    {&runtimes::kernel::runtime, kernel_lines, mark_kernel},
    {&runtimes::ruby::runtime, ruby_lines, mark_ruby},
    {&runtimes::elixir::runtime, elixir_lines},
});

/// A short cut for unindented frames that follow others. It must never take a logger's line for one.
inline bool is_unindented_frame(Text line) noexcept {
    if (is_next_go_frame(line) || is_next_native_frame(line)) return true;
    runtimes::FrameLine frame{.text = line, .alone = true};
    return runtimes::clickhouse::is_frame(frame) || runtimes::msvc::is_frame(frame);
}

/// Whether nothing is printed after the frames, so that whatever follows them is another writer's.
inline bool ends_with_frames(const runtimes::Runtime* runtime) noexcept {
    return runtime == &runtimes::jvm::runtime || runtime == &runtimes::dotnet::runtime ||
           runtime == &runtimes::node::runtime;
}

/// Whether a frame is one that is printed only if nothing caught the exception.
inline bool is_uncaught_frame(const runtimes::Runtime* runtime, Text frame) noexcept {
    return runtime == &runtimes::python::runtime && frame.ends_with("<module>");
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
