#pragma once

// A JSON or logfmt record cut into its own fields, each as it was written.

#include <stormfold/detail/text/json_fields.hpp>

#include <cstddef>
#include <string_view>
#include <vector>

namespace cli {

struct RawField {
    std::string_view key;
    std::string_view value;  ///< With its quotes or brackets.
};

/// The members of the object that `text` starts with, up to any damage. None if it starts with no object.
inline std::vector<RawField> json_fields(std::string_view text) {
    std::vector<RawField> fields;
    stormfold::detail::for_each_json_field(
        text, [&](std::string_view key, std::string_view value) { fields.push_back({key, value}); });
    return fields;
}

/// The pairs of a line that has at least two `key=value` and nothing else. None for any other line.
inline std::vector<RawField> logfmt_fields(std::string_view line) {
    using namespace stormfold::detail;
    std::vector<RawField> fields;
    for (std::size_t key = 0; key < line.size();) {
        const std::size_t equals = line.find_first_of("=\" \t", key);
        if (equals == key || at(line, equals) != '=') return {};
        const std::size_t value = equals + 1;
        const std::size_t quote = at(line, value) == '"' ? json_string_end(line, value + 1) : value;
        if (quote == npos) return {};
        const std::size_t end = skip<is_visible>(line, quote);
        fields.push_back({line.substr(key, equals - key), line.substr(value, end - value)});
        key = skip<is_blank>(line, end);
    }
    if (fields.size() < 2) fields.clear();
    return fields;
}

}  // namespace cli
