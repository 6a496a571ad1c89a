#pragma once

#include <stormfold/detail/mask/blocks.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <immintrin.h>

#include <cstdint>

#define STORMFOLD_DETAIL_AVX512 \
    gnu::target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,lzcnt,popcnt" STORMFOLD_DETAIL_EVEX512)

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The Vector of blocks.hpp in one register, for Ice Lake, Zen 4 and later.
class Avx512Vector {
public:
    template <auto Function, class Result, class... Args>
    [[STORMFOLD_DETAIL_AVX512, gnu::flatten]] static Result call(Args... args) {
        return Function(args...);
    }

    [[STORMFOLD_DETAIL_AVX512]] explicit Avx512Vector(const char* bytes) noexcept : bytes_(_mm512_loadu_si512(bytes)) {}

    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word equal(char c) const noexcept {
        return _mm512_cmpeq_epi8_mask(bytes_, splat(c));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word between(char low, char high) const noexcept {
        return within(bytes_, low, high);
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word between_any_case(char low, char high) const noexcept {
        return within(bytes_ | splat(0x20), low, high);
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word in(const NibbleSet& set) const noexcept {
        return _mm512_cmpeq_epi8_mask(bytes_, look_up(set.table, bytes_ & splat(15)));
    }
    [[STORMFOLD_DETAIL_AVX512]] void squeeze(Word keep, Word marks, char* out) const noexcept {
        const __m512i marked = _mm512_mask_mov_epi8(bytes_, marks, splat(value_mark));
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(keep, marked));
    }

private:
    [[STORMFOLD_DETAIL_AVX512]] static __m512i splat(int byte) noexcept {
        return _mm512_set1_epi64(static_cast<long long>(repeated_bytes[static_cast<std::uint8_t>(byte)][0]));
    }
    [[STORMFOLD_DETAIL_AVX512]] static Word within(__m512i bytes, char low, char high) noexcept {
        return _mm512_cmple_epu8_mask(_mm512_sub_epi8(bytes, splat(low)), splat(high - low));
    }
    [[STORMFOLD_DETAIL_AVX512]] static __m512i look_up(const NibbleTable& table, __m512i indices) noexcept {
        const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data()));
        return _mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(0xffff, entries), indices);
    }

    __m512i bytes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask

#undef STORMFOLD_DETAIL_AVX512
