#pragma once

#include <string>
#include <string_view>

#include "steady_header.hpp"

namespace cli {

/// What a logger has put in front of the message of a plain line.
struct Header {
    std::string text{};  ///< Ready for another message to follow. Empty if the line shows no time and no level.
    bool has_time = false;
    bool is_syslog_packet = false;  ///< It is BSD syslog as sent, which may not be longer than 1,024 bytes.
};

Header header_of(std::string_view line);

/// The header with `-` for each part that is true of its own record only: all but the time, the zone, the level and
/// the `steady` parts. `steady` is null if none is known.
std::string shared_header(std::string header, const SteadyHeader* steady);

}  // namespace cli
