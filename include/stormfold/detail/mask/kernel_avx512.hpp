#pragma once

#include <stormfold/detail/mask/blocks.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <immintrin.h>

#define STORMFOLD_DETAIL_AVX512 \
    gnu::target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,lzcnt,popcnt" STORMFOLD_DETAIL_EVEX512)

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The Block of blocks.hpp in one register, for Ice Lake, Zen 4 and later.
class Avx512Block {
public:
    using Bits = Lanes<EightWords>;

    template <auto Job, class Result, class... Args>
    [[STORMFOLD_DETAIL_AVX512, gnu::flatten]] static Result call(Args... args) {
        return Job(args...);
    }

    [[STORMFOLD_DETAIL_AVX512]] explicit Avx512Block(const char* bytes) noexcept : bytes_(_mm512_loadu_si512(bytes)) {}

    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word between(char low, char high) const noexcept {
        return within(bytes_, low, high);
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word between_any_case(char low, char high) const noexcept {
        return within(bytes_ | splat(0x20), low, high);
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word in(const NibbleSet& set) const noexcept {
        return _mm512_cmpeq_epi8_mask(bytes_, look_up(set.table, bytes_ & splat(15)));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX512]] Word endings(const EndingFilter& filter) const noexcept {
        const __m512i last = _mm512_maskz_mov_epi8(between_any_case('a', 'z'), bytes_ & splat(15));
        const __m512i earlier = _mm512_maskz_alignr_epi64(0xff, last, _mm512_setzero_si512(), 6);
        return _mm512_test_epi8_mask(look_up(filter.table(0), last) &
                                         look_up(filter.table(1), _mm512_alignr_epi8(last, earlier, 15)) &
                                         look_up(filter.table(2), _mm512_alignr_epi8(last, earlier, 14)),
                                     look_up(filter.table(3), _mm512_alignr_epi8(last, earlier, 13)));
    }
    [[STORMFOLD_DETAIL_AVX512]] static bool any(const Bits& lanes) noexcept {
        return _mm512_cmpneq_epi64_mask(reinterpret_cast<__m512i>(lanes.words), _mm512_setzero_si512()) != 0;
    }

    [[STORMFOLD_DETAIL_AVX512]] static void squeeze(const char* bytes, Word keep, Word marks, char* out) noexcept {
        const __m512i marked = _mm512_mask_mov_epi8(_mm512_loadu_si512(bytes), marks, splat(value_mark));
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(keep, marked));
    }

private:
    [[STORMFOLD_DETAIL_AVX512]] static __m512i splat(int byte) noexcept {
        return _mm512_set1_epi8(static_cast<char>(byte));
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
