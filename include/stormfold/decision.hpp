#pragma once

#include <stormfold/detail/text/short_text.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// What became of a record. Only `repeat` and `variant` are suppressed.
enum class Verdict : std::uint8_t {
    first,      ///< It opens a group.
    allowed,    ///< It is within its group's `pass_first`.
    refresh,    ///< It is the whole record that a long storm shows every `refresh_interval`.
    bypassed,   ///< It was not looked at: its level, its `bypass`, or `set_enabled(false)`.
    untracked,  ///< It could not be counted without waiting, or the table or the memory was full.
    repeat,     ///< Stage 1 knew its fingerprint.
    variant,    ///< Stage 2 found the group of its new fingerprint.
    novel,      ///< It passes within its group, for a value that no passed record had at a steady place.
};

/// Why stage 2 put a new fingerprint in a group.
enum class Link : std::uint8_t {
    none,
    signature,   ///< The same root cause under the same application function.
    similarity,  ///< The hard checks agree, and the embedder scored it above the threshold.
    slot,        ///< The same template, and other words only in fields that are data.
};

/// Tells one value of one field from all others, for as long as the field's template lives.
struct FieldValue {
    std::uint64_t field = 0;  ///< 0 for text that lies in no field.
    std::uint32_t value = 0;  ///< Words that differ only in their masked values have the same.

    bool operator==(const FieldValue&) const = default;
};

/// What made a record `novel`. It owns its text, which is cut to a few dozen bytes and may hold any of them.
class Novelty {
public:
    constexpr Novelty() noexcept = default;
    Novelty(std::string_view place, std::string_view value, FieldValue id = {}) noexcept : id_(id) {
        place_.assign(place);
        value_.assign(value);
    }

    /// The key or the word before the value, as a summary would name the place: `upstream`, `upstream:port`.
    [[nodiscard]] constexpr std::string_view place() const noexcept { return place_.view(); }
    /// Empty if the record lacks words that its group's first has there.
    [[nodiscard]] constexpr std::string_view value() const noexcept { return value_.view(); }
    /// As `Deduplicator::inspect` gives it for every record that has this value.
    [[nodiscard]] constexpr FieldValue id() const noexcept { return id_; }

private:
    FieldValue id_{};
    detail::ShortText<31> place_{};
    detail::ShortText<63> value_{};
};

/// The answer to `Deduplicator::check`.
struct Decision {
    Verdict verdict = Verdict::bypassed;
    std::uint64_t fingerprint = 0;  ///< Of the masked text; 0 for a bypassed record.
    std::uint64_t group = 0;        ///< The fingerprint of its group's first record.
    Link link = Link::none;
    bool dry_run = false;
    float similarity = 0;  ///< The score, with `Link::similarity`.
    Novelty novelty{};     ///< Set with `Verdict::novel`.

    /// Whether a summary will count the record. It is then suppressed, unless this is a dry run.
    [[nodiscard]] constexpr bool is_folded() const noexcept {
        return verdict == Verdict::repeat || verdict == Verdict::variant;
    }
    [[nodiscard]] constexpr bool should_log() const noexcept { return dry_run || !is_folded(); }
};

/// The enumerator's name.
constexpr std::string_view to_string(Verdict verdict) noexcept {
    constexpr std::array names{"first", "allowed", "refresh", "bypassed", "untracked", "repeat", "variant", "novel"};
    return names[static_cast<std::size_t>(verdict)];
}

/// The enumerator's name.
constexpr std::string_view to_string(Link link) noexcept {
    constexpr std::array names{"none", "signature", "similarity", "slot"};
    return names[static_cast<std::size_t>(link)];
}

}  // namespace stormfold::inline STORMFOLD_ABI
