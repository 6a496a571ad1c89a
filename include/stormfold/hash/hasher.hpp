#pragma once

#include <stormfold/version.hpp>

#include <concepts>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// Turns normalized text into a fingerprint. It is called from many threads at once and must not throw. Every bit of
/// the result should depend on every byte, since two records with one fingerprint are taken for one fault.
template <class H>
concept Hasher = requires(const H& hasher, std::string_view text) {
    { hasher(text) } -> std::same_as<std::uint64_t>;
};

}  // namespace stormfold::inline STORMFOLD_ABI
