// glog and Catch2 both define CHECK.
#pragma push_macro("CHECK")
#undef CHECK
#ifdef STORMFOLD_TEST_NG_LOG
#include <ng-log/logging.h>
#include <ng-log/raw_logging.h>
#else
#define GLOG_CUSTOM_PREFIX_SUPPORT  // For glog 0.6.
#include <glog/logging.h>
#include <glog/raw_logging.h>
#endif
#include <stormfold/sinks/glog.hpp>
#undef CHECK
#pragma pop_macro("CHECK")

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>

#include "scenarios.hpp"

#ifdef STORMFOLD_TEST_NG_LOG
// ng-log under glog's names.
namespace google {
using namespace nglog;
constexpr auto GLOG_INFO = NGLOG_INFO, GLOG_WARNING = NGLOG_WARNING, GLOG_ERROR = NGLOG_ERROR, GLOG_FATAL = NGLOG_FATAL;
constexpr auto InitGoogleLogging = InitializeLogging;
constexpr auto ShutdownGoogleLogging = ShutdownLogging;
}  // namespace google
#endif

namespace {

/// glog, writing the files "log", "warnings" and "errors", and no console.
class Glog {
public:
    explicit Glog(const LogFile& file) {
        // With TZ unset, glog's mktime reloads the zone each time, under a lock that the thread sanitizer cannot see.
        setenv("TZ", "UTC", 1);
        tzset();
        FLAGS_timestamp_in_logfile_name = false;
        FLAGS_stderrthreshold = google::NUM_SEVERITIES;
        google::InitGoogleLogging("test");
        google::SetLogDestination(google::GLOG_INFO, file.path().c_str());
        google::SetLogDestination(google::GLOG_WARNING, file.path("warnings").c_str());
        google::SetLogDestination(google::GLOG_ERROR, file.path("errors").c_str());
        google::SetLogDestination(google::GLOG_FATAL, "");
    }
    ~Glog() { google::ShutdownGoogleLogging(); }
    Glog(const Glog&) = delete;
    Glog& operator=(const Glog&) = delete;
};

class GlogService final : public Service {
public:
    GlogService(const LogFile& file, const stormfold::Options& options, const stormfold::AdapterOptions& adapter)
        : glog_(file), sink_(options, adapter) {
        FLAGS_logbuflevel = -1;
    }

    void log(stormfold::Level level, const char* logger, const std::string& text) override {
        const int severity = static_cast<int>(level) - static_cast<int>(stormfold::Level::info);
        google::LogMessage(logger, 7, static_cast<google::LogSeverity>(severity)).stream() << text;
    }

    void die() override { LOG(FATAL) << "giving up"; }
    stormfold::Gate<>& gate() override { return sink_.gate(); }

private:
    Glog glog_;
    stormfold::GlogSink<> sink_;
};

void start_with_own_prefix() {
#if defined(STORMFOLD_TEST_NG_LOG) || __has_include(<glog/flags.h>)  // From glog 0.7 on.
    google::InitGoogleLogging("test");
    google::InstallPrefixFormatter([](std::ostream& out, const google::LogMessage& message, void* /*data*/) {
        out << '<' << google::GetLogSeverityName(message.severity()) << '|' << message.line() << '>';
    });
#else
    google::InitGoogleLogging("test", [](std::ostream& out, const google::LogMessageInfo& message, void* /*data*/) {
        out << '<' << message.severity << '|' << message.line_number << '>';
    });
#endif
}

void glog_storm(int records) {
    for (int n = 0; n < records; ++n) LOG(ERROR) << "attempt " << n << " refused";
}

}  // namespace

TEST_CASE("glog") { check_adapter(start<GlogService>); }

