// A storm is cut by the outlines of its records, and must come out as the rules would have cut it.
#include "support.hpp"
#include "support/catch.hpp"

#include <stormfold/detail/stream/known_records.hpp>

#include <algorithm>
#include <array>
#include <random>

using namespace stream_test;
using stormfold::detail::stream::Example;
using stormfold::detail::stream::Outline;

namespace {

/// Enough for the outlines to be learned, and then used for most of the storm.
constexpr std::size_t storm_records = 400;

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

TEST_CASE("an outline fits the lines that differ from its example only as repeats have, and finds their end") {
    const std::string frames = repeated("-- more of the message\n");
    const auto record = [&](const std::string& values) { return "10:00:" + values + " end\n" + frames; };
    Outline outline{Example{record("00 ERROR took 7ms id 0x7f3a for alice")}};
    REQUIRE(outline.widen(Example{record("59 ERROR took 1250ms id 0x55d0 for bob")}));
    const std::string repeat = record("31 ERROR took 12345678901ms id 0xbeef for Mallory2");
    CHECK(outline.fit(repeat + repeat, 0).bytes == repeat.size());
    CHECK(outline.fit(frames, 1).lines == storm_records);

    for (std::size_t i = 0; i < repeat.size(); ++i) {
        INFO("at byte " << i);
        const std::size_t lines_before = repeat.substr(0, i).rfind('\n') + 1;
        CHECK(outline.fit(std::string{repeat, 0, i}, 0).bytes == lines_before);
        CHECK(outline.fit(std::string{repeat}.replace(i, 1, 1, '\0'), 0).bytes == lines_before);
    }
    for (const char* other : {"3 ERROR took 5ms id 0xbeef for bob", "31 ERROR took ms id 0xbeef for bob",
                              "31 ERROR took 5ms id 0xbeez for bob", "31 ERROR took 5ms id 0xbeef for bob b"})
        CHECK(outline.fit(record(other), 0).lines == 0);
}

TEST_CASE("one outline fits all the call paths of a fault, and ends where their frames do") {
    const std::string head = "10:00:00 ERROR not served\n";
    const std::array<std::array<std::string, 3>, 3> runtimes{{
        {"java.io.IOException: closed\n\tat a.B.c(B.java:1)\n", "\tat a.B.d(B.java:2)\n",
         "\tat x.Y.run(Native Method)\n"},
        {"    @     0x556fbb9febd1  fetch()\n", "    @     0x556fbb9fe000  serve()\n",
         "    @     0x7f0000001000  a::b<>()\n"},
        {"#0  0x0000556fbb9febd1 in fetch () at a.cc:1\n", "#1  0x0000556fbb9fe000 in serve () at a.cc:2\n",
         "#2  0x00007f0000001000 in x::y (n=1) at b.cc:9\n"},
    }};
    for (const auto& [top, usual, other] : runtimes) {
        INFO(top);
        const std::string start = head + top;
        const Outline outline{Example{start + usual}};
        for (const std::string& callers : {std::string{}, usual, other, usual + other, repeated(other)}) {
            const std::string record = start + callers;
            const auto reach = outline.fit(record + head, 0);
            CHECK(reach.bytes == record.size());
            CHECK(reach.lines == split_lines(record).size());
            CHECK(reach.lines_left == 0);
        }
    }
}

TEST_CASE("what tells a record's level, kind or wrapper never varies within an outline") {
    const std::array<std::array<const char*, 2>, 8> pairs{{
        {"03-01 10:00:00.123  41  41 E Shop: refused\n", "03-01 10:00:00.123  41  41 D Shop: refused\n"},
        {"10:00:00 ERROR refused\n", "10:00:00 SEVERE refused\n"},
        {"10:00:00 [main] ERROR refused\n", "10:00:00 [pool] ERROR refused\n"},
        {"{\"level\":50,\"msg\":\"a\"}\n", "{\"level\":51,\"msg\":\"a\"}\n"},
        {"<11>refused\n", "<19>refused\n"},
        {"2026-03-01T10:00:00.1Z ERROR refused\n", "2026-03-01T10:00:00.12Z ERROR refused\n"},
        {"10:00:00 ERROR a\nKeyError: b\n", "10:00:00 ERROR a\nValueError: b\n"},
        {"10:00:00 ERROR a\n", "10:00:00 ERROR a\nb\n"},
    }};
    for (const auto& [example, other] : pairs) {
        INFO(example << other);
        Outline outline{Example{example}};
        CHECK(!outline.widen(Example{other}));
        CHECK(outline.fit(other, 0).bytes != std::string_view{other}.size());
    }
}

TEST_CASE("a cut is made unread only once the rules have kept making it") {
    using stormfold::detail::stream::Cut;
    stormfold::detail::stream::KnownRecords known;
    for (std::size_t i = 0; i < storm_records; ++i) known.learn(logged_trace, false, {});
    const auto whole = known.find(logged_trace).match;
    REQUIRE(whole.is_whole());
    CHECK(known.traits(whole)->opening.level == stormfold::Level::error);
    CHECK(!known.next(whole, logged_trace, 0));
    for (int i = 0; i < 8; ++i) known.note_cut(whole, whole, Cut::yes, false);
    CHECK(known.next(whole, logged_trace, 0).run.bytes == logged_trace.size());
    known.note_cut(whole, whole, Cut::maybe, false);
    CHECK(!known.next(whole, logged_trace, 0));
}

TEST_CASE("storms of one record, or of a few in any order, are cut as by the rules alone, inside wrappers too") {
    std::minstd_rand random{13};
    for (const Labelled& stream : unwrapped_streams()) {
        const Strings records = assemble(stream.bytes).each(&Copy::bytes);
        for (const char* prefix : {"", "(Worker pid=7) ", "2026-03-01T10:00:00.123456789Z stderr F "}) {
            const Strings few{prefixed(prefix, records.at(random() % records.size())),
                              prefixed(prefix, records.at(random() % records.size()))};
            std::string turn;
            for (const int which : {0, 0, 1, 1}) turn += few.at(static_cast<std::size_t>(which));
            std::string log;
            for (int i = 0; i < 60; ++i) log += turn;
            INFO(stream.name << ": " << turn);
            // Nothing is learned from the first 30 records.
            const std::vector<Copy> early = assemble(log.substr(0, 6 * turn.size())).records;
            const std::vector<Copy> all = assemble(log).records;
            const auto compared = static_cast<std::ptrdiff_t>(early.size() / 6);
            CHECK(std::equal(early.rbegin(), early.rbegin() + compared, all.rbegin(), [](const Copy& a, const Copy& b) {
                return a.bytes == b.bytes && a.text == b.text && a.level == b.level;
            }));
            CHECK((assemble_in_chunks(log, 1 + random() % 500).records == all));
        }
    }
}

TEST_CASE("a syslog whose every line has a new process keeps its order, and a late frame is not judged alone") {
    std::string log;
    for (std::size_t pid = 1000; pid < 1000 + 4 * stormfold::Assembler::max_sources; ++pid)
        log += "Mar  1 10:00:00 web sshd[" + std::to_string(pid) + "]: error: kex failed\n";
    log += "Mar  1 10:00:01 web sshd[3500]: \tat a.B.c(B.java:1)\n";
    Collected out = assemble(log);
    CHECK((out.bytes() == log));
    CHECK(out.records.back().continued);
    out.records.pop_back();
    CHECK(std::ranges::all_of(out.records, [](const Copy& record) {
        return record.text == "error: kex failed" && record.source == "web sshd" &&
               record.level == stormfold::Level::error && !record.continued;
    }));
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
                                trace + "\n\tat a.B.e(B.java:3)\n" + trace,
                                trace + repeated("\tat a.B.e(B.java:3)\n") + trace,
                                trace + std::string{"\tat \0\n", 6} + trace,
                                " INFO started\n" + trace + "  10:00:02 ERROR indented\n" + trace,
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

TEST_CASE("a stream forgets a message with no header, though the records since have gone by unread") {
    const std::string owner =
        "10:00:01 [pool-7] ERROR not stored\nTraceback (most recent call last):\n  File \"a.py\", line 1, in f\n"
        "IntegrityError: no tenant\nthe second line of its message\n";
    const std::string storm = repeated(logged_trace);
    const std::string mixed = storm + "{\"level\":30,\"msg\":\"up\"}\nbare message\n";
    CHECK(assemble(mixed + owner).records.back().bytes != owner);
    CHECK(assemble(mixed + storm + owner).records.back().bytes == owner);
}

TEST_CASE("a stream does not forget messages with no header that keep coming") {
    const std::string other = "java.lang.OutOfMemoryError: Java heap space\n\tat x.Y.z(Y.java:9)\n";
    const std::string storm = repeated("bare message\n" + std::string{logged_trace});
    CHECK(assemble(storm + other).records.back().bytes == other);
}

TEST_CASE("the blank line above a panic counts towards its limit in a storm too") {
    const std::string panic =
        "\nthread 'main' panicked at src/a.rs:1:1:\nboom\nstack backtrace:\n   0: a::b\n   1: a::c\n";
    const std::string longer = panic + "   2: a::d\n";
    const Collected out = assemble(repeated(panic) + longer + panic, {.max_record_bytes = longer.size() - 1});
    CHECK(out.records.at(storm_records).oddity == stormfold::Oddity::oversized);
}

TEST_CASE("a line that is nearly a frame is cut the same in chunks of any size") {
    const auto crash = [](const std::string& first, const std::string& second) {
        return "Caught signal 11 (Segmentation fault), backtrace:\n./a(+0x24c6)[" + first + "]\n./a(+0x3193)[" +
               second + "]\n./a(+0x2954)[0x5630b81e3954]\n";
    };
    const std::string usual = crash("0x1111", "0x1112");
    const std::string log = repeated(usual + crash("0x2221", "0x2222")) + crash("0x1111", "6x1112") + usual;
    CHECK((assemble(log).records == assemble_in_chunks(log, 1).records));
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

TEST_CASE("after a storm of java.util.logging, the second line still gives the level") {
    const std::string head = "Mar 01, 2026 10:00:00 AM a.B c";
    const std::string rest = ": not served\njava.io.IOException: closed\n\tat a.B.c(B.java:1)\n\n";
    const std::string storm = repeated(head + "\nSEVERE" + rest);
    CHECK(assemble(storm).records.back().level == stormfold::Level::error);
    CHECK(assemble(storm + head + "\nWARNING" + rest).records.back().level == stormfold::Level::warn);
    CHECK(assemble(storm + head + " was slow\nSEVERE" + rest).records.size() == storm_records + 2);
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
