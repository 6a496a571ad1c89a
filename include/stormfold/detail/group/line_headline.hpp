#pragma once

#include <stormfold/detail/fields/structure.hpp>
#include <stormfold/detail/text/json_members.hpp>
#include <stormfold/detail/text/quote.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// How much of a plain line its headline is drawn from.
inline constexpr std::size_t headline_source_bytes = 1024;

/// Whether a masked word says anything: `[<TIME>]` and `[THREAD]` do not, and words that vary may.
inline bool has_own_text(Text word) noexcept {
    if (word == "<VALUE>") return true;
    if (drop(word, 1) == "<NUM>") return false;  // glog's level and date
    bool in_placeholder = false;
    for (const char c : word) {
        in_placeholder = c == '<' || (in_placeholder && c != '>');
        const bool letter = is_letter(c) || static_cast<unsigned char>(c) >= 0x80;
        if (letter && !in_placeholder) return word != "[THREAD]";
    }
    return false;
}

/// `masked` from its first word that says anything, or whole if none does.
inline Text skip_prefix(Text masked) noexcept {
    for (Text rest = masked; !rest.empty();) {
        if (const Text from_word = rest; has_own_text(split(rest, ' '))) return from_word;
    }
    return masked;
}

/// A logfmt line from its message field. Any other line whole, even if it quotes such a field.
inline Text skip_to_message(Text masked) noexcept {
    const std::size_t field = masked.find(" msg=");
    return masked.find('=') < masked.find(' ') && field != npos ? masked.substr(field + 1) : masked;
}

/// A JSON record's message, and its error if that stands apart: `request failed: no route`. Empty if it has neither.
inline std::string json_message(Text masked) {
    using fields::message_keys;
    const auto is_error = [](Text key) { return key == "err" || key == "error"; };
    JsonMember message;
    Text error;
    const std::string closed = std::string(masked) + '"';  // The text may have been cut inside its message.
    for_each_json_member(closed, [&](const JsonMember& member) {
        const auto rank = [](const JsonMember& one) {
            return std::pair(std::find(message_keys.begin(), message_keys.end(), one.key), one.depth);
        };
        const bool is_message = rank(member).first != message_keys.end();
        if (is_error(member.outer_key)) {
            if (error.empty() && (member.depth == 1 || is_message)) error = member.value;
        } else if (is_message && !member.value.empty() && rank(member) < rank(message)) {
            message = member;
        }
        return false;
    });
    std::string text;
    for (const Text part : {message.value, error}) {
        if (!part.empty() && !text.empty()) text += ": ";
        append_unescaped(text, part);
    }
    return text;
}

/// The part of a masked line worth quoting.
inline std::string line_headline(Text masked) {
    constexpr std::size_t limit = 200;
    masked = skip_prefix(masked);
    const std::string message = masked.starts_with('{') ? json_message(masked) : std::string();
    masked = message.empty() ? skip_to_message(masked) : message;
    masked = masked.substr(0, masked.find_last_not_of(" \r\n") + 1);

    std::string headline(clip(masked, limit));
    if (headline.size() == masked.size()) return headline;
    // Not in the middle of a placeholder.
    const std::size_t open = headline.rfind('<');
    if (open != npos && skip<is_upper>(headline, open + 1) == headline.size()) headline.resize(open);
    return headline + "...";
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
