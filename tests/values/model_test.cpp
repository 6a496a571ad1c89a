// Compares the values in summaries with a slow model that keeps every suppressed record.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"
#include "values/places.hpp"

namespace model_test {

using namespace stormfold;
using namespace rig;

constexpr std::array<std::string_view, 12> faults{"read", "write", "sync",  "open",  "close", "seek",
                                                  "lock", "scan",  "merge", "split", "load",  "store"};

struct Logged {
    std::size_t fault = 0;
    std::string shard;
    std::uint64_t milliseconds = 0;
    Time time;

    /// Each fault has shards and durations of its own, so a value in the wrong summary cannot go unnoticed.
    static Logged draw(std::mt19937_64& random, Time time) {
        const std::size_t fault = random() % (1 + (random() % faults.size()));
        return {fault, std::to_string((100 * fault) + (random() % 7)), (10'000 * fault) + 1 + (random() % 3000), time};
    }

    [[nodiscard]] std::string took() const {
        if (milliseconds % 2 == 0) return std::to_string(milliseconds) + "ms";
        return std::to_string(milliseconds / 1000) + '.' + std::to_string(1000 + (milliseconds % 1000)).substr(1) + 's';
    }
    [[nodiscard]] std::string text() const {
        return std::string(faults[fault]) + " failed on shard " + shard + ", took " + took();
    }
};

/// What is known of some records of one fault.
struct Facts {
    struct Shard {
        std::uint64_t count = 0;
        Time first = Time::max();
        Time last = Time::min();
        bool operator==(const Shard&) const = default;
    };

    std::uint64_t count = 0;
    std::map<std::string, Shard> shards;
    std::pair<double, std::string> least{std::numeric_limits<double>::max(), ""};
    std::pair<double, std::string> greatest{0, ""};

    bool operator==(const Facts&) const = default;

    void add(const Logged& record) {
        ++count;
        add_shard(record.shard, {1, record.time, record.time});
        add_duration(record.took());
    }

    void add(const Summary& summary) {
        count += summary.count;
        if (summary.values.empty()) return;
        for (const ValueCount& value : place_named(summary, "shard").frequent)
            add_shard(value.value, {value.count, value.first, value.last});
        add_duration(place_named(summary, "took").least);
        add_duration(place_named(summary, "took").greatest);
    }

    [[nodiscard]] std::uint64_t listed() const {
        std::uint64_t sum = 0;
        for (const auto& [name, shard] : shards) sum += shard.count;
        return sum;
    }

    /// Whether it says nothing that `whole` does not bear out.
    [[nodiscard]] bool is_part_of(const Facts& whole) const {
        return least >= whole.least && greatest <= whole.greatest &&
               std::all_of(shards.begin(), shards.end(), [&](const auto& entry) {
                   const auto all = whole.shards.find(entry.first);
                   return all != whole.shards.end() && entry.second.count <= all->second.count &&
                          entry.second.first >= all->second.first && entry.second.last <= all->second.last;
               });
    }

private:
    void add_shard(const std::string& name, const Shard& more) {
        Shard& shard = shards[name];
        shard = {shard.count + more.count, std::min(shard.first, more.first), std::max(shard.last, more.last)};
    }

    void add_duration(const std::string& text) {
        const std::pair duration{std::stod(text) * (text.ends_with("ms") ? 1 : 1000), text};
        least = std::min(least, duration);
        greatest = std::max(greatest, duration);
    }
};

std::size_t fault_of(const Summary& summary) {
    const std::string verb = summary.sample.substr(0, summary.sample.find(' '));
    return static_cast<std::size_t>(std::find(faults.begin(), faults.end(), verb) - faults.begin());
}

Options crowded(std::size_t capacity, std::uint64_t batch_limit) {
    return {
        .window = 20ms, .report_interval = 7ms, .batch_limit = batch_limit, .capacity = capacity, .learn_slots = false};
}

TEST_CASE("On one thread, each summary's values are exactly those of the records that it counts", "[slow]") {
    const std::size_t capacity = GENERATE(4U, 64U);
    const std::uint64_t batch_limit = GENERATE(0U, 13U);
    Rig<> rig{crowded(capacity, batch_limit)};
    std::mt19937_64 random(capacity + batch_limit);
    std::array<std::vector<Logged>, faults.size()> suppressed;
    for (int step = 0; step < 10'000; ++step) {
        const Logged record = Logged::draw(random, rig.clock.now());
        if (!rig.dedup.check(record.text()).should_log()) suppressed.at(record.fault).push_back(record);
        rig.clock.advance(random() % 1000 == 0 ? 30ms : 40us);
        if (random() % 700 == 0) rig.dedup.flush();
    }
    rig.dedup.flush();

    std::array<std::size_t, faults.size()> reported{};
    std::size_t wrong = 0;
    for (const Summary& summary : rig.collector.summaries()) {
        const std::size_t fault = fault_of(summary);
        Facts expected;
        while (expected.count < summary.count) expected.add(suppressed.at(fault).at(reported.at(fault)++));
        Facts found;
        found.add(summary);
        wrong += found == expected && summary.uncovered == 0 ? 0U : 1U;
    }
    CHECK(wrong == 0);
    for (std::size_t fault = 0; fault < faults.size(); ++fault) CHECK(reported[fault] == suppressed[fault].size());
    CHECK(rig.collector.summaries().size() > 200);
    CHECK((rig.dedup.stats().evictions > 100) == (capacity < faults.size()));
}

TEST_CASE("Under threads, summaries have the value of every record but those that they call uncovered", "[slow]") {
    const std::size_t capacity = GENERATE(4U, 64U);
    Rig<> rig{crowded(capacity, 0)};
    std::mutex mutex;
    std::array<Facts, faults.size()> expected;
    support::on_threads(4, [&](std::size_t thread) {
        std::mt19937_64 random(thread);
        std::vector<Logged> suppressed;
        for (int step = 0; step < 10'000; ++step) {
            const Logged record = Logged::draw(random, rig.clock.now());
            const std::string text = record.text();
            if (!rig.dedup.check({.text = text, .time = record.time}).should_log()) suppressed.push_back(record);
            rig.clock.advance(random() % 2000 == 0 ? 30ms : 20us);
            if (random() % 1000 == 0) rig.dedup.flush();
        }
        const std::lock_guard guard{mutex};
        for (const Logged& record : suppressed) expected.at(record.fault).add(record);
    });
    rig.dedup.flush();

    std::array<Facts, faults.size()> found;
    std::array<std::uint64_t, faults.size()> uncovered{};
    std::size_t unbalanced = 0;
    std::uint64_t listed = 0;
    for (const Summary& summary : rig.collector.summaries()) {
        Facts own;
        own.add(summary);
        unbalanced += own.listed() + summary.uncovered == summary.count ? 0U : 1U;
        listed += own.listed();
        found.at(fault_of(summary)).add(summary);
        uncovered.at(fault_of(summary)) += summary.uncovered;
    }
    CHECK(unbalanced == 0);
    CHECK(listed > rig.collector.total() / 2);
    for (std::size_t fault = 0; fault < faults.size(); ++fault) {
        CAPTURE(capacity, fault, uncovered[fault]);
        CHECK(found[fault].count == expected[fault].count);
        CHECK(found[fault].is_part_of(expected[fault]));
        CHECK((uncovered[fault] != 0 || found[fault] == expected[fault]));
    }
}

TEST_CASE("Groups that merge under threads lose no count, and credit no user with another's records", "[slow]") {
    Rig<> rig{{.window = 20ms, .report_interval = 7ms}};
    constexpr std::size_t users = 10;
    std::array<std::atomic<std::uint64_t>, users> suppressed{};
    support::on_threads(4, [&](std::size_t thread) {
        std::mt19937_64 random(thread);
        for (int step = 0; step < 5000; ++step) {
            const std::size_t user = random() % (1 + (random() % users));
            const std::string text = "lookup failed for user=" + support::word(user) + " after 5ms";
            suppressed.at(user) += rig.dedup.check(text).should_log() ? 0U : 1U;
            rig.clock.advance(random() % 200 == 0 ? 50ms : 20us);
        }
    });
    rig.dedup.flush();

    std::map<std::string, std::uint64_t> reported;
    std::uint64_t overdrawn = 0;
    for (const Summary& summary : rig.collector.summaries()) {
        overdrawn += summary.uncovered > summary.count ? 1U : 0U;
        for (const PlaceValues& place : summary.values) {
            overdrawn += place.count > summary.count ? 1U : 0U;
            for (const ValueCount& value : place.frequent) reported[value.value] += value.count;
        }
    }
    CHECK(overdrawn == 0);
    std::uint64_t total = 0;
    for (std::size_t user = 0; user < users; ++user) {
        total += suppressed[user];
        CHECK(reported[support::word(user)] <= suppressed[user]);
        CHECK(reported[support::word(user)] > suppressed[user] / 4);
    }
    CHECK(rig.collector.total() == total);
}

}  // namespace model_test
