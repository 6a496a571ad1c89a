#pragma once

// Telling, by its first bytes, a file that is not a log of lines.

#include <stormfold/text.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace cli {

struct ForeignKind {
    std::string_view what;    ///< Completes "it is …".
    std::string_view remedy;  ///< A command that turns it into a log.
};

/// Enough of a file for `foreign_kind`.
inline constexpr std::size_t telling_bytes = 512;

inline bool is_gzip(std::string_view start) { return start.starts_with("\x1f\x8b"); }

/// `[{"…`, unless the array ends and more follows, as when each line is an array.
inline bool is_json_array(std::string_view start) {
    constexpr std::string_view spaces = " \t\r\n";
    if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
    std::size_t at = 0;
    for (const char expected : {'[', '{', '"'}) {
        at = start.find_first_not_of(spaces, at);
        if (at == std::string_view::npos || start[at] != expected) return false;
        ++at;
    }
    for (std::size_t depth = 0; !start.empty();) {
        const char next = start.front();
        if (next == '"') {
            stormfold::take_quoted(start);
            continue;
        }
        start.remove_prefix(1);
        if (next == '[') ++depth;
        if (next == ']' && --depth == 0) return start.find_first_not_of(spaces) == std::string_view::npos;
    }
    return true;
}

/// Whether it starts with eight characters that each have a NUL as the byte at `high`.
inline bool is_unmarked_utf16(std::string_view start, std::size_t high) {
    constexpr std::size_t size = 16;
    for (std::size_t i = 0; i < size; ++i) {
        if (i >= start.size() || (start[i] == '\0') != (i % 2 == high)) return false;
    }
    return true;
}

/// `nul_ends_records` is `-z`, with which NULs say nothing of the encoding.
inline std::optional<ForeignKind> foreign_kind(std::string_view start, bool nul_ends_records) {
    using namespace std::string_view_literals;
    struct Signature {
        std::size_t offset;
        std::string_view bytes;
        ForeignKind kind;
    };
    constexpr ForeignKind utf16{"UTF-16", "iconv -f UTF-16 -t UTF-8"};
    constexpr ForeignKind utf32{"UTF-32", "iconv -f UTF-32 -t UTF-8"};
    static constexpr auto signatures = std::to_array<Signature>({
        {0, "\x1f\x8b", {"compressed with gzip", "zcat"}},
        {0, "\x1f\x9d", {"compressed with compress", "zcat"}},
        {0, "\x28\xb5\x2f\xfd", {"compressed with zstd", "zstdcat"}},
        {0, "\xfd\x37zXZ", {"compressed with xz", "xzcat"}},
        {0, "\x5d\0\0"sv, {"compressed with lzma", "xzcat"}},
        {4, "1AY&SY", {"compressed with bzip2", "bzcat"}},
        {0, "\x04\x22\x4d\x18", {"compressed with lz4", "lz4cat"}},
        {0, "PK\x03\x04", {"a compressed zip archive", "unzip -p"}},
        {0, "7z\xbc\xaf", {"a compressed 7z archive", "7z x -so"}},
        {257, "ustar\0"sv, {"a tar archive", "tar -xOf"}},
        {257, "ustar  \0"sv, {"a tar archive", "tar -xOf"}},
        {0, "LPKSHHRH", {"a binary systemd journal", "journalctl --file"}},
        {0, "\xff\xfe\0\0"sv, utf32},
        {0, "\0\0\xfe\xff"sv, utf32},
        {0, "\xff\xfe", utf16},
        {0, "\xfe\xff", utf16},
    });
    for (const Signature& signature : signatures) {
        if (start.size() < signature.offset || !start.substr(signature.offset).starts_with(signature.bytes)) continue;
        // The two bytes of a byte order mark prove little, but a log in UTF-16 is full of NULs.
        if (signature.kind.what != utf16.what || start.find('\0') != std::string_view::npos) return signature.kind;
    }
    if (nul_ends_records) return std::nullopt;
    if (is_unmarked_utf16(start, 1)) return ForeignKind{"UTF-16", "iconv -f UTF-16LE -t UTF-8"};
    if (is_unmarked_utf16(start, 0)) return ForeignKind{"UTF-16", "iconv -f UTF-16BE -t UTF-8"};
    if (is_json_array(start)) return ForeignKind{"one JSON array, not a record a line", "jq -c '.[]'"};
    return std::nullopt;
}

}  // namespace cli
