#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

#include "messages.hpp"

namespace cli {

/// A line on the terminal that says how much of a long input has been read. It erases itself at the end.
class Progress {
public:
    Progress(bool wanted, std::optional<std::uint64_t> size)
        : enabled_(wanted && isatty(STDERR_FILENO) != 0), size_(size) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    ~Progress() {
        if (shown_) std::fputs(erase_line, stderr);
    }

    void update(std::uint64_t bytes_read) {
        if (!enabled_ || Clock::now() < next_) return;
        std::string text = std::to_string(bytes_read / 1'000'000) + " MB read";
        if (size_ > 0U) text += " (" + std::to_string(100 * bytes_read / *size_) + "%)";
        std::fprintf(stderr, "%s%s", erase_line, text.c_str());
        shown_ = true;
        next_ = Clock::now() + period;
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds period{250};

    bool enabled_;
    std::optional<std::uint64_t> size_;
    bool shown_ = false;
    Clock::time_point next_ = Clock::now() + period;
};

}  // namespace cli
