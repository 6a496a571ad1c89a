#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/prefetch.hpp>
#include <stormfold/detail/window/arrival.hpp>
#include <stormfold/detail/window/buckets.hpp>
#include <stormfold/detail/window/histories.hpp>
#include <stormfold/detail/window/pace.hpp>
#include <stormfold/detail/window/report.hpp>
#include <stormfold/detail/window/roster.hpp>
#include <stormfold/detail/window/summary_ids.hpp>
#include <stormfold/detail/window/tag_filter.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The keeper of `Buckets`: when a group opens, grows, reports and closes. Not thread-safe.
///
/// A group is reported before it is freed.
class Groups {
public:
    /// Beyond this, new fingerprints of a group are counted on their alias, so that one storm cannot fill the table.
    static constexpr Index max_variants = Report::max_variants;
    /// Bounds the time that any one group takes under the lock.
    static constexpr Index max_members = 512;

    Groups(Buckets& buckets, const Timing& timing, std::optional<std::uint64_t> id_seed, Templates& templates)
        : buckets_(buckets),
          timing_(timing),
          histories_(buckets.size() / 2, timing),
          ids_(id_seed),
          roster_(buckets, timing_),
          templates_(templates),
          batches_(timing.batch_limit != 0 ? buckets.size() : 0) {
        // Each group has a bucket, so neither ever grows past this.
        groups_.reserve(buckets.size());
        wakes_.reserve(buckets.size());
    }

    /// One more than the highest index of a group.
    [[nodiscard]] Index extent() const noexcept { return static_cast<Index>(groups_.size()); }
    /// No later than the moment when the group next needs `tend`; `never` for a free index.
    [[nodiscard]] Ticks wake(Index group) const noexcept { return wakes_[group]; }
    /// Records suppressed, but for those still in the buckets' cells.
    [[nodiscard]] std::uint64_t harvested() const noexcept { return roster_.harvested(); }
    [[nodiscard]] std::uint64_t evictions() const noexcept { return evictions_; }

    /// Adds a record to a group's batch, and says whether that may fill it. Any thread may call this, with no lock.
    [[nodiscard]] bool fills_batch(Index group) noexcept {
        return batches_[group].fetch_add(1, std::memory_order_relaxed) + 1 >= timing_.batch_limit;
    }

    /// Passes or counts a record. Nothing if it has no open group and no label to open one with. Without `may_merge`,
    /// groups that turn out to be one stay apart until a later call. It throws only before the record is counted.
    [[nodiscard]] std::optional<Outcome> place(Arrival& arrival, bool may_merge, Reports& reports) {
        Index bucket = nowhere;
        for (const Key key : {arrival.key, arrival.alias, arrival.relative}) {
            if (bucket == nowhere && key != 0) bucket = if_open(buckets_.find(key), arrival, reports);
        }
        Candidate& candidate = arrival.candidate;
        const fields::Pattern* const known = bucket == nowhere ? nullptr : groups_[roster_.group_of(bucket)].pattern;
        const bool is_routine = known != nullptr && known->version == candidate.routine_version;
        if (known != nullptr && !is_routine) learn(*known->owner, known, candidate, may_merge);
        if (bucket == nowhere && candidate.nearest && candidate.nearest->is_live()) {
            fields::Template& statement = *candidate.nearest;
            learn(statement, nullptr, candidate, may_merge);
            const fields::Pattern* const found = statement.group_of(candidate.row, candidate.identity);
            if (found != nullptr) bucket = if_open(groups_[found->group].first, arrival, reports);
            if (bucket != nowhere) arrival.alias = found->alias;
            arrival.by_words = true;
        }
        if (bucket != nowhere) return offer(roster_.group_of(bucket), arrival, is_routine, reports);
        if (!arrival.label) return std::nullopt;
        return Outcome{open(arrival, reports) ? Verdict::first : Verdict::untracked, arrival.fingerprint};
    }

    /// A group lives on its records' own times, so that one fed from a backed-up queue does not look idle.
    void tend_by_clock(Index index, Ticks clock, Reports& reports) noexcept {
        tend(index, before(clock, groups_[index].lag), reports);
    }

