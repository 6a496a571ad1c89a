#pragma once

#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/stripes.hpp>
#include <stormfold/detail/platform/ticks.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

struct Group;

/// Names a bucket. The low bit tells the two kinds apart, and 0 names none.
using Key = std::uint64_t;

/// The key of one fingerprint. `context` stands for the level and the tags.
constexpr Key record_key(std::uint64_t fingerprint, std::uint64_t context) noexcept {
    return mix(context, fingerprint) | 1U;
}

/// The key of something that many fingerprints share: a trace's identity, or a line's learned pattern.
constexpr Key alias_key(std::uint64_t shared, std::uint64_t context) noexcept {
    return (mix(context, shared) & ~Key{1}) | 2U;
}

constexpr bool is_alias(Key key) noexcept { return (key & 1U) == 0; }

/// The position of a bucket.
using Index = std::uint32_t;
inline constexpr Index nowhere = ~Index{0};

/// The lock-free half of the window table: keys, and the counters that repeats land on.
///
/// Any number of *counters* call `find` and `try_count`. One *keeper* at a time, whoever holds the table's lock, calls
/// the rest. Neither ever waits for the other.
///
/// A key lives in one of the `reach` buckets from its home. Record keys and alias keys have a region each, so neither
/// kind crowds out the other. A bucket has one cell per stripe, whose word is
///
///     | generation: 40 bits | count: 24 bits |
///
///     counter                              keeper, retiring a bucket
///     1. load the word                     a. clear the key
///     2. check that the key is still ours  b. add one to the generation of each word, and take its count
///     3. compare-and-swap word + 1         c. later, `publish` another key
///
/// If 3 comes before b, the keeper takes that count. If b comes between 1 and 3, the generation differs and 3 fails.
/// If b comes before 1, then 1 acquires what b released, so 2 sees the key cleared or replaced. A record is therefore
/// counted once, for its own key, or is told that it was not, however long its thread sleeps between the steps.
///
/// Times are advisory. A race can leave one a little off, which moves a span or closes a window early.
class Buckets {
public:
    static constexpr Index max_reach = 16;
    static constexpr std::uint64_t max_count = (std::uint64_t{1} << 24U) - 1;

    /// What counters read of a bucket's group. The keeper writes it; it is as advisory as the times.
    struct Notice {
        std::atomic<std::uint64_t> group_fingerprint{0};
        std::atomic<Ticks> due{0};  ///< From then on a record needs the keeper.
        std::atomic<Ticks> window{0};
        std::atomic<Group*> group{nullptr};
        std::atomic<bool> repeated{false};  ///< Set before the first count. Until then the bucket is on probation.
        std::atomic<bool> has_batch_limit{false};
    };

    /// Where a new key would go.
    struct Vacancy {
        Index index = nowhere;  ///< An empty bucket, or else the one that is least worth keeping.
        bool roomy = false;     ///< A quarter of the buckets in reach are empty or on probation, this one among them.
    };

    explicit Buckets(std::size_t capacity)
        : capacity_(static_cast<Index>(capacity)),
          reach_((std::min)(capacity_, max_reach)),
          stripes_(stripe_count()),
          stride_(size() + (cache_line / sizeof(Cell)) + 1),
          keys_(size()),
          notices_(size()),
          cells_(stride_ * stripes_) {}

    [[nodiscard]] std::size_t size() const noexcept { return std::size_t{2} * capacity_; }
    [[nodiscard]] bool holds_aliases(Index index) const noexcept { return index >= capacity_; }
    [[nodiscard]] Notice& notice(Index index) noexcept { return notices_[index]; }
    [[nodiscard]] bool is_empty(Index index) const noexcept { return keys_[index].load(relaxed) == 0; }

    [[nodiscard]] Index find(Key key) const noexcept {
        const Index first = home(key);
        for (Index index = first; key != 0 && index < first + reach_; ++index) {
            if (keys_[index].load(acquire) == key) return index;
        }
        return nowhere;
    }

    /// Starts to load all that counting a key will most likely read, each part of which would else wait for the last.
    void prefetch(Key key) const noexcept {
        const Index index = home(key);
        STORMFOLD_PREFETCH(&keys_[index]);
        STORMFOLD_PREFETCH(&notices_[index].due);
        STORMFOLD_PREFETCH(&cell(own_stripe() & (stripes_ - 1), index));
    }

    /// Counts one record, unless the bucket has another key by now, has been idle for a window, or its cell is full.
    [[nodiscard]] bool try_count(Index index, Key key, Ticks now) noexcept {
        for (unsigned& stripe = own_stripe();;) {
            Cell& own = cell(stripe & (stripes_ - 1), index);
            std::uint64_t word = own.word.load(acquire);
            if (keys_[index].load(acquire) != key || (word & max_count) == max_count) return false;
            const Ticks last = own.last.load(relaxed);
            if (!within(now, last, notices_[index].window.load(relaxed)) && is_idle(index, now)) return false;

            if (now > last) own.last.store(now, relaxed);
            if ((word & max_count) == 0) {
                own.first.store(now, relaxed);
                mark_repeated(index);
            }
            const std::uint64_t before = word;
            if (own.word.compare_exchange_strong(word, word + 1, std::memory_order_release, relaxed)) return true;
            // Only another counter is a reason to move, since the thread's stencils stay behind. The keeper takes
            // counts.
            stripe += word > before ? 1U : 0U;
        }
    }

