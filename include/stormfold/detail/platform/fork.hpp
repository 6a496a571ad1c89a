#pragma once

#include <stormfold/detail/platform/pthreads.hpp>
#include <stormfold/version.hpp>

#include <atomic>
#include <memory>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Grows with each fork that lies between this process and the one that loaded the library.
inline std::atomic<unsigned> fork_depth{0};

#ifdef STORMFOLD_DETAIL_HAS_PTHREADS
/// `dlclose` removes the fork handlers that its library registered. So no library relies on another's: this function is
/// hidden from the others, and each library calls its own as it loads.
[[gnu::visibility("hidden")]] inline int register_fork_handler() noexcept {
    static const int result =
        pthread_atfork(nullptr, nullptr, [] { fork_depth.fetch_add(1, std::memory_order_relaxed); });
    return result;
}
[[gnu::visibility("hidden")]] inline const int fork_handler_registered = register_fork_handler();
#endif

/// Returns the counter, not its value: a shared library with hidden symbols has one of its own, and an object made
/// there must go on reading that one wherever it is used.
inline const std::atomic<unsigned>& watch_forks() noexcept {
#ifdef STORMFOLD_DETAIL_HAS_PTHREADS
    register_fork_handler();  // The caller may be a static constructor that runs before ours.
#endif
    return fork_depth;
}

/// Owns a `State` that belongs to one process.
///
/// A forked child inherits counts that are the parent's to report, locks whose holders are gone and threads that
/// cannot be joined. So it never touches that state again, not even to free it, and makes its own when it needs one.
template <class State>
class PerProcess {
public:
    template <class... Arguments>
    explicit PerProcess(Arguments&... arguments) : owned_(new Owned{depth(), nullptr, State(arguments...)}) {}
    ~PerProcess() {
        if (get() != nullptr) delete owned_.load(std::memory_order_acquire);
    }
    PerProcess(const PerProcess&) = delete;
    PerProcess& operator=(const PerProcess&) = delete;

    /// Null in a child that has not called `renew`.
    [[nodiscard]] State* get() const noexcept {
        Owned* owned = owned_.load(std::memory_order_acquire);
        return owned->depth == depth() ? &owned->state : nullptr;
    }

    /// Gives a child its own state, if it has none. Of racing threads, one wins.
    template <class... Arguments>
    State& renew(Arguments&... arguments) {
        Owned* current = owned_.load(std::memory_order_acquire);
        if (current->depth != depth()) {
            std::unique_ptr<Owned> fresh{new Owned{depth(), current, State(arguments...)}};
            if (owned_.compare_exchange_strong(current, fresh.get(), std::memory_order_acq_rel)) {
                current = fresh.release();
            }
        }
        return current->state;
    }

private:
    struct Owned {
        unsigned depth;
        Owned* inherited;  // Keeps the parent's state reachable, for leak checkers.
        State state;
    };

    [[nodiscard]] unsigned depth() const noexcept { return forks_->load(std::memory_order_relaxed); }

    const std::atomic<unsigned>* forks_ = &watch_forks();
    std::atomic<Owned*> owned_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
