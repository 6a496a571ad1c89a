#include <string>
#include <utility>

#include "reading.hpp"

namespace {

struct Format {
    const char* name;
    const char* text;
    const char* type;
    const char* message;
    const char* site;
};

const Format formats[] = {
    {"Java, with a cause and a suppressed exception",
     "12:00:01 ERROR c.s.Web - failed for alice\n"
     "com.shop.Wrapped: gave up\n\tat com.shop.Web.post(Web.java:9)\n"
     "\tSuppressed: java.io.IOException: close\n\t\tat com.shop.Tx.close(Tx.java:2)\n"
     "\tCaused by: java.io.EOFException\n\t\tat com.shop.Tx.drain(Tx.java:3)\n"
     "Caused by: java.lang.NumberFormatException: For input string: \"many\"\n"
     "\tat java.base/java.lang.Integer.parseInt(Integer.java:668) ~[na:na]\n"
     "\tat app//com.shop.Cart.add(Cart.java:7)\n\t... 1 more",
     "java.lang.NumberFormatException", "For input string: \"<*>\"", "com.shop.Cart.add"},
    {"Java, with the root first",
     "java.io.IOException: disk full\n\tat com.shop.Disk.put(Disk.java:2)\n"
     "Wrapped by: java.lang.IllegalStateException: gave up\n\tat com.shop.Web.post(Web.java:9)",
     "java.io.IOException", "disk full", "com.shop.Disk.put"},
    {"Java, with a message of several lines",
     "org.h2.JdbcException: Syntax error in\nSELECT * FROM\n\tat org.h2.Parser.parse(Parser.java:5)\n"
     "\tat com.shop.Cart.load(Cart.java:7)",
     "org.h2.JdbcException", "Syntax error in SELECT * FROM", "com.shop.Cart.load"},
    {".NET",
     "fail: System.AggregateException: One failed ---> System.IO.IOException: Disk full\n"
     "   at System.IO.File.Write(String path)\n   at Shop.Cart.Save(Int32 id) in /src/Cart.cs:line 7\n"
     "   --- End of inner exception stack trace ---\n   at Shop.Program.Main()",
     "System.IO.IOException", "Disk full", "Shop.Cart.Save"},
    {"Python, chained",
     "ERROR:shop:failed\nTraceback (most recent call last):\n  File \"/srv/web.py\", line 3, in post\n    add()\n"
     "  File \"/srv/cart.py\", line 7, in add\n    prices[sku]\n    ~~~~~~^^^^^\nKeyError: 'kettle'\n\n"
     "The above exception was the direct cause of the following exception:\n\n"
     "Traceback (most recent call last):\n  File \"/srv/web.py\", line 5, in post\n    raise Failed from e\nFailed",
     "KeyError", "'<*>'", "cart.add"},
    {"Python, a group",
     "  + Exception Group Traceback (most recent call last):\n  |   File \"/srv/web.py\", line 3, in post\n"
     "  | ExceptionGroup: unhandled (1 sub-exception)\n  +-+---------------- 1 ----------------\n"
     "    | Traceback (most recent call last):\n    |   File \"/srv/cart.py\", line 7, in add\n"
     "    | ZeroDivisionError: division by zero\n    +------------------------------------",
     "ZeroDivisionError", "division by zero", "cart.add"},
    {"Node, with a cause",
     "failed Error: gave up\n    at post (/srv/web.js:3:1) {\n  [cause]: RangeError: Invalid array length\n"
     "      at Array.push (<anonymous>)\n      at async Cart.add (/srv/cart.js:7:3)\n}",
     "RangeError", "Invalid array length", "cart.add"},
    {"Node, in JSON",
     R"json({"level":50,"err":{"stack":"Error: no \"kettle\" left\n    at add (\/srv\/cart.js:7:3)"},"msg":"failed"})json",
     "Error", "no \"kettle\" left", "cart.add"},
    {"Go, recovered",
     "http: panic serving 10.0.0.1:5001: assignment to entry in nil map\ngoroutine 4 [running]:\n"
     "main.guard.func1()\n\t/srv/main.go:9 +0x1\npanic({0x1, 0x2})\n\t/go/src/runtime/panic.go:890 +0x2\n"
     "shop.example/cart.(*Cart).Add(0x0?)\n\t/srv/cart/cart.go:7 +0x4",
     "panic", "assignment to entry in nil map", "shop.example/cart.(*Cart).Add"},
    {"Rust",
     "thread 'main' panicked at src/cart.rs:7:3:\nno price\nstack backtrace:\n   0: rust_begin_unwind\n"
     "   1: core::option::expect_failed\n   2: <shop::Cart as core::ops::Add>::add::h0123456789abcdef\n"
     "             at ./src/cart.rs:7:3",
     "panic", "no price", "shop::Cart::add"},
    {"Ruby",
     "/srv/cart.rb:7:in `fetch': key not found: :kettle (KeyError)\n\tfrom /srv/cart.rb:7:in `add'\n"
     "\tfrom /srv/web.rb:3:in `post'",
     "KeyError", "key not found: :<*>", "cart.add"},
    {"PHP",
     "PHP Fatal error:  Uncaught PDOException: locked in /srv/Cart.php:7\nStack trace:\n"
     "#0 /srv/Cart.php(7): PDO->exec()\n#1 /srv/web.php(3): Shop\\Cart->add('x')\n#2 {main}",
     "PDOException", "locked", "Shop\\Cart->add"},
    {"Linux",
     "[ 1.5] BUG: unable to handle page fault\n[ 1.6] RIP: 0010:cart_add+0x1d/0x40 [shop]\n[ 1.7] Call Trace:\n"
     "[ 1.8]  <TASK>\n[ 1.8]  ? __die+0x1/0x2\n[ 1.9]  vfs_write+0xc4/0x3a0",
     "BUG", "unable to handle page fault", "cart_add"},
    {"glog",
     "F0304 10:15:02.117 77 cart.cc:7] Check failed: ok() empty cart\n*** Check failure stack trace: ***\n"
     "    @     0x7f721a9d91ed  google::LogMessage::Fail()\n    @     0x557ff18f818f  shop::Cart::Add()",
     "Check failed", "ok() empty cart", "shop::Cart::Add"},
    {"Abseil",
     "*** SIGSEGV received at time=1 on cpu 1 ***\nPC: @     0x55b53aecbac3  (unknown)  shop::Cart::Add()\n"
     "    @     0x7f50b763a050       1520  (unknown)\n    @     0x55b53aecbb00         32  shop::Post()",
     "SIGSEGV", "", "shop::Cart::Add"},
    {"backtrace_symbols, after terminate",
     "terminate called after throwing an instance of 'std::out_of_range'\n  what():  map::at\n"
     "./shop(_Z7handleri+0x1d) [0x55d0c0de1001]\n/lib/libstdc++.so.6(__cxa_throw+0x48) [0x7f17e005a0d8]\n"
     "./shop(_ZNK4shop4Cart3addIiEEvT_+0x1d) [0x55d0c0de11b9]",
     "std::out_of_range", "map::at", "shop::Cart::add"},
    {"Boost.Stacktrace",
     "failed with std::length_error: too long\n 0# void shop::ThrowTraced<int>(int const&) in /srv/shop\n"
     " 1# shop::Cart::Add(std::vector<int, std::allocator<int> > const&) const at src/cart.cc:7",
     "std::length_error", "too long", "shop::Cart::Add"},
    {"std::stacktrace", "lost cart\n   0#  shop::Cart::Add(int) at src/cart.cc:7 [0x55bb045a863b]", "", "lost cart",
     "shop::Cart::Add"},
    {"gdb",
     "Program received signal SIGFPE, Arithmetic exception.\n"
     "#0  0x00005555555628a2 in (anonymous namespace)::share (n=0, name=0x1 \"a b\") at src/cart.cc:7\n"
     "#1  main () at src/main.cc:3",
     "SIGFPE", "", "share"},
    {"AddressSanitizer",
     "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x606000000f88\nREAD of size 1\n"
     "    #0 0x7f5049cb9628 in __interceptor_memcpy (/lib/libasan.so.8+0x4a)\n"
     "    #1 0x558c3dfb65f7 in shop::Cart::Add(int) src/cart.cc:7:3\n\nfreed by thread T0 here:\n"
     "    #0 0x558c3dfb6561 in shop::Cart::Clear() src/cart.cc:9",
     "heap-use-after-free", "", "shop::Cart::Add"},
};

}  // namespace

