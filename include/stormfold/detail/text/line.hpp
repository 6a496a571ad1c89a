#pragma once

// Removing from a stream's line what is not its text: a byte order mark, colour codes.

#include <stormfold/detail/text/colour.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <array>

namespace stormfold::inline STORMFOLD_ABI::detail {

constexpr Text without_bom(Text text) noexcept {
    return at(text, 0) == '\xEF' && at(text, 1) == '\xBB' && at(text, 2) == '\xBF' ? drop(text, 3) : text;
}

/// Room for the start of a line with its colour codes removed.
using Scratch = std::array<char, 512>;

/// The line itself if it has no colour codes, or else as much of it without them as `scratch` holds.
inline Text without_colours(Text line, Scratch& scratch) noexcept {
    if (take(line, scratch.size()).find(escape_byte) == npos) return line;
    return {scratch.data(), copy_without_colours(line, scratch.data(), scratch.size())};
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
