#pragma once

#include <stormfold/detail/window/arrival.hpp>
#include <stormfold/detail/window/buckets.hpp>
#include <stormfold/detail/window/group_values.hpp>
#include <stormfold/detail/window/pace.hpp>
#include <stormfold/detail/window/report.hpp>
#include <stormfold/stats.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Each group, under a time no later than when it next needs `Groups::tend`; `never` if it needs none.
using Wakes = std::multimap<Ticks, Group*>;

/// The buckets that report together, and what they have yet to report.
struct Group : fields::Pattern {
    std::atomic<std::int64_t> batch{0};  ///< How many more records would fill it. Counters take from it with no lock.
    Label label;
    Pace pace;
    Ticks lag = 0;
    std::optional<Wakes::iterator> wake;
    Occurrences pending;  // All that it has to report. What its members do not account for is the remainder.
    std::uint64_t passed = 0;
    Ticks started = 0;        // Its latest storm.
    std::uint64_t total = 0;  // Reported in this storm.
    Index members = nowhere;  // The latest to join, which links to the rest.
    Index size = 0;
    Index variants = 0;  // Members that are not aliases.

    /// It lives on its records' own times, so that one that is fed from a backed-up queue does not look idle.
    [[nodiscard]] Ticks time_at(Ticks clock) const noexcept { return before(clock, lag); }

    /// Every pattern is a group's.
    static Group& of(fields::Pattern& pattern) noexcept { return static_cast<Group&>(pattern); }
};

/// Which buckets each group has, and the way of their counts to it. Not thread-safe.
///
/// A count only ever moves forward: from a cell to its bucket's variant, from a bucket that leaves to its group's
/// remainder, and from both into one report.
class Roster {
public:
    Roster(Buckets& buckets, const Options& options) : buckets_(buckets), options_(options), members_(buckets.size()) {}

    ByLevel harvested{};  ///< Records suppressed, but for those still in the buckets' cells.

    [[nodiscard]] Variant& variant(Index bucket) noexcept { return members_[bucket].variant; }
    [[nodiscard]] Group& group_of(Index bucket) const noexcept { return *buckets_.notice(bucket).group; }

    /// `visit` may remove or move the member that it is given.
    template <class Visit>
    void for_members(const Group& group, const Visit& visit) {
        for (Index bucket = group.members; bucket != nowhere;) visit(std::exchange(bucket, members_[bucket].next));
    }

    void link(Index bucket, Group& group) noexcept {
        members_[bucket].next = std::exchange(group.members, bucket);
        ++group.size;
        group.variants += buckets_.holds_aliases(bucket) ? 0U : 1U;
        Buckets::Notice& notice = buckets_.notice(bucket);
        notice.group.store(&group, std::memory_order_release);
        notice.group_fingerprint.store(group.fingerprint, std::memory_order_relaxed);
        announce(group, bucket);
    }

    void unlink(Index bucket, Group& group) noexcept {
        Index* link = &group.members;
        while (*link != bucket) link = &members_[*link].next;
        *link = members_[bucket].next;
        --group.size;
        group.variants -= buckets_.holds_aliases(bucket) ? 0U : 1U;
    }

    /// Empties a bucket, and takes its last counts.
    void retire(Index bucket, Group& group) noexcept { credit(group, bucket, buckets_.retire(bucket)); }

    /// Tells counters when the group next needs the keeper, and how long its window is.
    void announce(const Group& group) noexcept {
        for_members(group, [&](Index bucket) { announce(group, bucket); });
    }

    [[nodiscard]] Ticks last_seen(const Group& group) noexcept {
        Ticks last = at_once;
        for_members(group, [&](Index bucket) { last = (std::max)(last, buckets_.last_seen(bucket)); });
        return last;
    }

    void restart(const Group& group, Ticks last) noexcept {
        for_members(group, [&](Index bucket) { buckets_.restart(bucket, last); });
    }

    void harvest(Group& group) noexcept {
        for_members(group, [&](Index bucket) { credit(group, bucket, buckets_.harvest(bucket)); });
    }

    /// `bucket` is `nowhere` for records that have none.
    void credit(Group& group, Index bucket, const Occurrences& tally) noexcept {
        if (bucket != nowhere) members_[bucket].variant.count += tally.count;
        group.pending.add(tally);
        group.pace.note_suppressed(tally.count);
        group.records += tally.count;
        harvested[index_of(group.label.level)] += tally.count;
    }

    /// Fills in a report, and unless it only `peeks`, takes the group's counts and values away.
    void describe(Group& group, GroupValues& values, bool peeks, Report& out) noexcept {
        values.describe(group, out, peeks);
        harvest(group);
        if (!peeks) values.start_period(group);
        // A group with nothing to report is dated by its last record.
        const Ticks last = last_seen(group);
        const Occurrences pending = group.pending.count != 0 ? group.pending : Occurrences{0, last, last};
        out.storm_started = (std::min)(group.started, pending.first);
        out.summary = {.fingerprint = group.fingerprint,
                       .count = pending.count,
                       .passed = group.passed,
                       .first = to_time(pending.first),
                       .last = to_time((std::max)(pending.first, pending.last)),
                       .level = group.label.level,
                       .unattributed = pending.count,
                       .storm_total = group.total + pending.count,
                       .uncovered = options_.report_values ? pending.count - out.values.covered.count : 0,
                       .max_bytes = options_.max_summary_bytes,
                       .dry_run = options_.dry_run};
        // Short of memory, the count goes out without its description.
        completes([&] {
            out.summary.tags = group.label.tags;
            out.summary.sample = group.label.sample;
            for_members(group, [&](Index bucket) {
                const Variant& variant = members_[bucket].variant;
                if (!buckets_.holds_aliases(bucket) && variant.count + variant.passed != 0) out.name(variant);
            });
        });
        if (peeks) return;
        for_members(group, [&](Index bucket) { variant(bucket).count = variant(bucket).passed = 0; });
        group.total += std::exchange(group.pending, {}).count;
        group.passed = 0;
    }

private:
    /// The keeper's side of a bucket.
    struct Member {
        Variant variant;
        Index next = nowhere;
    };

    void announce(const Group& group, Index bucket) noexcept {
        Buckets::Notice& notice = buckets_.notice(bucket);
        notice.due.store(group.pace.due(options_), std::memory_order_release);
        notice.window.store(group.pace.window(options_), std::memory_order_relaxed);
        notice.has_batch_limit.store(options_.batch_limit != 0, std::memory_order_relaxed);
    }

    Buckets& buckets_;
    const Options& options_;
    std::vector<Member> members_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
