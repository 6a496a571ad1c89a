#pragma once

// The ways to write a moment. find.hpp says where in a record to look, and `TimeReader` supplies what is left out.

#include <stormfold/detail/time/names.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail::timestamps {

inline constexpr std::int64_t one_second = 1'000'000'000;
inline constexpr std::int64_t one_day = 86'400 * one_second;

/// Ends with NUL. It is a copy, since a timestamp may be read from a line that has been cleaned of colour codes.
using ZoneName = std::array<char, 33>;

/// A timestamp as it is written.
struct Stamp {
    enum class Form : std::uint8_t {
        full,       ///< `date` is the year, month and day.
        no_year,    ///< The same with a year of 0: `Mar  1`.
        unordered,  ///< `date` is three numbers in the order written, `01/02/2026`, or two and a 0, `01/02`.
        no_date,    ///< Only a time of day.
        epoch,      ///< `nanoseconds` count from 1970.
        uptime,     ///< `nanoseconds` count from the machine's start.
    };

    Form form = Form::full;
    std::array<int, 3> date{};
    /// Since the date's midnight in UTC, so a zone can take it below zero or beyond a day.
    std::int64_t nanoseconds = 0;
    /// The zone's name, if that does not give its offset.
    ZoneName unclear_zone{};
};

/// Reads the timestamp that a text starts with.
class StampParser {
public:
    explicit StampParser(Text text) noexcept : text_(text) {}

    /// A date with a time of day, or a time of day alone.
    [[nodiscard]] std::optional<Stamp> calendar() noexcept {
        if (take_date() && take_gap_before_clock() && take_clock()) {
            take_zone();
            take_late_year();
            return stamp_;
        }
        *this = StampParser(text_);
        stamp_.form = Stamp::Form::no_date;
        if (!is_digit(peek()) || (peek(1) != ':' && peek(2) != ':') || !take_clock()) return std::nullopt;
        if (peek() == ':' && is_hex(peek(1)) && is_hex(peek(2))) return std::nullopt;  // A MAC address.
        take_zone();
        return stamp_;
    }

    /// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size, from 2001 to 2065.
    [[nodiscard]] std::optional<Stamp> epoch() noexcept {
        std::size_t digits = skip<is_digit>(text_);
        const Text fraction = peek(digits) == '.' ? leading_digits(drop(text_, digits + 1)) : Text();
        const Text whole = take(text_, digits);
        at_ = digits + (fraction.empty() ? 0 : fraction.size() + 1);
        if (digits == 1 && take_one_of("eE")) {  // zap's `1.7723592001e+09`
            take_one_of("+");
            digits += static_cast<std::size_t>(take_number(2).value_or(0));
        }
        if (digits < 10 || digits > 19 || digits % 3 != 1 || !is_one_of(text_[0], "12")) return std::nullopt;
        if (is_word(peek())) return std::nullopt;
        stamp_.form = Stamp::Form::epoch;
        for (std::size_t i = 0; i < 19; ++i) {
            const char digit = i < whole.size() ? whole[i] : at(fraction, i - whole.size());
            stamp_.nanoseconds = stamp_.nanoseconds * 10 + (digit == '\0' ? 0 : digit - '0');
        }
        return stamp_;
    }

    /// The kernel's `[  12.345678]`.
    [[nodiscard]] std::optional<Stamp> uptime() noexcept {
        if (!take_one_of("[")) return std::nullopt;
        at_ = skip<is_blank>(text_, at_);
        const std::optional<int> seconds = take_number(9);
        if (!seconds || peek() != '.' || peek(7) != ']') return std::nullopt;
        stamp_.form = Stamp::Form::uptime;
        stamp_.nanoseconds = *seconds * one_second + take_fraction();
        return stamp_;
    }

    /// Gives a time of day the date that the text starts with, if it starts with one.
    void add_date_to(Stamp& stamp) noexcept {
        if (!take_date()) return;
        stamp.form = stamp_.form;
        stamp.date = stamp_.date;
    }

