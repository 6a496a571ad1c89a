#include <stormfold/detail/window/buckets.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "support/catch.hpp"

namespace buckets_test {

using namespace stormfold::detail;

constexpr Ticks window = 1000;

Index insert(Buckets& buckets, Key key, Ticks now) {
    const Index index = buckets.vacancy(key, now).index;
    CHECK(buckets.retire(index).count == 0);
    buckets.notice(index).window = window;
    buckets.publish(index, key, now);
    return index;
}

TEST_CASE("A counter that slept through an eviction does not count for the newcomer") {
    Buckets buckets(1);
    const Key old_key = record_key(1, 0);
    const Key new_key = record_key(2, 0);
    const Index found_before_sleep = insert(buckets, old_key, 0);
    REQUIRE(insert(buckets, new_key, 0) == found_before_sleep);

    CHECK_FALSE(buckets.try_count(found_before_sleep, old_key, 0));
    CHECK(buckets.retire(found_before_sleep).count == 0);
}

TEST_CASE("Counts racing with retirement land on their own key or are refused") {
    Buckets buckets(1);
    buckets.notice(0).window = window;
    const std::array keys{record_key(1, 0), record_key(2, 0)};
    std::array<std::atomic<std::uint64_t>, 2> accepted{};
    std::atomic<bool> stop{false};
    std::vector<std::thread> counters;
    counters.reserve(4);
    for (std::size_t thread = 0; thread < 4; ++thread) {
        counters.emplace_back([&, which = thread % 2] {
            std::uint64_t count = 0;
            while (!stop.load(std::memory_order_relaxed)) count += buckets.try_count(0, keys[which], 0) ? 1U : 0U;
            accepted[which] += count;
        });
    }

    // Enough turns, and enough of them raced, on a machine that may run the threads one at a time.
    std::array<std::uint64_t, 2> taken{};
    for (std::size_t turn = 0; turn < 1'000'000 || taken[0] == 0 || taken[1] == 0; ++turn) {
        buckets.publish(0, keys[turn % 2], 0);
        if (turn % 3 == 0) taken[turn % 2] += buckets.harvest(0).count;
        taken[turn % 2] += buckets.retire(0).count;
    }
    stop = true;
    for (std::thread& counter : counters) counter.join();

    CHECK(taken[0] == accepted[0]);
    CHECK(taken[1] == accepted[1]);
}

TEST_CASE("A full cell refuses rather than carry into the generation", "[long]") {
    Buckets buckets(1);
    const Key key = record_key(1, 0);
    const Index index = insert(buckets, key, 0);
    std::uint64_t counted = 0;
    while (counted <= Buckets::max_count && buckets.try_count(index, key, 0)) ++counted;

    CHECK(counted == Buckets::max_count);
    CHECK(buckets.harvest(index).count == counted);
    CHECK(buckets.try_count(index, key, 0));
}

TEST_CASE("Eviction takes one-off records first, then the least recent storm") {
    Buckets buckets(3);
    const std::array keys{record_key(1, 0), record_key(2, 0), record_key(3, 0)};
    const std::array places{insert(buckets, keys[0], 0), insert(buckets, keys[1], 1), insert(buckets, keys[2], 9)};
    const Key newcomer = record_key(4, 0);
    REQUIRE(buckets.try_count(places[0], keys[0], 5));
    REQUIRE(buckets.try_count(places[1], keys[1], 4));
    CHECK(buckets.vacancy(newcomer, 10).index == places[2]);

    REQUIRE(buckets.try_count(places[2], keys[2], 10));
    CHECK(buckets.vacancy(newcomer, 10).index == places[1]);
    CHECK_FALSE(buckets.vacancy(newcomer, 10).roomy);
}

TEST_CASE("Time arithmetic holds at the ends of its range") {
    CHECK(after(never - 1, 5) == never);
    CHECK(after(at_once, never) == -1);
    CHECK(within(never, never - 1, 2));
    CHECK_FALSE(within(at_once, never, never));
    CHECK_FALSE(within(0, 2, 2));
    CHECK_FALSE(within(2, 0, 2));
}

}  // namespace buckets_test
