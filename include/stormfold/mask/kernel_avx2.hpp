#pragma once

#include <stormfold/mask/blocks.hpp>

#if defined(__x86_64__) && defined(__GNUC__)

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#define STORMFOLD_DETAIL_AVX2 gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The Block of blocks.hpp in two registers, for Haswell, Zen and later.
class Avx2Block {
public:
    using Bits = Lanes<FourWords>;

    Avx2Block() = default;
    [[STORMFOLD_DETAIL_AVX2]] explicit Avx2Block(const char* bytes) noexcept { load(bytes); }
    [[STORMFOLD_DETAIL_AVX2]] Avx2Block(const char* bytes, std::size_t size) noexcept {
        std::array<char, block_size> padded{};
        std::memcpy(padded.data(), bytes, size);
        load(padded.data());
    }

    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word equal(char c) const noexcept {
        return bits(_mm256_cmpeq_epi8(low_, splat(c)), _mm256_cmpeq_epi8(high_, splat(c)));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word between(char low, char high) const noexcept {
        return bits(within(low_, low, high), within(high_, low, high));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word between_any_case(char low, char high) const noexcept {
        const __m256i lower = splat(0x20);
        return bits(within(low_ | lower, low, high), within(high_ | lower, low, high));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word in(const NibbleSet& set) const noexcept {
        const __m256i nibble = splat(15);
        return bits(_mm256_cmpeq_epi8(low_, look_up(set.table, low_ & nibble)),
                    _mm256_cmpeq_epi8(high_, look_up(set.table, high_ & nibble)));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word endings(const EndingFilter& filter) const noexcept {
        return ~bits(misses(filter, nibbles(low_), _mm256_setzero_si256()),
                     misses(filter, nibbles(high_), nibbles(low_)));
    }
    [[STORMFOLD_DETAIL_AVX2]] static unsigned occupied(const Bits& bits) noexcept {
        const __m256i empty = _mm256_cmpeq_epi64(reinterpret_cast<__m256i>(bits.words), _mm256_setzero_si256());
        return static_cast<unsigned>(_mm256_movemask_pd(_mm256_castsi256_pd(empty))) ^ 15U;
    }

    [[STORMFOLD_DETAIL_AVX2]] void squeeze(Word keep, Word marks, char* out) const noexcept {
        const auto low_keep = static_cast<std::uint32_t>(keep);
        squeeze_half(low_, low_keep, static_cast<std::uint32_t>(marks), out);
        squeeze_half(high_, static_cast<std::uint32_t>(keep >> 32), static_cast<std::uint32_t>(marks >> 32),
                     out + std::popcount(low_keep));
    }

private:
    [[STORMFOLD_DETAIL_AVX2]] static __m256i splat(int byte) noexcept {
        return _mm256_set1_epi32(static_cast<int>(repeated_bytes[static_cast<std::uint8_t>(byte)]));
    }
    [[STORMFOLD_DETAIL_AVX2]] void load(const char* bytes) noexcept {
        low_ = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
        high_ = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + 32));
    }
    [[STORMFOLD_DETAIL_AVX2]] static Word bits(__m256i low, __m256i high) noexcept {
        return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
               Word{static_cast<std::uint32_t>(_mm256_movemask_epi8(high))} << 32;
    }
    /// Moves the range to the bottom of the signed bytes, where one comparison tests for it.
    [[STORMFOLD_DETAIL_AVX2]] static __m256i within(__m256i bytes, char low, char high) noexcept {
        const __m256i moved = _mm256_add_epi8(bytes, splat(128 - low));
        return _mm256_cmpgt_epi8(splat(high - low - 127), moved);
    }
    [[STORMFOLD_DETAIL_AVX2]] static __m256i look_up(const EndingFilter::Table& table, __m256i indices) noexcept {
        const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data()));
        return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), indices);
    }
    [[STORMFOLD_DETAIL_AVX2]] static __m256i nibbles(__m256i bytes) noexcept {
        return bytes & splat(15) & within(bytes | splat(0x20), 'a', 'z');
    }
    [[STORMFOLD_DETAIL_AVX2]] static __m256i misses(const EndingFilter& filter, __m256i last, __m256i before) noexcept {
        const __m256i earlier = _mm256_permute2x128_si256(before, last, 0x21);
        const __m256i buckets = look_up(filter.table(0), last) &
                                look_up(filter.table(1), _mm256_alignr_epi8(last, earlier, 15)) &
                                look_up(filter.table(2), _mm256_alignr_epi8(last, earlier, 14)) &
                                look_up(filter.table(3), _mm256_alignr_epi8(last, earlier, 13));
        return _mm256_cmpeq_epi8(buckets, _mm256_setzero_si256());
    }
    /// Puts `value_mark` where `marks` has a bit.
    [[STORMFOLD_DETAIL_AVX2]] static __m256i mark(__m256i bytes, std::uint32_t marks) noexcept {
        const __m256i byte_of = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
        const __m256i bit_of = _mm256_set1_epi64x(static_cast<long long>(0x8040201008040201));
        const __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32(static_cast<int>(marks)), byte_of);
        return _mm256_blendv_epi8(bytes, splat(value_mark), _mm256_cmpeq_epi8(spread & bit_of, bit_of));
    }
    [[STORMFOLD_DETAIL_AVX2]] static void squeeze_half(__m256i bytes, std::uint32_t keep, std::uint32_t marks,
                                                       char* out) noexcept {
        if (((keep & (keep + 1)) | marks) == 0) {  // No value here, as in half of a stack trace.
            _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), bytes);
            return;
        }
        bytes = mark(bytes, marks);
        const __m128i low = _mm256_castsi256_si128(bytes);
        const __m128i high = _mm256_extracti128_si256(bytes, 1);
        squeeze_eight(low, keep & 0xff, out);
        squeeze_eight(_mm_unpackhi_epi64(low, low), keep >> 8 & 0xff, out + std::popcount(keep & 0xff));
        squeeze_eight(high, keep >> 16 & 0xff, out + std::popcount(keep & 0xffff));
        squeeze_eight(_mm_unpackhi_epi64(high, high), keep >> 24, out + std::popcount(keep & 0xffffff));
    }
    [[STORMFOLD_DETAIL_AVX2]] static void squeeze_eight(__m128i bytes, std::uint32_t keep, char* out) noexcept {
        _mm_storeu_si64(out, _mm_shuffle_epi8(bytes, _mm_loadu_si64(&squeeze_shuffles[keep])));
    }

    __m256i low_;
    __m256i high_;
};

[[STORMFOLD_DETAIL_AVX2]] inline void normalize_avx2(Text text, const Rules& rules, Output& out) {
    Batch<Avx2Block>::normalize(text, rules, out);
}

inline bool has_avx2() noexcept {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask

#undef STORMFOLD_DETAIL_AVX2

#endif
