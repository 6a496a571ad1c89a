// When records pass and summaries come, with no option set, from a fault every few minutes to a storm.
#include <stormfold/summary_json.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "deduplicator/host.hpp"
#include "support/catch.hpp"

namespace pace_test {

using namespace stormfold;
using namespace rig;

std::size_t endings(const Host& host) {
    return static_cast<std::size_t>(std::ranges::count_if(
        host.collector.summaries(), [](const Summary& one) { return one.storm_ended.has_value(); }));
}

TEST_CASE("An hour of a slow fault is one storm of a few dozen lines") {
    const milliseconds gap = GENERATE(1000ms, 3000ms, 5000ms, 30'000ms, 120'000ms);
    Host host{{}};
    host.repeat(gap, 1h);
    CHECK(endings(host) == 0);
    host.wait(std::min<milliseconds>(10 * gap, 5min));
    CAPTURE(gap.count());
    CHECK(host.lines_out() <= (gap == 1s ? 60U : 40U));
    CHECK(host.lines_out() < host.records);
    CHECK(host.passed + host.collector.total() == host.records);
    CHECK(host.collector.summaries().back().storm_ended == new_year + 1h - gap);
}

TEST_CASE("Without backoff, records that are more than a window apart all pass") {
    Host host{{.backoff = 0s}};
    host.repeat(3s, 5min);
    CHECK(host.passed == host.records);
}

TEST_CASE("A slow fault whose records differ in a name folds too") {
    Host host{{}};
    for (std::uint64_t user = 0; user < 200; ++user, host.wait(10s))
        host.log("no account for user=" + support::word(user));
    CHECK(host.passed <= 25);
}

TEST_CASE("A retry loop folds") {
    Host host{{}};
    for (int round = 0; round < 120; ++round, host.wait(28'500ms)) host.repeat(500ms, 1500ms);
    host.dedup.flush();
    CHECK(host.lines_out() <= 45);
    CHECK(host.passed + host.collector.total() == 360);
}

TEST_CASE("A pair of records every few minutes does not become a record and a longer summary") {
    Host host{{}};
    for (int round = 0; round < 50; ++round, host.clock.advance(200s)) host.repeat(10ms, 20ms);
    host.dedup.flush();
    CHECK(host.bytes_out() < host.bytes_in);
}

TEST_CASE("Small bursts that are too far apart to be one storm pass, and a flood after them does not") {
    const milliseconds pause = GENERATE(5min, 60min, 1440min);
    const auto [gap, size] = GENERATE(std::pair{10ms, 2}, std::pair{10ms, 5}, std::pair{5000ms, 3});
    Host host{{}};
    for (int round = 0; round < 50; ++round, host.clock.advance(pause)) host.repeat(gap, size * gap);
    host.dedup.flush();
    CHECK(host.collector.summaries().size() <= 2);
    CHECK(host.passed + host.collector.total() == host.records);

    const std::size_t passed = host.passed;
    const std::size_t ended = endings(host);
    host.repeat(1ms, 5s);
    host.wait(2s);
    CHECK(host.passed - passed < 40);
    CHECK(endings(host) == ended + 1);
}

TEST_CASE("A storm goes on folding after the clock has gone back") {
    const milliseconds before = GENERATE(100ms, 300ms, 10'000ms);
    Host host{{}};
    host.clock.advance(1h);
    host.repeat(100ms, before);
    host.clock.advance(-1min);
    host.repeat(100ms, 30s);
    host.dedup.flush();
    CHECK(host.passed <= 3);
    CHECK(host.passed + host.collector.total() == host.records);
}

TEST_CASE("An outage ends within seconds however long it was, and shows at once when it returns") {
    Host host{{}};
    for (std::size_t outage = 1; outage <= 3; ++outage, host.wait(2min)) {
        CHECK(host.log() == Verdict::first);
        host.repeat(100ms, outage == 2 ? 1s : 7min);
        host.wait(outage == 3 ? 10s : 2s);
        CHECK(endings(host) == outage);
        CHECK(host.passed + host.collector.total() == host.records);
    }
}

TEST_CASE("A trickle that becomes a storm is reported within seconds, and then ends as soon") {
    Host host{{}};
    host.repeat(5s, 20min);
    const std::uint64_t before = host.collector.total();
    host.repeat(10ms, 4s);
    CHECK(host.collector.total() >= before + 200);
    host.repeat(10ms, 4s);
    host.wait(2s);
    CHECK(endings(host) == 1);
}

TEST_CASE("A storm too short to be worth two lines gets one") {
    Host host{{}};
    host.repeat(100ms, 400ms);
    host.wait(2s);
    REQUIRE(host.collector.summaries().size() == 1);
    CHECK(host.collector.summaries()[0].count == 3);
    CHECK(endings(host) == 1);
}

TEST_CASE("With a long window, a delayed summary comes once the records stop") {
    Host host{{.window = 1h}};
    host.repeat(100ms, 300ms);
    host.wait(4s);
    CHECK(host.collector.total() == 2);
    CHECK(endings(host) == 0);
}

TEST_CASE("Idle groups give way without counting as evictions") {
    Host host{{.capacity = 16, .learn_slots = false}};
    for (std::uint64_t one_off = 0; one_off < 100; ++one_off, host.wait(1s)) host.log(support::word(one_off));
    CHECK(host.dedup.stats().evictions < 25);
    CHECK(host.passed == 100);
}

TEST_CASE("The longest backoff and the shortest window lose no count") {
    Rig<> rig{{.window = 1ns, .report_interval = 1ns, .backoff = std::chrono::nanoseconds::max()}};
    std::uint64_t passed = 0;
    for (int day = 0; day < 1000; ++day, rig.clock.advance(24h)) passed += rig.dedup.check("x").should_log() ? 1U : 0U;
    rig.dedup.flush();
    CHECK(passed < 100);
    CHECK(passed + rig.collector.total() == 1000);
}

enum class Jitter { none, slight, random, bursts };

/// The time until the next record of a fault whose mean gap is `gap`.
milliseconds draw_gap(milliseconds gap, Jitter jitter, std::mt19937_64& random) {
    const double share = std::generate_canonical<double, 32>(random);
    double factor = 1;
    if (jitter == Jitter::slight) factor = 0.8 + 0.4 * share;
    if (jitter == Jitter::random) factor = -std::log(1 - share);
    if (jitter == Jitter::bursts) return share < 0.2 ? 5 * gap : 1ms;
    return std::chrono::duration_cast<milliseconds>(factor * gap);
}

TEST_CASE("A group's output is never longer than its input, but for one summary and one closing notice", "[long]") {
    const milliseconds gap = GENERATE(20ms, 300ms, 1000ms, 2100ms, 3000ms, 20'000ms);
    const Jitter jitter = GENERATE(Jitter::none, Jitter::slight, Jitter::random, Jitter::bursts);
    std::mt19937_64 random(static_cast<std::uint64_t>(gap.count()));
    for (const std::size_t padding : {0U, 60U, 900U}) {
        for (const milliseconds window : {500ms, 2000ms, 60'000ms}) {
            Host host{{.window = window, .capacity = 64}};
            for (std::uint64_t left = 20 + random() % 200; left > 0; --left, host.wait(draw_gap(gap, jitter, random)))
                host.log("shard " + std::to_string(random() % 12) + " is down" + std::string(padding, '.'));
            host.wait(301s);
            CAPTURE(gap.count(), jitter, padding, window.count());
            CHECK(host.passed + host.collector.total() == host.records);

            const auto native = [](const Summary& summary) { return to_string(summary) + to_json(summary); };
            const auto text = [](const Summary& summary) { return to_string(summary); };
            for (const auto form : {+text, +native, &to_json}) {
                std::size_t bytes = host.bytes_passed;
                std::size_t longest = 0;
                for (const Summary& summary : host.collector.summaries()) {
                    bytes += form(summary).size() + 1;
                    longest = std::max(longest, form(summary).size() + 1);
                }
                CHECK(bytes <= host.bytes_in + 2 * longest);
            }
        }
    }
}

}  // namespace pace_test
