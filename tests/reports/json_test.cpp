#include <stormfold/summary_json.hpp>

#include <chrono>
#include <string>

#include "golden.hpp"
#include "support/catch.hpp"

using namespace std::chrono_literals;

// Users' tables hold this format. A member may be added to the file; any other change is a new format version.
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
    CHECK(to_json(summary) + '\n' == golden("summary_v" + std::to_string(stormfold::json_format_version) + ".json"));
}

TEST_CASE("a JSON summary keeps its empty members") {
    CHECK(to_json(stormfold::Summary{}).ends_with(R"("tags":[],"sample":"","variants":[],"unattributed":0})"));
}

TEST_CASE("a time before 1970 is still a date") {
    const stormfold::Summary summary{.first_observed = std::chrono::system_clock::time_point(-1us)};
    CHECK(to_json(summary).find(R"("first_observed_timestamp":"1969-12-31T23:59:59.999Z")") != std::string::npos);
}
