#pragma once

// The fields of a template, and how a record's values become a row. This is all that the spill reads of a stencil.

#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/spill/encoder.hpp>
#include <stormfold/detail/stencil/fit.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// Bytes in which the records that fit a stencil may differ. Unless it is `Kind::text`, it has at most eight.
struct Field {
    stencil::Anchor begin;
    stencil::Anchor end;
    /// These two are for a field of fixed size: the word that it ended in the last row, and its own bytes in that.
    std::uint64_t last;
    std::uint64_t mask;
    Kind kind;
};

/// The eight bytes of `record` before `end`, with zeros for any before its start.
inline std::uint64_t word_before(const char* record, std::size_t end) noexcept {
    if (end < 8) [[unlikely]] {
        return load_partial(record, end) << (8 * (8 - end));
    }
    return load_little_endian<std::uint64_t>(record + end - 8);
}

/// The same for stencils whose records have the same level, tags and fields, in whichever stripe or deduplicator they
/// were cut. It is never 0.
[[STORMFOLD_NOINLINE]] inline std::uint64_t identify(const stencil::Stencil& stencil) noexcept {
    const std::span<const stencil::Classes> classes = stencil.classes();
    std::uint64_t hash = mix(stencil.context, Murmur3{}(stencil.example()));
    hash = mix(hash, Murmur3{}({reinterpret_cast<const char*>(classes.data()), classes.size()}));
    for (const stencil::Run& run : stencil.runs())
        hash = mix(mix(mix(hash, run.begin), run.size), static_cast<std::uint64_t>(run.then));
    return hash | 1U;
}

constexpr Kind kind_of(stencil::Classes classes) noexcept {
    const bool has_lower = (classes & stencil::lower_hex) != 0;
    if ((classes & stencil::upper_hex) != 0) return has_lower ? Kind::text : Kind::upper_hex;
    return has_lower ? Kind::lower_hex : Kind::low_nibbles;
}

/// Lists the fields of the stencil that `record` fits, in their order. Nothing if `out` has no room for them.
inline std::optional<std::span<Field>> find_fields(const stencil::Fit& fit, std::string_view record,
                                                   std::span<Field> out) noexcept {
    using stencil::Offset;
    const std::span<const stencil::Run> runs = fit.stencil->runs();
    const std::span<const stencil::Classes> classes = fit.stencil->classes();
    std::size_t count = 0;
    const auto add = [&](stencil::Anchor begin, stencil::Anchor end, Kind kind) {
        if (count < out.size()) out[count] = {begin, end, 0, 0, kind};
        ++count;
    };
    const auto add_byte = [&](Offset run, Offset offset, Kind kind) {
        Field* const last = count - 1 < out.size() ? &out[count - 1] : nullptr;
        if (last != nullptr && last->kind == kind && last->begin.run == run &&
            (kind == Kind::text || offset - last->begin.offset < 8) &&
            (kind == Kind::low_nibbles || offset == last->end.offset)) {
            last->end.offset = offset + 1;
        } else {
            add({run, offset}, {run, offset + 1}, kind);
        }
    };
    for (Offset index = 0; index < runs.size(); ++index) {
        const stencil::Run& run = runs[index];
        for (Offset at = run.begin; at < run.begin + run.size && at < classes.size() && !run.is_literal; ++at) {
            if (classes[at] != 0) add_byte(index, at - run.begin, kind_of(classes[at]));
        }
        static_assert(stencil::most_digits(stencil::Form::digits) <= 8);
        if (run.then != stencil::Form::fixed)
            add({index, run.size}, {index + 1, 0}, run.then == stencil::Form::digits ? Kind::number : Kind::text);
    }
    if (count > out.size()) return std::nullopt;

    for (Field& field : out.first(count)) {
        if (field.kind >= Kind::number) continue;
        field.last = word_before(record.data(), (*fit.alignment)[field.end]);
        field.mask = ~std::uint64_t{0} << (64 - 8 * (field.end.offset - field.begin.offset));
    }
    return out.first(count);
}

/// The rest of an `Entry::fields`, for the record that they were found in.
inline void write_fields(Encoder& out, std::span<const Field> fields, const stencil::Fit& fit) noexcept {
    out.number(fields.size());
    std::size_t done = 0;
    for (const Field& field : fields) {
        const std::size_t begin = (*fit.alignment)[field.begin];
        out.number(begin - done);
        done = (*fit.alignment)[field.end];
        out.number(8 * (done - begin) + static_cast<std::size_t>(field.kind));
    }
}

[[STORMFOLD_NOINLINE]] inline Encoder with_text(Encoder out, std::string_view text) noexcept {
    out.text(text);
    return out;
}

/// The rest of an `Entry::row`. Values are random, so no branch depends on one, outside a text.
inline void write_row(Encoder& out, std::span<Field> fields, const stencil::Fit& fit, const char* record) noexcept {
    const stencil::Alignment& alignment = *fit.alignment;
    for (Field& field : fields) {
        const std::size_t end = alignment[field.end];
        if (field.kind < Kind::number) {
            const std::uint64_t word = word_before(record, end);
            // The count shares its byte with a digit, so the last one is written even if it has not changed.
            const std::uint64_t changed = ((word ^ field.last) & field.mask) | std::uint64_t{1} << 63U;
            const unsigned count = 8 - static_cast<unsigned>(std::countr_zero(changed)) / 8;
            field.last = word;
            out.digits(field.kind == Kind::low_nibbles ? word : Encoder::hex_values(word), count);
        } else if (const std::size_t begin = alignment[field.begin]; field.kind == Kind::number) {
            out.digits(word_before(record, end), static_cast<unsigned>(end - begin));
        } else {
            out = with_text(out, {record + begin, end - begin});
        }
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
