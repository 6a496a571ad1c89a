#include <stormfold/sinks/spdlog.hpp>

#include <spdlog/async.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>
#if __has_include(<spdlog/mdc.h>)
#include <spdlog/mdc.h>
#endif

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "scenarios.hpp"

namespace {

/// A single-threaded sink, so that the thread sanitizer sees any write that the adapter fails to serialise.
spdlog::sink_ptr file_sink(const std::string& path) {
    return std::make_shared<spdlog::sinks::basic_file_sink_st>(path);
}

/// Reads a thread_local, as spdlog's formatter reads its MDC from 1.14 on, and aborts if that is already destroyed.
class ThreadContextFormatter final : public spdlog::formatter {
public:
    void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
        thread_local bool destroyed = false;
        struct Context {
            ~Context() { destroyed = true; }
        };
        thread_local const Context context;
        if (destroyed) std::abort();
        out.append(message.payload.begin(), message.payload.end());
        out.push_back('\n');
    }

    [[nodiscard]] std::unique_ptr<spdlog::formatter> clone() const override {
        return std::make_unique<ThreadContextFormatter>();
    }
};

class BrokenSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    explicit BrokenSink(std::string problem) : problem_(std::move(problem)) {}

private:
    void sink_it_(const spdlog::details::log_msg& /*message*/) override { throw std::runtime_error(problem_); }
    void flush_() override { throw std::runtime_error(problem_ + " at flush"); }

    std::string problem_;
};

template <bool asynchronous>
class SpdlogService final : public Service {
public:
    SpdlogService(const LogFile& file, const stormfold::Options& options, const stormfold::AdapterOptions& adapter)
        : file_(&file),
          sink_(std::make_shared<stormfold::SpdlogSink<>>(std::vector{file_sink(file.path())}, options, adapter)),
          // So short a queue is nearly always full: a handler that logged from the pool's thread would hang.
          pool_(asynchronous ? std::make_shared<spdlog::details::thread_pool>(4, 1) : nullptr),
          orders_(make_logger("orders")),
          billing_(make_logger("billing")) {}

    stormfold::Gate<>& gate() override { return sink_->gate(); }

    // The pool ends first. Its thread would otherwise free a logger, after a count that the thread sanitizer cannot see
    // inside spdlog's shared library.
    ~SpdlogService() override { pool_.reset(); }

    void log(stormfold::Level level, const char* logger, const std::string& text) override {
        (orders_->name() == logger ? orders_ : billing_)->log(static_cast<spdlog::level::level_enum>(level), text);
    }

    void die() override {
        orders_->critical("giving up");
        if (asynchronous) eventually([&] { return file_->tally("giving up").total() == 1; });
        std::abort();
    }

private:
    std::shared_ptr<spdlog::logger> make_logger(const std::string& name) {
        std::shared_ptr<spdlog::logger> logger = asynchronous
                                                     ? std::make_shared<spdlog::async_logger>(name, sink_, pool_)
                                                     : std::make_shared<spdlog::logger>(name, sink_);
        logger->set_pattern("%l %n %v");
        logger->flush_on(spdlog::level::err);
        return logger;
    }

    const LogFile* file_;
    std::shared_ptr<stormfold::SpdlogSink<>> sink_;
    std::shared_ptr<spdlog::details::thread_pool> pool_;
    std::shared_ptr<spdlog::logger> orders_;
    std::shared_ptr<spdlog::logger> billing_;
};

}  // namespace

TEST_CASE("spdlog, synchronous") { check_adapter(start<SpdlogService<false>>); }

TEST_CASE("spdlog, asynchronous") { check_adapter(start<SpdlogService<true>>); }

TEST_CASE("spdlog: each sink behind the adapter keeps its own level") {
    const LogFile file;
    {
        spdlog::logger logger("orders", file_sink(file.path()));
        const auto sink = stormfold::fold(logger, patient());
        const spdlog::sink_ptr errors = file_sink(file.path("errors"));
        const spdlog::sink_ptr removed = file_sink(file.path("removed"));
        errors->set_level(spdlog::level::err);
        sink->add_sink(errors);
        sink->add_sink(removed);
        sink->remove_sink(removed);
        for (int round = 0; round < 10; ++round) {
            logger.warn("slow");
            logger.error("refused");
        }
    }
    CHECK(file.tally("slow").total() == 10);
    CHECK(file.tally("slow", "errors").total() == 0);
    CHECK(file.tally("refused", "errors").total() == 10);
    CHECK(file.lines("removed").empty());
}

