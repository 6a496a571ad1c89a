#include "signals.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>
#include <limits>

namespace cli::signals {
namespace {

using Milliseconds = std::int64_t;
constexpr Milliseconds never = std::numeric_limits<Milliseconds>::max();

/// A signal that follows another this closely is the same request: `timeout` sends two, and systemd may.
constexpr Milliseconds same_request = 250;

// Set before any handler is installed.
Milliseconds stop_timeout = 0;
bool has_output_file = false;

std::atomic<pid_t> running_command = 0;
std::atomic<unsigned> stop_count = 0;
std::atomic<unsigned> reopening_count = 0;
std::atomic<int> stop_signal = 0;
std::atomic<Milliseconds> stopping_since = never;
std::atomic<Milliseconds> reading_ends = never;
std::atomic<bool> waits_for_reader = false;

/// Unlike `steady_clock`, this is safe in a handler.
Milliseconds now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return Milliseconds{time.tv_sec} * 1000 + time.tv_nsec / 1'000'000;
}

void end_reading_in(Milliseconds delay) {
    if (const Milliseconds end = now() + delay; end < reading_ends) reading_ends = end;
}

void begin_stopping() {
    stopping_since = now();
    end_reading_in(stop_timeout);
    waits_for_reader = stop_timeout != 0;
    note_output();
}

void stop_now() {
    static std::atomic<bool> has_alarm = false;  // More signals must not put it off.
    waits_for_reader = false;
    end_reading_in(0);
    if (!has_alarm.exchange(true)) alarm(1);
}

/// A terminal sends these to its whole foreground group, so the command has had its own.
bool is_from_terminal([[maybe_unused]] const siginfo_t& signal) {
#ifdef SI_KERNEL
    return signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP;
#else
    return false;
#endif
}

void act_on(const siginfo_t& signal) {
    const int number = signal.si_signo;
    if (number == SIGALRM && stopping_since != never) die_of(stop_signal);
    if (number == SIGHUP && has_output_file) {
        ++reopening_count;
        return;
    }
    const pid_t command = running_command;
    if (command != 0 && !is_from_terminal(signal)) kill(command, number);
    // To a service, SIGHUP usually means "reload".
    if (number != SIGINT && number != SIGTERM && (number != SIGHUP || command != 0)) return;
    stop_signal = number;
    ++stop_count;
    if (command != 0) return;
    if (stopping_since == never) {
        begin_stopping();
    } else if (now() - stopping_since > same_request) {
        stop_now();
    }
}

void handle(int number) {
    struct sigaction action{};
    action.sa_sigaction = [](int, siginfo_t* signal, void*) {
        const int error = errno;
        act_on(*signal);
        errno = error;
    };
    action.sa_flags = SA_SIGINFO;
    sigfillset(&action.sa_mask);
    sigaction(number, &action, nullptr);
}

}  // namespace

void install(const Settings& settings, pid_t command) {
    // A table is no service, and Ctrl-C should print it at once.
    if (!settings.makes_table()) stop_timeout = ceil<std::chrono::milliseconds>(settings.stop_timeout).count();
    has_output_file = !settings.output.empty();
    running_command = command;

    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
    for (const int number : {SIGINT, SIGTERM, SIGALRM}) handle(number);
    // Where nohup has had SIGHUP ignored, it stops nothing.
    if (has_output_file || command != 0 || std::signal(SIGHUP, SIG_IGN) != SIG_IGN) handle(SIGHUP);
    if (command == 0) return;
    for (const int number : {SIGQUIT, SIGUSR1, SIGUSR2, SIGWINCH}) handle(number);
#ifdef SIGRTMIN
    for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) handle(number);
#endif
}

unsigned stops() { return stop_count; }

unsigned reopenings() { return reopening_count; }

bool is_time_up() { return reading_ends != never && now() >= reading_ends; }

void note_command_ended() {
    running_command = 0;
    end_reading_in(stop_timeout);
    if (stop_signal != 0) begin_stopping();
}

void note_output() {
    // The extra seconds are for the last summaries, after the reading has ended.
    if (waits_for_reader) alarm(static_cast<unsigned>(stop_timeout / 1000) + 2);
}

void die_of(int number) {
    std::signal(number, SIG_DFL);
    sigset_t only{};
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(number);
    _exit(128 + number);  // The first process of a container cannot kill itself.
}

void pass_on() {
    if (stop_signal != 0) die_of(stop_signal);
}

}  // namespace cli::signals
