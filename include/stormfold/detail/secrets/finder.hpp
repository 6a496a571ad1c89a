#pragma once

// Finds what a summary must not restate: the value of a secret's key, a URL's credentials, a token that is random or of
// a known issuer, a mail address, and a number that may be a card's or a phone's. In doubt it finds more.

#include <stormfold/detail/secrets/long_numbers.hpp>
#include <stormfold/detail/secrets/value.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

inline constexpr Text secret_placeholder = "<SECRET>";

/// Immutable, and so thread-safe. Only the constructor and `redact` allocate, and all take linear time.
class Secrets {
public:
    using Names = std::span<const std::string>;

    /// `keys` add to the built-in ones, and so do the user's `mask_fields` in `masked`. A field in `wanted` is no
    /// secret, nor is a mail address or a number in it.
    explicit Secrets(Names keys = {}, Names wanted = {}, Names masked = {}) {
        const auto add_all = [&](Choices list, Kind kind) {
            while (list != nullptr) {
                const Text entry = take_choice(list);
                add(before(entry, " "), kind, 3, after_last(entry, " "));
            }
        };
        for (const std::string& name : wanted) add(name, Kind::wanted);
        add_all("authorization|cookie|cookies", Kind::header);
        add_all("password|passwd|passphrase|secret", Kind::stem);
        add_all("pwd|passcode|密码|密碼|口令|パスワード|비밀번호|пароль|Пароль|ПАРОЛЬ", Kind::password);

        expect({"@"});
        expect({"o", "r", "a"});
        expect({"/", "/\\"});                                      // `//` and `\/\/`.
        expect({"%\\", "0123456789abcdefu", "0123456789abcdef"});  // `%40` and `\u0040`.
        expect({"\xef", "\xbd"});                                  // The full-width small letters.
        expect({"\xef", "\xbc",
                "＠ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺ０１２３４５６７８９"});  // By their last bytes.
        expect({"0123456789+(", number_bytes, number_bytes});
        expect({capitals, "0123456789"});  // A random word has this or the next.
        expect({"0123456789", capitals});
        add_all(credential_prefixes, Kind::issuer);
        add_all(built_in_keys, Kind::secret);
        add_all("key|code|sig|sign|signature", Kind::in_query);
        add_all(password_flags, Kind::command);
        for (const std::string& name : keys) add(name, Kind::secret);
        for (const std::string& name : masked) add(name, Kind::secret);
    }

    /// Calls `visit(begin, end)` for each secret, in order. None is empty, and none overlaps another.
    template <class Visit>
    void for_each(Text text, Visit visit) const {
        Scan scan;
        for (Extent found; !(found = next(text, scan)).empty();) visit(found.begin, found.end);
    }

    /// Whether a secret or its key starts within the first `size` bytes. It serves for one value too, whose key is not
    /// known.
    [[nodiscard]] bool finds(Text text, std::size_t size = npos) const noexcept {
        Scan scan{.end = size};
        return !next(text, scan).empty() || !scan.later.empty();
    }

    /// What stands for a secret: `<NUM>` for a number, and otherwise `secret_placeholder`.
    [[nodiscard]] static Text placeholder_for(Text secret) noexcept {
        return secret.find_first_not_of(number_bytes) == npos ? "<NUM>" : secret_placeholder;
    }

    /// The text with a placeholder for each secret that is not one already.
    [[nodiscard]] std::string redact(Text text) const {
        std::string out;
        std::size_t copied = 0;
        for_each(text, [&](std::size_t begin, std::size_t end) {
            const Text secret = text.substr(begin, end - begin);
            if (secret == "<NUM>" || secret == "<VALUE>" || secret == "<*>") return;
            append(out, text.substr(copied, begin - copied), placeholder_for(secret));
            copied = end;
        });
        return out.append(text.substr(copied));
    }

private:
    static constexpr Choices built_in_keys =
        "pass|pin|otp|cvv|cvc|auth|token|bearer|jwt|session|sess_id|connect.sid|symfony|csrf|xsrf|credential|"
        "credentials|api_key|api_keys|app_key|identified_by|"
        "private_key|access_key|account_key|signing_key|encryption_key|master_key|"
        "密钥|密鑰|秘钥|私钥|令牌|凭证|验证码|トークン|認証コード|토큰|인증번호";