TEST_CASE("spdlog: a logger's sinks keep their places, and take a level or a pattern there") {
    const LogFile file;
    {
        spdlog::logger logger("orders", {file_sink(file.path()), file_sink(file.path("second"))});
        const auto sink = stormfold::fold(logger, patient(), {.stamp = true});
        REQUIRE(logger.sinks().size() == 2);
        logger.sinks()[0]->set_level(spdlog::level::err);
        logger.sinks()[1]->set_pattern("second: %v");
        for (int round = 0; round < 10; ++round) {
            logger.warn("slow");
            logger.error("refused");
        }
        CHECK(sink->gate().stats().records == 20);
    }
    CHECK(file.tally("slow").total() == 0);
    CHECK(file.tally("refused").total() == 10);
    CHECK(file.tally("second: ").total() == 0);
    CHECK(file.tally("second: [StackHash=", "second").passed.size() == 2);
    CHECK(file.tally("second: ", "second").total() == 20);
}

TEST_CASE("spdlog: a level that is lowered after folding holds from the next record") {
    const auto level = GENERATE(spdlog::level::trace, spdlog::level::debug, spdlog::level::warn);
    const bool has_two_sinks = GENERATE(false, true);
    enum class Way { only_the_logger, the_logger, own_pointer, another_logger };
    const Way way = GENERATE(Way::only_the_logger, Way::the_logger, Way::own_pointer, Way::another_logger);
    const LogFile file;
    {
        spdlog::sink_ptr own = file_sink(file.path());
        own->set_level(spdlog::level::err);
        spdlog::logger logger("orders", own);
        spdlog::logger other("billing");
        if (has_two_sinks) logger.sinks().push_back(file_sink(file.path("second")));
        if (way == Way::another_logger) other.sinks().push_back(own);
        if (way == Way::only_the_logger) own.reset();
        logger.set_level(spdlog::level::trace);
        stormfold::fold(logger, patient());
        stormfold::fold(other, patient());
        if (way == Way::only_the_logger) CHECK(logger.sinks()[0]->level() == spdlog::level::err);
        logger.info("before");

        spdlog::sinks::sink& lowered =
            way == Way::own_pointer ? *own : *(way == Way::another_logger ? other : logger).sinks()[0];
        const spdlog::level::level_enum saved = lowered.level();
        lowered.set_level(level);
        for (int n = spdlog::level::trace; n <= spdlog::level::err; ++n) {
            logger.log(static_cast<spdlog::level::level_enum>(n), "lowered");
        }
        lowered.set_level(saved);
        logger.info("after");
    }
    CHECK(std::cmp_equal(file.tally("lowered").total(), spdlog::level::err - level + 1));
    CHECK(file.lines().size() == file.tally("lowered").total());
}

TEST_CASE("spdlog: a sink that is added gets the levels that the logger's own sinks refuse") {
    const LogFile file;
    {
        spdlog::logger logger("orders", file_sink(file.path()));
        logger.sinks()[0]->set_level(spdlog::level::err);
        stormfold::fold(logger, patient())->add_sink(file_sink(file.path("added")));
        logger.info("started");
    }
    CHECK(file.lines().empty());
    CHECK(file.lines("added").size() == 1);
}

TEST_CASE("spdlog: one of a folded logger's sinks may be lent to another logger, or erased") {
    const LogFile file;
    {
        spdlog::logger logger("orders", {file_sink(file.path("erased")), file_sink(file.path())});
        stormfold::fold(logger, patient());
        REQUIRE(logger.sinks().size() == 2);
        spdlog::logger borrower("billing", logger.sinks()[1]);
        logger.sinks().erase(logger.sinks().begin());
        for (int round = 0; round < 10; ++round) {
            logger.error("refused");
            borrower.error("timed out");
        }
    }
    CHECK(file.lines("erased").empty());
    CHECK(file.tally("refused").suppressed == 9);
    CHECK(file.tally("timed out").suppressed == 9);
}

TEST_CASE("spdlog: an error handler may log between two sinks of one record") {
    const LogFile file;
    spdlog::logger alerts("alerts", {file_sink(file.path("alerts")), file_sink(file.path("more alerts"))});
    spdlog::logger logger("orders", {std::make_shared<BrokenSink>("disk full"), file_sink(file.path())});
    logger.set_error_handler([&](const std::string& error) { alerts.error(error); });
    stormfold::fold(alerts, patient());
    const auto sink = stormfold::fold(logger, patient());
    logger.error("refused");
    logger.flush();
    CHECK(file.tally("refused").passed.size() == 1);
    CHECK(sink->gate().stats().records == 1);
}

