#pragma once

// ClickHouse, which numbers its native frames. The place, the address and the binary may each be missing.
//
//     <Error> executeQuery: Code: 60. DB::Exception: No table. (UNKNOWN_TABLE), Stack trace (when copying ...):
//
//     0. ./src/Common/Exception.cpp:101: DB::Exception::Exception(int) @ 0x000000000c41a2b7 in /usr/bin/clickhouse
//     1.0. inlined from ./src/Common/Exception.h:85: DB::fail(int)
//     1. ? @ 0x00007f31c2a94b43 in ?

#include <stormfold/detail/runtimes/native.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::clickhouse {

/// What follows `1. ` or `1.0. `; nothing if the line does not start so.
inline Text after_number(Text line) noexcept {
    std::size_t end = skip<is_digit>(line);
    if (end > 0 && at(line, end) == '.' && is_digit(at(line, end + 1))) end = skip<is_digit>(line, end + 1);
    return end > 0 && at(line, end) == '.' && at(line, end + 1) == ' ' ? drop(line, end + 2) : Text{};
}

/// A list in a message is numbered too, so the number alone is not enough.
inline bool is_frame(FrameLine& line) {
    const Text rest = after_number(line.text);
    if (rest.empty()) return false;
    return line.after_own_frame || has(rest, " @ 0x") || starts_any(rest, "inlined from |DB::|Poco::|? in ") ||
           is(rest, "?");
}

inline void read_frame(const FrameText& frame, Call& call) {
    Text text = after_number(frame.text);
    eat(text, "inlined from ");
    if (const Text binary = after_last(text, " in "); binary.size() < text.size() && !has(binary, " ")) {
        if (!is(binary, "?")) call.module = binary;
        text = before_last(text, " in ");
    }
    call.address = leading_word(after(text, " @ 0x"));
    text = before(text, " @ 0x");
    if (const Text place = before(text, ": "); is_digit(last(place)) && has(place, ":") && !has(place, " ")) {
        call.locate(place);
        text = after(text, ": ");
    }
    if (text.empty() || is(text, "?")) {
        call.name_by_offset({});
    } else {
        read_symbol(text, call);
    }
    native::attribute(call);
    if (call.origin > Origin::library && has(call.file, "contrib/")) call.origin = Origin::library;
}

/// The server adds its version, the client and the query to the message. They are the request's, not the fault's.
inline void read_thrown(Text head, Thrown& thrown) {
    if (!read_typed(head, thrown)) native::read_thrown(head, thrown);
    thrown.message = before(thrown.message, " (version |, Stack trace");
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .read_thrown = read_thrown,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::clickhouse
