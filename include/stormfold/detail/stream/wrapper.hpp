#pragma once

#include <stormfold/detail/stream/header.hpp>
#include <stormfold/detail/text/cursor.hpp>
#include <stormfold/detail/text/json_fields.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

/// What container runtimes and system loggers put around every line that a program prints.
namespace stormfold::inline STORMFOLD_ABI::detail::stream {

inline constexpr std::size_t docker_part_size = 16384;

struct Wrapped {
    /// The program's line, without a line end.
    std::string_view payload{};
    std::string_view source{};
    /// Tells apart the processes of one source. It is left out of the tag, or a restarting service would never fold.
    std::string_view process{};
    /// What else the wrapper says of this line, which may be all that tells two faults apart. If the wrapper is a JSON
    /// object with such members, this is the whole object. `append_fields` writes either kind.
    std::string_view fields{};
    std::optional<Level> level{};
    /// The line goes on in the source's next wrapper.
    bool partial = false;
    /// The payload is the content of a JSON string.
    bool escaped = false;
    /// It has no newline, and nothing on the line says whether it is a part or a shipper has removed the newline.
    bool may_be_partial = false;
    /// The prefix may be a logger's own header. Then each line is a message, and further lines come without it.
    bool stamped = false;
    /// `process` is a prefix that was learned. It may say anything, so it stays at the start of the record's text.
    bool is_margin = false;
};

/// The part of `before` that a cursor has taken since it stood there.
inline std::string_view taken(std::string_view before, const Cursor& cursor) noexcept {
    return take(before, before.size() - cursor.rest.size());
}

/// The space after a prefix, which an empty line may have lost.
inline bool take_gap(Cursor& cursor) noexcept { return cursor.rest.empty() || cursor.take(" "); }

/// `Cursor::take_form` for a form of digits and punctuation that every line has, unrolled to a few instructions.
template <std::size_t Size>
bool take_clock(Cursor& cursor, const std::array<char, Size>& form) noexcept {
    bool fits = cursor.rest.size() >= Size - 1;
    STORMFOLD_UNROLL(20)
    for (std::size_t i = 0; i + 1 < Size; ++i)
        fits = fits && (form[i] == '9' ? is_digit(cursor.rest[i]) : cursor.rest[i] == form[i]);
    if (fits) cursor.rest.remove_prefix(Size - 1);
    return fits;
}

/// A point and any digits after it.
inline void take_fraction(Cursor& cursor) noexcept {
    const std::size_t digits = at(cursor.rest, 0) == '.' ? skip<is_digit>(cursor.rest, 1) - 1 : 0;
    cursor.rest.remove_prefix(digits == 0 ? 0 : digits + 1);
}

inline bool take_rfc3339(Cursor& cursor) noexcept {
    if (at(cursor.rest, 10) != 'T' || !take_clock(cursor, std::to_array("9999-99-99T99:99:99"))) return false;
    take_fraction(cursor);
    return cursor.take("Z") ||
           (is_one_of(at(cursor.rest, 0), "+-") && (cursor.take_form("?99:99") || cursor.take_form("?9999")));
}

/// Whether the content of a JSON string ends with an escaped newline.
inline bool ends_with_newline(std::string_view content) noexcept {
    if (!content.ends_with("\\n")) return false;
    content.remove_suffix(1);
    return (content.size() - (content.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// Whether a member of a container's JSON record says which part of a line it is, as Fluent Bit's `"_p":"P"` does.
inline bool is_part_key(std::string_view key) noexcept {
    return key == "_p" || key == "logtag" || key.starts_with("partial_");
}

/// Whether a member of a container's JSON record says nothing of the fault.
inline bool is_envelope_key(std::string_view key) noexcept {
    return key == "log" || key == "stream" || key == "time" || key == "@timestamp" || is_part_key(key);
}

/// `{"log":"text\n","stream":"stderr","time":"..."}`. A shipper may reorder the members, add its own, and remove the
/// newline.
[[STORMFOLD_FLATTEN, STORMFOLD_NOINLINE]] inline std::optional<Wrapped> unwrap_docker(std::string_view line) noexcept {
    if (!line.starts_with(R"({"log")") && !contains(line, "\"stream")) return std::nullopt;
    Wrapped wrapped{.escaped = true};
    std::optional<std::string_view> log;
    std::optional<bool> partial;
    for_each_json_field(line, [&](std::string_view key, std::string_view value) {
        const std::string_view content = drop(take(value, value.size() - 1), 1);
        if (key == "log" && value.starts_with('"')) log = content;
        if (key == "stream") wrapped.source = content;
        if (key == "kubernetes" || key == "container_id") wrapped.process = take(value, 1024);
        if (key == "_p" || key == "logtag") partial = content == "P";
        if (key == "partial_last") partial = contains(value, "false");
        if (!is_envelope_key(key)) wrapped.fields = line;
    });
    if (!log || (wrapped.source != "stdout" && wrapped.source != "stderr")) return std::nullopt;
    wrapped.payload = *log;
    if (ends_with_newline(*log)) return wrapped;
    wrapped.partial = partial.value_or(false);
    // Docker splits a line at 16 KiB, and writes `log` first.
    wrapped.may_be_partial = !partial && (log->size() >= docker_part_size || line.starts_with(R"({"log")"));
    return wrapped;
}

/// Appends a space and the wrapper's `fields`, if it has any.
inline void append_fields(std::string& out, const Wrapped& wrapped) {
    if (wrapped.fields.empty()) return;
    if (!wrapped.escaped) {
        append(out, " ", wrapped.fields);
        return;
    }
    const char* lead = " \"";
    for_each_json_field(wrapped.fields, [&](std::string_view key, std::string_view value) {
        if (!is_envelope_key(key)) out.append(std::exchange(lead, ",\"")).append(key).append("\":").append(value);
    });
    out += '}';
}

struct Repeated {
    std::string_view message;
    std::uint64_t times = 1;
};

/// A syslog line's message, without its byte-order mark and without rsyslog's `message repeated 5 times: [ text]`.
inline Repeated syslog_message(std::string_view payload) noexcept {
    Cursor cursor{without_bom(payload)};
    const Repeated once{cursor.rest};
    // rsyslog takes the space after the tag for a part of the message, and some of its templates add another.
    const bool keeps_space = cursor.take(" ");
    if (!cursor.take("message repeated ")) return once;
    Repeated repeated{.message = {}, .times = 0};
    for (const char digit : take(leading_digits(cursor.rest), 10))
        repeated.times = repeated.times * 10 + static_cast<unsigned>(digit - '0');
    if (repeated.times == 0 || !cursor.take_form("% times: [") || !cursor.rest.ends_with(']')) return once;
    if (!keeps_space) cursor.take(" ");
    repeated.message = without_bom(take(cursor.rest, cursor.rest.size() - 1));
    return repeated;
}

/// The kernel's `[  12.345678] `, with or without the caller's `[ T123]`, and `dmesg -T`'s
/// `[Fri Dec 25 17:24:01 2026] `.
inline bool take_kernel_time(Cursor& cursor) noexcept {
    Cursor trial = cursor;
    if (trial.take_form("[aaa aaa _9 99:99:99 9999]")) {
        if (trial.rest.starts_with(" [")) return false;  // Apache's error log
    } else {
        if (!trial.take_form("[~%.999999]") && !trial.take_form("[%.999999]")) return false;
        if (!trial.take_form("[~a%]")) trial.take_form("[a%]");
    }
    if (!take_gap(trial)) return false;
    cursor = trial;
    return true;
}

inline bool is_program_name(char c) noexcept { return is_name_byte(c) || is_one_of(c, "/()@"); }

/// `host program[pid]: text`, the part of a syslog line after the time.
inline std::optional<Wrapped> unwrap_origin(Cursor cursor, bool needs_process) noexcept {
    const std::string_view origin = cursor.rest;
    if (!cursor.take<is_name_byte>() || level_named(taken(origin, cursor))) return std::nullopt;
    if (cursor.take(" ") ? !cursor.take<is_program_name>() : at(cursor.rest, 0) != '[') return std::nullopt;
    Wrapped wrapped{.source = taken(origin, cursor), .stamped = true};
    if (level_named(drop(wrapped.source, wrapped.source.find(' ') + 1))) return std::nullopt;
    const std::string_view process = cursor.rest;
    if (const std::size_t end = skip<is_digit>(process, 1);
        at(process, 0) == '[' && end > 1 && at(process, end) == ']') {
        cursor.rest.remove_prefix(end + 1);
        wrapped.process = taken(process, cursor);
    } else {
        // A name in the brackets, as in Heroku's `app[web.1]`, is no passing process.
        if (needs_process || (cursor.take("[") && (!cursor.take<is_name_byte>() || !cursor.take("]"))))
            return std::nullopt;
        wrapped.source = taken(origin, cursor);
    }
    if (!cursor.take(":") || !take_gap(cursor) || origin.size() - cursor.rest.size() > 256) return std::nullopt;
    if (wrapped.source.ends_with("kernel")) take_kernel_time(cursor);
    wrapped.payload = cursor.rest;
    return wrapped;
}

/// CRI's `TIME stderr F text`, `docker logs --timestamps`, and syslog with an RFC 3339 time.
[[STORMFOLD_FLATTEN, STORMFOLD_NOINLINE]] inline std::optional<Wrapped> unwrap_timed(std::string_view line) noexcept {
    Cursor cursor{line};
    if (!take_rfc3339(cursor)) return std::nullopt;
    const std::string_view time = taken(line, cursor);
    if (!take_gap(cursor)) return std::nullopt;
    const std::string_view rest = cursor.rest;
    if ((cursor.take("stdout ") || cursor.take("stderr ")) && (cursor.take("F") || cursor.take("P")) &&
        take_gap(cursor)) {
        return Wrapped{.payload = cursor.rest, .source = take(rest, 6), .partial = rest[7] == 'P'};
    }
    // Container runtimes write nanoseconds, in any zone. After those, `Caused by:` is no host and program.
    const bool is_containers = has_form(drop(time, 19), ".999999999");
    if (auto wrapped = unwrap_origin({rest}, is_containers || time.ends_with('Z'))) return wrapped;
    if (is_containers) return Wrapped{.payload = rest, .stamped = true};
    return std::nullopt;
}

/// `Dec 25 17:24:01 host program[pid]: text`, with the month in any language.
[[STORMFOLD_FLATTEN, STORMFOLD_NOINLINE]] inline std::optional<Wrapped> unwrap_syslog(std::string_view line) noexcept {
    if (has_form(line, " 9")) line.remove_prefix(1);  // Japanese and Chinese pad the month's number.
    const std::size_t month = take(line, 16).find(' ');
    Cursor cursor{drop(line, month)};
    if (!take_clock(cursor, std::to_array(" 99 99:99:99")) && !take_clock(cursor, std::to_array("  9 99:99:99")))
        return std::nullopt;
    const auto is_punctuation = [](char c) { return static_cast<unsigned char>(c) < 128 && c != '.' && !is_alnum(c); };
    const std::string_view name = take(line, month);
    if (std::any_of(name.begin(), name.end(), is_punctuation) || level_named(name)) return std::nullopt;
    take_fraction(cursor);
    return cursor.take(" ") ? unwrap_origin(cursor, false) : std::nullopt;
}

/// RFC 5424's `1 TIME host program pid id - text`
inline std::optional<Wrapped> unwrap_rfc5424(Cursor cursor) noexcept {
    const auto take_field = [&] { return cursor.take<is_visible>() && cursor.take(" "); };
    if (!cursor.take("1 ") || !take_field()) return std::nullopt;
    const std::string_view origin = cursor.rest;
    if (!take_field() || !cursor.take<is_visible>()) return std::nullopt;
    Wrapped wrapped{.source = taken(origin, cursor), .stamped = true};
    const std::string_view process = cursor.rest;
    if (!cursor.take(" ") || !take_field()) return std::nullopt;
    wrapped.process = taken(process, cursor);
    const std::string_view fields = cursor.rest;
    if (taken(origin, cursor).size() > 256 || !take_field()) return std::nullopt;
    if (!cursor.take("-")) {
        const std::size_t end = cursor.rest.find("] ");
        if (!cursor.rest.starts_with('[') || end == npos) return std::nullopt;
        cursor.rest.remove_prefix(end + 1);
    }
    if (taken(fields, cursor) != "- -") wrapped.fields = taken(fields, cursor);
    if (!take_gap(cursor)) return std::nullopt;
    wrapped.payload = cursor.rest;
    return wrapped;
}

/// Syslog as sent, with `<priority>` in front.
inline std::optional<Wrapped> unwrap_prioritized(std::string_view line) noexcept {
    Cursor cursor{line};
    if (!cursor.take_form("<%>")) return std::nullopt;
    std::optional<Wrapped> wrapped = unwrap_rfc5424(cursor);
    if (!wrapped) wrapped = unwrap_syslog(cursor.rest);
    if (!wrapped) wrapped = unwrap_timed(cursor.rest);
    if (!wrapped && take_kernel_time(cursor)) wrapped = Wrapped{.payload = cursor.rest, .stamped = true};
    if (wrapped) wrapped->level = leading_level(line);
    return wrapped;
}

/// A source's name in front of a line that may have a container's time as well.
inline Wrapped named(std::string_view source, std::string_view rest) noexcept {
    Cursor cursor{rest};
    const bool timed = has_form(drop(rest, 19), ".999999999") && take_rfc3339(cursor) && take_gap(cursor);
    return {.payload = timed ? cursor.rest : rest, .source = source};
}

/// `docker compose logs`: `web-1  | text`. A row of a table looks much the same, so unless `expected`, the name has
/// to end in a replica's number.
inline std::optional<Wrapped> unwrap_compose(std::string_view line, bool expected) noexcept {
    const std::size_t begin = skip_colour(line, 0);
    if (!is_letter(at(line, begin))) return std::nullopt;
    const std::size_t end = skip<is_name_byte>(take(line, 128), begin);
    const std::size_t bar = skip<is_blank>(line, end);
    if (bar == end || at(line, bar) != '|') return std::nullopt;
    const std::string_view name = drop(take(line, end), begin);
    const char before_number = at(name, name.find_last_not_of("0123456789"));
    if (expected ? level_named(name).has_value() : !is_digit(name.back()) || !is_one_of(before_number, "-_"))
        return std::nullopt;
    Cursor cursor{drop(line, skip_colour(line, bar + 1))};
    if (!take_gap(cursor)) return std::nullopt;
    if (begin != 0) cursor.take("\x1b[0m");
    return named(name, cursor.rest);
}

/// `kubectl logs --prefix`, and the kernel's log.
inline std::optional<Wrapped> unwrap_bracketed(std::string_view line) noexcept {
    Cursor cursor{line};
    if (at(line, 5) != '-' && take_kernel_time(cursor)) return Wrapped{.payload = cursor.rest, .stamped = true};
    const std::size_t end = line.starts_with("[pod/") ? take(line, 330).find(']') : npos;
    if (end == npos) return std::nullopt;
    cursor.rest = drop(line, end + 1);
    return take_gap(cursor) ? std::optional{named(drop(take(line, end), 1), cursor.rest)} : std::nullopt;
}

/// Takes a line without its line end. `expected` says that the stream is just starting or is known to be wrapped.
inline std::optional<Wrapped> unwrap(std::string_view line, bool expected) noexcept {
    const char lead = at(line, 0);
    if (lead == '{') return unwrap_docker(line);
    if (lead == '[') return unwrap_bracketed(line);
    if (lead == '<') return unwrap_prioritized(line);
    if (is_digit(lead) && at(line, 4) == '-') return unwrap_timed(line);
    if (auto wrapped = unwrap_syslog(line)) return wrapped;
    return unwrap_compose(line, expected);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
