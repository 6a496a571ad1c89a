#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/detail/window/groups.hpp>
#include <stormfold/stats.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Counts repeats in a sliding window, in fixed memory, from any number of threads.
///
/// Protocol:
/// - `hit`, `pattern_of`, `contains` and the two `…_due` tests take no lock. `Buckets` explains why a count made that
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

    WindowTable(const Options& options, Templates& templates)
        : buckets_(options.capacity),
          longest_window_((std::max)(options.window, options.backoff).count()),
          options_(options),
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
        if ((is_late ? due == at_once : now >= due) || (pattern != nullptr && notice.pattern.load(relaxed) != pattern))
            return {};
        if (notice.has_batch_limit.load(relaxed) && !is_late && groups_.fills_batch(notice.group.load(relaxed)))
            return {};
        return {group, buckets_.try_count(bucket, key, now)};
    }

    void prefetch(Key key) const noexcept { buckets_.prefetch(key); }

    /// That of the key's group, if it has one.
    [[nodiscard]] Pin<fields::Pattern> pattern_of(Key key) noexcept {
        const Index bucket = key == 0 ? nowhere : buckets_.find(key);
        return Pin{bucket == nowhere ? nullptr : buckets_.notice(bucket).pattern.load(acquire)};
    }

    [[nodiscard]] bool contains(Key key) const noexcept { return key != 0 && buckets_.find(key) != nowhere; }

    /// Keeps the storm of a key going, for a record that passes uncounted.
    void touch(Key key, Ticks now) noexcept {
        if (const Index bucket = key == 0 ? nowhere : buckets_.find(key); bucket != nowhere)
            buckets_.touch(bucket, now);
    }

    /// For a record that passes unread. It may belong to any open storm, so none of them can then say that it ended.
    void note_unread(Ticks clock) noexcept { groups_.note_unread(clock); }

    [[nodiscard]] bool must_evict_for(Key key, Ticks now) const noexcept {
        return groups_.is_full(now) && buckets_.must_evict_for(key);
    }

    /// Settles a record that `hit` did not; see `Groups::place`. False if the lock was not to be had within `patience`.
    /// `reports` must be empty.
    [[nodiscard]] bool place(Arrival& arrival, std::chrono::nanoseconds patience, Reports& reports,
                             std::optional<Outcome>& outcome) {
        const TryGuard guard{mutex_, patience};
        if (!guard) return false;
        outcome = groups_.place(arrival, flushes_ == 0, reports);
        // A storm may have started, or may have joined an idle group.
        wake_by(after(after(arrival.now, arrival.lag), shortest_wait()));
        return true;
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

    enum class Progress { more, finished, busy };

    /// Takes the shared pass over all groups a few due groups further.
    Progress sweep(Ticks now, std::chrono::nanoseconds patience, Reports& reports) noexcept {
        const TryGuard guard{mutex_, patience};
        if (!guard) return Progress::busy;
        for (Index effort = 0; cursor_ < groups_.extent(); ++cursor_, ++effort) {
            if (reports.full() || effort >= effort_per_turn) return Progress::more;
            if (is_due(groups_.wake(cursor_), now)) {
                groups_.tend_by_clock(cursor_, now, reports);
                effort += effort_per_group;
            }
            earliest_in_pass_ = (std::min)(earliest_in_pass_, groups_.wake(cursor_));
        }
        earliest_wake_.store(earliest_in_pass_, relaxed);
        next_sweep_.store((std::max)(earliest_in_pass_, after(now, shortest_wait() / 16)), relaxed);
        earliest_in_pass_ = never;
        cursor_ = 0;
        passes_.fetch_add(1, relaxed);
        return Progress::finished;
    }

    /// How many passes `sweep` has finished, for whichever callers.
    [[nodiscard]] unsigned passes() const noexcept { return passes_.load(relaxed); }

    /// Calls `visit(groups, index)` for a few groups from `cursor` on, and moves it past them.
    template <class Visit>
    Progress walk(Index& cursor, std::chrono::nanoseconds patience, const Reports& reports,
                  const Visit& visit) noexcept {
        const TryGuard guard{mutex_, patience};
        if (!guard) return Progress::busy;
        for (Index effort = 0; cursor < groups_.extent(); ++cursor, effort += effort_per_group) {
            if (reports.full() || effort >= effort_per_turn) return Progress::more;
            visit(groups_, cursor);
        }
        return Progress::finished;
    }

    /// See `Groups::configure`. Unlike a walk, it changes all groups in one turn at the lock.
    void configure(Options options, bool forgets_values, Ticks now) noexcept {
        const std::lock_guard lock{mutex_};
        longest_window_.store((std::max)(options.window, options.backoff).count(), relaxed);
        groups_.configure(std::exchange(options_, std::move(options)), forgets_values);
        wake_by(now);
    }

    /// Keeps groups from merging while it is held, or counts could move to a group that a flush has already passed.
    class FlushScope {
    public:
        explicit FlushScope(WindowTable& table) noexcept : flushes_(table.flushes_) { ++flushes_; }
        ~FlushScope() { --flushes_; }
        FlushScope(const FlushScope&) = delete;
        FlushScope& operator=(const FlushScope&) = delete;

    private:
        std::atomic<unsigned>& flushes_;
    };

    /// See `Groups::merge`. False during a flush, or if the lock is busy: try again.
    [[nodiscard]] bool try_merge(Key from, Key into) noexcept {
        const TryGuard guard{mutex_};
        if (!guard || flushes_ != 0) return false;
        groups_.merge(from, into);
        wake_by(earliest_wake_.load(relaxed));
        return true;
    }

    /// Fills in `evictions`, and the records suppressed as of the last walk. It waits for the lock.
    void describe(Stats& stats) noexcept {
        const std::lock_guard lock{mutex_};
        stats.suppressed_by_level = groups_.harvested();
        stats.evictions = groups_.evictions();
    }

private:
    static constexpr std::memory_order acquire = std::memory_order_acquire;
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;
    // A turn at the lock reads 4096 wake times, or visits 64 groups: a few microseconds either way.
    static constexpr Index effort_per_turn = 4096;
    static constexpr Index effort_per_group = 64;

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

    // Written by misses.
    alignas(cache_line) std::mutex mutex_;
    Options options_;  // The one copy that decides when groups pass, report and close. It is read only under the lock.
    Groups groups_;
    std::atomic<unsigned> flushes_{0};
    std::atomic<unsigned> passes_{0};
    Index cursor_ = 0;
    Ticks earliest_in_pass_ = never;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
