#pragma once

#include <stormfold/sinks/gate.hpp>
#include <stormfold/spill.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/eventually.hpp"
#include "support/harness.hpp"
#include "support/log_file.hpp"

using support::eventually;
using support::on_threads;

/// A real logger with an adapter, writing to a file and flushing after every error. Each line starts with the first
/// letter of its level in either case, and names its logger before its message.
class Service {
public:
    virtual ~Service() = default;
    /// `logger` is "orders" or "billing".
    virtual void log(stormfold::Level level, const char* logger, const std::string& text) = 0;
    /// Logs "giving up" as fatal, and aborts.
    virtual void die() = 0;
    virtual stormfold::Gate<>& gate() = 0;

    void storm(std::uint64_t records, stormfold::Level level = stormfold::Level::error, const char* logger = "orders") {
        for (std::uint64_t n = 0; n < records; ++n) log(level, logger, "attempt " + std::to_string(n) + " refused");
    }
};

using StartService = std::function<std::unique_ptr<Service>(const LogFile&, const stormfold::Options&,
                                                            const stormfold::AdapterOptions&)>;

template <class Kind>
std::unique_ptr<Service> start(const LogFile& file, const stormfold::Options& options,
                               const stormfold::AdapterOptions& adapter) {
    return std::make_unique<Kind>(file, options, adapter);
}

/// Nothing falls due by itself.
inline stormfold::Options patient() {
    return {.window = std::chrono::hours(1), .report_interval = std::chrono::hours(1), .refresh_interval = {}};
}

