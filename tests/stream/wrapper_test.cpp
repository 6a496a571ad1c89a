#include "support.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <array>

using namespace stream_test;

namespace {

std::string json_escaped(std::string_view text) {
    std::string out;
    for (const char c : text) {
        if (c == '"' || c == '\\') out += '\\';
        out += c == '\t' ? "\\t" : std::string(1, c);
    }
    return out;
}

struct Wrapper {
    std::array<std::string, 2> sources;
    std::array<std::string, 2> prefixes;
};

/// Line by line, as two programs writing at once.
std::string interleave(const std::array<Strings, 2>& sides) {
    std::string log;
    for (std::size_t i = 0; i < std::max(sides[0].size(), sides[1].size()); ++i) {
        for (const Strings& side : sides) {
            if (i < side.size()) log += side[i] + '\n';
        }
    }
    return log;
}

Strings texts_of(const Collected& out, const std::string& source) {
    Strings texts;
    for (const Copy& record : out.records) {
        if (record.source == source) texts.push_back(record.text);
    }
    return texts;
}

/// Wraps each pair of neighbouring cases as two sources, and expects the records that they give alone.
void check_interleaved(const std::array<std::string, 2>& sources,
                       const std::function<Strings(std::size_t side, const std::string& line)>& wrap) {
    std::vector<Labelled> cases = written_cases();
    std::erase_if(cases, [](const Labelled& c) { return c.bytes.starts_with("[   "); });  // wrapped already
    for (std::size_t i = 0; i + 1 < cases.size(); ++i) {
        std::array<Strings, 2> sides;
        for (const std::size_t side : {0U, 1U}) {
            for (const std::string& line : split_lines(cases[i + side].bytes)) {
                for (const std::string& wrapped : wrap(side, line)) sides.at(side).push_back(wrapped);
            }
        }
        const std::string log = interleave(sides);
        const Collected out = assemble(log);
        INFO(sides[0][0]);
        for (const std::size_t side : {0U, 1U}) {
            CHECK(texts_of(out, sources.at(side)) == assemble(cases[i + side].bytes).each(&Copy::text));
        }
        const Lines starts = out.each(&Copy::line);
        CHECK(std::is_sorted(starts.begin(), starts.end()));
        const Strings lines_in = split_lines(log);
        const Strings lines_out = split_lines(out.bytes());
        CHECK(std::is_permutation(lines_in.begin(), lines_in.end(), lines_out.begin(), lines_out.end()));
    }
}

}  // namespace

TEST_CASE("prefixed lines of two sources give the records that each gives alone") {
    const std::vector<Wrapper> wrappers{
        {{"web-1", "db_2"}, {"web-1  | ", "\x1b[36mdb_2   |\x1b[0m "}},
        {{"web", "db-1"}, {"web   | ", "db-1  | 2026-03-01T10:00:00.000000000Z "}},
        {{"web-1", "db-1"}, {"web-1 | 2026-03-01T11:00:00.000000000+01:00 ", "db-1  | "}},
        {{"pod/web-5d/app", "pod/db-0/db"}, {"[pod/web-5d/app] ", "[pod/db-0/db] "}},
    };
    for (const Wrapper& wrapper : wrappers) {
        check_interleaved(wrapper.sources, [&](std::size_t side, const std::string& line) {
            return Strings{wrapper.prefixes.at(side) + line};
        });
    }
}

TEST_CASE("container runtimes' lines are unwrapped and their parts joined") {
    const std::array<std::string, 2> streams{"stdout", "stderr"};
    check_interleaved(streams, [&](std::size_t side, const std::string& line) {
        const std::string prefix = "2026-03-01T10:00:00.123456789+01:00 " + streams.at(side);
        return Strings{prefix + " P " + line.substr(0, line.size() / 3), prefix + " F " + line.substr(line.size() / 3)};
    });
    check_interleaved(streams, [&](std::size_t side, const std::string& line) {
        const std::string suffix = R"(","stream":")" + streams.at(side) + R"(","time":"2026-03-01T10:00:00Z"})";
        return Strings{R"({"log":")" + json_escaped(line.substr(0, line.size() / 2)) + suffix,
                       R"({"log":")" + json_escaped(line.substr(line.size() / 2)) + "\\n" + suffix};
    });
    CHECK(assemble(R"({"log":"\u003cinit\u003E \u2028 \\n\r\n","stream":"stdout"})").records.at(0).text ==
          "<init> \xE2\x80\xA8 \\n");
}

