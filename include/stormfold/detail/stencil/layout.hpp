#pragma once

#include <stormfold/detail/fields/row_buffer.hpp>
#include <stormfold/detail/fields/template.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/fit.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <span>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// Where a group's fields lie in one stencil, so that a record that fits needs no tokens and no alignment. It is the
/// stencil's note, so a hit finds all that it needs in one block.
///
/// A record that fits differs from the example only in the stencil's places. So the layout lists the steady tokens
/// and the fields that overlap one, and the fields that go into rows. It is only a cache: what it does not admit goes
/// the long way, which then writes it anew.
class Layout {
public:
    const fields::Pattern* pattern;  ///< It is not pinned, so only its `version` and its `period` may be read.
    std::uint64_t version = 0;
    std::uint64_t alias;
    std::uint32_t index;
    bool is_trace;

    /// Room for the cells of a row, and for some steady tokens. Any `masked` text needs more.
    static std::size_t bytes_for(const fields::Row& row) noexcept {
        return sizeof(Layout) + (row.cells.size() + 8) * sizeof(Entry);
    }

    static Layout& of(const Fit& fit) noexcept {
        return *std::launder(reinterpret_cast<Layout*>(fit.stencil->note().data()));
    }

    /// For a record that fits, and that `row` has found routine. `version` was read from the pattern before that.
    /// False if there is too little room, or if a steady token has no fixed place in the stencil.
    [[STORMFOLD_NOINLINE]] static bool write(const Fit& fit, fields::Row& row, fields::Pattern& pattern,
                                             std::uint64_t version, bool has_rows, Text masked) {
        const std::span<std::byte> note = std::as_writable_bytes(fit.stencil->note());
        Layout& layout = *new (note.data()) Layout(pattern);
        const auto add = [&](fields::Span span, Entry entry) {
            const std::optional<Anchor> begin = fit.anchor(span.begin);
            const std::optional<Anchor> end = fit.anchor(span.end);
            if (!begin || !end) return entry.test == Test::none;
            if (fit.is_literal(*begin, *end)) entry.test = Test::none;
            if (entry.test == Test::none && entry.column.bits == 0) return true;
            if (sizeof(Layout) + (layout.size_ + 1) * sizeof(Entry) > note.size() || layout.size_ == 1024) return false;
            entry.begin = *begin;
            entry.end = *end;
            entry.may_change_unit = !is_digit(at(row.record()[span], 0)) ||
                                    std::ranges::any_of(fit.stencil->runs().subspan(begin->run, end->run - begin->run),
                                                        [](const Run& run) { return run.then >= Form::ruled; });
            ++layout.size_;
            new (&layout.entries().back()) Entry(entry);
            return true;
        };
        const fields::Template& statement = *pattern.owner;
        const auto add_cell = [&](const fields::Cell& cell) {
            if (cell.field == nullptr)
                return statement.is_full.load(std::memory_order_relaxed) ||
                       add(cell, {.hash = cell.identity, .test = Test::equal});
            const fields::Column column = has_rows && !row.secrets.hide(cell, cell.field)
                                              ? fields::Column::of(cell.field->label)
                                              : fields::Column{};
            const Test unwatched = cell.field->label.is_number ? Test::magnitude : Test::none;
            const Test for_value = cell.field->is_watched() ? Test::known : unwatched;
            return add(cell, {.field = cell.field,
                              .test = cell.is_words() ? Test::none : for_value,
                              .column = column,
                              .is_number = cell.field->label.is_number});
        };
        const auto add_steady = [&](fields::Offset /*token*/, const fields::Step& /*step*/,
                                    const fields::Token* found) {
            if (found == nullptr) return false;
            const std::optional<Anchor> begin = fit.anchor(found->begin);
            const std::optional<Anchor> end = fit.anchor(found->end);
            const auto has_token = [&](const fields::Cell& cell) {
                return cell.field == nullptr && cell.overlaps(*found);
            };
            return (begin && end && fit.is_literal(*begin, *end)) ||
                   (!statement.is_full.load(std::memory_order_relaxed) && std::ranges::any_of(row.cells, has_token)) ||
                   add(*found, {.hash = found->hash, .test = Test::equal});
        };
        const bool is_whole =
            std::all_of(row.cells.begin(), row.cells.end(), add_cell) &&
            pattern.steady.all_of(row.record(), statement.align_with(pattern, row), add_steady) &&
            (pattern.first == statement.first || statement.steady.all_of(row.record(), row.alignment, add_steady));
        layout.version = is_whole ? version : 0;
        if (sizeof(Layout) + layout.size_ * sizeof(Entry) + masked.size() <= note.size())
            layout.masked_size_ = static_cast<std::uint16_t>(masked.copy(layout.after_entries(), masked.size()));
        return is_whole;
    }

