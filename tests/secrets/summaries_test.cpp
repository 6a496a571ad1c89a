// Uses only the public interface.

#include <stormfold/stormfold.hpp>
#include <stormfold/summary_json.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/harness.hpp"

namespace stormfold::test {
namespace {

using MakeRecord = std::function<std::string(std::size_t)>;

/// All that the library restates of some records, and what it decides of them.
struct Restated {
    std::string text;
    std::vector<std::pair<Verdict, std::uint64_t>> decisions;

    [[nodiscard]] bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
};

Restated restate(const MakeRecord& make, std::size_t count, Options options = {}, const MaskRules& rules = {}) {
    Restated out;
    options.window = options.report_interval = std::chrono::hours(1);
    const auto keep = [&](const Summary& summary) { out.text += to_string(summary) + '\n' + to_json(summary) + '\n'; };
    Deduplicator<> dedup{options, keep, {.normalizer = Masker{rules}}};
    for (std::size_t index = 0; index < count; ++index) {
        const Decision decision = dedup.check(make(index));
        out.decisions.emplace_back(decision.verdict, decision.fingerprint);
        if (decision.verdict == Verdict::novel)
            out.text.append(decision.novelty.place()).append("->").append(decision.novelty.value()) += '\n';
    }
    dedup.flush();
    REQUIRE(out.has("DUPLICATE_SUPPRESSED"));
    out.text += dedup.sample(make(0));
    return out;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string out(text);
    for (std::size_t at = 0; (at = out.find(from, at)) != std::string::npos; at += to.size())
        out.replace(at, from.size(), to);
    return out;
}

std::string in_trace(const std::string& message) {
    return "ERROR request failed\njava.lang.IllegalStateException: " + message +
           "\n\tat com.acme.Orders.load(Orders.java:41)\n\tat com.acme.Routes.get(Routes.java:17)";
}

/// `text` inside a JSON string, with quotes written as `quote`.
std::string in_json(const std::string& text, std::string_view quote) {
    const std::string escaped = replaced(replaced(text, "\\", "\\\\"), "\"", quote);
    return R"({"level":"error","msg":")" + replaced(replaced(escaped, "\n", "\\n"), "\t", "\\t") + "\"}";
}

/// A storm with a secret in every record. Every secret has `zq` in each of its words, or else the digits 7391.
class PlantedStorm {
public:
    explicit PlantedStorm(unsigned seed, std::string_view own_key = {}) : random_(seed) {
        // `$` is the key. `@` is a value of one word, and `^` one that may have several.
        const std::string_view syntax = pick({"$=@",
                                              "$: @",
                                              "$ = @",
                                              "$:\t@",
                                              "$=\"^\"",
                                              "$='^'",
                                              "/login?$=@&page=2",
                                              R"({"$":"^"})",
                                              R"({"$": ["^", "@"]})",
                                              R"({"$":{"value":"^"}})",
                                              R"({"$"=>"^"})",
                                              "{:$=>\"^\"}",
                                              "{'$': b'^'}",
                                              R"(Login { $: Some("^") })",
                                              "{Name:ann $:@}",
                                              "Login[$=@, role=admin]",
                                              "<$>^</$>",
                                              "<$><![CDATA[^]]></$>",
                                              R"(<login $="^"/>)",
                                              "run --$ @ --now",
                                              "run --$=@",
                                              "Server=db;$=@;Pool=2",
                                              "登录，$：@，重试",
                                              "[$] => @",
                                              "\x1b[36m$\x1b[0m=@"});
        const std::string_view key = pick({"password", "dbPassword", "DB_PASSWD", "api_key", "X-Api-Key", "token",
                                           "refreshToken", "client_secret", "session_id", "Authorization", "Cookie"});
        form_ = replaced(syntax, "$", own_key.empty() ? key : own_key);
        lead_ = pick({"", "", "!", "/", "-", "{noop}", "é"});
        shape_ = random_() % 4;
        values_ = std::array<std::size_t, 4>{1, 2, 3, 1000}[random_() % 4];
        wrapping_ = random_() % 7;
        is_late_ = random_() % 4 == 0;
    }

