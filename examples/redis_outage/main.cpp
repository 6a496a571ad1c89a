// A service over two Redis servers goes through a slowdown and two overlapping outages. Usage: redis-outage FOLDER
//
// It writes the same records three times: whole.log has them all, folded.log is folded, and folded-json.log has JSON
// summaries. docs/incident.md reads the folded one. `stormfold --unfold folded.spill` prints what that leaves out.

#include <stormfold/sinks/spdlog.hpp>
#include <stormfold/spill.hpp>

#include <spdlog/sinks/basic_file_sink.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "client.hpp"
#include "server.hpp"

using namespace std::chrono_literals;

namespace shop {

/// Letters only, so that no mask can remove it.
std::string user_name(std::size_t number) {
    std::string name;
    for (std::size_t rest = number * 7919; name.size() < 6; rest /= 50) {
        name += "bklmnprstv"[rest % 10];
        name += "aeiou"[rest / 10 % 5];
    }
    return name;
}

/// Workers that look up sessions for as long as it lives. Each user's is on one of the two servers.
class SessionService {
public:
    SessionService(spdlog::logger& logger, const Server& first, const Server& second) : logger_(&logger) {
        for (unsigned worker = 0; worker < 16; ++worker) {
            workers_.emplace_back([&, worker] { work(worker, {Client(first.port()), Client(second.port())}); });
        }
    }
    ~SessionService() {
        running_ = false;
        for (std::thread& worker : workers_) worker.join();
    }
    SessionService(const SessionService&) = delete;
    SessionService& operator=(const SessionService&) = delete;

private:
    void work(unsigned seed, std::array<Client, 2> clients) {
        std::mt19937 random(seed);
        for (; running_; std::this_thread::sleep_for(10ms)) {
            const std::size_t user = random() % (1 + (random() % 2000));  // Some are busier than others.
            look_up(user_name(user), clients[user % 2]);
        }
    }

    void look_up(const std::string& user, Client& client) {
        const auto start = std::chrono::steady_clock::now();
        const std::string error = client.send("GET session:" + user);
        const auto took = (std::chrono::steady_clock::now() - start) / 1ms;
        if (!error.empty()) {
            logger_->error("session lookup for user={} failed on redis 127.0.0.1:{}: {}", user, client.port(), error);
        } else if (took >= 50) {
            logger_->warn("session lookup for user={} on redis 127.0.0.1:{} took {}ms", user, client.port(), took);
        }
    }

    spdlog::logger* logger_;
    std::atomic<bool> running_{true};
    std::vector<std::thread> workers_;
};

void run_incident(spdlog::logger& logger) {
    Server first;
    Server second;
    const SessionService service(logger, first, second);
    std::this_thread::sleep_for(200ms);
    for (const auto stall : {100ms, 200ms, 1500ms, 300ms, 100ms}) {
        first.stall(stall);
        std::this_thread::sleep_for(50ms);
    }
    first.crash();
    std::this_thread::sleep_for(3s);
    second.crash();
    std::this_thread::sleep_for(2s);
    first.start();
    std::this_thread::sleep_for(2500ms);
    second.start();
    std::this_thread::sleep_for(3s);
}

}  // namespace shop

int main(int count, char** arguments) try {
    if (count != 2) {
        std::fputs("usage: redis-outage FOLDER\n", stderr);
        return 2;
    }
    std::signal(SIGPIPE, SIG_IGN);
    const std::string folder = std::string(arguments[1]) + '/';
    const auto file = [&](const char* name) -> spdlog::sink_ptr {
        return std::make_shared<spdlog::sinks::basic_file_sink_mt>(folder + name, true);
    };
    const auto folded = [&](const char* name, bool json,
                            const std::shared_ptr<stormfold::Spill>& spill) -> spdlog::sink_ptr {
        return std::make_shared<stormfold::SpdlogSink<>>(std::vector{file(name)}, stormfold::Options{.spill = spill},
                                                         stormfold::AdapterOptions{.json = json});
    };
    const auto spill = stormfold::Spill::open(folder + "folded.spill", 4 << 20);
    spdlog::logger logger(
        "", {file("whole.log"), folded("folded.log", false, spill), folded("folded-json.log", true, nullptr)});
    logger.set_pattern("%Y-%m-%dT%T.%eZ %l %v", spdlog::pattern_time_type::utc);
    shop::run_incident(logger);
} catch (const std::exception& error) {
    std::fprintf(stderr, "redis-outage: %s\n", error.what());
    return 1;
}
