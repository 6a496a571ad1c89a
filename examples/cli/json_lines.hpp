#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cli {

/// A named value of one output row.
struct Field {
    std::string_view name;
    std::variant<std::string, std::uint64_t, double> value;
};

/// One JSON object with no line end, its members in the given order. Bytes that are not UTF-8 become U+FFFD.
std::string to_json_line(const std::vector<Field>& fields);

}  // namespace cli
