#pragma once

// How likely a word is to be data, from its spelling and its neighbours. That only sets how much evidence its field
// needs: any field becomes data with enough, and none without.

#include <stormfold/detail/fields/neighbours.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/mask/normalizer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// From the least likely to be data to the most.
enum class Likelihood : std::uint8_t {
    telling,  ///< It says what happened: `refused`, `ENOENT`, a kept code. This is a veto too.
    vetoed,   ///< It is, or stands as, a word of the statement or of the program: `read`, `NoSuchKey`, a key, a reason.
    word,     ///< It may be a name or may be part of the statement.
    likely,   ///< It stands where a name would, but so would one that tells faults apart: `for alice`.
    named,    ///< It is a value by its label or its quotes: `user=alice`, `item 'kettle'`, `node-7`.
    path,     ///< A path, a host or a file's name.
    id,       ///< A random id, the host in a syslog header, or the method of a request.
};

constexpr bool is_vetoed(Likelihood likelihood) noexcept { return likelihood <= Likelihood::vetoed; }

/// What the parts of a compound such as `NoSuchKey`, `web-7f9c` or `/var/spool` show.
struct Spelling {
    words::Roles any = 0;   ///< Of all its parts.
    words::Roles last = 0;  ///< Of the part that ends it.
    Text ending{};
    std::size_t parts = 0;
    std::size_t capitals = 0;
    std::size_t breaks = 0;    ///< Changes from a small letter to a capital, and between letters and digits.
    std::size_t in_words = 0;  ///< Letters in parts of three or more that are written as words are.

    explicit Spelling(Text text) noexcept {
        const bool is_path = has(text, "/");
        for (std::size_t begin = 0, end = 0; begin < text.size(); begin = (std::max)(end, begin + 1)) {
            const std::size_t upper = skip<is_upper>(text, begin) - begin;
            end = skip<is_lower>(text, begin + upper);
            if (end == begin) continue;
            const Text part = text.substr(begin, end - begin);
            const bool touches = is_alnum(at(text, begin - 1)) || is_alnum(at(text, end));
            ++parts;
            capitals += upper;
            breaks += (is_digit(at(text, begin - 1)) ? 1U : 0U) + (is_alnum(at(text, end)) ? 1U : 0U);
            in_words += part.size() >= 3 && (upper <= 1 || upper == part.size()) ? part.size() : 0;
            words::Roles roles = words::word_table.roles(part);
            // In a path only the last participle is an outcome, since many folders are `shared`. `tkefed98c` has none.
            const bool is_in_id = is_digit(at(text, end)) && is_letter(at(text, skip<is_digit>(text, end)));
            if (words::is_participle(part) && !is_in_id && (!is_path || end == text.size()))
                roles |= words::in_message::outcome;
            // Chance spells short words inside random ids, so those count only between separators.
            if (part.size() >= 5 || !touches) any |= roles;
            last = end == text.size() ? roles : 0;
            ending = end == text.size() ? part : Text{};
        }
    }

    /// Letters and digits, or capitals and small letters, that alternate more than any name's do.
    [[nodiscard]] bool is_random(Text text) const noexcept {
        const std::size_t size = text.size();
        if (capitals == 0) return breaks >= 4 && breaks * 4 >= size && !has(text, ".|/");
        return size >= 12 && breaks >= 3 && capitals * 5 >= size && in_words * 4 < size * 3;
    }
};

/// Whether a word is one that no prior tells from another, as most people's names are: `alice`, `Bob`, `anna80`.
inline bool is_plain_name(Text word) noexcept {
    const Text letters = without_last_number(word);
    return letters.size() > 2 && is_letter(word[0]) && skip<is_lower>(letters, 1) == letters.size() &&
           words::word_table.roles(letters) == 0 && !words::has_grammatical_suffix(letters);
}

class WordPrior : Neighbours {
public:
    [[STORMFOLD_NOINLINE]] static Likelihood of(const Tokens& record, std::size_t chunk) noexcept {
        constexpr std::size_t most_judged = 2048;  // Bounds the work that a long record makes.
        if (chunk >= most_judged) return word;
        WordPrior prior{record, chunk};
        if (!has(prior.text, "\\u")) return prior.judge();
        const auto characters = unescaped(prior.text);
        prior.text = characters.view();
        return prior.judge();
    }

private:
    using enum Likelihood;
    using Neighbours::Neighbours;

    static constexpr words::Roles labels = words::in_message::identity | words::in_message::names_code;

