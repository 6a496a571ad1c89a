#include <stormfold/sinks/boost_log.hpp>

#include <boost/log/attributes/counter.hpp>
#include <boost/log/sinks/text_file_backend.hpp>
#include <boost/log/sources/record_ostream.hpp>
#include <boost/log/sources/severity_channel_logger.hpp>
#include <boost/log/utility/manipulators/add_value.hpp>
#include <boost/make_shared.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "scenarios.hpp"

namespace {

namespace logging = boost::log;
using BoostSeverity = logging::trivial::severity_level;
using BoostFileSink = stormfold::BoostLogSink<logging::sinks::text_file_backend>;

template <class Severity>
boost::shared_ptr<BoostFileSink> add_boost_sink(const LogFile& file, const stormfold::Options& options,
                                                const stormfold::AdapterOptions& adapter = {}) {
    const auto backend = boost::make_shared<logging::sinks::text_file_backend>();
    backend->set_file_name_pattern(file.path());
    backend->auto_flush();
    auto sink = boost::make_shared<BoostFileSink>(backend, options, adapter);
    sink->set_formatter([](const logging::record_view& record, logging::formatting_ostream& out) {
        out << logging::extract<Severity>("Severity", record) << ' ' << logging::extract<std::string>("Channel", record)
            << ' ' << logging::extract<int>("Line", record) << ' ' << logging::extract<std::string>("Message", record);
    });
    logging::core::get()->add_sink(sink);
    return sink;
}

template <class Severity>
void boost_log(Severity severity, const std::string& channel, const std::string& text) {
    logging::sources::severity_channel_logger<Severity> source(logging::keywords::channel = channel);
    BOOST_LOG_SEV(source, severity) << text;
}

class BoostService final : public Service {
public:
    BoostService(const LogFile& file, const stormfold::Options& options, const stormfold::AdapterOptions& adapter)
        : gate_(add_boost_sink<BoostSeverity>(file, options, adapter)->gate()) {}
    /// The core holds the only reference, so it destroys the sink under its own lock.
    ~BoostService() override { logging::core::get()->remove_all_sinks(); }
    BoostService(const BoostService&) = delete;
    BoostService& operator=(const BoostService&) = delete;

    void log(stormfold::Level level, const char* logger, const std::string& text) override {
        boost_log(static_cast<BoostSeverity>(level), logger, text);
    }

    void die() override {
        log(stormfold::Level::fatal, "orders", "giving up");
        std::abort();
    }

    stormfold::Gate<>& gate() override { return gate_; }

private:
    stormfold::Gate<>& gate_;
};

}  // namespace

TEST_CASE("Boost.Log") { check_adapter(start<BoostService>); }

TEST_CASE("Boost.Log: the core's flush reports what is pending, with fresh global attributes") {
    const LogFile file;
    BoostService service(file, patient(), {});
    const auto counter = logging::core::get()->add_global_attribute("Line", logging::attributes::counter<int>(1)).first;
    service.storm(10);
    logging::core::get()->flush();
    logging::core::get()->remove_global_attribute(counter);
    const std::vector<std::string> lines = file.lines();
    REQUIRE(lines.size() == 2);
    CHECK(lines[0] == "error orders 1 attempt 0 refused");
    CHECK(lines[1].starts_with("error orders 11 [DUPLICATE_SUPPRESSED] "));
    CHECK(file.tally("refused").suppressed == 9);
}

TEST_CASE("Boost.Log: File and Line keep call sites apart, and a summary has those of its records") {
    const LogFile file;
    {
        const BoostService service(file, patient(), {});
        for (const int line : {41, 41, 97, 97, 97}) {
            BOOST_LOG_TRIVIAL(error) << logging::add_value("File", "charge.cpp") << logging::add_value("Line", line)
                                     << "refused";
        }
    }
    CHECK(file.tally("call_site:charge.cpp:41").suppressed == 1);
    CHECK(file.tally("call_site:charge.cpp:97").suppressed == 2);
    CHECK(file.tally(" 97 [DUPLICATE_SUPPRESSED]").suppressed == 2);
}

