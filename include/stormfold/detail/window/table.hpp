#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/detail/window/groups.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Counts repeats in a sliding window, in fixed memory, from any number of threads.
///
/// Protocol:
/// - `hit`, `group_of`, `contains` and `is_due` take no lock. `Buckets` explains why a count made that way survives a
///   concurrent eviction.
/// - Whoever has `lock` holds the one mutex and acts as the keeper, through `Groups`. No thread holds another lock with
///   it, and it calls no code of the host's.
/// - A logging thread waits `brief_wait` for the mutex. Failing that, it counts its record without the lock if a bucket
///   will take it and it cannot be news, leaving what is due to the next caller. Any other record of an open group
///   waits a millisecond more. Otherwise it passes.
/// - Summaries leave in the caller's `Reports`, to be delivered once the mutex is free. The counts in them have been
///   taken out of the table, so exactly one caller has each.
/// - A sweep or a walk takes the mutex many times, for a few groups each, so that its hold stays short.
class WindowTable {
    struct Unlock {
        std::mutex* mutex;
        void operator()(Groups* /*groups*/) const noexcept { mutex->unlock(); }
    };

public:
    WindowTable(const Settings& settings, Templates& templates)
        : buckets_(settings.options.capacity), settings_(settings), groups_(buckets_, settings, templates) {}

    /// Counts a record that `pattern` finds routine, if its bucket has that pattern and nothing is due. Null stands for
    /// any pattern. With `is_late`, the lock was not to be had, and only a record that must pass is refused.
    /// It fills in the verdict and the group of a record that it counts.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] bool hit(Hashed& hashed, Key key, const fields::Pattern* pattern = nullptr,
                                                    bool is_late = false) noexcept {
        const Index bucket = buckets_.find(key);
        if (bucket == nowhere) return false;
        // Read first: a count that succeeds proves that the bucket was still this key's.
        const Buckets::Notice& notice = buckets_.notice(bucket);
        const Ticks due = notice.due.load(acquire);
        const std::uint64_t group = notice.group_fingerprint.load(relaxed);
        Group* const own = notice.group.load(acquire);
        if ((is_late ? due == at_once : hashed.now >= due) || (pattern != nullptr && own != pattern)) return false;
        if (notice.has_batch_limit.load(relaxed) && !is_late && own->batch.fetch_sub(1, relaxed) <= 1) return false;
        if (!buckets_.try_count(bucket, key, hashed.now)) return false;
        hashed.decision.verdict = is_alias(key) ? Verdict::variant : Verdict::repeat;
        hashed.decision.group = group;
        return true;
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

    /// The groups, under the lock. Null if that was not to be had.
    [[nodiscard]] std::unique_ptr<Groups, Unlock> lock(std::chrono::nanoseconds patience = brief_wait) noexcept {
        const bool is_locked = within_patience(patience, [this] { return mutex_.try_lock(); });
        if (is_locked) is_stalled_.store(false, relaxed);
        return {is_locked ? &groups_ : nullptr, {&mutex_}};
    }

    /// Waits long enough for a holder that is draining rows, but only once for one that has stalled.
    [[nodiscard]] std::unique_ptr<Groups, Unlock> lock_patiently() noexcept {
        auto groups = lock(std::chrono::milliseconds(is_stalled_.load(relaxed) ? 0 : 1));
        if (!groups) is_stalled_.store(true, relaxed);
        return groups;
    }

    /// Whether some group may have a window or an interval that has run out, and had by the time `limit`.
    [[nodiscard]] bool is_due(Ticks now, Ticks limit = never) const noexcept {
        return (std::min)(now, limit) >= groups_.first_wake.load(relaxed) || now < groups_.least_clock.load(relaxed);
    }

    /// Tends a few groups that are due. False if there was none, or if the lock was not to be had.
    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] bool sweep(std::chrono::nanoseconds patience, Outbox& outbox) noexcept {
        Reports reports{outbox};
        const Ticks clock = settings_.now();
        const auto groups = lock(patience);
        std::size_t tended = 0;
        while (groups && tended < groups_per_turn && !reports.full() && groups->tend_next(clock, reports)) ++tended;
        return tended != 0;
    }

    /// Calls `visit(groups, group, clock, reports)` for each open group, a few at each turn at the lock. False if it
    /// gave up on the lock.
    bool walk(std::chrono::nanoseconds patience, Outbox& outbox, const auto& visit) noexcept {
        bool is_finished = false;
        ++groups_.walks;
        for (std::size_t index = 0; !is_finished;) {
            Reports reports{outbox};
            const Ticks clock = settings_.now();
            const auto groups = lock(patience);
            if (!groups) break;
            const LazyPool<Group>& all = groups->all();
            const std::size_t end = (std::min)(index + groups_per_turn, all.size());
            for (; index < end && !reports.full(); ++index) {
                if (all.at(index).is_live()) visit(*groups, all.at(index), clock, reports);
            }
            is_finished = index == all.size();
        }
        --groups_.walks;
        return is_finished;
    }

    /// Makes the group of `from` part of that of `into`, if both are open. False during a walk, or if the lock is busy:
    /// try again.
    [[nodiscard]] bool try_merge(Key from, Key into) noexcept {
        const auto groups = lock();
        if (!groups || groups->walks != 0) return false;
        if (contains(from) && contains(into)) groups->merge(*group_of(from), *group_of(into));
        return true;
    }

private:
    static constexpr std::memory_order acquire = std::memory_order_acquire;
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;
    static constexpr std::size_t groups_per_turn = 64;  // A few microseconds.

    // Read by every hit.
    Buckets buckets_;
    const Settings& settings_;

    // Written by misses.
    alignas(cache_line) std::mutex mutex_;
    std::atomic<bool> is_stalled_{false};
    Groups groups_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
