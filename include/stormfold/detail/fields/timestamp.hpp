#pragma once

// Finds timestamps, whose changes never make a record pass. What only looks like one, such as the PCI address
// `0000:03:00.0` or the version `10.2.13`, must not be taken for one. A date that is missed costs a record a day.

#include <stormfold/detail/mask/values.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/cursor.hpp>
#include <stormfold/detail/text/short_text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// `09:15:02`, with any fraction and zone.
inline bool take_clock(Cursor& cursor) noexcept {
    Cursor clock = cursor;
    if (!clock.take_form("99:99:99") && !clock.take_form("9:99:99")) return false;
    static_cast<void>(clock.take_form(".%") || clock.take_form(",999") || clock.take_form(":999"));
    static_cast<void>(clock.take("Z") || clock.take_form("+99:99") || clock.take_form("-99:99") ||
                      clock.take_form("+9999") || clock.take_form(" +9999") || clock.take_form(" -9999") ||
                      clock.take(" AM") || clock.take(" PM"));
    const bool goes_on = is_alnum(at(clock.rest, 0)) || (at(clock.rest, 0) == ':' && is_digit(at(clock.rest, 1)));
    if (!goes_on) cursor = clock;
    return !goes_on;
}

/// A date of that form, unless the number goes on.
inline bool take_date(Cursor& cursor, Text form) noexcept {
    Cursor date = cursor;
    if (!date.take_form(form) || is_digit(at(date.rest, 0)) || has_form(date.rest, ".9")) return false;
    cursor = date;
    return true;
}

/// `Tue`, `Mar  3`, `March 3` or `03/Mar/2031`, where the masker takes the name for part of a date.
inline bool take_calendar_name(mask::Text text, Cursor& cursor) noexcept {
    const bool has_day = has_form(cursor.rest, "99?a") && is_one_of(cursor.rest[2], " -/");
    const std::size_t begin = text.size() - cursor.rest.size() + (has_day ? 3 : 0);
    const mask::Token name{begin, text.skip(begin, is_letter, mask::longest_word)};
    if (!is_upper(text[begin]) || !mask::is_calendar_name(text, name, mask::roles_of(text, name))) return false;
    cursor.rest = text.slice(name.end, text.size());
    if (has_day && take_date(cursor, "?9999")) return true;
    Cursor day = cursor;
    if ((day.take_form("~99") || day.take_form("~9")) && is_one_of(at(day.rest, 0), " ,")) cursor = day;
    return true;
}

/// Whether a text ends with the key under which a logger puts a record's time, and the punctuation after that.
/// `elapsed_time` is none.
inline bool ends_with_time_key(Text lead) noexcept {
    lead = take_last(lead, 64);
    std::size_t begin = lead.find_last_not_of("\"'\\:= ") + 1;
    const Text key = take(lead, begin);
    while (is_word(at(key, begin - 1))) --begin;
    ShortText<64> name{};
    for (const char c : drop(key, begin)) name += to_lower(c);
    return is_any(name.view(), {"t", "ts", "time", "date", "datetime", "asctime", "log_time"}) ||
           name.view().ends_with("stamp");
}

/// Seconds since 1970 or the kernel's since its start, and HDFS's `081109 203615`. Only their place tells them.
inline std::size_t bare_time_end(Text text, std::size_t begin) noexcept {
    Cursor cursor{drop(text, begin)};
    const Text lead = take(text, begin);
    const bool is_first = begin < 8 && lead.find_first_not_of("[ ") == npos;
    const std::size_t digits = skip<is_digit>(cursor.rest);
    if (digits % 3 == 1 && digits >= 10 && text[begin] == '1') {
        if (!is_first && !ends_with_time_key(lead)) return begin;
        static_cast<void>(cursor.take_form("%.%") || cursor.take_form("%"));
    } else if (!is_first || !(begin == 0 ? cursor.take_form("999999 999999") : cursor.take_form("%.999999"))) {
        return begin;
    }
    return is_alnum(at(cursor.rest, 0)) ? begin : text.size() - cursor.rest.size();
}

/// Where the timestamp that starts at `begin` ends, or `begin` if none does.
[[STORMFOLD_NOINLINE]] inline std::size_t timestamp_end(Text text, std::size_t begin) noexcept {
    static constexpr auto dates = std::to_array<Text>({"9999-99-99", "9999/99/99", "9999.99.99", "9999年%月%日"});
    // These count only before a clock.
    static constexpr auto doubtful =
        std::to_array<Text>({"%/%/%", "99-99-%", "99.99.9999", "99-99", "99999999", "2099"});
    std::size_t end = is_digit(text[begin]) ? bare_time_end(text, begin) : begin;
    if (end != begin || (at(text, begin - 1) == ':' && is_digit(at(text, begin - 2)))) return end;
    // Most numbers are far from any byte that joins the parts of a date or a clock, or that starts a month.
    static constexpr ByteSet is_sign{
        ":-/.\xe5"
        "ADFJMNOSTW"};
    if (!has_any<is_sign>(take(drop(text, begin), 24))) return begin;
    Cursor cursor{drop(text, begin)};
    if (is_upper(at(text, begin - 1))) cursor.take_form("9999 ");  // glog's month and day, after its level.
    const auto takes = [&](Text form) { return take_date(cursor, form); };
    for (int part = 0; part < 6; ++part) {
        const bool follows_time = end != begin && cursor.rest.starts_with("20") && skip<is_digit>(cursor.rest) == 4;
        const bool is_sure = take_clock(cursor) || std::any_of(dates.begin(), dates.end(), takes) ||
                             take_calendar_name(mask::Text{text}, cursor);
        if (!is_sure && std::none_of(doubtful.begin(), doubtful.end(), takes)) break;
        if (is_sure || follows_time) end = text.size() - cursor.rest.size();
        if (!cursor.take(", ") && !(is_one_of(at(cursor.rest, 0), " T:-_") && cursor.take_form("?"))) break;
    }
    return end;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
