#pragma once

// What the CPU can run, and the choice of a kernel from that. Each check covers every extension that the kernels behind
// it are compiled for, since a virtual machine can hide any one of them.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/version.hpp>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>
#endif

namespace stormfold::inline STORMFOLD_ABI::detail::cpu {

/// The check of a kernel that every CPU of its architecture runs.
constexpr bool always() noexcept { return true; }

#if defined(__x86_64__) && defined(__GNUC__)

/// A leaf that the CPU lacks reads as zeros. `__builtin_cpu_supports` needs a runtime library that zig does not have.
struct CpuidLeaf {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;

    CpuidLeaf(unsigned leaf, unsigned subleaf) noexcept { __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx); }
};

constexpr bool has_all(unsigned bits, unsigned wanted) noexcept { return (bits & wanted) == wanted; }

/// Whether the system saves these sets of registers, as bits of XCR0, when it switches threads.
inline bool system_saves(unsigned registers) noexcept {
    if (!has_all(CpuidLeaf{1, 0}.ecx, bit_OSXSAVE)) return false;
    unsigned saved = 0;
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    return has_all(saved, registers);
}

/// AVX2 and the bit instructions that came with it, in Haswell and Zen. A CPU without LZCNT would not fault on it, but
/// run it as BSR and give another answer.
inline bool has_avx2() noexcept {
    constexpr unsigned xmm_and_ymm = 0x06;
    constexpr unsigned lzcnt = 1U << 5U;
    return system_saves(xmm_and_ymm) && has_all(CpuidLeaf{1, 0}.ecx, bit_AVX | bit_POPCNT) &&
           has_all(CpuidLeaf{7, 0}.ebx, bit_AVX2 | bit_BMI | bit_BMI2) && has_all(CpuidLeaf{0x8000'0001, 0}.ecx, lzcnt);
}

/// AVX-512 for bytes, from Skylake's servers and Zen 4 on.
inline bool has_avx512() noexcept {
    constexpr unsigned masks_and_zmm = 0xe0;
    return has_avx2() && has_all(CpuidLeaf{1, 0}.ecx, bit_FMA) && system_saves(masks_and_zmm) &&
           has_all(CpuidLeaf{7, 0}.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512VL);
}

/// AVX-512 with permutes and compression of bytes, from Ice Lake and Zen 4 on.
inline bool has_avx512_vbmi2() noexcept {
    return has_avx512() && has_all(CpuidLeaf{7, 0}.ecx, bit_AVX512VBMI | bit_AVX512VBMI2);
}

#endif

/// The kernel that STORMFOLD_KERNEL asks for, or "" if it is unset.
inline std::string_view requested_kernel() noexcept {
    const char* const name = std::getenv("STORMFOLD_KERNEL");
    return name == nullptr ? "" : name;
}

/// The kernel of this name if the CPU can run it, or else the fastest that it can. Each of `kernels` has a `name` and a
/// check `supported`. They stand fastest first, and the last runs everywhere.
template <class Kernels>
[[STORMFOLD_COLD]] const auto& choose_kernel(const Kernels& kernels, std::string_view name) noexcept {
    const auto runs = [](const auto& kernel) { return kernel.supported(); };
    const auto named = std::ranges::find(kernels, name, &Kernels::value_type::name);
    return named != kernels.end() && runs(*named) ? *named : *std::ranges::find_if(kernels, runs);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::cpu
