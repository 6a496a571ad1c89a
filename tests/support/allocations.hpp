#pragma once

// Replaces the global `operator new`, so only one translation unit of a program may include this.

#include <cstddef>
#include <cstdlib>
#include <new>

namespace support {

/// How often this thread has called `operator new`.
inline thread_local std::size_t allocations = 0;

/// How many blocks this thread has given back.
inline thread_local std::size_t deallocations = 0;

/// Once `allocations` is past this, this thread's `new` throws.
inline thread_local std::size_t allocation_limit = ~std::size_t{0};

/// While set, this thread's `new (std::nothrow)` returns null.
inline thread_local bool refuse_nothrow_allocations = false;

template <class Action>
std::size_t allocations_during(Action action) {
    const std::size_t before = allocations;
    action();
    return allocations - before;
}

}  // namespace support

// NOLINTBEGIN(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name): cannot be inline.
[[gnu::noinline]] void* operator new(std::size_t size) {
    if (++support::allocations > support::allocation_limit) throw std::bad_alloc{};
    if (void* memory = std::malloc(size == 0 ? 1 : size)) return memory;
    throw std::bad_alloc{};
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    ++support::allocations;
    return support::refuse_nothrow_allocations ? nullptr : std::malloc(size == 0 ? 1 : size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    support::deallocations += memory != nullptr ? 1 : 0;
    std::free(memory);
}
void* operator new[](std::size_t size) { return operator new(size); }
void* operator new[](std::size_t size, const std::nothrow_t& tag) noexcept { return operator new(size, tag); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
// NOLINTEND(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
