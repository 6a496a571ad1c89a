// A storm is cut by the outlines of its traces, and must come out as the rules would have cut it.
#include "support.hpp"
#include "support/catch.hpp"

#include <stormfold/detail/stream/known_traces.hpp>

#include <algorithm>
#include <random>

using namespace stream_test;

namespace {

/// Enough for the outlines to be learned, and then used for most of the storm.
constexpr std::size_t storm_records = 250;

struct Storm {
    std::string bytes;
    Strings records;
};

/// The stream's records over and over, or only the long ones, with other digits each time.
Storm storm_of(const Labelled& stream, bool only_traces, std::minstd_rand& random) {
    Strings records = assemble(stream.bytes).each(&Copy::bytes);
    if (only_traces) std::erase_if(records, [](const std::string& record) { return split_lines(record).size() < 3; });
    Storm storm;
    while (!records.empty() && storm.records.size() < storm_records) {
        for (std::string record : records) {
            // The first digits of a number may make it a year or an address.
            for (std::size_t i = 2; i < record.size(); ++i) {
                const bool is_late_digit = record.find_first_not_of("0123456789", i - 2) > i;
                if (is_late_digit) record[i] = static_cast<char>('0' + random() % 10);
            }
            storm.bytes += storm.records.emplace_back(record);
        }
    }
    return storm;
}

std::string repeated(std::string_view record) {
    std::string storm;
    for (std::size_t i = 0; i < storm_records; ++i) storm += record;
    return storm;
}

constexpr std::string_view logged_trace =
    "10:00:00 [pool-7] ERROR not served\njava.io.IOException: closed\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)\n";

}  // namespace

TEST_CASE("a storm of any runtime's records is cut as its first records are, in chunks of any size") {
    std::minstd_rand random{11};
    for (const Labelled& stream : unwrapped_streams()) {
        for (const bool only_traces : {false, true}) {
            INFO(stream.name << (only_traces ? ", only its traces" : ""));
            const Storm storm = storm_of(stream, only_traces, random);
            const Collected out = assemble(storm.bytes);
            // Ruby's next error looks like a cause of the last, where no line comes between them.
            if (!only_traces || stream.name != "ruby-uncaught") CHECK((out.each(&Copy::bytes) == storm.records));
            CHECK(std::ranges::all_of(out.records,
                                      [](const Copy& r) { return r.level == stormfold::read_level(r.text); }));
            CHECK((assemble_in_chunks(storm.bytes, 1 + random() % 3000).records == out.records));
        }
    }
}

TEST_CASE("a repeated trace is followed to its end with no rule, and any other line is left to the rules") {
    using stormfold::detail::stream::KnownTraces;
    KnownTraces known;
    for (std::size_t i = 0; i < storm_records; ++i) known.learn(logged_trace, i * logged_trace.size());
    known.start("11:22:33 [pool-2] ERROR another message");
    REQUIRE(known.is_following());
    CHECK(known.level().level == stormfold::Level::error);
    CHECK(known.next("10:00:01 INFO too early") == KnownTraces::Answer::unknown);
    CHECK(known.next("java.io.IOException: reset") == KnownTraces::Answer::more);
    CHECK(known.skip_frames("\tat x.Y.z(Y.java:9)\n\t... 3 more\nCaused by: a\n").lines == 2);
    CHECK(known.next("Caused by: a") == KnownTraces::Answer::unknown);
    CHECK(known.next("10:00:02 [pool-3] ERROR again") == KnownTraces::Answer::next_trace);
}

TEST_CASE("whatever interrupts a storm comes out as it would after one record") {
    const std::string storm = repeated(logged_trace);
    const std::string trace{logged_trace};
    const std::string head = trace.substr(0, trace.find('\t'));
    const stormfold::AssemblerOptions options{.max_record_bytes = 200};
    const Strings interruptions{trace + "Caused by: a.b.Gone: x\n\tat a.B.e(B.java:3)\n",
                                "10:00:01 [pool-7] ERROR no trace\n" + trace,
                                "10:00:01 [pool-7] WARN slow\n" + trace,
                                head + trace,
                                "exit(3)\n" + trace,
                                "web-1 | up\n" + trace,
                                head + std::string{"\tat \0\n", 6} + trace,
                                head + repeated("\tat a.B.c(B.java:1)\n") + trace,
                                head + "\t" + std::string(500, 'x') + "\n" + trace,
                                trace + "\tat a.B"};
    for (const std::string& rest : interruptions) {
        INFO(rest.substr(0, 200));
        const std::vector<Copy> few = assemble(trace + rest, options).records;
        const std::vector<Copy> many = assemble(storm + rest, options).records;
        CHECK(std::equal(
            few.begin(), few.end(), many.begin() + storm_records - 1, many.end(), [](const Copy& a, const Copy& b) {
                return a.bytes == b.bytes && a.level == b.level && a.oddity == b.oddity && a.continued == b.continued;
            }));
    }
}

