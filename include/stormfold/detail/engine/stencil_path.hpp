#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/group/settings.hpp>
#include <stormfold/detail/stencil/layout.hpp>
#include <stormfold/detail/stencil/workspace.hpp>
#include <stormfold/detail/window/table.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The hit: counts the records that fit a stencil, and gives stencils to those that have proved routine.
class StencilPath {
public:
    StencilPath(const Settings& settings, WindowTable& table) : settings_(settings), table_(table) {}

    StripedCounter misses;  ///< Records whose fingerprint the table did not know, here or on the long way.

    /// False if the record must go the long way. It sets the record's fingerprint if the stencil gives that.
    [[STORMFOLD_ALWAYS_INLINE]] bool count(Hashed& hashed, const stencil::Fit& fit, Workspace& workspace) noexcept {
        if (fit.stencil == nullptr) return false;
        const Text text = hashed.record.text;
        const bool has_names = fit.stencil->has_names;
        if (has_names && !read_names(hashed, fit, workspace)) return false;
        if (!hashed.fingerprint) hashed.fingerprint = fit.stencil->fingerprint;
        const Key key = hashed.key();
        table_.prefetch(key);
        stencil::Layout& layout = stencil::Layout::of(fit);
        if (layout.pattern == nullptr) return false;
        const std::uint64_t period = layout.pattern->period.load(std::memory_order_acquire);
        const auto refuse = [](fields::Field& /*field*/, std::uint32_t /*identity*/) { return false; };
        fields::RowBuffer::Draft row = workspace.rows.start();
        if (!layout.admits(fit, text, row, refuse)) [[unlikely]] {
            row = note_values(layout, fit, text, workspace.rows.start());
            if (row.end == nullptr) return false;
        }
        const bool is_variant = has_names && !table_.contains(key);
        if (!table_.hit(hashed, is_variant ? layout.alias : key, layout.pattern)) return false;
        if (is_variant) {
            hashed.decision.link = layout.is_trace ? Link::signature : Link::slot;
            misses.add();
        }
        if (settings_.reports_values) workspace.rows.finish(row, layout.index, period, hashed.now);
        return true;
    }

    /// For a record that has been found routine. A group with more variants than it can name gets a stencil with the
    /// record's names open, for each call path.
    [[STORMFOLD_NOINLINE]] void add(const Arrival& arrival, Workspace& workspace) const {
        const Text text = arrival.record.text;
        fields::Pattern& pattern = *arrival.pattern;
        // A stencil must not remember a fingerprint that only the host vouches for.
        if (!settings_.parts.machine->uses_stencils || arrival.row.against != pattern.owner->serial ||
            (arrival.record.fingerprint && *arrival.fingerprint != settings_.parts.fingerprint(text)))
            return;
        stencil::Example example{text, *arrival.fingerprint, arrival.context, arrival.key(), pattern.owner->serial};
        example.note_bytes = stencil::Layout::bytes_for(arrival.row);
        std::array<mask::Token, 8> names{};
        if (arrival.is_unnamed) {
            // It stands for one group, so it must not open what tells that from another, such as the line at fault.
            example.group_key = example.family_key = pattern.alias;
            for (const Frame& frame : arrival.trace ? arrival.trace->signature.frames : std::span<const Frame>{})
                example.family_key = hash(example.family_key, frame.function);
            std::size_t count = 0;
            for (const fields::Cell& cell : arrival.row.cells) {
                if (count < names.size() && is_name(cell, arrival.row)) names[count++] = {cell.begin, cell.end};
            }
            example.names = std::span(names).first(count);
            example.note_bytes += (std::min)(text.size(), longest_masked);
        }
        const stencil::Fit fit = workspace.stencils.add(example);
        if (fit.stencil == nullptr) return;
        fit.stencil->is_dropped =
            !stencil::Layout::write(fit, arrival.row, pattern, arrival.version, settings_.reports_values,
                                    fit.stencil->has_names ? mask_around_names(fit, text) : "");
    }

