#pragma once

// Compares a record with a stencil, written once for every instruction set.
//
// `Vector` is the thin layer over an instruction set, which is `PortableVector` or a Block of mask/blocks.hpp:
//
// - `width` is the bytes that it compares at once, and `bits` how many bits of a result stand for each.
// - `equal_blocks(record, example)` says whether `block_size` bytes are equal.
// - `weigh_letters(bytes, size)` sums how far each byte lies above `f`, in a whole number of vectors.
// - `unfit(record, example, classes)` gives a bit for each byte that differs and is not in the class at its position.

#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/stencil.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// Eight bytes at once in an ordinary register, for any compiler and CPU. A byte's result is its top bit.
struct PortableVector {
    static constexpr std::size_t width = 8;
    static constexpr std::size_t bits = 8;

    static std::uint64_t unfit(const char* record, const char* example, const Classes* classes) noexcept {
        const std::uint64_t bytes = load_eight(record);
        const std::uint64_t differences = bytes ^ load_eight(example);
        if (differences == 0) return 0;
        const std::uint64_t allowed = load_eight(reinterpret_cast<const char*>(classes));
        static_assert(decimal == 1 && lower_hex == 2 && upper_hex == 4);
        const std::uint64_t admitted = (bytes_between(bytes, '0', '9') & allowed << 7U) |
                                       (bytes_between(bytes, 'a', 'f') & allowed << 6U) |
                                       (bytes_between(bytes, 'A', 'F') & allowed << 5U);
        return (((differences & ~byte_tops) + ~byte_tops) | differences) & byte_tops & ~admitted;
    }

    static bool equal_blocks(const char* record, const char* example) noexcept {
        return std::memcmp(record, example, block_size) == 0;
    }

    /// It takes a sample of a long text, since all of it would cost as much as comparing.
    static std::uint64_t weigh_letters(const char* bytes, std::size_t size) noexcept {
        std::uint64_t sum = 0;
        for (std::size_t at = 0; at < size; at += size > 2 * block_size ? 8 * width : width) {
            const std::uint64_t word = load_eight(bytes + at);
            sum += (word & ((bytes_between(word, 'g', 0x7f) | (word & byte_tops)) >> 7U) * 0x1f) * byte_ones >> 56U;
        }
        return sum;
    }

private:
    /// The top bit of each of eight bytes that lies in a range of ASCII.
    static std::uint64_t bytes_between(std::uint64_t bytes, unsigned low, unsigned high) noexcept {
        const std::uint64_t ascii = bytes & ~byte_tops;
        return (ascii + byte_ones * (0x80 - low)) & ~(ascii + byte_ones * (0x7f - high)) & ~bytes & byte_tops;
    }
};

/// Where a ruled place that starts at `at` ends, or 0 if the rules do not give it the fate that it has in the example.
[[STORMFOLD_NOINLINE]] inline std::size_t end_of_ruled(std::string_view record, std::size_t at, mask::Fate fate,
                                                       const mask::Rules& rules) noexcept {
    const mask::Text text{record};
    const mask::Ruling ruling = mask::rule_on_any(text, mask::token_at(text, at), rules);
    return ruling.fate == fate ? ruling.end : 0;
}

/// Where the place after `run` ends, or 0 if the record has nothing at `at` that it accepts.
[[STORMFOLD_ALWAYS_INLINE]] inline std::size_t end_of_place(std::string_view record, std::size_t at, const Run& run,
                                                            const mask::Rules& rules) noexcept {
    if (run.then >= Form::ruled) return end_of_ruled(record, at, run.fate, rules);
    const std::size_t end = skip_digits(record, at);
    return end - at - 1 < most_digits(run.then) ? end : 0;
}

/// Whether the record has a run at `at`. It must be long enough for the run, and for a `Vector`.
template <class Vector>
[[STORMFOLD_ALWAYS_INLINE]] inline bool has_run(std::string_view record, std::size_t at, const Run& run,
                                                const char* example, const Classes* classes) noexcept {
    constexpr std::size_t width = Vector::width;
    const char* const bytes = record.data() + at;
    example += run.begin;
    if (run.is_literal) {
        for (std::size_t done = 0; done + block_size < run.size; done += block_size) {
            if (!Vector::equal_blocks(bytes + done, example + done)) return false;
        }
        return Vector::equal_blocks(bytes + run.size - block_size, example + run.size - block_size);
    }
    classes += run.begin;
    if (run.size < width) {
        // Near the record's end the load starts earlier, to stay inside it. The stencil has room on both sides.
        const std::size_t back = at - (std::min)(at, record.size() - width);
        const std::uint64_t misfits = Vector::unfit(bytes - back, example - back, classes - back);
        return (misfits >> back * Vector::bits % 64 & ((std::uint64_t{1} << run.size * Vector::bits) - 1)) == 0;
    }
    const std::size_t last = run.size - width;
    std::uint64_t misfits = Vector::unfit(bytes + last, example + last, classes + last);
    for (std::size_t done = 0; done < last; done += width)
        misfits |= Vector::unfit(bytes + done, example + done, classes + done);
    return misfits == 0;
}

template <class Vector>
[[STORMFOLD_ALWAYS_INLINE]] inline bool fits(std::string_view record, const Stencil& stencil, const mask::Rules& rules,
                                             Alignment& alignment) noexcept {
    const char* const example = stencil.example().data();
    const Classes* const classes = stencil.classes().data();
    std::uint32_t* found = alignment.runs.data();
    std::size_t at = 0;
    for (const Run& run : stencil.runs()) {
        *found++ = static_cast<std::uint32_t>(at);
        // Most runs are a few bytes before a number, far from the record's end.
        if (run.size < Vector::width && run.then == Form::digits && at + Vector::width + 8 <= record.size()) {
            const std::uint64_t misfits = Vector::unfit(&record[at], example + run.begin, classes + run.begin);
            const unsigned digits = count_digits(load_eight(&record[at + run.size]));
            if (static_cast<unsigned>(std::countr_zero(misfits)) < run.size * Vector::bits ||
                digits - 1 >= most_digits(Form::digits))
                return false;
            at += run.size + digits;
            continue;
        }
        if (run.size > record.size() - at || !has_run<Vector>(record, at, run, example, classes)) return false;
        at += run.size;
        if (run.then == Form::fixed) continue;
        at = end_of_place(record, at, run, rules);
        if (at == 0) return false;
    }
    return at == record.size() && std::ranges::all_of(stencil.guards(), [&](const Guard& guard) {
               return end_of_ruled(record, alignment[guard.begin], guard.fate, rules) == alignment[guard.end];
           });
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
