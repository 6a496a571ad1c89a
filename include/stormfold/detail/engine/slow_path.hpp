#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/engine/finish.hpp>
#include <stormfold/detail/engine/matcher.hpp>
#include <stormfold/detail/engine/stencil_path.hpp>
#include <stormfold/detail/group/admission.hpp>
#include <stormfold/detail/group/settings.hpp>
#include <stormfold/detail/group/varying_frames.hpp>
#include <stormfold/detail/window/table.hpp>
#include <stormfold/inspection.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Finds the group of a record that no stencil has counted, and takes a turn at the table's lock if it needs one.
///
/// Each step is tried only if the one before found no open group: the record's own key, a trace's identity, the nearest
/// template, and then a similar trace.
class SlowPath {
public:
    SlowPath(const Settings& settings, WindowTable& table, const Templates& templates, Workspaces& workspaces,
             StencilPath& stencils)
        : settings_(settings), table_(table), templates_(templates), workspaces_(workspaces), stencils_(stencils) {
        if (settings.parts.default_threshold) matcher_.emplace(settings, table);
        rows_.create(settings.secrets, room_in_chunks);
    }

    /// Fills in the verdict. It throws only if memory runs out or the normalizer throws, and then before the record is
    /// counted.
    void settle(Hashed& hashed, Outbox& outbox) {
        if (count_by_fingerprint(hashed)) return;
        if (table_.must_evict_for(hashed.key(), hashed.now) && !admission_.admits(hashed.key(), hashed.record.text)) {
            stencils_.misses.add();
            return;
        }
        Reports reports{outbox};
        const auto claim = rows_.claim();
        const std::unique_ptr<fields::Row> spare = claim ? nullptr : std::make_unique<fields::Row>(settings_.secrets);
        Arrival arrival{hashed, claim ? *claim : *spare};
        start(arrival);
        const bool has_group = read(arrival) && read_rest(arrival);
        const bool is_known = has_group && (count(arrival, arrival.key(), false) || place(arrival, reports));
        if (!is_known) settle_miss(arrival, reports);
        add_stencil(arrival);
    }

    [[nodiscard]] std::optional<Inspection> inspect(const Record& record) {
        fields::Row row{settings_.secrets};
        Decision unused;
        Arrival arrival{{record, 0, unused}, row};
        if (settings_.rules == nullptr || !look_up(arrival)) return std::nullopt;
        arrival.pattern->owner->read(row);
        Inspection out{.group = arrival.pattern->fingerprint};
        std::vector<fields::Span> data;
        for (const fields::Cell& cell : row.cells) {
            if (cell.field == nullptr) continue;
            const fields::FieldLabel& label = cell.field->label;
            out.fields.push_back({.name = std::string(row.name_of(cell).view()),
                                  .value = row.value_of(cell),
                                  .id = {label.id, cell.identity},
                                  .is_words = label.is_words,
                                  .is_data = cell.field->has_many() || !cell.field->is_watched(),
                                  .names_fault = label.prior >= fields::Role::suspect});
            if (label.is_words && cell.is_data && !row.secrets.overlap(cell)) data.push_back(cell);
        }
        out.text = with_placeholders(record.text, data, *settings_.secrets);
        return out;
    }

    /// Keeps the storm of a record's group going, if it has one, and counts nothing.
    void touch(const Record& record) {
        fields::Row row{settings_.secrets};
        Decision unused;
        Arrival arrival{{record, settings_.now(), unused}, row};
        if (!look_up(arrival)) return;
        const fields::Pattern& pattern = *arrival.pattern;
        for (const Key key : {arrival.key(), pattern.alias, record_key(pattern.fingerprint, arrival.context)})
            table_.touch(key, arrival.now);
    }

    void describe(Stats& stats) const noexcept {
        if (matcher_) matcher_->describe(stats);
    }

private:
    /// A longer message makes its stripe's scratch memory grow.
    static constexpr std::size_t room_in_chunks = 8192;

