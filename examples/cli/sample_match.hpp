#pragma once

// Whether a summary's sample describes a row's headline.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "folder.hpp"
#include "group_row.hpp"
#include "settings.hpp"

namespace cli {

/// What stands in a headline before the words that a sample describes; nothing if it does not end with such words.
/// A `wildcard` in the sample stands for one word or a part of one, so `failed: <*>` is not `failed: disk is full`.
inline std::optional<std::string_view> before_sample(std::string_view headline, std::string_view sample) {
    const auto take_last_word = [](std::string_view& text) {
        const std::string_view word = text.substr(text.rfind(' ') + 1);
        text.remove_suffix(std::min(word.size() + 1, text.size()));
        return word;
    };
    std::string_view rest = headline;
    if (sample.empty()) return std::nullopt;
    while (!sample.empty()) {
        std::string_view pattern = take_last_word(sample);
        std::string_view word = take_last_word(rest);
        std::size_t at = pattern.find(wildcard);
        if (at == std::string_view::npos ? word != pattern : word.empty() || !word.starts_with(pattern.substr(0, at)))
            return std::nullopt;
        for (std::size_t found = 0; at != std::string_view::npos;) {
            word.remove_prefix(found + at);
            pattern.remove_prefix(at + wildcard.size());
            at = pattern.find(wildcard);
            found = word.find(pattern.substr(0, at));
            if (at == std::string_view::npos ? !word.ends_with(pattern) : found == std::string_view::npos)
                return std::nullopt;
        }
    }
    return headline.substr(0, rest.empty() ? 0 : rest.size() + 1);
}

/// Asks the library whether a storm with some template would take in a record. One of `user=<*> failed` takes in
/// `user=ann failed`, but not `user=denied failed`, whose word names a fault.
class StormProbe {
public:
    explicit StormProbe(Settings settings) : settings_(std::move(settings)) { settings_.embedder = EmbedderKind::none; }

    /// `words` are the sample with something for each wildcard, as those that `before_sample` has matched are.
    bool takes_in(std::string_view sample, std::string_view words) {
        constexpr std::size_t most_answers = 4096;
        if (words.find(wildcard) != std::string_view::npos || words == sample) return true;
        if (answers_.size() == most_answers) answers_.clear();
        const std::hash<std::string_view> hash;
        const auto [answer, is_new] = answers_.try_emplace({hash(sample), hash(words)});
        if (is_new) answer->second = ask(sample, words);
        return answer->second;
    }

private:
    bool ask(std::string_view sample, std::string_view words) {
        constexpr std::size_t most_records = 256;
        if (!folder_) folder_ = make_folder(settings_);
        (*folder_).reset();
        const std::string pattern = with_keys(sample, words);
        for (std::size_t number = 0; number < most_records; ++number) {
            const stormfold::Decision decision = check(filled(pattern, number));
            if (!decision.should_log()) return check(words).group == decision.group;
        }
        return false;
    }

    /// A wildcard may stand for all of `user=ann`. This puts the key back, since a storm of bare names is another one.
    static std::string with_keys(std::string_view sample, std::string_view words) {
        const auto take_word = [](std::string_view& text) {
            const std::string_view word = text.substr(0, text.find(' '));
            text.remove_prefix(std::min(word.size() + 1, text.size()));
            return word;
        };
        std::string pattern;
        while (!sample.empty()) {
            const std::string_view own = take_word(sample);
            const std::string_view word = take_word(words);
            if (own == wildcard) pattern += word.substr(0, word.find('=') + 1);
            pattern.append(own).append(sample.empty() ? "" : " ");
        }
        return pattern;
    }

    /// The sample with a name for each wildcard, and other names for each number: `kalemo`, or two Chinese characters
    /// where it touches such text.
    static std::string filled(std::string_view sample, std::size_t number) {
        constexpr std::string_view consonants = "klmnprst";
        constexpr std::string_view vowels = "aeiou";
        std::string name;
        for (std::size_t rest = number * 977; name.size() < 6; rest /= consonants.size() * vowels.size())
            name.append({consonants[rest % consonants.size()], vowels[rest / consonants.size() % vowels.size()]});
        const auto byte = [](std::size_t bits) { return static_cast<char>(0x80 + bits % 64); };
        const std::string wide_name{'\xe7', '\x8e', byte(number), '\xe7', '\x90', byte(number + number / 64)};
        std::string text(sample);
        const auto is_wide = [&](std::size_t at) { return at < text.size() && (text[at] & 0x80) != 0; };
        for (std::size_t at = 0; (at = text.find(wildcard, at)) != std::string::npos;)
            text.replace(at, wildcard.size(), is_wide(at - 1) || is_wide(at + wildcard.size()) ? wide_name : name);
        return text;
    }

    stormfold::Decision check(std::string_view text) {
        const stormfold::Decision decision = folder_->check(text, stormfold::Level::error, "");
        folder_->take_summaries();
        return decision;
    }

    Settings settings_;
    std::unique_ptr<Folder> folder_;                               // Made when it is first needed.
    std::map<std::pair<std::size_t, std::size_t>, bool> answers_;  // Each summary asks about the same rows again.
};

}  // namespace cli
