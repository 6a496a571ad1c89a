#include <atomic>
#include <cstdint>
#include <string>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"
#include "support/eventually.hpp"

namespace stage_two_test {

using namespace stormfold;
using namespace rig;

TEST_CASE("A variant joins its fault, and its repeats take the fast path") {
    Rig<> rig;
    const Decision head = rig.dedup.check(java_trace("load", "get"));
    const Decision variant = rig.dedup.check(java_trace("load", "post"));
    CHECK(variant.verdict == Verdict::variant);
    CHECK(variant.link == Link::signature);
    CHECK(variant.group == head.fingerprint);
    CHECK(variant.fingerprint != head.fingerprint);
    CHECK(rig.offer(java_trace("load", "post")) == Verdict::repeat);
    CHECK(rig.offer(java_trace("load", "get")) == Verdict::repeat);
    CHECK(rig.offer(java_trace("save", "get")) == Verdict::first);
    CHECK(rig.dedup.stats().misses == 3);
    CHECK(rig.dedup.stats().clusters == 2);

    rig.dedup.flush();
    const Summary summary = rig.collector.summaries().at(0);
    CHECK(summary.count == 3);
    CHECK(summary.sample.find("ConnectException") != std::string::npos);
    REQUIRE(summary.variants.size() == 2);
    CHECK(summary.variants[0].fingerprint == variant.fingerprint);
    CHECK(summary.variants[0].count == 2);
    CHECK(summary.variants[0].difference.find("post") != std::string::npos);
    CHECK(summary.variants[1].passed == 1);
}

TEST_CASE("A cluster lives as long as any of its variants, and no longer") {
    Rig<> rig;
    rig.offer(java_trace("load", "get"));
    for (int step = 0; step < 100; ++step, rig.clock.advance(100ms)) rig.offer(java_trace("load", "post"));
    CHECK(rig.offer(java_trace("load", "get")) == Verdict::variant);

    rig.clock.advance(2s);
    rig.dedup.poll();
    CHECK(rig.dedup.stats().clusters == 0);
    CHECK(rig.offer(java_trace("load", "put")) == Verdict::first);
}

TEST_CASE("The embedder joins what the signature cannot settle, above the threshold only") {
    Rig<> rig;
    rig.offer(library_trace("run"));
    const Decision decision = rig.dedup.check(library_trace("runWith"));
    CHECK(decision.verdict == Verdict::variant);
    CHECK(decision.link == Link::similarity);
    CHECK(decision.similarity > SimHash::default_threshold);

    Rig<> strict{{.similarity = 1.0}};
    strict.offer(library_trace("run"));
    CHECK(strict.offer(library_trace("runWith")) == Verdict::first);
}

TEST_CASE("A failing embedder passes the record and shows in the stats") {
    Rig<> rig{{}, {[] { return false; }}};
    CHECK(rig.offer(library_trace("run")) == Verdict::first);
    CHECK(rig.offer(library_trace("runWith")) == Verdict::first);
    CHECK(rig.dedup.stats().embedder_failures == 2);
}

TEST_CASE("With a worker the record passes, and the verdict merges later summaries") {
    Rig<OnWorker> rig;
    const Decision head = rig.dedup.check(library_trace("run"));
    CHECK(rig.offer(library_trace("runWith")) == Verdict::first);
    rig.offer(library_trace("runWith"));
    REQUIRE(support::eventually([&] { return rig.dedup.stats().queued == 0; }));

    CHECK(rig.dedup.check(library_trace("runWith")).group == head.fingerprint);
    rig.offer(library_trace("run"));
    rig.dedup.flush();
    REQUIRE(rig.collector.summaries().size() == 1);
    CHECK(rig.collector.summaries()[0].count == 3);
    CHECK(rig.collector.summaries()[0].passed == 2);
}

TEST_CASE("Neither a worker that is just starting nor reading the stats costs a merge") {
    for (int storm = 0; storm < 200; ++storm) {
        Rig<OnWorker> rig{{.capacity = 7}};
        const Decision head = rig.dedup.check(library_trace("run"));
        rig.offer(library_trace("runWith"));
        // With no pause, so that it meets the worker.
        for (int poll = 0; poll < 10'000 && rig.dedup.stats().queued != 0;) ++poll;
        REQUIRE(support::eventually([&] { return rig.dedup.stats().queued == 0; }));
        REQUIRE(rig.dedup.check(library_trace("runWith")).group == head.fingerprint);
    }
}

TEST_CASE("A hung worker stalls nothing: equal signatures still fold, and its queue overflows") {
    std::atomic<bool> released{false};
    Rig<OnWorker> rig{{}, {[&] { return support::eventually([&] { return released.load(); }); }}};
    std::size_t passed = 0;
    for (std::uint64_t user = 0; user < 1000; ++user) {
        passed += rig.dedup.check(java_trace("load", "get", support::word(user))).should_log() ? 1U : 0U;
    }
    CHECK(passed == 1);

    for (std::uint64_t site = 0; site < 400; ++site) {
        passed += rig.dedup.check(java_trace(support::word(site), "get")).should_log() ? 1U : 0U;
    }
    CHECK(passed == 401);
    const Stats stats = rig.dedup.stats();
    CHECK(stats.queued == 257);
    CHECK(stats.queue_overflows == 401 - 257);
    released = true;
}

TEST_CASE("Lines with a new word each fold once the slot is learned, without flushing the table") {
    const auto line = [](std::uint64_t user) {
        return "Failed password for " + support::word(user) + " from 10.0.0.7 port 22";
    };
    Rig<> rig{{.capacity = 256}};
    rig.offer("disk is full");
    std::size_t passed = 0;
    for (std::uint64_t user = 0; user < 5000; ++user) passed += rig.dedup.check(line(user)).should_log() ? 1U : 0U;
    CHECK(passed < 10);
    CHECK(rig.dedup.check(line(5000)).link == Link::slot);
    CHECK(rig.offer("disk is full") == Verdict::repeat);
    rig.dedup.flush();
    CHECK(rig.collector.total() == 5002 - passed);

    Rig<> literal{{.learn_slots = false}};
    for (std::uint64_t user = 0; user < 50; ++user) CHECK(literal.offer(line(user)) == Verdict::first);
}

struct ExactOnly : DefaultPolicy {
    using Embedder = NoEmbedder;
    using Hasher = Murmur64A;
};

TEST_CASE("NoEmbedder folds exact repeats of a trace only") {
    Deduplicator<ExactOnly> dedup{{.window = 1h, .report_interval = 1h}, [](const Summary&) {}};
    CHECK(dedup.check(java_trace("load", "get")).verdict == Verdict::first);
    CHECK(dedup.check(java_trace("load", "post")).verdict == Verdict::first);
    CHECK(dedup.check(java_trace("load", "post")).verdict == Verdict::repeat);
}

}  // namespace stage_two_test
