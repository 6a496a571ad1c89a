#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/engine/flood_gauge.hpp>
#include <stormfold/detail/engine/parts.hpp>
#include <stormfold/detail/engine/redaction.hpp>
#include <stormfold/detail/engine/witness.hpp>
#include <stormfold/detail/group/forerunners.hpp>
#include <stormfold/detail/group/line_headline.hpp>
#include <stormfold/detail/group/matcher.hpp>
#include <stormfold/detail/group/slots.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/window/table.hpp>
#include <stormfold/hash/tag_context.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A record with its stage 1 hashes.
struct Hashed {
    const Record& record;
    std::uint64_t fingerprint;
    std::uint64_t context;
    Key key;
    Ticks now;
    Ticks clock;  ///< Differs from `now` if the host gave the time.
    Witness& witness;

    [[nodiscard]] Decision untracked() const noexcept { return {Verdict::untracked, fingerprint, fingerprint}; }
};

inline Label make_label(const Record& record, std::string sample, bool sample_is_raw) {
    Label label{.level = record.level, .sample = std::move(sample), .sample_is_raw = sample_is_raw};
    for (const auto tags :
         {record.tags, record.tag_set == nullptr ? decltype(record.tags){} : record.tag_set->tags()}) {
        for (const std::string_view tag : tags) label.tags.emplace_back(tag);
    }
    return label;
}

inline std::string headline_of(std::string_view text, const TraceReader& reader, const Parts& parts) {
    std::optional<Trace> trace = reader.read(text, parts);
    return trace ? std::move(trace->headline) : line_headline(text, parts);
}

/// Everything that a record goes through when it is not a plain hit: stage 2, and a turn at the table's lock.
///
/// Each step is tried only if the one before found no open group: the record's own key, then its alias (a trace's
/// identity or a line's learned pattern), then a relative (a similar trace, or the line that taught the pattern).
class SlowPath {
public:
    SlowPath(const Options& options, const Secrets& secrets, Parts& parts, WindowTable& table)
        : flood_(options.window.count()),
          reports_values_(options.report_values),
          secrets_(secrets),
          parts_(parts),
          table_(table),
          reader_(options.application_prefixes, options.library_prefixes) {
        if (AnyEmbedder* const embedder = parts.embedder())
            matcher_.emplace(options, *embedder, parts.embeds_on_worker(), table);
        if (options.learn_slots) forerunners_.emplace(slots_.emplace(options.capacity, options.window), table);
    }

    /// Calls `deliver(reports)` after each turn at the lock. It throws only if memory runs out or the normalizer
    /// throws, and then before the record is counted.
    template <class Deliver>
    Decision settle(Hashed hashed, const Deliver& deliver) {
        // Stage 2 would take a kept value for a name like any other.
        hashed.context += hashed.witness.observation().kept_values();
        Arrival arrival{.key = hashed.key,
                        .fingerprint = hashed.fingerprint,
                        .now = hashed.now,
                        .lag = before(hashed.clock, hashed.now),
                        .bytes = hashed.record.text.size(),
                        .observation = &hashed.witness.observation()};
        const std::string_view text = hashed.record.text;
        const bool has_names = recognise_names(hashed, arrival);
        hashed.witness.release();
        bool unnamed = false;
        Decision decision = hashed.untracked();
        Link link = Link::none;
        Reports reports = table_.reports();
        const auto placed = [&] {
            const std::optional<Outcome> outcome = table_.place(arrival, reports, hashed.witness);
            hashed.witness.release();
            if (!reports.empty()) deliver(reports);
            if (!outcome) return false;
            unite_groups(hashed, arrival);
            decision.verdict = outcome->verdict;
            decision.group = outcome->group;
            decision.novelty = arrival.novelty;
            unnamed = outcome->unnamed;
            decision.link = outcome->joined ? link : Link::none;
            if (decision.link != Link::similarity) decision.similarity = 0;
            return true;
        };

        const Key named_alias = std::exchange(arrival.alias, 0);
        if (is_open(arrival.key, hashed) && placed()) return decision;
        misses_.add();
        if (has_names) {
            link = Link::signature;
            arrival.alias = named_alias;
            if (placed()) return decision;
        }

        table_.expect(hashed.key);
        std::optional<Trace> trace = reader_.read(text, parts_);
        if (!trace) {
            link = Link::slot;
            std::string normalized;
            find_pattern(hashed, normalized, arrival);
            if ((is_open(arrival.alias, hashed) || is_open(arrival.relative, hashed)) && placed()) return decision;
            arrival.label = make_label(hashed.record, std::string(clip(text, evidence::max_message_bytes)), true);
            keep_statement({std::move(normalized), hashed.context, hashed.context}, *arrival.label);
            placed();
            return decision;
        }

        if (matcher_) {
            link = Link::signature;
            arrival.alias = alias_key(trace->identity, hashed.context);
            arrival.difference = shown_path(trace->path, text);
            if (is_open(arrival.alias, hashed) && placed()) {
                if (unnamed && !hashed.record.fingerprint)
                    hashed.witness.teach(stencil::lesson_of(text, hashed.fingerprint, *trace));
                return decision;
            }
        }
        if (matcher_ && find_pattern(*trace, hashed, arrival) && placed()) return decision;
        // A headline is made of pieces of the record, in which a value may stand without its key.
        if (secrets_.finds(text)) trace->headline = headline_of(secrets_.redact(text), reader_, parts_);
        arrival.label = make_label(hashed.record, std::move(trace->headline), false);
        keep_exemplar(text, trace->signature, *arrival.label);
        if (matcher_)
            keep_statement({trace->reason, mix(hashed.context, trace->setting), hashed.context}, *arrival.label);
        NewTrace new_trace{std::move(*trace), hashed.context, arrival.alias};
        if (matcher_ && !matcher_->has_worker()) {
            if (const auto match = matcher_->match(new_trace)) {
                link = Link::similarity;
                arrival.relative = match->head;
                decision.similarity = static_cast<float>(match->similarity);
            }
        }
        placed();
        if (matcher_ && matcher_->has_worker() && decision.verdict == Verdict::first) {
            matcher_->match_later(std::move(new_trace));
        }
        return decision;
    }

