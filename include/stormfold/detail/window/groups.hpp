#pragma once

#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/window/arrival.hpp>
#include <stormfold/detail/window/roster.hpp>
#include <stormfold/detail/window/templates.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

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

    Groups(Buckets& buckets, const Settings& settings, Templates& templates)
        : buckets_(buckets),
          settings_(settings),
          options_(settings.options),
          roster_(buckets, options_),
          templates_(templates),
          groups_(Templates::group_count(options_)),
          id_(options_.id_seed ? *options_.id_seed : fresh_seed(this)) {}

    // Any thread may use these, with no lock.
    alignas(cache_line) std::atomic<Ticks> first_wake{never};
    std::atomic<Ticks> least_clock{at_once};  ///< Far before the last wake. A clock that reads less has gone back.
    std::atomic<Ticks> full_until{at_once};   ///< A window after a new group last evicted one that was not idle.
    /// When a record last passed unread. It may belong to any open storm, so none of them can then say that it ended.
    std::atomic<Ticks> last_unread{at_once};
    /// No groups merge during a walk, or counts could move to one that it has already passed.
    std::atomic<unsigned> walks{0};

    /// Some are not open.
    [[nodiscard]] const LazyPool<Group>& all() const noexcept { return groups_; }

    /// Fills in `evictions`, and the records suppressed but for those still in the buckets' cells.
    void describe(Stats& stats) const noexcept {
        stats.suppressed_by_level = roster_.harvested;
        stats.evictions = evictions_;
    }

    /// Passes or counts a record. False if it has no open group and no example to open one with. `reports` must be
    /// empty. It throws only before the record is counted.
    [[nodiscard]] bool place(Arrival& arrival, Reports& reports) {
        Index bucket = nowhere;
        for (const Key key : {arrival.key(), arrival.alias, arrival.relative}) {
            if (bucket == nowhere) bucket = if_open(buckets_.find(key), arrival, reports);
        }
        const Group* const known = bucket == nowhere ? nullptr : &roster_.group_of(bucket);
        const bool is_routine = known != nullptr && arrival.is_routine && known->version == arrival.version;
        if (known != nullptr && !is_routine) learn(*known->owner, known, arrival);
        if (bucket == nowhere && arrival.newest && !arrival.nearest) templates_.search_again(arrival);
        if (bucket == nowhere && arrival.nearest && arrival.nearest->is_live()) {
            learn(*arrival.nearest, nullptr, arrival);
            fields::Pattern* const found = arrival.nearest->group_of(arrival.row, arrival.identity);
            if (found != nullptr) bucket = if_open(Group::of(*found).members, arrival, reports);
            if (bucket != nowhere) arrival.alias = found->alias;
            arrival.by_words = true;
        }
        if (bucket != nowhere) offer(roster_.group_of(bucket), arrival, is_routine, reports);
        if (bucket == nowhere && arrival.example) open(arrival, reports);
        return bucket != nowhere || arrival.example;
    }

    /// Tends a group whose window or interval may have run out. False if there is none.
    bool tend_next(Ticks clock, Reports& reports) noexcept {
        if (first_wake == never || (clock < first_wake && clock >= least_clock)) return false;
        tend(*(clock >= first_wake ? wakes_.begin() : last_wake())->second, clock, reports);
        return true;
    }

    /// Reports what the group has suppressed. It stays open unless this `closes` it, or its window has run out.
    void flush(Group& group, Ticks clock, bool closes, Reports& reports) noexcept {
        const std::uint64_t evictions = evictions_;  // Closing on request is none.
        if (!expire(group, clock, reports, closes)) report(group, reports);
        evictions_ = evictions;
    }

    /// Whether the group has a running storm that has suppressed something. If so, `reports` may get a copy of it.
    bool peek(Group& group, Ticks clock, Reports* reports) noexcept {
        roster_.harvest(group);
        const bool is_storm = group.total + group.pending.count != 0 &&
                              within(group.time_at(clock), roster_.last_seen(group), group.pace.window(options_));
        if (is_storm && reports != nullptr) roster_.describe(group, templates_.values, true, reports->add());
        return is_storm;
    }

    /// For when the options have changed from `old`. With `forgets_values`, rows are to hold other fields from now on.
    void configure(const Options& old, bool forgets_values, Ticks clock) noexcept {
        if (options_.id_seed != old.id_seed) id_ = options_.id_seed.value_or(fresh_seed(this));
        for (std::size_t index = 0; index < groups_.size(); ++index) {
            Group& group = groups_.at(index);
            if (!group.is_live()) continue;
            roster_.harvest(group);
            group.pace.configure(options_, old, group.label.level);
            start_batch(group);
            schedule(group, clock);
            if (!forgets_values) continue;
            templates_.restart(group);
            roster_.for_members(group, [&](Index bucket) { roster_.variant(bucket).difference.clear(); });
        }
    }

    /// Makes one open group part of another, counts and all, if both fit in one.
    void merge(Group& source, Group& target) noexcept {
        if (&source == &target || source.size + target.size > max_members) return;
        roster_.harvest(source);
        completes([&] { templates_.merge(source, target); });
        roster_.for_members(source, [&](Index member) { roster_.link(member, target); });
        target.pending.add(source.pending);
        target.pace.note_suppressed(source.pending.count);
        target.passed += source.passed;
        if (target.pace.is_idle() && !source.pace.is_idle())
            start_storm(target, source.started, source.first->text.size());
        target.total += source.total;
        if (!source.pace.is_idle()) target.started = (std::min)(target.started, source.started);
        roster_.announce(target);
        wake_at(target, (std::min)((*target.wake)->first, (*source.wake)->first));
        release(source);
    }

    /// Brings the counts that a template learns by up to date.
    void count_records(fields::Template& statement) noexcept {
        std::uint64_t records = statement.learned.closed_records;
        statement.for_each_pattern([&](fields::Pattern& pattern) {
            roster_.harvest(Group::of(pattern));
            records += pattern.records;
        });
        statement.records.store(records, std::memory_order_relaxed);
    }

