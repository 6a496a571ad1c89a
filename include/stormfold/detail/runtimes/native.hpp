#pragma once

// C and C++, as glog, Abseil, gdb, the sanitizers, Boost.Stacktrace, std::stacktrace, backward-cpp, macOS and
// `backtrace_symbols` print them.
//
//     terminate called after throwing an instance of 'std::out_of_range'
//         @     0x55d0c0de11b9 shop::Cart::add()
//     #1  0x55d0c0de11b9 in shop::Cart::add (this=0x7ffc) at cart.cpp:7
//      2# shop::Cart::add() in /srv/shop
//     ./shop(_ZN4shop4Cart3addEv+0x1d) [0x55d0c0de11b9]

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/common/symbol.hpp>
#include <stormfold/detail/runtimes/runtime.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::native {

/// With those of Rust, whose frames can stand in one stack with these.
inline constexpr NameLists names{
    .noise =
        "google::LogMessage google::LogMessageFatal google::ErrnoLogMessage google::logging_fail "
        "google::glog_internal_namespace_ google::FailureSignalHandler google::DumpStackTraceAndExit "
        "absl::log_internal absl::raw_log_internal absl::AbslFailureSignalHandler absl::WriteFailureInfo "
        "absl::WriteStackTrace boost::stacktrace std::basic_stacktrace backward cpptrace backtrace "
        "folly::symbolizer spdlog __sanitizer __asan __tsan __ubsan __lsan __msan std::backtrace std::backtrace_rs",
    .boundaries =
        "abort raise gsignal __GI_abort __GI_raise __restore_rt _sigtramp __kernel_rt_sigreturn __assert_fail "
        "__GI___assert_fail __cxa_throw __cxa_rethrow __cxxabiv1::__cxa_throw std::terminate panic "
        "rust_begin_unwind __rustc::rust_begin_unwind core::panicking::panic_fmt",
    .runtime =
        "std __gnu_cxx __cxxabiv1 operator malloc calloc realloc free cfree malloc_printerr _int_free _int_malloc "
        "memcpy memmove memset memcmp strlen strcpy strncpy strcat strcmp strncmp strdup strtol atoi printf "
        "fprintf sprintf snprintf vsnprintf vfprintf fclose fread fwrite qsort pthread_mutex_lock start_thread "
        "clone clone3 execute_native_thread_routine __rustc",
    .libraries =
        "boost absl google folly fmt nlohmann rapidjson simdjson YAML toml pugi tinyxml2 Eigen cv Poco grpc "
        "grpc_core asio tbb rocksdb leveldb pqxx SQLite soci mongocxx bsoncxx httplib cpr Aws re2 testing Catch "
        "tokio futures futures_util hyper axum tower actix_web actix_rt reqwest serde serde_json anyhow eyre "
        "rayon rayon_core hashbrown sqlx diesel rusqlite regex chrono tracing",
};

/// Whether the line ends in an address in square brackets, as those of `backtrace_symbols` do.
inline bool ends_in_address(Text line) noexcept { return last(line) == ']' && starts(after_last(line, "["), "0x"); }

inline bool is_frame(FrameLine& line) {
    const Text text = line.text;
    if (text[0] == '@') return is_blank(at(text, 1));
    if (text[0] == '#') {
        // In a stream, `#1 choice` is more likely a message.
        if (!line.alone) return is_digit(at(text, 1));
        return has_form(text, "#%~") && (line.indent > 0 || has(text, "(|{|:|/|0x"));
    }
    if (is_digit(text[0])) {
        const Text rest = drop(text, skip<is_digit>(text));
        if (starts(rest, "# ")) return true;
        if (line.alone ? has_form(rest, "~0x&") : starts(rest, "  ") && has(rest, " 0x") && has(rest, " + "))
            return true;
    }
    if (!ends_in_address(text)) return false;
    return line.alone ? has(take_last(text, 24), "[0x") : has(text, "(");
}

/// Takes the file or module off the end of a frame, and returns the offset into that module, if given.
[[STORMFOLD_NOINLINE]] inline Text take_place(Text& text, Call& call) noexcept {
    const Text word = after_last(text, " ");
    Text rest = trim(take(text, text.size() - word.size()));
    const Text preposition = trim(after_last(after_last(rest, " "), "\n"));
    Text offset;
    if (starts(word, "(") && has(word, "+0x")) {
        call.module = before(drop(word, 1), "+0x");
        offset = before(after(word, "+0x"), ")");
    } else if (is(preposition, "in") || is(preposition, "from")) {
        call.module = word;
        rest.remove_suffix(preposition.size());
    } else if (is(preposition, "at")) {
        call.locate(word);
        rest.remove_suffix(preposition.size());
    } else if (!rest.empty() && last(word) != ')' && (has(word, "/") || is_digit(last(word))) && has(word, ".")) {
        call.locate(word);
    } else {
        return {};
    }
    text = rest;
    return offset;
}

