#pragma once

#include <stormfold/detail/mask/blocks.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <arm_neon.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// The Block of blocks.hpp in four registers. Every AArch64 CPU has them.
class NeonBlock : public SplitBlock {
public:
    static constexpr std::size_t width = 16;
    static constexpr std::size_t bits = 4;

    template <auto Job, class Result, class... Args>
    [[gnu::flatten]] static Result call(Args... args) {
        return Job(args...);
    }

    explicit NeonBlock(const char* bytes) noexcept
        : parts_{load(bytes), load(bytes + width), load(bytes + 2 * width), load(bytes + 3 * width)} {}

    [[nodiscard]] Word between(char low, char high) const noexcept {
        return gather([&](std::size_t i) { return vcleq_u8(parts_[i] - splat(low), splat(high - low)); });
    }
    [[nodiscard]] Word between_any_case(char low, char high) const noexcept {
        return gather(
            [&](std::size_t i) { return vcleq_u8((parts_[i] | splat(0x20)) - splat(low), splat(high - low)); });
    }
    [[nodiscard]] Word in(const NibbleSet& set) const noexcept {
        return gather([&](std::size_t i) { return vceqq_u8(parts_[i], look_up(set.table, parts_[i] & splat(15))); });
    }
    [[nodiscard]] Word endings(const EndingFilter& filter) const noexcept {
        return gather([&](std::size_t i) {
            const uint8x16_t last = nibbles(parts_[i]);
            const uint8x16_t earlier = i == 0 ? splat(0) : nibbles(parts_[i - 1]);
            return vtstq_u8(look_up(filter.table(0), last) & look_up(filter.table(1), vextq_u8(earlier, last, 15)),
                            look_up(filter.table(2), vextq_u8(earlier, last, 14)) &
                                look_up(filter.table(3), vextq_u8(earlier, last, 13)));
        });
    }
    static bool any(const Bits& lanes) noexcept {
        return (lanes.words[0] | lanes.words[1] | lanes.words[2] | lanes.words[3]) != 0;
    }

    static bool equal_blocks(const char* record, const char* example) noexcept {
        uint8x16_t same = splat(0xff);
        STORMFOLD_UNROLL(8)
        for (std::size_t at = 0; at < 8 * width; at += width) same &= vceqq_u8(load(record + at), load(example + at));
        return narrow(same) == ~Word{0};
    }
    static Word weigh_letters(const char* bytes, std::size_t size) noexcept {
        uint32x4_t sums = vdupq_n_u32(0);
        for (std::size_t at = 0; at < size; at += width)
            sums = vpadalq_u16(sums, vpaddlq_u8(vqsubq_u8(load(bytes + at), splat('f'))));
        return vaddvq_u32(sums);
    }
    static Word unfit(const char* record, const char* example, const void* classes) noexcept {
        const uint8x16_t bytes = load(record);
        const uint8x16_t found =
            look_up(class_by_low_nibble, bytes & splat(15)) & look_up(class_by_high_nibble, vshrq_n_u8(bytes, 4));
        return ~narrow(vceqq_u8(bytes, load(example)) | vtstq_u8(found, load(classes)));
    }

private:
    static constexpr std::uint64_t bit_of_byte = 0x8040201008040201;

    static uint8x16_t load(const void* bytes) noexcept { return vld1q_u8(static_cast<const std::uint8_t*>(bytes)); }
    static uint8x16_t splat(int byte) noexcept { return vdupq_n_u8(static_cast<std::uint8_t>(byte)); }
    static uint8x16_t look_up(const NibbleTable& table, uint8x16_t indices) noexcept {
        return vqtbl1q_u8(vld1q_u8(table.data()), indices);
    }
    static uint8x16_t nibbles(uint8x16_t bytes) noexcept {
        return bytes & splat(15) & vcleq_u8((bytes | splat(0x20)) - splat('a'), splat('z' - 'a'));
    }
    /// Four bits of each byte's result, which is the cheapest way to get them out of one register.
    static Word narrow(uint8x16_t results) noexcept {
        return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(results), 4)), 0);
    }
    /// NEON has no instruction that gathers a bit from each byte, so each byte keeps its own bit and neighbours add up.
    template <class Test>
    [[STORMFOLD_ALWAYS_INLINE]] static Word gather(Test test) noexcept {
        const uint8x16_t own = vreinterpretq_u8_u64(vdupq_n_u64(bit_of_byte));
        const uint8x16_t sums =
            vpaddq_u8(vpaddq_u8(test(0) & own, test(1) & own), vpaddq_u8(test(2) & own, test(3) & own));
        return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
    }

    std::array<uint8x16_t, 4> parts_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
