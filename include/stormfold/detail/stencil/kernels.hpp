#pragma once

#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/compare.hpp>

#include <string_view>
#include <type_traits>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// One way to compare. It has the name of the masking kernel that it goes with.
struct Kernel {
    std::string_view name;
    bool (*supported)() noexcept;
    Mismatch (*compare)(const Stencil&, std::string_view record, const mask::Rules&, Alignment&);

    /// A record that is narrower than a vector takes the next kernel.
    template <class Vector, class Narrower = typename Vector::Narrower>
    [[STORMFOLD_ALWAYS_INLINE]] static Mismatch run(const Stencil& stencil, std::string_view record,
                                                    const mask::Rules& rules, Alignment& alignment) noexcept {
        if (record.size() >= Vector::width) return Comparison<Vector>{stencil, record}.run(rules, alignment);
        decltype(compare) next = compare_portable;
        if constexpr (!std::is_void_v<Narrower>) next = Narrower::template call<Kernel>;
        return next(stencil, record, rules, alignment);
    }
};

inline constexpr auto kernels = mask::kernels_of<Kernel, compare_portable>;

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
