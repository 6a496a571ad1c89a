#include <stormfold/detail/window/table.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace table_test {

using namespace stormfold;
using namespace stormfold::detail;
using std::chrono::nanoseconds;

/// The table, driven as the deduplicator drives it, with fingerprints in place of text.
struct Driver {
    explicit Driver(const Options& options) : settings(parts, without_values(options)) {}

    static Options without_values(Options options) {
        options.report_values = false;
        return options;
    }

    Verdict offer(std::uint64_t fingerprint, Ticks now, std::uint64_t fault = 0) {
        latest = now;
        const Record record{.text = text, .level = Level::trace, .fingerprint = fingerprint};
        Decision decision{Verdict::untracked, fingerprint};
        Arrival arrival{{record, now, decision}, row};
        if (table.hit(arrival, arrival.key())) return Verdict::repeat;
        row.start(*example);
        arrival.example = example;
        arrival.alias = fault == 0 ? 0 : alias_key(fault, 0);
        Reports reports{outbox};
        static_cast<void>(table.lock()->place(arrival, reports));
        return decision.verdict;
    }

    void poll(Ticks now) {
        latest = now;
        while (table.is_due(now)) table.sweep(brief_wait, outbox);
    }

    void flush() {
        table.walk(brief_wait, outbox,
                   [](Groups& groups, Group& group, Ticks now, Reports& out) { groups.flush(group, now, false, out); });
    }

    struct Policy : DefaultPolicy {
        struct Clock {
            const Ticks* ticks = nullptr;
            [[nodiscard]] Time now() const { return to_time(*ticks); }
        };
    };

    Ticks latest = 0;
    std::string text = std::string(8000, ' ');  // Longer than any summary.
    PartsOf<Policy> parts{{.clock = {&latest}}};
    Settings settings;
    Workspaces workspaces;
    fields::Row row{settings.secrets};
    std::shared_ptr<const fields::Example> example = std::make_shared<fields::Example>(fields::Tokens{}, std::nullopt);
    Templates templates{settings, workspaces};
    WindowTable table{settings, templates};
    std::vector<Summary> summaries;
    Outbox outbox{[this](Report& report) { summaries.push_back(std::move(report.summary)); }};
};

/// The rules as the manual gives them without `backoff`, with no capacity and no thought for speed.
class Model {
public:
    explicit Model(Options options) : options_(std::move(options)) {}

    Verdict offer(std::uint64_t fingerprint, Ticks now) {
        tend(fingerprint, now);
        const auto [entry, opened] = open_.try_emplace(fingerprint);
        Storm& storm = entry->second;
        storm.last_seen = now;
        if (opened) {
            storm.interval_start = storm.last_passed = now;
            storm.allowance = options_.pass_first - 1;
            return Verdict::first;
        }
        if (storm.allowance > 0) {
            --storm.allowance;
            storm.last_passed = now;
            return Verdict::allowed;
        }
        if (options_.refresh_interval.count() != 0 && now - storm.last_passed >= options_.refresh_interval.count()) {
            storm.last_passed = now;
            return Verdict::refresh;
        }
        storm.suppressed.push_back(now);
        if (storm.suppressed.size() == options_.batch_limit) report(fingerprint, storm);
        return Verdict::repeat;
    }

    void poll(Ticks now) {
        for (const auto& [fingerprint, storm] : std::map(open_)) tend(fingerprint, now);
    }

    void flush() {
        for (auto& [fingerprint, storm] : open_) report(fingerprint, storm);
    }

    /// Count, first time and last time of each summary, by fingerprint.
    using Summaries = std::map<std::uint64_t, std::vector<std::tuple<std::uint64_t, Ticks, Ticks>>>;
    Summaries summaries;

private:
    struct Storm {
        Ticks last_seen = 0;
        Ticks last_passed = 0;
        Ticks interval_start = 0;
        std::uint64_t allowance = 0;
        std::vector<Ticks> suppressed;
    };

    void tend(std::uint64_t fingerprint, Ticks now) {
        const auto entry = open_.find(fingerprint);
        if (entry == open_.end()) return;
        Storm& storm = entry->second;
        if (now - storm.last_seen >= options_.window.count()) {
            report(fingerprint, storm);
            open_.erase(entry);
        } else if (now - storm.interval_start >= options_.report_interval.count()) {
            report(fingerprint, storm);
            storm.interval_start = now;
        }
    }

