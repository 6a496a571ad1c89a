#pragma once

#include <stormfold/detail/group/parts.hpp>

namespace stormfold::test {

/// What the engine gives the trace reader under the default policy.
inline const detail::Parts& default_parts() {
    static const detail::PartsOf<DefaultPolicy> parts{{}};
    return parts;
}

}  // namespace stormfold::test
