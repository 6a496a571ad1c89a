#include <stormfold/stormfold.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "deduplicator/rig.hpp"
#include "guarantees/data.hpp"
#include "support/catch.hpp"

namespace guarantees {
namespace {

/// Of the only summary that a flush gives.
std::vector<stormfold::PlaceValues> flushed_values(rig::Rig<>& rig) {
    rig.dedup.flush();
    const std::vector<stormfold::Summary> summaries = rig.collector.summaries();
    REQUIRE(summaries.size() == 1);
    return summaries[0].values;
}

stormfold::PlaceValues named(const std::vector<stormfold::PlaceValues>& values, std::string_view name) {
    const auto found = std::find_if(values.begin(), values.end(), [&](const auto& one) { return one.name == name; });
    INFO("the field " << name);
    REQUIRE(found != values.end());
    return *found;
}

}  // namespace

TEST_CASE("a number that touches Chinese, Japanese or Korean has a range, under the name before it") {
    const std::string name = GENERATE("耗时", "処理時間", "소요시간");
    rig::Rig<> rig;
    for (const int took : {43'000, 45'000, 41'000, 44'000, 42'500})
        rig.offer("调用支付网关失败，" + name + std::to_string(took) + "ms，稍后重试");
    const stormfold::PlaceValues took = named(flushed_values(rig), name);
    CHECK(took.least == "41000ms");
    CHECK(took.greatest == "45000ms");
    CHECK(took.greatest_number == 45.0);
}

TEST_CASE("a status in a Chinese sentence shows at once") {
    rig::Rig<> rig;
    const auto offer = [&](int order, int status) {
        return rig.dedup.check("订单" + std::to_string(order) + "提交失败，状态码" + std::to_string(status) +
                               "，稍后重试");
    };
    CHECK(offer(88'213, 502).should_log());
    CHECK_FALSE(offer(88'214, 502).should_log());
    CHECK(offer(88'215, 503).should_log());
    CHECK_FALSE(offer(88'216, 503).should_log());
}

TEST_CASE("a change is named after the Chinese text before it") {
    rig::Rig<> rig;
    for (int round = 0; round < 40; ++round) rig.offer("连接失败，上游节点10.0.0.7，稍后重试");
    const stormfold::Decision decision = rig.dedup.check("连接失败，上游节点10.0.0.9，稍后重试");
    CHECK(decision.verdict == stormfold::Verdict::novel);
    CHECK(decision.novelty.place() == "上游节点");
    CHECK(decision.novelty.value() == "10.0.0.9");
}

TEST_CASE("one request of 45 s among thousands of 80 ms passes") {
    const std::string start = GENERATE("slow request took ", "slow request elapsed=", "请求过慢，耗时");
    const std::string outlier = GENERATE("45000ms", "45s", "45.0s");
    CAPTURE(start, outlier);
    rig::Rig<> rig;
    Random random{1};
    const auto count_passed = [&](int records) {
        int passed = 0;
        for (; records > 0; --records)
            passed += rig.dedup.check(start + random.number(70, 90) + "ms").should_log() ? 1 : 0;
        return passed;
    };
    CHECK(count_passed(3000) == 1);
    CHECK(rig.dedup.check(start + outlier).should_log());
    CHECK(count_passed(100) == 0);
}

TEST_CASE("a value that came too early to pass is named first, if its field ends with few") {
    rig::Rig<> rig;
    Random random{1};
    for (int round = 0; round < 300; ++round) {
        const std::string partition = round == 2 ? "59" : "17";
        const std::string text =
            join({"order ", random.number(10'000, 99'999), " failed after ", random.number(100, 999), "ms on shard ",
                  random.number(1, 3), " in partition ", partition});
        const bool passed = rig.dedup.check(text).should_log();
        if (round == 2) REQUIRE_FALSE(passed);
    }
    const std::vector<stormfold::PlaceValues> values = flushed_values(rig);
    REQUIRE_FALSE(values.empty());
    CHECK(values[0].name == "partition");
    CHECK(stormfold::to_string(rig.collector.summaries()[0]).find("59 x1") != std::string::npos);
}

TEST_CASE("messages that share no word stay apart, whatever is around them") {
    const std::string layout =
        GENERATE("@", "2031-03-04 10:15:02.117 ERROR [main] com.acme.shop.Orders - @",
                 "Mar  4 10:15:02 node7 shop[411]: @", "[2031-03-04 10:15:02.117] [shop] [error] @",
                 R"(time=2031-03-04T10:15:02Z level=error service=shop region=eu msg="@" team=payments tier=gold)",
                 R"({"level":"error","service":"shop","region":"eu","msg":"@","team":"payments","tier":"gold"})",
                 R"({"level":"error","tags":["service:shop","region:eu"],"group":"0x1f","text":"@"})");
    const Source message = GENERATE(
        Source{[](Random& r) { return r.names(1, 1, " "); }}, Source{[](Random& r) { return r.names(2, 4, " "); }},
        Source{[](Random& r) { return r.characters("盘锁网库连接写读满断超时拒绝队列缓存证书过期", 4, 7, 3); }});
    rig::Rig<> rig;
    Random random{1};
    for (int round = 0; round < 100; ++round) {
        const std::string text = std::string(layout).replace(layout.find('@'), 1, message(random));
        INFO("message " << round << ": " << text);
        REQUIRE(rig.offer(text) == stormfold::Verdict::first);
        REQUIRE(rig.offer(text) == stormfold::Verdict::repeat);
    }
}

}  // namespace guarantees
