#pragma once

#include <stormfold/stormfold.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "guarantees/statement.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace guarantees {

struct Policy : stormfold::DefaultPolicy {
    using Clock = support::TestClock;
};

enum class Load : std::uint8_t {
    one_thread,
    threads,
    eviction,  ///< The table is small, and a record that never repeats comes before each of the storm's.
};

/// A deduplicator that takes the records of one statement. Summaries fall due, but no window or refresh runs out.
class Storm {
public:
    explicit Storm(Load load)
        : load_(load),
          dedup_({.window = std::chrono::hours(1),
                  .report_interval = std::chrono::milliseconds(300),
                  .capacity = load == Load::eviction ? 128U : 512U},
                 [this](const stormfold::Summary& summary) { reported_ += summary.count; }, {.clock = clock_}) {}

    /// Calls `work(random, index)` for each index below `count`, on as many threads as the load has.
    template <class Work>
    void repeat(std::size_t count, const Work& work) {
        std::atomic<std::size_t> next{0};
        const auto run = [&](std::size_t /*thread*/) {
            Random random{++seed_};
            for (std::size_t index = next++; index < count; index = next++) work(random, index);
        };
        load_ == Load::threads ? support::on_threads(4, run) : run(0);
    }

    stormfold::Decision offer(const std::string& text, Random& random) {
        if (load_ == Load::eviction) check(random.names(3, 8, " "));
        const stormfold::Decision decision = check(text);
        untracked_ += decision.verdict == stormfold::Verdict::untracked ? 1U : 0U;
        return decision;
    }

    /// Every record has passed or is in a summary, and the load was what it should be.
    void check_counts() {
        dedup_.flush();
        const stormfold::Stats stats = dedup_.stats();
        CHECK(reported_ == suppressed_);
        CHECK(stats.suppressed == suppressed_);
        if (load_ == Load::eviction) CHECK(stats.evictions > 0);
        // A full table admits a record only once it has seen one like it.
        if (load_ != Load::threads) CHECK(untracked_ <= (load_ == Load::eviction ? 1U : 0U));
    }

private:
    stormfold::Decision check(const std::string& text) {
        clock_.advance(std::chrono::milliseconds(1));
        const stormfold::Decision decision = dedup_.check(text);
        if (!decision.should_log()) ++suppressed_;
        return decision;
    }

    Load load_;
    std::atomic<std::uint64_t> seed_{0};
    std::atomic<std::uint64_t> suppressed_{0};
    std::atomic<std::uint64_t> reported_{0};
    std::atomic<std::uint64_t> untracked_{0};  // Of the storm's own records.
    support::TestClock clock_;
    stormfold::Deduplicator<Policy> dedup_;
};

/// Calls `test(statement)` for a statement of each form and of each seed from `first` up to `end`.
template <class Test>
void for_each_statement(Data data, std::uint64_t first, std::uint64_t end, const Test& test) {
    for (const Form form : forms) {
        for (std::uint64_t seed = first; seed < end; ++seed) {
            const Statement statement{form, data, seed};
            Random random{seed};
            INFO("form " << static_cast<int>(form) << ", data " << static_cast<int>(data) << ", seed " << seed << ":\n"
                         << statement.record(random));
            test(statement);
        }
    }
}

}  // namespace guarantees
