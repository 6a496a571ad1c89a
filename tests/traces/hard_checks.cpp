#include <initializer_list>
#include <string>

#include "reading.hpp"

namespace {

using reading::check_apart;
using reading::check_same;
using reading::Pair;

std::string thrown(const std::string& message) {
    return "java.lang.IllegalStateException: " + message + "\n\tat com.shop.Cart.add(Cart.java:7)";
}

std::string java(std::initializer_list<const char*> frames) {
    std::string text = "java.io.IOException: Broken pipe";
    for (const char* frame : frames) text += std::string("\n\tat ") + frame + "(Source.java:7)";
    return text;
}

std::string glog(const std::string& head, std::initializer_list<const char*> frames) {
    std::string text = head;
    for (const char* frame : frames) text += std::string("\n    @     0x55800397404a ") + frame;
    return text;
}

std::string python(const std::string& file, const std::string& function, const std::string& source = "pass") {
    return "  File \"" + file + "\", line 7, in " + function + "\n    " + source + "\n";
}

const std::string traceback = "Traceback (most recent call last):\n";
const std::string during = "\nDuring handling of the above exception, another exception occurred:\n\n" + traceback;
const std::string segv = "*** SIGSEGV (@0x20) received by PID 7; stack trace: ***";

}  // namespace

TEST_CASE("root messages may differ in values") {
    check_same({
        {thrown("no such item '@@'"), "kettle", "toaster"},
        {thrown("For input string: \"@@\""), "next week", "many"},
        {thrown("cannot open @@: Permission denied"), "/srv/a/b.csv", "./c.csv"},
        {thrown("no answer from https://@@?q=1"), "a.example/x", "b.example/y"},
        {thrown("bounced: @@"), "alice@shop.example", "bob@mail.example"},
        {thrown("no cart, shopper=@@"), "alice", "bob"},
        {thrown("Key (email)=(@@) already exists"), "alice", "bob"},
        {thrown("no cart for user @@"), "alice", "bob"},
        {thrown("customer not found: @@"), "alice", "bob"},
        {thrown("order @@ is gone"), "ord-17-x", "inv-4-yz"},
    });
}

TEST_CASE("two instances of the application's template are two sites, but not as its callers") {
    check_apart({
        {glog(segv, {"shop::Store<shop::@@>::load(int)", "shop::serve()", "main"}), "User", "Order"},
        {glog(segv, {"bool shop::load<std::vector<shop::@@> >(int)", "shop::serve()", "main"}), "User", "Order"},
        {glog(segv, {"_ZN4shop5StoreINS_@@EE4loadEi", "shop::serve()", "main"}), "4User", "5Order"},
        {glog(segv, {"shop::Store<shop::@@>::load(int)", "shop::serve()", "main"}), "User", "User*"},
        {glog(segv, {"shop::run(int)::Step::load<shop::@@>()", "shop::serve()", "main"}), "User", "Order"},
        {glog(segv, {"<shop::Store<shop::@@> as shop::Load>::load", "shop::serve", "main"}), "User", "Order"},
        {glog(segv, {"<shop::Query as core::convert::From<shop::@@>>::from", "shop::serve", "main"}), "User", "Order"},
        {glog(segv, {"<@@ as shop::Load>::load", "shop::serve", "main"}), "String", "bool"},
        {glog(segv, {"shop::Store<shop::@@>::load(int)", "shop::serve()", "main"}), "User", "User []"},
        {glog(segv, {"bool shop::operator< <@@>(int, int)", "shop::serve()", "main"}), "User", "Order"},
    });
    check_same({
        {glog(segv, {"shop::load(int)", "shop::Store<shop::@@>::get()", "shop::serve()", "main"}), "User", "Order"},
        {glog(segv, {"std::vector<@@> shop::load(int)", "shop::serve()", "main"}), "User", "Order"},
    });
}