TEST_CASE("glog: an error is counted once, and its summary reaches each file that it would have") {
    const LogFile file;
    {
        GlogService service(file, patient(), {});
        service.storm(10);
        for (int round = 0; round < 5; ++round) LOG(WARNING) << "slow";
    }
    for (const char* name : {"log", "warnings", "errors"}) CHECK(file.tally("refused", name).suppressed == 9);
    CHECK(file.tally("slow", "warnings").suppressed == 4);
    CHECK(file.tally("slow", "errors").total() == 0);
}

TEST_CASE("glog: files of one name in two folders are two call sites") {
    const LogFile file;
    {
        GlogService service(file, patient(), {});
        service.storm(3, stormfold::Level::error, "orders/db.cc");
        service.storm(4, stormfold::Level::error, "billing/db.cc");
    }
    CHECK(file.tally("refused").passed.size() == 2);
    CHECK(file.tally("call_site:billing/db.cc:7").suppressed == 3);
}

TEST_CASE("glog: a summary has the prefix that its records have") {
    const bool has_prefix = GENERATE(true, false);
    const LogFile file;
    const int status = in_child([&] {
        if (std::freopen(file.path("stderr").c_str(), "w", stderr) == nullptr) return;
        FLAGS_logtostderr = true;
        FLAGS_log_prefix = has_prefix;
        start_with_own_prefix();
        const stormfold::GlogSink<> sink(patient());
        for (int round = 0; round < 10; ++round) {
            google::LogMessage("db.cc", 7, google::GLOG_ERROR).stream() << "refused";
            google::LogMessage("db.cc", 7, google::GLOG_WARNING).stream() << "slow";
            google::LogMessage("db.cc", 9, google::GLOG_ERROR).stream() << "lost";
        }
    });
    CHECK(status == 0);
    for (const auto& [text, prefix] :
         {std::pair{"refused", "<ERROR|7> "}, {"slow", "<WARNING|7> "}, {"lost", "<ERROR|9> "}}) {
        const Tally tally = file.tally(text, "stderr");
        REQUIRE(tally.summaries.size() == 1);
        CHECK(tally.summaries[0].starts_with(std::string(has_prefix ? prefix : "") + "[DUPLICATE_SUPPRESSED] "));
    }
}

TEST_CASE("glog: only a prefix that is not glog's own is kept") {
    stormfold::detail::GlogPrefixes prefixes;
    prefixes.note("db.cc:7", stormfold::Level::error, "E20310304 10:15:02.117000   412 db.cc:7] ");
    CHECK_FALSE(prefixes.find("db.cc:7", stormfold::Level::error));
    prefixes.note("db.cc:7", stormfold::Level::error, "E20310304 10:15:02.117000 shop db.cc:7] ");
    CHECK(prefixes.find("db.cc:7", stormfold::Level::error));
}

TEST_CASE("glog: each record finds its own line, in whatever order the sink is sent them") {
    const std::string_view outer = "E db.cc:7] refused\n";
    const std::string_view nested = "E db.cc:9] refused\n";
    stormfold::detail::GlogLines lines;
    lines.add(outer);
    lines.add(nested);
    CHECK(lines.take(nested.substr(11, 7)) == nested);
    CHECK(lines.take(nested.substr(11, 7)).empty());
    CHECK(lines.take(outer.substr(11, 7)) == outer);
    CHECK(lines.empty());
}

