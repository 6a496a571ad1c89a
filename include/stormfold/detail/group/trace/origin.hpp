#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/list.hpp>
#include <stormfold/detail/words/table.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

// Whose code a frame is.
namespace stormfold::inline STORMFOLD_ABI::detail::trace {

using namespace runtimes;

/// The user's word on which functions and files are whose. A prefix is matched against the start of a frame's
/// function, file and module. The longest match wins.
struct Prefixes {
    std::vector<std::string> application;
    std::vector<std::string> library;
};

inline std::size_t longest_match(const std::vector<std::string>& prefixes, const Call& call) noexcept {
    std::size_t longest = 0;
    for (const std::string& prefix : prefixes) {
        if (call.function.starts_with(prefix) || call.file.starts_with(prefix) || call.module.starts_with(prefix))
            longest = (std::max)(longest, prefix.size());
    }
    return longest;
}

/// Reads a frame, and lets the user's prefixes overrule its runtime.
[[STORMFOLD_NOINLINE]] inline Call read_call(const Runtime& runtime, const FrameText& frame, const Prefixes& prefixes) {
    Call call;
    runtime.read_frame(frame, call);
    const std::size_t application = longest_match(prefixes.application, call);
    const std::size_t library = longest_match(prefixes.library, call);
    if (application + library > 0) call.origin = application >= library ? Origin::application : Origin::library;
    if (call.built_in) call.origin = Origin::runtime;
    if (call.function.empty()) call.origin = Origin::noise;
    return call;
}

inline bool has_role(Text word, words::Roles roles) noexcept { return (words::word_table.roles(word) & roles) != 0; }

/// Whether a function, by its name, throws or reports on behalf of its caller. Many faults pass through such a one.
[[STORMFOLD_NOINLINE]] inline bool is_helper(Text name) noexcept {
    Text function = after_last(take_last_segment(name), "#");
    const Text scope = take_last_segment(name);
    if (ends_any(scope, "Exception|Error") || has_role(scope, words::in_function::guard_object)) return true;
    if (ends_any(function, "Exception|Error|Throw|OrDie|OrFail|_error|_throw|_raise|or_die|or_fail")) return true;
    const words::Roles first = words::word_table.roles(take_word(function));
    if ((first & words::in_function::thrower) != 0) return true;
    if ((first & words::in_function::guard) == 0) return false;
    const Text second = take_word(function);
    return second.empty() ? (first & words::in_function::bare_guard) != 0
                          : has_role(second, words::in_function::guard_object);
}

/// Whether a function, by its name, is the application's one way into a library, whatever it is used for.
inline bool is_shared_client(Text name) noexcept {
    Text function = take_last_segment(name);
    const Text scope = take_last_segment(name);
    return has_role(scope, words::in_function::plumbing) || ends_any(scope, "Util|Utils|Helper|Helpers") ||
           has_role(take_word(function), words::in_function::protocol);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace
