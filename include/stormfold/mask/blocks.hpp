#pragma once

// The rules of scanner.hpp as algebra on bit masks, written once for every instruction set. Bit i of a mask describes
// byte i of a block of 64.
//
// A block is cut after its last whole token or other byte, and the next one starts there. No token or run of glue
// ever spans two blocks, so almost nothing is carried between them. What does not fit in a block, and the rare bytes of
// colour codes and micro signs, are left to one step of the scalar machine.

#include <stormfold/mask/output.hpp>
#include <stormfold/mask/rules.hpp>
#include <stormfold/mask/scanner.hpp>
#include <stormfold/mask/token.hpp>
#include <stormfold/mask/vocabulary.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

using Bits = std::uint64_t;
inline constexpr std::size_t block_size = 64;

/// A set of bytes whose low nibbles differ, so that `table[byte & 15] == byte` tests for it.
struct NibbleSet {
    std::array<std::uint8_t, 16> table{1};

    consteval explicit NibbleSet(std::string_view members) {
        for (const char member : members)
            table[static_cast<std::size_t>(member & 15)] = static_cast<std::uint8_t>(member);
    }
};

inline constexpr NibbleSet glue_set{glue_bytes};
inline constexpr NibbleSet rare_set{"\r\x1b\xc2\xce"};

/// For each set of bytes to keep out of eight, their positions: the shuffle that squeezes the others out.
inline constexpr auto squeeze_shuffles = [] {
    std::array<std::uint64_t, 256> shuffles{};
    for (std::size_t keep = 1; keep < shuffles.size(); ++keep) {
        shuffles[keep] = shuffles[keep & (keep - 1)] << 8 | static_cast<std::uint64_t>(std::countr_zero(keep));
    }
    return shuffles;
}();

/// The bits below `count`, which is less than 64.
constexpr Bits below(std::size_t count) noexcept { return (Bits{1} << count) - 1; }
constexpr std::size_t lowest(Bits bits) noexcept { return static_cast<std::size_t>(std::countr_zero(bits)); }
constexpr std::size_t highest(Bits bits) noexcept { return static_cast<std::size_t>(63 ^ std::countl_zero(bits)); }

/// The bit after each run that holds a seed: adding a seed carries to the end of its run.
constexpr Bits after_runs(Bits seeds, Bits runs) noexcept { return (runs + seeds) & ~runs; }

/// The runs that begin with a seed.
constexpr Bits runs_from(Bits seeds, Bits runs) noexcept { return runs & ~(runs + seeds); }

/// The runs that end with a seed. No carry goes this way, so it doubles its reach until nothing is left to cover.
constexpr Bits runs_to(Bits seeds, Bits runs) noexcept {
    seeds |= seeds >> 1 & runs;
    if ((seeds >> 1 & runs & ~seeds) == 0) [[likely]]
        return seeds;
    for (unsigned reach = 2; reach < block_size; reach *= 2) {
        runs &= runs >> (reach / 2);
        seeds |= seeds >> reach & runs;
    }
    return seeds;
}

/// The classes of a block's bytes.
struct Classes {
    Bits digit;
    Bits letter;
    Bits alnum;
    Bits hex;
    Bits upper;
    Bits glue;
    Bits space;
    Bits starts;  ///< The first byte of each token.
};

template <class Block>
[[gnu::always_inline]] inline Classes classify(const Block& block) noexcept {
    const Bits digit = block.between('0', '9');
    const Bits letter = block.between_any_case('a', 'z');
    const Bits alnum = digit | letter;
    return {.digit = digit,
            .letter = letter,
            .alnum = alnum,
            .hex = digit | block.between_any_case('a', 'f'),
            .upper = block.between('A', 'Z'),
            .glue = block.in(glue_set),
            .space = block.equal(' '),
            .starts = alnum & ~(alnum << 1)};
}

