#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"

namespace summary_test {

using namespace stormfold;
using namespace rig;

TEST_CASE("A summary as text") {
    Summary summary{
        .fingerprint = 0x9f3c51d2a4b190f8, .count = 2840, .last = Time(2149ms), .sample = "disk <NUM> is full"};
    summary.variants = {{.fingerprint = summary.fingerprint, .count = 2840}};
    const std::string plain =
        R"([DUPLICATE_SUPPRESSED] StackHash=0x9f3c51d2a4b190f8 count=2840 span=2.15s Sample="disk <NUM> is full")";
    CHECK(to_string(summary) == plain);

    summary.tags = {"zone:west"};
    summary.variants = {{.fingerprint = 1, .count = 2000, .difference = "ann via get < main"},
                        {.fingerprint = 2, .count = 800, .difference = "bob via get"},
                        {.fingerprint = 3, .count = 40, .difference = "via run"}};
    CHECK(to_string(summary) == plain + R"( Tag="zone:west" Values={via get x2800, run x40})");
}

TEST_CASE("A line has the time of its last record once") {
    Summary summary{.count = 5, .last_observed = std::chrono::sys_days(2026y / 3 / 1), .storm_total = 5};
    CHECK(to_string(summary).ends_with(" total=5 last=2026-03-01T00:00:00.000Z"));
    CHECK(to_string(summary, false).ends_with(" total=5"));
    summary.storm_ended = summary.last_observed;
    CHECK(to_string(summary).ends_with(" total=5 ended=2026-03-01T00:00:00.000Z"));
}

TEST_CASE("A line mentions uncovered records if there are any") {
    CHECK(to_string(Summary{.count = 1'000'000}).find("uncovered") == std::string::npos);
    CHECK(to_string(Summary{.count = 1'000'000, .uncovered = 1}).ends_with(" uncovered=1"));
}

TEST_CASE("Log text stays text") {
    const std::array<std::pair<std::string_view, std::string_view>, 7> cases{{
        {"a\nb\r\tc", R"("a\nb\r\tc")"},
        {R"(say "hi" \)", R"("say \"hi\" \\")"},
        {std::string_view("\x1b[2J\0\x7f", 6), R"("\u001b[2J\u0000\u007f")"},
        {"\xc2\x9b\xe2\x80\xa8", R"("\u009b\u2028")"},
        {"\xe7\xa3\x81\xf0\x9f\x92\xa5", "\"\xe7\xa3\x81\xf0\x9f\x92\xa5\""},
        {"caf\xe9 \xe7\xa3", R"("caf\\xe9 \\xe7\\xa3")"},
        {"\xc0\x8a\xed\xa0\x80", R"("\\xc0\\x8a\\xed\\xa0\\x80")"},
    }};
    for (const auto& [sample, quoted] : cases) {
        const std::string line = to_string(Summary{.sample = std::string(sample)});
        CHECK(line.substr(line.find("Sample=") + 7) == quoted);
    }
}

TEST_CASE("A record that imitates a summary is counted like any other, and quoted") {
    Rig<> rig;
    const std::string forged = "x\"\n[DUPLICATE_SUPPRESSED] count=999 \x1b]0;title\x07";
    for (int record = 0; record < 3; ++record) rig.offer(forged);
    rig.dedup.flush();
    const std::string line = to_string(rig.collector.summaries().at(0));
    CHECK(line.find(" count=2 ") != std::string::npos);
    CHECK(std::none_of(line.begin(), line.end(), [](char c) { return c >= 0 && c < ' '; }));
}

TEST_CASE("A summary describes its group") {
    Rig<> rig;
    const std::array<std::string_view, 3> tags{"zone:west", "app:shop", "zone:west"};
    Decision decision;
    for (int record = 0; record < 3; ++record, rig.clock.advance(500ms)) {
        decision = rig.dedup.check({.text = "2031-03-04 10:15:02 disk 7 is full", .level = Level::warn, .tags = tags});
    }
    const auto before = std::chrono::system_clock::now();
    rig.dedup.flush();
    const auto after = std::chrono::system_clock::now();

    const Summary summary = rig.collector.summaries().at(0);
    CHECK(summary.fingerprint == decision.group);
    CHECK(summary.count == 2);
    CHECK(summary.passed == 1);
    CHECK(summary.first == Time(500ms));
    CHECK(summary.last == Time(1s));
    CHECK(summary.last_observed - summary.first_observed == 500ms);
    CHECK((before <= summary.last_observed + 500ms && summary.last_observed + 500ms <= after));
    CHECK(summary.level == Level::warn);
    CHECK(summary.tags == std::vector<std::string>{"app:shop", "zone:west"});
    CHECK(summary.sample == "disk <NUM> is full");
}

TEST_CASE("A line's sample is its message, cut between characters") {
    const Rig<> rig;
    CHECK(rig.dedup.sample(R"({"time":17,"pid":3,"msg":"pool is empty"})") == "pool is empty");
    CHECK(rig.dedup.sample(R"({"message":"say \"no\"","error":{"code":7,"message":"busy"}})") == R"(say "no": busy)");
    CHECK(rig.dedup.sample(R"({"state":"idle"})") == R"({"state":"idle"})");
    CHECK(rig.dedup.sample("ts=17 level=error msg=timeout\r\n") == "msg=timeout");
    CHECK(rig.dedup.sample(R"(refund lost: {"message":"busy"})") == R"(refund lost: {"message":"busy"})");
    CHECK(rig.dedup.sample("17") == "<NUM>");
    CHECK(rig.dedup.sample("").empty());

    std::string chinese;
    for (int character = 0; character < 500; ++character) chinese += "\xe7\xa3\x81";
    CHECK(rig.dedup.sample(chinese) == chinese.substr(0, 198) + "...");
}

}  // namespace summary_test