TEST_CASE("a pause in a storm gives up the open trace, whose rest is then continued") {
    Collected out;
    stormfold::Assembler assembler;
    assembler.feed(repeated(logged_trace), out);
    assembler.flush(out);
    CHECK(out.records.size() == storm_records);
    assembler.feed("\tat a.B.e(B.java:3)\n", out);
    assembler.finish(out);
    CHECK(out.records.back().continued);
    CHECK(out.records.back().record_line == 4 * storm_records - 3);
}

TEST_CASE("java.util.logging's two lines are followed as one header, and a header with a message has no second line") {
    using stormfold::detail::stream::KnownTraces;
    const std::string head = "Mar 01, 2026 10:00:00 AM a.B c";
    const std::string rest = "\nSEVERE: not served\njava.io.IOException: closed\n\tat a.B.c(B.java:1)\n\n";
    KnownTraces known;
    for (std::size_t i = 0; i < storm_records; ++i) known.learn(head + rest, i * (head + rest).size());
    known.start(head);
    REQUIRE(known.is_following());
    CHECK(known.next("WARNING: not served") == KnownTraces::Answer::unknown);
    CHECK(known.next("SEVERE: another message") == KnownTraces::Answer::more);
    CHECK(known.level().level == stormfold::Level::error);
    CHECK(assemble(repeated(head + rest) + head + " was slow" + rest).records.size() == storm_records + 2);
}

TEST_CASE("a repeated line is followed whatever its numbers, and any other line is left to the rules") {
    using stormfold::detail::stream::KnownTraces;
    KnownTraces known;
    for (std::size_t i = 0; i < storm_records; ++i) known.learn("2026-03-01 10:00:00 WARN request 7 took 120 ms\n", 0);
    known.start_line("2026-03-01 10:00:01 WARN request 8 took 121 ms");
    REQUIRE(known.is_following());
    CHECK(known.level().level == stormfold::Level::warn);
    CHECK(known.next("2026-03-01 10:00:02 WARN request 9 took 5 ms") == KnownTraces::Answer::next_line);
    CHECK(known.next("2026-03-01 10:00:02 WARN request 9 took 5 sm") == KnownTraces::Answer::unknown);
    CHECK(known.next("2026-03-01 10:00:02 WARN request 9 took  ms") == KnownTraces::Answer::unknown);
    CHECK(known.next("2026-03-01 10:00:2 WARN request 9 took 5 ms") == KnownTraces::Answer::unknown);

    known.stop();
    for (std::size_t i = 0; i < storm_records; ++i) known.learn("10:00:00 WARN [req-3ea4052c-895d] took 120 ms\n", 0);
    known.start_line("10:00:01 WARN [req-b7012f99-0abc] took 7 ms");
    REQUIRE(known.is_following());
    CHECK(known.next("10:00:02 WARN [req-00000000-ffff] took 35 ms") == KnownTraces::Answer::next_line);
    CHECK(known.next("10:00:02 WARN [req-00000000-fff] took 35 ms") == KnownTraces::Answer::unknown);
}

TEST_CASE("whatever follows a storm of lines comes out as it would after a few") {
    const std::string head = "2026-03-01 10:00:00.123 [41] ";
    const std::string line = head + "ERROR:  order 17 was refused\n";
    const Strings storms{line,
                         line + head + "INFO:  retrying in 2 s\n",
                         head + "ERROR java.io.IOException: closed\n",
                         "2026-03-01T10:00:00.12345678Z ERROR refused\n",
                         "2026-03-01T10:00:00.1234abcd9Z ERROR refused\n",
                         "{\"level\":50,\"msg\":\"refused\"}\n"};
    const Strings endings{"java.io.IOException: closed\n\tat a.B.c(B.java:1)\n",
                          head + "DETAIL:  it exists\n" + line,
                          head + "ERROR \tat a.B.c(B.java:1)\n" + line,
                          head + "ERROR another message\n\tmore of it\n",
                          "2026-03-01T10:00:00.123456789Z ERROR refused\n",
                          "{\"level\":30,\"msg\":\"refused\"}\n",
                          "\n" + line,
                          "web-1 | up\n" + line,
                          std::string{"\0\n", 2} + line};
    for (const std::string& storm : storms) {
        const std::string many = repeated(storm);
        for (const std::string& ending : endings) {
            INFO(storm << ending);
            const std::vector<Copy> expected = assemble(many.substr(0, 10 * storm.size()) + ending).records;
            const std::vector<Copy> records = assemble(many + ending).records;
            REQUIRE(records.size() == expected.size() + (storm_records - 10) * split_lines(storm).size());
            CHECK(std::equal(expected.rbegin(), expected.rend(), records.rbegin(), [](const Copy& a, const Copy& b) {
                return a.bytes == b.bytes && a.text == b.text && a.level == b.level;
            }));
            CHECK((assemble_in_chunks(many + ending, 37).records == records));
        }
    }
}

TEST_CASE("a glog trace keeps its own level after a storm of another") {
    const std::string rest = "20260301 10:00:00.000123 41 store.cc:7] not stored\n    @     0x556fbb9febd1 main\n";
    CHECK(assemble(repeated("E" + rest) + "F" + rest + "E" + rest).records.at(storm_records).level ==
          stormfold::Level::fatal);
}
