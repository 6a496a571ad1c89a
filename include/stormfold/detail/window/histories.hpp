#pragma once

#include <stormfold/detail/group/key.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/prefetch.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/detail/window/pace.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The histories of groups that closed lately, in fixed memory. One that is forgotten early costs some lines of log,
/// never a count. Not thread-safe.
class Histories {
public:
    Histories(std::size_t capacity, const Timing& timing)
        : lifetime_(timing.longest_window()), entries_((std::max)(capacity, reach)) {}

    /// Takes the place of the entry with the lowest step, so that a flood of one-off records leaves the others alone.
    void remember(Key key, History history, Ticks closed) noexcept {
        if (history.step == 0 && history.wasteful_summaries == 0 && history.savings >= 0) return;
        const auto worth = [&](const Entry& entry) { return is_live(entry, closed) ? 1 + entry.history.step : 0; };
        const auto is_worth_less = [&](const Entry& one, const Entry& other) {
            return worth(one) != worth(other) ? worth(one) < worth(other) : one.closed < other.closed;
        };
        const std::span<Entry> places = places_of(key);
        *std::min_element(places.begin(), places.end(), is_worth_less) = {key, closed, history};
    }

    [[STORMFOLD_ALWAYS_INLINE]] void prefetch_places(Key key) noexcept { prefetch(places_of(key).data(), reach); }

    /// Removes and returns the history under `key`, which is blank if there is none.
    [[nodiscard]] History take(Key key, Ticks now) noexcept {
        History history;
        for (Entry& entry : places_of(key)) {
            if (entry.key != key) continue;
            if (is_live(entry, now)) history = entry.history;
            entry.key = 0;
        }
        return history;
    }

private:
    static constexpr std::size_t reach = 4;

    struct Entry {
        Key key = 0;
        Ticks closed = 0;
        History history{};
    };

    [[nodiscard]] bool is_live(const Entry& entry, Ticks now) const noexcept {
        return entry.key != 0 && within(now, entry.closed, lifetime_);
    }

    [[nodiscard]] std::span<Entry> places_of(Key key) noexcept {
        const auto home = static_cast<std::size_t>(((key >> 32U) * (entries_.size() - reach + 1)) >> 32U);
        return std::span(entries_).subspan(home, reach);
    }

    Ticks lifetime_;
    std::vector<Entry> entries_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
