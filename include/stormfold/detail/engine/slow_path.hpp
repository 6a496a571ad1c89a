#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/engine/matcher.hpp>
#include <stormfold/detail/engine/redaction.hpp>
#include <stormfold/detail/engine/stencil_path.hpp>
#include <stormfold/detail/group/admission.hpp>
#include <stormfold/detail/group/line_headline.hpp>
#include <stormfold/detail/group/settings.hpp>
#include <stormfold/detail/group/varying_frames.hpp>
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

inline std::string headline_of(std::string_view text, const Settings& settings) {
    std::string headline;
    return settings.reader.load()->read(text, settings.parts, &headline) ? headline
                                                                         : line_headline(text, settings.parts);
}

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
        const auto claim = rows_.claim();
        const std::unique_ptr<fields::Row> spare = claim ? nullptr : std::make_unique<fields::Row>(settings_.secrets);
        Search search{{{claim ? *claim : *spare}, hashed, decision}};
        start(search);
        if (read(search) && (count(search, hashed.key(), false) || place(search, reports))) return;
        misses_.add();
        find_group(search);
        if (!reports.empty()) deliver();
        if (read(search) && place(search, reports)) return;
        if (!reports.empty()) deliver();
        const double similarity = prepare_to_open(search);
        place(search, reports);
        if (decision.link == Link::similarity) decision.similarity = static_cast<float>(similarity);
        if (search.trace && matcher_ && settings_.parts.embeds_on_worker && decision.verdict == Verdict::first)
            matcher_->match_later({std::move(*search.trace), search.scope, search.alias});
    }

    [[nodiscard]] std::optional<Inspection> inspect(Hashed hashed) {
        fields::Row row{settings_.secrets};
        const Pin<fields::Pattern> pattern = settings_.rules != nullptr ? look_up(hashed, row) : nullptr;
        if (!pattern) return std::nullopt;
        pattern->owner->read(row);
        Inspection out{.group = pattern->fingerprint};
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
            if (label.is_words && cell.is_data) data.push_back(cell);
        }
        out.text = with_placeholders(hashed.record.text, data, *settings_.secrets);
        return out;
    }

    /// Keeps the storm of a record's group going, if it has one, and counts nothing.
    void touch(Hashed hashed) {
        fields::Row row{settings_.secrets};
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
        std::string normalized{};  // For a custom normalizer, whose rules we cannot run.
        std::uint64_t scope = 0;   // The level and the tags, with the values that the user's rules keep.
        std::optional<Trace> trace{};
        std::uint64_t code = 0;  // See `VaryingFrames`.
        Pin<fields::Pattern> pattern{};
        std::uint64_t period = 0;  // These two are the pattern's, before the record was read.
        std::uint64_t version = 0;
    };

    /// A stencil may only lack the record's own key. A custom normalizer's repeats have no fields to be looked at.
    [[STORMFOLD_NOINLINE]] WindowTable::Hit count_by_fingerprint(Hashed& hashed) noexcept {
        if (settings_.rules == nullptr) return table_.hit(hashed.key(), hashed.now);
        if (hashed.has_fitted || !table_.contains(hashed.key())) return {};
        const auto workspace = workspaces_.claim();
        if (!workspace) return {};
        return stencils_.count(hashed, workspace->stencils.find(hashed.record.text, hashed.context, hashed.key()),
                               *workspace);
    }

    /// The record's group, if it has one. With a custom normalizer, `row` is of no further use.
    Pin<fields::Pattern> look_up(Hashed& hashed, fields::Row& row) {
        if (!hashed.fingerprint) hashed.fingerprint = settings_.parts.fingerprint(hashed.record.text);
        Decision unused;
        Search search{{{row}, hashed, unused}};
        start(search);
        if (!search.pattern) find_group(search);
        return std::move(search.pattern);
    }

    void start(Search& search) {
        if (settings_.rules == nullptr) settings_.parts.normalize(search.hashed.record.text, search.normalized);
        search.row.start(settings_.rules != nullptr ? search.hashed.record.text : search.normalized, settings_.rules);
        search.pattern = table_.group_of(search.hashed.key());
        search.by_words = !search.pattern || !search.pattern->first->site;
    }

    /// Lays the record against the template of the group that it has found. False if it has found none.
    static bool read(Search& search) {
        if (!search.pattern) return false;
        const fields::Pattern& pattern = *search.pattern;
        fields::Row& row = search.row;
        search.period = pattern.period.load(std::memory_order_acquire);
        search.version = pattern.version.load(std::memory_order_acquire);
        pattern.owner->read(row);
        search.routine_version = pattern.owner->is_routine(row, pattern) ? search.version : 0;
        return true;
    }

    [[STORMFOLD_NOINLINE]] void find_group(Search& search) {
        fields::Row& row = search.row;
        search.pattern = {};
        search.trace = settings_.reader.load()->read(search.hashed.record.text, settings_.parts);
        if (search.trace && matcher_) search.code = VaryingFrames::code_of(search.hashed.record.text, *search.trace);
        if (varying_frames_.has(search.code)) search.trace.reset();
        row.tokenize(site_of(search));
        search.scope = search.hashed.context + row.record().kept;
        if (const Text rest = row.record()[row.record().rest]; !rest.empty())
            search.scope += settings_.parts.fingerprint(rest);
        search.context = search.trace ? mix(search.scope, search.trace->setting) : search.scope + search.code;
        search.link = search.trace ? Link::signature : Link::slot;
        search.by_words = !search.trace;
        if (search.trace && !matcher_) return;
        if (search.trace) {
            search.identity = search.trace->identity;
            search.alias = alias_key(search.identity, search.scope);
            search.pattern = table_.group_of(search.alias);
            if (search.pattern) return;
        }
        if (settings_.learns_words)
            search.nearest = templates_.index().nearest(row, search.trace.has_value(), search.context);
        if (!search.nearest) return;
        search.pattern = pin(search.nearest->group_of(row, search.identity));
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

    /// Gives the score of the similar trace that it has found, if any.
    [[STORMFOLD_NOINLINE]] double prepare_to_open(Search& search) {
        const Record& record = search.hashed.record;
        search.pattern = {};
        search.routine_version = 0;
        search.alias = search.trace && matcher_ ? alias_key(search.trace->identity, search.scope) : 0;
        search.row.tokenize(site_of(search));
        search.example = std::make_shared<const fields::Example>(search.row.record(), site_of(search));
        Label& label = search.label.emplace(Label{.level = record.level});
        if (settings_.rules == nullptr)
            label.sample = headline_of(settings_.secrets.load()->redact(record.text), settings_);
        for (const auto tags :
             {record.tags, record.tag_set == nullptr ? decltype(record.tags){} : record.tag_set->tags()}) {
            for (const std::string_view tag : tags) label.tags.emplace_back(tag);
        }
        if (search.trace) varying_frames_.add(search.code, search.trace->setting);
        if (!search.trace || !matcher_ || settings_.parts.embeds_on_worker) return 0;
        const auto match = matcher_->match({*search.trace, search.scope, search.alias});
        if (!match) return 0;
        search.link = Link::similarity;
        search.relative = match->head;
        search.by_words = false;
        return match->similarity;
    }

    /// What tells a variant from the others of its group: its words in the template's fields, and a trace's callers.
    [[nodiscard]] std::string difference_of(const Search& search) const {
        constexpr std::size_t longest = 120;
        fields::Row& row = search.row;
        std::string words;
        for (const fields::Cell& cell :
             std::span(row.cells).first(settings_.reports_values && row.against != 0 ? row.cells.size() : 0)) {
            if (!cell.is_words() || cell.is_same || words.size() >= longest || row.secrets.overlap(cell)) continue;
            append(words, words.empty() ? "" : " ", clip(row.record()[cell], longest - words.size()));
        }
        std::string shown;
        if (settings_.rules != nullptr) settings_.parts.display(words, shown);
        if (search.trace) append(shown, shown.empty() || search.trace->path.empty() ? "" : " ", search.trace->path);
        return shown;
    }

    /// False if the record has no open group, and nothing to open one with.
    [[STORMFOLD_NOINLINE]] bool place(Search& search, Reports& reports) {
        if (search.link != Link::none && (search.pattern || search.nearest || search.trace))
            search.difference = difference_of(search);
        const bool may_have_stencil = settings_.rules != nullptr && search.routine_version != 0;
        const auto names = may_have_stencil ? stencils_.find_names(search.row) : StencilPath::Names{};
        search.has_names = names.count != 0;
        // The lock would only give a routine variant a name, so it is not waited for.
        using enum WindowTable::Placing;
        auto placing = table_.place(search, {}, reports);
        if (placing == busy && count(search, search.alias, false)) return true;
        if (placing == busy) placing = table_.place(search, brief_wait, reports);
        if (placing == busy && !count(search, search.hashed.key(), true)) count(search, search.alias, true);
        if (placing != done) return placing == busy;
        if (search.is_unnamed ? search.has_names : search.link == Link::none && search.pattern) {
            completes([&] {
                // A record that has taught only values has become routine by that.
                if (search.routine_version == 0 && search.pattern->version == search.version) read(search);
                if (const auto workspace = workspaces_.claim(); workspace && search.routine_version != 0)
                    add_stencil(search, search.is_unnamed ? names : StencilPath::Names{}, *workspace);
            });
        }
        return true;
    }

    /// Counts a routine record with no lock.
    bool count(Search& search, Key key, bool is_late) noexcept {
        if (search.routine_version == 0) return false;
        const auto workspace = workspaces_.claim();
        const WindowTable::Hit hit = table_.hit(key, search.hashed.now, search.pattern.get(), is_late);
        if (!hit.counted) return false;
        search.decision.verdict = is_alias(key) ? Verdict::variant : Verdict::repeat;
        search.decision.link = is_alias(key) ? search.link : Link::none;
        search.decision.group = hit.group;
        if (!workspace) return true;
        if (settings_.reports_values)
            add_row(workspace->rows, search.row, *search.pattern, search.period, search.hashed.now);
        if (!is_alias(key)) completes([&] { add_stencil(search, {}, *workspace); });
        return true;
    }

    void add_stencil(const Search& search, const StencilPath::Names& names, Workspace& workspace) const {
        std::uint64_t path = 0;
        for (const Frame& frame : search.trace ? search.trace->signature.frames : std::span<const Frame>{})
            path = hash(path, frame.function);
        stencils_.add(search, *search.pattern, names, path, workspace);
    }

    StripedCounter misses_;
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
