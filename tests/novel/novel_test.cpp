// A new value at a steady place passes, and data does not.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"

namespace novel_test {

using namespace stormfold;
using namespace rig;

/// `form` with `value` for each `@@`, and a fresh number for each `##`.
std::string fill(std::string form, std::string_view value) {
    static std::size_t fresh = 1'000'000;
    for (std::size_t at = 0; (at = form.find("@@")) != std::string::npos;) form.replace(at, 2, value);
    for (std::size_t at = 0; (at = form.find("##")) != std::string::npos;) form.replace(at, 2, std::to_string(++fresh));
    return form;
}

/// Offers a record for each value, and gives the values of those that pass.
std::vector<std::string> passing(Rig<>& rig, const std::string& form, const std::vector<std::string>& values) {
    std::vector<std::string> passed;
    for (const std::string& value : values) {
        if (rig.dedup.check(fill(form, value)).should_log()) passed.push_back(value);
    }
    return passed;
}

std::vector<std::string> times(std::size_t count, const std::string& value) { return {count, value}; }

/// Two faults that differ at one place.
struct LookAlikes {
    std::string form;
    std::string first;
    std::string second;
};

const std::string python =
    "Traceback (most recent call last):\n  File \"/srv/shop/cart.py\", line 7, in total\n    add(row)\n";
const std::string frame = "\n\tat com.shop.Cart.add(Cart.java:7)";

/// These are told apart from the second record on.
const std::vector<LookAlikes> suspects{
    {"request ##: connect to @@:6379 refused", "10.0.0.7", "10.0.0.8"},
    {"request ##: timeout reading from 10.0.0.7:@@", "6379", "6380"},
    {"request ##: connect to @@ failed", "db1", "db2"},
    {"request ##: backend @@ is down", "app-1", "app-2"},
    {"10.1.2.3:51234 shop pay 0/0/3 @@ ## \"GET /pay HTTP/1.1\"", "503", "500"},
    {"ssh: connect to host 10.0.0.7 port @@: Connection refused", "22", "2222"},
    {python + "KeyError: '@@'", "price", "tax"},
    {"java.lang.NullPointerException: null\n\tat com.shop.Cart.loadCustomerOrdersWithTheirLineItems(Cart.java:@@)", "7",
     "9"},
    {"java.net.UnknownHostException: @@" + frame, "pay.internal", "stock.internal"},
    {"TypeError: cart is undefined\n    at total (/srv/shop.js:@@)\n    at main (/srv/shop.js:1:9)", "1:70", "1:95"},
    {"*** SIGSEGV (@0x0) received by PID ##; stack trace: ***\n    @     0x55d0c0a01@@ shop::Cart::Total()\n    @     "
     "0x55d0c0a02000 main",
     "1b9", "1f4"},
    {"Segmentation fault\n./shop(_ZN4shop4Cart5TotalEv+@@) [0x55d0c0a011b9]\n./shop(main+0x20) [0x55d0c0a02000]",
     "0x19", "0x54"},
    {"java.sql.SQLException: Duplicate entry '##' for key '@@'" + frame, "email", "login"},
    {"java.lang.NullPointerException: null\n\tat com.shop.Cart.add(Cart.java:@@)", "7", "9"},
};

/// These are told apart once the place has been steady.
const std::vector<LookAlikes> others{
    {"job ## ended in state @@ of 9", "3", "4"},
    {"no answer from https://@@/v1/items/##\njava.lang.IllegalStateException: no cart" + frame, "pay.example.com",
     "tax.example.com"},
    {"request ##: @@\njava.lang.IllegalStateException: no cart" + frame, "Zahlung abgelehnt", "Lager leer"},
    {"request ##: @@\njava.lang.IllegalStateException: no cart" + frame, "支付失败", "库存不足"},
    {"java.lang.IllegalStateException: order ## failed, plan=@@" + frame, "basic", "premium"},
};

TEST_CASE("A value that likely names the fault passes at once, and only once") {
    for (const LookAlikes& faults : suspects) {
        INFO(faults.form);
        Rig<> rig;
        const std::vector<std::string> both{faults.first, faults.second};
        CHECK(passing(rig, faults.form, both) == both);
        for (int round = 0; round < 20; ++round) CHECK(passing(rig, faults.form, both).empty());
    }
}

TEST_CASE("One record with a new value passes in a storm's first second and in its tenth minute") {
    const std::chrono::microseconds step = GENERATE(100us, 100'000us);
    for (const auto* cases : {&suspects, &others}) {
        for (const LookAlikes& faults : *cases) {
            INFO(faults.form);
            Rig<> rig;
            for (int record = 0; record < 5900; ++record, rig.clock.advance(step))
                rig.offer(fill(faults.form, faults.first));
            const Decision decision = rig.dedup.check(fill(faults.form, faults.second));
            CHECK(decision.verdict == Verdict::novel);
            CHECK(decision.novelty.value().find(faults.second.substr(0, faults.second.find(' '))) != std::string::npos);
            CHECK(passing(rig, faults.form, times(50, faults.second)).empty());
        }
    }
}

TEST_CASE("A novel record names its place, and stays in its group") {
    Rig<> rig;
    const Decision first = rig.dedup.check("connect to 10.0.0.7:6379 refused");
    const Decision second = rig.dedup.check("connect to 10.0.0.7:6380 refused");
    CHECK(second.novelty.place() == "to:port");
    CHECK(second.group == first.group);
}

TEST_CASE("pass_novel turns it off") {
    Rig<> rig{{.pass_novel = false}};
    CHECK(passing(rig, suspects[1].form, {"6379", "6380", "6381"}).size() == 1);
}

TEST_CASE("A value that came before the evidence passes with a later record") {
    Rig<> rig;
    const std::string& form = others[0].form;
    REQUIRE(passing(rig, form, {"3", "4"}).size() == 1);
    REQUIRE(passing(rig, form, times(20, "3")).empty());
    CHECK(passing(rig, form, times(20, "4")).size() == 1);
}

TEST_CASE("Faults that occur once each in a storm are all shown, though they make their field data") {
    const std::string form = "payment ## was declined for @@";
    Rig<> rig;
    for (const char* reason : {"funds", "expiry", "velocity", "sanctions", "chargeback", "risk"}) {
        static_cast<void>(passing(rig, form, times(50, "fraud")));
        CHECK(passing(rig, form, {reason}).size() == 1);
    }
}

TEST_CASE("Numbers that keep changing add few records, and leave a new peer its turn") {
    const std::string form = "queue depth @@: connect to 10.0.0.7:6379 refused";
    std::vector<std::string> values;
    struct Number {
        int records_per_step;
        int range;
        std::size_t added;
    };
    const Number counter{1, 2000, 0};
    const Number pool{1, 8, 0};
    const Number gauge{100, 2000, 6};  // Four while it has few values, then after 32 and 64 records.
    const Number number = GENERATE_COPY(counter, pool, gauge);
    values.reserve(2000);
    for (int record = 0; record < 2000; ++record)
        values.push_back(std::to_string(record / number.records_per_step % number.range));
    Rig<> rig;
    CHECK(passing(rig, form, values).size() == 1 + number.added);
    CHECK(rig.offer("queue depth 1: connect to 10.0.0.8:6379 refused") == Verdict::novel);
}

TEST_CASE("Each of twelve backends that fail together is shown") {
    const std::string form =
        GENERATE(as<std::string>{}, "request ##: connect to @@:80 refused", "request ## for @@ got no answer");
    const bool is_address = form.find(":80") != std::string::npos;
    std::vector<std::string> backends;
    for (std::size_t index = 1; index <= 12; ++index)
        backends.push_back(is_address ? "10.0.0." + std::to_string(index) : support::word(index));
    Rig<> rig;
    std::vector<std::string> passed;
    for (int round = 0; round < 10; ++round) {
        for (const std::string& backend : passing(rig, form, backends)) passed.push_back(backend);
    }
    for (const std::string& backend : backends) CHECK(std::count(passed.begin(), passed.end(), backend) == 1);
}

TEST_CASE("Many values make data, whatever their shape") {
    const std::string form =
        GENERATE(as<std::string>{}, "ERROR: permission denied\nSTATEMENT: SELECT * FROM bills WHERE owner = '@@'",
                 "cannot find product \"Blue @@ Mug\" in the catalogue",
                 "no answer to \"GET /search?q=@@&page=## HTTP/1.1\" in time",
                 "10.1.2.3:51234 pay/pay1 0/0/3 ## \"GET /cart/@@ HTTP/1.1\"",
                 "mail from user=@@ to box=@@x was not sent", "Failing row contains (##, @@, 3) and was not stored");
    INFO(form);
    std::vector<std::string> values;
    for (std::size_t index = 100; index < 1100; ++index) values.push_back(support::word(index));
    Rig<> rig;
    CHECK(passing(rig, form, values).size() <= 7);
}

TEST_CASE("A field that is sometimes absent is one more value") {
    Rig<> rig;
    std::size_t passed = 0;
    for (std::size_t index = 0; index < 500; ++index) {
        const std::string field = index % 3 == 0 ? "" : " coupon=" + support::word(index);
        passed += rig.dedup.check("the cart could not be priced" + field).should_log() ? 1U : 0U;
    }
    CHECK(passed <= 6);
}

TEST_CASE("Lines and traces agree on words that say what happened") {
    for (const std::string& end : {std::string{}, frame}) {
        Rig<> rig;
        const std::string head = "java.lang.IllegalStateException: check of the node gave @@";
        const std::vector<std::string> findings{"health=healthy", "health=dead", "health=lost", "verdict=fraud",
                                                "verdict=stolen"};
        CHECK(passing(rig, head + end, findings) == findings);
    }
}

TEST_CASE("A value stays one where the message quotes it again") {
    Rig<> rig;
    const std::string form = R"(java.io.IOException: unknown field "@@" in {"@@":1})" + frame;
    CHECK(passing(rig, form, {"colour", "promo"}).size() == 1);
}

TEST_CASE("A kept field's words keep lines and traces apart") {
    const std::string end = GENERATE_COPY(std::string{}, frame);
    Deduplicator<> dedup{{}, [](const Summary&) {}, {.normalizer = Masker{{.keep_fields = {"peer"}}}}};
    for (std::size_t index = 1; index < 30; ++index) {
        const std::string text =
            fill("java.io.IOException: no answer from peer=@@.example.com" + end, support::word(index));
        CHECK(dedup.check(text).verdict == Verdict::first);
    }
}

TEST_CASE("A masked field's value is neither news nor in a summary, whatever it holds") {
    const std::string end = GENERATE_COPY(std::string{}, frame);
    const std::string start = GENERATE(as<std::string>{}, R"(CORP\n)", "É", "%41", R"(\u00c9)");
    support::Collector collector;
    Deduplicator<> dedup{{}, collector.handler(), {.normalizer = Masker{{.mask_fields = {"user"}}}}};
    std::size_t passed = 0;
    for (std::size_t index = 0; index < 60; ++index) {
        const std::string form = "java.io.IOException: login failed, user=@@ took 5ms" + end;
        passed += dedup.check(fill(form, start + "secret" + support::word(index / 20))).should_log() ? 1U : 0U;
    }
    dedup.flush();
    CHECK(passed == 1);
    CHECK(to_string(collector.summaries().at(0)).find("secret") == std::string::npos);
}

TEST_CASE("A message that mentions its function without end is still counted") {
    std::string text = "ERROR\njava.lang.IllegalStateException: bad batch";
    for (int mention = 0; mention < 50'000; ++mention) text += " add";
    Rig<> rig;
    CHECK(passing(rig, text + frame, times(3, "")).size() == 1);
}

TEST_CASE("A failed check is one fault wherever it was inlined") {
    const std::string head =
        "F20310304 10:15:02.117 77 store.cc:18] Check failed: length > 0 (0 vs. 0)\n"
        "*** Check failure stack trace: ***\n    @     0x7fd4569121ed  google::LogMessage::Fail()\n";
    Rig<> rig;
    const std::vector<std::string> functions{"Tablet::Append()", "Tablet::Apply()", "Compactor::Run()"};
    CHECK(passing(rig, head + "    @     0x558625c49608  @@\n    @     0x558625c4884c  main", functions).size() == 1);
}

TEST_CASE("An uncaught exception in a stripped binary is one fault across its callers") {
    const auto crash = [](std::string_view type, std::string_view site) {
        return std::string("terminate called after throwing an instance of '")
            .append(type)
            .append(
                "'\n  what():  journal is corrupt\n/lib/libc.so.6(abort+0xd3)[0x7f3a12b26472]\n"
                "/lib/libstdc++.so.6(__cxa_throw+0x48)[0x7f3a12ea90d8]\n./store(+")
            .append(site)
            .append(")[0x55d0c0a011b9]\n./store(+@@)[0x55d0c0a01300]\n./store(+0x1500)[0x55d0c0a01500]");
    };
    Rig<> rig;
    CHECK(passing(rig, crash("std::runtime_error", "0x11b9"), {"0x1300", "0x1400"}).size() == 1);
    CHECK(passing(rig, crash("std::runtime_error", "0x12c4"), {"0x1300"}).size() == 1);
    // The standard library throws this one from templates that many functions share.
    CHECK(passing(rig, crash("std::out_of_range", "0x11b9"), {"0x1300", "0x1400"}).size() == 2);
}

}  // namespace novel_test
