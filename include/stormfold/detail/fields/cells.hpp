#pragma once

#include <stormfold/detail/fields/positions.hpp>
#include <stormfold/detail/fields/row.hpp>
#include <stormfold/detail/fields/steady_tokens.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// A cell without the Chinese characters that the template has at its ends too: `李四` of `用户李四登录失败`. With
/// `steady`, only those that all records have had count.
inline Span without_shared_ends(const Cell& cell, const Row& row, const Tokens& first,
                                const SteadyTokens* steady = nullptr) noexcept {
    Span rest = cell;
    if (cell.old.size() == 0 || cell.now.size() == 0) return rest;
    const std::vector<Token>& tokens = row.record().tokens;
    Span old{first.chunks[cell.old.begin].tokens.begin, first.chunks[cell.old.end - 1].tokens.end};
    Span own{row.chunk(cell.now.begin).tokens.begin, row.chunk(cell.now.end - 1).tokens.end};
    const auto is_shared = [&](Offset token, Offset found) {
        return old.size() != 0 && own.size() > (steady == nullptr ? 1U : 0U) &&
               first.tokens[token].hash == tokens[found].hash && words::wide_size(row.record()[tokens[found]]) != 0 &&
               (steady == nullptr || steady->holds(token));
    };
    for (; is_shared(old.begin, own.begin) && tokens[own.begin].begin == rest.begin; ++old.begin)
        rest.begin = tokens[own.begin++].end;
    for (; is_shared(old.end - 1, own.end - 1) && tokens[own.end - 1].end == rest.end; --old.end)
        rest.end = tokens[--own.end].begin;
    return rest;
}

/// How many words, of two characters each, a cell of Chinese shares with the template. One is chance, and so is little
/// beside what differs.
inline unsigned shared_words(const Cell& cell, Span rest, const Row& row) noexcept {
    const Offset bytes = cell.size() - rest.size();
    const Offset count = bytes / (has(row.record()[cell], "\\u") ? 12 : 6);
    return count >= 2 && rest.size() <= 3 * bytes ? count : 0;
}

/// That of the likeliest of a cell's words, unless one is vetoed.
[[STORMFOLD_NOINLINE]] inline Likelihood likelihood_of(Cell cell, const Row& row, const Tokens& first) noexcept {
    if (cell.now.size() != 0) {  // It may have lost its shared ends.
        cell.begin = row.chunk(cell.now.begin).begin;
        if (const Chunk& last = row.chunk(cell.now.end - 1); last.begin <= cell.end)
            cell.end = (std::max)(cell.end, last.end);
    }
    if (const Span rest = without_shared_ends(cell, row, first); shared_words(cell, rest, row) != 0) {
        const Text part = row.record()[rest];
        if (words::has_chinese_outcome(part)) return Likelihood::telling;
        return part.size() <= 6 * words::wide_size(part) ? Likelihood::word : Likelihood::vetoed;
    }
    Likelihood least = Likelihood::word;
    Likelihood most = Likelihood::word;
    for (Offset at = cell.now.begin; at < cell.now.end && least != Likelihood::telling; ++at) {
        if (row.chunk(at).kind == Chunk::Kind::punctuation && cell.width == 0) least = Likelihood::vetoed;
        if (!row.chunk(at).is_word()) continue;
        const Likelihood own = WordPrior::of(row.record(), row.alignment.order[at]);
        least = (std::min)(least, own);
        most = (std::max)(most, own);
    }
    return is_vetoed(least) ? least : most;
}

