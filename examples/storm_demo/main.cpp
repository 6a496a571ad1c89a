// Four threads log an outage for three seconds. This prints what a reader of the log would see, then the totals.

#include <stormfold/stormfold.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

std::string number(std::mt19937& random, unsigned below) { return std::to_string(random() % below); }

std::string header(std::mt19937& random) {
    return "ERROR [pool-1-thread-" + number(random, 64) + "] request " + number(random, 10'000'000) + ": ";
}

/// One fault, reached from three callers: one group with three variants.
std::string database_down(std::mt19937& random, const std::string& reason) {
    constexpr std::array callers{"CheckoutService.pay", "CartService.refresh", "InvoiceJob.run"};
    return header(random) + "query failed\njava.net.ConnectException: " + reason +
           "\n\tat java.base/sun.nio.ch.Net.connect0(Native Method)"
           "\n\tat com.shop.OrderRepository.load(OrderRepository.java:88)"
           "\n\tat com.shop." +
           callers[random() % callers.size()] + "(Unknown Source)";
}

/// Two faults: addresses and times are masked, and the status is kept.
std::string upstream_error(std::mt19937& random) {
    return header(random) + "upstream 10.0." + number(random, 256) + '.' + number(random, 256) +
           ":8443 answered HTTP " + (random() % 4 == 0 ? "504" : "503") + " after " + number(random, 900) + "ms";
}

void print(const std::string& text) { std::puts(text.c_str()); }

}  // namespace

int main() {
    std::atomic<std::uint64_t> logged = 0;
    std::atomic<std::uint64_t> shown = 0;
    std::atomic<std::uint64_t> counted = 0;

    stormfold::Deduplicator<> dedup{{}, [&](const stormfold::Summary& summary) {
                                        counted += summary.count;
                                        print(to_string(summary));
                                    }};
    const auto log = [&](const std::string& text) {
        ++logged;
        if (!dedup.check(text).should_log()) return;
        ++shown;
        print(text);
    };

    const auto end = std::chrono::steady_clock::now() + 3s;
    const auto serve_requests = [&](unsigned seed) {
        std::mt19937 random(seed);
        while (std::chrono::steady_clock::now() < end) {
            log(random() % 3 == 0 ? upstream_error(random) : database_down(random, "Connection refused"));
        }
    };
    std::vector<std::thread> threads;
    for (unsigned seed = 1; seed <= 4; ++seed) threads.emplace_back(serve_requests, seed);

    // In the thick of it, one record of another fault that looks almost the same.
    std::this_thread::sleep_for(1s);
    std::mt19937 random(0);
    log(database_down(random, "Connection timed out"));

    for (std::thread& thread : threads) thread.join();
    dedup.flush();

    print('\n' + std::to_string(logged) + " records logged: " + std::to_string(shown) + " shown, and " +
          std::to_string(counted) + " counted in " + std::to_string(dedup.stats().summaries) + " summaries.");
    return logged == shown + counted ? 0 : 1;
}
