#pragma once

// The rules of scanner.hpp as algebra on bit masks, written once for every instruction set.
//
// Text is taken in blocks of up to 63 bytes. A block is cut after its last whole token or other byte, and the next one
// starts there, so no token or run of glue spans two blocks. What does not fit in a block, and the rare bytes of
// colour codes, micro signs, escapes and carriage returns, get one step of the scalar machine.
//
// `Vector` is the thin layer over an instruction set. That of AVX2 and of NEON also serves stencil/compare.hpp.
//
// - `Vector(bytes)` loads 64 bytes.
// - `equal`, `between`, `between_any_case` and `in` give a Word with the bytes that pass a test.
// - `squeeze(keep, marks, out)`, where the instruction set has it, does what `squeeze_by_runs` does.
// - `call<function>(args...)` is `function(args...)`, compiled for the instruction set.

#include <stormfold/detail/mask/output.hpp>
#include <stormfold/detail/mask/rules.hpp>
#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/mask/vocabulary.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// A bit mask over text: bit i describes byte i of a block.
using Word = std::uint64_t;
inline constexpr std::size_t block_size = 64;

/// The bits below `count`, which is less than 64.
constexpr Word below(std::size_t count) noexcept { return (Word{1} << count) - 1; }
constexpr std::size_t lowest(Word bits) noexcept { return static_cast<unsigned>(std::countr_zero(bits)); }
/// The place after the highest bit, or 0 if there is none.
constexpr std::size_t width_of(Word bits) noexcept { return 64U - static_cast<unsigned>(std::countl_zero(bits)); }

/// The bit after each of the runs that holds a seed: adding a seed carries to the end of its run.
constexpr Word ends_of(Word runs, Word seeds) noexcept { return (runs + seeds) & ~runs; }

/// Those of the runs that begin with a seed.
constexpr Word beginning_with(Word runs, Word seeds) noexcept { return runs & ~(runs + seeds); }

/// Those of the runs that end with a seed. No carry goes this way, so the seeds spread a bit at a time.
constexpr Word ending_with(Word runs, Word seeds) noexcept {
    Word covered = 0;
    for (; seeds != 0; seeds = seeds >> 1 & runs) covered |= seeds;
    return covered;
}

/// What a vector instruction can look up at once for every byte.
using NibbleTable = std::array<std::uint8_t, 16>;

/// A set of bytes whose low nibbles differ, so that `table[byte & 15] == byte` tests for it.
struct NibbleSet {
    NibbleTable table{1};

    consteval explicit NibbleSet(std::string_view members) {
        for (const char member : members)
            table[static_cast<std::size_t>(member & 15)] = static_cast<std::uint8_t>(member);
    }
};

/// The entries for a byte's two nibbles, ANDed, give 1 for a digit, 2 for `a` to `f`, 4 for `A` to `F`, and else 0.
inline constexpr NibbleTable class_by_low_nibble{1, 7, 7, 7, 7, 7, 7, 1, 1, 1};
inline constexpr NibbleTable class_by_high_nibble{0, 0, 0, 1, 4, 0, 2};

/// Writes the bytes of `keep`, with `value_mark` for those of `marks`. A block has few runs of them, so each is copied
/// with all that follows it, for the next to overwrite. It reads and writes anything within two blocks' length.
[[STORMFOLD_ALWAYS_INLINE]] inline void squeeze_by_runs(const char* bytes, Word keep, Word marks, char* out) noexcept {
    using HalfBlock [[gnu::vector_size(block_size / 2)]] = Word;
    static_assert(2 * block_size <= Output::slack);
    const Word plain = keep & ~marks;
    for (Word starts = keep & ~(plain << 1); starts != 0; starts &= starts - 1) {
        const std::size_t start = lowest(starts);
        char* const run = out + std::popcount(keep & below(start));
        for (const std::size_t half : {std::size_t{0}, sizeof(HalfBlock)}) {
            HalfBlock words;  // GCC would make a plain copy in pieces of 16 bytes.
            std::memcpy(&words, bytes + start + half, sizeof words);
            std::memcpy(run + half, &words, sizeof words);
        }
        run[lowest(~plain >> start)] = value_mark;
    }
}

