#pragma once

// How `Masker` reaches the rules and the kernels without including them. machine_entries.hpp has the definitions.

#include <stormfold/detail/mask/output.hpp>
#include <stormfold/detail/platform/linkage.hpp>
#include <stormfold/mask/rules.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

class Rules;
struct Kernel;

/// A set of rules, and the kernel that runs them.
struct Machine {
    /// The built-in rules on the active kernel.
    STORMFOLD_DETAIL_ENTRY Machine() noexcept;
    /// `user` must be valid.
    STORMFOLD_DETAIL_ENTRY explicit Machine(MaskRules user);

    STORMFOLD_DETAIL_ENTRY void normalize(std::string_view text, Output& out) const;
    STORMFOLD_DETAIL_ENTRY void display(std::string_view text, std::string& out) const;
    [[nodiscard]] STORMFOLD_DETAIL_ENTRY const Rules& rules() const noexcept;

    std::shared_ptr<const MaskRules> user_entries;  ///< What `with_user_rules` refers to.
    std::shared_ptr<const Rules> with_user_rules;   ///< Null for the built-in rules alone.
    const Kernel* kernel;
    bool uses_stencils;  ///< False if STORMFOLD_STENCILS is 0, which is for comparing verdicts with and without them.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
