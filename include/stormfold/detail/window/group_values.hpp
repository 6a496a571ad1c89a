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

    /// For the fields that have opened after the one with id `latest`. Where the group's first record has been steady
    /// in one, every record that has been collected had that value.
    void fill_in(fields::Pattern& pattern, std::uint64_t latest) noexcept {
        if (pattern.stats.covered.count == 0) return;
        const auto fill = [&] {
            pattern.owner->read(pattern, row_);
            for (const fields::Cell& cell : row_.cells) {
                const bool is_new = cell.field != nullptr && cell.field->label.id > latest &&
                                    fields::Column::of(cell.field->label).bits != 0;
                if (is_new && cell.size() != 0 && varied_part(pattern, row_, cell).size() == 0 &&
                    !row_.secrets.hide(cell, cell.field))
                    pattern.stats.add_constant(cell.field->label, row_.record()[cell]);
            }
        };
        if (!completes(fill)) pattern.stats = {};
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

        std::uint64_t constants = 0;
        for (const fields::Cell& cell : row.cells) {
            if (cell.field != nullptr) out.values[cell.field->label].in_first = cell;
            if (cell.field != nullptr) out.values[cell.field->label].field.name = row.name_of(cell);
            const fields::Span varied = varied_part(pattern, row, cell);
            if (cell.is_words() && varied.size() != 0) {
                out.varying.push_back(varied);
            } else if (cell.is_words() && cell.size() != 0 && cell.field != nullptr) {
                out.values[cell.field->label].tally.clear();
            } else if (cell.field == nullptr && cell.is_same && varied.size() == 0 && constants < most_constants &&
                       (out.varying.empty() || !out.varying.back().overlaps(cell)) && !row.secrets.overlap(cell)) {
                fields::FieldLabel label = fields::Learner::label_of(statement, cell, row);
                label.id = ~constants++;
                if (label.prior == fields::Role::pointer) continue;
                out.values.add_constant(label, row.record()[cell]);
                out.values[label].in_first = cell;
                out.values[label].is_suspect = label.prior >= fields::Role::suspect;
            }
        }
        // Words that varied within a longer difference have no cell of their own.
        for (const fields::Chunk& chunk : row.record().chunks) {
            for (fields::Offset index = chunk.tokens.begin; index < chunk.tokens.end; ++index) {
                const fields::Token& token = row.record().tokens[index];
                if (token.kind >= fields::Token::Kind::numbered || !has_varied(pattern, row, index)) continue;
                const bool is_wide = words::wide_size(row.record()[token]) != 0;
                out.varying.push_back(is_wide ? fields::Span{token} : fields::Span{chunk});
                if (!is_wide) break;
            }
        }
        std::erase_if(out.values.sums, [](const fields::FieldStats::Sum& sum) { return sum.tally.count == 0; });
    }

    /// Whether another record of the group has lacked a token of its first. A secret has a placeholder of its own.
    static bool has_varied(const fields::Pattern& pattern, const fields::Row& row, fields::Offset token) noexcept {
        return !pattern.steady.holds(token) && !row.secrets.overlap(row.record().tokens[token]);
    }

    /// A cell of that record without the steady words at its ends, or nothing if it has not varied. Its values count
    /// only if it is data.
    static fields::Span varied_part(const fields::Pattern& pattern, const fields::Row& row,
                                    const fields::Cell& cell) noexcept {
        const auto is_steady = [&](fields::Offset at) {
            for (fields::Offset index = row.chunk(at).tokens.begin; index < row.chunk(at).tokens.end; ++index) {
                const fields::Token& token = row.record().tokens[index];
                const bool counts = cell.is_data || token.kind < fields::Token::Kind::numbered;
                if (counts && token.overlaps(cell) && has_varied(pattern, row, index)) return false;
            }
            return true;
        };
        fields::Span own = cell.now;
        while (own.size() != 0 && is_steady(own.begin)) ++own.begin;
        if (own.size() == 0) return {};
        for (own = cell.now; row.chunk(own.begin).is_word() && is_steady(own.begin);) ++own.begin;
        while (row.chunk(own.end - 1).is_word() && is_steady(own.end - 1)) --own.end;
        const fields::Offset begin = std::clamp(row.chunk(own.begin).begin, cell.begin, cell.end);
        return {begin, std::clamp(row.chunk(own.end - 1).end, begin, cell.end)};
    }

    Workspaces& workspaces_;
    const Settings& settings_;
    std::uint64_t periods_ = 0;
    fields::Row row_;
    fields::RowBuffer rows_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
