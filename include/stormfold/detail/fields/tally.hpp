#pragma once

#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/detail/text/measure.hpp>
#include <stormfold/detail/text/short_text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

using ValueText = ShortText<63>;

/// Estimates how many distinct hashes it was given, to about 3%: HyperLogLog (Flajolet and others, 2007).
struct DistinctCounter {
    static constexpr unsigned index_bits = 10;

    std::array<std::uint8_t, std::size_t{1} << index_bits> ranks;

    void add(std::uint32_t hash) noexcept {
        std::uint8_t& rank = ranks[hash % ranks.size()];
        rank = (std::max)(rank, static_cast<std::uint8_t>(1 + std::countl_zero(hash | 1U << (index_bits - 1))));
    }

    void add(const DistinctCounter& other) noexcept {
        for (std::size_t index = 0; index < ranks.size(); ++index)
            ranks[index] = (std::max)(ranks[index], other.ranks[index]);
    }

    [[nodiscard]] std::uint64_t estimate() const noexcept {
        const auto size = static_cast<double>(ranks.size());
        const auto empty = static_cast<double>(std::count(ranks.begin(), ranks.end(), 0));
        double sum = 0;
        for (const std::uint8_t rank : ranks) sum += 1 / static_cast<double>(1U << rank);
        const double raw = 0.7213 / (1 + 1.079 / size) * size * size / sum;
        // While many ranks are unused, their number is the better guide.
        return static_cast<std::uint64_t>(
            std::llround(raw < 2.5 * size && empty > 0 ? size * std::log(size / empty) : raw));
    }
};

/// What one field held in some records.
///
/// Up to `listed` values are counted exactly. Beyond that it keeps the frequent ones by Space-Saving (Metwally and
/// others, 2005) on a sample of the newcomers, so a listed count is then a lower bound.
struct Tally {
    static constexpr std::size_t listed = 16;
    /// One unlisted record in this many takes the place of the rarest value.
    static constexpr std::size_t sampled = 64;

    struct Extreme {
        double number;
        ValueText text;  ///< Empty until there has been a number.
    };

    struct Entry {
        Occurrences records;
        std::uint64_t inherited;  ///< How often it may have come before it was listed.
        ValueText text;
    };

    std::uint64_t count = 0;
    std::uint64_t unlisted = 0;  ///< Records whose value was not in the list when it was full.
    std::size_t size = 0;
    std::array<std::uint32_t, listed> hashes{};  ///< 0 for an entry that is not in use.
    Ruler ruler{};
    Extreme least{std::numeric_limits<double>::infinity(), {}};
    Extreme greatest{-std::numeric_limits<double>::infinity(), {}};
    std::array<Entry, listed> entries{};
    DistinctCounter distinct{};

    /// In place, since a second one would take a sixth of a fiber's stack.
    void clear() noexcept { std::construct_at(this); }

    void add(Text value, std::uint64_t head, bool measures, bool lists, const Occurrences& records) noexcept {
        count += records.count;
        if (measures) widen(ruler.measure(value, head), value);
        if (lists) list(hash_value(value, head), value, records);
    }

    [[STORMFOLD_NOINLINE]] void add(const Tally& other) noexcept {
        count += other.count;
        ruler.add(other.ruler);
        for (const Extreme* const end : {&other.least, &other.greatest}) {
            if (end->text.size != 0) widen(end->number, end->text.view());
        }
        for (std::size_t index = 0; index < other.size; ++index)
            list(other.hashes[index], other.entries[index].text.view(), other.entries[index].records);
        distinct.add(other.distinct);
        unlisted += other.unlisted;
    }

private:
    static constexpr std::size_t exact_digits = 15;

    void widen(double number, Text value) noexcept {
        if (number < least.number || number > greatest.number || value.size() > exact_digits)
            set_extremes(number, value);
    }

    /// Numbers that are too close for a `double`, such as two above 2^53, are compared digit by digit.
    [[STORMFOLD_NOINLINE]] void set_extremes(double number, Text value) noexcept {
        const auto is_less = [](double one, Text one_text, double other, Text other_text) {
            const bool is_close =
                std::abs(one - other) < std::abs(one) / 1e14 && one_text.size() + other_text.size() > exact_digits;
            const auto digits = [](Text text) { return std::pair(skip<is_digit>(text, 1), text); };
            if (!is_close) return one < other;
            return one < 0 ? digits(other_text) < digits(one_text) : digits(one_text) < digits(other_text);
        };
        Extreme now{number, {}};
        now.text.assign(value);
        if (is_less(number, value, least.number, least.text.view())) least = now;
        if (is_less(greatest.number, greatest.text.view(), number, value)) greatest = now;
    }

    /// One more than the index of its entry, or 0. In this form compilers make it four vector comparisons.
    [[nodiscard]] std::uint32_t place_of(std::uint32_t hash) const noexcept {
        static constexpr std::array<std::uint32_t, listed> places{1, 2,  3,  4,  5,  6,  7,  8,
                                                                  9, 10, 11, 12, 13, 14, 15, 16};
        const auto at = [&](std::size_t index) { return (hashes[index] == hash ? ~0U : 0U) & places[index]; };
        std::uint32_t place = 0;
        for (std::size_t lane = 0; lane < 4; ++lane) place |= at(lane) | at(lane + 4) | at(lane + 8) | at(lane + 12);
        return place;
    }

    void list(std::uint32_t hash, Text value, const Occurrences& records) noexcept {
        hash += hash == 0 ? 1 : 0;
        if (const std::uint32_t place = place_of(hash); place != 0) {
            entries[place - 1].records.add(records);
            return;
        }
        distinct.add(hash);
        const std::uint64_t before = std::exchange(unlisted, unlisted + (size < listed ? 0 : records.count));
        if (size < listed || unlisted / sampled != before / sampled) put(hash, value, records);
    }

    /// In a full list, the value takes the place of the rarest.
    [[STORMFOLD_NOINLINE]] void put(std::uint32_t hash, Text value, Occurrences records) noexcept {
        const auto weight = [](const Entry& entry) { return entry.records.count + entry.inherited; };
        const bool is_full = size == listed;
        Entry& entry = is_full ? *std::ranges::min_element(entries, {}, weight) : entries[size++];
        entry = {records, is_full ? weight(entry) + sampled - 1 : 0, {}};
        entry.text.assign(value);
        hashes[static_cast<std::size_t>(&entry - entries.data())] = hash;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