    [[nodiscard]] Likelihood judge() const noexcept {
        using namespace words::in_message;
        const std::span<const Token> tokens = record.tokens_of(chunk);
        if (std::any_of(tokens.begin(), tokens.end(),
                        [](const Token& token) { return token.kind == Token::Kind::code; }))
            return Likelihood::telling;
        if (words::wide_size(text) != 0) return judge_wide(text.size() / 3);
        if (next_gap == " " && at(next, 0) == '/' && !words::has_lower(text) &&
            (words::word_table.roles(text) & words::in_masking::method) != 0)
            return id;
        const Spelling spelling{text};
        const bool has_value = text.find_first_of("0123456789\x1a") != npos;
        if (spelling.is_random(text) && (text.size() >= 20 || !is_reason())) return has_value ? id : likely;
        const bool is_source =
            (spelling.last & code_file) != 0 && has(text, ".") && (!has(text, "/") || next_gap == ":");
        if ((spelling.any & outcome) != 0 && (!is_path() || (spelling.last & outcome) != 0)) return Likelihood::telling;
        if (((spelling.any | spelling.last) & outcome) != 0 || is_source) return vetoed;
        if (is_syslog_host()) return id;
        if (is_path()) return follows(reason) && !follows(fault) && (gap == " " || assigns(gap)) ? likely : path;
        if (assigns(next_gap) && !is_quoted()) return vetoed;
        if (is_host_or_file(spelling)) return path;
        if ((spelling.last & fault) != 0 || ends_any(text, "Error|Exception") ||
            (text.size() >= 5 && !has_value && words::is_error_constant(text)))
            return Likelihood::telling;
        if (quoted_words > 1 && (spelling.any & predicate) != 0) return vetoed;  // `"Not Found"`
        if (is_labelled()) return judge_marked();
        if (is_key()) return is_quoted() ? word : vetoed;
        if (is_reason() || (next_gap == " " && (roles_of(next) & fault) != 0 && !assigns(gap))) return vetoed;
        if ((spelling.any & words::in_message::telling) != 0 ||
            (spelling.parts == 1 && (spelling.any & any & ~endings) != 0 && !has_value))
            return vetoed;
        if (has_value) return judge_numbered(spelling);
        if (!words::has_lower(text)) return is_quoted() && !words::is_error_constant(text) ? likely : vetoed;
        if (words::has_grammatical_suffix(spelling.ending) &&
            (!is_quoted() || spelling.parts > 1 || text.ends_with("ing")))
            return vetoed;
        // `NoSuchKey` and `db.Pool` are names from the program.
        if (spelling.parts > 1 && spelling.capitals > 0 && !is_quoted() && !follows(lead_in | labels)) return vetoed;
        return judge_name();
    }

    /// Chinese is the statement itself, unless it is as short as a name.
    [[nodiscard]] Likelihood judge_wide(std::size_t characters) const noexcept {
        if (words::has_chinese_outcome(text)) return Likelihood::telling;
        if (characters > 8 || (follows(words::in_message::reason) && is_tied())) return vetoed;
        if (is_labelled()) return named;
        return is_quoted() || characters <= 3 ? likely : vetoed;
    }

    /// `node-7` is one of many things of a kind, and `B2-R14-S3` little more than a number. `AUTH-17` may be a code.
    [[nodiscard]] Likelihood judge_numbered(const Spelling& spelling) const noexcept {
        if (spelling.breaks >= 2 && spelling.in_words == 0) return id;
        if (is_quoted() || is_assigned()) return judge_marked();
        const bool is_instance = words::has_lower(text) && (spelling.breaks > 1 || has(text, "-"));
        if (has(text, ".")) return word;
        return is_instance || follows_owner() ? named : likely;
    }

    /// For a word that looks like a name: is it where a name would stand?
    [[nodiscard]] Likelihood judge_name() const noexcept {
        using namespace words::in_message;
        if (is_quoted() || is_assigned()) return judge_marked();
        const bool ends_phrase = next_gap != " " || (roles_of(next) & lead_in) != 0 || is_digit(at(next, 0));
        // `is draining`, `can't mount`, `failed to open the file`
        if (follows(outcome | predicate) && is_tied()) return vetoed;
        if (previous == "to" && (roles_of(earlier) & words::in_message::telling) != 0 && !ends_phrase) return vetoed;
        if (ends_phrase && follows_owner()) return named;
        // After a colon stands a reason, or the first word of the message.
        if (gap.ends_with(": ") && !announces_name() && (next_gap != " " || is_upper(text[0]))) return vetoed;
        return has(text, "_") || (is_tied() && follows(ends_phrase ? lead_in | labels : owner)) ? likely : word;
    }

    /// For a value that is quoted or assigned: is it data, or might it be a name from the program?
    [[nodiscard]] Likelihood judge_marked() const noexcept {
        using namespace words::in_message;
        // A field that a parser does not know was named by its input.
        if (previous == "field" && ends_any(earlier, "nknown|nrecognized")) return named;
        const bool is_described = (roles_of(next) & (predicate | names_code)) != 0 && next_gap.size() <= 2;
        const bool follows_reason =
            (roles_of(earlier) & reason) != 0 && (earlier_gap == " " || earlier_gap == "` ");  // `error text "…"`
        const bool is_doubtful =
            follows(names_code) || (gap.starts_with(": ") && quoted_words > 1 && follows(owner) && !announces_name()) ||
            follows_non_ascii() ||
            (is_quoted() && !follows(identity) && (is_described || follows_reason || quoted_words > 1));
        return is_doubtful ? likely : named;
    }

