// Which records are of one statement, where they are mostly data or share only what surrounds their messages.

#include <stormfold/stormfold.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "guarantees/texts.hpp"
#include "support/catch.hpp"

namespace edges_test {

TEST_CASE("statements that are made of the same few words each show") {
    Log log;
    for (const std::string part : {"cache", "disk", "queue", "index", "ledger"}) {
        for (const std::string_view step : {"flush", "read", "write", "sync", "compaction"}) {
            CAPTURE(part, step);
            CHECK(log.shown(part + " {} failed", Values(200, step)) == 1);
        }
    }
}

TEST_CASE("a statement that is mostly data does not flood") {
    std::mt19937 random{1};
    const std::vector<std::function<std::string()>> statements{
        [&] { return "search failed for query " + words(random, 6); },
        [&] { return "bad row: " + words(random, 4, ","); },
        [&] { return R"({"level":"error","msg":"bad review","text":")" + words(random, 8) + "\"}"; },
        [&] { return "用户" + chinese(random, 2 + random() % 2) + "登录失败"; },
        [&] { return "商品" + chinese(random, 5 + random() % 8) + "库存不足"; },
        [&] { return "java.io.IOException: bad " + words(random, 200) + frames; },
    };
    for (const auto& statement : statements) {
        CAPTURE(statement().substr(0, 80));
        const std::size_t shown = shown_of(400, statement);
        CHECK(shown <= (statement().size() > 1000 ? 48U : 24U));
    }
}

TEST_CASE("statements that share only their context, or that have their own source lines, each show") {
    std::mt19937 random{7};
    Log log;
    for (int statement = 0; statement < 30; ++statement) {
        CHECK(log.shows("ERROR " + chinese(random, 6) + " id=7"));
        CHECK(log.shows("ERROR " + words(random, 3) + " [trace_id=4f9c01ab user=ann order=7]"));
        CHECK(log.shows("E0301 10:00:11.160000 4106 shop.cc:" + std::to_string(statement) + "] failed to load " +
                        random_name(random)));
    }
}

TEST_CASE("the members around a message do not make two statements one") {
    const auto record = [](const std::string& message) {
        return R"({"level":"error","logger":"shop","service":"gateway","region":"north","pool":"main","message":")" +
               message + "\"}";
    };
    std::mt19937 random{9};
    Log log;
    for (int statement = 0; statement < 30; ++statement)
        CHECK(log.shows(record(words(random, 2) + " req=7 " + words(random, 2))));
    CHECK(shown_of(2000, [&] { return record(words(random, 2) + " req=7 " + words(random, 2)); }) <= 64);
}

TEST_CASE("members that differ around one message do not make it several statements") {
    std::mt19937 random{10};
    const auto record = [&] {
        std::string text = R"(level=error msg="lookup failed" service=gateway pool=main)";
        for (const char* const key : {" shard=", " region=", " zone=", " plan=", " mode=", " tier="})
            text.append(key).append(std::array{"alpha", "beta", "gamma"}.at(random() % 3));
        return text;
    };
    CHECK(shown_of(2000, record) <= 20);
}

TEST_CASE("a message of a few words and then any text does not flood among many members") {
    std::mt19937 random{14};
    const auto record = [&] {
        return R"({"level":"error","logger":"shop","service":"gateway","region":"north","pool":"main","msg":)"
               "\"search failed for " +
               words(random, static_cast<int>(1 + random() % 7)) + "\"}";
    };
    CHECK(shown_of(3000, record) <= 40);
}

TEST_CASE("data before a context, or in the place of a source line, does not flood") {
    std::mt19937 random{8};
    const std::vector<std::function<std::string()>> statements{
        [&] { return "ERROR " + random_name(random) + " action=login result=denied service=shop"; },
        [&] { return "ERROR [index.php:" + random_name(random) + "] login failed"; },
    };
    for (const auto& statement : statements) {
        CAPTURE(statement());
        CHECK(shown_of(2000, statement) <= 64);
    }
    CHECK(shown_of(200, [&] { return "ERROR /api/" + words(random, 2, "/") + " status=500 method=GET"; }) <= 4);
}

TEST_CASE("messages that share only their ending stay apart") {
    std::mt19937 random{4};
    CHECK(shown_of(200, [&] { return words(random, 6) + ", will retry"; }) == 200);
}

TEST_CASE("a record is aligned again when its template has gone to another statement", "[slow]") {
    support::TestClock clock;
    std::function<void()> meanwhile;
    const auto handler = [&](const stormfold::Summary& /*summary*/) {
        if (const auto work = std::exchange(meanwhile, nullptr)) support::on_threads(1, [&](std::size_t) { work(); });
    };
    stormfold::Deduplicator<Policy> dedup{{.backoff = 0s}, handler, {.clock = clock}};
    const auto log = [&](std::string_view text, std::chrono::seconds time) {
        return dedup.check({.text = text, .time = stormfold::Time{time}}).verdict;
    };
    std::string many = "missing ids 1";
    for (int id = 0; id < 5000; ++id) many += ", " + std::to_string(id);
    constexpr std::string_view one = "missing ids 1 in batch";
    log(many + " in batch", 0s);
    log(one, 0s);
    log("disk is full", 0s);
    // The record closes its own group, and while that is reported another thread takes the template's memory.
    meanwhile = [&] {
        clock.advance(5s);
        dedup.poll();
        log("cache went cold", 10s);
        log(one, 10s);
    };
    CHECK(log(one, 10s) == stormfold::Verdict::repeat);
    CHECK(meanwhile == nullptr);
}

}  // namespace edges_test
