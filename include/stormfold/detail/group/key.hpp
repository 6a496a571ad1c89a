#pragma once

#include <stormfold/detail/mix.hpp>

#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Names a bucket. The low bit tells the two kinds apart, and 0 names none.
using Key = std::uint64_t;

/// The key of one fingerprint. `context` stands for the level and the tags.
constexpr Key record_key(std::uint64_t fingerprint, std::uint64_t context) noexcept {
    return mix(context, fingerprint) | 1U;
}

/// The key of something that many fingerprints share: a trace's identity, or a line's learned pattern.
constexpr Key alias_key(std::uint64_t shared, std::uint64_t context) noexcept {
    return (mix(context, shared) & ~Key{1}) | 2U;
}

constexpr bool is_alias(Key key) noexcept { return (key & 1U) == 0; }

}  // namespace stormfold::inline STORMFOLD_ABI::detail
