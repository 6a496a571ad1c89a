#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/inspection.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "../group_row.hpp"
#include "findings.hpp"
#include "values.hpp"

namespace cli {

/// All that the timeline keeps of one group.
struct GroupRows {
    using Fields = std::span<const stormfold::Field>;

    Fault fault{};               ///< The records that have none of its novel values.
    std::vector<Fault> novel{};  ///< One for each of those values, such as a second backend.
    KeptRecord first{};
    Values values{};  ///< Of all its rows.
    Values baseline_values{};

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

    /// For a record whose verdict is `novel`. News that lies in no field is known again by its fingerprint, and so gets
    /// no row if the group's first record has the same.
    void open_row(const stormfold::Decision& decision) {
        constexpr std::size_t most_rows = 24;
        const stormfold::FieldValue id = decision.novelty.id();
        const std::uint64_t fingerprint = id.field == 0 ? decision.fingerprint : 0;
        const bool is_known = std::ranges::any_of(
            novel, [&](const Fault& row) { return row.novelty->id() == id && row.fingerprint == fingerprint; });
        if (!is_known && novel.size() < most_rows && fingerprint != decision.group)
            novel.push_back({.novelty = decision.novelty, .fingerprint = fingerprint});
    }

    /// A counter or a gauge looks steady until it moves. Once a field is known for data, none of its values has a row.
    void close_rows_of_data(Fields fields) {
        std::erase_if(novel, [&](const Fault& row) {
            const bool is_data = std::ranges::any_of(fields, [&](const stormfold::Field& field) {
                return field.is_data && field.id.field == row.novelty->id().field;
            });
            if (is_data) fault.add(row);
            return is_data;
        });
    }

    /// The row of the first novel value that a record has, or else the fault's own.
    Fault& row_of(Fields fields, std::uint64_t fingerprint) {
        const auto found = std::ranges::find_if(novel, [&](const Fault& row) {
            return row.fingerprint == fingerprint ||
                   std::ranges::find(fields, row.novelty->id(), &stormfold::Field::id) != fields.end();
        });
        return found == novel.end() ? fault : *found;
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
    }

    /// Completes the rows, now that all records are known.
    void settle() {
        join_equal_values();
        close_rows_among_many();
        const std::uint64_t in_baseline = seen().baseline_count;
        Fault* lead = nullptr;
        for_each([&](Fault& row) {
            if (lead == nullptr && row.seen.count != 0) lead = &row;
            row.lead = lead;
            if (!row.novelty) return;
            cli::generalize(row.headline, fault.headline);
            values.remove(*row.novelty);
            // The baseline may have had the value too early for it to be news there.
            row.seen.baseline_count = std::max(row.seen.baseline_count, baseline_values.count_of(*row.novelty));
            const std::uint64_t distinct = std::max<std::uint64_t>(baseline_values.distinct_at(*row.novelty), 1);
            row.may_be_chance = in_baseline != 0 && in_baseline / distinct < records_per_steady_value;
        });
        if (lead == nullptr) return;
        lead->values = std::move(values.places);
        lead->values_from = values.covered;
    }

private:
    static constexpr std::uint64_t records_per_steady_value = 8;

    /// A value is one of a crowd, and no news after all, if more than a few others in its field have no row.
    void close_rows_among_many() {
        constexpr std::size_t few = 4;
        Values all = values;
        all.add(baseline_values);
        const std::vector<Fault> rows = novel;
        std::erase_if(novel, [&](const Fault& row) {
            const auto with_rows = static_cast<std::size_t>(std::ranges::count_if(
                rows, [&](const Fault& other) { return other.novelty->place() == row.novelty->place(); }));
            if (all.distinct_at(*row.novelty) <= few + with_rows) return false;
            fault.add(row);
            return true;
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
