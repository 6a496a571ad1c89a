// Changes at the edge of the first guarantee: small, escaped, late in a record or beside a part that varies.

#include <stormfold/stormfold.hpp>

#include <array>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "guarantees/texts.hpp"
#include "support/catch.hpp"

namespace edges_test {

TEST_CASE("a steady record that changes in a small way passes") {
    struct Change {
        std::string form;
        std::string_view steady;
        std::string_view changed;
    };
    const std::vector<Change> changes{
        {"deploy ended {}", "✅", "❌"},
        {"the link is {} now", "↑", "↓"},
        {"write failed on replicas [{}]", "10.0.0.1", "10.0.0.1, 10.0.0.2"},
        {"write failed on shards [{}]", "", "7"},
        {"the call timed out after {}", "00:00:30", "01:00:00"},
        {R"({"msg":"the call failed","timeout":"{}"})", "00:00:30", "01:00:00"},
        {R"(level=error release={} msg="the call failed")", "2024.01.15", "2019.02.11"},
        {"the balance moved by {}", ".5", "-.5"},
        {"the balance moved by {}", ".5", "5"},
        {"the balance moved by ${}", "5", "-5"},
        {"the balance moved by £{}", "5", "-5"},
        {"lost the worker #{}", "1", "-1"},
        {"剩余{}个节点", "〇", "々"},
        {R"({"msg":"the call failed","elapsed_time":"{}"})", "00:00:30", "01:00:00"},
        {"<{}>Mar  3 10:15:01 gate cron[77]: cannot fork", "14", "11"},
        {"rejected with api-version={}", "2024-06-20", "2019-02-11"},
        {"java.sql.SQLException: bad query\n  at line {}, column 3" + frames, "5", "9"},
        {"java.io.IOException: bad value\n at [Source: (String); line: 1] (through Order[\"{}\"])" + frames, "price",
         "qty"},
        {"java.io.IOException: closed" + frames + " {host={}}", "db1", "db2"},
        {"Error: sync failed\n\nCaused by:\n   0: connect to {}\n   1: refused\n\nStack backtrace:\n   0: app::sync\n"
         "             at ./src/a.rs:10:5\n   1: app::main\n             at ./src/main.rs:3:5",
         "10.0.0.1", "10.0.0.2"},
    };
    for (const Change& change : changes) {
        CAPTURE(change.form);
        Log log;
        CHECK(log.shown(change.form, Values(200, change.steady)) == 1);
        CHECK(log.shown(change.form, {change.changed}) == 1);
    }
}

TEST_CASE("a record's own time changes unseen, wherever its logger puts it") {
    const std::string form = GENERATE(
        "[shop] {} ERROR the call failed", R"({"time":"{}","msg":"the call failed"})",
        R"(level=error ts={} msg="the call failed")", R"({"@t":"{}","msg":"the call failed"})",
        R"({"level":"error","Time":"{}","msg":"the call failed"})", R"({"asctime":"{}","msg":"the call failed"})");
    CAPTURE(form);
    Log log;
    CHECK(log.shown(form, Values(200, "09:15:02")) == 1);
    CHECK(log.shown(form, {"09:15:03"}) == 0);
}

TEST_CASE("a text folds the same whether or not its JSON writer escapes what is not ASCII") {
    const auto escaped = [](std::string_view text) {
        std::string out;
        while (!text.empty()) {
            const auto [point, size] = stormfold::detail::first_code_point(text);
            out += size == 1 ? std::string(1, text[0]) : "\\u";
            if (size > 1) stormfold::detail::append_hex(out, point, 4);
            text.remove_prefix(size);
        }
        return out;
    };
    std::mt19937 random{5};
    const auto number = [&](unsigned least, unsigned count) { return std::to_string(least + random() % count); };
    const std::vector<std::function<std::string()>> statements{
        [&] { return "请求失败，status=" + number(400, 5); },
        [&] {
            const std::array<std::string, 8> outcomes{"принят",    "отклонён", "отменён",  "задержан",
                                                      "возвращён", "удержан",  "повторён", "проверен"};
            return "платёж " + outcomes[random() % 8];
        },
        [&] { return "資料庫errno=" + number(1, 5); },
        [&] { return "请求失败状态码" + number(500, 5) + "耗时" + number(80, 900) + "毫秒"; },
        [&] { return "用户" + chinese(random, 2 + random() % 2) + "登录失败"; },
        [&] { return "商品" + chinese(random, 5 + random() % 8) + "库存不足，订单" + number(100'000, 900'000); },
    };
    for (const auto& statement : statements) {
        Log plain_log;
        Log escaped_log;
        for (int record = 0; record < 300; ++record) {
            std::string text = R"({"level":"error","msg":")";
            text.append(statement()).append("\"}");
            CAPTURE(record, text);
            REQUIRE(plain_log.shows(text) == escaped_log.shows(escaped(text)));
        }
    }
}

TEST_CASE("any change past the most tokens that a record can have passes, even after others have") {
    std::string rows;
    for (int token = 0; token < 40'000; ++token) rows += " row";
    Log log;
    const auto shows = [&](int id, const std::string& end) {
        return log.shows("rejected " + std::to_string(id) + rows + end);
    };
    for (int record = 0; record < 40; ++record) shows(record, " 1 on shard 3");
    CHECK(!shows(40, " 1 on shard 3"));
    for (const char* const end : {" 2 on shard 3", " 3 on shard 3", " 3 on shard 4", " 1 on shard 3 dead"})
        CHECK(shows(40, end));
    CHECK(!shows(41, " 3 on shard 4"));
}

TEST_CASE("a steady part of an address changes while another part varies") {
    const auto [before, steady, changed] =
        GENERATE(table<std::string, std::string, std::string>({{"ECONNREFUSED fd00::", ":5432", ":6379"},
                                                               {"to [fd00:", "::7]:80", "::8]:80"},
                                                               {"rpc failed ", "::14", "::16"},
                                                               {"row 1:2:3:4:5:6:", ":0", ":5"}}));
    Log log;
    for (int record = 1000; record < 1300; ++record) log.shows((before + std::to_string(record)).append(steady));
    CHECK(!log.shows(before + "1300" + steady));
    CHECK(log.shows(before + "1301" + changed));
}

TEST_CASE("an outlier passes among durations whose last part has no unit") {
    Log log;
    for (int record = 0; record < 300; ++record)
        log.shows("job took " + std::to_string(1 + record % 2) + "m" + std::to_string(10 + record % 49));
    CHECK(log.shows("job took 900m10"));
}

TEST_CASE("a steady part of a path is not found elsewhere in it") {
    std::mt19937 random{3};
    Log log;
    for (int record = 0; record < 200; ++record)
        log.shows("cannot open /srv/prod/" + words(random, 1 + record % 3, "/") + "/cart.txt");
    CHECK(log.shows("cannot open /srv/test/old/prod/cart.txt"));
}

}  // namespace edges_test
