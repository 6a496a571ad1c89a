#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// The next part of a plain line's header at or after `from`, which it moves past the part. Empty at the line's end.
/// Spaces, brackets, colours and the separators of columns stand between parts. `09:00:07,120` is one part.
inline std::string_view next_part(std::string_view line, std::size_t& from) {
    const auto separates = [&](std::size_t at) {
        const char c = line[at];
        if (c == ',') return at < 3 || line[at - 3] != ':' || line.find_first_not_of("0123456789", at + 1) != at + 4;
        return c == ' ' || c == '\t' || c == '\x1b' || c == ';' || c == '|' || c == '"' || c == '[' || c == ']' ||
               c == '(' || c == ')' || c == '<' || c == '>';
    };
    for (; from < line.size() && separates(from); ++from) {
        if (line[from] == '\x1b') from = std::min(line.find('m', from), line.size() - 1);
    }
    const std::size_t begin = from;
    while (from < line.size() && !separates(from)) ++from;
    return line.substr(begin, from - begin);
}

/// The parts that the headers of some plain records have all had alike, such as a logger's name.
class SteadyHeader {
public:
    SteadyHeader() = default;

    /// Without `keeps_values` it leaves out the parts with digits, as a sample does.
    SteadyHeader(std::string_view header, bool keeps_values) {
        for (std::size_t from = 0; from < header.size();) {
            const std::string_view part = next_part(header, from);
            parts_.emplace_back(keeps_values || part.find_first_of("0123456789") == std::string_view::npos ? part : "");
        }
    }

    /// Forgets the parts that another record does not have in the same position, and adds its others to `found`.
    void narrow(std::string_view record, std::vector<std::string_view>& found) {
        std::size_t from = 0;
        for (std::string& part : parts_) {
            const std::string_view own = next_part(record, from);
            if (own != part) part.clear();
            if (!part.empty()) found.push_back(own);
        }
        while (!parts_.empty() && parts_.back().empty()) parts_.pop_back();
    }

    [[nodiscard]] bool has(std::string_view part) const { return std::ranges::find(parts_, part) != parts_.end(); }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t sum = 0;
        for (const std::string& part : parts_) sum += sizeof(std::string) + part.size();
        return sum;
    }

private:
    std::vector<std::string> parts_;  // One that has varied is empty.
};

}  // namespace cli
