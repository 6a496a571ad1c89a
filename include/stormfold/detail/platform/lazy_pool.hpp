#pragma once

#include <stormfold/version.hpp>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Lends objects out, the latest to come back first. They come as they were given back, and never move.
///
/// Its memory is taken once, but an object is constructed only when it is first needed. A quiet service then does not
/// have the pages of the worst storm resident. Not thread-safe.
template <class T>
class LazyPool {
public:
    explicit LazyPool(std::size_t capacity) : capacity_(capacity) {
        free_.reserve(capacity);
        objects_ = std::allocator<T>{}.allocate(capacity);
    }
    ~LazyPool() {
        std::destroy_n(objects_, size_);
        std::allocator<T>{}.deallocate(objects_, capacity_);
    }
    LazyPool(const LazyPool&) = delete;
    LazyPool& operator=(const LazyPool&) = delete;

    /// The object that `take` will give, so that work on it which fails loses nothing. Null if all are out.
    [[nodiscard]] T* next() noexcept {
        if (free_.empty() && size_ < capacity_) free_.push_back(new (objects_ + size_++) T);
        return free_.empty() ? nullptr : free_.back();
    }

    T* take() noexcept {
        T* const object = next();
        if (object != nullptr) free_.pop_back();
        return object;
    }

    void give_back(T& object) noexcept { free_.push_back(&object); }

    /// How many have been constructed.
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    /// Any thread may call these two, for objects that have been taken at some time.
    [[nodiscard]] T& at(std::size_t index) const noexcept { return objects_[index]; }
    [[nodiscard]] std::size_t index_of(const T& object) const noexcept {
        return static_cast<std::size_t>(&object - objects_);
    }

private:
    std::size_t capacity_;
    T* objects_ = nullptr;
    std::size_t size_ = 0;
    std::vector<T*> free_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