TEST_CASE("root messages may not differ in the reason") {
    check_apart({
        {thrown("@@"), "disk full", "permission denied"},
        {thrown("write failed: @@"), "timeout", "interrupted"},
        {thrown("write failed: '@@'"), "disk full", "bad sector"},
        {thrown("gateway said '@@'"), "declined", "expired"},
        {thrown("gateway said '@@'"), "ECONNRESET", "EPIPE"},
        {thrown("order is '@@'"), "paid", "new"},
        {thrown("call failed, errorCode=@@"), "Throttling", "Signature"},
        {thrown(R"(400: "{"error":"@@"}")"), "grant", "client"},
        {thrown("column \"@@\" does not exist"), "total", "tax"},
        {thrown("violates constraint \"@@\""), "orders_pkey", "orders_ref"},
        {thrown("user @@ is missing"), "email", "phone"},
        {thrown("user @@"), "suspended", "deleted"},
        {thrown("too many @@: 12"), "retries", "redirects"},
        {thrown("订单7@@，编号8"), "不存在", "已取消"},
        {thrown("写入/srv/a@@"), "磁盘已满", "没有权限"},
        {thrown("HTTP @@"), "404", "503"},
        {thrown("Connect to db:@@ refused"), "5432", "6379"},
        {thrown("Connect to @@:5432 failed"), "east", "db-west"},
        {traceback + python("/srv/a.py", "add") + "AttributeError: 'Cart' object has no attribute '@@'", "tax", "sum"},
        {"java.lang.NoClassDefFoundError: @@\n\tat com.shop.Cart.add(Cart.java:7)", "org/slf4j/Logger", "com/shop/Tax"},
        {"TypeError: Cannot read properties of null (reading '@@')\n    at add (/srv/a.js:7:3)", "tax", "sum"},
    });
}

TEST_CASE("a reason may look like a value") {
    const auto apart = [](const char* message, const char* first = "fraud", const char* second = "stolen") {
        check_apart({{thrown(message), first, second}});
    };
    for (const char* message :
         {"write failed: '@@'", "gateway said '@@'", "failed with '@@'", "expected '@@'", "stopped, why=@@",
          "stopped, errorClass=@@", "cannot create user: @@", "required field '@@'", "'@@' must be positive",
          "problem https://example.com/@@", "stopped: card.@@.invalid", R"({"errors": ["@@"]})",
          R"({"count": 1, "@@": "x"})", "an `Err` value: \"@@\"", "Abbruch grund=@@", "Ошибка: '@@'", "原因=@@"}) {
        apart(message);
    }
    apart("cannot create user: '@@'", "name is taken", "password too weak");
    apart("[@@] stopped", "AUTH-17", "STOCK-4");
    apart("worker got '@@'", "SIGKILL", "SIGTERM");
    check_same({
        {thrown("unknown user: @@"), "alice", "bob"},
        {thrown("Unrecognized field \"@@\""), "colour", "size"},
        {thrown("open failed: @@"), "/srv/a.csv", "/srv/b.csv"},
    });
}

TEST_CASE("a reason may stand outside the exception's message") {
    const std::string frame = "\n\tat com.shop.Cart.add(Cart.java:7)";
    const std::string node = "Error: bad\n    at add (/srv/a.js:7:3) {\n  ";
    const std::string escaped = R"x("stack":"Error: bad\n    at add (/srv/a.js:7:3)")x";
    const std::string go = R"("stacktrace":"main.add\n\t/srv/a.go:7"})";
    for (const std::string& text : {
             "ERROR @@\njava.io.IOException" + frame,
             "ERROR @@\njava.lang.Exception: Stack trace" + frame,
             "com.shop.Rejected: @@ Error: stop" + frame,
             thrown("@@") + "\nCaused by: java.lang.Throwable" + frame,
             node + "type: '@@'\n}",
             node + "details: '@@'\n}",
             R"({"err":{"code":"@@",)" + escaped + "}}",
             R"({"err":{)" + escaped + R"(, "code": "@@"}})",
             std::string(R"x({"stack":"java.io.IOException\n\tat a.B.c(B.java:7)","message":"@@"})x"),
             R"({"msg":"@@","query":"select\nall",)" + go,
             R"({"error":"panic: said \"@@\"",)" + go,
         }) {
        check_apart({{text, "bad sector", "bad checksum"}});
    }
    check_apart({{R"({"stack":"error: bad\\na.com/shop/cart.@@\\n\\t/srv/a.go:7\nmain.log\n\t/srv/m.go:7"})", "Add",
                  "Remove"}});
    check_same({{R"({"name":"@@","err":{)" + escaped + "}}", "web", "batch"}});
}

TEST_CASE("escaped letters are read as letters") {
    const Pair pair{R"x({"stack":"java.io.IOException: @@\n\tat a.B.c(B.java:7)"})x", R"(\u78c1\u76D8)",
                    R"(\u6ca1\u6709)"};
    check_apart({pair});
    CHECK(pair.read(pair.first).signature.message == "磁盘");
    CHECK(pair.read(R"(\u00e9t\u00e9)").signature.message == "été");
}

