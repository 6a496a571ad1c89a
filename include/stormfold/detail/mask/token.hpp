#pragma once

#include <stormfold/detail/text/bytes.hpp>
#include <stormfold/detail/text/colour.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// Glue is what pads, signs and joins numbers. Where it touches a value, it is part of that value.
inline constexpr std::string_view glue_bytes = " +,-.:";
inline constexpr ByteSet is_glue{glue_bytes};

/// Hex ids this long may be all letters. Shorter runs of such letters are words: "added", "dead", "feed".
inline constexpr std::size_t min_letter_id = 6;

/// What the rules may ask of a text, in terms of the `size()` and the `[]` of its `Bytes`. Each looks at a byte before
/// it tests the bounds, and at the nearest byte first, since a stencil's probe goes by which bytes were looked at.
template <class Bytes>
struct Looks : Bytes {
    using Bytes::Bytes;

    /// Whether `literal` starts at `at`.
    [[nodiscard]] constexpr bool has(std::size_t at, std::string_view literal) const noexcept {
        for (const char c : literal) {
            if ((*this)[at] != c || at >= this->size()) return false;
            ++at;
        }
        return true;
    }

    /// Whether `literal` ends at `end`.
    [[nodiscard]] constexpr bool has_before(std::size_t end, std::string_view literal) const noexcept {
        for (std::size_t count = 1; count <= literal.size(); ++count) {
            if ((*this)[end - count] != literal[literal.size() - count] || end - count >= this->size()) return false;
        }
        return true;
    }

    /// Moves forward over at most `most` bytes of a kind.
    template <class Kind>
    [[nodiscard]] constexpr std::size_t skip(std::size_t at, const Kind& kind,
                                             std::size_t most = SIZE_MAX) const noexcept {
        for (; most > 0 && kind((*this)[at]) && at < this->size(); --most) ++at;
        return at;
    }

    /// Moves back over at most `most` bytes of a kind. Every look back has a bound, which keeps masking linear.
    template <class Kind>
    [[nodiscard]] constexpr std::size_t skip_back(std::size_t at, const Kind& kind, std::size_t most) const noexcept {
        for (; most > 0 && kind((*this)[at - 1]) && at > 0; --most) --at;
        return at;
    }
};

/// A record's bytes. Reading outside them gives a line end, so rules need no bounds checks of their own. A position
/// before the start wraps round to a huge one, which is outside as well.
class RecordBytes {
public:
    constexpr explicit RecordBytes(std::string_view bytes) noexcept : bytes_(bytes) {}

    constexpr char operator[](std::size_t at) const noexcept { return at < bytes_.size() ? bytes_[at] : '\n'; }
    [[nodiscard]] constexpr std::size_t size() const noexcept { return bytes_.size(); }
    [[nodiscard]] constexpr const char* data() const noexcept { return bytes_.data(); }
    [[nodiscard]] constexpr std::string_view slice(std::size_t begin, std::size_t end) const noexcept {
        return {bytes_.data() + begin, end - begin};
    }

private:
    std::string_view bytes_;
};

using Text = Looks<RecordBytes>;

/// What the rules read: a `Text`, or the `stencil::ProbedText` that finds out which bytes their answer depends on.
///
/// A rule may ask anything of either. But the fewer questions it asks about the digits of a value, and the later, the
/// more records a stencil can accept without running the rule again. So ask about the surroundings first.
/// A kind is a `ByteSet` or a lambda that takes `auto`, since a `char` would ask for the byte itself.
template <class T>
concept AnyText = requires(const T& text, std::size_t at) {
    { text[at] } -> std::convertible_to<char>;
};

inline constexpr ByteSet is_space{" "};
inline constexpr ByteSet is_capital_or_digit{"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"};

/// A longest run of ASCII letters and digits. The micro sign counts as a letter, for "12µs".
using Token = Extent;

/// Whether the micro sign, or the Greek letter that often stands for it, starts at `at`.
constexpr bool has_micro(AnyText auto text, std::size_t at) noexcept {
    return (text[at] == '\xc2' && text[at + 1] == '\xb5') || (text[at] == '\xce' && text[at + 1] == '\xbc');
}

/// Whether a token is `word`, which is in lower case, in any case.
constexpr bool spells(AnyText auto text, Token token, std::string_view word) noexcept {
    if (token.size() != word.size()) return false;
    for (std::size_t index = 0; index < word.size(); ++index) {
        if (!equals_in_any_case(text[token.begin + index], word[index])) return false;
    }
    return true;
}

/// No word that the masker knows ends in this many hex digits, so the rules need not look up the tail of an id.
inline constexpr std::size_t hex_tail = 4;

/// What becomes of a token.
enum class Fate : std::uint8_t {
    usual,       ///< No closer look applies, so the token's own shape decides.
    identifier,  ///< Its letters stay and its digits are masked.
    value,       ///< It is masked.
    kept,        ///< It stays as it is.
    address,     ///< It is masked but for its last `page_digits`.

    thread,  ///< It begins a thread's name, all of which is masked.
    field,   ///< It begins the value of a user's field, all of which is masked.
};

/// Address randomisation moves code by whole pages, which leaves an address's last three hex digits alone.
inline constexpr std::size_t page_digits = 3;

/// A fate, and where the text that it covers ends. Only a thread or a field goes beyond its first token.
struct Ruling {
    Fate fate;
    std::size_t end;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