TEST_CASE("spdlog: dump_backtrace shows every record, and counts none again") {
    const LogFile file;
    {
        std::vector sinks{file_sink(file.path())};
        if (GENERATE(false, true)) sinks.insert(sinks.begin(), file_sink(file.path("other")));
        auto pool = std::make_shared<spdlog::details::thread_pool>(4, 1);
        const std::shared_ptr<spdlog::logger> logger =
            GENERATE(false, true) ? std::make_shared<spdlog::async_logger>("orders", sinks.begin(), sinks.end(), pool)
                                  : std::make_shared<spdlog::logger>("orders", sinks.begin(), sinks.end());
        stormfold::fold(*logger, patient());
        logger->enable_backtrace(8);
        for (int round = 0; round < 3; ++round) logger->error("refused");
        logger->dump_backtrace();
        for (int round = 0; round < 5; ++round) logger->error("refused");
        logger->info("done");
        logger->flush();
        REQUIRE(eventually([&] { return file.tally("done").total() == 1; }));
        pool.reset();  // Joins its thread, which may still be using the sink.
    }
    CHECK(file.tally("refused").passed.size() == 1 + 3);
    CHECK(file.tally("refused").suppressed == 2 + 5);
}

TEST_CASE("spdlog: on_summary never runs inside a log call, and a blocked one delays one critical record at most") {
    const LogFile file;
    std::atomic<bool> released{false};
    std::atomic<bool> inside_log_call{false};
    std::atomic<std::uint64_t> heard{0};
    const auto listener = [&, logging = std::this_thread::get_id()](const stormfold::Summary& summary) {
        if (!released && std::this_thread::get_id() == logging) {
            inside_log_call = true;
        } else if (eventually([&] { return released.load(); })) {
            heard += summary.count;
        }
    };
    spdlog::logger logger("orders", file_sink(file.path()));
    const std::chrono::hours period(GENERATE(0, 1));
    const auto sink = stormfold::fold(logger, patient(), {.poll_period = period, .on_summary = listener});
    // Were each of these to wait for the listener, it would have given up long before the last.
    for (int round = 0; round < 1000; ++round) {
        logger.error("refused");
        logger.critical("giving up");
    }
    released = true;
    CHECK_FALSE(inside_log_call);
    if (period.count() != 0) CHECK(eventually([&] { return heard > 0; }));
    sink->gate().flush();
    CHECK(heard == 999);
}

TEST_CASE("spdlog: a registered logger reports its counts at shutdown, or else at exit") {
    const LogFile file;
    const bool shuts_down = GENERATE(false, true);
    const int status = in_child([&] {
        stormfold::fold(*spdlog::basic_logger_mt("orders", file.path()), patient());
        spdlog::get("orders")->set_formatter(std::make_unique<ThreadContextFormatter>());
        for (int round = 0; round < 10; ++round) spdlog::get("orders")->error("refused");
        if (!shuts_down) return;
        spdlog::shutdown();
        std::_Exit(0);
    });
    CHECK(status == 0);
    CHECK(file.tally("refused").suppressed == 9);
}

TEST_CASE("spdlog: a handler that uses the registry is done once the gate is flushed") {
    const LogFile file;
    const int status = in_child([&] {
        const auto handler = [](const stormfold::Summary&) { spdlog::get("orders")->info("handler ran"); };
        const std::weak_ptr sink =
            stormfold::fold(*spdlog::basic_logger_mt("orders", file.path()), {.batch_limit = 10},
                            {.poll_period = std::chrono::milliseconds(1), .on_summary = handler});
        for (int round = 0; round < 1005; ++round) spdlog::get("orders")->error("refused");
        sink.lock()->gate().flush();
        spdlog::shutdown();
    });
    CHECK(status == 0);
    CHECK(file.tally("refused").total() == 1005);
    CHECK(file.tally("handler ran").total() == file.tally("refused").summaries.size());
}

TEST_CASE("spdlog: a failing sink silences no other, and the error handler hears what it would without folding") {
    const LogFile file;
    std::vector<std::string> errors;
    spdlog::logger logger("orders", {std::make_shared<BrokenSink>("disk full"), file_sink(file.path())});
    logger.set_error_handler([&](const std::string& error) { errors.push_back(error); });
    if (GENERATE(false, true)) stormfold::fold(logger, patient());
    logger.error("refused");
    logger.log({"charge.cpp", 41, "charge"}, spdlog::level::err, "timed out");
    logger.flush();
    CHECK(file.lines().size() == 2);
    CHECK(errors == std::vector<std::string>{"disk full", "disk full [charge.cpp(41)]", "disk full at flush"});
}

