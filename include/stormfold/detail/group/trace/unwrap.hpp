#pragma once

#include <stormfold/detail/runtimes/dotnet.hpp>
#include <stormfold/detail/runtimes/native.hpp>
#include <stormfold/detail/text/colour.hpp>
#include <stormfold/detail/text/json.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::trace {

using namespace runtimes;

/// Whether the text has more than one line, counting escaped and flattened ones. Most records stop here.
inline bool has_several_lines(Text text) noexcept {
    return text.find('\n') < text.size() - 1 || (text.find('\\') != npos && has(text, "\\n")) ||
           dotnet::is_flattened(text);
}

/// Unescapes a JSON or logfmt record. A string of several lines is set on lines of its own, without its quotes.
inline std::string unescape(Text text) {
    std::string out;
    out.reserve(text.size());
    for (bool in_string = false;; in_string = !in_string) {
        const std::size_t start = out.size();
        const Text part = take(text, json_string_end(text, 0));
        append_unescaped(out, part);
        if (part.size() == text.size()) return out;
        text.remove_prefix(part.size() + 1);
        out += '"';
        if (!in_string || std::ranges::count(drop(out, start), '\n') == std::ranges::count(part, '\n')) continue;
        out.replace(out.size() - 1, 1, {'\n', field_mark});
        out.replace(start - 1, 1, {field_mark, '\n'});
    }
}

/// The record as plain lines: `text` itself where it is that already, and else a copy kept in `storage`.
inline Text unwrap(Text text, std::string& storage) {
    // Some loggers escape the first line's fields, and then print a stack below it.
    const Text first = before(text, "\n");
    const bool one_line = first.size() >= trim(text).size();
    if (one_line ? has(text, "\\n") : has(first, R"(\n\t|\"|"[object] )")) text = storage = unescape(text);
    if (has(text, "\r") || has(text, "\x1b")) {
        if (storage.empty()) append(storage, text);
        storage.erase(copy_without_colours(storage, storage.data(), storage.size()));
        std::erase(storage, '\r');
        text = storage;
    }
    if (dotnet::is_flattened(text)) return storage = dotnet::unflatten(text);
    if (native::is_backward(text)) return storage = native::turn_round(text);
    return text;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace
