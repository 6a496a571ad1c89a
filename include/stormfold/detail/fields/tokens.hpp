#pragma once

#include <stormfold/detail/text/scan.hpp>
#include <stormfold/hash/murmur.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// A position in a record, or among its tokens or chunks.
using Offset = std::uint32_t;
constexpr Offset narrow(std::size_t position) noexcept { return static_cast<Offset>(position); }

struct Span {
    Offset begin;
    Offset end;

    [[nodiscard]] constexpr Offset size() const noexcept { return end - begin; }
    [[nodiscard]] constexpr bool overlaps(Span other) const noexcept { return begin < other.end && other.begin < end; }
};

/// The spans must be in order.
inline bool overlaps_any(std::span<const Span> spans, Span span) noexcept {
    const auto next =
        std::partition_point(spans.begin(), spans.end(), [&](Span other) { return other.end <= span.begin; });
    return next != spans.end() && next->overlaps(span);
}

/// A hash of a token or a value. It is quick for the short ones that nearly all are, and is never stored.
inline std::uint32_t hash_value(Text value, std::uint64_t head) noexcept {
    const auto stir = [](std::uint64_t hash) { return (hash ^ hash >> 29U) * 0x9e3779b97f4a7c15; };
    std::uint64_t hash = stir(head) + value.size();
    for (std::size_t at = 8; at < value.size(); at += 8)
        hash = stir(hash ^ load_eight(&value[(std::min)(at, value.size() - 8)]));
    return static_cast<std::uint32_t>(stir(hash) >> 32U);
}
inline std::uint32_t hash_value(Text value) noexcept { return hash_value(value, head_of(value)); }

/// A run of letters and digits, an IPv4 address, or one Chinese, Japanese or Korean character.
struct Token : Span {
    enum class Kind : std::uint8_t {
        word,      ///< Nothing of it is masked.
        code,      ///< The same, though it has digits: the `503` of `status 503`.
        numbered,  ///< Its digits are masked: `db1`.
        value,     ///< All of it is masked.
    };

    std::uint32_t hash;  ///< Of all its bytes.
    Kind kind;
};

/// The text between spaces and separators, or one separator. `/mnt/disk1/blk_88` is one chunk of four tokens.
struct Chunk : Span {
    enum class Kind : std::uint8_t {
        glue,         ///< Punctuation that the masker drops beside a value, such as a comma.
        exempt,       ///< A timestamp, or the value of one of the user's `mask_fields`. It has no tokens.
        thread,       ///< A thread's name.
        value,        ///< All its tokens are masked.
        punctuation,  ///< From here on, a chunk is part of what its record says.
        word,
    };

    Span tokens;
    std::uint32_t shape;  ///< A hash of what is not masked, so all values have the same. Chunks align by it.
    std::uint16_t unit;   ///< Chunks that touch, or that quotes or brackets enclose, are one unit: `id=(7, 'a b')`.
    Kind kind;
    bool in_message;  ///< It is not in the logger's header, nor in another member of a structured record.

    [[nodiscard]] bool is_word() const noexcept { return kind == Kind::word; }
    [[nodiscard]] bool is_mark() const noexcept { return kind == Kind::glue || kind == Kind::punctuation; }
};

/// A JSON member or a logfmt pair, whose chunks last until the next one's.
struct Member {
    std::uint32_t key;  ///< A hash of its key and of those around it.
    Offset first_chunk;
};

/// Further members of a record align as plain text does.
inline constexpr std::size_t max_members = 1024;

/// A record as the fields see it. The frames of a trace are left out.
struct Tokens {
    Text text{};
    std::vector<Token> tokens{};
    std::vector<Chunk> chunks{};
    std::vector<Member> members{};  ///< Empty if the record has none.
    std::uint64_t kept = 0;         ///< A hash of the values that the user's own rules keep.
    std::uint64_t source_line = 0;  ///< A hash of the `88` of a header's `cart.cc:88`.
    Offset context = 0;             ///< Where the `key=value` pairs that follow its message begin.
    Span rest{};                    ///< What there were too many tokens to cut. Records fold only if theirs are equal.
    bool is_json = false;
    bool ends_with_site = false;  ///< The last chunk is the line number in the function at fault.

    [[nodiscard]] Text operator[](Span span) const noexcept { return {text.data() + span.begin, span.size()}; }
    [[nodiscard]] std::span<const Token> tokens_of(const Chunk& chunk) const noexcept {
        return {tokens.data() + chunk.tokens.begin, chunk.tokens.size()};
    }

    /// Calls `visit(span)` for each value of a chunk: all of `app-2`, or `disk1` and `blk_88` of a path.
    template <class Visit>
    void for_each_value(const Chunk& chunk, const Visit& visit) const {
        if (chunk.kind == Chunk::Kind::value) {
            const Span digits{tokens[chunk.tokens.begin].begin, tokens[chunk.tokens.end - 1].end};
            visit(Span{starts((*this)[chunk], "::") ? chunk.begin : digits.begin,
                       ends_any((*this)[chunk], "%|::") ? chunk.end : digits.end});
        }
        for (Offset first = chunk.tokens.begin, end = first; chunk.is_word() && first < chunk.tokens.end; first = end) {
            bool has_value = false;
            do {
                has_value = has_value || tokens[end].kind >= Token::Kind::numbered;
            } while (++end < chunk.tokens.end && !is_one_of(text[tokens[end].begin - 1], "/\\?&="));
            if (has_value) visit(Span{tokens[first].begin, tokens[end - 1].end});
        }
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
