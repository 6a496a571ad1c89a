#include "log.hpp"
#include "support/catch.hpp"

#include <array>
#include <atomic>
#include <set>
#include <thread>

namespace templates_test {

constexpr std::string_view login = "Failed password for {}";

TEST_CASE("when a field becomes data its groups merge, and keep their counts") {
    support::Collector collector;
    stormfold::Deduplicator<Policy> dedup{{}, collector.handler()};
    std::uint64_t suppressed = 0;
    for (int round = 0; round < 3; ++round) {
        for (const std::string_view name : names)
            suppressed += dedup.check(fill(login, [&] { return name; })).should_log() ? 0U : 1U;
    }
    const stormfold::Decision first = dedup.check("Failed password for alice");
    const stormfold::Decision last = dedup.check("Failed password for anne-marie");
    CHECK(last.verdict == stormfold::Verdict::variant);
    CHECK(last.link == stormfold::Link::slot);
    CHECK(first.group == last.group);
    CHECK(first.fingerprint != last.fingerprint);
    dedup.flush();
    CHECK(collector.summaries().size() == 1);
    CHECK(collector.total() == suppressed + 2);
}

TEST_CASE("a field that is data covers no other") {
    Log log;
    log.shown("cannot copy {} to /mnt/x", {"/a/b", "/a/c", "/a/d"});
    CHECK(!log.shows("cannot copy /a/part-17 to /mnt/x"));
    CHECK(!log.shows("cannot copy /" + std::string(5000, 'z') + " to /mnt/x"));
    CHECK(log.shows("cannot copy /a/e to /mnt/y"));
}

TEST_CASE("a number that looks like a status by chance is one more value of its field") {
    Log log;
    std::size_t shown = 0;
    for (int order = 0; order < 600; ++order)
        shown += log.shown("GET /orders/{} answered 503", {std::to_string(order)});
    CHECK(shown == 1);
    CHECK(log.shows("GET /orders/7 answered 500"));
}

TEST_CASE("a member that is sometimes absent does not become data with the value before it") {
    const auto [with, without] =
        GENERATE(std::pair{R"({"msg":"write failed","user":"{}","pool":"@"})", R"({"msg":"write failed","user":"{}"})"},
                 std::pair{"write failed user={} pool=@ after 7 tries", "write failed user={} after 7 tries"});
    std::mt19937 random{9};
    Log log;
    const auto shows = [&](std::string form, std::string_view pool) {
        if (const std::size_t at = form.find('@'); at != std::string::npos) form.replace(at, 1, pool);
        return log.shows(fill(form, [&] { return random_name(random); }));
    };
    for (int record = 0; record < 200; ++record) shows(record % 10 == 9 ? without : with, "maple");
    CHECK(shows(with, "birch"));
}

TEST_CASE("repeats of a few values prove nothing") {
    Log log;
    for (int round = 0; round < 20; ++round)
        REQUIRE(log.shown(login, {"alice", "bob", "carol"}) == (round == 0 ? 3 : 0));
    CHECK(log.shows("Failed password for dave"));
}

TEST_CASE("each context learns alone") {
    Log log;
    REQUIRE(log.shown(login, names) == 4);
    std::size_t shown = 0;
    for (const std::string_view name : names) {
        const std::string line = fill(login, [&] { return name; });
        shown += log.dedup.check({.text = line, .level = stormfold::Level::warn}).should_log() ? 1U : 0U;
    }
    CHECK(shown == 4);
}

TEST_CASE("the values must come while the template has a group") {
    Log log;
    for (const std::string_view name : names) {
        log.clock.advance(151s);
        CHECK(log.shown(login, {name}) == 1);
    }
}

TEST_CASE("a template lasts as long as its storm") {
    Log log{.options{.capacity = 512, .refresh_interval = 0s}};
    REQUIRE(log.shown(login, names) == 4);
    std::mt19937 random{6};
    std::size_t shown = 0;
    for (int i = 0; i < 2000; ++i) {
        log.clock.advance(100ms);
        shown += log.shown(login, {random_name(random)});
    }
    CHECK(shown == 0);
    log.clock.advance(3s);
    CHECK(log.shows("Failed password for zoe"));
}

TEST_CASE("a flood of unrelated lines folds nothing, and does not stop a storm from folding") {
    std::mt19937 random{7};
    const auto name = [&] { return random_name(random); };
    Log log;
    std::size_t folded = 0;
    std::size_t storm_shown = 0;
    for (std::uint64_t i = 0; i < 10000; ++i) {
        folded += log.shows(fill("{} {} {} {} {} {} {} {}", name)) ? 0U : 1U;
        if (i > 3000 && i % 20 == 0) storm_shown += log.shows(fill(login, name)) ? 1U : 0U;
    }
    CHECK(folded == 0);
    CHECK(storm_shown <= 8);
}

TEST_CASE("threads learn together and never confuse statements") {
    constexpr std::size_t lines = 1000;
    constexpr std::array<std::string_view, 2> forms{"Failed password for {}", "Accepted password for {}"};
    struct Result {
        std::size_t shown = 0;
        std::set<std::uint64_t> groups;
    };
    Log log;
    std::array<Result, 8> results;
    support::on_threads(results.size(), [&](std::size_t id) {
        std::mt19937 random{static_cast<unsigned>(id)};
        for (std::size_t i = 0; i < lines; ++i) {
            const stormfold::Decision decision =
                log.dedup.check(fill(forms[id % 2], [&] { return random_name(random); }));
            // A thread that would have had to wait for the lock passes its record, which is a promise of its own.
            if (decision.verdict == stormfold::Verdict::untracked) continue;
            results[id].shown += decision.should_log() ? 1U : 0U;
            results[id].groups.insert(decision.group);
        }
    });
    for (std::size_t id = 0; id < results.size(); ++id) {
        CHECK(results[id].shown <= 20);
        for (const std::uint64_t group : results[id].groups) CHECK(!results[id ^ 1U].groups.contains(group));
    }
}

TEST_CASE("two threads that meet a storm together give it one template") {
    const Values users{"anna", "bruno", "carla", "dmitri", "elena", "farid", "greta", "hugo"};
    const auto line = [&](std::size_t index) { return "login failed for user=" + std::string(users[index]); };
    for (int run = 0; run < 100; ++run) {
        stormfold::Deduplicator<Policy> dedup{{.capacity = 64}, [](const stormfold::Summary& /*summary*/) {}};
        std::atomic<int> ready = 0;
        support::on_threads(2, [&](std::size_t id) {
            for (++ready; ready < 2;) std::this_thread::yield();
            dedup.check(line(id));
        });
        for (std::size_t index = 0; index < users.size(); ++index) dedup.check(line(index));
        std::set<std::uint64_t> groups;
        for (std::size_t index = 0; index < users.size(); ++index) groups.insert(dedup.check(line(index)).group);
        REQUIRE(groups.size() == 1);
    }
}

TEST_CASE("any bytes are counted or passed, and a kept code is never folded into another") {
    const Values pieces{" ",  " ",  "user", "for", "alice", "=",  ":",
                        "\"", "'",  ".",    "/",   "://",   "\\", "C",
                        "?",  "(",  "[",    "]",   "\n",    "7",  "com",
                        "-",  "张", "\xe2", "{",   "}",     ",",  "\xe3",
                        "é",  "“",  "\xff", "aB",  "./",    "to", {&stormfold::value_mark, 1}};
    std::mt19937 random{8};
    support::Collector collector;
    stormfold::Deduplicator<Policy> dedup{{.capacity = 512}, collector.handler()};
    std::uint64_t suppressed = 0;
    for (std::uint64_t round = 0; round < 10000; ++round) {
        std::string text = round % 2 == 0 ? "errno 13 one two " : "";
        for (auto count = random() % 12; count > 0; --count) text += pieces[random() % pieces.size()];
        const std::vector<char> exact(text.begin(), text.end());  // So that the sanitizer sees a read past the end.
        suppressed += dedup.check(std::string_view{exact.data(), exact.size()}).should_log() ? 0U : 1U;
    }
    CHECK(dedup.check("errno 28 one two alice").should_log());
    dedup.flush();
    CHECK(suppressed > 100);
    CHECK(collector.total() == suppressed);
}

TEST_CASE("all of a long record counts") {
    std::string body;
    while (body.size() < 100'000) body += "\nrow of plain words that goes on";
    Log log;
    CHECK(log.shown("Import rejected for {}" + body + " and was saved", names) == 4);
    CHECK(log.shows("Import rejected for zoe" + body + " and was lost"));
}

}  // namespace templates_test
