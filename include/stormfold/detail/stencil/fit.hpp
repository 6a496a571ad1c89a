#pragma once

#include <stormfold/detail/stencil/stencil.hpp>
#include <stormfold/detail/stencil/store.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// A stencil that a record fits, and how the record lies against it.
struct Fit {
    const Stencil* stencil = nullptr;  ///< Null if the record fits none.
    const Alignment* alignment = nullptr;
    Id id = 0;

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
        const std::span<const Opening> openings = stencil->openings();
        return begin.run == end.run && std::none_of(openings.begin(), openings.end(), [&](const Opening& opening) {
                   return opening.begin < runs[end.run].begin + end.offset &&
                          opening.end > runs[begin.run].begin + begin.offset;
               });
    }

    /// Whether every place of another length between two anchors holds only digits.
    [[nodiscard]] bool has_only_digits_open(Anchor begin, Anchor end) const noexcept {
        const std::span<const Run> runs = stencil->runs().subspan(begin.run, end.run - begin.run);
        return std::all_of(runs.begin(), runs.end(), [](const Run& run) { return most_digits(run.then) != 0; });
    }

    /// Whether `test(text)` holds for what the record has in every `Form::name`.
    template <class Test>
    [[nodiscard]] bool all_names(std::string_view record, const Test& test) const {
        const std::span<const Run> runs = stencil->runs();
        for (std::size_t run = 0; run + 1 < runs.size(); ++run) {
            const std::size_t begin = alignment->runs[run] + runs[run].size;
            if (runs[run].then == Form::name && !test(record.substr(begin, alignment->runs[run + 1] - begin)))
                return false;
        }
        return true;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
