#pragma once

#include <string>
#include <string_view>

namespace cli {

/// What a logger has put in front of the message of a plain line.
struct Header {
    std::string text{};  ///< Ready for another message to follow. Empty if the line shows no time and no level.
    bool has_time = false;
    bool is_syslog_packet = false;  ///< It is BSD syslog as sent, which may not be longer than 1,024 bytes.
};

Header header_of(std::string_view line);

}  // namespace cli
