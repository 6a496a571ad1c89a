#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"

namespace allocation_test {

using namespace stormfold;
using namespace rig;

TEST_CASE("A hit allocates nothing") {
    Rig<> rig;
    std::vector<std::string> names(512);
    for (std::size_t tag = 0; tag < names.size(); ++tag) names[tag] = "tag:" + support::word(tag);
    const std::vector<std::string_view> tags(names.begin(), names.end());
    std::string long_trace;
    while (long_trace.size() < 100'000) long_trace += java_trace("load", "get") + "\n";

    for (const std::string& text :
         {std::string("timeout after 17 ms, waiting for the pool"), java_trace("load", "get"), long_trace}) {
        for (const std::size_t count : {0U, 3U, 512U}) {
            const Record record{.text = text, .tags = std::span(tags).first(count)};
            Verdict verdict{};
            const auto check = [&] { verdict = rig.dedup.check(record).verdict; };
            CHECK(support::allocations_during(check) > 0);
            CHECK(support::allocations_during(check) == 0);
            CHECK(verdict == Verdict::repeat);
        }
    }
}

TEST_CASE("Running out of memory at any point loses no count", "[slow]") {
    const std::array<std::string_view, 1> tags{"tenant:with-a-name-too-long-to-store-inline"};
    std::vector<std::string> texts;
    for (std::uint64_t record = 0; record < 40; ++record) {
        texts.push_back(java_trace(support::word(record % 3), support::word(record % 7)));
        texts.push_back("Failed password for " + support::word(record % 9) + " from 10.0.0.7 port 22");
    }
    std::uint64_t untracked = 0;
    for (std::size_t allowed = 0; allowed < 400; ++allowed) {
        std::uint64_t accounted = 0;
        Deduplicator<Inline> dedup{{.batch_limit = 4, .capacity = 16},
                                   [&](const Summary& summary) { accounted += summary.count; }};
        const std::size_t usual_limit = std::exchange(support::allocation_limit, support::allocations + allowed);
        for (const std::string& text : texts)
            accounted += dedup.check({.text = text, .tags = tags}).should_log() ? 1U : 0U;
        dedup.flush();
        support::allocation_limit = usual_limit;
        REQUIRE(accounted == texts.size());
        untracked += dedup.stats().untracked;
    }
    CHECK(untracked > 0);
}

TEST_CASE("Distinct records and distinct tag sets without end take constant memory", "[long]") {
    const bool vary_tags = GENERATE(false, true);
    std::uint64_t accounted = 0;
    Deduplicator<Inline> dedup{{.capacity = 256}, [&](const Summary& summary) { accounted += summary.count; }};
    const auto live_blocks = [] { return support::allocations - support::deallocations; };
    const std::size_t blocks_before = live_blocks();
    constexpr std::uint64_t records = 200'000;
    for (std::uint64_t record = 0; record < records; ++record) {
        const std::string unique = support::word(record);
        const std::array<std::string_view, 1> tags{vary_tags ? std::string_view(unique) : "app:shop"};
        const std::string_view text = vary_tags ? std::string_view("timeout") : unique;
        accounted += dedup.check({.text = text, .tags = tags}).should_log() ? 1U : 0U;
    }
    CHECK(live_blocks() - blocks_before <=
          8 * std::size_t{256});  // A group has its first record, its tokens, its tags and its wake time.
    dedup.flush();
    CHECK(accounted == records);
}

TEST_CASE("Storms open and end as usual after a record has found no room for its template") {
    Rig<> rig{{.capacity = 256, .backoff = {}}};
    std::string text;
    while (text.size() < 100'000) text += "a b ";
    std::uint64_t storms = 0;
    for (;; ++storms) {
        const std::string tag = support::word(storms);
        const std::array<std::string_view, 1> tags{tag};
        if (rig.dedup.check({.text = text, .tags = tags}).verdict == Verdict::untracked) break;
        REQUIRE(rig.dedup.check({.text = text, .tags = tags}).verdict == Verdict::repeat);
    }
    rig.clock.advance(3s);
    rig.dedup.poll();
    CHECK(rig.offer("disk is full") == Verdict::first);
    CHECK(rig.offer("disk is full") == Verdict::repeat);
    rig.clock.advance(3s);
    rig.dedup.poll();
    CHECK(rig.collector.total() == storms + 1);
}

}  // namespace allocation_test
