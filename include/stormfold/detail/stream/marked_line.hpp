#pragma once

// How the assembler asks the runtimes about a line.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stream/runtime_lines.hpp>
#include <stormfold/detail/text/names.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

using runtimes::find_runtime;
using runtimes::Runtime;

struct Line {
    /// Without colour codes, the line end and trailing spaces.
    Text text{};
    LineKind kind = LineKind::text;
    Marker marker{};
    /// The one that knew the line, if any did.
    const Runtime* runtime = nullptr;
};

/// Whose frame a line is, given without its indentation. Null if it is none.
inline const Runtime* runtime_of_frame(Text text, std::size_t indent) noexcept {
    runtimes::FrameLine line{.text = text, .indent = indent, .alone = true};
    return find_runtime(line);
}

/// `java.io.IOException: closed`, `TypeError [ERR_X]: text`: an exception's line in most runtimes.
inline bool is_exception(std::string_view line) noexcept {
    if (line.starts_with("Uncaught ")) line = after(line, " ");
    const std::string_view type = leading_name(line);
    const std::string_view rest = drop(line, type.size());
    if (!is_letter(at(type, 0))) return false;
    if (!rest.empty() && rest[0] != ':' && !rest.starts_with(" [") && !rest.starts_with(" (0x")) return false;
    if (type.ends_with("Exception") || type.ends_with("Error") || type.ends_with("Throwable")) return true;
    // Any other class shows by its package: com.shop.OutOfStock, Shop\OutOfStock, shop::out_of_stock
    if ((is_upper(type[0]) && contains(type, "\\")) || contains(type, "::")) return rest.starts_with(": ");
    const std::size_t dot = type.rfind('.');
    return dot != npos && type.find('.') != dot && is_upper(at(type, dot + 1)) && is_lower(at(type, dot + 2)) &&
           rest.starts_with(": ");
}

/// The rules of all runtimes, chained by their first bytes.
class LineRules {
public:
    consteval LineRules() {
        std::size_t used = 0;
        for (const RuntimeLines& own : runtime_lines) {
            for (const LineRule& rule : own.rules) {
                std::uint16_t* end = &firsts_[static_cast<unsigned char>(rule.start[0])];
                while (*end != 0) end = &entries_[*end].next;
                *end = static_cast<std::uint16_t>(++used);
                entries_[used] = {&rule, own.runtime};
            }
        }
    }

    /// `text` is not empty. Its kind is `text` if no rule fits.
    [[nodiscard, STORMFOLD_ALWAYS_INLINE]] Line find(Text text, std::size_t indent) const noexcept {
        const Text body = drop(text, indent);
        for (std::size_t i = firsts_[static_cast<unsigned char>(body[0])]; i != 0; i = entries_[i].next) {
            const LineRule& rule = *entries_[i].rule;
            if (rule.indented == (indent > 0) && body.starts_with(rule.start) &&
                (rule.also.empty() || contains(body, rule.also)) &&
                (!rule.names_exception || is_exception(drop(body, rule.start.size()))))
                return {text, rule.marker.kind, rule.marker, entries_[i].runtime};
        }
        return {text};
    }

private:
    struct Entry {
        const LineRule* rule;
        const Runtime* runtime;
        std::uint16_t next = 0;
    };

    std::array<std::uint16_t, 256> firsts_{};
    std::array<Entry, 256> entries_{};  // Entry 0 ends a chain. Too many rules for this size do not compile.
};

inline constexpr LineRules line_rules;

/// What the runtimes say of an unindented line that is no ordinary frame.
[[STORMFOLD_NOINLINE]] inline Line mark(Text text) noexcept {
    if (const Line line = line_rules.find(text, 0); line.runtime != nullptr) return line;
    const Text word = take(text, skip<is_visible>(text));
    for (const RuntimeLines& own : runtime_lines) {
        if (own.mark == nullptr) continue;
        const Marker marker = own.mark(text, word);
        if (marker.kind != LineKind::text) return {text, marker.kind, marker, own.runtime};
    }
    return {text};
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
