#pragma once

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <system_error>

namespace cli {

/// Thrown when nobody reads standard output any more.
struct ReaderGone : std::exception {};

/// Buffered standard output. A slow reader blocks it; a failure throws `ReaderGone` or `std::system_error`.
class Output {
public:
    void write(std::string_view bytes) {
        buffer_ += bytes;
        if (buffer_.size() >= buffer_size) flush();
    }

    void write_line(std::string_view text, char terminator = '\n') {
        buffer_ += text;
        write({&terminator, 1});
    }

    void flush() {
        for (std::string_view rest = buffer_; !rest.empty();) {
            if (const ssize_t written = ::write(STDOUT_FILENO, rest.data(), rest.size()); written >= 0) {
                rest.remove_prefix(static_cast<std::size_t>(written));
            } else if (errno == EAGAIN) {
                pollfd output{.fd = STDOUT_FILENO, .events = POLLOUT, .revents = 0};
                poll(&output, 1, -1);
            } else if (errno == EPIPE) {
                throw ReaderGone();
            } else if (errno != EINTR) {
                throw std::system_error(errno, std::generic_category(), "cannot write standard output");
            }
        }
        buffer_.clear();
    }

    /// Throws `ReaderGone` if the pipe has been closed, which a filter with nothing to write would never notice.
    static void check_reader() {
        pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
        if (poll(&output, 1, 0) > 0 && (output.revents & (POLLERR | POLLHUP)) != 0) throw ReaderGone();
    }

private:
    static constexpr std::size_t buffer_size = 65'536;

    std::string buffer_;
};

}  // namespace cli
