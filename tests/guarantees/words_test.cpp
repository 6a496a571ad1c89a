// What a field of words takes as data, and what still passes in it: reasons, phrases and what follows a name.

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

#include "guarantees/texts.hpp"
#include "support/catch.hpp"

namespace edges_test {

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

}  // namespace edges_test
