#pragma once

#include <stormfold/detail/fields/learner.hpp>
#include <stormfold/detail/group/settings.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/stencil/workspace.hpp>
#include <stormfold/detail/window/report.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Adds the row that a template has just read. No secret goes into a row.
inline void add_row(fields::RowBuffer& rows, const fields::Row& row, const fields::Pattern& pattern,
                    std::uint64_t period, Ticks time) noexcept {
    fields::RowBuffer::Draft draft = rows.start();
    std::uint64_t added = 0;
    for (const fields::Cell& cell : row.cells) {
        const fields::Column column = cell.field != nullptr ? fields::Column::of(cell.field->label) : fields::Column{};
        const std::uint64_t bit = std::uint64_t{1} << column.index();
        if (column.bits == 0 || (added & bit) != 0 || row.secrets.hide(cell, cell.field)) continue;
        draft.add(column, row.record()[cell], row.record().text);
        added |= bit;
    }
    rows.finish(draft, pattern.index, period, time);
}

/// Brings each group's values from the stripes' rows to its summaries. For the holder of the table's lock.
///
/// Whatever it cannot account for, for want of memory or of a stripe, it leaves out of `FieldStats::covered`.
class GroupValues {
public:
    /// It creates the workspaces, in each of which `tallies` fields can keep values between two summaries.
    GroupValues(std::size_t groups, std::size_t tallies, Workspaces& workspaces, const Settings& settings)
        : workspaces_(workspaces), settings_(settings), row_(settings.secrets), rows_(groups, tallies) {
        if (settings.rules != nullptr)
            workspaces.create(groups, tallies, *settings.rules, settings.parts.machine->kernel->name);
    }

    /// For a record that has been counted under the lock.
    void add(const fields::Pattern& pattern, const fields::Row& row, Ticks time) noexcept {
        if (settings_.reports_values) add_row(rows_, row, pattern, pattern.period, time);
    }

    void start_period(fields::Pattern& pattern) noexcept { pattern.period = ++periods_; }

    /// Moves the group's rows to its `stats`. Those that come late are thrown away once its period changes.
    [[STORMFOLD_NOINLINE]] void collect(fields::Pattern& pattern) noexcept {
        if (!settings_.reports_values || pattern.records <= 1) return;
        const std::vector<fields::Field*>& known = pattern.owner->learned.fields;
        bool is_whole = true;
        const auto add = [&](std::uint8_t column, const fields::Tally& tally) {
            const auto field = std::find_if(known.begin(), known.end(),
                                            [&](const fields::Field* one) { return one->label.column == column; });
            is_whole = is_whole && completes([&] { pattern.stats[(*field)->label].tally.add(tally); });
        };
        const auto empty = [&](fields::RowBuffer& rows) {
            pattern.stats.covered.add(rows.collect(pattern.index, pattern.period.load(std::memory_order_relaxed), add));
        };
        empty(rows_);
        workspaces_.visit_all([&](Workspace& workspace) { empty(workspace.rows); });
        if (!is_whole) pattern.stats = {};
    }

    /// Takes the group's values, or with `peeks` copies them. Unless it peeks, the caller must then take the group's
    /// counts and call `start_period`, in that order, so that every record that the values cover is among those counts.
    void describe(fields::Pattern& pattern, Report& out, bool peeks) noexcept {
        collect(pattern);
        out.first = pattern.first;
        const auto take = [&] {
            out.values = peeks ? pattern.stats : pattern.stats.take();
            pattern.owner->read(pattern, row_);
            relate_to_first(pattern, row_, out);
        };
        if (!completes(take)) out.values = pattern.stats = {};
    }

private:
    /// Finds each field in the group's first record. A value that no record has changed has no field, and is added
    /// here.
    [[STORMFOLD_NOINLINE]] static void relate_to_first(const fields::Pattern& pattern, const fields::Row& row,
                                                       Report& out) {
        constexpr std::uint64_t most_constants = 24;
        const fields::Template& statement = *pattern.owner;
        for (fields::FieldStats::Sum& sum : out.values.sums) {
            fields::Field& field = *statement.positions.find(sum.field.position, sum.field.part);
            sum.is_suspect = field.role() >= fields::Role::suspect || (!field.has_many() && field.has_unshown());
            if (row.secrets.hide({}, &field)) sum.tally.clear();
            // The words that are data say all that the values among them would.
            if (!sum.field.is_words && sum.field.chunks != 0 &&
                statement.positions.data_at(sum.field.position) != nullptr)
                sum.tally.clear();
        }
        const std::vector<fields::Span> lost = lost_tokens(pattern, row, true);
        const std::vector<fields::Span> lost_words = lost_tokens(pattern, row, false);
        std::uint64_t constants = 0;
        for (const fields::Cell& cell : row.cells) {
            if (cell.field != nullptr) out.values[cell.field->label].in_first = cell;
            if (cell.field != nullptr) out.values[cell.field->label].field.name = row.name_of(cell);
            if (cell.is_words() && cell.size() != 0 && overlaps_any(cell.is_data ? lost : lost_words, cell)) {
                out.varying.push_back(cell);
            } else if (cell.is_words() && cell.size() != 0 && cell.field != nullptr) {
                out.values[cell.field->label].tally.clear();
            } else if (cell.field == nullptr && cell.is_same && statement.steady.holds(cell.old_tokens) &&
                       constants < most_constants && (out.varying.empty() || !out.varying.back().overlaps(cell)) &&
                       !row.secrets.overlap(cell)) {
                fields::FieldLabel label = fields::Learner::label_of(statement, cell, row);
                label.id = ~constants++;
                if (label.prior == fields::Role::pointer) continue;
                out.values.add_constant(label, row.record()[cell]);
                out.values[label].in_first = cell;
                out.values[label].is_suspect = label.prior >= fields::Role::suspect;
            }
        }
        // Words that varied within a longer difference have no cell of their own.
        out.varying.insert(out.varying.end(), lost_words.begin(), lost_words.end());
        std::erase_if(out.values.sums, [](const fields::FieldStats::Sum& sum) { return sum.tally.count == 0; });
    }

    /// The words of the group's first record that another has lacked, in order. With `all`, its values too. A secret is
    /// left out, since it gets a placeholder of its own.
    static std::vector<fields::Span> lost_tokens(const fields::Pattern& pattern, const fields::Row& row, bool all) {
        const fields::Tokens& first = pattern.first->tokens;
        std::vector<fields::Span> lost;
        for (const fields::Chunk& chunk : first.chunks) {
            for (fields::Offset index = chunk.tokens.begin; index < chunk.tokens.end; ++index) {
                const fields::Token& token = first.tokens[index];
                if (pattern.steady.holds(index) || (!all && token.kind >= fields::Token::Kind::numbered)) continue;
                if (!row.secrets.overlap(token))
                    lost.push_back(words::wide_size(first[token]) != 0 ? fields::Span{token} : fields::Span{chunk});
            }
        }
        return lost;
    }

    Workspaces& workspaces_;
    const Settings& settings_;
    std::uint64_t periods_ = 0;
    fields::Row row_;
    fields::RowBuffer rows_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