/// What every adapter promises.
inline void check_adapter(const StartService& start) {
    using namespace std::chrono_literals;
    using stormfold::Level;
    const LogFile file;

    SECTION("a flush after every error does not force summaries, and shutdown reports the rest") {
        start(file, patient(), {})->storm(500);
        const Tally tally = file.tally("refused");
        CHECK(tally.passed.size() == 1);
        CHECK(tally.summaries.size() == 1);
        CHECK(tally.suppressed == 499);
    }

    SECTION("counts are exact when threads log, summaries fall due and shutdown comes in mid-storm") {
        {
            const auto service = start(file, {.report_interval = 1ms, .batch_limit = 97}, {.poll_period = 1ms});
            on_threads(4, [&](std::size_t) { service->storm(1000); });
        }
        const Tally tally = file.tally("refused");
        CHECK(tally.total() == 4000);
        CHECK(tally.suppressed > 2000);
        CHECK(tally.summaries.size() > 1);
    }

    SECTION("level and logger keep storms apart, and their summaries keep both") {
        {
            const auto service = start(file, patient(), {});
            service->storm(11, Level::error, "orders");
            service->storm(21, Level::warn, "orders");
            service->storm(31, Level::error, "billing");
        }
        const auto heads = [&](std::string_view count, char level, std::string_view logger) {
            const Tally tally = file.tally(count);
            return tally.summaries.size() == 1 && (tally.summaries[0][0] | ' ') == level &&
                   tally.summaries[0].find(logger) < tally.summaries[0].find("[DUPLICATE");
        };
        CHECK(file.tally("refused").passed.size() == 3);
        CHECK(heads("count=10 ", 'e', "orders"));
        CHECK(heads("count=20 ", 'w', "orders"));
        CHECK(heads("count=30 ", 'e', "billing"));
    }

    SECTION("the host may give records tags and bypass") {
        std::atomic<int> seen{0};
        const auto annotate = [&](stormfold::LogCall& call) {
            call.bypass = call.logger.starts_with("billing");
            if (!call.bypass) call.add_tag("tenant", seen++ < 11 ? "acme" : "globex");
        };
        {
            const auto service = start(file, patient(), {.annotate = annotate});
            service->storm(32);
            service->storm(5, Level::error, "billing");
        }
        CHECK(file.tally("refused").passed.size() == 7);
        CHECK(file.tally(R"(Tag="tenant:acme")").suppressed == 10);
        CHECK(file.tally(R"(Tag="tenant:globex")").suppressed == 20);
    }

    SECTION("levels below warn pass, unless min_level says otherwise") {
        stormfold::Options options = patient();
        const bool lowered = GENERATE(false, true);
        if (lowered) options.min_level = Level::info;
        start(file, options, {})->storm(20, Level::info);
        CHECK(file.tally("refused").passed.size() == (lowered ? 1 : 20));
        CHECK(file.tally("refused").total() == 20);
    }

    SECTION("the gate lists, configures and resets the storms of a running logger") {
        const auto service = start(file, patient(), {});
        service->storm(20);
        REQUIRE(eventually([&] { return service->gate().stats().records == 20; }));
        CHECK(service->gate().open_storms().at(0).storm_total == 19);
        stormfold::Options options = patient();
        options.pass_first = 3;
        service->gate().configure(options);
        service->gate().reset();
        CHECK(file.tally("refused").suppressed == 19);
        service->storm(20);
        REQUIRE(eventually([&] { return service->gate().stats().records == 40; }));
        CHECK(service->gate().stats().passed == 4);
    }

    SECTION("a spill has each suppressed message, with its level and its logger") {
        stormfold::Options options = patient();
        options.spill = stormfold::Spill::open(file.path("spill"), 1 << 20);
        start(file, options, {})->storm(200, Level::warn, "billing");
        const auto reader = stormfold::SpillReader::open(file.path("spill"));
        std::uint64_t count = 0;
        while (const stormfold::SpilledRecord* record = reader->next()) {
            REQUIRE(record->text == "attempt " + std::to_string(++count) + " refused");
            REQUIRE(record->level == Level::warn);
            REQUIRE(std::ranges::any_of(record->tags, [](std::string_view tag) { return contains(tag, ":billing"); }));
        }
        CHECK(count == 199);
        CHECK(file.tally("refused").suppressed == 199);
    }

    SECTION("the last summary reaches the file with no further call") {
        const auto service = start(file, {.window = 100ms}, {.poll_period = 5ms});
        service->storm(200);
        CHECK(eventually([&] { return file.tally("refused").total() == 200; }));
        CHECK(file.tally("refused").suppressed > 0);
    }

    SECTION("a handler may log") {
        std::atomic<Service*> running{nullptr};
        std::atomic<std::uint64_t> heard{0};
        std::atomic<std::uint64_t> calls{0};
        const auto handler = [&](const stormfold::Summary& summary) {
            if (!contains(summary.sample, "refused")) return;
            running.load()->log(Level::info, "billing", "handler ran");
            ++calls;
            heard += summary.count;
        };
        {
            const auto service = start(file, {.window = 100ms, .batch_limit = 10}, {.on_summary = handler});
            running = service.get();
            on_threads(4, [&](std::size_t) { service->storm(250); });
            REQUIRE(eventually([&] { return file.tally("refused").passed.size() + heard == 1000; }));
        }
        CHECK(file.tally("refused").total() == 1000);
        CHECK(file.tally("handler ran").total() == calls);
        CHECK(calls > 1);
    }

    SECTION("a stamp ties the first record to its summaries") {
        start(file, patient(), {.stamp = true})->storm(5);
        const Tally tally = file.tally("refused");
        REQUIRE(tally.summaries.size() == 1);
        REQUIRE(tally.passed.size() == 1);
        const std::string hash = tally.summaries[0].substr(tally.summaries[0].find("StackHash="), 28);
        CHECK(tally.passed[0].ends_with(" [" + hash + "] attempt 0 refused"));
    }

    SECTION("a fatal record passes, after the pending summaries") {
        const int status = in_child([&] {
            if (std::freopen(file.path("stderr").c_str(), "w", stderr) == nullptr) return;
            const auto service = start(file, patient(), {});
            service->storm(300);
            service->die();
        });
        CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
        const std::vector<std::string> lines = file.lines();
        REQUIRE(lines.size() >= 3);
        CHECK(contains(lines[lines.size() - 2], " count=299 "));
        CHECK(lines.back().ends_with("giving up"));
    }
}
