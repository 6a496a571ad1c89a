#include "templates/log.hpp"

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

namespace {

using namespace templates_test;

constexpr std::size_t line_count = 1 << 15;
constexpr std::string_view header = "2024-05-17 10:15:01.123 ERROR [pool-1-thread-7] shop.auth.Gateway - ";

/// Lines of about 130 bytes with new names at each `{}`.
std::vector<std::string> storm(std::string_view form) {
    std::mt19937 random{1};
    std::vector<std::string> lines(line_count);
    for (std::string& line : lines) line = std::string{header} + fill(form, [&] { return random_name(random); });
    return lines;
}

/// Lines of about 130 bytes that share only the header. Their words differ in number and length.
std::vector<std::string> flood() {
    std::mt19937 random{2};
    std::vector<std::string> lines(line_count, std::string{header});
    for (std::string& line : lines) {
        while (line.size() < 127) line += random_text(random, "aeghiklmnoprstu", 3 + random() % 7) + ' ';
    }
    return lines;
}

/// A whole `check`, at 50,000 lines a second.
void check(benchmark::State& state, const std::vector<std::string>& lines) {
    Log log{.options{}};
    std::uint64_t turn = 0;
    double folded = 0;
    for ([[maybe_unused]] auto _ : state) {
        log.clock.advance(20us);
        turn = (turn + 1) % line_count;
        folded += log.shows(lines[turn]) ? 0 : 1;
    }
    state.counters["folded"] = {folded, benchmark::Counter::kAvgIterations};
}

constexpr std::string_view word = "Failed password for {} from 10.2.3.4 port 40122 after 3 tries";
constexpr std::string_view fields = "upload failed user={} host={}.example.com path=/srv/{}";

BENCHMARK_CAPTURE(check, new_word, storm(word));
BENCHMARK_CAPTURE(check, new_fields, storm(fields));
BENCHMARK_CAPTURE(check, flood, flood());

}  // namespace
