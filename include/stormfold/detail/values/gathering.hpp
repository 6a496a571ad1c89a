#pragma once

#include <stormfold/detail/evidence/dossier.hpp>
#include <stormfold/detail/values/line.hpp>
#include <stormfold/detail/values/tally.hpp>
#include <stormfold/detail/window/buckets.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::values {

/// Adds up the stripes' tallies of one group, and turns them into a summary's values. Places have their dossier's
/// indices.
class Gathering {
public:
    /// The records whose values are all here.
    std::uint64_t covered = 0;

    void add(const evidence::Dossier& dossier, std::size_t place, const Tally& tally) {
        Gathered& sum = open(dossier, place);
        sum.out.count += tally.count;
        if (tally.has_range) {
            sum.widen(tally.least.measure, tally.least.text.view());
            sum.widen(tally.greatest.measure, tally.greatest.text.view());
        }
        for (std::size_t index = 0; index < tally.size; ++index) {
            const Tally::Entry& entry = tally.entries[index];
            sum.list(tally.hashes[index], entry.text.view(), {entry.count, entry.first, entry.last});
        }
        if (tally.unlisted == 0) return;
        sum.out.estimated = true;
        sum.distinct.add(tally.distinct);
    }

    /// Adds records that all had one value at the place.
    void add(const evidence::Dossier& dossier, std::size_t place, std::string_view value, const Harvest& records) {
        if (records.count == 0) return;
        Gathered& sum = open(dossier, place);
        sum.out.count += records.count;
        ValueText text{};
        text.assign(value);
        sum.list(Value{value, 0, value.size()}.hash(), text.view(), records);
    }

    /// Adds what another group has gathered at a place of its own.
    void add(const evidence::Dossier& dossier, std::size_t place, const Gathering& other, std::size_t other_place) {
        if (other.count_at(other_place) == 0) return;
        const Gathered& more = other.places_[other_place];
        Gathered& sum = open(dossier, place);
        sum.out.count += more.out.count;
        sum.is_secret = sum.is_secret || more.is_secret;
        if (!more.out.least.empty()) {
            sum.widen(more.out.least_number, more.out.least);
            sum.widen(more.out.greatest_number, more.out.greatest);
        }
        for (std::size_t index = 0; index < more.hashes.size(); ++index) {
            const ValueCount& value = more.out.frequent[index];
            sum.list(more.hashes[index], value.value, {value.count, to_ticks(value.first), to_ticks(value.last)});
        }
        sum.out.estimated = sum.out.estimated || more.out.estimated;
        sum.distinct.add(more.distinct);
    }

    [[nodiscard]] std::uint64_t count_at(std::size_t place) const noexcept {
        return place < places_.size() ? places_[place].out.count : 0;
    }

    /// Adds the values of each place that lists them to `counter_of(place)`, unless that is null, and notes the sum.
    template <class CounterOf>
    void add_to_storm(const CounterOf& counter_of) noexcept {
        for (std::size_t place = 0; place < places_.size(); ++place) {
            Gathered& sum = places_[place];
            DistinctCounter* const counter = sum.hashes.empty() ? nullptr : counter_of(place);
            if (counter == nullptr) continue;
            counter->add(sum.distinct);
            sum.in_storm = *counter;
        }
    }

    /// Seldom less than the bytes that these values take in a summary's line.
    [[nodiscard]] std::size_t line_bytes() const noexcept {
        constexpr std::size_t for_each_place = 24;
        constexpr std::size_t for_each_value = 6;
        std::size_t bytes = 0;
        for (const Gathered& sum : places_) {
            const PlaceValues& out = sum.out;
            if (out.count != 0) bytes += for_each_place + out.name.size() + out.least.size() + out.greatest.size();
            const std::size_t listed =
                has_few_values(out) ? out.frequent.size() : (std::min)(out.frequent.size(), std::size_t{1});
            for (std::size_t index = 0; index < listed; ++index)
                bytes += for_each_value + out.frequent[index].value.size();
        }
        return (std::min)(bytes, line_budget + (line_budget / 4));
    }

