#pragma once

#include <stormfold/detail/fields/lines.hpp>
#include <stormfold/detail/fields/site_line.hpp>
#include <stormfold/detail/fields/structure.hpp>
#include <stormfold/detail/fields/timestamp.hpp>
#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/text/measure.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// Cuts a record into chunks and tokens. It allocates only if `out` has too little room.
class Tokenizer {
public:
    /// Past this many chunks and tokens, the rest of a record is one value. See `Tokens::rest`.
    static constexpr std::size_t max_pieces = 65'536;

    /// Without `rules` the text is normalized already, and `value_mark` stands for its values. For a trace, `site`
    /// names the function at fault, and may be empty.
    [[STORMFOLD_NOINLINE]] static void run(Text text, const mask::Rules* rules, std::optional<Text> site, Tokens& out) {
        out.text = take(text, (std::numeric_limits<Offset>::max)());
        out.tokens.clear();
        out.chunks.clear();
        out.members.clear();
        out.kept = out.source_line = 0;
        out.rest = {};
        out.context = narrow(out.text.size());
        Tokenizer tokenizer{rules, out};
        if (!site) tokenizer.read({0, out.text.size()});
        MessageLines lines{site ? out.text : Text{}};
        for (mask::Token line{}; !(line = lines.next()).empty();) tokenizer.read(line);
        if (!site) tokenizer.mark_context();
        tokenizer.mark_members();
        const mask::Token line = site && rules != nullptr ? find_line_number(out.text, *site) : mask::Token{0, 0};
        out.ends_with_site = !line.empty();
        if (out.ends_with_site) tokenizer.add_value(line).shape = 1;
        if (std::none_of(out.chunks.begin(), out.chunks.end(),
                         [](const Chunk& c) { return c.is_word() && c.in_message; })) {
            const auto word =
                std::find_if(out.chunks.rbegin(), out.chunks.rend(), [](const Chunk& c) { return c.is_word(); });
            if (word != out.chunks.rend()) word->in_message = true;
        }
    }

private:
    using Kind = Chunk::Kind;

    static constexpr ByteSet is_separator{",;:=|&\"'`()[]{}<>"};

    Tokenizer(const mask::Rules* rules, Tokens& out) noexcept
        : rules_(rules), out_(out), text_(out.text), message_(message_span(out.text)) {}

    void read(mask::Token line) {
        line_end_ = line.end;
        ++unit_;
        for (at_ = (std::max)(at_, line.begin); at_ < line.end; at_ = step()) {
            if (out_.chunks.size() + out_.tokens.size() < max_pieces) continue;
            out_.rest = add_value({at_, text_.size()});
            at_ = text_.size();
            return;
        }
        is_open_ = false;
    }

    /// Reads what starts at `at_`, and gives the position after it.
    std::size_t step() {
        const mask::Escape escape = mask::escape_at(text_, at_);
        const char byte = escape.size != 0 ? escape.byte : text_[at_];
        const std::size_t next = (std::max)(at_ + std::max<std::size_t>(escape.size, 1), skip_colour(text_, at_));
        if (static_cast<unsigned char>(byte) <= ' ' && byte != value_mark) return end_unit(next);
        const mask::Token token = mask::token_at(text_, at_);
        const mask::Ruling ruling =
            rules_ != nullptr ? mask::rule_on_any(text_, token, *rules_) : mask::Ruling{mask::Fate::kept, token.end};
        if (ruling.fate == mask::Fate::field) return add_chunk(at_, ruling.end, Kind::exempt).end;
        if (ruling.fate == mask::Fate::thread) return add_pieces(ruling.end, Kind::thread);
        if (!token.empty()) return read_token(token, ruling);
        if (byte == value_mark && rules_ == nullptr) return add_token({at_, next}, Token::Kind::value);
        if (at_ < number_end_ || (byte == ':' && joins_numbers(next))) return extend(next).end;
        if (sign_ = {at_, at_ + sign_size()}; !sign_.empty()) return extend(sign_.end).end;
        if (static_cast<unsigned char>(byte) >= 0x80) return read_character(escape.size != 0);
        if (byte == '\\' && words::is_quote(text_[next])) return add_separator(text_[next], next + 1);
        const bool is_in_query = (byte == '=' || byte == '&') && is_open_ && query_ > out_.chunks.back().begin;
        if (byte == '?' && is_open_ && has(take(out_[out_.chunks.back()], 128), "/")) query_ = at_;
        if (is_separator(byte) && !is_in_query) return add_separator(byte, next);
        // A host and a port are no part of the path after them.
        if (byte == '/' && is_open_ && out_.chunks.back().tokens.size() != 0 &&
            text_[out_.chunks.back().begin - 1] == ':' &&
            (out_.chunks.back().kind == Kind::value || text_.has(out_.chunks.back().begin, "//")))
            is_open_ = false;
        Chunk& chunk = extend(next);
        if (!mask::is_glue(byte) && chunk.kind != Kind::value) chunk.kind = (std::max)(chunk.kind, Kind::punctuation);
        if (!mask::is_glue(byte) && byte != '\\') fold(static_cast<unsigned char>(byte));
        return next;
    }

