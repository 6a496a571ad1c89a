#pragma once

// The rules of scanner.hpp as algebra on bit masks, written once for every instruction set.
//
// Text is taken in blocks of up to 64 bytes. A block is cut after its last whole token or other byte, and the next one
// starts there, so no token or run of glue spans two blocks and only a few bits pass between them. That lets a batch of
// blocks go through the algebra together, one in each lane of a vector. What does not fit in a block, and the rare
// bytes of colour codes, micro signs and escapes with digits, get one step of the scalar machine.
//
// `Block` is the thin layer over an instruction set. That of AVX2 and of NEON is also the `Vector` of
// stencil/compare.hpp.
//
// - `Block(bytes)` loads 64 bytes.
// - `between`, `between_any_case` and `in` give a Word with the bytes that pass a test.
// - `endings(filter)` gives the bytes at which an EndingFilter passes.
// - `squeeze(bytes, keep, marks, out)` does what `SplitBlock`'s does.
// - `Bits` is the Lanes that suit it, and `any(bits)` says whether a bit of them is set.
// - `call<Job>(args...)` is `Job(args...)`, compiled for the instruction set.

#include <stormfold/detail/mask/bits.hpp>
#include <stormfold/detail/mask/ending_filter.hpp>
#include <stormfold/detail/mask/output.hpp>
#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// A set of bytes whose low nibbles differ, so that `table[byte & 15] == byte` tests for it.
struct NibbleSet {
    NibbleTable table{1};

    consteval explicit NibbleSet(std::string_view members) {
        for (const char member : members)
            table[static_cast<std::size_t>(member & 15)] = static_cast<std::uint8_t>(member);
    }
};

inline constexpr NibbleSet glue_set{glue_bytes};
inline constexpr NibbleSet dot_or_underscore_set{"._"};
inline constexpr NibbleSet space_or_stop_set{" \n]/"};
inline constexpr NibbleSet field_start_set{field_start_bytes.substr(0, 11)};
inline constexpr NibbleSet more_field_start_set{field_start_bytes.substr(11)};
inline constexpr NibbleSet rare_set{"\r\x1b\xc2\xce\\#"};

/// The entries for a byte's two nibbles, ANDed, give 1 for a digit, 2 for `a` to `f`, 4 for `A` to `F`, and else 0.
inline constexpr NibbleTable class_by_low_nibble{1, 7, 7, 7, 7, 7, 7, 1, 1, 1};
inline constexpr NibbleTable class_by_high_nibble{0, 0, 0, 1, 4, 0, 2};

/// What the Blocks of several registers share.
struct SplitBlock {
    using Bits = Lanes<FourWords>;

    /// Writes the bytes of `keep`, with `value_mark` for those of `marks`. A block has few runs of them, so each is
    /// copied with all that follows it, for the next to overwrite. It reads and writes anything within two blocks'
    /// length.
    [[STORMFOLD_ALWAYS_INLINE]] static void squeeze(const char* bytes, Word keep, Word marks, char* out) noexcept {
        const Word plain = keep & ~marks;
        for (Word starts = keep & ~(plain << 1); starts != 0; starts &= starts - 1) {
            const std::size_t start = lowest(starts);
            char* const run = out + std::popcount(keep & below(start));
            std::memcpy(run, bytes + start, block_size);
            run[lowest(~plain >> start)] = value_mark;
        }
    }
};

/// A few blocks on their way through the rules.
template <class Block>
class Batch {
public:
    [[STORMFOLD_ALWAYS_INLINE]] static void normalize(Text text, const Rules& rules, Output& out) {
        Batch batch;
        const std::size_t copied = take_last(text.slice(0, text.size()), overrun).copy(batch.tail_.data(), overrun);
        std::memset(&batch.tail_[copied], 0, block_size);
        for (Position position; position.at < text.size();) {
            batch.classify(text, position.at, rules);
            if (batch.count_ == 0) [[unlikely]] {
                position = step(text, position, rules, out);
                batch.cue_behind_ = true;
                continue;
            }
            batch.find_values(text, position.at, rules);
            position.at = batch.look_at_suspects(text, rules);
            position.behind = batch.write(position.behind, out);
        }
    }

private:
    using Bits = typename Block::Bits;
    static constexpr std::size_t overrun = 2 * block_size;  ///< How far `squeeze` reaches from a block's start.
    static_assert((Bits::count - 1) * block_size + overrun <= Output::slack);

    /// A cue is handed on by one lane only, so a block too short to hold the gap after a cue ends its batch.
    static constexpr std::size_t min_inner_size = 16;

