#pragma once

#include <stormfold/detail/group/line_headline.hpp>
#include <stormfold/detail/mask/display.hpp>
#include <stormfold/detail/text/secrets.hpp>
#include <stormfold/detail/values/line.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::values {

/// The words of a group's first record that its other records do not share. A sample shows a placeholder for them.
struct Blanks {
    const mask::Rules* rules = nullptr;
    const Secrets* secrets = nullptr;
    std::string record{};
    std::vector<mask::Token> spans{};  ///< In `record`, in order.

    /// The headline of a plain line. It is masked whole before any word goes, since a word may be a masked field's key.
    [[nodiscard]] std::string headline() const {
        const std::string_view line = clip(record, headline_source_bytes);
        const std::string masked = display(line);
        std::string blanked;
        std::size_t copied = 0;
        for (const mask::Token span : spans) {
            if (span.begin >= line.size()) break;
            // What changes when the span is taken out is where it stands in the masked line.
            const std::string without =
                display(std::string(line.substr(0, span.begin)).append("\x01").append(drop(line, span.end)));
            const auto begin = std::mismatch(masked.begin(), masked.end(), without.begin(), without.end()).first;
            const auto end = std::mismatch(masked.rbegin(), masked.rend(), without.rbegin(), without.rend()).first;
            if (const auto at = static_cast<std::size_t>(begin - masked.begin()); at >= copied)
                blanked.append(masked, copied, at - copied).append(slot_placeholder);
            copied = (std::max)(copied, static_cast<std::size_t>(masked.rend() - end));
        }
        return line_headline(blanked.append(masked, copied));
    }

    /// For a trace's headline, which is made of pieces of the record. Its message follows the first `: `.
    void apply(std::string& headline) const {
        for (const mask::Token span : spans) {
            const std::string_view words = std::string_view(record).substr(span.begin, span.size());
            if (stands_elsewhere(words)) continue;
            const std::string masked = display(words);
            const std::size_t at = find_whole(headline, masked, headline.find(": "));
            if (at != npos) headline.replace(at, masked.size(), slot_placeholder);
        }
    }

private:
    static std::size_t find_whole(std::string_view in, std::string_view words, std::size_t from) noexcept {
        const mask::Text text{in};
        std::size_t at = in.find(words, from);
        while (at != npos && (is_alnum(text[at - 1]) || is_alnum(text[at + words.size()]))) at = in.find(words, at + 1);
        return at;
    }

    /// Whether the record also has these words where they do not vary, which may be where the headline took them from.
    [[nodiscard]] bool stands_elsewhere(std::string_view words) const noexcept {
        for (std::size_t at = 0; (at = find_whole(record, words, at)) != npos; ++at) {
            const auto covers = [&](mask::Token span) { return span.begin <= at && at < span.end; };
            if (std::none_of(spans.begin(), spans.end(), covers)) return true;
        }
        return false;
    }

    [[nodiscard]] std::string display(std::string_view text) const {
        std::string masked;
        mask::display(mask::Text{secrets->redact(text)}, *rules, masked);
        return masked;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::values