TEST_CASE("a .NET stack on one line") {
    const std::string root =
        "System.IO.IOException: Disk full    at Shop.Cart.Add(Int32 n) in /src/Cart.cs:line 6    at Shop.Web.Post()";
    check_same({{"<3>Host[0] Stopped @@" + root + "    --- End of inner exception stack trace ---    at Shop.Job.Run()",
                 "System.AggregateException: Several.  ---> ", "Shop.JobException: Gave up.  ---> "}});
    check_apart({
        {"<3>Host[0] System.IO.IOException: Disk full    at Shop.Cart.@@()    at Shop.Web.Post()", "Add", "Remove"},
        {"System.IO.IOException: Stop    at Shop.Cart.Add() Caused by: Shop.BadException: @@    at Shop.Db.Run()",
         "disk full", "no access"},
    });
    CHECK(reading::headline(root) == "IOException at Cart.Add: Disk full");
}

TEST_CASE("backward-cpp prints the innermost frame last") {
    const auto crash = [](std::initializer_list<const char*> functions, const std::string& signal) {
        std::string text =
            "Stack trace (most recent call last):\n#9    Object \"/lib/libc.so.6\", at 0x7f0443a45249, in \n";
        for (const char* function : functions)
            text += std::string("#0    Object \"/opt/shop\", at 0x55d1332c1585, in ") + function + "\n";
        return text + signal;
    };
    check_same({{crash({"main", "@@()", "Cart::Add(int)"}, "Segmentation fault"), "Post", "Batch"}});
    check_apart({
        {crash({"main", "Post()", "Cart::@@(int)"}, "Segmentation fault"), "Add", "Remove"},
        {crash({"main", "Cart::Add(int)"}, "@@"), "Segmentation fault", "Bus error"},
    });
}

TEST_CASE("an application may look like a library, and two of its packages like one another") {
    check_apart({
        {java({"com.google.shop.Db.run", "com.google.shop.Cart.@@"}), "add", "remove"},
        {java({"System.Shop.Db.run", "System.Shop.Cart.@@"}), "add", "remove"},
        {java({"org.h2.Db.run", "android.shop.Cart.@@", "com.corp.Filter.run"}), "add", "remove"},
        {java({"com.shop.@@.Repo.save", "com.shop.Web.post"}), "orders", "users"},
        {traceback + python("/srv/@@/views.py", "post") + "ValueError: empty", "orders", "users"},
        {traceback + python("/v/site-packages/shop/a.py", "@@") + python("/v/site-packages/shop/db.py", "run") +
             "OSError: down",
         "add", "remove"},
    });
}

TEST_CASE("the log header and the wrappers do not count, but their codes do") {
    const std::string cause = "\n\tat com.shop.Web.post(Web.java:9)\nCaused by: " + thrown("empty");
    check_same({
        {"12:00 ERROR request of @@ failed\n" + thrown("empty"), "alice", "bob"},
        {"com.shop.WebException: gave up on @@" + cause, "alice", "bob"},
        {"@@" + thrown("empty"), "", "com.shop.WebException: gave up\n\tat com.shop.Web.post(Web.java:9)\nCaused by: "},
        {"12:00 ERROR @@\n" + thrown("empty"), "job failed", "responded with status 500"},
    });
    check_apart({
        {"com.shop.WebException: status code @@" + cause, "404", "503"},
        {"12:00 ERROR upstream gave HTTP @@\n" + thrown("empty"), "404", "503"},
        {"Error: query failed\n    at add (/srv/a.js:7:3) {\n  code: '@@'\n}", "ER_DUP_ENTRY", "ER_LOCK_DEADLOCK"},
        {"12:00 WARN @@\njava.lang.Exception\n\tat com.shop.Cart.add(Cart.java:7)", "slow query", "leak"},
    });
}

TEST_CASE("a cause that a structured log prints twice counts once") {
    const std::string cause = R"(java.io.EOFException\n\tat com.shop.Cart.add(Cart.java:7))";
    const std::string chain = R"(com.shop.WebException: no\n\tat com.shop.Web.post(Web.java:9)\nCaused by: )" + cause;
    CHECK(reading::read(R"({"cause":{"stack":")" + cause + R"("},"stack":")" + chain + "\"}").identity ==
          reading::read(R"({"stack":")" + cause + "\"}").identity);
}

