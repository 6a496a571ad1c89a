#include <stormfold/sinks/spdlog.hpp>

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/ringbuffer_sink.h>
#include <nlohmann/json.hpp>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios.hpp"

namespace spdlog_json_test {

using nlohmann::json;
using stormfold::MessageForm;

/// Logs a storm whose first record is valid JSON, and gives that record and the summary as a parser reads them.
std::array<json, 2> fold_storm(const char* pattern, std::string_view before, std::string_view after,
                               stormfold::AdapterOptions adapter) {
    const LogFile file;
    {
        spdlog::logger logger("orders", std::make_shared<spdlog::sinks::basic_file_sink_st>(file.path()));
        logger.set_pattern(pattern);
        adapter.stamp = true;
        adapter.annotate = [](stormfold::LogCall& call) {
            call.add_tag("tenant", std::string_view("\"\\\n\0\xff", 5));
        };
        stormfold::fold(logger, patient(), adapter);
        for (int n = 0; n < 10; ++n)
            logger.error(R"({}caf{} \"{}\" refused after {}ms{})", before, "\xc3\xa9", "x", n, after);
    }
    const std::vector<std::string> lines = file.lines();
    REQUIRE(lines.size() == 2);
    return {json::parse(lines[0]), json::parse(lines[1])};
}

void check_summary(const json& summary, const std::string& stamp) {
    CHECK(summary.at("count").get<int>() == 9);
    CHECK(summary.at("values").at(0).at("greatest").get<std::string>() == "9ms");
    CHECK(summary.at("tags").back().get<std::string>() == std::string("tenant:\"\\\n\0\\xff", 15));
    CHECK(contains(stamp, summary.at("fingerprint").get<std::string>()));
}

void check_line(const std::string& line, const std::string& stamp) {
    CHECK(line.starts_with("[DUPLICATE_SUPPRESSED] StackHash="));
    CHECK(contains(line, R"(Tag="tenant:\"\\\n\u0000\\xff" Values={after 1ms..9ms})"));
    CHECK(contains(stamp, line.substr(line.find("0x"), 18)));
}

TEST_CASE("spdlog: a message inside a JSON string") {
    const bool as_json = GENERATE(false, true);
    const auto [record, summary] =
        fold_storm(R"({"level":"%l","message":"%v"})", "", "", {.json = as_json, .form = MessageForm::json_string});
    CHECK(summary.at("level").get<std::string>() == "error");
    const auto message = summary.at("message").get<std::string>();
    const auto stamp = record.at("message").get<std::string>();
    as_json ? check_summary(json::parse(message), stamp) : check_line(message, stamp);
}

TEST_CASE("spdlog: a message that is members of a JSON record") {
    const bool as_json = GENERATE(false, true);
    const auto [record, summary] =
        fold_storm(R"({"level":"%l",%v})", R"("msg":")", "\"", {.json = as_json, .form = MessageForm::json_members});
    const auto stamp = record.at("StackHash").get<std::string>();
    as_json ? check_summary(summary.at("stormfold"), stamp)
            : check_line(summary.at("message").get<std::string>(), stamp);
}

TEST_CASE("spdlog: a message that is a JSON object") {
    const auto [record, summary] = fold_storm(R"({"level":"%l","data":%v})", R"({ "msg":")", "\"}", {.json = true});
    CHECK(record.at("data").contains("msg"));
    check_summary(summary.at("data"), record.at("data").at("StackHash").get<std::string>());
}

TEST_CASE("spdlog: a summary has its records' call site, which outlives the adapter") {
    const auto kept = std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(4);
    kept->set_pattern(R"({"file":"%g","line":%#,"function":"%20!","message":"%v"})");
    {
        spdlog::logger logger("orders", kept);
        stormfold::fold(logger, patient(), {.form = MessageForm::json_string});
        for (int n = 0; n < 10; ++n) logger.log({"C:/shop/charge.cpp", 41, "charge"}, spdlog::level::err, "refused");
    }
    const json summary = json::parse(kept->last_formatted().at(1));
    CHECK(contains(summary.at("message").get<std::string>(), " count=9 "));
    CHECK(summary.at("file").get<std::string>() == "C:/shop/charge.cpp");
    CHECK(summary.at("line").get<int>() == 41);
}

TEST_CASE("A stamp is a member only of what is JSON") {
    const stormfold::detail::MessageWriter writer{.json = true};
    CHECK(writer.stamped({1}, "{}") == R"({"StackHash":"0x0000000000000001"})");
    CHECK(writer.stamped({1}, "{main} failed") == "[StackHash=0x0000000000000001] {main} failed");
    CHECK(writer.stamped({1, true}, R"({"a":1})") ==
          R"({"StackHash":"0x0000000000000001","DryRun":"suppressed","a":1})");
    CHECK(writer.stamped({1}, "") == "[StackHash=0x0000000000000001] ");
}

}  // namespace spdlog_json_test
