#include <stormfold/sinks/spdlog.hpp>

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <atomic>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "scenarios.hpp"

namespace {

/// Leaves spdlog's registry empty, before and after a test.
struct EmptyRegistry {
    EmptyRegistry() { spdlog::drop_all(); }
    ~EmptyRegistry() { spdlog::drop_all(); }
    EmptyRegistry(const EmptyRegistry&) = delete;
    EmptyRegistry& operator=(const EmptyRegistry&) = delete;
};

void refuse(spdlog::logger& logger, int times) {
    for (int round = 0; round < times; ++round) logger.error("refused");
}

/// A sink with no lock, which notices two threads inside it at once. It takes its time over each summary.
class OverlapDetector final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    std::atomic<int> summaries{0};
    std::atomic<bool> overlapped{false};

private:
    void sink_it_(const spdlog::details::log_msg& message) override {
        if (inside_++ != 0) overlapped = true;
        if (contains({message.payload.data(), message.payload.size()}, "DUPLICATE_SUPPRESSED")) {
            std::this_thread::sleep_for(std::chrono::milliseconds(30));
            ++summaries;
        }
        --inside_;
    }
    void flush_() override {}

    std::atomic<int> inside_{0};
};

}  // namespace

#ifdef __linux__
TEST_CASE("spdlog: one thread folds the whole registry, and each summary goes to its own logger's sinks", "[fork]") {
    constexpr int loggers = 41;
    const LogFile file;
    const bool shuts_down = GENERATE(false, true);
    const int status = in_child([&] {
        const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
        for (int n = 0; n < loggers; ++n) spdlog::basic_logger_st(std::to_string(n), file.path(std::to_string(n)));
        stormfold::fold_all(patient(), {}, {{"7", patient()}});
        if (threads() != 2) std::_Exit(1);
        for (int n = 0; n < loggers; ++n) refuse(*spdlog::get(std::to_string(n)), n + 2);
        if (shuts_down) spdlog::shutdown();
    });
    CHECK(status == 0);
    for (std::size_t n = 0; n < loggers; ++n) {
        CHECK(file.lines(std::to_string(n)).size() == 2);
        CHECK(file.tally("refused", std::to_string(n)).suppressed == n + 1);
    }
}
#endif

TEST_CASE("spdlog: a logger may have options of its own, or be left alone, and none is folded twice") {
    const LogFile file;
    const EmptyRegistry registry;
    for (const char* name : {"orders", "db", "audit", "early"}) spdlog::basic_logger_st(name, file.path(name));
    const auto early = stormfold::fold(*spdlog::get("early"), patient());
    stormfold::Options generous = patient();
    generous.pass_first = 3;
    const auto folded = stormfold::fold_all(patient(), {}, {{"db", generous}, {"audit", std::nullopt}});
    spdlog::apply_all([](const auto& logger) { refuse(*logger, 10); });

    spdlog::get("orders")->critical("giving up");
    spdlog::apply_all([](const auto& logger) { logger->flush(); });
    CHECK(file.tally("refused", "orders").suppressed == 9);
    CHECK(file.tally("refused", "db").suppressed == 7);
    CHECK(file.tally("refused", "audit").passed.size() == 10);
    CHECK(folded->gate().stats().records == 21);
    CHECK(folded->gate().stats().suppressed == 16);
    CHECK(early->gate().stats().records == 10);
}

TEST_CASE("spdlog: a dropped logger gets its counts, and neither a clone nor a successor gets another's") {
    const LogFile file;
    const EmptyRegistry registry;
    spdlog::basic_logger_st("orders", file.path("first"));
    spdlog::basic_logger_st("billing", file.path("billing"));
    const auto folded = stormfold::fold_all(patient());
    refuse(*spdlog::get("billing"), 3);
    refuse(*spdlog::get("orders"), 5);
    refuse(*spdlog::get("orders")->clone("billing"), 7);
    spdlog::drop("orders");
    CHECK(file.tally("refused", "first").passed.size() == 2);
    CHECK(file.tally("refused", "first").total() == 12);

    folded->add(*spdlog::basic_logger_st("orders", file.path("second")));
    refuse(*spdlog::get("orders"), 9);
    folded->gate().flush();
    CHECK(file.tally("refused", "second").passed.size() == 1);
    CHECK(file.tally("refused", "second").total() == 9);
    CHECK(file.tally("refused", "billing").total() == 3);
    CHECK(folded->gate().stats().handler_failures == 0);
}