    void describe(Stats& stats) const noexcept {
        stats.misses = misses_.total();
        if (matcher_) matcher_->describe(stats);
    }

private:
    [[nodiscard]] bool may_show(std::string_view values, std::string_view record) const {
        return reports_values_ && !repeats_secret(values, record, secrets_);
    }

    /// A `Trace::path`, or only its callers if its values may not be shown.
    [[nodiscard]] std::string shown_path(std::string path, std::string_view record) const {
        const std::size_t callers = path.rfind("via ");
        const bool has_callers = callers != npos && (callers == 0 || path[callers - 1] == ' ');
        if (!may_show(take(path, has_callers ? callers : npos), record)) path.erase(0, has_callers ? callers : npos);
        return path;
    }

    /// Whether the key has a group. If so the record's places are found now, rather than under the lock.
    bool is_open(Key key, const Hashed& hashed) noexcept {
        if (!table_.contains(key)) return false;
        if (const evidence::Dossier* const dossier = table_.dossier_of(key))
            hashed.witness.observation().survey(*dossier);
        return true;
    }

    /// If a stencil with names knows the record's trace, sets what reading it would.
    bool recognise_names(const Hashed& hashed, Arrival& arrival) {
        Witness& witness = hashed.witness;
        if (!witness.has_names()) return false;
        arrival.alias = alias_key(witness.fit().stencil->identity, hashed.context);
        arrival.difference = shown_path(stencil::path_of(witness.fit(), hashed.record.text), hashed.record.text);
        if (const evidence::Dossier* const dossier = table_.dossier_of(arrival.alias)) witness.observe(*dossier);
        return true;
    }

    static void keep_exemplar(std::string_view text, const Signature& signature, Label& label) {
        label.message = evidence::message_of(text);
        if (signature.frames.empty()) return;
        std::string_view function = signature.frames[signature.site].function;
        const std::string_view name = take(take_last_segment(function), evidence::max_site_name);
        const mask::Token line = evidence::find_line_number(text, name);
        if (line.size() == 0) return;
        label.site.assign(name);
        label.site_line.assign(text.substr(line.begin, line.size()));
    }

    void keep_statement(Statement statement, Label& label) const noexcept {
        if (slots_ && statement.text.capacity() <= evidence::max_message_bytes) label.statement = std::move(statement);
    }

    void unite_groups(const Hashed& hashed, Arrival& arrival) noexcept {
        if (!arrival.repeated.text.empty()) forerunners_->add(std::move(arrival.repeated), to_time(hashed.now));
        if (arrival.has_new_pattern)
            forerunners_->join(arrival.alias, arrival.alias, hashed.context, to_time(hashed.now));
    }

    /// The groups that taught a new pattern unite before its record is judged. If one of them is a storm, the place has
    /// been steady, and the record is news.
    void follow(SlotMatch match, const Hashed& hashed, Arrival& arrival) {
        arrival.alias = alias_key(match.pattern, hashed.context);
        arrival.relative = match.relative;
        arrival.difference = may_show(match.value, hashed.record.text) ? std::move(match.value) : std::string();
        arrival.has_new_pattern = !table_.contains(arrival.alias);
        if (arrival.has_new_pattern && table_.contains(match.relative))
            forerunners_->join(arrival.alias, match.relative, hashed.context, to_time(hashed.now));
    }

    void find_pattern(const Hashed& hashed, std::string& normalized, Arrival& arrival) {
        if (!slots_ || flood_.spares(hashed.key, hashed.now)) return;
        parts_.normalize(hashed.record.text, normalized);
        std::optional<SlotMatch> match = slots_->observe(normalized, hashed.context, hashed.key, to_time(hashed.now));
        flood_.note(match.has_value(), hashed.now);
        if (match) follow(std::move(*match), hashed, arrival);
    }

    /// Says whether the trace differs from those of an open group only in words that have been seen to vary.
    bool find_pattern(const Trace& trace, const Hashed& hashed, Arrival& arrival) {
        if (!slots_) return false;
        const std::uint64_t context = mix(hashed.context, trace.setting);
        std::optional<SlotMatch> match = slots_->observe(trace.reason, context, hashed.key, to_time(hashed.now));
        if (!match) return false;
        const Key alias = alias_key(match->pattern, hashed.context);
        if (!is_open(alias, hashed) && !is_open(match->relative, hashed)) return false;
        follow(std::move(*match), hashed, arrival);
        return true;
    }

    StripedCounter misses_;
    FloodGauge flood_;
    bool reports_values_;
    const Secrets& secrets_;
    const Parts& parts_;
    WindowTable& table_;
    TraceReader reader_;
    std::optional<SlotLearner> slots_;
    std::optional<Forerunners> forerunners_;
    std::optional<Matcher> matcher_;  // None with `NoEmbedder`.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