/// `./shop(_ZN4Cart3addEv+0x1d)`
inline void read_backtrace_symbol(Text text, Call& call) {
    call.module = after_last(split(text, '('), " ");
    text = before_last(text, ")");
    if (text.empty() || starts(text, "+")) {
        call.name_by_offset(after(text, "0x"));
    } else {
        read_symbol(trim(before_last(text, "+")), call);
    }
}

/// Reads a frame whatever the order of its number, address, symbol and place. Text with neither an address nor a
/// place is taken for a symbol only if `bare_symbols`.
[[STORMFOLD_NOINLINE]] inline void read_parts(Text text, bool bare_symbols, Call& call) {
    if (ends_in_address(text)) {
        call.address = before(drop(after_last(text, "["), 2), "]");
        text = trim(before_last(text, "["));
        if (has(text, "+0x") || !has(take(text, 6), "#")) {
            read_backtrace_symbol(text, call);
            return;
        }
    }
    const Text first = split(text, ' ');
    text = trim(text);
    if (leading_digits(first) == first) call.module = split(text, ' ');
    if (text = trim(text); eat(text, "0x")) call.address = split(text, ' ');
    // Abseil's frame size.
    if (text = trim(text); starts(text, "(unknown)  ") || is_digit(at(text, 0))) split(text, ' ');
    text = trim(before(text, " (BuildId"));
    if (starts(text, "<signal handler")) {
        append(call.function, "__restore_rt");
        return;
    }
    if (!eat(text, "- ") && starts(text, "in ") && !has(take(drop(text, 3), 2), "/")) text.remove_prefix(3);
    const Text whole = text;
    const Text offset = take_place(text, call);
    const bool placed = text.size() < whole.size() || !call.address.empty() || bare_symbols;
    if (!offset.empty()) take_place(text, call);  // ThreadSanitizer prints both.
    text = trim(before(text, " + "));
    if (text.empty() || starts_any(text, "(unknown)|??|<unknown>|<null>")) {
        call.name_by_offset(offset);
        return;
    }
    read_symbol(text, call);
    call.foreign = !placed || call.function.empty() || has(call.function, "/|\"");
    if (call.foreign) call.function = whole;
}

inline Origin origin_of(const Call& call) {
    if (call.foreign) return Origin::application;
    const Text name = call.function;
    if (look_up<names>(name) == Origin::boundary) return Origin::boundary;
    // A namespace's name means nothing as that of a plain function.
    const bool scoped = has(name, "::");
    const Origin listed = look_up_package<names>(name);
    if (listed == Origin::noise && scoped) return Origin::noise;
    if (starts(name, "absl::") && has(name, "log_internal|Failure|StackTrace")) return Origin::noise;
    const Text binary = after_last(call.module, "/");
    if (listed == Origin::runtime || starts_any(name, "__|_IO_|operator new|operator delete") ||
        starts_any(binary, "libc.|libc-|libstdc++|libc++|libgcc|libpthread|libasan|libtsan|libsystem_|ld-") ||
        has(call.file, "/rustc/|sysdeps/|nptl/|libsanitizer/|compiler-rt/|/c++/")) {
        return Origin::runtime;
    }
    if ((listed == Origin::library && scoped) || !installed_package(call.file).empty() ||
        starts_any(call.module, "/lib|/usr/lib") || starts_any(call.file, "/usr/include/|/usr/local/include/")) {
        return Origin::library;
    }
    if (!scoped && call.file.empty() && call.is_in_shared_object()) {
        if (call.stripped && call.module.empty()) return Origin::runtime;
        if (!call.stripped) return Origin::library;
    }
    return call.file.empty() ? Origin::presumed : Origin::application;
}

/// Says whose a call is, once its name and place are read.
inline void attribute(Call& call) {
    call.origin = origin_of(call);
    if (has(call.function, "::")) call.owner = first_segments(call.function, 1);
}

inline void read_frame(const FrameText& frame, Call& call) {
    read_parts(frame.text, false, call);
    attribute(call);
    call.outermost = starts(call.function, "__libc_start") || is(call.function, "_start");
    // Without debug information the trampoline has no name, or that of the function before it.
    call.trampoline = call.stripped || starts(call.function, "killpg");
}

