#pragma once

// Folds the storms of Abseil's log. Copy this file into your project; docs/loggers.md shows its use.

#include <stormfold/sinks/gate.hpp>

#include <absl/log/log_entry.h>
#include <absl/log/log_sink.h>
#include <absl/log/log_sink_registry.h>

#include <cstdio>
#include <string>
#include <string_view>

/// Abseil lets no sink veto a record, so this one replaces its console output. A fatal record comes twice, the second
/// time with its stack.
class Folding : public absl::LogSink {
public:
    Folding() { absl::AddLogSink(this); }
    ~Folding() override { absl::RemoveLogSink(this); }

    void Send(const absl::LogEntry& entry) override {
        if (!entry.stacktrace().empty()) return write(entry.stacktrace());
        const auto level = static_cast<stormfold::Level>(static_cast<int>(entry.log_severity()) + 2);  // Info is 0.
        gate_.submit({.text = entry.text_message(), .level = level}, entry.source_basename(),
                     [&](std::string_view) { write(entry.text_message_with_prefix_and_newline()); });
    }

private:
    static void write(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

    stormfold::Gate<> gate_{[](const stormfold::SummaryLine& line) {
        write(std::string(to_string(line.level)).append(" ").append(line.text).append("\n"));
    }};
};