    std::size_t read_token(mask::Token token, mask::Ruling ruling) {
        if (!is_open_ || is_wide_) {
            if (const std::size_t end = read_whole_chunk(token, ruling); end != at_) return end;
        }
        const bool has_digits = text_.skip(token.begin, is_letter) < token.end;
        if (ruling.fate != mask::Fate::value) {
            const Token::Kind kind = ruling.fate == mask::Fate::identifier ? Token::Kind::numbered : Token::Kind::code;
            return add_token(token, has_digits ? kind : Token::Kind::word);
        }
        Cursor address{drop(out_.text, at_)};
        if (text_[token.end] == '.' && address.take_form("%.%.%.%") && !is_alnum(at(address.rest, 0)))
            token.end = text_.size() - address.rest.size();
        if (at_ >= number_end_) number_end_ = end_of_number(token);
        const bool is_unit = text_[at_ - 1] == ' ' && !out_.chunks.empty() && out_.chunks.back().end + 1 == at_ &&
                             out_.chunks.back().kind == Kind::value &&
                             mask::is_unit(text_, token, mask::roles_of(text_, token));
        is_open_ = is_open_ || is_unit;
        return add_token(token, Token::Kind::value);
    }

    /// A timestamp, or a dump of bytes such as `0B 03 FF 1A`. Gives `at_` if the token starts neither.
    std::size_t read_whole_chunk(mask::Token token, mask::Ruling ruling) {
        if (rules_ == nullptr || (is_lower(text_[at_]) && token.size() != 2)) return at_;
        // glog writes its level's letter against the date.
        const bool has_level =
            token.size() % 4 == 1 && is_upper(text_[at_]) && text_.skip(at_ + 1, is_digit) == token.end;
        const std::size_t begin = at_ + (has_level && token.size() > 1 ? 1 : 0);
        if (const std::size_t end =
                ruling.fate == mask::Fate::value || has_level ? timestamp_end(out_.text, begin) : begin;
            end > begin && !may_be_a_value({narrow(begin), narrow(end)})) {
            if (begin > at_) add_token({at_, begin}, Token::Kind::word);
            return add_chunk(begin, end, Kind::exempt).end;
        }
        std::size_t end = at_;
        while (text_.skip(end, is_hex, 3) == end + 2 && !is_alnum(text_[end + 2]) &&
               (end == at_ || text_[end - 1] == ' '))
            end += 3;
        return (end - at_) / 3 >= 4 ? add_pieces(end - 1, Kind::value) : at_;
    }

    /// A clock alone may be a duration, and a date alone a version, unless a plain header or its key says otherwise.
    [[nodiscard]] bool may_be_a_value(Span time) const noexcept {
        const std::size_t colon = out_[time].find(':');
        if (out_.chunks.empty() || (colon == npos ? skip<is_digit>(out_[time]) >= 10 : colon > 2)) return false;
        const Text lead = take(out_.text, time.begin);
        return time.overlaps(message_) ||
               (!ends_with_time_key(lead) && (time.begin >= message_.end || has(lead, "=|{\"")));
    }

