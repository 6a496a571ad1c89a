#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/time/find.hpp>
#include <stormfold/stream/assembled_record.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail::timestamps {

/// Gives each record of one stream its time, and fills in from the records before it what its timestamp leaves out.
class TimeReader {
public:
    TimeReader() = default;
    explicit TimeReader(const TimeOptions& options) noexcept : options_(options) {}

    /// A wrapper's time comes before that of the record inside it.
    [[STORMFOLD_NOINLINE]] EventTime read(const AssembledRecord& record) noexcept {
        if (record.continued) return borrow();
        std::optional<Found> found = find_stamp(record.bytes);
        if (!found && record.text.data() != record.bytes.data()) found = find_stamp(record.text);
        if (!found || !is_credible(*found)) return borrow();
        Basis basis = found->stamp.unclear_zone[0] == '\0' ? Basis::stated : Basis::unclear_zone;
        if (basis == Basis::unclear_zone) unclear_zone_ = found->stamp.unclear_zone;
        const std::optional<Nanoseconds> time = resolve(found->stamp, record.bytes, basis);
        if (!time) return borrow();
        last_ = time;
        return {Timestamp(std::chrono::nanoseconds(*time)), basis};
    }

    /// The time for a record that has none of its own.
    [[nodiscard]] EventTime borrow() const noexcept {
        return last_ ? EventTime{Timestamp(std::chrono::nanoseconds(*last_)), Basis::borrowed} : EventTime{};
    }

    /// The order in which the last date such as `01/02/2026` was read.
    [[nodiscard]] std::optional<DateOrder> date_order() const noexcept { return order_; }
    /// The zone of the last time that had an unclear one.
    [[nodiscard]] Text unclear_zone() const noexcept { return unclear_zone_.data(); }
    /// Whether the dates so far allow that order only.
    [[nodiscard]] bool is_order_settled() const noexcept { return is_order_settled_; }

private:
    using Basis = EventTime::Basis;
    using Nanoseconds = std::int64_t;  // Since 1970.
    using Date = std::array<int, 3>;   // Year, month and day.

    /// A zone can put a local time this far ahead of the moment at which it was written.
    static constexpr Nanoseconds zone_slack = 14 * (one_day / 24);

    /// In a log that has shown clear timestamps, a doubtful one is part of a message. Each uses up some of that trust,
    /// so that a dated banner cannot silence the rest of a log whose layout is unusual.
    bool is_credible(const Found& found) noexcept {
        constexpr unsigned most_trust = 64;
        if (!found.is_doubtful && trust_ < most_trust) ++trust_;
        if (!found.is_doubtful || trust_ == 0) return true;
        --trust_;
        return false;
    }

    std::optional<Nanoseconds> resolve(const Stamp& stamp, Text record, Basis& basis) noexcept {
        switch (stamp.form) {
            case Stamp::Form::full:
                return on_date(stamp.date, stamp);
            case Stamp::Form::no_year:
                return in_likely_year(stamp, record, basis);
            case Stamp::Form::unordered:
                return in_likely_order(stamp, record, basis);
            case Stamp::Form::no_date:
                basis = Basis::assumed_date;
                return on_likely_day(stamp);
            case Stamp::Form::uptime:
                basis = Basis::uptime;
                break;
            case Stamp::Form::epoch:
                break;
        }
        return stamp.nanoseconds;
    }

    /// Nothing for a date that does not exist, or that lies outside 1970 to 2199, as Go's zero time does.
    static std::optional<Nanoseconds> midnight_of(const Date& date) noexcept {
        if (date[0] < 1970 || date[0] >= 2200 || date[1] > 12 || date[2] > 31) return std::nullopt;
        const std::chrono::year_month_day day = std::chrono::year(date[0]) / date[1] / date[2];
        if (!day.ok()) return std::nullopt;
        return std::chrono::sys_days(day).time_since_epoch().count() * one_day;
    }

    std::optional<Nanoseconds> on_date(const Date& date, const Stamp& stamp) noexcept {
        if (date != cached_date_) {
            cached_midnight_ = midnight_of(date);
            cached_date_ = date;
        }
        return cached_midnight_ ? std::optional(*cached_midnight_ + stamp.nanoseconds) : std::nullopt;
    }

    static int year_of(Nanoseconds time) noexcept {
        return static_cast<int>(
            std::chrono::year_month_day(std::chrono::sys_days(std::chrono::days(time / one_day))).year());
    }

    /// No record can be later than this.
    Nanoseconds latest() noexcept {
        if (!options_.written) options_.written = std::chrono::system_clock::now();
        return options_.written->time_since_epoch().count() + zone_slack;
    }

