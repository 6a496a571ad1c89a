// What a spill gives back of each record.
#include <stormfold/sinks/gate.hpp>

#include "support.hpp"
#include "support/allocations.hpp"
#include "support/fixtures.hpp"
#include "support/fresh_values.hpp"
#include "support/gateway_storm.hpp"

namespace spill_test {

TEST_CASE("every suppressed record comes back byte for byte, also while its group is evicted again and again") {
    const TempFile file;
    stormfold::Options options = options_with(Spill::open(file.path(), 1024 * kib));
    options.capacity = GENERATE(4096U, 6U);
    stormfold::Deduplicator<> dedup{options, ignore};
    const Texts suppressed = storm(dedup, 1, 6000);
    CHECK(suppressed.size() > 1000);
    CHECK((dedup.stats().evictions != 0) == (options.capacity == 6));
    CHECK(dedup.stats().unspilled == 0);
    CHECK(unfold(file) == suppressed);
}

TEST_CASE("real traces of every runtime come back, in more shapes than a segment has templates", "[slow]") {
    Texts originals;
    for (const auto& record : stormfold::test::labelled_records()) originals.push_back(record.text);
    const TempFile file;
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), 512 * kib * kib)), ignore};
    Texts suppressed;
    Texts batch(12);
    for (const std::string& original : originals) {
        if (original.size() > 3000) continue;
        support::FreshValues values({original});
        if (values.size() == 0) continue;
        values.draw(batch);
        for (const std::string& text : batch) {
            if (!dedup.check(text).should_log()) suppressed.push_back(text);
        }
    }
    CHECK(suppressed.size() > 1000);
    CHECK(unfold(file) == suppressed);
}

TEST_CASE("the gateway's traces take less than a tenth of their size", "[slow]") {
    const TempFile file;
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), 16 * kib * kib)), ignore};
    support::GatewayStorm gateway(1, GENERATE(false, true));
    Texts suppressed;
    std::size_t size = 0;
    for (std::string text; suppressed.size() < 20'000; text.clear()) {
        gateway.append(text);
        if (!dedup.check(text).should_log()) size += suppressed.emplace_back(text).size();
    }
    CHECK(unfold(file) == suppressed);
    const std::string bytes = file.read();
    CHECK(bytes.size() - static_cast<std::size_t>(std::count(bytes.begin(), bytes.end(), '\0')) < size / 10);
}

TEST_CASE("a record keeps its level and tags, and has the group and the times of the summary that counts it") {
    const TempFile file;
    support::Collector collector;
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), 1024 * kib)), collector.handler()};
    const stormfold::TagSet service{"service:cart", "zone:a"};
    const std::array<std::string_view, 2> tags{"zone:a", "tenant:7"};
    const stormfold::Time start = stormfold::CoarseClock::now();
    for (int index = 0; index < 200; ++index) {
        const std::string text = "timed out after " + std::to_string(100 + index) + " ms";
        const stormfold::Time time = start + (index * 1ms);
        dedup.check({.text = text, .level = stormfold::Level::warn, .tags = tags, .time = time, .tag_set = &service});
        dedup.check({.text = text, .time = time});
    }
    dedup.flush();
    REQUIRE(collector.summaries().size() == 2);
    for (const stormfold::Summary& summary : collector.summaries()) {
        std::vector<std::chrono::system_clock::time_point> times;
        const auto reader = SpillReader::open(file.path());
        while (const stormfold::SpilledRecord* record = reader->next()) {
            if (record->level != summary.level) continue;
            CHECK(record->group == summary.fingerprint);
            CHECK(Texts(record->tags.begin(), record->tags.end()) ==
                  (summary.tags.empty() ? Texts{} : Texts{"zone:a", "tenant:7", "service:cart"}));
            times.push_back(record->time);
        }
        REQUIRE(times.size() == summary.count);
        CHECK(abs(times.back() - summary.last_observed) < 1s);
        CHECK(abs(times.back() - times.front() - 198ms) < 100ms);
    }
}

