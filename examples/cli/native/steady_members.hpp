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
            if (const std::string_view text = written(member); text.size() <= longest)
                members_.push_back({std::string(text)});
        }
    }

    /// Forgets those that another record lacks. That is a search for each, which costs less than parsing the record.
    void narrow(std::string_view record) {
        std::size_t from = 0;
        bool has_lost = false;
        for (Member& member : members_) {
            // One that follows a long trace is mostly as far from the end as it was last time.
            const std::size_t guess = record.size() - std::min(member.from_end, record.size());
            if (record.substr(guess).starts_with(member.text)) from = guess;
            bool is_there = find(record, member.text, from);
            if (!is_there) {
                from = 0;
                is_there = find(record, member.text, from);
            }
            if (!is_there) {
                member.text.clear();
                has_lost = true;
                from = 0;
            }
            member.from_end = record.size() - from + member.text.size();
        }
        if (has_lost) std::erase_if(members_, [](const Member& member) { return member.text.empty(); });
    }

    [[nodiscard]] bool has(const stormfold::RecordMember& member) const {
        return std::ranges::find(members_, written(member), &Member::text) != members_.end();
    }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t sum = 0;
        for (const Member& member : members_) sum += sizeof member + member.text.size();
        return sum;
    }

private:
    struct Member {
        std::string text;
        std::size_t from_end = 0;  ///< Where it started in the last record.
    };

    /// A longer member is a trace or a payload, and no label.
    static constexpr std::size_t longest = 256;

    static std::string_view written(const stormfold::RecordMember& member) {
        return {std::to_address(member.key.begin()), std::to_address(member.value.end())};
    }

    /// Moves `from` past the member. `try=1` is in neither `try=12` nor `retry=1`.
    static bool find(std::string_view record, std::string_view member, std::size_t& from) {
        const auto is_edge = [&](std::size_t at, std::string_view edges) {
            return at >= record.size() || edges.find(record[at]) != std::string_view::npos;
        };
        for (; (from = record.find(member, from)) != std::string_view::npos; ++from) {
            if (!is_edge(from - 1, "\" \t") || !is_edge(from + member.size(), ",} \t\r\n")) continue;
            from += member.size();
            return true;
        }
        return false;
    }

    std::vector<Member> members_;
};

}  // namespace cli
