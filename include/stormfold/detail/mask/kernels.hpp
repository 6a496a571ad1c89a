#pragma once

#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/cpu.hpp>

#if defined(__x86_64__) && defined(__GNUC__)
#include <stormfold/detail/mask/kernel_avx2.hpp>
#include <stormfold/detail/mask/kernel_avx512.hpp>
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
#include <stormfold/detail/mask/kernel_neon.hpp>
#endif

#include <array>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// One way to run the masking rules. All of them write the same bytes.
struct Kernel {
    std::string_view name;
    bool (*supported)() noexcept;
    void (*normalize)(Text, const Rules&, Output&);
};

/// Those of this build, fastest first.
inline constexpr std::array kernels{
#if defined(__x86_64__) && defined(__GNUC__)
    Kernel{"avx512", cpu::has_avx512_vbmi2, Avx512Block::call<Batch<Avx512Block>::normalize>},
    Kernel{"avx2", cpu::has_avx2, Avx2Block::call<Batch<Avx2Block>::normalize>},
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
    Kernel{"neon", cpu::always, NeonBlock::call<Batch<NeonBlock>::normalize>},
#endif
    Kernel{"scalar", cpu::always, normalize_scalar},
};

inline const Kernel& active_kernel() noexcept {
    static const Kernel& kernel = cpu::choose_kernel(kernels, cpu::requested_kernel());
    return kernel;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
