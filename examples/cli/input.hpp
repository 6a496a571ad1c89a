#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "signals.hpp"

namespace cli {

/// One file cannot be read. The others still can.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A file, a pipe or a terminal, read as its bytes arrive.
class Input {
public:
    using Clock = std::chrono::steady_clock;

    /// A good size for a buffer: few system calls, and it fits in a core's cache.
    static constexpr std::size_t read_size = 262'144;

    /// "-" is standard input. With a `descriptor`, which it takes over, `path` is only a name. Throws `InputError`.
    explicit Input(const std::string& path, int descriptor = -1)
        : name_(name_of(path)), file_(descriptor >= 0 ? descriptor : open_path(path)) {
        struct stat status{};
        if (file_.descriptor < 0 || fstat(file_.descriptor, &status) != 0) fail();
        if (S_ISREG(status.st_mode)) size_ = static_cast<std::uint64_t>(status.st_size);
        if (size_) modified_ = std::chrono::system_clock::from_time_t(status.st_mtime);
        if (size_ > 0U && is_standard_output(status)) throw InputError(name_ + ": input file is also the output");
#ifdef F_SETPIPE_SZ
        has_deep_pipe_ = S_ISFIFO(status.st_mode) && fcntl(file_.descriptor, F_SETPIPE_SZ, deep_pipe_size) > 0;
#endif
    }

    /// What messages call it.
    static std::string name_of(const std::string& path) { return path == "-" ? "standard input" : path; }

    [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
    /// Known for a regular file only.
    [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }
    /// When a regular file was last written.
    [[nodiscard]] std::optional<std::chrono::system_clock::time_point> modified() const { return modified_; }
    [[nodiscard]] const std::string& name() const { return name_; }

    /// The next bytes, in `buffer`; empty if a pipe has none by `deadline`; nothing at the end. Throws `InputError`.
    ///
    /// After a stop signal a file or a terminal ends at once. A pipe is read on, since what is in it exists nowhere
    /// else.
    std::optional<std::string_view> read(std::span<char> buffer, Clock::time_point deadline = {}) {
        for (;;) {
            if (has_stopped()) return std::nullopt;
            const ssize_t count =
                size_ || wait(deadline) ? ::read(file_.descriptor, buffer.data(), buffer.size()) : timed_out;
            if (count == 0) return std::nullopt;
            if (count == timed_out) return std::string_view();
            if (count > 0) return accept(buffer, static_cast<std::size_t>(count));
            if (errno != EINTR && errno != EAGAIN) fail();
        }
    }

private:
    struct File {
        explicit File(int opened) : descriptor(opened) {}
        File(const File&) = delete;
        File& operator=(const File&) = delete;
        ~File() {
            if (descriptor >= 0) close(descriptor);
        }

        int descriptor;
    };

    static constexpr int deep_pipe_size = 1 << 20;
    static constexpr ssize_t timed_out = -2;

    static int open_path(const std::string& path) {
        // A plain `dup` could take the number of a closed standard output, and hide that it is closed.
        if (path == "-") return fcntl(STDIN_FILENO, F_DUPFD, STDERR_FILENO + 1);
        for (;;) {  // A named pipe waits here for its writer.
            const int descriptor = open(path.c_str(), O_RDONLY);
            if (descriptor >= 0 || errno != EINTR || signals::stops() != 0) return descriptor;
        }
    }

    static bool is_standard_output(const struct stat& status) {
        struct stat output{};
        return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status.st_dev && output.st_ino == status.st_ino;
    }

    [[noreturn]] void fail() const {
        const int error = errno;
        throw InputError(name_ + ": " + std::generic_category().message(error));
    }

    /// Once the time for reading is over, the bytes that the pipe held then are the last.
    bool has_stopped() {
        if (signals::stops() != 0 && (size_ || isatty(file_.descriptor) != 0)) return true;
        if (!last_byte_ && signals::is_time_up()) {
            int held = 0;
            ioctl(file_.descriptor, FIONREAD, &held);
            last_byte_ = bytes_read_ + static_cast<std::uint64_t>(held);
        }
        return last_byte_ && bytes_read_ >= *last_byte_;
    }

    /// Waking for each of a storm's writes costs more than folding them. So this sleeps while a fifth of the deep pipe
    /// fills at the recent rate, for 4 ms at most.
    void nap() {
        using Seconds = std::chrono::duration<double>;
        const Clock::time_point now = Clock::now();
        const auto bytes = static_cast<double>(bytes_read_ - std::exchange(read_by_last_nap_, bytes_read_));
        const Seconds per_byte = Seconds(now - std::exchange(last_nap_, now)) / bytes;
        std::this_thread::sleep_for(std::min(per_byte * (deep_pipe_size / 5), Seconds(0.004)));
    }

    /// Whether there is something to read by `deadline`.
    bool wait(Clock::time_point deadline) {
        if (has_deep_pipe_ && caught_up_) nap();
        pollfd input{.fd = file_.descriptor, .events = POLLIN, .revents = 0};
        int ready = 0;
        do {
            const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
            ready = poll(&input, 1, std::max(0, static_cast<int>(left.count())));
        } while (ready < 0 && errno == EINTR);
        caught_up_ = false;
        return ready != 0;
    }

    std::string_view accept(std::span<char> buffer, std::size_t count) {
        bytes_read_ += count;
        caught_up_ = count < buffer.size();
        return {buffer.data(), count};
    }

    std::string name_;
    File file_;
    std::optional<std::uint64_t> size_;
    std::optional<std::chrono::system_clock::time_point> modified_;
    std::uint64_t bytes_read_ = 0;
    bool has_deep_pipe_ = false;
    bool caught_up_ = false;
    Clock::time_point last_nap_{};
    std::uint64_t read_by_last_nap_ = 0;
    std::optional<std::uint64_t> last_byte_;
};

}  // namespace cli
