#pragma once

#include <stormfold/version.hpp>

#include <functional>
#include <span>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Chooses groups by their tags, and chooses all if it is empty. It runs under the table's lock, and must not throw.
using TagFilter = std::function<bool(std::span<const std::string>)>;

}  // namespace stormfold::inline STORMFOLD_ABI::detail
