#pragma once

// Finds what a summary must not restate: the value of a secret's key, a URL's credentials, a mail address, and a
// number that may be a card's or a phone's. In doubt it finds more.

#include <stormfold/detail/text/field_value.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline constexpr Text secret_placeholder = "<SECRET>";

/// Immutable, and so thread-safe. Only the constructor and `redact` allocate, and all take linear time.
class Secrets {
public:
    using Names = std::span<const std::string>;

    /// `keys` add to the built-in ones. A field in `wanted` is no secret, nor is a mail address or a number in it.
    /// `masked` are the user's `mask_fields`, of which exactly the value is found.
    explicit Secrets(Names keys = {}, Names wanted = {}, Names masked = {}) {
        for (const std::string& name : wanted) add(name, Kind::wanted);
        for (Choices list = "authorization|cookie|cookies"; list != nullptr;) add(take_choice(list), Kind::header);
        for (Choices list = built_in_keys; list != nullptr;) add(take_choice(list), Kind::secret);
        for (const std::string& name : keys) add(name, Kind::secret);
        for (const std::string& name : masked) add(name, Kind::masked);
    }

    /// Calls `visit(begin, end)` for each secret, in order. None is empty, and none overlaps another.
    template <class Visit>
    void for_each(Text text, Visit visit) const {
        Scan scan;
        for (Extent found; !(found = next(text, scan)).empty();) visit(found.begin, found.end);
    }

    /// Whether the text has a secret. It serves for one value too, whose key is not known.
    [[nodiscard]] bool finds(Text text) const noexcept {
        Scan scan;
        return !next(text, scan).empty();
    }

    /// The text with a placeholder for each secret that is not one already.
    [[nodiscard]] std::string redact(Text text) const {
        std::string out;
        std::size_t copied = 0;
        for_each(text, [&](std::size_t begin, std::size_t end) {
            const Text secret = text.substr(begin, end - begin);
            if (secret == "<NUM>" || secret == "<VALUE>" || secret == "<*>") return;
            const bool is_number = secret.find_first_not_of("0123456789 +-.()") == npos;
            append(out, text.substr(copied, begin - copied), is_number ? "<NUM>" : secret_placeholder);
            copied = end;
        });
        return out.append(text.substr(copied));
    }

private:
    static constexpr Choices built_in_keys =
        "pwd|pass|passcode|pin|otp|cvv|cvc|auth|token|bearer|jwt|session|sessid|connect.sid|symfony|csrf|xsrf|"
        "credential|credentials|apikey|apikeys|privatekey|accesskey|accountkey|signingkey|encryptionkey|masterkey|"
        "密码|密碼|口令|密钥|密鑰|秘钥|私钥|令牌|凭证|验证码|パスワード|비밀번호|пароль";

    enum class Kind : std::uint8_t { none, wanted, header, secret, masked };

    struct Key {
        std::u32string letters;
        Kind kind;
    };

    /// The latest letters and digits, in lower case and without `_-.` or spaces, so that `X-Api-Key` ends with
    /// `apikey`.
    struct Name {
        std::array<char32_t, 64> letters{};  ///< A ring.
        std::array<std::uint32_t, 64> begins{};
        std::size_t count = 0;
        std::size_t whole = 0;          ///< How many of them no space or dot has parted.
        std::uint64_t word_starts = 0;  ///< Bit 0 is for the latest.
        bool has_password = false;      ///< As `password_confirmation` has.

        [[nodiscard]] bool ends_with(std::u32string_view key, std::size_t skipped = 0) const noexcept {
            std::size_t size = key.size() + skipped <= (std::min)(count, letters.size()) ? key.size() : 0;
            for (std::size_t i = count - skipped; size > 0 && letters[--i % 64] == key[size - 1];) {
                if (--size == 0) return true;
            }
            return false;
        }
    };

