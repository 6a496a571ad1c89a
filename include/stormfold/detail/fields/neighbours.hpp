#pragma once

#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/text/names.hpp>
#include <stormfold/detail/text/short_text.hpp>
#include <stormfold/detail/words/spelling.hpp>
#include <stormfold/detail/words/table.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// A chunk, with the chunks and the punctuation on either side. Short quotes or a URL around it count as its own.
struct Neighbours {
    const Tokens& record;
    const Chunk& chunk;
    Text text;
    Text previous{};  ///< The nearest word or value before it; empty if there is none.
    Text earlier{};   ///< The one before that.
    Text next{};
    Text gap{};  ///< The punctuation and spaces before it.
    Text next_gap{};
    Text earlier_gap{};
    words::Roles before = 0;       ///< The roles of `previous`.
    std::size_t quoted_words = 0;  ///< How many its quotes hold, or 0 if it is in none.

    [[STORMFOLD_NOINLINE]] Neighbours(const Tokens& tokens, std::size_t index) noexcept
        : record(tokens), chunk(tokens.chunks[index]), text(tokens[chunk]) {
        const auto [first, last] = quotation(index);
        look_around(is_quoted() ? first : url_start(index), last);
        // The words of a quoted message or reason are judged one by one.
        if (quoted_words <= 1 || !follows(words::in_message::reason)) return;
        quoted_words = 0;
        look_around(index, index);
    }

    /// A compound such as `errorCode` or `user_id` has the labels of its last part, and any part can make it a reason.
    static words::Roles roles_of(Text word) noexcept {
        namespace role = words::in_message;
        if (word.empty() || word.size() > 64 || has(word, "/")) return 0;
        const words::Roles own = words::word_table.roles(word) & role::any & ~role::endings;
        if (own != 0 || words::is_participle(word)) return own | (words::is_participle(word) ? role::outcome : 0);
        if (ends_any(word, "_id|Id|-id|ID") || words::is_wide_owner(word)) return role::identity;
        words::Roles any = 0;
        words::Roles latest = 0;
        for (Text part; !(part = take_word(word)).empty(); any |= latest) latest = words::word_table.roles(part);
        return (any & role::reason) | (latest & (role::identity | role::names_code | role::server));
    }

    [[nodiscard]] bool follows(words::Roles roles) const noexcept { return (before & roles) != 0; }
    [[nodiscard]] bool is_quoted() const noexcept { return quoted_words != 0; }
    /// `a=b`, `(a)=(b)`, `"a": "b"` or `甲：b`.
    static bool assigns(Text gap) noexcept {
        return gap.size() <= 8 && ((has(gap, "=") && !has(gap, "==|!=|<=|>=") && (last(gap) != ' ' || gap[0] == ' ')) ||
                                   starts_any(gap, "\":|\\\":|："));
    }

    /// `10.0.0.7:5432`, `db:5432` and `[::1]:5432`, but not `scrape.go:1351`.
    [[nodiscard]] bool is_port() const noexcept {
        const bool follows_file = has(previous, ".") && (words::word_table.roles(after_last(previous, ".")) &
                                                         words::in_message::code_file) != 0;
        return (gap == ":" || gap == "]:") && text.size() <= 5 && skip<is_digit>(text) == text.size() && !follows_file;
    }

private:
    /// The scheme's chunk for a URL's host or path, and otherwise `index`.
    [[nodiscard]] std::size_t url_start(std::size_t index) const noexcept {
        const std::vector<Chunk>& chunks = record.chunks;
        for (std::size_t at = index; text.starts_with('/') && at >= 2 && index - at < 4; --at) {
            if (chunks[at - 1].end != chunks[at].begin) break;
            if (record[chunks[at]].starts_with("//") && record[chunks[at - 1]] == ":") return at - 2;
        }
        return index;
    }

    void look_around(std::size_t first, std::size_t last) noexcept {
        const std::size_t left = look(first, false, previous, gap);
        if (left < record.chunks.size()) look(left, false, earlier, earlier_gap);
        look(last, true, next, next_gap);
        before = roles_of(previous);
    }

    /// Finds the nearest chunk that is no punctuation, and gives its index.
    std::size_t look(std::size_t from, bool forwards, Text& found, Text& between) const noexcept {
        std::size_t at = from;
        do {
            forwards ? ++at : --at;
        } while (at < record.chunks.size() && record.chunks[at].is_mark());
        const Chunk& own = record.chunks[from];
        const Offset edge = forwards ? static_cast<Offset>(record.text.size()) : 0;
        const Span other = at < record.chunks.size() ? Span{record.chunks[at]} : Span{edge, edge};
        const Span space = forwards ? Span{own.end, other.begin} : Span{other.end, own.begin};
        found = record[other];
        between = space.begin <= space.end ? record[space] : Text{};
        return at;
    }

    /// The first and the last chunk between the quotes around a chunk, or else that chunk twice.
    std::pair<std::size_t, std::size_t> quotation(std::size_t index) noexcept {
        constexpr std::size_t most_words = 8;
        const std::vector<Chunk>& chunks = record.chunks;
        std::size_t first = index;
        std::size_t end = index + 1;
        const auto is_inside = [&](std::size_t at) {
            return at < chunks.size() && !chunks[at].is_mark() && end - first < most_words;
        };
        while (is_inside(first - 1)) --first;
        while (is_inside(end)) ++end;
        const auto is_quote = [&](std::size_t at, Offset position) {
            return at < chunks.size() && (chunks[at].end == position || chunks[at].begin == position) &&
                   ends_any(record[chunks[at]], "\"|'|`|“|”|‘|’|「|」|『|』|《|》");
        };
        if (!is_quote(first - 1, chunks[first].begin) || !is_quote(end, chunks[end - 1].end) ||
            is_alnum(at(record.text, chunks[end].end)))
            return {index, index};
        quoted_words = end - first;
        return {first, end - 1};
    }
};

/// The name of a field that starts at a chunk, from the `word` before it. A port is named after its host.
inline ShortText<31> field_name(const Tokens& record, std::size_t chunk, Text word) noexcept {
    const bool is_site = record.ends_with_site && chunk + 1 == record.chunks.size();
    if (is_site) word = "line";
    // glog's level stands before the time, and its thread after it.
    if (word.size() == 1 && chunk - 1 < record.chunks.size() && record.chunks[chunk - 1].begin == 1) word = "thread";
    ShortText<26> stem{};
    const std::size_t width = words::wide_size(word);
    stem.assign(unescaped(width != 0 ? take_last(word, 8 * width) : word).view());
    ShortText<31> name{};
    name.assign(stem.view());
    if (!is_site && chunk < record.chunks.size() && Neighbours{record, chunk}.is_port())
        name.size = static_cast<std::uint8_t>(name.size + Text(":port").copy(&name.bytes[name.size], 5));
    return name;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
