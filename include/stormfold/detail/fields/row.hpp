#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/fields/align.hpp>
#include <stormfold/detail/fields/field.hpp>
#include <stormfold/detail/fields/tokenizer.hpp>
#include <stormfold/detail/secrets/finder.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// What a record holds in one field of a template, or where one could be.
struct Cell : Span {
    /// For `part`.
    static constexpr std::uint32_t replacing_words = 0;
    static constexpr std::uint32_t inserted_words = 1;
    static constexpr std::uint32_t first_value = 2;
    /// With a hash of the word before it, for a name among words that the template lacks.
    static constexpr std::uint32_t name_in_phrase = 1U << 31U;

    Span old{};  ///< The template's chunks that it stands for.
    Span now{};  ///< Its own, as positions in `Alignment::order`.
    std::uint32_t part = replacing_words;
    std::uint32_t identity = 0;  ///< A hash of a value's bytes, or of the shapes of words.
    Field* field = nullptr;      ///< Null while no record has differed here.
    Span old_text{};             ///< What the template has here, if anything.

    std::uint16_t width = 0;  ///< The units of its words.
    bool is_same = false;     ///< The template has the same.
    bool is_data = true;      ///< False for words that keep groups apart.
    bool is_on_data = false;  ///< Its words stand in a data field, whether or not that takes them.

    [[nodiscard]] bool is_words() const noexcept { return part <= inserted_words || part >= name_in_phrase; }
    /// Whether its field, which it must have, can learn nothing from it.
    [[nodiscard]] bool is_known() const noexcept { return (is_same && is_words()) || field->knows(identity, is_data); }
};

/// A record that is kept, with its tokens.
struct Example {
    Example(const Tokens& record, std::optional<Text> its_site) : text(record.text), site(its_site), tokens(record) {
        tokens.text = text;
    }
    Example(const Example&) = delete;
    Example& operator=(const Example&) = delete;
    ~Example() = default;

    /// With what a template adds for each token and chunk.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return sizeof *this + text.size() + (sizeof(Token) + 2) * tokens.tokens.size() +
               (sizeof(Chunk) + 16) * tokens.chunks.size() + sizeof(Member) * tokens.members.size();
    }

    std::string text;
    std::optional<std::string> site;  ///< For a trace, the name of the function at fault.
    Tokens tokens;
};

/// Where a text has secrets, by the keys that are in force now. They are looked for only once something is to be shown.
class SecretSpans {
public:
    SecretSpans(const std::atomic<const Secrets*>& finder, Text text) noexcept : finder_(&finder), text_(text) {}

    [[nodiscard]] SecretSpans in(Text other) const noexcept { return {*finder_, other}; }
    [[nodiscard]] bool overlap(Span span) const noexcept { return overlaps_any(all(), span); }

    /// Whether a value is a secret, or stands in a field that has had one. The field may be null.
    [[nodiscard]] bool hide(Span value, Field* field) const noexcept {
        if (field == nullptr) return overlap(value);
        if (field->secret_by != *finder_ && overlap(value)) field->secret_by = used_;
        return field->secret_by == *finder_ || overlap(value);
    }

    /// Where there are too many, the last span covers all the rest.
    [[nodiscard, STORMFOLD_NOINLINE]] std::span<const Span> all() const noexcept {
        if (const Secrets* const finder = *finder_; std::exchange(used_, finder) != finder) {
            count_ = 0;
            finder->for_each(text_, [&](std::size_t begin, std::size_t end) {
                if (count_ < spans_.size()) spans_[count_++].begin = static_cast<Offset>(begin);
                spans_[count_ - 1].end = static_cast<Offset>(end);
            });
        }
        return std::span(spans_).first(count_);
    }

private:
    const std::atomic<const Secrets*>* finder_;
    Text text_;
    mutable const Secrets* used_ = nullptr;
    mutable std::size_t count_ = 0;
    mutable std::array<Span, 32> spans_{};
};

/// One record, laid against one template. It is scratch memory, which a thread uses for record after record.
struct Row {
    /// With room for records of that many chunks.
    explicit Row(const std::atomic<const Secrets*>& finder, std::size_t room = 0) : secrets(finder, {}) {
        own_tokens_.tokens.reserve(room);
        own_tokens_.chunks.reserve(room);
        own_tokens_.members.reserve((std::min)(room, max_members));
        for (Alignment* const each : {&alignment, &against_group}) {
            each->order.reserve(room);
            each->steps.reserve(room);
        }
        cells.reserve(room);
    }

