#include "command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <future>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "destination.hpp"
#include "failures.hpp"
#include "messages.hpp"
#include "pipeline.hpp"
#include "signals.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems' headers declare it.

namespace cli {
namespace {

/// One stream of the command: a pipe, and the thread that folds what comes out of it.
class Stream {
public:
    Stream(const Settings& settings, Destination& destination, std::string name) : pipeline_(settings, destination) {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0) fail();
        const int reading_end = set_apart(ends[0]);
        writing_end_ = set_apart(ends[1]);
        status_ = std::async(std::launch::async, [this, reading_end, name = std::move(name)] {
            return reporting_failures([&] { return pipeline_.run(name, reading_end); });
        });
    }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() { close_writing_end(); }

    [[nodiscard]] int writing_end() const { return writing_end_; }

    /// The stream cannot end while this process could still write to it.
    void close_writing_end() {
        if (writing_end_ >= 0) close(std::exchange(writing_end_, -1));
    }

    /// Waits for its end, adds to `totals`, and returns whether all went well.
    bool finish(Totals& totals) {
        const ExitStatus status = status_.get();
        totals += pipeline_.totals();
        return status == ExitStatus::success;
    }

private:
    [[noreturn]] static void fail() { throw std::system_error(errno, std::generic_category(), "cannot make a pipe"); }

    /// Moves a descriptor clear of the standard ones, any of which may be closed, and keeps it from the command.
    static int set_apart(int descriptor) {
        const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        if (moved < 0) fail();
        close(descriptor);
        return moved;
    }

    Pipeline pipeline_;
    int writing_end_ = -1;
    std::future<ExitStatus> status_;
};

/// As after `2>&1`. Two threads that wrote to it unawares would cut into each other's records.
bool is_one_file_for_both_streams() {
    struct stat output{};
    struct stat errors{};
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 && output.st_dev == errors.st_dev &&
           output.st_ino == errors.st_ino;
}

/// Returns 0, or the reason why it cannot be run. The command starts with the signals of `mask` blocked.
int spawn(pid_t& process, std::vector<std::string> command, std::array<int, 2> streams, const sigset_t& mask) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, streams[0], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams[1], STDERR_FILENO);
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int error = posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/// Returns the status of `command`. It reaps any other child too, since a container's orphans come to its first
/// process.
int wait_for(pid_t command) {
    for (int status = 0;;) {
        const pid_t ended = wait(&status);
        if (ended == command) return status;
        if (ended < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait");
    }
}

}  // namespace

ExitStatus run_command(const Settings& settings) {
    // Signals wait until there is a command to pass them to. The threads that start meanwhile never get any.
    sigset_t all{};
    sigset_t mask{};
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    std::signal(SIGCHLD, SIG_DFL);  // If our parent ignores it, the command's status would be discarded.

    Destination output(settings, STDOUT_FILENO);
    Destination errors(settings, STDERR_FILENO);
    const bool has_one_output = !settings.output.empty() || is_one_file_for_both_streams();
    const std::string& name = settings.command.front();
    Stream out(settings, output, "the output of " + name);
    Stream err(settings, has_one_output ? output : errors, "the errors of " + name);

    pid_t command = 0;
    if (const int error = spawn(command, settings.command, {out.writing_end(), err.writing_end()}, mask); error != 0) {
        complain("cannot run " + name + ": " + std::generic_category().message(error));
        return error == ENOENT ? ExitStatus::not_found : ExitStatus::cannot_run;
    }
    out.close_writing_end();
    err.close_writing_end();
    signals::install(settings, command);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);

    const int status = wait_for(command);
    signals::note_command_ended();
    Totals totals;
    const bool is_out_whole = out.finish(totals);
    const bool is_err_whole = err.finish(totals);
    totals.print(settings);

    if (WIFSIGNALED(status)) {
        const rlimit none{};  // Our core file would replace the command's.
        setrlimit(RLIMIT_CORE, &none);
        signals::die_of(WTERMSIG(status));
    }
    const bool is_whole = is_out_whole && is_err_whole && !output.has_dropped_output() && !errors.has_dropped_output();
    return WEXITSTATUS(status) == 0 && !is_whole ? ExitStatus::failure : static_cast<ExitStatus>(WEXITSTATUS(status));
}

}  // namespace cli
