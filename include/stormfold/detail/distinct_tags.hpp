#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/version.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

using Tags = std::span<const std::string_view>;

/// Calls `visit(index, hash)` for each tag but a repeat, in order. A repeat has the text of an earlier tag, so a
/// collision never drops one. `visit` may copy its tag over a repeat or one that it has copied, and gives the index at
/// which it now is. It allocates only for more than 512 tags.
template <class Hash, class Visit>
[[STORMFOLD_NOINLINE]] void visit_tags(Tags tags, Hash hash, Visit visit) noexcept {
    // An open-addressing set, whose entries are half of a hash and one more than an index. A few tags are quicker
    // without.
    std::array<std::uint64_t, 1024> on_stack;
    const bool is_large = tags.size() > on_stack.size() / 2;
    const std::size_t set_size = std::bit_ceil(tags.size() + tags.size() / 2);
    const std::unique_ptr<std::uint64_t[]> on_heap{is_large ? new (std::nothrow) std::uint64_t[set_size] : nullptr};
    std::uint64_t* const set = is_large || tags.size() <= 4 ? on_heap.get() : on_stack.data();
    if (set == nullptr) {
        for (std::size_t index = 0; index < tags.size(); ++index) {
            if (std::find(tags.data(), &tags[index], tags[index]) == &tags[index]) visit(index, hash(tags[index]));
        }
        return;
    }
    std::fill_n(set, set_size, 0);
    for (std::size_t index = 0; index < tags.size(); ++index) {
        const std::uint64_t own = hash(tags[index]);
        std::size_t at = own & (set_size - 1);
        while (set[at] != 0 && ((set[at] ^ own) >> 32U != 0 || tags[(set[at] - 1) & 0xffffffffU] != tags[index]))
            at = (at + 1) & (set_size - 1);
        if (set[at] == 0) set[at] = (own >> 32U << 32U) + visit(index, own) + 1;
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