    struct Scan {
        std::size_t at = 0;
        std::size_t mailbox = 0;       ///< Where the local part would begin, if `@` came next.
        std::size_t login = npos;      ///< Where the password of `user:password@tcp(db)` would begin.
        std::size_t wanted_until = 0;  ///< The end of a wanted field's value.
        Symbol before{};
        Name name{};
    };

    static bool is_wordlike(Symbol symbol) noexcept {
        return symbol.is_alnum() || (symbol.point >= 0xc0 && (symbol.point < 0x2000 || symbol.point > 0x3020));
    }
    static char32_t lowered(char32_t c) noexcept { return c >= 'A' && c <= 'Z' ? c + 32 : c; }

    void add(Text name, Kind kind) {
        Key& key = keys_.emplace_back(Key{{}, kind});
        for (Symbol next = symbol_at(name, 0); next.point != 0; next = symbol_at(name, next.end)) {
            if (is_wordlike(next)) key.letters += lowered(next.point);
        }
        const std::size_t size = key.letters.size();
        if (size > 0) endings_[key.letters[size - 1] % 32] |= size > 1 ? 1U << key.letters[size - 2] % 32 : ~0U;
    }

    [[STORMFOLD_NOINLINE, STORMFOLD_FLATTEN]] Extent next(Text text, Scan& scan) const noexcept {
        for (Symbol symbol = symbol_at(text, scan.at), after; symbol.point != 0; symbol = after) {
            // Most of a text is the inside of words.
            while (symbol.end == scan.at + 1 && is_lower(text[scan.at]) && is_lower(at(text, symbol.end)) &&
                   scan.before.is_alnum()) {
                after = {static_cast<char32_t>(text[symbol.end]), symbol.end + 1};
                note(symbol, after, scan);
                symbol = after;
            }
            const std::size_t i = scan.at;
            after = symbol_at(text, symbol.end);
            if (symbol.is_wide != scan.before.is_wide && !symbol.is("@")) scan.mailbox = i;
            Extent found{};
            if (symbol.is("@") && scan.login < i && starts_any(drop(text, i), "@tcp(|@unix(")) {
                found = {scan.login, i};
            } else if (symbol.is(":") && after.is("/") && symbol_at(text, after.end).is("/")) {
                found = credentials_at(text, symbol_at(text, after.end).end, symbol.level);
            } else if (symbol.is("@") && scan.mailbox < i && i >= scan.wanted_until) {
                found = {scan.mailbox, domain_end(text, symbol.end)};
            } else if (symbol.is("0123456789+(") && !scan.before.is("0123456789") && i >= scan.wanted_until) {
                found = {i, long_number_end(text, i)};
            }
            if (!is_wordlike(symbol) && !symbol.is("._+-") && !(symbol.is("'") && scan.before.is_alnum()))
                scan.mailbox = symbol.end;
            if (symbol.is(" \t\n\"") || (symbol.is(":") && scan.login == npos))
                scan.login = symbol.is(":") ? symbol.end : npos;
            note(symbol, after, scan);
            if (found.empty() && is_wordlike(symbol) && !after.is_alnum()) found = value_of_name(text, after, scan);
            if (found.empty()) continue;
            scan = {.at = found.end, .mailbox = found.end, .wanted_until = scan.wanted_until};
            return found;
        }
        return {};
    }

    static void note(Symbol symbol, Symbol after, Scan& scan) noexcept {
        const auto is_small = [](Symbol one) { return one.point >= 'a' && one.point <= 'z'; };
        Name& name = scan.name;
        if (is_wordlike(symbol)) {
            const bool is_hump = lowered(symbol.point) != symbol.point && (is_small(scan.before) || is_small(after));
            name.word_starts =
                name.word_starts << 1U | (is_hump || !scan.before.is_alnum() || !symbol.is_alnum() ? 1U : 0U);
            name.begins[name.count % 64] = static_cast<std::uint32_t>(scan.at);
            name.letters[name.count++ % 64] = lowered(symbol.point);
            ++name.whole;
            const auto has = [&](std::u32string_view word) {
                return name.whole >= word.size() && name.ends_with(word);
            };
            name.has_password =
                name.has_password || has(U"password") || has(U"passwd") || has(U"passphrase") || has(U"secret");
        } else if (!symbol.is("_-")) {
            name.whole = 0;
            name.has_password = false;
            if (!symbol.is(" .")) name.count = 0;
        }
        scan.before = symbol;
        scan.at = symbol.end;
    }

