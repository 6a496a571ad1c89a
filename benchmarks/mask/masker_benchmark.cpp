// The cost of a fingerprint with each kernel, beside MurmurHash64A of the raw bytes; and that it stays linear.
#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/mask/masker.hpp>

#include <benchmark/benchmark.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fresh_batches.hpp"
#include "support/on_kernel.hpp"

namespace {

/// Real traces, or their first lines.
template <class Work>
void add_storms(const std::string& name, const Work& work) {
    for (const bool first_lines : {false, true}) {
        benchmark::RegisterBenchmark(((first_lines ? "lines/" : "traces/") + name).c_str(),
                                     [=](benchmark::State& state) {
                                         std::vector<std::string> records = support::fixture_traces(32);
                                         for (std::string& record : records)
                                             record = record.substr(0, first_lines ? record.find('\n') : record.size());
                                         support::time_on_fresh_values(state, records, work);
                                     })
            ->UseRealTime();
    }
}

void add_real_records() {
    add_storms("raw_hash", stormfold::Murmur64A{});
    for (const auto& kernel : stormfold::detail::mask::kernels) {
        if (!kernel.supported()) continue;
        const stormfold::Masker masker = stormfold::detail::mask::on_kernel({}, kernel);
        add_storms(std::string{kernel.name},
                   [masker](std::string_view text) { return masker.fingerprint(text, stormfold::Murmur3{}); });
    }
}

/// Each shape repeats what costs most in one rule. Bytes per second must not fall as the size grows.
void add_worst_shapes() {
    const std::vector<std::pair<std::string, std::string>> shapes{
        {"one_token", "a"},      {"spaces", " "},           {"numbers", "1 "},      {"statuses", "503 "},
        {"cues", "code=1 "},     {"hex_groups", "ab:"},     {"offsets", "x+0x1"},   {"addresses", "0x55d0c0a011b9 "},
        {"colours", "\x1b[0ma"}, {"stray_escapes", "\x1b"}, {"brackets", "[pool-"}, {"open_quotes", "user=\"a\\"},
    };
    const stormfold::Masker masker{{.mask_fields = {"user"}}};
    for (const auto& [name, unit] : shapes) {
        for (const std::size_t size : {10'000U, 100'000U, 1'000'000U}) {
            std::string text;
            while (text.size() < size) text += unit;
            const std::string title = "worst/" + name + "/" + std::to_string(size);
            benchmark::RegisterBenchmark(title.c_str(), [masker, text](benchmark::State& state) {
                for (auto _ : state) benchmark::DoNotOptimize(masker.fingerprint(text, stormfold::Murmur3{}));
                state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
            });
        }
    }
}

[[maybe_unused]] const bool registered = (add_real_records(), add_worst_shapes(), true);

}  // namespace
