// Which running storm the embedder's scores make a new trace join.
#include <stormfold/detail/platform/thread.hpp>
#include <stormfold/stormfold.hpp>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/eventually.hpp"
#include "support/harness.hpp"

namespace clusters_test {

using namespace std::chrono_literals;
using stormfold::Decision;
using stormfold::Verdict;

/// A vector is an angle, of a tenth for each letter in the name of the outermost function after its first.
struct Angles {
    using Vector = double;
    static constexpr double default_threshold = 0.88;

    [[nodiscard]] std::optional<double> embed(const stormfold::Signature& signature) const {
        on_embed(signature);
        const std::string& name = signature.frames.back().function;
        return 0.1 * static_cast<double>(name.size() - name.rfind('.') - 2);
    }
    [[nodiscard]] double similarity(double first, double second) const {
        on_compare();
        return std::cos(first - second);
    }

    std::function<void(const stormfold::Signature&)> on_embed = [](const stormfold::Signature&) {};
    std::function<void()> on_compare = [] {};
};

struct Inline : stormfold::DefaultPolicy {
    using Embedder = Angles;
    using Clock = support::TestClock;
};

struct OnWorker : Inline {
    static constexpr bool embed_on_worker = true;
};

/// With no frame of the application. Its type makes its family, and `name` only its identity.
std::string trace(std::uint64_t name, std::size_t tenths, std::uint64_t family = 0) {
    return "java.net." + support::word(family) + "Exception: reset\n\tat java.net." + support::word(name) + ".r" +
           std::string(tenths, 'r') + "(Socket.java:7)";
}

template <class Policy = Inline>
struct Heads {
    explicit Heads(stormfold::Options options = {}, Angles angles = {})
        : dedup(std::move(options), [](const stormfold::Summary&) {}, {.embedder = std::move(angles), .clock = clock}) {
    }

    /// The group that the embedder makes it join, or 0.
    std::uint64_t joins(const std::string& text) {
        const Decision decision = dedup.check(text);
        return decision.link == stormfold::Link::similarity ? decision.group : 0;
    }

    std::uint64_t open(const std::string& text) {
        const Decision decision = dedup.check(text);
        CHECK(decision.verdict == Verdict::first);
        return decision.group;
    }

    void wait(std::chrono::milliseconds time) {
        clock.advance(time);
        dedup.poll();
    }

