#include <stormfold/stream/assembler.hpp>
#include <stormfold/stream/time.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"

namespace times {

using stormfold::EventTime;
using stormfold::TimeOptions;
using Basis = EventTime::Basis;
using Texts = std::vector<std::string>;

/// Each line is a record of a log that was last written at noon on 1 June 2026.
std::vector<EventTime> read(std::string_view log, TimeOptions options = {}) {
    options.written = std::chrono::sys_days(std::chrono::year(2026) / 6 / 1) + std::chrono::hours(12);
    stormfold::Assembler assembler({.starts_record = [](std::string_view) { return true; }, .read_time = options});
    std::vector<EventTime> result;
    const auto sink = [&](const stormfold::AssembledRecord& record) { result.push_back(record.time); };
    assembler.feed_line(log, sink);
    assembler.finish(sink);
    return result;
}

Texts texts(std::string_view log, const TimeOptions& options = {}) {
    Texts result;
    for (const EventTime& time : read(log, options)) {
        result.push_back(time.is_known() ? stormfold::to_rfc3339(time.value) : "none");
    }
    return result;
}

Texts dates(std::string_view log, const TimeOptions& options = {}) {
    Texts result = texts(log, options);
    for (std::string& text : result) text = text.substr(0, 10);
    return result;
}

TEST_CASE("Every layout's way to write one moment gives that moment") {
    for (const char* line : {
             "2026-03-01 10:00:00,120 INFO up",
             "2026-03-01T11:00:00.120456789+01:00 up",
             "2026-03-01 03:00:00.120 -07:00 [INF] up",
             "2026-03-01 15:30:00.12 +0530 IST up",
             "2026-03-01 11:00:00.120 CET [7] LOG:  up",
             "2026-03-01 13:00:00.120 +03 [7] LOG:  up",
             "2026-03-01 21:00:00.120 +11 [7] LOG:  up",
             "2026-03-01 21:00:00.120 +11 LOG:  up",
             "2026-03-01 21:00:00.120 +11 ann@shop LOG:  up",
             "2026-03-01 21:00:00.120+11 up",
             "2026-03-01 20:00:00.120 +1000 up",
             "2026-03-01 17:00:00.120 WIB [7] LOG:  up",
             "2026-03-01 15:00:00.120 PKT [7] LOG:  up",
             "[01-Mar-2026 10:00:00.120 Etc/UTC] PHP Warning:  down",
             "2026-03-01 10:00:00.120 +10 retries left",
             "2026-03-01 10:00:00.120 -12% in an hour",
             "2026-03-01 10:00:00.120 +11.5 ms",
             "date=2026-03-01 time=10:00:00.120 level=error",
             R"(time=11:00:00.120 devname="gw" date=2026-03-01 tz="+0100")",
             "date=2027-01-01T00:00:00Z level=error time=2026-03-01T10:00:00.120Z",
             "date=2026-03-01T10:00:00.120Z level=error",
             R"({"date":"2027-01-01T10:00:00Z","time":"2026-03-01T10:00:00.120Z"})",
             R"({"time":"10:00:00.120","date":"2026-03-01"})",
             R"({"created":"2019-01-01T00:00:00Z","date":1772359200.12})",
             "2026-03-01 10:00:00.120 - 1234 up",
             "2026/03/01 - 10:00:00.120 | 200 | GET",
             "[2026-Mar-01 10:00:00.120000] [info] up",
             "[2026.03.01-10.00.00:120][630]LogInit: up",
             "20260301-10:0:0:120|Steps|up",
             "20260301T100000.120Z up",
             "260301 100000.120 7 INFO up",
             "E20260301 10:00:00.120000 7 a.cc:3] down",
             "E0301 10:00:00.120000 7 a.go:3] down",
             "03-01 10:00:00.120  70  71 E Shop: down",
             "F, [2026-03-01T10:00:00.120000 #18] FATAL -- : down",
             "[Sun Mar 01 10:00:00.120000 2026] [core:error] down",
             "Sun, 01 Mar 2026 10:00:00.120 GMT up",
             "Mar 01, 2026 10:00:00.120 AM shop.Orders load",
             "01-Mar-2026 10:00:00.120 SEVERE [main] down",
             "7:M 01 Mar 2026 10:00:00.120 * Ready",
             "01.03.2026 10:00:00,120 up",
             R"(10.0.0.1 - ann [01/Mar/2026:03:00:00.120 -0700] "GET / HTTP/1.1" 200)",
             "INFO  [main] 2026-03-01 10:00:00,120 Shop.java:3 - up",
             "api.log.2026-05-05_13:53:08 2026-03-01 10:00:00.120 7 INFO up",
             "api.log:2026-03-01 10:00:00.120 up",
             "\xEF\xBB\xBF\x1b[2m2026-03-01T10:00:00.120Z\x1b[0m up",
             "1772359200.120 up",
             "1.77235920012e+09\tinfo\tup",
             "[talker-1] [INFO] [1772359200.120000000] [talker]: up",
             "type=SYSCALL msg=audit(1772359200.120:42): arch=c000003e",
             "4711 node-7 disk status 1772359200120 1 full",
             R"(level=info expires=2019-01-01T00:00:00Z msg="it is up again now" ts=2026-03-01T10:00:00.120Z)",
             R"({"due":"2019-01-01T00:00:00Z","job":{"time":"2019-01-01T00:00:00Z"},"time":1772359200120})",
             R"({"time":0.25,"@timestamp":"2026-03-01T10:00:00.120Z"})",
             R"({"t":{"$date":"2026-03-01T10:00:00.120+00:00"},"s":"I"})",
             R"({"instant":{"epochSecond":1772359200,"nanoOfSecond":120000000}})",
             R"({"timestamp":{"seconds":1772359200,"nanos":120000000}})",
             R"({"MESSAGE":"up","__REALTIME_TIMESTAMP":"1772359200120000"})",
             R"({"resourceLogs":[{"logRecords":[{"timeUnixNano":"1772359200120000000"}]}]})",
             R"({"log":"2019-01-01 00:00:00 up\n","stream":"stdout","time":"2026-03-01T10:00:00.120Z"})",
             "2026-03-01T10:00:00.120000000Z stderr F 2019-01-01 00:00:00 up",
             R"(web-1  | {"due":"2019-01-01T00:00:00Z","ts":1772359200.12})",
             "[pod/shop-7d4b9/api] 2026-03-01 10:00:00.120 up",
             "<14>1 2026-03-01T10:00:00.120Z web-1 shop 7 - - up",
             "<14>Mar  1 10:00:00.120 web-1 shop[7]: up",
             "M\xC3\xA4r 01 10:00:00.120 web-1 shop[7]: up",
             "mars 01 10:00:00.120 web-1 shop[7]: up",
             " 3\xE6\x9C\x88 01 10:00:00.120 web-1 shop[7]: up",
         }) {
        INFO(line);
        CHECK(texts(line) == Texts{"2026-03-01T10:00:00.120Z"});
    }
    CHECK(texts("3/13/2026 12:05:00 AM up\n3/13/2026 1:05 PM up") ==
          Texts{"2026-03-13T00:05:00.000Z", "2026-03-13T13:05:00.000Z"});
}

TEST_CASE("What only looks like a time is none") {
    for (const char* line :
         {"the token expired at 2019-01-01 00:00:00", "order 1772359200 failed", "00:11:22:33:44:55 up",
          "2026-02-30 10:00:00 up", "2026-03-01 25:00:00 up", "0001-01-01T00:00:00Z up", "9999-12-31 23:59:59 up",
          "10.1.2.3:8080 up", "99999999999999999999 up", R"({"time":)", R"({"due":"2019-01-01T00:00:00Z"})"}) {
        INFO(line);
        CHECK(texts(line) == Texts{"none"});
    }
}

TEST_CASE("A record without a timestamp takes the one before it") {
    const auto result = read("banner\n2026-03-01 10:00:00 up\nbare\nexpired 2019-01-01 00:00:00");
    REQUIRE(result.size() == 4);
    CHECK(result[0].basis == Basis::unknown);
    CHECK(result[1].basis == Basis::stated);
    for (const EventTime& time : {result[2], result[3]}) {
        CHECK(time.basis == Basis::borrowed);
        CHECK(time.value == result[1].value);
    }
}

TEST_CASE("A missing year is the latest that is not in the future, and turns at New Year") {
    CHECK(dates("Dec 31 23:59:59 a\nJan  1 00:00:01 b\nDec 31 23:59:59 late\nJan  1 00:00:02 c") ==
          Texts{"2025-12-31", "2026-01-01", "2025-12-31", "2026-01-01"});
    CHECK(dates("Jul  1 10:00:00 a\nMar  1 10:00:00 b") == Texts{"2025-07-01", "2026-03-01"});
    CHECK(dates("Feb 29 10:00:00 a") == Texts{"2024-02-29"});
    CHECK(dates("Dec 31 23:59:59 a\nJan  1 00:00:01 b", {.year = 2005}) == Texts{"2005-12-31", "2006-01-01"});
    CHECK(dates("Mar  1 10:00:00 lb haproxy[7]: 10.0.0.1:4711 [01/Mar/2019:10:00:00.120]") == Texts{"2019-03-01"});
    CHECK(read("Mar  1 10:00:00 a")[0].basis == Basis::assumed_year);
}

TEST_CASE("A missing date turns at midnight") {
    CHECK(dates("23:59:59 a\n00:00:01 b\n00:00:00 c") == Texts{"2026-05-31", "2026-06-01", "2026-06-01"});
    CHECK(read("10:00:00 a")[0].basis == Basis::assumed_date);
}

TEST_CASE("The order of day and month is a guess until a date or the host settles it") {
    const std::string_view log = "01/02/2026 10:00:00 a\n13/02/2026 10:00:00 b\n01/03/2026 10:00:00 c";
    CHECK(dates(log) == Texts{"2026-01-02", "2026-02-13", "2026-03-01"});
    CHECK(read(log)[0].basis == Basis::guessed_order);
    CHECK(read(log)[2].basis == Basis::stated);
    CHECK(dates(log, {.date_order = stormfold::DateOrder::dmy})[0] == "2026-02-01");
    CHECK(read(log, {.date_order = stormfold::DateOrder::dmy})[0].basis == Basis::stated);
    CHECK(dates("24/03/01 10:00:00 a") == Texts{"2024-03-01"});
    CHECK(dates("[03.25 10:00:00] a") == Texts{"2026-03-25"});
}

TEST_CASE("An unclear zone and the kernel's uptime are marked") {
    CHECK(read("2026-03-01 10:00:00 CST up")[0].basis == Basis::unclear_zone);
    CHECK(read("[01-Mar-2026 10:00:00 America/New_York] up")[0].basis == Basis::unclear_zone);
    CHECK(read("[   12.345678] up")[0].basis == Basis::uptime);
    CHECK(texts("[   12.345678] up") == Texts{"1970-01-01T00:00:12.345Z"});
}

TEST_CASE("No time is read unless the host asks") {
    stormfold::Assembler assembler;
    std::vector<Basis> found;
    const auto sink = [&](const stormfold::AssembledRecord& record) { found.push_back(record.time.basis); };
    assembler.feed_line("2026-03-01 10:00:00 up", sink);
    assembler.finish(sink);
    CHECK(found == std::vector{Basis::unknown});
}

TEST_CASE("A text that is nothing but a time is parsed") {
    for (const char* text : {"2026-03-01", "2026-03-01 00:00", "2026-03-01T01:00:00+01:00", "1772323200"}) {
        const EventTime time = stormfold::parse_time(text);
        CHECK(time.basis == Basis::stated);
        CHECK(stormfold::to_rfc3339(time.value) == "2026-03-01T00:00:00.000Z");
    }
    CHECK(stormfold::parse_time("09:15").basis == Basis::assumed_date);
    CHECK(stormfold::to_rfc3339(stormfold::parse_time("09:15").value) == "1970-01-01T09:15:00.000Z");
    CHECK(stormfold::parse_time("01/02/2026").basis == Basis::guessed_order);
    for (const char* text : {"", "2026-02-30", "2026-03-01 10:00:00 up"})
        CHECK_FALSE(stormfold::parse_time(text).is_known());
}

TEST_CASE("A host's own reader says what it has assumed") {
    stormfold::TimeReader reader;
    CHECK_FALSE(reader.has_time());
    reader.read({.bytes = "01/02/2026 10:00:00 Asia/Jakarta up"});
    CHECK((reader.has_time() && reader.unclear_zone() == "Asia/Jakarta"));
    CHECK((reader.date_order() == stormfold::DateOrder::mdy && !reader.is_order_settled()));
    reader.read({.bytes = "13/02/2026 10:00:00 up"});
    CHECK((reader.date_order() == stormfold::DateOrder::dmy && reader.is_order_settled()));
}

}  // namespace times
