#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/detail/window/groups.hpp>
#include <stormfold/stats.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Counts repeats in a sliding window, in fixed memory, from any number of threads.
///
/// Protocol:
/// - `hit`, `group_of`, `contains` and the two `…_due` tests take no lock. `Buckets` explains why a count made that
///   way survives a concurrent eviction.
/// - Everything else takes the one mutex and acts as the keeper, through `Groups`. No thread holds another lock with
///   it, and it calls no code of the host's.
/// - A logging thread waits `brief_wait` for the mutex at most. Failing that, it counts its record without the lock
///   if a bucket will take it and it cannot be news, leaving what is due to the next caller, and otherwise passes it.
/// - Summaries leave in the caller's `Reports`, to be delivered once the mutex is free. The counts in them have been
///   taken out of the table, so exactly one caller has each.
/// - A sweep or a walk takes the mutex many times, for a few groups each, so that its hold stays short.
class WindowTable {
public:
    /// Not a `std::optional`, which GCC copies through memory in a way that stalls the hit.
    struct Hit {
        std::uint64_t group = 0;  ///< Its fingerprint.
        bool counted = false;
    };

    WindowTable(const Settings& settings, Templates& templates)
        : buckets_(settings.options.capacity),
          longest_window_((std::max)(settings.options.window, settings.options.backoff).count()),
          settings_(settings),
          options_(settings.options),
          groups_(buckets_, options_, templates) {}

    [[nodiscard]] Reports reports() noexcept { return Reports(undelivered_); }

    /// Whether any thread holds a report whose handler has not returned.
    [[nodiscard]] bool is_delivering() const noexcept { return undelivered_.load(std::memory_order_acquire) != 0; }

    /// Counts a record that `pattern` finds routine, if its bucket has that pattern and nothing is due. Null stands for
    /// any pattern. With `is_late`, the lock was not to be had, and only a record that must pass is refused.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Hit hit(Key key, Ticks now, const fields::Pattern* pattern = nullptr,
                                                   bool is_late = false) noexcept {
        const Index bucket = buckets_.find(key);
        if (bucket == nowhere) return {};
        // Read first: a count that succeeds proves that the bucket was still this key's.
        const Buckets::Notice& notice = buckets_.notice(bucket);
        const Ticks due = notice.due.load(acquire);
        const std::uint64_t group = notice.group_fingerprint.load(relaxed);
        Group* const own = notice.group.load(acquire);
        if ((is_late ? due == at_once : now >= due) || (pattern != nullptr && own != pattern)) return {};
        if (notice.has_batch_limit.load(relaxed) && !is_late && own->batch.fetch_sub(1, relaxed) <= 1) return {};
        return {group, buckets_.try_count(bucket, key, now)};
    }

    void prefetch(Key key) const noexcept { buckets_.prefetch(key); }

    /// Empty if the key has none.
    [[nodiscard]] Pin<Group> group_of(Key key) noexcept {
        const Index bucket = buckets_.find(key);
        return pin(bucket == nowhere ? nullptr : buckets_.notice(bucket).group.load(acquire));
    }

    [[nodiscard]] bool contains(Key key) const noexcept { return buckets_.find(key) != nowhere; }

    /// Keeps the storm of a key going, for a record that passes uncounted.
    void touch(Key key, Ticks now) noexcept {
        if (const Index bucket = buckets_.find(key); bucket != nowhere) buckets_.touch(bucket, now);
    }

    /// See `Groups::last_unread`.
    void note_unread(Ticks clock) noexcept {
        if (groups_.last_unread != clock) groups_.last_unread = clock;
    }

    [[nodiscard]] bool must_evict_for(Key key, Ticks now) const noexcept {
        return now < groups_.full_until && buckets_.must_evict_for(key);
    }

    enum class Placing : std::uint8_t { done, no_group, busy };

    /// Settles a record that `hit` did not; see `Groups::place`. `reports` must be empty.
    [[nodiscard]] Placing place(Arrival& arrival, std::chrono::nanoseconds patience, Reports& reports) {
        const TryGuard guard{mutex_, patience};
        if (!guard) return Placing::busy;
        // A storm may start, or may join an idle group.
        wake_by(after(arrival.hashed.clock, shortest_wait()));
        return groups_.place(arrival, walks_ == 0, reports) ? Placing::done : Placing::no_group;
    }

    /// Gives `teach(template)`, if the lock is free and the pattern, which need not be pinned, still has that version.
    template <class Teach>
    [[nodiscard]] bool try_teach(const fields::Pattern& pattern, std::uint64_t version, const Teach& teach) noexcept {
        const TryGuard guard{mutex_};
        if (!guard || version == 0 || pattern.version.load(relaxed) != version) return false;
        groups_.count_records(*pattern.owner);
        return teach(*pattern.owner);
    }

    /// Whether some group may have a window or an interval that has run out.
    [[nodiscard]] bool poll_due(Ticks now) const noexcept { return is_due(earliest_wake_.load(relaxed), now); }

    /// The same for logging threads, who are asked at most sixteen times a window or interval.
    [[nodiscard]] bool sweep_due(Ticks now) const noexcept { return now >= next_sweep_.load(relaxed); }

    /// Takes the shared pass over all groups a few due groups further. False if the lock was not to be had.
    bool sweep(std::chrono::nanoseconds patience, Reports& reports) noexcept {
        const Ticks now = settings_.now();
        const TryGuard guard{mutex_, patience};
        if (!guard) return false;
        const std::vector<Ticks>& wakes = groups_.wakes();
        for (std::size_t effort = 0; cursor_ < wakes.size(); ++cursor_, ++effort) {
            if (reports.full() || effort >= effort_per_turn) return true;
            if (is_due(wakes[cursor_], now)) {
                groups_.tend(groups_.at(cursor_), now, reports);
                effort += effort_per_group;
            }
            earliest_in_pass_ = (std::min)(earliest_in_pass_, wakes[cursor_]);
        }
        earliest_wake_.store(earliest_in_pass_, relaxed);
        next_sweep_.store((std::max)(earliest_in_pass_, after(now, shortest_wait() / 16)), relaxed);
        earliest_in_pass_ = never;
        cursor_ = 0;
        passes_.fetch_add(1, relaxed);
        return true;
    }

    /// How many passes `sweep` has finished, for whichever callers.
    [[nodiscard]] unsigned passes() const noexcept { return passes_.load(relaxed); }

    /// Calls `visit(groups, group, clock, reports)` for each open group, a few at each turn at the lock, and
    /// `drain(reports)` after each turn. False if it gave up on the lock.
    ///
    /// No groups merge meanwhile, or counts could move to one that it has already passed.
    bool walk(std::chrono::nanoseconds patience, const auto& visit, const auto& drain) noexcept {
        Reports reports{undelivered_};
        bool is_finished = false;
        ++walks_;
        for (std::size_t index = 0; !is_finished; drain(reports)) {
            const Ticks clock = settings_.now();
            const TryGuard guard{mutex_, patience};
            if (!guard) break;
            const std::size_t end = (std::min)(index + effort_per_turn / effort_per_group, groups_.wakes().size());
            for (; index < end && !reports.full(); ++index) {
                if (groups_.at(index).is_live()) visit(groups_, groups_.at(index), clock, reports);
            }
            is_finished = index == groups_.wakes().size();
        }
        --walks_;
        return is_finished;
    }

    /// See `Groups::configure`. Unlike a walk, it changes all groups in one turn at the lock.
    void configure(bool forgets_values) {
        const Ticks now = settings_.now();
        const std::lock_guard lock{mutex_};
        groups_.configure(std::exchange(options_, settings_.options), forgets_values);
        longest_window_.store((std::max)(options_.window, options_.backoff).count(), relaxed);
        wake_by(now);
    }

    /// Makes the group of `from` part of that of `into`, if both are open. False during a walk, or if the lock is busy:
    /// try again.
    [[nodiscard]] bool try_merge(Key from, Key into) noexcept {
        const TryGuard guard{mutex_};
        if (!guard || walks_ != 0) return false;
        if (contains(from) && contains(into)) groups_.merge(*group_of(from), *group_of(into));
        wake_by(earliest_wake_.load(relaxed));
        return true;
    }

    /// See `Groups::describe`. The counts are as of the last walk. It waits for the lock.
    void describe(Stats& stats) noexcept {
        const std::lock_guard lock{mutex_};
        groups_.describe(stats);
    }