/// Each byte 32 times over, for the x86 kernels to read from memory. It is never written. Were it `const`, GCC 12 would
/// rebuild every constant from a general register in every block, on the ports that the kernels are short of.
alignas(32) inline constinit auto repeated_bytes = [] {
    std::array<std::array<Word, 4>, 256> bytes{};
    for (Word byte = 0; byte < bytes.size(); ++byte) bytes[byte].fill(byte * 0x0101010101010101);
    return bytes;
}();

/// One block on its way through the rules.
template <class Vector>
class Block {
public:
    [[STORMFOLD_ALWAYS_INLINE]] static void normalize(Text text, const Rules& rules, Output& out) {
        if (rules.has_fields()) {  // A field's value may be any bytes.
            normalize_scalar(text, rules, out);
            return;
        }
        const bool has_kept_words = rules.has_kept_words();
        std::array<char, 2 * block_size> padded;
        for (Position position; position.at < text.size();) {
            const char* bytes = text.data() + position.at;
            if (const std::size_t rest = text.size() - position.at; rest < padded.size()) {
                padded = {};
                bytes = static_cast<const char*>(std::memcpy(padded.data(), bytes, rest));
            }
            Block block{text, position, bytes};
            if (block.size_ == 0) [[unlikely]] {
                position = step(text, position, rules, out);
                continue;
            }
            if (block.digit_ != 0) {
                block.find_numbers();
                block.find_cued(has_kept_words);
            }
            block.find_names();
            block.find_hex_ids();
            position.at = block.look_at_suspects(rules);
            position.behind = block.write(bytes, out);
        }
    }

private:
    static constexpr NibbleSet glue_set{glue_bytes};
    static constexpr NibbleSet rare_set{"\r\x1b\xc2\xce\\#"};
    static constexpr ByteSet ends_prefix{"ABCDEFGHIJKLMNOPQRSTUVWXYZ_"};  ///< As in `ORA-00942` and `ERR_1001`.

    /// Classifies and cuts the block that begins at `from`, whose `bytes` have zeros after the text's end.
    [[STORMFOLD_ALWAYS_INLINE]] Block(Text text, Position from, const char* bytes) noexcept
        : vector_(bytes), text_(text), from_(from) {
        Word lasts = ~glue_ & ~(alnum_ & alnum_ >> 1) & below(block_size - 1);  // The bytes that it may end with.
        if (const std::size_t rest = text.size() - from.at; rest < block_size)
            lasts = (lasts | Word{1} << (rest - 1)) & below(rest);
        if (Word rare = vector_.in(rare_set); rare != 0) [[unlikely]] {
            rare &= ~vector_.equal('#') | vector_.equal('0') >> 1;    // Only `#0` may start an escape.
            rare |= alnum_ & (rare & ~vector_.between(0, 127)) >> 1;  // A token goes on over a micro sign.
            lasts &= (rare - 1) & ~rare;
        }
        size_ = width_of(lasts);
    }

    /// The tokens that hold a seed. As a suspect, a token is marked at the bit after it.
    [[nodiscard]] Word tokens_with(Word seeds) const noexcept { return ends_of(alnum_, seeds); }
    /// The bits at which the block's own tokens may be marked.
    [[nodiscard]] Word taken() const noexcept { return below(size_) << 1; }
    [[nodiscard]] std::size_t begin_of(std::size_t end) const noexcept { return width_of(starts_ & below(end)) - 1; }

