#pragma once

// Classes of bytes. They are ASCII only and ignore the locale, so that every machine gives the same fingerprints.

#include <stormfold/version.hpp>

#include <array>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A set of bytes, fixed at compile time. Call it to test a byte.
class ByteSet {
public:
    consteval explicit ByteSet(std::string_view members) {
        for (const char member : members) holds_[static_cast<unsigned char>(member)] = true;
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

constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) noexcept { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) noexcept { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) noexcept { return is_lower(static_cast<char>(c | 0x20)); }
constexpr char to_lower(char c) noexcept { return is_upper(c) ? static_cast<char>(c | 0x20) : c; }
constexpr bool equals_in_any_case(char c, char lower) noexcept { return to_lower(c) == lower; }
inline constexpr ByteSet is_alnum{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"};
inline constexpr ByteSet is_hex{"0123456789abcdefABCDEF"};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
