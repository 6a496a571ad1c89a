#pragma once

#include <stormfold/detail/group/key.hpp>
#include <stormfold/detail/group/templates.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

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

    /// Names a variant if it is among the largest, keeping the summary's counts in balance even if this throws.
    void name(const Variant& variant) {
        std::vector<Variant>& variants = summary.variants;
        const auto smaller = std::partition_point(variants.begin(), variants.end(),
                                                  [&](const Variant& other) { return other.count >= variant.count; });
        if (variants.size() == max_variants && smaller == variants.end()) return;
        variants.insert(smaller, variant);
        summary.unattributed -= variant.count;
        if (variants.size() <= max_variants) return;
        summary.unattributed += variants.back().count;
        variants.pop_back();
    }

    /// Seldom less than the bytes of its summary as text, which cannot be written under the lock.
    [[nodiscard]] std::size_t line_bytes() const noexcept {
        constexpr std::size_t fixed_fields = 160;
        constexpr std::size_t longest_sample = 200;
        constexpr std::size_t for_each_tag = 8;
        constexpr std::size_t for_each_variant = 36;
        constexpr std::size_t variants_named = 8;
        const std::size_t sample = description.first ? description.first->text.size() : summary.sample.size();
        std::size_t bytes = fixed_fields + (std::min)(sample, longest_sample) + description.values.line_bytes();
        for (const std::string& tag : summary.tags) bytes += for_each_tag + tag.size();
        for (std::size_t index = 0; index < (std::min)(summary.variants.size(), variants_named); ++index)
            bytes += for_each_variant + summary.variants[index].difference.size();
        return bytes;
    }

    /// The part of the work that need not be done under the lock. `to_wall` puts a `Time` on the wall clock.
    template <class ToWall>
    void finish(const ToWall& to_wall) noexcept {
        summary.first_observed = to_wall(summary.first);
        summary.last_observed = to_wall(summary.last);
        if (!completes([&] { summary.values = description.values.finish(); })) summary.uncovered = summary.count;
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
    [[nodiscard]] bool full() const noexcept { return size_ == capacity; }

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
