#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"
#include "support/eventually.hpp"

namespace promises_test {

using namespace stormfold;
using namespace rig;

/// Eight threads log lines and traces while the clock runs on, polls and flushes cut in, and buckets are fought over.
template <class Policy>
void require_exact_counts(const Options& options, const Scripted& embedder = {}) {
    constexpr std::size_t threads = 8;
    constexpr std::size_t records_each = 3000;
    constexpr std::size_t tenants = 4;
    Rig<Policy> rig{options, embedder};
    std::array<std::atomic<std::uint64_t>, tenants> suppressed{};
    support::on_threads(threads, [&](std::size_t thread) {
        std::mt19937_64 random(thread);
        for (std::size_t record = 0; record < records_each; ++record) {
            const std::string word = support::word(random() % (1 + (random() % 12)));
            const std::array texts{word + " timed out", "login failed for user " + support::word(random()),
                                   java_trace("load", word), library_trace(word)};
            const std::size_t tenant = random() % (1 + (random() % tenants));
            const std::string tag = std::to_string(tenant);
            const std::array<std::string_view, 1> tags{tag};
            if (!rig.dedup.check({.text = texts[random() % texts.size()], .tags = tags}).should_log())
                ++suppressed[tenant];
            rig.clock.advance(1us);
            if (random() % 64 == 0) rig.dedup.poll();
            if (random() % 512 == 0) rig.dedup.flush();
        }
    });
    rig.dedup.flush();

    std::array<std::uint64_t, tenants> reported{};
    for (const Summary& summary : rig.collector.summaries())
        reported.at(std::stoul(summary.tags.at(0))) += summary.count;
    for (std::size_t tenant = 0; tenant < tenants; ++tenant) REQUIRE(reported[tenant] == suppressed[tenant]);
    const Stats stats = rig.dedup.stats();
    REQUIRE(stats.suppressed > 0);
    REQUIRE(stats.suppressed == rig.collector.total());
    REQUIRE(stats.passed + stats.suppressed == threads * records_each);
}

TEMPLATE_TEST_CASE("Counts are exact whatever the threads, evictions and roll-overs", "[slow]", Inline, OnWorker) {
    require_exact_counts<TestType>({.window = 40us, .report_interval = 25us, .capacity = 8});
    require_exact_counts<TestType>({.window = 300us, .batch_limit = 5, .capacity = 64, .refresh_interval = 200us});
    require_exact_counts<TestType>({});
}

TEMPLATE_TEST_CASE("Counts are exact with an embedder that is slow, hangs, fails and throws", "", Inline, OnWorker) {
    std::atomic<unsigned> calls{0};
    require_exact_counts<TestType>({.window = 2ms, .capacity = 256}, {[&] {
                                       const unsigned call = calls++;
                                       std::this_thread::sleep_for(call == 5 ? 200ms : 50us);
                                       if (call % 5 == 0) throw std::runtime_error("no model");
                                       return call % 5 != 1;
                                   }});
}

TEST_CASE("The destructor reports what is pending") {
    support::Collector collector;
    {
        Deduplicator<Inline> dedup{{}, collector.handler()};
        for (int record = 0; record < 10; ++record) dedup.check("timeout");
    }
    CHECK(collector.total() == 9);
}

TEST_CASE("The first record of every group passes, however full the table") {
    Rig<> rig{{.capacity = 4, .learn_slots = false}};
    std::size_t hidden = 0;
    for (std::uint64_t fault = 0; fault < 1000; ++fault) {
        hidden += rig.dedup.check(support::word(fault)).should_log() ? 0U : 1U;
        rig.offer(support::word(fault));
    }
    CHECK(hidden == 0);
    CHECK(rig.dedup.stats().evictions == 996);
}

TEST_CASE("Level and tags split groups, but not fingerprints") {
    Rig<> rig;
    const std::array<std::string_view, 2> tags{"tenant:a", "zone:west"};
    const std::array<std::string_view, 3> reordered{"zone:west", "tenant:a", "zone:west"};
    const std::array<std::string_view, 2> other{"tenant:b", "zone:west"};
    const TagSet prepared{std::span(tags).first(1)};
    for (const std::string& text : {std::string("timeout"), java_trace("load", "get")}) {
        const Decision plain = rig.dedup.check(text);
        for (const Record& record :
             {Record{text, Level::warn}, Record{text, Level::error, tags}, Record{text, Level::error, other}}) {
            const Decision decision = rig.dedup.check(record);
            CHECK(decision.verdict == Verdict::first);
            CHECK(decision.fingerprint == plain.fingerprint);
        }
        CHECK(rig.dedup.check({.text = text, .tags = reordered}).verdict == Verdict::repeat);
        CHECK(rig.dedup.check({.text = text, .tags = std::span(tags).last(1), .tag_set = &prepared}).verdict ==
              Verdict::repeat);
    }
}

TEST_CASE("A handler may log, poll, flush and read the stats") {
    Deduplicator<Inline>* self = nullptr;
    std::vector<Verdict> verdicts;
    Deduplicator<Inline> dedup{{.batch_limit = 1}, [&](const Summary& summary) {
                                   verdicts.push_back(self->check(to_string(summary)).verdict);
                                   self->poll();
                                   self->flush();
                                   CHECK(self->stats().summaries == verdicts.size());
                               }};
    self = &dedup;
    for (int record = 0; record < 4; ++record) dedup.check("timeout");
    CHECK(verdicts == std::vector(3, Verdict::bypassed));
}

TEST_CASE("What a handler throws is counted, and the next summary still comes") {
    std::uint64_t reported = 0;
    Deduplicator<Inline> dedup{{.batch_limit = 2}, [&](const Summary& summary) {
                                   reported += summary.count;
                                   throw std::runtime_error("disk full");
                               }};
    for (int record = 0; record < 7; ++record) dedup.check("timeout");
    CHECK(reported == 6);
    CHECK(dedup.stats().handler_failures == 3);
}

TEST_CASE("A handler that blocks holds up no other thread") {
    std::atomic<int> handlers{0};
    std::atomic<bool> released{false};
    std::atomic<std::uint64_t> reported{0};
    Deduplicator<Inline> dedup{{}, [&](const Summary& summary) {
                                   if (handlers++ == 0) support::eventually([&] { return released.load(); });
                                   reported += summary.count;
                               }};
    dedup.check("timeout");
    dedup.check("timeout");
    std::thread blocked([&] { dedup.flush(); });
    CHECK(support::eventually([&] { return handlers == 1; }));

    CHECK(dedup.check("timeout").verdict == Verdict::repeat);
    CHECK(dedup.check("disk is full").verdict == Verdict::first);
    // Were each of these to wait for the handler, it would have given up long before the last.
    for (int record = 0; record < 1000; ++record) dedup.check({.text = "out of memory", .level = Level::fatal});
    dedup.flush();
    CHECK(reported == 1);
    released = true;
    blocked.join();
    CHECK(reported == 2);
}

TEST_CASE("flush waits for a summary that another thread has claimed") {
    std::atomic<bool> claimed{false};
    std::atomic<std::uint64_t> reported{0};
    Deduplicator<Inline> dedup{{}, [&](const Summary& summary) {
                                   claimed = true;
                                   std::this_thread::sleep_for(20ms);
                                   reported += summary.count;
                               }};
    dedup.check("timeout");
    dedup.check("timeout");
    std::thread other([&] { dedup.flush(); });
    support::eventually([&] { return claimed.load(); });
    dedup.flush();
    CHECK(reported == 1);
    other.join();
}

TEST_CASE("A poll ends, and closes no running storm, however slow the handler") {
    constexpr std::uint64_t storms = 40;
    const support::TestClock clock;
    std::function<void()> while_handling;
    Deduplicator<Inline> dedup{{.learn_slots = false}, [&](const Summary&) { while_handling(); }, {.clock = clock}};
    std::size_t opened = 0;
    const auto log_storms = [&] {
        for (std::uint64_t record = 0; record < 4 * storms; ++record) {
            const std::string text = support::word(record % storms) + std::string(500, '.');
            opened += dedup.check(text).verdict == Verdict::first ? 1U : 0U;
        }
    };
    const std::thread::id poller = std::this_thread::get_id();
    std::size_t handled = 0;
    while_handling = [&] {
        if (std::this_thread::get_id() != poller || ++handled > 10 * storms) return;
        clock.advance(500ms);
        std::thread(log_storms).join();
    };
    for (int step = 0; step < 2; ++step, clock.advance(1s)) log_storms();
    dedup.poll();

    CHECK(handled > 0);
    CHECK(handled <= 2 * storms);
    CHECK(opened == storms);
    while_handling = [] {};
    dedup.flush();
}

TEST_CASE("A storm's last summary waits for a poll, a later check or a ticker") {
    Rig<> rig;
    rig.offer("timeout");
    rig.offer("timeout");
    rig.clock.advance(2s - 1ns);
    rig.dedup.poll();
    rig.clock.advance(1ns);
    REQUIRE(rig.collector.total() == 0);

    SECTION("poll") { rig.dedup.poll(); }
    SECTION("check") { rig.offer("disk is full"); }
    SECTION("bypassed check") { rig.dedup.check({.text = "audit", .bypass = true}); }
    SECTION("ticker") {
        const Ticker ticker{rig.dedup, 1ms};
        support::eventually([&] { return rig.collector.total() == 1; });
    }
    CHECK(rig.collector.total() == 1);
}

TEST_CASE("One poll reports every group that is due") {
    Rig<> rig{{.learn_slots = false}};
    for (std::uint64_t record = 0; record < 2000; ++record) rig.offer(support::word(record / 2));
    rig.clock.advance(2s);
    rig.offer("starts a sweep and leaves it unfinished");
    CHECK(rig.collector.total() < 100);
    rig.dedup.poll();
    CHECK(rig.collector.total() == 1000);
}

TEST_CASE("A ticker stops without waiting out its period, and refuses a bad one") {
    Rig<> rig;
    {
        const Ticker ticker{rig.dedup, 24h};
    }
    CHECK_THROWS_AS((Ticker{rig.dedup, 0s}), std::invalid_argument);
}

}  // namespace promises_test