    [[nodiscard]] bool is_current() const noexcept {
        return version != 0 && pattern->version.load(std::memory_order_acquire) == version;
    }

    /// What `write` was given, if there was room for it.
    [[nodiscard]] Text masked() noexcept { return {after_entries(), masked_size_}; }

    /// What `Template::is_routine` would say, if `note(field, identity)` were given each new value and could refuse it.
    /// The record's values go into `row`.
    template <class Note>
    [[nodiscard]] bool admits(const Fit& fit, Text record, fields::RowBuffer::Draft& row, const Note& note) noexcept {
        const Alignment& alignment = *fit.alignment;
        fields::RowBuffer::Draft draft = row;  // A copy, which no store of a byte can alias.
        for (Entry& entry : entries()) {
            const std::size_t begin = alignment[entry.begin];
            const Text value{record.data() + begin, alignment[entry.end] - begin};
            if (entry.column.bits != 0) draft.add(entry.column, value, record);
            if (entry.test == Test::none) continue;
            if (entry.test != Test::magnitude) {
                const std::uint32_t hash = fields::hash_value(value);
                if (entry.test == Test::equal ? hash != entry.hash : !knows(entry, hash) && !note(*entry.field, hash))
                    return false;
            }
            if (entry.is_number && (entry.may_change_unit || is_digit(at(value, entry.hash))) &&
                !is_below_ceiling(entry, value))
                return false;
        }
        row = draft;
        // Last, since the fields may have gone to another template meanwhile.
        return is_current();
    }

private:
    enum class Test : std::uint8_t { none, equal, known, magnitude };

    struct Entry {
        Anchor begin{};
        Anchor end{};
        fields::Field* field = nullptr;
        /// With `Test::equal`, that of the value. For a number, how many digits are known to be below its ceiling.
        std::uint32_t hash = 0;
        Test test = Test::none;
        fields::Column column{};
        bool is_number = false;
        bool may_change_unit = false;
    };

    explicit Layout(const fields::Pattern& own) noexcept
        : pattern(&own), alias(own.alias), index(own.index), is_trace(own.first->site.has_value()) {}

    [[nodiscard]] std::span<Entry> entries() noexcept { return {reinterpret_cast<Entry*>(this + 1), size_}; }
    [[nodiscard]] char* after_entries() noexcept { return reinterpret_cast<char*>(entries().data() + size_); }

    static bool knows(Entry& entry, std::uint32_t hash) noexcept {
        if (!entry.field->is_watched()) entry.test = entry.is_number ? Test::magnitude : Test::none;
        return entry.field->knows(hash);
    }

    [[STORMFOLD_NOINLINE]] static bool is_below_ceiling(Entry& entry, Text value) noexcept {
        Ruler ruler;
        const double number = ruler.measure(value);
        const double ceiling = entry.field->ceiling();
        const std::size_t digits = skip<is_digit>(value);
        if (ruler.are_numbers() && digits > entry.hash &&
            std::pow(10.0, static_cast<double>(digits)) * ruler.scale() <= ceiling * (1 + 1e-9))
            entry.hash = static_cast<std::uint32_t>(digits);
        return std::abs(number) < ceiling;
    }

    std::uint16_t size_ = 0;
    std::uint16_t masked_size_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
