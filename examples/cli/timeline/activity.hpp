#pragma once

#include <stormfold/stream/event_time.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "../period.hpp"

namespace cli {

/// When some records came, in bounded memory and without knowing the log's span ahead.
///
/// It counts them in cells of equal length, and keeps only cells that have a record. When there are too many, the
/// length doubles. Times may come in any order.
class Activity {
public:
    void add(stormfold::Timestamp time, std::uint64_t count = 1) {
        span_.include(time);
        add_to_cell(time.time_since_epoch().count() >> shift_, count);
    }

    /// Records of which only the first and last times are known. It takes them to have come evenly.
    void add(const Span& span, std::uint64_t count) {
        const std::uint64_t steps = std::min<std::uint64_t>(count, 32);
        for (std::uint64_t step = 0; step < steps; ++step) {
            const auto gap = span.length() / static_cast<std::int64_t>(std::max<std::uint64_t>(steps - 1, 1));
            add(span.last - gap * static_cast<std::int64_t>(step), count / steps + (step < count % steps ? 1 : 0));
        }
    }

    void add(const Activity& other) {
        if (other.span_.is_empty()) return;
        span_.include(other.span_.first);
        span_.include(other.span_.last);
        while (shift_ < other.shift_) coarsen();
        for (const Cell& cell : other.cells_) add_to_cell(cell.index >> (shift_ - other.shift_), cell.count);
    }

    /// Takes back records that were added at `time`. The span stays as it was while any other is left.
    void remove(stormfold::Timestamp time, std::uint64_t count) {
        const auto cell = std::ranges::find(cells_, time.time_since_epoch().count() >> shift_, &Cell::index);
        if (cell == cells_.end()) return;
        cell->count -= std::min(count, cell->count);
        if (cell->count == 0) cells_.erase(cell);
        if (cells_.empty()) *this = {};
    }

    [[nodiscard]] const Span& span() const { return span_; }

    /// The records in each of `parts` equal parts of `whole`, which must hold `span()`. They add up to all of them.
    [[nodiscard]] std::vector<std::uint64_t> spread(const Span& whole, std::size_t parts) const {
        std::vector<std::uint64_t> counts(parts);
        const double scale = static_cast<double>(parts) / static_cast<double>(whole.length().count() + 1);
        const auto position = [&](std::int64_t nanoseconds) {
            const stormfold::Timestamp time{std::chrono::nanoseconds(nanoseconds)};
            return static_cast<double>((std::clamp(time, span_.first, span_.last) - whole.first).count()) * scale;
        };
        for (const Cell& cell : cells_) {
            // A cell that straddles parts is shared among them, or a steady rate would look like a comb.
            const double begin = position(cell.index << shift_);
            const double end = position(((cell.index + 1) << shift_) - 1);
            const std::size_t last_part = std::min(static_cast<std::size_t>(end), parts - 1);
            std::uint64_t given = 0;
            for (auto part = static_cast<std::size_t>(begin); part < last_part; ++part) {
                const double share = (static_cast<double>(part + 1) - begin) / (end - begin);
                const auto so_far = static_cast<std::uint64_t>(std::llround(share * static_cast<double>(cell.count)));
                counts[part] += so_far - std::exchange(given, so_far);
            }
            counts[last_part] += cell.count - given;
        }
        return counts;
    }

private:
    struct Cell {
        std::int64_t index = 0;  ///< Its start in nanoseconds, shifted right by `shift_`.
        std::uint64_t count = 0;
    };

    static constexpr std::size_t most_cells = 127;

    void add_to_cell(std::int64_t index, std::uint64_t count) {
        if (!cells_.empty() && cells_.back().index == index) {
            cells_.back().count += count;
            return;
        }
        const auto found =
            std::partition_point(cells_.begin(), cells_.end(), [&](const Cell& cell) { return cell.index < index; });
        if (found != cells_.end() && found->index == index) {
            found->count += count;
            return;
        }
        cells_.insert(found, {index, count});
        while (cells_.size() > most_cells) coarsen();
    }

    void coarsen() {
        ++shift_;
        std::size_t kept = 0;
        for (const Cell cell : cells_) {
            if (kept != 0 && cells_[kept - 1].index == cell.index >> 1) {
                cells_[kept - 1].count += cell.count;
            } else {
                cells_[kept++] = {cell.index >> 1, cell.count};
            }
        }
        cells_.resize(kept);
    }

    Span span_;
    std::vector<Cell> cells_;  // In order of time.
    int shift_ = 16;
};

}  // namespace cli
