#pragma once

// The level of a JSON record. A name means the same everywhere. A number does not: 30 is info to pino and a warning to
// Python, and 0 is an emergency to syslog and info to Go's slog. So it counts only if the record shows whose it is.

#include <stormfold/detail/stream/level_names.hpp>
#include <stormfold/detail/text/json_members.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The level whose name starts the text: `error`, `DEBUG2`, `TRACE_L1` or `INFO+2`.
inline std::optional<Level> level_leading(Text text) noexcept { return level_named(take(text, skip<is_letter>(text))); }

/// The level of `number` on a scale, which gives the least number of each level from debug to fatal.
inline Level level_on_scale(unsigned number, const std::array<unsigned, 5>& scale) noexcept {
    return static_cast<Level>(
        std::count_if(scale.begin(), scale.end(), [&](unsigned least) { return number >= least; }));
}

/// Takes a record's members in turn, and says what level they add up to.
class JsonLevel {
public:
    /// Returns whether the level is now certain.
    bool take_member(const JsonMember& member) noexcept {
        if (member.depth > 1) return take_nested(member);
        const auto [key, value, outer_key, depth] = member;
        if (is_level_key(key)) {
            if (is_digit(last(value)) && !is_letter(value[0])) number_ = member;
            certain_ = level_leading(value);
        } else if (is_digit(at(value, 0)) && key == "levelno") {
            certain_ = level_on_scale(small_number(value), python);
        } else if (is_digit(at(value, 0)) && key == "PRIORITY") {  // the systemd journal
            certain_ = level_of_syslog(small_number(value));
        } else if (key == "s" && shows(mongodb_date)) {
            certain_ = level_lettered(at(value, 0));
        } else if (is_telemetry_number(key)) {
            certain_ = telemetry_level(value);
        } else {
            signs_ |= sign_of(key, value);
        }
        return certain_ || (!number_.value.empty() && shows(pid | hostname));
    }

    [[nodiscard]] std::optional<Level> level() const noexcept {
        if (certain_) return certain_;
        if (!number_.value.empty()) return numbered();
        if (highest_in_batch_) return highest_in_batch_;
        // Serilog's compact format leaves out the level of information.
        if (shows(serilog_time | serilog_message)) return Level::info;
        // Kubernetes gives a verbosity to information only, so a record without one is an error.
        if (shows(ts | msg | verbosity)) return Level::info;
        if (shows(ts | msg | err_or_caller)) return Level::error;
        return std::nullopt;
    }

private:
    /// Members that tell which logger wrote the record.
    enum Sign : unsigned {
        msg = 1U << 0U,
        message = 1U << 1U,
        pid = 1U << 2U,
        hostname = 1U << 3U,
        numeric_time = 1U << 4U,
        ts = 1U << 5U,
        verbosity = 1U << 6U,
        err_or_caller = 1U << 7U,
        serilog_time = 1U << 8U,
        serilog_message = 1U << 9U,
        mongodb_date = 1U << 10U,
        python_field = 1U << 11U,
        syslog_field = 1U << 12U,
        monolog_channel = 1U << 13U,
    };

    static constexpr std::array<unsigned, 5> pino{20, 30, 40, 50, 60};
    static constexpr std::array<unsigned, 5> python{10, 20, 30, 40, 50};
    static constexpr std::array<unsigned, 5> monolog{100, 200, 300, 400, 500};
    static constexpr std::array<unsigned, 5> google_cloud{100, 200, 400, 500, 600};
    static constexpr std::array<unsigned, 5> open_telemetry{5, 9, 13, 17, 21};

    static unsigned sign_of(Text key, Text value) noexcept {
        if (key == "msg") return msg;
        if (key == "message") return message;
        if (key == "pid") return pid;
        if (key == "hostname") return hostname;
        if (key == "time" && value.size() == 13 && leading_digits(value) == value) return numeric_time;
        if (key == "ts" && leading_digits(value).size() >= 10) return ts;
        if (key == "v" && is_digit(at(value, 0))) return verbosity;
        if (key == "err" || key == "caller") return err_or_caller;
        if (key == "@t") return serilog_time;
        if (key == "@mt" || key == "@m") return serilog_message;
        if (key == "asctime" || key == "funcName" || key == "lineno" || key == "exc_info") return python_field;
        if (key == "short_message" || key == "facility") return syslog_field;
        if (key == "channel") return monolog_channel;
        return 0;
    }

    [[nodiscard]] bool shows(unsigned signs) const noexcept { return (signs_ & signs) == signs; }

    static bool is_telemetry_number(Text key) noexcept {
        return key == "severityNumber" || key == "severity_number" || key == "SeverityNumber";
    }

    /// `17`, or `SEVERITY_NUMBER_ERROR`. 0 is unspecified.
    static std::optional<Level> telemetry_level(Text value) noexcept {
        if (eat(value, "SEVERITY_NUMBER_")) return level_leading(value);
        const unsigned number = small_number(value);
        return number == 0 || number > 24 ? std::nullopt : std::optional(level_on_scale(number, open_telemetry));
    }

    /// Most nested members describe something else. Those of ECS, MongoDB and OTLP do not.
    bool take_nested(const JsonMember& member) noexcept {
        if (member.outer_key == "log" && member.depth == 2 && member.key == "level")
            certain_ = level_leading(member.value);
        if (member.outer_key == "t" && member.key == "$date") signs_ |= mongodb_date;
        if (member.outer_key == "resourceLogs" || member.outer_key == "resource_logs") {
            std::optional<Level> level;
            if (is_telemetry_number(member.key)) level = telemetry_level(member.value);
            if (member.key == "severityText" || member.key == "severity_text") level = level_leading(member.value);
            if (level > highest_in_batch_) highest_in_batch_ = level;
        }
        return certain_.has_value();
    }

    [[nodiscard]] std::optional<Level> numbered() const noexcept {
        if (number_.value[0] == '-') return Level::debug;  // Every scale that goes below zero has its chatter there.
        const unsigned number = small_number(number_.value);
        if (number < 8 && shows(syslog_field)) return level_of_syslog(number);
        if (number >= 100 && number <= 800 && number_.key == "severity") return level_on_scale(number, google_cloud);
        if (number >= 100 && shows(monolog_channel)) return level_on_scale(number, monolog);
        if (number < 10 || number > 60) return std::nullopt;
        if (shows(python_field)) return level_on_scale(number, python);
        if (shows(pid | hostname) || shows(numeric_time | msg)) return level_on_scale(number, pino);
        // At the ends of their scales pino and Python agree that a record is chatter, or a failure.
        const bool is_at_an_end = number == 10 || number >= 50;
        return is_at_an_end && !shows(message) ? std::optional(level_on_scale(number, pino)) : std::nullopt;
    }

    std::optional<Level> certain_;
    std::optional<Level> highest_in_batch_;  // One line of OTLP holds many records.
    JsonMember number_;
    unsigned signs_ = 0;
};

inline std::optional<Level> json_level(Text text) noexcept {
    JsonLevel reader;
    for_each_json_member(text, [&](const JsonMember& member) { return reader.take_member(member); });
    return reader.level();
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
