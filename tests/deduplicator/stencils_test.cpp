// Stencils are only caches: with them or without, a log gets the same verdicts and summaries.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "rig.hpp"
#include "support/catch.hpp"
#include "support/gateway_storm.hpp"
#include "support/on_kernel.hpp"

namespace stencils_test {

using namespace std::chrono_literals;
using stormfold::Verdict;

/// Everything in a summary that is exact.
std::string exact_part(const stormfold::Summary& summary) {
    std::string text = summary.sample + ' ' + std::to_string(summary.count) + ' ' + std::to_string(summary.uncovered);
    // Which of its one-offs a full group names is chance.
    for (const stormfold::Variant& variant :
         std::span(summary.variants).first(summary.unattributed == 0 ? summary.variants.size() : 0))
        text += '\n' + variant.difference + ' ' + std::to_string(variant.count);
    for (const stormfold::PlaceValues& place : summary.values) {
        text += '\n' + place.name + ' ' + std::to_string(place.count) + ' ' + place.least + ' ' + place.greatest;
        if (place.estimated) continue;
        for (const stormfold::ValueCount& value : place.frequent) {
            text += ' ' + value.value + ' ' + std::to_string(value.count) + ' ' +
                    std::to_string(value.first.time_since_epoch().count()) + ' ' +
                    std::to_string(value.last.time_since_epoch().count());
        }
    }
    return text;
}

stormfold::PlaceValues place_named(const stormfold::Summary& summary, std::string_view name) {
    for (const stormfold::PlaceValues& place : summary.values) {
        if (place.name == name) return place;
    }
    return {};
}

/// Gives each record to a deduplicator with stencils and to one without, and requires the same of both.
class Twins {
public:
    stormfold::Decision offer(std::string_view text, std::string_view tag = "tenant:a") {
        clock_.advance(1ms);
        const std::array tags{tag};
        const stormfold::Decision got = with_.check({.text = text, .tags = tags});
        const stormfold::Decision wanted = without_.check({.text = text, .tags = tags});
        if (got.verdict != wanted.verdict || got.fingerprint != wanted.fingerprint || got.group != wanted.group ||
            got.novelty.value() != wanted.novelty.value()) {
            FAIL(to_string(got.verdict) << " with stencils and " << to_string(wanted.verdict) << " without: " << text);
        }
        return got;
    }

    std::vector<stormfold::Summary> finish() {
        with_.flush();
        without_.flush();
        std::vector<stormfold::Summary> got = from_with_.summaries();
        const std::vector<stormfold::Summary> wanted = from_without_.summaries();
        REQUIRE(got.size() == wanted.size());
        for (std::size_t index = 0; index < got.size(); ++index)
            REQUIRE(exact_part(got[index]) == exact_part(wanted[index]));
        return got;
    }

private:
    static stormfold::Masker masker(bool uses_stencils) {
        return stormfold::detail::mask::on_kernel({}, stormfold::detail::mask::active_kernel(), uses_stencils);
    }

