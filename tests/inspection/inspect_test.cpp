#include <stormfold/stormfold.hpp>
#include <stormfold/summary_parts.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/catch.hpp"
#include "support/harness.hpp"

namespace {

struct StillPolicy : stormfold::DefaultPolicy {
    using Clock = support::TestClock;
};

struct Inspected {
    support::Collector collector;
    stormfold::Deduplicator<StillPolicy> dedup{{}, collector.handler()};

    /// Its values point into `text`.
    [[nodiscard]] stormfold::Inspection inspect(std::string_view text) const {
        const std::optional<stormfold::Inspection> inspection = dedup.inspect({.text = text});
        REQUIRE(inspection);
        return inspection.value_or(stormfold::Inspection{});
    }
};

stormfold::Field field_with(const stormfold::Inspection& inspection, std::string_view value) {
    const auto found = std::ranges::find(inspection.fields, value, &stormfold::Field::value);
    REQUIRE(found != inspection.fields.end());
    return *found;
}

std::string refused_login(std::uint64_t user) { return "login was refused for " + support::word(user) + " again"; }

}  // namespace

TEST_CASE_METHOD(Inspected, "only a record with an open group can be inspected") {
    CHECK_FALSE(dedup.inspect({.text = "disk is full"}));
    const std::uint64_t group = dedup.check("disk is full").group;
    CHECK(inspect("disk is full").group == group);
    CHECK(inspect("disk is full").text == "disk is full");
    CHECK(inspect("disk is full").fields.empty());

    const std::array<std::string_view, 1> tags{"tenant:a"};
    CHECK_FALSE(dedup.inspect({.text = "link went down"}));
    CHECK_FALSE(dedup.inspect({.text = "disk is full", .level = stormfold::Level::warn}));
    CHECK_FALSE(dedup.inspect({.text = "disk is full", .tags = tags}));
}

TEST_CASE_METHOD(Inspected, "inspecting counts nothing and teaches nothing") {
    for (int record = 0; record < 40; ++record) dedup.check("connect to 10.0.0.2 failed");
    for (int record = 0; record < 40; ++record) CHECK(inspect("connect to 10.0.0.3 failed").fields.empty());
    CHECK(dedup.stats().records == 40);
    CHECK(dedup.check("connect to 10.0.0.3 failed").verdict == stormfold::Verdict::novel);
}

TEST_CASE_METHOD(Inspected, "a novel value is known again by its id") {
    for (int took = 1; took <= 40; ++took)
        dedup.check("connect to 10.0.0.2 failed after " + std::to_string(took) + "ms");
    const stormfold::Decision decision = dedup.check("connect to 10.0.0.25 failed after 7ms");
    REQUIRE(decision.verdict == stormfold::Verdict::novel);

    const stormfold::Inspection later = inspect("connect to 10.0.0.25 failed after 1234ms");
    const stormfold::Field peer = field_with(later, "10.0.0.25");
    CHECK(peer.id == decision.novelty.id());
    CHECK(peer.name == decision.novelty.place());
    CHECK_FALSE(peer.is_data);
    CHECK_FALSE(peer.is_words);
    CHECK(field_with(later, "1234ms").is_data);
    CHECK(field_with(later, "1234ms").id.field != peer.id.field);

    const stormfold::Field usual = field_with(inspect("connect to 10.0.0.2 failed after 7ms"), "10.0.0.2");
    CHECK(usual.id.field == peer.id.field);
    CHECK(usual.id != peer.id);
}

TEST_CASE_METHOD(Inspected, "groups that have merged are one, with a placeholder for their data") {
    const std::string second = refused_login(1);
    const std::uint64_t first_group = dedup.check(refused_login(0)).group;
    REQUIRE(dedup.check(second).group != first_group);
    CHECK(inspect(second).text == second);

    for (std::uint64_t user = 2; user < 100; ++user) dedup.check(refused_login(user));
    const stormfold::Inspection merged = inspect(second);
    CHECK(merged.group == first_group);
    CHECK(merged.text == "login was refused for " + std::string(stormfold::value_placeholder) + " again");
    CHECK(field_with(merged, support::word(1)).is_words);
    CHECK(field_with(merged, support::word(1)).is_data);

    dedup.flush();
    REQUIRE(collector.summaries().size() == 1);
    CHECK(dedup.sample(merged.text) == collector.summaries().front().sample);
}

TEST_CASE_METHOD(Inspected, "an inspection holds no secret") {
    for (int record = 100; record < 140; ++record) dedup.check("login failed password=hunter" + std::to_string(record));
    const stormfold::Inspection inspection = inspect("login failed password=hunter777");
    CHECK(inspection.text.starts_with("login failed password="));
    CHECK(inspection.text.find("hunter") == std::string::npos);
    REQUIRE_FALSE(inspection.fields.empty());
    for (const stormfold::Field& field : inspection.fields) CHECK(field.value.find("777") == std::string_view::npos);
}
