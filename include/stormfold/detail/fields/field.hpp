#pragma once

#include <stormfold/detail/fields/value_priors.hpp>
#include <stormfold/detail/fields/word_priors.hpp>
#include <stormfold/detail/secrets/finder.hpp>
#include <stormfold/detail/text/short_text.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// The fields of one template that summaries can report.
inline constexpr std::uint8_t max_columns = 64;

/// What is fixed when a field is opened.
struct FieldLabel {
    std::uint64_t id = 0;  ///< No other field of any template has it.
    ShortText<31> name{};
    Offset position = 0;
    Offset chunks = 0;       ///< How many of the template's it first stood for.
    std::uint32_t part = 0;  ///< Tells it from the other fields at its position.
    std::uint8_t column = max_columns;
    Role prior = Role::pointer;
    bool is_words = false;
    bool is_number = false;

    /// Whether summaries list its values, and not only their range.
    [[nodiscard]] bool is_listed() const noexcept { return prior > Role::quantity; }
};

/// A position of a template at which records have differed: the values that it has had, and which of them are news.
///
/// Any thread may call the `const` members, even once the field has gone to another template: they read only atomics.
/// The rest are for the holder of the table's lock.
class Field {
public:
    /// A field with this many values is watched no more.
    static constexpr unsigned max_values = 96;

    FieldLabel label;
    std::atomic<Field*> next{nullptr};  ///< At the same position.
    /// What has found a secret in it. Its other values are then taken for secrets too. Any thread may set this.
    std::atomic<const Secrets*> secret_by{nullptr};

    /// `records` is how many the template had before the field could have had a value.
    void open(const FieldLabel& new_label, std::uint64_t records) noexcept {
        label = new_label;
        secret_by = nullptr;
        learned_ = {.opened_at = records, .last_new = records};
        for (std::atomic<std::uint32_t>& entry : entries_) entry.store(0, release);
        count_.store(0, release);
        data_width_.store(0, release);
        ceiling_.store(0, release);
        role_.store(label.prior, release);
    }

    [[nodiscard]] Role role() const noexcept { return role_.load(acquire); }
    [[nodiscard]] bool is_watched() const noexcept { return role() > Role::quantity && count() < max_values; }
    /// Whether it has had too many values for each to be shown, or will have with `more`.
    [[nodiscard]] bool has_many(unsigned more = 0) const noexcept {
        const unsigned few = role() == Role::number ? 5 : 0;
        return count() + more > (role() >= Role::words ? 16 : few);
    }

    /// How many words it takes as data, or 0 while its words keep groups apart.
    [[nodiscard]] unsigned data_width() const noexcept { return data_width_.load(acquire); }

    /// Whether a value can teach nothing and be no news. `is_data` is false for words that the field does not take.
    [[nodiscard]] bool knows(std::uint32_t identity, bool is_data = true) const noexcept {
        if (is_data && !is_watched()) return true;
        // One of many that has come six times has had its chance, or each of its repeats would take the lock.
        return (entries_[find(identity)].load(acquire) & shown) >= (is_data && has_many() ? shown - 1 : shown);
    }

    /// The next power of ten above its greatest number. Only a number from there up needs `weigh_number`.
    [[nodiscard]] double ceiling() const noexcept { return ceiling_.load(acquire); }

    [[nodiscard]] bool is_new(std::uint32_t identity) const noexcept {
        return entries_[find(identity)].load(acquire) == 0;
    }
    [[nodiscard]] bool has_unshown() const noexcept {
        return std::any_of(entries_.begin(), entries_.end(), [](const auto& entry) {
            return entry.load(acquire) != 0 && (entry.load(acquire) & shown) != shown;
        });
    }

    /// Notes a value that `knows` does not, and says whether its record should pass. `quiet` is how many records must
    /// have had no new value, for a new one to pass in a field with many. A value that `may_tell` of a fault also
    /// passes there if the field looks like a list: the value recurs, or the field is steady.
    bool weigh(std::uint32_t identity, bool is_data, std::uint64_t records, std::uint64_t in_group, std::uint64_t quiet,
               bool may_tell = false) noexcept {
        const bool recurs = !is_new(identity);
        const unsigned repeats = add(identity, 1);
        const std::uint64_t since_new = recurs ? 0 : records - std::exchange(learned_.last_new, records);
        const std::uint64_t seen = (std::min)(records - learned_.opened_at, in_group);
        const bool is_steady = seen >= records_per_value * std::max<std::uint64_t>(count() - 1, 1);
        if (has_many() && is_data && !may_tell) show(identity);
        if (has_many()) return !is_data || since_new >= quiet || (may_tell && (is_steady || repeats >= 3));
        if (role() == Role::code || is_steady) return true;
        if (role() == Role::suspect) return recurs || count() <= few_values;
        return role() == Role::words &&
               (repeats >= telling_repeats || (recurs && count() <= few_values && seen >= records_per_value));
    }

