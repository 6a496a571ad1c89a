#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

/// What one build of the library made of a fixed storm.
struct Folded {
    int major_version = 0;
    std::vector<std::size_t> layout;
    std::vector<std::uint64_t> hashes;  ///< The fingerprint and the group of each record.
    std::uint64_t passed = 0;
    std::uint64_t suppressed = 0;
};

inline constexpr std::uint64_t faults = 3;
inline constexpr std::uint64_t rounds = 50;

Folded fold_plain();
Folded fold_native();
Folded fold_next_release();
Folded fold_no_exceptions();
