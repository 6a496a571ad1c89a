#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "messages.hpp"
#include "settings.hpp"
#include "signals.hpp"

namespace cli {

/// Thrown when nobody reads the output any more.
struct ReaderGone : std::exception {};

/// Standard output or standard error. The file of `--output` takes the place of the first. Threads may share it.
///
/// A slow reader blocks it, and a closed pipe throws `ReaderGone`. Another failure throws `std::system_error`, except
/// under `--run`: a full disk must not end the command, so its output is dropped until a write succeeds again.
class Destination {
public:
    Destination(const Settings& settings, int descriptor)
        : settings_(settings),
          descriptor_(descriptor),
          is_file_(descriptor == STDOUT_FILENO && !settings.output.empty()) {
        if (is_file_ && !open_file()) throw failure("open");
    }

    /// If another `writer` has left a line unfinished, that line is ended first.
    void write(std::string_view bytes, const void* writer) {
        const std::lock_guard lock(mutex_);
        if (inside_line_of_ != nullptr && inside_line_of_ != writer) write_all({&settings_.terminator, 1}, writer);
        reopen_if_asked();
        write_all(bytes, writer);
    }

    /// Notices what a filter with nothing to write never would: a SIGHUP, or a closed pipe.
    void tend() {
        const std::lock_guard lock(mutex_);
        reopen_if_asked();
        pollfd output{.fd = descriptor_, .events = 0, .revents = 0};
        if (poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0) throw ReaderGone();
    }

    /// Call it once the writers have ended.
    [[nodiscard]] bool has_dropped_output() const { return has_dropped_; }

private:
    /// Larger writes would hide the progress of a slow reader.
    static constexpr std::size_t most_at_once = 131'072;

    [[nodiscard]] std::system_error failure(const char* verb) const {
        const int error = errno;
        const std::string stream = descriptor_ == STDOUT_FILENO ? "standard output" : "standard error";
        return {error, std::generic_category(), "cannot " + (verb + (' ' + (is_file_ ? settings_.output : stream)))};
    }

    [[nodiscard]] bool open_file() const {
        const int file = open(settings_.output.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY, 0666);
        if (file >= 0 && file != descriptor_) {
            dup2(file, descriptor_);
            close(file);
        }
        return file >= 0;
    }

    /// A line is never split between two files.
    void reopen_if_asked() {
        const unsigned asked = signals::reopenings();
        if (!is_file_ || (inside_line_of_ != nullptr && !is_dropping_) || std::exchange(reopenings_, asked) == asked)
            return;
        if (!open_file()) complain(failure("reopen").what() + std::string("; still writing to the old file"));
    }

    void write_all(std::string_view rest, const void* writer) {
        while (!rest.empty()) {
            const std::string_view part = rest.substr(0, most_at_once);
            if (const ssize_t written = ::write(descriptor_, part.data(), part.size()); written > 0) {
                const auto count = static_cast<std::size_t>(written);
                inside_line_of_ = part[count - 1] == settings_.terminator ? nullptr : writer;
                rest.remove_prefix(count);
                signals::note_output();
            } else if (errno == EAGAIN) {
                pollfd output{.fd = descriptor_, .events = POLLOUT, .revents = 0};
                poll(&output, 1, -1);
            } else if (errno != EINTR) {
                give_up();
                return;
            }
        }
        is_dropping_ = false;
    }

    void give_up() {
        if (errno == EPIPE) throw ReaderGone();
        if (settings_.command.empty()) throw failure("write");
        if (!std::exchange(is_dropping_, true))
            complain(failure("write").what() +
                     std::string("; the command goes on, and its output is dropped meanwhile"));
        has_dropped_ = true;
        if (inside_line_of_ != nullptr) inside_line_of_ = this;  // The rest of that line will never come.
    }

    const Settings& settings_;
    int descriptor_;
    bool is_file_;
    std::mutex mutex_;
    const void* inside_line_of_ = nullptr;  // The writer whose last line has no end yet.
    unsigned reopenings_ = 0;
    bool is_dropping_ = false;
    bool has_dropped_ = false;
};

}  // namespace cli
