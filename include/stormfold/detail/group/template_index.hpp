#pragma once

#include <stormfold/detail/fields/template.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/pin.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Finds the templates that share words with a record, in fixed memory. A trace's only word is its context.
///
/// Any thread may call `nearest`. The entries are hints: one that is lost or stale costs a template, and hides nothing.
class TemplateIndex {
public:
    using Template = fields::Template;

    static constexpr unsigned index_bits = 22;

    TemplateIndex(std::size_t capacity, const LazyPool<Template>& templates)
        : templates_(templates), rows_(std::bit_ceil(std::clamp<std::size_t>(2 * capacity, 64, 65'536))) {}

    /// Each word takes the place of the template with the fewest records, and the oldest among equals. So one-offs
    /// displace only their like.
    void add(const Template& statement) noexcept {
        const auto worth = [&](const Entry& entry) {
            return entry == 0 ? std::pair<std::uint64_t, std::uint64_t>{}
                              : std::pair(template_of(entry).standing(), template_of(entry).serial);
        };
        for_each_entry(statement, [&](Row& row, std::uint32_t own) {
            if (std::find(row.begin(), row.end(), own) == row.end()) *std::ranges::min_element(row, {}, worth) = own;
        });
    }

    void remove(const Template& statement) noexcept {
        for_each_entry(statement, [](Row& row, std::uint32_t own) { std::replace(row.begin(), row.end(), own, 0U); });
    }

    /// The template of the same statement from which the record differs least, if any. It has then read the row.
    [[nodiscard, STORMFOLD_NOINLINE]] Pin<Template> nearest(fields::Row& row, bool is_trace,
                                                            std::uint64_t context) const {
        constexpr int most_aligned = 3;
        Votes votes = vote(row.record(), is_trace, context);
        Pin<Template> best;
        unsigned least = 0;
        for (int tried = 0; tried < most_aligned && (!best || least > 0); ++tried) {
            // The last try is of the busiest template, since one-offs may share more words of its data by chance. It
            // must share two words, or `error <VALUE>` would take every statement that starts so.
            const bool is_last = tried + 1 == most_aligned;
            const auto rank = [&](Vote one) { return std::pair(is_last ? one.size : 0, one.weight); };
            const Vote most = std::exchange(*std::ranges::max_element(votes, {}, rank), {});
            if (most.weight == 0 || (tried > 0 && !most.is_likely)) break;
            Pin<Template> candidate = pin(&template_of(most.entry));
            if (!candidate || candidate->context != context) continue;
            candidate->read(row);
            const bool is_better =
                !best || row.differing < least || (row.differing == least && candidate->records > best->records);
            if (!is_better || (is_last && row.shared < 2) || !candidate->matches(row)) continue;
            least = row.differing;
            best = std::move(candidate);
        }
        if (best && row.against != best->serial) best->read(row);
        return best;
    }

private:
    static constexpr std::size_t max_words = 32;

    /// Some bits of a word's hash, then a template's index. It is never 0.
    using Entry = std::atomic<std::uint32_t>;
    using Row = std::array<Entry, 8>;

    struct Vote {
        std::uint32_t entry = 0;
        std::uint32_t weight = 0;  ///< 0 while it is unused.
        std::uint8_t size = 0;     ///< The bits of its template's `standing`.
        bool is_likely = false;    ///< It has repeated, or shares a word that does not fill its row.
    };
    using Votes = std::array<Vote, 48>;

    [[nodiscard]] Template& template_of(std::uint32_t entry) const noexcept {
        return templates_.at(entry % (1U << index_bits));
    }

    /// A word that few templates have counts for more, and one that fills its row for little. Among equals, the
    /// template with the most records wins.
    [[nodiscard]] Votes vote(const fields::Tokens& record, bool is_trace, std::uint64_t context) const noexcept {
        Votes votes;
        for_each_word(record, is_trace, context, [&](const Row& row, std::uint32_t tag) {
            const auto has_word = [&](std::uint32_t entry) { return (entry ^ tag) >> index_bits == 0; };
            const auto count = static_cast<unsigned>(std::count_if(row.begin(), row.end(), has_word));
            for (const std::uint32_t entry : row) {
                if (count == 0 || !has_word(entry)) continue;
                const auto is_own = [&](Vote one) { return one.weight == 0 || one.entry == (entry ^ tag); };
                Vote* const vote = std::find_if(votes.data(), votes.data() + votes.size(), is_own);
                if (vote == votes.data() + votes.size()) continue;
                if (vote->weight == 0) {
                    const auto size = static_cast<std::uint8_t>(std::bit_width(template_of(entry).standing()));
                    *vote = {entry ^ tag, size, size, size != 0};
                }
                vote->weight += count == row.size() ? 64 : 64 * (8 + 8 / count);
                vote->is_likely = vote->is_likely || count < row.size();
            }
        });
        return votes;
    }

    /// Calls `visit(row, entry)` for each word of a template.
    void for_each_entry(const Template& statement, const auto& visit) noexcept {
        const auto index = static_cast<std::uint32_t>(templates_.index_of(statement));
        for_each_word(statement.first->tokens, statement.first->site.has_value(), statement.context,
                      [&](Row& row, std::uint32_t tag) { visit(row, tag | index); });
    }

    /// Those of the message come first. A run of Chinese is also known by its two ends, between which a name may stand.
    template <class Visit>
    void for_each_word(const fields::Tokens& record, bool is_trace, std::uint64_t context,
                       const Visit& visit) const noexcept {
        std::size_t size = 0;
        const auto add = [&](std::uint32_t shape) {
            const std::uint64_t word = mix(context, shape);
            visit(rows_[word & (rows_.size() - 1)], static_cast<std::uint32_t>(word >> 54U | 1U) << index_bits);
            ++size;
        };
        if (is_trace) add(0);
        for (const bool in_message : {true, false}) {
            for (const fields::Chunk& chunk : record.chunks) {
                if (is_trace || size >= max_words) break;
                if (!chunk.is_word() || chunk.in_message != in_message) continue;
                add(chunk.shape);
                const Text text = record[chunk];
                const std::size_t width = words::wide_size(text);
                if (width == 0 || text.size() < 5 * width) continue;
                add(fields::hash_value(take(text, 2 * width)));
                add(~fields::hash_value(take_last(text, 2 * width)));
            }
        }
    }

    const LazyPool<Template>& templates_;
    mutable std::vector<Row> rows_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