    /// Whether the last byte of the batch is one of `bits`.
    [[STORMFOLD_ALWAYS_INLINE]] bool ends_in(Bits& bits) noexcept {
        return (bits[count_ - 1] >> last_[count_ - 1] & 1) != 0;
    }

    /// Cuts and classifies blocks.
    [[STORMFOLD_ALWAYS_INLINE]] void classify(Text text, std::size_t at, const Rules& rules) noexcept {
        std::size_t lane = 0;
        while (lane < Bits::count) {
            const std::size_t rest = text.size() - at;
            bytes_[lane] = rest > overrun ? text.data() + at : &tail_[(std::min)(text.size(), overrun) - rest];
            const Block block{bytes_[lane]};
            const Word digit = block.between('0', '9');
            Word letter = block.between_any_case('a', 'z');
            const Word glue = block.in(glue_set);
            const Word alnum = digit | letter;
            Word lasts = ~glue & below(63) & ~(alnum & alnum >> 1);  // The bytes that a block may end with.
            if (rest < block_size) lasts = Word{1} << (rest - 1);
            Word dropped = 0;
            Word line_ends = 0;
            Word after_escapes = 0;
            if (const Word rare = block.in(rare_set); rare != 0) [[unlikely]] {
                const auto equal = [&](char c) { return block.between(c, c); };
                const Word returns = equal('\r');
                const Word backslash = equal('\\');
                const Word hash = equal('#');

                line_ends = backslash & (equal('n') | equal('r')) >> 1;
                const Word escape_letters = (line_ends | (backslash & equal('t') >> 1)) << 1;
                letter &= ~escape_letters;
                after_escapes = escape_letters << 1 | escape_letters << 2 | escape_letters << 3;
                dropped = returns | (backslash & equal('/') >> 1);
                const Word with_digits = (backslash & equal('u') >> 1) | (hash & equal('0') >> 1);
                // An escape must be seen whole, so near the block's end it is left to the next.
                const Word near_end = rest < block_size ? 0 : (backslash | hash) & ~below(block_size - 4);
                const Word stop = (rare & ~(returns | backslash | hash)) | with_digits;
                if (const Word end = stop | near_end; end != 0) {
                    const Word micro = stop & ~with_digits;
                    lasts = ((alnum & ~(alnum | micro) >> 1) | ~(alnum | glue)) & below(lowest(end));
                }
                lasts &= ~(backslash & (escape_letters >> 1 | dropped));
            }
            if (rules.has_fields()) [[unlikely]] {  // See `may_start_field`.
                const Word odd = block.in(field_start_set) | block.in(more_field_start_set);
                if (const Word starts = (odd & ~(letter << 1)) | ~block.between(0, 127); starts != 0)
                    lasts &= ~glue & below(lowest(starts));
            }
            if (lasts == 0) [[unlikely]]
                break;
            const std::size_t last = highest(lasts);
            begins_[lane] = at;
            last_[lane] = last;
            digit_[lane] = digit;
            letter_[lane] = letter;
            glue_[lane] = glue;
            dropped_[lane] = dropped;
            hex_letter_[lane] = block.between_any_case('a', 'f');
            capital_or_bracket_[lane] = block.between('A', '[');
            space_or_stop_[lane] = block.in(space_or_stop_set) | line_ends;
            dot_or_underscore_[lane] = block.in(dot_or_underscore_set);
            may_end_cue_[lane] = block.endings(rules.endings()) | after_escapes;
            may_end_name_[lane] = block.endings(name_endings) | after_escapes;
            at += last + 1;
            ++lane;
            if (at == text.size() || last < min_inner_size) break;
        }
        count_ = lane;
        end_ = at;
    }

