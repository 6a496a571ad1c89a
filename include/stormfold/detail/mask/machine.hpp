#pragma once

// How `Masker` reaches the scanner and the kernels without including them. machine_entries.hpp has the definitions.

#include <stormfold/detail/mask/output.hpp>
#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/platform/linkage.hpp>
#include <stormfold/mask/rules.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

struct Kernel;

/// A set of rules, and the kernel that runs them.
struct Machine {
    /// The built-in rules on the active kernel.
    STORMFOLD_DETAIL_ENTRY Machine() noexcept;
    /// `user` must be valid.
    explicit Machine(MaskRules user) : Machine() { own_rules = Rules{std::move(user)}; }

    STORMFOLD_DETAIL_ENTRY void normalize(std::string_view text, Output& out) const;
    STORMFOLD_DETAIL_ENTRY void display(std::string_view text, std::string& out) const;
    [[nodiscard]] const Rules& rules() const noexcept { return own_rules; }

    Rules own_rules;
    const Kernel* kernel;
    bool uses_stencils;  ///< False if STORMFOLD_STENCILS is 0, which is for comparing verdicts with and without them.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