inline Text find_signal(Text text) noexcept {
    const Choices known = "SIGSEGV|SIGABRT|SIGBUS|SIGFPE|SIGILL|SIGTRAP|SIGSYS|SIGTERM|SIGQUIT|SIGPIPE";
    const Text name = leading_word(drop(text, before(text, known).size()));
    return ends_any(name, known) ? name : Text{};
}

inline void read_thrown(Text head, Thrown& thrown) {
    thrown.signal = find_signal(head);
    if (const Text kind = after(head, "Sanitizer: "); !kind.empty()) {
        thrown.type = trim(before(kind, "\n| on | (|:"));
        thrown.message = {};
        thrown.report = true;
    } else if (const Text name = after(head, "throwing an instance of '"); !name.empty()) {
        read_phrase(head, "throwing an instance of '", before(name, "'"), thrown);
        thrown.message = has(name, "what():") ? after(name, "what():") : after(name, "\n");
    } else if (const Text what = after(head, "exception of type "); !what.empty()) {
        read_phrase(head, "exception of type ", leading_name(what), thrown);
        thrown.message = after(what, ": ");
    } else if (read_phrase(head, "Check failed: ", "Check failed", thrown)) {
        const Text place = before(after_last(trim(thrown.header), " "), "]");
        if (!has(place, ".h")) thrown.place = place;
    } else if (read_phrase(head, "runtime error: ", "runtime error", thrown) ||
               read_phrase(head, "Assertion ", "Assertion", thrown) || read_typed(head, thrown)) {
        // All is read.
    } else if (!thrown.signal.empty()) {
        thrown.type = thrown.signal;
        // What was printed before an abort is its reason. Before any other signal it is chance.
        const Text earlier = take(head, find(head, thrown.signal));
        const Text line = after_last(earlier, "\n");
        thrown.message = has(line, "***|received signal") ? take(head, earlier.size() - line.size()) : head;
        if (!is(thrown.signal, "SIGABRT") || starts(thrown.message, "*** Aborted")) thrown.message = {};
    } else {
        read_scoped(head, thrown);
    }
    thrown.message =
        before(thrown.message, "\n\x1e|\n***|\nPC:  |\nStack trace|\nBacktrace|\n\nProgram received|\n\nThread ");
    const Choices faults =
        "SIGSEGV|SIGBUS|SIGFPE|SIGILL|Segmentation fault|Floating point exception|Bus error|Illegal instruction|"
        "signal 11|signal: 11";
    thrown.exact = thrown.report || has(thrown.type.empty() ? thrown.message : thrown.signal, faults);
    thrown.overflow =
        has(thrown.type, "stack-overflow|StackOverflow") || starts(trim(thrown.message), "stack overflow");
}

/// A sanitizer also says where the memory or the thread came from, and a failure handler prints a stack again.
inline bool is_aside(Text head) {
    const Choices asides =
        "allocated by|freed by|created by|created at|is located|Location is|As if synchronized|SIGABRT|SUMMARY: ";
    return has(head, asides);
}

/// A stack of backward-cpp without source snippets. It prints the outermost frame first, and the signal last.
inline bool is_backward(Text text) {
    const std::size_t first = text.find('#');
    return first != npos && has(take(drop(text, first), 16), " Object \"") &&
           starts(after(after(text, "Stack trace (most recent call last)"), "\n"), "#") && !has(text, "Source \"");
}

/// Rewrites it as gdb would print it.
[[STORMFOLD_COLD]] inline std::string turn_round(Text text) {
    const Text head = before(text, "Stack trace (most recent call last)");
    Text rest = after(drop(text, head.size()), "\n");
    std::vector<Text> frames;
    while (starts(rest, "#")) frames.push_back(split(rest, '\n'));

    std::string out;
    append(out, head, has(head, "terminate called") ? Text{} : rest);
    append(out, "\nStack trace:\n");
    for (; !frames.empty(); frames.pop_back()) {
        const Text line = frames.back();
        const Text function = trim(after(line, ", in "));
        append(out, "#0 ", before(after(line, "\", at "), ","));
        append(out, " in ", function.empty() ? "??" : function);
        append(out, " from ", before(after(line, "\""), "\""));
        append(out, "\n");
    }
    if (has(head, "terminate called")) append(out, rest);
    return out;
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .is_detail = [](Text, std::ptrdiff_t depth) { return depth > 2; },
    .program_counter = "PC: ",
    .read_thrown = read_thrown,
    .is_aside = is_aside,
    .frameless = "throwing an instance of '",
    .shows_signal_handlers = true,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::native