    /// The secret that the name which has just ended is the key of. `after` follows that name.
    [[STORMFOLD_NOINLINE]] Extent value_of_name(Text text, Symbol after, Scan& scan) const noexcept {
        const Name& name = scan.name;
        std::size_t tail = 0;  // `session_id` and `token2` are keys, and `session_timeout` is none.
        static constexpr std::array<std::u32string_view, 7> tails{U"id",   U"key", U"value", U"header",
                                                                  U"hash", U"1",   U"2"};
        for (const std::u32string_view word : tails) tail = name.ends_with(word) ? word.size() : tail;
        const auto may_end_key = [&](std::size_t end) {
            return (endings_[name.letters[(end - 1) % 64] % 32] >> name.letters[(end - 2) % 64] % 32 & 1U) != 0;
        };
        if (!name.has_password && !may_end_key(name.count) && !may_end_key(name.count - tail)) return {};
        Kind kind = Kind::none;
        std::size_t size = 0;
        for (auto key = keys_.begin(); key != keys_.end() && kind == Kind::none; ++key) {
            const bool is_exact = key->kind == Kind::wanted || key->kind == Kind::masked;
            size = key->letters.size() + (is_exact || name.ends_with(key->letters) ? 0 : tail);
            if (!name.ends_with(key->letters, size - key->letters.size())) continue;
            // `bypass` and `spin` are no keys, and `csrftoken` is one. Who wants `token` does not get `access_token`.
            const bool starts_word = (name.word_starts >> (size - 1) & 1U) != 0;
            if (key->kind == Kind::wanted ? starts_word && size >= name.whole
                                          : starts_word || (!is_exact && key->letters.size() > 4))
                kind = key->kind;
        }
        if ((kind == Kind::none || kind == Kind::masked) && name.has_password && !name.ends_with(U"exception") &&
            !name.ends_with(U"error")) {
            kind = Kind::secret;
            size = 1;
        }
        if (kind == Kind::none || (kind == Kind::wanted && scan.at < scan.wanted_until)) return {};
        const Extent key{name.begins[(name.count - size) % 64], scan.at};
        const bool is_exact = kind == Kind::wanted || kind == Kind::masked;
        Extent value = value_of_key(text, key, is_exact ? InDoubt::take_less : InDoubt::take_more);
        if (kind == Kind::wanted)
            scan.wanted_until = (value.end == 0 ? value_at(text, after.end, InDoubt::take_less) : value).end;
        if (is_exact) return kind == Kind::masked ? value : Extent{};
        if (value.end == 0) value = unsigned_value(text, key.end);
        return value.end == 0 ? value : widened(text, value, kind == Kind::header);
    }

    /// A value with no `=` or `:` before it: `name="pin" value="1"`, `('pin', '1')`, `password 'hunter'`, and a word
    /// that cannot be prose, as in `bad token 4f9c01ab`.
    static Extent unsigned_value(Text text, std::size_t key_end) noexcept {
        const Symbol after = symbol_at(text, key_end);
        const std::size_t begin =
            skip_symbols(text, after.is_quote() ? after.end : key_end, after.is_quote() ? ", " : " (");
        const std::size_t word = skip_symbols(text, begin, "\"'");
        if (starts_any(drop(text, word), "value|Value"))
            return value_of_key(text, {word, word + 5}, InDoubt::take_more);
        const bool is_quoted = word != begin || starts(drop(text, begin), "b'");
        if (begin == (after.is_quote() ? after.end : key_end) || (!is_quoted && !after.is(" "))) return {};
        const Extent value = value_at(take(text, begin + 256), begin, InDoubt::take_less);
        const Text found = text.substr(value.begin, value.end - value.begin);
        if (is_quoted)
            return symbol_at(text, symbol_at(text, value.end).end).is(":") || found.size() < 4
                       ? Extent{}
                       : value_at(text, begin, InDoubt::take_more);
        const Text head = take(found, found.find_first_of("=:("));
        const bool is_random = head.size() >= 24 || (head.size() >= 8 && !from_digit(head).empty());
        return is_random ? value_at(text, begin, InDoubt::take_more) : Extent{};
    }

