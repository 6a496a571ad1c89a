#include <stormfold/sinks/gate.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "scenarios.hpp"
#include "support/allocations.hpp"

namespace {

struct InHouse {
    explicit InHouse(stormfold::AdapterOptions adapter = {.poll_period = {}})
        : gate([this](const stormfold::SummaryLine& line) { summaries.emplace_back(line.text), logger = line.logger; },
               patient(), std::move(adapter)) {}

    void log(const stormfold::Record& record, std::string_view name = {}) {
        gate.submit(record, name, [this](std::string_view text) { written.emplace_back(text); });
    }

    std::vector<std::string> written;
    std::vector<std::string> summaries;
    std::string logger;
    stormfold::Gate<> gate;
};

}  // namespace

TEST_CASE("a gate keys on a logger's name and a record's tags, however long or many") {
    const std::string name(GENERATE(6U, 3000U), 'n');
    std::vector<std::string> owned(GENERATE(1U, 100U));
    for (std::size_t index = 0; index < owned.size(); ++index) owned[index] = "key:" + std::to_string(index);
    const std::vector<std::string_view> tags(owned.begin(), owned.end());

    InHouse host;
    host.log({.text = "refused", .tags = tags}, name);
    host.log({.text = "refused", .tags = tags}, name);
    host.log({.text = "refused", .tags = tags}, name + "x");
    host.log({.text = "refused", .tags = std::span(tags).subspan(1)}, name);
    host.gate.flush();
    CHECK(host.written.size() == 3);
    CHECK(host.summaries.size() == 1);
    CHECK(host.logger == name);
}

TEST_CASE("a gate keeps call sites apart, however many, and with a record's own tag set") {
    const stormfold::TagSet region{"region:eu"};
    const stormfold::TagSet* const tag_set = GENERATE(false, true) ? &region : nullptr;
    constexpr int lines = 750;  // With two files, more than the gate keeps ready hashed.
    InHouse host;
    int passed = 0;
    std::string file;  // One buffer holds both names in turn.
    for (int round = 0; round < 2; ++round) {
        for (int line = 1; line <= lines; ++line) {
            for (const char* name : {"charge.cpp", "refund.cpp"}) {
                file = name;
                host.gate.submit({.text = "refused", .tag_set = tag_set}, "orders", {file, line},
                                 [&](std::string_view) { ++passed; });
            }
        }
    }
    host.gate.flush();
    CHECK(passed == 2 * lines);
    CHECK(std::ssize(host.summaries) == passed);
    const auto names_the_last = [&](const std::string& summary) {
        return contains(summary, R"(Tag="call_site:refund.cpp:750" Tag="logger:orders")") &&
               contains(summary, "region:eu") == (tag_set != nullptr);
    };
    CHECK(std::count_if(host.summaries.begin(), host.summaries.end(), names_the_last) == 1);
}

TEST_CASE("a gate allocates nothing for a repeat, wherever its tags come from") {
    stormfold::AdapterOptions adapter{.poll_period = {}};
    if (GENERATE(false, true)) {
        adapter.annotate = [](stormfold::LogCall& call) {
            call.add_tag("tenant", "a name too long for a short string");
        };
    }
    const stormfold::TagSet region{"region:eu"};
    const std::vector<std::string_view> tags{"zone:west"};
    const stormfold::Record record{
        .text = "refused", .tags = tags, .tag_set = GENERATE(false, true) ? &region : nullptr};
    InHouse host(adapter);
    const auto log = [&] { host.gate.submit(record, "orders", {"src/payments/charge.cpp", 41}, [](auto) {}); };
    log();
    CHECK(support::allocations_during(log) == 0);
    CHECK(host.gate.stats().suppressed == 1);
}

TEST_CASE("annotate may add any number of tags, and a record passes if it throws") {
    InHouse host({.poll_period = {}, .annotate = [](stormfold::LogCall& call) {
                      if (call.text == "unknown tenant") throw std::runtime_error("no request");
                      for (int n = 0; n < 100; ++n) call.add_tag("key" + std::to_string(n), std::string(20, 'v'));
                  }});
    for (int round = 0; round < 3; ++round) {
        host.log({.text = "unknown tenant"});
        host.log({.text = "refused"});
    }
    host.gate.flush();
    CHECK(host.written.size() == 4);
    CHECK(host.gate.stats().handler_failures == 3);
    REQUIRE(host.summaries.size() == 1);
    for (int n = 0; n < 100; ++n) {
        CHECK(contains(host.summaries[0], "\"key" + std::to_string(n) + ':' + std::string(20, 'v') + '"'));
    }
}

TEST_CASE("a gate writes JSON on request") {
    InHouse host({.json = true, .poll_period = {}});
    for (int round = 0; round < 3; ++round) host.log({.text = "refused"}, "orders");
    host.gate.flush();
    REQUIRE(host.summaries.size() == 1);
    CHECK(contains(host.summaries[0], R"("count":2,"passed":1,"log_count":3,)"));
    CHECK(contains(host.summaries[0], R"("tags":["logger:orders"])"));
}