    support::TestClock clock;
    stormfold::Deduplicator<Policy> dedup;
};

TEST_CASE("a trace joins the most similar head above the threshold") {
    Heads<> heads;
    const std::uint64_t first = heads.open(trace(1, 0));
    const std::uint64_t second = heads.open(trace(2, 6));
    CHECK(heads.joins(trace(3, 2)) == first);
    CHECK(heads.joins(trace(4, 4)) == second);
    CHECK(heads.dedup.stats().clusters == 2);
}

TEST_CASE("no score joins another family, context or function") {
    const auto in = [](const std::string& type, const std::string& function) {
        return "java.io." + type + ": lost\n\tat com.shop.Cart." + function + "(Cart.java:7)";
    };
    Heads<> heads;
    const std::uint64_t first = heads.open(in("EOFException", "lambda$add$0"));
    heads.open(in("SyncFailedException", "lambda$add$0"));
    heads.open(in("EOFException", "lambda$put$0"));
    const std::string text = in("EOFException", "lambda$add$0");
    CHECK(heads.dedup.check({.text = text, .level = stormfold::Level::warn}).verdict == Verdict::first);
    CHECK(heads.joins("java.io.EOFException: lost\n\tat shaded.com.shop.Cart.lambda$add$0(Cart.java:7)") == first);
}

TEST_CASE("a head ends with its storm, and a returning one does not join itself") {
    Heads<> heads;
    heads.open(trace(1, 0));
    heads.wait(2s);
    heads.open(trace(1, 0));
    CHECK(heads.dedup.stats().clusters == 1);
    heads.wait(2s);
    const std::uint64_t second = heads.open(trace(2, 0));
    CHECK(heads.joins(trace(3, 0)) == second);
}

TEST_CASE("heads are bounded, and ended storms give way first") {
    Heads<> heads{{.capacity = 64}};
    const std::uint64_t lasting = heads.open(trace(1, 0));
    for (std::uint64_t family = 1; family < 500; ++family) {
        heads.dedup.check(trace(1, 0, family));
        heads.dedup.check(trace(1, 0));
        heads.wait(400ms);
    }
    CHECK(heads.joins(trace(2, 0)) == lasting);

    Heads<> crowded;
    for (std::uint64_t name = 0; name < 10; ++name) crowded.open(trace(name, 6 * name));
    CHECK(crowded.dedup.stats().clusters == 8);
}

TEST_CASE("the embedder runs under no lock") {
    std::function<void()> count;
    Heads<> heads{{}, {.on_compare = [&] { std::thread(count).join(); }}};
    std::uint64_t seen = 0;
    count = [&] { seen = heads.dedup.stats().clusters; };
    const std::uint64_t first = heads.open(trace(1, 0));
    CHECK(heads.joins(trace(2, 0)) == first);
    CHECK(seen == 1);
}

TEST_CASE("threads only ever join a head of their own family") {
    Heads<> heads;
    std::vector<std::uint64_t> groups(20);
    for (std::size_t family = 0; family < groups.size(); ++family) groups[family] = heads.open(trace(0, 0, family));
    std::atomic<int> joined = 0;
    std::atomic<int> wrong = 0;
    support::on_threads(4, [&](std::size_t thread) {
        for (std::size_t name = 1; name <= 200; ++name) {
            const std::size_t family = name % groups.size();
            const std::uint64_t group = heads.joins(trace(thread * 1000 + name, 0, family));
            joined += group == groups[family] ? 1 : 0;
            for (const std::uint64_t other : groups) wrong += group == other && other != groups[family] ? 1 : 0;
        }
    });
    CHECK(joined > 0);
    CHECK(wrong == 0);
}

TEST_CASE("a worker takes traces in order, and refuses them when its queue is full") {
    std::atomic<bool> released{false};
    std::vector<std::string> done;
    const auto note = [&](const stormfold::Signature& signature) {
        support::eventually([&] { return released.load(); });
        done.push_back(signature.type);
    };
    Heads<OnWorker> heads{{.worker_budget = 1}, {.on_embed = note}};
    std::vector<std::string> accepted;
    const auto offer = [&](std::uint64_t family) {
        const std::uint64_t overflows = heads.dedup.stats().queue_overflows;
        heads.dedup.check(trace(0, 0, family));
        if (heads.dedup.stats().queue_overflows == overflows)
            accepted.push_back("java.net." + support::word(family) + "Exception");
    };
    for (std::uint64_t family = 0; family < 400; ++family) offer(family);
    CHECK(accepted.size() == 1 + 256);
    released = true;
    REQUIRE(support::eventually([&] { return heads.dedup.stats().queued == 0; }));

    offer(400);
    REQUIRE(support::eventually([&] { return heads.dedup.stats().queued == 0; }));
    CHECK(done == accepted);
}

TEST_CASE("a worker may spend a burst at once, and then rests until it is within its share") {
    std::vector<std::chrono::steady_clock::time_point> starts;
    const auto spend = [&](const stormfold::Signature& /*signature*/) {
        starts.push_back(std::chrono::steady_clock::now());
        const auto until = stormfold::detail::thread_cpu_time() + (starts.size() < 3 ? 150ms : 0ms);
        while (stormfold::detail::thread_cpu_time() < until) {
        }
    };
    Heads<OnWorker> heads{{.worker_budget = 0.05}, {.on_embed = spend}};
    for (std::uint64_t family = 0; family < 3; ++family) heads.dedup.check(trace(0, 0, family));
    REQUIRE(support::eventually([&] { return heads.dedup.stats().queued == 0; }));
    // The burst is 250 ms, and it takes a second to earn the other 50.
    CHECK(starts.at(2) - starts.at(0) >= 1s);
}

}  // namespace clusters_test