TEST_CASE("each format gives its root type, its message and the function at fault") {
    for (const Format& format : formats) {
        INFO(format.name);
        const stormfold::Signature signature = reading::read(format.text).signature;
        CHECK(signature.type == format.type);
        CHECK(signature.message == format.message);
        CHECK(signature.frames.at(signature.site).function == format.site);
    }
}

TEST_CASE("a symbol has one name whoever printed it") {
    const std::pair<const char*, const char*> symbols[] = {
        {"_ZN4shop5Order4loadEv", "shop::Order::load"},
        {"_ZN4shop5Order4loadEv.isra.0.cold", "shop::Order::load"},
        {"_ZN4shop5OrderC2Ev", "shop::Order::Order"},
        {"_ZN4shop5OrderD1Ev", "shop::Order::~Order"},
        {"_ZN4shop5Order4nameB5cxx11Ev", "shop::Order::name"},
        {"_ZN12_GLOBAL__N_14loadEi", "load"},
        {"_ZL4loadi", "load"},
        {"_ZNSt6vectorIN4shop5OrderESaIS1_EE2atEm", "std::vector::at"},
        {"_ZN4shop4RingILm8EE3popEv", "shop::Ring::pop"},
        {"std::pair<int, char> shop::Order::load<int>(int) const [clone .cold]", "shop::Order::load"},
        {"shop::(anonymous namespace)::load(char const*)", "shop::load"},
        {"shop::Order::operator<(shop::Order const&)", "shop::Order::operator<"},
        {"shop::Order::operator()(int)", "shop::Order::operator()"},
        {"operator new[](unsigned long)", "operator new"},
        {"<usize as core::slice::SliceIndex<[T]>>::index", "core::slice::SliceIndex::index"},
    };
    for (const auto& [symbol, expected] : symbols) {
        stormfold::detail::runtimes::Call call;
        read_symbol(symbol, call);
        CHECK(call.function == expected);
    }
}