/// Finds the tokens that begin with a digit and may be more than a value. `before` is the byte before the block.
[[gnu::always_inline]] inline void suspect_numbers(const Classes& is, Bits numbers, char before,
                                                   Suspects& suspects) noexcept {
    const Bits first_digits = is.starts & is.digit;
    const Bits joiner = is.glue & ~is.space;
    const Bits three_digits = is.digit & is.digit >> 1 & is.digit >> 2;
    const Bits short_numbers = first_digits & ~(is.alnum >> 3);
    const Bits after_upper = is.upper << 1 | Bits{is_upper(before)};
    suspects.status = short_numbers & three_digits & ~(joiner << 1);
    suspects.vendor = three_digits & (after_upper | (after_upper & joiner) << 1);
    suspects.frame = 0;
    suspects.suffix = 0;

    const Bits not_hex = numbers & ~is.hex;
    if (not_hex == 0) return;
    const Bits prefixed = first_digits & not_hex >> 1;
    const Bits late_letters = not_hex & ~(first_digits << 1);
    const Bits two_letters = numbers & is.letter & is.letter >> 1;
    const Bits four_long = numbers & numbers >> 1 & numbers >> 2 & numbers >> 3;
    suspects.frame = prefixed & ((four_long & four_long >> 4) | (joiner << 1 & ~(is.space << 2)));
    suspects.suffix =
        (prefixed & short_numbers & not_hex >> 2) | ((two_letters & two_letters >> 2) != 0 ? late_letters : 0);
}

/// Finds the words that may be values.
template <class Block>
[[gnu::always_inline]] inline void suspect_words(const Block& block, const Classes& is, char before,
                                                 Suspects& suspects) noexcept {
    const Bits first_letters = is.starts & is.letter;
    const Bits after_bracket = block.equal('[') << 1 | Bits{before == '['};
    suspects.thread = (is.space + after_bracket) & first_letters;

    const Bits names = is.starts & is.upper & block.pairs(calendar_beginnings) >> 1;
    suspects.calendar = (after_runs(names, is.alnum) & (names << 3 | is.space | is.space >> 1 | Bits{1} << 63)) >> 1;

    const Bits after_numbers = ((is.digit << 1 | Bits{is_digit(before)}) & is.space) << 1 & first_letters;
    suspects.unit = after_numbers == 0 ? 0 : after_runs(after_numbers, is.alnum) >> 1 & block.pairs(unit_endings);
}

/// The hex ids that begin with a letter. Shorter runs of hex letters become suspects.
[[gnu::always_inline]] inline Bits find_hex_ids(const Classes& is, Suspects& suspects) noexcept {
    static_assert(min_letter_id == 6);
    suspects.hex_group = 0;
    const Bits seeds = is.starts & is.hex & is.letter;
    const Bits ends = after_runs(seeds, is.hex) & ~is.alnum;
    if (ends == 0) return 0;
    const Bits two = is.hex & is.hex >> 1;
    const Bits four = two & two >> 2;
    const Bits id_ends = ends & after_runs(is.digit | (four & two >> 4), is.hex);
    const Bits joiner = is.glue & ~is.space;
    suspects.hex_group = (ends & ~id_ends & (joiner | four << 4 | after_runs(seeds & joiner << 1, is.hex))) >> 1;
    return runs_to(id_ends >> 1, is.hex);
}

