#pragma once

// The memory layouts that all kernels share. None depends on the CPU or on compiler flags.

#include <stormfold/detail/minilm/kernels/cpu_checks.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::minilm {

/// Rows of floats are multiples of this long: two of the widest vectors.
inline constexpr std::size_t float_block = 32;

/// Kernels take tokens this many at a time, so buffers have room for a whole last group.
inline constexpr std::size_t row_block = 4;

/// The longest integer product. Its sum stays far inside 32 bits.
inline constexpr std::size_t max_depth = 4096;

constexpr std::size_t round_up(std::size_t size, std::size_t step) noexcept { return (size + step - 1) / step * step; }

/// Keeps a vector load from straddling two cache lines.
template <class T>
struct CacheAligned {
    using value_type = T;
    static constexpr std::align_val_t alignment{64};

    CacheAligned() = default;
    template <class U>
    CacheAligned(const CacheAligned<U>& /*other*/) noexcept {}

    T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), alignment)); }
    void deallocate(T* memory, std::size_t /*count*/) noexcept { ::operator delete(memory, alignment); }
    bool operator==(const CacheAligned&) const = default;
};

template <class T>
using Buffer = std::vector<T, CacheAligned<T>>;

/// The int8 weights of a linear layer: `depth` of them for each of its outputs.
///
/// Sixteen outputs form a panel, stored as [depth / 4][output][4]. So one cache line feeds one dot-product
/// instruction, which adds four products to each 32-bit lane. Padding is zero.
class PackedMatrix {
public:
    static constexpr std::size_t panel_width = 16;
    static constexpr std::size_t tile_width = 3 * panel_width;
    static constexpr std::size_t depth_step = 16;

    PackedMatrix() = default;
    PackedMatrix(std::size_t outputs, std::size_t depth)
        : width_{round_up(outputs, tile_width)},
          depth_{round_up(depth, depth_step)},
          weights_(width_ * depth_),
          totals_(width_) {}

    /// With padding, as are the rows that a product reads and writes.
    [[nodiscard]] std::size_t width() const noexcept { return width_; }
    [[nodiscard]] std::size_t depth() const noexcept { return depth_; }

    /// The panel that starts with `output`.
    [[nodiscard]] const std::int8_t* panel(std::size_t output) const noexcept { return &weights_[output * depth_]; }

    /// The sum of each output's weights.
    [[nodiscard]] const std::int32_t* totals() const noexcept { return totals_.data(); }

    [[nodiscard]] std::int8_t at(std::size_t output, std::size_t input) const noexcept {
        return weights_[index(output, input)];
    }

    void set_output(std::size_t output, std::span<const std::int8_t> weights) noexcept {
        std::int32_t total = 0;
        for (std::size_t input = 0; input < weights.size(); ++input) {
            weights_[index(output, input)] = weights[input];
            total += weights[input];
        }
        totals_[output] = total;
    }

private:
    [[nodiscard]] std::size_t index(std::size_t output, std::size_t input) const noexcept {
        const std::size_t lane = output % panel_width;
        return (output - lane) * depth_ + input / 4 * 4 * panel_width + lane * 4 + input % 4;
    }

    std::size_t width_ = 0;
    std::size_t depth_ = 0;
    Buffer<std::int8_t> weights_;
    Buffer<std::int32_t> totals_;
};

/// sums[row][output] = Σ inputs[row][i] · weights.at(output, i), exactly.
struct Product {
    const std::uint8_t* inputs;  ///< [rows][weights.depth()]
    std::size_t rows;            ///< A multiple of `row_block`.
    const PackedMatrix& weights;
    std::int32_t* sums;     ///< [rows][weights.width()]
    std::uint8_t* scratch;  ///< Twice the size of `inputs`.
};

/// A quantised row stands for offset + scale · byte.
struct Quantization {
    float scale = 0;
    float offset = 0;
};

/// out[i] = scales[i] · (input.scale · sums[i] + input.offset · totals[i]) + bias[i]
struct Dequantization {
    const std::int32_t* sums;
    Quantization input;
    const std::int32_t* totals;
    const float* scales;
    const float* bias;
    std::span<float> out;
};

/// One head's softmax(Q · Kᵀ / √size) · V.
struct AttentionHead {
    std::size_t tokens;
    std::size_t size;
    float* queries;  ///< [tokens rounded up to `row_block`][size], replaced by the result.
    const float* keys;
    const float* values;
    std::size_t stride;  ///< From one token to the next, in all three.
    float* scratch;      ///< `scratch_size` floats.

    static constexpr std::size_t scratch_size(std::size_t tokens, std::size_t size) noexcept {
        return round_up(tokens, float_block) * (2 * size + row_block);
    }
};

/// The steps of the encoder that are worth a version for each instruction set.
struct Kernels {
    const char* name;
    bool (*supported)() noexcept;
    void (*multiply)(const Product&);
    Quantization (*quantize)(std::span<const float> row, std::uint8_t* out);
    void (*dequantize)(const Dequantization&);
    void (*gelu)(std::span<float> row);
    void (*attend)(const AttentionHead&);
};

/// The map from bytes onto [low, high]. The margin keeps a constant row from dividing by zero.
constexpr Quantization spanning(float low, float high) noexcept { return {(high - low) / 255 + 1e-30F, low}; }

}  // namespace stormfold::inline STORMFOLD_ABI::detail::minilm
