#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/words/lists.hpp>
#include <stormfold/hash/murmur.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::words {

/// Calls `visit(word, roles)` for each word of each list that gives one of the `wanted` roles.
template <class Visit>
constexpr void for_each_word(Roles wanted, Visit visit) {
    for (const WordList& list : word_lists) {
        if ((list.roles & wanted) == 0) continue;
        const char* word = list.words.data();
        const char* const end = word + list.words.size();
        while (word < end) {
            const char* stop = word;
            while (stop != end && *stop != ' ') ++stop;
            visit(std::string_view{word, static_cast<std::size_t>(stop - word)}, list.roles);
            word = stop == end ? end : stop + 1;
        }
    }
}

/// A hash table of words and their roles, which knows a word in either case by a 64-bit key.
///
/// The compiler builds `word_table`, so a look-up has nothing to initialise and never waits. Compilers are slow to
/// evaluate calls, even those of `std::array`, which is why this keeps to pointers and built-in arrays.
class WordTable {
public:
    /// Raise it if need be, and keep it under a third of `bucket_count`.
    static constexpr std::size_t max_words = 1200;

    constexpr void add(std::string_view word, Roles roles) noexcept {
        const std::uint64_t key = key_of(word.data(), word.size());
        std::uint16_t& number = numbers_[find(key)];
        if (number == 0) number = ++size_;
        entries_[number] = {key, entries_[number].roles | roles};
    }

    /// The roles of a word, or 0. The word must not end with a space or NUL.
    [[nodiscard, STORMFOLD_NOINLINE]] Roles roles(std::string_view word) const noexcept {
        return entries_[numbers_[find(key_of(word.data(), word.size()))]].roles;
    }

private:
    static constexpr unsigned bucket_bits = 12;
    static constexpr std::size_t bucket_count = std::size_t{1} << bucket_bits;

    static constexpr std::uint64_t any_case = 0xdfdfdfdfdfdfdfdf;
    static constexpr std::uint64_t spread = 0x9e3779b97f4a7c15;

    struct Entry {
        std::uint64_t key;
        Roles roles;
    };

    /// It leaves out bit 5, which is a letter's case. A long word is known by its size and its first and last eight.
    static constexpr std::uint64_t key_of(const char* letters, std::size_t size) noexcept {
        const std::uint64_t head = (load_partial(letters, size < 8 ? size : 8) & any_case) * spread;
        if (size <= 8) return head;
        return (std::rotl(head + size, 29) ^ (load_little_endian<std::uint64_t>(letters + size - 8) & any_case)) *
               spread;
    }

    /// The bucket that holds the key, or the empty one where it would go. Both end the search at the same branch, since
    /// whether a word is known cannot be predicted.
    [[nodiscard]] constexpr std::size_t find(std::uint64_t key) const noexcept {
        for (auto bucket = static_cast<std::size_t>(key >> (64 - bucket_bits));; bucket = (bucket + 1) % bucket_count) {
            const std::uint64_t found = entries_[numbers_[bucket]].key;
            if ((found < (found ^ key) ? found : found ^ key) == 0) return bucket;
        }
    }

    /// Each bucket's entry. An empty bucket has entry 0, whose key and roles are 0.
    std::uint16_t numbers_[bucket_count]{};
    Entry entries_[max_words + 1]{};
    std::uint16_t size_ = 0;
};

inline constexpr WordTable word_table = [] {
    WordTable table;
    for_each_word(~Roles{0}, [&](std::string_view word, Roles roles) { table.add(word, roles); });
    return table;
}();

}  // namespace stormfold::inline STORMFOLD_ABI::detail::words