TEST_CASE("spdlog: a summary passes failing sinks, and the next log call reports all their errors") {
    const LogFile file;
    std::vector<std::string> errors;
    spdlog::logger logger("orders", {std::make_shared<BrokenSink>("disk full"),
                                     std::make_shared<BrokenSink>("no route"), file_sink(file.path())});
    logger.set_error_handler([&](const std::string& error) { errors.push_back(error); });
    const auto sink = stormfold::fold(logger, patient());
    for (int round = 0; round < 10; ++round) logger.error("refused");
    CHECK(errors == std::vector<std::string>{"disk full", "no route"});

    sink->gate().flush();
    CHECK(file.tally("refused").total() == 10);
    CHECK(sink->gate().stats().handler_failures == 1);
    for (int round = 0; round < 10; ++round) logger.error("refused");
    REQUIRE(errors.size() == 3);
    CHECK(errors[2] == "disk full; no route; disk full at flush; no route at flush");
}

TEST_CASE("spdlog: equal text from two call sites stays apart, and each summary names its own") {
    const LogFile file;
    {
        spdlog::logger logger("orders", file_sink(file.path()));
        stormfold::fold(logger, patient());
        for (int round = 0; round < 5; ++round) {
            logger.log({"charge.cpp", 41, "charge"}, spdlog::level::err, "refused");
            logger.log({"charge.cpp", 97, "charge"}, spdlog::level::err, "refused");
            logger.log({"refund.cpp", 97, "refund"}, spdlog::level::err, "refused");
        }
    }
    CHECK(file.tally("refused").passed.size() == 3);
    for (const std::string site : {"charge.cpp:41", "charge.cpp:97", "refund.cpp:97"}) {
        CHECK(file.tally("call_site:" + site).suppressed == 4);
    }
}

#if __has_include(<spdlog/mdc.h>)

namespace {

/// Writes `<key:value> message`. `%&` cannot be used: a libspdlog built by GCC does not see an MDC that clang's code
/// sets, because the two compilers mangle its name differently.
class MdcFormatter final : public spdlog::formatter {
public:
    void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
        std::string line = "<";
        for (const auto& [key, value] : spdlog::mdc::get_context()) line.append(key).append(":").append(value);
        line.append("> ").append(message.payload.data(), message.payload.size()).append("\n");
        out.append(line.data(), line.data() + line.size());
    }

    [[nodiscard]] std::unique_ptr<spdlog::formatter> clone() const override { return std::make_unique<MdcFormatter>(); }
};

}  // namespace

TEST_CASE("spdlog: named MDC keys become tags, and a summary has no MDC but those") {
    const LogFile file;
    const bool named = GENERATE(false, true);
    spdlog::logger logger("orders", file_sink(file.path()));
    logger.set_formatter(std::make_unique<MdcFormatter>());
    stormfold::AdapterOptions adapter;
    if (named) adapter.context_keys = {"tenant", "unset"};
    const auto sink = stormfold::fold(logger, patient(), adapter);
    for (int request = 0; request < 10; ++request) {
        spdlog::mdc::put("tenant", request < 4 ? "acme" : "globex");
        spdlog::mdc::put("request", std::to_string(request));
        logger.error("refused");
    }
    spdlog::mdc::put("tenant", "initech");
    sink->gate().flush();
    CHECK(spdlog::mdc::get_context() == spdlog::mdc::mdc_map_t{{"request", "9"}, {"tenant", "initech"}});
    spdlog::mdc::clear();

    CHECK(file.tally("refused").total() == 10);
    CHECK(file.tally("<> ").suppressed == (named ? 0 : 9));
    CHECK(file.tally("<tenant:acme> ").suppressed == (named ? 3 : 0));
    CHECK(file.tally("<tenant:globex> ").suppressed == (named ? 5 : 0));
}

TEST_CASE("spdlog: with MDC keys named, an asynchronous logger's records pass") {
    const LogFile file;
    SpdlogService<true>(file, patient(), {.context_keys = {"tenant"}}).storm(10);
    CHECK(file.tally("refused").passed.size() == 10);
}

TEST_CASE("spdlog: an MDC key may not be one of the adapter's own") {
    CHECK_THROWS_AS(stormfold::SpdlogSink<>({}, {}, {.context_keys = {"logger"}}), std::invalid_argument);
}

#else

TEST_CASE("spdlog: MDC keys are refused where there is no MDC") {
    CHECK_THROWS_AS(stormfold::SpdlogSink<>({}, {}, {.context_keys = {"tenant"}}), std::invalid_argument);
}

#endif
