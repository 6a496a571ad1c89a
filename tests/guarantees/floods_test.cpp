// The second guarantee: the records of one statement that pass grow only with the logarithm of those offered.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "guarantees/storm.hpp"
#include "support/catch.hpp"

namespace guarantees {
namespace {

constexpr std::size_t most_shown = 40;
constexpr std::size_t most_groups = 12;

/// How many pass of the records that `draw(random, index)` gives. The guarantee leaves out a group that only trickles,
/// and a record that finds the lock busy has not been judged.
template <class Draw>
std::size_t count_shown(Storm& storm, std::size_t records, const Draw& draw) {
    std::atomic<std::size_t> shown{0};
    storm.repeat(records, [&](Random& random, std::size_t index) {
        const stormfold::Verdict verdict = storm.offer(draw(random, index), random).verdict;
        if (verdict == stormfold::Verdict::first || verdict == stormfold::Verdict::novel) ++shown;
    });
    return shown;
}

/// After the first 500 records, the template may still open its groups, and each doubling of the storm may show two
/// more.
void flood(Load load, std::uint64_t first_seed, std::uint64_t end_seed, std::size_t doublings = 1) {
    for (const Data data : {Data::masked, Data::words, Data::few_values}) {
        for_each_statement(data, first_seed, end_seed, [&](const Statement& statement) {
            const auto draw = [&](Random& random, std::size_t /*index*/) { return statement.record(random); };
            Storm storm{load};
            CHECK(count_shown(storm, 500, draw) <= most_shown);
            CHECK(count_shown(storm, (std::size_t{500} << doublings) - 500, draw) <= most_groups + (2 * doublings));
            storm.check_counts();
        });
    }
}

}  // namespace

TEST_CASE("a statement does not flood") { flood(Load::one_thread, 0, 1); }
TEST_CASE("many statements do not flood", "[slow]") { flood(Load::one_thread, 1, 3); }
TEST_CASE("a statement does not flood under threads", "[slow]") { flood(Load::threads, 100, 101); }
TEST_CASE("a statement does not flood under eviction", "[slow]") { flood(Load::eviction, 200, 201); }
TEST_CASE("a long storm shows little more than a short one", "[long]") { flood(Load::one_thread, 300, 301, 3); }

TEST_CASE("a storm that starts in a table full of one-offs folds, and they evict nothing") {
    const std::string start = GENERATE("search failed for ", "");
    stormfold::Deduplicator<Policy> dedup{{.capacity = 128}, [](const stormfold::Summary& /*summary*/) {}};
    Random random{1};
    const auto pass_one_off = [&] { return dedup.check(random.names(8, 8, " ")).should_log(); };
    for (int filled = 0; filled < 2000; ++filled) REQUIRE(pass_one_off());
    CHECK(dedup.stats().evictions < 20);
    CHECK(dedup.stats().untracked > 1800);

    const std::string same = random.names(8, 8, " ");
    std::size_t shown = 0;
    for (int offered = 0; offered < 1000; ++offered) {
        REQUIRE(pass_one_off());
        shown += dedup.check(start.empty() ? same : start + random.names(8, 8, " ")).should_log() ? 1U : 0U;
    }
    CHECK(shown <= (start.empty() ? 2 : most_shown));
}

TEST_CASE("a table full of idle groups takes each new fault at once") {
    support::TestClock clock;
    stormfold::Deduplicator<Policy> dedup{
        {.capacity = 128}, [](const stormfold::Summary& /*summary*/) {}, {.clock = clock}};
    Random random{1};
    for (int fault = 0; fault < 1000; ++fault) {
        clock.advance(std::chrono::milliseconds(200));
        REQUIRE(dedup.check(random.names(8, 8, " ")).verdict == stormfold::Verdict::first);
    }
}

TEST_CASE("logfmt pairs that come in any order, or not at all, do not flood") {
    const unsigned left_out = GENERATE(0U, 4U);
    const auto draw = [&](Random& random, std::size_t /*index*/) {
        std::vector<std::string> pairs{" user=" + random.name(),
                                       " tenant=" + random.name(),
                                       " device=" + random.name(),
                                       " region=eu",
                                       " route=/cart",
                                       " plan=basic",
                                       " locale=de"};
        std::string text = R"(time=2031-03-04T10:43:42Z level=error msg="payment failed")";
        for (; !pairs.empty(); pairs.pop_back()) {
            std::swap(pairs[random.below(pairs.size())], pairs.back());
            if (random.below(10) >= left_out) text += pairs.back();
        }
        return text;
    };
    Storm storm{Load::one_thread};
    CHECK(count_shown(storm, 2000, draw) <= most_shown);
    storm.check_counts();
}

TEST_CASE("a statement with more words than a template has fields for does not flood", "[slow]") {
    Random keys{1};
    std::vector<std::string> names(1100);
    for (std::string& name : names) name = keys.name();
    stormfold::Deduplicator<Policy> dedup{{}, [](const stormfold::Summary& /*summary*/) {}};
    std::size_t shown = 0;
    for (int offered = 0; offered < 150; ++offered) {
        std::string text = "stats";
        for (const std::string& name : names) text += ' ' + name + '=' + keys.name();
        shown += dedup.check(text).should_log() ? 1U : 0U;
    }
    CHECK(shown <= 60);
}

TEST_CASE("values that each stay for a while do not flood") {
    const std::size_t stay = GENERATE(40U, 100U);
    const Source source = GENERATE(Source{&Random::address}, Source{&Random::name});
    const auto draw = [&](Random& /*random*/, std::size_t index) {
        Random values{index / stay};
        return "lease renewal failed for peer " + source(values) + " and will be tried again";
    };
    Random unused{0};
    INFO(draw(unused, 0) << ", each " << stay << " times");
    Storm storm{Load::one_thread};
    // Each may be a fault of its own, so eight pass for each doubling of the stay.
    CHECK(count_shown(storm, 150 * stay, draw) <= most_shown + 16);
    storm.check_counts();
}

TEST_CASE("words that look like outcomes do not flood when they are data") {
    const std::size_t fields = GENERATE(1U, 3U, 6U);
    const auto draw = [&](Random& random, std::size_t /*index*/) {
        std::string text = "the search service gave no results for this query of a customer:";
        for (std::size_t field = 0; field < fields; ++field) {
            text += " term" + std::string(1, static_cast<char>('u' + field)) + "=";
            text += random.below(8) != 0 ? random.name()
                                         : join({random.one_of("failed denied timeout refused "), "_", random.name()});
        }
        return text;
    };
    INFO(fields << " fields");
    Storm storm{Load::one_thread};
    CHECK(count_shown(storm, 3000, draw) <= most_shown);
    storm.check_counts();
}

TEST_CASE("short ids that stand where a reason would do not flood") {
    const std::uint64_t seed = GENERATE(range(0U, 12U));
    Random random{seed};
    stormfold::Deduplicator<Policy> dedup{{}, [](const stormfold::Summary& /*summary*/) {}};
    std::size_t shown = 0;
    for (int offered = 0; offered < 500; ++offered) {
        std::string text = "error: surface copy failed ";
        for (std::size_t left = 6 + random.below(5); left > 0; --left)
            text += "abcdefghijklmnopqrstuvwxyz0123456789"[random.below(36)];
        shown += dedup.check(text).should_log() ? 1U : 0U;
    }
    CHECK(shown <= 20);
}

TEST_CASE("a temporary folder in a trace's frames does not flood, and other functions or lines each show") {
    const auto trace = [](const std::string& folder, std::size_t line, const std::string& function) {
        return "Traceback (most recent call last):\n  File \"/srv/run.py\", line 40, in main\n  File \"/tmp/" + folder +
               "/job.py\", line " + std::to_string(line) + ", in " + function + "\nValueError: no input";
    };
    const auto draw = [&](Random& random, std::size_t /*index*/) { return trace(random.name(), 7, "start"); };
    Storm storm{Load::one_thread};
    CHECK(count_shown(storm, 500, draw) <= 20);
    Random random{99};
    for (std::size_t line = 100; line < 160; ++line) {
        CHECK(storm.offer(trace(random.names(3, 3, "_"), line, "start"), random).should_log());
        CHECK(storm.offer(trace(random.name(), 7, random.names(3, 3, "_")), random).should_log());
    }
    storm.check_counts();
}

TEST_CASE("exceptions of many types from one stack each show, whatever its frames hold") {
    const auto trace = [](const std::string& folder, const std::string& type) {
        return "Traceback (most recent call last):\n  File \"/srv/run.py\", line 40, in main\n  File \"/tmp/" + folder +
               "/job.py\", line 7, in call\napi.No" + type + "Error: request refused";
    };
    const std::string handling = "\n\nDuring handling of the above exception, another exception occurred:\n\n";
    stormfold::Deduplicator<Policy> dedup{{}, [](const stormfold::Summary& /*summary*/) {}};
    Random random{7};
    for (int index = 0; index < 60; ++index) {
        const std::string type = random.names(3, 3, "");
        CHECK(dedup.check(trace("jobs", type)).should_log());
        CHECK(dedup.check(trace("jobs", type) + handling + trace("jobs", "Retry")).should_log());
        CHECK(dedup.check(trace("jobs", "Retry") + handling + trace("jobs", type)).should_log());
        for (int repeat = 0; repeat < 8; ++repeat) dedup.check(trace(random.name(), type));
    }

    // Each is read as plain text by now, and still has a template of its own.
    dedup.reset();
    random = Random{7};
    for (int index = 0; index < 60; ++index) {
        const std::string type = random.names(3, 3, "");
        CHECK(dedup.check(trace("jobs", type)).should_log());
        for (int repeat = 0; repeat < 8; ++repeat) dedup.check(trace(random.name(), type));
    }
}

}  // namespace guarantees
