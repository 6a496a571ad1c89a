#pragma once

// The parts that a logger gives a record: a header or members, and the message.

#include <stormfold/detail/fields/timestamp.hpp>
#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/text/json.hpp>
#include <stormfold/detail/text/json_members.hpp>
#include <stormfold/detail/words/spelling.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// The members that hold a structured record's message, the likeliest first.
inline constexpr auto message_keys =
    std::to_array<Text>({"msg", "message", "Message", "MESSAGE", "@message", "@m", "short_message", "event", "text"});

/// Where a plain line's message starts: after its time, level, thread, host and logger.
inline std::size_t header_end(Text line) noexcept {
    const auto part_at = [&](std::size_t begin) {
        std::size_t end = begin;
        while (end < line.size() && !is_blank(line[end]) && line[end] != '|')
            end = line[end] == '[' ? (std::min)(line.find(']', end), line.size()) : end + 1;
        return line.substr(begin, end - begin);
    };
    const auto skip_gap = [&](std::size_t from) {
        return (std::min)(line.find_first_not_of(" \t|", from), line.size());
    };
    std::size_t after_time = npos;
    for (std::size_t begin = skip_gap(0); begin < line.size();) {
        if (const std::size_t time = timestamp_end(line, begin); time != begin && is_blank(at(line, time))) {
            begin = after_time = skip_gap(time);
            continue;
        }
        const Text part = part_at(begin);
        const std::size_t next = skip_gap(begin + part.size());
        const Text following = part_at(next);
        const bool has_letter = has_any<is_letter>(part);
        const bool is_prose = part[0] != '[' && std::any_of(part.begin(), part.end(),
                                                            [](char c) { return words::wide_size({&c, 1}) != 0; });
        if (is_prose || has(part, "=")) return begin;
        if (begin > 0 && has_letter && (part.back() == ':' || following == "-" || following == ":"))
            return skip_gap(following.size() == 1 ? next + 1 : next);
        const bool is_level = !words::has_lower(part) && part.size() <= 8;
        const bool is_host = begin == after_time && (last(following) == ':' || has(following, "["));
        const bool is_plain = part.find_first_of("0123456789[.") >= part.size() - (part.back() == '.' ? 1 : 0);
        if (is_plain && !is_level && !is_host) return begin;
        begin = next;
    }
    return line.size();
}

/// A structured record's message, or else all that follows the header.
inline Span message_span(Text text) noexcept {
    const Text line = take(text, (std::min)(text.find('\n'), std::size_t{4096}));
    Text message;
    const auto* best = message_keys.end();
    for_each_json_member(drop(line, line.find("{\"")), [&](const JsonMember& member) {
        const auto* const rank = std::find(message_keys.begin(), best, member.key);
        if (rank != best && !member.value.empty()) {
            best = rank;
            message = member.value;
        }
        return best == message_keys.begin();
    });
    if (const Text field = after(line, " msg="); message.empty() && !field.empty())
        message = field[0] == '"' ? take(field, json_string_end(field, 1)) : before(field, " ");
    if (message.empty()) message = drop(text, header_end(take(line, 512)));
    const auto begin = static_cast<Offset>(message.data() - text.data());
    return {begin, static_cast<Offset>(begin + message.size())};
}

/// Calls `visit(position, key)` at each `{` or `,` that starts a JSON member, and at the `}` that ends the last.
/// What an array holds is all one member's.
template <class Visit>
void for_each_member_start(Text text, const Visit& visit) {
    std::array<std::uint32_t, 8> keys{};  // Of the members around the present one.
    std::size_t depth = 0;
    std::size_t nested = 0;  // Brackets that are open inside the present member.
    for (std::size_t i = 0; (i = depth == 0 ? text.find('{', i) : text.find_first_of("{}[],\"", i)) != npos; ++i) {
        const char byte = text[i];
        const std::size_t quote = skip<is_json_space>(text, i + 1);
        const bool may_start = nested == 0 && (byte == ',' || (byte == '{' && depth + 1 < keys.size()));
        const std::size_t key_end = may_start && at(text, quote) == '"' ? json_string_end(text, quote + 1) : npos;
        if (key_end != npos && at(text, skip<is_json_space>(text, key_end + 1)) == ':') {
            depth += byte == '{' ? 1U : 0U;
            keys[depth] = hash_value(text.substr(quote, key_end - quote)) + 31 * keys[depth - 1];
            visit(i, keys[depth]);
            i = key_end;
        } else if (byte == '"') {
            i = (std::min)(json_string_end(text, i + 1), text.size());
        } else if (byte == '[' || byte == '{') {
            nested += depth == 0 ? 0U : 1U;
        } else if (nested > 0 && byte != ',') {
            --nested;
        } else if (byte == '}') {
            visit(i, --depth == 0 ? ++keys[0] : ~keys[depth]);
        }
    }
}

/// Calls `visit` with the first chunk of each `key=value` or `[key=value]` of those that end a record.
void for_each_final_pair(std::span<const Chunk> chunks, const auto& visit) {
    const auto starts_unit = [&](std::size_t index) { return chunks[index].unit != chunks[index - 1].unit; };
    std::size_t first = chunks.size();
    for (std::size_t index = first, equals = first; index-- > 1;) {
        if (chunks[index].shape == '=') equals = index;
        if (!starts_unit(index)) continue;
        if (equals == first) break;
        first = equals = index;
    }
    for (; first < chunks.size(); ++first) {
        if (starts_unit(first)) visit(chunks[first]);
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
