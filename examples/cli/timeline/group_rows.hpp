#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/inspection.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "../group_row.hpp"
#include "findings.hpp"
#include "shares.hpp"
#include "values.hpp"

namespace cli {

/// All that the timeline keeps of one group.
struct GroupRows {
    using Fields = std::span<const stormfold::Field>;

    Fault fault{};               ///< The records that have none of its novel values.
    std::vector<Fault> novel{};  ///< One for each of those values, such as a second backend.
    KeptRecord first{};
    std::string only_record{};  ///< The headline with its values, in case the group has had one record.
    Values values{};            ///< Of all its rows.
    Values baseline_values{};
    Values logged_ranges{};                  ///< Of its summaries in the input.
    std::vector<std::uint64_t> crowded{};    ///< The fields that have had too many novel values for each to have a row.
    std::optional<LoggedSummary> summary{};  ///< The latest in the input.
    std::uint64_t summarised = 0;            ///< The records of all those.

    void for_each(const auto& visit) {
        visit(fault);
        for (Fault& row : novel) visit(row);
    }

    [[nodiscard]] Occurrences seen() const {
        Occurrences all = fault.seen;
        for (const Fault& row : novel) all.add(row.seen);
        return all;
    }

    [[nodiscard]] std::uint64_t weight() const {
        std::uint64_t records = fault.seen.count + fault.seen.baseline_count;
        for (const Fault& row : novel) records += row.seen.count + row.seen.baseline_count;
        return records;
    }

    /// For a record that has a novel value. News that lies in no field is known again by its fingerprint, and so gets
    /// no row if the group's first record has the same. `usual` are the fields of that record.
    void open_row(const stormfold::Novelty& novelty, const stormfold::Decision& decision, Fields usual) {
        constexpr std::size_t most_rows = 24;
        const stormfold::FieldValue id = novelty.id();
        const std::uint64_t fingerprint = id.field == 0 ? decision.fingerprint : 0;
        const bool is_known = std::ranges::any_of(
            novel, [&](const Fault& row) { return row.novelty->id() == id && row.fingerprint == fingerprint; });
        if (!is_known && novel.size() < most_rows && fingerprint != decision.group &&
            std::ranges::count(crowded, id.field) == 0)
            novel.push_back(
                {.novelty = novelty, .usual = std::string(value_in(usual, id.field)), .fingerprint = fingerprint});
    }

    /// In a folded log the records that made a field steady are gone, so its latest summary has to tell a novel value:
    /// one that it lacks, where it has the usual one and few others.
    void open_rows_by_summary(Fields fields, const stormfold::Decision& decision, Fields usual) {
        for (const stormfold::Field& field : fields) {
            const std::string_view old = value_in(usual, field.id.field);
            if (field.is_words || field.value == old || place_with(*summary, field.name, field.value) != nullptr)
                continue;
            const stormfold::PlaceValues* const place = place_with(*summary, field.name, old);
            const bool was_steady =
                place != nullptr ? !place->estimated && place->distinct <= few : has_value(summary->sample, old);
            if (was_steady && !field.is_data) open_row({field.name, field.value, field.id}, decision, usual);
        }
    }

    /// A counter or a gauge looks steady until it moves, and a dozen customers are no dozen faults. So no value of a
    /// field has a row once the field is known for data, or has had more than a few and does not name the fault.
    void close_rows_of_data(Fields fields) {
        for (const stormfold::Field& field : fields) {
            const auto is_own = [&](const Fault& row) { return row.novelty->id().field == field.id.field; };
            const auto rows = static_cast<std::size_t>(std::ranges::count_if(novel, is_own));
            const bool is_crowded = field.is_data || (rows > few && !field.names_fault);
            if (rows == 0 || !is_crowded) continue;
            crowded.push_back(field.id.field);
            close_rows(is_own);
        }
    }

