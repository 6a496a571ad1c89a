#pragma once

// Folds the storms of a Quill sink. Copy this file into your project; docs/loggers.md shows its use.

#include <stormfold/sinks/gate.hpp>

#include <quill/Backend.h>
#include <quill/sinks/Sink.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// Wraps a text sink or a JSON one. Quill's sinks belong to its backend thread, so this one polls when that is idle.
/// A sink gets formatted lines, so a summary has only the prefix that `write_summary` gives it.
template <class Base>
class Folding : public Base {
public:
    using Base::Base;
    using Arguments = std::vector<std::pair<std::string, std::string>>;

    void write_log(const quill::MacroMetadata* where, std::uint64_t time, std::string_view thread,
                   std::string_view thread_name, const std::string& process, std::string_view logger,
                   quill::LogLevel level, std::string_view level_name, std::string_view level_code,
                   const Arguments* arguments, std::string_view message, std::string_view statement) override {
        const auto ours = level == quill::LogLevel::Critical  ? stormfold::Level::fatal
                          : level == quill::LogLevel::Error   ? stormfold::Level::error
                          : level == quill::LogLevel::Warning ? stormfold::Level::warn
                                                              : stormfold::Level::info;
        const bool later_line = std::exchange(last_, {where, time}) == std::pair(where, time);
        gate_.submit({.text = message, .level = ours, .bypass = later_line}, logger,
                     {where->full_path(), std::atoi(where->line())}, [&](std::string_view) {
                         Base::write_log(where, time, thread, thread_name, process, logger, level, level_name,
                                         level_code, arguments, message, statement);
                     });
    }

    void run_periodic_tasks() noexcept override {
        gate_.poll();
        Base::run_periodic_tasks();
    }

private:
    void write_summary(const stormfold::SummaryLine& line) {
        const bool warning = line.level == stormfold::Level::warn;
        const auto level = warning ? quill::LogLevel::Warning : quill::LogLevel::Error;
        const std::string name = warning ? "WARNING" : "ERROR";
        const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch());
        // A JSON sink writes the format and the named arguments in place of the message.
        const quill::MacroMetadata where{"stormfold:0", "", "{summary}", nullptr, level, quill::MacroMetadata::Log};
        Arguments arguments{{"summary", ""}};
        for (const char c : line.text) {
            if (quill::VersionMajor < 12 && (c == '"' || c == '\\')) arguments[0].second += '\\';  // 12 escapes itself.
            arguments[0].second += c;
        }
        Base::write_log(&where, static_cast<std::uint64_t>(now.count()), "", "", "", line.logger, level, name, "",
                        &arguments, line.text, (name + ' ').append(line.text).append("\n"));
        Base::flush_sink();
    }

    std::pair<const quill::MacroMetadata*, std::uint64_t> last_{};
    stormfold::Gate<> gate_{[this](const auto& line) { write_summary(line); }, {}, {.poll_period = {}}};
};