    /// The most telling places first, and equals as the group met them. This part of the work needs no lock.
    [[nodiscard]] std::vector<PlaceValues> finish() {
        for (auto sum = places_.begin(); sum != places_.end(); ++sum) {
            if (sum->out.count == 0) continue;
            sum->finish();
            const auto has_name = [&](const Gathered& other) { return other.out.name == sum->out.name; };
            const std::string label = sum->out.name;
            for (int number = 2; std::any_of(places_.begin(), sum, has_name); ++number)
                sum->out.name = label + '.' + std::to_string(number);
        }
        std::vector<PlaceValues> finished;
        for (const Interest interest :
             {Interest::culprit, Interest::few_values, Interest::range, Interest::many_values, Interest::constant}) {
            for (const Gathered& sum : places_) {
                if (sum.out.count != 0 && !sum.is_secret && sum.interest() == interest) finished.push_back(sum.out);
            }
        }
        return finished;
    }

private:
    /// How many values of a place with many a summary lists.
    static constexpr std::size_t most_frequent = 5;

    enum class Interest : std::uint8_t { culprit, few_values, range, many_values, constant };

    struct Gathered {
        PlaceValues out{};
        bool is_suspect = false;
        bool is_secret = false;
        std::vector<std::uint64_t> hashes{};  // Of `out.frequent`.
        DistinctCounter distinct{};
        std::optional<DistinctCounter> in_storm{};

        void widen(double number, std::string_view text) {
            if (out.least.empty() || number < out.least_number) {
                out.least_number = number;
                out.least = text;
            }
            if (out.greatest.empty() || number > out.greatest_number) {
                out.greatest_number = number;
                out.greatest = text;
            }
        }

        void list(std::uint64_t hash, std::string_view text, const Harvest& records) {
            distinct.add(hash);
            const auto index = static_cast<std::size_t>(std::find(hashes.begin(), hashes.end(), hash) - hashes.begin());
            if (index == hashes.size()) {
                out.frequent.push_back({.value = std::string(text), .first = to_time(never), .last = to_time(at_once)});
                hashes.push_back(hash);
            }
            ValueCount& value = out.frequent[index];
            value.count += records.count;
            value.first = (std::min)(value.first, to_time(records.first));
            value.last = (std::max)(value.last, to_time(records.last));
        }

        void finish() {
            std::vector<ValueCount>& values = out.frequent;
            const auto before = [](const ValueCount& one, const ValueCount& other) {
                return one.count != other.count ? one.count > other.count : one.value < other.value;
            };
            // Less code for every user to compile than std::sort.
            std::make_heap(values.begin(), values.end(), before);
            std::sort_heap(values.begin(), values.end(), before);
            out.distinct = values.size();
            if (out.estimated) {
                out.distinct = (std::min)((std::max)(distinct.estimate(), out.distinct), out.count);
                values.resize((std::min)(values.size(), most_frequent));
            }
            if (!in_storm) return;
            out.storm_distinct = out.distinct;
            if (in_storm->ranks != distinct.ranks) out.storm_distinct = (std::max)(in_storm->estimate(), out.distinct);
        }

        [[nodiscard]] Interest interest() const noexcept {
            if (is_suspect && has_few_values(out)) return Interest::culprit;
            if (out.distinct <= 1 && out.least == out.greatest) return Interest::constant;
            if (has_few_values(out) && out.count >= 2 * out.distinct) return Interest::few_values;
            return out.least.empty() ? Interest::many_values : Interest::range;
        }
    };

    Gathered& open(const evidence::Dossier& dossier, std::size_t place) {
        if (places_.size() <= place) places_.resize(dossier.places().size());
        Gathered& sum = places_[place];
        sum.out.name = dossier[place].label();
        sum.is_suspect = dossier[place].role() == evidence::Role::suspect;
        sum.is_secret = sum.is_secret || dossier[place].is_secret();
        return sum;
    }

    std::vector<Gathered> places_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::values
