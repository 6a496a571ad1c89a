#include <stormfold/summary_json.hpp>
#include <stormfold/summary_reader.hpp>
#include <stormfold/text.hpp>

#include <chrono>
#include <string>

#include "golden.hpp"
#include "support/catch.hpp"

TEST_CASE("a summary is read back from either form, behind a header and inside strings") {
    using namespace std::chrono_literals;
    const std::chrono::system_clock::time_point start = std::chrono::sys_days(2026y / 3 / 1);
    const stormfold::Summary summary{.fingerprint = 0x9f3c51d2a4b190f8,
                                     .count = 2840,
                                     .last = stormfold::Time(2150ms),
                                     .first_observed = start,
                                     .last_observed = start + 2150ms,
                                     .tags = {"logger:orders", "tenant:\"a\" Tag="},
                                     .sample = "disk {\"<NUM>\"} count=1\n",
                                     .storm_total = 2840,
                                     .storm_ended = start + 2150ms};
    for (std::string line : {to_string(summary), to_json(summary)}) {
        line.insert(0, "10:00:00 [error] ");
        for (int depth = 0; depth <= 3; ++depth, line = R"({"msg":)" + stormfold::to_quoted(line) + '}') {
            INFO(line);
            CHECK(stormfold::may_hold_summary(line));
            const auto read = stormfold::read_summary(line).value_or(stormfold::LoggedSummary{});
            CHECK(read.fingerprint == summary.fingerprint);
            CHECK(read.count == summary.count);
            CHECK(read.sample == summary.sample);
            CHECK(read.tags == summary.tags);
            CHECK((read.span == 2150ms && read.last_observed == summary.last_observed));
        }
    }
}

TEST_CASE("a summary's values and its dry run are read back from either form") {
    using namespace std::chrono_literals;
    const std::chrono::system_clock::time_point start = std::chrono::sys_days(2026y / 3 / 1) - 1s;
    const stormfold::Time end(2s);
    const stormfold::Summary summary{
        .count = 100,
        .last = end,
        .first_observed = start,
        .last_observed = start + 2s,
        .storm_started = start,
        .storm_total = 100,
        .values = {{.name = "to",
                    .count = 100,
                    .frequent = {{"a;b}", 60, {}, end, start, start + 2s},
                                 {"db-2", 40, end - 1200ms, end, start + 800ms, start + 2s}},
                    .distinct = 2},
                   {.name = "took", .count = 100, .least = "9 ms", .greatest = "1.2s"},
                   {.name = "user",
                    .count = 100,
                    .frequent = {{.value = "ann", .count = 1}},
                    .distinct = 90,
                    .estimated = true}},
        .dry_run = true};
    for (const std::string& line : {to_string(summary), to_json(summary)}) {
        INFO(line);
        const auto read = stormfold::read_summary(line).value_or(stormfold::LoggedSummary{});
        CHECK(read.dry_run);
        CHECK(read.last_observed == summary.last_observed);
        REQUIRE(read.values.size() == 3);
        REQUIRE(read.values[0].frequent.size() == 2);
        CHECK((read.values[0].frequent[0].value == "a;b}" && read.values[0].frequent[0].count == 60));
        CHECK(read.values[0].frequent[1].first_observed == start + 800ms);
        CHECK((read.values[1].least == "9 ms" && read.values[1].greatest == "1.2s"));
        CHECK((read.values[2].estimated && !read.values[0].estimated));
    }
}

TEST_CASE("a stored summary is read, and a line that only mentions one is not") {
    const auto stored = stormfold::read_summary(golden("summary_v1.json")).value_or(stormfold::LoggedSummary{});
    CHECK(stored.count == 2840);
    CHECK(stored.level == stormfold::Level::warn);
    for (const char* line :
         {"", "grep DUPLICATE_SUPPRESSED app.log", "[DUPLICATE_SUPPRESSED] StackHash=0x1 count=many"})
        CHECK_FALSE(stormfold::read_summary(line));
}
