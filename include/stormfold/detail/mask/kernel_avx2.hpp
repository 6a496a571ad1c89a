#pragma once

#include <stormfold/detail/mask/blocks.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#define STORMFOLD_DETAIL_AVX2 gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The Block of blocks.hpp in two registers, for Haswell, Zen and later.
class Avx2Block : public SplitBlock {
public:
    static constexpr std::size_t width = 32;
    static constexpr std::size_t bits = 1;

    template <auto Job, class Result, class... Args>
    [[STORMFOLD_DETAIL_AVX2, STORMFOLD_NOINLINE, gnu::flatten]] static Result call(Args... args) {
        return Job(args...);
    }

    [[STORMFOLD_DETAIL_AVX2]] explicit Avx2Block(const char* bytes) noexcept
        : low_(load(bytes)), high_(load(bytes + width)) {}

    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word between(char low, char high) const noexcept {
        return gather(within(low_, low, high), within(high_, low, high));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word between_any_case(char low, char high) const noexcept {
        const __m256i lower = splat(0x20);
        return gather(within(low_ | lower, low, high), within(high_ | lower, low, high));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word in(const NibbleSet& set) const noexcept {
        const __m256i nibble = splat(15);
        return gather(_mm256_cmpeq_epi8(low_, look_up_constant(set.table, low_ & nibble)),
                      _mm256_cmpeq_epi8(high_, look_up_constant(set.table, high_ & nibble)));
    }
    [[nodiscard, STORMFOLD_DETAIL_AVX2]] Word endings(const EndingFilter& filter) const noexcept {
        return ~gather(misses(filter, nibbles(low_), _mm256_setzero_si256()),
                       misses(filter, nibbles(high_), nibbles(low_)));
    }
    [[STORMFOLD_DETAIL_AVX2]] static bool any(const Bits& lanes) noexcept {
        return _mm256_testz_si256(load(&lanes), load(&lanes)) == 0;
    }

    [[STORMFOLD_DETAIL_AVX2]] static bool equal_blocks(const char* record, const char* example) noexcept {
        __m256i differences = _mm256_setzero_si256();
        STORMFOLD_UNROLL(4)
        for (std::size_t at = 0; at < 4 * width; at += width) differences |= load(record + at) ^ load(example + at);
        return _mm256_testz_si256(differences, differences) != 0;
    }
    [[STORMFOLD_DETAIL_AVX2]] static Word weigh_letters(const char* bytes, std::size_t size) noexcept {
        __m256i sums = _mm256_setzero_si256();
        const __m256i least = _mm256_set1_epi8('f');
        std::size_t at = 0;
        for (; at + 4 * width <= size; at += 4 * width) {
            STORMFOLD_UNROLL(4)
            for (std::size_t part = 0; part < 4 * width; part += width)
                sums += _mm256_sad_epu8(_mm256_max_epu8(least, load(bytes + at + part)), least);
        }
        for (; at < size; at += width) sums += _mm256_sad_epu8(_mm256_max_epu8(least, load(bytes + at)), least);
        return static_cast<Word>(sums[0] + sums[1] + sums[2] + sums[3]);
    }
    [[STORMFOLD_DETAIL_AVX2]] static Word unfit(const char* record, const char* example, const void* classes) noexcept {
        const __m256i bytes = load(record);
        const __m256i high = _mm256_srli_epi16(bytes, 4) & _mm256_set1_epi8(15);
        const __m256i found =
            look_up_constant(class_by_low_nibble, bytes) & look_up_constant(class_by_high_nibble, high);
        const __m256i fitting = (found & load(classes)) | _mm256_cmpeq_epi8(bytes, load(example));
        return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(fitting, _mm256_setzero_si256())));
    }

private:
    [[STORMFOLD_DETAIL_AVX2]] static __m256i splat(int byte) noexcept {
        return _mm256_set1_epi8(static_cast<char>(byte));
    }
    [[STORMFOLD_DETAIL_AVX2]] static __m256i load(const void* bytes) noexcept {
        return _mm256_loadu_si256(static_cast<const __m256i*>(bytes));
    }
    [[STORMFOLD_DETAIL_AVX2]] static Word gather(__m256i low, __m256i high) noexcept {
        return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
               Word{static_cast<std::uint32_t>(_mm256_movemask_epi8(high))} << 32;
    }
    /// Moves the range to the bottom of the signed bytes, where one comparison tests for it.
    [[STORMFOLD_DETAIL_AVX2]] static __m256i within(__m256i bytes, char low, char high) noexcept {
        const __m256i moved = _mm256_add_epi8(bytes, splat(128 - low));
        return _mm256_cmpgt_epi8(splat(high - low - 127), moved);
    }
    [[STORMFOLD_DETAIL_AVX2]] static __m256i look_up(const NibbleTable& table, __m256i indices) noexcept {
        const __m128i entries = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data()));
        return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), indices);
    }
    /// The same with the table as numbers, of which a compiler makes one constant that stays in a register.
    [[STORMFOLD_DETAIL_AVX2]] static __m256i look_up_constant(const NibbleTable& table, __m256i indices) noexcept {
        const auto [low, high] = std::bit_cast<std::array<long long, 2>>(table);
        return _mm256_shuffle_epi8(_mm256_setr_epi64x(low, high, low, high), indices);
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

    __m256i low_;
    __m256i high_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask

#undef STORMFOLD_DETAIL_AVX2
