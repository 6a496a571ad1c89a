#pragma once

// POSIX threads, where the system has them.

#include <stormfold/version.hpp>

#if __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#define STORMFOLD_DETAIL_HAS_PTHREADS
#endif

namespace stormfold::inline STORMFOLD_ABI::detail {

#if defined(PTHREAD_CANCEL_DISABLE) && !defined(_WIN32)

/// While it lives, a `pthread_cancel` of this thread is put off. Cancelling unwinds the stack from any call that can
/// block, and unwinding through a `noexcept` function aborts the process.
class CancellationDeferred {
public:
    CancellationDeferred() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
    ~CancellationDeferred() {
        if (before_ != PTHREAD_CANCEL_DISABLE) pthread_setcancelstate(before_, &before_);
    }
    CancellationDeferred(const CancellationDeferred&) = delete;
    CancellationDeferred& operator=(const CancellationDeferred&) = delete;

private:
    int before_ = PTHREAD_CANCEL_DISABLE;
};

#else

struct CancellationDeferred {};

#endif

}  // namespace stormfold::inline STORMFOLD_ABI::detail
