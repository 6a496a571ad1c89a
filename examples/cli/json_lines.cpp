#include "json_lines.hpp"

#include <nlohmann/json.hpp>

namespace cli {

std::string to_json_line(const std::vector<Field>& fields) {
    auto object = nlohmann::ordered_json::object();
    for (const Field& field : fields) {
        std::visit([&](const auto& value) { object[std::string(field.name)] = value; }, field.value);
    }
    return object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace cli
