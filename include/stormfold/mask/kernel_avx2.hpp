#pragma once

#include <stormfold/mask/blocks.hpp>

#if defined(__x86_64__) && defined(__GNUC__)

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#define STORMFOLD_DETAIL_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The Block of blocks.hpp in two registers, for Haswell, Zen and later.
class Avx2Block {
public:
    [[STORMFOLD_DETAIL_AVX2]] explicit Avx2Block(const char* bytes) noexcept { load(bytes); }
    [[STORMFOLD_DETAIL_AVX2]] Avx2Block(const char* bytes, std::size_t size) noexcept {
        std::array<char, block_size> padded{};
        std::memcpy(padded.data(), bytes, size);
        load(padded.data());
    }

    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Bits equal(char c) const noexcept {
        return bits(_mm256_cmpeq_epi8(low_, _mm256_set1_epi8(c)), _mm256_cmpeq_epi8(high_, _mm256_set1_epi8(c)));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Bits between(char low, char high) const noexcept {
        return bits(within(low_, low, high), within(high_, low, high));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Bits between_any_case(char low, char high) const noexcept {
        const __m256i lower = _mm256_set1_epi8(0x20);
        return bits(within(low_ | lower, low, high), within(high_ | lower, low, high));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Bits in(const NibbleSet& set) const noexcept {
        return bits(_mm256_cmpeq_epi8(low_, look_up(set.table, low_)),
                    _mm256_cmpeq_epi8(high_, look_up(set.table, high_)));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Bits pairs(const PairFilter& filter) const noexcept {
        const __m256i low = look_up(filter.first, low_);
        const __m256i high = look_up(filter.first, high_);
        const __m256i low_pairs = shift_in(low, low) & look_up(filter.second, low_);
        const __m256i high_pairs = shift_in(high, low) & look_up(filter.second, high_);
        const __m256i zero = _mm256_setzero_si256();
        return ~bits(_mm256_cmpeq_epi8(low_pairs, zero), _mm256_cmpeq_epi8(high_pairs, zero));
    }

    [[STORMFOLD_DETAIL_AVX2]] void squeeze(Bits keep, Bits marks, char* out) const noexcept {
        const auto low_keep = static_cast<std::uint32_t>(keep);
        squeeze_half(mark(low_, marks), low_keep, out);
        squeeze_half(mark(high_, marks >> 32), static_cast<std::uint32_t>(keep >> 32), out + std::popcount(low_keep));
    }

private:
    [[STORMFOLD_DETAIL_AVX2]] void load(const char* bytes) noexcept {
        low_ = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
        high_ = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + 32));
    }
    [[STORMFOLD_DETAIL_AVX2]] static Bits bits(__m256i low, __m256i high) noexcept {
        return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
               Bits{static_cast<std::uint32_t>(_mm256_movemask_epi8(high))} << 32;
    }
    /// Moves the range to the bottom of the signed bytes, where one comparison tests for it.
    [[STORMFOLD_DETAIL_AVX2]] static __m256i within(__m256i bytes, char low, char high) noexcept {
        const __m256i moved = _mm256_add_epi8(bytes, _mm256_set1_epi8(static_cast<char>(128 - low)));
        return _mm256_cmpgt_epi8(_mm256_set1_epi8(static_cast<char>(high - low - 127)), moved);
    }
    [[STORMFOLD_DETAIL_AVX2]] static __m256i look_up(const std::array<std::uint8_t, 16>& table,
                                                     __m256i bytes) noexcept {
        const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data()));
        return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), bytes & _mm256_set1_epi8(15));
    }
    /// Moves every byte up by one, and brings in the last of `before`.
    [[STORMFOLD_DETAIL_AVX2]] static __m256i shift_in(__m256i bytes, __m256i before) noexcept {
        return _mm256_alignr_epi8(bytes, _mm256_permute2x128_si256(before, bytes, 0x21), 15);
    }
    /// Puts `value_mark` where the low half of `marks` has a bit.
    [[STORMFOLD_DETAIL_AVX2]] static __m256i mark(__m256i bytes, Bits marks) noexcept {
        const __m256i byte_of = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
        const __m256i bit_of = _mm256_set1_epi64x(static_cast<long long>(0x8040201008040201));
        const __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32(static_cast<int>(marks)), byte_of);
        return _mm256_blendv_epi8(bytes, _mm256_set1_epi8(value_mark), _mm256_cmpeq_epi8(spread & bit_of, bit_of));
    }
    [[STORMFOLD_DETAIL_AVX2]] static void squeeze_half(__m256i bytes, std::uint32_t keep, char* out) noexcept {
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
    normalize_blocks<Avx2Block>(text, rules, out);
}

inline bool has_avx2() noexcept {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask

#undef STORMFOLD_DETAIL_AVX2

#endif