private:
    static constexpr std::memory_order acquire = std::memory_order_acquire;
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;
    // A turn at the lock reads 4096 wake times, or visits 64 groups: a few microseconds either way.
    static constexpr std::size_t effort_per_turn = 4096;
    static constexpr std::size_t effort_per_group = 64;

    /// A wake time is at most a window after its group's last record. One far beyond that means the clock went back.
    [[nodiscard]] bool is_due(Ticks wake, Ticks now) const noexcept {
        const Ticks window = longest_window_.load(relaxed);
        return wake != never && (now >= wake || wake >= after(after(now, window), window));
    }

    [[nodiscard]] Ticks shortest_wait() const noexcept {
        return (std::min)(options_.window, options_.report_interval).count();
    }

    void wake_by(Ticks wake) noexcept {
        earliest_in_pass_ = (std::min)(earliest_in_pass_, wake);
        if (wake < earliest_wake_.load(relaxed)) earliest_wake_.store(wake, relaxed);
        if (wake < next_sweep_.load(relaxed)) next_sweep_.store(wake, relaxed);
    }

    // Read by every hit.
    Buckets buckets_;
    std::atomic<Ticks> longest_window_;
    std::atomic<Ticks> earliest_wake_{never};
    std::atomic<Ticks> next_sweep_{never};
    std::atomic<unsigned> undelivered_{0};
    const Settings& settings_;

    // Written by misses.
    alignas(cache_line) std::mutex mutex_;
    Options options_;  // The one copy that decides when groups pass, report and close. It is read only under the lock.
    Groups groups_;
    std::atomic<unsigned> walks_{0};
    std::atomic<unsigned> passes_{0};
    std::size_t cursor_ = 0;
    Ticks earliest_in_pass_ = never;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
