#pragma once

#include <unistd.h>

#include <cstdint>
#include <ctime>
#include <fstream>
#include <string>
#include <string_view>

namespace gateway {

inline double cpu_seconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

inline double resident_mib(pid_t process) {
    double total_pages = 0;
    double resident_pages = 0;
    std::ifstream("/proc/" + std::to_string(process) + "/statm") >> total_pages >> resident_pages;
    return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

/// What the storm is logged to. It gives its output to a `Reader`.
class Target {
public:
    virtual ~Target() = default;

    /// Thread-safe. `record` has its final line end.
    virtual void log(std::string_view record) = 0;
    /// Ends the storm and waits for all output. Returns how many records stage 1 did not know.
    virtual std::uint64_t finish() = 0;
    /// The process that does the folding.
    [[nodiscard]] virtual pid_t process() const = 0;
};

/// Long enough that a stalled machine cannot close a group, for trials of the counts alone.
inline constexpr int patient_window_seconds = 3600;

}  // namespace gateway
