#pragma once

#include <stormfold/detail/spill/format.hpp>
#include <stormfold/detail/text/bytes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// Writes the items of format.hpp. The caller has made room for them, and for `slack` bytes more.
struct Encoder {
    static constexpr std::size_t slack = 8;
    static constexpr std::size_t longest_number = 10;
    static constexpr std::size_t longest_digits = 5;

    char* at = nullptr;
    Checksum checksum{};

    void number(std::uint64_t value) noexcept {
        checksum.add(value);
        for (; value >= 0x80; value >>= 7U) *at++ = static_cast<char>(value | 0x80U);
        *at++ = static_cast<char>(value);
    }

    void entry(Entry kind, std::size_t index = 0) noexcept { number(static_cast<std::uint64_t>(kind) + index); }

    /// Gives the address of the copy.
    const char* unpacked_text(std::string_view bytes) noexcept {
        number(2 * bytes.size());
        checksum.add(Murmur3{}(bytes));
        return std::exchange(at, std::copy(bytes.begin(), bytes.end(), at));
    }

    void text(std::string_view bytes) noexcept {
        static constexpr ByteSet is_packable{"0123456789abcdef"};
        if (!std::all_of(bytes.begin(), bytes.end(), [](char c) { return is_packable(c); })) {
            unpacked_text(bytes);
            return;
        }
        number(2 * bytes.size() + 1);
        checksum.add(Murmur3{}(bytes));
        for (std::size_t done = 0; done < bytes.size(); done += 8) {
            const std::size_t size = std::min<std::size_t>(bytes.size() - done, 8);
            store(pack(hex_values(load_partial(&bytes[done], size))), (size + 1) / 2);
        }
    }

    /// The low nibbles of the last `count` bytes of `word`.
    void digits(std::uint64_t word, unsigned count) noexcept {
        const std::uint64_t item = pack(word) >> (32 - 4 * count) << 4U | count;
        checksum.add(item);
        store(item, count / 2 + 1);
    }

    /// Puts the value of each hexadecimal digit in the low nibble of its byte.
    static std::uint64_t hex_values(std::uint64_t word) noexcept {
        return (word & low_nibbles) + (word >> 6U & ones) * 9;
    }

    /// The edits that make `record` of `example`. False, and nothing is of use, if they would take over `most` bytes.
    ///
    /// The two are repeats, so they are expected to differ in a word here and there. If what follows the word differs
    /// too, the rest of the line is replaced.
    [[nodiscard]] bool edits(std::string_view example, std::string_view record, std::size_t most) noexcept {
        const char* const start = at;
        for (;;) {
            const std::size_t shared = shared_size(example, record);
            example.remove_prefix(shared);
            record.remove_prefix(shared);
            if (example.empty() && record.empty()) break;
            std::size_t skipped = word_size(example);
            std::size_t inserted = word_size(record);
            if (example.substr(skipped, 1) != record.substr(inserted, 1)) {
                skipped = (std::min)(example.find('\n'), example.size());
                inserted = (std::min)(record.find('\n'), record.size());
                if (skipped == example.size() || inserted == record.size()) {
                    skipped = example.size();
                    inserted = record.size();
                }
            }
            if (static_cast<std::size_t>(at - start) + inserted > most) return false;
            number(shared + 1);
            number(skipped);
            text(record.substr(0, inserted));
            example.remove_prefix(skipped);
            record.remove_prefix(inserted);
        }
        number(0);
        return true;
    }

private:
    static constexpr std::uint64_t ones = 0x0101010101010101;
    static constexpr std::uint64_t low_nibbles = ones * 0x0f;

    static std::uint64_t pack(std::uint64_t word) noexcept {
        word &= low_nibbles;
        word = (word | word >> 4U) & 0x00ff00ff00ff00ff;
        word = (word | word >> 8U) & 0x0000ffff0000ffff;
        return static_cast<std::uint32_t>(word | word >> 16U);
    }

    void store(std::uint64_t word, std::size_t size) noexcept {
        std::memcpy(at, &word, sizeof word);
        at += size;
    }

    static std::size_t word_size(std::string_view bytes) noexcept {
        std::size_t size = 0;
        while (size < bytes.size() && is_alnum(bytes[size])) ++size;
        return size;
    }

    static std::size_t shared_size(std::string_view one, std::string_view other) noexcept {
        const std::size_t most = (std::min)(one.size(), other.size());
        std::size_t size = 0;
        for (; size + 8 <= most; size += 8) {
            const std::uint64_t differences =
                load_little_endian<std::uint64_t>(&one[size]) ^ load_little_endian<std::uint64_t>(&other[size]);
            if (differences != 0) return size + static_cast<unsigned>(std::countr_zero(differences)) / 8;
        }
        while (size < most && one[size] == other[size]) ++size;
        return size;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
