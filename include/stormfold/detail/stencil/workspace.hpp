#pragma once

#include <stormfold/detail/fields/row_buffer.hpp>
#include <stormfold/detail/platform/stripe_local.hpp>
#include <stormfold/detail/stencil/cache.hpp>

#include <array>
#include <cstddef>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// All that a hit writes to, besides its counter. Each stripe has one.
struct Workspace {
    Workspace(std::size_t groups, std::size_t tallies, const mask::Rules& rules, std::string_view kernel)
        : stencils(rules, kernel), rows(groups, tallies) {}

    stencil::Cache stencils;
    fields::RowBuffer rows;
    std::array<char, mask::Output::piece_size> masked;  ///< For a normalized record that is to be hashed.
};

using Workspaces = StripeLocal<Workspace>;

}  // namespace stormfold::inline STORMFOLD_ABI::detail
