#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/pthreads.hpp>
#include <stormfold/version.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <thread>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Just below the caller's frame. Stacks grow downwards on every supported processor.
[[STORMFOLD_NOINLINE]] inline std::uintptr_t stack_position() noexcept {
#ifdef __GNUC__
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));  // A sanitizer may move locals to the heap.
#else
    volatile std::uintptr_t position = 0;
    position = reinterpret_cast<std::uintptr_t>(&position);
    return position;
#endif
}

/// Whether both positions are in the stack that the system gave the calling thread. True where the system does not say.
inline bool are_in_thread_stack(std::uintptr_t lower, std::uintptr_t higher) noexcept {
    thread_local void* low = nullptr;
    thread_local std::size_t size = SIZE_MAX;
#ifdef __linux__
    if (pthread_attr_t attributes; low == nullptr && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
#endif
    return reinterpret_cast<std::uintptr_t>(low) <= lower && higher - reinterpret_cast<std::uintptr_t>(low) <= size;
}

/// Knows whether the caller is inside its owner's handler, which may be running on several threads and fibers at once.
///
/// The thread alone does not tell: a handler on a fiber can yield its thread to other work, and resume on another. So
/// each running handler leaves a mark of where its stack stood, and a caller is inside if it is further down the same
/// stack. Marks are only numbers, kept by the owner, so nothing points into a stack that may end.
class Reentry {
    struct Mark {
        std::atomic<std::uintptr_t> position{0};  ///< 0 while the mark is free.
        std::atomic<std::thread::id> thread{};
    };

    struct Free {
        void operator()(Mark* mark) const noexcept {
            mark->thread.store({}, std::memory_order_relaxed);
            mark->position.store(0, std::memory_order_release);
        }
    };

public:
    Reentry() = default;
    ~Reentry() { delete more_.load(std::memory_order_acquire); }
    Reentry(const Reentry&) = delete;
    Reentry& operator=(const Reentry&) = delete;

    /// The caller's callees are inside while the result lives.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] std::unique_ptr<Mark, Free> enter() noexcept {
        return {claim(stack_position()), {}};
    }

    [[nodiscard, STORMFOLD_NOINLINE]] bool is_inside() const noexcept {
        const std::uintptr_t here = stack_position();
        for (const Reentry* block = this; block != nullptr; block = block->more_.load(std::memory_order_acquire)) {
            for (const Mark& mark : block->marks_) {
                if (is_below(mark, here)) return true;
            }
        }
        return false;
    }

private:
    /// A fiber's stack has no known bounds, so calls this close to a mark count as on its stack. It is more than a
    /// logger needs, and less than the usual fiber has.
    static constexpr std::uintptr_t fiber_reach = std::uintptr_t{32} * 1024;

    static bool is_below(const Mark& mark, std::uintptr_t here) noexcept {
        const std::uintptr_t position = mark.position.load(std::memory_order_acquire);
        if (here > position) return false;
        if (position - here < fiber_reach) return true;
        return mark.thread.load(std::memory_order_relaxed) == std::this_thread::get_id() &&
               are_in_thread_stack(here, position);
    }

    /// Null only if all marks are taken and there is no memory for more.
    Mark* claim(std::uintptr_t position) noexcept {
        for (Mark& mark : marks_) {
            std::uintptr_t unused = 0;
            if (!mark.position.compare_exchange_strong(unused, position, std::memory_order_acq_rel)) continue;
            mark.thread.store(std::this_thread::get_id(), std::memory_order_relaxed);
            return &mark;
        }
        Reentry* more = more_.load(std::memory_order_acquire);
        if (more == nullptr) {
            std::unique_ptr<Reentry> made{new (std::nothrow) Reentry};
            if (more_.compare_exchange_strong(more, made.get(), std::memory_order_acq_rel)) more = made.release();
        }
        return more != nullptr ? more->claim(position) : nullptr;
    }

    std::array<Mark, 8> marks_{};
    std::atomic<Reentry*> more_{nullptr};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
