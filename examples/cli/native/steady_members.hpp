#pragma once

#include <stormfold/stream/members.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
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
            if (const std::string_view text = written(member); text.size() <= longest) members_.emplace(text);
        }
    }

    /// Forgets those that another record lacks, and adds its others to `found`.
    void narrow(const std::vector<stormfold::RecordMember>& others, std::vector<std::string_view>& found) {
        Members kept;
        for (const stormfold::RecordMember& other : others) {
            const auto own = members_.find(written(other));
            if (own == members_.end()) continue;
            kept.insert(members_.extract(own));
            found.push_back(written(other));
        }
        members_.swap(kept);
    }

    [[nodiscard]] bool empty() const { return members_.empty(); }
    [[nodiscard]] bool has(const stormfold::RecordMember& member) const { return members_.contains(written(member)); }

    [[nodiscard]] std::size_t bytes() const {
        std::size_t sum = 0;
        for (const std::string& member : members_) sum += 2 * sizeof(std::string) + member.size();
        return sum;
    }

private:
    using Members = std::set<std::string, std::less<>>;

    /// A longer member is a trace or a payload, and no label.
    static constexpr std::size_t longest = 256;

    static std::string_view written(const stormfold::RecordMember& member) {
        return {std::to_address(member.key.begin()), std::to_address(member.value.end())};
    }

    Members members_;
};

}  // namespace cli
