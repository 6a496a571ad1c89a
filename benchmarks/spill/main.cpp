// What a spill adds to a check, and the bytes that it takes, beside lz4 and zstd. Usage: bench-spill [FOLDER]
//
// The compressors end a block after each record, since only then would it survive a kill. They write to memory that
// stays in the cache, while the spill's time includes the page faults of a new file in FOLDER. All take turns on the
// same small batches of fresh records, and the times are this thread's CPU time.

#include <stormfold/spill.hpp>
#include <stormfold/stormfold.hpp>

#include <lz4.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/gateway_storm.hpp"

namespace {

using namespace std::chrono_literals;
using Storm = std::function<void(std::string&)>;

/// Linked blocks, each with the four bytes of its size that lz4's frame format has.
class Lz4 {
public:
    std::size_t operator()(std::string_view record) {
        if (used_ + record.size() > history_.size()) used_ = 0;
        char* const copy = &history_[used_];
        used_ += record.copy(copy, record.size());
        return 4 + static_cast<std::size_t>(LZ4_compress_fast_continue(stream_.get(), copy, out_.data(),
                                                                       static_cast<int>(record.size()),
                                                                       static_cast<int>(out_.size()), 1));
    }

private:
    std::unique_ptr<LZ4_stream_t, decltype(&LZ4_freeStream)> stream_{LZ4_createStream(), LZ4_freeStream};
    std::vector<char> history_ = std::vector<char>(128 << 10);
    std::vector<char> out_ = std::vector<char>(16 << 10);
    std::size_t used_ = 0;
};

class Zstd {
public:
    Zstd() { ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1); }

    std::size_t operator()(std::string_view record) {
        ZSTD_inBuffer in{record.data(), record.size(), 0};
        ZSTD_outBuffer out{out_.data(), out_.size(), 0};
        if (ZSTD_compressStream2(context_.get(), &out, &in, ZSTD_e_flush) != 0) throw std::runtime_error("zstd failed");
        return out.pos;
    }

private:
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::vector<char> out_ = std::vector<char>(16 << 10);
};

/// One statement: a time, a request's number and a duration, and then `rest`.
Storm storm_of(const std::string& rest) {
    return [rest, random = std::mt19937_64(1), milliseconds = 0U](std::string& out) mutable {
        ++milliseconds;
        std::array<char, 128> head{};
        std::snprintf(head.data(), head.size(),
                      "2026-03-01T09:%02u:%02u.%03uZ ERROR request %u failed after %u ms: ", milliseconds / 60'000 % 60,
                      milliseconds / 1000 % 60, milliseconds % 1000, static_cast<unsigned>(random() % 10'000'000),
                      static_cast<unsigned>(random() % 900));
        out.append(head.data()).append(rest);
    };
}

double cpu_nanoseconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

/// The pages of the file that have entries, so examples are counted as well as rows.
double bytes_used(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::array<char, 4096> page{};
    double used = 0;
    while (file.read(page.data(), page.size())) used += std::count(page.begin(), page.end(), '\0') < 4000 ? 4096 : 0;
    return used;
}

void compare(const char* name, const Storm& storm, std::size_t batch_size, std::size_t batches,
             const std::filesystem::path& path) {
    const auto ignore = [](const stormfold::Summary& /*summary*/) {};
    stormfold::Deduplicator<> plain{{.window = 1h}, ignore};
    stormfold::Deduplicator<> spilling{{.window = 1h, .spill = stormfold::Spill::open(path)}, ignore};
    Lz4 lz4;
    Zstd zstd;
    std::vector<std::string> batch(batch_size);
    std::array<double, 4> times{};
    std::array<double, 4> bytes{};
    const auto run = [&](std::size_t index, auto&& work) {
        std::size_t total = 0;
        const double start = cpu_nanoseconds();
        for (const std::string& record : batch) total += work(record);
        times[index] += cpu_nanoseconds() - start;
        bytes[index] += static_cast<double>(total);
    };
    const auto checking = [](stormfold::Deduplicator<>& dedup) {
        return [&dedup](std::string_view record) { return dedup.check(record).should_log() ? 0 : record.size(); };
    };
    for (std::size_t round = 0; round < batches; ++round) {
        if (round == batches / 5) times = {};  // Both deduplicators have cut their stencils.
        for (std::string& record : batch) {
            record.clear();
            storm(record);
        }
        run(round % 2, checking(round % 2 == 0 ? plain : spilling));
        run(1 - round % 2, checking(round % 2 == 0 ? spilling : plain));
        run(2, lz4);
        run(3, zstd);
    }
    if (stormfold::SpillReader::open(path)->has_wrapped()) throw std::runtime_error("the spill has wrapped");
    const auto all = static_cast<double>(batches * batch_size);
    const std::size_t timed = (batches - batches / 5) * batch_size;
    for (double& time : times) time /= static_cast<double>(timed);
    std::printf("%-8s %6.0f %9.0f %9.1f %6.1f %9.0f %6.1f %9.0f %6.1f %12.2f\n", name, bytes[0] / all, times[0],
                times[1] - times[0], bytes_used(path) / all, times[2], bytes[2] / all, times[3], bytes[3] / all,
                (times[1] - times[0]) / times[2]);
    remove(path);
}

}  // namespace

int main(int count, char** arguments) try {
    const std::filesystem::path path = (count > 1 ? arguments[1] : std::filesystem::temp_directory_path()) /
                                       ("bench-" + std::to_string(getpid()) + ".spill");
    std::string trace = support::gateway::database_fault(support::gateway::CallPath(0));
    trace = "\norg.postgresql.util.PSQLException: Connection to db failed." + trace.substr(trace.find("\n\tat")) +
            support::gateway::java_socket_cause("java.net.SocketException: Socket closed");
    std::puts("          bytes  check ns  spill ns  bytes    lz4 ns  bytes   zstd ns  bytes  spill / lz4");
    compare("line", storm_of("connection refused by upstream inventory.internal"), 2000, 1000, path);
    compare("trace", storm_of(trace), 200, 3000, path);
    support::GatewayStorm gateway(1);
    compare("gateway", [&](std::string& out) { gateway.append(out); }, 200, 1500, path);
} catch (const std::exception& error) {
    std::fprintf(stderr, "bench-spill: %s\n", error.what());
    return 1;
}
