#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "support/gateway_storm.hpp"

namespace gateway {

using Clock = std::chrono::steady_clock;

/// The number after `name` in `line`.
inline std::uint64_t number_after(std::string_view name, std::string_view line) {
    return std::stoull(std::string(line.substr(line.find(name) + name.size())), nullptr, 0);
}

/// What has come out so far.
struct Seen {
    std::uint64_t bytes = 0;
    std::uint64_t records = 0;
    std::uint64_t summaries = 0;
    std::uint64_t counted = 0;  ///< The sum of the summaries' counts.
    std::set<std::uint64_t> groups{};
    std::uint64_t rare_shown = 0;
    Clock::duration longest_rare_wait{};
    std::uint64_t second_backend_shown = 0;
    Clock::duration second_backend_wait{};
};

/// Reads the folded log as a person would, so that no count rests on the library's own. Thread-safe.
class Reader {
public:
    /// Watches for this record, which is about to be logged.
    void expect_rare(std::string_view record) {
        const std::lock_guard lock(mutex_);
        awaited_.emplace(record.substr(0, record.find('\n') + 1), Clock::now());
    }

    /// A thread is about to log its first record of the second back end.
    void expect_second_backend() {
        const std::lock_guard lock(mutex_);
        if (!second_backend_failed_) second_backend_failed_ = Clock::now();
    }

    /// `text` is whole lines.
    void read(std::string_view text) {
        const std::lock_guard lock(mutex_);
        seen_.bytes += text.size();
        while (!text.empty()) {
            const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
            read_line(line);
            text.remove_prefix(line.size());
        }
    }

    [[nodiscard]] Seen seen() const {
        const std::lock_guard lock(mutex_);
        return seen_;
    }

private:
    void read_line(std::string_view line) {
        if (line.substr(0, 160).find("[DUPLICATE_SUPPRESSED]") != std::string_view::npos) {
            ++seen_.summaries;
            seen_.counted += number_after(" count=", line);
            seen_.groups.insert(number_after(" StackHash=", line));
        } else if (line.starts_with("20") || line.starts_with("[20")) {  // Each record starts with its year.
            ++seen_.records;
            if (const auto rare = awaited_.find(line); rare != awaited_.end()) {
                ++seen_.rare_shown;
                seen_.longest_rare_wait = std::max(seen_.longest_rare_wait, Clock::now() - rare->second);
                awaited_.erase(rare);
            }
        } else if (line.find(support::GatewayStorm::second_backend) != std::string_view::npos) {
            if (seen_.second_backend_shown++ == 0)
                seen_.second_backend_wait = Clock::now() - second_backend_failed_.value();
        }
    }

    mutable std::mutex mutex_;
    Seen seen_;
    std::optional<Clock::time_point> second_backend_failed_;
    std::map<std::string, Clock::time_point, std::less<>> awaited_;
};

}  // namespace gateway
