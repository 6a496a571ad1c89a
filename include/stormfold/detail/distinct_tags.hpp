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
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

using Tags = std::span<const std::string_view>;
using HashedTag = std::pair<std::uint64_t, std::string_view>;

/// Calls `visit(index, hash, is_first)` for each tag, in no promised order. A repeat has the text of an earlier tag, so
/// a collision never drops one. `visit` may overwrite a repeat. It allocates only for more than 512 tags.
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
        for (std::size_t index = tags.size(); index-- > 0;)
            visit(index, hash(tags[index]), std::find(tags.data(), &tags[index], tags[index]) == &tags[index]);
        return;
    }
    std::fill_n(set, set_size, 0);
    for (std::size_t index = 0; index < tags.size(); ++index) {
        const std::uint64_t own = hash(tags[index]);
        std::size_t at = own & (set_size - 1);
        while (set[at] != 0 && ((set[at] ^ own) >> 32U != 0 || tags[(set[at] - 1) & 0xffffffffU] != tags[index]))
            at = (at + 1) & (set_size - 1);
        const bool is_first = set[at] == 0;
        if (is_first) set[at] = (own >> 32U << 32U) + index + 1;
        visit(index, own, is_first);
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
