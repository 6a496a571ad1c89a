#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/summary.hpp>
#include <stormfold/summary_parts.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace cli {

/// What a fault's records held: the values of all its summaries, the most telling place first.
struct Values {
    static constexpr std::uint64_t many = UINT64_MAX;

    std::vector<stormfold::PlaceValues> places{};
    std::uint64_t covered = 0;  ///< The records that they are drawn from.

    void add(const Values& other) {
        covered += other.covered;
        for (const stormfold::PlaceValues& more : other.places) {
            const auto place = std::ranges::find(places, more.name, &stormfold::PlaceValues::name);
            if (place == places.end()) {
                places.push_back(more);
            } else {
                add(*place, more);
            }
        }
    }

    /// Adds the ranges of a summary in the input. Its lists are left out, since its line has room for only some. A
    /// place is `estimated` once it has had too many values for one.
    void add_ranges(const std::vector<stormfold::PlaceValues>& others, std::uint64_t records) {
        Values ranges{.covered = records};
        for (const stormfold::PlaceValues& place : others) {
            if (place.least.empty()) continue;
            ranges.places.push_back(range_of(place, records));
            ranges.places.back().estimated = !stormfold::is_enumerated(place);
        }
        add(ranges);
    }

    /// A folded log has few of a fault's records, so their values give way to the `ranges` of its summaries. Those that
    /// name the fault stay, and those of a place by which its rows are split.
    void yield_to(Values ranges, std::span<const stormfold::Novelty> splits) {
        std::erase_if(ranges.places, [](const auto& place) { return !place.estimated; });
        for (stormfold::PlaceValues& place : ranges.places) place.estimated = false;
        if (ranges.places.empty()) return;
        ranges.covered = std::ranges::min(ranges.places, {}, &stormfold::PlaceValues::count).count;
        Values own{.covered = covered};
        for (const stormfold::PlaceValues& place : places) {
            const bool is_ranged = std::ranges::count(ranges.places, place.name, &stormfold::PlaceValues::name) != 0;
            if (is_ranged && !place.least.empty()) own.places.push_back(range_of(place, place.count));
            const bool is_split =
                std::ranges::any_of(splits, [&](const auto& split) { return is_named(place, split); });
            if (!is_ranged && (place.names_fault || is_split)) own.places.push_back(place);
        }
        ranges.add(own);
        covered = ranges.covered;
        places.clear();
        for (const bool names_fault : {true, false})
            std::ranges::copy_if(ranges.places, std::back_inserter(places),
                                 [&](const auto& place) { return place.names_fault == names_fault; });
    }

    /// How many records are known to have had the novel value.
    [[nodiscard]] std::uint64_t count_of(const stormfold::Novelty& novelty) const {
        for (const stormfold::PlaceValues& place : places) {
            if (const stormfold::ValueCount* const value = find(place, novelty)) return value->count;
        }
        return 0;
    }

    /// Takes out a value that has a row of its own.
    void remove(const stormfold::Novelty& novelty) {
        for (stormfold::PlaceValues& place : places) {
            const stormfold::ValueCount* const value = find(place, novelty);
            if (value == nullptr || place.estimated) continue;
            place.count -= value->count;
            place.frequent.erase(place.frequent.begin() + (value - place.frequent.data()));
            place.distinct = place.frequent.size();
            place.least = place.greatest = "";
            break;
        }
        std::erase_if(places, [](const stormfold::PlaceValues& place) { return place.count == 0; });
    }

    /// How many values the place of a novel value has had: 0 if that is unknown, and `many` if they are too many to
    /// list or hardly ever recur.
    [[nodiscard]] std::uint64_t distinct_at(const stormfold::Novelty& novelty) const {
        std::uint64_t most = 0;
        for (const stormfold::PlaceValues& place : places) {
            if (!is_named(place, novelty)) continue;
            const std::uint64_t distinct =
                stormfold::is_enumerated(place) || place.distinct == 0 ? place.distinct : many;
            if (find(place, novelty) != nullptr) return distinct;
            most = std::max(most, distinct);
        }
        return most;
    }

private:
    static stormfold::PlaceValues range_of(const stormfold::PlaceValues& place, std::uint64_t records) {
        return {place.name, records, place.least, place.greatest, place.least_number, place.greatest_number};
    }

    /// A summary numbers a name that repeats, as `after.2`, and a `Novelty` does not.
    static bool is_named(const stormfold::PlaceValues& place, const stormfold::Novelty& novelty) {
        const std::string_view name = place.name;
        return name == novelty.place() || name.substr(0, name.rfind('.')) == novelty.place();
    }

    static const stormfold::ValueCount* find(const stormfold::PlaceValues& place, const stormfold::Novelty& novelty) {
        const auto value = std::ranges::find(place.frequent, novelty.value(), &stormfold::ValueCount::value);
        return is_named(place, novelty) && value != place.frequent.end() ? &*value : nullptr;
    }

    static void add(stormfold::PlaceValues& sum, const stormfold::PlaceValues& more) {
        constexpr std::size_t most_listed = 16;
        const bool has_range = !sum.least.empty() && !more.least.empty();
        sum.count += more.count;
        if (more.least_number < sum.least_number)
            std::tie(sum.least, sum.least_number) = std::tie(more.least, more.least_number);
        if (more.greatest_number > sum.greatest_number)
            std::tie(sum.greatest, sum.greatest_number) = std::tie(more.greatest, more.greatest_number);
        if (!has_range) sum.least = sum.greatest = "";
        for (const stormfold::ValueCount& value : more.frequent) {
            const auto known = std::ranges::find(sum.frequent, value.value, &stormfold::ValueCount::value);
            if (known == sum.frequent.end()) {
                sum.frequent.push_back(value);
            } else {
                known->count += value.count;
            }
        }
        std::ranges::sort(sum.frequent, [](const stormfold::ValueCount& a, const stormfold::ValueCount& b) {
            return std::tie(b.count, a.value) < std::tie(a.count, b.value);
        });
        sum.distinct = std::max({sum.distinct, more.distinct, std::uint64_t{sum.frequent.size()}});
        sum.estimated = sum.estimated || more.estimated || sum.frequent.size() > most_listed;
        sum.frequent.resize(std::min(sum.frequent.size(), most_listed));
    }
};

}  // namespace cli
