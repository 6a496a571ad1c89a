#pragma once

#include <stormfold/stormfold.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace support {

/// Stands still until a test moves it. Copies share one time.
class TestClock {
public:
    [[nodiscard]] stormfold::Time now() const noexcept { return stormfold::Time(std::chrono::nanoseconds(*ticks_)); }
    void advance(std::chrono::nanoseconds by) const noexcept { *ticks_ += by.count(); }

private:
    std::shared_ptr<std::atomic<std::int64_t>> ticks_ = std::make_shared<std::atomic<std::int64_t>>(0);
};

/// Keeps the summaries that any thread reports.
class Collector {
public:
    [[nodiscard]] auto handler() {
        return [this](const stormfold::Summary& summary) {
            const std::lock_guard guard{mutex_};
            summaries_.push_back(summary);
        };
    }

    [[nodiscard]] std::vector<stormfold::Summary> summaries() const {
        const std::lock_guard guard{mutex_};
        return summaries_;
    }

    [[nodiscard]] std::uint64_t total() const {
        const std::lock_guard guard{mutex_};
        std::uint64_t count = 0;
        for (const stormfold::Summary& summary : summaries_) count += summary.count;
        return count;
    }

private:
    mutable std::mutex mutex_;
    std::vector<stormfold::Summary> summaries_;
};

/// A different word for each number, with no letter that a mask could take for a hex digit.
inline std::string word(std::uint64_t number) {
    std::string letters = "q";
    for (; number != 0; number /= 16) letters += static_cast<char>('g' + (number % 16));
    return letters + "z";
}

/// Runs `work(index)` on that many threads, and waits for them.
template <class Work>
void on_threads(std::size_t count, const Work& work) {
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (std::size_t index = 0; index < count; ++index) threads.emplace_back([&, index] { work(index); });
    for (std::thread& thread : threads) thread.join();
}

}  // namespace support