    support::TestClock clock_;
    support::Collector from_with_;
    support::Collector from_without_;
    stormfold::Deduplicator<rig::Inline> with_{{}, from_with_.handler(), {.normalizer = masker(true), .clock = clock_}};
    stormfold::Deduplicator<rig::Inline> without_{
        {}, from_without_.handler(), {.normalizer = masker(false), .clock = clock_}};
};

TEST_CASE("stencils change nothing in the gateway storm", "[slow]") {
    using support::GatewayStorm;
    const bool new_users = GENERATE(false, true);
    Twins twins;
    GatewayStorm storm{7, new_users};
    std::string record;
    std::size_t second_backend_shown = 0;
    for (std::size_t index = 0; index < 5000; ++index) {
        if (index == 3000) storm.fail_second_backend();
        record.clear();
        storm.append(record);
        const bool shown = twins.offer(record).should_log();
        if (shown && record.find(GatewayStorm::second_backend) != std::string::npos) ++second_backend_shown;
    }
    CHECK(second_backend_shown == 1);
    for (std::size_t rare = 0; rare < GatewayStorm::rare_faults; ++rare) {
        record.clear();
        storm.append_rare(rare, record);
        CHECK(twins.offer(record).verdict == (rare == GatewayStorm::other_status ? Verdict::novel : Verdict::first));
    }
    CHECK(twins.finish().size() >= GatewayStorm::faults);
}

TEST_CASE("stencils change nothing when places start to vary, under several tags") {
    Twins twins;
    std::mt19937_64 random{3};
    const auto below = [&](std::uint64_t limit) { return std::to_string(random() % limit); };
    std::size_t novel = 0;
    for (std::uint64_t index = 0; index < 9000; ++index) {
        const std::string text = "write to 10.0.0." + below(1 + index / 2500) + ":6379 refused, shard " +
                                 below(1 + index / 4000) + " offset 10" + below(1'000'000'000'000) + " after " +
                                 below(2000) + (index % 97 == 0 ? "s" : "ms") + " depth -" + below(12);
        novel += twins.offer(text, "tenant:" + support::word(random() % 3)).verdict == Verdict::novel ? 1U : 0U;
    }
    CHECK(novel >= 9);
    for (const stormfold::Summary& summary : twins.finish()) CHECK(summary.uncovered == 0);
}

TEST_CASE("stencils change nothing when names start in either case") {
    Twins twins;
    for (std::uint64_t index = 0; index < 1500; ++index) {
        std::string user = support::word(1000 + index);
        if (index > 500 && index % 3 == 0) user[0] = 'Q';
        twins.offer(rig::java_trace("load", "checkout", user));
    }
    CHECK(!twins.finish().empty());
}

TEST_CASE("a value that one variant always has stays the most frequent among many") {
    rig::Rig<> rig;
    const auto offer = [&](const char* caller, std::uint64_t account) {
        rig.offer(rig::java_trace("load", caller, "account " + std::to_string(account)));
    };
    for (std::uint64_t index = 0; index < 3000; ++index) {
        offer("checkout", 7'000'000);
        offer("refund", 8'000'000 + index);
    }
    rig.dedup.flush();
    const stormfold::PlaceValues place = place_named(rig.collector.summaries().at(0), "account");
    CHECK(place.frequent.at(0).value == "7000000");
    CHECK(place.frequent.at(0).count > 2900);
    CHECK(place.greatest == "8002999");
    CHECK(place.distinct > 2700);
    CHECK(place.distinct < 3300);
}

TEST_CASE("stencils are replaced under load without a wrong fingerprint, count or value") {
    constexpr std::size_t threads = 4;
    constexpr std::size_t storms = 700;  // More than a stripe has stencils for.
    constexpr std::size_t repeats = 6;
    rig::Rig<> rig{{.learn_slots = false}};
    const stormfold::Masker masker;
    std::atomic<std::uint64_t> wrong = 0;
    std::atomic<std::uint64_t> passed = 0;
    support::on_threads(threads, [&](std::size_t thread) {
        std::mt19937_64 random{thread};
        for (std::size_t index = 0; index < storms * repeats; ++index) {
            const std::size_t storm = index / repeats + random() % 2;
            const std::string text = "lost " + support::word(storm) + " of order " + std::to_string(5'000'000 + storm) +
                                     " after " + std::to_string(random() % 1200) + " ms";
            const stormfold::Decision decision = rig.dedup.check(text);
            wrong += decision.fingerprint != masker.fingerprint(text, stormfold::Murmur3{}) ? 1U : 0U;
            passed += decision.should_log() ? 1U : 0U;
            if (index % 500 == 100 * thread) rig.dedup.flush();
        }
    });
    rig.dedup.flush();
    CHECK(wrong == 0);
    CHECK(passed + rig.collector.total() == threads * storms * repeats);

    std::uint64_t covered = 0;
    for (const stormfold::Summary& summary : rig.collector.summaries()) {
        REQUIRE(summary.uncovered <= summary.count);
        covered += summary.count - summary.uncovered;
        if (summary.values.empty()) continue;
        const stormfold::PlaceValues order = place_named(summary, "order");
        REQUIRE(order.count >= summary.count - summary.uncovered);
        REQUIRE(order.count <= summary.count);
        REQUIRE(order.frequent.size() == 1);
        REQUIRE(summary.sample.starts_with("lost " + support::word(std::stoull(order.least) - 5'000'000) + ' '));
    }
    CHECK(covered > storms);
}

}  // namespace stencils_test
