#pragma once

#include <stormfold/stream/event_time.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <optional>

namespace cli {

/// From one moment to another, both included. It starts empty.
struct Span {
    stormfold::Timestamp first = stormfold::Timestamp::max();
    stormfold::Timestamp last = stormfold::Timestamp::min();

    void include(stormfold::Timestamp time) { include(Span{time, time}); }
    void include(const Span& other) {
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }

    [[nodiscard]] bool is_empty() const { return first > last; }
    [[nodiscard]] std::chrono::nanoseconds length() const {
        return is_empty() ? std::chrono::nanoseconds() : last - first;
    }
};

/// `--since` and `--until`. Both ends belong to it.
struct Period {
    struct Bound {
        stormfold::Timestamp moment{};
        /// It was given as a time of day, which `moment` holds as one of 1 January 1970.
        bool lacks_date = false;
    };

    std::optional<Bound> since{};
    std::optional<Bound> until{};

    [[nodiscard]] bool is_bounded() const { return since || until; }
    [[nodiscard]] bool is_backwards() const {
        return since && until && !since->lacks_date && !until->lacks_date && since->moment > until->moment;
    }

    /// The first call gives a bound the date that it lacks: `since` that of `time`, and `until` the first that does
    /// not put it before `since`, or before `time` if there is no `since`.
    bool holds(stormfold::Timestamp time) {
        using std::chrono::days;
        if (since && since->lacks_date) since = {since->moment + floor<days>(time).time_since_epoch()};
        if (until && until->lacks_date)
            until = {until->moment + ceil<days>((since ? since->moment : time) - until->moment)};
        return (!since || time >= since->moment) && (!until || time <= until->moment);
    }

    /// Cuts a span down to its part in the period, and gives how many of `count` records, evenly spread, that holds.
    std::uint64_t narrow(Span& span, std::uint64_t count) {
        if (span.is_empty() || (holds(span.first) && holds(span.last))) return count;
        const auto whole = static_cast<double>(span.length().count());
        if (since) span.first = std::max(span.first, since->moment);
        if (until) span.last = std::min(span.last, until->moment);
        if (span.is_empty()) return 0;
        return static_cast<std::uint64_t>(
            std::round(static_cast<double>(count) * static_cast<double>(span.length().count()) / whole));
    }
};

}  // namespace cli
