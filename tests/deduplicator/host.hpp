#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>
#include <utility>

#include "deduplicator/rig.hpp"

namespace rig {

using namespace stormfold;
using std::chrono::milliseconds;

inline constexpr std::chrono::system_clock::time_point new_year = std::chrono::sys_days(2031y / 1 / 1);
inline constexpr std::string_view failure =
    "2031-01-01 00:00:00 ERROR cache lookup timed out, so the page was built from the database";

struct ReplayClock : support::TestClock {
    [[nodiscard]] static std::chrono::system_clock::time_point to_wall(Time time) {
        return new_year + std::chrono::duration_cast<milliseconds>(time.time_since_epoch());
    }
};

struct Replay : DefaultPolicy {
    using Clock = ReplayClock;
};

/// A host that polls every 100 ms, and measures its log before and after folding.
struct Host {
    explicit Host(Options options) : dedup(std::move(options), collector.handler(), {.clock = clock}) {}

    Verdict log(std::string_view text = failure) {
        const Decision decision = dedup.check(text);
        ++records;
        bytes_in += text.size() + 1;
        passed += decision.should_log() ? 1U : 0U;
        bytes_passed += decision.should_log() ? text.size() + 1 : 0;
        return decision.verdict;
    }

    void wait(milliseconds pause) {
        for (until_poll -= pause; until_poll <= 0ms; until_poll += 100ms) {
            clock.advance(pause + until_poll);
            pause = -until_poll;
            dedup.poll();
        }
        clock.advance(pause);
    }

    void repeat(milliseconds gap, milliseconds duration) {
        for (auto time = 0ms; time < duration; time += gap, wait(gap)) log();
    }

    [[nodiscard]] std::size_t lines_out() const { return passed + collector.summaries().size(); }
    [[nodiscard]] std::size_t bytes_out() const {
        std::size_t bytes = bytes_passed;
        for (const Summary& summary : collector.summaries()) bytes += to_string(summary).size() + 1;
        return bytes;
    }

    ReplayClock clock;
    support::Collector collector;
    Deduplicator<Replay> dedup;
    milliseconds until_poll = 100ms;
    std::size_t records = 0;
    std::size_t passed = 0;
    std::size_t bytes_in = 0;
    std::size_t bytes_passed = 0;
};

}  // namespace rig
