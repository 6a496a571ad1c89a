#pragma once

#include <stormfold/detail/fields/field.hpp>
#include <stormfold/detail/fields/tally.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/lazy_pool.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// Which of a template's fields a value belongs to, and what is noted of it.
struct Column {
    static constexpr std::uint8_t measures = max_columns;
    static constexpr std::uint8_t lists = 2 * max_columns;

    std::uint8_t bits = 0;  ///< 0 for a value that summaries leave out.

    static Column of(const FieldLabel& label) noexcept {
        const int treatment = (label.is_number ? measures : 0) | (label.is_listed() ? lists : 0);
        return {
            static_cast<std::uint8_t>(label.column == max_columns || treatment == 0 ? 0 : label.column | treatment)};
    }
    [[nodiscard]] std::uint8_t index() const noexcept { return bits % max_columns; }
};

/// The rows that one stripe has counted, and the tallies that they drain into. Not thread-safe; never allocates.
///
/// A row belongs to one *period* of its group: the time between two collections. One that misses its collection is
/// thrown away, so no summary ever has the values of a record that another one counted.
class RowBuffer {
public:
    RowBuffer(std::size_t groups, std::size_t tallies) : tallies_(tallies) { sums_.reserve(groups); }

    /// A row of up to `max_columns` values, which counts only once it is finished.
    struct Draft {
        char* end;

        /// A value is known by its first 255 bytes. It lies in `record`.
        void add(Column column, Text value, Text record) noexcept {
            // A copy of a fixed size is no call, and has no branch that the values' lengths would make a guess.
            const std::size_t room = static_cast<std::size_t>(record.data() + record.size() - value.data());
            if (value.size() <= 16 && room >= 16) {
                std::memcpy(end + 2, value.data(), 16);
            } else if (value.size() <= 48 && room >= 48) {
                std::memcpy(end + 2, value.data(), 48);
            } else {
                value = take(value, longest_value);
                std::memmove(end + 2, value.data(), value.size());  // GCC would make a `memcpy` a slow `rep movs`.
            }
            end[0] = static_cast<char>(column.bits);
            end[1] = static_cast<char>(value.size());
            end += value.size() + 2;
        }
    };

    [[nodiscard]] Draft start() noexcept {
        if (size_ > capacity) drain();
        return {&bytes_[size_ + header_size]};
    }

    /// `period` must have been read before the record was counted.
    void finish(Draft row, std::uint32_t group, std::uint64_t period, Ticks time) noexcept {
        char* const start = &bytes_[std::exchange(size_, static_cast<std::size_t>(row.end + 1 - bytes_.data()))];
        // One by one, since a copy of a `Header` that has just been put together would wait for its stores.
        std::memcpy(start + offsetof(Header, period), &period, sizeof period);
        std::memcpy(start + offsetof(Header, time), &time, sizeof time);
        std::memcpy(start + offsetof(Header, group), &group, sizeof group);
        *row.end = 0;
    }

    /// Calls `visit(column, tally)` for what the group had in `period`, forgets all that it had, and gives the records
    /// whose values those were.
    template <class Visit>
    Occurrences collect(std::size_t group, std::uint64_t period, const Visit& visit) noexcept {
        drain();
        if (group >= sums_.size()) return {};
        Sum& sum = sums_[group];
        const Occurrences covered = sum.period == period ? sum.covered : Occurrences{};
        for (const Link* link = sum.first; link != nullptr && sum.period == period; link = link->next)
            visit(link->column, link->tally);
        clear(sum);
        return covered;
    }

private:
    /// A drain first has to fetch the tallies, which a service has long since pushed out of the caches.
    static constexpr std::size_t capacity = std::size_t{64} * 1024;
    static constexpr std::size_t longest_value = 255;

    struct Header {
        std::uint64_t period;
        Ticks time;
        std::uint32_t group;
    };
    static constexpr std::size_t header_size = offsetof(Header, group) + sizeof(Header::group);

    struct Link {
        Link* next = nullptr;
        std::uint8_t column = 0;
        Tally tally{};
    };

    /// One group's tallies, in the order in which its rows first had their columns.
    struct Sum {
        std::uint64_t period = 0;
        Occurrences covered{};
        Link* first = nullptr;
    };

    [[STORMFOLD_NOINLINE, STORMFOLD_FLATTEN]] void drain() noexcept {
        const char* const end = bytes_.data() + std::exchange(size_, 0);
        for (const char* at = bytes_.data(); at != end; ++at) {
            Header row{};
            std::memcpy(&row, at, header_size);
            if (row.group >= sums_.size()) [[unlikely]]
                sums_.resize(row.group + 1);
            Sum& sum = sums_[row.group];
            if (sum.period < row.period) {
                clear(sum);
                sum.period = row.period;
            }
            Link* link = sum.first;
            bool is_covered = sum.period == row.period;
            for (at += header_size; *at != 0;) {
                const Column column{static_cast<std::uint8_t>(at[0])};
                const Text value{at + 2, static_cast<unsigned char>(at[1])};
                at = value.data() + value.size();
                if (!is_covered || value.empty()) continue;
                if (link == nullptr || link->column != column.index()) [[unlikely]] {
                    link = find(sum, column.index());
                    is_covered = link != nullptr;
                    if (!is_covered) continue;
                }
                const std::uint64_t head =
                    load_eight(&value.front()) & ~std::uint64_t{0} >> (64 - 8 * std::min<std::size_t>(value.size(), 8));
                std::exchange(link, link->next)
                    ->tally.add(value, head, (column.bits & Column::measures) != 0, (column.bits & Column::lists) != 0,
                                {1, row.time, row.time});
            }
            if (is_covered) sum.covered.add({1, row.time, row.time});
        }
    }

    /// Null if the column has no tally, and all are in use.
    [[STORMFOLD_NOINLINE]] Link* find(Sum& sum, std::uint8_t column) noexcept {
        Link** link = &sum.first;
        while (*link != nullptr && (*link)->column != column) link = &(*link)->next;
        if (*link == nullptr && tallies_.next() != nullptr) *link = new (tallies_.take()) Link{.column = column};
        return *link;
    }

    [[STORMFOLD_NOINLINE]] void clear(Sum& sum) noexcept {
        for (Link* link = sum.first; link != nullptr; link = link->next) tallies_.give_back(*link);
        sum = {};
    }

    std::size_t size_ = 0;
    std::vector<Sum> sums_;
    LazyPool<Link> tallies_;
    std::array<char, capacity + header_size + max_columns*(longest_value + 2) + 8> bytes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
