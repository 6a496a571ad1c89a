#pragma once

#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/names.hpp>
#include <stormfold/detail/text/scan.hpp>
#include <stormfold/group/embedder.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// The default `Embedder`: a 512-bit locality-sensitive hash of a trace's frames, weighted by their position.
/// It has no state, allocates nothing and never fails.
class SimHash {
    static constexpr std::size_t width = 512;

public:
    using Vector = std::array<std::uint64_t, width / 64>;

    static constexpr double default_threshold = 0.88;

    // NOLINTBEGIN(readability-convert-member-functions-to-static): an `Embedder` is called through an object.
    /// Each bit is the side of a random hyperplane on which the weighted features lie.
    ///
    /// A frame's features are its `Class.method` and its `Class`, so that a renamed method still counts for half and a
    /// moved package in full. Weight falls with the distance from the throw, and is halved for a library's frame, which
    /// many faults share.
    [[nodiscard]] std::optional<Vector> embed(const Signature& signature) const noexcept {
        Sums sums{};
        if (signature.frames.empty()) project(detail::hash(0, signature.type), 1, sums);
        int weight = 16;
        for (const Frame& frame : signature.frames) {
            std::string_view name = detail::short_name(frame.function);
            const int share = frame.application ? weight : weight / 2;
            project(detail::hash(0, name), share, sums);
            const std::string_view method = detail::take_last_segment(name);
            project(detail::hash(1, name.empty() ? method : name), share, sums);
            if (--weight < 2) break;
        }
        Vector vector{};
        for (std::size_t bit = 0; bit < width; ++bit)
            vector[bit / 64] = vector[bit / 64] * 2 + (sums[bit] < 0 ? 1U : 0U);
        return vector;
    }

    /// Estimates the cosine as cos(π · differing bits / bits).
    [[nodiscard]] double similarity(const Vector& first, const Vector& second) const noexcept {
        int differing = 0;
        for (std::size_t word = 0; word < first.size(); ++word) differing += std::popcount(first[word] ^ second[word]);
        return std::cos(3.141592653589793 * differing / width);
    }
    // NOLINTEND(readability-convert-member-functions-to-static)

private:
    using Sums = std::array<std::int16_t, width>;  // At most 2 × 135 in weight, times 2 × 60 in noise.

    /// Roughly normal numbers. With the classic SimHash's signs, the heaviest feature would decide every bit.
    struct Noise {
        static constexpr std::size_t offsets = 2048;
        std::array<std::int16_t, offsets + width> values{};

        Noise() noexcept {
            for (std::size_t i = 0; i < values.size(); ++i) {
                const std::uint64_t bits = detail::mix(i, 0);
                const auto part = [&](unsigned shift) { return static_cast<int>((bits >> shift) & 31U); };
                values[i] = static_cast<std::int16_t>((part(0) + part(8) - part(16) - part(24)) * 60 / 62);
            }
        }
    };

    /// A feature's direction is the difference of two windows onto one table.
    [[STORMFOLD_NOINLINE]] static void project(std::uint64_t feature, int weight, Sums& __restrict sums) noexcept {
        static const Noise noise;
        const std::int16_t* plus = &noise.values[feature % Noise::offsets];
        const std::int16_t* minus = &noise.values[(feature >> 32U) % Noise::offsets];
        for (std::size_t i = 0; i < width; ++i)
            sums[i] = static_cast<std::int16_t>(sums[i] + weight * (plus[i] - minus[i]));
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI
