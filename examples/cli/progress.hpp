#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

#include "input.hpp"
#include "messages.hpp"

namespace cli {

/// A line on the terminal that says how much of a long input has been read. It erases itself at the end.
class Progress {
public:
    explicit Progress(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    ~Progress() {
        if (shown_) std::fputs(erase_line, stderr);
    }

    void update(const Input& input) {
        if (!enabled_ || Clock::now() < next_) return;
        std::string text = std::to_string(input.bytes_read() / 1'000'000) + " MB read";
        if (input.size() > 0U) text += " (" + std::to_string(100 * input.bytes_read() / *input.size()) + "%)";
        std::fprintf(stderr, "%s%s", erase_line, text.c_str());
        shown_ = true;
        next_ = Clock::now() + period;
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr std::chrono::milliseconds period{250};

    bool enabled_;
    bool shown_ = false;
    Clock::time_point next_ = Clock::now() + period;
};

}  // namespace cli
