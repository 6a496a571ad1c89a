#pragma once

#include <stormfold/record.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace cli {

/// Equal text makes another group, and so another row, when the level or the source differs.
inline std::uint64_t row_key(std::uint64_t group, std::optional<stormfold::Level> level, std::string_view source) {
    // A group is a hash already, so a sum mixes well enough.
    return group + static_cast<std::uint64_t>(level.value_or(stormfold::Record().level)) +
           (source.empty() ? 0 : std::hash<std::string_view>()(source));
}

/// The rows of a report, at most `capacity` of them, in the order of their first records.
///
/// When it is full it gives up the lighter half by `Row::weight()`, oldest first among equals. So a storm keeps its
/// row, or gets one, however many lines that never repeat come before, during or after it.
template <class Row>
class RowTable {
public:
    explicit RowTable(std::size_t capacity) : capacity_(capacity) {}

    /// Null if there is none. The row stays where it is until the next `add`.
    Row* find(std::uint64_t key) {
        const auto found = index_.find(key);
        return found == index_.end() ? nullptr : &rows_[found->second];
    }

    [[nodiscard]] bool contains(std::uint64_t key) const { return index_.contains(key); }

    /// Calls `visit(key, row)` for the newest `count` rows, oldest first.
    void for_recent(std::size_t count, const auto& visit) const {
        for (std::size_t i = rows_.size() - std::min(count, rows_.size()); i < rows_.size(); ++i)
            visit(keys_[i], rows_[i]);
    }

    /// Calls `forget` with each row that makes room.
    Row& add(std::uint64_t key, Row row, const auto& forget) {
        if (rows_.size() >= capacity_) halve(forget);
        index_.emplace(key, rows_.size());
        keys_.push_back(key);
        return rows_.emplace_back(std::move(row));
    }

    [[nodiscard]] std::size_t size() const { return rows_.size(); }
    [[nodiscard]] auto begin() { return rows_.begin(); }
    [[nodiscard]] auto end() { return rows_.end(); }

    /// Empties the table.
    std::deque<Row> take() {
        index_.clear();
        keys_.clear();
        return std::exchange(rows_, {});
    }

private:
    void halve(const auto& forget) {
        std::vector<std::pair<std::uint64_t, std::size_t>> ranks;
        ranks.reserve(rows_.size());
        for (const Row& row : rows_) ranks.emplace_back(row.weight(), ranks.size());
        const auto median = ranks.begin() + static_cast<std::ptrdiff_t>((ranks.size() - 1) / 2);
        std::nth_element(ranks.begin(), median, ranks.end());

        index_.clear();
        std::size_t kept = 0;
        for (std::size_t i = 0; i < rows_.size(); ++i) {
            if (std::pair(rows_[i].weight(), i) <= *median) {
                forget(rows_[i]);
                continue;
            }
            if (kept != i) rows_[kept] = std::move(rows_[i]);
            keys_[kept] = keys_[i];
            index_.emplace(keys_[i], kept++);
        }
        rows_.resize(kept);
        keys_.resize(kept);
    }

    std::size_t capacity_;
    std::deque<Row> rows_;
    std::vector<std::uint64_t> keys_;  // Of `rows_`.
    std::unordered_map<std::uint64_t, std::size_t> index_;
};

}  // namespace cli
