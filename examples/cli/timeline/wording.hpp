#pragma once

// Numbers and times as the timeline writes them for people.

#include <stormfold/stream/event_time.hpp>
#include <stormfold/stream/time.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "activity.hpp"

namespace cli {

/// `1,234,567`
inline std::string with_commas(std::uint64_t number) {
    std::string text = std::to_string(number);
    for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
    return text;
}

/// `1 fault`, `2 faults`
inline std::string counted(std::uint64_t number, std::string_view noun) {
    return with_commas(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

/// `850ms`, `42s`, `5m 3s`, `1d 14h`: the two largest units.
inline std::string in_words(std::chrono::nanoseconds length) {
    constexpr std::array<std::pair<std::int64_t, char>, 4> units{{{86'400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}}};
    const std::int64_t seconds = duration_cast<std::chrono::seconds>(length).count();
    for (std::size_t i = 0; i < units.size(); ++i) {
        if (seconds < units[i].first) continue;
        std::string text = std::to_string(seconds / units[i].first) + units[i].second;
        const std::int64_t rest = i + 1 < units.size() ? seconds % units[i].first / units[i + 1].first : 0;
        return rest == 0 ? text : text + ' ' + std::to_string(rest) + units[i + 1].second;
    }
    return std::to_string(duration_cast<std::chrono::milliseconds>(length).count()) + "ms";
}

/// Writes the moments of one log in UTC, leaving out what they all share and what is too fine to matter.
class ShortTimes {
public:
    ShortTimes(const Span& span, bool has_fractions) {
        using namespace std::chrono_literals;
        if (span.length() > 24h * 300) {
            start_ = 0;
            size_ = 16;  // 2026-03-01 10:00
        } else if (span.length() >= 24h || (span.length() > 6h && !is_one_day(span))) {
            start_ = 5;
            size_ = 11;  // 03-01 10:00
        } else if (span.length() < 30s && has_fractions) {
            size_ = 12;  // 10:00:00.120
        }
    }

    [[nodiscard]] std::size_t width() const { return size_; }
    [[nodiscard]] std::string operator()(stormfold::Timestamp time) const { return whole(time).substr(start_, size_); }

    /// `2026-03-01 10:00:00 to 10:42:10 UTC`
    static std::string describe(const Span& span) {
        const std::size_t shared = is_one_day(span) ? 11 : 0;
        return whole(span.first).substr(0, 19) + " to " + whole(span.last).substr(shared, 19 - shared) + " UTC";
    }

private:
    static std::string whole(stormfold::Timestamp time) { return stormfold::to_rfc3339(time).replace(10, 1, " "); }
    static bool is_one_day(const Span& span) {
        return floor<std::chrono::days>(span.first) == floor<std::chrono::days>(span.last);
    }

    std::size_t start_ = 11;
    std::size_t size_ = 8;  // 10:00:00
};

}  // namespace cli
