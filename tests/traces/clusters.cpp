#include <stormfold/detail/group/clusters.hpp>

#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "support/catch.hpp"

namespace {

/// A vector is an angle.
struct Angles {
    std::function<void()> on_compare = [] {};

    [[nodiscard]] double similarity(double first, double second) const {
        on_compare();
        return std::cos(first - second);
    }
};

struct Heads {
    using Vector = stormfold::detail::Clusters::Vector;

    Angles embedder;
    std::function<bool(std::uint64_t)> is_live = [](std::uint64_t /*key*/) { return true; };
    stormfold::detail::Clusters clusters{64, 0.88,
                                         [this](const Vector& first, const Vector& second) {
                                             return embedder.similarity(*static_cast<const double*>(first.get()),
                                                                        *static_cast<const double*>(second.get()));
                                         },
                                         [this](std::uint64_t key) { return is_live(key); }};

    /// The head that `key` joins, or 0.
    std::uint64_t assign(std::uint64_t key, double angle, std::uint64_t family = 1, std::uint64_t context = 0,
                         std::uint64_t function = 0) {
        const stormfold::detail::Trace trace{.family = family, .aliases = {{function}}};
        const auto match = clusters.assign(trace, std::make_shared<double>(angle), context, key);
        return match ? match->head : 0;
    }
};

}  // namespace

TEST_CASE("a trace joins the most similar head above the threshold") {
    Heads heads;
    CHECK(heads.assign(1, 0.0) == 0);
    CHECK(heads.assign(2, 0.6) == 0);
    CHECK(heads.assign(3, 0.2) == 1);
    CHECK(heads.assign(4, 0.4) == 2);
    CHECK(heads.clusters.count() == 2);
}

TEST_CASE("no score joins another family, context or function") {
    Heads heads;
    CHECK(heads.assign(1, 0, 1, 0, 7) == 0);
    CHECK(heads.assign(2, 0, 2, 0, 7) == 0);
    CHECK(heads.assign(3, 0, 1, 1, 7) == 0);
    CHECK(heads.assign(4, 0, 1, 0, 8) == 0);
    CHECK(heads.assign(5, 0, 1, 0, 7) == 1);
}

TEST_CASE("a head ends with its storm, and a returning one does not join itself") {
    Heads heads;
    heads.assign(1, 0);
    CHECK(heads.assign(1, 0) == 0);
    CHECK(heads.clusters.count() == 1);
    heads.is_live = [](std::uint64_t key) { return key != 1; };
    CHECK(heads.assign(2, 0) == 0);
    CHECK(heads.assign(3, 0) == 2);
}

TEST_CASE("heads are bounded, and ended storms give way first") {
    Heads heads;
    heads.is_live = [](std::uint64_t key) { return key == 1; };
    for (std::uint64_t key = 1; key < 5000; ++key) heads.assign(key, 0, key);
    CHECK(heads.assign(5000, 0, 1) == 1);
    heads.is_live = [](std::uint64_t /*key*/) { return true; };
    CHECK(heads.clusters.count() <= 72);
}

TEST_CASE("the embedder runs under no lock") {
    Heads heads;
    heads.assign(1, 0);
    std::size_t seen = 0;
    heads.embedder.on_compare = [&] { std::thread([&] { seen = heads.clusters.count(); }).join(); };
    CHECK(heads.assign(2, 0) == 1);
    CHECK(seen == 1);
}

TEST_CASE("threads only ever join a head of their own family") {
    Heads heads;
    std::atomic<int> joined = 0;
    std::atomic<int> wrong = 0;
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (std::uint64_t thread = 1; thread <= 4; ++thread) {
        threads.emplace_back([&, thread] {
            for (std::uint64_t key = thread * 10000; key < thread * 10000 + 3000; ++key) {
                const std::uint64_t head = heads.assign(key, 0, key % 100);
                joined += head != 0 ? 1 : 0;
                wrong += head != 0 && head % 100 != key % 100 ? 1 : 0;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(joined > 0);
    CHECK(wrong == 0);
}
