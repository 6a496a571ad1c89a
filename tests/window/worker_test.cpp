#include <stormfold/detail/platform/try_lock.hpp>

#include <mutex>
#include <thread>

#include "support/catch.hpp"

namespace worker_test {

using namespace stormfold::detail;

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
