// A log call through spdlog to a file: with no filter, behind dup_filter_sink, and behind SpdlogSink.
#include <stormfold/sinks/spdlog.hpp>

#include <benchmark/benchmark.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/dup_filter_sink.h>
#include <unistd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "support/harness.hpp"

namespace {

using Messages = std::vector<std::string>;

/// The same for every row, so that the bytes they write can be compared.
constexpr std::size_t records = 100'000;

/// One 2 KB Java trace whose order number, port and duration take `distinct` values.
Messages traces(std::size_t distinct) {
    std::string frames =
        "\njava.net.ConnectException: Connection refused\n"
        "\tat java.base/sun.nio.ch.Net.pollConnect(Native Method)\n"
        "\tat java.base/sun.nio.ch.NioSocketImpl.connect(NioSocketImpl.java:602)\n"
        "\tat java.base/java.net.Socket.connect(Socket.java:633)\n"
        "\tat com.acme.data.Orders.load(Orders.java:41)";
    for (std::uint64_t frame = 0; frames.size() < 1960; ++frame) {
        frames += "\n\tat org.eclipse.jetty.server.handler.ScopedHandler." + support::word(frame) +
                  "(ScopedHandler.java:" + std::to_string(100 + (frame * 37)) + ")";
    }
    Messages messages;
    for (std::size_t n = 0; n < distinct; ++n) {
        messages.push_back("order " + std::to_string(88213 + n) + " from 10.20.0.7:" + std::to_string(50122 + n) +
                           " failed after " + std::to_string(n * 7) + " ms" + frames);
    }
    return messages;
}

/// Lines that differ in several words, so that none folds.
Messages unrelated_lines() {
    std::mt19937 random(1);
    const auto word = [&] { return support::word(random() >> 12U); };
    Messages messages(records);
    for (std::string& message : messages) {
        message = "could not " + word() + " the " + word() + " of " + word() + " for " + word() +
                  " from 10.20.0.7:50122 after 3 tries";
    }
    return messages;
}

spdlog::sink_ptr no_filter(const spdlog::sink_ptr& file) { return file; }

spdlog::sink_ptr dup_filter(const spdlog::sink_ptr& file) {
    auto filter = std::make_shared<spdlog::sinks::dup_filter_sink_mt>(std::chrono::seconds(2));
    filter->add_sink(file);
    return filter;
}

spdlog::sink_ptr stormfold_sink(const spdlog::sink_ptr& file) {
    return std::make_shared<stormfold::SpdlogSink<>>(std::vector{file});
}

struct Load {
    std::string name;
    Messages messages;
    spdlog::level::level_enum level = spdlog::level::err;
    spdlog::level::level_enum flush_level = spdlog::level::off;
};

void log_to_file(benchmark::State& state, const Load* load, spdlog::sink_ptr (*filter)(const spdlog::sink_ptr&)) {
    const auto path = std::filesystem::temp_directory_path() / ("stormfold-bench-" + std::to_string(getpid()));
    {
        spdlog::logger logger("orders", filter(std::make_shared<spdlog::sinks::basic_file_sink_mt>(path, true)));
        logger.flush_on(load->flush_level);
        std::size_t next = 0;
        for (auto _ : state) {
            logger.log(load->level, spdlog::string_view_t(load->messages[next]));
            if (++next == load->messages.size()) next = 0;
        }
    }
    state.counters["bytes_written"] = static_cast<double>(std::filesystem::file_size(path));
    std::filesystem::remove(path);
}

const bool registered = [] {
    static const std::vector<Load> loads{
        {"storm", traces(64)},
        {"storm_flush_on_error", traces(64), spdlog::level::err, spdlog::level::err},
        {"storm_of_identical_bytes", traces(1)},
        {"no_repeats_error", unrelated_lines()},
        {"no_repeats_info", unrelated_lines(), spdlog::level::info},
    };
    for (const Load& load : loads) {
        for (const auto& [name, filter] :
             {std::pair{"no_filter", &no_filter}, {"dup_filter_sink", &dup_filter}, {"stormfold", &stormfold_sink}}) {
            benchmark::RegisterBenchmark((load.name + "/" + name).c_str(), log_to_file, &load, filter)
                ->Iterations(records)
                ->UseRealTime();
        }
    }
    return true;
}();

}  // namespace
