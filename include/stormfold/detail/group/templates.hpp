#pragma once

#include <stormfold/detail/group/group_values.hpp>
#include <stormfold/detail/group/key.hpp>
#include <stormfold/detail/group/template_index.hpp>
#include <stormfold/options.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A record that is on its way to a group, with what its row has shown so far.
struct Candidate {
    fields::Row& row;
    std::uint64_t context = 0;   ///< See `Template::context`.
    std::uint64_t identity = 0;  ///< Of a trace.
    Pin<fields::Template> nearest{};
    std::shared_ptr<const fields::Example> example{};  ///< Set when it may open a group.
    std::uint64_t routine_version = 0;                 ///< That of a pattern for which it has been found routine.
    bool reports_values = false;  ///< As the option was when that was found. Only then are `secrets` known.
    std::span<const fields::Span> secrets{};
    std::optional<Novelty> news{};
};

/// The templates of all open groups, in bounded memory. But for `nearest`, it is for the holder of the table's lock.
class Templates {
public:
    using Template = fields::Template;
    using Pattern = fields::Pattern;

    /// How many groups can be open, and how many fields one stripe can keep values for between two summaries.
    static std::size_t group_count(const Options& options) noexcept {
        return std::min<std::size_t>(2 * options.capacity + 64, 1U << TemplateIndex::index_bits);
    }
    static std::size_t tally_count(const Options& options) noexcept {
        return std::clamp<std::size_t>(options.capacity / 16, 64, 4096);
    }

