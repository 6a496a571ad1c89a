#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/version.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace stormfold::inline STORMFOLD_ABI::detail {

template <class Word>
constexpr Word load_little_endian(const char* bytes) noexcept {
    Word word = 0;
    if (std::endian::native == std::endian::little && !std::is_constant_evaluated()) {
        std::memcpy(&word, bytes, sizeof word);
    } else {
        for (std::size_t i = 0; i < sizeof word; ++i) word |= Word{static_cast<unsigned char>(bytes[i])} << (8 * i);
    }
    return word;
}

/// Up to eight bytes as a little-endian number. Overlapping loads avoid both a loop and a read past the end.
constexpr std::uint64_t load_partial(const char* bytes, std::size_t size) noexcept {
    if (size >= 4) {
        const std::uint64_t high = load_little_endian<std::uint32_t>(bytes + size - 4);
        return load_little_endian<std::uint32_t>(bytes) | high << (8 * (size - 4));
    }
    if (size == 0) return 0;
    const auto placed = [bytes](std::size_t i) {
        return std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
    };
    return placed(0) | placed(size / 2) | placed(size - 1);
}

/// MurmurHash3 x64-128 with seed 0, over text that comes in pieces.
class Murmur3Stream {
public:
    /// Takes a piece whose size is a multiple of 16.
    [[STORMFOLD_ALWAYS_INLINE]] void add(std::string_view piece) noexcept {
        size_ += piece.size();
        std::uint64_t low = low_;
        std::uint64_t high = high_;
        const char* const end = piece.data() + piece.size();

        STORMFOLD_UNROLL(4)
        for (const char* at = piece.data(); at != end; at += 16) {
            low = (std::rotl(low ^ scramble_low(load_little_endian<std::uint64_t>(at)), 27) + high) * 5 + 0x52dce729;
            high =
                (std::rotl(high ^ scramble_high(load_little_endian<std::uint64_t>(at + 8)), 31) + low) * 5 + 0x38495ab5;
        }
        low_ = low;
        high_ = high;
    }

    /// Takes the last piece, of any size, and gives the first 64 bits of the hash.
    std::uint64_t finish(std::string_view piece) noexcept {
        const std::size_t rest = piece.size() % 16;
        const char* const tail = piece.data() + (piece.size() - rest);
        add({piece.data(), piece.size() - rest});
        std::uint64_t low = low_ ^ (size_ + rest);
        std::uint64_t high = high_ ^ (size_ + rest);
        low ^= scramble_low(load_partial(tail, rest > 8 ? 8 : rest));
        if (rest > 8) high ^= scramble_high(load_partial(tail + 8, rest - 8));
        low += high;
        return avalanche(low) + avalanche(high + low);
    }

private:
    static constexpr std::uint64_t first = 0x87c37b91114253d5;
    static constexpr std::uint64_t second = 0x4cf5ad432745937f;

    static std::uint64_t scramble_low(std::uint64_t word) noexcept { return std::rotl(word * first, 31) * second; }
    static std::uint64_t scramble_high(std::uint64_t word) noexcept { return std::rotl(word * second, 33) * first; }
    static std::uint64_t avalanche(std::uint64_t word) noexcept {
        word = (word ^ (word >> 33)) * 0xff51afd7ed558ccd;
        word = (word ^ (word >> 33)) * 0xc4ceb9fe1a85ec53;
        return word ^ (word >> 33);
    }

    std::uint64_t low_ = 0;
    std::uint64_t size_ = 0;  // Between the halves, or clang moves their arithmetic into a vector register.
    std::uint64_t high_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail

namespace stormfold::inline STORMFOLD_ABI {

/// The default Hasher: the first 64 bits of MurmurHash3 x64-128 with seed 0. The same on every CPU.
struct Murmur3 {
    std::uint64_t operator()(std::string_view text) const noexcept { return detail::Murmur3Stream{}.finish(text); }
};

/// MurmurHash64A with seed 0x9747b28c.
struct Murmur64A {
    std::uint64_t operator()(std::string_view text) const noexcept {
        constexpr std::uint64_t factor = 0xc6a4a7935bd1e995;
        const auto fold = [](std::uint64_t word) { return word ^ (word >> 47); };
        std::uint64_t hash = 0x9747b28c ^ (text.size() * factor);
        for (; text.size() >= 8; text.remove_prefix(8))
            hash = (hash ^ (fold(detail::load_little_endian<std::uint64_t>(&text.front()) * factor) * factor)) * factor;
        if (!text.empty()) hash = (hash ^ detail::load_partial(text.data(), text.size())) * factor;
        return fold(fold(hash) * factor);
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI
