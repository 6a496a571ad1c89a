#pragma once

#include <stormfold/detail/stream/header.hpp>
#include <stormfold/detail/stream/marked_line.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

/// What one line looks like, taken alone. `Boundary` adds the context.
namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// A row of punctuation. Bytes beyond ASCII are some other script's letters.
inline bool is_rule(std::string_view line) noexcept {
    return std::none_of(line.begin(), line.end(),
                        [](char c) { return is_word(c) || static_cast<unsigned char>(c) > 127; });
}

/// Whether an unindented line may be the first half of a frame, as `net/http.(*conn).serve(0xc000122000)` is.
inline bool is_symbol(std::string_view line) noexcept { return runtimes::go::is_half_frame(line); }

/// Whether a line may be a frame in a format that no runtime here knows. It must show two of the three things that
/// frames are made of, an address, a symbol and a place in a source file, and little prose.
inline bool may_be_frame(std::string_view line) noexcept {
    bool has_address = false;
    bool has_symbol = false;
    bool has_place = false;
    unsigned words = 0;
    unsigned plain_words = 0;
    for (Text rest = trim(take(line, 400)); !rest.empty(); ++words) {
        const Text word = split(rest, ' ');
        if (word == "=" || (skip<is_lower>(word) == word.size() && word.size() > 3 && ++plain_words > 3)) return false;
        const std::size_t hex_end = word.starts_with("0x") ? skip<is_hex>(word, 2) : 0;
        if (hex_end >= 8 && hex_end == word.size() && words == 0) return true;
        has_address = has_address || (hex_end >= 8 && hex_end == word.size());
        has_symbol = has_symbol || (word == "+" && is_digit(at(rest, 0)));
        for (std::size_t i = 1; i < word.size(); ++i) {
            const Text tail = drop(word, i);
            if (is_word(tail[0])) continue;
            const bool qualifies = tail[0] == '(' || tail.starts_with("::") || tail.starts_with("+0x");
            has_symbol = has_symbol || (qualifies && is_word(word[i - 1]));
            const Text after_suffix = tail[0] == '.' ? drop(tail, skip<is_lower>(tail, 1)) : tail;
            if (after_suffix.size() + 1 >= tail.size()) continue;
            if (after_suffix.size() < 3 && has_form(rest, "line %")) return true;
            has_place = has_place || (is_one_of(at(after_suffix, 0), ":(") && is_digit(at(after_suffix, 1)));
        }
    }
    return has_address ? has_symbol || has_place : has_symbol && has_place;
}

/// Whether a line ends by opening a data structure, so that its members may follow.
inline bool opens_block(std::string_view line) noexcept { return is_one_of(last(line), "{["); }

/// Whether the text holds one of the lower-case `parts`, in either case.
inline bool mentions(Text text, std::span<const Text> parts) noexcept {
    std::array<char, 256> lowered{};
    text = take(text, lowered.size());
    std::transform(text.begin(), text.end(), lowered.begin(), to_lower);
    return std::any_of(parts.begin(), parts.end(),
                       [&](Text part) { return contains({lowered.data(), text.size()}, part); });
}

inline bool is_caption(std::string_view line) noexcept {
    constexpr auto names =
        std::to_array<std::string_view>({"stack trace", "stacktrace", "backtrace", "traceback", "call trace",
                                         "call stack", "stack:", "stack (", "stack frames"});

    return line.size() <= 80 && is_one_of(line.back(), ":*-=].") && (line.back() != '.' || line.ends_with("frames.")) &&
           mentions(line, names);
}

/// A line of a dump of registers: `RAX: 0000000000000000`, `rax    0x0`.
inline bool is_register(std::string_view line) noexcept {
    const std::size_t name = skip<is_word>(line);
    const std::string_view value = drop(line, skip<is_blank>(line, name + 1));
    if (name < 2 || name > 6 || level_named(take(line, name))) return false;
    const std::size_t digits = skip<is_hex>(value);
    if (at(line, name) == ':') return !is_lower(line[name - 1]) && digits >= 4 && !is_word(at(value, digits));
    return has_form(drop(line, name), "~0x&") && !contains(value, " ");
}

/// Starts like a message of its own, unlike SQL, `DETAIL: text`, a symbol or a piece of a data structure.
inline bool is_sentence(std::string_view line) noexcept {
    const std::string_view word = take(line, skip<is_letter>(line));
    if (word.empty() || at(line, word.size()) == ':' || is_symbol(line)) return false;
    return !is_any(
        word, {"SELECT", "INSERT", "UPDATE", "DELETE", "WITH",  "FROM",  "JOIN",   "LEFT",  "INNER",     "ON",  "WHERE",
               "AND",    "OR",     "SET",    "VALUES", "GROUP", "ORDER", "HAVING", "LIMIT", "RETURNING", "LINE"});
}

/// `header`, `weak_header`, `structured` or `text`.
inline LineKind header_kind(std::string_view line) noexcept {
    if (line.starts_with('{')) {
        if (!line.ends_with('}')) return LineKind::text;
        return json_level(line) ? LineKind::structured : LineKind::weak_header;
    }
    const Header header = read_header(line);
    if (header.words_before_time == 0) return LineKind::header;
    if (header.words_before_level <= 1) return LineKind::weak_header;
    return header.words_before_time <= 1 || (header.level && header.words_before_time != Header::absent)
               ? LineKind::weak_header
               : LineKind::text;
}

inline bool is_plain_header(Text line) noexcept {
    return starts_with_time(line) || (is_upper(at(line, 0)) && leading_level(line));
}

constexpr Text without_trailing_blanks(Text text) noexcept {
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

inline Line classify(std::string_view text) noexcept {
    text = without_trailing_blanks(text);
    if (text.empty()) return {text, LineKind::blank};
    if (const std::size_t indent = skip<is_blank>(text); indent > 0) {
        if (const Runtime* runtime = runtime_of_frame(drop(text, indent), indent))
            return {text, LineKind::frame, {}, runtime};
        const Line line = line_rules.find(text, indent);
        return line.runtime != nullptr ? line : Line{text, LineKind::indented};
    }
    if (is_plain_header(text)) return {text, LineKind::header};
    if (text[0] == '{' && at(text, 1) == '"') return {text, header_kind(text)};
    if (text.starts_with("[DUPLICATE_SUPPRESSED] ")) return {text, LineKind::structured};  // a summary of ours
    if (is_exception(text)) return {text, LineKind::exception};
    if (const Line line = mark(text); line.runtime != nullptr) return line;
    if (is_register(text)) return {text, LineKind::remark};
    if (const LineKind kind = header_kind(text); kind != LineKind::text) return {text, kind};
    if (const Runtime* runtime = runtime_of_frame(text, 0)) return {text, LineKind::frame, {}, runtime};
    return {text, is_caption(text) ? LineKind::caption : LineKind::text};
}

/// Most lines are no runtime's frame, which is quicker to see than what else they are.
inline bool is_frame(Text line) noexcept {
    const Text body = trim(line);
    return !body.empty() && runtime_of_frame(body, skip<is_blank>(line)) != nullptr &&
           classify(line).kind == LineKind::frame;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
