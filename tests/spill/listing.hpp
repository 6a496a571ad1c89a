#pragma once

#include <stormfold/spill.hpp>

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

namespace spill_test {

/// All that a spill says of its records, in the form of fixtures/spill-1/records.txt.
inline std::string listing_of(const std::filesystem::path& path) {
    std::string out;
    const auto reader = stormfold::SpillReader::open(path);
    while (const stormfold::SpilledRecord* record = reader->next()) {
        out += std::to_string(record->time.time_since_epoch() / std::chrono::microseconds(1));
        out.append(" ").append(to_string(record->level)).append(" ").append(std::to_string(record->group));
        for (const std::string_view tag : record->tags) out.append(" [").append(tag).append("]");
        out.append(record->is_original ? " original " : " text ").append(record->text).append("\n");
    }
    for (const std::string& skipped : reader->skipped()) out += skipped;
    return out;
}

}  // namespace spill_test
