#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// Some parts of a record, each with the bytes on either side, and joined where only punctuation lies between.
///
/// A record that has them all, in order, has every part whole. A storm's records mostly have them in the same places,
/// so that is known after a comparison or two, with no parsing.
class Stretches {
public:
    /// No record has these.
    Stretches() = default;

    /// The `parts` are views of `record`.
    Stretches(std::string_view record, std::vector<std::string_view> parts) : is_set_(true) {
        std::ranges::sort(parts, {}, [](std::string_view part) { return part.data(); });
        std::size_t end = 0;
        for (const std::string_view part : parts) {
            const auto at = static_cast<std::size_t>(part.data() - record.data());
            const std::size_t begin = at == 0 ? 0 : at - 1;
            const std::string_view gap = record.substr(end, begin - std::min(begin, end));
            if (all_.empty() || std::ranges::any_of(gap, [](unsigned char c) { return std::isalnum(c) != 0; }))
                all_.push_back({.at = begin, .is_first = at == 0});
            end = std::max(end, std::min(at + part.size() + 1, record.size()));
            Stretch& last = all_.back();
            last.text = record.substr(last.at, end - last.at);
            last.from_end = record.size() - last.at;
            last.is_last = at + part.size() == record.size();
        }
    }

    [[nodiscard]] bool are_in(std::string_view record) const {
        std::size_t end = 0;
        std::size_t shift = 0;  // It wraps round if the record is shorter so far.
        return is_set_ && std::ranges::all_of(all_, [&](const Stretch& stretch) {
                   const std::size_t at = stretch.find(record, end, shift);
                   end = at + stretch.text.size();
                   shift = at - stretch.at;
                   return at != std::string_view::npos;
               });
    }

private:
    struct Stretch {
        std::string text{};
        std::size_t at = 0;
        std::size_t from_end = 0;  ///< One that follows a long trace keeps this, if not `at`.
        bool is_first = false;     ///< No byte before it shows where its first part starts.
        bool is_last = false;

        [[nodiscard]] std::size_t find(std::string_view record, std::size_t from, std::size_t shift) const {
            const auto is_at = [&](std::size_t place) {
                return place >= from && place < record.size() && record.substr(place).starts_with(text) &&
                       (!is_first || place == 0) && (!is_last || place + text.size() == record.size());
            };
            if (is_at(at + shift)) return at + shift;
            if (is_at(record.size() - from_end)) return record.size() - from_end;
            return is_first || is_last ? std::string_view::npos : record.find(text, from);
        }
    };

    std::vector<Stretch> all_;
    bool is_set_ = false;
};

}  // namespace cli
