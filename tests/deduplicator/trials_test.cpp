// Faults that users of other de-duplicators have met.
#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"
#include "support/eventually.hpp"

namespace trials_test {

using namespace stormfold;
using namespace rig;

TEST_CASE("A record that arrives as its window closes is counted or passed, once") {
    Rig<> rig{{.window = 1us}};
    std::atomic<std::uint64_t> passed{0};
    constexpr std::uint64_t records = 100'000;
    support::on_threads(3, [&](std::size_t thread) {
        for (std::uint64_t step = 0; step < records / 2; ++step) {
            if (thread == 0) {
                rig.dedup.poll();
            } else {
                rig.clock.advance(step % 2 == 0 ? 999ns : 1000ns);
                passed += rig.dedup.check("timeout").should_log() ? 1U : 0U;
            }
        }
    });
    rig.dedup.flush();
    CHECK(passed + rig.collector.total() == records);
}

TEST_CASE("A clock may start at zero, below it or near its end") {
    constexpr auto end = std::chrono::nanoseconds::max();
    for (const std::chrono::nanoseconds start : {0ns, -1ns, -end, end - 10s}) {
        Rig<> rig;
        rig.clock.advance(start);
        CHECK(rig.offer("timeout") == Verdict::first);
        CHECK(rig.offer("timeout") == Verdict::repeat);
        rig.clock.advance(2s);
        rig.dedup.poll();
        CHECK(rig.collector.total() == 1);
    }
}

TEST_CASE("A clock that jumps either way closes the window, and folding goes on") {
    for (const auto jump : {24h, -24h}) {
        Rig<> rig;
        for (const char* text : {"timeout", "timeout", "disk is full", "disk is full"}) rig.offer(text);
        rig.clock.advance(jump);
        CHECK(rig.offer("timeout") == Verdict::first);
        CHECK(rig.offer("timeout") == Verdict::repeat);
        rig.clock.advance(2s);
        rig.dedup.poll();
        CHECK(rig.collector.total() == 3);
    }
}

TEST_CASE("Times out of order fold, and one wild time does not silence a record for good") {
    Rig<> rig;
    const auto at = [&](std::chrono::nanoseconds time) {
        return rig.dedup.check({.text = "timeout", .time = Time(time)}).verdict;
    };
    CHECK(at(1000ms) == Verdict::first);
    for (const auto time : {900ms, 1200ms, 100ms}) CHECK(at(time) == Verdict::repeat);
    CHECK(at(std::chrono::nanoseconds::max()) == Verdict::first);
    CHECK(at(1300ms) == Verdict::first);
    CHECK(at(1301ms) == Verdict::repeat);
    CHECK(at(9s) == Verdict::first);
    CHECK(rig.collector.total() == 4);
    for (const Summary& summary : rig.collector.summaries()) CHECK(summary.first <= summary.last);
}

TEST_CASE("Records from a backed-up queue fold, whatever else is logged or polled") {
    Rig<> rig;
    std::size_t passed = 0;
    for (int step = 0; step < 1000; ++step, rig.clock.advance(10ms)) {
        passed += rig.dedup.check({.text = "timeout", .time = rig.clock.now() - 3s}).should_log() ? 1U : 0U;
        rig.dedup.check({.text = "audit", .bypass = true});
        rig.dedup.poll();
    }
    CHECK(passed == 1);
    rig.clock.advance(2s);
    rig.dedup.poll();
    CHECK(rig.collector.total() == 999);
    CHECK(rig.collector.summaries().size() == 5);
}

TEST_CASE("Lines of numbers only, and empty ones, fold and add up") {
    Rig<> rig;
    std::uint64_t passed = 0;
    for (std::uint64_t number = 0; number < 1000; ++number) {
        passed += rig.dedup.check(std::to_string(number * number * 7919)).should_log() ? 1U : 0U;
        passed += rig.dedup.check(std::string_view{}).should_log() ? 1U : 0U;
    }
    rig.dedup.flush();
    CHECK(passed == 2);
    CHECK(rig.collector.total() == 1998);
}

/// Takes every record for the same one, so that billions fit in a minute.
struct Blind : Masker {
    static std::uint64_t fingerprint(std::string_view /*text*/, const auto& /*hasher*/) noexcept { return 1; }
};

struct BlindPolicy : Inline {
    using Normalizer = Blind;
};

// One thread, so that all of it lands on one counter. It runs only by name: test-deduplicator '[billions]'.
TEST_CASE("A count passes 32 bits", "[.billions][long]") {
    constexpr std::uint64_t repeats = (std::uint64_t{1} << 32U) + 7;
    support::Collector collector;
    Deduplicator<BlindPolicy> dedup{{}, collector.handler()};
    for (std::uint64_t record = 0; record <= repeats; ++record) dedup.check("timeout");
    dedup.flush();
    CHECK(collector.total() == repeats);
    CHECK(dedup.stats().suppressed == repeats);
    CHECK(dedup.stats().records == repeats + 1);
}

TEST_CASE("A count past 32 bits is written whole") {
    const Summary summary{.count = 9'000'000'001, .variants = {{.fingerprint = 1, .count = 4'300'000'000}}};
    CHECK(to_string(summary).find(" count=9000000001 ") != std::string::npos);
    CHECK(to_json(summary).find(":4300000000,") != std::string::npos);
    CHECK(to_json(summary).find(":9000000001,") != std::string::npos);
    CHECK(to_prometheus(Stats{.records = 9'000'000'001}).find(" 9000000001\n") != std::string::npos);
}

#ifndef _WIN32

/// Runs `child` in a forked process that must end by itself, and gives what it returned.
template <class Child>
bool holds_in_child(const Child& child) {
    const pid_t pid = fork();
    if (pid == 0) {
        alarm(60);
        _exit(child() ? 0 : 1);
    }
    int status = -1;
    waitpid(pid, &status, 0);
    return status == 0;
}

// ThreadSanitizer does not support starting a thread after a fork among threads, so its run leaves out [fork].
TEST_CASE("A forked child neither hangs nor repeats the parent's counts", "[fork]") {
    std::atomic<std::uint64_t> reported{0};
    const support::TestClock clock;
    std::optional<Deduplicator<OnWorker>> dedup;
    dedup.emplace(
        Options{}, [&](const Summary& summary) { reported += summary.count; }, Components<OnWorker>{.clock = clock});
    std::optional<Ticker> ticker;
    ticker.emplace(*dedup, 1ms);

    std::atomic<bool> stop{false};
    std::uint64_t suppressed = 0;
    std::thread busy([&] {
        for (std::uint64_t record = 0; !stop; ++record) {
            suppressed += dedup->check(java_trace(support::word(record % 5000), "get")).should_log() ? 0U : 1U;
            suppressed += dedup->check("timeout").should_log() ? 0U : 1U;
        }
    });
    support::eventually([&] { return dedup->stats().suppressed > 0; });

    for (int round = 0; round < 20; ++round) {
        const bool held = holds_in_child([&] {
            reported = 0;
            const bool logs = round % 2 == 0;
            if (logs) {
                for (int record = 0; record < 4; ++record) dedup->check(java_trace("load", "get"));
                if (!support::eventually([&] { return dedup->stats().queued == 0; })) return false;
                clock.advance(2s);
                ticker->resume();
                if (!support::eventually([&] { return reported == 3; })) return false;
            }
            ticker.reset();
            dedup.reset();
            return reported == (logs ? 3 : 0);
        });
        CHECK(held);
    }
    stop = true;
    busy.join();
    ticker.reset();
    dedup.reset();
    CHECK(reported == suppressed);
}

TEST_CASE("Logging works during static destruction", "[fork]") {
    const bool held = holds_in_child([]() -> bool {
        static std::uint64_t reported = 0;
        struct Verdict {
            ~Verdict() { _exit(reported == 9 ? 0 : 1); }
        };
        static const Verdict last_to_go;
        static Deduplicator<Inline> dedup{{}, [](const Summary& summary) { reported += summary.count; }};
        struct Talkative {
            ~Talkative() {
                for (std::uint64_t record = 0; record < 5; ++record)
                    dedup.check(java_trace("load", support::word(record)));
                for (int record = 0; record < 5; ++record) dedup.check("shutting down");
            }
        };
        static const Talkative first_to_go;
        dedup.check("shutting down");
        std::exit(1);
    });
    CHECK(held);
}

// Stops the thread that it interrupts, wherever it is, as a scheduler might.
std::atomic<bool> frozen{false};
std::atomic<bool> thaw{false};
extern "C" void freeze(int /*signal*/) {
    frozen = true;
    while (!thaw) usleep(100);
    frozen = false;
}

TEST_CASE("A thread stopped in mid-update stalls no other and loses nothing") {
    std::atomic<std::uint64_t> reported{0};
    Deduplicator<Inline> dedup{{.capacity = 32, .learn_slots = false},
                               [&](const Summary& summary) { reported += summary.count; }};
    std::atomic<std::uint64_t> suppressed{0};
    const auto offer = [&](std::uint64_t fault) {
        suppressed += dedup.check(support::word(fault)).should_log() ? 0U : 1U;
    };

    std::atomic<bool> stop{false};
    std::atomic<std::uint64_t> progress{0};
    std::thread victim([&] {
        while (!stop) offer(progress++ / 3);
    });
    const auto previous = std::signal(SIGUSR1, freeze);
    // Until it has been caught holding the lock a few times: records then go untracked.
    int caught = 0;
    for (int round = 0; round < 5000 && caught < 5; ++round) {
        const std::uint64_t untracked = dedup.stats().untracked;
        // On a busy machine it might not have run since the last round, and would be stopped at the same spot for ever.
        support::eventually([&, before = progress.load()] { return progress > before + 10; });
        thaw = false;
        pthread_kill(victim.native_handle(), SIGUSR1);
        support::eventually([&] { return frozen.load(); });
        for (std::uint64_t record = 0; record < 40; ++record) offer(record / 2);
        dedup.poll();
        thaw = true;
        support::eventually([&] { return !frozen; });
        caught += dedup.stats().untracked >= untracked + 10 ? 1 : 0;
    }
    stop = true;
    victim.join();
    std::signal(SIGUSR1, previous);

    dedup.flush();
    CHECK(caught == 5);
    CHECK(reported == suppressed);
}

#endif

}  // namespace trials_test
