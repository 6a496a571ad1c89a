#pragma once

#include <regex.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cli {

/// `--record-start`: a POSIX extended regular expression, matched at the start of a line.
class StartRule {
public:
    /// Throws `std::invalid_argument` saying what is wrong with `pattern`.
    explicit StartRule(const std::string& pattern) {
        if (pattern.empty()) throw std::invalid_argument("the expression is empty");
        // POSIX would read it as the letter d, and the whole input would be one record.
        if (pattern.find("\\d") != std::string::npos) throw std::invalid_argument("write [0-9] in place of \\d");
        auto compiled = std::make_unique<regex_t>();
        const std::string anchored = "^(" + pattern + ")";
        if (const int error = regcomp(compiled.get(), anchored.c_str(), REG_EXTENDED | REG_NOSUB); error != 0) {
            std::array<char, 128> reason{};
            regerror(error, compiled.get(), reason.data(), reason.size());
            throw std::invalid_argument(reason.data());
        }
        regex_.reset(compiled.release(), [](regex_t* regex) {
            regfree(regex);
            delete regex;
        });
    }

    /// Looks at the first 255 bytes only, which bounds the cost of any expression.
    bool operator()(std::string_view line) const {
        std::array<char, 256> start{};
        line.copy(start.data(), start.size() - 1);
        return regexec(regex_.get(), start.data(), 0, nullptr, 0) == 0;
    }

private:
    std::shared_ptr<regex_t> regex_;
};

}  // namespace cli