    void start(Text text, const mask::Rules* rules) noexcept {
        text_ = text;
        rules_ = rules;
        record_ = nullptr;
        against = 0;
        secrets = secrets.in(text);
    }

    void start(const Example& example) noexcept {
        start(example.text, nullptr);
        record_ = &example.tokens;
    }

    /// Does nothing if the record has been cut for the same site already.
    void tokenize(std::optional<Text> site) {
        if (record_ != nullptr && (record_ != &own_tokens_ || site_ == (site ? hash(1, *site) : 0))) return;
        start(text_, rules_);
        Tokenizer::run(text_, rules_, site, own_tokens_);
        site_ = site ? hash(1, *site) : 0;
        record_ = &own_tokens_;
    }

    [[nodiscard]] const Tokens& record() const noexcept { return *record_; }
    [[nodiscard]] const Chunk& chunk(Offset at) const noexcept { return record_->chunks[alignment.order[at]]; }

    /// The first words that keep groups apart and that no record has shown, or null.
    [[nodiscard]] const Cell* unshown_words() const noexcept {
        const auto found = std::find_if(cells.begin(), cells.end(), [](const Cell& cell) {
            return !cell.is_data && (cell.field == nullptr || !cell.is_known());
        });
        return found == cells.end() ? nullptr : &*found;
    }

    /// The cell's first chunk in the record, or that after it if it has none. Past the last there is none.
    [[nodiscard]] Offset first_chunk(const Cell& cell) const noexcept {
        return cell.now.begin < alignment.order.size() ? alignment.order[cell.now.begin]
                                                       : static_cast<Offset>(alignment.order.size());
    }

    /// The key or the word before the cell, or the end of the Chinese text before it. Data and secrets name nothing.
    [[nodiscard, STORMFOLD_NOINLINE]] ShortText<31> name_of(const Cell& cell) const noexcept {
        const Offset chunk = first_chunk(cell);
        auto data = cells.rbegin();
        for (std::size_t index = (std::min)(chunk + std::size_t{cell.is_words()}, record_->chunks.size());
             index-- > 0;) {
            Span span = record_->chunks[index];
            if (index == chunk) span.end = std::clamp(cell.begin, span.begin, span.end);
            data = std::find_if(data, cells.rend(), [&](const Cell& other) {
                return other.is_words() && other.is_data && other.size() != 0 && other.begin < span.end;
            });
            if (data != cells.rend()) span.begin = std::clamp(data->end, span.begin, span.end);
            const Text word = (*record_)[span];
            if (record_->chunks[index].is_word() && !word.empty() &&
                (from_digit(word).empty() || words::wide_size(word) != 0) && !has(word, "/") && !secrets.overlap(span))
                return field_name(*record_, chunk, word);
        }
        return field_name(*record_, chunk, "start");
    }

    [[nodiscard]] Text value_of(const Cell& cell) const noexcept {
        return secrets.hide(cell, cell.field) ? secret_placeholder : (*record_)[cell];
    }

    [[nodiscard]] Novelty novelty(const Cell& cell) const noexcept {
        const FieldValue id = cell.field != nullptr ? FieldValue{cell.field->label.id, cell.identity} : FieldValue{};
        return {name_of(cell).view(), unescaped(value_of(cell)).view(), id};
    }

    SecretSpans secrets;
    std::uint64_t against = 0;  ///< The `serial` of the template that `alignment` is for, which may have gone since.
    Alignment alignment;
    Alignment against_group;  ///< To the first record of its group, where that is not the template.
    std::vector<Cell> cells;

    std::uint64_t words = 0;      ///< A hash of its words that are neither the template's nor data.
    unsigned shared = 0;          ///< Words of the message that it has in common with the template.
    unsigned shared_context = 0;  ///< Those of them that are in the pairs at its end.
    unsigned shared_in_all = 0;   ///< Like `shared`, with its header and its other members too.
    unsigned differing = 0;       ///< Units that differ outside data fields, in whichever of the two has more.
    unsigned differing_in_message = 0;

private:
    Text text_;
    const mask::Rules* rules_ = nullptr;
    const Tokens* record_ = nullptr;
    std::uint64_t site_ = 0;
    Tokens own_tokens_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
