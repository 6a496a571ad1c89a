#pragma once

// Which of the times in a record is the record's own.

#include <stormfold/detail/text/cursor.hpp>
#include <stormfold/detail/text/json_members.hpp>
#include <stormfold/detail/text/line.hpp>
#include <stormfold/detail/time/stamp.hpp>

#include <cstddef>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail::timestamps {

struct Found {
    Stamp stamp;
    /// It may be part of a message, as in `expired at 2019-01-01 00:00:00`, or a number that only looks like a time.
    bool is_doubtful = false;
};

/// The names that JSON and logfmt loggers give to the record's time.
inline bool is_time_key(Text key) noexcept {
    return is_any(key, {"time",
                        "ts",
                        "timestamp",
                        "@timestamp",
                        "t",
                        "@t",
                        "T",
                        "Time",
                        "Timestamp",
                        "TimeStamp",
                        "timeStamp",
                        "date",
                        "datetime",
                        "asctime",
                        "_time",
                        "timeMillis",
                        "timestampSeconds",
                        "eventTime",
                        "event_time",
                        "log_time",
                        "time_local",
                        "time_iso8601",
                        "__REALTIME_TIMESTAMP"});
}

/// A time key that programs also use for their own data, such as the date of a booking. Any other takes precedence.
inline bool is_weak_time_key(Text key) noexcept { return is_any(key, {"date", "datetime", "eventTime", "event_time"}); }

/// A field's value, which is known to be meant as a time.
inline std::optional<Stamp> read_value(Text value) noexcept {
    if (auto stamp = StampParser(value).calendar()) return stamp;
    return StampParser(value).epoch();
}

inline std::optional<Found> find_in_json(Text text) noexcept {
    std::optional<Found> found;
    bool has_weak = false;
    bool awaits_fraction = false;
    for_each_json_member(text, [&](const JsonMember& member) {
        if (awaits_fraction) {
            std::int64_t fraction = 0;
            for (const char digit : take(leading_digits(member.value), 9)) fraction = fraction * 10 + (digit - '0');
            if (is_any(member.key, {"nanos", "nanoOfSecond", "timestampNanos"})) found->stamp.nanoseconds += fraction;
            return true;
        }
        // A time may be an object, as MongoDB's `"t":{"$date":…}` and Log4j's `"instant":{"epochSecond":…}` are.
        // OTLP and Loguru nest the whole record.
        const bool is_weak = is_weak_time_key(member.outer_key);
        const bool is_own = (is_time_key(member.outer_key) && !is_weak) || member.outer_key == "instant" ||
                            member.key == "timeUnixNano" || (member.outer_key == "record" && member.key == "timestamp");
        // Access logs may have only the time at which the request began, and OTLP that at which it was collected.
        const bool is_stand_in = (is_weak && !has_weak) ||
                                 (!found && ((member.depth == 1 && is_any(member.key, {"start_time", "created"})) ||
                                             member.key == "observedTimeUnixNano"));
        const std::optional<Stamp> stamp = is_own || is_stand_in ? read_value(member.value) : std::nullopt;
        if (!stamp) return false;
        found = Found{*stamp};
        has_weak = has_weak || is_weak;
        awaits_fraction = is_any(member.key, {"seconds", "epochSecond", "timestampSeconds"});
        return is_own && !awaits_fraction;
    });
    if (found && found->stamp.form == Stamp::Form::no_date) {
        for_each_json_member(text, [&](const JsonMember& member) {
            if (member.depth == 1 && member.key == "date") StampParser(member.value).add_date_to(found->stamp);
            return false;
        });
    }
    return found;
}

/// The key of the `key=` or `key="` that ends at `value`; empty if there is none.
inline Text key_before(Text line, std::size_t value) noexcept {
    const std::size_t equals = value - (at(line, value - 1) == '"' ? 2 : 1);
    if (at(line, equals) != '=') return {};
    std::size_t key = equals;
    while (is_name_byte(at(line, key - 1))) --key;
    return drop(take(line, equals), key);
}

/// A logfmt time field, however late in the line.
inline std::optional<Found> find_in_logfmt(Text line) noexcept {
    std::optional<Found> found;
    for (std::size_t equals = line.find('='); equals != npos; equals = line.find('=', equals + 1)) {
        const Text key = key_before(line, equals + 1);
        if (!is_time_key(key) || (found && is_weak_time_key(key))) continue;
        const std::size_t value = equals + (at(line, equals + 1) == '"' ? 2 : 1);
        const std::optional<Stamp> stamp = read_value(drop(line, value));
        if (stamp) found = Found{*stamp, !is_letter(line[0])};
        if (stamp && !is_weak_time_key(key)) break;
    }
    return found;
}

