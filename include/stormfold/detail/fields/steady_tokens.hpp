#pragma once

#include <stormfold/detail/fields/align.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// Which tokens of a first record all later ones have had, where it has them. This is the first guarantee, and no
/// prior has a say in it.
///
/// In a chunk whose length varies, such as a path, a token's place is counted from the chunk's start or from its end,
/// whichever has always found it. If neither has, it may stand anywhere in order.
///
/// Any thread may call the `const` members. A token is only ever lost, so a reader that is behind asks the writer.
class SteadyTokens {
public:
    /// A record that changes a token passes if this many before it have had that token.
    static constexpr std::uint64_t records_needed = 32;

    SteadyTokens() = default;
    /// `first` must outlive it.
    explicit SteadyTokens(const Tokens& first) : first_(&first), failed_(first.tokens.size()) {}

    [[nodiscard]] bool holds(Offset token) const noexcept { return failed_[token].load(relaxed) < anywhere; }
    /// A word needs fewer. Inside data, as the disk of a path is, nothing else would show that it has changed.
    [[nodiscard]] std::uint64_t records_for(Offset token) const noexcept {
        return first_->tokens[token].kind == Token::Kind::value ? records_needed : 8;
    }

    /// For a token that was not found. One that had a place may still be found elsewhere.
    void lose(Offset token) noexcept {
        failed_[token].fetch_or(failed_[token].load(relaxed) < placed ? placed : anywhere, relaxed);
    }

    /// Calls `visit(token, step, found)` for each steady token, until that returns false. `found` is the record's
    /// token that equals it, or null. `step` has the chunks in which it was looked for.
    template <class Visit>
    bool all_of(const Tokens& record, const Alignment& alignment, const Visit& visit) const {
        for (const Step& whole : alignment.steps) {
            Search in_all{record, alignment.order, whole.now};
            for (Offset chunk = whole.old.begin; chunk < whole.old.end; ++chunk) {
                const bool is_paired = whole.old.size() == whole.now.size();
                const Offset now = whole.now.begin + chunk - whole.old.begin;
                const Step step = whole.is_same ? Step{{chunk, chunk + 1}, {now, now + 1}, true} : whole;
                Search in_pair{record, alignment.order, step.now};
                const Span own = first_->chunks[chunk].tokens;
                const auto other =
                    is_paired ? record.tokens_of(record.chunks[alignment.order[now]]) : std::span<const Token>{};
                for (Offset token = own.begin; token < own.end; ++token) {
                    if (!holds(token)) continue;
                    const std::uint32_t hash = first_->tokens[token].hash;
                    const bool has_place = (whole.is_same && own.size() == other.size()) ||
                                           (is_paired && failed_[token].load(relaxed) < placed);
                    const Token* const found = has_place ? at_its_place(token, hash, own, other)
                                                         : (whole.is_same ? in_pair : in_all).next(hash);
                    if (!visit(token, step, found)) return false;
                }
            }
        }
        return true;
    }

    [[nodiscard, STORMFOLD_NOINLINE]] bool are_in(const Tokens& record, const Alignment& alignment) const {
        return all_of(record, alignment, [](Offset, const Step&, const Token* found) { return found != nullptr; });
    }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;

    // The ways to look for a token.
    static constexpr std::uint8_t from_start = 1;
    static constexpr std::uint8_t from_end = 2;
    static constexpr std::uint8_t placed = from_start | from_end;
    static constexpr std::uint8_t anywhere = 4;

    /// Where only one end finds it, the other is not tried again. That can only make more records pass.
    const Token* at_its_place(Offset token, std::uint32_t hash, Span own, std::span<const Token> other) const noexcept {
        const auto look = [&](std::size_t index) {
            return index < other.size() && other[index].hash == hash ? &other[index] : nullptr;
        };
        if (own.size() == other.size()) return look(token - own.begin);
        const std::uint8_t failed = failed_[token].load(relaxed);
        const Token* const head = (failed & from_start) == 0 ? look(token - own.begin) : nullptr;
        const Token* const tail = (failed & from_end) == 0 ? look(other.size() - (own.end - token)) : nullptr;
        if (failed == 0 && (head == nullptr) != (tail == nullptr))
            failed_[token].fetch_or(head == nullptr ? from_start : from_end, relaxed);
        return head != nullptr ? head : tail;
    }

    /// Looks for tokens, in order, in chunks that are not paired with the first record's.
    struct Search {
        const Tokens& record;
        std::span<const Offset> order;
        Span chunks;
        Offset skipped = 0;  // Tokens of the first chunk.

        [[STORMFOLD_NOINLINE]] const Token* next(std::uint32_t hash) noexcept {
            constexpr Offset furthest = 256;
            Offset looked = 0;
            for (Offset chunk = chunks.begin; chunk < chunks.end && ++looked < furthest; ++chunk) {
                const std::span<const Token> tokens = record.tokens_of(record.chunks[order[chunk]]);
                for (Offset at = chunk == chunks.begin ? skipped : 0; at < tokens.size() && ++looked < furthest; ++at) {
                    if (tokens[at].hash != hash) continue;
                    chunks.begin = chunk;
                    skipped = at + 1;
                    return &tokens[at];
                }
            }
            return nullptr;
        }
    };

    const Tokens* first_ = nullptr;
    mutable std::vector<std::atomic<std::uint8_t>> failed_;  // For each token, the ways that have not found it.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
