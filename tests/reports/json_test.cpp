#include <stormfold/summary_json.hpp>
#include <stormfold/summary_reader.hpp>

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "golden.hpp"
#include "support/catch.hpp"

using namespace std::chrono_literals;

// Users' tables hold this format. The file is what release 0.1 wrote, and is never regenerated.
TEST_CASE("a JSON summary matches the golden one of its format version") {
    const std::chrono::system_clock::time_point start = std::chrono::sys_days(2024y / 2 / 29) + 23h + 59min + 58007ms;
    const stormfold::Summary summary{
        .fingerprint = 0x9f3c51d2a4b190f8,
        .count = 2840,
        .passed = 2,
        .first_observed = start + 999us,
        .last_observed = start + 2150ms,
        .level = stormfold::Level::warn,
        .tags = {"logger:orders", "tenant:\"zo\xc3\xab\""},
        .sample = "disk <NUM> is full\n\x1b\xff",
        .variants = {{.fingerprint = 0x9f3c51d2a4b190f8, .count = 2800, .passed = 2},
                     {.fingerprint = 42, .count = 30, .difference = "Cart.total["}},
        .unattributed = 10,
    };
    std::string expected = golden("summary_v" + std::to_string(stormfold::json_format_version) + ".json");
    // That version is the masker's, and no part of the format.
    const std::string member = R"("fingerprint_version":)";
    expected.replace(expected.find(member) + member.size(), 1, std::to_string(stormfold::fingerprint_version));
    CHECK(to_json(summary) + '\n' == expected);
}

TEST_CASE("a JSON summary keeps its empty members") {
    CHECK(to_json(stormfold::Summary{}).ends_with(R"("tags":[],"sample":"","variants":[],"unattributed":0})"));
}

TEST_CASE("a JSON summary has its id and its storm after the released members") {
    const std::chrono::system_clock::time_point start = std::chrono::sys_days(2024y / 2 / 29);
    stormfold::Summary summary{.id = 42, .storm_started = start, .storm_total = 7393};
    const std::string running = R"("unattributed":0,"id":"0x000000000000002a",)"
                                R"("storm_started_timestamp":"2024-02-29T00:00:00.000Z","storm_total":7393)";
    CHECK(to_json(summary).ends_with(running + '}'));

    summary.storm_ended = start + 90'500ms;
    CHECK(to_json(summary).ends_with(running + R"(,"storm_ended_timestamp":"2024-02-29T00:01:30.500Z"})"));
}

TEST_CASE("a time before 1970 is still a date") {
    const stormfold::Summary summary{.first_observed = std::chrono::system_clock::time_point(-1us)};
    CHECK(to_json(summary).find(R"("first_observed_timestamp":"1969-12-31T23:59:59.999Z")") != std::string::npos);
}

TEST_CASE("a real number always has a point") {
    for (const auto& [number, written] :
         {std::pair(5.0, "5.0"), std::pair(-1.25, "-1.25"), std::pair(1e21, "1.0e+21")}) {
        const stormfold::Summary summary{.values = {{.least = "x", .least_number = number}}};
        CHECK(to_json(summary).find(std::string(R"("least_number":)") + written + ',') != std::string::npos);
    }
}

TEST_CASE("a summary that is too long is shortened, and keeps its counts in balance") {
    const std::size_t limit = GENERATE(2048U, 4096U, 1'000'000U);
    const std::string wide(60, '\xff');  // Each byte takes five.
    stormfold::Summary summary{.count = 6400, .sample = wide + wide + wide, .storm_total = 6400, .max_bytes = limit};
    summary.tags.assign(40, wide);
    summary.variants.assign(64, {.count = 100, .difference = wide});
    summary.values.assign(64, {.name = wide,
                               .count = 6400,
                               .frequent = std::vector(16, stormfold::ValueCount{wide, 400}),
                               .distinct = 16,
                               .names_fault = true});
    for (const std::string& line : {to_string(summary), to_json(summary)}) {
        CHECK(line.size() + 256 <= limit);
        CHECK((line.size() > 4096) == (limit > 4096));
        CHECK(stormfold::read_summary(line).value_or(stormfold::LoggedSummary{}).count == 6400);
    }
    bool is_balanced = true;
    while (shorten(summary)) is_balanced = is_balanced && 100 * summary.variants.size() + summary.unattributed == 6400;
    CHECK(is_balanced);
}
