#pragma once

#include <stormfold/summary_reader.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "group_row.hpp"
#include "origin.hpp"

namespace cli {

using stormfold::may_hold_summary;

/// A summary in the input, in the terms of a table's row. Its sample has `wildcard` for the words that vary.
struct LoggedSummary : stormfold::LoggedSummary {
    std::string source;  ///< From its tag, or else from the wrapper around it.

    LoggedSummary(stormfold::LoggedSummary read, std::string_view wrappers_source)
        : stormfold::LoggedSummary(std::move(read)), source(wrappers_source) {
        for (const std::string& tag : tags) {
            if (!source_in(tag).empty()) source = source_in(tag);
        }
        sample = with_wildcards(std::move(sample));
    }
};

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