/// `Block` is the thin layer over one instruction set:
///
/// - `Block(bytes)` loads 64 bytes; `Block(bytes, size)` loads fewer, reads no more, and fills up with zeros.
/// - `equal`, `between`, `between_any_case` and `in` give the Bits of the bytes that pass a test.
/// - `pairs(filter)` gives the second bytes of the pairs that pass a PairFilter. Bit 0 may be anything.
/// - `squeeze(keep, marks, out)` writes the bytes of `keep`, with `value_mark` for those of `marks`, and may write
///   anything in the rest of 64 bytes.
template <class Block>
[[gnu::always_inline]] inline void normalize_blocks(Text text, const Rules& rules, Output& out) {
    const Bits any_token_is_cued = rules.unfiltered() ? ~Bits{0} : 0;
    const Bits words_are_cued = rules.has_fields() ? ~Bits{0} : 0;
    std::size_t at = 0;
    Bits value_behind = 0;  // These three are 0 or 1.
    Bits word_behind = 0;
    Bits cue_behind = 0;
    char before = '\n';
    for (; at < text.size(); before = text.data()[at - 1]) {
        const std::size_t rest = text.size() - at;
        const Block block = rest >= block_size ? Block{text.data() + at} : Block{text.data() + at, rest};
        const Classes is = classify(block);

        const Bits token_ends = is.alnum << 1 & ~is.alnum;
        Bits cuts = token_ends | ~(is.alnum | is.glue) << 1;
        if (rest < block_size) cuts = (cuts & below(rest)) | Bits{1} << rest;
        Bits returns = 0;
        if (Bits rare = block.in(rare_set); rare != 0) [[unlikely]] {
            returns = block.equal('\r');
            rare &= ~returns;
            cuts &= (rare ^ (rare - 1)) & ~(rare & token_ends);
        }
        if (cuts == 0) [[unlikely]] {
            const Side word_or_other = word_behind != 0 ? Side::word : Side::other;
            const Position next = step(text, {at, value_behind != 0 ? Side::value : word_or_other}, rules, out);
            at = next.at;
            value_behind = Bits{next.behind == Side::value};
            word_behind = Bits{next.behind == Side::word};
            cue_behind = 1;
            continue;
        }
        const std::size_t size = highest(cuts);
        const Bits taken = below(size);
        std::size_t next = at + size;

        Suspects suspects;
        const Bits numbers = runs_from(is.starts & is.digit, is.alnum);
        Bits values = numbers | is.digit | find_hex_ids(is, suspects);
        suspect_numbers(is, numbers, before, suspects);
        suspect_words(block, is, before, suspects);
        // A cue carries over the gap after it, to the start of the next token.
        const Bits cues = (block.pairs(rules.endings()) << 1 & token_ends) | cue_behind;
        const Bits carried = ~is.alnum + cues;
        suspects.cued =
            (runs_from(carried & is.starts, is.alnum) | any_token_is_cued) & (is.digit | (is.starts & words_are_cued));
        cue_behind = (carried ^ ~is.alnum) >> size & 1;

        Bits pending = taken & (suspects.cued | suspects.status | suspects.vendor | suspects.frame | suspects.suffix |
                                suspects.unit | suspects.calendar | suspects.hex_group | suspects.thread);
        while (pending != 0) {
            const Bits up_to_suspect = pending ^ (pending - 1);
            const std::size_t begin = highest(is.starts & up_to_suspect);
            std::size_t end = lowest(token_ends & ~up_to_suspect);
            const Bits place = below(end) & ~below(begin);
            const Ruling ruling = look_closer(text, {at + begin, at + end}, rules, suspects, place);
            if (ruling.fate != Fate::usual) {
                if (ruling.end > next) {
                    next = ruling.end;
                    cue_behind = 1;
                }
                end = ruling.end - at < size ? ruling.end - at : size;
                Bits masked = below(end) & ~below(begin);
                if (ruling.fate == Fate::kept) masked = 0;
                if (ruling.fate == Fate::identifier) masked &= is.digit;
                if (ruling.fate == Fate::address) masked &= masked >> page_digits;
                values = (values & ~place) | masked;
            }
            pending &= ~below(end);
        }

        const Bits words = is.alnum & ~values;
        const Bits glue = is.glue & ~values;
        const Bits touching =
            runs_from((values << 1 | value_behind) & glue, glue) | runs_to(values >> 1 & glue & taken, glue);
        values |= touching & ~(words << 1 | word_behind | words >> 1);
        const Bits marks = values & ~(values << 1 | value_behind);
        const Bits keep = (~(values | returns) | marks) & taken;
        block.squeeze(keep, marks, out.cursor());
        out.advance_to(out.cursor() + std::popcount(keep));

        value_behind = values << 1 >> size & 1;
        word_behind = words << 1 >> size & 1;
        at = next;
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
