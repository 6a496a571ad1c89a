#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/fields/template.hpp>
#include <stormfold/detail/platform/lazy_pool.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// What the records that are not routine teach a template, and which of them are news. For the holder of the table's
/// lock. Each member takes a row that the template has just read.
class Learner {
public:
    explicit Learner(std::size_t fields) : fields_(fields) {}

    /// Whether `learn` will open a field.
    [[nodiscard]] static bool changes(const Template& statement, const Row& row) noexcept {
        return std::any_of(row.cells.begin(), row.cells.end(),
                           [&](const Cell& cell) { return needs_field(statement, cell); });
    }

    /// Says whether a field has opened, or has changed what it takes as data. `group` is the record's, if that is
    /// known.
    bool learn(Template& statement, const Pattern* group, Row& row, std::optional<Novelty>& news) {
        const std::uint64_t records = statement.records.load(std::memory_order_relaxed);
        bool has_changed = false;
        bool is_surprise = false;
        unsigned* spent = &statement.learned.shown_values;
        const Likelihood least_data = statement.positions.least_data();
        // Each field lets few records pass, but a template may have many fields.
        const unsigned budget = 24 + 2 * static_cast<unsigned>(std::bit_width(records));
        const bool has_many_words = statement.learned.shown_words >= budget;
        statement.has_many_words.store(has_many_words, std::memory_order_relaxed);
        const Cell* const words = row.unshown_words();
        if (words != nullptr && words->is_on_data &&
            (words->field == nullptr || words->field->is_new(words->identity))) {
            const bool is_telling = likelihood_of(*words, row, statement.first->tokens) == Likelihood::telling;
            statement.positions.add_refusals(is_telling ? 1 : 0, is_telling ? 0 : 1);
        }
        for (Cell& cell : row.cells) {
            const bool is_opened = needs_field(statement, cell) && open_field(statement, cell, row, records);
            has_changed = has_changed || is_opened;
            Field* const field = cell.field;
            if (field == nullptr) continue;
            const double number = field->label.is_number ? magnitude(row.record()[cell]) : -1;
            bool is_news =
                number >= field->ceiling() && field->weigh_number(number) && records >= SteadyTokens::records_needed;
            // A value where all records have had none.
            if (is_opened && cell.old_text.size() == 0 && words == nullptr && !cell.is_words() &&
                records >= statement.learned.quiet)
                is_news = is_surprise = true;
            if (!cell.is_known()) {
                const bool had_many = field->has_many();
                if (cell.is_words() && field->is_new(cell.identity))
                    has_changed = weigh_words(statement, cell, row) || has_changed;
                const bool may_tell = cell.is_words() && tells(statement, cell, row);
                const bool passes =
                    field->weigh(cell.identity, cell.is_data, records, group != nullptr ? group->records : records,
                                 statement.learned.quiet, may_tell);
                is_surprise = is_surprise || (passes && cell.is_data && field->has_many() && !may_tell);
                unsigned& shown = may_tell ? statement.learned.shown_phrases : statement.learned.shown_values;
                const bool is_in_budget = field->role() >= Role::suspect || shown < budget;
                is_news = is_news || (passes && (cell.is_data ? is_in_budget : !has_many_words));
                if (is_news && !news) spent = &shown;
                has_changed = has_changed || (cell.is_words() && field->has_many() != had_many);
            }
            if (is_news && !news) news = row.novelty(cell);
        }
        *spent += news && words == nullptr ? 1U : 0U;
        if (is_surprise) statement.learned.quiet *= 2;
        lose_tokens(statement.steady, row, row.alignment, records, news);
        if (statement.positions.least_data() != least_data) has_changed = statement.learned.may_merge = true;
        return has_changed;
    }

    /// The first guarantee: a record that lacks a token which enough before it have had is news.
    static void lose_tokens(SteadyTokens& steady, const Row& row, const Alignment& alignment, std::uint64_t records,
                            std::optional<Novelty>& news) noexcept {
        const auto lose = [&](Offset token, const Step& step, const Token* found) {
            if (found != nullptr) return true;
            steady.lose(token);
            if (records >= steady.records_for(token) && !news)
                news = step.now.size() == 0 ? Novelty{} : novelty_at(alignment.order[step.now.begin], row);
            return true;
        };
        while (!steady.are_in(row.record(), alignment)) steady.all_of(row.record(), alignment, lose);
    }

    /// For a record that passes.
    static void show(Template& statement, const Row& row) noexcept {
        statement.learned.shown_words += row.unshown_words() != nullptr ? 1U : 0U;
        for (const Cell& cell : row.cells) {
            if (cell.field != nullptr && !cell.is_known()) cell.field->show(cell.identity);
        }
    }

    /// What a field would be if it opened for this cell.
    [[nodiscard]] static FieldLabel label_of(const Template& statement, const Cell& cell, const Row& row) noexcept {
        Role role{};
        const Tokens& first = statement.first->tokens;
        const Offset chunk = row.first_chunk(cell);
        const Text value = cell.old_text.size() != 0 ? first[cell.old_text] : row.record()[cell];
        if (cell.old.size() == 1 && first.chunks[cell.old.begin].kind == Chunk::Kind::exempt && !cell.is_words()) {
            role = Role::pointer;  // A time that is written in another way.
        } else if (!cell.is_words()) {
            role = cell.old_text.size() != 0 ? ValuePrior::of(first, cell.old.begin, value)
                                             : ValuePrior::of(row.record(), chunk, value);
        } else if (statement.first->site && (cell.width >= 4 || cell.width >= cell.old.size() + 2)) {
            role = Role::suspect;  // It may be a line of its own, as when another writer's lands in a trace.
        } else {
            role = cell.now.size() == 1 ? ValuePrior::of_word(row.record(), chunk) : Role::words;
        }
        return {.name = row.name_of(cell),
                .position = cell.old.begin,
                .chunks = cell.old.size(),
                .part = cell.part,
                .prior = role,
                .is_words = cell.is_words(),
                .is_number = !cell.is_words() && role != Role::pointer && is_measure(value)};
    }

