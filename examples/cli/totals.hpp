#pragma once

#include <stormfold/stats.hpp>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "json_lines.hpp"
#include "judge.hpp"
#include "settings.hpp"

namespace cli {

/// `--stats`: one line, with no line end.
inline std::string format_totals(const stormfold::Stats& stats, const Judge& judge, Format format) {
    const std::vector<Field> totals{{"records", stats.records},
                                    {"passed", stats.passed},
                                    {"suppressed", stats.suppressed},
                                    {"summaries", stats.summaries},
                                    {"misses", stats.misses},
                                    {"evictions", stats.evictions},
                                    {"untracked", stats.untracked},
                                    {"queue_overflows", stats.queue_overflows},
                                    {"embedder_failures", stats.embedder_failures},
                                    {"oversized", judge.oversized()},
                                    {"binary", judge.binary()}};
    if (format == Format::json) return to_json_line(totals);
    std::string line = "stormfold:";
    for (const Field& total : totals) {
        line.append(" ").append(total.name).append("=").append(std::to_string(std::get<std::uint64_t>(total.value)));
    }
    return line;
}

}  // namespace cli
