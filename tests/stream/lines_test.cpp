// The public functions with which a host reads and writes single lines.

#include <stormfold/redactor.hpp>
#include <stormfold/stream/level.hpp>
#include <stormfold/stream/members.hpp>
#include <stormfold/stream/wrapper.hpp>
#include <stormfold/text.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"

namespace lines {

using stormfold::Wrapper;
using Texts = std::vector<std::string>;

Texts flat(const std::vector<stormfold::RecordMember>& members) {
    Texts texts;
    for (const auto& [key, value] : members) texts.insert(texts.end(), {std::string(key), std::string(value)});
    return texts;
}

Wrapper wrapper_of(std::string_view line) { return stormfold::read_wrapper(line).value_or(Wrapper{}); }

TEST_CASE("a quoted string is read back, even if it has been cut short") {
    const std::string text = "a \"b\" \\ \n\t\x1b caf\xC3\xA9";
    const std::string line = stormfold::to_quoted(text) + " rest";
    std::string_view rest = line;
    CHECK(stormfold::take_quoted(rest) == text);
    CHECK(stormfold::take_quoted(rest).empty());
    CHECK(std::string(rest) == " rest");
    rest = R"("cut \"sho)";
    CHECK(stormfold::take_quoted(rest) == "cut \"sho");
    CHECK(rest.empty());
}

TEST_CASE("text for a terminal is one harmless line of whole characters") {
    CHECK(stormfold::printable("a\tb\n\x1b[2J caf\xE9 \xC3\xA9") == "a b \\u001b[2J caf\\xe9 \xC3\xA9");
    CHECK(std::string(stormfold::clipped("caf\xC3\xA9", 4)) == "caf");
    std::string_view text = "\xC3\xA9\xFF";
    CHECK((stormfold::take_character(text) == U'\u00e9'));
    CHECK((stormfold::take_character(text) == U'\uFFFD'));
    CHECK(text.empty());
}

TEST_CASE("a record's members come as they were written") {
    const auto members = stormfold::json_members(R"({"ts" : 1.5, "lvl":"w\"","job":{"a":["}"]},"cut":"sho)");
    REQUIRE(flat(members) == Texts{"ts", "1.5", "lvl", R"("w\"")", "job", R"({"a":["}"]})"});
    CHECK((members[0].is_time() && members[1].is_level() && !members[2].is_time() && !members[2].is_level()));
    CHECK(flat(stormfold::logfmt_members(R"(a=1 msg="x = y" b=)")) == Texts{"a", "1", "msg", R"("x = y")", "b", ""});
    CHECK(stormfold::logfmt_members("failed with a=1 b=2").empty());
    CHECK(stormfold::json_members("[1]").empty());
}

TEST_CASE("only a whole word names a level") {
    CHECK(stormfold::parse_level("WARNING") == stormfold::Level::warn);
    for (const char* word : {"", "warned", "warn!", "informat..."}) CHECK_FALSE(stormfold::parse_level(word));
}

TEST_CASE("a wrapper gives the prefix for another whole line") {
    const Wrapper cri = wrapper_of("2026-03-01T10:00:00Z stderr P Part");
    CHECK((cri.kind == Wrapper::Kind::cri && cri.source == "stderr" && cri.payload == "Part"));
    CHECK(cri.prefix == "2026-03-01T10:00:00Z stderr F ");

    const Wrapper syslog = wrapper_of(R"(<11>1 2026-03-01T10:00:00Z host shop 7 DISK [e@1 a="b"] up)");
    CHECK(syslog.kind == Wrapper::Kind::syslog);
    CHECK(syslog.prefix == "<11>1 2026-03-01T10:00:00Z host shop 7 DISK - ");
    CHECK(syslog.suffix == R"( DISK [e@1 a="b"])");
    CHECK(wrapper_of("<11>Mar  1 10:00:00 host shop: up").max_line_bytes == 1024);

    const Wrapper docker = wrapper_of(R"({"log":"up\n","stream":"stdout"})");
    CHECK((docker.kind == Wrapper::Kind::docker && docker.has_newline));
    CHECK_FALSE(wrapper_of(R"({"log":"C:\\n","stream":"stdout"})").has_newline);
    CHECK_FALSE(stormfold::read_wrapper("db  | up"));
    CHECK(stormfold::read_wrapper("db  | up", true));
}

TEST_CASE("a redactor follows the host's settings") {
    const stormfold::Redactor redactor({.secret_keys = {"ward"}, .shown_fields = {"session"}},
                                       {.mask_fields = {"user"}});
    CHECK(redactor.redact("password=x, session=y") == "password=<SECRET>, session=y");
    CHECK((redactor.finds("ward=x") && redactor.finds("user=ann")));
    CHECK_FALSE(stormfold::Redactor().finds("ward=x user=ann"));
}

}  // namespace lines
