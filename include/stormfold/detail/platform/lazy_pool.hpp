#pragma once

// Memory that is taken once, but whose pages become resident only when they are first needed. A quiet service then
// does not pay for the worst storm that it could have. Neither class is thread-safe, and objects never move.

#include <stormfold/version.hpp>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// An array whose elements are constructed when they, or later ones, are first asked for.
template <class T>
class LazyArray {
public:
    explicit LazyArray(std::size_t capacity) : capacity_(capacity), elements_(std::allocator<T>{}.allocate(capacity)) {}
    ~LazyArray() {
        std::destroy_n(elements_, constructed_);
        std::allocator<T>{}.deallocate(elements_, capacity_);
    }
    LazyArray(const LazyArray&) = delete;
    LazyArray& operator=(const LazyArray&) = delete;

    [[nodiscard]] T& operator[](std::size_t index) noexcept {
        while (constructed_ <= index) [[unlikely]] {
            new (elements_ + constructed_++) T;
        }
        return elements_[index];
    }

    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] std::size_t constructed() const noexcept { return constructed_; }
    /// Any thread may call these two, for elements that have been constructed.
    [[nodiscard]] T& at(std::size_t index) const noexcept { return elements_[index]; }
    [[nodiscard]] std::size_t index_of(const T& element) const noexcept {
        return static_cast<std::size_t>(&element - elements_);
    }

private:
    std::size_t capacity_;
    T* elements_;
    std::size_t constructed_ = 0;
};

/// Lends objects out, the latest to come back first. They come as they were given back.
template <class T>
class LazyPool {
public:
    explicit LazyPool(std::size_t capacity) : objects_(capacity) { returned_.reserve(capacity); }

    /// Null if all are out.
    [[nodiscard]] T* take() noexcept {
        if (returned_.empty())
            return objects_.constructed() < objects_.capacity() ? &objects_[objects_.constructed()] : nullptr;
        T* const object = returned_.back();
        returned_.pop_back();
        return object;
    }

    void give_back(T& object) noexcept { returned_.push_back(&object); }

    /// Any thread may call these two, for objects that have been taken at some time.
    [[nodiscard]] T& at(std::size_t index) const noexcept { return objects_.at(index); }
    [[nodiscard]] std::size_t index_of(const T& object) const noexcept { return objects_.index_of(object); }

private:
    LazyArray<T> objects_;
    std::vector<T*> returned_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
