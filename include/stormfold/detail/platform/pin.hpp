#pragma once

// Lets threads read objects with no lock while one writer ends their lives and reuses their memory.
//
// An object's word is `2 * pins + 1` while it lives. A reader adds 2, and backs off unless it saw the 1. The writer
// retires the object by clearing the 1, and clears or reuses it only once it has seen the whole word at 0. The memory
// itself stays for as long as the pool, so a stale pointer can always be tried. It may by then be another object.

#include <stormfold/detail/platform/lazy_pool.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

struct Pinnable {
    mutable std::atomic<std::uint32_t> pins{0};

    [[nodiscard]] bool is_live() const noexcept { return (pins.load(std::memory_order_relaxed) & 1U) != 0; }
    void publish() noexcept { pins.fetch_or(1, std::memory_order_release); }
};

struct Unpin {
    void operator()(const Pinnable* object) const noexcept { object->pins.fetch_sub(2, std::memory_order_release); }
};

/// Keeps an object from being cleared.
template <class T>
using Pin = std::unique_ptr<T, Unpin>;

/// Empty if the object is null or has been retired.
template <class T>
[[nodiscard]] Pin<T> pin(T* object) noexcept {
    Pin<T> pinned{object};
    if (pinned && (object->pins.fetch_add(2, std::memory_order_acquire) & 1U) == 0) pinned.reset();
    return pinned;
}

/// The writer's side.
template <class T>
class PinnablePool : public LazyPool<T> {
public:
    explicit PinnablePool(std::size_t capacity) : LazyPool<T>(capacity) { retired_.reserve(capacity); }

    void retire(T& object) noexcept {
        object.pins.fetch_and(~1U, std::memory_order_relaxed);
        retired_.push_back(&object);
    }

    /// Calls `clear` with each retired object that is pinned no more, and makes it available to `take`.
    template <class Clear>
    void reclaim(const Clear& clear) noexcept {
        std::erase_if(retired_, [&](T* object) {
            if (object->pins.load(std::memory_order_acquire) != 0) return false;
            clear(*object);
            this->give_back(*object);
            return true;
        });
    }

private:
    std::vector<T*> retired_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
