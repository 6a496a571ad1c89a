#pragma once

// Finding a margin and removing it. A margin is a prefix that something puts on every line of a trace, such as
// `(Worker pid=7) ` or `03-01 10:00:00.123 12 E Shop: `. It need not be understood, only told from the text behind it.

#include <stormfold/detail/stream/line_kind.hpp>
#include <stormfold/detail/stream/overlap.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

inline constexpr std::size_t max_margin_size = 200;

/// The width of `margin` on a line that has it, numbers apart, or else 0. An empty line may have lost the last space.
inline std::size_t width_on(Text margin, Text line) noexcept {
    const Overlap overlap = overlap_of(margin, line);
    const bool is_bare = overlap.second == line.size() && skip<is_blank>(margin, overlap.first) == margin.size();
    return overlap.first == margin.size() || is_bare ? overlap.second : 0;
}

/// The same for another writer's margin, which has the same punctuation but other names in brackets or after a number.
inline std::size_t width_of_like(Text margin, Text line) noexcept {
    const auto skip_name = [](Text text, std::size_t i) {
        while (is_name_byte(at(text, i)) || at(text, i) == '/' || static_cast<unsigned char>(at(text, i)) > 127) ++i;
        return i;
    };
    bool bracketed = false;
    bool numbered = false;
    std::size_t j = 0;
    for (std::size_t i = 0; i < margin.size();) {
        const Text name = drop(take(margin, skip_name(margin, i)), i);
        const Text other = drop(take(line, skip_name(line, j)), j);
        if (j == line.size() && skip<is_blank>(margin, i) == margin.size()) break;
        if (name.empty() != other.empty() || (name.empty() && margin[i] != at(line, j))) return 0;
        if (name.empty()) {
            if (is_one_of(margin[i], "[(])")) bracketed = is_one_of(margin[i], "[(");
            const bool is_padded = is_one_of(margin[i], " [(") && skip<is_blank>(margin, i + 1) < margin.size();
            i = is_padded ? skip<is_blank>(margin, i + 1) : i + 1;
            j = is_padded ? skip<is_blank>(line, j + 1) : j + 1;
            continue;
        }
        numbered = numbered || is_digit(name[0]);
        const bool is_alike = numbered ? is_digit(name[0]) == is_digit(other[0])
                                       : without_last_number(name) == without_last_number(other);
        if (!bracketed && !is_alike) return 0;
        i += name.size();
        j += other.size();
    }
    return j <= max_margin_size ? j : 0;
}

/// Whether a prefix shows a time or a level, so that it may be a logger's header with a message behind it.
inline bool may_be_header(Text prefix) noexcept {
    const Header header = read_header(prefix);
    return header.level || header.words_before_time != Header::absent || starts_with_time(prefix);
}

/// Whether text starts as only a trace or a crash does.
inline bool starts_as_trace(Text text) noexcept {
    if (text.empty()) return false;
    if (is_blank(text[0])) return classify(text).runtime != nullptr;
    if (is_exception(text) || (text[0] == '#' && runtime_of_frame(text, 0) != nullptr)) return true;
    const LineKind kind = mark(text).kind;
    return kind != LineKind::text && kind != LineKind::remark && kind != LineKind::closing;
}

/// Whether `prefix` is made of whole fields, as opposed to the first words of a sentence or half a bracket.
inline bool is_fields(Text prefix) noexcept {
    const std::size_t bracket = prefix.find_last_of("[]()");
    if (bracket != npos && is_one_of(prefix[bracket], "[(")) return false;
    return prefix.find_first_of("0123456789[(:|>!") != npos;
}

/// Whether `body`, which follows `margin` on the line below `above`, may be more of a trace in some unknown format.
/// Behind a header, an indent may be padding and what looks like a frame may be a message.
inline bool may_continue(Text above, Text margin, Text body) noexcept {
    if (!is_blank(body[0])) {
        return is_caption(body) || runtime_of_frame(body, 0) != nullptr || (last(above) == ':' && may_be_frame(body));
    }
    return opens_block(above) || may_be_frame(body) ||
           (!may_be_header(margin) && header_kind(trim(body)) == LineKind::text);
}