TEST_CASE("glog: the console is folded too, and gets what its flags say") {
    struct Case {
        void (*set_flags)();
        std::uint64_t in_file, on_stdout, on_stderr;
    };
    const Case tried = GENERATE(Case{[] { FLAGS_stderrthreshold = google::GLOG_ERROR; }, 10, 0, 10},
                                Case{[] { FLAGS_alsologtostderr = true; }, 10, 0, 10},
                                Case{[] { FLAGS_logtostderr = true; }, 0, 0, 10},
                                Case{[] { FLAGS_logtostdout = true; }, 0, 10, 0}, Case{[] {}, 10, 0, 0});
    const LogFile file;
    const int status = in_child([&] {
        if (std::freopen(file.path("stdout").c_str(), "w", stdout) == nullptr) return;
        if (std::freopen(file.path("stderr").c_str(), "w", stderr) == nullptr) return;
        const Glog glog(file);
        tried.set_flags();
        {
            const stormfold::GlogSink<> sink(patient());
            glog_storm(11);
        }
        for (int round = 0; round < 10; ++round) LOG(ERROR) << "afterwards";
    });
    CHECK(status == 0);
    for (const auto& [name, expected] :
         {std::pair{"log", tried.in_file}, {"stdout", tried.on_stdout}, {"stderr", tried.on_stderr}}) {
        CHECK(file.tally("refused", name).suppressed == expected);
        CHECK(file.tally("refused", name).passed.size() == expected / 10);
        CHECK(file.tally("afterwards", name).passed.size() == expected);
    }
}

TEST_CASE("glog: the adapter may come and go while other threads log") {
    const LogFile file;
    std::atomic<std::uint64_t> offered{0};
    {
        const Glog glog(file);
        std::atomic<bool> running{true};
        const auto keep_logging = [&](std::size_t) {
            for (; running; ++offered) {
                glog_storm(1);
                std::this_thread::sleep_for(std::chrono::microseconds(50));
            }
        };
        std::thread storm([&] { on_threads(4, keep_logging); });
        for (int round = 0; round < 10; ++round) {
            stormfold::GlogSink<> sink(patient());
            eventually([&] { return sink.gate().stats().suppressed > 10; });
        }
        running = false;
        storm.join();
    }
    CHECK(file.tally("refused").total() == offered);
    CHECK(file.tally("refused").suppressed > 100);
}

TEST_CASE("glog: the adapter may outlive ShutdownGoogleLogging") {
    const LogFile file;
    std::optional<stormfold::GlogSink<>> sink;
    {
        const Glog glog(file);
        sink.emplace(patient());
        glog_storm(10);
    }
    CHECK(file.tally("refused", "errors").suppressed == 9);
    CHECK(file.tally("refused").suppressed == 9);
}

TEST_CASE("glog: on_summary hears of pending counts before a fatal record aborts") {
    const LogFile file;
    in_child([&] {
        if (std::freopen(file.path("stderr").c_str(), "w", stderr) == nullptr) return;
        GlogService service(file, patient(), {.poll_period = {}, .on_summary = [](const stormfold::Summary& summary) {
                                                  LOG(ERROR) << "heard of " << summary.count;
                                              }});
        service.storm(10);
        service.die();
    });
    CHECK(file.tally("heard of 9").total() == 1);
}

TEST_CASE("glog: FATAL and a failed RAW_CHECK abort, and reach the console once") {
    const bool raw = GENERATE(false, true);
    const LogFile file;
    const int status = in_child([&] {
        if (std::freopen(file.path("stderr").c_str(), "w", stderr) == nullptr) return;
        std::setvbuf(stderr, nullptr, _IONBF, 0);
        const Glog glog(file);
        FLAGS_logtostderr = true;
        const stormfold::GlogSink<> sink(patient());
        RAW_CHECK(!raw, "giving up");
        LOG(FATAL) << "giving up";
    });
    CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
    CHECK(file.tally("giving up", "stderr").total() == 1);
    CHECK(file.tally("RAW: ", "stderr").total() == (raw ? 1 : 0));
}

TEST_CASE("glog: the adapter refuses to start too early or twice, and leaves glog as it was") {
    CHECK_THROWS_AS(stormfold::GlogSink<>(), std::invalid_argument);
    const LogFile file;
    {
        const Glog glog(file);
        CHECK_THROWS_AS(stormfold::GlogSink<>({.capacity = 0}), std::invalid_argument);
        const stormfold::GlogSink<> sink(patient());
        CHECK_THROWS_AS(stormfold::GlogSink<>(), std::invalid_argument);
        glog_storm(10);
    }
    CHECK(file.tally("refused").suppressed == 9);
}
