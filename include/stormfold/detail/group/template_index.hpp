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
#include <span>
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

    /// Each word takes the place of the template with the fewest records, so that one-offs displace only their like.
    void add(const Template& statement) noexcept {
        for_each_word(statement.first->tokens, statement.first->site.has_value(), statement.context,
                      [&](Row& row, std::uint32_t tag) {
                          const std::uint32_t own = tag | static_cast<std::uint32_t>(templates_.index_of(statement));
                          Entry* weakest = nullptr;
                          std::uint64_t fewest = 0;
                          for (std::size_t way = 0; way < row.size(); ++way) {
                              Entry& entry = row[(way + turn_) % row.size()];
                              const std::uint32_t held = entry.load(relaxed);
                              if (held == own) return;
                              const std::uint64_t records = held == 0 ? 0 : 1 + template_of(held).standing();
                              if (weakest != nullptr && records >= fewest) continue;
                              weakest = &entry;
                              fewest = records;
                          }
                          weakest->store(own, std::memory_order_release);
                      });
        ++turn_;
    }

    void remove(const Template& statement) noexcept {
        for_each_word(statement.first->tokens, statement.first->site.has_value(), statement.context,
                      [&](Row& row, std::uint32_t tag) {
                          for (Entry& entry : row) {
                              if (entry.load(relaxed) == (tag | templates_.index_of(statement)))
                                  entry.store(0, relaxed);
                          }
                      });
    }

    /// The template of the same statement from which the record differs least, if any. It has then read the row.
    [[nodiscard, STORMFOLD_NOINLINE]] Pin<Template> nearest(fields::Row& row, bool is_trace,
                                                            std::uint64_t context) const {
        constexpr int most_aligned = 3;
        Votes votes = vote(row.record(), is_trace, context);
        Pin<Template> best;
        unsigned least = 0;
        for (int tried = 0; tried < most_aligned && votes.size > 0 && (!best || least > 0); ++tried) {
            const Votes::Vote most = votes.take_most();
            if (tried > 0 && !most.is_likely) break;
            Pin<Template> candidate{&template_of(most.entry)};
            if (!candidate || candidate->context != context) continue;
            candidate->read(row);
            const bool is_better =
                !best || row.differing < least ||
                (row.differing == least && candidate->records.load(relaxed) > best->records.load(relaxed));
            if (!is_better || !candidate->matches(row)) continue;
            least = row.differing;
            best = std::move(candidate);
        }
        if (best && row.against != best->serial) best->read(row);
        return best;
    }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;
    static constexpr std::size_t max_words = 32;

    /// Some bits of a word's hash, then a template's index. It is never 0.
    using Entry = std::atomic<std::uint32_t>;
    using Row = std::array<Entry, 8>;

    struct Votes {
        struct Vote {
            std::uint32_t entry;
            std::uint32_t weight;
            bool is_likely;  ///< It has repeated, or shares a word that does not fill its row.
        };

        std::array<Vote, 48> all;
        std::size_t size = 0;

        Vote take_most() noexcept {
            Vote& most = *std::max_element(all.data(), all.data() + size,
                                           [](Vote one, Vote other) { return one.weight < other.weight; });
            return std::exchange(most, all[--size]);
        }
    };

    [[nodiscard]] Template& template_of(std::uint32_t entry) const noexcept {
        return templates_.at(entry % (1U << index_bits));
    }

    /// A word that few templates have counts for more, and one that fills its row for little. Among equals, the
    /// template with the most records wins.
    [[nodiscard]] Votes vote(const fields::Tokens& record, bool is_trace, std::uint64_t context) const noexcept {
        Votes votes;
        for_each_word(record, is_trace, context, [&](const Row& row, std::uint32_t tag) {
            std::array<std::uint32_t, 8> found{};
            std::size_t count = 0;
            for (const Entry& entry : row) {
                const std::uint32_t held = entry.load(std::memory_order_acquire);
                if ((held ^ tag) >> index_bits == 0) found[count++] = held ^ tag;
            }
            for (const std::uint32_t index : std::span(found).first(count)) {
                Votes::Vote* const end = votes.all.data() + votes.size;
                Votes::Vote* const vote =
                    std::find_if(votes.all.data(), end, [&](Votes::Vote one) { return one.entry == index; });
                if (vote == end && votes.size == votes.all.size()) continue;
                if (vote == end) {
                    const auto size = static_cast<unsigned>(std::bit_width(template_of(index).standing()));
                    votes.all[votes.size++] = {index, size, size != 0};
                }
                vote->weight += count == row.size() ? 64 : 64 * (8 + 8 / static_cast<unsigned>(count));
                vote->is_likely = vote->is_likely || count < row.size();
            }
        });
        return votes;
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
    std::size_t turn_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