/// Turns an alignment into cells: one for each value, and one for each stretch of words that differs or has a field.
class CellFinder {
public:
    [[STORMFOLD_NOINLINE]] static void run(const Tokens& first, const Positions& positions, const SteadyTokens& steady,
                                           Row& row) {
        row.cells.clear();
        row.words = row.shared = row.shared_context = row.shared_in_all = 0;
        CellFinder finder{first, positions, row};
        for (const auto& [old, now, is_same] : row.alignment.steps) {
            const Offset pairs = old.size() == now.size() ? old.size() : finder.leading_names(old, now);
            for (Offset own = old.begin, other = now.begin; own < old.begin + pairs; ++own, ++other)
                is_same ? finder.add_same({own, old.end}, other)
                        : finder.add_difference({own, own + 1}, {other, other + 1});
            if (old.size() != now.size())
                finder.add_difference({old.begin + pairs, old.end}, {now.begin + pairs, now.end});
        }
        row.differing = (std::max)(finder.lost_.count, finder.gained_.count);
        row.differing_in_message = (std::max)(finder.lost_.in_message, finder.gained_.in_message);
        for (Cell& cell : row.cells) {
            if (cell.is_words()) static_cast<Span&>(cell) = without_shared_ends(cell, row, first, &steady);
        }
    }

private:
    static constexpr std::size_t most_names = 64;   // In one phrase.
    static constexpr unsigned longest_phrase = 64;  // Longer text is no error message.

    /// Counts the units that have words.
    struct Units {
        unsigned count = 0;
        unsigned in_message = 0;
        int latest = -1;

        void add(const Chunk& chunk) noexcept {
            if (!chunk.is_word() || std::exchange(latest, chunk.unit) == chunk.unit) return;
            ++count;
            in_message += chunk.in_message ? 1U : 0U;
        }
    };

    CellFinder(const Tokens& first, const Positions& positions, Row& row) noexcept
        : first_(first), positions_(positions), row_(row), record_(row.record()) {}

    /// `old` runs on to the end of the chunks that are the same.
    void add_same(Span old, Offset now) {
        const Chunk& chunk = row_.chunk(now);
        const Field* const data = positions_.data_at(old.begin);
        const bool is_shared = chunk.is_word() && chunk.in_message && data == nullptr;
        row_.shared += is_shared ? 1U : 0U;
        row_.shared_context += is_shared && chunk.begin >= record_.context ? 1U : 0U;
        row_.shared_in_all += chunk.is_word() ? 1U : 0U;
        if (Field* const field = positions_.find(old.begin, Cell::replacing_words)) {
            const Offset size = (std::min)(field->label.chunks, old.size());
            Cell& cell = add_words({old.begin, old.begin + size}, {now, now + size});
            cell.field = field;
            cell.is_same = true;
            cell.is_data = data != nullptr;
        }
        if (data == nullptr || !data->has_many()) add_values({old.begin, old.begin + 1}, {now, now + 1});
    }

    /// How many chunks pair off as names at the start of two stretches of different sizes, so that `ann took 12ms` is
    /// not taken for a longer name. They do if a value follows, or any words where single ones have been the data.
    [[nodiscard]] Offset leading_names(Span old, Span now) const noexcept {
        const Offset count = (std::min)(old.size(), now.size());
        const auto longer = [&](Offset at) -> const Chunk& {
            return old.size() > count ? first_.chunks[old.begin + at] : row_.chunk(now.begin + at);
        };
        if (count == 0 || (!longer(count).is_mark() && longer(count).unit == longer(count - 1).unit)) return 0;
        const Field* const data = positions_.data_at(old.begin);
        const bool is_single = data != nullptr && data->data_width() == 1;
        bool pairs = false;
        for (Offset at = count; at < (std::max)(old.size(), now.size()) && !pairs; ++at)
            pairs = longer(at).unit != longer(count - 1).unit && (is_single || longer(at).kind == Chunk::Kind::value);
        for (Offset at = 0; at < count && pairs; ++at) {
            pairs = first_.chunks[old.begin + at].is_word() && row_.chunk(now.begin + at).is_word() &&
                    !is_vetoed(WordPrior::of(record_, row_.alignment.order[now.begin + at]));
        }
        return pairs ? count : 0;
    }

    void add_difference(Span old, Span now) {
        bool has_words = std::any_of(first_.chunks.data() + old.begin, first_.chunks.data() + old.end, says_something);
        for (Offset at = now.begin; at < now.end; ++at) has_words = has_words || says_something(row_.chunk(at));
        if (has_words && !is_kept_by_chance(old, now)) {
            Cell& cell = add_words(old, now);
            row_.shared += shared_words(cell, without_shared_ends(cell, row_, first_), row_);
            cell.field = data_field(cell);
            cell.is_data = cell.field != nullptr;
            if (cell.is_data && cell.field->has_many()) return;
            if (!cell.is_data) add_other_words(row_.cells.size() - 1);
        }
        add_values(old, now);
    }

