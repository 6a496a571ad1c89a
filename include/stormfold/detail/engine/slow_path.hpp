#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/engine/matcher.hpp>
#include <stormfold/detail/engine/redaction.hpp>
#include <stormfold/detail/engine/stencil_path.hpp>
#include <stormfold/detail/group/admission.hpp>
#include <stormfold/detail/group/line_headline.hpp>
#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/window/table.hpp>
#include <stormfold/inspection.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline std::string headline_of(std::string_view text, const TraceReader& reader, const Parts& parts) {
    std::string headline;
    return reader.read(text, parts, &headline) ? headline : line_headline(text, parts);
}

/// Finds the group of a record that no stencil has counted, and takes a turn at the table's lock if it needs one.
///
/// Each step is tried only if the one before found no open group: the record's own key, a trace's identity, the nearest
/// template, and then a similar trace.
class SlowPath {
public:
    SlowPath(const Options& options, const Published<Secrets>& secrets, const Published<TraceReader>& reader,
             Parts& parts, WindowTable& table, const Templates& templates, Workspaces& workspaces,
             StencilPath& stencils)
        : parts_(parts),
          rules_(parts.machine() != nullptr ? &parts.machine()->rules() : nullptr),
          secrets_(secrets),
          table_(table),
          templates_(templates),
          workspaces_(workspaces),
          stencils_(stencils),
          reader_(reader) {
        if (parts.default_threshold()) matcher_.emplace(options, parts, table);
        rows_.create(room_in_chunks);
    }

    void configure(const Options& options) noexcept {
        stencils_.configure(options);
        if (matcher_) matcher_->configure(options);
    }

    /// Fills in the verdict, and calls `deliver()` if `reports` must be emptied meanwhile. It throws only if memory
    /// runs out or the normalizer throws, and then before the record is counted.
    template <class Deliver>
    void settle(Hashed& hashed, Reports& reports, Decision& decision, const Deliver& deliver) {
        if (const WindowTable::Hit hit = count_by_fingerprint(hashed); hit.counted) {
            decision.verdict = Verdict::repeat;
            decision.group = hit.group;
            return;
        }
        if (table_.must_evict_for(hashed.key(), hashed.now) && !admission_.admits(hashed.key(), hashed.record.text)) {
            misses_.add();
            return;
        }
        const StripeLocal<fields::Row>::Claim claim{rows_};
        const std::unique_ptr<fields::Row> spare = claim ? nullptr : std::make_unique<fields::Row>();
        Search search{hashed, claim ? *claim : *spare};
        start(search);
        if (search.pattern) read(search);
        if (search.pattern && (count(search, hashed.key(), false, decision) || place(search, reports, decision)))
            return;
        misses_.add();
        find_group(search);
        if (search.pattern) read(search);
        if (!reports.empty()) deliver();
        if (search.pattern && place(search, reports, decision)) return;
        if (!reports.empty()) deliver();
        prepare_to_open(search, decision);
        place(search, reports, decision);
        if (search.trace && matcher_ && matcher_->has_worker() && decision.verdict == Verdict::first)
            matcher_->match_later({std::move(*search.trace), search.scope, search.alias});
    }

    [[nodiscard]] std::optional<Inspection> inspect(Hashed hashed) {
        fields::Row row;
        const Pin<fields::Pattern> pattern = rules_ != nullptr ? look_up(hashed, row) : Pin<fields::Pattern>{};
        if (!pattern) return std::nullopt;
        pattern->owner->read(row);
        Inspection out{.group = pattern->fingerprint};
        std::vector<fields::Span> data;
        for (const fields::Cell& cell : row.cells) {
            if (cell.field == nullptr) continue;
            const fields::FieldLabel& label = cell.field->label;
            const Text value = overlaps_any(row.secrets(*secrets_), cell) ? secret_placeholder : row.record()[cell];
            out.fields.push_back({std::string(fields::Learner::name_in(cell, row, *secrets_).view()),
                                  value,
                                  {label.id, cell.identity},
                                  label.is_words,
                                  cell.field->has_many() || !cell.field->is_watched(),
                                  label.prior >= fields::Role::suspect});
            if (label.is_words && cell.is_data) data.push_back(cell);
        }
        out.text = with_placeholders(hashed.record.text, data, *secrets_);
        return out;
    }

    /// Keeps the storm of a record's group going, if it has one, and counts nothing.
    void touch(Hashed hashed) {
        fields::Row row;
        const Pin<fields::Pattern> pattern = look_up(hashed, row);
        if (!pattern) return;
        for (const Key key : {hashed.key(), pattern->alias, record_key(pattern->fingerprint, hashed.context)})
            table_.touch(key, hashed.now);
    }

    void describe(Stats& stats) const noexcept {
        stats.misses = misses_.total() + stencils_.variants();
        if (matcher_) matcher_->describe(stats);
    }

private:
    /// A longer message makes its stripe's scratch memory grow.
    static constexpr std::size_t room_in_chunks = 8192;