    /// The size of the `-`, `.` or both that start a number at `at_`, if only symbols such as `$` or `£` precede them.
    [[nodiscard]] std::size_t sign_size() const noexcept {
        const Text rest = drop(out_.text, at_);
        const std::size_t size = minus_size(rest) + (at(rest, minus_size(rest)) == '.' ? 1 : 0);
        // An en dash that touches a word or a bracket is a dash.
        if (!is_digit(at(rest, size)) || (rest.starts_with("–") && !is_one_of(text_[at_ - 1], " \n=:([\""))) return 0;
        const Text lead = is_open_ && !is_wide_ ? out_[out_.chunks.back()] : Text{};
        const bool is_symbol = lead.empty() || (lead.size() == 2 && lead[0] == '\xc2') ||
                               (out_.chunks.back().tokens.size() == 0 && last(lead) != '.');
        return is_symbol ? size : 0;
    }

    /// The colons of `0000:03:00.0`, `fd00::7` and `::1` do, and that of `10.0.0.7:80` does not.
    [[nodiscard]] bool joins_numbers(std::size_t next) const noexcept {
        const std::size_t begin = at_ - (text_[at_ - 1] == ':' ? 1 : 0);
        const mask::Token group = mask::token_at(text_, next + (text_[next] == ':' ? 1 : 0));
        const bool follows = is_open_ && out_.chunks.back().kind == Kind::value && is_hex(text_[begin - 1]) &&
                             !has(take_last(out_[out_.chunks.back()], 4), ".");
        const bool precedes =
            is_digit(text_[group.begin]) || (!group.empty() && text_.skip(group.begin, is_hex, 4) == group.end);
        if (follows == precedes) return follows;
        // Two colons may also start or end an address.
        return (begin != at_ || group.begin != next) && !is_alnum(text_[follows ? group.begin : begin - 1]);
    }

    /// Marks are part of a number if they make one, as in `1,526,000`, `1'000` and `4210,5`. Gives 0 for `7,503,42`.
    [[nodiscard]] std::size_t end_of_number(mask::Token first) const noexcept {
        std::size_t end = first.end;
        for (std::size_t mark = 0; end - first.end < 32 && (mark = group_mark_size(drop(out_.text, end))) != 0;)
            end = text_.skip(end + mark, is_digit);
        if (end == first.end || text_[first.begin - 1] == ',') return 0;
        Ruler ruler;
        ruler.measure(text_.slice(text_.skip_back(first.end, is_digit, first.size()), end));
        return ruler.is_consistent() ? end : 0;
    }

    std::size_t read_character(bool is_escaped) {
        const Text rest = drop(out_.text, at_);
        const CodePoint character =
            is_escaped ? CodePoint{escaped_unit(rest), mask::unicode_escape_size} : first_code_point(rest);
        const char32_t point = character.value;
        std::size_t end = at_ + character.size;
        if ((point >= 0x2000 && point < 0x2070) || (point >= 0x3000 && point < 0x3040 && point != U'々') ||
            (point >= 0xff00 && point < 0xff66 && !is_alnum(static_cast<char>(point - 0xfee0)))) {
            constexpr std::u32string_view quotes = U"“”‘’「」『』《》";
            const char ascii = point > 0xff00 ? static_cast<char>(point - 0xfee0) : ',';
            if (std::u32string_view(U"“‘「『《【（").find(point) != npos) {
                ShortText<6> closer{};  // Each is closed by the next character.
                closer.assign(take(rest, character.size));
                ++closer.bytes[character.size - 1];
                enclose(end, closer.view());
            }
            add_separator(quotes.find(point) != npos ? '"' : ascii, end);
            // A dash, a bracket or `〇` ends a phrase as a comma does, but is not the same as one.
            if (Chunk& chunk = out_.chunks.back();
                chunk.shape == ',' && point > 0x200b && point < 0xff00 && (point < 0x3000 || point > 0x3003)) {
                chunk.kind = Kind::punctuation;
                chunk.shape = point;
            }
            return end;
        }
        if (character.size < 3) {
            end = at_ + 1;
            while (static_cast<unsigned char>(text_[end]) >= 0x80 && words::wide_size(drop(out_.text, end)) == 0) ++end;
        }
        return add_token({at_, end}, Token::Kind::word, point >= 0x800);
    }