    /// Applies the zone that the text starts with to a time that was written without one.
    void add_zone_to(Stamp& stamp) noexcept {
        stamp_ = stamp;
        take_zone();
        stamp = stamp_;
    }

    /// How many bytes have been read.
    [[nodiscard]] std::size_t size() const noexcept { return at_; }

private:
    [[nodiscard]] char peek(std::size_t ahead = 0) const noexcept { return at(text_, at_ + ahead); }
    [[nodiscard]] std::size_t digits_ahead() const noexcept { return skip<is_digit>(text_, at_) - at_; }
    [[nodiscard]] Text word_ahead() const noexcept { return drop(take(text_, skip<is_name_letter>(text_, at_)), at_); }

    bool take_byte(char wanted) noexcept {
        const bool found = peek() == wanted;
        at_ += found ? 1 : 0;
        return found;
    }

    bool take_one_of(Text bytes) noexcept { return is_one_of(peek(), bytes) && take_byte(peek()); }

    bool take_text(Text wanted) noexcept {
        const bool found = peek() == wanted[0] && drop(text_, at_).starts_with(wanted);
        at_ += found ? wanted.size() : 0;
        return found;
    }

    /// Takes from one to `most` digits.
    std::optional<int> take_number(std::size_t most) noexcept {
        if (!is_digit(peek())) return std::nullopt;
        int value = 0;
        for (; most > 0 && is_digit(peek()); --most) value = value * 10 + (text_[at_++] - '0');
        return value;
    }

    bool take_into(int& field, std::size_t most) noexcept {
        field = take_number(most).value_or(-1);
        return field >= 0;
    }

    int& year() noexcept { return stamp_.date[0]; }
    int& month() noexcept { return stamp_.date[1]; }
    int& day() noexcept { return stamp_.date[2]; }

    bool take_month_name() noexcept {
        const Text word = word_ahead();
        month() = word.empty() ? 0 : month_named(word);
        if (month() != 0) at_ += word.size();
        return month() != 0;
    }

    bool take_date() noexcept {
        if (!is_digit(peek())) {
            if (is_upper(peek()) && is_digit(peek(1))) return take_glog_date();
            if (const Text word = word_ahead(); is_weekday(word)) {
                at_ += word.size();
                take_byte(',');
                if (!take_byte(' ')) return false;
            }
            if (!is_digit(peek())) return take_date_from_month();
        }
        switch (digits_ahead()) {
            case 1:
            case 2:
                return take_date_from_short_number();
            case 4:
                return take_date_from_year();
            case 6:
                return take_compact_date(2);
            case 8:
                return take_compact_date(4);
            default:
                return false;
        }
    }

    /// `E0301` and `E20260301`: a level, and the date.
    bool take_glog_date() noexcept {
        if (!take_one_of("IWEFDV")) return false;
        const std::size_t digits = digits_ahead();
        return (digits == 4 || digits == 8) && take_compact_date(digits - 4);
    }

    /// `20260301`, `260301` and `0301`.
    bool take_compact_date(std::size_t year_digits) noexcept {
        if (year_digits == 0) stamp_.form = Stamp::Form::no_year;
        if (year_digits != 0) take_into(year(), year_digits);
        if (year_digits == 2) year() += 2000;
        is_compact_ = true;
        return take_into(month(), 2) && take_into(day(), 2);
    }

    /// `2026-03-01`, `2026/3/1`, `2026.03.01` and `2026-Mar-01`.
    bool take_date_from_year() noexcept {
        take_into(year(), 4);
        const char separator = peek();
        if (!take_one_of("-/. ") || !(is_digit(peek()) ? separator != ' ' && take_into(month(), 2) : take_month_name()))
            return false;
        return take_byte(separator) && take_into(day(), 2);
    }

