#pragma once

// Classes of bytes. They are ASCII only and ignore the locale, so that every machine gives the same fingerprints.

#include <stormfold/version.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";

/// A set of bytes, fixed at compile time. Call it to test a byte.
class ByteSet {
public:
    std::uint32_t hex_members = 0;  ///< A bit for each of `hex_digits` that it holds.

    consteval explicit ByteSet(std::string_view members) {
        for (const char member : members) holds_[static_cast<unsigned char>(member)] = true;
        for (unsigned index = 0; index < hex_digits.size(); ++index)
            hex_members |= (*this)(hex_digits[index]) ? 1U << index : 0;
    }

    constexpr bool operator()(char c) const noexcept { return holds_[static_cast<unsigned char>(c)]; }

    /// For a stand-in that does not know its byte for sure, such as `stencil::ProbedByte`.
    template <class Byte>
        requires requires(const Byte& byte, const ByteSet& set) { byte.passes(set); }
    bool operator()(const Byte& byte) const noexcept {
        return byte.passes(*this);
    }

private:
    std::array<bool, 256> holds_{};
};

inline constexpr ByteSet is_digit{"0123456789"};
inline constexpr ByteSet is_upper{"ABCDEFGHIJKLMNOPQRSTUVWXYZ"};
inline constexpr ByteSet is_lower{"abcdefghijklmnopqrstuvwxyz"};
inline constexpr ByteSet is_letter{"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"};
constexpr char to_lower(char c) noexcept { return is_upper(c) ? static_cast<char>(c | 0x20) : c; }
constexpr bool equals_in_any_case(char c, char lower) noexcept { return to_lower(c) == lower; }
inline constexpr ByteSet is_alnum{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"};
inline constexpr ByteSet is_hex{hex_digits};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