    /// For a quote or a bracket that ends at `end`. The quotes around the message enclose nothing.
    void enclose(std::size_t end, Text closer) noexcept {
        if (at_ < enclosed_until_ || end == message_.begin || at_ == message_.end) return;
        const std::size_t closed = take(out_.text, (std::min)(line_end_, end + 256)).find(closer, end);
        const bool holds_message = at_ <= message_.begin && closed > message_.begin && closed >= message_.end;
        if (closed != npos && !holds_message) enclosed_until_ = closed + closer.size();
    }

    std::size_t add_separator(char byte, std::size_t end) {
        const std::size_t opener = Text("\"'([{").find(byte);
        const bool is_apostrophe = byte == '\'' && is_alnum(text_[at_ - 1]);
        if (opener != npos && !is_apostrophe && static_cast<unsigned char>(text_[at_]) < 0x80)
            enclose(end, Text("\"')]}").substr(opener, 1));
        add_chunk(at_, end, mask::is_glue(byte) ? Kind::glue : Kind::punctuation).shape =
            static_cast<unsigned char>(byte);
        return is_one_of(byte, ",;|") ? end_unit(end) : end;
    }

    std::size_t add_token(mask::Token token, Token::Kind kind, bool is_wide = false) {
        const std::size_t sign = sign_.end == token.begin ? sign_.size() : 0;
        Chunk& chunk = extend(token.end, is_wide);
        const Span span{narrow(token.begin - (kind == Token::Kind::value ? sign : 0)), chunk.end};
        const std::uint32_t hash = hash_value(out_[span]);
        out_.tokens.push_back({span, hash, kind});
        ++chunk.tokens.end;
        chunk.kind = kind == Token::Kind::value && !chunk.is_word() ? Kind::value : Kind::word;
        if (kind == Token::Kind::numbered) {
            for (const char c : out_[span]) fold(is_digit(c) ? value_mark : static_cast<unsigned char>(c));
        } else {
            const bool is_negative_code = kind == Token::Kind::code && (sign != 0 || text_[at_ - 1] == '-');
            fold(kind == Token::Kind::value ? value_mark : hash + (is_negative_code ? 1U : 0U));
        }
        if (rules_ != nullptr && kind < Token::Kind::numbered && mask::is_kept_by_user(text_, token, *rules_))
            out_.kept = mix(out_.kept, hash);
        return token.end;
    }

    /// Adds a piece to the shape of the open chunk. A run of values is one piece.
    void fold(std::uint32_t piece) noexcept {
        if (std::exchange(last_piece_, piece) != piece || piece != value_mark)
            shape_ = (std::rotl(shape_, 5) + piece) * 0x9e3779b1U;
        out_.chunks.back().shape = out_.chunks.back().kind == Kind::value ? 0 : shape_;
    }

    /// The open chunk, or a new one, made to end at `end`.
    Chunk& extend(std::size_t end, bool is_wide = false) {
        if (!is_open_ || is_wide != is_wide_) add_chunk(at_, end, Kind::glue).shape = shape_ = last_piece_ = '-';
        is_open_ = true;
        is_wide_ = is_wide;
        out_.chunks.back().end = narrow(end);
        return out_.chunks.back();
    }

    Chunk& add_chunk(std::size_t begin, std::size_t end, Kind kind) {
        is_open_ = false;
        const Offset tokens = narrow(out_.tokens.size());
        const Span span{narrow(begin), narrow(end)};
        return out_.chunks.emplace_back(Chunk{span, {tokens, tokens}, 0, unit_, kind, span.overlaps(message_)});
    }

