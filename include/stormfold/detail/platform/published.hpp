#pragma once

#include <stormfold/version.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// An immutable `T`, made from two lists of names, that any thread reads with no lock while one may replace it.
///
/// A reader may be using any earlier one, so all are kept. Lists that come again get the one that they had.
template <class T>
class Published {
public:
    using Names = std::vector<std::string>;

    /// Call it before any read. `fixed` are the other arguments of `T`, which must be the same every time.
    void publish(const Names& one, const Names& other, const auto&... fixed) {
        auto version =
            std::ranges::find_if(versions_, [&](const Version& old) { return old.one == one && old.other == other; });
        if (version == versions_.end()) version = versions_.insert(version, {T(one, other, fixed...), one, other});
        current_.store(&version->value, std::memory_order_release);
    }

    const T& operator*() const noexcept { return *current_.load(std::memory_order_acquire); }
    const T* operator->() const noexcept { return &**this; }

private:
    struct Version {
        T value;
        Names one;
        Names other;
    };

    std::atomic<const T*> current_{nullptr};
    std::list<Version> versions_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
