#pragma once

#include <stormfold/detail/mask/display.hpp>
#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/detail/mask/machine.hpp>
#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/text/quote.hpp>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {
namespace detail::mask {

inline bool are_stencils_wanted() noexcept {
    static const bool wanted = [] {
        const char* const setting = std::getenv("STORMFOLD_STENCILS");
        return setting == nullptr || std::string_view(setting) != "0";
    }();
    return wanted;
}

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

STORMFOLD_DETAIL_ENTRY Machine::Machine() noexcept : kernel(&active_kernel()), uses_stencils(are_stencils_wanted()) {}

STORMFOLD_DETAIL_ENTRY Machine::Machine(MaskRules user) : Machine() {
    // Each entry also counts as it is spelt in JSON, and in JSON inside a string.
    for (std::vector<std::string>* const entries : {&user.keep_after, &user.mask_fields, &user.keep_fields}) {
        for (const std::string& entry : std::vector(*entries)) {
            for (const std::string_view escape : {R"(\u)", R"(\\u)"}) {
                if (const std::string spelling = escaped_spelling(entry, escape); spelling != entry)
                    entries->push_back(spelling);
            }
        }
    }
    user_entries = std::make_shared<const MaskRules>(std::move(user));
    with_user_rules = std::make_shared<const Rules>(*user_entries);
}

STORMFOLD_DETAIL_ENTRY const Rules& Machine::rules() const noexcept {
    return with_user_rules ? *with_user_rules : built_in_rules;
}

STORMFOLD_DETAIL_ENTRY void Machine::normalize(std::string_view text, Output& out) const {
    kernel->normalize(Text{text}, rules(), out);
}

STORMFOLD_DETAIL_ENTRY void Machine::display(std::string_view text, std::string& out) const {
    mask::display(Text{text}, rules(), out);
}

}  // namespace detail::mask

STORMFOLD_DETAIL_ENTRY std::string_view kernel_name() noexcept { return detail::mask::active_kernel().name; }

STORMFOLD_DETAIL_ENTRY std::string kernel_problem() {
    const std::string_view name = detail::cpu::requested_kernel();
    std::string message;
    if (name.empty() || detail::cpu::choose_kernel(detail::mask::kernels, name).name == name) return message;
    message.append("STORMFOLD_KERNEL is \"").append(name).append("\", but on this CPU the masker has only:");
    for (const auto& kernel : detail::mask::kernels) {
        if (kernel.supported()) message.append(" ").append(kernel.name);
    }
    return message;
}

}  // namespace stormfold::inline STORMFOLD_ABI
