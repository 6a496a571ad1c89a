#pragma once

#include <stormfold/detail/mix.hpp>
#include <stormfold/group/slots/places.hpp>
#include <stormfold/version.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::slots {

/// A line with its values blanked, as hashes.
///
/// Each token adds a term, made of its text and position, to a sum, and a blank adds none. So the line less any one
/// word is one subtraction away, and an address, a host name and a blanked word at one place give the same sum.
class Outline {
public:
    struct Slot {
        const char* start;
        std::size_t size;
        std::uint64_t hash;
        /// What it and the punctuation on both sides add to the sum.
        std::uint64_t term;

        [[nodiscard]] std::string_view text() const noexcept { return {start, size}; }
    };

    Outline(std::string_view text, const Vocabulary& vocabulary) noexcept {
        PlaceReader reader{text, vocabulary};
        std::uint64_t position = 0;
        std::uint64_t last_blank = 0;
        bool after_word = false;
        for (;;) {
            const Token& token = reader.advance();
            const Place place = token.text.empty() ? Place::literal : reader.judge();
            const bool blank = place != Place::literal && place != Place::word;
            std::uint64_t gap = 0;
            // A run of values is one blank, however long and however punctuated.
            const bool continues_run = blank && last_blank != 0;
            if (!continues_run) position += 0x632be59bd9b4e019U;
            if (!token.after_space()) {
                const std::uint64_t comparison = comparison_in(token.gap);
                if (comparison != 0) sum_ += term(comparison, position + 1);
                if (continues_run && token.gap.size() > max_joint_bytes)
                    gap = term(reader.hash_of(token.gap), ~position);
                if (!blank && last_blank == 0) {
                    gap = term(reader.hash_of(token.gap), ~position);
                    if (after_word) words_[word_count_ - 1].term += gap;
                }
            }
            sum_ += gap;
            after_word = false;
            if (!blank) {
                after_word = add_literal(token, place, term(token.hash, position), gap);
            } else if (place != Place::number && (!continues_run || token.hash != last_blank)) {
                add_value(token, place, position);
            }
            last_blank = blank ? token.hash : 0;
            if (token.text.empty()) break;
        }
    }

    /// Of all but the shaped and named values.
    [[nodiscard]] std::uint64_t sum() const noexcept { return sum_; }
    /// Of the named values; 0 for none.
    [[nodiscard]] std::uint64_t names() const noexcept { return names_; }
    [[nodiscard]] bool has_path() const noexcept { return has_path_; }
    /// Words that are not blanked. Two wide letters count as one.
    [[nodiscard]] std::size_t literal_words() const noexcept { return literal_words_; }
    /// The words that may be slots, or the first of them in a long text.
    [[nodiscard]] std::span<const Slot> words() const noexcept { return {words_.data(), word_count_}; }
    /// The first few shaped and named values. Their terms are unset.
    [[nodiscard]] std::span<const Slot> values() const noexcept { return {values_.data(), value_count_}; }

private:
    /// Longer punctuation between two values says something, as `****` for a missing reading does.
    static constexpr std::size_t max_joint_bytes = 3;

    static std::uint64_t term(std::uint64_t hash, std::uint64_t position) noexcept { return scramble(hash ^ position); }

    /// The only punctuation that counts next to a blank: `a < 1` is not `a > 1`.
    static std::uint64_t comparison_in(std::string_view gap) noexcept {
        std::uint64_t signs = 0;
        for (const char byte : gap) {
            if (byte == '<' || byte == '>' || byte == '!') signs = signs * 31 + static_cast<unsigned char>(byte);
        }
        return signs;
    }

    /// Returns whether it joined `words`.
    bool add_literal(const Token& token, Place place, std::uint64_t term, std::uint64_t gap) noexcept {
        sum_ += term;
        if (token.has(bytes::wide)) {
            literal_words_ += place == Place::word ? 1 : (token.text.size() + 3) / 6;
        } else if (token.has(bytes::letters)) {
            ++literal_words_;
        }
        if (place != Place::word || word_count_ == words_.size()) return false;
        words_[word_count_++] = {token.text.data(), token.text.size(), token.hash, term + gap};
        return true;
    }

    void add_value(const Token& token, Place place, std::uint64_t position) noexcept {
        if (place == Place::named) {
            names_ = mix(names_ + position, token.hash);
        } else if (place == Place::path) {
            has_path_ = true;
        }
        if (value_count_ < values_.size())
            values_[value_count_++] = {token.text.data(), token.text.size(), token.hash, 0};
    }

    std::uint64_t sum_ = 0;
    std::uint64_t names_ = 0;
    std::size_t literal_words_ = 0;
    std::size_t word_count_ = 0;
    std::size_t value_count_ = 0;
    bool has_path_ = false;
    std::array<Slot, 48> words_;
    std::array<Slot, 8> values_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::slots