    /// Takes in what may be more of the value: the rest of `ab,cd`, of a header, or of a key in PEM form.
    static Extent widened(Text text, Extent value, bool is_header) noexcept {
        const Text rest = drop(text, value.begin);
        if (starts(rest, "-----BEGIN"))
            return {value.begin, (std::max)(value.end, (std::min)(value.begin + find(rest, "-----END"), text.size()))};
        const Text first = take(rest, value.end - value.begin);
        bool wants_word = symbol_at(text, value.end).is(" ") && first.find('=') == npos &&
                          (is_header || starts_any(first, "Bearer|bearer|Basic"));
        for (;; wants_word = false) {
            const Symbol stop = symbol_at(text, value.end);
            const bool goes_on = wants_word || (is_header && stop.is(",;") && stop.end == value.end + 1);
            const std::size_t i = skip_symbols(text, value.end, goes_on ? " ,;&)]}" : ",;&\"'`)]}");

            if (i == value.end || stop.is_wide) return value;
            const std::size_t word_end = text.find_first_not_of(name_bytes, i);
            const bool is_key = word_end > i && symbol_at(text, skip_symbols(text, word_end, "\"'")).is("=:");
            const bool is_inside = at(text, value.end - 1) == '=' && stop.is_quote() && is_header;  // `realm="a b"`
            const bool separates = skip_symbols(text, value.end, "'`)]}") < i;
            if (!goes_on && !is_inside && separates && (is_key || (!stop.is(",;&") && symbol_at(text, i).is("{[/>"))))
                return value;
            const Extent more = value_at(text, is_inside ? value.end : i, InDoubt::take_less);
            if (more.empty()) return value;
            value.end = is_inside ? symbol_at(text, more.end).end : more.end;
        }
    }

    /// `user:password` of a URL whose authority starts at `begin`. A password may hold a `/` or an `@`.
    static Extent credentials_at(Text text, std::size_t begin, int level) noexcept {
        Extent found{begin, begin};
        bool has_password = false;
        for (std::size_t i = begin;;) {
            const Symbol next = symbol_at(text, i);
            if (next.point == 0 || (next.is(" \t\r\n\"/?#") && (next.level < Symbol::percent_level || level != 0) &&
                                    (!next.is("/?#") || !has_password || !found.empty())))
                return found;
            if (next.is(":") && symbol_at(text, next.end).is("/") && has_password) return found;
            if (next.is(":") && !has_password) {
                const std::size_t port_end = skip<is_digit>(text, next.end);
                has_password = port_end == next.end || port_end > next.end + 5 || !symbol_at(text, port_end).is("/?#");
            }
            if (next.is("@")) found.end = i;
            i = next.end;
        }
    }

    /// Where the domain of a mail address ends, or 0 if none starts at `i`: `lodash@4.17.21` has none.
    static std::size_t domain_end(Text text, std::size_t i) noexcept {
        std::size_t end = 0;
        bool after_dot = false;
        for (Symbol next = symbol_at(text, i); is_wordlike(next) || next.is(".-"); next = symbol_at(text, next.end)) {
            if (end != 0 && next.is_wide) break;
            after_dot = next.is(".") || (after_dot && !next.is("0123456789-"));
            if (after_dot && !next.is(".")) end = next.end;
        }
        return end;
    }

