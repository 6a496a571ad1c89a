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

// Three ways to tell the first occurrence of a tag from its repeats, each the fastest at its size.
//
// All call `visit(index, hash, is_first)` once per tag, in no promised order. A repeat has the hash and the text of
// an earlier tag, so a collision never drops one. `visit` may overwrite a repeat, which is not read again.

namespace stormfold::inline STORMFOLD_ABI::detail {

using Tags = std::span<const std::string_view>;
using HashedTag = std::pair<std::uint64_t, std::string_view>;

inline constexpr std::size_t max_scanned_tags = 4;
inline constexpr std::size_t max_probed_tags = 512;

template <class Hash, class Visit>
void scan_tags(Tags tags, Hash hash, Visit& visit) noexcept {
    for (std::size_t i = tags.size(); i-- > 0;) {
        std::size_t earlier = 0;
        while (earlier < i && tags[earlier] != tags[i]) ++earlier;
        visit(i, hash(tags[i]), earlier == i);
    }
}

/// An open-addressing set on the stack. Only the part that this many tags need is cleared.
template <class Hash, class Visit>
[[STORMFOLD_NOINLINE]] void probe_tags(Tags tags, Hash hash, Visit& visit) noexcept {
    constexpr auto slots_for = [](std::size_t count) { return std::bit_ceil(count + count / 8 + 1); };
    constexpr std::uint16_t vacant = 0xffff;
    std::array<std::uint64_t, max_probed_tags> hashes;
    std::array<std::uint16_t, slots_for(max_probed_tags)> table;
    const std::size_t mask = slots_for(tags.size()) - 1;
    std::fill_n(table.begin(), mask + 1, vacant);

    // Hashing comes first, so that a mispredicted probe does not hold up the next tag's multiplications.
    for (std::size_t i = 0; i < tags.size(); ++i) hashes[i] = hash(tags[i]);
    for (std::size_t i = 0; i < tags.size(); ++i) {
        std::size_t at = hashes[i] & mask;
        while (table[at] != vacant && (hashes[table[at]] != hashes[i] || tags[table[at]] != tags[i]))
            at = (at + 1) & mask;
        const bool is_first = table[at] == vacant;
        if (is_first) table[at] = static_cast<std::uint16_t>(i);
        visit(i, hashes[i], is_first);
    }
}

/// The only way that allocates. False if the memory is refused.
template <class Hash, class Visit>
[[STORMFOLD_NOINLINE, STORMFOLD_COLD]] bool sort_tags(Tags tags, Hash hash, Visit& visit) noexcept {
    using Entry = std::pair<HashedTag, std::size_t>;  // With its index, so that the earliest of equal tags comes first.
    const std::unique_ptr<Entry[]> sorted{new (std::nothrow) Entry[tags.size()]};
    if (!sorted) return false;
    for (std::size_t i = 0; i < tags.size(); ++i) sorted[i] = {{hash(tags[i]), tags[i]}, i};
    std::sort(sorted.get(), sorted.get() + tags.size());
    for (std::size_t i = 0; i < tags.size(); ++i)
        visit(sorted[i].second, sorted[i].first.first, i == 0 || sorted[i].first != sorted[i - 1].first);
    return true;
}

template <class Hash, class Visit>
void visit_tags(Tags tags, Hash hash, Visit visit) noexcept {
    if (tags.size() > max_scanned_tags && tags.size() <= max_probed_tags) {
        probe_tags(tags, hash, visit);
    } else if (tags.size() <= max_scanned_tags || !sort_tags(tags, hash, visit)) {
        scan_tags(tags, hash, visit);
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
