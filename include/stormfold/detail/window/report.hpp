#pragma once

#include <stormfold/detail/group/templates.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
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

/// What every summary of a group says about it, taken from its first record.
struct Label {
    Level level = Level::error;
    std::vector<std::string> tags{};
    std::string sample{};  ///< Only for a custom normalizer. Otherwise it is made for each summary, from its template.
};

/// A summary on its way from under the table's lock to the handler.
struct Report {
    static constexpr std::size_t max_variants = 64;

    Summary summary{};
    Ticks storm_started = 0;
    std::optional<Ticks> storm_ended{};
    Description description{};
    std::vector<std::pair<std::string, fields::Span>> spans{};  ///< Of each place in the group's first record.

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
        const std::size_t sample = description.first ? description.first->text.size() : summary.sample.size();
        std::size_t bytes = 720 + 2 * std::min<std::size_t>(sample, 200);
        for (const std::string& tag : summary.tags) bytes += 2 * (8 + tag.size());
        for (const Variant& variant : summary.variants) bytes += 80 + variant.difference.size();
        for (const fields::FieldStats::Sum& sum : description.values.sums)
            bytes += 220 + 130 * (sum.tally.unlisted != 0 ? 5 : sum.tally.size);
        return (std::min)(bytes, summary.max_bytes);
    }

    /// The part of the work that need not be done under the lock. `to_wall` puts a `Time` on the wall clock.
    template <class ToWall>
    void finish(const ToWall& to_wall) noexcept {
        summary.first_observed = to_wall(summary.first);
        summary.last_observed = to_wall(summary.last);
        if (!completes([&] { summary.values = description.values.finish(spans); })) summary.uncovered = summary.count;
        for (PlaceValues& place : summary.values) {
            for (ValueCount& value : place.frequent) {
                value.first_observed = to_wall(value.first);
                value.last_observed = to_wall(value.last);
            }
        }
        summary.storm_started = to_wall(to_time(storm_started));
        if (storm_ended) summary.storm_ended = to_wall(to_time(*storm_ended));

        std::vector<std::string>& tags = summary.tags;
        std::make_heap(tags.begin(), tags.end());  // Less code for every user to compile than std::sort.
        std::sort_heap(tags.begin(), tags.end());
        tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
    }
};

/// The reports of one turn at the lock. It lives on the stack, so that running out of memory cannot lose a count.
class Reports {
public:
    /// `undelivered` counts the holders of a report, from under the lock that made it until its handler has returned.
    explicit Reports(std::atomic<unsigned>& undelivered) noexcept : undelivered_(undelivered) {}
    Reports(const Reports&) = delete;
    Reports& operator=(const Reports&) = delete;
    ~Reports() {
        while (size_ > 0) std::destroy_at(&rooms_[--size_].report);
    }

    /// One record can close four groups, evict two buckets, end an interval and fill a batch.
    static constexpr std::size_t capacity = 8;

    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    /// Whether it may lack room for one more group, which can report twice if a count races with its end.
    [[nodiscard]] bool full() const noexcept { return size_ + 2 > capacity; }

    [[nodiscard]] Report& add() noexcept {
        if (empty()) undelivered_.fetch_add(1, std::memory_order_relaxed);
        return *std::construct_at(&rooms_[size_++].report);
    }

    /// Hands over each report, oldest first, and forgets it.
    template <class Deliver>
    void drain(const Deliver& deliver) noexcept {
        for (std::size_t index = 0; index < size_; ++index) {
            deliver(rooms_[index].report);
            std::destroy_at(&rooms_[index].report);
        }
        if (!empty()) undelivered_.fetch_sub(1, std::memory_order_release);
        size_ = 0;
    }

private:
    /// Not a `std::optional`, whose kilobytes GCC would clear for every miss.
    union Room {
        Room() noexcept {}
        ~Room() {}
        Report report;
    };

    std::atomic<unsigned>& undelivered_;
    std::array<Room, capacity> rooms_;
    std::size_t size_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
