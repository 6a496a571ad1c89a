#pragma once

// `std::stacktrace` as Microsoft's standard library prints it.
//
//     0> D:\shop\cart.cpp(7): shop!shop::Cart::add+0x3C
//     1> shop+0x11B9
//     2> KERNEL32!BaseThreadInitThunk+0x1D

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/native.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::msvc {

/// What follows the number and the place: `module!function+0x3C`, `module+0x11B9` or an address.
[[STORMFOLD_NOINLINE]] inline Text symbol_of(Text frame) noexcept {
    return has(frame, "): ") ? after(frame, "): ") : after(frame, "> ");
}

/// A parallel build's output is numbered in the same way, so the rest of the line must fit too.
inline bool is_frame(FrameLine& line) {
    if (!is_digit(at(line.text, 0)) || !has_form(line.text, "%> ")) return false;
    const Text symbol = symbol_of(line.text);
    const Text first = before(symbol, " ");
    if (has(first, "!")) return last(first) != '!';
    return first.size() == symbol.size() && (has(symbol, "+0x") || starts(symbol, "0x"));
}

inline void read_frame(const FrameText& frame, Call& call) {
    if (has(frame.text, "): ")) {
        const Text place = before(after(frame.text, "> "), "): ");
        call.file = before_last(place, "(");
        call.line = after_last(place, "(");
    }
    const Text symbol = symbol_of(frame.text);
    const Text name = before_last(after(symbol, "!"), "+0x");
    const Text offset = after_last(symbol, "0x");
    call.module = starts(symbol, "0x") ? Text{} : before(symbol, "!|+0x");
    const bool in_system_module =
        starts_any(call.module, "ntdll|KERNEL32|kernel32|KERNELBASE|ucrtbase|VCRUNTIME1|vcruntime1|MSVCP1|msvcp1");
    if (name.empty()) {
        call.address = offset;
        call.name_by_offset(call.module.empty() ? Text{} : offset);
    } else {
        read_symbol(name, call);
        // Without debug information the name is that of the nearest exported function, which many others share.
        if (call.file.empty() && !in_system_module && offset.size() < symbol.size())
            append(call.function, "+0x", offset);
    }
    native::attribute(call);
    const bool system = in_system_module || has(call.file, R"(\vctools\crt\|\VC\Tools\MSVC\|\ucrt\src\)");
    if (!system || call.origin < Origin::runtime) return;
    const bool raises = ends_any(call.function, "CxxThrowException|KiUserExceptionDispatcher|terminate|wassert");
    call.origin = raises ? Origin::boundary : Origin::runtime;
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .read_thrown = native::read_thrown,
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::msvc
