#pragma once

#include <stormfold/sinks/gate.hpp>

#include <cstdio>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace shop {

using stormfold::Level;

/// The kind of logger that a company writes for itself. To fold storms it gained `gate_` and the call of `submit`.
class Logger {
public:
    Logger(std::string name, stormfold::Options options, stormfold::AdapterOptions adapter)
        : name_(std::move(name)),
          gate_([](const stormfold::SummaryLine& line) { write(line.level, line.logger, {}, line.text); },
                std::move(options), std::move(adapter)) {}

    /// Tags keep storms apart, so that one tenant's errors never hide another's.
    void log(Level level, std::string_view text, std::initializer_list<std::string_view> tags = {}) {
        gate_.submit({.text = text, .level = level, .tags = {tags.begin(), tags.end()}}, name_,
                     [&](std::string_view shown) { write(level, name_, tags, shown); });
    }

    [[nodiscard]] stormfold::Stats stats() const { return gate_.stats(); }

private:
    static void write(Level level, std::string_view logger, std::initializer_list<std::string_view> tags,
                      std::string_view text) {
        std::string line(to_string(level));
        line.append(" ").append(logger);
        for (const std::string_view tag : tags) line.append(" ").append(tag);
        line.append(" | ").append(text).append("\n");
        std::fwrite(line.data(), 1, line.size(), stdout);  // One call, so threads do not interleave.
        std::fflush(stdout);
    }

    std::string name_;
    stormfold::Gate<> gate_;
};

}  // namespace shop
