#pragma once

#include <stormfold/version.hpp>

#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Combines two hashes. Unlike XOR it depends on their order, and equal ones do not cancel.
constexpr std::uint64_t mix(std::uint64_t first, std::uint64_t second) noexcept {
    std::uint64_t hash = (first ^ (first >> 32U)) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 29U)) + second + 0x632be59bd9b4e019U;
    hash = (hash ^ (hash >> 32U)) * 0xd6e8feb86659fd93U;
    return hash ^ (hash >> 32U);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