    std::string operator()(std::size_t index) const {
        // A value that comes late is news.
        const std::size_t number = is_late_ && index < 40 ? 0 : index / 3 % values_;
        const std::string word = "zq" + support::word(number);
        const std::string digits = "7391" + std::to_string(number);
        const std::string value = std::string(lead_) + std::array{word, word + digits, digits, "Azq-" + word}[shape_];
        std::string text = "login failed " + replaced(replaced(form_, "^", value + " " + word), "@", value) +
                           " after " + std::to_string(index % 7) + " tries";
        if (wrapping_ == 1 || wrapping_ == 2) text = in_trace(text);
        if (wrapping_ >= 2 && wrapping_ <= 5) text = in_json(text, wrapping_ == 3 ? "\\u0022" : "\\\"");
        return wrapping_ == 5 ? in_json(text, "\\\"") : text;
    }

private:
    std::string_view pick(std::initializer_list<std::string_view> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    std::mt19937 random_;
    std::string form_;
    std::string_view lead_;
    std::size_t shape_;
    std::size_t values_;
    std::size_t wrapping_;
    bool is_late_;
};

/// Whether the text has a planted secret. Hashes and times may have its digits by chance.
bool has_planted(const Restated& restated) {
    const std::string& text = restated.text;
    for (std::size_t at = 0; (at = text.find("7391", at)) != std::string::npos; ++at) {
        if (std::string_view("0123456789abcdefx.").find(text[at - 1]) == std::string_view::npos) return true;
    }
    return restated.has("zq");
}

TEST_CASE("A planted secret is in no summary, sample or novelty") {
    for (unsigned seed = 0; seed < 400; ++seed) {
        const PlantedStorm storm{seed};
        CAPTURE(seed, storm(1));
        const Restated restated = restate(storm, 60, {.id_seed = 0});
        CAPTURE(restated.text);
        CHECK_FALSE(has_planted(restated));
    }
}

TEST_CASE("The same holds for a key that the user adds, and for one of mask_fields") {
    for (unsigned seed = 0; seed < 150; ++seed) {
        const PlantedStorm storm{seed, "ward"};
        CAPTURE(seed, storm(1));
        const Restated added = restate(storm, 60, {.id_seed = 0, .secret_keys = {"ward"}});
        const Restated masked = restate(storm, 60, {.id_seed = 0}, {.mask_fields = {"ward"}});
        CAPTURE(added.text, masked.text);
        CHECK_FALSE(has_planted(added));
        CHECK_FALSE(has_planted(masked));

        const Restated plain = restate(storm, 60, {.id_seed = 0});
        CHECK(has_planted(plain));
        CHECK(plain.decisions == added.decisions);
    }
}

TEST_CASE("A plain word after a password's clause is left out, however often it changes") {
    const std::string clause = GENERATE("登录失败，密码错误：", "wrong password for ann: ");
    const std::size_t values = GENERATE(1U, 3U, 1000U);
    CHECK_FALSE(restate([&](std::size_t n) { return clause + "zq" + support::word(n % values); }, 200).has("zq"));
}

TEST_CASE("A long random word is left out, even if it comes late") {
    const std::size_t first = GENERATE(0U, 70U);
    const auto record = [&](std::size_t n) {
        const std::string word = support::word(n % 20);
        return "rejected " + (n < first ? word : "zq7Lm2XvB9cTzR4aWk8NpYd3HsE6uJf1G" + word) +
               " at the gate of the shop";
    };
    CHECK_FALSE(restate(record, 200).has("zq7"));
}

TEST_CASE("Mail addresses and long numbers are left out, even if they come late") {
    const auto late = [](const std::string& early, const std::string& value) {
        return restate([&](std::size_t n) { return "charge of ref " + (n < 40 ? early : value) + " failed"; }, 80);
    };
    CHECK_FALSE(late("12", "4111111111111111").has("41111111"));
    CHECK_FALSE(late("4111 1111 1111 1111", "4111 2222 3333 4444").has("4111 "));
    CHECK_FALSE(late("nobody", "ann@example.com").has("ann"));
    const auto after_many = [](std::size_t n) { return "ref " + std::to_string(n < 70 ? n : 4155550000 + n); };
    CHECK_FALSE(restate(after_many, 80).has("41555500"));
    CHECK(late("12", "4294967296 bytes").has("4294967296"));
}

TEST_CASE("A secret is left out where earlier records had other data") {
    const auto record = [](std::size_t n) {
        return R"(denied {")" + (n < 70 ? support::word(n % 20) : "token") + R"(":")" +
               (n < 70 ? support::word(n) : "zqsame") + R"("} at the gate of the shop)";
    };
    CHECK_FALSE(restate(record, 120).has("zqsame"));
}

