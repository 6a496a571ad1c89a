#pragma once

#include <stormfold/detail/text/quote.hpp>
#include <stormfold/mask/rules.hpp>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

using Entries = std::span<const std::string>;

/// An entry as a JSON writer that keeps to ASCII spells it: `\u7528\u6237` for "用户", if `escape` is `\u`.
inline std::string escaped_spelling(std::string_view entry, std::string_view escape) {
    std::string spelling;
    while (!entry.empty()) {
        const auto [point, size] = first_code_point(entry);
        if (size <= 1) {
            spelling += entry.front();
        } else if (point <= 0xffff) {
            append_hex(spelling.append(escape), point, 4);
        } else {  // A pair of surrogates.
            append_hex(spelling.append(escape), 0xd800 + ((point - 0x10000) >> 10U), 4);
            append_hex(spelling.append(escape), 0xdc00 + (point & 0x3ffU), 4);
        }
        entry.remove_prefix(size == 0 ? 1 : size);
    }
    return spelling;
}

/// Valid MaskRules, as the scanner and the kernels use them. Copies share their entries.
class Rules {
public:
    /// The built-in rules alone.
    Rules() = default;

    /// Each entry also counts as it is spelt in JSON, and in JSON inside a string.
    explicit Rules(MaskRules user) {
        for (std::vector<std::string>* const entries : {&user.keep_after, &user.mask_fields, &user.keep_fields}) {
            for (const std::string& entry : std::vector(*entries)) {
                for (const std::string_view escape : {R"(\u)", R"(\\u)"}) {
                    if (const std::string spelling = escaped_spelling(entry, escape); spelling != entry)
                        entries->push_back(spelling);
                }
            }
        }
        user_ = std::make_shared<const MaskRules>(std::move(user));
    }

    [[nodiscard]] Entries kept_words() const noexcept { return user_ ? user_->keep_after : Entries{}; }
    [[nodiscard]] Entries masked_fields() const noexcept { return user_ ? user_->mask_fields : Entries{}; }
    [[nodiscard]] Entries kept_fields() const noexcept { return user_ ? user_->keep_fields : Entries{}; }
    [[nodiscard]] bool has_kept_words() const noexcept { return !kept_words().empty(); }
    [[nodiscard]] bool has_kept_fields() const noexcept { return !kept_fields().empty(); }
    [[nodiscard]] bool has_fields() const noexcept { return !masked_fields().empty() || has_kept_fields(); }

private:
    std::shared_ptr<const MaskRules> user_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
