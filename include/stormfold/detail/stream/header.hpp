#pragma once

#include <stormfold/detail/stream/json_level.hpp>
#include <stormfold/detail/stream/level_names.hpp>
#include <stormfold/detail/text/cursor.hpp>
#include <stormfold/detail/text/line.hpp>
#include <stormfold/record.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

/// What loggers put in front of a message: a time, a level, or both, among fields that we need not understand.
namespace stormfold::inline STORMFOLD_ABI::detail::stream {

inline bool is_calendar_word(std::string_view word) noexcept {
    constexpr std::string_view names = "JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSunUTCGMT";
    if (word.size() != 3) return word == "AM" || word == "PM";
    const std::size_t i = is_upper(word[0]) ? names.find(word) : npos;
    return i != npos && i % 3 == 0;
}

/// A date, a time of day or seconds since 1970, as the first thing on the line.
inline bool starts_with_time(std::string_view line) noexcept {
    if (line.starts_with('[')) line.remove_prefix(1);
    const std::size_t digits = skip<is_digit>(line);
    const char next = at(line, digits);
    if (digits == 4) return is_one_of(next, "-/.") && at(line, 7) == next && is_digit(line[6]) && is_digit(at(line, 9));
    if (digits == 2) return has_form(line, "99:99:99");
    if (digits == 8) return line.starts_with("20") && has_form(drop(line, 8), "?%:%:%");
    return (digits == 10 || digits == 13) && line[0] == '1' && is_one_of(next, " .]|\t");
}

/// A level as a letter or number at the very start: `E1225 17:24`, `E, [`, `E/Tag(`, `[E 261225`, `<3>`.
inline std::optional<Level> leading_level(std::string_view line) noexcept {
    const char second = at(line, 1);
    if (line.starts_with('<'))
        return has_form(line, "<%>") ? std::optional{level_of_syslog(small_number(drop(line, 1)))} : std::nullopt;
    if (line.starts_with('[')) return has_form(line, "[a 9") ? level_lettered(second) : std::nullopt;
    if (!is_upper(at(line, 0)) || is_letter(second)) return std::nullopt;
    const bool lettered = has_form(line, "a% 99:99") || has_form(line, "a, [") ||
                          (has_form(line, "a/aaa") && contains(take(line, 48), ": "));
    return lettered ? level_lettered(line[0]) : std::nullopt;
}

/// What the front of a line shows. Fields are told from prose by counting the bare words that come before them.
struct Header {
    static constexpr unsigned absent = ~0U;