TEST_CASE("A field that has had a secret shows none of its values") {
    // A plain word after a key is no secret by itself.
    const auto record = [](std::size_t n) {
        return "invalid token zq" + support::word(n * 977) + (n % 3 == 2 ? "" : "42") + " at the gate of the shop";
    };
    CHECK_FALSE(restate(record, 200).has("zq"));
}

TEST_CASE("The further words of a secret are left out, where earlier ones were single words") {
    const auto record = [](std::size_t n) {
        return "login failed password=" + support::word(n * 977) + (n < 20 ? "" : " zq" + support::word(n % 12));
    };
    CHECK_FALSE(restate(record, 60).has("zq"));
}

TEST_CASE("A secret stays one past a trace that it holds") {
    std::string trace = "java.io.IOException: closed";
    for (int frame = 0; frame < 6; ++frame) trace += R"(\n\tat com.shop.Vault.open(Vault.java:7))";
    const auto record = [&](std::size_t n) {
        return R"({"msg":"charge failed","credentials":{"error":")" + trace + R"(","value":"zq7)" +
               std::to_string(n % 3) + "\"}}";
    };
    CHECK_FALSE(restate(record, 60).has("zq7"));
}

TEST_CASE("The steady text that touches a secret stays") {
    const auto record = [](std::size_t n) {
        return "no route to pg://app:zq" + support::word(n * 977) + "@main/orders";
    };
    CHECK(restate(record, 60).has("no route to pg://<SECRET>@main/orders"));
}

TEST_CASE("The values beside a secret stay") {
    const Restated restated = restate(
        [](std::size_t n) { return "Failed password for alice token=zq shard " + std::to_string(70 + (n % 2)); }, 40);
    CHECK(restated.has("Failed password for alice token=<SECRET> shard <NUM>"));
    CHECK(restated.has("shard 7"));
}

TEST_CASE("shown_fields brings a field's values back") {
    const auto record = [](std::size_t n) {
        return "lost order_id=411111111111111" + std::to_string(n % 2) + " session=73" + std::to_string(n % 2) +
               " pin=zq";
    };
    const Restated restated = restate(record, 40, {.shown_fields = {"order_id", "session"}});
    CHECK(restated.has("4111111111111110"));
    CHECK(restated.has("\"731\""));
    CHECK_FALSE(restated.has("zq"));
    CHECK(validate(Options{.secret_keys = {"="}}).starts_with("secret_keys"));
    CHECK(validate(Options{.secret_keys = {"pin,otp"}}).ends_with("no comma"));
    CHECK(validate(Options{.shown_fields = {""}}).starts_with("shown_fields"));
}

TEST_CASE("Without report_values a variant names its callers and no value") {
    const auto line = [](std::size_t n) { return "login of user=zq" + support::word(n) + " failed"; };
    CHECK_FALSE(restate(line, 60, {.report_values = false}).has("\"zq"));
    const Restated traces = restate([&](std::size_t n) { return in_trace(line(n)); }, 200, {.report_values = false});
    CHECK(traces.has("\"via Routes.get"));
    CHECK_FALSE(traces.has("\"zq"));
}

TEST_CASE("Tags lose their secrets") {
    support::Collector collector;
    Deduplicator<> dedup{{}, collector.handler()};
    const std::array<std::string_view, 3> tags{"token:zq", "user:ann@example.com", "zone:west"};
    for (int n = 0; n < 9; ++n) static_cast<void>(dedup.check({.text = "disk is full", .tags = tags}));
    dedup.flush();
    CHECK(collector.summaries().at(0).tags == std::vector<std::string>{"token:<SECRET>", "user:<SECRET>", "zone:west"});
}

}  // namespace
}  // namespace stormfold::test