    /// Whether many values have stood where the masker has kept one by chance: `GET /cart/200`, or the hex id `ad`.
    [[nodiscard]] bool is_kept_by_chance(Span old, Span now) const noexcept {
        const Field* const field = positions_.find(old.begin, Cell::first_value);
        if (old.size() != 1 || now.size() != 1 || field == nullptr || !field->has_many()) return false;
        const bool is_alone = !first_.chunks[old.begin].is_word();  // In a path, `feed` is a word.
        const auto is_alike = [&](const Token& own, const Token& other) {
            const Text text = record_[other];
            return own.hash == other.hash ||
                   (own.kind == Token::Kind::value && skip<is_hex>(text) == text.size() &&
                    (text.size() < 3 || is_digit(text[0]) || (is_alone && words::word_table.roles(text) == 0)));
        };
        const std::span<const Token> own = first_.tokens_of(first_.chunks[old.begin]);
        const std::span<const Token> other = record_.tokens_of(row_.chunk(now.begin));
        return !own.empty() && std::equal(own.begin(), own.end(), other.begin(), other.end(), is_alike);
    }

    /// The first of the data fields that take all of a cell's words between them, or null if they do not.
    [[nodiscard]] Field* data_field(Cell& cell) const noexcept {
        Field* found = cell.old.size() == 0 ? positions_.find(cell.old.begin, cell.part) : nullptr;
        unsigned width = found != nullptr ? found->data_width() : 0;
        if (width == 0) found = nullptr;
        const Field* latest = nullptr;
        for (Offset at = cell.old.begin; at < cell.old.end; ++at) {
            Field* const data = positions_.data_at(at);
            if (data == nullptr && first_.chunks[at].is_word()) return nullptr;
            if (data == nullptr || std::exchange(latest, data) == data) continue;
            found = found != nullptr ? found : data;
            width += data->data_width();
        }
        cell.is_on_data = found != nullptr;
        const Likelihood least = positions_.least_data();
        const bool is_too_wide =
            is_vetoed(least) ? cell.width > 2 * width && cell.width <= longest_phrase : cell.width > width;
        if (found == nullptr || is_too_wide) return nullptr;
        return least == Likelihood::telling || likelihood_of(cell, row_, first_) >= least ? found : nullptr;
    }

    /// For words that are not data. A phrase of the statement, such as another error's text, may hold names. Each is a
    /// cell that learns by itself, so that `bob timed out` and `ann timed out` differ from `eve failed` in the same
    /// way.
    void add_other_words(std::size_t index) {
        const Cell phrase = row_.cells[index];
        const bool has_names = phrase.now.size() > 1 && is_vetoed(likelihood_of(phrase, row_, first_));
        std::uint32_t identity = 0;
        std::uint32_t before = 0;
        for (Offset at = phrase.now.begin; at < phrase.now.end; ++at) {
            const Chunk& chunk = row_.chunk(at);
            if (at <= row_.alignment.known) gained_.add(chunk);
            const Offset edge = at == phrase.now.begin ? phrase.old.begin : phrase.old.end - 1;
            const bool replaces_data = phrase.old.size() != 0 && (at == phrase.now.begin || at + 1 == phrase.now.end) &&
                                       positions_.data_at(edge) != nullptr;
            const bool is_marked =
                replaces_data || (chunk.begin != 0 && is_one_of(record_.text[chunk.begin - 1], ":='\"("));
            // No word of `"Database Error"` is a name, though a path in quotes is.
            const Offset own = row_.alignment.order[at];
            const auto least = [&] {
                if (Neighbours{record_, own}.quoted_words > 1) return Likelihood::path;
                return is_marked ? Likelihood::word : Likelihood::likely;
            };
            if (!has_names || row_.cells.size() > index + most_names || !chunk.is_word() ||
                WordPrior::of(record_, own) < least()) {
                identity = with_shape(identity, chunk);
                before = chunk.is_word() ? chunk.shape : before;
                continue;
            }
            Cell& name = add_words({phrase.old.begin, phrase.old.begin}, {at, at + 1});
            name.part = ++before | Cell::name_in_phrase;
            name.field = replaces_data ? positions_.data_at(edge) : positions_.find(name.old.begin, name.part);
            const auto repeats = [&](const Cell& other) {
                return other.is_words() && other.is_data && record_[other] == record_[name];
            };
            name.is_data = (name.field != nullptr && name.field->data_width() != 0) ||
                           std::any_of(row_.cells.data(),
                                       row_.cells.data() + std::min<std::size_t>(row_.cells.size() - 1, 256), repeats);
            name.is_on_data = phrase.is_on_data;
            row_.words += name.is_data ? 0 : mix(name.part, name.identity);
        }
        row_.cells[index].identity = identity;
        row_.cells[index].field = positions_.find(phrase.old.begin, phrase.part);
        row_.words += mix(phrase.old.begin, identity);
        // A member that is only left out says little about which statement this is.
        for (Offset at = phrase.old.begin; at < phrase.old.end; ++at) {
            if (phrase.now.size() != 0 || record_.members.empty() || first_.chunks[at].in_message)
                lost_.add(first_.chunks[at]);
        }
    }

