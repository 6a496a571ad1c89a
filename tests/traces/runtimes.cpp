#include <stormfold/detail/runtimes/list.hpp>

#include <algorithm>
#include <string>
#include <string_view>

#include "reading.hpp"

TEST_CASE("every runtime reads frames, and has room for its names") {
    namespace runtimes = stormfold::detail::runtimes;
    const auto count = [](std::string_view names) { return names.empty() ? 0 : std::ranges::count(names, ' ') + 1; };
    for (const runtimes::Runtime* runtime : runtimes::all)
        CHECK((runtime->is_frame != nullptr && runtime->read_frame != nullptr && runtime->read_thrown != nullptr));
    for (const auto& [noise, boundaries, own, libraries] :
         {runtimes::folders, runtimes::elixir::names, runtimes::go::names, runtimes::jvm::names,
          runtimes::kernel::names, runtimes::native::names}) {
        const std::ptrdiff_t names = count(noise) + count(boundaries) + count(own) + count(libraries);
        CHECK(static_cast<std::size_t>(names) <= stormfold::detail::words::WordTable::max_words);
    }
}

TEST_CASE("ClickHouse's numbered frames") {
    const auto failure = [](const std::string& message, const std::string& frames) {
        return "2026.03.12 09:00:17.084495 [ 370 ] {} <Error> executeQuery: " + message +
               ", Stack trace (when copying this message, always include the lines below):\n\n"
               "0. ./contrib/poco/Exception.cpp:28: Poco::Exception::Exception(String const&, int) @ 0x1b2 in /bin/ch\n"
               "1. DB::Exception::Exception(DB::Exception::MessageMasked&&, int, bool) @ 0x0c41a2b7\n" +
               frames + "\n9. ? @ 0x00007f31c2a94b43 in ?\n (version 24.8.3.11 (official build))";
    };
    const std::string message = "Code: 49. DB::Exception: Part has 1 marks. (LOGICAL_ERROR)";
    const std::string site = "2. ./src/Part.cpp:7: DB::Part::seal(unsigned long) const @ 0x11d0571c in /bin/ch";
    for (const std::string& frames : {site, std::string{"2.0. inlined from ./src/Part.h:7: DB::Part::seal()"},
                                      std::string{"2. DB::Part::seal()"}}) {
        CHECK(reading::headline(failure(message, frames)) ==
              "DB::Exception at Part::seal: Part has <NUM> marks. (LOGICAL_ERROR)");
    }
    reading::check_same({
        {failure(message, site + "\n3. DB::@@::run() @ 0x11d03a10"), "Merge", "Insert"},
        {failure(message + " (version 24.8.3.11) (in query: SELECT @@)", site), "total", "price"},
    });
    reading::check_apart({
        {failure(message, "2. DB::Part::@@() @ 0x11d0571c"), "seal", "open"},
        {failure(message, "2. ? @ 0x11d05@@ in /bin/ch"), "71c", "a10"},
        {failure("Code: @@. DB::Exception: Failed", site), "49", "241"},
    });
    CHECK(
        !reading::TraceReader{}.read("To recover:\n1. stop the server\n2. remove the part", reading::default_parts()));
}

TEST_CASE("MSVC's std::stacktrace") {
    const auto crash = [](const std::string& raised_by, const std::string& frames) {
        return "[critical] caught SIGABRT\n0> D:\\shop\\crash.cpp(40): shop!on_signal+0x3C\n1> " + raised_by + "\n" +
               frames + "\n8> KERNEL32!BaseThreadInitThunk+0x1D\n9> ntdll!RtlUserThreadStart+0x28";
    };
    const std::string site =
        R"(2> C:\Program Files (x86)\shop\cart.cpp(7): shop!shop::`anonymous namespace'::Cart<int>::add+0x7A)";
    for (const char* raised_by :
         {"ucrtbase!abort+0x31", "VCRUNTIME140!CxxThrowException+0x97", "ntdll!KiUserExceptionDispatcher+0x2E"}) {
        const stormfold::Signature signature = reading::read(crash(raised_by, site)).signature;
        CHECK(signature.type == "SIGABRT");
        CHECK(signature.frames.at(signature.site).function == "shop::Cart::add");
    }
    const std::string abort = "ucrtbase!abort+0x31";
    reading::check_same({{crash(abort, site + "\n3> D:\\shop\\web.cpp(3): shop!shop::Web::@@+0x92"), "post", "put"}});
    reading::check_apart({
        {crash(abort, "2> D:\\shop\\@@+0x7A"), "cart.cpp(7): shop!Cart::add", "font.cpp(9): shop!Font::shape"},
        {crash(abort, "2> shop+0x@@"), "11B9", "21B9"},
        {crash(abort, "2> engine!Start+0x@@"), "511B9", "7204"},
    });
    CHECK(!reading::TraceReader{}.read("building\n1> cart.cpp(7): error C2065: no such name\n2> Done!",
                                       reading::default_parts()));
}

TEST_CASE("Elixir's crashes") {
    const auto crash = [](const std::string& error, const std::string& frames, const std::string& state = "%{}") {
        return "09:00:33.145 [error] GenServer #PID<0.4127.0> terminating\n** " + error + "\n    " + frames +
               "\n    (stdlib 5.2) gen_server.erl:1131: :gen_server.try_handle_call/4\n"
               "Last message (from #PID<0.3081.0>): :total\nState: " +
               state;
    };
    const std::string error = "(ArithmeticError) bad argument";
    const std::string site = "(shop 1.4.0) lib/shop/cart.ex:21: Shop.Cart.total/2";
    for (const std::string& frames : {
             site,
             ":erlang.+(1, nil)\n    " + site,
             "(elixir 1.16.0) lib/enum.ex:1700: Enum.\"-map/2-lists^map/1-1-\"/2\n    " + site,
             "(ecto 3.11.0) lib/ecto/repo/queryable.ex:164: Ecto.Repo.Queryable.one!/3\n    " + site,
             std::string{"(shop) lib/shop/cart.ex:21: anonymous fn/2 in Shop.Cart.total/2"},
             std::string{"lib/shop/cart.ex:21: Shop.Cart.total(%{lines: []}, \"a/b\")"},
         }) {
        CHECK(reading::headline(crash(error, frames)) == "ArithmeticError at Cart.total: bad argument");
    }
    const std::string nested =
        "(stop) exited in: GenServer.call(Cart, :total, 5000)\n    ** (EXIT) an exception was raised:\n        ** ";
    CHECK(reading::read(crash(nested + error, site)).signature.type == "ArithmeticError");
    reading::check_same({
        {crash(error, site, "%{owner: \"@@\"}"), "imke", "tobias"},
        {crash(error, site + "\n    (shop 1.4.0) lib/shop/web.ex:3: Shop.Web.@@/1"), "post", "put"},
    });
    reading::check_apart({
        {crash("(MatchError) no match of right hand side value: {:error, :@@}", site), "enoent", "eacces"},
        {crash("(@@) bad argument", site), "ArithmeticError", "ArgumentError"},
        {crash(error, "(shop 1.4.0) lib/shop/cart.ex:@@: Shop.Cart.total/2"), "21", "35"},
        {crash(error, "(money 1.0.0) lib/money.ex:9: Money.add/2\n    (shop 1.4.0) lib/shop.ex:3: Shop.@@/1"), "pay",
         "refund"},
    });
}
