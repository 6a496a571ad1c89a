#pragma once

#include <stormfold/detail/fields/cells.hpp>
#include <stormfold/detail/fields/field_stats.hpp>
#include <stormfold/detail/fields/shared_ends.hpp>
#include <stormfold/detail/fields/steady_tokens.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/pin.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

class Template;

/// A template with the words of one group, and that group's own first record.
///
/// A thread that has pinned it may read the members down to `period`. The rest are for the holder of the table's lock.
struct Pattern : Pinnable {
    Pin<Template> owner;
    std::shared_ptr<const Example> first;
    SteadyTokens steady;
    std::uint64_t fingerprint = 0;        ///< Of its first record.
    std::uint64_t alias = 0;              ///< The key of the bucket that counts the fingerprints that have none.
    std::uint32_t index = 0;              ///< Names it to the row buffers.
    std::atomic<std::uint64_t> words{0};  ///< See `Template::words_of`.

    // These two never have a value twice, in any pattern, so they may be read without a pin.
    std::atomic<std::uint64_t> version{0};  ///< Changes with the template's fields, and is 0 once it has closed.
    std::atomic<std::uint64_t> period{0};   ///< See `RowBuffer`.

    std::uint64_t identity = 0;  ///< Of its first record, if that is a trace.
    std::uint64_t records = 0;   ///< Passed or harvested since it opened.
    FieldStats stats;
};

/// The first record of a statement, with the fields at which later ones have differed, and its groups.
///
/// A thread that has pinned it, or one of its patterns, may call `matches` and the `const` members with no lock. What
/// it finds may be out of date only on the safe side: a record may seem to need the lock when it does not.
class Template : public Pinnable {
public:
    /// While the last of them is open, it takes every combination of shown words that has no group.
    static constexpr std::size_t max_groups = 12;

    std::shared_ptr<const Example> first;
    std::uint64_t serial = 0;   ///< No other template has had it.
    std::uint64_t context = 0;  ///< The level and the tags, and a trace's exception types and site.
    SteadyTokens steady;
    Positions positions;
    std::array<std::atomic<Pattern*>, max_groups> patterns{};
    std::atomic<std::uint64_t> records{0};
    std::atomic<bool> has_data{false};
    std::atomic<bool> is_full{false};  ///< It takes no more fields of values, whose tokens are then only kept steady.

    /// So many records have passed for new words that further ones must wait until `records` has doubled.
    std::atomic<bool> has_many_words{false};
    /// Records that had words that may be no data, and were alike only by what surrounds their message or had another
    /// source line. The first 32 are taken for other statements. Past that, those words are more likely data after all.
    std::atomic<std::uint64_t> doubts{0};
    SharedEnds ends;

    /// For the holder of the table's lock.
    struct Learned {
        unsigned shown_words = 0;  ///< Records that have passed with new words.
        unsigned shown_values = 0;
        unsigned shown_phrases = 0;  ///< Values that may tell of a fault. Many of them must not crowd out the others.
        unsigned surprises = 0;      ///< See `Templates::weigh_variant`.
        std::vector<Field*> fields{};
        std::uint8_t columns = 0;
        std::uint64_t closed_records = 0;                    ///< Of the groups that it no longer has.
        std::uint64_t quiet = SteadyTokens::records_needed;  ///< See `Field::weigh`. It doubles with each such pass.
        bool may_merge = false;                              ///< Two of its groups may have become one.
    } learned;

    /// How much the index would lose with it.
    [[nodiscard]] std::uint64_t standing() const noexcept {
        return records.load(std::memory_order_relaxed) + ends.votes() + doubts;
    }

    template <class Visit>
    void for_each_pattern(const Visit& visit) const {
        for (const std::atomic<Pattern*>& slot : patterns) {
            if (Pattern* const pattern = slot.load(std::memory_order_acquire)) visit(*pattern);
        }
    }