    /// Whether a routine record has words that a stencil may leave open.
    [[nodiscard]] bool finds_names(const fields::Row& row) const noexcept {
        const mask::Rules* const rules = settings_.rules;
        return rules != nullptr && !rules->has_kept_words() && !rules->has_kept_fields() &&
               std::ranges::any_of(row.cells, [&](const fields::Cell& cell) { return is_name(cell, row); });
    }

private:
    static constexpr std::size_t longest_masked = sizeof Workspace::masked;

    /// A plain word that is all of a field that is watched no more. A key is none: it may be a secret's, or a rule's.
    static bool is_name(const fields::Cell& cell, const fields::Row& row) noexcept {
        return cell.is_words() && cell.is_data && cell.field != nullptr && !cell.field->is_watched() &&
               fields::is_plain_name(row.record()[cell]) &&
               !starts_any(drop(row.record().text, cell.end), "=|:| =|\":|\\\":");
    }

    /// The normalized record with a NUL for each name. Empty if it is too long, or if a name has masked bytes.
    [[nodiscard]] std::string mask_around_names(const stencil::Fit& fit, Text text) const {
        std::string masked;
        settings_.parts.normalize(text, masked);
        if (masked.size() > longest_masked || masked.find('\0') != npos) return {};
        for (std::size_t run = fit.stencil->run_count; run-- > 0;) {
            if (fit.stencil->runs()[run].then != stencil::Form::name) continue;
            const Text name = fit.place(text, run);
            std::string start;
            settings_.parts.normalize(join(text, name), start);
            if (!start.ends_with(name) || !masked.starts_with(start)) return {};
            masked.replace(start.size() - name.size(), name.size(), 1, '\0');
        }
        return masked;
    }

    /// Sets the fingerprint, by hashing the example's normalized text with the record's names put in. False unless
    /// these are plain: a name may also be a secret's key, and the layout would then put the secret in a row.
    [[STORMFOLD_NOINLINE]] bool read_names(Hashed& hashed, const stencil::Fit& fit,
                                           Workspace& workspace) const noexcept {
        const Text text = hashed.record.text;
        Text rest = stencil::Layout::of(fit).masked();
        bool has_masked = !rest.empty();
        std::size_t size = 0;
        const auto put = [&](Text part) {
            has_masked = has_masked && size + part.size() <= longest_masked;
            if (has_masked) size += part.copy(workspace.masked.data() + size, part.size());
        };
        for (std::size_t run = 0; run < fit.stencil->run_count; ++run) {
            if (fit.stencil->runs()[run].then != stencil::Form::name) continue;
            const Text name = fit.place(text, run);
            const Text from_name = drop(text, static_cast<std::size_t>(name.data() - text.data()));
            if (!fields::is_plain_name(name) ||
                (settings_.reports_values &&
                 settings_.secrets.load()->finds(take(from_name, name.size() + 48), name.size())))
                return false;
            has_masked = has_masked && !is_digit(name.back());
            put(split(rest, '\0'));
            put(name);
        }
        put(rest);
        if (!hashed.fingerprint)
            hashed.fingerprint =
                has_masked ? settings_.parts.hash({workspace.masked.data(), size}) : settings_.parts.fingerprint(text);
        return true;
    }

    /// Until a field of ids is watched no more, each record has a new value. That needs the lock, but no alignment.
    /// Gives the record's row, or a null one if it is still not routine.
    [[STORMFOLD_NOINLINE]] fields::RowBuffer::Draft note_values(stencil::Layout& layout, const stencil::Fit& fit,
                                                                Text text, fields::RowBuffer::Draft row) noexcept {
        const auto groups = table_.lock();
        if (!groups || !layout.is_current()) return {};
        fields::Template& statement = *layout.pattern->owner;
        groups->count_records(statement);
        const auto note = [&](fields::Field& field, std::uint32_t identity) {
            return field.note(identity, statement.records.load(std::memory_order_relaxed), statement.learned.quiet);
        };
        return layout.admits(fit, text, row, note) ? row : fields::RowBuffer::Draft{};
    }

    const Settings& settings_;
    WindowTable& table_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
