// The model's time and memory. compare.py runs this beside ONNX Runtime.

#include <stormfold/deduplicator.hpp>
#include <stormfold/minilm.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>

namespace {

using namespace std::chrono_literals;

const stormfold::MiniLm* load_model(benchmark::State& state) try {
    const char* const named = std::getenv("STORMFOLD_MODEL_DIR");
    static const stormfold::MiniLm model{named != nullptr ? named : STORMFOLD_DEFAULT_MODEL_DIR};
    state.SetLabel(std::string{model.kernel()});
    return &model;
} catch (const stormfold::ModelError& error) {
    state.SkipWithError(error.what());
    return nullptr;
}

/// The whole process's peak so far, loading included. Not from getrusage, whose figure survives exec.
void report_peak_memory(benchmark::State& state) {
    std::ifstream status{"/proc/self/status"};
    for (std::string word; status >> word;) {
        if (word == "VmHWM:" && status >> word) state.counters["peak_MiB"] = std::stod(word) / 1024;
    }
}

void embed_tokens(benchmark::State& state) {
    const stormfold::MiniLm* model = load_model(state);
    if (model == nullptr) return;
    constexpr std::array one_token_words{"connection ", "refused ", "by ", "the ", "order ", "service ", "again "};
    std::string text;
    for (std::size_t i = 2; i < static_cast<std::size_t>(state.range(0)); ++i)
        text += one_token_words[i % one_token_words.size()];
    for (auto _ : state) benchmark::DoNotOptimize(model->embed_text(text));
    report_peak_memory(state);
}
BENCHMARK(embed_tokens)->Arg(16)->Arg(32)->Arg(64)->Arg(128)->Arg(256)->Unit(benchmark::kMillisecond)->UseRealTime();

/// From the `check` of a new fault until the sleeping worker has woken, embedded it and given it a cluster.
void fault_to_cluster(benchmark::State& state) {
    const stormfold::MiniLm* model = load_model(state);
    if (model == nullptr) return;
    stormfold::Deduplicator<stormfold::MiniLmPolicy> dedup{{.window = 1h}, [](const auto&) {}, {.embedder = *model}};
    std::vector<double> seconds;
    for (auto _ : state) {
        const std::size_t fault = seconds.size();
        const std::string name{static_cast<char>('G' + fault / 20), static_cast<char>('g' + fault % 20)};
        std::string trace = "java.lang.IllegalStateException: pool is closed\n\tat com.acme.billing.data.";
        trace.append(name).append("InvoiceRepository.findOverdueByCustomer(").append(name);
        trace +=
            "InvoiceRepository.java:41)\n"
            "\tat com.acme.billing.web.InvoiceController.list(InvoiceController.java:17)\n"
            "\tat java.base/java.lang.Thread.run(Thread.java:840)";
        std::this_thread::sleep_for(5ms);

        const auto start = std::chrono::steady_clock::now();
        benchmark::DoNotOptimize(dedup.check(trace));
        while (dedup.stats().queued != 0) std::this_thread::yield();
        seconds.push_back(std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count());
        state.SetIterationTime(seconds.back());
    }
    if (dedup.stats().clusters != seconds.size()) state.SkipWithError("a fault did not get its cluster");
    std::ranges::sort(seconds);
    state.counters["median_ms"] = 1000 * seconds[seconds.size() / 2];
    report_peak_memory(state);
}
BENCHMARK(fault_to_cluster)->Iterations(101)->Unit(benchmark::kMillisecond)->UseManualTime();

}  // namespace