    /// The id of the latest field that it has opened. Later ones have greater ids.
    [[nodiscard]] std::uint64_t latest_field() const noexcept { return fields_opened_; }

    void close(Template& statement) noexcept {
        for (Field* const field : statement.learned.fields) fields_.give_back(*field);
    }

private:
    /// Fields of values, beyond which a template's further ones are only kept steady.
    static constexpr std::size_t max_fields = 128;

    static bool needs_field(const Template& statement, const Cell& cell) noexcept {
        if (cell.field != nullptr || cell.is_same) return false;
        if (!cell.is_words()) return !statement.is_full.load(std::memory_order_relaxed);
        // Even words have a limit, or one template could take the fields of all.
        return statement.learned.fields.size() < (cell.part >= Cell::name_in_phrase ? 2 : 8) * max_fields;
    }

    /// Whether words that are taken as data may yet tell of a fault. A few Chinese characters may be a whole phrase,
    /// unless they are a name, as in `用户李四登录失败`.
    static bool tells(const Template& statement, const Cell& cell, const Row& row) noexcept {
        const Text text = row.record()[cell];
        const bool is_wide_word = cell.width == 1 && words::wide_size(text) != 0;
        const bool is_name = is_wide_word && words::is_chinese_name(text) &&
                             words::is_wide_owner(row.record()[Span{row.chunk(cell.now.begin).begin, cell.begin}]);
        const bool is_phrase = cell.width > 1 || (is_wide_word && !is_name);
        return likelihood_of(cell, row, statement.first->tokens) <= (is_phrase ? Likelihood::word : Likelihood::vetoed);
    }

    /// That of the cell in which a chunk differs, or else the chunk itself.
    static Novelty novelty_at(Offset index, const Row& row) noexcept {
        const Chunk& chunk = row.record().chunks[index];
        for (const Cell& cell : row.cells) {
            if (cell.overlaps(chunk) && !cell.is_same) return row.novelty(cell);
        }
        const auto at = narrow(
            static_cast<std::size_t>(std::ranges::find(row.alignment.order, index) - row.alignment.order.begin()));
        return row.novelty({chunk, {}, {at, at + 1}});
    }

    bool open_field(Template& statement, Cell& cell, Row& row, std::uint64_t records) {
        // An earlier cell of this row may have opened it.
        cell.field = statement.positions.find(cell.old.begin, cell.part);
        if (cell.field != nullptr) return false;
        Template::Learned& learned = statement.learned;
        FieldLabel label = label_of(statement, cell, row);
        if (learned.fields.size() == learned.fields.capacity()) learned.fields.reserve(2 * learned.fields.size() + 8);
        cell.field = fields_.take();
        if (cell.field == nullptr || learned.fields.size() + 1 >= max_fields)
            statement.is_full.store(true, std::memory_order_relaxed);
        if (cell.field == nullptr) return true;
        Field& field = *learned.fields.emplace_back(cell.field);
        label.id = ++fields_opened_;
        if (label.prior != Role::pointer && learned.columns < max_columns) label.column = learned.columns++;
        const Tokens& first = statement.first->tokens;
        const Text own = first[cell.old_text];
        field.open(label, cell.part <= Cell::inserted_words || !own.empty() ? 0 : records);
        if (label.is_number) field.weigh_number(magnitude(own));
        if (cell.part == Cell::replacing_words && cell.old.size() == 1) {
            const Likelihood likelihood =
                first.chunks[cell.old.begin].is_word() ? WordPrior::of(first, cell.old.begin) : Likelihood::id;
            field.weigh_words((std::min)(likelihood, likelihood_of(cell, row, first)), 1, cell.old.end, 0);
        }
        if (cell.part <= Cell::inserted_words || !own.empty()) field.show(hash_value(own));
        statement.positions.add(field);
        static_cast<void>(row.secrets.in(first.text).hide(cell.old_text, &field));  // That marks the field.
        return true;
    }

    /// Says whether the field takes more as data than it did.
    static bool weigh_words(Template& statement, Cell& cell, const Row& row) noexcept {
        Field& field = *cell.field;
        const unsigned width = field.data_width();
        const Likelihood likelihood = likelihood_of(cell, row, statement.first->tokens);
        std::uint64_t uses = statement.records.load(std::memory_order_relaxed);
        statement.for_each_pattern([&](const Pattern& own) { uses -= own.first == statement.first ? own.records : 0; });
        const Offset end = field.weigh_words(likelihood, cell.width, cell.old.end, uses);
        if (field.data_width() == 0) return false;
        // The vetoed words that it took to make the field data have passed, as refused ones do.
        if (width == 0) statement.positions.add_refusals(field.vetoes()[0], field.vetoes()[1]);
        cell.is_data = cell.is_data || (cell.width <= field.data_width() && cell.old.end <= end &&
                                        likelihood >= statement.positions.least_data());
        const bool has_grown =
            statement.positions.make_data(field, end, statement.first->tokens) || width != field.data_width();
        statement.has_data.store(true, std::memory_order_release);
        statement.learned.may_merge = statement.learned.may_merge || has_grown;
        return has_grown;
    }

    LazyPool<Field> fields_;
    std::uint64_t fields_opened_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
