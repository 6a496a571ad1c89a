#pragma once

#include <stormfold/detail/escape.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/group/slots/evidence.hpp>
#include <stormfold/group/slots/outline.hpp>
#include <stormfold/group/slots/vocabulary.hpp>
#include <stormfold/mask/normalizer.hpp>
#include <stormfold/record.hpp>
#include <stormfold/version.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Says that a line belongs with all other lines of a pattern.
struct SlotMatch {
    /// A key for the pattern, context included.
    std::uint64_t pattern = 0;
    /// The key of an earlier line of the pattern, whose group this one joins if the pattern has none yet. It is 0 if
    /// there is none, and may be a key that is no longer known.
    std::uint64_t relative = 0;
    /// What stood in the slots, with `#` for each masked value.
    std::string value{};
};

/// Learns the places at which otherwise equal plain lines differ: `Failed password for <slot>`.
///
/// Any number of threads may call `observe`. It takes no lock, costs time linear in the line, and allocates only for
/// the `value` of a match.
class SlotLearner {
public:
    /// Distinct values at a place, within the window, that make it a slot. The line with the last of them folds.
    static constexpr unsigned words_needed = 5;
    static constexpr unsigned paths_needed = 3;
    static constexpr unsigned addresses_needed = 2;
    static constexpr std::size_t max_value_bytes = 120;

    /// `capacity` is the window table's.
    SlotLearner(std::size_t capacity, std::chrono::nanoseconds window) : evidence_{capacity, window} {}

    /// Call it for each plain line that misses the window table. `key` is the line's bucket key, and `context` stands
    /// for its level and tags.
    [[gnu::noinline]] std::optional<SlotMatch> observe(std::string_view normalized, std::uint64_t context,
                                                       std::uint64_t key, Time now) {
        const slots::Outline outline{normalized, vocabulary_};
        if (outline.literal_words() < min_words_around_values) return std::nullopt;
        const slots::Evidence::Tick tick = evidence_.tick(now);
        const std::uint64_t base = mix(context, outline.sum());

        // Patterns from the widest to the narrowest: one word blanked as well, all values, the shaped values alone.
        const auto words = outline.literal_words() > min_words_around_word ? outline.words() : Slots{};
        const auto of_word = [&](const slots::Outline::Slot& word) {
            return slots::Sighting{mix(context, outline.sum() - word.term), word.hash, words_needed};
        };
        const slots::Sighting of_values{base, outline.names() != 0 ? outline.names() : mix(key, 0), words_needed};
        const slots::Sighting of_shapes{mix(base, outline.names()), mix(key, 0),
                                        outline.has_path() ? paths_needed : addresses_needed};

        for (const slots::Outline::Slot& word : words) {
            if (auto found = match(of_word(word), {&word, 1}, key, tick)) return found;
        }
        if (auto found = match(of_values, outline.values(), key, tick)) return found;

        for (const slots::Outline::Slot& word : words) evidence_.note(of_word(word), key, tick);
        if (!outline.values().empty()) evidence_.note(of_values, key, tick);
        if (auto found = match(of_shapes, outline.values(), key, tick)) return found;
        evidence_.note(of_shapes, key, tick);
        return std::nullopt;
    }

    /// Taken at construction, and never more.
    [[nodiscard]] std::size_t memory_bytes() const noexcept { return sizeof(*this) + evidence_.memory_bytes(); }

private:
    using Slots = std::span<const slots::Outline::Slot>;

    /// Literal words that must be left for a pattern to say what happened.
    static constexpr std::size_t min_words_around_values = 2;
    static constexpr std::size_t min_words_around_word = 3;

    std::optional<SlotMatch> match(const slots::Sighting& sighting, Slots slots, std::uint64_t key,
                                   slots::Evidence::Tick tick) {
        const std::optional<std::uint64_t> first = evidence_.match(sighting, tick);
        if (!first) return std::nullopt;
        return SlotMatch{sighting.pattern, *first == key ? 0 : *first, describe(slots)};
    }

    static std::string describe(Slots slots) {
        std::string value;
        for (const slots::Outline::Slot& slot : slots) {
            if (value.size() >= max_value_bytes) break;
            if (!value.empty()) value += ' ';
            value += clip(slot.text(), max_value_bytes - value.size());
        }
        for (char& byte : value) byte = byte == value_mark ? '#' : byte;
        return value;
    }

    slots::Vocabulary vocabulary_;
    slots::Evidence evidence_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
