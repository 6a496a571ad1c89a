// `configure`, `open_storms` and `reset`, on a deduplicator that is running.

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"
#ifndef _WIN32
#include "support/log_file.hpp"
#endif

namespace live_test {

using namespace stormfold;
using namespace rig;

Options timeless() { return {.window = 1h, .report_interval = 1h, .refresh_interval = {}, .backoff = {}}; }

template <class Value>
Options with(Value Options::* option, std::type_identity_t<Value> value, Options options = timeless()) {
    options.*option = std::move(value);
    return options;
}

/// How many of `count` records pass. Each has another number.
int passed_of(Rig<>& rig, int count, const std::string& fault = "refused", Level level = Level::error) {
    int passed = 0;
    for (int n = 0; n < count; ++n) {
        const std::string text = fault + " after " + std::to_string(100 + n % 900) + "ms";
        passed += rig.dedup.check({.text = text, .level = level}).should_log() ? 1 : 0;
    }
    return passed;
}

TEST_CASE("configure keeps counts and storms, and its times apply to a storm that is running") {
    Rig<> rig{timeless()};
    CHECK(passed_of(rig, 100) == 1);

    SECTION("a shorter interval") {
        rig.dedup.configure(with(&Options::report_interval, 1s));
        CHECK(rig.collector.summaries().empty());
        rig.clock.advance(1s);
        rig.dedup.poll();
        CHECK(rig.collector.total() == 99);
        CHECK(passed_of(rig, 10) == 0);
    }
    SECTION("a longer interval") {
        rig.dedup.configure(with(&Options::report_interval, 1s));
        rig.dedup.configure(timeless());
        rig.clock.advance(1min);
        rig.dedup.poll();
        CHECK((passed_of(rig, 10) == 0 && rig.collector.total() == 0));
    }
    SECTION("a shorter window") {
        rig.dedup.configure(with(&Options::window, 1s));
        rig.clock.advance(1s);
        rig.dedup.poll();
        CHECK((rig.collector.total() == 99 && passed_of(rig, 10) == 1));
    }
    SECTION("a refresh") {
        rig.dedup.configure(with(&Options::refresh_interval, 1s));
        rig.clock.advance(1s);
        CHECK(passed_of(rig, 10) == 1);
    }
    SECTION("a batch limit") {
        rig.dedup.configure(with(&Options::batch_limit, 120));
        CHECK((passed_of(rig, 30) == 0 && rig.collector.total() == 120));
    }
}

TEST_CASE("configure changes what passes") {
    Rig<> rig{timeless()};
    CHECK(passed_of(rig, 50) + passed_of(rig, 50, "refused", Level::info) == 51);
    rig.dedup.configure(with(&Options::min_level, Level::trace));
    CHECK(passed_of(rig, 10, "refused", Level::info) == 0);
    rig.dedup.configure(with(&Options::min_level, Level::fatal));
    CHECK(passed_of(rig, 10) == 10);
    rig.dedup.configure(with(&Options::always_pass, Level::error));
    CHECK(passed_of(rig, 10) == 10);
    rig.dedup.configure(with(&Options::dry_run, true));
    CHECK(passed_of(rig, 10) == 10);
    rig.dedup.configure(with(&Options::pass_first, 3));
    CHECK((passed_of(rig, 10) == 0 && passed_of(rig, 10, "disk is full") == 3));
}

TEST_CASE("configure changes what folds together") {
    const auto folds = [](const Options& options, const auto& record) {
        Rig<> rig{timeless()};
        rig.dedup.configure(options);
        for (std::uint64_t n = 0; n < 60; ++n) rig.offer(record(n));
        return rig.dedup.stats().suppressed > 20;
    };
    const auto user = [](std::uint64_t n) { return "login failed for user " + support::word(n + 20); };
    CHECK((folds(timeless(), user) && !folds(with(&Options::learn_slots, false), user)));

    const auto link = [](const Options& options, const std::string& one, const std::string& other) {
        Rig<> rig{timeless()};
        rig.dedup.configure(options);
        rig.offer(one);
        return rig.dedup.check(other).link;
    };
    CHECK(link(timeless(), library_trace("run"), library_trace("start")) == Link::similarity);
    CHECK(link(with(&Options::similarity, 1.0), library_trace("run"), library_trace("start")) != Link::similarity);
    CHECK(link(timeless(), java_trace("load", "show"), java_trace("load", "pay")) == Link::signature);
    CHECK(link(with(&Options::library_prefixes, {"com.acme.data"}), java_trace("load", "show"),
               java_trace("load", "pay")) != Link::signature);
}

TEST_CASE("a secret that configure adds leaves the storm that is running") {
    Rig<> rig{timeless()};
    const auto storm = [&] {
        for (int n = 0; n < 300; ++n) {
            rig.offer("door " + std::to_string(n + 100) + " jammed, doorcode=sesame" + (n % 2 == 0 ? "one" : "two"));
            rig.offer("gate jammed, doorcode=sesame " + std::to_string(n + 100) + "ms");
        }
    };
    const auto shown = [&] {
        std::string text;
        for (const Summary& summary : rig.dedup.open_storms()) text += to_json(summary) + to_string(summary);
        return text;
    };
    storm();
    CHECK(shown().find("sesame") != std::string::npos);
    rig.dedup.configure(with(&Options::secret_keys, {"doorcode"}));
    CHECK_FALSE(shown().find("sesame") != std::string::npos);
    storm();
    CHECK_FALSE(shown().find("sesame") != std::string::npos);
    CHECK(shown().find("100ms..399ms") != std::string::npos);
    rig.dedup.flush();
    CHECK(rig.collector.total() + rig.dedup.stats().passed == 1200);
}

TEST_CASE("a secret that configure adds names no variant that was on its way meanwhile") {
    for (std::uint64_t round = 0; round < 200; ++round) {
        Rig<> rig{timeless()};
        std::atomic<std::uint64_t> offered{0};
        support::on_threads(2, [&](std::size_t thread) {
            for (; thread == 0 && offered < 60; ++offered)
                rig.offer("gate jammed for user " + support::word(offered) + ", doorcode=sesame" +
                          support::word(offered));
            while (offered < 20 + round % 30) std::this_thread::yield();
            if (thread == 1) rig.dedup.configure(with(&Options::secret_keys, {"doorcode"}));
        });
        for (const Summary& summary : rig.dedup.open_storms()) {
            for (const Variant& variant : summary.variants)
                REQUIRE(variant.difference.find("sesame") == std::string::npos);
        }
    }
}

TEST_CASE("a secret that configure adds no longer names the field after it") {
    Rig<> rig{timeless()};
    const auto text_of = [](int took) { return "gate jammed, doorcode=sesame " + std::to_string(took) + "ms"; };
    for (int n = 0; n < 300; ++n) rig.offer(text_of(n + 100));
    const std::string routine = text_of(150);
    CHECK(rig.dedup.inspect({.text = routine}).value().fields.at(0).name == "sesame");
    rig.dedup.configure(with(&Options::secret_keys, {"doorcode"}));
    CHECK(rig.dedup.inspect({.text = routine}).value().fields.at(0).name == "doorcode");
    const auto decision = rig.dedup.check(text_of(90'000'000));
    REQUIRE(decision.verdict == Verdict::novel);
    CHECK(decision.novelty.place() == "doorcode");
}

TEST_CASE("configure turns values off and on") {
    Rig<> rig{timeless()};
    passed_of(rig, 100);
    rig.dedup.configure(with(&Options::report_values, false));
    passed_of(rig, 100);
    CHECK(rig.dedup.open_storms().at(0).values.empty());
    rig.dedup.configure(timeless());
    passed_of(rig, 100);
    const Summary storm = rig.dedup.open_storms().at(0);
    CHECK((storm.count == 299 && storm.uncovered == 199 && storm.values.at(0).count == 100));
}

TEST_CASE("a bad option changes nothing, and says why") {
    Rig<> rig{timeless()};
    const auto refusal = [&](const Options& options) -> std::string {
        try {
            rig.dedup.configure(with(&Options::dry_run, true, options));
        } catch (const std::invalid_argument& error) {
            return error.what();
        }
        return {};
    };
    CHECK(refusal(with(&Options::window, 0s)).starts_with("stormfold: window must"));
    CHECK(refusal(with(&Options::capacity, 64)).starts_with("stormfold: capacity and spill must"));
    CHECK(passed_of(rig, 10) == 1);
}

#ifndef _WIN32
TEST_CASE("a forked child starts with the options that were configured", "[fork]") {
    Rig<> rig{timeless()};
    rig.dedup.configure(with(&Options::pass_first, 3));
    const bool configures = GENERATE(false, true);
    CHECK(in_child([&] {
              if (configures) rig.dedup.configure(with(&Options::pass_first, 5));
              _exit(passed_of(rig, 10) == (configures ? 5 : 3) ? 0 : 1);
          }) == 0);
}
#endif

TEST_CASE("open_storms lists what is being folded, and changes no summary") {
    Rig<> rig{timeless()};
    passed_of(rig, 20, "disk is full", Level::warn);
    passed_of(rig, 50);
    passed_of(rig, 1, "link is down");
    const std::vector<Summary> storms = rig.dedup.open_storms();
    REQUIRE(storms.size() == 2);
    CHECK((storms[0].storm_total == 49 && storms[0].sample == "refused after <NUM>"));
    CHECK((storms[0].values.at(0).greatest == "149ms" && storms[0].uncovered == 0));
    CHECK((storms[1].count == 19 && storms[1].level == Level::warn));

    const Stats stats = rig.dedup.stats();
    CHECK((stats.open_storms == 2 && stats.summaries == 0 && rig.collector.summaries().empty()));
    CHECK(stats.passed_by_level == ByLevel{0, 0, 0, 1, 2, 0});
    CHECK(stats.suppressed_by_level == ByLevel{0, 0, 0, 19, 49, 0});

    rig.dedup.flush();
    const Summary written = rig.collector.summaries().at(1);
    CHECK((written.count == 49 && written.uncovered == 0 && written.values.at(0).count == 49));
    CHECK((rig.dedup.open_storms().at(0).count == 0 && rig.dedup.open_storms().at(0).storm_total == 49));
    rig.clock.advance(1h);
    CHECK((rig.dedup.open_storms().empty() && rig.dedup.stats().open_storms == 0));
}

TEST_CASE("open_storms and reset reach every group of a large table") {
    Rig<> rig{with(&Options::learn_slots, false)};
    for (std::uint64_t n = 0; n < 300; ++n) passed_of(rig, 3, support::word(n));
    CHECK(rig.dedup.open_storms().size() == 300);
    rig.dedup.reset();
    CHECK((rig.collector.total() == 600 && rig.dedup.open_storms().empty() && rig.dedup.stats().evictions == 0));
}

TEST_CASE("after reset each fault shows again, as it did the first time") {
    Rig<> rig{timeless()};
    const auto verdicts = [&] {
        std::vector<Verdict> all;
        for (std::uint64_t n = 0; n < 40; ++n) {
            all.push_back(rig.offer("login failed for user " + support::word(n + 20)));
            all.push_back(rig.offer(java_trace("load", n % 2 == 0 ? "show" : "pay")));
        }
        rig.dedup.reset();
        return all;
    };
    const std::vector<Verdict> first = verdicts();
    CHECK(rig.collector.total() + rig.dedup.stats().passed == 80);
    CHECK(verdicts() == first);
    for (const Summary& summary : rig.collector.summaries()) CHECK_FALSE(summary.storm_ended);
}

TEST_CASE("counts stay exact while other threads configure, list and reset") {
    constexpr std::uint64_t loggers = 3;
    Rig<OnWorker> rig;
    std::atomic<std::uint64_t> offered{0};
    std::atomic<std::uint64_t> passed{0};
    std::atomic<int> controlling{4};
    std::atomic<bool> is_sound{true};

    const auto log = [&](std::uint64_t n) {
        const std::string text =
            n % 5 == 0 ? java_trace("load", support::word(n % 7))
                       : "user " + support::word(n % 40) + " refused after " + std::to_string(n % 999) + "ms";
        const Decision decision = rig.dedup.check({.text = text, .level = n % 3 == 0 ? Level::warn : Level::error});
        passed += decision.is_folded() ? 0U : 1U;
        ++offered;
        rig.clock.advance(1ms);
    };
    const auto control = [&](std::size_t role, std::uint64_t round) {
        if (role == 0 && round % 8 == 0) rig.dedup.reset();
        if (role == 1) {
            for (const Summary& storm : rig.dedup.open_storms()) {
                if (storm.count > storm.storm_total || storm.uncovered > storm.count) is_sound = false;
            }
            if (rig.dedup.stats().records > offered + loggers) is_sound = false;
        }
        if (role < 2) return;
        const auto has = [&](unsigned bit) { return (((round * role) >> bit) & 1U) != 0; };
        Options options{.window = has(0) ? 20ms : 5s, .batch_limit = has(1) ? 7U : 0U, .dry_run = has(2)};
        if (has(3)) options.secret_keys = options.library_prefixes = {"user"};
        if (has(4)) options.min_level = Level::error;
        options.similarity = options.worker_budget = has(1) ? 0.5 : 0.9;
        options.report_values = !has(2);
        options.learn_slots = !has(5);
        rig.dedup.configure(options);
    };
    support::on_threads(loggers + 4, [&](std::size_t thread) {
        if (thread >= 4) {
            for (std::uint64_t n = thread; controlling != 0; ++n) log(n);
            return;
        }
        for (std::uint64_t round = 0; round < 200; ++round) {
            while (offered < 60 * round) std::this_thread::yield();
            control(thread, round);
        }
        --controlling;
    });
    rig.dedup.flush();
    const Stats stats = rig.dedup.stats();
    CHECK(is_sound);
    CHECK(rig.collector.total() + passed == offered);
    CHECK((stats.passed == passed && stats.records == offered && stats.suppressed > 0));
}

}  // namespace live_test
