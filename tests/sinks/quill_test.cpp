#include "folding_quill.hpp"

#include <quill/Frontend.h>
#include <quill/LogMacros.h>
#include <quill/sinks/FileSink.h>
#if __has_include(<quill/sinks/JsonSink.h>)
#include <quill/sinks/JsonSink.h>
using SinkConfig = quill::FileSinkConfig;
#else
#include <quill/sinks/JsonFileSink.h>
using SinkConfig = quill::JsonFileSinkConfig;
#endif

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/log_file.hpp"

namespace {

/// Logs one trace ten times and another once, in a process of its own, since Quill's sinks end only at exit.
template <class Sink>
int log_traces(const LogFile& file, bool line_by_line) {
    return in_child([&] {
        quill::Backend::start();
        quill::PatternFormatterOptions pattern;
        pattern.add_metadata_to_multi_line_logs = line_by_line;
        auto* const logger = quill::Frontend::create_or_get_logger(
            "orders", quill::Frontend::create_or_get_sink<Folding<Sink>>(file.path(), SinkConfig{}), pattern);
        for (int n = 0; n < 11; ++n) {
            const std::string thrown = n < 10 ? "java.net.ConnectException" : "java.lang.IllegalStateException";
            LOG_ERROR(
                logger,
                "order {} failed\n{}\n\tat com.acme.Orders.load(Orders.java:41)\n\tat com.acme.Main.run(Main.java:9)",
                88213 + n, thrown);
        }
        logger->flush_log();
    });
}

}  // namespace

TEST_CASE("Quill: a trace is one record") {
    const LogFile file;
    CHECK(log_traces<quill::FileSink>(file, false) == 0);
    CHECK(file.tally("").suppressed == 9);
    CHECK(file.tally("").passed.size() == std::size_t{2} * 4);
}

TEST_CASE("Quill: a logger that splits its records loses no line of a new trace's stack") {
    const LogFile file;
    CHECK(log_traces<quill::FileSink>(file, true) == 0);
    const std::vector<std::string> lines = file.tally("").passed;
    REQUIRE(lines.size() >= 3);
    CHECK(lines[lines.size() - 3].ends_with("IllegalStateException"));
    CHECK(lines[lines.size() - 2].ends_with("(Orders.java:41)"));
    CHECK(lines.back().ends_with("(Main.java:9)"));
}

TEST_CASE("Quill: a JSON sink gets the summary as a JSON string") {
    const LogFile file;
    CHECK(log_traces<quill::JsonFileSink>(file, false) == 0);
    const Tally tally = file.tally(R"("logger":"orders")");
    CHECK(tally.passed.size() == 2);
    REQUIRE(tally.suppressed == 9);
    CHECK(contains(tally.summaries[0], R"("summary":"[DUPLICATE_SUPPRESSED] )"));
    CHECK(contains(tally.summaries[0], R"( Tag=\"logger:orders\")"));
}
