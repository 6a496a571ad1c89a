#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace gateway {

/// Durations counted in steps of 10 ns, in constant memory. One over a millisecond counts as a millisecond.
class Latencies {
public:
    void add(std::chrono::nanoseconds duration) {
        ++counts_[std::min(static_cast<std::size_t>(duration.count() / 10), counts_.size() - 1)];
    }

    void merge(const Latencies& other) {
        std::transform(counts_.begin(), counts_.end(), other.counts_.begin(), counts_.begin(), std::plus());
    }

    /// The microseconds that this `share` of the durations did not exceed.
    [[nodiscard]] double quantile(double share) const {
        const double wanted = share * static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
        std::size_t steps = 0;
        for (std::uint64_t sum = 0; static_cast<double>(sum) < wanted; ++steps) sum += counts_[steps];
        return static_cast<double>(steps) / 100;
    }

private:
    std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>(100'000);
};

}  // namespace gateway
