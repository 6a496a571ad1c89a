#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mask/examples.hpp"
#include "stencil/trial.hpp"
#include "support/catch.hpp"
#include "support/gateway_storm.hpp"
#include "support/harness.hpp"
#include "support/kernels.hpp"

namespace stormfold::test {
namespace {

namespace stencil = detail::stencil;

const detail::mask::Kernel& kernel() { return *kernels_to_test(detail::mask::kernels).front(); }

/// A trial that has seen these repeats of one record.
Trial taught(const std::vector<std::string_view>& repeats, const MaskRules& rules = {}) {
    Trial trial{rules, kernel()};
    for (const std::string_view text : repeats) trial.teach(text);
    return trial;
}

/// The mask's examples, alone and inside a record that is wider than any vector.
std::vector<std::string> seeds() {
    std::vector<std::string> texts{code_examples.begin(), code_examples.end()};
    for (const auto* examples : {&masked_examples, &frame_examples, &mixed_examples}) {
        for (const MaskExample& example : *examples) texts.emplace_back(example.text);
    }
    texts.insert(texts.end(), {"call returned 1234 in 7 ms", "GET /a/12 17 345 rows", "sent 551 7.1.1 to 12",
                               "id 12ab34cd=104 and 9f-ab12-77", "user=ann7 shard 12 key=\"a 1\" 33",
                               "\x1b[12a;1m 15 ok", "user=a1 :!x 12 key=[1, 22] 3",
                               "<key>12 a</key> 7 user：12，3 --user 4", "user=a(1 22 b) 3 1d=%4 5"});
    for (std::size_t index = 0, count = texts.size(); index < count; ++index) {
        texts.push_back("2026-03-01 17:23:32.158 [pool-2-thread-17] WARN 550e8400-e29b-41d4-a716-446655440000 " +
                        texts[index] + " after 12 ms");
        // After a stretch that is compared in blocks.
        texts.push_back("took 12 ms for 1234 of them, and then " + std::string(280, '_') + ' ' + texts[index]);
    }
    return texts;
}

TEST_CASE("a record that fits a stencil has the fingerprint that the scalar machine gives it") {
    Mutator mutator{2026};
    for (const MaskRules& rules : rule_sets()) {
        std::size_t fits = 0;
        std::size_t tried = 0;
        for (const std::string& seed : seeds()) {
            Trial trial{rules, kernel()};
            constexpr int changes = 120;
            const std::string wrong = trial.counterexample(seed, mutator, changes);
            if (!wrong.empty()) FAIL("warmed on: " << seed << "\nwrong for: " << wrong);
            fits += trial.fits;
            tried += changes;
        }
        CHECK(fits > tried / 20);  // Or the stencils were never put to the test.
    }
}

TEST_CASE("a place accepts what cannot change the masking, and nothing else") {
    SECTION("digits of any length") {
        Trial trial = taught({"took 7 ms for id 12", "took 1250 ms for id 13"});
        CHECK(trial.find("took 9000 ms for id 99") != nullptr);
        CHECK(trial.find("took 9x00 ms for id 99") == nullptr);
        CHECK(trial.find("took 9000 ms for id 99")->guard_count == 0);
    }
    SECTION("long numbers, once one has been seen") {
        Trial trial = taught({"wrote 7 bytes at 1", "wrote 1250 bytes at 12"});
        CHECK(trial.find("wrote 1234567 bytes at 1234567") != nullptr);
        CHECK(trial.find("wrote 12345678 bytes at 1") == nullptr);
        trial.teach("wrote 12345678 bytes at 1");
        trial.teach("wrote 1 bytes at 123456789");
        CHECK(trial.find("wrote 1234567890123456 bytes at 1234567890123456") != nullptr);
        CHECK(trial.find("wrote 12345678901234567 bytes at 1") == nullptr);
    }
    SECTION("a guard far behind a place that opens later") {
        const auto record = [](const std::string& took, const std::string& sent) {
            return "took " + took + " ms" + std::string(200, '_') + " upstream sent " + sent + " Not Found";
        };
        Trial trial = taught({record("7", "123"), record("7", "124"), record("1250", "124")});
        CHECK(trial.find(record("12", "999")) != nullptr);
        CHECK(trial.find(record("12", "404")) == nullptr);
    }
    SECTION("a number that may be a code") {
        Trial trial = taught({"upstream sent 123 Not Found", "upstream sent 124 Not Found"});
        CHECK(trial.find("upstream sent 999 Not Found") != nullptr);
        CHECK(trial.find("upstream sent 404 Not Found") == nullptr);
    }
    SECTION("an id of letters alone") {
        Trial trial = taught(
            {"lost a1b2 of 550e8400-e29b-41d4-a716-446655440000", "lost c3d4 of 1f0e8401-1a2b-4c3d-8e4f-a46655440fff"});
        CHECK(trial.find("lost 9e9e of abcdefab-abcd-abcd-abcd-abcdefabcdef") != nullptr);
        CHECK(trial.find("lost dead of 550e8400-e29b-41d4-a716-446655440000") == nullptr);
    }
    SECTION("a frame's low address bits") {
        Trial trial = taught({"    @     0x55d0c0a011b9  (unknown)", "    @     0x56e1d1b121b9  (unknown)"});
        CHECK(trial.find("    @     0x7fffffff01b9  (unknown)") != nullptr);
        CHECK(trial.find("    @     0x55d0c0a011ba  (unknown)") == nullptr);
    }
    SECTION("a user's field") {
        Trial trial = taught({"denied user=ann to /a", "denied user=bob.b to /a", "denied user=carl to /a"},
                             {.mask_fields = {"user"}});
        CHECK(trial.find("denied user=eve7 to /a") != nullptr);
        CHECK(trial.find("denied user=eve7 to /b") == nullptr);
    }
}

TEST_CASE("no known word ends as a hex id does") {
    namespace role = detail::mask::role;
    detail::mask::for_each_word(role::any, [](std::string_view word, detail::mask::Roles roles) {
        const std::size_t tail = word.size() - detail::mask::Text{word}.skip_back(word.size(), detail::is_hex, 99);
        CAPTURE(word);
        CHECK(tail < detail::mask::hex_tail);
        if ((roles & (role::cue | role::thread)) != 0 && word != "ec") CHECK(tail < word.size());
    });
}

TEST_CASE("every call path of a storm gets a stencil that needs no guard") {
    Trial trial{{}, kernel()};
    support::GatewayStorm storm{1};
    std::string record;
    const auto next = [&]() -> const std::string& {
        record.clear();
        storm.append(record);
        return record;
    };
    for (int warming = 0; warming < 12'000; ++warming) trial.teach(next());
    for (int checked = 0; checked < 1000; ++checked) {
        REQUIRE(trial.agrees(next()));
        if (const stencil::Stencil* const found = trial.find(record)) REQUIRE(found->guard_count == 0);
    }
    CHECK(trial.fits > 950);
}

TEST_CASE("a first stencil is open where that of another call path is") {
    const auto record = [](const std::string& took, const std::string& caller) {
        return "failed after " + took + " ms\n\tat shop." + caller + "(Shop.java:12)\nCaused by: id " + took;
    };
    Trial trial = taught({record("7", "add"), record("1250", "add"), record("33", "remove")});
    CHECK(trial.find(record("4444", "remove")) != nullptr);
    CHECK(trial.agrees(record("4444", "remove")));
}

TEST_CASE("a stencil has room for any number of places of one length") {
    const auto record = [](const std::string& number) {
        std::string text = "lost";
        for (int count = 0; count < 300; ++count) text.append(" block_").append(number);
        return text;
    };
    Trial trial = taught({record("12"), record("34")});
    CHECK(trial.find(record("56")) != nullptr);
    CHECK(trial.agrees(record("56")));
}

TEST_CASE("every byte of a long record is compared, wherever its last place is") {
    for (std::size_t before = 0; before < 300; before += 23) {
        for (std::size_t after = 0; after < 400; after += 31) {
            const auto record = [&](const std::string& number) {
                return std::string(before, '_') + " lost " + number + ' ' + std::string(after, '_');
            };
            Trial trial = taught({record("12"), record("34")});
            REQUIRE(trial.find(record("56")) != nullptr);
            for (std::size_t at = 0; at < record("56").size(); ++at)
                REQUIRE(trial.agrees(record("56").replace(at, 1, "7")));
        }
    }
}

TEST_CASE("only the digits of a thread's name that change their length are measured") {
    Trial trial = taught({"[qtp1543974463-7] lost it", "[qtp1543974463-18] lost it"});
    REQUIRE(trial.find("[qtp1543974464-123] lost it") != nullptr);
    CHECK(trial.find("[qtp1543974464-123] lost it")->guard_count == 0);
}

TEST_CASE("the largest records get stencils too") {
    Trial trial{{}, kernel()};
    for (std::uint64_t storm = 0; storm < 5; ++storm) {
        const auto record = [&](const std::string& number) {
            std::string text = "lost " + support::word(storm) + " after ";
            return text.append(number).append(stencil::max_record_size - 40, '_').append(" ").append(number);
        };
        for (const char* const number : {"7", "1250"}) trial.teach(record(number));
        REQUIRE(trial.find(record("999")) != nullptr);
        CHECK(trial.agrees(record("999")));
        CHECK(trial.find(record("9z9")) == nullptr);
    }
}

TEST_CASE("stencils give way to new storms, in fixed memory") {
    Trial trial{{}, kernel()};
    const std::size_t size = GENERATE(1500U, 9000U);
    const auto record = [&](std::size_t storm, int number) {
        return std::string(size, '_') + " lost " + support::word(storm) + " after " + std::to_string(number);
    };
    for (std::size_t storm = 0; storm < stencil::Store::ring_size / size; ++storm) {
        for (int number = 100; number < 700; ++number) trial.teach(record(storm, number));
        REQUIRE(trial.find(record(storm, 999)) != nullptr);
        REQUIRE(trial.agrees(record(storm / 2, 999)));
    }
    CHECK(trial.find(record(0, 999)) == nullptr);
}

}  // namespace
}  // namespace stormfold::test