    /// Applies rule 1, and finds the tokens that need a closer look. A suspect is marked at the bit after it.
    [[STORMFOLD_ALWAYS_INLINE]] void find_values(Text text, std::size_t at, const Rules& rules) noexcept {
        const char before = text[at - 1];
        inside_ = ~Bits{(~Bits{} << 1).words << last_.words};
        const Bits upper = capital_or_bracket_ & letter_;
        const Bits space = space_or_stop_ & glue_;
        const Bits stop = space_or_stop_ & ~glue_;
        const Bits dot = dot_or_underscore_ & glue_;
        const Bits underscore = dot_or_underscore_ & ~glue_;
        const Bits name_end = may_end_name_ << 1;
        const Bits hex = digit_ | hex_letter_;
        const Bits alnum = digit_ | letter_;
        const Bits joiner = glue_ & ~space;
        starts_ = alnum & ~(alnum << 1);
        const Bits ends = alnum << 1 & ~alnum;
        const Bits first_digits = starts_ & digit_;
        const Bits first_letters = starts_ & letter_;
        const Bits numbers = alnum.beginning_with(first_digits);
        values_ = numbers | digit_;

        // Three digits alone, or after capitals.
        const Bits three_digits = digit_ & digit_ >> 1 & digit_ >> 2;
        const Bits short_tokens = starts_ & ~(alnum >> 3);
        const Bits after_upper = upper << 1 | upper.handed_on(last_, Word{is_upper(before)});
        const Bits after_prefix =
            (after_upper & (joiner | underscore)) << 1 | underscore.handed_on(last_, Word{before == '_'});
        suspects_ = alnum.after(
            three_digits & ((short_tokens & ~(joiner << 1) & ~(dot >> 3 & digit_ >> 4)) | after_upper | after_prefix));

        // Hex numbers after a plus, long ones with no symbol after them, "5xx", and numbers with a word attached.
        if (const Bits not_hex = numbers & ~hex; Block::any(not_hex)) {
            const Bits prefixed = first_digits & not_hex >> 1;
            const Bits four_long = alnum & alnum >> 1 & alnum >> 2 & alnum >> 3;
            const Bits symbol = (letter_ & alnum >> 1 & alnum >> 2) | underscore;
            const Bits before_symbol = space & (symbol | (space & symbol >> 1)) >> 1;
            const Bits may_end_address = (glue_ & ~before_symbol) | stop | dropped_ | ~inside_;
            const Bits four_letters = numbers & letter_ & letter_ >> 1 & letter_ >> 2 & letter_ >> 3;
            suspects_ = suspects_ |
                        alnum.after(prefixed & ((joiner << 1 & ~(space << 2)) | (short_tokens & not_hex >> 2))) |
                        (alnum.after(prefixed & hex >> 2 & four_long >> 1 & four_long >> 4) & may_end_address) |
                        (alnum.after(four_letters) & alnum.after(not_hex & ~(first_digits << 1)));
        }

        // Units, and capitalised names before a number or another such name.
        const Bits after_number = ((digit_ << 1 | digit_.handed_on(last_, Word{is_digit(before)})) & space) << 1;
        const Bits digit_or_upper = digit_ | upper;
        const Bits before_date = ~(dot | (~digit_or_upper >> 1 & ~(space >> 1 & ~(~digit_or_upper >> 2))));
        suspects_ = suspects_ | (name_end & (alnum.after(after_number & first_letters) |
                                             (alnum.after(starts_ & upper) & before_date & (glue_ | starts_ << 3))));

        // The first word or number in brackets.
        const Bits bracket = capital_or_bracket_ & ~letter_ & ~(alnum << 1) & ~(space << 2 & ~(space << 1));
        const Bits opened = bracket << 1 | bracket.handed_on(last_, Word{before == '['});
        const Bits bracketed = (space + opened) & first_letters;
        suspects_ = suspects_ | (alnum.after(opened & three_digits) & stop);
        suspects_ = suspects_ | (alnum.after(bracketed) & (joiner | digit_ << 1 | (name_end & bracketed << 4)));

        // Hex ids that begin with a letter, and shorter runs of hex letters that may be part of one.
        const Bits hex_starts = first_letters & hex;
        if (const Bits hex_ends = hex.after(hex_starts) & ends; Block::any(hex_ends)) {
            static_assert(min_letter_id == 6);
            const Bits two = hex & hex << 1;
            const Bits four = two & two << 2;
            const Bits id_ends = hex_ends & hex.after(digit_ | (four & two << 4));
            const Bits tie = joiner & ~dot;
            const Bits tied = (tie & two << 1 & ~(~(hex | tie) >> 1) & ~hex.after(hex_starts & dot << 1)) |
                              hex.after(hex_starts & tie << 1 & ~(~(hex | tie) << 2));
            suspects_ = suspects_ | (hex_ends & ~id_ends & (tied | four << 1));
            values_ = values_ | hex.ending_with(id_ends >> 1);
        }

        // A cue carries over the gap after it, to the next token. The "rs" of `main.rs:8` is not one.
        const Bits cues = (may_end_cue_ & letter_) << 1 & ends & ~(dot << 3 & joiner);
        const Bits gap = rules.has_fields() ? ~alnum : ~(alnum | stop);
        Bits reached = (gap.after(cues) | gap.beginning_with(cues)) >> 1;
        const Bits cue_behind = reached.handed_on(last_, Word{cue_behind_});
        cue_behind_ = ends_in(reached) || last_[count_ - 1] < min_inner_size;
        cued_ = rules.unfiltered() ? starts_ : (gap + (cues | cue_behind)) & starts_;
        if (!rules.has_fields() && !rules.has_kept_words()) cued_ = cued_ & (digit_ | (upper & digit_or_upper >> 1));
        cued_ = alnum.after(cued_);
        if (!rules.has_fields()) cued_ = cued_ & alnum.after(digit_);

        suspects_ = (suspects_ | cued_) & ends & inside_ << 1;
    }

