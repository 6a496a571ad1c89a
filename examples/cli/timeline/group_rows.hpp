#pragma once

#include <stormfold/detail/fields/measure.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "findings.hpp"
#include "novel_rows.hpp"
#include "values.hpp"

namespace cli {

/// All that the timeline keeps of one group.
struct GroupRows {
    Fault fault{};  ///< The records that have none of its novel values.
    NovelRows novel{};
    std::string example{};  ///< Its first record; empty if there was no room for it.
    Values values{};        ///< Of all its rows.
    Values baseline_values{};

    void for_each(const auto& visit) {
        visit(fault);
        novel.for_each(visit);
    }

    [[nodiscard]] Occurrences seen() const {
        Occurrences all = fault.seen;
        novel.for_each([&](const Fault& row) { all.add(row.seen); });
        return all;
    }

    [[nodiscard]] std::uint64_t weight() const {
        std::uint64_t records = fault.seen.count + fault.seen.baseline_count;
        novel.for_each([&](const Fault& row) { records += row.seen.count + row.seen.baseline_count; });
        return records;
    }

    /// Takes the records of a group that has turned out to be the same fault.
    void absorb(GroupRows& other) {
        fault.add(other.fault);
        other.fault.seen = {};
        novel.take_all(other.novel);
        values.add(std::exchange(other.values, {}));
        baseline_values.add(std::exchange(other.baseline_values, {}));
    }

    /// Decides, now that all records are known, which novel values keep their rows, and gives the rest their values.
    void settle() {
        drop_data();
        const std::uint64_t in_baseline = seen().baseline_count;
        Fault* first = nullptr;
        for_each([&](Fault& row) {
            if (first == nullptr && row.seen.count != 0) first = &row;
            row.lead = first;
            if (!row.novelty) return;
            values.remove(*row.novelty);
            // The baseline may have had the value too early for it to be news there.
            row.seen.baseline_count = std::max(row.seen.baseline_count, baseline_values.count_of(*row.novelty));
            const std::uint64_t distinct = std::max<std::uint64_t>(baseline_values.distinct_at(*row.novelty), 1);
            row.may_be_chance = in_baseline != 0 && in_baseline / distinct < records_per_steady_value;
        });
        if (first == nullptr) return;
        first->values = std::move(values.places);
        first->values_from = values.covered;
    }

private:
    static constexpr std::uint64_t records_per_steady_value = 8;

    /// A counter or a gauge looks steady until it moves. If its place has had more than a few values in the end, none
    /// of them was news. Names, addresses and ports may be more, as long as all but a few have rows.
    void drop_data() {
        constexpr std::size_t few = 4;
        Values all = values;
        all.add(baseline_values);
        const NovelRows rows = novel;
        novel.give_up([&](const Fault& row) {
            std::size_t with_rows = 0;
            rows.for_each(
                [&](const Fault& other) { with_rows += other.novelty->place() == row.novelty->place() ? 1U : 0U; });
            const bool is_number =
                stormfold::detail::fields::is_measure(row.novelty->value()) && !row.novelty->place().ends_with(":port");
            if (all.distinct_at(*row.novelty) <= few + (is_number ? 0 : with_rows)) return false;
            fault.add(row);
            return true;
        });
    }
};

}  // namespace cli
