#pragma once

#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/window/arrival.hpp>
#include <stormfold/detail/window/roster.hpp>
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

    Groups(Buckets& buckets, const Options& options, Templates& templates)
        : buckets_(buckets),
          options_(options),
          roster_(buckets, options),
          templates_(templates),
          batches_(buckets.size()),
          id_(options.id_seed ? *options.id_seed : fresh_seed(this)) {
        // Each group has a bucket, so neither ever grows past this.
        groups_.reserve(buckets.size());
        wakes_.reserve(buckets.size());
    }

    /// One more than the highest index of a group.
    [[nodiscard]] Index extent() const noexcept { return static_cast<Index>(groups_.size()); }
    /// No later than the moment when the group next needs `tend`; `never` for a free index.
    [[nodiscard]] Ticks wake(Index group) const noexcept { return wakes_[group]; }
    /// Records suppressed, but for those still in the buckets' cells.
    [[nodiscard]] const ByLevel& harvested() const noexcept { return roster_.harvested(); }
    [[nodiscard]] std::uint64_t evictions() const noexcept { return evictions_; }

    /// Adds a record to a group's batch, and says whether that may fill it. Any thread may call this, with no lock.
    [[nodiscard]] bool fills_batch(Index group) noexcept { return batches_[group].fetch_sub(1, relaxed) <= 1; }

    /// Whether a new group has lately had to evict one that was not idle. Any thread may call this too, and the next.
    [[nodiscard]] bool is_full(Ticks now) const noexcept { return now < full_until_.load(relaxed); }

    void note_unread(Ticks clock) noexcept {
        if (unread_.load(relaxed) != clock) unread_.store(clock, relaxed);
    }

    /// Passes or counts a record. Nothing if it has no open group and no label to open one with. Without `may_merge`,
    /// groups that turn out to be one stay apart until a later call. It throws only before the record is counted.
    [[nodiscard]] std::optional<Outcome> place(Arrival& arrival, bool may_merge, Reports& reports) {
        Index bucket = nowhere;
        for (const Key key : {arrival.key, arrival.alias, arrival.relative}) {
            if (bucket == nowhere && key != 0) bucket = if_open(buckets_.find(key), arrival, reports);
        }
        const fields::Pattern* const known = bucket == nowhere ? nullptr : groups_[roster_.group_of(bucket)].pattern;
        const bool is_routine = known != nullptr && known->version == arrival.routine_version;
        if (known != nullptr && !is_routine) learn(*known->owner, known, arrival, may_merge);
        if (bucket == nowhere && arrival.nearest && arrival.nearest->is_live()) {
            fields::Template& statement = *arrival.nearest;
            learn(statement, nullptr, arrival, may_merge);
            const fields::Pattern* const found = statement.group_of(arrival.row, arrival.identity);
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

    /// Reports what the group has suppressed. It stays open unless this `closes` it, or its window has run out.
    void flush(Index index, Ticks clock, const TagFilter& only, bool closes, Reports& reports) noexcept {
        const Group& group = groups_[index];
        if (group.size == 0 || (only && !only(group.label.tags))) return;
        const std::uint64_t evictions = evictions_;  // Closing on request is none.
        if (!expire(index, before(clock, group.lag), reports, closes)) report(index, reports);
        evictions_ = evictions;
    }

    /// Whether the group has a running storm that has suppressed something. If so, `reports` may get a copy of it.
    bool peek(Index index, Ticks clock, Reports* reports) noexcept {
        Group& group = groups_[index];
        roster_.harvest(group);
        const bool is_storm = group.size != 0 && group.total + group.pending.count != 0 &&
                              within(before(clock, group.lag), roster_.last_seen(group), group.pace.window(options_));
        if (is_storm && reports != nullptr) roster_.describe(group, templates_, true, reports->add());
        return is_storm;
    }

    /// For when the options have changed from `old`. With `forgets_values`, rows are to hold other fields from now on.
    void configure(const Options& old, bool forgets_values) noexcept {
        if (options_.id_seed != old.id_seed) id_ = options_.id_seed.value_or(fresh_seed(this));
        templates_.configure(options_);
        for (Index index = 0; index < extent(); ++index) {
            Group& group = groups_[index];
            if (group.size == 0) continue;
            roster_.harvest(group);
            group.pace.configure(options_, old, group.label.level);
            start_batch(index);
            schedule(index, roster_.last_seen(group));
            if (!forgets_values) continue;
            templates_.forget_values(*group.pattern);
            roster_.for_members(group, [&](Index bucket) { roster_.variant(bucket).difference.clear(); });
        }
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
        statement.records.store(records, relaxed);
    }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;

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
        if (target.pace.is_idle() && !source.pace.is_idle())
            start_storm(index, source.started, source.pattern->first->text.size());
        target.total += source.total;
        if (!source.pace.is_idle()) target.started = (std::min)(target.started, source.started);
        roster_.announce(target);
        wakes_[index] = (std::min)(wakes_[index], wakes_[source_index]);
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
    void learn(fields::Template& statement, const fields::Pattern* known, Arrival& arrival, bool may_merge) {
        count_records(statement);
        templates_.learn(statement, known, arrival);
        if (!may_merge || !std::exchange(statement.learned.may_merge, false)) return;
        statement.for_each_pattern([&](const fields::Pattern& pattern) {
            const Index twin = statement.find(pattern.words)->group;
            const bool is_older = groups_[pattern.group].started < groups_[twin].started;
            merge_groups(is_older ? twin : pattern.group, is_older ? pattern.group : twin);
        });
    }

    /// Ends the group's storm if its window has run out, or else its interval if that has. Says whether it is open.
    bool tend(Index index, Ticks now, Reports& reports) noexcept {
        if (expire(index, now, reports)) return false;
        Group& group = groups_[index];
        if (now >= group.pace.next_report()) {
            if (group.pace.is_summary_due(options_, group.pending.count, group.total, now))
                group.pace.note_summary(report(index, reports), now);
            roster_.for_members(group, [&](Index bucket) {
                const bool stale = !buckets_.holds_aliases(bucket) && buckets_.is_idle(bucket, now);
                if (stale && group.size > 1) roster_.remove(bucket, group);
            });
            group.pace.start_interval(options_, now);
        }
        schedule(index, roster_.last_seen(group));
        return true;
    }

    /// Ends the group's storm if its window has run out. Says whether that closed the group, or else left it idle.
    bool expire(Index index, Ticks now, Reports& reports, bool must_close = false) noexcept {
        Group& group = groups_[index];
        roster_.harvest(group);
        const Ticks last = roster_.last_seen(group);
        group.pace.measure(group.records, last);
        const bool goes_on = within(now, last, group.pace.window(options_));
        if (goes_on && !must_close) return false;
        evictions_ += goes_on && !group.pace.is_idle() ? 1U : 0U;
        const bool is_known = !goes_on && unread_.load(relaxed) < after(last, group.lag);
        const std::optional<Ticks> ended = is_known ? std::optional(last) : std::nullopt;
        if (must_close || !group.pace.stop(options_, now)) {
            roster_.for_members(group, [&](Index bucket) { roster_.credit(group, bucket, buckets_.retire(bucket)); });
            report(index, reports, ended);
            release(index);
            return true;
        }
        group.pace.note_summary(report(index, reports, ended), now);
        group.pattern->stats = {};
        group.total = 0;
        roster_.restart(group, last);
        schedule(index, last);
        return false;
    }

    /// Reports what the group has suppressed, and gives the summary's size, or 0 if there was nothing to say. `ended`
    /// is when its last record came, if its fault has stopped.
    std::size_t report(Index index, Reports& reports, std::optional<Ticks> ended = {}) noexcept {
        Group& group = groups_[index];
        roster_.harvest(group);
        if (group.pending.count == 0 && (!ended || !options_.closing_notice || group.total == 0)) return 0;
        Report& out = reports.add();
        roster_.describe(group, templates_, false, out);
        out.storm_ended = ended;
        // The group and the time keep apart the summaries of different logs that were folded with one seed.
        id_ = mix(mix(id_ + 1, group.fingerprint), static_cast<std::uint64_t>(to_ticks(out.summary.first)));
        out.summary.id = std::max<std::uint64_t>(id_, 1);
        start_batch(index);
        return out.bytes();
    }

    /// Closes some groups that are idle or have had one record, until the first records take no more memory than they
    /// may.
    void make_room(const Arrival& arrival, Reports& reports) noexcept {
        for (Index left = (std::min)(extent(), Index{256});
             left > 0 && !templates_.has_room_for(*arrival.example) && reports.size() < 4; --left) {
            Group& group = groups_[++evicted_ % extent()];
            roster_.harvest(group);
            if (group.size != 0 && (group.records == 1 || group.pace.is_idle()))
                evict(evicted_ % extent(), arrival, reports);
        }
    }

    void evict(Index index, const Arrival& arrival, Reports& reports) noexcept {
        expire(index, before(after(arrival.now, arrival.lag), groups_[index].lag), reports, true);
    }

    /// False if there is no memory for its template.
    bool open(Arrival& arrival, Reports& reports) {
        // The bucket first: evicting one is what frees a group when all are in use.
        const std::uint64_t evictions = evictions_;
        const Index bucket = vacate(buckets_.vacancy(arrival.key, arrival.now).index, nowhere, arrival, reports);
        if (evictions_ != evictions) full_until_.store(after(arrival.now, options_.window.count()), relaxed);
        make_room(arrival, reports);
        const Index index = free_ != nowhere ? free_ : extent();
        fields::Pattern* const pattern = templates_.open(arrival, arrival.fingerprint, arrival.alias, index);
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
        group.pace = Pace(options_, group.label.level, arrival.now);
        group.records = group.passed = 1;
        group.pattern = pattern;
        group.lag = arrival.lag;
        start_storm(index, arrival.now, arrival.bytes);

        add(bucket, arrival.key, index, arrival);
        roster_.variant(bucket).passed = 1;
        if (arrival.alias != 0) alias_of(index, arrival, reports);
        return true;
    }

    void start_storm(Index index, Ticks now, std::size_t bytes) noexcept {
        groups_[index].pace.start(options_, now, bytes);
        groups_[index].started = now;
        groups_[index].total = 0;
        start_batch(index);
        schedule(index, now);
    }

    /// Tells counters how many more records would fill the group's batch.
    void start_batch(Index index) noexcept {
        if (options_.batch_limit == 0) return;
        const std::uint64_t room =
            options_.batch_limit - (std::min)(groups_[index].pending.count, options_.batch_limit);
        batches_[index].store(static_cast<std::int64_t>(std::min<std::uint64_t>(room, never)), relaxed);
    }

    Outcome offer(Index index, Arrival& arrival, bool is_routine, Reports& reports) {
        Group& group = groups_[index];
        if (!is_routine) {
            group.pattern->records = group.records;
            if (!templates_.judge(*group.pattern, arrival, arrival.by_words))
                return {Verdict::untracked, group.fingerprint};
        }
        templates_.prepare_row(arrival);
        if (group.pace.is_idle()) roster_.restart(group, arrival.now);  // The clock may have gone back.
        const bool joined = buckets_.find(arrival.key) == nowhere;
        if (joined && arrival.by_words && !arrival.has_names) {
            roster_.credit(group, group.first, buckets_.harvest(group.first));  // Its latest member.
            templates_.weigh_variant(*group.pattern, roster_.variant(group.first).count, arrival);
        }
        const Index alias = joined && arrival.alias != 0 ? alias_of(index, arrival, reports) : nowhere;
        const Index own = variant_of(index, arrival, reports);
        if (own != nowhere) buckets_.touch(own, arrival.now);
        if (alias != nowhere) buckets_.touch(alias, arrival.now);
        if (own == nowhere && alias == nowhere) buckets_.touch(group.first, arrival.now);

        if (group.pace.needs_flood()) roster_.harvest(group);
        const Ticks due = group.pace.due(options_);
        Verdict verdict = group.pace.is_idle() ? Verdict::first
                                               : group.pace.judge(options_, group.records, arrival.now, arrival.bytes);
        if (verdict == Verdict::first) start_storm(index, arrival.now, arrival.bytes);
        if (group.pace.due(options_) != due) roster_.announce(group);
        if (!is_routine && (arrival.news || verdict != Verdict::repeat))
            fields::Learner::show(*group.pattern->owner, arrival.row);
        if (arrival.news && verdict == Verdict::repeat && options_.pass_novel) verdict = Verdict::novel;
        if (verdict == Verdict::repeat) {
            templates_.add_row(*group.pattern, arrival, arrival.now);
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
        if (options_.batch_limit != 0) {
            roster_.harvest(group);
            if (group.pending.count >= options_.batch_limit) report(index, reports);
            start_batch(index);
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
        const Index index = roster_.group_of(bucket);
        if (groups_[index].size == 1 && index != growing) {
            evict(index, arrival, reports);
            return bucket;
        }
        evictions_ += groups_[index].pace.is_idle() ? 0U : 1U;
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

    void release(Index index) noexcept {
        Group& group = groups_[index];
        group.pending = {};
        group.size = group.variants = 0;
        templates_.close(*std::exchange(group.pattern, nullptr));
        group.first = std::exchange(free_, index);
        wakes_[index] = never;
    }

    void schedule(Index index, Ticks last) noexcept {
        const Group& group = groups_[index];
        roster_.announce(group);
        wakes_[index] =
            after((std::min)(group.pace.next_report(), after(last, group.pace.window(options_))), group.lag);
    }

    Buckets& buckets_;
    const Options& options_;
    Roster roster_;
    Templates& templates_;
    std::vector<Group> groups_;
    std::vector<Ticks> wakes_;  // Apart from the groups, so that a sweep reads little memory.
    std::vector<std::atomic<std::int64_t>> batches_;
    std::uint64_t id_;                    // Of the latest summary.
    std::atomic<Ticks> unread_{at_once};  // When a record last passed unread.
    std::atomic<Ticks> full_until_{at_once};
    Index free_ = nowhere;
    Index evicted_ = 0;  // Where `make_room` goes on.
    std::uint64_t evictions_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
