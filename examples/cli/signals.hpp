#pragma once

#include <sys/types.h>

#include "settings.hpp"

/// What the tool does about signals. All of it may be called from any thread.
///
/// SIGINT, SIGTERM and SIGHUP ask it to stop. It then reads on until its input ends or `stop_timeout` has passed, since
/// a writer that had the same signal is logging its last words. A second such signal ends the reading at once, and the
/// process a second later. While a command runs, signals go to it instead, and the stop begins when it ends.
namespace cli::signals {

/// Also makes a closed pipe and a file size limit show as errors of `write`. `command` is that of `--run`.
void install(const Settings& settings, pid_t command = 0);

/// How many signals have asked the tool, or its command, to stop.
unsigned stops();
/// How many have asked it to reopen `--output`.
unsigned reopenings();
/// Whether the time for reading is over.
bool is_time_up();

/// Starts the time that the command's own children get to close its streams.
void note_command_ended();
/// A stopping tool waits for a slow reader, but not for one that takes nothing for `stop_timeout`.
void note_output();

/// Ends the process by this signal, so that its parent can tell.
[[noreturn]] void die_of(int number);
/// Does so by the signal that asked it to stop, if there was one.
void pass_on();

}  // namespace cli::signals