    Templates(const Options& options, const Published<Secrets>& secrets, Workspaces& workspaces)
        : learns_words_(options.learn_slots),
          has_rows_(options.report_values),
          secrets_(secrets),
          budget_((std::size_t{8} << 20U) + 4096 * std::min<std::size_t>(options.capacity, 1U << 18U)),
          learner_(std::clamp<std::size_t>(4 * options.capacity, 1024, 131'072), secrets),
          templates_(group_count(options)),
          patterns_(group_count(options)),
          index_(options.capacity, templates_),
          values_(group_count(options), tally_count(options), workspaces, learner_, secrets) {}

    void configure(const Options& options) noexcept {
        learns_words_ = options.learn_slots;
        has_rows_ = options.report_values;
    }

    /// Forgets the group's values, and voids its stencils, which would go on putting the same fields in rows.
    void forget_values(Pattern& pattern) noexcept {
        pattern.stats = {};
        pattern.version.store(++serial_, release);
        start_period(pattern);
    }

    /// See `TemplateIndex::nearest`.
    [[nodiscard]] Pin<Template> nearest(fields::Row& row, bool is_trace, std::uint64_t context) const {
        return learns_words_ ? index_.nearest(row, is_trace, context) : Pin<Template>{};
    }

    [[nodiscard]] bool has_room_for(const fields::Example& example) const noexcept {
        return used_ + example.bytes() <= budget_;
    }

    /// A pattern for a new group, in the candidate's nearest template or else in a new one. Null if there is no room.
    [[STORMFOLD_NOINLINE]] Pattern* open(Candidate& candidate, std::uint64_t fingerprint, Key alias,
                                         std::uint32_t group) noexcept {
        const std::shared_ptr<const fields::Example>& first = candidate.example;
        Template* statement = candidate.nearest && candidate.nearest->is_live() ? candidate.nearest.get() : nullptr;
        const bool is_new = statement == nullptr;
        Pattern* const pattern = has_room_for(*first) ? patterns_.take() : nullptr;
        if (is_new && pattern != nullptr) statement = templates_.take();
        const auto allocate = [&] {
            pattern->steady = fields::SteadyTokens{first->tokens};
            if (is_new) statement->steady = fields::SteadyTokens{first->tokens};
            if (is_new) statement->positions.reset(first->tokens.chunks.size());
        };
        if (pattern == nullptr || statement == nullptr || !completes(allocate)) {
            if (pattern != nullptr) patterns_.give_back(*pattern);
            if (is_new && statement != nullptr) templates_.give_back(*statement);
            return nullptr;
        }
        if (is_new) {
            statement->first = first;
            statement->serial = ++serial_;
            statement->context = candidate.context;
            statement->publish();
            index_.add(*statement);
        }
        used_ += first->bytes();
        pattern->owner = Pin{statement};
        pattern->first = first;
        pattern->index = static_cast<std::uint32_t>(patterns_.index_of(*pattern));
        pattern->fingerprint = fingerprint;
        pattern->identity = candidate.identity;
        pattern->group = group;
        pattern->records = 1;
        pattern->own_words = 0;
        for (const fields::Cell& cell : is_new ? std::span<const fields::Cell>{} : candidate.row.cells)
            pattern->own_words |= !cell.is_data && !cell.is_same && cell.field != nullptr ? cell.field->label.bit() : 0;
        pattern->words.store(is_new ? candidate.identity : statement->words_of(candidate.row, candidate.identity),
                             relaxed);
        pattern->version.store(++serial_, release);
        pattern->period.store(serial_, release);
        pattern->alias = alias != 0 ? alias : alias_key(serial_, candidate.context);
        pattern->publish();
        std::find(statement->patterns.begin(), statement->patterns.end() - 1, nullptr)->store(pattern, release);
        if (!is_new) fields::Learner::show(*statement, candidate.row);
        return pattern;
    }

    [[STORMFOLD_NOINLINE]] void close(Pattern& pattern) noexcept {
        Template& statement = *pattern.owner;
        std::find(statement.patterns.begin(), statement.patterns.end(), &pattern)->store(nullptr, release);
        statement.learned.closed_records += pattern.records;
        pattern.version.store(0, release);
        patterns_.retire(pattern);
        if (std::all_of(statement.patterns.begin(), statement.patterns.end(),
                        [](const auto& slot) { return slot == nullptr; })) {
            index_.remove(statement);
            templates_.retire(statement);
        }
        patterns_.reclaim([&](Pattern& unused) { clear(unused); });
        templates_.reclaim([&](Template& unused) { clear(unused); });
    }

    /// Teaches a template a record that is not routine, and leaves the row as the template then reads it. Its
    /// `records`, and the `records` and `has_rows` of its patterns, must be up to date.
    [[STORMFOLD_NOINLINE]] void learn(Template& statement, const Pattern* group, Candidate& candidate) {
        statement.read(candidate.row);
        // What every row has had so far is known only until the template changes.
        const bool ends_period = has_rows_ && fields::Learner::changes(statement, candidate.row);
        if (ends_period) statement.for_each_pattern([&](Pattern& pattern) { collect(pattern); });
        const bool has_changed = learner_.learn(statement, group, candidate.row, candidate.news);
        statement.for_each_pattern([&](Pattern& pattern) {
            if (has_changed) pattern.version.store(++serial_, release);
            // Last, so that no row of the new period can lack a new field.
            if (ends_period) start_period(pattern);
            if (!has_changed || !statement.learned.may_merge) return;
            row_.start(*pattern.first);
            statement.read(row_);
            pattern.words.store(statement.words_of(row_, pattern.identity), relaxed);
        });
        if (has_changed) statement.read(candidate.row);
    }

    /// For a record that `learn` has seen and that joins the group. With `by_words`, only its words brought it there,
    /// and so any that are new make it news. False if it has words that there is no memory for.
    [[STORMFOLD_NOINLINE]] bool judge(Pattern& pattern, Candidate& candidate, bool by_words) {
        fields::Row& row = candidate.row;
        const fields::Cell* const words = by_words && !pattern.owner->has_many_words ? row.unshown_words() : nullptr;
        if (words != nullptr && !candidate.news) candidate.news = learner_.novelty(*words, row);
        learner_.lose_tokens(pattern.steady, pattern.first->tokens, row, pattern.owner->align_with(pattern, row),
                             pattern.records, candidate.news);
        const bool has_field = words == nullptr || words->field != nullptr;
        pattern.owner->learned.shown_words += has_field ? 0U : 1U;
        return has_field;
    }

    /// For a record whose fingerprint is new in its group. Its words are news, though each is shown or data, if the new
    /// ones before them have had 32 `repeats`: one fault has then followed another. That doubles with every eighth.
    void weigh_variant(const Pattern& pattern, std::uint64_t repeats, Candidate& candidate) {
        unsigned& surprises = pattern.owner->learned.surprises;
        const auto words = std::find_if(candidate.row.cells.begin(), candidate.row.cells.end(),
                                        [](const fields::Cell& cell) { return cell.is_words() && !cell.is_same; });
        if (candidate.news || words == candidate.row.cells.end() ||
            repeats >> surprises / 8 < fields::SteadyTokens::records_needed)
            return;
        ++surprises;
        candidate.news = learner_.novelty(*words, candidate.row);
    }

    /// Does all that could throw in `add_row`, which is for a record that has been counted under the lock.
    void prepare_row(Candidate& candidate) const {
        if (has_rows_) candidate.secrets = candidate.row.secrets(*secrets_);
    }

    void add_row(const Pattern& pattern, const Candidate& candidate, Ticks time) noexcept {
        if (has_rows_) detail::add_row(values_.rows(), candidate.row, candidate.secrets, pattern, pattern.period, time);
    }

    /// For a group that is about to join `target`, which takes its first record as one of its own, and its values.
    [[STORMFOLD_NOINLINE]] void merge(Pattern& source, Pattern& target) {
        if (source.owner.get() == target.owner.get()) {
            collect(source);
            target.stats.add(source.stats);
            source.records = 0;
        }
        row_.start(*source.first);
        target.owner->read(row_);
        std::optional<Novelty> ignored;
        learner_.lose_tokens(target.steady, target.first->tokens, row_, target.owner->align_with(target, row_), 0,
                             ignored);
    }

    /// Unless it only `peeks`, the caller must then take the group's counts and call `start_period`, in that order, so
    /// that every record that the values cover is among those counts.
    void describe(Pattern& pattern, Description& out, bool peeks) noexcept {
        if (has_rows_) values_.collect(pattern);
        out.first = pattern.first;
        if (!completes([&] { values_.describe(pattern, row_, out, peeks); })) out.values = pattern.stats = {};
    }

    void start_period(Pattern& pattern) noexcept { pattern.period.store(++serial_, release); }
    [[nodiscard]] bool has_rows() const noexcept { return has_rows_; }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;
    static constexpr std::memory_order release = std::memory_order_release;

    void collect(Pattern& pattern) noexcept {
        if (has_rows_ && pattern.has_rows) values_.collect(pattern);
    }

    /// The first record of a template's first group is charged for until the template goes.
    void clear(Pattern& pattern) noexcept {
        if (pattern.first != pattern.owner->first) used_ -= pattern.first->bytes();
        pattern.owner.release();
        pattern.first.reset();
        pattern.steady = {};
        pattern.stats = {};
        pattern.has_rows = false;
    }

    void clear(Template& statement) noexcept {
        used_ -= statement.first->bytes();
        learner_.close(statement);
        statement.first.reset();
        statement.steady = {};
        statement.positions.clear();
        statement.learned = {};
        statement.records.store(0, relaxed);
        statement.ends.clear();
        statement.has_many_words.store(false, relaxed);
        statement.has_data.store(false, relaxed);
        statement.is_full.store(false, relaxed);
    }

    std::atomic<bool> learns_words_;
    bool has_rows_;
    const Published<Secrets>& secrets_;
    std::size_t budget_;  // For first records, in bytes.
    std::size_t used_ = 0;
    std::uint64_t serial_ = 0;
    fields::Learner learner_;
    PinnablePool<Template> templates_;
    PinnablePool<Pattern> patterns_;  // After the templates, which these have pinned.
    TemplateIndex index_;
    GroupValues values_;
    fields::Row row_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
