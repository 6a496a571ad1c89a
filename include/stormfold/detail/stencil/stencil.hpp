#pragma once

#include <stormfold/detail/mask/token.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// A position in a stencil's example.
using Offset = std::uint32_t;

/// Records outside these sizes are always masked. The larger admits the 1,024 frames of a JVM's stack overflow.
inline constexpr std::size_t min_record_size = 8;
inline constexpr std::size_t max_record_size = std::size_t{128} * 1024;
inline constexpr std::size_t max_runs = 64;
inline constexpr std::size_t max_guards = 48;
/// A stretch with no place in it is compared in blocks of this size, which need no classes.
inline constexpr std::size_t block_size = 128;

/// The bytes that may stand at one position besides the example's own: a set of the bits below, and of those
/// that `bit_of` gives for a place of another length.
using Classes = std::uint8_t;
inline constexpr Classes decimal = 1;
inline constexpr Classes lower_hex = 2;  ///< The letters a to f.
inline constexpr Classes upper_hex = 4;

constexpr Classes class_of(char c) noexcept {
    if (is_digit(c)) return decimal;
    if (!is_hex(c)) return 0;
    return is_lower(c) ? lower_hex : upper_hex;
}

/// How a token has been seen to vary, from the cheapest to compare to the dearest.
enum class Form : std::uint8_t {
    fixed,   ///< Its digits change but not their number, as in a time or an address. Vectors compare these in passing.
    digits,  ///< Its runs of digits change their length, as in `7ms` and `1250ms`.
    long_digits,  ///< The same, for runs that are longer than `digits` accepts.
    ruled,        ///< It holds whatever the rules mask as a whole: `Jan` and `Feb`, or the value of a user's field.
    name,         ///< It is a word that is not masked, so each record has a fingerprint of its own.
};

/// The longest run that a place of digits accepts, or 0 for another form. The cutter must try every length, and seven
/// digits fit in a register with the byte that ends them.
constexpr std::size_t most_digits(Form form) noexcept {
    if (form == Form::digits) return 7;
    return form == Form::long_digits ? 16 : 0;
}

/// The bit of `Classes` for a form other than `fixed`. Of several such bits, that of the dearest form counts.
constexpr Classes bit_of(Form form) noexcept { return static_cast<Classes>(upper_hex << static_cast<unsigned>(form)); }
constexpr Form form_of(Classes classes) noexcept { return static_cast<Form>(std::bit_width(unsigned{classes} >> 3U)); }

/// All the classes of some bytes. Those beyond `classes` have none.
inline Classes classes_in(std::span<const Classes> classes, mask::Token bytes) noexcept {
    Classes all = 0;
    for (std::size_t at = bytes.begin; at < (std::min)(bytes.end, classes.size()); ++at) all |= classes[at];
    return all;
}

/// A stretch of the example that a record must have at the same length, and any place of another length that follows.
struct Run {
    Offset begin;
    Offset size;
    Form then;  ///< `Form::fixed` if no such place follows.
    mask::Fate fate;
    bool is_literal;  ///< It has no place in it, and fills a block.
};

/// A position that holds in every record that fits, however long its places are.
struct Anchor {
    Offset run;
    Offset offset;
};

/// A token whose ruling may depend on what the places hold, so that the rules are asked again for each record.
struct Guard {
    Anchor begin;
    Anchor end;
    mask::Fate fate;
};

/// Where each run of a stencil was found in a record.
struct Alignment {
    std::array<std::uint32_t, max_runs> runs;

    std::size_t operator[](Anchor anchor) const noexcept { return runs[anchor.run] + anchor.offset; }
};

/// One example of a record that repeats, with the places marked at which its repeats differ.
///
/// Why a record that fits must mask as the example does:
///
/// 1. It has the same tokens. It equals the example outside the places, a place of digits holds only digits, and a
///    ruled place ends where the rules say that it does.
/// 2. The masker's output is decided by the bytes that it keeps and by each token's ruling, and no byte of a place is
///    kept under the example's ruling. So it remains to show that every token gets the ruling that it has there.
/// 3. When the stencil is cut, the rules themselves are run on each token through a `Probe`, which takes every path
///    that any content of the places could send them down, at every length that a place accepts.
/// 4. A token for which some path rules otherwise, or whose paths are too many to try, gets a `Guard`.
///
/// No list says which places are safe, so a new rule cannot make a stencil wrong. It can only cost a guard.
///
/// A stencil is this header and the arrays after it, in one block of memory and in the order in which a hit reads them.
struct Stencil {
    std::uint64_t fingerprint = 0;  ///< The example's, and that of every record that fits unless `has_names`.
    std::uint64_t context = 0;      ///< Only records with this level and these tags fit.
    std::uint64_t serial = 0;       ///< No other stencil of its store has had it.
    std::uint64_t identity = 0;     ///< 0 until a spill sets it, to know this stencil from those of other stores.
    Offset size = 0;                ///< Of the example.
    Offset classes_size = 0;        ///< From here on no byte has a class.
    Offset note_size = 0;
    Offset run_count = 0;
    Offset guard_count = 0;
    bool has_names = false;
    bool is_dropped = false;  ///< No search finds it any more.

    [[nodiscard]] std::span<Run> runs() const noexcept { return after<Run>(std::span(this, 1), run_count); }
    [[nodiscard]] std::span<Guard> guards() const noexcept { return after<Guard>(runs(), guard_count); }
    /// Memory that the stencil's owner keeps with it, and may change. It starts as zeros.
    [[nodiscard]] std::span<std::uint64_t> note() const noexcept { return after<std::uint64_t>(guards(), note_size); }
    [[nodiscard]] std::string_view example() const noexcept { return {text().data(), size}; }
    [[nodiscard]] std::span<char> text() const noexcept { return after<char>(note(), size); }
    [[nodiscard]] std::span<Classes> classes() const noexcept { return after<Classes>(text(), classes_size); }

    /// Enough for the block, and for a vector that is loaded at its end.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return sizeof(Stencil) + run_count * sizeof(Run) + guard_count * sizeof(Guard) +
               note_size * sizeof(std::uint64_t) + size + classes_size + 64;
    }

private:
    template <class T, class Previous>
    [[nodiscard]] std::span<T> after(std::span<Previous> previous, std::size_t count) const noexcept {
        const auto* const start = reinterpret_cast<const std::byte*>(this);
        auto offset = static_cast<std::size_t>(std::as_bytes(previous).data() - start) + previous.size_bytes();
        if (alignof(T) > alignof(Previous)) offset = (offset + alignof(T) - 1) / alignof(T) * alignof(T);
        return {reinterpret_cast<T*>(const_cast<std::byte*>(start) + offset), count};
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