    /// Reports what the group has suppressed, if anything. It stays open, unless its window has run out.
    void flush(Index index, Ticks clock, const TagFilter& only, Reports& reports) noexcept {
        const Group& group = groups_[index];
        if (group.size == 0 || (only && !only(group.label.tags))) return;
        if (!expire(index, before(clock, group.lag), reports)) report(index, reports);
    }

    /// Makes the group of `from` part of the group of `into`, counts and all, if both are open and fit in one.
    void merge(Key from, Key into) noexcept {
        const Index from_bucket = buckets_.find(from);
        const Index into_bucket = buckets_.find(into);
        if (from_bucket == nowhere || into_bucket == nowhere) return;
        merge_groups(roster_.group_of(from_bucket), roster_.group_of(into_bucket));
    }

    /// Brings the counts that a template learns by up to date.
    void count_records(fields::Template& statement) noexcept {
        std::uint64_t records = statement.learned.closed_records;
        statement.for_each_pattern([&](const fields::Pattern& pattern) {
            count_records(groups_[pattern.group]);
            records += pattern.records;
        });
        statement.records.store(records, std::memory_order_relaxed);
    }

private:
    void merge_groups(Index source_index, Index index) noexcept {
        Group& source = groups_[source_index];
        Group& target = groups_[index];
        if (source_index == index || source.size + target.size > max_members) return;
        count_records(source);
        completes([&] { templates_.merge(*source.pattern, *target.pattern); });
        roster_.for_members(source, [&](Index member) { roster_.link(member, target, index); });
        target.pending.add(source.pending);
        target.pace.note_suppressed(source.pending.count);
        target.passed += source.passed;
        target.records += source.records;
        target.total += source.total;
        target.started = (std::min)(target.started, source.started);
        release(source_index);
    }

    /// A bucket of the same group, unless that was due to close.
    Index if_open(Index bucket, const Arrival& arrival, Reports& reports) noexcept {
        if (bucket == nowhere) return nowhere;
        const Index index = roster_.group_of(bucket);
        groups_[index].lag = arrival.lag;
        const bool is_due = buckets_.is_idle(bucket, arrival.now) || arrival.now >= groups_[index].pace.next_report();
        return is_due && !tend(index, arrival.now, reports) ? nowhere : groups_[index].first;
    }

    void count_records(Group& group) noexcept {
        roster_.harvest(group);
        group.pattern->records = group.records;
        group.pattern->has_rows = group.pending.count != 0;
    }

    /// Teaches a template a record. When a field becomes data, the groups that it kept apart join the oldest of them.
    void learn(fields::Template& statement, const fields::Pattern* known, Candidate& candidate, bool may_merge) {
        count_records(statement);
        templates_.learn(statement, known, candidate);
        if (!may_merge || !std::exchange(statement.learned.may_merge, false)) return;
        statement.for_each_pattern([&](const fields::Pattern& pattern) {
            const Index twin = statement.find(pattern.words)->group;
            const bool is_older = groups_[pattern.group].started < groups_[twin].started;
            merge_groups(is_older ? twin : pattern.group, is_older ? pattern.group : twin);
        });
    }

    /// Closes the group if its window has run out, or else ends its interval if that has. Says whether it is open.
    bool tend(Index index, Ticks now, Reports& reports) noexcept {
        if (expire(index, now, reports)) return false;
        Group& group = groups_[index];
        if (now >= group.pace.next_report()) {
            roster_.harvest(group);
            if (!group.pace.holds_back(timing_, group.pending.count, is_flowing(group, now)))
                group.pace.note_summary(timing_, report(index, reports));
            roster_.for_members(group, [&](Index bucket) {
                const bool stale = !buckets_.holds_aliases(bucket) && buckets_.is_idle(bucket, now);
                if (stale && group.size > 1) roster_.remove(bucket, group);
            });
            group.pace.start_interval(timing_, now);
            roster_.announce(group);
        }
        schedule(index, roster_.last_seen(group));
        return true;
    }