TEST_CASE("Docker's fields may come in any order") {
    const Collected out = assemble(R"({"time": "2026-03-01T10:00:00Z", "stream": "stderr", "log": "down\n"})");
    CHECK(texts_of(out, "stderr") == Strings{"down"});
}

TEST_CASE("syslog lines are a record each unless they form a trace") {
    for (const std::string_view start :
         {"Mar  1 10:00:00 host shop[7]: ", "Mar 01 10:00:00.123456 host shop: ",
          "2026-03-01T10:00:00+0000 host shop[7]: ", "<11>Mar  1 10:00:00 host shop[7]: ",
          "<11>1 2026-03-01T10:00:00Z host shop 7 - - ", "M\xC3\xA4r 01 10:00:00 host shop[7]: ",
          "janv. 01 10:00:00 host shop[7]: ", " 3\xE6\x9C\x88 01 10:00:00 host shop[7]: "}) {
        const std::string prefix{start};
        INFO(prefix);
        std::string log;
        for (const char* line :
             {"memory map:", " low 640k", "java.io.IOException: closed", "\tat a.B.c(B.java:1)", "up"})
            log += prefix + line + '\n';
        const Collected out = assemble(log);
        CHECK(texts_of(out, "host shop") ==
              Strings{"memory map:", " low 640k", "java.io.IOException: closed\n\tat a.B.c(B.java:1)", "up"});
        for (const Copy& record : out.records)
            CHECK((record.level == stormfold::Level::error) == prefix.starts_with('<'));
    }
}

TEST_CASE("a wrapper's other fields stay with a message, and out of a trace") {
    const std::string prefix = R"(<11>1 2026-03-01T10:00:00Z host shop 7 DISK [e@1 cause="full"] )";
    CHECK(assemble(prefix + "up\n" + prefix + "java.io.IOException: closed\n" + prefix + "\tat a.B.c(B.java:1)\n")
              .each(&Copy::text) ==
          Strings{R"(up DISK [e@1 cause="full"])", "java.io.IOException: closed\n\tat a.B.c(B.java:1)"});
    CHECK(assemble(R"({"log":"down\n","stream":"stderr","error":"full"})").each(&Copy::text) ==
          Strings{R"(down "error":"full"})"});
}

TEST_CASE("a name in brackets is not dropped as a process number is") {
    CHECK(assemble("2026-03-01T10:00:00+00:00 app[web.1]: down\n").each(&Copy::source) == Strings{"app[web.1]"});
    const std::string logged = "2026-03-01T10:00:00Z worker[refunds]: down";
    CHECK(assemble(logged).each(&Copy::text) == Strings{logged});
}

TEST_CASE("rsyslog's escaped tabs indent frames") {
    CHECK(assemble("Mar  1 10:00:00 host shop[7]: java.io.IOException: closed\n"
                   "Mar  1 10:00:00 host shop[7]: #011at a.B.c(B.java:1)\n")
              .each(&Copy::text) == Strings{"java.io.IOException: closed\n\tat a.B.c(B.java:1)"});
}

TEST_CASE("the rest of a record names the line of its start") {
    Collected out;
    stormfold::Assembler assembler;
    for (const char* line :
         {"[7]: Error: a", "[8]: Error: b", "[7]:     at f (a.js:1:1)", "[7]:     at g (a.js:2:1)"}) {
        assembler.feed_line(std::string{"Mar  1 10:00:00 host shop"} + line, out);
        assembler.flush(out);
    }
    CHECK(out.each(&Copy::record_line) == Lines{1, 2, 1, 1});
}

TEST_CASE("processes of one program are assembled apart and share a source") {
    const Collected out = assemble(
        "Mar  1 10:00:00 host shop[7]: Error: a\nMar  1 10:00:00 host shop[8]: Error: b\n"
        "Mar  1 10:00:00 host shop[7]:     at f (a.js:1:1)\n");
    CHECK(texts_of(out, "host shop") == Strings{"Error: a\n    at f (a.js:1:1)", "Error: b"});
}

TEST_CASE("lines without the prefix can continue a prefixed record") {
    const Collected out = assemble(
        "Mar  1 10:00:00 host shop[7]: request failed\njava.io.IOException: closed\n\tat a.B.c(B.java:1)\n"
        "Mar  1 10:00:01 host shop[7]: served\n10:00:02 INFO another log\n");
    CHECK(out.each(&Copy::line) == Lines{1, 4, 5});
    CHECK(out.each(&Copy::source) == Strings{"host shop", "host shop", ""});
}

