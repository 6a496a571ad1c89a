#pragma once

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstddef>
#include <istream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// The syntax of `--config`, for CLI11, which finds the file and applies what it says.
///
/// CLI11's own syntax loses settings without a word: it splits `keep = disk is full` into three values, cuts
/// `"job #4"` at the `#`, and drops a `secret-key` if another line, or the command line, has given one.
class ConfigFile final : public CLI::ConfigINI {
public:
    explicit ConfigFile(CLI::App& app) : app_(app) {}

    std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
        const std::string text(std::istreambuf_iterator<char>(input), {});
        if (text.find('\0') != std::string::npos) throw CLI::ConfigError("--config: the file is not text in UTF-8");
        std::string_view rest = text;
        if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);

        std::vector<CLI::ConfigItem> scalars;
        try {
            for (skip_comments(rest); !rest.empty(); skip_comments(rest)) read_setting(rest, scalars);
        } catch (const std::invalid_argument& error) {
            const std::string_view read(text.data(), text.size() - rest.size());
            throw CLI::ConfigError("--config: line " + std::to_string(1 + std::ranges::count(read, '\n')) + ": " +
                                   error.what());
        }
        return scalars;
    }

private:
    static void skip(std::string_view& rest, std::string_view characters = " \t") {
        rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
    }

    static std::string_view take_until(std::string_view& rest, std::string_view characters) {
        const std::string_view taken = rest.substr(0, rest.find_first_of(characters));
        rest.remove_prefix(taken.size());
        return taken;
    }

    /// Takes `character` and the spaces around it, if it comes next.
    static bool take(std::string_view& rest, char character) {
        skip(rest);
        if (!rest.starts_with(character)) return false;
        rest.remove_prefix(1);
        skip(rest);
        return true;
    }

    static void skip_comments(std::string_view& rest) {
        for (skip(rest, " \t\r\n"); take(rest, '#') || take(rest, ';'); skip(rest, " \t\r\n")) take_until(rest, "\r\n");
    }

    /// Text in quotes as it stands, or else up to a comment or one of `ends`.
    static std::string take_value(std::string_view& rest, std::string_view ends) {
        if (rest.starts_with('"') || rest.starts_with('\'')) {
            const char quote = rest.front();
            rest.remove_prefix(1);
            const std::string_view value = take_until(rest, std::string{quote, '\n'});
            if (!take(rest, quote)) throw std::invalid_argument("a quote is not closed");
            return std::string(value);
        }
        std::string_view value = rest.substr(0, rest.find_first_of(ends));
        value = value.substr(0, std::min(value.find(" #"), value.find("\t#")));
        rest.remove_prefix(value.size());
        return CLI::detail::trim_copy(std::string(value));
    }

    /// `a`, `a, b` or `[a, b]`. Only the last may take several lines.
    static std::vector<std::string> take_list(std::string_view& rest) {
        std::vector<std::string> values;
        if (!take(rest, '[')) {
            do values.push_back(take_value(rest, ",\r\n"));
            while (take(rest, ','));
            return values;
        }
        for (skip_comments(rest); !take(rest, ']'); skip_comments(rest)) {
            values.push_back(take_value(rest, ",]\r\n"));
            skip_comments(rest);
            if (!take(rest, ',') && !rest.starts_with(']')) throw std::invalid_argument("a list lacks a , or its ]");
        }
        return values;
    }

    void read_setting(std::string_view& rest, std::vector<CLI::ConfigItem>& scalars) const {
        const std::string name(take_until(rest, " \t\r\n="));
        CLI::Option* const option = app_.get_option_no_throw("--" + name);
        if (option == nullptr) throw std::invalid_argument("there is no option '" + name + "'");
        if (!option->get_configurable()) throw std::invalid_argument("'" + name + "' belongs on the command line");
        const bool has_value = take(rest, '=');
        if (!has_value && option->get_expected_min() > 0) throw std::invalid_argument("write " + name + " = VALUE");

        if (option->get_expected_max() > 1) {
            for (const std::string& value : take_list(rest)) option->add_result(value);
        } else if (std::ranges::count(scalars, name, &CLI::ConfigItem::name) != 0) {
            throw std::invalid_argument("'" + name + "' is set twice");
        } else {
            scalars.emplace_back().name = name;
            scalars.back().inputs = {has_value ? take_value(rest, "\r\n") : "true"};
        }
        skip(rest);
        if (!rest.empty() && rest.find_first_of("#\r\n") != 0)
            throw std::invalid_argument("more follows the value of '" + name + "'; put the whole value in quotes");
    }

    CLI::App& app_;
};

}  // namespace cli