    /// `Mar  1` and `March 1, 2026`.
    bool take_date_from_month() noexcept {
        const Text word = word_ahead();
        const std::size_t after_word = at_ + word.size() + (peek(word.size()) == '.' ? 1 : 0);
        if (!is_digit(at(text_, skip<is_blank>(text_, after_word))) || !take_month_name()) return false;
        at_ = after_word;
        return take_day_after_month();
    }

    bool take_day_after_month() noexcept {
        at_ = skip<is_blank>(text_, at_);
        if (!take_into(day(), 2)) return false;
        take_byte(',');
        take_year_or_none(' ');
        return true;
    }

    void take_year_or_none(char separator) noexcept {
        stamp_.form = Stamp::Form::no_year;
        if (peek() != separator) return;
        const std::size_t digits = skip<is_digit>(text_, at_ + 1) - at_ - 1;
        if (digits != 4 && (digits != 2 || separator == ' ')) return;  // Two digits after a space are the hour.
        ++at_;
        take_into(year(), digits);
        year() += digits == 2 ? 2000 : 0;
        stamp_.form = Stamp::Form::full;
    }

    /// `01/Mar/2026`, `1 Mar`, `01.03.2026`, `03/01/26`, `03-01`, and a Chinese or Japanese month with its day.
    bool take_date_from_short_number() noexcept {
        const int first = *take_number(2);
        if (take_text("\xE6\x9C\x88")) {
            month() = first;
            return take_day_after_month();
        }
        const char separator = peek();
        if (!take_one_of("-/. ")) return false;
        if (!is_digit(peek())) {
            day() = first;
            if (!take_month_name()) return false;
            take_year_or_none(separator);
            return true;
        }
        if (separator == ' ') return false;
        const int second = *take_number(2);
        stamp_ = {.form = Stamp::Form::unordered, .date = {first, second, 0}};
        if (!take_byte(separator)) {
            if (separator == '-') stamp_ = {.form = Stamp::Form::no_year, .date = {0, first, second}};  // logcat
            return true;
        }
        const std::size_t digits = digits_ahead();
        if ((digits != 2 && digits != 4) || !take_into(stamp_.date[2], 4)) return false;
        // Wherever dates have dots and end with the year, the day comes first.
        if (separator == '.' && digits == 4) stamp_ = {.date = {stamp_.date[2], second, first}};
        return true;
    }

    bool take_gap_before_clock() noexcept {
        const std::size_t start = at_;
        if (take_one_of("T_:-|,;")) {
            take_byte(' ');
        } else if (!take_text(" - ") && !take_text(" @ ")) {
            at_ = skip<is_blank>(text_, at_);
        }
        return at_ != start;
    }

    /// `10:00:00`, `1:2:3`, `10.00.00`, `10:00` and `100000`, with any fraction and half of the day.
    bool take_clock() noexcept {
        int hour = 0;
        int minute = 0;
        int second = 0;
        const bool compact = is_compact_ && digits_ahead() == 6;
        if (!take_into(hour, 2)) return false;
        const char separator = peek();
        const bool has_year = stamp_.form == Stamp::Form::full;
        if (!compact && !take_one_of(has_year ? ":.-" : ":")) return false;
        if (!take_into(minute, 2)) return false;
        const bool has_seconds = compact || (is_digit(peek(1)) && take_byte(separator));
        const bool needs_seconds =
            separator != ':' || stamp_.form == Stamp::Form::no_date || (!has_year && stamp_.date[2] < 100);
        if (has_seconds ? !take_into(second, 2) : needs_seconds) return false;
        if (is_digit(peek()) || hour > 24 || minute > 59 || second > 60) return false;
        const std::int64_t fraction = has_seconds ? take_fraction() : 0;
        hour = take_half_of_day(hour);
        stamp_.nanoseconds = ((hour * 60 + minute) * 60 + second) * one_second + fraction;
        return true;
    }

