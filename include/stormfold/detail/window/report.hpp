#pragma once

#include <stormfold/detail/fields/template.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A seed for the ids of summaries. Tables that exist at one time differ in their process or their address, and others
/// in their time. `std::random_device` may block, throw, or fail in a sandbox.
inline std::uint64_t fresh_seed(const void* table) noexcept {
    const auto wall = static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
    const auto uptime = static_cast<std::uint64_t>(to_ticks(std::chrono::steady_clock::now()));
    std::uint64_t seed = mix(mix(wall, uptime), reinterpret_cast<std::uintptr_t>(table));
#if __has_include(<unistd.h>)
    seed = mix(seed, static_cast<std::uint64_t>(getpid()));
#endif
    return seed;
}

/// A summary on its way from under the table's lock to the handler.
struct Report {
    static constexpr std::size_t max_variants = 64;

    Summary summary{};
    Ticks storm_started = 0;
    std::optional<Ticks> storm_ended{};
    fields::FieldStats values{};
    std::shared_ptr<const fields::Example> first{};
    std::vector<fields::Span> varying{};  ///< The words of `first` that its sample has placeholders for.

    /// Names a variant if it is among the largest. The rest are `unattributed`.
    void name(const Variant& variant) {
        std::vector<Variant>& variants = summary.variants;
        const auto is_before = [&](const Variant& other) { return other.count >= variant.count; };
        variants.insert(std::partition_point(variants.begin(), variants.end(), is_before), variant);
        summary.unattributed -= variant.count;
        for (; variants.size() > max_variants; variants.pop_back()) summary.unattributed += variants.back().count;
    }

    /// Seldom less than its bytes in the longest form, a JSON record that holds both its line and its object. Nothing
    /// can be written under the lock, and only the host knows the form.
    [[nodiscard]] std::size_t bytes() const noexcept {
        std::size_t bytes = 720 + 2 * std::min<std::size_t>(first->text.size(), 200);
        for (const std::string& tag : summary.tags) bytes += 2 * (8 + tag.size());
        for (const Variant& variant : summary.variants) bytes += 80 + variant.difference.size();
        for (const fields::FieldStats::Sum& sum : values.sums)
            bytes += 220 + 130 * (sum.tally.unlisted != 0 ? 5 : sum.tally.size);
        return (std::min)(bytes, summary.max_bytes);
    }
};

/// Where reports go once the lock is free. Any thread may use it.
struct Outbox {
    std::function<void(Report&)> deliver;  ///< It must not throw.
    /// Counts the holders of a report, from under the lock that made it until it has been delivered.
    std::atomic<unsigned> undelivered{0};
};

/// The reports of one turn at the lock. It lives on the stack, so that running out of memory cannot lose a count, and
/// must outlast the lock's guard.
class Reports {
public:
    explicit Reports(Outbox& outbox) noexcept : outbox_(outbox) {}
    Reports(const Reports&) = delete;
    Reports& operator=(const Reports&) = delete;
    ~Reports() { deliver(); }

    /// One record can close four groups, evict two buckets, end an interval and fill a batch.
    static constexpr std::size_t capacity = 8;

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    /// Whether it may lack room for one more group, which can report twice if a count races with its end.
    [[nodiscard]] bool full() const noexcept { return size_ + 2 > capacity; }

    [[nodiscard]] Report& add() noexcept {
        if (size_ == 0) ++outbox_.undelivered;
        return reports_[size_++].emplace();
    }

    /// Hands over each report, oldest first, and forgets it.
    void deliver() noexcept {
        for (std::size_t index = 0; index < size_; ++index) outbox_.deliver(*reports_[index]);
        if (std::exchange(size_, 0) != 0) --outbox_.undelivered;
    }

private:
    Outbox& outbox_;
    std::array<std::optional<Report>, capacity> reports_;
    std::size_t size_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
