#pragma once

#include <stormfold/detail/text/json.hpp>
#include <stormfold/detail/text/quote.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Text in a buffer of its own, for code that may not allocate. It is uninitialised unless it is declared with `{}`.
template <std::size_t Capacity>
struct ShortText {
    std::array<char, Capacity> bytes;
    std::uint8_t size;

    /// Longer text is cut between two characters, and ends with `...`.
    void assign(std::string_view text) noexcept {
        constexpr std::string_view ellipsis = "...";
        const bool fits = text.size() <= Capacity;
        std::size_t used = (fits ? text : clip(text, Capacity - ellipsis.size())).copy(bytes.data(), Capacity);
        if (!fits) used += ellipsis.copy(&bytes[used], ellipsis.size());
        size = static_cast<std::uint8_t>(used);
    }

    [[nodiscard]] constexpr std::string_view view() const noexcept { return {bytes.data(), size}; }

    /// A byte for which there is no room is dropped.
    void operator+=(char byte) noexcept {
        if (size < Capacity) bytes[size++] = byte;
    }
};

/// The start of a text, with each `\uXXXX` as its character.
[[STORMFOLD_NOINLINE]] inline ShortText<240> unescaped(Text text) noexcept {
    ShortText<240> out{};
    while (!text.empty() && out.size < out.bytes.size()) {
        if (text.starts_with("\\u")) {
            take_escape(text, out);
        } else {
            out += std::exchange(text, drop(text, 1))[0];
        }
    }
    return out;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