    /// Whether its silence is still no more than a steady trickle has between two records, with room to spare.
    [[nodiscard]] bool is_flowing(const Group& group, Ticks now) noexcept {
        if (group.records < 2) return false;
        const Ticks last = roster_.last_seen(group);
        const Ticks mean_gap = before(last, group.started) / static_cast<Ticks>(group.records - 1);
        return before(now, last) / 3 < mean_gap;
    }

    /// Closes the group if its window has run out, and says whether it did.
    bool expire(Index index, Ticks now, Reports& reports) noexcept {
        Group& group = groups_[index];
        const Ticks last = roster_.last_seen(group);
        const Ticks window = group.pace.window(timing_);
        if (within(now, last, window)) return false;
        group.pace.note_summary(timing_, close(index, reports, last));
        const bool burst = group.total != 0 && within(group.started, last, window / 2);
        histories_.remember(group.key, group.pace.legacy(timing_, burst), after(last, window));
        return true;
    }

    /// Reports what the group has suppressed, if anything. `ended` is when its last record came, if its storm is over.
    Written report(Index index, Reports& reports, std::optional<Ticks> ended = {}) noexcept {
        Group& group = groups_[index];
        roster_.harvest(group);
        if (group.pending.count == 0) {
            if (!ended || !timing_.closing_notice || group.total == 0) return {};
            group.pending = {0, *ended, *ended};
        }
        Report& out = reports.add();
        templates_.describe(*group.pattern, out.description);
        roster_.harvest(group);
        templates_.start_period(*group.pattern);
        group.total += group.pending.count;
        out.storm_started = (std::min)(group.started, group.pending.first);
        out.storm_ended = ended;
        out.summary = {
            .fingerprint = group.fingerprint,
            .count = group.pending.count,
            .passed = group.passed,
            .first = to_time(group.pending.first),
            .last = to_time((std::max)(group.pending.first, group.pending.last)),
            .level = group.label.level,
            .unattributed = group.pending.count,
            .id = ids_.next(group.key, group.pending.first),
            .storm_total = group.total,
            .uncovered = templates_.has_rows() ? group.pending.count - out.description.values.covered.count : 0};
        // Short of memory, the count goes out without its description.
        completes([&] {
            out.summary.tags = group.label.tags;
            out.summary.sample = group.label.sample;
            roster_.for_members(group, [&](Index bucket) {
                const Variant& variant = roster_.variant(bucket);
                if (!buckets_.holds_aliases(bucket) && variant.count + variant.passed != 0) out.name(variant);
            });
        });

        roster_.for_members(group,
                            [&](Index bucket) { roster_.variant(bucket).count = roster_.variant(bucket).passed = 0; });
        group.pending = {};
        group.passed = 0;
        if (!batches_.empty()) batches_[index].store(0, std::memory_order_relaxed);
        return {out.summary.count, out.line_bytes()};
    }

    /// All this is cold, and waiting for each in turn would be most of what a record that never repeats costs.
    [[STORMFOLD_ALWAYS_INLINE]] void prefetch_for_opening(Index vacancy, Key key) noexcept {
        buckets_.prefetch_cells(vacancy);
        prefetch(&roster_.variant(vacancy));
        histories_.prefetch_places(key);
        const Index index = buckets_.is_empty(vacancy) ? free_ : roster_.group_of(vacancy);
        if (index == nowhere) return;
        prefetch(&groups_[index]);
        prefetch(&wakes_[index]);
        if (const Label& old = groups_[index].label; !old.tags.empty()) prefetch(old.tags.data());
    }

    /// Closes some groups that have had one record, until the first records take no more memory than they may.
    void make_room(const fields::Example& example, Reports& reports) noexcept {
        for (Index tried = 0;
             tried < (std::min)(extent(), Index{256}) && !templates_.has_room_for(example) && reports.size() < 4;
             ++tried) {
            Group& group = groups_[++evicted_ % extent()];
            roster_.harvest(group);
            if (group.size == 0 || group.records > 1) continue;
            ++evictions_;
            close(evicted_ % extent(), reports);
        }
    }

