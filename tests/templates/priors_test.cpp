#include "log.hpp"
#include "support/catch.hpp"

#include <functional>

namespace templates_test {

TEST_CASE("a word that no prior knows is data from its eighth value") {
    const std::string_view form = GENERATE("Login for {} failed", "{} is not in the sudoers file", "hello {}",
                                           R"({"level":"error","msg":"No mailbox for {} here"})",
                                           "mail for {} today is as late as mail for {} ever was",
                                           "Delivery failed\n  recipient is unknown\n  queued for {} since 10:15",
                                           "用户{}登录失败，密码错误", "\xff\xfe bytes rejected for {} \xe4");
    CAPTURE(form);
    CHECK(Log{}.shown(form, names) == 7);
}

TEST_CASE("a word that stands where a name would is data from its fifth") {
    const std::string_view form =
        GENERATE("Failed password for {}", "Login failed for {}: bad password", "cannot send mail to {}",
                 "Connection to {}:5432 was refused", "relation \"{}\" does not exist", "no such table '{}' here");
    CAPTURE(form);
    CHECK(Log{}.shown(form, names) == 4);
}

TEST_CASE("a name that has a label is data from its fourth") {
    const std::string_view form =
        GENERATE("Failed password for invalid user {} from 10.0.0.7 port 4022 ssh2",
                 "Mar  3 10:15:01 gate sshd[77]: Invalid user {} from 10.0.0.7", "Unknown user: {}",
                 "cache write failed colour={} ttl=5", "quota exceeded tenant={} limit=100",
                 "lost contact with {}-17 again", R"({"level":"error","msg":"login failed","user":"{}"})",
                 R"({"log":"{\"msg\":\"login failed\",\"userName\":\"{}\"}"})");
    CAPTURE(form);
    CHECK(Log{}.shown(form, names) == 3);
}

TEST_CASE("a path or a host is data from its third") {
    struct Case {
        std::string_view form;
        Values values;
    };
    const std::vector<Case> cases{
        {"cannot open {}: permission denied", {"/etc/shop.conf", "/var/lib/a/b", "./data/x", "~/notes", "/srv"}},
        {"cannot open {} for writing", {R"(C:\Temp\a.txt)", R"(C:\Data\b)", R"(C:\x\y\z)", R"(C:\q)"}},
        {"upload of {} was rejected", {"cat.jpg", "Report.pdf", "a-b.csv", "notes.txt"}},
        {"cannot open {} to read", {"/srv/a", "/srv/b/c", "/srv/d.txt"}},
        {"cannot open {} to read", {"/srv/7/a", "/srv/8/b/c", "/srv/9/d.txt"}},
        {"lookup of {} timed out", {"web-1.eu.example.com", "web-2.us.example.com", "web-3.ap.example.com"}},
        {"lookup of {} timed out", {"redis-1.prod.internal", "pg-1.prod.internal", "mq-1.prod.internal"}},
        {"call to {} timed out", {"/api/v1/avatars", "/api/v1/payments", "/api/v1/carts"}},
        {"call to {} timed out", {"/v1/users/7/avatar", "/v1/orders/8/payment", "/v1/carts/9"}},
        {"lookup of {} timed out", {"a.example.com", "cart.shop.svc", "mx.example.co.uk", "b.example.com"}},
        {"fetch of {} failed",
         {"https://a.test/x/y?q=a&r=b", "https://b.test/v", "https://c.test/key", "https://d.test/d"}},
        {"bounce from {} was dropped", {"ann@example.com", "bo.li@example.org", "c+d@example.net", "e@example.com"}},
    };
    for (const auto& [form, values] : cases) {
        CAPTURE(form, values.front());
        CHECK(Log{}.shown(form, values) == 2);
    }
}

TEST_CASE("the syslog host is no part of the statement") {
    CHECK(Log{}.shown("Mar  3 10:15:01 {} cron[77]: cannot fork", {"gate", "web-1", "db.lan", "Annes-Laptop"}) == 1);
    CHECK(Log{}.shown("Mar  3 10:15:01 {} kernel: link is down", names) == 1);
    CHECK(Log{}.shown("2024-03-03 10:15:01 {} database: link is down", {"orders", "ledger"}) == 2);
}

TEST_CASE("quoted values fold, with spaces or in Chinese") {
    const Values titles{"Blue Shirt", "The Long Winter", "Mug", "Tea for Two", "Red Hat XL", "Desk Lamp", "Old Map"};
    CHECK(Log{}.shown("no price for product \"{}\" in the list", titles) == 4);
    CHECK(Log{}.shown(R"({"msg":"no price","title":"{}","n":1})", titles) == 4);
    const Values people{"张三", "李四", "王五", "赵六", "孙七", "周八", "吴九"};
    CHECK(Log{}.shown("用户“{}”登录失败，密码错误", people) == 4);
    CHECK(Log{}.shown("登录失败 user={} ip=10.0.0.1", people) == 3);
}

TEST_CASE("storms with new values in every line fold") {
    std::mt19937 random{4};
    const auto of = [&](std::string_view alphabet, std::size_t size) { return random_text(random, alphabet, size); };
    constexpr std::string_view base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    constexpr std::string_view pod = "bcdfghjklmnpqrstvwxz2456789";
    const std::vector<std::function<std::string()>> kinds{
        [&] { return random_name(random); },
        [&] { return "01" + of("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 24); },
        [&] { return of(base64, 22) + "=="; },
        [&] { return of(base64, 43) + "="; },
        [&] { return "req_" + of(base64.substr(0, 62), 14); },
        [&] { return of("abcdefghijklmnopqrstuvwxyz0123456789", 12); },
        [&] { return "checkout-" + of(pod, 10) + "-" + of(pod, 5); },
        [&] { return "/srv/" + random_name(random) + "/" + of(pod, 8); },
        [&] { return random_name(random) + ".example.com"; },
    };
    const std::string_view form =
        GENERATE("could not deliver the parcel of {} in time", "payment declined for order {}",
                 "timeout waiting for reply id={} after 30s", "Request {} failed: upstream is busy",
                 R"({"msg":"sync failed","user":"{}","session_id":"{}","host":"{}"})",
                 "access denied for user {} on host {}", "write failed tenant={} key={} attempt=3");
    for (const auto& kind : kinds) {
        Log log;
        std::string examples;
        std::size_t shown = 0;
        for (int i = 0; i < 1000; ++i) {
            const std::string line = fill(form, kind);
            if (log.shows(line) && ++shown > 6) examples += line + '\n';
        }
        CAPTURE(form, kind(), examples);
        CHECK(shown <= 15);
    }
}

TEST_CASE("a word and a shaped value may vary together") {
    std::mt19937 random{5};
    Log log;
    std::size_t shown = 0;
    for (const std::string_view name : names) {
        const std::string places = fill("{}.example.org to /home/{}", [&] { return random_name(random); });
        shown += log.shown("Failed password for {} from " + places, {name});
    }
    CHECK(shown == 4);
}

TEST_CASE("what says what happened passes, even where names have made a field data") {
    const Values telling{"started",      "failed",      "Denied",         "OK",          "timeout",
                         "evicted",      "draining",    "read",           "ECONNRESET",  "NOT_READY",
                         "migration",    "auth_failed", "IOException",    "false",       "WARN",
                         "/jobs/failed", "ORA-00942",   "NoSuchKeyError", "throttled429"};
    const std::string_view form = GENERATE("nightly backup job {} on the cluster", "nightly backup job: id 7 mode={}");
    for (const std::string_view word : telling) {
        Log log;
        REQUIRE(log.shown(form, names) <= 4);
        CAPTURE(form, word);
        CHECK(log.shown(form, {word}) == 1);
    }
}

TEST_CASE("a quoted value is one value, whether it stands before the message or after it") {
    const Values titles{"red kettle", "old oak table",
                        "blue vase",  "tall brass reading lamp",
                        "mug",        "soft grey wool winter blanket",
                        "tin box",    "very small round glass salad bowl"};
    const auto [before, after] = GENERATE(
        std::pair(R"({"title":"{}","msg":"out of stock"})", R"({"msg":"out of stock","title":"{}"})"),
        std::pair(R"(level=error title="{}" msg="out of stock")", R"(level=error msg="out of stock" title="{}")"));
    CHECK(Log{}.shown(after, titles) == Log{}.shown(before, titles));
}

TEST_CASE("a key for a user makes a name in Chinese too") {
    CHECK(Log{}.shown("商户登录失败 用户={}", names) <= 5);
    CHECK(Log{}.shown("商户登录失败 原因={}", names) > 5);
}

TEST_CASE("an id in which chance spells a participle says nothing") {
    Log log;
    log.shown("login retry with ticket={}", {"tk5b837f53", "tk4c99600b", "tkb0598b44", "tk9a1b7c20", "tk77c0d1e2"});
    CHECK(log.shown("login retry with ticket={}", {"tkefed982c", "tkbaced1f4"}) == 0);
}

TEST_CASE("one outcome that repeats while it waits to pass does not make all outcomes data") {
    const auto line = [](std::string_view user, std::size_t slot = 7, std::string_view reason = {}) {
        std::string text = "the nightly backup job ended for user=" + std::string(user);
        for (std::size_t at = 0; at < 7; ++at)
            text.append(" ")
                .append(1, static_cast<char>('t' + at))
                .append("_reason=")
                .append(at == slot ? reason : "zoe");
        return text;
    };
    std::mt19937 random{3};
    Log log;
    for (const std::string_view name : names) log.shows(line(name));
    // These use up what the template may pass for new words.
    for (std::size_t slot = 0; slot < 7; ++slot) {
        for (const std::string_view name : names) log.shows(line(random_name(random), slot, name));
    }
    for (int record = 0; record < 20; ++record) log.shows(line("denied"));
    for (int record = 0; record < 2000; ++record) log.shows(line(random_name(random)));
    CHECK(log.shows(line("evicted")));
}

TEST_CASE("the name of an error is no name") {
    const Values errors{"TypeError",           "RangeError",         "ENOENT",    "EACCES",        "SIGSEGV",
                        "NOT_READY",           "Bad Request",        "Not Found", "Payment Error", "Database Error",
                        "Service Unavailable", "Gateway Unavailable"};
    constexpr std::string_view form = R"({"msg":"request ended","name":"{}"})";
    Log log;
    REQUIRE(log.shown(form, names) == 3);
    CHECK(log.shown(form, errors) == errors.size());
}

TEST_CASE("a field that says what happened needs more than ten values") {
    const std::string_view form = GENERATE(
        "the storage array is {}", "the daemon failed to {} the volume", "the daemon can't {} the volume",
        "memory controller saw a {} error", "cannot mount the volume: {}", "upload rejected by peer reason={}",
        "upload rejected by peer errorName={}", R"({"level":"error","service":"cart","msg":"{}"})",
        R"({"service":"cart","at":"checkout","{}":1})", "pool statistics for today {}=5",
        "pool statistics for today, {}: 5", "packet has an invalid {} field", "unexpected null in call {}()",
        "request to the peer failed: \"{} quota\"", "ERROR {}.go:41: connection was reset",
        "ERROR /app/{}.py:41: connection was reset", "{}", "payment to gateway failed '{}'",
        "payment to gateway failed ({})", "payment to gateway failed with {}", "payment to gateway failed due to {}",
        "the payment gateway said '{}' today", R"({"msg":"payment to gateway failed","errors":["{}"]})",
        "Zahlung am Gateway fehlgeschlagen grund={}", "payment to gateway failed 原因={}");
    CAPTURE(form);
    CHECK(Log{}.shown(form, names) == names.size());
}

TEST_CASE("different statements stay apart") {
    const std::vector<Values> families{
        {"GET /a returned status 500", "GET /b returned status 502", "GET /c returned status 503",
         "GET /d returned status 504", "GET /e returned status 404", "GET /f returned status 403"},
        {"错误 订单 服务 数据库连接失败", "错误 订单 服务 磁盘空间不足", "错误 订单 服务 用户余额不足",
         "错误 订单 服务 配置文件损坏", "错误 订单 服务 证书已经过期", "错误 订单 服务 库存扣减冲突"},
        {"check of depth < 5 tripped", "check of depth > 5 tripped", "check of depth != 5 tripped",
         "check of depth == 5 tripped"},
        {"cache.entry.id is deprecated now", "cache.owner.id is deprecated now", "cache.sweep.ms is deprecated now"},
        {"INFO com.shop.io ready to serve", "INFO com.shop.net ready to serve", "INFO org.shop.local ready to serve"},
        {"pool has disk.reads: 5", "pool has disk.writes: 5", "pool has disk.seeks: 5"},
        {"INFO Window onSetNewMode: 1", "INFO Window getTopAppPkg: 1", "INFO Window isAppOnTopOfUi: 1"},
        {"INFO Steps getStepCounterMode= fast", "INFO Steps setWakeLockPolicy= fast"},
        {"block has an md5 mismatch", "block has an sha1 mismatch", "block has an crc32 mismatch"},
        {R"({"msg":"call ended","error":7,"n":1})", R"({"msg":"call ended","error":{},"n":1})"},
        {"copy /a/b to 10.0.0.1 now", "copy to /a/b 10.0.0.1 now", "Copy /a/b to 10.0.0.1 now"},
    };
    for (const Values& lines : families) {
        CAPTURE(lines.front());
        CHECK(Log{}.shown("{}", lines) == lines.size());
    }
}

TEST_CASE("a field that is data hides no other difference") {
    Log log;
    REQUIRE(log.shown("Failed password for {} on port 22", names) == 4);
    for (const std::string_view line :
         {"Accepted password for zoe on port 22", "Failed publickey for zoe on port 22", "Failed password for zoe",
          "Failed password for zoe on port 22 again", "Failed password for zoe on port 22: errno 13"}) {
        CAPTURE(line);
        CHECK(log.shows(line));
    }
}

}  // namespace templates_test
