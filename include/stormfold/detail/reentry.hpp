#pragma once

#include <stormfold/version.hpp>

#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Marks the calling thread as being inside `owner`'s handler while it lives. Scopes of different owners may nest.
class HandlerScope {
public:
    explicit HandlerScope(const void* owner) noexcept : owner_(owner), outer_(std::exchange(innermost(), this)) {}
    ~HandlerScope() { innermost() = outer_; }
    HandlerScope(const HandlerScope&) = delete;
    HandlerScope& operator=(const HandlerScope&) = delete;

    [[nodiscard]] static bool is_inside(const void* owner) noexcept {
        const HandlerScope* scope = innermost();
        while (scope != nullptr && scope->owner_ != owner) scope = scope->outer_;
        return scope != nullptr;
    }

private:
    static const HandlerScope*& innermost() noexcept {
        thread_local const HandlerScope* scope = nullptr;
        return scope;
    }

    const void* owner_;
    const HandlerScope* outer_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
