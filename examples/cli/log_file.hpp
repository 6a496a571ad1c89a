#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "input.hpp"
#include "settings.hpp"

namespace cli {

/// The text of one input. It unpacks gzip, and refuses what is not a log with a message that names the cause.
/// For the plain filter it does neither: it gives the message, and the bytes as they are.
class LogFile {
public:
    /// `path` and `descriptor` are as for `Input`. Throws `InputError`.
    LogFile(const std::string& path, const Settings& settings, int descriptor = -1);
    LogFile(const LogFile&) = delete;
    LogFile& operator=(const LogFile&) = delete;
    ~LogFile();

    /// As `Input::read`, but the result may also be empty while a saved file has more to come.
    std::optional<std::string_view> read(std::span<char> buffer, Input::Clock::time_point deadline = {});

    [[nodiscard]] const Input& input() const { return input_; }
    /// Why it is not a log, and what to do; empty if it is one. It is fixed once `read` has given any bytes.
    [[nodiscard]] const std::string& cause() const { return cause_; }

private:
    class Gunzip;

    std::optional<std::string_view> read_start(std::span<char> buffer, Input::Clock::time_point deadline);
    std::optional<std::string_view> read_text(std::span<char> buffer, Input::Clock::time_point deadline);

    const Settings& settings_;
    Input input_;
    std::unique_ptr<Gunzip> gunzip_;
    std::string start_;  // The first bytes, until they are enough to judge the file by.
    bool is_judged_ = false;
    bool has_ended_ = false;
    std::string cause_;
};

}  // namespace cli
