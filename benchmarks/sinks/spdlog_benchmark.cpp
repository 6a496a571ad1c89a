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
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "support/harness.hpp"

namespace {

/// Turns the last message into that of record `n`, in place, as a host formats into a buffer that is in its cache.
using Writer = std::function<void(std::size_t n, std::string& message)>;

/// The same for every row, so that the bytes they write can be compared.
constexpr std::size_t records = 100'000;

/// The rest of a 2 KB Java trace.
std::string java_frames() {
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
    return frames;
}

/// Overwrites the `width` digits that end at `end`.
void put_digits(std::string& message, std::size_t end, std::size_t width, std::size_t value) {
    for (; width > 0; --width, value /= 10) message[--end] = static_cast<char>('0' + (value % 10));
}

/// One trace, whose order number, port and duration are new in every record.
Writer traces() {
    const std::string first = "order 1088213 from 10.20.0.7:50122 failed after 1200 ms" + java_frames();
    return [first, order = first.find(" from"), port = first.find(" failed"), duration = first.find(" ms")](
               std::size_t n, std::string& message) {
        if (n == 0) message = first;
        put_digits(message, order, 7, 1'088'213 + n);
        put_digits(message, port, 5, 32'768 + (n * 7919 % 28'000));
        put_digits(message, duration, 4, 1000 + (n * 31 % 9000));
    };
}

/// Lines that differ in four words. With `is_one_statement` they have enough in common to fold.
Writer distinct_lines(bool is_one_statement) {
    std::mt19937 random(1);
    const auto word = [&] { return support::word(random() >> 12U); };
    const auto prose = [&](const char* text) { return ' ' + (is_one_statement ? text : word()) + ' '; };
    std::vector<std::string> lines(records);
    for (std::string& line : lines) {
        for (const char* text : {"could not", "the", "of", "for"}) line += prose(text) + word();
        line += " from 10.20.0.7:" + std::to_string(32'768 + (random() % 28'000)) + " after 3 tries";
    }
    return [lines = std::move(lines)](std::size_t n, std::string& message) { message = lines[n]; };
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
    Writer write;
    spdlog::level::level_enum level = spdlog::level::err;
    spdlog::level::level_enum flush_level = spdlog::level::off;
};

void log_to_file(benchmark::State& state, const Load* load, spdlog::sink_ptr (*filter)(const spdlog::sink_ptr&)) {
    const auto path = std::filesystem::temp_directory_path() / ("stormfold-bench-" + std::to_string(getpid()));
    {
        spdlog::logger logger("orders", filter(std::make_shared<spdlog::sinks::basic_file_sink_mt>(path, true)));
        logger.flush_on(load->flush_level);
        std::size_t next = 0;
        std::string message;
        for (auto _ : state) {
            load->write(next++, message);
            logger.log(load->level, spdlog::string_view_t(message));
        }
    }
    state.counters["bytes_written"] = static_cast<double>(std::filesystem::file_size(path));
    std::filesystem::remove(path);
}

const bool registered = [] {
    static const std::vector<Load> loads{
        {"storm", traces()},
        {"storm_flush_on_error", traces(), spdlog::level::err, spdlog::level::err},
        {"one_statement", distinct_lines(true)},
        {"no_repeats_error", distinct_lines(false)},
        {"no_repeats_info", distinct_lines(false), spdlog::level::info},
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