    /// Those of the words that may be among `endings`.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Word ending_in(const Endings& endings, Word words) const noexcept {
        Word found = 0;
        for (; words != 0; words &= words - 1) {
            if (endings.has(text_, from_.at + lowest(words))) found |= Word{1} << lowest(words);
        }
        return found;
    }

    /// Applies rule 1 to digits, and finds the numbers that their shape or place may make more than a value.
    [[STORMFOLD_ALWAYS_INLINE]] void find_numbers() noexcept {
        const Word first_digits = starts_ & digit_;
        const Word numbers = beginning_with(alnum_, first_digits);
        values_ = numbers | digit_;

        // Three digits alone, in brackets, or after capitals.
        if (const Word three_digits = digit_ & digit_ >> 1 & digit_ >> 2; three_digits != 0) {
            const Word after_upper = upper_ << 1 | Word{ends_prefix(before_)};
            const Word after_prefix = after_upper | (after_upper & ~alnum_ & ~space_) << 1;
            const Word alone = starts_ & ~(alnum_ >> 3) & ~(joiner_ << 1);
            odd_numbers_ |= tokens_with(three_digits & (alone | after_prefix | bracketed_));
        }

        // Hex numbers after a plus, long ones with no symbol after them, "5xx", and numbers with a word attached.
        if (const Word not_hex = numbers & ~hex_; not_hex != 0) {
            const Word prefixed = first_digits & not_hex >> 1;
            const Word four_long = alnum_ & alnum_ >> 1 & alnum_ >> 2 & alnum_ >> 3;
            const Word symbol = (letter_ & alnum_ >> 1 & alnum_ >> 2) | vector_.equal('_');
            const Word before_symbol = space_ & (symbol | (space_ & symbol >> 1)) >> 1;
            const Word four_letters = numbers & letter_ & letter_ >> 1 & letter_ >> 2 & letter_ >> 3;
            odd_numbers_ |= tokens_with(prefixed & ((joiner_ << 1 & ~(space_ << 2)) | (not_hex >> 2 & ~(alnum_ >> 3))));
            odd_numbers_ |= tokens_with(prefixed & hex_ >> 2 & four_long >> 1 & four_long >> 4) & ~before_symbol;
            odd_numbers_ |= tokens_with(four_letters) & tokens_with(not_hex & ~(first_digits << 1));
        }
    }

    /// Finds the tokens with digits that follow a word which may be a cue. A cue carries over the gap after it, and one
    /// may lie behind a gap or an escape that comes just before the block.
    [[STORMFOLD_ALWAYS_INLINE]] void find_cued(bool has_kept_words) noexcept {
        if (has_kept_words) {
            cued_ = tokens_with(digit_);
            return;
        }
        const Word gap = ~alnum_;
        const Word code_starts = starts_ & (digit_ | (upper_ & (digit_ | upper_) >> 1));
        const Word near_code = code_starts >> 1 | (gap >> 1 & (code_starts | gap) >> 2);
        Word cues = ending_in(cue_endings, (letter_ << 1 | Word{is_letter(before_)}) & gap & near_code & below(size_));
        if (from_.behind == Side::other && (is_link(before_) || is_alnum(before_))) cues |= 1;
        cued_ = tokens_with((gap + cues) & code_starts) & tokens_with(digit_);
    }

    /// Finds units, capitalised names before a number or another such name, and what may begin a thread's name.
    [[STORMFOLD_ALWAYS_INLINE]] void find_names() noexcept {
        const Word units = tokens_with(((digit_ << 1 | Word{is_digit(before_)}) & space_) << 1 & letter_);
        const Word other = ~(digit_ | upper_);
        const Word before_date = ~(other >> 1 & (other >> 2 | ~space_ >> 1));
        odd_words_ |= ending_in(name_endings, (units | (tokens_with(starts_ & upper_) & before_date)) & taken());

        // The first word in brackets, if it goes on, is numbered or may be "main". Not that of `a[b` or ` ~[b`.
        if (bracketed_ == 0) return;
        const Word inside = bracketed_ & ~(alnum_ << 2) & ~(space_ << 3 & ~(space_ << 2));
        const Word first_letters = (space_ + inside) & starts_ & letter_;
        odd_words_ |= tokens_with(first_letters) & (joiner_ | digit_ << 1 | (first_letters & ~upper_) << 4);
    }

    /// Applies rule 1 to ids that begin with a letter, and finds shorter runs of hex letters that may be part of one.
    [[STORMFOLD_ALWAYS_INLINE]] void find_hex_ids() noexcept {
        static_assert(min_letter_id == 6);
        const Word hex_starts = starts_ & letter_ & hex_;
        const Word hex_ends = ends_of(hex_, hex_starts) & ~alnum_;
        if (hex_ends == 0) return;
        const Word two = hex_ & hex_ << 1;
        const Word four = two & two << 2;
        const Word id_ends = hex_ends & ends_of(hex_, digit_ | (four & two << 4));
        const Word dot = vector_.equal('.');
        const Word tie = joiner_ & ~dot;
        const Word tied = (tie & two << 1 & ~(~(hex_ | tie) >> 1) & ~ends_of(hex_, hex_starts & dot << 1)) |
                          ends_of(hex_, hex_starts & tie << 1 & ~(~(hex_ | tie) << 2));
        odd_words_ |= hex_ends & ~id_ends & (tied | four << 1);
        values_ |= ending_with(hex_, id_ends >> 1);
    }

    /// Applies rule 2, and gives the position of the next block.
    [[STORMFOLD_ALWAYS_INLINE]] std::size_t look_at_suspects(const Rules& rules) noexcept {
        const std::size_t at = from_.at;
        for (Word ends = (cued_ | odd_numbers_ | odd_words_) & taken(); ends != 0;) {
            const std::size_t end = lowest(ends);
            const std::size_t begin = begin_of(end);
            const Suspicion suspicion{.cued = (cued_ >> end & 1) != 0,
                                      .number = (odd_numbers_ >> end & 1) != 0,
                                      .word = (odd_words_ >> end & 1) != 0};
            const Ruling ruling = look_closer(text_, {at + begin, at + end}, rules, suspicion);
            if (ruling.end > at + size_) {  // A thread's name reaches past the cut.
                values_ |= ~below(begin);
                return ruling.end;
            }
            const Word place = below(ruling.end - at) & ~below(begin);
            ends &= ~(place << 1);  // Also skips the other tokens that it covers.
            if (ruling.fate == Fate::usual) continue;
            Word masked = place;
            if (ruling.fate == Fate::kept) masked = 0;
            if (ruling.fate == Fate::identifier) masked &= digit_;
            if (ruling.fate == Fate::address) masked &= masked >> page_digits;
            values_ = (values_ & ~place) | masked;
        }
        return at + size_;
    }

    /// Applies rules 3 and 4, and says what the block ends with.
    [[STORMFOLD_ALWAYS_INLINE]] Side write(const char* bytes, Output& out) const {
        const Word words = alnum_ & ~values_;
        const Word glue = glue_ & ~values_;
        const Word value_behind = Word{from_.behind == Side::value};
        const Word word_behind = Word{from_.behind == Side::word};
        const Word touching =
            beginning_with(glue, (values_ << 1 | value_behind) & glue) | ending_with(glue, values_ >> 1 & glue);
        const Word masked = values_ | (touching & ~(words << 1 | word_behind | words >> 1));
        const Word marks = masked & ~(masked << 1 | value_behind);
        const Word keep = (~masked | marks) & below(size_);
        if constexpr (requires { &Vector::squeeze; }) {
            vector_.squeeze(keep, marks, out.cursor());
        } else {
            squeeze_by_runs(bytes, keep, marks, out.cursor());
        }
        out.advance_to(out.cursor() + std::popcount(keep));

        const Word last = Word{1} << (size_ - 1);
        if ((values_ & last) != 0) return Side::value;
        return (words & last) != 0 ? Side::word : Side::other;
    }

    Vector vector_;
    Text text_;
    Position from_;
    char before_ = text_[from_.at - 1];
    std::size_t size_;  // 0 if the scalar machine must take the next step.

    Word digit_ = vector_.between('0', '9');
    Word letter_ = vector_.between_any_case('a', 'z');
    Word upper_or_bracket_ = vector_.between('A', '[');
    Word upper_ = upper_or_bracket_ & letter_;
    Word hex_ = digit_ | vector_.between_any_case('a', 'f');
    Word alnum_ = digit_ | letter_;
    Word starts_ = alnum_ & ~(alnum_ << 1);
    Word glue_ = vector_.in(glue_set);
    Word space_ = vector_.equal(' ');
    Word joiner_ = glue_ & ~space_;
    Word bracketed_ = (upper_or_bracket_ & ~letter_) << 1 | Word{before_ == '['};  // Just after a `[`.

    Word values_ = 0;
    // The suspects of each kind.
    Word cued_ = 0;
    Word odd_numbers_ = 0;
    Word odd_words_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
