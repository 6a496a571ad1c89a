#pragma once

#include <stormfold/detail/platform/pthreads.hpp>
#include <stormfold/version.hpp>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>

// The only code that depends on whether exceptions are on.
namespace stormfold::inline STORMFOLD_ABI::detail {

/// Refuses a bad setting: throws `std::invalid_argument`, or prints and aborts where exceptions are off.
[[noreturn]] inline void reject(std::string_view problem) {
    std::string message = "stormfold: ";
    message += problem;
#ifdef __cpp_exceptions
    throw std::invalid_argument(message);
#else
    std::fprintf(stderr, "%s\n", message.c_str());
    std::abort();
#endif
}

/// Runs `work`, and says whether it returned rather than threw. The thread cannot be cancelled meanwhile.
template <class Work>
bool completes(const Work& work) noexcept {
    [[maybe_unused]] const CancellationDeferred deferred;
#ifdef __cpp_exceptions
    try {
        work();
    } catch (...) {
        return false;
    }
#else
    work();
#endif
    return true;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