    void report(std::uint64_t fingerprint, Storm& storm) {
        if (storm.suppressed.empty()) return;
        summaries[fingerprint].emplace_back(storm.suppressed.size(), storm.suppressed.front(), storm.suppressed.back());
        storm.suppressed.clear();
    }

    Options options_;
    std::map<std::uint64_t, Storm> open_;
};

TEST_CASE("The table agrees with a slow, obvious model") {
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937_64 random(seed);
        const auto below = [&](std::uint64_t bound) { return random() % bound; };
        const Options options{.window = nanoseconds(1 + below(200)),
                              .report_interval = nanoseconds(1 + below(200)),
                              .batch_limit = below(2) * below(9),
                              .capacity = 1024,
                              .pass_first = 1 + (below(2) * below(4)),
                              .refresh_interval = nanoseconds(below(2) * below(900)),
                              .backoff = {},
                              .closing_notice = false};
        Driver driver(options);
        Model model(options);
        Ticks now = (static_cast<Ticks>(below(3)) - 1) * 500;
        const std::uint64_t distinct = 1 + below(20);
        std::size_t disagreements = 0;
        for (int step = 0; step < 2000; ++step) {
            now += static_cast<Ticks>(below(50) == 0 ? below(300) : below(4));
            const std::uint64_t action = below(100);
            if (action < 5) {
                driver.poll(now);
                model.poll(now);
            } else if (action == 5) {
                driver.flush();
                model.flush();
            } else {
                const std::uint64_t fingerprint = below(1 + below(distinct));
                disagreements += driver.offer(fingerprint, now) != model.offer(fingerprint, now) ? 1U : 0U;
            }
        }
        driver.flush();
        model.flush();

        Model::Summaries actual;
        for (const Summary& summary : driver.summaries) {
            actual[summary.fingerprint].emplace_back(summary.count, to_ticks(summary.first), to_ticks(summary.last));
        }
        CAPTURE(seed);
        REQUIRE(disagreements == 0);
        REQUIRE((actual == model.summaries));
    }
}

TEST_CASE("Every count stays with its fault through evictions, merges and a clock that wanders", "[long]") {
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937_64 random(seed);
        const auto below = [&](std::uint64_t bound) { return random() % bound; };
        Driver driver({.window = nanoseconds(100),
                       .report_interval = nanoseconds(1 + below(200)),
                       .batch_limit = below(2) * below(9),
                       .capacity = static_cast<std::size_t>(1 + below(1 + below(300)))});
        // Fingerprint f belongs to identity f % 16 + 1, and identities that are equal modulo 8 are one fault.
        const auto identity = [](std::uint64_t fingerprint) { return (fingerprint % 16) + 1; };
        std::map<std::uint64_t, std::uint64_t> unreported;
        Ticks now = 0;
        for (int step = 0; step < 3000; ++step) {
            now += static_cast<Ticks>(below(200) == 0 ? below(600) : 300 + below(2)) - 300;
            const std::uint64_t fingerprint = below(1 + below(3000));
            const Verdict verdict = driver.offer(fingerprint, now, identity(fingerprint));
            unreported[fingerprint % 8] += Decision{verdict}.should_log() ? 0U : 1U;
            if (below(50) == 0) driver.poll(now);
            if (below(50) == 0) {
                REQUIRE(driver.table.try_merge(alias_key(identity(fingerprint), 0),
                                               alias_key(identity(fingerprint + 8), 0)));
            }
        }
        driver.flush();

        bool balanced = true;
        for (const Summary& summary : driver.summaries) {
            unreported[summary.fingerprint % 8] -= summary.count;
            std::uint64_t named = 0;
            for (const Variant& variant : summary.variants) {
                named += variant.count;
                balanced = balanced && variant.fingerprint % 8 == summary.fingerprint % 8;
            }
            balanced = balanced && named + summary.unattributed == summary.count && summary.variants.size() <= 64;
        }
        CAPTURE(seed);
        REQUIRE(balanced);
        for (const auto& [fault, count] : unreported) REQUIRE(count == 0);
    }
}

