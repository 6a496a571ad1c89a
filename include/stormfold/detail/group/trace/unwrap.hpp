#pragma once

#include <stormfold/detail/runtimes/list.hpp>
#include <stormfold/detail/text/colour.hpp>
#include <stormfold/detail/text/json.hpp>

#include <cstddef>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::trace {

using namespace runtimes;

/// The runtime that has to rewrite the record before it can be read, or null.
inline const Runtime* rewriter_of(Text text) noexcept { return find_runtime<&Runtime::needs_rewrite>(text); }

/// Whether the text has more than one line, counting escaped and flattened ones. Most records stop here.
inline bool has_several_lines(Text text) noexcept {
    return text.find('\n') < text.size() - 1 || (text.find('\\') != npos && has(text, "\\n")) ||
           rewriter_of(text) != nullptr;
}

/// Unescapes a JSON or logfmt record. A string of several lines is set on lines of its own, without its quotes.
inline std::string unescape(Text text) {
    std::string out;
    out.reserve(text.size());
    std::size_t opening = npos;  // In `out`, while inside a string.
    bool several_lines = false;
    while (!text.empty()) {
        std::size_t plain = 0;
        while (plain < text.size() && text[plain] != '"' && text[plain] != '\\') ++plain;
        append(out, take(text, plain));
        if (plain == text.size()) break;
        text.remove_prefix(plain);
        if (text[0] == '\\') {
            take_escape(text, out);
            several_lines |= out.back() == '\n';
            continue;
        }
        text.remove_prefix(1);
        char c = '"';
        if (opening == npos) {
            opening = out.size();
            several_lines = false;
        } else {
            if (several_lines) {
                append(out, "\n");
                out[opening] = c = field_mark;
                out.insert(opening + 1, 1, '\n');
            }
            opening = npos;
        }
        append(out, {&c, 1});
    }
    return out;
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
    if (const Runtime* runtime = rewriter_of(text)) text = storage = runtime->rewrite(text);
    return text;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace
