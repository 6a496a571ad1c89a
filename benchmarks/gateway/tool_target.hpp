#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <vector>

#include "reader.hpp"
#include "target.hpp"
#include "trial.hpp"

namespace gateway {

/// The `stormfold` command behind a pipe, which gets one `write` for each record, as from an unbuffered logger.
class ToolTarget final : public Target {
public:
    ToolTarget(const Trial& trial, Reader& reader) {
        std::signal(SIGPIPE, SIG_IGN);
        std::array<int, 2> input{};
        std::array<int, 2> output{};
        if (pipe2(input.data(), O_CLOEXEC) != 0 || pipe2(output.data(), O_CLOEXEC) != 0) {
            throw std::system_error(errno, std::generic_category(), "pipe");
        }
        spawn(command_for(trial), input[0], output[1]);
        close(input[0]);
        close(output[1]);
        input_ = input[1];
        listener_ = std::thread([this, &reader, descriptor = output[0]] { listen(descriptor, reader); });
        wait_until_ready();
    }

    // A record is shorter than PIPE_BUF, so it is written whole or not at all. A lost one shows in the counts.
    void log(std::string_view record) override {
        [[maybe_unused]] const ssize_t written = write(input_, record.data(), record.size());
    }

    std::uint64_t finish() override {
        close(input_);
        listener_.join();
        int status = 0;
        if (waitpid(process_, &status, 0) < 0 || status != 0) throw std::runtime_error("the tool failed");
        return misses_;
    }

    [[nodiscard]] pid_t process() const override { return process_; }

private:
    static std::vector<std::string> command_for(const Trial& trial) {
        std::vector<std::string> command{STORMFOLD_TOOL, "--stats"};
        if (!trial.model.empty()) command.insert(command.end(), {"--embedder", "minilm", "--model", trial.model});
        if (!trial.spill.empty()) command.insert(command.end(), {"--spill", trial.spill});
        if (trial.counts_only) command.push_back("--window=" + std::to_string(patient_window_seconds) + 's');
        return command;
    }

    void spawn(std::vector<std::string> command, int input, int output) {
        std::vector<char*> arguments(command.size() + 1);
        for (std::size_t index = 0; index < command.size(); ++index) arguments[index] = command[index].data();
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
        const int error = posix_spawn(&process_, arguments[0], &actions, nullptr, arguments.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
    }

    /// Loading a model is no part of the storm. The tool is ready when it has passed a first line.
    void wait_until_ready() {
        log(greeting);
        ready_.wait(false);
    }

    void listen(int descriptor, Reader& reader) {
        FILE* stream = fdopen(descriptor, "r");
        char* buffer = nullptr;
        std::size_t capacity = 0;
        for (ssize_t size = 0; (size = getline(&buffer, &capacity, stream)) > 0; set_ready()) {
            const std::string_view line(buffer, static_cast<std::size_t>(size));
            if (line.starts_with("stormfold: records=")) {
                misses_ = number_after(" misses=", line) - 1;
            } else if (line.starts_with("stormfold: ")) {
                std::fputs(buffer, stderr);
            } else if (line != greeting) {
                reader.read(line);
            }
        }
        set_ready();
        std::free(buffer);
        std::fclose(stream);
    }

    void set_ready() {
        if (!ready_.test_and_set()) ready_.notify_one();
    }

    static constexpr std::string_view greeting =
        "2026-03-14 08:59:59.000 [main] INFO  com.example.gateway.Main - started\n";

    pid_t process_ = 0;
    int input_ = -1;
    std::uint64_t misses_ = 0;
    std::atomic_flag ready_;
    std::thread listener_;
};

}  // namespace gateway
