#pragma once

// A JSON or logfmt record cut into its own members, without building it. Nothing is validated or unescaped.

#include <stormfold/detail/stream/level_names.hpp>
#include <stormfold/detail/text/json_fields.hpp>
#include <stormfold/detail/time/find.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// A key and its value, both as they were written. The views point into the record.
struct RecordMember {
    std::string_view key;    ///< Without quotes.
    std::string_view value;  ///< With its quotes or brackets; `take_quoted` reads a string.

    /// Whether loggers use this key for the record's time, as `ts` or `@timestamp`.
    [[nodiscard]] bool is_time() const noexcept { return detail::timestamps::is_time_key(key); }
    /// Whether they use it for its level, as `lvl` or `severity`.
    [[nodiscard]] bool is_level() const noexcept { return detail::stream::is_level_key(key); }
};

/// The members of the object that `text` starts with, up to any damage. None if it starts with no object.
[[nodiscard]] inline std::vector<RecordMember> json_members(std::string_view text) {
    std::vector<RecordMember> members;
    detail::for_each_json_field(text,
                                [&](std::string_view key, std::string_view value) { members.push_back({key, value}); });
    return members;
}

/// The pairs of a line that has at least two `key=value` and nothing else. None for any other line.
[[nodiscard]] inline std::vector<RecordMember> logfmt_members(std::string_view line) {
    std::vector<RecordMember> members;
    for (std::size_t key = 0; key < line.size();) {
        const std::size_t equals = line.find_first_of("=\" \t", key);
        if (equals == key || detail::at(line, equals) != '=') return {};
        const std::size_t value = equals + 1;
        const std::size_t quote = detail::at(line, value) == '"' ? detail::json_string_end(line, value + 1) : value;
        if (quote == std::string_view::npos) return {};
        const std::size_t end = detail::skip<detail::is_visible>(line, quote);
        members.push_back({line.substr(key, equals - key), line.substr(value, end - value)});
        key = detail::skip<detail::is_blank>(line, end);
    }
    if (members.size() < 2) members.clear();
    return members;
}

}  // namespace stormfold::inline STORMFOLD_ABI
