#pragma once

// Version 1 of the spill's format. Every later release must read it, so nothing here may change.
//
// All words are little-endian. The file is a header of 128 bytes, and then segments of one size.
//
//   header    "stormfold spill\n", the version (4 bytes), the number of segments (4), the file's size (8), and the
//             Murmur3 of those 32 bytes (8). A later version keeps the first two where they are.
//   segment   the four words of `SegmentHeader`, and then entries. It needs no other segment to be read.
//
// An entry is a number that gives its `Entry`, and then the items that are listed there:
//
//   number    LEB128.
//   text      a number: twice its size, plus 1 if it is packed. Then its bytes or, packed, a nibble for each of its
//             lower-case hexadecimal digits, low nibble first.
//   digits    a nibble that counts from 1 to 8, and that many nibbles, in whole bytes, low nibble first.
//
// Records are ordered by their turn, and within a turn by their place in the segment. A writer takes the next turn
// whenever another has written since it last did, and for each new segment, so all of a turn lies in one segment.

#include <stormfold/hash/murmur.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

inline constexpr std::string_view magic = "stormfold spill\n";
inline constexpr std::uint32_t format_version = 1;
inline constexpr std::uint64_t min_file_size = std::uint64_t{64} << 10U;
inline constexpr std::uint64_t max_file_size = std::uint64_t{16} << 30U;
inline constexpr std::size_t max_templates = 512;
inline constexpr std::size_t max_template_size = std::size_t{256} << 10U;

enum class Entry : std::uint8_t {
    /// Forgets all examples and templates, and sets the turn and the time to 0.
    reset = 0,
    /// A number to add to the turn.
    turn = 1,
    /// A number, in zigzag form, to add to the time: nanoseconds since 1970 in UTC.
    time = 2,
    /// A record in full, which also becomes the next example. Numbers for its group, for twice its level plus 1 if it
    /// is a `Record::original`, and for its tags; a text for each tag; and its own text.
    example = 3,
    /// A record that has an example's group, level and tags: the example's number, and then edits of its text. Each is
    /// 1 more than the bytes to copy, the bytes to skip, and a text to insert. A 0 copies the rest and ends the entry.
    edits = 4,
    /// Makes the record before it, which is not a row, the next template. The number of fields, and for each the bytes
    /// since the one before, and eight times its size plus its `Kind`.
    fields = 5,
    /// The record after it is one piece of a record that is too large for a segment. Numbers for an id that all its
    /// pieces share, for the bytes before this piece, and for the bytes of all. The whole takes the place of the last.
    piece = 6,
    /// From this one on: a record that is the template of number `entry - row`, with an item for each field.
    row = 8,
};

/// What a row has for a field. The first three are digits that replace the end of the field's last value.
enum class Kind : std::uint8_t {
    low_nibbles,  ///< Each replaces the low half of a byte, so one field can cover `09:15:00`.
    lower_hex,
    upper_hex,
    number,  ///< Digits that are the whole value.
    text,
};

inline constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;

/// A running hash of a segment's items: of a number, of the bytes of digits as a number, and of a text's Murmur3.
struct Checksum {
    std::uint64_t state = multiplier;

    constexpr void add(std::uint64_t item) noexcept { state = std::rotl((state ^ item) * multiplier, 29); }

    /// The first word of a segment whose entries take `size` bytes and have this checksum.
    [[nodiscard]] constexpr std::uint64_t commit(std::size_t size) const noexcept {
        return (state * multiplier >> 32U << 32U) | size;
    }
};

/// A turn in the low 48 bits, and a check of it in the rest, so that one store changes both.
constexpr std::uint64_t seal(std::uint64_t turn) noexcept { return turn | (~(turn * multiplier) >> 48U << 48U); }

constexpr std::optional<std::uint64_t> unseal(std::uint64_t word) noexcept {
    const std::uint64_t turn = word << 16U >> 16U;
    return seal(turn) == word ? std::optional(turn) : std::nullopt;
}

/// `Word` is atomic for the writer. A process may be killed between any two of its stores.
template <class Word>
struct SegmentHeader {
    Word commit;   ///< See `Checksum::commit`. It is stored after each record, which is in the file from then on.
    Word first;    ///< Sealed, as the other two are: no record has an earlier turn.
    Word last;     ///< No record has a later turn.
    Word horizon;  ///< The `last` of the records that these replaced. Up to that turn the ring has gaps.
};

inline constexpr std::size_t segment_header_size = sizeof(SegmentHeader<std::uint64_t>);

inline SegmentHeader<std::uint64_t> parse_segment_header(const char* bytes) noexcept {
    const auto word = [&](std::size_t index) { return load_little_endian<std::uint64_t>(bytes + 8 * index); };
    return {word(0), word(1), word(2), word(3)};
}

/// How a file is divided.
struct Geometry {
    static constexpr std::size_t header_size = 128;
    static constexpr std::size_t min_segments = 16;
    static constexpr std::size_t max_segments = 4096;
    static constexpr std::size_t max_segment_size = max_file_size / max_segments;

    std::uint64_t file_size = 0;
    std::size_t segments = 0;

    /// Each segment repeats its examples, so larger ones hold more records. But they give way in larger steps.
    static Geometry of(std::uint64_t file_size) noexcept {
        const std::uint64_t preferred = std::clamp<std::uint64_t>(file_size >> 17U, min_segments, 64);
        const std::uint64_t fewest = (file_size + max_segment_size - 1) / max_segment_size;
        return {file_size, static_cast<std::size_t>((std::max)(preferred, fewest))};
    }

    [[nodiscard]] std::size_t segment_size() const noexcept {
        return static_cast<std::size_t>((file_size - header_size) / segments / header_size * header_size);
    }
    /// The bytes of a segment that entries may take.
    [[nodiscard]] std::size_t capacity() const noexcept { return segment_size() - segment_header_size; }
    [[nodiscard]] std::uint64_t offset_of(std::size_t segment) const noexcept {
        return header_size + std::uint64_t{segment} * segment_size();
    }

    [[nodiscard]] std::string header() const {
        std::string bytes(magic);
        const auto append = [&](std::uint64_t word) {
            for (unsigned shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(word >> shift);
        };
        append(format_version | std::uint64_t{segments} << 32U);
        append(file_size);
        append(Murmur3{}(bytes));
        bytes.resize(header_size);
        return bytes;
    }

    /// From the first bytes of a file. Gives what is wrong with them, or nothing.
    [[nodiscard]] std::string parse(std::string_view bytes) {
        if (!bytes.starts_with(magic) || bytes.size() < header_size) return "it is not a spill";
        const auto version = load_little_endian<std::uint32_t>(&bytes[16]);
        if (version != format_version)
            return "it is a spill of format " + std::to_string(version) + ", which this release does not know";
        segments = load_little_endian<std::uint32_t>(&bytes[20]);
        file_size = load_little_endian<std::uint64_t>(&bytes[24]);
        const bool is_sound = header().starts_with(bytes.substr(0, 40)) && file_size >= min_file_size &&
                              segments >= min_segments && segments <= max_segments &&
                              file_size / segments <= max_segment_size && file_size / segments >= 2 * header_size;
        return is_sound ? "" : "its header is damaged";
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