    std::optional<Nanoseconds> in_likely_year(const Stamp& stamp, Text record, Basis& basis) noexcept {
        const auto in_year = [&](int year) { return on_date({year, stamp.date[1], stamp.date[2]}, stamp); };
        if (!last_ && !options_.year) options_.year = find_year(record, stamp);
        if (!options_.year) basis = Basis::assumed_year;
        if (!last_ && options_.year) return in_year(*options_.year);
        if (!last_) {
            const int newest = year_of(latest());
            for (int year = newest; year >= newest - 4; --year) {  // Far enough for 29 February.
                if (const auto time = in_year(year); time && *time <= latest()) return time;
            }
            return std::nullopt;
        }
        // The year that puts it nearest the last record, which gets New Year right in both directions. But logs run
        // forwards, so a step back of months is a step on to the next year, if the log was still being written then.
        constexpr Nanoseconds half_a_year = 183 * one_day;
        const int year = year_of(*last_);
        const std::optional<Nanoseconds> time = in_year(year);
        if (time && *time > *last_ + half_a_year && (*time > latest() || *time > *last_ + 335 * one_day))
            return in_year(year - 1);
        if (time && *time > *last_ - 62 * one_day) return time;
        const std::optional<Nanoseconds> next = in_year(year + 1);
        return !time || (next && (*time < *last_ - half_a_year || *next <= latest())) ? next : time;
    }

    /// The day that puts it nearest the last record, or the last day on which that time had come.
    Nanoseconds on_likely_day(const Stamp& stamp) noexcept {
        const Nanoseconds limit = last_ ? *last_ + (one_day - one_day / 24) : latest() - zone_slack + 60 * one_second;
        return (limit - stamp.nanoseconds) / one_day * one_day + stamp.nanoseconds;
    }

    /// The date that `numbers` are in the given order. Its year is 0 if they have none.
    static Date arrange(const Date& numbers, DateOrder order) noexcept {
        const auto [first, second, third] = numbers;
        const int year = third == 0 || third >= 100 ? third : 2000 + third;
        if (order == DateOrder::ymd && third != 0) return {2000 + first, second, third};
        return order == DateOrder::dmy ? Date{year, second, first} : Date{year, first, second};
    }

    std::optional<Nanoseconds> in_likely_order(Stamp stamp, Text record, Basis& basis) noexcept {
        if (!options_.date_order && stamp.date != weighed_) is_guess_ = weigh_orders(stamp.date);
        const std::optional<DateOrder> order = options_.date_order ? options_.date_order : order_;
        if (!order) return std::nullopt;
        stamp.date = arrange(stamp.date, *order);
        const auto time = stamp.date[0] == 0 ? in_likely_year(stamp, record, basis) : on_date(stamp.date, stamp);
        if (is_guess_) basis = Basis::guessed_order;
        return time;
    }

    /// Rules out the orders in which `numbers` are no date, and returns whether more than one is left. The order in
    /// use stays while it can. A new one is that which gives the most recent year: `17/06/09` is in 2017, not 2009.
    bool weigh_orders(const Date& numbers) noexcept {
        weighed_ = numbers;
        std::array<bool, 3> allowed{};
        std::optional<DateOrder> best;
        int best_year = 0;
        unsigned count = 0;
        for (const DateOrder order : {DateOrder::mdy, DateOrder::dmy, DateOrder::ymd}) {
            Date date = arrange(numbers, order);
            if (date[0] == 0 && order == DateOrder::ymd) continue;
            if (date[0] == 0) date[0] = 2000;  // A leap year.
            const auto index = static_cast<std::size_t>(order);
            if (!allowed_[index] || !midnight_of(date) || (numbers[2] < 100 && date[0] > year_of(latest()))) continue;
            allowed[index] = true;
            ++count;
            if (order == order_ || (date[0] > best_year && (!best || best != order_))) {
                best = order;
                best_year = date[0];
            }
        }
        if (count == 0) return false;  // No date at all, which says nothing of the others.
        allowed_ = allowed;
        order_ = best;
        is_order_settled_ = count == 1;
        return !is_order_settled_;
    }

    TimeOptions options_;
    std::optional<Nanoseconds> last_;
    unsigned trust_ = 0;
    ZoneName unclear_zone_{};

    Date cached_date_{};
    std::optional<Nanoseconds> cached_midnight_;

    std::array<bool, 3> allowed_{true, true, true};  // By `DateOrder`.
    std::optional<DateOrder> order_;
    Date weighed_{};
    bool is_guess_ = false;
    bool is_order_settled_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::timestamps