TEST_CASE("text without frames that we can order is not a trace") {
    for (const char* text : {
             "",
             "\n",
             "java.lang.NullPointerException: null\n",
             R"(cannot open C:\new\table)",
             "usage:\n  at least one file (or more)\n  at noon",
             "Fatal Python error: Aborted\n  File \"a.py\", line 7 in add\n  File \"a.py\", line 9 in <module>",
             "Stack trace (most recent call last):\n#1 0x4011 in main\n#0 0x4022 in add",
         }) {
        INFO(text);
        CHECK(!reading::TraceReader{}.read(text, reading::default_parts()));
    }
}

TEST_CASE("a C++ exception of any name heads the headline, and the line above it still counts") {
    const auto trace = [](const std::string& above) {
        return above +
               "\npqxx::disk_full: no space left\n    @     0x55d0c1a2c100  shop::Pool::acquire()\n"
               "    @     0x55d0c1a2d200  shop::Orders::create()";
    };
    CHECK(reading::headline(trace("order failed")) == "pqxx::disk_full at Pool::acquire: no space left");
    CHECK(!reading::can_join(reading::read(trace("order failed")), reading::read(trace("refund was lost"))));
    CHECK(reading::headline(trace("caught std::logic_error: no cart")) == "std::logic_error at Pool::acquire: no cart");
}

TEST_CASE("a trace with no exception has the same headline with a logger's header as without") {
    const std::string header =
        GENERATE("", "[2031-03-04 10:15:02.117] [gw] [error] [gw.cpp:14] ", "E20310304 10:15:02.117000 41 gw.cpp:14] ");
    CHECK(reading::headline(header + "charge 7 failed\n 0# pay::charge(int) in ./gw\n 1# main in ./gw") ==
          "at pay::charge: charge <NUM> failed");
    CHECK(reading::headline(R"({"level":"error","message":"charge 7 failed\n 0# pay::charge(int) in ./gw"})") ==
          "at pay::charge: charge <NUM> failed");
}

TEST_CASE("the headline names the fault, and the path its callers") {
    constexpr std::string_view text =
        "12:00 ERROR failed\njava.lang.IllegalStateException: no cart 77 for 'alice'\n"
        "\tat com.shop.Cart.add(Cart.java:7)\n\tat com.shop.Cart.add(Cart.java:8)\n"
        "\tat java.base/java.lang.reflect.Method.invoke(Method.java:5)\n"
        "\tat com.shop.Web.post(Web.java:9)\n\tat com.shop.Main.main(Main.java:1)";
    const reading::Trace trace = reading::read(text);
    CHECK(reading::headline(text) == "IllegalStateException at Cart.add: no cart <NUM> for 'alice'");
    CHECK(trace.path == "via Web.post < Main.main");
    CHECK(trace.signature.frames.size() == 3);
}