    /// How JSON web tokens start, and the keys of Stripe, OpenAI, AWS, Google, GitHub, GitLab and Slack.
    static constexpr Choices credential_prefixes =
        "eyJ|sk_|rk_|sk-|AKIA|ASIA|AIza|ghp_|gho_|ghs_|github_pat_|glpat-|xox";
    /// The commands that take a password after a flag which does not say so.
    static constexpr Choices password_flags =
        "mysql -p|mariadb -p|mongo -p|sshpass -p|docker_login -p|redis-cli -a|curl -u|curl --user";
    static constexpr Text capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    static constexpr Text number_bytes = "0123456789 +-.()";

    /// A `stem` makes a key of any name that has it, such as `password_confirmation`. A `password` may be a
    /// plain word, and so may the value of a stem that stands alone. A key that is `in_query` counts only in a URL.
    enum class Kind : std::uint8_t { wanted, header, stem, password, secret, in_query, command, issuer };

    struct Key {
        std::u32string letters;  ///< In lower case and without `_-.` or spaces.
        Kind kind;
        Text flag;  ///< The last word of its entry in a list: a command's flag, or an issuer's exact prefix.
    };

    struct Scan {
        std::size_t at = 0;
        std::size_t end = npos;
        std::size_t found_end = 0;
        std::size_t numbers_from = 0;  ///< The digits before this can start no number, but may start a key: `2fa`.
        std::size_t words_from = 0;    ///< The words before this have been tested for randomness.
        std::size_t authority = 0;     ///< Where that of the latest URL begins, until it has been read.
        Extent later{npos, 0};         ///< Values that wait for the secrets between them and their keys.
        Extent wanted{};               ///< From the end of a wanted field's name to the end of its value.
    };

    /// Few places of a text can start a secret or its key. This adds a pattern for them: a byte of each of `sets` in
    /// turn, in either case. An empty set stands for any byte. Patterns that share a bit match more, but never less.
    void expect(const std::array<Text, 3>& sets) noexcept {
        const bool is_name = sets[0].size() == 1 && is_lower(sets[0][0]);  // Those with one first letter share a bit.
        const std::uint64_t bit = std::uint64_t{1}
                                  << (is_name ? static_cast<unsigned>(sets[0][0] - 'a') : 26 + pattern_count_++ % 38);
        for (std::size_t i = 0; i < sets.size(); ++i) {
            for (std::size_t c = 0; c < 256 && sets[i].empty(); ++c) patterns_[i][c] |= bit;
            for (const char c : sets[i]) {
                for (const int either : {+c, is_lower(c) ? c - 32 : +c})
                    patterns_[i][static_cast<unsigned char>(either)] |= bit;
            }
        }
    }

    /// The first place from `i` on at which a pattern matches, or that is too near the end to tell.
    [[nodiscard]] std::size_t next_match(Text text, std::size_t i) const noexcept {
        const auto admit = [&](std::size_t n) { return patterns_[n][static_cast<unsigned char>(text[i + n])]; };
        while (i + 2 < text.size() && (admit(0) & admit(1) & admit(2)) == 0) ++i;
        return i;
    }

    static char32_t lowered(char32_t c) noexcept { return c >= 'A' && c <= 'Z' ? c + 32 : c; }

    /// The name's first `sure` bytes become a pattern. A user's `myKey` may be logged as `my_key`.
    void add(Text name, Kind kind, std::size_t sure = 2, Text flag = {}) {
        Key key{{}, kind, flag};
        std::string word;
        for (std::size_t i = 0; i < name.size(); i = symbol_at(name, i).end) {
            if (!is_wordlike(symbol_at(name, i))) continue;
            if (word.empty()) word = name.substr(i, sure);
            key.letters += lowered(symbol_at(name, i).point);
        }
        if (word.empty()) return;
        for (char& c : word) c = to_lower(c);
        const bool has_second = is_alnum(at(word, 1)) || (at(word, 1) & 0x80) != 0;
        expect({take(word, 1), has_second ? word.substr(1, 1) + "_-. %\\" : "", drop(word, 2)});
        keys_[key.letters[0] % keys_.size()].push_back(key);
    }

