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
///
/// It is small, because in a service most of a row's time goes to fetching its fields into the cache.
struct Field {
    std::uint64_t last;      ///< The eight bytes that it ended in the last row.
    stencil::Offset offset;  ///< Of its end, from the start of `run`.
    std::uint8_t run;
    std::uint8_t size;  ///< 0 if it is the place of changing size before `run`.
    Kind kind;

    [[nodiscard]] std::size_t end(const stencil::Fit& fit) const noexcept { return (*fit.alignment)[{run, offset}]; }

    [[nodiscard]] std::string_view in(std::string_view record, const stencil::Fit& fit) const noexcept {
        return size == 0 ? fit.place(record, run - 1U) : std::string_view(record.data() + end(fit) - size, size);
    }
};

/// Asks for all of them at once, so that the waits overlap.
[[STORMFOLD_ALWAYS_INLINE]] inline void prefetch([[maybe_unused]] std::span<const Field> fields) noexcept {
#ifdef __GNUC__
    for (std::size_t index = 0; index < fields.size(); index += 64 / sizeof(Field)) __builtin_prefetch(&fields[index]);
#endif
}

/// The eight bytes of `record` before `end`, with zeros for any before its start.
inline std::uint64_t word_before(std::string_view record, std::size_t end) noexcept {
    if (end < 8) [[unlikely]] {
        return end == 0 ? 0 : load_partial(&record.front(), end) << (8 * (8 - end));
    }
    return load_little_endian<std::uint64_t>(record.data() + end - 8);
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
    const std::span<const stencil::Classes> classes = fit.stencil->classes();
    std::size_t count = 0;
    const auto add = [&](const Field& field) {
        if (count < out.size()) out[count] = field;
        ++count;
    };
    const auto add_byte = [&](std::uint8_t run, Offset end, Kind kind) {
        Field* const last = count - 1 < out.size() ? &out[count - 1] : nullptr;
        const Offset step = last != nullptr ? end - last->offset : 0;
        if (last != nullptr && last->kind == kind && last->run == run && last->size != 0 &&
            last->size + step <= (kind == Kind::text ? 255U : 8U) && (kind == Kind::low_nibbles || step == 1)) {
            last->offset = end;
            last->size = static_cast<std::uint8_t>(last->size + step);
        } else {
            add({0, end, run, 1, kind});
        }
    };
    static_assert(stencil::max_runs <= 255 && stencil::most_digits(stencil::Form::digits) <= 8);
    std::uint8_t index = 0;
    for (const stencil::Run& run : fit.stencil->runs()) {
        for (Offset at = run.begin; at < run.begin + run.size && at < classes.size() && !run.is_literal; ++at) {
            if (classes[at] != 0) add_byte(index, at + 1 - run.begin, kind_of(classes[at]));
        }
        ++index;
        if (run.then != stencil::Form::fixed)
            add({0, 0, index, 0, run.then == stencil::Form::digits ? Kind::number : Kind::text});
    }
    if (count > out.size()) return std::nullopt;
    for (Field& field : out.first(count)) field.last = word_before(record, field.end(fit));
    return out.first(count);
}

/// The rest of an `Entry::fields`, for the record that they were found in.
inline void write_fields(Encoder& out, std::span<const Field> fields, const stencil::Fit& fit,
                         std::string_view record) noexcept {
    out.number(fields.size());
    std::size_t done = 0;
    for (const Field& field : fields) {
        const std::size_t size = field.in(record, fit).size();
        out.number(field.end(fit) - size - done);
        out.number(8 * size + static_cast<std::size_t>(field.kind));
        done = field.end(fit);
    }
}

[[STORMFOLD_NOINLINE]] inline Encoder with_text(Encoder out, std::string_view text) noexcept {
    out.text(text);
    return out;
}

/// The rest of an `Entry::row`. Values are random, so no branch depends on one, outside a text.
inline void write_row(Encoder& out, std::span<Field> fields, const stencil::Fit fit, std::string_view record) noexcept {
    for (Field& field : fields) {
        const std::uint64_t word = word_before(record, field.end(fit));
        if (field.kind < Kind::number) {
            // The count shares its byte with a digit, so the last one is written even if it has not changed.
            const std::uint64_t changed = (word ^ field.last) | std::uint64_t{1} << 63U;
            const auto unchanged = static_cast<unsigned>(std::countr_zero(changed >> (64 - 8 * field.size))) / 8;
            field.last = word;
            out.digits(field.kind == Kind::low_nibbles ? word : Encoder::hex_values(word), field.size - unchanged);
        } else if (field.kind == Kind::number) {
            out.digits(word, static_cast<unsigned>(fit.place(record, field.run - 1U).size()));
        } else {
            out = with_text(out, field.in(record, fit));
        }
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
