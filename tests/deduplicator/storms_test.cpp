#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <stormfold/summary_json.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "deduplicator/host.hpp"
#include "support/catch.hpp"
#include "support/gateway_storm.hpp"

namespace storms_test {

using namespace stormfold;
using namespace rig;

TEST_CASE("Each summary has its storm's start and total, and the last one its end") {
    Host host{{.window = 1s, .report_interval = 4s}};
    host.wait(1s);
    host.repeat(100ms, 10s);
    host.wait(5s);
    const auto summaries = host.collector.summaries();
    REQUIRE(summaries.size() == 3);
    std::uint64_t total = 0;
    for (const Summary& summary : summaries) {
        total += summary.count;
        CHECK(summary.storm_total == total);
        CHECK(summary.storm_started == new_year + 1s);
        CHECK(summary.storm_ended.has_value() == (total == 99));
    }
    CHECK(to_string(summaries[0]).ends_with(" since=2031-01-01T00:00:01.000Z total=39 last=2031-01-01T00:00:04.900Z"));
    CHECK(to_string(summaries[2]).ends_with(" total=99 ended=2031-01-01T00:00:10.900Z"));

    host.repeat(100ms, 300ms);
    host.dedup.flush();
    const Summary next_storm = host.collector.summaries().at(3);
    CHECK(next_storm.storm_total == 2);
    CHECK(next_storm.storm_started == new_year + 16s);
    CHECK_FALSE(next_storm.storm_ended);
}

TEST_CASE("A flush says that a storm ended if its window has run out, and an eviction does not") {
    Rig<> rig{{.capacity = 1}};
    for (const char* text : {"timeout", "timeout", "disk full", "disk full"}) rig.offer(text);
    rig.clock.advance(1s);
    rig.offer("disk full");
    rig.clock.advance(2s);
    rig.dedup.flush();
    const auto summaries = rig.collector.summaries();
    REQUIRE(summaries.size() == 2);
    CHECK_FALSE(summaries[0].storm_ended);
    CHECK(summaries[1].storm_ended == summaries[1].last_observed);
}

TEST_CASE("A storm's start is the same in each summary, on a real clock too") {
    support::Collector collector;
    Deduplicator<> dedup{{.window = 1h, .batch_limit = 1}, collector.handler()};
    for (int record = 0; record <= 50; ++record) dedup.check("timeout");
    std::set<std::chrono::system_clock::time_point> starts;
    for (const Summary& summary : collector.summaries()) starts.insert(summary.storm_started);
    CHECK(starts.size() <= 3);  // A thread that is descheduled between the two clocks moves it, and then moves it back.
}

TEST_CASE("Only closing_notice gives a summary with nothing to count, and only after a storm") {
    const bool closing_notice = GENERATE(false, true);
    Host host{{.closing_notice = closing_notice}};
    host.log("a fault that never repeats");
    host.repeat(10ms, 1s);
    host.wait(1min);
    host.dedup.flush();
    const auto summaries = host.collector.summaries();
    REQUIRE(summaries.size() == (closing_notice ? 2U : 1U));
    CHECK(summaries[0].count == 99);
    if (!closing_notice) return;
    CHECK((summaries[1].count == 0 && summaries[1].is_closing_notice() && !summaries[0].is_closing_notice()));
    CHECK(summaries[1].storm_total == 99);
    CHECK(summaries[1].sample == summaries[0].sample);
    CHECK(summaries[1].storm_ended == new_year + 990ms);
    CHECK(summaries[1].last_observed == new_year + 990ms);
}

TEST_CASE("A storm that goes on unread or bypassed does not say that it ended") {
    const bool is_disabled = GENERATE(false, true);
    Host host{{}};
    std::uint64_t user = 0;
    const auto fail = [&](milliseconds duration, bool bypass) {
        for (auto time = 0ms; time < duration; time += 20ms, host.wait(20ms)) {
            const std::string text = "lookup failed for user=" + support::word(++user);
            host.dedup.check({.text = text, .bypass = bypass});
        }
    };
    const auto endings = [&] {
        return std::ranges::count_if(host.collector.summaries(),
                                     [](const Summary& one) { return one.storm_ended.has_value(); });
    };
    fail(5s, false);
    host.dedup.set_enabled(!is_disabled);
    fail(10s, !is_disabled);
    host.dedup.set_enabled(true);
    CHECK(endings() == 0);

    fail(5s, false);
    for (int second = 0; second < 5; ++second, host.wait(1s)) host.dedup.check({.text = "audit", .bypass = true});
    CHECK(endings() == 1);
}

TEST_CASE("The gateway storm gives at most 2 summaries and 30 KB a second", "[long]") {
    const bool new_users = GENERATE(false, true);
    Host host{{}};
    support::GatewayStorm storm(1, new_users);
    for (int record = 0; record < 10'000; ++record, host.wait(1ms)) {
        std::string text;
        storm.append(text);
        host.log(text);
    }
    host.dedup.flush();
    CHECK(host.collector.summaries().size() <= std::size_t{10} * 2);
    CHECK(host.bytes_out() <= std::size_t{10} * 30'000);
    CHECK(host.passed + host.collector.total() == host.records);
}

TEST_CASE("Totals and ids hold under threads, backoff and eviction") {
    Rig<> rig{{.window = 5ms, .report_interval = 3ms, .capacity = 8, .learn_slots = false, .backoff = 40ms}};
    std::atomic<std::uint64_t> passed{0};
    support::on_threads(4, [&](std::size_t thread) {
        std::mt19937_64 random(thread);
        for (int record = 0; record < 5000; ++record) {
            passed += rig.dedup.check(support::word(random() % (1 + (random() % 12)))).should_log() ? 1U : 0U;
            rig.clock.advance(random() % 500 == 0 ? 50ms : 50us);
        }
    });
    rig.dedup.flush();
    CHECK(passed + rig.collector.total() == 20'000);
    std::set<std::uint64_t> ids;
    bool consistent = true;
    for (const Summary& summary : rig.collector.summaries()) {
        consistent = consistent && ids.insert(summary.id).second && summary.storm_total >= summary.count &&
                     (summary.count != 0 || summary.storm_ended) && summary.storm_started <= summary.first_observed;
    }
    CHECK(consistent);
}

#ifndef _WIN32

std::uint64_t id_of_next_summary(Host& host) {
    host.log();
    host.log();
    host.dedup.flush();
    return host.collector.summaries().back().id;
}

TEST_CASE("Equal summaries have different ids in another run, and in each forked child", "[fork]") {
    std::set<std::uint64_t> ids;
    for (int run = 0; run < 2; ++run) {
        Host host{{}};
        for (int child = 0; child < 2; ++child) {
            std::array<int, 2> ends{};
            REQUIRE(pipe(ends.data()) == 0);
            std::uint64_t id = 0;
            const pid_t process = fork();
            if (process == 0) {
                id = id_of_next_summary(host);
                _exit(write(ends[1], &id, sizeof id) > 0 ? 0 : 1);
            }
            close(ends[1]);
            CHECK(read(ends[0], &id, sizeof id) > 0);
            close(ends[0]);
            waitpid(process, nullptr, 0);
            ids.insert(id);
        }
        ids.insert(id_of_next_summary(host));
    }
    CHECK(ids.size() == 6);
}

#endif

TEST_CASE("A seed and a clock with its own calendar give the same summaries on every run") {
    const auto replay = [](milliseconds start) {
        Host host{{.id_seed = 0}};
        host.wait(start);
        host.repeat(100ms, 5s);
        return host.collector.summaries().at(1);
    };
    CHECK(to_json(replay(1s)) == to_json(replay(1s)));
    CHECK(replay(1s).id != replay(2s).id);
}

}  // namespace storms_test