private:
    /// A bucket of the same group, unless that was due to close.
    Index if_open(Index bucket, const Hashed& hashed, Reports& reports) noexcept {
        if (bucket == nowhere) return nowhere;
        Group& group = roster_.group_of(bucket);
        group.lag = before(hashed.clock, hashed.now);
        const bool is_due = buckets_.is_idle(bucket, hashed.now) || hashed.now >= group.pace.next_report();
        return is_due && !tend(group, hashed.clock, reports) ? nowhere : group.members;
    }

    /// Teaches a template a record. When a field becomes data, the groups that it kept apart join the oldest of them.
    void learn(fields::Template& statement, const Group* known, Arrival& arrival) {
        count_records(statement);
        templates_.learn(statement, known, arrival);
        if (walks != 0 || !std::exchange(statement.learned.may_merge, false)) return;
        statement.for_each_pattern([&](fields::Pattern& pattern) {
            Group& own = Group::of(pattern);
            Group& twin = Group::of(*statement.find(pattern.words));
            own.started < twin.started ? merge(twin, own) : merge(own, twin);
        });
    }

    /// Ends the group's storm if its window has run out, or else its interval if that has. Says whether it is open.
    bool tend(Group& group, Ticks clock, Reports& reports) noexcept {
        if (expire(group, clock, reports)) return false;
        if (const Ticks now = group.time_at(clock); now >= group.pace.next_report()) {
            if (group.pace.is_summary_due(options_, group.pending.count, group.total, now))
                group.pace.note_summary(report(group, reports), now);
            roster_.for_members(group, [&](Index bucket) {
                if (buckets_.holds_aliases(bucket) || !buckets_.is_idle(bucket, now) || group.size == 1) return;
                roster_.retire(bucket, group);
                roster_.unlink(bucket, group);
            });
            group.pace.start_interval(options_, now);
        }
        schedule(group, clock);
        return true;
    }

    /// Ends the group's storm if its window has run out. Says whether that closed the group, or else left it idle.
    bool expire(Group& group, Ticks clock, Reports& reports, bool must_close = false) noexcept {
        roster_.harvest(group);
        const Ticks now = group.time_at(clock);
        const Ticks last = roster_.last_seen(group);
        group.pace.measure(group.records, last);
        const bool goes_on = within(now, last, group.pace.window(options_));
        if (goes_on && !must_close) return false;
        evictions_ += goes_on && !group.pace.is_idle() ? 1U : 0U;
        const bool is_known = !goes_on && last_unread < after(last, group.lag);
        const std::optional<Ticks> ended = is_known ? std::optional(last) : std::nullopt;
        if (must_close || !group.pace.stop(options_, now)) {
            roster_.for_members(group, [&](Index bucket) { roster_.retire(bucket, group); });
            report(group, reports, ended);
            release(group);
            return true;
        }
        group.pace.note_summary(report(group, reports, ended), now);
        group.stats = {};
        group.total = 0;
        roster_.restart(group, last);
        schedule(group, clock);
        return false;
    }

    /// Reports what the group has suppressed, and gives the summary's size, or 0 if there was nothing to say. `ended`
    /// is when its last record came, if its fault has stopped.
    std::size_t report(Group& group, Reports& reports, std::optional<Ticks> ended = {}) noexcept {
        roster_.harvest(group);
        if (group.pending.count == 0 && (!ended || !options_.closing_notice || group.total == 0)) return 0;
        Report& out = reports.add();
        roster_.describe(group, templates_.values, false, out);
        out.storm_ended = ended;
        // The group and the time keep apart the summaries of different logs that were folded with one seed.
        id_ = mix(mix(id_ + 1, group.fingerprint), static_cast<std::uint64_t>(to_ticks(out.summary.first)));
        out.summary.id = std::max<std::uint64_t>(id_, 1);
        start_batch(group);
        return out.bytes();
    }

    /// Closes some groups that are idle or have had one record, until the first records take no more memory than they
    /// may.
    void make_room(const Arrival& arrival, Reports& reports) noexcept {
        for (std::size_t left = std::min<std::size_t>(groups_.size(), 256);
             left > 0 && !templates_.has_room_for(*arrival.example) && reports.size() < 4; --left) {
            Group& group = groups_.at(++evicted_ % groups_.size());
            roster_.harvest(group);
            if (group.is_live() && (group.records == 1 || group.pace.is_idle()))
                expire(group, arrival.clock, reports, true);
        }
    }

    /// The record stays untracked if there is no memory for its template.
    void open(Arrival& arrival, Reports& reports) {
        // The bucket first: evicting one is what frees a group when all are in use.
        const std::uint64_t evictions = evictions_;
        const Index bucket = vacate(buckets_.vacancy(arrival.key(), arrival.now).index, nullptr, arrival, reports);
        if (evictions_ != evictions) full_until = after(arrival.now, options_.window.count());
        make_room(arrival, reports);
        if (groups_.next() == nullptr) return;
        Group& group = *groups_.next();
        if (!group.wake) group.wake = wakes_.emplace(never, &group);
        if (!templates_.open(group, arrival)) return;
        groups_.take();
        group.index = static_cast<std::uint32_t>(groups_.index_of(group));
        group.fingerprint = *arrival.fingerprint;
        group.alias = arrival.alias != 0 ? arrival.alias : alias_key(group.version, arrival.setting);
        std::swap(group.label, arrival.label);  // The caller frees the old one, after the lock.
        group.pace = Pace(options_, group.label.level, arrival.now);
        group.records = group.passed = 1;
        group.lag = before(arrival.clock, arrival.now);
        group.publish();
        start_storm(group, arrival.now, arrival.record.text.size());

        add(bucket, arrival.key(), group, arrival);
        roster_.variant(bucket).passed = 1;
        if (arrival.alias != 0) bucket_for(arrival.alias, group, arrival, reports);
        schedule(group, arrival.clock);
        arrival.decision.verdict = Verdict::first;
    }

    void start_storm(Group& group, Ticks now, std::size_t bytes) noexcept {
        group.pace.start(options_, now, bytes);
        group.started = now;
        group.total = 0;
        start_batch(group);
    }

    /// Tells counters how many more records would fill the group's batch.
    void start_batch(Group& group) const noexcept {
        const std::uint64_t room = options_.batch_limit - (std::min)(group.pending.count, options_.batch_limit);
        group.batch.store(static_cast<std::int64_t>(std::min<std::uint64_t>(room, never)), std::memory_order_relaxed);
    }

    /// The record stays untracked if it has words that there is no memory for.
    void offer(Group& group, Arrival& arrival, bool is_routine, Reports& reports) {
        const Ticks now = arrival.now;
        const std::size_t bytes = arrival.record.text.size();
        Decision& decision = arrival.decision;
        decision.group = group.fingerprint;
        if (!is_routine && !Templates::judge(group, arrival)) return;
        if (group.pace.is_idle()) roster_.restart(group, now);  // The clock may have gone back.
        const bool joined = buckets_.find(arrival.key()) == nowhere;
        if (joined && arrival.by_words && !arrival.has_names) {
            roster_.credit(group, group.members, buckets_.harvest(group.members));
            Templates::weigh_variant(group, roster_.variant(group.members).count, arrival);
        }
        const Index alias = joined && arrival.alias != 0 ? bucket_for(arrival.alias, group, arrival, reports) : nowhere;
        const Index own = bucket_for(arrival.key(), group, arrival, reports);
        const Index named = own != nowhere ? own : alias;
        const Index bucket = named != nowhere ? named : group.members;
        buckets_.touch(bucket, now);
        if (alias != nowhere) buckets_.touch(alias, now);

        if (group.pace.needs_flood()) roster_.harvest(group);
        const Ticks due = group.pace.due(options_);
        Verdict verdict = group.pace.is_idle() ? Verdict::first : group.pace.judge(options_, group.records, now, bytes);
        if (verdict == Verdict::first) start_storm(group, now, bytes);
        if (verdict == Verdict::first || group.pace.due(options_) != due) schedule(group, arrival.clock);
        if (!is_routine && (arrival.news || verdict != Verdict::repeat))
            fields::Learner::show(*group.owner, arrival.row);
        if (arrival.news && verdict == Verdict::repeat && options_.pass_novel) verdict = Verdict::novel;
        if (verdict == Verdict::repeat) {
            templates_.values.add(group, arrival.row, now);
            roster_.credit(group, own, {1, now, now});
            // A counter whose cell is full comes here too.
            roster_.credit(group, bucket, buckets_.harvest(bucket));
        } else {
            ++group.passed;
            ++group.records;
            if (own != nowhere) ++roster_.variant(own).passed;
        }
        if (options_.batch_limit != 0) {
            roster_.harvest(group);
            if (group.pending.count >= options_.batch_limit) report(group, reports);
            start_batch(group);
        }
        decision.verdict = verdict == Verdict::repeat && joined ? Verdict::variant : verdict;
        decision.link = joined ? arrival.link : Link::none;
        if (verdict == Verdict::novel) decision.novelty = *arrival.news;
        arrival.is_unnamed = own == nowhere;
    }

    /// The group's bucket for a key, made if the group has room. Only an alias may displace a running storm.
    Index bucket_for(Key key, Group& group, Arrival& arrival, Reports& reports) noexcept {
        if (const Index bucket = buckets_.find(key); bucket != nowhere)
            return &roster_.group_of(bucket) == &group ? bucket : nowhere;
        if (is_alias(key) ? group.size >= max_members : group.variants >= max_variants) return nowhere;
        const auto [bucket, is_roomy] = buckets_.vacancy(key, arrival.now);
        return is_roomy || is_alias(key) ? add(vacate(bucket, &group, arrival, reports), key, group, arrival) : nowhere;
    }

    /// Evicts whatever is in `bucket`. Its group goes with its last member, unless it is `growing`. One variant among
    /// several leaves its count to the group's remainder: a summary for each would be a storm of its own.
    Index vacate(Index bucket, const Group* growing, const Hashed& hashed, Reports& reports) noexcept {
        if (buckets_.is_empty(bucket)) return bucket;
        Group& group = roster_.group_of(bucket);
        if (group.size == 1 && &group != growing) {
            expire(group, hashed.clock, reports, true);
            return bucket;
        }
        evictions_ += group.pace.is_idle() ? 0U : 1U;
        roster_.retire(bucket, group);
        if (group.variants == 1 && !buckets_.holds_aliases(bucket)) report(group, reports);
        roster_.unlink(bucket, group);
        return bucket;
    }

    Index add(Index bucket, Key key, Group& group, Arrival& arrival) noexcept {
        Variant& variant = roster_.variant(bucket);
        variant = {.fingerprint = *arrival.fingerprint};
        if (!is_alias(key)) completes([&] { variant.difference = difference_of(arrival, group); });
        roster_.link(bucket, group);
        buckets_.publish(bucket, key, arrival.now);
        return bucket;
    }

    /// What tells a variant from the others of its group: its words in the template's fields, and a trace's callers.
    /// It is made under the lock, so that it cannot outlast a `configure` that makes those words a secret.
    [[nodiscard]] std::string difference_of(const Arrival& arrival, const Group& group) const {
        constexpr std::size_t longest = 120;
        const fields::Row& row = arrival.row;
        std::string words;
        const bool has_words =
            options_.report_values && row.against == group.owner->serial && arrival.link != Link::similarity;
        for (const fields::Cell& cell : row.cells) {
            if (!has_words || !cell.is_words() || cell.is_same || words.size() >= longest ||
                row.secrets.hide(cell, cell.field))
                continue;
            append(words, words.empty() ? "" : " ", clip(row.record()[cell], longest - words.size()));
        }
        std::string shown;
        if (!words.empty()) settings_.parts.display(words, shown);
        if (arrival.trace) append(shown, shown.empty() || arrival.trace->path.empty() ? "" : " ", arrival.trace->path);
        return shown;
    }

    void release(Group& group) noexcept {
        group.pending = {};
        group.members = nowhere;
        group.size = group.variants = 0;
        wake_at(group, never);
        templates_.close(group);
        groups_.retire(group);
        groups_.reclaim([&](Group& unused) { templates_.clear(unused); });
    }

    [[nodiscard]] Ticks longest_window() const noexcept {
        return (std::max)(options_.window, options_.backoff).count();
    }
    /// The last before `never`. There must be one.
    [[nodiscard]] Wakes::iterator last_wake() noexcept { return std::prev(wakes_.lower_bound(never)); }

    /// A wake is at most the longest window away, unless the group is to stay idle until it is evicted.
    void schedule(Group& group, Ticks clock) noexcept {
        roster_.announce(group);
        const Ticks end = after(roster_.last_seen(group), group.pace.window(options_));
        const Ticks time = (std::min)(group.pace.next_report(), end);
        const Ticks wait = (std::min)(before(time, group.time_at(clock)), longest_window());
        wake_at(group, time == never ? never : after(clock, wait));
    }

    void wake_at(Group& group, Ticks time) noexcept {
        Wakes::node_type node = wakes_.extract(*group.wake);
        node.key() = time;
        group.wake = wakes_.insert(std::move(node));
        first_wake = wakes_.begin()->first;
        const Ticks last = first_wake == never ? at_once : last_wake()->first;
        least_clock = before(before(last, longest_window()), longest_window());
    }

    Buckets& buckets_;
    const Settings& settings_;
    const Options& options_;
    alignas(cache_line) Roster roster_;
    Templates& templates_;
    PinnablePool<Group> groups_;
    Wakes wakes_;
    std::uint64_t id_;         // Of the latest summary.
    std::size_t evicted_ = 0;  // Where `make_room` goes on.
    std::uint64_t evictions_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
