#pragma once

#include <stormfold/detail/stream/header.hpp>
#include <stormfold/stream/level.hpp>

namespace stormfold::inline STORMFOLD_ABI {

STORMFOLD_DETAIL_ENTRY std::optional<Level> read_level(std::string_view text) noexcept {
    return detail::stream::read_opening(text).level;
}

STORMFOLD_DETAIL_ENTRY std::optional<Level> parse_level(std::string_view word) noexcept {
    return detail::skip<detail::is_letter>(word) == word.size() ? detail::stream::level_named(word) : std::nullopt;
}

}  // namespace stormfold::inline STORMFOLD_ABI