TEST_CASE("headers and tables are not taken for wrappers") {
    const std::string log =
        "ERROR | down\n2026-03-01T10:00:00.120Z ERROR db: down\n2026-03-01T10:00:00Z main worker: up\n"
        "name | value\n{\"log\":\"in\",\"user\":1}\n[Sun Mar 01 10:00:00 2026] [error] down\n";
    for (const Copy& record : assemble(log).records) CHECK(record.text + '\n' == record.bytes);
}

TEST_CASE("containers with names of their own are known after compose has announced them") {
    CHECK(assemble("Network created\nAttaching to db\ndb  | up\n").each(&Copy::source) == Strings{"", "", "db"});
}

TEST_CASE("a busy source does not keep a quiet one's record waiting") {
    Collected out;
    stormfold::Assembler assembler;
    assembler.feed("db-1  | down\n", out);
    for (const char* line : {"web-1 | Error: a\n", "web-1 |     at f (a.js:1:1)\n"}) {
        assembler.feed(line, out);
        assembler.flush_stale(out);
    }
    CHECK(out.each(&Copy::text) == Strings{"down"});
    assembler.flush_stale(out);
    CHECK(out.each(&Copy::text) == Strings{"down", "Error: a\n    at f (a.js:1:1)"});
    CHECK_FALSE(assembler.pending());
}

TEST_CASE("what is held stays bounded, with one silent source or with endless new ones") {
    for (const int sources : {1, 5000}) {
        Collected out;
        stormfold::Assembler assembler;
        std::string log = "db-1 | down\n";
        for (int i = 0; i < 5000; ++i) log += "web-" + std::to_string(i % sources) + " | up\n";
        assembler.feed(log, out);
        CHECK(out.records.size() > 3900);
        assembler.finish(out);
        CHECK((out.bytes() == log));
    }
}

TEST_CASE("the traces of as many sources as are held stay whole, and beyond that no frame is judged alone") {
    for (const std::size_t sources : {stormfold::Assembler::max_sources, stormfold::Assembler::max_sources + 1}) {
        Collected out;
        stormfold::Assembler assembler;
        for (int line = 0; line < 12; ++line) {
            const char* const text = line % 4 == 0 ? " | java.io.IOException: closed" : " | \tat a.B.c(B.java:1)";
            for (std::size_t i = 0; i < sources; ++i) assembler.feed_line("web-" + std::to_string(i) + text, out);
        }
        const bool is_crowded = sources > stormfold::Assembler::max_sources;
        CHECK((assembler.crowded_out() != 0) == is_crowded);
        assembler.finish(out);
        CHECK(out.records.size() == (is_crowded ? 12 : 3) * sources);
        CHECK(std::ranges::all_of(
            out.records, [](const Copy& record) { return record.continued == record.text.starts_with('\t'); }));
    }
}

TEST_CASE("nothing follows a last line that has no line end") {
    CHECK(assemble("web-1 | Error: a\ndb-1  | up\nweb-1 |     at f").bytes() ==
          "db-1  | up\nweb-1 | Error: a\nweb-1 |     at f");
}

TEST_CASE("a container's timestamps are removed in any zone") {
    const std::string trace = "java.io.IOException: closed\n\tat a.B.c(B.java:1)\nCaused by: a.Error: gone";
    for (const std::string zone : {"Z", "+08:00", "-03:30", "+00:00"}) {
        CHECK(assemble(prefixed("2026-03-01T10:00:00.000000001" + zone + ' ', trace)).each(&Copy::text) ==
              Strings{trace});
    }
}

TEST_CASE("a shipper's records are whole lines, with no newline and in any order of members") {
    const Strings texts{"java.io.IOException: closed\n\tat a.B.c(B.java:1)", "10:00:00 INFO up"};
    for (const std::string_view form :
         {R"({"log":"@","stream":"stderr","time":"2026-03-01T10:00:00Z"})", R"({"stream": "stderr", "log": "@"})",
          R"({"time":"2026-03-01T10:00:00Z","stream":"stderr","_p":"F","log":"@"})",
          R"({"logtag":"F","log":"@","stream":"stderr"})"}) {
        std::string log;
        for (const std::string& line : split_lines(texts[0] + '\n' + texts[1]))
            log += std::string(form).replace(form.find('@'), 1, json_escaped(line)) + '\n';
        INFO(form);
        CHECK(texts_of(assemble(log), "stderr") == texts);
    }
}

