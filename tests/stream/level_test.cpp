#include "support.hpp"
#include "support/catch.hpp"

TEST_CASE("read_level finds the level in a header and not in a message") {
    struct Case {
        std::string_view level;
        std::string_view text;
    };
    const std::vector<Case> cases{
        {"info", "2026-03-01 10:00:00,120 INFO [main] no ERROR here"},
        {"warn", "10:00:00.120 [error-reporter-1] WARN  shop.debug.Probe - slow"},
        {"error", "2026-03-01 10:00:00,120 - shop.api - ERROR - down"},
        {"warn", "[2026-03-01 10:00:00.120] [shop] [warning] slow"},
        {"error", "2026-03-01 10:00:00.1200|ERROR|Shop|down"},
        {"error", "2026-03-01T10:00:00.120Z\terror\tshop/main.go:3\tdown"},
        {"error", "[Sun Mar 01 10:00:00.120 2026] [core:error] [pid 7] down"},
        {"fatal", "[2026-03-01T10:00:00+00:00] app.CRITICAL: down"},
        {"debug", "[10:00:00 DBG] probing"},
        {"error", "ERROR:root:down"},
        {"error", "ERRO[0003] down"},
        {"error", "fail: Shop.Orders[0]\n      down"},
        {"error", "Mar 01, 2026 10:00:00 AM shop.Orders load\r\nSEVERE: down"},
        {"warn", "\xEF\xBB\xBF\x1b[2m10:00:00\x1b[0m \x1b[33mWARN\x1b[0m slow"},
        {"fatal", "F20260301 10:00:00.120000 7 main.cc:3] Check failed"},
        {"warn", "W0301 10:00:00.120000 7 main.go:3] slow"},
        {"debug", "D, [2026-03-01T10:00:00.120 #7] DEBUG -- : probing"},
        {"error", "03-01 10:00:00.120  70  71 E Shop: down"},
        {"warn", "<12>Mar  1 10:00:00 host shop: slow"},
        {"warn", R"(time="2026-03-01T10:00:00Z" level=warning msg="an ERROR")"},
        {"info", "ts=1772359200 caller=main.go:3 lvl=info msg=up"},
        {"error", R"({"level":50,"msg":"down"})"},
        {"trace", R"({"level":10})"},
        {"error", R"({"message":"down","level":400,"level_name":"ERROR"})"},
        {"warn", R"({"msg":"\"level\":\"info\\", "user": {"level": 30}, "severity" : "WARNING"})"},
        {"info", R"({"@l":"Information"})"},
        {"none", R"({"level":"gold"})"},
        {"none", R"({"level":)"},
        {"none", "2026/03/01 10:00:00 could not load debug info for the job"},
        {"none", "2026/03/01 10:00:00 GET /debug/vars"},
        {"none", "2026/03/01 10:00:00 information about the order is missing"},
        {"none", "2026/03/01 10:00:00 I could not connect"},
        {"none", "the upstream that we asked answered INFO"},
        {"none", "Traceback (most recent call last):\nINFO: a"},
        {"none", "Stack trace:"},
        {"none", "informational: a"},
        {"none", ""},
    };
    for (const Case& c : cases) {
        INFO(c.text);
        const auto level = stormfold::read_level(c.text);
        CHECK(std::string{level ? to_string(*level) : "none"} == std::string{c.level});
    }
}