    /// Applies rule 2, and gives the position of the next batch.
    [[STORMFOLD_ALWAYS_INLINE]] std::size_t look_at_suspects(Text text, const Rules& rules) noexcept {
        for (std::size_t lane = 0; lane < count_; ++lane) {
            const std::size_t at = begins_[lane];
            for (Word ends = suspects_[lane]; ends != 0; ends &= ends - 1) {
                const std::size_t end = lowest(ends);
                const std::size_t begin = highest(starts_[lane] & below(end));
                const Ruling ruling = look_closer(text, {at + begin, at + end}, rules, (cued_[lane] >> end & 1) != 0);
                if (ruling.fate == Fate::usual) continue;
                const std::size_t size = last_[lane] + 1;
                if (ruling.end > at + size) {  // A field or a thread's name reaches past the cut, and ends the batch.
                    values_[lane] |= ~below(begin);
                    count_ = lane + 1;
                    cue_behind_ = true;
                    return ruling.end;
                }
                const Word place = below(ruling.end - at) & ~below(begin);
                Word masked = place;
                if (ruling.fate == Fate::kept) masked = 0;
                if (ruling.fate == Fate::identifier) masked &= digit_[lane];

                if (ruling.fate == Fate::address) masked &= masked >> page_digits;
                values_[lane] = (values_[lane] & ~place) | masked;
                ends = (ends & ~(place << 1)) | Word{1} << end;  // Skips the other tokens that it covers.
            }
        }
        return end_;
    }

    /// Applies rules 3 and 4, and says what the batch ends with.
    [[STORMFOLD_ALWAYS_INLINE]] Side write(Side behind, Output& out) {
        Bits words = (digit_ | letter_) & ~values_;
        const Bits glue = glue_ & ~values_;
        const Bits value_behind = values_.handed_on(last_, Word{behind == Side::value});
        const Bits word_behind = words.handed_on(last_, Word{behind == Side::word});
        const Bits before_value = glue.ending_with(values_ >> 1 & glue);
        const Bits touching = glue.beginning_with((values_ << 1 | value_behind) & glue) | before_value;
        const Bits masked = values_ | (touching & ~(words << 1 | word_behind | words >> 1));
        Bits marks = masked & ~(masked << 1 | value_behind);
        Bits keep = (~(masked | dropped_) | marks) & inside_;

        char* cursor = out.cursor();
        STORMFOLD_UNROLL(8)
        for (std::size_t lane = 0; lane < count_; ++lane) {
            Block::squeeze(bytes_[lane], keep[lane], marks[lane], cursor);
            cursor += std::popcount(keep[lane]);
        }
        out.advance_to(cursor);

        if (ends_in(values_)) return Side::value;
        return ends_in(words) ? Side::word : Side::other;
    }

    std::array<char, 2 * overrun> tail_;  ///< The last bytes of the text, with zeros after them to be overrun.
    Bits last_{};                         ///< Not a mask: the place of each block's last byte, which is below 63.
    Bits digit_{};
    Bits letter_{};
    Bits hex_letter_{};
    Bits glue_{};
    // Each of these holds two classes, which `letter_` or `glue_` tells apart.
    Bits capital_or_bracket_{};
    Bits space_or_stop_{};  ///< A stop can end an address, and never links a cue to its number.
    Bits dot_or_underscore_{};
    Bits dropped_{};
    Bits may_end_cue_{};
    Bits may_end_name_{};  ///< Of a unit, a month, a weekday or "main".
    Bits inside_;          ///< The bytes up to the cut.
    Bits starts_;
    Bits values_;
    Bits suspects_;
    Bits cued_;  ///< The suspects that may follow a cue.
    std::array<std::size_t, Bits::count> begins_;
    std::array<const char*, Bits::count> bytes_;
    std::size_t count_ = 0;
    std::size_t end_ = 0;
    bool cue_behind_ = false;  ///< Whether a cue may precede the next batch.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
