#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/group/key.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/detail/window/report.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A record that needs more than a count, with what stage 2 knows of it so far.
struct Arrival : Candidate {
    Key key = 0;
    std::uint64_t fingerprint = 0;
    Ticks now = 0;
    Ticks lag = 0;          ///< How far the clock is ahead of `now`, if the host gave the time.
    std::size_t bytes = 0;  ///< Of its text.
    Key alias = 0;          ///< Shared with the other variants of its fault.
    Key relative = 0;       ///< A bucket whose group it may join, if its alias has none.
    std::string difference{};
    std::optional<Label> label{};  ///< Set when it may open a group.
    bool by_words = true;          ///< False for a trace that its signature has placed.
    /// A stencil with its names open would count it unseen. It displaces no variant, so that both ways agree.
    bool has_names = false;
};

struct Outcome {
    Verdict verdict = Verdict::untracked;
    std::uint64_t group = 0;
    bool joined = false;   ///< Its alias or its relative found the group.
    bool unnamed = false;  ///< The group has more variants than it can name.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