TEST_CASE("a shipper's parts are joined, and its pods are assembled apart") {
    CHECK(assemble(R"({"_p":"P","stream":"stderr","log":"disk is"})"
                   "\n"
                   R"({"_p":"F","stream":"stderr","log":" full"})")
              .each(&Copy::text) == Strings{"disk is full"});
    const std::string part(16384, 'x');
    const std::string line = R"({"stream":"stderr","log":")" + part + "\"}\n";
    CHECK(assemble(line + line + R"({"stream":"stderr","log":"y"})").each(&Copy::text) == Strings{part + part + 'y'});
    const auto from = [](const std::string& pod, const std::string& text) {
        return R"({"kubernetes":{"pod_name":")" + pod + R"("},"log":")" + text + R"(","stream":"stderr"})" + '\n';
    };
    CHECK(assemble(from("a", "java.io.IOException: closed") + from("b", "up") + from("a", R"(\tat a.B.c(B.java:1))"))
              .each(&Copy::text) ==
          Strings{"java.io.IOException: closed\n\tat a.B.c(B.java:1)", R"(up "kubernetes":{"pod_name":"b"}})"});
}

TEST_CASE("a line waits for its last part, while other lines overtake it") {
    const std::string time = "2026-03-01T10:00:00.000000000Z ";
    Collected out;
    stormfold::Assembler assembler;
    assembler.feed_line(time + "stdout P Reconnecting...", out);
    for (int i = 0; i < 3000; ++i) assembler.feed_line(time + "stderr F down", out);
    assembler.flush(out);
    CHECK_FALSE(assembler.pending());
    CHECK(out.records.size() == 3000);
    assembler.feed_line(time + "stdout F  done", out);
    assembler.finish(out);
    CHECK(texts_of(out, "stdout") == Strings{"Reconnecting... done"});
}

TEST_CASE("syslog's byte-order mark and rsyslog's repeat count are no part of the text") {
    CHECK(assemble(prefixed("<11>1 2026-03-01T10:00:00Z host shop 7 - - \xEF\xBB\xBF", "Error: a\n    at f (a.js:1:1)"))
              .each(&Copy::text) == Strings{"Error: a\n    at f (a.js:1:1)"});
    for (const char* line :
         {"Mar  1 10:00:00 host shop[7]: message repeated 41 times: [ disk [a] is full]",
          "2026-03-01T10:00:00.120000+01:00 host shop: message repeated 41 times: [disk [a] is full]",
          "<11>1 2026-03-01T10:00:00Z host shop 7 - - message repeated 41 times: [ disk [a] is full]"}) {
        const Collected out = assemble(line);
        CHECK(out.each(&Copy::text) == Strings{"disk [a] is full"});
        CHECK(out.records.at(0).repeats == 41);
    }
}

TEST_CASE("the journal's message is read from an array of bytes, and null is no message") {
    CHECK(assemble(R"({"MESSAGE" : [ 27,91,51,49,109, 117,112,34 ],"_PID":"7"})").each(&Copy::text) ==
          Strings{R"({"MESSAGE" : "up\"","_PID":"7"})"});
    CHECK(assemble(R"({"MESSAGE":["[1] null",[97,255]]})").each(&Copy::text) ==
          Strings{R"({"MESSAGE":["[1] null","a\\xff"]})"});
    for (const char* line : {R"({"MESSAGE":null})", R"({"MESSAGE":["up",null]})"})
        CHECK(assemble(line).records.at(0).oddity == stormfold::Oddity::omitted);
    for (const char* line : {R"({"job":{"MESSAGE":null}})", R"({"MESSAGE":["null"]})", R"({"MESSAGE":[300]})"}) {
        const Copy record = assemble(line).records.at(0);
        CHECK((record.oddity == stormfold::Oddity::none && record.text == line));
    }
}

TEST_CASE("a surrogate pair is one character, and half of one stays valid UTF-8") {
    CHECK(assemble(R"({"log":"\ud83d\uDD25 \u00e9 \ud83d\u0041\n","stream":"stdout"})").each(&Copy::text) ==
          Strings{"\xF0\x9F\x94\xA5 \xC3\xA9 \xEE\x80\xBD"
                  "A"});
}

TEST_CASE("short-lived processes crowd out nothing") {
    Collected out;
    stormfold::Assembler assembler;
    for (int i = 0; i < 6000; ++i)
        assembler.feed_line("Mar  1 10:00:00 host sudo[" + std::to_string(i) + "]:    eve : no", out);
    assembler.flush(out);
    CHECK(assembler.crowded_out() == 0);
    CHECK(out.each(&Copy::continued) == std::vector(6000, false));
}
