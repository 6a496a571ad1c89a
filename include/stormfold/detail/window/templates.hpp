#pragma once

#include <stormfold/detail/group/template_index.hpp>
#include <stormfold/detail/window/arrival.hpp>
#include <stormfold/detail/window/group_values.hpp>
#include <stormfold/options.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The templates of all open groups, in bounded memory. But for `search`, it is for the holder of the table's lock.
class Templates {
public:
    using Template = fields::Template;
    using Pattern = fields::Pattern;

    /// How many groups can be open.
    static std::size_t group_count(const Options& options) noexcept {
        return std::min<std::size_t>(2 * options.capacity + 64, 1U << TemplateIndex::index_bits);
    }

    Templates(const Settings& settings, Workspaces& workspaces)
        : values(group_count(settings.options), std::clamp<std::size_t>(settings.options.capacity / 16, 64, 4096),
                 workspaces, settings),
          budget_((std::size_t{8} << 20U) + 4096 * std::min<std::size_t>(settings.options.capacity, 1U << 18U)),
          learner_(std::clamp<std::size_t>(4 * settings.options.capacity, 1024, 131'072)),
          templates_(group_count(settings.options)),
          index_(settings.options.capacity, templates_),
          row_(settings.secrets) {}

    GroupValues values;

    /// Finds the arrival's nearest template, if it has one.
    void search(Arrival& arrival) const {
        arrival.newest = newest_.load();
        arrival.nearest = index_.nearest(arrival.row, arrival.trace.has_value(), arrival.setting);
    }

    /// For an arrival whose `search` found none. Threads meet a storm together, so another may have opened its
    /// template.
    void search_again(Arrival& arrival) const {
        Pin<Template> newest = pin(newest_.load());
        if (!newest || newest.get() == *arrival.newest || newest->context != arrival.setting) return;
        newest->read(arrival.row);
        if (newest->matches(arrival.row)) arrival.nearest = std::move(newest);
    }

    /// Forgets the group's values, and voids its stencils, which would go on putting the same fields in rows.
    void restart(Pattern& pattern) noexcept {
        pattern.stats = {};
        pattern.version = ++serial_;
        values.start_period(pattern);
    }

    [[nodiscard]] bool has_room_for(const fields::Example& example) const noexcept {
        return used_ + example.bytes() <= budget_;
    }

    /// Gives a new group its place in the arrival's nearest template, or else in a new one. False if there is no
    /// room.
    [[STORMFOLD_NOINLINE]] bool open(Pattern& pattern, Arrival& arrival) {
        const std::shared_ptr<const fields::Example>& first = arrival.example;
        const bool is_new = !arrival.nearest || !arrival.nearest->is_live();
        Template* const statement = is_new ? templates_.next() : arrival.nearest.get();
        if (statement == nullptr || !has_room_for(*first)) return false;
        pattern.steady = fields::SteadyTokens{first->tokens};
        if (is_new) {
            statement->steady = fields::SteadyTokens{first->tokens};
            statement->positions.reset(first->tokens.chunks.size() + 1);
            statement->first = first;
            statement->serial = ++serial_;
            statement->context = arrival.setting;
            templates_.take()->publish();
            index_.add(*statement);
            newest_ = statement;
        }
        used_ += first->bytes();
        pattern.owner = pin(statement);
        pattern.first = first;
        pattern.identity = arrival.identity;
        pattern.words = is_new ? arrival.identity : statement->words_of(arrival.row, arrival.identity);
        restart(pattern);
        *std::find(statement->patterns.begin(), statement->patterns.end() - 1, nullptr) = &pattern;
        if (!is_new) fields::Learner::show(*statement, arrival.row);
        return true;
    }

    [[STORMFOLD_NOINLINE]] void close(Pattern& pattern) noexcept {
        Template& statement = *pattern.owner;
        *std::find(statement.patterns.begin(), statement.patterns.end(), &pattern) = nullptr;
        statement.learned.closed_records += pattern.records;
        pattern.version = 0;
        if (std::ranges::any_of(statement.patterns, [](const auto& slot) { return slot != nullptr; })) return;
        index_.remove(statement);
        templates_.retire(statement);
    }

    /// Frees what a closed pattern holds, once it is pinned no more. The first record of a template's first group is
    /// charged for until the template goes.
    void clear(Pattern& pattern) noexcept {
        if (pattern.first != pattern.owner->first) used_ -= pattern.first->bytes();
        pattern.owner.reset();
        pattern.first.reset();
        pattern.steady = {};
        pattern.stats = {};
        templates_.reclaim([&](Template& unused) { clear(unused); });
    }

    /// Teaches a template a record that is not routine, and leaves the row as the template then reads it. Its
    /// `records`, and those of its patterns, must be up to date.
    [[STORMFOLD_NOINLINE]] void learn(Template& statement, const Pattern* group, Arrival& arrival) {
        statement.read(arrival.row);
        // What every row has had so far is known only until the template changes.
        const bool ends_period = fields::Learner::changes(statement, arrival.row);
        if (ends_period) statement.for_each_pattern([&](Pattern& pattern) { values.collect(pattern); });
        const std::uint64_t latest = learner_.latest_field();
        const bool has_changed = learner_.learn(statement, group, arrival.row, arrival.news);
        statement.for_each_pattern([&](Pattern& pattern) {
            if (has_changed) pattern.version = ++serial_;
            if (ends_period) values.fill_in(pattern, latest);
            // Last, so that no row of the new period can lack a new field.
            if (ends_period) values.start_period(pattern);
            if (!has_changed || !statement.learned.may_merge) return;
            statement.read(pattern, row_);
            pattern.words = statement.words_of(row_, pattern.identity);
        });
        if (has_changed) statement.read(arrival.row);
    }

    /// For a record that `learn` has seen and that joins the group. If only its words brought it there, any that are
    /// new make it news. False if it has words that there is no memory for.
    [[STORMFOLD_NOINLINE]] static bool judge(Pattern& pattern, Arrival& arrival) {
        fields::Row& row = arrival.row;
        const fields::Cell* const words =
            arrival.by_words && !pattern.owner->has_many_words ? row.unshown_words() : nullptr;
        if (words != nullptr && !arrival.news) arrival.news = row.novelty(*words);
        fields::Learner::lose_tokens(pattern.steady, row, pattern.owner->align_with(pattern, row), pattern.records,
                                     arrival.news);
        const bool has_field = words == nullptr || words->field != nullptr;
        pattern.owner->learned.shown_words += has_field ? 0U : 1U;
        return has_field;
    }

    /// For a record whose fingerprint is new in its group. Its words are news, though each is shown or data, if the new
    /// ones before them have had 32 `repeats`: one fault has then followed another. That doubles with every eighth.
    static void weigh_variant(const Pattern& pattern, std::uint64_t repeats, Arrival& arrival) noexcept {
        unsigned& surprises = pattern.owner->learned.surprises;
        const auto words = std::find_if(arrival.row.cells.begin(), arrival.row.cells.end(),
                                        [](const fields::Cell& cell) { return cell.is_words() && !cell.is_same; });
        if (arrival.news || words == arrival.row.cells.end() ||
            repeats >> surprises / 8 < fields::SteadyTokens::records_needed)
            return;
        ++surprises;
        arrival.news = arrival.row.novelty(*words);
    }

    /// For a group that is about to join `target`, which takes its first record as one of its own, and its values.
    [[STORMFOLD_NOINLINE]] void merge(Pattern& source, Pattern& target) {
        target.records += source.records;
        if (source.owner == target.owner) {
            values.collect(source);
            source.records = 0;
            target.stats.add(source.stats);
        }
        target.owner->read(source, row_);
        std::optional<Novelty> ignored;
        fields::Learner::lose_tokens(target.steady, row_, target.owner->align_with(target, row_), 0, ignored);
    }

private:
    void clear(Template& statement) noexcept {
        used_ -= statement.first->bytes();
        learner_.close(statement);
        statement.first.reset();
        statement.steady = {};
        statement.positions.reset(0);
        statement.learned = {};
        statement.records = statement.doubts = 0;
        statement.ends.clear();
        statement.has_many_words = statement.has_data = statement.is_full = false;
    }

    std::size_t budget_;  // For first records, in bytes.
    std::size_t used_ = 0;
    std::uint64_t serial_ = 0;
    fields::Learner learner_;
    PinnablePool<Template> templates_;
    TemplateIndex index_;
    std::atomic<Template*> newest_{nullptr};
    fields::Row row_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
