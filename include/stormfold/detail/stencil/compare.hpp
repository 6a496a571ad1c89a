#pragma once

// Compares a record with a stencil, written once for every instruction set.
//
// `Vector` is the thin layer over an instruction set, which is `PortableVector` or a Block of mask/blocks.hpp:
//
// - `width` is the bytes that it compares at once, and `bits` how many bits of a result stand for each.
// - `equal_blocks(record, example)` says whether four vectors in a row are equal.
// - `unfit(record, example, classes)` gives a bit for each byte that differs and is not in the class at its position.

#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/stencil.hpp>
#include <stormfold/hash/murmur.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// 0 if a record fits. Otherwise it stands for where the record left the example and what it had there, which is the
/// same for most repeats of that record and so tells which stencil to try next.
using Mismatch = std::uint32_t;

constexpr Mismatch mismatch(std::size_t offset, char found) noexcept {
    return static_cast<Mismatch>((offset + 1) << 8U | static_cast<unsigned char>(is_digit(found) ? '0' : found));
}

/// Eight bytes at once in an ordinary register, for any compiler and CPU. A byte's result is its top bit.
struct PortableVector {
    static constexpr std::size_t width = 8;
    static constexpr std::size_t bits = 8;

    static std::uint64_t unfit(const char* record, const char* example, const Classes* classes) noexcept {
        const std::uint64_t bytes = load(record);
        const std::uint64_t differences = bytes ^ load(example);
        if (differences == 0) return 0;
        const std::uint64_t allowed = load(reinterpret_cast<const char*>(classes));
        static_assert(decimal == 1 && lower_hex == 2 && upper_hex == 4);
        const std::uint64_t admitted = (between(bytes, '0', '9') & allowed << 7U) |
                                       (between(bytes, 'a', 'f') & allowed << 6U) |
                                       (between(bytes, 'A', 'F') & allowed << 5U);
        return (((differences & ~tops) + ~tops) | differences) & tops & ~admitted;
    }

    static bool equal_blocks(const char* record, const char* example) noexcept {
        std::uint64_t differences = 0;
        STORMFOLD_UNROLL(4)
        for (std::size_t at = 0; at < 4 * width; at += width) differences |= load(record + at) ^ load(example + at);
        return differences == 0;
    }

    /// How many digits start at `at`, up to eight. Their number is random, so no branch depends on it.
    static std::size_t count_digits(std::string_view record, std::size_t at) noexcept {
        const auto count = [](std::uint64_t bytes) {
            return static_cast<unsigned>(std::countr_zero(~between(bytes, '0', '9') & tops)) / bits;
        };
        if (at + width <= record.size()) [[likely]] {
            return count(load(record.data() + at));
        }
        if (at >= record.size()) return 0;
        return count(load(record.data() + record.size() - width) >> (at + width - record.size()) * bits);
    }

private:
    static constexpr std::uint64_t ones = 0x0101010101010101;
    static constexpr std::uint64_t tops = ones * 0x80;

    static std::uint64_t load(const char* bytes) noexcept { return load_little_endian<std::uint64_t>(bytes); }

    static std::uint64_t between(std::uint64_t bytes, unsigned low, unsigned high) noexcept {
        const std::uint64_t ascii = bytes & ~tops;
        return (ascii + ones * (0x80 - low)) & ~(ascii + ones * (0x7f - high)) & ~bytes & tops;
    }
};

/// Where a ruled place that starts at `at` ends, or 0 if the rules do not give it the fate that it has in the example.
[[STORMFOLD_NOINLINE]] inline std::size_t end_of_ruled(std::string_view record, std::size_t at, mask::Fate fate,
                                                       const mask::Rules& rules) noexcept {
    const mask::Text text{record};
    const mask::Ruling ruling = mask::rule_on_any(text, mask::token_at(text, at), rules);
    return ruling.fate == fate ? ruling.end : 0;
}

/// One record against one stencil. The record must be at least as long as a `Vector` is wide.
template <class Vector>
class Comparison {
public:
    [[STORMFOLD_ALWAYS_INLINE]] Comparison(const Stencil& stencil, std::string_view record) noexcept
        : stencil_(stencil), record_(record), example_(stencil.example().data()), classes_(stencil.classes()) {}