    /// A chunk of one token.
    Chunk& add_value(mask::Token token) {
        is_open_ = false;
        at_ = token.begin;
        add_token(token, Token::Kind::value);
        return out_.chunks.back();
    }

    /// A chunk whose runs of letters and digits are all values.
    std::size_t add_pieces(std::size_t end, Kind kind) {
        Chunk& chunk = add_chunk(at_, end, kind);
        for (std::size_t begin = at_; begin < end; ++chunk.tokens.end) {
            const Span piece{narrow(begin), narrow(text_.skip(begin, is_alnum, end - begin))};
            out_.tokens.push_back({piece, hash_value(out_[piece]), Token::Kind::value});
            begin = text_.skip(piece.end, [](char c) { return !is_alnum(c); }, end - piece.end);
        }
        return end;
    }

    std::size_t end_unit(std::size_t next) noexcept {
        is_open_ = false;
        if (at_ >= enclosed_until_) ++unit_;
        return next;
    }

    /// Finds the keys that a logger may add to every statement, and the source line in its header.
    void mark_context() noexcept {
        const std::vector<Chunk>& chunks = out_.chunks;
        for_each_final_pair(chunks, [&](const Chunk& key) {
            if (key.begin > message_.begin) out_.context = (std::min)(out_.context, key.begin);
        });
        for (std::size_t index = 2; index < chunks.size() && !chunks[index].in_message && text_[0] != '{'; ++index) {
            if (chunks[index - 1].shape != ':') continue;
            const words::Roles ending = words::word_table.roles(after_last(out_[chunks[index - 2]], "."));
            if ((ending & words::in_message::code_file) != 0)
                out_.source_line = hash(out_.source_line, out_[chunks[index]]);
        }
    }

    /// Finds the members, whose order may change. In JSON it salts each chunk's shape with its key, and drops the
    /// punctuation between members.
    void mark_members() {
        std::vector<Chunk>& chunks = out_.chunks;
        std::size_t kept = 0;
        std::size_t next = 0;
        out_.is_json = true;
        const auto keep_until = [&](std::size_t position) {
            for (; next < chunks.size() && chunks[next].begin <= position; ++next) {
                chunks[next].shape += out_.is_json ? out_.members.back().key : 0;
                if (chunks[next].begin != position) chunks[kept++] = chunks[next];
            }
        };
        const auto start = [&](std::size_t position, std::uint32_t key) {
            if (out_.members.empty()) out_.members.push_back({0, 0});
            keep_until(position);
            if (out_.members.size() < max_members) out_.members.push_back({key, narrow(kept)});
        };
        for_each_member_start(out_.text, start);
        out_.is_json = !out_.members.empty();
        for_each_final_pair(out_.is_json ? std::span<const Chunk>{} : chunks, [&](const Chunk& key) {
            if (key.is_word() && text_[key.begin - 1] == ' ' && text_[key.end] == '=')
                start(key.begin - 1, hash_value(out_[key]));
        });
        if (out_.members.empty()) return;
        keep_until(npos);
        chunks.resize(kept);
    }

    const mask::Rules* rules_;
    Tokens& out_;
    mask::Text text_;
    Span message_;
    std::size_t at_ = 0;
    std::size_t line_end_ = 0;
    std::size_t enclosed_until_ = 0;  // The end of the quotes or brackets that are open.
    std::size_t number_end_ = 0;      // Of the latest number with marks in it.
    std::size_t query_ = 0;           // Where the latest URL's starts.
    mask::Token sign_{0, 0};          // Of the latest number.
    std::uint32_t shape_ = 0;
    std::uint32_t last_piece_ = 0;
    std::uint16_t unit_ = 0;
    bool is_open_ = false;  // The next token may join the last chunk.
    bool is_wide_ = false;  // The last chunk is Chinese, Japanese or Korean.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