TEST_CASE("callers, recursion and generated frames do not count") {
    check_same({
        {java({"java.io.File.write", "com.shop.Cart.add", "com.shop.@@"}), "Web.post", "Batch.run"},
        {java({"com.shop.Cart.add", "@@.run"}), "org.quartz.Job", "io.netty.Loop"},
        {java({"java.io.File.write", "@@.invoke", "com.shop.Cart.add"}), "jdk.proxy2.$Proxy7",
         "java.lang.reflect.Method"},
        {glog(segv, {"shop::Cart::Add()", "@@"}), "HandlePost()", "shop::Batch::Run()"},
        {glog(segv, {"@@"}), "shop::Cart::Add()", "_ZN4shop4Cart3AddEv"},
        {"java.lang.StackOverflowError@@\n\tat a.b.C.even(C.java:1)\n\tat a.b.C.odd(C.java:2)"
         "\n\tat a.b.C.even(C.java:1)\n\tat a.b.C.odd(C.java:2)",
         "", "\n\tat java.util.HashMap.get(HashMap.java:5)\n\tat a.b.C.odd(C.java:3)"},
    });
}

TEST_CASE("another type or application function is another fault, even on the same line") {
    check_apart({
        {"java.io.@@: lost\n\tat com.shop.Cart.add(Cart.java:7)", "EOFException", "IOException"},
        {glog("*** @@ received by PID 7; stack trace: ***", {"shop::Cart::Add()"}), "SIGSEGV", "SIGBUS"},
        {java({"java.io.File.write", "com.shop.Cart.@@", "com.shop.Web.post"}), "add", "remove"},
        {java({"com.shop.Cart.@@"}), "step1", "step2"},
        {java({"java.net.Socket.write", "@@", "com.shop.Cart.add"}), "redis.clients.Jedis.get", "org.h2.Db.get"},
        {java({"com.shop.Cart$@@$$inlined$map$1.invoke", "com.shop.Web.post"}), "add", "remove"},
        {"fatal error: stack overflow\n\nruntime stack:\nruntime.newstack()\n\t/go/src/runtime/stack.go:5\n\n"
         "goroutine 1 [running]:\nmain.@@()\n\t/srv/main.go:7",
         "add", "remove"},
        {glog(segv, {"@@()", "main"}), "schedule", "backward"},
        {glog(segv, {"core::@@()", "core::Run()", "main"}), "Load", "Save"},
    });
}

TEST_CASE("a function that unrelated faults may share does not settle the site") {
    const std::string terminate = "terminate called after throwing an instance of 'ini::error'\n  what():  bad";
    check_apart({
        {java({"com.shop.Checks.requireNonNull", "com.shop.Cart.@@"}), "add", "remove"},
        {java({"java.net.Socket.write", "com.shop.HttpUtils.get", "com.shop.@@.find"}), "Tax", "Stock"},
        {java({"net.unheard.Client.send", "org.jooq.Dsl.run", "com.shop.Cart.@@"}), "add", "remove"},
        {"failed: net.unheard.BadException\n" + java({"net.unheard.Client.send", "com.shop.Cart.@@"}), "add", "remove"},
        {java({"java.io.File.write", "org.apache.shop.Cart.@@", "java.lang.Thread.run"}), "add", "remove"},
        {glog(terminate, {"__cxa_throw", "ini::parse()", "@@()"}), "LoadTaxes", "LoadStock"},
        {glog(segv, {"shop::OnCrash()", "shop::@@()"}), "Add", "Remove"},
        {segv + "\n    @ 0x7f50b7a33337 sqlite3_step\n    @ 0x55800397404a shop::@@()", "Add", "Remove"},
        {"crashed\n#0 log (dart:core:1)\n#1 @@ (package:shop:2)", "add", "remove"},
        {traceback + python("/var/task/a.py", "@@") + python("/var/task/urllib3/c.py", "connect") + "OSError: down",
         "add", "remove"},
    });
}

TEST_CASE("a stripped binary's crash site counts, and its callers do not") {
    const std::string handler =
        "Segmentation fault\n./shop(+0x24c6)[0x55b110c444c6]\n/lib/libc.so.6(+0x3c050)[0x7f17e005a050]\n";
    check_same({
        {handler + "./shop(+0x3193)[0x55b110c45193]\n./shop(+0x@@)[0x55b110c44954]", "2954", "2961"},
        {segv + "\n    @ 0x7f17e005a050 (unknown)\n    @ 0x@@193 (unknown)", "55b110c45", "5644f4fda"},
    });
    check_apart({
        {handler + "./shop(+0x@@)[0x55b110c45193]\n./shop(+0x2954)[0x55b110c44954]", "3193", "31a4"},
        {segv + "\n    @ 0x4011aa (unknown)\n    @ 0x4022bb (unknown)\n    @ 0x403@@ (unknown)", "193", "1a4"},
    });
}

