#include <stormfold/stormfold.hpp>
#include <stormfold/summary_parts.hpp>

#include <chrono>
#include <string>

#include "support/catch.hpp"

TEST_CASE("a place is written as in a summary, without times") {
    const stormfold::Time late{std::chrono::hours(1)};
    const stormfold::PlaceValues ports{
        .name = "peer:port",
        .count = 2000,
        .frequent = {{.value = "6401", .count = 1200}, {.value = "6402", .count = 800, .first = late, .last = late}},
        .distinct = 2};
    CHECK(to_string(ports) == "peer:port 6401 x1200, 6402 x800");
    CHECK(to_string(stormfold::PlaceValues{.name = "took", .count = 9, .least = "12ms", .greatest = "1.2s"}) ==
          "took 12ms..1.2s");
}

TEST_CASE("a place is one line whatever its values hold") {
    const stormfold::PlaceValues place{
        .name = "user", .count = 3, .frequent = {{.value = "a\nb", .count = 3}}, .distinct = 1};
    CHECK(to_string(place) == R"(user "a\nb")");
}

TEST_CASE("a place is enumerated if all its values are known, and few or recurring") {
    stormfold::PlaceValues place{.name = "id", .count = 12, .distinct = 12};
    CHECK_FALSE(is_enumerated(place));
    for (int id = 0; id < 12; ++id) place.frequent.push_back({.value = std::to_string(id), .count = 1});
    CHECK_FALSE(is_enumerated(place));
    place.count = 120;
    CHECK(is_enumerated(place));
    place.estimated = true;
    CHECK_FALSE(is_enumerated(place));
}

TEST_CASE("a prefix is the words that are only placeholders") {
    CHECK(stormfold::without_prefix("<TIME> [<NUM>] disk <NUM> is full") == "disk <NUM> is full");
    CHECK(stormfold::without_prefix("disk is full") == "disk is full");
    CHECK(stormfold::without_prefix("<TIME> <NUM>") == "<TIME> <NUM>");
    CHECK(stormfold::without_prefix("").empty());
}
