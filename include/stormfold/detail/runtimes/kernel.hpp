#pragma once

// The Linux kernel.
//
//     BUG: kernel NULL pointer dereference, address: 0000000000000008
//     RIP: 0010:cart_add+0x1d/0x40 [shop]
//     Call Trace:
//      cart_post+0x2f/0x80 [shop]

#include <stormfold/detail/runtimes/runtime.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::kernel {

inline constexpr NameLists names{
    .noise =
        "dump_stack dump_stack_lvl __dump_stack show_stack show_regs dump_backtrace __warn report_bug handle_bug "
        "warn_slowpath_fmt __schedule schedule",
};

inline bool is_frame(FrameLine& line) {
    const Text text = line.text;
    if (line.alone) return line.indent > 0 && (last(text) == ']' ? text : take_last(text, 24)).find("+0x") != npos;
    return ends_any(line.caption, "Call Trace:|Call trace:") && has(text, "+0x") && has(text, "/0x");
}

inline void read_frame(const FrameText& frame, Call& call) {
    if (has(frame.text, "? ")) return;  // The unwinder's guess.
    append(call.function, before(after_last(after_last(before(frame.text, "+0x"), " "), ":"), "."));
    call.module = after(after(frame.text, "+0x"), "[");
    // Outside a module, the top frames are often code that the whole kernel shares.
    if (call.module.empty()) call.frames_needed = 4;
    if (look_up<names>(call.function) == Origin::noise) call.origin = Origin::noise;
}

/// Reads the line that a report starts with. The rest is the state of the machine.
inline void read_thrown(Text head, Thrown& thrown) {
    thrown.report = true;
    const auto read_kind = [&](Text kind) { return read_phrase(head, kind, kind, thrown); };
    if (any_choice("BUG|WARNING|Kernel panic|general protection fault|INFO|Oops", read_kind)) eat(thrown.message, ":");
    thrown.message = before(thrown.message, "\n");
}

inline constexpr Runtime runtime{
    .is_frame = is_frame,
    .read_frame = read_frame,
    .is_detail = [](Text line, std::ptrdiff_t) { return last(line) == '>'; },  // `<TASK>`, `</IRQ>`
    .program_counter = "RIP: ",
    .read_thrown = read_thrown,
    .is_aside = [](Text) { return true; },
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes::kernel
