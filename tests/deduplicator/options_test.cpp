#include <array>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"

namespace options_test {

using namespace stormfold;
using namespace rig;

TEST_CASE("A bad option is refused by name") {
    const std::vector<std::pair<std::string, Options>> cases{
        {"window", {.window = 0s}},
        {"report_interval", {.report_interval = -1s}},
        {"capacity", {.capacity = 0}},
        {"capacity", {.capacity = std::numeric_limits<std::size_t>::max()}},
        {"pass_first", {.pass_first = 0}},
        {"refresh_interval", {.refresh_interval = -1s}},
        {"similarity", {.similarity = 1.5}},
        {"similarity", {.similarity = std::numeric_limits<double>::quiet_NaN()}},
        {"library_prefixes", {.library_prefixes = {""}}},
        {"worker_budget", {.worker_budget = 0}},
        {"backoff", {.backoff = -1s}},
        {"max_summary_bytes", {.max_summary_bytes = 100}},
    };
    for (const auto& [name, options] : cases) {
        CHECK(validate(options).starts_with(name + " must"));
        std::string thrown;
        try {
            const Rig<> refused{options};
        } catch (const std::invalid_argument& error) {
            thrown = error.what();
        }
        CHECK(thrown == "stormfold: " + std::string(validate(options)));
    }
    CHECK(validate(Options{}).empty());
    CHECK_THROWS_AS((Deduplicator<Inline>{{}, nullptr}), std::invalid_argument);
}

TEST_CASE("window slides with each repeat, and closes after a pause") {
    Rig<> rig{{.window = 2s, .report_interval = 1h}};
    CHECK(rig.offer("disk 1 is full") == Verdict::first);
    for (int repeat = 0; repeat < 5; ++repeat) {
        rig.clock.advance(2s - 1ns);
        CHECK(rig.offer("disk 2 is full") == Verdict::repeat);
    }
    rig.clock.advance(2s);
    CHECK(rig.offer("disk 3 is full") == Verdict::first);
    CHECK(rig.collector.total() == 5);
}

TEST_CASE("report_interval summarises a storm that never pauses, and refresh_interval shows it again") {
    Rig<> rig;
    const std::string text = "2031-03-04 10:15:02 ERROR the call to the ledger has timed out, and will be retried";
    std::vector<Verdict> passed;
    for (int step = 0; step <= 1250; ++step, rig.clock.advance(100ms)) {
        if (const Decision decision = rig.dedup.check(text); decision.should_log()) passed.push_back(decision.verdict);
    }
    CHECK(passed == std::vector{Verdict::first, Verdict::refresh, Verdict::refresh});
    const auto summaries = rig.collector.summaries();
    REQUIRE(summaries.size() == 62);
    CHECK(summaries[1].count == 20);
    CHECK(summaries[1].last - summaries[1].first == 1900ms);
}

TEST_CASE("batch_limit summarises at that many repeats of a group") {
    Rig<> rig{{.batch_limit = 10}};
    for (std::uint64_t record = 0; record <= 35; ++record) rig.offer(java_trace("load", support::word(record % 3)));
    const auto summaries = rig.collector.summaries();
    REQUIRE(summaries.size() == 3);
    for (const Summary& summary : summaries) CHECK(summary.count == 10);
}

TEST_CASE("pass_first lets that many through") {
    Rig<> rig{{.pass_first = 3}};
    for (const Verdict expected : {Verdict::first, Verdict::allowed, Verdict::allowed, Verdict::repeat}) {
        CHECK(rig.offer("timeout") == expected);
    }
}

TEST_CASE("Levels, the bypass and the switch let records through uncounted") {
    Rig<> rig{{.min_level = Level::warn}};
    for (int repeat = 0; repeat < 3; ++repeat) {
        CHECK(rig.dedup.check({.text = "tick", .level = Level::info}).verdict == Verdict::bypassed);
        CHECK(rig.dedup.check({.text = "audit", .bypass = true}).verdict == Verdict::bypassed);
    }
    CHECK(rig.dedup.check({.text = "tick", .level = Level::warn}).verdict == Verdict::first);
    rig.dedup.set_enabled(false);
    CHECK(rig.dedup.check({.text = "tick", .level = Level::warn}).verdict == Verdict::bypassed);
    rig.dedup.set_enabled(true);
    CHECK(rig.dedup.check({.text = "tick", .level = Level::warn}).verdict == Verdict::repeat);
    CHECK(rig.dedup.stats().passed == 8);
}

TEST_CASE("Without min_level, info folds only while it floods, whatever the intervals") {
    const Options options = GENERATE(Options{}, Options{.report_interval = 1h}, Options{.backoff = 0s});
    Rig<> rig{options};
    const auto passed_of = [&](int records, std::chrono::nanoseconds gap) {
        int passed = 0;
        for (int record = 0; record < records; ++record, rig.clock.advance(gap))
            passed += rig.dedup.check({.text = "payment captured", .level = Level::info}).should_log() ? 1 : 0;
        return passed;
    };
    CHECK(passed_of(500, 1s) == 500);
    CHECK(passed_of(500, 21ms) == 500);
    CHECK(passed_of(3, 1s) == 3);
    const int in_flood = passed_of(5000, 1ms);
    CHECK((in_flood >= 97 && in_flood <= 101));
    static_cast<void>(passed_of(2, 1s));
    CHECK(passed_of(100, 1s) == 100);
}

TEST_CASE("A min_level that the user sets folds all from there up") {
    Rig<> rig{{.min_level = Level::info}};
    const Record record{.text = "payment captured", .level = Level::info};
    CHECK(rig.dedup.check(record).verdict == Verdict::first);
    CHECK(rig.dedup.check(record).verdict == Verdict::repeat);
}

TEST_CASE("always_pass reports what is pending before its record passes") {
    Rig<> rig;
    for (int repeat = 0; repeat < 4; ++repeat) rig.offer("timeout");
    for (int repeat = 0; repeat < 2; ++repeat) {
        CHECK(rig.dedup.check({.text = "giving up", .level = Level::fatal}).should_log());
        CHECK(rig.collector.total() == 3);
    }

    Rig<> crash_loop{{.always_pass = std::nullopt}};
    CHECK(crash_loop.dedup.check({.text = "giving up", .level = Level::fatal}).should_log());
    CHECK_FALSE(crash_loop.dedup.check({.text = "giving up", .level = Level::fatal}).should_log());
}

TEST_CASE("dry_run counts and passes") {
    Rig<> rig{{.dry_run = true}};
    for (std::uint64_t record = 0; record < 6; ++record) {
        CHECK(rig.dedup.check(java_trace("load", support::word(record % 2))).should_log());
    }
    rig.dedup.flush();
    CHECK(rig.collector.total() == 5);
    CHECK(rig.dedup.stats().records == 6);
}

TEST_CASE("The longest durations mean never") {
    constexpr auto longest = std::chrono::nanoseconds::max();
    Rig<> rig{{.window = longest, .report_interval = longest, .refresh_interval = longest}};
    for (int year = 0; year < 100; ++year, rig.clock.advance(24h * 365)) {
        CHECK(rig.offer("timeout") == (year == 0 ? Verdict::first : Verdict::repeat));
        rig.dedup.poll();
    }
    CHECK(rig.collector.summaries().empty());
}

TEST_CASE("A record that carries its fingerprint is not masked again") {
    Rig<> rig;
    const std::uint64_t known = Masker{}.fingerprint("timeout after 5 ms", Murmur3{});
    CHECK(rig.dedup.check({.text = "timeout after 17 ms", .fingerprint = known}).verdict == Verdict::first);
    CHECK(rig.offer("timeout after 900 ms") == Verdict::repeat);
    CHECK(rig.dedup.check({.text = "disk full", .fingerprint = known + 1}).fingerprint == known + 1);
}

}  // namespace options_test