    /// Calls `count(row, share)` for each part of a summary in the input.
    void divide(LoggedSummary logged, const auto& count) {
        summary = logged;
        summarised += logged.count;
        close_rows([&](const Fault& row) {
            return std::ranges::any_of(logged.values, [&](const stormfold::PlaceValues& place) {
                return place.estimated && is_place_of(place, row.novelty->place());
            });
        });
        for (Fault& row : novel) count(row, take_share(logged, *row.novelty, row.usual));
        count(fault, Share{logged.count, logged.others});
    }

    /// The row of a record's first novel value, by preference one that names the fault, or else the fault's own.
    Fault& row_of(Fields fields, std::uint64_t fingerprint) {
        for (const bool takes_any : {false, true}) {
            for (Fault& row : novel) {
                const auto field = std::ranges::find(fields, row.novelty->id(), &stormfold::Field::id);
                if (row.fingerprint == fingerprint || (field != fields.end() && (takes_any || field->names_fault)))
                    return row;
            }
        }
        return fault;
    }

    void generalize(std::string_view headline) {
        for_each([&](Fault& row) { cli::generalize(row.headline, headline); });
    }

    /// Takes the records of a group that has turned out to be the same fault.
    void absorb(GroupRows& other) {
        fault.add(other.fault);
        other.fault.seen = {};
        std::ranges::move(std::exchange(other.novel, {}), std::back_inserter(novel));
        values.add(std::exchange(other.values, {}));
        baseline_values.add(std::exchange(other.baseline_values, {}));
        logged_ranges.add(std::exchange(other.logged_ranges, {}));
    }

    /// Completes the rows, now that all records are known.
    void settle() {
        join_equal_values();
        close_rows_among_many();
        const std::uint64_t in_baseline = seen().baseline_count;
        Fault* lead = nullptr;
        std::vector<stormfold::Novelty> splits;
        for_each([&](Fault& row) {
            if (lead == nullptr && row.seen.count != 0) lead = &row;
            row.lead = lead;
            if (!row.novelty) return;
            cli::generalize(row.headline, fault.headline);
            values.remove(splits.emplace_back(*row.novelty));
            // The baseline may have had the value too early for it to be news there.
            row.seen.baseline_count = std::max(row.seen.baseline_count, baseline_values.count_of(*row.novelty));
            const std::uint64_t distinct = std::max<std::uint64_t>(baseline_values.distinct_at(*row.novelty), 1);
            row.may_be_chance = in_baseline != 0 && in_baseline / distinct < records_per_steady_value;
        });
        if (lead == nullptr) return;
        values.yield_to(std::move(logged_ranges), splits);
        lead->values = std::move(values.places);
        lead->values_from = values.covered;
    }

private:
    static constexpr std::uint64_t records_per_steady_value = 8;
    static constexpr std::size_t few = 4;

    static std::string_view value_in(Fields fields, std::uint64_t id) {
        const auto found = std::ranges::find(fields, id, [](const stormfold::Field& field) { return field.id.field; });
        return found == fields.end() ? std::string_view() : found->value;
    }

    /// Gives the records of some rows back to the fault's own.
    void close_rows(const auto& is_chosen) {
        std::erase_if(novel, [&](const Fault& row) {
            if (!is_chosen(row)) return false;
            fault.add(row);
            return true;
        });
    }

    /// A value is one of a crowd, and no news after all, if more than a few others in its field have no row.
    void close_rows_among_many() {
        Values all = values;
        all.add(baseline_values);
        const std::vector<Fault> rows = novel;
        close_rows([&](const Fault& row) {
            const auto with_rows = static_cast<std::size_t>(std::ranges::count_if(
                rows, [&](const Fault& other) { return other.novelty->place() == row.novelty->place(); }));
            return all.distinct_at(*row.novelty) > few + with_rows;
        });
    }

    /// One value has two rows if it was news in two groups that have merged, or again after an eviction.
    void join_equal_values() {
        for (Fault& row : std::exchange(novel, {})) {
            const auto same = std::ranges::find_if(novel, [&](const Fault& other) {
                return other.novelty->place() == row.novelty->place() && other.novelty->value() == row.novelty->value();
            });
            if (same == novel.end()) {
                novel.push_back(std::move(row));
            } else {
                same->add(row);
            }
        }
    }
};

}  // namespace cli
