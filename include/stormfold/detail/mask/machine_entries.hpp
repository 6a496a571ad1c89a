#pragma once

#include <stormfold/detail/mask/display.hpp>
#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/detail/mask/machine.hpp>

#include <cstdlib>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {
namespace detail::mask {

inline bool are_stencils_wanted() noexcept {
    static const bool wanted = [] {
        const char* const setting = std::getenv("STORMFOLD_STENCILS");
        return setting == nullptr || std::string_view(setting) != "0";
    }();
    return wanted;
}

STORMFOLD_DETAIL_ENTRY Machine::Machine() noexcept : kernel(&active_kernel()), uses_stencils(are_stencils_wanted()) {}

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
