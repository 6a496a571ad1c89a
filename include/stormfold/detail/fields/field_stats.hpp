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
        if (covered.count != 0) (*this)[field].tally.add(value, field.is_number, field.is_listed, covered);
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
            sum.in_storm.add(sum.tally.all_distinct());
            sum.tally.clear();
        }
        covered = {};
        return taken;
    }

    /// Seldom less than the bytes that these values take in a summary's line.
    [[nodiscard]] std::size_t line_bytes() const noexcept {
        std::size_t bytes = 0;
        for (const Sum& sum : sums) {
            bytes += std::size_t{24} + sum.field.name.size + sum.tally.least.text.size + sum.tally.greatest.text.size;
            for (const Tally::Entry& entry : std::span(sum.tally.entries).first(sum.tally.size))
                bytes += 6U + entry.text.size;
        }
        return (std::min)(bytes, values::line_budget + (values::line_budget / 4));
    }

    /// The most telling fields first, and equals in the template's order. This part of the work needs no lock.
    [[nodiscard]] std::vector<PlaceValues> finish() const {
        std::vector<const Sum*> order;
        for (const Sum& sum : sums) {
            const auto is_earlier = [&](const Sum* other) { return other->field.position <= sum.field.position; };
            order.insert(std::partition_point(order.begin(), order.end(), is_earlier), &sum);
        }
        std::vector<PlaceValues> finished;
        std::vector<int> ranks;
        for (const Sum* const sum : order) {
            PlaceValues out = values_of(*sum);
            const auto has_name = [&](const PlaceValues& other) { return other.name == out.name; };
            for (int number = 2; std::any_of(finished.begin(), finished.end(), has_name); ++number)
                out.name = std::string(sum->field.name.view()) + '.' + std::to_string(number);
            const int rank = rank_of(out, sum->is_suspect);
            const auto place = ranks.insert(std::upper_bound(ranks.begin(), ranks.end(), rank), rank);
            finished.insert(finished.begin() + (place - ranks.begin()), std::move(out));
        }
        return finished;
    }

private:
    /// Suspects, other short lists, ranges, long lists, and last what never varied.
    static int rank_of(const PlaceValues& out, bool is_suspect) noexcept {
        if (is_suspect && values::has_few_values(out)) return 0;
        if (out.distinct <= 1 && out.least == out.greatest) return 4;
        if (values::has_few_values(out) && out.count >= 2 * out.distinct) return 1;
        return out.least.empty() ? 3 : 2;
    }

    static PlaceValues values_of(const Sum& sum) {
        constexpr std::size_t most_frequent = 5;  // Of a field with many.
        const Tally& tally = sum.tally;
        PlaceValues out{std::string(sum.field.name.view()), tally.count, std::string(tally.least.text.view()),
                        std::string(tally.greatest.text.view())};
        out.least_number = out.least.empty() ? 0 : tally.least.number;
        out.greatest_number = out.least.empty() ? 0 : tally.greatest.number;
        for (const auto& [records, inherited, text] : std::span(tally.entries).first(tally.size)) {
            const ValueCount value{std::string(text.view()), records.count, to_time(records.first),
                                   to_time(records.last)};
            const auto is_before = [&](const ValueCount& other) {
                return other.count != value.count ? other.count > value.count : other.value < value.value;
            };
            out.frequent.insert(std::partition_point(out.frequent.begin(), out.frequent.end(), is_before), value);
        }
        const DistinctCounter distinct = tally.all_distinct();
        out.estimated = tally.unlisted != 0;
        out.distinct =
            out.estimated ? std::clamp<std::uint64_t>(distinct.estimate(), tally.size, out.count) : tally.size;
        if (out.estimated) out.frequent.resize(most_frequent);
        DistinctCounter in_storm = sum.in_storm;
        in_storm.add(distinct);
        out.storm_distinct =
            in_storm.ranks == distinct.ranks ? out.distinct : (std::max)(in_storm.estimate(), out.distinct);
        return out;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
