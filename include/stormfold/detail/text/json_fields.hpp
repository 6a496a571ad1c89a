#pragma once

// A JSON record's own members, each with its whole value as it was written.

#include <stormfold/detail/text/json_members.hpp>

#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The index after the value of a member, which starts at `i`. `npos` if the text ends first.
inline std::size_t json_value_end(Text text, std::size_t i) noexcept {
    for (std::size_t depth = 0; i < text.size(); ++i) {
        if (depth == 0 && (is_one_of(text[i], ",}") || is_json_space(text[i]))) return i;
        if (text[i] == '"') i = json_string_end(text, i + 1);
        if (i == npos) break;
        if (is_one_of(text[i], "{[")) ++depth;
        if (is_one_of(text[i], "}]")) --depth;
    }
    return npos;
}

/// Calls `visit(key, value)` with each member of the object that `text` starts with, up to any damage. The value has
/// its quotes or brackets.
void for_each_json_field(Text text, const auto& visit) {
    for (std::size_t i = 0; at(text, i) == (i == 0 ? '{' : ',');) {
        const std::size_t key = skip<is_json_space>(text, i + 1) + 1;
        const std::size_t key_end = at(text, key - 1) == '"' ? json_string_end(text, key) : npos;
        if (key_end == npos) return;
        const std::size_t colon = skip<is_json_space>(text, key_end + 1);
        if (at(text, colon) != ':') return;
        const std::size_t value = skip<is_json_space>(text, colon + 1);
        const std::size_t end = json_value_end(text, value);
        if (end == npos) return;
        visit(drop(take(text, key_end), key), drop(take(text, end), value));
        i = skip<is_json_space>(text, end);
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
