#pragma once

#include <stormfold/version.hpp>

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
    untracked,  ///< It could not be counted without waiting, or memory ran out.
    repeat,     ///< Stage 1 knew its fingerprint.
    variant,    ///< Stage 2 found the group of its new fingerprint.
};

/// Why stage 2 put a new fingerprint in a group.
enum class Link : std::uint8_t {
    none,
    signature,   ///< The same root cause under the same application function.
    similarity,  ///< The hard checks agree, and the embedder scored it above the threshold.
    slot,        ///< The same line but for a learned slot.
};

/// The answer to `Deduplicator::check`.
struct Decision {
    Verdict verdict = Verdict::bypassed;
    std::uint64_t fingerprint = 0;  ///< Of the masked text; 0 for a bypassed record.
    std::uint64_t group = 0;        ///< The fingerprint of its group's first record.
    Link link = Link::none;
    bool dry_run = false;
    float similarity = 0;  ///< The score, with `Link::similarity`.

    [[nodiscard]] constexpr bool should_log() const noexcept {
        return dry_run || (verdict != Verdict::repeat && verdict != Verdict::variant);
    }
};

/// The enumerator's name.
constexpr std::string_view to_string(Verdict verdict) noexcept {
    constexpr std::array names{"first", "allowed", "refresh", "bypassed", "untracked", "repeat", "variant"};
    return names[static_cast<std::size_t>(verdict)];
}

/// The enumerator's name.
constexpr std::string_view to_string(Link link) noexcept {
    constexpr std::array names{"none", "signature", "similarity", "slot"};
    return names[static_cast<std::size_t>(link)];
}

}  // namespace stormfold::inline STORMFOLD_ABI
