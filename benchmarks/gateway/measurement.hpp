#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>
#include <vector>

#include "latencies.hpp"
#include "logging_thread.hpp"
#include "reader.hpp"
#include "target.hpp"
#include "trial.hpp"

namespace gateway {

/// Totals since the storm began.
struct Sample {
    double seconds = 0;
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
    Seen seen{};
    double cpu_seconds = 0;  ///< Of the tool; or of this process, less the generator and the sampling.
    double resident_mib = 0;
};

struct Measurement {
    std::vector<Sample> samples{};  ///< One a second, and one when the last record has been logged.
    Seen seen{};                    ///< After the final flush.
    std::uint64_t misses = 0;
    Latencies latencies{};
};

inline Measurement measure(const Trial& trial, Target& target, Reader& reader) {
    using namespace std::chrono_literals;
    Measurement measurement;
    measurement.samples.reserve(trial.seconds + 1);

    clockid_t process_clock{};
    clock_getcpuclockid(target.process(), &process_clock);
    const auto cpu_now = [&] {
        return cpu_seconds(process_clock) - (trial.through_tool ? 0 : cpu_seconds(CLOCK_THREAD_CPUTIME_ID));
    };
    const double cpu_at_start = cpu_now();
    const Clock::time_point start = Clock::now();
    std::array<LoggingThread, LoggingThread::count> threads{
        {{0, trial, target, reader, start}, {1, trial, target, reader, start}}};

    const auto done = [&] { return threads[0].done() && threads[1].done(); };
    bool last = false;
    for (Clock::time_point next = start + 1s; !last; next += 1s) {
        while (!done() && Clock::now() < next) std::this_thread::sleep_for(10ms);
        last = done();
        Sample sample{.seconds = std::chrono::duration<double>(Clock::now() - start).count(),
                      .seen = reader.seen(),
                      .cpu_seconds = cpu_now() - cpu_at_start,
                      .resident_mib = resident_mib(target.process())};
        for (const LoggingThread& thread : threads) {
            sample.records += thread.records();
            sample.bytes += thread.bytes();
            if (!trial.through_tool) sample.cpu_seconds -= thread.overhead();
        }
        measurement.samples.push_back(sample);
    }

    for (LoggingThread& thread : threads) measurement.latencies.merge(thread.join());
    measurement.misses = target.finish();
    measurement.seen = reader.seen();
    return measurement;
}

}  // namespace gateway
