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
/// Any thread may call the `const` members. A token is only ever lost, so a reader that is behind asks the writer.
class SteadyTokens {
public:
    /// A record that changes a token passes if this many before it have had that token.
    static constexpr std::uint64_t records_needed = 32;

    SteadyTokens() = default;
    explicit SteadyTokens(const Tokens& first) : is_lost_(first.tokens.size()) {}

    [[nodiscard]] bool holds(Offset token) const noexcept { return !is_lost_[token].load(std::memory_order_relaxed); }
    [[nodiscard]] bool holds(Span tokens) const noexcept {
        while (tokens.size() > 0 && holds(tokens.begin)) ++tokens.begin;
        return tokens.size() == 0;
    }
    void lose(Offset token) noexcept { is_lost_[token].store(true, std::memory_order_relaxed); }

    /// Calls `visit(token, step, found)` for each steady token, until that returns false. `found` is the record's
    /// token that equals it, or null. `step` has the chunks in which it was looked for.
    template <class Visit>
    bool all_of(const Tokens& first, const Tokens& record, const Alignment& alignment, const Visit& visit) const {
        for (const Step& whole : alignment.steps) {
            for (Offset pair = 0; pair < (whole.is_same ? whole.old.size() : 1); ++pair) {
                const Offset old = whole.old.begin + pair;
                const Offset now = whole.now.begin + pair;
                const Step step = whole.is_same ? Step{{old, old + 1}, {now, now + 1}, true} : whole;
                Search search{record, alignment.order, step.now};
                for (Offset chunk = step.old.begin; chunk < step.old.end; ++chunk) {
                    const Span own = first.chunks[chunk].tokens;
                    const Span other = step.is_same ? record.chunks[alignment.order[now]].tokens : Span{0, 0};
                    for (Offset token = own.begin; token < own.end; ++token) {
                        if (!holds(token)) continue;
                        const std::uint32_t hash = first.tokens[token].hash;
                        const Token* const found = own.size() == other.size()
                                                       ? &record.tokens[other.begin + token - own.begin]
                                                       : search.next(hash);
                        if (!visit(token, step, found != nullptr && found->hash == hash ? found : nullptr))
                            return false;
                    }
                }
            }
        }
        return true;
    }

private:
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

    std::vector<std::atomic<bool>> is_lost_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
