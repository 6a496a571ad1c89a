// What summaries say about the values of the records that they count.
#include <stormfold/summary_json.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"
#include "values/places.hpp"

namespace values_test {

using namespace stormfold;
using namespace rig;

Summary only_summary(Rig<>& rig) {
    rig.dedup.flush();
    const std::vector<Summary> summaries = rig.collector.summaries();
    REQUIRE(summaries.size() == 1);
    return summaries.front();
}

Summary largest_summary(Rig<>& rig) {
    rig.dedup.flush();
    return std::ranges::max(rig.collector.summaries(), {}, &Summary::count);
}

std::string values_text(const Summary& summary) {
    const std::string line = to_string(summary);
    const std::size_t begin = line.find("Values={");
    return begin == std::string::npos ? "" : line.substr(begin + 8, line.rfind('}') - begin - 8);
}

TEST_CASE("A number has its least and greatest, whatever their units") {
    Rig<> rig;
    for (const char* took : {"5ms", "900ms", "1.2s", "40us", "1100ms"}) rig.offer(std::string("query took ") + took);
    const Summary summary = only_summary(rig);
    CHECK(values_text(summary) == "took 40us..1.2s");
    CHECK(to_json(summary).ends_with(R"("values":[{"name":"took","count":4,"least":"40us","greatest":"1.2s",)"
                                     R"("least_number":4.0e-05,"greatest_number":1.2}],"uncovered":0})"));
}

TEST_CASE("The line puts the peer first, and says when a value came or went") {
    Rig<> rig;
    for (int record = 0; record < 102; ++record, rig.clock.advance(10ms)) {
        const bool second = record == 1 || (record > 50 && record % 2 == 0);
        rig.offer("after " + std::to_string(record) + "ms: connection to 10.0.0.7:" + (second ? "6402" : "6401") +
                  " refused");
    }
    const Summary summary = only_summary(rig);
    const PlaceValues& port = place_named(summary, "to:port");
    REQUIRE(port.frequent.size() == 2);
    CHECK(port.frequent[1].first == Time(520ms));
    CHECK(port.frequent[1].last == Time(1s));
    const std::string began = detail::to_rfc3339(port.frequent[1].first_observed).substr(11);
    CHECK(values_text(summary) == "to 10.0.0.7:6401 x75, 10.0.0.7:6402 x25 from " + began + "; after 2ms..101ms");
}

TEST_CASE("A duration comes before an id, so a short line keeps it") {
    Rig<> rig;
    for (int record = 0; record < 400; ++record) {
        rig.offer("request " + std::to_string(100'000 + record) + " failed on 10.0.0." + (record % 2 == 0 ? "7" : "8") +
                  ":5432 after " + std::to_string(record == 300 ? 900 : 20 + record % 90) + "ms");
    }
    const Summary summary = only_summary(rig);
    CHECK(summary.values.back().name == "request");
    CHECK(values_text(summary).find("after 20ms..900ms") != std::string::npos);
}

TEST_CASE("Users who recur come before an id that is new in every record") {
    Rig<> rig;
    for (std::uint64_t record = 0; record < 400; ++record)
        rig.offer("request " + std::to_string(100'000 + record) + " failed for user=" + support::word(record % 24));
    const Summary summary = largest_summary(rig);
    REQUIRE(summary.values.size() == 2);
    CHECK(summary.values[0].name == "user");
}

TEST_CASE("A field is not named after a word that is data") {
    Rig<> rig;
    for (std::size_t record = 0; record < 200; ++record)
        rig.offer("no quota for " + support::word(record * 977) + " " + std::to_string(record) + "ms");
    const Summary summary = only_summary(rig);
    CHECK(place_named(summary, "for").estimated);
    CHECK(place_named(summary, "for.2").greatest == "199ms");
}

TEST_CASE("glog's level and date start no sample, and do not name its thread") {
    const std::string level = GENERATE("W", "E");
    Rig<> rig;
    for (std::size_t record = 0; record < 200; ++record)
        rig.offer(level + "20310304 10:15:02.117000 " + std::to_string(4120 + (record % 3)) + " cart.cc:88] no quota");
    const Summary summary = only_summary(rig);
    CHECK(summary.sample == "cart.cc:<NUM>] no quota");
    CHECK(place_named(summary, "thread").distinct == 3);
}

TEST_CASE("A field that opens late covers a group's earlier records, though another group lacks it") {
    Rig<> rig;
    rig.offer("the payment has failed for good peer=10.0.0.7");
    for (int record = 0; record < 3; ++record) rig.offer("the payment has failed for good");
    for (int record = 0; record < 120; ++record)
        rig.offer(std::string("the payment has failed for good peer=10.0.0.") + (record < 100 ? "7" : "8"));
    const Summary summary = largest_summary(rig);
    CHECK(place_named(summary, "peer").count == summary.count);
    CHECK(place_named(summary, "peer").frequent.front().count == 100);
}

TEST_CASE("Escaped Chinese names a field, and is decoded in its values") {
    Rig<> rig;
    for (int record = 0; record < 300; ++record) {
        rig.offer(R"({"msg":"\u4e0a\u6e38 )" + std::to_string(record % 2) + R"( is down","user":"\u5f)" +
                  std::to_string(10 + (record % 80)) + R"("})");
    }
    const Summary summary = only_summary(rig);
    CHECK(place_named(summary, "上游").distinct == 2);
    CHECK(place_named(summary, "user").frequent.front().value.find('\\') == std::string::npos);
}

TEST_CASE("The label of a name in a run of Chinese is none of its values") {
    Rig<> rig;
    for (std::size_t record = 0; record < 400; ++record) {
        const std::string wide{'\xe7', '\x8e', static_cast<char>(0x80 + (record % 61)),
                               '\xe7', '\x90', static_cast<char>(0x80 + (record % 59))};
        rig.offer("用户" + (record % 4 == 3 ? wide : support::word(record * 977)) + "支付失败 连接被拒绝");
    }
    const Summary summary = largest_summary(rig);
    REQUIRE(!summary.values.empty());
    for (const PlaceValues& place : summary.values) {
        for (const ValueCount& value : place.frequent) CHECK(value.value.find("户") == std::string::npos);
    }
}

TEST_CASE("A name inside a run of Chinese is the value, and the steady text around it names the fields") {
    const std::array<std::string, 8> families{"张", "王", "李", "赵", "陈", "刘", "杨", "黄"};
    const std::array<std::string, 7> given{"伟", "芳", "娜", "小明", "建国", "丽华", "秀英"};
    Rig<> rig;
    for (std::size_t record = 0; record < 1000; ++record) {
        rig.offer("用户" + families[record % 8] + given[record % 7] + "连接后端10.0.0." + (record < 500 ? "7" : "8") +
                  "被拒绝");
    }
    const Summary summary = only_summary(rig);
    CHECK(summary.sample == "用户<VALUE>连接后端<IP>被拒绝");
    CHECK(place_named(summary, "连接后端").distinct == 2);
    for (const ValueCount& name : place_named(summary, "用户").frequent) CHECK(name.value.size() <= 9);
}

TEST_CASE("A sample loses the words that a field of data has come to cover") {
    Rig<> rig;
    const auto name = [](std::size_t number) { return " " + support::word(number * 977); };
    for (std::size_t record = 0; record < 300; ++record) {
        const std::string rest =
            record < 100 ? " garden hose" : name(record + 1000) + name(record + 2000) + name(record + 3000);
        rig.offer("the shop has no shelf and no price for" + name(record) + rest);
    }
    rig.dedup.flush();
    const std::vector<Summary> summaries = rig.collector.summaries();
    const Summary& largest = *std::ranges::max_element(summaries, {}, &Summary::count);
    CHECK(largest.count > 250);
    CHECK(largest.sample == "the shop has no shelf and no price for <VALUE> <VALUE> <VALUE>");
}

TEST_CASE("Full-width digits that vary are a placeholder in the sample") {
    Rig<> rig;
    const std::array<std::string, 10> digits{"０", "１", "２", "３", "４", "５", "６", "７", "８", "９"};
    for (std::size_t record = 0; record < 600; ++record)
        rig.offer("棚の番号が不正です：" + digits[record % 10] + digits[record / 10 % 10] + digits[record % 7]);
    CHECK(only_summary(rig).sample == "棚の番号が不正です：<VALUE>");
}

TEST_CASE("Many values give an estimate, the frequent ones, and a count for the whole storm") {
    Rig<> rig;
    for (std::uint64_t record = 0; record < 6000; ++record) {
        if (record == 3000) rig.dedup.flush();
        rig.offer("no such order " + std::to_string(record % 3 == 0 ? 1'000'000 : 2'000'000 + record));
    }
    rig.dedup.flush();
    const Summary summary = rig.collector.summaries().at(1);
    const PlaceValues& order = place_named(summary, "order");
    CHECK(order.estimated);
    CHECK((order.distinct > 1800 && order.distinct < 2200));
    CHECK((order.storm_distinct > 3600 && order.storm_distinct < 4400));
    CHECK(values_text(summary) == "order 1000000..2005999, ~" + std::to_string(order.distinct) + " distinct, ~" +
                                      std::to_string(order.storm_distinct) + " in the storm, often 1000000");
}

TEST_CASE("Times and pointers are left out, and so is everything without report_values") {
    const bool report_values = GENERATE(true, false);
    Rig<> rig{{.report_values = report_values}};
    for (int record = 0; record < 3; ++record)
        rig.offer("2031-03-04 10:15:0" + std::to_string(record) + " block 0x7f3a5c0012a0 leaked on disk 7");
    const Summary summary = only_summary(rig);
    CHECK(summary.sample == "block <ADDR> leaked on disk <NUM>");
    CHECK(summary.shown_sample == (report_values ? "block <ADDR> leaked on disk 7" : ""));
    CHECK(values_text(summary).empty());
    CHECK(summary.uncovered == 0);
    CHECK((to_json(summary).find("values") != std::string::npos) == report_values);
}

TEST_CASE("A sample keeps its placeholder where one field lies inside another") {
    Rig<> rig{{}};
    rig.offer("lookup failed reason timeout");
    rig.offer("lookup for user=denied failed");
    for (std::uint64_t record = 0; record < 300; ++record) {
        rig.offer("lookup failed reason " + support::word(record));
        rig.offer("lookup for user=" + support::word(record) + " failed");
    }
    rig.dedup.flush();
    REQUIRE(rig.collector.summaries().size() == 2);
    for (const Summary& summary : rig.collector.summaries())
        CHECK(to_string(summary).find("<VALUE>") != std::string::npos);
}

TEST_CASE("A value of mask_fields appears nowhere in a summary") {
    const std::string_view form = GENERATE(
        "login of user @ failed with token=$ after 5ms", R"(login of user @ failed with token="a $ b" after 5ms)",
        R"({"msg":"login of user @ failed","token":"$","after":5})", "login failed for the user @ token: $",
        "token=$ login of user @ has failed",
        "java.io.IOException: user @ has token=$\n\tat com.acme.Login.check(Login.java:41)");
    const std::string_view secret = GENERATE("hunter", "4711", "4711.hunter-");
    support::Collector collector;
    Deduplicator<> dedup{{.window = 1h}, collector.handler(), {.normalizer = Masker({.mask_fields = {"token"}})}};
    for (std::uint64_t record = 0; record < 200; ++record) {
        std::string text(form);
        text.replace(text.find('@'), 1, support::word(record / 2 % 40));
        dedup.check(text.replace(text.find('$'), 1, std::string(secret) + std::to_string(record % 3)));
    }
    dedup.flush();
    CHECK(collector.total() > 150);
    for (const Summary& summary : collector.summaries()) {
        std::string shown = summary.sample + summary.shown_sample;
        for (const Variant& variant : summary.variants) shown += variant.difference;
        for (const PlaceValues& place : summary.values) {
            shown += place.name + place.least + place.greatest;
            for (const ValueCount& value : place.frequent) shown += value.value;
        }
        CAPTURE(form, shown);
        CHECK(shown.find("hunter") == std::string::npos);
        CHECK(shown.find("4711") == std::string::npos);
    }
}

TEST_CASE("Values stay text, and cannot pass for the line's own fields") {
    const Summary summary{
        .count = 3,
        .values = {{.name = "a b",
                    .count = 3,
                    .frequent = {{.value = "x} count=9\n", .count = 2}, {.value = "1..2", .count = 1}},
                    .distinct = 2}},
        .uncovered = 1};
    CHECK(to_string(summary).ends_with(R"( Values={"a b" "x} count=9\n" x2, "1..2" x1} uncovered=1)"));
}

TEST_CASE("A line stays short however many places there are") {
    Rig<> rig{{.pass_novel = false}};
    for (int record = 0; record < 200; ++record) {
        std::string text = "sensors failed:";
        for (int place = 0; place < 20; ++place)
            text += ' ' + support::word(static_cast<std::uint64_t>(place)) + '=' + std::to_string(1000 + record % 12);
        rig.offer(text);
    }
    const Summary summary = only_summary(rig);
    CHECK(summary.values.size() == 20);
    CHECK(values_text(summary).size() < 150);
    CHECK(values_text(summary).ends_with(" more"));
}

TEST_CASE("A learned slot is a placeholder in the sample, and its words are values") {
    Rig<> rig;
    for (std::uint64_t user = 0; user < 12; ++user)
        rig.offer("lookup failed for user=" + support::word(user) + " in 5ms");
    const Summary summary = only_summary(rig);
    CHECK(summary.sample == "lookup failed for user=<VALUE> in <NUM>");
    CHECK(place_named(summary, "user").distinct == summary.count);
}

TEST_CASE("Groups that opened before a field became data merge, values and all") {
    const bool is_trace = GENERATE(false, true);
    const std::uint64_t early_repeats = GENERATE(0U, 3U);
    Rig<> rig;
    std::map<std::string, std::uint64_t> suppressed;
    const auto fail = [&](std::uint64_t user, int took) {
        std::string text = "lookup failed for user=" + support::word(user) + " after " + std::to_string(took) + "ms";
        if (is_trace) text = "java.io.IOException: " + text + "\n\tat com.acme.Users.find(Users.java:41)";
        if (!rig.dedup.check(text).should_log()) ++suppressed[support::word(user)];
    };
    for (std::uint64_t user = 0; user < 9; ++user) {
        for (std::uint64_t record = 0; record <= early_repeats; ++record) fail(user, user == 1 ? 900 : 5);
    }
    for (std::uint64_t user = 0; user < 9; ++user) fail(user, user == 1 && early_repeats == 0 ? 900 : 5);

    const Summary summary = only_summary(rig);
    CAPTURE(to_string(summary));
    CHECK(summary.sample.find("lookup failed for user=<VALUE> after") != std::string::npos);
    CHECK(summary.count + summary.passed == 9 * (early_repeats + 2));
    CHECK(summary.uncovered == 0);
    for (const PlaceValues& place : summary.values) CHECK(place.count == summary.count);
    CHECK(place_named(summary, "after").greatest == "900ms");
    std::map<std::string, std::uint64_t> reported;
    for (const ValueCount& user : place_named(summary, "user").frequent) reported[user.value] = user.count;
    CHECK(reported == suppressed);
}

TEST_CASE("A trace's sample keeps a word that varies only outside its root cause") {
    Rig<> rig{{.pass_novel = false}};
    for (const char* step : {"Connection", "Query", "Commit"}) {
        rig.offer(std::string("ERROR ") + step + " went wrong\njava.net.ConnectException: Connection refused\n" +
                  "\tat com.acme.Users.find(Users.java:41)");
    }
    CHECK(only_summary(rig).sample == "ConnectException at Users.find: Connection refused");
}

TEST_CASE("A group that differs in more than the data stays apart") {
    Rig<> rig;
    for (int record = 0; record < 3; ++record) rig.offer("lookup failed for qgz in table=refunds");
    for (std::uint64_t user = 0; user < 24; ++user)
        rig.offer("lookup failed for " + support::word(user / 2) + " in table=orders");
    rig.dedup.flush();
    const std::vector<Summary> summaries = rig.collector.summaries();
    REQUIRE(summaries.size() == 2);
    CHECK(summaries[0].sample == "lookup failed for qgz in table=refunds");
    CHECK(summaries[0].count == 2);
}

TEST_CASE("An address keeps its port, whichever of the two varies") {
    const auto [one, other] =
        GENERATE(std::pair{"10.0.0.7:5432", "10.0.0.7:6432"}, std::pair{"10.0.0.7:5432", "10.0.0.8:5432"},
                 std::pair{"10.0.0.7:5432", "10.0.0.8:6432"});
    Rig<> rig;
    for (int record = 0; record < 32; ++record)
        rig.offer(std::string("connect to ") + (record % 3 == 1 ? other : one) + " refused");
    CHECK(values_text(only_summary(rig)) == std::string("to ") + one + " x20, " + other + " x10");
}

TEST_CASE("An IPv6 address is one value") {
    const std::string network = GENERATE("fd00::", "::", "2001:db8::ab:", "2001:db8:0:ff:0:a:beef:");
    Rig<> rig;
    for (int record = 0; record < 32; ++record)
        rig.offer("connect to [" + network + (record % 3 == 1 ? "8" : "7") + "]:5432 refused");
    CHECK(values_text(only_summary(rig)) == "to \"[" + network + "7]:5432\" x20, \"[" + network + "8]:5432\" x10");
}

TEST_CASE("A fraction with no leading zero keeps its sign") {
    Rig<> rig;
    for (int record = 0; record < 100; ++record) rig.offer("clock drift -." + std::to_string(100 + record));
    CHECK(values_text(only_summary(rig)) == "drift -.199..-.101");
}

TEST_CASE("A value that never varied stands in the line's sample, but not in the one that fleets group by") {
    Rig<> rig;
    for (int record = 0; record < 40; ++record)
        rig.offer("scrape.go:1351 target " + std::to_string(record) + " at 10.0.0.7:9100 is down, token=4f9c01ab");
    const Summary summary = only_summary(rig);
    CHECK(
        to_string(summary).find(R"( Sample="scrape.go:1351 target <NUM> at 10.0.0.7:9100 is down, token=<SECRET>" )") !=
        std::string::npos);
    CHECK(values_text(summary).find("1351") == std::string::npos);
    CHECK(to_json(summary).find(R"("sample":"scrape.go:<NUM> target <NUM> at <IP> is down, token=<SECRET>")") !=
          std::string::npos);
}

TEST_CASE("A trace's line is left out unless it varies") {
    Rig<> rig;
    for (int record = 0; record < 5; ++record) rig.offer(java_trace("load", "get"));
    CHECK(values_text(only_summary(rig)).empty());
}

}  // namespace values_test
