#pragma once

#include <stormfold/mask/blocks.hpp>

#if defined(__AARCH64EL__) && defined(__ARM_NEON)

#include <arm_neon.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The Block of blocks.hpp in four registers. Every AArch64 CPU has them.
class NeonBlock {
public:
    explicit NeonBlock(const char* bytes) noexcept { load(bytes); }
    NeonBlock(const char* bytes, std::size_t size) noexcept {
        std::array<char, block_size> padded{};
        std::memcpy(padded.data(), bytes, size);
        load(padded.data());
    }

    [[nodiscard]] Bits equal(char c) const noexcept {
        return bits([&](std::size_t i) { return vceqq_u8(parts_[i], splat(c)); });
    }
    [[nodiscard]] Bits between(char low, char high) const noexcept {
        return bits([&](std::size_t i) { return vcleq_u8(parts_[i] - splat(low), splat(high - low)); });
    }
    [[nodiscard]] Bits between_any_case(char low, char high) const noexcept {
        return bits([&](std::size_t i) { return vcleq_u8((parts_[i] | splat(0x20)) - splat(low), splat(high - low)); });
    }
    [[nodiscard]] Bits in(const NibbleSet& set) const noexcept {
        return bits([&](std::size_t i) { return vceqq_u8(parts_[i], look_up(set.table, i)); });
    }
    [[nodiscard]] Bits pairs(const PairFilter& filter) const noexcept {
        return bits([&](std::size_t i) {
            const uint8x16_t firsts = vextq_u8(look_up(filter.first, i == 0 ? 0 : i - 1), look_up(filter.first, i), 15);
            return vtstq_u8(firsts, look_up(filter.second, i));
        });
    }

    void squeeze(Bits keep, Bits marks, char* out) const noexcept {
        const uint8x8_t counts = vcnt_u8(vcreate_u8(keep));
        Bits offsets =
            vget_lane_u64(vreinterpret_u64_u8(counts), 0) * 0x0101010101010100;  // running sums of the counts
        const auto squeeze_eight = [&](uint8x8_t bytes) {
            const uint8x8_t is_mark = vtst_u8(vdup_n_u8(static_cast<std::uint8_t>(marks)), vcreate_u8(bit_of_byte));
            const uint8x8_t marked = vbsl_u8(is_mark, vdup_n_u8(value_mark), bytes);
            vst1_u8(reinterpret_cast<std::uint8_t*>(out + (offsets & 0xff)),
                    vtbl1_u8(marked, vcreate_u8(squeeze_shuffles[keep & 0xff])));
            keep >>= 8;
            marks >>= 8;
            offsets >>= 8;
        };
#pragma GCC unroll 4
        for (const uint8x16_t part : parts_) {
            squeeze_eight(vget_low_u8(part));
            squeeze_eight(vget_high_u8(part));
        }
    }

private:
    static constexpr std::uint64_t bit_of_byte = 0x8040201008040201;

    void load(const char* text) noexcept {
        const auto* bytes = reinterpret_cast<const std::uint8_t*>(text);
        parts_ = {vld1q_u8(bytes), vld1q_u8(bytes + 16), vld1q_u8(bytes + 32), vld1q_u8(bytes + 48)};
    }
    static uint8x16_t splat(int byte) noexcept { return vdupq_n_u8(static_cast<std::uint8_t>(byte)); }
    [[nodiscard]] uint8x16_t look_up(const std::array<std::uint8_t, 16>& table, std::size_t part) const noexcept {
        return vqtbl1q_u8(vld1q_u8(table.data()), parts_[part] & splat(15));
    }
    /// NEON has no instruction that gathers a bit from each byte, so each byte keeps its own bit and neighbours add up.
    template <class Test>
    [[gnu::always_inline]] static Bits bits(Test test) noexcept {
        const uint8x16_t own = vreinterpretq_u8_u64(vdupq_n_u64(bit_of_byte));
        const uint8x16_t sums =
            vpaddq_u8(vpaddq_u8(test(0) & own, test(1) & own), vpaddq_u8(test(2) & own, test(3) & own));
        return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
    }

    std::array<uint8x16_t, 4> parts_;
};

[[gnu::flatten]] inline void normalize_neon(Text text, const Rules& rules, Output& out) {
    normalize_blocks<NeonBlock>(text, rules, out);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask

#endif