TEST_CASE("a record's original is kept in place of its text, whatever is around it") {
    const TempFile file;
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), 1024 * kib)), ignore};
    Texts suppressed;
    for (std::uint64_t index = 0; index < 3000; ++index) {
        const std::string text = record_of(1, index);
        const std::array<std::string, 7> originals{text + '\n',
                                                   text + "\r\n",
                                                   text + '\0',
                                                   text,
                                                   text + std::string(9, '\n'),
                                                   std::to_string(index) + " stdout F " + text + '\n',
                                                   ""};
        const std::string& original = originals[index % originals.size()];
        if (!dedup.check({.text = text, .original = original}).should_log() && !original.empty())
            suppressed.push_back(original);
    }
    CHECK(unfold(file) == suppressed);
    CHECK(SpillReader::open(file.path())->next()->is_original);
    CHECK(dedup.stats().unspilled == 0);
}

TEST_CASE("any texts come back, however they differ from the last") {
    const TempFile file;
    const auto spill = Spill::open(file.path(), 1024 * kib);
    std::mt19937 random(1);
    Texts texts;
    std::string text;
    for (int index = 0; index < 3000; ++index) {
        const std::size_t at = random() % (text.size() + 1);
        text.replace(at, random() % (text.size() > 150 ? 12 : 3), random() % 4,
                     std::string_view("a0Z \n-\0\xff", 8)[random() % 8]);
        REQUIRE(spill->append({.text = texts.emplace_back(index % 500 == 0 ? "" : text)}));
    }
    CHECK(unfold(file) == texts);
}

TEST_CASE("gates share a spill, and it names each record's logger") {
    const TempFile file;
    const stormfold::Options options = options_with(Spill::open(file.path(), 256 * kib));
    const auto discard = [](const auto& /*line*/) {};
    stormfold::Gate<> orders{discard, options};
    stormfold::Gate<> billing{discard, options};
    for (int index = 0; index < 10; ++index) {
        orders.submit({.text = "connection refused"}, "orders", discard);
        billing.submit({.text = "connection refused"}, "billing", discard);
    }
    Texts tags;
    const auto reader = SpillReader::open(file.path());
    while (const stormfold::SpilledRecord* record = reader->next()) tags.emplace_back(record->tags[0]);
    REQUIRE(tags.size() == 18);
    for (std::size_t index = 0; index < tags.size(); ++index)
        CHECK(tags[index] == (index % 2 == 0 ? "logger:orders" : "logger:billing"));
}

TEST_CASE("a dry run suppresses nothing, and so keeps nothing") {
    const TempFile file;
    stormfold::Options options = options_with(Spill::open(file.path(), 64 * kib));
    options.dry_run = true;
    stormfold::Deduplicator<> dedup{options, ignore};
    storm(dedup, 1, 300);
    CHECK(dedup.stats().suppressed > 100);
    CHECK(unfold(file).empty());
}

TEST_CASE("a stack overflow's trace comes back, whether or not a segment can hold it") {
    const TempFile file;
    const auto size = GENERATE(std::optional<std::uint64_t>(), std::optional(1024 * kib));
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), size)), ignore};
    Texts texts;
    for (int index = 0; index < 6; ++index) {
        std::string& text = texts.emplace_back("job " + std::to_string(index) + " died\njava.lang.StackOverflowError");
        while (text.size() < 88 * kib) text += "\n\tat com.shop.cart.Tree.walk(Tree.java:12)";
        CHECK(dedup.check(text).should_log() == (index == 0));
    }
    CHECK(unfold(file) == Texts(texts.begin() + 1, texts.end()));
}

TEST_CASE("a record that is too large for the ring is counted, and costs the others nothing") {
    const TempFile file;
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), 64 * kib)), ignore};
    const std::string large = "payload refused: " + std::string(32 * kib, 'z');
    for (int index = 0; index < 4; ++index) {
        dedup.check("connection refused");
        dedup.check(large);
    }
    CHECK(dedup.stats().unspilled == 3);
    CHECK(unfold(file) == Texts(3, "connection refused"));
}

TEST_CASE("a hit allocates nothing, even when the ring wraps") {
    const TempFile file;
    stormfold::Options options = options_with(Spill::open(file.path(), 64 * kib));
    options.report_interval = options.refresh_interval = 1h;
    stormfold::Deduplicator<> dedup{options, ignore};
    Texts texts(2000);
    for (std::size_t index = 0; index < texts.size(); ++index)
        texts[index] = "request " + std::to_string(100'000 + index * 97) + " failed";
    const auto check_all = [&] {
        for (const std::string& text : texts) dedup.check(text);
    };
    check_all();
    for (int round = 0; round < 12; ++round) CHECK(support::allocations_during(check_all) == 0);
    CHECK(SpillReader::open(file.path())->has_wrapped());
}

}  // namespace spill_test
