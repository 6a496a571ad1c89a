#pragma once

#include <stormfold/detail/text/bytes.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// Additions to the built-in masking rules. Entries match whole words, in any ASCII case.
struct MaskRules {
    /// Words after which a number is kept: with "shard", `shard 7` and `shard=8` are different faults.
    std::vector<std::string> keep_after{};
    /// Fields whose value is masked whatever it holds: with "user", `user=ann` and `user=bob` are one fault.
    std::vector<std::string> mask_fields{};
    /// Fields whose whole value is kept, up to 128 bytes: with "peer", `peer=10.0.0.7:6379` and `peer=10.0.0.8:6379`
    /// are different faults.
    std::vector<std::string> keep_fields{};
};

namespace detail::mask {

inline constexpr std::size_t max_rule_size = 64;

/// What may stand between a word and its number, as in `"status": 503`, `SQLSTATE[23505]` and `errno -> -2`.
inline constexpr ByteSet is_link{" \t=:\"'`\\([{<>#-"};

/// Whether each entry of a list in MaskRules is a name alone, with no separator after it.
inline bool are_names(const std::vector<std::string>& entries) noexcept {
    return std::all_of(entries.begin(), entries.end(), [](std::string_view entry) {
        return !entry.empty() && entry.size() <= max_rule_size && entry.front() != ' ' && !is_link(entry.back()) &&
               std::all_of(entry.begin(), entry.end(), [](unsigned char c) { return c >= ' '; });
    });
}

}  // namespace detail::mask

/// The first bad list, as a sentence that starts with its name; empty if all entries are good.
///
/// A `Masker` refuses the same rules at construction. Hosts built without exceptions call this first.
[[nodiscard]] inline std::string_view validate(const MaskRules& rules) noexcept {
    if (!detail::mask::are_names(rules.keep_after))
        return "keep_after must hold words of 1 to 64 bytes, with no separator after them";
    if (!detail::mask::are_names(rules.mask_fields))
        return "mask_fields must hold names of 1 to 64 bytes, with no separator after them";
    if (!detail::mask::are_names(rules.keep_fields))
        return "keep_fields must hold names of 1 to 64 bytes, with no separator after them";
    return {};
}

}  // namespace stormfold::inline STORMFOLD_ABI