    /// What is known of one record so far.
    struct Search : Arrival {
        Search(const Hashed& given, fields::Row& scratch) noexcept
            : Arrival{{scratch},
                      given.key(),
                      *given.fingerprint,
                      given.now,
                      before(given.clock, given.now),
                      given.record.text.size()},
              hashed(given) {}

        const Hashed& hashed;
        std::string normalized{};  // For a custom normalizer, whose rules we cannot run.
        std::uint64_t scope = 0;   // The level and the tags, with the values that the user's rules keep.
        std::optional<Trace> trace{};
        Pin<fields::Pattern> pattern{};
        std::uint64_t period = 0;  // These two are the pattern's, before the record was read.
        std::uint64_t version = 0;
        Link link = Link::none;
    };

    /// A stencil may only lack the record's own key. A custom normalizer's repeats have no fields to be looked at.
    [[STORMFOLD_NOINLINE]] WindowTable::Hit count_by_fingerprint(Hashed& hashed) noexcept {
        if (rules_ == nullptr) return table_.hit(hashed.key(), hashed.now);
        if (hashed.has_fitted || !table_.contains(hashed.key())) return {};
        const Workspaces::Claim workspace{workspaces_};
        if (!workspace) return {};
        return stencils_.count(hashed, workspace->stencils.find(hashed.record.text, hashed.context, hashed.key()),
                               *workspace);
    }

    /// The record's group, if it has one. With a custom normalizer, `row` is of no further use.
    Pin<fields::Pattern> look_up(Hashed& hashed, fields::Row& row) {
        if (!hashed.fingerprint) hashed.fingerprint = parts_.fingerprint(hashed.record.text);
        Search search{hashed, row};
        start(search);
        if (!search.pattern) find_group(search);
        return std::move(search.pattern);
    }

    void start(Search& search) {
        if (rules_ == nullptr) parts_.normalize(search.hashed.record.text, search.normalized);
        search.row.start(rules_ != nullptr ? search.hashed.record.text : search.normalized, rules_);
        search.pattern = table_.pattern_of(search.key);
        search.by_words = !search.pattern || !search.pattern->first->site;
    }

    /// Lays the record against the template of the group that it has found.
    void read(Search& search) const {
        const fields::Pattern& pattern = *search.pattern;
        fields::Row& row = search.row;
        search.period = pattern.period.load(std::memory_order_acquire);
        search.version = pattern.version.load(std::memory_order_acquire);
        pattern.owner->read(row);
        search.routine_version = pattern.owner->is_routine(row, pattern) ? search.version : 0;
        search.reports_values = stencils_.reports_values();
        if (search.reports_values) search.secrets = row.secrets(*secrets_);
    }

    [[STORMFOLD_NOINLINE]] void find_group(Search& search) {
        fields::Row& row = search.row;
        search.pattern = {};
        search.trace = reader_->read(search.hashed.record.text, parts_);
        row.tokenize(site_of(search));
        search.scope = search.hashed.context + row.record().kept;
        if (const Text rest = row.record()[row.record().rest]; !rest.empty()) search.scope += parts_.fingerprint(rest);
        search.context = search.trace ? mix(search.scope, search.trace->setting) : search.scope;
        search.link = search.trace ? Link::signature : Link::slot;
        search.by_words = !search.trace;
        if (search.trace && !matcher_) return;
        if (search.trace) {
            search.identity = search.trace->identity;
            search.alias = alias_key(search.identity, search.scope);
            search.pattern = table_.pattern_of(search.alias);
            if (search.pattern) return;
        }
        search.nearest = templates_.nearest(row, search.trace.has_value(), search.context);
        if (!search.nearest) return;
        search.pattern = Pin{search.nearest->group_of(row, search.identity)};
        if (!search.pattern) return;
        search.alias = search.pattern->alias;
        search.by_words = true;
        search.link = Link::slot;
    }

    /// Nothing for a line.
    static std::optional<Text> site_of(const Search& search) noexcept {
        if (!search.trace) return std::nullopt;
        const Signature& signature = search.trace->signature;
        Text function = signature.frames.empty() ? Text{} : signature.frames[signature.site].function;
        return take(take_last_segment(function), fields::max_site_name);
    }