TEST_CASE("An evicted bucket reports its count first") {
    Driver driver({.capacity = 1});
    for (int repeat = 0; repeat < 4; ++repeat) driver.offer(1, 0);
    REQUIRE(driver.summaries.empty());

    CHECK(driver.offer(2, 0) == Verdict::first);
    REQUIRE(driver.summaries.size() == 1);
    CHECK(driver.summaries[0].fingerprint == 1);
    CHECK(driver.summaries[0].count == 3);
}

TEST_CASE("An evicted variant leaves its count to its group, and the last one reports") {
    Driver driver({.capacity = 2});
    driver.offer(1, 0, 1);
    driver.offer(2, 1, 1);
    driver.offer(1, 2, 1);
    driver.offer(3, 3);
    driver.offer(3, 3);
    CHECK(driver.summaries.empty());

    driver.offer(4, 4);
    REQUIRE(driver.summaries.size() == 1);
    CHECK(driver.summaries[0].count == 2);
    CHECK(driver.summaries[0].unattributed == 1);
}

TEST_CASE("Records that come round in turn mostly fold, even in a table that is nearly full") {
    Driver driver({.capacity = 1024});
    std::size_t passed = 0;
    for (std::uint64_t record = 0; record < 90'000; ++record) {
        passed += driver.offer(record % 900, 0) == Verdict::first ? 1U : 0U;
    }
    CHECK(passed < 9000);
}

TEST_CASE("A frequent variant gets its name once the one-offs that fill its group have been idle for a window") {
    Driver driver({.window = nanoseconds(100), .report_interval = nanoseconds(100)});
    for (std::uint64_t one_off = 100; one_off < 200; ++one_off) driver.offer(one_off, 0, 1);
    for (Ticks now = 1; now < 200; ++now) driver.offer(7, now, 1);
    driver.flush();
    REQUIRE(driver.summaries.size() == 2);
    CHECK(driver.summaries[1].variants.at(0).fingerprint == 7);
    CHECK(driver.summaries[1].variants.at(0).count == 100);
}

TEST_CASE("A flood of one-off records does not push out a running storm") {
    Driver driver({.capacity = 64});
    for (std::uint64_t storm = 0; storm < 8; ++storm) {
        driver.offer(storm, 0);
        driver.offer(storm, 0);
    }
    for (std::uint64_t one_off = 100; one_off < 20'000; ++one_off) driver.offer(one_off, 1);

    for (std::uint64_t storm = 0; storm < 8; ++storm) CHECK(driver.offer(storm, 2) == Verdict::repeat);
    CHECK(driver.summaries.empty());
}

TEST_CASE("A group with a new fingerprint in every record names 64 and leaves the table alone") {
    Driver driver({.capacity = 1024});
    driver.offer(7, 0);
    std::size_t passed = 0;
    for (std::uint64_t fingerprint = 100; fingerprint < 20'100; ++fingerprint) {
        passed += driver.offer(fingerprint, 1, 1) == Verdict::variant ? 0U : 1U;
    }
    CHECK(passed == 1);
    CHECK(driver.offer(7, 2) == Verdict::repeat);

    driver.flush();
    REQUIRE(driver.summaries.size() == 2);
    const Summary& storm = driver.summaries[1];
    CHECK(storm.count == 19'999);
    CHECK(storm.variants.size() == 64);
    CHECK(storm.unattributed == 19'999 - 63);
}

TEST_CASE("A count too large for a cell moves to 64 bits", "[long]") {
    Driver driver({});
    const std::uint64_t repeats = Buckets::max_count + 10;
    for (std::uint64_t record = 0; record <= repeats; ++record) driver.offer(1, 0);
    driver.flush();
    REQUIRE(driver.summaries.size() == 1);
    CHECK(driver.summaries[0].count == repeats);
}

TEST_CASE("A merge waits for a walk to end") {
    Driver driver({});
    driver.offer(1, 0, 1);
    driver.offer(2, 0, 2);
    driver.offer(2, 0, 2);
    bool has_merged = true;
    driver.outbox.deliver = [&](Report& /*report*/) {
        has_merged = driver.table.try_merge(alias_key(2, 0), alias_key(1, 0));
    };
    driver.flush();
    CHECK_FALSE(has_merged);
    CHECK(driver.table.try_merge(alias_key(2, 0), alias_key(1, 0)));
    const Record record;
    Decision decision;
    Hashed hashed{record, 0, decision};
    CHECK(driver.table.hit(hashed, record_key(2, 0)));
    CHECK(decision.group == 1);
}

}  // namespace table_test