    static bool says_something(const Chunk& chunk) noexcept { return chunk.kind >= Chunk::Kind::punctuation; }

    static std::uint32_t with_shape(std::uint32_t identity, const Chunk& chunk) noexcept {
        return says_something(chunk) ? (std::rotl(identity, 7) + chunk.shape) * 0x9e3779b1U : identity;
    }

    Cell& add_words(Span old, Span now) {
        Cell cell{{0, 0}, old, now, old.size() == 0 ? Cell::inserted_words : Cell::replacing_words};
        Units own;
        for (Offset at = now.begin; at < now.end; ++at) {
            const Chunk& chunk = row_.chunk(at);
            own.add(chunk);
            cell.identity = with_shape(cell.identity, chunk);
            // What is shown of it stops at a frame, or at a member that stands elsewhere.
            if (at == now.begin) cell.begin = cell.end = chunk.begin;
            if (chunk.begin - cell.end <= 4) cell.end = chunk.end;
        }
        // All the JSON members that the template lacks count as one.
        cell.width =
            static_cast<std::uint16_t>(now.begin >= row_.alignment.known ? (std::min)(own.count, 1U) : own.count);
        if (old.size() != 0 && first_.chunks[old.end - 1].end - first_.chunks[old.begin].begin <= 255)
            cell.old_text = {first_.chunks[old.begin].begin, first_.chunks[old.end - 1].end};
        return row_.cells.emplace_back(cell);
    }

    /// A value among other words than the template's is known by the word before it.
    void add_values(Span old, Span now) {
        std::uint32_t part = old.size() == 0 ? 1U << 30U : 0;
        for (Offset at = now.begin; at < now.end; ++at) {
            const Chunk& chunk = row_.chunk(at);
            std::size_t index = row_.cells.size();
            record_.for_each_value(chunk, [&](Span value) {
                part = (std::max)(part + 1, Cell::first_value);
                row_.cells.push_back(
                    {value, old, {at, at + 1}, part, hash_value(record_[value]), positions_.find(old.begin, part)});
            });
            if (index == row_.cells.size() && chunk.is_word()) part = chunk.shape >> 2U;
            if (index == row_.cells.size() || at != now.begin || old.size() == 0) continue;
            first_.for_each_value(first_.chunks[old.begin], [&](Span value) {
                if (index == row_.cells.size()) return;
                Cell& cell = row_.cells[index++];
                cell.old_text = value;
                cell.is_same = first_[value] == record_[cell];
            });
        }
    }

    const Tokens& first_;
    const Positions& positions_;
    Row& row_;
    const Tokens& record_;
    Units lost_;
    Units gained_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