TEST_CASE("with no application frame, the peer or the log statement must agree") {
    const std::string stack = "\n    at TCP.onStreamRead (node:internal/stream_base_commons:217:20)";
    const std::string refused = "Error: connect ECONNREFUSED 10.0.0.1:6379" + stack;
    check_same({
        {"@@ " + refused, "job failed", "request failed"},
        {"@@" + refused, "", "Error: gave up\n    at retry (/srv/a.js:7:3) {\n  [cause]: "},
    });
    check_apart({
        {"TypeError: fetch failed\n    at node:internal/deps/undici:1:2\n    at @@ (/srv/a.js:7:3) {\n  [cause]: " +
             refused,
         "tax", "stock"},
        {"Error: connect ECONNREFUSED @@:443" + stack, "10.0.0.1", "10.0.0.2"},
        {"@@ failed Error: read ECONNRESET" + stack, "cache", "mail"},
    });
}

TEST_CASE("Python's implicit chains") {
    const std::string lookup = traceback + python("/srv/web.py", "cached") + "KeyError: 7\n" + during;
    const std::string fault = python("/srv/web.py", "cached") + python("/srv/cart.py", "add") + "ValueError: empty\n";
    const std::string handler = traceback + fault + during + python("/srv/web.py", "cached", "@@");
    check_same({
        {"@@" + fault, traceback.c_str(), lookup.c_str()},
        {handler + "Failed", "raise Failed", "raise Failed() # again"},
    });
    check_apart({
        {handler + "Failed", "raise Failed", "report(cart)"},
        {lookup + python("/srv/cart.py", "@@") + "ValueError: empty", "add", "remove"},
    });
}

TEST_CASE("a function inlined, renumbered or moved by another build is left to the embedder") {
    const std::string asan = "==1==ERROR: AddressSanitizer: SEGV on unknown address\n    #0 0x5580039a in @@";
    for (const Pair& pair : {
             Pair{java({"com.shop.Cart.lambda$add$@@", "com.shop.Web.post"}), "0", "3"},
             Pair{java({"@@.Cart.add"}), "com.shop", "shaded.com.shop"},
             Pair{asan, "Cart::At() src/cart.cc:7\n    #1 0x5580039b in Cart::Add() src/cart.cc:20",
                  "Cart::Add() src/cart.cc:7"},
         }) {
        INFO(pair.first);
        CHECK(pair.read(pair.first).identity != pair.read(pair.second).identity);
        CHECK(reading::can_join(pair.read(pair.first), pair.read(pair.second)));
    }
}

TEST_CASE("the user's prefixes say whose a frame is, and the longest wins") {
    const Pair pair{java({"com.shop.store.Disk.put", "com.shop.Cart.@@"}), "add", "remove"};
    const reading::TraceReader reader{{{"com.shop"}, {"com.shop.store"}}};
    CHECK(pair.read("add").identity == pair.read("remove").identity);
    CHECK(!reading::can_join(pair.read("add", reader), pair.read("remove", reader)));

    const Pair installed{java({"org.apache.shop.Cart.add", "org.apache.shop.@@.run"}), "Web", "Batch"};
    const reading::TraceReader own{{{"org.apache.shop"}, {}}};
    CHECK(installed.read("Web").identity != installed.read("Batch").identity);
    CHECK(installed.read("Web", own).identity == installed.read("Batch", own).identity);

    const Pair built_in{
        "cart.rb:7:in `fetch': key not found (KeyError)\n\tfrom cart.rb:7:in `ensure'\n\tfrom web.rb:3:in `@@'", "add",
        "remove"};
    const reading::TraceReader by_name{{{"cart"}, {}}};
    CHECK(!reading::can_join(built_in.read("add", by_name), built_in.read("remove", by_name)));
}

TEST_CASE("a colour code of any form is no part of a trace") {
    const auto coloured = [](const std::string& code) {
        return reading::read(code + "java.io.IOException: closed\x1b[0m\n" + code +
                             "\tat com.shop.Cart.add(Cart.java:7)\x1b[0m");
    };
    for (const char* code : {"\x1b[31m", "\x1b[38;5;196m", "\x1b[38:5:196m", "\x1b[38:2::255:0:0m\x1b[K"}) {
        CHECK(coloured(code).identity == coloured("").identity);
    }
}