    /// Where a number of ten or more digits ends, or 0 if none starts at `begin`, or it is a time, has a unit, or is
    /// part of a hex id or a fraction. Of numbers in groups, only the shapes of cards and phones count.
    static std::size_t long_number_end(Text text, std::size_t begin) noexcept {
        const bool is_marked = is_one_of(text[begin], "+(");
        const bool is_fraction = at(text, begin - 1) == '.' && is_digit(at(text, begin - 2));
        const std::size_t first = begin + (is_marked ? 1 : 0);
        const Text digits = leading_digits(drop(text, first));
        std::size_t end = first + digits.size();
        if (digits.empty() || is_fraction) return 0;
        if (digits.size() >= 10) {
            std::size_t word = first;
            while (first - word < 64 && is_hex(at(text, word - 1))) --word;
            const std::size_t word_end = skip<is_hex>(take(text, end + 64), end);
            const bool is_id =
                take(text, word).ends_with("0x") ||
                ((word < first || word_end > end) && !is_alnum(at(text, word_end)) && !is_alnum(at(text, word - 1)));
            const bool ends_uuid = digits.size() == 12 && at(text, first - 1) == '-' && at(text, first - 6) == '-';
            const bool is_epoch = digits.size() % 3 == 1 && digits.size() <= 19 && digits >= "15" && digits < "2";
            const bool is_date = digits.size() >= 14 && digits.size() <= 17 && digits.size() % 3 == 2 &&
                                 digits.starts_with("20") && digits.substr(4, 2) <= "12";
            const bool is_time = text[begin] != '+' && (is_epoch || is_date);
            return text[begin] == '(' || is_id || ends_uuid || is_time || has_unit(drop(text, end)) ? 0 : end;
        }
        std::size_t count = digits.size();
        std::size_t shape = count;  // A decimal digit for the size of each group.
        for (std::size_t gap = 0; count < 19; end += gap) {
            gap = take(drop(text, end), 3).find_first_not_of(" -.()");
            const std::size_t size = gap == npos ? 0 : leading_digits(take(drop(text, end + gap), 9)).size();
            if (size == 0 || is_letter(at(text, end + gap + size)) || at(text, end + gap + size) == ':') break;
            count += size;
            if (shape < 100) shape = shape * 10 + size;
            gap += size;
        }
        const char joint = at(text, first + digits.size());
        const bool is_card = (shape == 444 && count >= 13) || shape == 464 || shape == 465;
        const bool is_phone =
            shape == 334 || (shape == 344 && (joint != ' ' || digits[0] == '1')) ||
            (shape == 133 && count == 11 && joint != '.') || (text[begin] == '+' && digits[0] != '0') ||
            (text[begin] == '(' && joint == ')') ||
            (digits[0] == '0' && at(digits, 1) > '0' && digits.size() < 6 && count <= 11 && shape != 224);
        const bool is_inside =
            is_alnum(at(text, begin - 1)) || (at(text, begin - 1) == ':' && is_digit(at(text, begin - 2)));
        return count >= 10 && !is_inside && (is_card || is_phone) ? end : 0;
    }

    static bool has_unit(Text rest) noexcept {
        if (at(rest, 0) == '.') rest = drop(rest, skip<is_digit>(rest, 1));
        eat(rest, " ");
        if (starts_any(rest, "µs|μs|字节|毫秒|纳秒|微秒")) return true;
        const Text word = leading_word(take(rest, 16));
        if (word.empty() || is_one_of(at(rest, word.size()), "=:")) return false;
        for (Choices units = "ns|us|ms|s|B|b|kB|KB|kb|KiB|MB|MiB|GB|GiB|bps|Hz"; units != nullptr;) {
            if (word == take_choice(units)) return true;
        }
        return starts_any(word, "byte|Byte|bits|nano|micro|milli|nsec|usec|msec|second");
    }

    static constexpr const char* name_bytes = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-.";

    std::vector<Key> keys_;
    std::array<std::uint32_t, 32>
        endings_{};  // A filter of the keys' last two letters, which spares most words the search.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