    /// Fills in the row's alignment and cells.
    [[STORMFOLD_NOINLINE]] void read(Row& row) const {
        row.tokenize(first->site);
        if (std::exchange(row.against, 0) != serial)
            Aligner::run(first->tokens, &positions, row.record(), row.alignment);
        CellFinder::run(first->tokens, positions, steady, row);
        row.against = serial;
    }

    /// The same for the first record of a group.
    void read(const Pattern& pattern, Row& row) const {
        row.start(*pattern.first);
        read(row);
    }

    /// Whether a row that it has read is of the same statement. Messages that share no word never are.
    [[nodiscard]] bool matches(const Row& row) noexcept {
        if (first->site) return true;
        const unsigned most = (std::max)(row.shared, (std::min)(row.shared + 1, 3U));
        const bool is_alike = (row.shared > 0 && row.differing <= (std::max)(most, row.shared_in_all / 2)) ||
                              ends.admits(first->tokens, row.record(), records.load(std::memory_order_relaxed) == 0);
        // One word in common is chance, where only the header or the other members make up for those that differ.
        const bool is_alike_outside = row.differing_in_message > most && row.differing <= row.shared_in_all / 2;
        const bool is_doubtful = (row.shared != 0 && row.shared - row.shared_context <= (is_alike_outside ? 1U : 0U)) ||
                                 row.record().source_line != first->tokens.source_line;
        const auto is_statement = [&](const Cell& cell) {
            return !cell.is_data && likelihood_of(cell, row, first->tokens) <= Likelihood::likely;
        };
        return is_alike && (!is_doubtful || std::ranges::none_of(row.cells, is_statement) || doubts++ >= 32);
    }

    /// What tells the groups of a template apart. Until a field explains why, traces of two identities are two groups.
    [[nodiscard]] std::uint64_t words_of(const Row& row, std::uint64_t identity) const noexcept {
        return row.words + (has_data.load(std::memory_order_acquire) ? 0 : identity);
    }

    /// The first group that has these words, or null.
    [[nodiscard]] Pattern* find(std::uint64_t words) const noexcept {
        for (const std::atomic<Pattern*>& slot : patterns) {
            Pattern* const pattern = slot.load(std::memory_order_acquire);
            if (pattern != nullptr && pattern->words.load(std::memory_order_relaxed) == words) return pattern;
        }
        return nullptr;
    }

    /// The group of a row that it has read. Null if it is to open one.
    [[nodiscard]] Pattern* group_of(const Row& row, std::uint64_t identity) const noexcept {
        if (Pattern* const own = find(words_of(row, identity))) return own;
        Pattern* last = nullptr;
        for_each_pattern([&](Pattern& pattern) { last = &pattern; });
        const bool has_room = std::find(patterns.begin(), patterns.end(), nullptr) != patterns.end();
        if (row.unshown_words() == nullptr) return patterns.back().load(std::memory_order_acquire);
        return has_room && !has_many_words.load(std::memory_order_relaxed) ? nullptr : last;
    }

    /// How a row that it has read lies against the first record of one of its groups.
    const Alignment& align_with(const Pattern& pattern, Row& row) const {
        if (pattern.first == first) return row.alignment;
        Aligner::run(pattern.first->tokens, nullptr, row.record(), row.against_group);
        return row.against_group;
    }

    /// Whether a row that it has read can be neither news nor evidence, so that counting it is all there is to do.
    [[nodiscard, STORMFOLD_NOINLINE]] bool is_routine(Row& row, const Pattern& pattern) const {
        const auto is_known = [&](const Cell& cell) {
            if (cell.field == nullptr)
                return cell.is_same || (!cell.is_words() && is_full.load(std::memory_order_relaxed));
            return cell.is_known() &&
                   (!cell.field->label.is_number || magnitude(row.record()[cell]) < cell.field->ceiling());
        };
        return std::all_of(row.cells.begin(), row.cells.end(), is_known) &&
               steady.are_in(row.record(), row.alignment) &&
               pattern.steady.are_in(row.record(), align_with(pattern, row));
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
