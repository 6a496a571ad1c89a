#pragma once

#include <stormfold/mask/token.hpp>
#include <stormfold/mask/vocabulary.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// Additions to the built-in masking rules. Entries match whole words, in any ASCII case.
struct MaskRules {
    /// Words after which a number is kept: with "shard", `shard 7` and `shard=8` are different faults.
    std::vector<std::string> keep_after{};
    /// Fields whose value is masked whatever it holds: with "user", `user=ann` and `user=bob` are one fault.
    std::vector<std::string> mask_fields{};
};

namespace detail::mask {

inline constexpr std::size_t max_rule_size = 64;

/// What may stand between a word and its number, as in `"status": 503`, `SQLSTATE[23505]` and `errno -> -2`.
inline constexpr ByteSet is_link{" \t=:\"'`\\([{<>#-"};

/// What is wrong with an entry of MaskRules, or null.
constexpr const char* entry_fault(std::string_view entry) noexcept {
    if (entry.empty()) return "is empty";
    if (entry.size() > max_rule_size) return "is longer than 64 bytes";
    for (const char c : entry) {
        if (static_cast<unsigned char>(c) < ' ') return "holds a control character";
    }
    if (is_link(entry.back()) || entry.front() == ' ') return "must be the name alone, without the separator or spaces";
    return nullptr;
}

/// MaskRules as the scanner and the kernels use them. Entries that `validate` would refuse match nothing.
class Rules {
public:
    Rules() = default;

    explicit Rules(MaskRules user) noexcept : user_(std::move(user)) {
        for (const auto* entries : {&user_.keep_after, &user_.mask_fields}) {
            for (const std::string_view entry : *entries) {
                if (entry.size() >= 2 && is_alnum(entry.back()) && is_alnum(entry[entry.size() - 2])) {
                    endings_.add(entry[entry.size() - 2], entry.back());
                } else {
                    unfiltered_ = true;
                }
            }
        }
    }

    [[nodiscard]] bool has_fields() const noexcept { return !user_.mask_fields.empty(); }
    [[nodiscard]] bool has_kept_words() const noexcept { return !user_.keep_after.empty(); }
    [[nodiscard]] bool field_ends_at(Text text, std::size_t end) const noexcept {
        return any_ends_at(user_.mask_fields, text, end);
    }
    [[nodiscard]] bool kept_word_ends_at(Text text, std::size_t end) const noexcept {
        return any_ends_at(user_.keep_after, text, end);
    }

    /// How the built-in cues and the user's entries end.
    [[nodiscard]] const PairFilter& endings() const noexcept { return endings_; }
    /// Whether some entry ends in a way that `endings` cannot describe, so that any token may follow it.
    [[nodiscard]] bool unfiltered() const noexcept { return unfiltered_; }

private:
    [[gnu::noinline]] static bool any_ends_at(const std::vector<std::string>& entries, Text text,
                                              std::size_t end) noexcept {
        for (const std::string_view entry : entries) {
            if (entry.size() > end) continue;
            const std::size_t begin = end - entry.size();
            std::size_t same = 0;
            while (same < entry.size() && to_lower(entry[same]) == to_lower(text[begin + same])) ++same;
            if (same < entry.size() || entry_fault(entry) != nullptr) continue;
            if (!is_alnum(entry.front()) || !is_alnum(text[begin - 1]) || text.skip_colour_back(begin) != begin)
                return true;
        }
        return false;
    }

    MaskRules user_;
    PairFilter endings_ = cue_endings;
    bool unfiltered_ = false;
};

}  // namespace detail::mask

/// Names the first bad entry, as in `keep_after entry "" is empty`. Gives an empty string if all are good.
[[gnu::cold]] inline std::string validate(const MaskRules& rules) {
    std::string message;
    for (const auto* entries : {&rules.keep_after, &rules.mask_fields}) {
        for (const std::string& entry : *entries) {
            const char* const fault = detail::mask::entry_fault(entry);
            if (fault == nullptr) continue;
            message.append(entries == &rules.keep_after ? "keep_after" : "mask_fields");
            message.append(" entry \"").append(entry).append("\" ").append(fault);
            return message;
        }
    }
    return message;
}

}  // namespace stormfold::inline STORMFOLD_ABI
