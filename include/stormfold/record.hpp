#pragma once

#include <stormfold/version.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

class TagSet;

/// A reading of the policy's clock.
using Time = std::chrono::steady_clock::time_point;

enum class Level : std::uint8_t { trace, debug, info, warn, error, fatal };

/// "trace", "debug", "info", "warn", "error" or "fatal".
constexpr std::string_view to_string(Level level) noexcept {
    constexpr std::array names{"trace", "debug", "info", "warn", "error"};
    return level < Level::fatal ? names[static_cast<std::size_t>(level)] : "fatal";
}

/// One log call. Everything it points to need only live until `check` returns.
struct Record {
    std::string_view text{};
    Level level = Level::error;
    /// `key:value` pairs. Records fold only with the same set; order and repeats do not matter.
    std::span<const std::string_view> tags{};
    /// When it was logged, on the policy's clock. Unset means now.
    std::optional<Time> time{};
    /// Never suppress this record.
    bool bypass = false;
    /// Tags hashed ahead of time. They count together with `tags`.
    const TagSet* tag_set = nullptr;
    /// What the policy's normalizer and hasher give for `text`, if the host has worked that out already, as on another
    /// thread. It saves masking the text again. A wrong one folds the record with another fault.
    std::optional<std::uint64_t> fingerprint{};
    /// What a spill keeps in place of `text`, such as the line with its wrapper and its end. If empty, it keeps
    /// nothing.
    std::optional<std::string_view> original{};
};

}  // namespace stormfold::inline STORMFOLD_ABI