    [[STORMFOLD_NOINLINE, STORMFOLD_FLATTEN]] Extent next(Text text, Scan& scan) const noexcept {
        const std::size_t limit = (std::min)(scan.end, text.size());
        for (std::size_t i = 0;
             (i = next_match(take(text, (std::min)(limit, scan.later.begin) + 2), scan.at)) < limit;) {
            while (i > scan.at && text[i - 1] == '\\' && !is_alnum(text[i])) --i;  // To the start of `\\u0040`.
            const Symbol symbol =
                is_alnum(text[i]) ? Symbol{static_cast<char32_t>(text[i]), i + 1} : symbol_at(text, i);
            scan.at = symbol.end;
            Extent found{};
            if (is_digit(text[i]) || text[i] == '+' || text[i] == '(') {
                if (i >= scan.numbers_from && i >= scan.wanted.end) found = {i, long_number_end(text, i)};
                if (i >= scan.numbers_from) scan.numbers_from = skip<is_digit>(text, i);
            } else if (symbol.is_wide && symbol.is("0123456789") && i >= scan.wanted.end) {
                const std::size_t end = skip_symbols(text, i, "0123456789-");
                if (end - i >= 10 * (symbol.end - i)) found = {i, end};
            } else if (symbol.is("/") && symbol_at(text, symbol.end).is("/")) {
                if (at(text, i - 1) == ':' || symbol_before(text, i).is(":"))
                    scan.authority = symbol_at(text, symbol.end).end;
            } else if (symbol.is("@") && starts_any(drop(text, i), "@tcp(|@unix(")) {
                // Go's `user:password@tcp(db)`.
                const Text login = take_last(drop(take(text, i), scan.found_end), 1024);
                found = {i - after(drop(login, login.find_last_of(" \t\n\"") + 1), ":").size(), i};
            } else if (const std::size_t driver = spelling_end(text, i, U"oracle:"); driver != 0) {
                const std::size_t end = skip<is_alnum>(text, driver);  // `jdbc:oracle:thin:scott/tiger@db`
                if (at(text, end) == ':' && at(text, end + 1) != '@') scan.authority = end + 1;
            } else if (symbol.is("@") && i >= scan.wanted.end) {
                if (const std::size_t end = domain_end(text, symbol.end); end != 0)
                    found = mail(text, {scan.found_end, i}, end);
            }
            for (const Key& key : keys_[lowered(symbol.point) % keys_.size()]) {
                const std::size_t end = found.empty() ? spelling_end(text, i, key.letters) : 0;
                if (end != 0 && key.kind == Kind::wanted) note_wanted(text, {i, end}, scan);
                if (end != 0 && key.kind != Kind::wanted) found = value_of_name(text, {i, end}, key, scan);
            }
            if (found.empty() && i >= scan.later.begin) found = std::exchange(scan.later, {npos, 0});
            if (found.empty() && i >= scan.words_from && i >= scan.wanted.end)
                found = random_word(text, i, scan.words_from);
            // Most URLs have no `@`, so one is read only now. Its credentials come before anything found inside them.
            if (scan.authority != 0 && (symbol.is("@") || !found.empty())) {
                const Extent credentials = credentials_at(text, std::exchange(scan.authority, 0));
                const bool runs_on = found.end > credentials.end + 256;  // It must not be read again.
                if (!credentials.empty()) found = {credentials.begin, runs_on ? found.end : credentials.end};
            }
            // A value that waits may itself be taken for a key: `mysql -psecret1 shop_db1`.
            if (!found.empty()) found.begin = (std::min)(found.begin, scan.later.begin);
            found.begin = (std::max)(found.begin, scan.found_end);
            if (found.empty()) continue;
            // A value may only lead up to the secret: `bad token: password: x`. A placeholder leads up to nothing.
            const std::size_t read_again = text[found.end - 1] == '>' ? 0 : (std::min)(found.end, std::size_t{256});
            scan.at = (std::max)(scan.at, found.end - read_again);
            scan.found_end = found.end;
            return found;
        }
        return {};
    }

    /// The word around `i`, from its last `_`, if that is 32 or more letters and digits with a fifth in each case. A
    /// mangled name such as `_ZN2DB…` is none. Moves `words_from` to its end.
    static Extent random_word(Text text, std::size_t i, std::size_t& words_from) noexcept {
        while (i > words_from && is_word(text[i - 1])) --i;
        words_from = skip<is_word>(text, i);
        if (words_from - i < 32) return {};
        if (i > 0) i = symbol_at(text, i - 1).end;  // Past an escape, such as `\n` or `%3D`.
        const Text word = after_last(drop(take(text, words_from), i), "_");
        const bool is_random = word.size() >= 32 && text[i] != '_' && has_any<is_digit>(word) && has_random_case(word);
        return {words_from - word.size(), is_random ? words_from : 0};
    }