/// Completes a time of day from a logfmt line's other fields: `date=2026-03-01 time=10:00:00 tz="+0100"`.
inline void add_date_fields(Text line, Stamp& stamp) noexcept {
    for (std::size_t equals = line.find('='); equals != npos; equals = line.find('=', equals + 1)) {
        const Text key = key_before(line, equals + 1);
        StampParser value(drop(line, equals + (at(line, equals + 1) == '"' ? 2 : 1)));
        if (key == "date") value.add_date_to(stamp);
        if (key == "tz") value.add_zone_to(stamp);
    }
}

/// The first timestamp that starts a field, before the line has turned into prose.
inline std::optional<Found> find_in_header(Text line) noexcept {
    constexpr std::size_t reach = 160;
    static constexpr ByteSet ends_field{" \t[]()<>|,;=\"'{}"};
    // A line that starts with a number is a row of fields, some of which may be plain words.
    const bool is_row = is_digit(at(line, 0));
    const unsigned most_words = is_row ? 4 : 2;
    unsigned words = 0;
    bool bracketed = false;
    for (std::size_t i = 0; i < line.size() && i < reach && words <= most_words;) {
        if (ends_field(line[i])) {
            if (line[i] == '{' && at(line, i + 1) == '"') break;
            if (line[i] == '[' || line[i] == ']') bracketed = line[i] == '[';
            ++i;
            continue;
        }
        const Text rest = drop(line, i);
        const Text key = key_before(line, i);
        if (is_weak_time_key(key)) {
            if (const auto found = find_in_logfmt(line)) return Found{found->stamp};
        } else if (key.empty() || is_time_key(key)) {
            if (const auto stamp = StampParser(rest).calendar())
                return Found{*stamp, key.empty() && (words > 0 || (i > 1 && stamp->form == Stamp::Form::no_date))};
            if (const auto stamp = words == 0 || is_row ? StampParser(rest).epoch() : std::nullopt)
                return Found{*stamp, key.empty() && i > 1 && at(rest, 10) != '.'};
        }
        // A colon ends a field only after a name, as in `app.log:2026-03-01 10:00:00` from grep.
        std::size_t size = 1;
        while (size < rest.size() && !ends_field(rest[size]) &&
               (rest[size - 1] != ':' || !is_letter(at(rest, size - 2))))
            ++size;
        const bool is_plain_word = skip<is_letter>(rest) == size && is_lower(rest[size - 1]) && at(rest, size) == ' ';
        if (is_plain_word && !bracketed) ++words;
        i += size;
    }
    return std::nullopt;
}

/// The timestamp of a record, or of the wrapper around its first line.
inline std::optional<Found> find_stamp(Text record) noexcept {
    // Most records start with it.
    if (const auto stamp = is_digit(at(record, 0)) ? StampParser(record).calendar() : std::nullopt)
        return Found{*stamp};
    record = without_bom(record);
    while (is_space(at(record, 0)) || at(record, 0) == '\r') record.remove_prefix(1);
    if (record.starts_with('{')) {
        if (auto found = find_in_json(record); found || at(record, 1) == '"') return found;
    }
    Scratch scratch;
    const Text line = without_colours(take(record, take(record, 4096).find('\n')), scratch);
    const std::size_t after_priority = has_form(line, "<%>") ? line.find('>') + 1 : 0;
    if (const auto stamp = StampParser(drop(line, after_priority)).uptime()) return Found{*stamp, true};
    std::optional<Found> found = find_in_header(line);
    if (!found) found = find_in_logfmt(line);
    if (found && found->stamp.form == Stamp::Form::no_date) add_date_fields(line, found->stamp);
    return found;
}

/// The year of a whole date, anywhere in the record's start, that has the month and day of `stamp`. HAProxy's
/// `Mar  1 10:00:00 lb haproxy[7]: 10.0.0.1:4711 [01/Mar/2026:10:00:00.120]` gives syslog the year that it lacks.
inline std::optional<int> find_year(Text record, const Stamp& stamp) noexcept {
    record = take(record, 256);
    for (std::size_t i = 1; i < record.size(); ++i) {
        const auto other = is_word(record[i - 1]) ? std::nullopt : StampParser(drop(record, i)).calendar();
        if (other && other->form == Stamp::Form::full && other->date[1] == stamp.date[1] &&
            other->date[2] == stamp.date[2]) {
            return other->date[0];
        }
    }
    return std::nullopt;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::timestamps
