// A short outage, told on one screen: a storm folds, a second backend and a rare fault show at once, the storm ends,
// and one request comes back from the spill. Records and summaries are indented.

#include <stormfold/spill.hpp>
#include <stormfold/stormfold.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

void say(const std::string& text) { std::puts(text.c_str()); }

/// Breaks a summary, which is one line in a real log, to fit the screen.
std::string broken(std::string line) {
    for (const std::string_view part : {" Sample=", " Values=", " since="}) {
        if (const std::size_t at = line.find(part); at != std::string::npos) line.insert(at, "\n       ");
    }
    return line;
}

/// A log that folds its storms, and keeps what it leaves out in a spill.
class Log {
public:
    explicit Log(const std::filesystem::path& spill)
        : dedup_({.spill = stormfold::Spill::open(spill, 16U << 20U)}, [this](const stormfold::Summary& summary) {
              counted_ += summary.count;
              say("    " + broken(to_string(summary)));
          }) {}

    void error(const std::string& text) {
        if (dedup_.check(text).should_log()) say("    " + text);
    }

    /// A service would leave the polling to a `Ticker`.
    void wait_until_calm() {
        while (dedup_.stats().open_storms > 0) {
            std::this_thread::sleep_for(50ms);
            dedup_.poll();
        }
        dedup_.flush();
    }

    [[nodiscard]] std::uint64_t shown() const { return dedup_.stats().passed; }
    [[nodiscard]] std::uint64_t counted() const { return counted_; }

private:
    std::atomic<std::uint64_t> counted_ = 0;
    stormfold::Deduplicator<> dedup_;
};

std::string failure(unsigned request, const std::string& backend, const std::string& reason = "Connection refused") {
    return "request " + std::to_string(request) + " failed after " + std::to_string(10 + request * 7 % 80) +
           "ms: connect to " + backend + ": " + reason;
}

/// Four threads log `text_of(request)` for the requests from `first` to `last`, 45,000 of them a second.
void fail_requests(Log& log, unsigned first, unsigned last, const auto& text_of) {
    const auto start = std::chrono::steady_clock::now();
    std::atomic<unsigned> next = first;
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (unsigned request = next++; request <= last; request = next++) {
                if (request % 100 == 0) std::this_thread::sleep_until(start + (request - first) * 1000ms / 45'000);
                log.error(text_of(request));
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
}

/// Returns whether every record was shown or counted.
bool run_outage(const std::filesystem::path& spill) {
    constexpr unsigned requests = 60'000;
    const auto on_one = [](unsigned request) { return failure(request, "10.0.0.7:5432"); };
    const auto on_both = [&](unsigned request) {
        return request % 4 == 1 ? failure(request, "10.0.0.8:5432") : on_one(request);
    };
    const auto with_rare_fault = [&](unsigned request) {
        return request == 50'000 ? failure(request, "10.0.0.7:5432", "Too many open files") : on_both(request);
    };

    Log log{spill};
    say("A database goes down, and four threads log 45,000 errors a second. The log gets the first:");
    fail_requests(log, 1, 20'000, on_one);
    say("\nA second backend fails. Only its address differs, and it shows at once:");
    log.error(on_both(20'001));
    fail_requests(log, 20'002, 40'000, on_both);
    say("\nSo does one request with another fault, in the thick of the storm:");
    fail_requests(log, 40'001, requests, with_rare_fault);
    say("\nThe backends recover. Summaries count what was left out, and say when the storm ended:");
    log.wait_until_calm();
    say("\nOf " + std::to_string(requests) + " records, " + std::to_string(log.shown()) + " were shown and " +
        std::to_string(log.counted()) + " counted.");
    return log.shown() + log.counted() == requests;
}

/// Prints the spilled record that starts with `start`. Returns whether there is one.
bool unfold(const std::filesystem::path& spill, std::string_view start) {
    const auto reader = stormfold::SpillReader::open(spill);
    while (const stormfold::SpilledRecord* record = reader->next()) {
        if (!record->text.starts_with(start)) continue;
        say("    " + std::string(record->text));
        return true;
    }
    return false;
}

}  // namespace

int main() try {
    const std::filesystem::path spill = std::filesystem::temp_directory_path() /
                                        ("stormfold-demo-" + std::to_string(std::random_device{}()) + ".spill");
    const bool adds_up = run_outage(spill);
    say("What happened to request 4711? It is not in the log, but the spill file has it:");
    const bool is_found = unfold(spill, "request 4711 ");
    std::filesystem::remove(spill);
    return adds_up && is_found ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "stormfold-demo: %s\n", error.what());
    return 1;
}