    [[nodiscard]] Ticks last_seen(Index index) const noexcept {
        Ticks last = at_once;
        for (unsigned stripe = 0; stripe < stripes_; ++stripe) {
            last = (std::max)(last, cell(stripe, index).last.load(relaxed));
        }
        return last;
    }

    [[nodiscard]] bool is_idle(Index index, Ticks now) const noexcept {
        return !within(now, last_seen(index), notices_[index].window.load(relaxed));
    }

    /// Whether all the buckets in a key's reach have other keys. Any thread may call this.
    [[nodiscard]] bool must_evict_for(Key key) const noexcept {
        return std::none_of(&keys_[home(key)], &keys_[home(key)] + reach_, [&](const std::atomic<Key>& other) {
            return other.load(relaxed) == 0 || other.load(relaxed) == key;
        });
    }

    /// Segmented LRU: a bucket that has repeated within the window goes only when none in reach is on probation, and
    /// its place is then on probation itself. So one-off records take turns in the same few buckets. Which of those
    /// goes is random, or records that come round in turn would each evict the next just before it repeated. But one
    /// whose next record would pass anyway goes first.
    [[nodiscard]] Vacancy vacancy(Key key, Ticks now) noexcept {
        enum Worth { empty, on_probation, running };
        const Index first = home(key);
        const auto draw = static_cast<Index>(mix(key, ++draws_));
        std::tuple least{running, never, nowhere};
        Index spare = reach_;
        for (Index index = first; index < first + reach_; ++index) {
            const Notice& notice = notices_[index];
            const Ticks lot = (index + draw) % max_reach + (notice.due.load(relaxed) == at_once ? 0 : max_reach);
            std::tuple own{is_empty(index) ? empty : on_probation, is_empty(index) ? 0 : lot, index};
            if (!is_empty(index) && notice.repeated.load(relaxed) && !is_idle(index, now)) {
                own = {running, last_seen(index), index};
                --spare;
            }
            least = (std::min)(least, own);
        }
        return {std::get<Index>(least), 4 * spare >= reach_};
    }

    /// Gives an empty bucket a key. Its notice must be filled in first.
    void publish(Index index, Key key, Ticks now) noexcept {
        restart(index, now);
        keys_[index].store(key, std::memory_order_release);
    }

    /// Puts a bucket on probation and sets the time of its last record. Nothing else moves that time back.
    void restart(Index index, Ticks last) noexcept {
        notices_[index].repeated.store(false, relaxed);
        for (unsigned stripe = 0; stripe < stripes_; ++stripe) cell(stripe, index).last.store(last, relaxed);
    }

    /// Notes a record that is not counted here. Any thread may call this.
    void touch(Index index, Ticks now) noexcept {
        std::atomic<Ticks>& last = cell(0, index).last;
        if (now > last.load(relaxed)) last.store(now, relaxed);
        mark_repeated(index);
    }

    /// Takes the counts and leaves the bucket in service.
    [[nodiscard]] Occurrences harvest(Index index) noexcept {
        Occurrences tally;
        for (unsigned stripe = 0; stripe < stripes_; ++stripe) {
            Cell& each = cell(stripe, index);
            if ((each.word.load(acquire) & max_count) == 0) continue;
            const Ticks first = each.first.load(relaxed);  // Once the count is 0, a counter overwrites it.
            tally.add({each.word.fetch_and(~max_count, acq_rel) & max_count, first, each.last.load(relaxed)});
        }
        return tally;
    }

    /// Takes the counts and empties the bucket: steps a and b.
    [[nodiscard]] Occurrences retire(Index index) noexcept {
        keys_[index].store(0, relaxed);
        for (unsigned stripe = 0; stripe < stripes_; ++stripe)
            cell(stripe, index).word.fetch_add(max_count + 1, acq_rel);
        return harvest(index);
    }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;
    static constexpr std::memory_order acquire = std::memory_order_acquire;
    static constexpr std::memory_order acq_rel = std::memory_order_acq_rel;

    struct Cell {
        std::atomic<std::uint64_t> word{0};
        std::atomic<Ticks> first{0};
        std::atomic<Ticks> last{0};
    };

    [[nodiscard]] Index home(Key key) const noexcept {
        const auto offset = static_cast<Index>(((key >> 32U) * (capacity_ - reach_ + 1)) >> 32U);
        return (is_alias(key) ? capacity_ : 0) + offset;
    }

    // Stripe by stripe, so that a bucket's cells are far apart and cost no padding.
    [[nodiscard]] Cell& cell(unsigned stripe, Index index) const noexcept { return cells_[(stripe * stride_) + index]; }

    // Every thread reads the notice, so it is written only to change it.
    void mark_repeated(Index index) noexcept {
        std::atomic<bool>& repeated = notices_[index].repeated;
        if (!repeated.load(relaxed)) repeated.store(true, relaxed);
    }

    Index capacity_;
    Index reach_;
    unsigned stripes_;
    std::size_t stride_;
    std::vector<std::atomic<Key>> keys_;
    std::vector<Notice> notices_;
    mutable std::vector<Cell> cells_;
    alignas(cache_line) std::uint64_t draws_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