    /// `weigh`, for a value among many that cannot be news. False, and nothing is noted, for any other.
    bool note(std::uint32_t identity, std::uint64_t records, std::uint64_t quiet) noexcept {
        return has_many() && records - learned_.last_new < quiet && !weigh(identity, true, records, records, quiet);
    }

    /// Says whether the number is a hundred times the greatest so far.
    bool weigh_number(double number) noexcept {
        const bool is_outlier = learned_.greatest > 0 && number >= 100 * learned_.greatest;
        learned_.greatest = number;
        ceiling_.store(number > 0 ? std::pow(10.0, std::floor(std::log10(number)) + 1) : 1e-12, release);
        return is_outlier;
    }

    /// Notes new words, of `width` units, that stand for the template's chunks up to `end`. `uses` is how many records
    /// have had other words than the template. Gives the end of the chunks that are data by now.
    Offset weigh_words(Likelihood likelihood, Offset width, Offset end, std::uint64_t uses) noexcept {
        // Sixteen vetoed values or phrases make data, as do eight words, or two random ids.
        static constexpr std::array<unsigned, 7> weights{3, 3, 6, 10, 12, 16, 24};
        const bool is_likely = likelihood > Likelihood::word;
        learned_.evidence += weights[width > 1 && !is_likely ? 0 : static_cast<std::size_t>(likelihood)];
        if (is_vetoed(likelihood)) ++learned_.vetoes[static_cast<std::size_t>(likelihood)];
        // Where values mostly recur, they are more likely a list of faults than of users.
        const bool keeps_coming = count() + 1 >= 32 || std::uint64_t{5} * (count() + 1) >= 2 * uses;
        const bool is_data = data_width() != 0 || (learned_.evidence >= 48 && (keeps_coming || is_likely));
        if (!is_vetoed(likelihood) || has_many(4)) {
            // It takes two values to prove an extent, or one that is a name or a path with spaces in it.
            for (auto [greatest, now] : {std::pair{&learned_.width, width}, std::pair{&learned_.end, end}})
                *greatest = {(std::max)(greatest->begin, is_likely ? now : (std::min)(greatest->end, now)),
                             (std::max)(greatest->end, now)};
        }
        if (is_data) data_width_.store(static_cast<std::uint8_t>(std::clamp(learned_.width.begin, 1U, 255U)), release);
        return is_data ? (std::max)(learned_.end.begin, label.position + (std::min)(label.chunks, Offset{1}))
                       : label.position;
    }

    /// How many of the words that it has weighed were `telling`, and how many only `vetoed`.
    [[nodiscard]] std::array<unsigned, 2> vetoes() const noexcept { return learned_.vetoes; }

    void show(std::uint32_t identity) noexcept { add(identity, shown); }

private:
    static constexpr std::memory_order acquire = std::memory_order_acquire;
    static constexpr std::memory_order release = std::memory_order_release;

    /// A field is steady while its template has had this many records for each of its values.
    static constexpr std::uint64_t records_per_value = 8;
    static constexpr unsigned few_values = 4;
    /// A word that comes this often while its field has few is no user's name, but one of a list.
    static constexpr unsigned telling_repeats = 4;
    /// An entry's low bits count how often its value has come, or else are all set.
    static constexpr std::uint32_t shown = 7;

    struct Learned {
        std::uint64_t opened_at = 0;
        std::uint64_t last_new = 0;
        double greatest = 0;
        unsigned evidence = 0;
        std::array<unsigned, 2> vetoes{};
        Span width{};  // From the greatest that is proved to the greatest that has been seen.
        Span end{};
    };

    [[nodiscard]] unsigned count() const noexcept { return count_.load(acquire); }

    /// The entry that has the value, or else the empty one where it would go.
    [[nodiscard]] std::size_t find(std::uint32_t identity) const noexcept {
        std::size_t index = (identity >> 25U) % entries_.size();
        for (std::size_t tried = 0; tried < entries_.size(); ++tried, index = (index + 1) % entries_.size()) {
            const std::uint32_t entry = entries_[index].load(acquire);
            if (entry == 0 || (entry | shown) == (identity | shown)) break;
        }
        return index;
    }

    /// Gives how often the value has come. The entries past `max_values` are for words that are not data.
    unsigned add(std::uint32_t identity, std::uint32_t times) noexcept {
        std::atomic<std::uint32_t>& entry = entries_[find(identity)];
        const std::uint32_t old = entry.load(acquire);
        if (old == 0 && count() + 1 == entries_.size()) return 0;
        times = times == shown || (old & shown) == shown ? shown : (std::min)((old & shown) + times, shown - 1);
        entry.store((identity & ~shown) | times, release);
        if (old == 0) count_.store(static_cast<std::uint8_t>(count() + 1), release);
        return times;
    }

    std::atomic<Role> role_{Role::pointer};
    std::atomic<std::uint8_t> count_{0};
    std::atomic<std::uint8_t> data_width_{0};
    std::atomic<double> ceiling_{0};
    std::array<std::atomic<std::uint32_t>, 128> entries_{};
    Learned learned_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
