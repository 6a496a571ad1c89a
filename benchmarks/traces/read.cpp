// The parts of a miss on a trace, beside the fingerprint that a hit also pays. Each iteration takes the next labelled
// trace of 1 to 3 KB, so the branch predictor cannot learn one.
#include <stormfold/detail/group/clusters.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/group/simhash.hpp>
#include <stormfold/hash/murmur.hpp>
#include <stormfold/mask/masker.hpp>

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/fixtures.hpp"

namespace {

using stormfold::Masker;
using stormfold::SimHash;
using stormfold::detail::Trace;
using stormfold::detail::TraceReader;

struct Sample {
    std::string text;
    Trace trace;
};

/// Runs `work` on each sample in turn.
void measure(benchmark::State& state, const auto& work) {
    std::vector<Sample> samples;
    for (const auto& record : stormfold::test::labelled_records()) {
        const auto trace = TraceReader{}.read(record.text, Masker{});
        if (trace && record.text.size() >= 1000 && record.text.size() <= 3000) samples.push_back({record.text, *trace});
    }
    std::size_t next = 0;
    std::size_t bytes = 0;
    for (auto _ : state) {
        benchmark::DoNotOptimize(work(samples[next]));
        bytes += samples[next].text.size();
        next = next + 1 == samples.size() ? 0 : next + 1;
    }
    state.SetBytesProcessed(static_cast<std::int64_t>(bytes));
}

void fingerprint(benchmark::State& state) {
    const Masker masker;
    measure(state, [&](const Sample& sample) { return masker.fingerprint(sample.text, stormfold::Murmur3{}); });
}
BENCHMARK(fingerprint);

void read_trace(benchmark::State& state) {
    const Masker masker;
    const TraceReader reader;
    measure(state, [&](const Sample& sample) { return reader.read(sample.text, masker)->identity; });
}
BENCHMARK(read_trace);

template <std::size_t Bits>
void embed(benchmark::State& state) {
    measure(state, [](const Sample& sample) {
        return *stormfold::detail::BasicSimHash<Bits>{}.embed(sample.trace.signature);
    });
}
BENCHMARK_TEMPLATE(embed, 256);
BENCHMARK_TEMPLATE(embed, 512);
BENCHMARK_TEMPLATE(embed, 1024);

/// Every trace is a new fault, and the latest thousand are live.
void assign(benchmark::State& state) {
    const auto vector = std::make_shared<int>();
    Trace trace;
    stormfold::detail::Clusters clusters{4096, SimHash::default_threshold, [](const auto&, const auto&) { return 0.0; },
                                         [&](std::uint64_t key) { return key + 1000 > trace.family; }};
    for (auto _ : state) {
        ++trace.family;
        benchmark::DoNotOptimize(clusters.assign(trace, vector, 0, trace.family));
    }
}
BENCHMARK(assign);

void turn_away_plain_line(benchmark::State& state) {
    const Masker masker;
    const TraceReader reader;
    std::string_view line =
        "2031-03-04 10:15:02.117 WARN [auth-4] gateway.Sessions - Failed password for alice from 10.20.0.7 port 50122";
    for (auto _ : state) {
        benchmark::DoNotOptimize(line);
        benchmark::DoNotOptimize(reader.read(line, masker).has_value());
    }
}
BENCHMARK(turn_away_plain_line);

}  // namespace