TEST_CASE("a gate stamps only what it tracks") {
    InHouse host({.stamp = true, .poll_period = {}});
    host.log({.text = "started", .level = stormfold::Level::info});
    host.gate.set_enabled(false);
    host.log({.text = "refused"});
    CHECK(host.written == std::vector<std::string>{"started", "refused"});
}

TEST_CASE("on_summary waits for a poll, and what it throws is counted") {
    int calls = 0;
    InHouse host({.poll_period = {}, .on_summary = [&](const stormfold::Summary&) {
                      ++calls;
                      throw std::runtime_error("disk full");
                  }});
    host.log({.text = "refused"});
    host.log({.text = "refused"});
    host.log({.text = "giving up", .level = stormfold::Level::fatal});
    CHECK(host.summaries.size() == 1);
    CHECK(calls == 0);
    host.gate.poll();
    CHECK(calls == 1);
    CHECK(host.gate.stats().handler_failures == 1);
}

TEST_CASE("flush waits for an on_summary that the ticker is running, and calls never overlap") {
    using namespace std::chrono_literals;
    std::atomic<int> started{0};
    std::atomic<int> finished{0};
    std::atomic<bool> overlapped{false};
    const auto listener = [&](const stormfold::Summary&) {
        if (started++ != finished) overlapped = true;
        std::this_thread::sleep_for(30ms);
        ++finished;
    };
    InHouse host({.poll_period = 1ms, .on_summary = listener});
    for (int round = 0; round < 2; ++round) host.log({.text = "refused"});
    host.gate.deduplicator().flush();
    REQUIRE(eventually([&] { return started == 1; }));
    host.log({.text = "refused"});
    host.gate.flush();
    CHECK(finished == 2);
    CHECK_FALSE(overlapped);
}

TEST_CASE("a gate may end while on_summary logs and flushes on the ticker's thread") {
    using namespace std::chrono_literals;
    std::atomic<InHouse*> running{nullptr};
    std::atomic<int> logged{0};
    const auto listener = [&](const stormfold::Summary&) {
        for (; logged < 20; ++logged) {
            running.load()->log({.text = "heard", .level = stormfold::Level::info});
            running.load()->gate.flush();
            std::this_thread::sleep_for(1ms);
        }
    };
    {
        InHouse host({.poll_period = 1ms, .on_summary = listener});
        running = &host;
        for (int round = 0; round < 2; ++round) host.log({.text = "refused"});
        host.gate.deduplicator().flush();
        REQUIRE(eventually([&] { return logged > 0; }));
    }
    CHECK(logged == 20);
}

TEST_CASE("a gate refuses bad settings") {
    CHECK_THROWS_AS(stormfold::Gate<>(nullptr), std::invalid_argument);
    CHECK_THROWS_AS(InHouse({.context_keys = {"tenant"}}), std::invalid_argument);
    CHECK_THROWS_AS(InHouse({.poll_period = std::chrono::seconds(-1)}), std::invalid_argument);
}

TEST_CASE("submit returns its decision, and a dry run's stamp marks what would have been suppressed") {
    stormfold::Options options = patient();
    options.dry_run = true;
    stormfold::Gate<> gate{[](const stormfold::SummaryLine&) {}, options, {.stamp = true, .poll_period = {}}};
    std::string written;
    const auto write = [&](std::string_view text) { written = text; };

    const stormfold::Decision first = gate.submit({.text = "refused"}, "orders", write);
    const std::string stamp = "[StackHash=" + stormfold::to_hex(first.group);
    CHECK(first.verdict == stormfold::Verdict::first);
    CHECK(written == stamp + "] refused");
    CHECK(gate.submit({.text = "refused"}, "orders", write).is_folded());
    CHECK(written == stamp + " DryRun=suppressed] refused");
    CHECK(gate.submit({.text = "dying", .level = stormfold::Level::fatal}, "orders", write).verdict ==
          stormfold::Verdict::bypassed);
}

TEST_CASE("a gate that is configured still tags the levels that it now folds") {
    std::uint64_t heard = 0;
    InHouse host({.poll_period = {}, .on_summary = [&](const stormfold::Summary& summary) { heard += summary.count; }});
    const auto passed_of_five = [&] {
        host.written.clear();
        for (int n = 0; n < 5; ++n) host.log({.text = "retrying", .level = stormfold::Level::info}, "orders");
        return host.written.size();
    };
    stormfold::Options options = patient();
    options.min_level = stormfold::Level::info;
    host.gate.configure(options);
    CHECK(passed_of_five() == 1);
    CHECK(host.gate.open_storms().at(0).tags == std::vector<std::string>{"logger:orders"});
    CHECK(host.gate.stats().suppressed_by_level == stormfold::ByLevel{0, 0, 4, 0, 0, 0});

    host.gate.reset();
    CHECK((heard == 4 && host.logger == "orders" && passed_of_five() == 1));
    host.gate.configure(patient());
    CHECK(passed_of_five() == 5);
}