    /// A stencil may only lack the record's own key. A custom normalizer's repeats have no fields to be looked at.
    [[STORMFOLD_NOINLINE]] bool count_by_fingerprint(Hashed& hashed) noexcept {
        if (settings_.rules == nullptr) return table_.hit(hashed, hashed.key());
        if (!table_.contains(hashed.key())) return false;
        const auto workspace = workspaces_.claim();
        if (!workspace) return false;
        return stencils_.count(hashed, workspace->stencils.find(hashed.record.text, hashed.context, hashed.key()),
                               *workspace);
    }

    /// An attempt that finds no open group may have closed one, which is reported before the next.
    void settle_miss(Arrival& arrival, Reports& reports) {
        stencils_.misses.add();
        reports.deliver();
        find_group(arrival);
        if (read(arrival) && place(arrival, reports)) return;
        reports.deliver();
        prepare_to_open(arrival);
        const bool is_matched = arrival.trace && matcher_;
        const double similarity = is_matched ? matcher_->match_now(arrival) : 0;
        place(arrival, reports);
        if (arrival.decision.link == Link::similarity) arrival.decision.similarity = static_cast<float>(similarity);
        if (is_matched && arrival.decision.verdict == Verdict::first) matcher_->match_later(std::move(*arrival.trace));
    }

    /// False if the record has no group.
    bool look_up(Arrival& arrival) {
        if (!arrival.fingerprint) arrival.fingerprint = settings_.parts.fingerprint(arrival.record.text);
        start(arrival);
        if (!arrival.pattern) find_group(arrival);
        return arrival.pattern != nullptr;
    }

    void start(Arrival& arrival) {
        if (settings_.rules == nullptr) settings_.parts.normalize(arrival.record.text, arrival.normalized);
        arrival.row.start(settings_.rules != nullptr ? arrival.record.text : arrival.normalized, settings_.rules);
        arrival.pattern = table_.group_of(arrival.key());
        arrival.by_words = !arrival.pattern || !arrival.pattern->first->site;
    }

    /// Lays the record against the template of the group that it has found. False if it has found none.
    static bool read(Arrival& arrival) {
        arrival.is_routine = false;
        if (!arrival.pattern) return false;
        const fields::Pattern& pattern = *arrival.pattern;
        arrival.period = pattern.period.load(std::memory_order_acquire);
        arrival.version = pattern.version.load(std::memory_order_acquire);
        pattern.owner->read(arrival.row);
        arrival.is_routine = arrival.version != 0 && pattern.owner->is_routine(arrival.row, pattern);
        return true;
    }

    /// Nobody knows which tokens are steady past the most that a record is cut into, so any change there passes.
    /// Such a record gets a key of its own, so that its exact repeats fold. False if that key has no group.
    bool read_rest(Arrival& arrival) {
        const Text rest = rest_of(arrival.row.record());
        if (rest == rest_of(arrival.pattern->first->tokens)) return true;
        arrival.context = hash(arrival.context, rest);
        arrival.pattern = table_.group_of(arrival.key());
        return read(arrival);
    }

    static Text rest_of(const fields::Tokens& tokens) noexcept { return tokens[tokens.rest]; }

    [[STORMFOLD_NOINLINE]] void find_group(Arrival& arrival) {
        fields::Row& row = arrival.row;
        arrival.pattern = {};
        arrival.trace = settings_.reader.load()->read(arrival.record.text, settings_.parts);
        if (arrival.trace && matcher_) arrival.code = VaryingFrames::code_of(arrival.record.text, *arrival.trace);
        if (varying_frames_.has(arrival.code)) arrival.trace.reset();
        row.tokenize(site_of(arrival));
        // The level and the tags, with the values that the user's rules keep.
        std::uint64_t scope = arrival.context + row.record().kept;
        if (const Text rest = rest_of(row.record()); !rest.empty()) scope = hash(scope, rest);
        arrival.setting = arrival.trace ? mix(scope, arrival.trace->setting) : scope + arrival.code;
        arrival.link = arrival.trace ? Link::signature : Link::slot;
        arrival.by_words = !arrival.trace;
        if (arrival.trace && !matcher_) return;
        if (arrival.trace) {
            arrival.identity = arrival.trace->identity;
            arrival.trace->family = mix(arrival.trace->family, scope);
            arrival.alias = arrival.trace->key = alias_key(arrival.identity, scope);
            arrival.pattern = table_.group_of(arrival.alias);
            if (arrival.pattern) return;
        }
        if (settings_.learns_words) templates_.search(arrival);
        if (!arrival.nearest) return;
        arrival.pattern = pin(arrival.nearest->group_of(row, arrival.identity));
        if (!arrival.pattern) return;
        arrival.alias = arrival.pattern->alias;
        arrival.by_words = true;
        arrival.link = Link::slot;
    }

