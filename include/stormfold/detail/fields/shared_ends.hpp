#pragma once

#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/words/spelling.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// Finds the statement in records that are mostly data, such as `search failed for <any words>`.
///
/// Two such records look like two statements. But when several in a row start and end their messages with the same
/// words of one template, and differ in between, those ends are the statement. Any thread may call any member, and a
/// race only delays that.
class SharedEnds {
public:
    /// For a record that has too little in common with the template's `first`. It counts as evidence while the template
    /// `is_alone`: one that records have joined shows that its statement does not need this.
    [[STORMFOLD_NOINLINE]] bool admits(const Tokens& first, const Tokens& record, bool is_alone) noexcept {
        const std::span<const Token> own = message_of(first);
        const std::span<const Token> other = message_of(record);
        // What they share, in halves of a word, which is about what a Chinese character is.
        const auto weigh = [&](auto one, auto two) {
            std::uint32_t halves = 0;
            for (std::size_t left = (std::min)(own.size(), other.size()); left > 0 && halves < 250;
                 --left, ++one, ++two) {
                if (one->kind == Token::Kind::value && two->kind == Token::Kind::value) continue;
                if (one->hash != two->hash) break;
                halves += words::wide_size(first[*one]) != 0 ? 1U : 2U;
            }
            return halves;
        };
        const std::uint32_t start = weigh(own.begin(), other.begin());
        const std::uint32_t end = weigh(own.rbegin(), other.rbegin());
        // An end alone may be the context that a logger adds to every statement.
        if (start < 2 || start + end < 4) return false;

        const std::uint32_t state = state_.load(std::memory_order_relaxed);
        if (state >> 16U >= votes_needed) return start >= (state >> 8U & 0xffU) && end >= (state & 0xffU);
        const std::uint32_t ends = start << 8U | end;
        if (is_alone) state_.store((ends == (state & 0xffffU) ? state : ends) + (1U << 16U), std::memory_order_relaxed);
        return false;
    }

    [[nodiscard]] unsigned votes() const noexcept { return state_.load(std::memory_order_relaxed) >> 16U; }
    void clear() noexcept { state_.store(0, std::memory_order_relaxed); }

private:
    static constexpr unsigned votes_needed = 3;

    static std::span<const Token> message_of(const Tokens& record) noexcept {
        const auto in_message = [](const Chunk& chunk) { return chunk.in_message; };
        const auto first = std::find_if(record.chunks.begin(), record.chunks.end(), in_message);
        if (first == record.chunks.end()) return {};
        const Offset end = std::find_if(record.chunks.rbegin(), record.chunks.rend(), in_message)->tokens.end;
        return std::span(record.tokens).first(end).subspan(first->tokens.begin);
    }

    std::atomic<std::uint32_t> state_{0};  // The votes, then a byte each for the start and the end that they are for.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
