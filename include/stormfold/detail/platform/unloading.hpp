#pragma once

// Tells `dlclose` from `exit`. Both run static destructors, but `dlclose` holds the loader's lock meanwhile, and a
// thread needs that lock the first time it uses a thread_local with a destructor. To wait for one is then a deadlock.
//
// `dlclose` runs a library's destructor functions, then its static destructors and `atexit` handlers, then the
// destructor functions that have a priority. `exit` starts with the handlers that were registered since `main` began.

#include <stormfold/version.hpp>

#include <atomic>
#include <cstdlib>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline std::atomic<int> libraries_unloading{0};
inline std::atomic<bool> exit_has_begun{false};

#ifdef __ELF__
[[gnu::destructor, gnu::visibility("hidden")]] inline void before_static_destructors() { ++libraries_unloading; }
[[gnu::destructor(101), gnu::visibility("hidden")]] inline void after_static_destructors() { --libraries_unloading; }
#endif

/// Call it once the program is running: a handler registered before `main` runs too late to tell anything.
inline void watch_exit() noexcept {
    [[maybe_unused]] static const int registered = std::atexit([] {
        if (libraries_unloading == 0) exit_has_begun = true;
    });
}

/// Whether `dlclose` is running the static destructors of a library that includes this header.
[[nodiscard]] inline bool is_unloading() noexcept { return libraries_unloading != 0 && !exit_has_begun; }

}  // namespace stormfold::inline STORMFOLD_ABI::detail