TEST_CASE("spdlog: loggers that share a single-threaded sink lose nothing to the gate's thread") {
    using namespace std::chrono_literals;
    const LogFile file;
    {
        const EmptyRegistry registry;
        const auto shared = std::make_shared<spdlog::sinks::basic_file_sink_st>(file.path());
        for (const char* name : {"0", "1", "2"}) {
            const auto own = std::make_shared<spdlog::sinks::basic_file_sink_st>(file.path(name));
            spdlog::register_logger(std::make_shared<spdlog::logger>(name, spdlog::sinks_init_list{own, shared}));
        }
        stormfold::fold_all({.report_interval = 1ms, .batch_limit = 97}, {.poll_period = 1ms});
        on_threads(3, [](std::size_t index) { refuse(*spdlog::get(std::to_string(index)), 1000); });
    }
    CHECK(file.tally("refused").total() == 3000);
    CHECK(file.tally("refused", "1").total() == 1000);
}

TEST_CASE("spdlog: the gate's thread keeps out of a sink that the program is using through another logger") {
    using namespace std::chrono_literals;
    const EmptyRegistry registry;
    const auto shared = std::make_shared<OverlapDetector>();
    const auto orders = std::make_shared<spdlog::logger>("orders", shared);
    const auto audit = std::make_shared<spdlog::logger>("audit", shared);
    const stormfold::Options options{.window = 50ms};
    const stormfold::AdapterOptions adapter{.poll_period = 1ms};
    spdlog::register_logger(audit);

    SECTION("that is not folded") {
        spdlog::register_logger(orders);
        stormfold::fold_all(options, adapter, {{"audit", std::nullopt}});
    }
    SECTION("that was left unfolded before the first was added") {
        stormfold::fold_all(options, adapter, {{"audit", std::nullopt}})->add(*orders);
    }
    SECTION("that has a gate of its own") {
        stormfold::fold(*orders, options, adapter);
        stormfold::fold(*audit, options, adapter);
    }
    refuse(*orders, 100);
    CHECK(eventually([&] {
        audit->info("signed in");
        return shared->summaries > 0;
    }));
    CHECK_FALSE(shared->overlapped);
}

TEST_CASE("spdlog: a logger that ends takes only its own counts") {
    const LogFile file;
    const EmptyRegistry registry;
    const auto orders = spdlog::basic_logger_st("orders", file.path());
    const auto folded = stormfold::fold_all(patient());
    const spdlog::sink_ptr sink = std::make_shared<spdlog::sinks::basic_file_sink_st>(file.path("connections"));
    const int errors = GENERATE(0, 3);
    const bool same_name = GENERATE(false, true);
    for (int n = 0; n < 50; ++n) {
        spdlog::logger connection("connection" + (same_name ? "" : std::to_string(n)), sink);
        folded->add(connection);
        refuse(*orders, 1);
        refuse(connection, errors);
    }
    CHECK(std::cmp_equal(file.tally("refused", "connections").total(), 50 * errors));
    folded->gate().flush();
    CHECK(file.lines().size() == 2);
    CHECK(file.tally("refused").total() == 50);
    CHECK(folded->gate().stats().handler_failures == 0);
}

#ifdef __GLIBC__
TEST_CASE("spdlog: a logger that ends leaves no memory behind") {
    const EmptyRegistry registry;
    const auto folded = stormfold::fold_all(patient());
    const std::size_t before = mallinfo2().uordblks;
    for (int n = 0; n < 5000; ++n) {
        spdlog::logger connection("connection" + std::to_string(n), std::make_shared<OverlapDetector>());
        folded->add(connection);
    }
    CHECK(mallinfo2().uordblks < before + 100'000);
}
#endif