    /// The last run goes first, from its end. Records that are alike share their header and not their message or
    /// frames, so the wrong stencil is usually left before any place of another length has been measured.
    [[STORMFOLD_ALWAYS_INLINE]] Mismatch run(const mask::Rules& rules, Alignment& alignment) const noexcept {
        const std::span<const Run> runs = stencil_.runs();
        const std::size_t last = runs.size() - 1;
        const std::size_t tail = std::min<std::size_t>(runs[last].size, record_.size());
        const std::size_t tail_at = record_.size() - tail;
        if (const Mismatch left = backwards(tail_at, stencil_.size - tail, tail); left != 0) return left;

        std::size_t at = 0;
        for (std::size_t index = 0; index < last; ++index) {
            const Run run = runs[index];
            alignment.runs[index] = static_cast<std::uint32_t>(at);
            const std::size_t size = std::min<std::size_t>(run.size, record_.size() - at);
            if (const Mismatch left = forwards(at, run.begin, size); left != 0) return left;
            at += size;
            const std::size_t place = std::size_t{run.begin} + size;
            const std::size_t end = end_of_place(at, run, rules);
            if (end == 0) return mismatch(place, mask::Text{record_}[at]);
            at = end;
        }
        if (at + runs[last].size != record_.size()) return mismatch(stencil_.size + record_.size() - at, 0);
        alignment.runs[last] = static_cast<std::uint32_t>(at);

        for (const Guard& guard : stencil_.guards()) {
            if (end_of_ruled(record_, alignment[guard.begin], guard.fate, rules) != alignment[guard.end]) {
                return mismatch(std::size_t{runs[guard.begin.run].begin} + guard.begin.offset, 0);
            }
        }
        return 0;
    }

private:
    static constexpr std::size_t width = Vector::width;
    static constexpr std::size_t block_size = 4 * width;

    /// Where the place after `run` ends, or 0 if the record has nothing at `at` that it accepts.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] std::size_t end_of_place(std::size_t at, Run run,
                                                                    const mask::Rules& rules) const noexcept {
        std::size_t count = 0;
        if (run.then == Form::digits) [[likely]] {
            count = PortableVector::count_digits(record_, at);
            return count - 1 < most_digits(Form::digits) ? at + count : 0;
        }
        if (run.then != Form::long_digits) return end_of_ruled(record_, at, run.fate, rules);
        for (std::size_t found = 8; found == 8 && count <= most_digits(Form::long_digits); count += found)
            found = PortableVector::count_digits(record_, at + count);
        return count - 1 < most_digits(Form::long_digits) ? at + count : 0;
    }

    /// Compares one vector at `at` in the record with the one at `offset` in the example, which may lie in its padding.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] std::uint64_t unfit(std::size_t at, std::ptrdiff_t offset) const noexcept {
        return Vector::unfit(record_.data() + at, example_ + offset,
                             classes_ + std::min<std::ptrdiff_t>(offset, stencil_.classes_size));
    }

    /// What is left of `size` bytes once the equal blocks have been taken from their end. Blocks spare most of a long
    /// record the classes, and the branches that find where a difference is.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] std::size_t drop_blocks(std::size_t at, std::size_t offset,
                                                                   std::size_t size) const noexcept {
        const char* const record = record_.data() + at;
        const char* const example = example_ + offset;
        while (size > block_size && Vector::equal_blocks(record + size - block_size, example + size - block_size))
            size -= block_size;
        return size;
    }

    /// `unfit` for at most a vector's `size` bytes. Near the record's end the load starts earlier, to stay inside it.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] std::uint64_t unfit(std::size_t at, std::size_t offset,
                                                               std::size_t size) const noexcept {
        if (size == 0) return 0;
        const std::size_t start = (std::min)(at, record_.size() - width);
        const std::uint64_t all = unfit(start, static_cast<std::ptrdiff_t>(offset - (at - start)));
        return all >> (at - start) * Vector::bits & ~std::uint64_t{0} >> (64 - size * Vector::bits);
    }

    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Mismatch forwards(std::size_t at, std::size_t offset,
                                                             std::size_t size) const noexcept {
        // Most runs between two places are a few bytes, far from the record's end.
        if (size < width && at + width <= record_.size()) [[likely]] {
            const std::uint64_t within = (std::uint64_t{1} << size * Vector::bits) - 1;
            if ((unfit(at, static_cast<std::ptrdiff_t>(offset)) & within) == 0) return 0;
        }
        std::size_t done = 0;
        std::uint64_t misfits = 0;
        for (; size - done > width; done += width) {
            misfits = unfit(at + done, static_cast<std::ptrdiff_t>(offset + done));
            if (misfits != 0) break;
        }
        if (misfits == 0) misfits = unfit(at + done, offset + done, size - done);
        if (misfits == 0) return 0;
        done += static_cast<unsigned>(std::countr_zero(misfits)) / Vector::bits;
        return mismatch(offset + done, record_[at + done]);
    }

    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Mismatch backwards(std::size_t at, std::size_t offset,
                                                              std::size_t size) const noexcept {
        std::uint64_t misfits = 0;
        size = drop_blocks(at, offset, size);
        while (size > width && misfits == 0) {
            size -= width;
            misfits = unfit(at + size, static_cast<std::ptrdiff_t>(offset + size));
        }
        if (misfits == 0) misfits = unfit(at, offset, std::exchange(size, 0));
        if (misfits == 0) return 0;
        size += static_cast<unsigned>(63 - std::countl_zero(misfits)) / Vector::bits;
        return mismatch(offset + size, record_[at + size]);
    }

    const Stencil& stencil_;
    std::string_view record_;
    const char* example_;
    const Classes* classes_;
};

[[STORMFOLD_NOINLINE]] inline Mismatch compare_portable(const Stencil& stencil, std::string_view record,
                                                        const mask::Rules& rules, Alignment& alignment) noexcept {
    static_assert(min_record_size >= PortableVector::width);
    return Comparison<PortableVector>{stencil, record}.run(rules, alignment);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
