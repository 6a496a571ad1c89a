#pragma once

#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/mask/masker.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The masker with a kernel that the caller chooses, and that the CPU must support.
inline Masker on_kernel(Masker masker, const Kernel& kernel, bool uses_stencils = true) noexcept {
    auto& machine = const_cast<Machine&>(machine_of(masker));
    machine.kernel = &kernel;
    machine.uses_stencils = uses_stencils;
    return masker;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