    /// False if there is no memory for its template.
    bool open(Arrival& arrival, Reports& reports) {
        // The bucket first: evicting one is what frees a group when all are in use.
        const Index vacancy = buckets_.vacancy(arrival.key, arrival.now).index;
        prefetch_for_opening(vacancy, arrival.alias != 0 ? arrival.alias : arrival.key);
        const Index bucket = vacate(vacancy, nowhere, arrival, reports);
        make_room(*arrival.candidate.example, reports);
        const Index index = free_ != nowhere ? free_ : extent();
        fields::Pattern* const pattern = templates_.open(arrival.candidate, arrival.fingerprint, arrival.alias, index);
        if (pattern == nullptr) return false;
        if (free_ == nowhere) {
            groups_.emplace_back();
            wakes_.push_back(never);
        } else {
            free_ = std::exchange(groups_[index].first, nowhere);
        }
        Group& group = groups_[index];
        group.fingerprint = arrival.fingerprint;
        std::swap(group.label, *arrival.label);  // The caller frees the old one, after the lock.
        group.key = arrival.alias != 0 ? arrival.alias : arrival.key;
        group.pace =
            Pace(timing_, group.label.level, arrival.now, arrival.bytes, histories_.take(group.key, arrival.now));
        group.started = arrival.now;
        group.total = 0;
        group.records = 1;
        group.pattern = pattern;
        group.passed = 1;
        group.lag = arrival.lag;
        schedule(index, arrival.now);

        add(bucket, arrival.key, index, arrival);
        roster_.variant(bucket).passed = 1;
        if (arrival.alias != 0) alias_of(index, arrival, reports);
        return true;
    }

    Outcome offer(Index index, Arrival& arrival, bool is_routine, Reports& reports) {
        Group& group = groups_[index];
        Candidate& candidate = arrival.candidate;
        if (!is_routine) {
            group.pattern->records = group.records;
            if (!templates_.judge(*group.pattern, candidate, arrival.by_words))
                return {Verdict::untracked, group.fingerprint};
        }
        templates_.prepare_row(candidate);
        const bool joined = buckets_.find(arrival.key) == nowhere;
        if (joined && arrival.by_words && !arrival.has_names) {
            roster_.credit(group, group.first, buckets_.harvest(group.first));  // Its latest member.
            templates_.weigh_variant(*group.pattern, roster_.variant(group.first).count, candidate);
        }
        const Index alias = joined && arrival.alias != 0 ? alias_of(index, arrival, reports) : nowhere;
        const Index own = variant_of(index, arrival, reports);
        if (own != nowhere) buckets_.touch(own, arrival.now);
        if (alias != nowhere) buckets_.touch(alias, arrival.now);
        if (own == nowhere && alias == nowhere) buckets_.touch(group.first, arrival.now);

        if (group.pace.follows_rate()) roster_.harvest(group);
        const Ticks due = group.pace.due();
        Verdict verdict = group.pace.judge(timing_, group.records, arrival.now);
        if (group.pace.due() != due) roster_.announce(group);
        if (!is_routine && (candidate.news || verdict != Verdict::repeat))
            fields::Learner::show(*group.pattern->owner, candidate.row);
        if (candidate.news && verdict == Verdict::repeat && timing_.pass_novel) verdict = Verdict::novel;
        if (verdict == Verdict::repeat) {
            templates_.add_row(*group.pattern, candidate, arrival.now);
            roster_.credit(group, own, {1, arrival.now, arrival.now});
            // A counter whose cell is full comes here too.
            if (const Index counted_on = own != nowhere ? own : alias; counted_on != nowhere) {
                roster_.credit(group, counted_on, buckets_.harvest(counted_on));
            }
        } else {
            ++group.passed;
            ++group.records;
            if (own != nowhere) ++roster_.variant(own).passed;
        }
        if (!batches_.empty()) {
            roster_.harvest(group);
            batches_[index].store(group.pending.count, std::memory_order_relaxed);
            if (group.pending.count >= timing_.batch_limit) report(index, reports);
        }
        return {verdict == Verdict::repeat && joined ? Verdict::variant : verdict, group.fingerprint, joined,
                own == nowhere};
    }