    [[nodiscard]] bool follows_non_ascii() const noexcept {
        return static_cast<unsigned char>(at(previous, 0)) >= 0x80 || previous.starts_with("\\u");
    }

    /// `a=b`, and the last part of `key=cart:alice`.
    [[nodiscard]] bool is_assigned() const noexcept { return assigns(gap) || (gap == ":" && assigns(earlier_gap)); }

    /// Whether the gap ties it to the word before: `a b`, `a: b`, `a=b` or `a "b"`.
    [[nodiscard]] bool is_tied() const noexcept {
        return gap.size() <= 8 &&
               (gap == " " || assigns(gap) || starts_any(gap, ":| :") || (is_quoted() && gap[0] == ' '));
    }

    /// Whether it is the value of a field that names a thing: `user=alice`, `file "README"`.
    [[nodiscard]] bool is_labelled() const noexcept {
        return follows(words::in_message::identity) && !follows(words::in_message::reason) &&
               (assigns(gap) || (is_quoted() && is_tied() && !is_key()));
    }

    /// `"retries": 3`, `retries: 3`, `retry(`
    [[nodiscard]] bool is_key() const noexcept {
        if (assigns(next_gap)) return !is_quoted() || !gap.starts_with(' ');
        if (at(next_gap, 0) == '(') return true;
        if (at(next_gap, 0) != ':' || (gap == " " && follows(words::in_message::lead_in | labels))) return false;
        return is_digit(at(next, 0)) || at(next, 0) == value_mark || next_gap.size() == 1 ||
               words::is_quote(next_gap.back());
    }

    /// `status=x`, `is 'x'`, `failed (x)`, `failed with x`, `due to x`, and the value of a key that we cannot read.
    [[nodiscard]] bool is_reason() const noexcept {
        using namespace words::in_message;
        if (follows_non_ascii()) return has(gap, "=");
        if (follows(reason)) return is_tied() || gap.ends_with("[\"");
        if (follows(outcome)) return gap != " " || next_gap != " ";
        if (follows(predicate)) return is_tied() && !follows(lead_in);
        if (!follows(lead_in) || !is_tied()) return false;
        return previous == "with" ? (roles_of(earlier) & outcome) != 0 : earlier == "due" || earlier == "because";
    }

    /// `for user alice` or `unknown user: alice`, but not `cannot add user: taken`.
    [[nodiscard]] bool follows_owner() const noexcept {
        using namespace words::in_message;
        if (at(gap, 0) != ':') return follows(owner) && gap == " " && (roles_of(earlier) & lead_in) != 0;
        return (follows(owner) && announces_name()) || (previous == "found" && (roles_of(earlier) & predicate) != 0);
    }

    /// `unknown table:` or `, table:` but not `cannot lock table:`.
    [[nodiscard]] bool announces_name() const noexcept {
        using namespace words::in_message;
        return follows(lead_in) || (follows(labels) && (earlier_gap != " " || (roles_of(earlier) & lead_in) != 0));
    }

    /// The word between the time and `sshd[412]:` or `kernel:`.
    [[nodiscard]] bool is_syslog_host() const noexcept {
        const bool follows_time = gap == " " && is_digit(last(previous)) && has(previous, ":");
        return !chunk.in_message && follows_time && next_gap == " " &&
               (next == "kernel" || is_one_of(at(record.text, chunk.end + 1 + next.size()), "[("));
    }

    [[nodiscard]] bool is_path() const noexcept {
        const std::size_t slash = text.find_first_of("/\\");
        return slash != npos && (slash == 0 || text[0] == '~' || text.find_first_of("/\\.", slash + 1) != npos ||
                                 text.find('.') < slash);
    }

    /// `report.csv`, `ann@example.it`, `api.example.com` and `db.prod:5432`, but not the package `com.example.io`.
    [[nodiscard]] bool is_host_or_file(const Spelling& spelling) const noexcept {
        if (!has(text, ".") || starts_any(text, "com.|org.|net.|io.|java")) return false;
        const bool has_port = next_gap == ":" && (is_digit(at(next, 0)) || at(next, 0) == value_mark);
        if (has(text, "@") || (has_port && spelling.capitals == 0 && follows(words::in_message::lead_in | labels)))
            return true;
        if (!is_lower(at(spelling.ending, 0)) || at(text, text.size() - spelling.ending.size() - 1) != '.')
            return false;
        // Two letters are a country's, unless they end a setting's name.
        return (spelling.last & words::in_message::ending) != 0 ||
               (spelling.ending.size() == 2 && spelling.last == 0 && spelling.parts > 2);
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
