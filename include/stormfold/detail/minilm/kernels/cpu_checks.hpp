#pragma once

// The checks of the CPU that only the model's kernels need.

#include <stormfold/detail/platform/cpu.hpp>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace stormfold::inline STORMFOLD_ABI::detail::cpu {

#if defined(__x86_64__) && defined(__GNUC__)

inline bool has_avx2_fma() noexcept { return has_avx2() && has_all(CpuidLeaf{1, 0}.ecx, bit_FMA); }

/// The 256-bit dot product of bytes, from Alder Lake and Zen 5 on.
inline bool has_avx_vnni() noexcept {
    constexpr unsigned avx_vnni = 1U << 4U;
    return has_avx2_fma() && has_all(CpuidLeaf{7, 1}.eax, avx_vnni);
}

/// AVX-512 with the dot product of bytes, from Cascade Lake and Zen 4 on.
inline bool has_avx512_vnni() noexcept { return has_avx512() && has_all(CpuidLeaf{7, 0}.ecx, bit_AVX512VNNI); }

#elif defined(__aarch64__)

inline bool has_neon_dot_product() noexcept {
#if defined(__linux__)
    constexpr unsigned long hwcap_asimddp = 1UL << 20U;
    return (getauxval(AT_HWCAP) & hwcap_asimddp) != 0;
#elif defined(__APPLE__) && defined(__ARM_FEATURE_DOTPROD)
    return true;
#else
    return false;
#endif
}

#endif

}  // namespace stormfold::inline STORMFOLD_ABI::detail::cpu