    /// `.25` and `,250` are a quarter of a second. `:25` is 25 milliseconds, as Java's `ss:S` writes them.
    std::int64_t take_fraction() noexcept {
        const char mark = peek();
        if (!is_digit(peek(1)) || (mark != '.' && mark != ',' && mark != ':')) return 0;
        if (mark == ':' && stamp_.form == Stamp::Form::no_date && !is_digit(peek(3))) return 0;
        ++at_;
        if (mark == ':' && digits_ahead() <= 3) return *take_number(3) * (one_second / 1000);
        static constexpr std::array<std::int64_t, 10> scales{0,      100'000'000, 10'000'000, 1'000'000, 100'000,
                                                             10'000, 1000,        100,        10,        1};
        const std::size_t start = at_;
        const std::int64_t value = *take_number(9);
        const std::int64_t scale = scales[at_ - start];
        at_ = skip<is_digit>(text_, at_);
        return value * scale;
    }

    /// The hour of 24, if `AM` or `PM` follows. Since version 20, Java puts a narrow space before them.
    int take_half_of_day(int hour) noexcept {
        const std::size_t start = at_;
        if (!take_byte(' ')) take_text("\xE2\x80\xAF");
        const char half = to_lower(peek());
        if (to_lower(peek(1)) == 'm' && (half == 'a' || half == 'p') && !is_word(peek(2)) && hour <= 12) {
            at_ += 2;
            return hour % 12 + (half == 'p' ? 12 : 0);
        }
        at_ = start;
        return hour;
    }

    /// `Z`, `+01:00`, ` -0700`, ` +03`, ` CET` and ` GMT+0100`.
    void take_zone() noexcept {
        if (take_byte('Z')) return;
        std::size_t end = at_;
        take_byte(' ');
        std::optional<int> offset = 0;
        const std::optional<Zone> zone = is_upper(peek()) ? zone_at(drop(text_, at_)) : std::nullopt;
        if (zone) {
            offset = zone->offset;
            end = at_ += zone->name.size();
        }
        if (const std::optional<int> written = at_ != end && is_amount() ? std::nullopt : take_offset()) {
            offset = written;
        } else {
            at_ = end;
        }
        if (zone && !offset) zone->name.copy(stamp_.unclear_zone.data(), stamp_.unclear_zone.size() - 1);
        stamp_.nanoseconds -= offset.value_or(0) * (60 * one_second);
    }

    /// Whether a signed number starts the message, as in `+10 retries left` or `-12% in an hour`. An amount has no
    /// leading zero, and an offset with minutes has more digits.
    [[nodiscard]] bool is_amount() const noexcept {
        if (peek(1) == '0' || is_digit(peek(3)) || (peek(3) == ':' && is_digit(peek(4)))) return false;
        if (peek(3) != ' ') return peek(3) == '%' || peek(3) == '/' || (peek(3) == '.' && is_digit(peek(4)));
        // A header goes on with a bracket, a number, a level or `user@database`.
        const Text rest = drop(text_, at_ + 4);
        const Text word = take(rest, skip<is_name_letter>(rest));
        return skip<is_upper>(word) != word.size() && !is_one_of(at(rest, word.size()), "@=[");
    }

    std::optional<int> take_offset() noexcept {
        const int sign = peek() == '-' ? -1 : 1;
        if (!take_one_of("+-") || (digits_ahead() != 2 && digits_ahead() != 4)) return std::nullopt;
        const int hours = *take_number(2);
        if (is_digit(peek(1))) take_byte(':');
        const int minutes = take_number(2).value_or(0);
        if (hours > 14 || minutes % 15 != 0 || minutes > 45 || is_word(peek())) return std::nullopt;
        return sign * (hours * 60 + minutes);
    }

    /// The year that ends `Sun Mar  1 10:00:00 2026`. Without the weekday, such a number is as likely a process id.
    void take_late_year() noexcept {
        if (stamp_.form != Stamp::Form::no_year || !is_weekday(take(text_, skip<is_letter>(text_)))) return;
        take_year_or_none(' ');
    }

    Text text_;
    std::size_t at_ = 0;
    Stamp stamp_;
    bool is_compact_ = false;  // The date has no separators, so the clock need have none.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::timestamps