    std::optional<Level> level{};
    unsigned words_before_level = absent;
    unsigned words_before_time = absent;
};

/// spdlog writes `[logger] [level]`, and a logger may have a level's name: `[alert] [info]`. `rest` follows that name.
inline std::optional<Level> level_after_logger(std::string_view rest) noexcept {
    if (!rest.starts_with("] [")) return std::nullopt;
    const std::string_view word = drop(take(rest, skip<is_lower>(rest, 3)), 3);
    const bool is_level = is_any(word, {"trace", "debug", "info", "warning", "error", "critical"});
    return is_level && at(rest, 3 + word.size()) == ']' ? level_named(word) : std::nullopt;
}

/// The level that the word at [begin, end) names, if it is set off as a field: by capitals, by punctuation, or by
/// coming straight after the time.
inline std::optional<Level> level_field(std::string_view line, std::size_t begin, std::size_t end,
                                        bool follows_time) noexcept {
    const std::string_view word = drop(take(line, end), begin);
    const char before = at(line, begin - 1);
    const char after = at(line, end);
    if (word.size() == 1) {
        const bool set_off =
            (before == '[' && after == ']') ||
            (follows_time && before == ' ' && (after == '/' || (after == ' ' && at(line, begin - 4) != ':')));
        return set_off ? level_lettered(word[0]) : std::nullopt;
    }
    if (word[0] == 'L' && word.starts_with("LOG_") && before == ' ')  // Quill's `LOG_INFO` and `LOG_TRACE_L1`
        return level_named(drop(take(word, skip<is_upper>(word, 4)), 4));
    const std::optional<Level> level = level_named(word);
    if (const auto own = level && before == '[' ? level_after_logger(drop(line, end)) : std::nullopt) return own;
    if (!level || before == '/' || before == '=' || (after == '.' && is_letter(at(line, end + 1)))) return std::nullopt;
    if (is_upper(word.back())) return level;
    // These two are mostly a noun and a number.
    if (*level == Level::info && is_any(word, {"log", "Log", "inf", "Inf"}) && !is_one_of(before, "[<"))
        return std::nullopt;
    if (before == '.' || after == '=') return std::nullopt;
    const bool in_prose = before == ' ' && is_letter(at(line, begin - 2)) && !follows_time;
    const bool closed =
        after == '\t' || (after == ':' && !in_prose) || is_one_of(at(line, skip<is_blank>(line, end)), "]>|[");
    if (closed) return level;
    if (!follows_time || after != ' ') return std::nullopt;
    // These often start a sentence: `10:00:00 critical section entered`.
    const std::uint64_t code = word_code(word);
    const bool prose =
        code == word_code("critical") || code == word_code("information") || code == word_code("emergency");
    return prose ? std::nullopt : level;
}

/// The size of `2026-03-01 10:00:00` if the line starts so, which is worth a short cut, or else 0.
inline std::size_t usual_time_size(std::string_view line) noexcept {
    return line.size() > 19 && line[13] == ':' && line[16] == ':' && is_digit(line[0]) && line[4] == line[7] &&
                   !is_word(line[4])
               ? 19
               : 0;
}

/// Reads a line without colour codes.
inline Header read_header(std::string_view line) noexcept {
    constexpr unsigned most_words = 4;
    constexpr std::size_t time_reach = 96;
    if (const auto level = leading_level(line)) return {level, 0, 0};
    line = take(line, 200);
    Header header;
    unsigned words = 0;
    bool bracketed = false;
    std::size_t i = usual_time_size(line);
    if (i != 0) header.words_before_time = 0;
    while (i < line.size() && words <= most_words) {
        const char c = line[i];
        if (c >= '(' && c <= '9') {  // digits and the punctuation of numbers, most of any header
            ++i;
            continue;
        }
        if (is_letter(c) && (c != 'T' || !is_digit(at(line, i - 1)))) {
            const std::size_t end = skip<is_word>(line, i);
            const std::string_view word = drop(take(line, end), i);
            if (at(line, end) == '=' && is_level_key(word)) {
                const std::size_t value = end + (at(line, end + 1) == '"' ? 2 : 1);
                header.level = level_named(drop(take(line, skip<is_letter>(line, value)), value));
            } else if (!is_one_of(at(line, end), "-.") || is_upper(word.back())) {
                header.level = level_field(line, i, end, header.words_before_time == words);
            }
            if (header.level) {
                header.words_before_level = words;
                break;
            }
            const bool bare = !bracketed && (i == 0 || line[i - 1] == ' ') &&
                              (at(line, end) == ' ' || (at(line, end) == ':' && at(line, end + 1) == ' '));
            if (bare && !is_calendar_word(word)) ++words;
            i = end;
            continue;
        }
        if (c == '[' || c == ']') bracketed = c == '[';
        if (c == '\'') ++words;  // a quoted value, not a field
        if (c == ':' && i < time_reach && header.words_before_time == Header::absent && is_digit(at(line, i - 1)) &&
            is_digit(at(line, i + 1)) && at(line, i + 3) == ':' && is_digit(at(line, i + 4))) {
            header.words_before_time = words;
        }
        ++i;
    }
    return header;
}

/// The first line of java.util.logging's two: a time, a class and a method, with no level and no message.
inline bool is_half_header(std::string_view line) noexcept {
    const std::size_t clock = take(line, 40).rfind(':');
    if (clock == npos || !has_form(drop(line, clock - 4), "9:99:99 ")) return false;
    Cursor cursor{drop(line, clock + 4)};
    const bool twelve_hours = cursor.take("AM ") || cursor.take("PM ");
    const std::string_view origin = take(cursor.rest, skip<is_visible>(cursor.rest));
    const std::string_view method = drop(cursor.rest, origin.size() + 1);
    return (twelve_hours || contains(origin, ".")) && !contains(method, " ");
}

/// The level of a line such as `SEVERE: text`, which completes a half header.
inline std::optional<Level> second_half_level(std::string_view line) noexcept {
    const std::string_view word = take(line, skip<is_upper>(line));
    if (at(line, word.size()) != ':') return std::nullopt;
    return word == "CONFIG" ? Level::debug : level_named(word);
}

/// A record's lines without the blank ones around them, and without the last line end.
inline std::string_view without_blank_lines(std::string_view text) noexcept {
    const auto is_empty_space = [](char c) { return c == '\n' || c == '\r' || is_blank(c); };
    text = without_bom(text);
    std::size_t begin = 0;
    for (std::size_t i = 0; i < text.size() && is_empty_space(text[i]); ++i) {
        if (text[i] == '\n') begin = i + 1;
    }
    text.remove_prefix(begin);
    for (std::size_t i = text.size(); i != 0 && is_empty_space(text[i - 1]); --i) {
        if (!is_blank(text[i - 1])) text = take(text, i - 1);
    }
    return text;
}

/// What the start of a record says of it.
struct Opening {
    std::optional<Level> level{};
    bool has_header = false;  ///< It shows a time or a level, or is JSON.

    bool operator==(const Opening&) const = default;
};

[[STORMFOLD_NOINLINE]] inline Opening read_opening(std::string_view text) noexcept {
    text = without_bom(text);
    if (text.starts_with('{')) return {json_level(text), true};

    Scratch scratch;
    const std::size_t end = take(text, scratch.size()).find('\n');
    const std::string_view line = without_colours(without_line_end(take(text, end)), scratch);
    const Header header = read_header(line);
    if (header.level) return {header.level, true};
    return {end != npos && is_half_header(line) ? second_half_level(drop(text, end + 1)) : std::nullopt,
            header.words_before_time != Header::absent || starts_with_time(line)};
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
