#pragma once

#include <stormfold/summary_reader.hpp>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ratio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "group_row.hpp"
#include "origin.hpp"
#include "period.hpp"

namespace cli {

using stormfold::may_hold_summary;

/// A summary in the input, in the terms of a table's row.
struct LoggedSummary : stormfold::LoggedSummary {
    std::string source;           ///< From its tag, or else from the wrapper around it.
    std::string headline{};       ///< Its sample with all values masked, and `wildcard` for the words that vary.
    Span when{};                  ///< Of its records, in the log's time. Empty if that is not known.
    Span others{};                ///< The same, for the records that are left once `take_share` has taken some.
    std::chrono::minutes zone{};  ///< How far the log's time is ahead of its own.
    Period period{};              ///< Only its records in this count.

    LoggedSummary(stormfold::LoggedSummary read, std::string_view wrappers_source)
        : stormfold::LoggedSummary(std::move(read)), source(wrappers_source) {
        for (const std::string& tag : tags) {
            if (!source_in(tag).empty()) source = source_in(tag);
        }
        if (dry_run) count = 0;
    }

    /// A line's sample may have a host that never varied before a port that did. A record's mask has one `<IP>` for
    /// both.
    void set_headline(std::string masked) {
        for (std::size_t at = 0; (at = masked.find("<IP>:<NUM>", at)) != std::string::npos;) masked.erase(at += 4, 6);
        headline = with_wildcards(std::move(masked));
    }

    /// `logged` is the time of its line. A summary's own times are those of its writer's clock, which was not the log's
    /// if a saved file was folded. They are also in UTC, where the log may have local times with no zone.
    void set_time(stormfold::EventTime logged) {
        using namespace std::chrono_literals;
        using QuarterHours = std::chrono::duration<std::int64_t, std::ratio<900>>;
        if (!logged.is_known()) return;
        const auto lag = logged.value - last_observed.value_or(logged.value);
        if (abs(lag) < 15h && abs(lag - round<QuarterHours>(lag)) < 30s) zone = round<QuarterHours>(lag);
        const stormfold::Timestamp last = logged.value - (abs(lag - zone) < 10min + span ? lag - zone : 0s);
        when = others = {last - span, last};
    }

    /// See `Period::narrow`.
    [[nodiscard]] std::uint64_t narrow(Span& part, std::uint64_t records) const {
        return Period(period).narrow(part, records);
    }
};

/// Where `value` first stands in `text`, and not only as a part of a longer word, number or address; or `npos`.
inline std::size_t find_value(std::string_view text, std::string_view value) {
    const auto is_edge = [&](std::size_t at) {
        return at >= text.size() || std::isalnum(static_cast<unsigned char>(text[at])) == 0;
    };
    for (std::size_t at = 0; !value.empty() && (at = text.find(value, at)) != std::string_view::npos; ++at) {
        if (is_edge(at - 1) && is_edge(at + value.size())) return at;
    }
    return std::string_view::npos;
}

inline bool has_value(std::string_view text, std::string_view value) {
    return find_value(text, value) != std::string_view::npos;
}

/// Whether a place has the values of a field. A summary numbers a name that repeats, as `after.2`, and its line has the
/// values of `to:port` under `to`.
inline bool is_place_of(const stormfold::PlaceValues& place, std::string_view field) {
    const std::string_view name = place.name;
    return name == field || name.substr(0, name.rfind('.')) == field ||
           (field.ends_with(":port") && field.substr(0, field.size() - 5) == name);
}

/// What one record of the input holds.
struct LoggedSummaries {
    std::vector<LoggedSummary> all{};
    bool has_other_lines = false;  ///< The assembler has taken a summary and something else for one record.
};

inline LoggedSummaries read_summaries(std::string_view lines, std::string_view source) {
    LoggedSummaries found;
    while (!lines.empty()) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(line.size() + 1, lines.size()));
        if (std::optional<stormfold::LoggedSummary> summary = stormfold::read_summary(line)) {
            found.all.emplace_back(*std::move(summary), source);
        } else if (line.find_first_not_of(" \t\r") != std::string_view::npos) {
            found.has_other_lines = true;
        }
    }
    return found;
}

}  // namespace cli
