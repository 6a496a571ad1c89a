#pragma once

#include <stormfold/detail/stencil/stencil.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// A stencil that a record fits, and how the record lies against it.
struct Fit {
    Stencil* stencil = nullptr;  ///< Null if the record fits none.
    const Alignment* alignment = nullptr;

    /// Nothing for a position in the record that is inside a place of another length.
    [[nodiscard]] std::optional<Anchor> anchor(std::size_t at) const noexcept {
        const std::span<const Run> runs = stencil->runs();
        Offset run = 0;
        while (run + 1U < runs.size() && at >= alignment->runs[run + 1U]) ++run;
        const auto offset = static_cast<Offset>(at - alignment->runs[run]);
        return offset <= runs[run].size ? std::optional(Anchor{run, offset}) : std::nullopt;
    }

    /// Whether all records that fit have the same bytes between two anchors.
    [[nodiscard]] bool is_literal(Anchor begin, Anchor end) const noexcept {
        const std::span<const Run> runs = stencil->runs();
        return classes_in(stencil->classes(),
                          {runs[begin.run].begin + begin.offset, runs[end.run].begin + end.offset}) == 0;
    }

    /// What the record has in the place of another length after a run.
    [[nodiscard]] std::string_view place(std::string_view record, std::size_t run) const noexcept {
        const std::size_t begin = alignment->runs[run] + stencil->runs()[run].size;
        return {record.data() + begin, alignment->runs[run + 1] - begin};
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