    /// Nothing for a line.
    static std::optional<Text> site_of(const Arrival& arrival) noexcept {
        if (!arrival.trace) return std::nullopt;
        const Signature& signature = arrival.trace->signature;
        Text function = signature.frames.empty() ? Text{} : signature.frames[signature.site].function;
        return take(take_last_segment(function), fields::max_site_name);
    }

    [[STORMFOLD_NOINLINE]] void prepare_to_open(Arrival& arrival) {
        const Record& record = arrival.record;
        arrival.pattern = {};
        arrival.is_routine = false;
        arrival.alias = arrival.trace ? arrival.trace->key : 0;
        arrival.row.tokenize(site_of(arrival));
        arrival.example = std::make_shared<const fields::Example>(arrival.row.record(), site_of(arrival));
        arrival.label.level = record.level;
        if (settings_.rules == nullptr) arrival.label.sample = sample_of(record.text, settings_);
        for (const Tags tags : {record.tags, record.tag_set == nullptr ? Tags{} : record.tag_set->tags()})
            arrival.label.tags.insert(arrival.label.tags.end(), tags.begin(), tags.end());
        if (arrival.trace) varying_frames_.add(arrival.code, arrival.trace->setting);
    }

    /// False if the record has no open group, and nothing to open one with.
    [[STORMFOLD_NOINLINE]] bool place(Arrival& arrival, Reports& reports) {
        arrival.has_names = arrival.is_routine && stencils_.finds_names(arrival.row);
        // The lock would only give a routine variant a name, so it is not waited for.
        if (const auto groups = table_.lock({})) return groups->place(arrival, reports);
        if (count(arrival, arrival.alias, false)) return true;
        if (const auto groups = table_.lock()) return groups->place(arrival, reports);
        if (count(arrival, arrival.key(), true) || count(arrival, arrival.alias, true) || !arrival.pattern) return true;
        // The holder may be learning the very value that this record has, which would then show twice.
        const auto groups = table_.lock_patiently();
        return !groups || groups->place(arrival, reports);
    }

    /// Counts a routine record with no lock.
    bool count(Arrival& arrival, Key key, bool is_late) noexcept {
        if (!arrival.is_routine) return false;
        const auto workspace = workspaces_.claim();
        if (!table_.hit(arrival, key, arrival.pattern.get(), is_late)) return false;
        if (is_alias(key)) arrival.decision.link = arrival.link;
        if (workspace && settings_.reports_values)
            add_row(workspace->rows, arrival.row, *arrival.pattern, arrival.period, arrival.now);
        return true;
    }

    /// For a record that has repeated, or whose group has no bucket for it but may leave its names open.
    void add_stencil(Arrival& arrival) noexcept {
        if (arrival.is_unnamed ? !arrival.has_names : arrival.link != Link::none) return;
        completes([&] {
            // A record that has taught only values has become routine by that.
            if (!arrival.is_routine && arrival.pattern->version == arrival.version) read(arrival);
            if (const auto workspace = workspaces_.claim(); workspace && arrival.is_routine)
                stencils_.add(arrival, *workspace);
        });
    }

    const Settings& settings_;
    WindowTable& table_;
    const Templates& templates_;
    Workspaces& workspaces_;
    StencilPath& stencils_;
    StripeLocal<fields::Row> rows_;
    Admission admission_;
    VaryingFrames varying_frames_;
    std::optional<Matcher> matcher_;  // None with `NoEmbedder`.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
