#include <stormfold/detail/group/cpu_budget.hpp>
#include <stormfold/detail/platform/try_lock.hpp>

#include <chrono>
#include <mutex>
#include <thread>

#include "support/catch.hpp"

namespace worker_test {

using namespace stormfold::detail;
using namespace std::chrono_literals;

TEST_CASE("The CPU budget allows a burst, and then its share") {
    CpuBudget budget;
    for (int job = 0; job < 25; ++job) CHECK(budget.settle(0.05, 10ms, 10ms) == 0ns);

    std::chrono::nanoseconds rest{};
    std::chrono::nanoseconds total{};
    for (int job = 0; job < 1000; ++job) {
        rest = budget.settle(0.05, rest + 10ms, 10ms);
        total += rest + 10ms;
    }
    CHECK(total > 199s);
    CHECK(total < 201s);
}

TEST_CASE("A long rest earns no more than one burst") {
    CpuBudget budget;
    CHECK(std::chrono::round<std::chrono::milliseconds>(budget.settle(0.5, 1h, 350ms)) == 200ms);
}

TEST_CASE("A guard gives up on a mutex that another thread keeps") {
    std::mutex mutex;
    bool held = true;
    {
        const std::lock_guard stalled{mutex};
        std::thread([&] { held = static_cast<bool>(TryGuard{mutex}); }).join();
    }
    CHECK_FALSE(held);
    CHECK(static_cast<bool>(TryGuard{mutex}));
}

}  // namespace worker_test
