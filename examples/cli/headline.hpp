#pragma once

#include <stormfold/decision.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cli {

/// What a row says of all its records: the first one's headline, with `<*>` for each word in which another differed.
/// Otherwise `refused by alpha` would be credited with the records of every other host.
class Headline {
public:
    static constexpr std::string_view wildcard = "<*>";

    Headline() = default;
    explicit Headline(std::string text) : text_(std::move(text)) {}

    [[nodiscard]] const std::string& text() const { return text_; }

    /// Whether this record's headline is worth making for `widen`. Of a storm of variants, a sample is.
    bool wants(const stormfold::Decision& decision) {
        constexpr std::uint64_t sample = 64;
        if (decision.verdict == stormfold::Verdict::repeat || decision.fingerprint == decision.group) return false;
        ++variants_;
        return variants_ <= sample || variants_ % sample == 0;
    }

    /// For the sample of a summary that adds to the row. A slot that it shows may be a word of every record seen here.
    void adopt_wildcards(std::string_view sample) {
        if (sample.find(wildcard) != std::string_view::npos && !text_.ends_with(sample)) widen(sample);
    }

    /// Whether `other` differs from this headline only at its wildcards.
    [[nodiscard]] bool covers(std::string_view other) const {
        if (!other.starts_with(std::string_view(text_).substr(0, text_.find(wildcard)))) return false;
        Headline both = *this;
        both.widen(other);
        return both.text_ == text_;
    }

    void widen(std::string_view other) {
        if (other == text_) return;
        Words ours = words_of(text_);
        Words theirs = words_of(other);
        // Of a headline that is cut short, the last word may be half of one, and what follows it is unknown.
        const bool is_cut = text_.ends_with(cut_mark) || other.ends_with(cut_mark);
        if (is_cut) {
            ours.resize(std::min(ours.size(), theirs.size()) - 1);
            theirs.resize(ours.size());
        }
        std::string text;
        const auto add = [&](std::string_view word) { text.append(text.empty() ? "" : " ").append(word); };
        if (ours.size() == theirs.size()) {
            for (std::size_t i = 0; i < ours.size(); ++i) add(common_word(ours[i], theirs[i]));
        } else {
            // A value of several words, such as a name with a space in it.
            const auto [our_rest, their_rest] = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end());
            const auto our_end = std::mismatch(ours.rbegin(), std::reverse_iterator(our_rest), theirs.rbegin(),
                                               std::reverse_iterator(their_rest));
            std::for_each(ours.begin(), our_rest, add);
            add(wildcard);
            std::for_each(our_end.first.base(), ours.end(), add);
        }
        if (is_cut) add(cut_mark);
        text_ = std::move(text);
    }

private:
    using Words = std::vector<std::string_view>;

    static constexpr std::string_view cut_mark = "...";

    static Words words_of(std::string_view text) {
        Words words;
        for (std::size_t space = 0; space != std::string_view::npos; text.remove_prefix(space + 1)) {
            space = text.find(' ');
            words.push_back(text.substr(0, space));
        }
        return words;
    }

    /// Keeps what the two share outside the value: `user=ann,` and `user=bob,` give `user=<*>,`.
    static std::string common_word(std::string_view ours, std::string_view theirs) {
        if (ours == theirs) return std::string(ours);
        constexpr std::string_view marks = "=:,;()[]{}\"'";
        const std::string_view same_start(ours.begin(), std::ranges::mismatch(ours, theirs).in1);
        const std::size_t start = same_start.find_last_of(marks) + 1;
        const std::string_view head = ours.substr(0, start);
        ours.remove_prefix(start);
        theirs.remove_prefix(start);
        std::string_view tail(std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).first.base(),
                              ours.end());
        tail.remove_prefix(std::min(tail.find_first_of(marks), tail.size()));
        return std::string(head).append(wildcard).append(tail);
    }

    std::string text_;
    std::uint64_t variants_ = 0;
};

}  // namespace cli