    /// The arrival's own bucket, made if the group and the table have room. It never displaces a running storm.
    Index variant_of(Index index, Arrival& arrival, Reports& reports) noexcept {
        if (const Index bucket = buckets_.find(arrival.key); bucket != nowhere) return bucket;
        if (groups_[index].variants >= max_variants && (arrival.has_names || !roster_.drop_one_off(groups_[index])))
            return nowhere;
        const Buckets::Vacancy vacancy = buckets_.vacancy(arrival.key, arrival.now);
        if (!vacancy.roomy) return nowhere;
        return add(vacate(vacancy.index, index, arrival, reports), arrival.key, index, arrival);
    }

    /// The arrival's alias bucket, made if the group has room.
    Index alias_of(Index index, Arrival& arrival, Reports& reports) noexcept {
        if (const Index bucket = buckets_.find(arrival.alias); bucket != nowhere)
            return roster_.group_of(bucket) == index ? bucket : nowhere;
        if (groups_[index].size >= max_members) return nowhere;
        const Index bucket = vacate(buckets_.vacancy(arrival.alias, arrival.now).index, index, arrival, reports);
        return add(bucket, arrival.alias, index, arrival);
    }

    /// Evicts whatever is in `bucket`. Its group goes with its last member, unless it is `growing`. One variant among
    /// several leaves its count to the group's remainder: a summary for each would be a storm of its own.
    Index vacate(Index bucket, Index growing, const Arrival& arrival, Reports& reports) noexcept {
        if (buckets_.is_empty(bucket)) return bucket;
        ++evictions_;
        const Index index = roster_.group_of(bucket);
        if (groups_[index].size == 1 && index != growing) {
            const Ticks clock = after(arrival.now, arrival.lag);
            if (!expire(index, before(clock, groups_[index].lag), reports)) close(index, reports);
            return bucket;
        }
        roster_.credit(groups_[index], bucket, buckets_.retire(bucket));
        if (groups_[index].variants == 1 && !buckets_.holds_aliases(bucket)) report(index, reports);
        roster_.unlink(bucket, groups_[index]);
        return bucket;
    }

    Index add(Index bucket, Key key, Index index, Arrival& arrival) noexcept {
        Variant& variant = roster_.variant(bucket);
        variant.fingerprint = arrival.fingerprint;
        variant.count = variant.passed = 0;
        if (!is_alias(key)) variant.difference.swap(arrival.difference);
        roster_.link(bucket, groups_[index], index);
        buckets_.publish(bucket, key, arrival.now);
        return bucket;
    }

    /// Without `ended` the group is evicted, and its storm may well go on.
    Written close(Index index, Reports& reports, std::optional<Ticks> ended = {}) noexcept {
        Group& group = groups_[index];
        roster_.for_members(group, [&](Index bucket) { roster_.credit(group, bucket, buckets_.retire(bucket)); });
        const Written written = report(index, reports, ended);
        release(index);
        return written;
    }

    void release(Index index) noexcept {
        Group& group = groups_[index];
        group.pending = {};
        group.size = group.variants = 0;
        templates_.close(*std::exchange(group.pattern, nullptr));
        group.first = std::exchange(free_, index);
        wakes_[index] = never;
        if (!batches_.empty()) batches_[index].store(0, std::memory_order_relaxed);
    }

    void schedule(Index index, Ticks last) noexcept {
        const Group& group = groups_[index];
        wakes_[index] = after((std::min)(group.pace.next_report(), after(last, group.pace.window(timing_))), group.lag);
    }

    Buckets& buckets_;
    Timing timing_;
    Histories histories_;
    SummaryIds ids_;
    Roster roster_;
    Templates& templates_;
    std::vector<Group> groups_;
    std::vector<Ticks> wakes_;  // Apart from the groups, so that a sweep reads little memory.
    std::vector<std::atomic<std::uint64_t>> batches_;
    Index free_ = nowhere;
    Index evicted_ = 0;  // Where `make_room` goes on.
    std::uint64_t evictions_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
