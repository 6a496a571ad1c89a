#pragma once

// Looking through a JSON record's members, without building it.

#include <stormfold/detail/text/json.hpp>

#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline constexpr ByteSet is_in_json_number{"0123456789+-.eE"};
inline constexpr ByteSet is_json_space{" \t\r\n"};

struct JsonMember {
    Text key{};
    /// A string's content as written, or a number. Empty for anything else.
    Text value{};
    /// The key of the record's own member that this one lies in: `log` for the `level` of `{"log":{"level":"warn"}}`.
    Text outer_key{};
    /// How many objects enclose it: 1 for a member of the record itself.
    std::size_t depth = 0;
};

/// Calls `visit` with each member, at any depth, of the object that `text` starts with, until it returns true.
/// Text that is cut short or malformed gives the members before the damage.
void for_each_json_member(Text text, const auto& visit) {
    JsonMember member;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '{') ++member.depth;
        if (text[i] == '}' && --member.depth == 0) return;
        if (text[i] != '"') continue;
        const std::size_t key = i + 1;
        i = json_string_end(text, key);
        if (i == npos) return;
        const std::size_t colon = skip<is_json_space>(text, i + 1);
        if (at(text, colon) != ':') continue;
        member.key = drop(take(text, i), key);
        if (member.depth == 1) member.outer_key = member.key;
        const std::size_t value = skip<is_json_space>(text, colon + 1);
        if (at(text, value) == '"') {
            i = json_string_end(text, value + 1);
            if (i == npos) return;
            member.value = drop(take(text, i), value + 1);
        } else {
            member.value = drop(take(text, skip<is_in_json_number>(text, value)), value);
        }
        if (visit(member)) return;
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
