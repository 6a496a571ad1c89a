#include <stormfold/prometheus.hpp>

#include <array>
#include <cstdint>
#include <string>

#include "golden.hpp"
#include "support/catch.hpp"

static_assert(sizeof(stormfold::Stats) == stormfold::detail::metrics.size() * sizeof(std::uint64_t) +
                                              stormfold::detail::metrics_by_level.size() * sizeof(stormfold::ByLevel),
              "every member of Stats needs a metric");

TEST_CASE("each figure appears under its own metric") {
    const stormfold::Stats stats{.records = 1002,
                                 .passed = 2,
                                 .suppressed = 1000,
                                 .summaries = 3,
                                 .misses = 4,
                                 .evictions = 5,
                                 .untracked = 6,
                                 .clusters = 7,
                                 .queued = 8,
                                 .queue_overflows = 9,
                                 .embedder_failures = 10,
                                 .handler_failures = 11,
                                 .unspilled = 12,
                                 .open_storms = 13,
                                 .passed_by_level = {0, 0, 0, 0, 1, 1},
                                 .suppressed_by_level = {100, 200, 300, 0, 400, 0}};
    CHECK(to_prometheus(stats) == golden("stats.prom"));
}

TEST_CASE("several deduplicators share each metric's description, and their names are escaped") {
    const std::array<stormfold::NamedStats, 2> sources{{{"audit", {.records = 1}}, {"a\"b\\c\nd", {.records = 2}}}};
    CHECK(to_prometheus(sources).starts_with(R"(# HELP stormfold_records_total Records checked.
# TYPE stormfold_records_total counter
stormfold_records_total{deduplicator="audit"} 1
stormfold_records_total{deduplicator="a\"b\\c\nd"} 2
# HELP stormfold_passed_total )"));
    CHECK(to_prometheus(sources).find("\nstormfold_passed_by_level_total{level=\"warn\",deduplicator=\"audit\"} 0\n") !=
          std::string::npos);
}