    /// The token that starts at `i` with an issuer's prefix, unless it is a name such as `sk_buff_fragment_list_alloc`.
    static Extent issued_token(Text text, std::size_t i, Text prefix) noexcept {
        const Text head = drop(take(text, skip<is_name_byte>(take(text, i + 256), i)), i);
        const bool is_token = head.size() >= 20 && head.starts_with(prefix) && !symbol_before(text, i).is_alnum() &&
                              (has_any<is_digit>(head) || has_any<is_upper>(head));
        return {i, is_token ? skip<is_name_byte>(text, i) : 0};
    }

    /// Where `letters` end if they stand at `i`, or else 0. Case and `_-.` or spaces do not matter: `Api-Key`.
    static std::size_t spelling_end(Text text, std::size_t i, std::u32string_view letters) noexcept {
        for (const char32_t letter : letters) {
            const char c = at(text, i);
            const Symbol next =
                is_alnum(c) ? Symbol{static_cast<char32_t>(c), i + 1} : symbol_at(text, skip_symbols(text, i, "_-. "));
            if (lowered(next.point) != letter) return 0;
            i = next.end;
        }
        return i;
    }

    /// Who wants `token` does not get `access_token`.
    [[STORMFOLD_NOINLINE]] static void note_wanted(Text text, Extent name, Scan& scan) noexcept {
        const Symbol before = symbol_before(text, take(text, name.begin).find_last_not_of("_-") + 1);
        const Symbol after = symbol_at(text, name.end);
        if (name.begin < scan.found_end || is_wordlike(before) || after.is_alnum()) return;
        scan.wanted.begin = name.end;
        if (name.end < scan.wanted.end) return;
        const Extent value = value_of_key(text, name, InDoubt::take_less);
        scan.wanted.end = (value.end != 0 ? value : value_at(text, after.end, InDoubt::take_less)).end;
    }

    /// The secret of the field whose name has `key` at `name`.
    [[STORMFOLD_NOINLINE]] static Extent value_of_name(Text text, Extent name, const Key& key, Scan& scan) noexcept {
        // `bypass` and `spin` are no keys, and `csrftoken` is one.
        if (key.letters.size() <= 4 && !starts_word(text, name.begin)) return {};
        if (key.kind == Kind::in_query && (at(text, name.end) != '=' || separator_of(text, name) != '&')) return {};
        const std::size_t key_end = name.end;
        const auto defer = [&](Extent value) {
            if (!value.empty())
                scan.later = {(std::min)(scan.later.begin, value.begin), (std::max)(scan.later.end, value.end)};
            return Extent{};
        };
        if (key.kind == Kind::issuer)
            return name.begin < scan.wanted.end ? Extent{} : issued_token(text, name.begin, key.flag);
        if (key.kind == Kind::command) {
            const bool is_whole = symbol_at(text, skip<is_letter>(take(text, key_end + 16), key_end)).is(" \"'");
            const Extent value = is_whole ? argument_of(text, key_end, key.flag) : Extent{};
            return value.empty() ? value : defer(widened(text, value, 0, false));
        }
        if (key.kind == Kind::stem) {
            Symbol next = symbol_at(text, name.end);
            for (int most = 128; most > 0 && (is_wordlike(next) || next.is("_-")); --most) {
                if (is_wordlike(next)) name.end = next.end;
                next = symbol_at(text, next.end);
            }
            // `InvalidPasswordException` is no key, and `secret_cookie` is read as a header.
            for (const std::u32string_view ending : {U"error", U"exception", U"cookie"}) {
                if (spelling_end(text, name.end - ending.size(), ending) == name.end) return {};
            }
        }
        const bool may_have_spaces = key.kind == Kind::password || key.kind == Kind::stem;
        // `session_id` and `token2` are keys, and `session_timeout` is none.
        for (const std::u32string_view tail : {U"", U"id", U"key", U"value", U"header", U"hash", U"1", U"2"}) {
            const Extent whole{name.begin, spelling_end(text, name.end, tail)};
            if (whole.empty() || whole.end == scan.wanted.begin) continue;
            if (symbol_at(text, whole.end).is_alnum() && !symbol_before(text, whole.end).is_wide) continue;
            Extent value = value_of_key(text, whole, InDoubt::take_more);
            if (value.end == 0) value = unsigned_value(text, whole);
            if (value.end != 0) value = widened(text, value, separator_of(text, whole), key.kind == Kind::header);
            if (!value.empty()) return may_have_spaces ? with_further_words(text, value) : value;
        }
        defer(inserted_rows(text, key_end));
        const Symbol after = symbol_at(text, key_end);
        const bool is_password =
            key.kind == Kind::password || (key.kind == Kind::stem && (after.is(" (") || after.is_wide));
        // Most clauses have no secret, and the end of a value may be far off.
        const Extent later = value_after_clause(take(text, key_end + 320), key_end);
        const Text word = leading_word(drop(take(text, later.end), later.begin));
        const bool is_random = word.size() >= 12 && (has_any<is_digit>(word) || has_random_case(word)) &&
                               !ends_any(word, "Exception|Error");
        const bool is_secret = is_random || is_password || (key.letters[0] > 0x7f && !looks_like_reason(text, later));
        if (later.empty() || !is_secret || name.end == scan.wanted.begin) return {};
        const Extent value = widened(text, value_after_clause(text, key_end), 0, false);
        return defer(may_have_spaces ? with_further_words(text, value) : value);
    }

