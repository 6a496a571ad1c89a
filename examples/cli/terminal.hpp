#pragma once

#include <stormfold/text.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

using stormfold::printable;

/// How many columns printable text takes. A Chinese character takes two, and a combining accent none.
std::size_t columns_of(std::string_view text);

/// Printable text cut to at most `columns`, with an ellipsis if any is left out.
std::string shorten(std::string_view text, std::size_t columns);

/// What standard output can show.
struct Terminal {
    /// From `COLUMNS`, or else the terminal. Nothing for a pipe or a file, whose lines may be of any length.
    std::optional<std::size_t> columns;
    /// It is a terminal, not a dumb one, and `NO_COLOR` is unset or empty.
    bool has_colour = false;

    static Terminal of_standard_output();
};

}  // namespace cli
