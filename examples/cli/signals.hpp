#pragma once

#include <atomic>
#include <csignal>
#include <ctime>
#include <initializer_list>

namespace cli {

/// Turns SIGINT, SIGTERM and SIGHUP into a request to flush and stop.
class StopSignal {
public:
    /// Also makes a closed pipe and a file size limit show as errors of `write`.
    static void install() {
        struct sigaction action{};
        action.sa_handler = handle;
        sigfillset(&action.sa_mask);
        for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
        if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // As nohup left it.
        for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
    }

    static bool received() { return number_ != 0; }

    /// Ends the process by the signal that it received, if any, so that its parent can tell.
    static void pass_on() {
        if (received()) die_of(number_);
    }

private:
    static void die_of(int number) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }

    // A later signal is the way out when the reader is stuck. One that comes at once is not: `timeout` sends two.
    static void handle(int number) {
        timespec now{};
        clock_gettime(CLOCK_MONOTONIC, &now);
        const long long milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1'000'000;
        if (!received()) {
            received_at_ = milliseconds;
            number_ = number;
        } else if (milliseconds - received_at_ > 1000) {
            die_of(number);
        }
    }

    static inline std::atomic<int> number_ = 0;
    static inline std::atomic<long long> received_at_ = 0;
};

}  // namespace cli