    /// Whether a word starts at `i`, as one does in `user_pin`, `userPIN` and `DBPin`.
    static bool starts_word(Text text, std::size_t i) noexcept {
        const auto is_small = [](Symbol one) { return one.point >= 'a' && one.point <= 'z'; };
        const Symbol first = symbol_at(text, i);
        const Symbol before = symbol_before(text, i);
        return !before.is_alnum() || !first.is_alnum() ||
               (lowered(first.point) != first.point && (is_small(before) || is_small(symbol_at(text, first.end))));
    }

    /// The mail address that ends at `end`. Its local part is the last part of `room`.
    static Extent mail(Text text, Extent room, std::size_t end) noexcept {
        std::size_t begin = room.end;
        const bool is_wide = symbol_before(text, begin).is_wide;
        for (Symbol one = symbol_before(text, begin); begin > room.begin; one = symbol_before(text, begin)) {
            const bool is_joint = one.is("._+-") || (one.is("'") && symbol_before(text, one.end).is_alnum());
            if (one.is_wide != is_wide || (!is_wordlike(one) && !is_joint)) break;
            begin = (std::max)(one.end, room.begin);
        }
        return {begin, begin < room.end ? end : 0};
    }

    /// `user:password` of a URL whose authority starts at `begin`, or Oracle's `user/password`. A password may hold a
    /// `/`, a `"` or an `@`.
    static Extent credentials_at(Text text, std::size_t begin) noexcept {
        const bool is_encoded = text[begin - 3] == '%';  // In `%3A%2F%2F`, so that `%2F` is no data.
        Extent found{begin, begin};
        const bool is_oracles = text[begin - 1] == ':';
        bool has_password = is_oracles;
        for (std::size_t i = begin;;) {
            const Symbol next = symbol_at(text, i);
            if (next.point == 0 || (next.is(" \t\r\n\"/?#") && (next.level < Symbol::percent_level || is_encoded) &&
                                    (!next.is("\"/?#") || !has_password || !found.empty())))
                return found;
            if (next.is(":") && symbol_at(text, next.end).is("/") && has_password) return found;
            if (next.is(":") && !has_password) {
                const std::size_t port_end = skip<is_digit>(text, next.end);
                has_password =
                    port_end == next.end || port_end > next.end + 5 || !symbol_at(text, port_end).is("\"/?#");
            }
            if (next.is("@")) found.end = i;
            const bool opens_quote = is_oracles && next.is("\"") && symbol_before(text, i).is("/");
            i = opens_quote ? symbol_at(text, closing_quote(text, next, InDoubt::take_less)).end : next.end;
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

    std::array<std::vector<Key>, 128> keys_;  ///< By their first letter.
    /// For each of three positions and each byte, the patterns that admit it there.
    std::array<std::array<std::uint64_t, 256>, 3> patterns_{};
    std::size_t pattern_count_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
