#include "header.hpp"

#include <stormfold/stream/level.hpp>
#include <stormfold/stream/time.hpp>
#include <stormfold/text.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

namespace cli {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t longest_header = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The level, the time and the zone that the library reads in a line.
auto facts_of(std::string_view line) {
    stormfold::TimeReader reader;
    const stormfold::EventTime time = reader.read({.bytes = line, .text = line});
    return std::tuple(stormfold::read_level(line), time.is_known() ? std::optional(time.value) : std::nullopt,
                      std::string(reader.unclear_zone()));
}

/// Where the field that goes on at `from` ends, with the spaces after it.
std::size_t next_cut(std::string_view line, std::size_t from) {
    constexpr std::string_view ends = " \t:,;]>|";
    std::size_t end = line.find_first_of(ends, from);
    while (end < line.size() - 1 && (line[end] == ':' || line[end] == ',') && is_digit(line[end + 1]))
        end = line.find_first_of(ends, end + 1);
    return end == npos ? npos : line.find_first_not_of(" \t:]|", end + 1);
}

/// `Mar  1 09:00:00 `
bool starts_with_bsd_time(std::string_view line) {
    return line.size() > 15 && !is_digit(line[0]) && line[3] == ' ' && line[6] == ' ' && line[9] == ':' &&
           line[12] == ':';
}

/// The fields that stand between the time or the level and the message, and that a parser of the log would miss: a
/// zone, the rest of a bracket as in glog's `4711 shop.cc:12] `, or syslog's `host program[7]: `.
std::size_t size_of_rest(std::string_view rest, bool is_syslog) {
    for (const std::string_view zone : {"UTC ", "GMT ", "AM "}) {
        if (rest.starts_with(zone)) return zone.size() + size_of_rest(rest.substr(zone.size()), is_syslog);
    }
    const std::size_t end = is_syslog ? rest.find(": ") : rest.find_first_of("[]");
    if (end == npos || rest[end] == '[' || std::ranges::count(rest.substr(0, end), ' ') > (is_syslog ? 2 : 4)) return 0;
    return std::min(rest.find_first_not_of(' ', end + 1), rest.size());
}

/// `+0000` or `-08:00`
bool is_zone_offset(std::string_view part) {
    return (part.starts_with('+') || part.starts_with('-')) && part.size() == (part.find(':') == 3 ? 6 : 5) &&
           part.find_first_not_of("0123456789:", 1) == npos;
}

}  // namespace

Header header_of(std::string_view line) {
    const auto facts = facts_of(line);
    const bool has_time = std::get<1>(facts).has_value();
    if (!has_time && !std::get<0>(facts)) return {};
    // The header is the shortest start of the line that would give any other message the same facts.
    std::size_t size = next_cut(line, 0);
    while (size <= longest_header && facts_of(std::string(line.substr(0, size)) + 'x') != facts)
        size = next_cut(line, size);
    if (size > longest_header) return {};

    const std::size_t priority = line.starts_with('<') && is_digit(line[1]) ? line.find('>') + 1 : 0;
    const bool is_bsd = starts_with_bsd_time(line.substr(priority));
    const bool is_syslog = (is_bsd || (priority != 0 && has_time)) && !line.substr(0, size).ends_with(": ");
    size += size_of_rest(line.substr(size, longest_header), is_syslog);

    Header header{std::string(line.substr(0, size)), has_time, is_bsd && priority != 0};
    std::string plain = header.text;
    std::erase_if(plain, [](char c) { return c == '\t' || c == '\x1b'; });
    if (stormfold::printable(plain) != plain) return {};
    if (header.text.find('\x1b') != npos) header.text += "\x1b[0m";
    return header;
}

std::string shared_header(std::string header, const SteadyHeader* steady) {
    const auto facts = facts_of(header + 'x');
    for (std::size_t from = 0; from < header.size();) {
        const std::string part(next_part(header, from));
        // The redactor has written `<SECRET>`.
        if (part.empty() || part == "SECRET" || is_zone_offset(part) || (steady != nullptr && steady->has(part)))
            continue;
        const std::size_t begin = from - part.size();
        const std::string blank = part.ends_with(':') ? "-:" : "-";
        std::string without = std::string(header).replace(begin, part.size(), blank);
        if (facts_of(without + 'x') != facts) continue;
        header = std::move(without);
        from = begin + blank.size();
    }
    return header;
}

}  // namespace cli
