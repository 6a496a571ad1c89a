#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ostream>
#include <vector>

#include "measurement.hpp"
#include "support/gateway_storm.hpp"
#include "trial.hpp"

namespace gateway {

/// Prints each figure beside its limit.
class Scorecard {
public:
    void at_least(const char* name, double value, double limit, bool judged = true) {
        print(name, value, ">=", limit, judged, value >= limit);
    }
    void at_most(const char* name, double value, double limit, bool judged = true) {
        print(name, value, "<=", limit, judged, value <= limit);
    }
    void exactly(const char* name, std::uint64_t value, std::uint64_t wanted) {
        print(name, static_cast<double>(value), "==", static_cast<double>(wanted), true, value == wanted);
    }

    [[nodiscard]] bool passed() const { return passed_; }

private:
    void print(const char* name, double value, const char* relation, double limit, bool judged, bool met) {
        const char* verdict = met ? "pass" : "FAIL";
        const bool whole = value == static_cast<double>(static_cast<std::int64_t>(value));
        std::printf("%-36s %14.*f  %s %-10.10g %s\n", name, whole ? 0 : 4, value, relation, limit,
                    judged ? verdict : "not judged");
        passed_ = passed_ && (met || !judged);
    }

    bool passed_ = true;
};

/// How far memory rose after the first fifth of the storm.
inline double memory_growth_mib(const std::vector<Sample>& samples) {
    const auto warm = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 5);
    const auto by_memory = [](const Sample& a, const Sample& b) { return a.resident_mib < b.resident_mib; };
    return std::max_element(warm, samples.end(), by_memory)->resident_mib - warm->resident_mib;
}

/// Prints the results, and returns whether every figure that was judged met its limit.
inline bool print_results(const Trial& trial, const Measurement& measurement) {
    const Sample& end = measurement.samples.back();
    const Seen& seen = measurement.seen;
    const auto percent = [&](std::uint64_t part) {
        return 100 * static_cast<double>(part) / static_cast<double>(end.records);
    };
    const auto rate = [&](std::uint64_t total) { return static_cast<double>(total) / end.seconds; };
    const bool timed = !trial.counts_only;
    // In a shorter storm the first record of each fault alone is more than these limits allow.
    const bool long_enough = timed && end.records >= 400'000;
    const double nominal_cpu_limit = trial.through_tool ? 6.5 : 3;
    const double cpu_limit =
        (trial.new_users ? 20 : nominal_cpu_limit) * std::max(1.0, static_cast<double>(trial.rate) / nominal_rate);
    // The whole record that a long storm shows every minute may happen to be the second back end's.
    const double refreshes = trial.seconds < 60 ? 0 : std::ceil(trial.seconds / 2.0 / 60) + 1;
    const auto milliseconds = [](Clock::duration wait) {
        return std::chrono::duration<double, std::milli>(wait).count();
    };

    std::printf("%s, %s%s%s: %.1f s at %.1f MB/s\n\n", trial.through_tool ? "Through the tool" : "In process",
                trial.model.empty() ? "SimHash" : "MiniLM", trial.new_users ? ", a new user in every trace" : "",
                trial.spill.empty() ? "" : ", with a spill", end.seconds, rate(end.bytes) / 1e6);
    Scorecard card;
    card.exactly("records shown + counted", seen.records + seen.counted, end.records);
    card.exactly("groups summarised", seen.groups.size(), support::GatewayStorm::faults);
    card.exactly("rare faults shown", seen.rare_shown, support::GatewayStorm::rare_faults);
    card.at_most("longest wait for a rare fault, ms", milliseconds(seen.longest_rare_wait), 200, timed);
    card.at_least("second back end shown", static_cast<double>(seen.second_backend_shown), 1);
    card.at_most("the same", static_cast<double>(seen.second_backend_shown), 1 + refreshes, timed);
    card.at_most("wait for it, ms", milliseconds(seen.second_backend_wait), 200, timed);
    card.at_least("records a second", rate(end.records), 0.98 * trial.rate, timed);
    card.at_least("settled by stage 1, %", 100 - percent(measurement.misses), 95, !trial.new_users);
    card.at_least("removed, %", 100 - percent(seen.records), 99.995, long_enough);
    card.at_most("summaries a second", rate(end.seen.summaries), 2, timed);
    card.at_most("output, KB/s", rate(seen.bytes) / 1000, 30, long_enough);
    if (trial.through_tool) {
        card.at_most("CPU, % of two cores", 50 * end.cpu_seconds / end.seconds, cpu_limit, timed);
    } else {
        card.at_most("CPU, % of one core", 100 * end.cpu_seconds / end.seconds, cpu_limit, timed);
    }
    card.at_most("memory growth once warm, MiB", memory_growth_mib(measurement.samples), 1, timed);

    const Latencies& latencies = measurement.latencies;
    std::printf("\n%s, microseconds: p50 %.2f, p99 %.2f, p99.9 %.2f\nresident MiB:",
                trial.through_tool ? "write to the pipe" : "check", latencies.quantile(0.5), latencies.quantile(0.99),
                latencies.quantile(0.999));
    for (std::size_t quarter = 0; quarter <= 4; ++quarter) {
        const Sample& sample = measurement.samples[(measurement.samples.size() - 1) * quarter / 4];
        std::printf(" %.1f at %.0f s%s", sample.resident_mib, sample.seconds, quarter < 4 ? "," : "\n");
    }
    return card.passed();
}

/// One row for each sample, with what happened since the one before.
inline void write_csv(const std::vector<Sample>& samples, std::ostream& out) {
    out << "second,records_in,bytes_in,records_out,summaries,bytes_out,rare_shown,cpu_percent_of_core,resident_mib\n";
    Sample before;
    for (const Sample& now : samples) {
        out << now.seconds << ',' << now.records - before.records << ',' << now.bytes - before.bytes << ','
            << now.seen.records - before.seen.records << ',' << now.seen.summaries - before.seen.summaries << ','
            << now.seen.bytes - before.seen.bytes << ',' << now.seen.rare_shown - before.seen.rare_shown << ','
            << 100 * (now.cpu_seconds - before.cpu_seconds) / (now.seconds - before.seconds) << ',' << now.resident_mib
            << '\n';
        before = now;
    }
}

}  // namespace gateway
