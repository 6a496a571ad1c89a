#pragma once

#include <stormfold/stats.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <variant>
#include <vector>

#include "json_lines.hpp"
#include "judge.hpp"
#include "settings.hpp"

namespace cli {

/// What `--stats` prints.
class Totals {
public:
    Totals() = default;
    Totals(const stormfold::Stats& stats, const Judge& judge)
        : counts_{{"records", stats.records},
                  {"passed", stats.passed},
                  {"suppressed", stats.suppressed},
                  {"summaries", stats.summaries},
                  {"misses", stats.misses},
                  {"evictions", stats.evictions},
                  {"untracked", stats.untracked},
                  {"queue_overflows", stats.queue_overflows},
                  {"embedder_failures", stats.embedder_failures},
                  {"unspilled", stats.unspilled},
                  {"oversized", judge.oversized()},
                  {"binary", judge.binary()}} {}

    Totals& operator+=(Totals other) {
        if (counts_.empty()) counts_.swap(other.counts_);
        for (std::size_t i = 0; i < other.counts_.size(); ++i)
            std::get<std::uint64_t>(counts_[i].value) += std::get<std::uint64_t>(other.counts_[i].value);
        return *this;
    }

    /// One line on standard error, if the settings ask for it and there are any.
    void print(const Settings& settings) const {
        if (!settings.stats || counts_.empty()) return;
        std::fprintf(stderr, "%s\n", (settings.format == Format::json ? to_json_line(counts_) : as_text()).c_str());
    }

private:
    [[nodiscard]] std::string as_text() const {
        std::string line = "stormfold:";
        for (const Field& count : counts_) {
            line.append(" ")
                .append(count.name)
                .append("=")
                .append(std::to_string(std::get<std::uint64_t>(count.value)));
        }
        return line;
    }

    std::vector<Field> counts_;
};

}  // namespace cli