    [[STORMFOLD_NOINLINE]] void prepare_to_open(Search& search, Decision& decision) {
        const Record& record = search.hashed.record;
        search.pattern = {};
        search.routine_version = 0;
        search.alias = search.trace && matcher_ ? alias_key(search.trace->identity, search.scope) : 0;
        search.row.tokenize(site_of(search));
        search.example = std::make_shared<const fields::Example>(search.row.record(), site_of(search));
        Label& label = search.label.emplace(Label{.level = record.level});
        if (rules_ == nullptr) label.sample = headline_of(secrets_->redact(record.text), *reader_, parts_);
        for (const auto tags :
             {record.tags, record.tag_set == nullptr ? decltype(record.tags){} : record.tag_set->tags()}) {
            for (const std::string_view tag : tags) label.tags.emplace_back(tag);
        }
        if (!search.trace || !matcher_ || matcher_->has_worker()) return;
        if (const auto match = matcher_->match({*search.trace, search.scope, search.alias})) {
            search.link = Link::similarity;
            search.relative = match->head;
            search.by_words = false;
            decision.similarity = static_cast<float>(match->similarity);
        }
    }

    /// What tells a variant from the others of its group: its words in the template's fields, and a trace's callers.
    [[nodiscard]] std::string difference_of(const Search& search) const {
        constexpr std::size_t longest = 120;
        fields::Row& row = search.row;
        std::string words;
        for (const fields::Cell& cell :
             std::span(row.cells).first(stencils_.reports_values() && row.against != 0 ? row.cells.size() : 0)) {
            if (!cell.is_words() || cell.is_same || words.size() >= longest ||
                overlaps_any(row.secrets(*secrets_), cell))
                continue;
            append(words, words.empty() ? "" : " ", clip(row.record()[cell], longest - words.size()));
        }
        std::string shown;
        if (rules_ != nullptr) parts_.display(words, shown);
        if (search.trace) append(shown, shown.empty() || search.trace->path.empty() ? "" : " ", search.trace->path);
        return shown;
    }

    /// False if the record has no open group, and nothing to open one with.
    [[STORMFOLD_NOINLINE]] bool place(Search& search, Reports& reports, Decision& decision) {
        if (search.link != Link::none && (search.pattern || search.nearest || search.trace))
            search.difference = difference_of(search);
        const bool may_have_stencil = rules_ != nullptr && search.routine_version != 0;
        const auto names = may_have_stencil ? stencils_.find_names(search.row) : StencilPath::Names{};
        search.has_names = names.count != 0;
        std::optional<Outcome> outcome;
        // The lock would only give a routine variant a name, so it is not waited for.
        if (!table_.place(search, {}, reports, outcome) &&
            (count(search, search.alias, false, decision) || !table_.place(search, brief_wait, reports, outcome))) {
            if (decision.verdict == Verdict::untracked && !count(search, search.key, true, decision))
                count(search, search.alias, true, decision);
            return true;
        }
        if (!outcome) return false;
        decision.verdict = outcome->verdict;
        decision.group = outcome->group;
        decision.link = outcome->joined ? search.link : Link::none;
        if (decision.link != Link::similarity) decision.similarity = 0;
        if (decision.verdict == Verdict::novel) decision.novelty = *search.news;
        if (outcome->unnamed ? search.has_names : search.link == Link::none && search.pattern) {
            completes([&] {
                // A record that has taught only values has become routine by that.
                if (search.routine_version == 0 && search.pattern->version == search.version) read(search);
                if (const Workspaces::Claim workspace{workspaces_}; workspace && search.routine_version != 0)
                    add_stencil(search, outcome->unnamed ? names : StencilPath::Names{}, *workspace);
            });
        }
        return true;
    }

    /// Counts a routine record with no lock.
    bool count(Search& search, Key key, bool is_late, Decision& decision) noexcept {
        if (key == 0 || search.routine_version == 0) return false;
        const Workspaces::Claim workspace{workspaces_};
        const WindowTable::Hit hit = table_.hit(key, search.now, search.pattern.get(), is_late);
        if (!hit.counted) return false;
        decision.verdict = is_alias(key) ? Verdict::variant : Verdict::repeat;
        decision.link = is_alias(key) ? search.link : Link::none;
        decision.group = hit.group;
        if (!workspace) return true;
        if (search.reports_values)
            add_row(workspace->rows, search.row, search.secrets, *search.pattern, search.period, search.now);
        if (!is_alias(key)) completes([&] { add_stencil(search, {}, *workspace); });
        return true;
    }

    void add_stencil(const Search& search, const StencilPath::Names& names, Workspace& workspace) const {
        std::uint64_t path = 0;
        for (const Frame& frame : search.trace ? search.trace->signature.frames : std::span<const Frame>{})
            path = hash(path, frame.function);
        stencils_.add(search.hashed, search, *search.pattern, names, path, workspace);
    }

    StripedCounter misses_;
    const Parts& parts_;
    const mask::Rules* rules_;  // Null for a custom normalizer.
    const Published<Secrets>& secrets_;
    WindowTable& table_;
    const Templates& templates_;
    Workspaces& workspaces_;
    StencilPath& stencils_;
    StripeLocal<fields::Row> rows_;
    const Published<TraceReader>& reader_;
    Admission admission_;
    std::optional<Matcher> matcher_;  // None with `NoEmbedder`.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
