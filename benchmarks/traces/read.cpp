// The parts of a miss on a trace, beside the fingerprint that a hit also pays. Each iteration takes the next labelled
// trace of 1 to 3 KB, so the branch predictor cannot learn one.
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

#include "support/default_parts.hpp"
#include "support/fixtures.hpp"

namespace {

using stormfold::Masker;
using stormfold::SimHash;
using stormfold::detail::Trace;
using stormfold::detail::TraceReader;
using stormfold::test::default_parts;

struct Sample {
    std::string text;
    Trace trace;
};

/// Runs `work` on each sample in turn.
void measure(benchmark::State& state, const auto& work) {
    std::vector<Sample> samples;
    for (const auto& record : stormfold::test::labelled_records()) {
        const auto trace = TraceReader{}.read(record.text, default_parts());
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
    const TraceReader reader;
    measure(state, [&](const Sample& sample) { return reader.read(sample.text, default_parts())->identity; });
}
BENCHMARK(read_trace);

void embed(benchmark::State& state) {
    measure(state, [](const Sample& sample) { return *SimHash{}.embed(sample.trace.signature); });
}
BENCHMARK(embed);

void turn_away_plain_line(benchmark::State& state) {
    const TraceReader reader;
    std::string_view line =
        "2031-03-04 10:15:02.117 WARN [auth-4] gateway.Sessions - Failed password for alice from 10.20.0.7 port 50122";
    for (auto _ : state) {
        benchmark::DoNotOptimize(line);
        benchmark::DoNotOptimize(reader.read(line, default_parts()).has_value());
    }
}
BENCHMARK(turn_away_plain_line);

}  // namespace
