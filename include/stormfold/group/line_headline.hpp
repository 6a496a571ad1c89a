#pragma once

#include <stormfold/detail/escape.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// How much of a plain line its headline is drawn from.
inline constexpr std::size_t headline_source_bytes = 1024;

/// Whether a masked word says anything: `[<TIME>]` and `[THREAD]` do not.
inline bool has_own_text(std::string_view word) noexcept {
    bool in_placeholder = false;
    for (const char c : word) {
        in_placeholder = c == '<' || (in_placeholder && c != '>');
        const auto byte = static_cast<unsigned char>(c);
        const bool letter = byte >= 0x80 || ((byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z');
        if (letter && !in_placeholder) return word != "[THREAD]";
    }
    return false;
}

/// The part of a masked line worth quoting: from its message field if it has one, or else from its first real word.
inline std::string line_headline(std::string_view masked) {
    constexpr std::size_t limit = 200;
    std::size_t start = std::string_view::npos;
    for (const std::string_view field : {R"("msg":)", R"("message":)", " msg="}) {
        if (const std::size_t at = masked.find(field); at != std::string_view::npos) start = std::min(start, at);
    }
    for (std::size_t at = 0; start == std::string_view::npos && at < masked.size();) {
        const std::size_t end = std::min(masked.find(' ', at), masked.size());
        if (has_own_text(masked.substr(at, end - at))) start = at;
        at = end + 1;
    }
    if (start != std::string_view::npos) masked.remove_prefix(masked[start] == ' ' ? start + 1 : start);
    masked = masked.substr(0, masked.find_last_not_of(" \r\n") + 1);

    std::string headline(clip(masked, limit));
    if (headline.size() < masked.size()) headline += "...";
    return headline;
}

template <class Normalizer>
std::string line_headline(std::string_view text, const Normalizer& normalizer) {
    std::string masked;
    normalizer.display(clip(text, headline_source_bytes), masked);
    return line_headline(masked);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
