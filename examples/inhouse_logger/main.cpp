// An order service whose inventory server goes away. Four workers then log a real stack trace for every order, and the
// log shows one for each tenant, followed by summaries. It fails unless the summaries account for every other one.

#include <stormfold/prometheus.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "inventory.hpp"
#include "logger.hpp"

using namespace std::chrono_literals;

namespace shop {

class OrderService {
public:
    OrderService(Logger& logger, std::uint16_t inventory_port) : logger_(&logger), inventory_port_(inventory_port) {}

    void work(std::string_view tenant) {
        for (; running_; std::this_thread::sleep_for(200us)) place_order(tenant);
    }

    void stop() { running_ = false; }

private:
    [[gnu::noinline]] void reserve_stock() const { Socket().connect(inventory_port_); }

    [[gnu::noinline]] void place_order(std::string_view tenant) {
        const std::uint64_t order = ++last_order_;
        try {
            reserve_stock();
        } catch (const TracedError& error) {
            logger_->log(Level::error, "order " + std::to_string(order) + " failed: " + error.what() + error.trace(),
                         {tenant, "dependency:inventory"});
        }
    }

    Logger* logger_;
    std::uint16_t inventory_port_;
    std::atomic<std::uint64_t> last_order_{0};
    std::atomic<bool> running_{true};
};

void run_outage(Logger& logger) {
    const Inventory inventory;
    OrderService service(logger, inventory.port());
    std::vector<std::thread> workers;
    for (const char* tenant : {"tenant:acme", "tenant:acme", "tenant:globex", "tenant:globex"}) {
        workers.emplace_back([&service, tenant] { service.work(tenant); });
    }
    logger.log(Level::info, "taking orders");
    std::this_thread::sleep_for(100ms);

    logger.log(Level::info, "the inventory server is going away");
    inventory.go_away();
    std::this_thread::sleep_for(1s);

    service.stop();
    for (std::thread& worker : workers) worker.join();
    logger.log(Level::info, "stopped");
}

}  // namespace shop

int main() {
    std::atomic<std::uint64_t> reported{0};
    stormfold::Stats stats;
    {
        shop::Logger logger(
            "orders", {.report_interval = 400ms},
            {.stamp = true, .on_summary = [&](const stormfold::Summary& summary) { reported += summary.count; }});
        shop::run_outage(logger);
        stats = logger.stats();
    }
    std::fputs(to_prometheus(stats).c_str(), stderr);
    return reported > 0 && reported == stats.suppressed ? 0 : 1;
}
