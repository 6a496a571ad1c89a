// One host of a fleet. Usage: host NUMBER LOG DECISIONS
// Folds three minutes of faults, and writes its log with JSON summaries, and the fingerprint and fate of every record.

#include <stormfold/sinks/gate.hpp>

#include <chrono>
#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>

#include "support/harness.hpp"

using namespace std::chrono_literals;

namespace {

std::string trace(const std::string& error, const std::string& function, int route, int record) {
    return "java.lang." + error + ": request " + std::to_string(record) + " failed\n\tat com.shop." + function +
           "(Service.java:41)\n\tat com.shop.Router.dispatch(Router.java:17)\n\tat com.shop.routes." +
           support::word(static_cast<std::uint64_t>(route)) +
           ".handle(Route.java:9)\n\tat java.base/java.lang.Thread.run(Thread.java:833)";
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) return 2;
    const int host = std::stoi(arguments[1]);
    std::ofstream output(arguments[2]);
    std::ofstream decisions(arguments[3]);
    const auto write = [&](stormfold::Level level, std::string_view text) {
        output << '[' << to_string(level) << "] " << text << '\n';
    };
    stormfold::Gate<> gate([&](const stormfold::SummaryLine& line) { write(line.level, line.text); },
                           {.report_interval = 20s}, {.json = true, .poll_period = {}});

    stormfold::Time time = stormfold::CoarseClock::now() - 190s;
    const auto log = [&](const std::string& text, stormfold::Level level = stormfold::Level::error) {
        const stormfold::Decision decision = gate.deduplicator().check({.text = text, .level = level, .time = time});
        if (decision.should_log()) write(level, text + "\n{\"count\":7}");
        decisions << stormfold::to_hex(decision.fingerprint) << (decision.should_log() ? " passed\n" : " suppressed\n");
    };
    for (int record = 0; record < 1800; ++record, time += 100ms) {
        // Each host meets another route first, so it picks another head for the same fault.
        log(trace("NullPointerException", "Users.find", (record + host) % 3, record));
        // More routes than a summary lists.
        if (host != 0) log(trace("IllegalStateException", "Carts.add", (record + host) % 90, record));
        if (host == 2 && record % 2 == 0)
            log("disk \"data\" is " + std::to_string(record) + "% full \xff", stormfold::Level::warn);
    }
    for (int record = 0; record < 41; ++record) {
        const std::string took = record == 7 && host == 1 ? "1.5s" : std::to_string(900 + record + host) + "ms";
        const char* const port = host == 0 || record % 2 == 0 ? "6401" : "6402";
        log(std::string("connection to cache:") + port + " timed out after " + took, stormfold::Level::warn);
    }
    log("a fault that never repeats, and so has no summary");
    // The disk fills once more, after its first storm has ended.
    time += 10s;
    for (int record = 0; host == 2 && record < 5; ++record)
        log("disk \"data\" is 99% full \xff", stormfold::Level::warn);
}
