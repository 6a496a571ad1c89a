#pragma once

#include <stormfold/detail/fields/field.hpp>
#include <stormfold/detail/fields/tally.hpp>
#include <stormfold/detail/reports/values_line.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// Adds up the stripes' tallies of one group, and turns them into a summary's values.
class FieldStats {
public:
    struct Sum {
        FieldLabel field;
        bool is_suspect = false;  ///< It is named first, if it has few values.
        Span in_first{};          ///< Where the group's first record has it, if it does.
        Tally tally{};
        DistinctCounter in_storm{};  ///< Of the group's earlier summaries.
    };

    std::vector<Sum> sums;
    Occurrences covered{};  ///< The records whose values are all here.

    Sum& operator[](const FieldLabel& field) {
        const auto found =
            std::find_if(sums.begin(), sums.end(), [&](const Sum& sum) { return sum.field.id == field.id; });
        if (found != sums.end()) return *found;
        sums.emplace_back().field = field;  // In place, since a `Sum` would take a quarter of a fiber's stack.
        return sums.back();
    }

    /// Notes that all the records covered so far had this value.
    void add_constant(const FieldLabel& field, Text value) {
        if (covered.count != 0)
            (*this)[field].tally.add(value, head_of(value), field.is_number, field.is_listed(), covered);
    }

    /// For another group of the same template.
    void add(const FieldStats& other) {
        for (const Sum& more : other.sums) {
            (*this)[more.field].tally.add(more.tally);
            (*this)[more.field].in_storm.add(more.in_storm);
        }
        covered.add(other.covered);
    }

    /// Gives all that has been added since the last call, and keeps only the storm's distinct values.
    [[nodiscard]] FieldStats take() {
        FieldStats taken = *this;
        for (Sum& sum : sums) {
            sum.in_storm.add(sum.tally.distinct);
            sum.tally.clear();
        }
        covered = {};
        return taken;
    }

    /// The most telling fields first, and equals in the template's order. `spans` gets each one's `in_first`, under its
    /// name. This part of the work needs no lock.
    [[nodiscard]] std::vector<PlaceValues> finish(std::vector<std::pair<std::string, Span>>& spans) const {
        std::vector<PlaceValues> finished;
        std::vector<std::pair<int, Offset>> ranks;
        for (const Sum& sum : sums) {
            PlaceValues out = values_of(sum);
            const auto number = std::count_if(sums.begin(), sums.end(), [&](const Sum& other) {
                return other.field.name.view() == out.name &&
                       std::pair(other.field.position, &other) <= std::pair(sum.field.position, &sum);
            });
            if (number > 1) out.name.append(".").append(std::to_string(number));
            spans.emplace_back(out.name, sum.in_first);
            const std::pair rank(rank_of(out, sum.is_suspect), sum.field.position);
            const auto place = ranks.insert(std::upper_bound(ranks.begin(), ranks.end(), rank), rank);
            finished.insert(finished.begin() + (place - ranks.begin()), std::move(out));
        }
        return finished;
    }

private:
    /// Suspects, other short lists, ranges, long lists, ids that seldom recur, and last what never varied.
    static int rank_of(const PlaceValues& out, bool is_suspect) noexcept {
        if (is_suspect && values::has_few_values(out)) return 0;
        if (out.distinct <= 1 && out.least == out.greatest) return 5;
        if (out.count < 2 * out.distinct) return 4;
        if (values::has_few_values(out)) return 1;
        return out.least.empty() ? 3 : 2;
    }

    static PlaceValues values_of(const Sum& sum) {
        constexpr std::size_t most_frequent = 5;  // Of a field with many.
        const Tally& tally = sum.tally;
        PlaceValues out{.name = std::string(sum.field.name.view()),
                        .count = tally.count,
                        .names_fault = sum.field.prior >= Role::suspect};
        if (tally.least.text.size != 0 && tally.ruler.is_consistent()) {
            out.least = tally.least.text.view();
            out.greatest = tally.greatest.text.view();
            out.least_number = tally.least.number;
            out.greatest_number = tally.greatest.number;
        }
        for (const auto& [records, inherited, text] : std::span(tally.entries).first(tally.size)) {
            const ValueCount value{std::string(unescaped(text.view()).view()), records.count, to_time(records.first),
                                   to_time(records.last)};
            const auto is_before = [&](const ValueCount& other) {
                return other.count != value.count ? other.count > value.count : other.value < value.value;
            };
            out.frequent.insert(std::partition_point(out.frequent.begin(), out.frequent.end(), is_before), value);
        }
        out.estimated = tally.unlisted != 0;
        out.distinct =
            out.estimated ? std::clamp<std::uint64_t>(tally.distinct.estimate(), tally.size, out.count) : tally.size;
        if (out.estimated) out.frequent.resize(most_frequent);
        DistinctCounter in_storm = sum.in_storm;
        in_storm.add(tally.distinct);
        out.storm_distinct =
            in_storm.ranks == tally.distinct.ranks ? out.distinct : (std::max)(in_storm.estimate(), out.distinct);
        return out;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
