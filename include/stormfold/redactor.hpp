#pragma once

#include <stormfold/detail/secrets/finder.hpp>
#include <stormfold/mask/rules.hpp>
#include <stormfold/options.hpp>

#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// Finds the secrets that summaries leave out, for a host that restates a log's text by itself, as in a table.
///
///     stormfold::Redactor().redact("login failed: password=hunter2");  // "login failed: password=<SECRET>"
///
/// It is immutable, and so thread-safe. Both calls take linear time.
class Redactor {
public:
    /// It copies `secret_keys`, `shown_fields` and `mask_fields`, and reads no other setting.
    explicit Redactor(const Options& options = {}, const MaskRules& rules = {})
        : secrets_(options.secret_keys, options.shown_fields, rules.mask_fields) {}

    [[nodiscard]] bool finds(std::string_view text) const noexcept { return secrets_.finds(text); }

    /// The text with `<SECRET>` in place of each secret, or `<NUM>` where that is a number.
    [[nodiscard]] std::string redact(std::string_view text) const { return secrets_.redact(text); }

private:
    detail::Secrets secrets_;
};

}  // namespace stormfold::inline STORMFOLD_ABI
