#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Runs `body` in a child process, which then exits as `main` would. Returns its wait status.
inline int in_child(const std::function<void()>& body) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        std::signal(SIGABRT, SIG_DFL);
        alarm(60);
        body();
        std::exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

/// What a log says of the records that contain some text.
struct Tally {
    std::vector<std::string> passed;
    std::vector<std::string> summaries;
    std::uint64_t suppressed = 0;

    [[nodiscard]] std::uint64_t total() const { return passed.size() + suppressed; }
};

/// A path in a temporary folder of its own.
class LogFile {
public:
    LogFile() : folder_(std::filesystem::temp_directory_path() / "stormfold-XXXXXX") {
        if (mkdtemp(folder_.data()) == nullptr) std::abort();
    }
    ~LogFile() { std::filesystem::remove_all(folder_); }
    LogFile(const LogFile&) = delete;
    LogFile& operator=(const LogFile&) = delete;

    [[nodiscard]] std::string path(const std::string& name = "log") const { return folder_ + '/' + name; }

    [[nodiscard]] std::vector<std::string> lines(const std::string& name = "log") const {
        std::vector<std::string> lines;
        std::ifstream file(path(name));
        for (std::string line; std::getline(file, line) && !file.eof();) lines.push_back(line);
        return lines;
    }

    [[nodiscard]] Tally tally(std::string_view text, const std::string& name = "log") const {
        Tally tally;
        for (const std::string& line : lines(name)) {
            if (!contains(line, text)) continue;
            if (contains(line, "[DUPLICATE_SUPPRESSED]")) {
                tally.summaries.push_back(line);
                tally.suppressed += std::stoull(line.substr(line.find(" count=") + 7));
            } else {
                tally.passed.push_back(line);
            }
        }
        return tally;
    }

private:
    std::string folder_;
};
