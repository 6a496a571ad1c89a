#pragma once

#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/stencil/fit.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail {

struct Suppressed {
    const Record& record;
    std::uint64_t fingerprint;
    std::uint64_t context;  ///< Its level and its tags.
    std::uint64_t group;
    Ticks time;
    const stencil::Fit* fit;  ///< Null if no stencil counted it.
    const Parts* parts;       ///< It puts `time` on the wall clock, as it does for a summary.
};

/// All that the core knows of `Spill`.
class SpillHook {
public:
    virtual ~SpillHook() = default;
    /// Part of the hit, on any thread. False if the record is lost.
    virtual bool keep(const Suppressed& suppressed) noexcept = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