TEST_CASE("Boost.Log: named attributes become tags, and a record passes if one cannot be read") {
    const LogFile file;
    {
        const BoostService service(file, patient(), {.context_keys = {"Tenant"}});
        for (int request = 0; request < 3; ++request) {
            const auto log = [&](const auto& tenant) {
                BOOST_LOG_TRIVIAL(error) << logging::add_value("Tenant", tenant)
                                         << logging::add_value("Request", request) << "refused";
            };
            log(std::string("acme"));
            log(7);
            log(0.5);
            BOOST_LOG_TRIVIAL(error) << "refused";
        }
    }
    CHECK(file.tally("Tenant:acme").suppressed == 2);
    CHECK(file.tally("Tenant:7").suppressed == 2);
    CHECK(file.tally("refused").suppressed == 6);
    CHECK(file.tally("refused").passed.size() == 6);
}

TEST_CASE("Boost.Log: a failing sink reaches the core's handler, and silences neither other sinks nor on_summary") {
    const LogFile broken_file;
    const LogFile file;
    int errors = 0;
    std::atomic<std::uint64_t> heard{0};
    const auto on_summary = [&](const stormfold::Summary& summary) { heard += summary.count; };
    add_boost_sink<BoostSeverity>(broken_file, patient(),
                                  {.poll_period = std::chrono::hours(1), .on_summary = on_summary})
        ->set_formatter([](const auto&, auto&) { throw std::runtime_error("disk full"); });
    BoostService service(file, patient(), {});
    logging::core::get()->set_exception_handler([&] { ++errors; });
    service.storm(10);
    service.log(stormfold::Level::fatal, "orders", "giving up");
    logging::core::get()->set_exception_handler({});
    CHECK(errors == 2);
    CHECK(eventually([&] { return heard == 9; }));
    CHECK(file.tally("refused").total() == 10);
}

TEST_CASE("Boost.Log: a formatter that needs a record's own attribute does not lose the summary") {
    const LogFile file;
    const bool named = GENERATE(false, true);
    stormfold::AdapterOptions adapter;
    if (named) adapter.context_keys = {"Shard"};
    const auto sink = add_boost_sink<BoostSeverity>(file, patient(), adapter);
    sink->set_formatter([](const logging::record_view& record, logging::formatting_ostream& out) {
        out << "shard " << logging::extract_or_throw<long>("Shard", record) << ' '
            << logging::extract<std::string>("Message", record);
    });
    if (GENERATE(false, true)) sink->set_exception_handler([] {});
    for (int round = 0; round < 10; ++round) BOOST_LOG_TRIVIAL(error) << logging::add_value("Shard", 7L) << "refused";
    logging::core::get()->remove_sink(sink);
    sink->flush();
    const Tally tally = file.tally("refused");
    REQUIRE(tally.suppressed == 9);
    CHECK(tally.summaries[0].starts_with(named ? "shard 7 [DUPLICATE" : "[DUPLICATE"));
}

TEST_CASE("Boost.Log: a severity of the host's own passes until a reader says what it means") {
    const LogFile file;
    const auto sink = add_boost_sink<int>(file, patient());
    for (int round = 0; round < 3; ++round) boost_log(40, "orders", "refused");
    sink->set_level_reader([](const logging::record_view& record) {
        return logging::extract<int>("Severity", record) == 40 ? stormfold::Level::error : stormfold::Level::info;
    });
    for (int round = 0; round < 10; ++round) boost_log(40, "orders", "refused");
    logging::core::get()->remove_sink(sink);
    sink->flush();
    const Tally tally = file.tally("refused");
    CHECK(tally.passed.size() == 4);
    REQUIRE(tally.suppressed == 9);
    CHECK(tally.summaries[0].starts_with("40 orders "));
}

TEST_CASE("Boost.Log: a sink that is never removed reports its counts at exit") {
    const LogFile file;
    const int status = in_child([&] {
        add_boost_sink<BoostSeverity>(file, patient());
        for (int round = 0; round < 10; ++round) boost_log(logging::trivial::error, "orders", "refused");
    });
    CHECK(status == 0);
    CHECK(file.tally("refused").suppressed == 9);
}
