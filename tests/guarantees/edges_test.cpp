// Records at the edges of the two guarantees: mostly data, partly frames, or alike but for a symbol.

#include <stormfold/stormfold.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "templates/log.hpp"

namespace edges_test {

using namespace templates_test;

const std::string frames = "\n\tat com.shop.Cart.add(Cart.java:7)\n\tat com.shop.Web.post(Web.java:9)";

std::string words(std::mt19937& random, int count, std::string_view separator = " ") {
    std::string text = random_name(random);
    while (--count > 0) text.append(separator).append(random_name(random));
    return text;
}

std::string chinese(std::mt19937& random, std::size_t count) {
    std::string text;
    for (; count > 0; --count)
        text += {'\xe7', static_cast<char>(0x80 + random() % 20), static_cast<char>(0x80 + random() % 64)};
    return text;
}

/// How many of a statement's records a new log shows.
std::size_t shown_of(int records, const std::function<std::string()>& statement) {
    Log log;
    std::size_t shown = 0;
    for (; records > 0; --records) shown += log.shows(statement()) ? 1U : 0U;
    return shown;
}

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

TEST_CASE("data of several words from a small vocabulary does not flood") {
    std::mt19937 random{2};
    const auto some = [&](const Values& vocabulary, std::string_view separator) {
        std::string text{vocabulary[random() % vocabulary.size()]};
        for (std::size_t more = random() % 4; more > 0; --more)
            text.append(separator).append(vocabulary[random() % vocabulary.size()]);
        return text;
    };
    const Values goods{"red",   "blue",   "kettle", "lamp",  "desk",   "chair", "cable", "mouse",
                       "shoes", "coffee", "garden", "steel", "cotton", "shirt", "book",  "water"};
    const Values kanji{"佐藤", "鈴木", "高橋", "田中", "佐々木", "さくら", "健一", "ゆうき", "大輔", "陽菜"};
    const std::vector<std::function<std::string()>> statements{
        [&] { return R"({"level":"error","msg":"query failed","q":")" + some(goods, " ") + R"(","db":"primary"})"; },
        [&] { return "Duplicate entry '" + some(goods, " ") + "' for key 'products.title'"; },
        [&] { return some(kanji, "") + "さんのログインに失敗しました"; },
        [&] { return "商品「" + some(kanji, " ") + "」は在庫切れです。顧客：" + some(kanji, ""); },
    };
    for (const auto& statement : statements) {
        CAPTURE(statement());
        CHECK(shown_of(2000, statement) <= 24);
    }
}

TEST_CASE("a reason after a colon keeps its own group beside data of several words") {
    std::mt19937 random{3};
    Log log;
    const auto check = [&](const std::string& reason) {
        return log.dedup.check("cannot route the order of " + words(random, 1 + static_cast<int>(random() % 3)) + ": " +
                               reason);
    };
    for (int record = 0; record < 200; ++record) check("no healthy upstream");
    for (int record = 0; record < 200; ++record) check(record % 2 == 0 ? "circuit open" : "no healthy upstream");
    const stormfold::Decision usual = check("no healthy upstream");
    const stormfold::Decision other = check("circuit open");
    CHECK((usual.is_folded() && other.is_folded()));
    CHECK(usual.group != other.group);
}

TEST_CASE("a second disk shows early in a storm, though its paths are data") {
    std::mt19937 random{5};
    Log log;
    const auto shows = [&](const std::string& disk) {
        return log.shows("write /mnt/" + disk + "/" + words(random, 2, "/") + " failed: No space left");
    };
    for (int record = 0; record < 11; ++record) shows("alpha");
    CHECK(!shows("alpha"));
    CHECK(shows("beta"));
}

TEST_CASE("each of thirty reasons shows, however evenly they come, and so does a late one") {
    const std::string form =
        GENERATE(as<std::string>{}, "request failed for order 7: {}", R"({"msg":"request failed","error":"{}"})",
                 "java.io.IOException: order 7: {}" + frames);
    CAPTURE(form);
    std::mt19937 random{6};
    std::vector<std::string> reasons;
    reasons.reserve(31);
    for (int reason = 0; reason < 31; ++reason) reasons.push_back("cannot " + words(random, 1 + reason % 4));
    Log log;
    std::set<std::size_t> shown;
    std::size_t passed = 0;
    for (int record = 0; record < 2000; ++record) {
        const std::size_t index = record == 1999 ? 30 : random() % 30;
        if (!log.shows(fill(form, [&] { return reasons[index]; }))) continue;
        shown.insert(index);
        ++passed;
    }
    CHECK(shown.size() == 31);
    CHECK(passed <= 40);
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

TEST_CASE("a few dozen Chinese users do not show one by one, though as many operations do") {
    std::mt19937 random{11};
    const auto shown_with = [&](const std::array<std::string, 2>& starts) {
        std::vector<std::string> values(30);
        for (std::string& value : values) value = starts.at(random() % 2) + chinese(random, 2);
        return shown_of(2000, [&] { return "用户" + values.at(random() % values.size()) + "查询失败，状态码503"; });
    };
    CHECK(shown_with({"李", "王"}) <= 16);
    CHECK(shown_with({"订", "余"}) >= 30);
}

TEST_CASE("a Chinese word that starts as a surname does passes where no user is named") {
    std::mt19937 random{17};
    std::vector<std::string> operations(30);
    for (std::string& operation : operations) operation = "订" + chinese(random, 1);
    Log log;
    const auto shows = [&](const std::string& operation) {
        return log.shows("系统" + operation + "查询失败，状态码503");
    };
    for (int number = 0; number < 1000; ++number) shows(operations.at(random() % operations.size()));
    for (const std::string operation : {"公告", "考勤", "周报", "黄页"}) CHECK(shows(operation));
}

TEST_CASE("many phrases in one field do not crowd out a new value in another") {
    std::mt19937 random{18};
    std::vector<std::string> values(60);
    for (std::string& value : values) value = chinese(random, 2);
    Log log;
    const auto shows = [&](std::size_t shard) {
        return log.shows("系统" + values.at(random() % values.size()) + "查询失败 shard " + std::to_string(shard));
    };
    for (int number = 0; number < 1000; ++number) shows(2 + random() % 2);
    CHECK(shows(4));
}

TEST_CASE("each reason that follows a secret passes") {
    using Ends = std::pair<std::string, std::string>;
    const Ends ends = GENERATE(Ends{"delivery failed for ", "@example.com"}, Ends{"request rejected session=", ""},
                               Ends{"login failed password=", ""});
    std::mt19937 random{19};
    Log log;
    const auto shows = [&](const std::string& reason) {
        return log.shows(ends.first + random_name(random) + ends.second + reason);
    };
    for (int number = 0; number < 200; ++number) shows("");
    for (const std::string reason : {" quota", " spam", " relay"}) {
        CHECK(shows(reason));
        for (int number = 0; number < 50; ++number) shows(reason);
    }
}

TEST_CASE("texts of hundreds of words fold into a field of single ones") {
    std::mt19937 random{20};
    Log log;
    for (int number = 0; number < 200; ++number) log.shows("sync failed: " + random_name(random));
    std::size_t shown = 0;
    for (int number = 0; number < 100; ++number) {
        const std::string text = number < 12 ? words(random, 2) : words(random, 300 + 3 * number);
        shown += log.shows("sync failed: " + text) && number >= 12 ? 1U : 0U;
    }
    CHECK(shown <= 2);
    CHECK(log.shows("sync failed: refused"));
}

TEST_CASE("a phrase passes among any number of single words") {
    std::mt19937 random{16};
    Log log;
    for (int number = 0; number < 200; ++number) log.shows("sync failed: " + random_name(random));
    CHECK(log.shows("sync failed: database timed out"));
    CHECK(log.shows("sync failed: " + words(random, 8) + " closed the connection " + words(random, 8)));
}

TEST_CASE("the operations that follow a Chinese word for a user stay apart") {
    Log log;
    for (const std::string operation : {"登录", "注册", "支付", "下单", "退款", "提现"})
        CHECK(log.shows("用户" + operation + "失败"));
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

TEST_CASE("what follows a name in some records is not taken for a part of it") {
    struct Ending {
        std::string_view usual;
        std::string_view changed;
    };
    const Ending ending = GENERATE(Ending{" took 337ms", " took 900000ms"}, Ending{", 耗时337ms", ", 耗时900000ms"},
                                   Ending{" (337ms)", " (900000ms)"}, Ending{" 节点10.0.0.7", " 节点10.0.0.8"});
    const int name_words = GENERATE(1, 2);
    const std::function<bool(int)> has_ending = GENERATE(
        as<std::function<bool(int)>>{}, [](int record) { return record >= 6; },
        [](int record) { return record % 2 == 0; }, [](int record) { return record % 2 == 1; });
    std::mt19937 random{12};
    const auto record = [&](std::string_view end) { return ("save failed user=" + words(random, name_words)) += end; };
    Log log;
    int shown = 0;
    for (int number = 0; number < 400; ++number)
        shown += log.shows(record(has_ending(number) ? ending.usual : "")) ? 1 : 0;
    CAPTURE(ending.usual, name_words);
    CHECK(shown <= 16);
    CHECK(log.shows(record(ending.changed)));
}

TEST_CASE("a word after a name passes, where the names have been single words") {
    std::mt19937 random{13};
    Log log;
    for (int number = 0; number < 100; ++number) log.shows("save failed user=" + random_name(random));
    CHECK(log.shows("save failed user=" + random_name(random) + " kaput"));
}

TEST_CASE("text of any length from a few dozen words does not flood") {
    std::mt19937 random{15};
    std::vector<std::string> vocabulary(30);
    const auto record = [&] {
        std::string text = "no match for";
        for (std::size_t left = 1 + random() % 9; left > 0; --left) text += ' ' + vocabulary.at(random() % 30);
        return text + " in catalog";
    };
    std::size_t shown = 0;
    for (int storm = 0; storm < 10; ++storm) {  // How soon one settles depends on its first records.
        for (std::string& word : vocabulary) word = random_name(random);
        shown += shown_of(5000, record);
    }
    CHECK(shown <= 1500);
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

TEST_CASE("a secret stays out of summaries when its key stands where names have") {
    support::Collector collector;
    stormfold::Deduplicator<Policy> dedup{{}, collector.handler()};
    std::mt19937 random{2};
    for (int record = 0; record < 3000; ++record) {
        const std::string key = record < 2000 ? random_name(random) : "password";
        const std::string value = record < 2000 ? std::to_string(100'000 + random() % 800'000) : "918273";
        static_cast<void>(dedup.check(
            fill("invalid {} \"", [&] { return std::string_view{key}; }).append(value).append("\" in request")));
    }
    dedup.flush();
    REQUIRE(collector.total() > 2900);
    for (const stormfold::Summary& summary : collector.summaries())
        CHECK(to_json(summary).find("918273") == std::string::npos);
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
