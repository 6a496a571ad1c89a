#pragma once

#include <stormfold/detail/evidence/sighting.hpp>
#include <stormfold/detail/text/short_text.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::evidence {

/// Tells a place from the others of its group.
struct PlaceKey {
    enum class Kind : std::uint8_t {
        value,     ///< The value that is term `first` of the group's first record.
        words,     ///< Whatever stands for terms `[first, end)` of that record.
        stray,     ///< A value that the first record lacks. `first` and `end` hold a hash of the word before it.
        site,      ///< The line number of the function at fault.
        overflow,  ///< All the places that found no room.
    };

    /// Leaves it uninitialised, since every `check` has an array of these on its stack.
    PlaceKey() = default;
    constexpr PlaceKey(Kind of_kind, std::uint8_t from = 0, std::uint16_t to = 0) noexcept
        : kind(of_kind), first(from), end(to) {}

    Kind kind;
    std::uint8_t first;
    std::uint16_t end;

    bool operator==(const PlaceKey&) const = default;
};

/// What one place of a group has held, and the rule that makes a value there news.
///
/// Any thread may call the `const` members but `label`. The rest are for whoever holds the table's lock.
class Place {
public:
    /// A place is steady while its group has had this many records for each of its values.
    static constexpr std::uint64_t records_per_value = 8;
    /// A `suspect` place passes this many values at once.
    static constexpr std::size_t few_values = 4;
    /// One value more than this makes data of a `watched` place, so a creeping gauge passes `few_values` records.
    static constexpr std::size_t max_watched_values = few_values + 1;
    /// One more than this makes data of any place.
    static constexpr std::size_t max_values = 16;
    /// A word that comes this often before its place is data is no user's name, but one of a few.
    static constexpr std::uint8_t telling_repeats = 4;

    /// `records` is how many the group had before it. A place of words starts with the first record's as one value.
    void open(PlaceKey key, Role role, bool is_number, std::string_view label, std::uint64_t records) noexcept {
        const bool has_words = key.kind == PlaceKey::Kind::words;
        key_.store(std::bit_cast<std::uint32_t>(key), std::memory_order_release);  // See `Dossier::is_still`.
        role_.store(role, relaxed);
        is_number_.store(is_number, relaxed);
        is_secret_.store(false, relaxed);
        values_[0].store(shown_bit, relaxed);
        count_.store(has_words ? 1 : 0, relaxed);
        label_.assign(label);
        opened_at_ = has_words ? 0 : records;
    }

    [[nodiscard]] PlaceKey key() const noexcept {
        return std::bit_cast<PlaceKey>(key_.load(std::memory_order_acquire));
    }
    [[nodiscard]] Role role() const noexcept { return role_.load(relaxed); }
    [[nodiscard]] bool is_watched() const noexcept { return role() >= Role::watched; }
    [[nodiscard]] bool is_number() const noexcept { return is_number_.load(relaxed); }
    [[nodiscard]] std::string_view label() const noexcept { return label_.view(); }

    /// Whether any record has had a secret here. Summaries then leave the place out.
    [[nodiscard]] bool is_secret() const noexcept { return is_secret_.load(relaxed); }
    void mark_secret() const noexcept { is_secret_.store(true, relaxed); }

    /// Whether a record with this value here has passed.
    [[nodiscard]] bool has_shown(std::uint32_t identity) const noexcept {
        const std::size_t count = count_.load(relaxed);
        for (std::size_t index = 0; index < count; ++index) {
            if (values_[index].load(relaxed) == (identity | shown_bit)) return true;
        }
        return false;
    }

    /// Notes a value that `has_shown` does not know, and says whether its record should pass.
    [[nodiscard]] bool weigh(std::uint32_t identity, std::uint64_t records, bool is_id = false) noexcept {
        const std::size_t count = count_.load(relaxed);
        const std::size_t index = find(identity);
        const bool recurs = index < count;
        const std::size_t others = count - (recurs ? 1 : 0);
        const std::uint64_t seen = records - opened_at_;
        const bool is_steady = seen >= records_per_value * (std::max)(others, std::size_t{1});
        if (!recurs) {
            const std::size_t most = role() == Role::watched ? max_watched_values : max_values;
            if (count == most || (is_id && !is_steady && count > 0)) {
                role_.store(Role::data, relaxed);
                return false;
            }
            values_[index].store(identity, relaxed);
            repeats_[index] = 0;
            count_.store(static_cast<std::uint8_t>(count + 1), relaxed);
        }
        ++repeats_[index];
        if (role() == Role::suspect) return is_steady || recurs || count < few_values;
        if (role() == Role::watched) return is_steady;
        return is_steady || repeats_[index] >= telling_repeats ||
               (recurs && count <= few_values && seen >= records_per_value);
    }

    void mark_shown(std::uint32_t identity) noexcept {
        if (const std::size_t index = find(identity); index < count_.load(relaxed)) {
            values_[index].store(identity | shown_bit, relaxed);
        }
    }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;
    static constexpr std::uint32_t shown_bit = 1;

    [[nodiscard]] std::size_t find(std::uint32_t identity) const noexcept {
        std::size_t index = 0;
        while (index < count_.load(relaxed) && (values_[index].load(relaxed) & ~shown_bit) != identity) ++index;
        return index;
    }

    std::atomic<std::uint32_t> key_{0};
    std::atomic<Role> role_{Role::ignored};
    std::atomic<bool> is_number_{false};
    mutable std::atomic<bool> is_secret_{false};
    std::atomic<std::uint8_t> count_{0};
    std::array<std::atomic<std::uint32_t>, max_values> values_{};
    std::array<std::uint8_t, max_values> repeats_{};
    std::uint64_t opened_at_ = 0;
    ShortText<31> label_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::evidence
