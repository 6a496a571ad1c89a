#pragma once

#include <stormfold/stream/members.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// The members that all of some JSON or logfmt records have had alike, each as it was written: `"env":"prod"`.
class SteadyMembers {
public:
    SteadyMembers() = default;

    explicit SteadyMembers(const std::vector<stormfold::RecordMember>& members) {
        for (const stormfold::RecordMember& member : members) {
            if (const std::string_view text = written(member); text.size() <= longest) members_.emplace_back(text);
        }
    }

    /// Forgets those that another record lacks, and adds its others to `found`.
    void narrow(std::string_view record, std::vector<std::string_view>& found) {
        std::erase_if(members_, [&](const std::string& member) {
            const std::size_t at = find(record, member);
            if (at != std::string_view::npos) found.push_back(record.substr(at, member.size()));
            return at == std::string_view::npos;
        });
    }

    [[nodiscard]] bool has(const stormfold::RecordMember& member) const {
        return std::ranges::find(members_, written(member)) != members_.end();
    }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t sum = 0;
        for (const std::string& member : members_) sum += sizeof(std::string) + member.size();
        return sum;
    }

private:
    /// A longer member is a trace or a payload, and no label.
    static constexpr std::size_t longest = 256;

    static std::string_view written(const stormfold::RecordMember& member) {
        return {std::to_address(member.key.begin()), std::to_address(member.value.end())};
    }

    /// `try=1` is in neither `try=12` nor `retry=1`.
    static std::size_t find(std::string_view record, std::string_view member) {
        const auto is_edge = [&](std::size_t at, std::string_view edges) {
            return at >= record.size() || edges.find(record[at]) != std::string_view::npos;
        };
        std::size_t at = record.find(member);
        while (at != std::string_view::npos && !(is_edge(at - 1, "\" \t") && is_edge(at + member.size(), ",} \t\r\n")))
            at = record.find(member, at + 1);
        return at;
    }

    std::vector<std::string> members_;
};

}  // namespace cli
