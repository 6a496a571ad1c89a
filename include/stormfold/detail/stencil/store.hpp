#pragma once

#include <stormfold/detail/platform/prefetch.hpp>
#include <stormfold/detail/stencil/stencil.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// Names a stencil in a `Store`. 0 names none.
using Id = std::uint8_t;

/// Holds stencils of any size in fixed memory. Those that have gone unused for longest give way. Not thread-safe.
class Store {
public:
    static constexpr std::size_t arena_size = std::size_t{512} * 1024;

    struct Entry {
        std::uint64_t family_key = 0;
        std::uint32_t skeleton = 0;
        std::uint32_t offset = 0;  ///< In the arena; 0 while the entry is free.
        std::uint32_t size = 0;
        std::uint64_t last_used = 0;
    };

    [[nodiscard]] bool holds(Id id) const noexcept { return entries_[id].offset != 0; }
    [[nodiscard]] Entry& entry(Id id) noexcept { return entries_[id]; }
    /// Valid until the next `allocate`.
    [[nodiscard]] const Stencil& operator[](Id id) const noexcept {
        return *reinterpret_cast<const Stencil*>(&arena_[entries_[id].offset]);
    }

    /// Asks for all of a stencil at once. In a service it is cold, and each part says where the next one is.
    void expect(Id id) const noexcept {
        prefetch(&arena_[entries_[id].offset], std::min<std::size_t>(entries_[id].size, 4096));
    }

    /// The first stencil of this family after `id`, or 0.
    [[nodiscard]] Id next_of_family(Id id, std::uint64_t family_key) const noexcept {
        ++id;
        while (id != 0 && (entries_[id].family_key != family_key || !holds(id))) ++id;
        return id;
    }

    /// A free entry, or else the one that has gone unused for longest.
    [[nodiscard]] Id vacancy() const noexcept {
        for (Id id = 1; id != 0; ++id) {
            if (!holds(id)) return id;
        }
        return least_used();
    }

    /// Gives `id` a new block, in place of any that it had.
    [[nodiscard]] std::byte* allocate(Id id, std::size_t size) noexcept {
        release(id);
        const std::size_t needed = sizeof(Block) + (size + sizeof(Block) - 1) / sizeof(Block) * sizeof(Block);
        // Compacting while much is dead keeps the resident part of the arena near what the stencils need.
        if (end_ + needed > arena_size || end_ > 2 * live_ + arena_size / 16) {
            // Leaving an eighth free spaces the compactions out.
            while (live_ + needed > arena_size - arena_size / 8) release(least_used());
            compact();
        }
        const Block block{static_cast<std::uint32_t>(needed), id};
        std::memcpy(&arena_[end_], &block, sizeof block);
        entries_[id].offset = static_cast<std::uint32_t>(end_ + sizeof block);
        entries_[id].size = static_cast<std::uint32_t>(size);
        end_ += needed;
        live_ += needed;
        return &arena_[entries_[id].offset];
    }

    void release(Id id) noexcept {
        if (holds(id)) live_ -= block_at(entries_[id].offset - sizeof(Block)).size;
        entries_[id].offset = 0;
    }

private:
    /// Stands before each stencil, live or not, so that the arena can be walked.
    struct alignas(Stencil) Block {
        std::uint32_t size;
        Id id;
    };
    // An example, its classes and its note, with room for the arrays before them.
    static_assert(3 * max_record_size + arena_size / 16 < arena_size - arena_size / 8, "the largest stencil must fit");

    [[nodiscard]] Block block_at(std::size_t offset) const noexcept {
        Block block{};
        std::memcpy(&block, &arena_[offset], sizeof block);
        return block;
    }

    [[nodiscard]] Id least_used() const noexcept {
        Id least = 0;
        for (Id id = 1; id != 0; ++id) {
            if (holds(id) && (least == 0 || entries_[id].last_used < entries_[least].last_used)) least = id;
        }
        return least;
    }

    void compact() noexcept {
        std::size_t kept = 0;
        for (std::size_t at = 0; at < end_;) {
            const Block block = block_at(at);
            if (entries_[block.id].offset == at + sizeof block) {
                std::memmove(&arena_[kept], &arena_[at], block.size);
                entries_[block.id].offset = static_cast<std::uint32_t>(kept + sizeof block);
                kept += block.size;
            }
            at += block.size;
        }
        end_ = kept;
    }

    std::array<Entry, 256> entries_{};
    std::size_t end_ = 0;
    std::size_t live_ = 0;
    alignas(Block) std::array<std::byte, arena_size> arena_;  // Uninitialised, so not resident until it is used.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