/// The margin that two neighbouring lines share, as a part of one. It is empty unless a trace shows behind it.
/// `examined` is how much `above` shared with the line before it, which has been searched in vain.
inline Text find_margin(Text above, Text line, Overlap overlap, std::size_t examined = 0) noexcept {
    if (overlap.first == 0 || (std::max)(overlap.first, overlap.second) >= max_margin_size) return {};
    if (overlap.first == above.size()) {  // An empty line, or the same message again.
        const Text margin = take(line, overlap.second + (is_blank(last(above)) ? 0 : 1));
        return is_blank(last(margin)) && starts_as_trace(drop(line, margin.size())) && is_fields(margin) ? margin
                                                                                                         : Text{};
    }
    const auto previous_end = [&](std::size_t end) {
        while (end > 0 && (is_blank(at(above, end)) || (!is_blank(above[end - 1]) && above[end - 1] != ']'))) --end;
        return end;
    };
    std::size_t end = overlap.second == line.size() ? skip<is_blank>(above, overlap.first) : overlap.first;
    if (!is_one_of(above[end - 1], " \t]:|>") || (above[end - 1] == ':' && is_digit(at(above, end))))
        end = previous_end(end);
    if (end == 0) return {};

    if (examined < end) {
        // The lines may start with the same word behind the margin, as `*** Aborted at` and `*** SIGSEGV` do. But a
        // shared `Error: ` is a level.
        const Text shorter = take(above, previous_end(end - 1));
        const Text start = drop(above, shorter.size());
        if (is_fields(shorter) && starts_as_trace(start) && !is_exception(start)) return shorter;
    }

    const Text margin = take(above, end);
    const Text body = drop(line, width_on(margin, line));
    if (body.size() == line.size()) return {};
    const bool shows_trace = starts_as_trace(body) || (examined < end && starts_as_trace(drop(above, end)));
    return (shows_trace || (!body.empty() && may_continue(above, margin, body))) && is_fields(margin) ? margin : Text{};
}

/// Whether a line, taken whole, may have a margin. It has none if it starts as a trace does.
inline bool may_have_margin(const Line& line) noexcept {
    const LineKind kind = line.kind;
    if (kind == LineKind::frame) return !starts_as_trace(line.text) && !is_digit(line.text[0]);
    if (kind == LineKind::caption) return line.runtime == nullptr;
    return kind == LineKind::header ||
           (at(line.text, 0) != '{' && (kind == LineKind::weak_header || kind == LineKind::text));
}

/// The record with its margin left on just the first line that has it, as a view of `storage`. It depends on the
/// record alone, so that its repeats come out alike whatever the stream has taught since.
[[STORMFOLD_NOINLINE]] inline Text without_margin(Text record, std::string& storage) {
    storage.assign(record);
    if (record.find(escape_byte) != npos) storage.resize(copy_without_colours(record, storage.data(), storage.size()));

    std::string margin;
    Text above;
    for (Text rest = storage; !rest.empty();) {
        const Text line = without_line_end(split(rest, '\n'));
        const Text found = width_on(margin, line) == 0 ? find_margin(above, line, overlap_of(above, line)) : Text{};
        if (!found.empty() && (margin.empty() ? may_have_margin(classify(above)) : width_on(margin, above) != 0))
            margin = found;
        above = line;
    }

    char* out = storage.data();
    bool is_kept = false;
    for (Text rest = storage; !rest.empty();) {
        const Text line = take(rest, (std::min)(rest.find('\n'), rest.size()) + 1);
        const std::size_t width = width_on(margin, without_line_end(line));
        const Text kept = drop(line, is_kept ? width : 0);
        is_kept = is_kept || width != 0;
        std::char_traits<char>::move(out, kept.data(), kept.size());
        out += kept.size();
        rest.remove_prefix(line.size());
    }
    return {storage.data(), static_cast<std::size_t>(out - storage.data())};
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
