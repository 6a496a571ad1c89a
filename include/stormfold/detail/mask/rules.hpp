#pragma once

#include <stormfold/detail/mask/ending_filter.hpp>
#include <stormfold/detail/mask/escapes.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/mask/rules.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

using Entries = std::span<const std::string>;

/// The size of the entry that ends at `end` as a whole word, or 0 if none does.
[[STORMFOLD_NOINLINE]] std::size_t entry_before(Entries entries, AnyText auto text, std::size_t end) noexcept {
    for (const std::string_view entry : entries) {
        const std::size_t begin = end - entry.size();
        std::size_t rest = entry.size();
        while (rest > 0 && equals_in_any_case(text[begin + rest - 1], to_lower(entry[rest - 1]))) --rest;
        if (rest == 0 && (!is_alnum(entry.front()) || !follows_token(text, begin))) return entry.size();
    }
    return 0;
}

/// Valid MaskRules, as the scanner and the kernels use them.
class Rules {
public:
    /// The built-in rules alone.
    constexpr Rules() = default;

    /// `user` must outlive this object.
    explicit Rules(const MaskRules& user) noexcept
        : keep_after_(user.keep_after),
          mask_fields_(user.mask_fields),
          keep_fields_(user.keep_fields),
          unfiltered_(!user.keep_fields.empty()) {
        for (const Entries entries : {keep_after_, mask_fields_}) {
            for (const std::string_view entry : entries) {
                endings_.add(entry);
                unfiltered_ =
                    unfiltered_ || entry.size() <= 2 || !is_letter(entry.back()) || entry[entry.size() - 3] == '.';
            }
        }
    }

    [[nodiscard]] bool has_fields() const noexcept { return !mask_fields_.empty() || has_kept_fields(); }
    [[nodiscard]] bool has_kept_fields() const noexcept { return !keep_fields_.empty(); }
    [[nodiscard]] bool has_kept_words() const noexcept { return !keep_after_.empty(); }
    [[nodiscard]] Entries masked_fields() const noexcept { return mask_fields_; }
    [[nodiscard]] Entries kept_fields() const noexcept { return keep_fields_; }
    [[nodiscard]] bool kept_word_ends_at(AnyText auto text, std::size_t end) const noexcept {
        return entry_before(keep_after_, text, end) != 0;
    }

    /// How the built-in cues and the user's entries end.
    [[nodiscard]] const EndingFilter& endings() const noexcept { return endings_; }
    /// Whether any token may be ruled by an entry: one of a kept field, or one whose end `endings` cannot describe.
    [[nodiscard]] bool unfiltered() const noexcept { return unfiltered_; }

private:
    Entries keep_after_;
    Entries mask_fields_;
    Entries keep_fields_;
    EndingFilter endings_ = cue_endings;
    bool unfiltered_ = false;
};

inline constexpr Rules built_in_rules;

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
