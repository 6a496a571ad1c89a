#include <stormfold/mask/masker.hpp>

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "examples.hpp"
#include "helpers.hpp"
#include "support/catch.hpp"
#include "support/fixtures.hpp"

namespace stormfold::test {
namespace {

void check_examples(const std::vector<MaskExample>& examples, const MaskRules& rules = {}) {
    for (const auto& [kernel, masker] : on_every_kernel(rules)) {
        INFO(kernel);
        for (const MaskExample& example : examples)
            CHECK(readable(masker, example.text) == std::string{example.normalized});
    }
}

TEST_CASE("values are masked and words are not") { check_examples(masked_examples); }

TEST_CASE("a frame with no symbol keeps its offset or the end of its address") { check_examples(frame_examples); }

TEST_CASE("numbers that name a fault are kept") {
    std::vector<MaskExample> examples = mixed_examples;
    for (const std::string_view text : code_examples) examples.push_back({text, text});
    check_examples(examples);
}

TEST_CASE("keep_after keeps the number after a whole word") {
    check_examples({{"shard 7 of 9", "shard 7 of ~"},
                    {R"({"Shard":"a7"})", R"({"Shard":"a7"})"},
                    {"reshard 7", "reshard ~"},
                    {"shard\n7", "shard\n~"},
                    {"错误码:4001 第3次", "错误码:4001 第~次"}},
                   {.keep_after = {"shard", "错误码"}});
}

TEST_CASE("mask_fields masks a field's whole value") {
    check_examples({{"user=ann failed", "user=~ failed"},
                    {"user: ann@example.com, denied", "user:~ denied"},
                    {R"({"user":"Ann \"B\" Cox","op":"get"})", R"({"user":"~","op":"get"})"},
                    {R"({\"user\":\"ann\",\"op\":\"get\"})", R"({\"user\":\"~\",\"op\":\"get\"})"},
                    {"user=\"unclosed\nnext line", "user=\"~\nnext line"},
                    {"user= host=web", "user= host=web"},
                    {R"(user="" op=get)", R"(user="" op=get)"},
                    {"superuser=ann, user ann", "superuser=ann, user ann"},
                    {R"(user\u003dann failed)", "user=~ failed"},
                    {R"(\u0022user\u0022:\u0022ann b\u0022,\u0022op)", R"("user":"~","op)"},
                    {R"(user=Émile user=张三 "user":"\u00c9m x" user=%41nn)", R"(user=~ user=~"user":"~" user=~)"},
                    {"user=!ann7 a user=*** b", "user=~ a user=~ b"},
                    {R"({"user":["ann",{"b":"c]"}],"op":"get"})", R"({"user"~"op":"get"})"},
                    {"{\"user\": [\n                    \"ann\"\n], \"op\"}", R"({"user"~"op"})"},
                    {R"({"user":"{noop}ann b","op":1})", R"({"user":"~","op"~})"},
                    {R"({"user":"-----BEGIN\nann\n-----END","op"})", R"({"user":"~","op"})"},
                    {R"({\\\"user\\\":\\\"ann b\\\"})", R"({\\\"user\\\":\\\"~\\\"})"},
                    {R"({"user"=>"ann b"} user:	ann)", "{\"user\"=>\"~\"} user:\t~"},
                    {R"(Login { user: Some("ann b"), op })", "Login { user:~ op }"},
                    {"<user>ann b</user> lost", "<user>~</user> lost"},
                    {"<user><a>b</a></user> lost", "<user>~</user> lost"},
                    {"su --user ann --now", "su --user ~-now"},
                    {"user：张三，原因：超时 user=ann。超时", "user：~，原因：超时 user=~。超时"},
                    {"user=a(b timed out", "user=~ timed out"},
                    {R"("user=ann\nTimeout")", R"("user=~\nTimeout")"},
                    {"status=503", "status=~"}},
                   {.mask_fields = {"user", "status"}});
}

TEST_CASE("keep_fields keeps a field's whole value") {
    check_examples({{"peer=10.0.0.7:6379 took 5", "peer=10.0.0.7:6379 took ~"},
                    {"peer: [::1]:6379, try 5", "peer: [::1]:6379, try ~"},
                    {R"({"db":"pg-2 of 3","try":5})", R"({"db":"pg-2 of 3","try"~})"},
                    {R"({\"db\":\"pg-2\",\"id\":\"7\"})", R"({\"db\":\"pg-2\",\"id\":\"~\"})"},
                    {"db=deadbeef7\n5", "db=deadbeef7\n~"},
                    {"db= try=5", "db= try=~"},
                    {"mongodb=7, db 7", "mongodb=~ db ~"}},
                   {.keep_fields = {"peer", "db"}});
}

TEST_CASE("an entry matches where a JSON writer has escaped it") {
    check_examples({{R"({"\u7528\u6237":"ann","op":"get"})", R"({"\u7528\u6237":"~","op":"get"})"},
                    {R"({\"\\u7528\\u6237\":\"ann\"})", R"({\"\\u7528\\u6237\":\"~\"})"},
                    {R"({"pr\u00E9nom":"Ann","\ud83d\udd11":"x"})", R"({"pr\u00E9nom":"~","\ud83d\udd11":"~"})"},
                    {R"({"\u7528\u9014":"pay"})", R"({"\u7528\u9014":"pay"})"},
                    {R"({"\u8282\u70b9":"pg-2 of 3","try":5})", R"({"\u8282\u70b9":"pg-2 of 3","try"~})"},
                    {R"(\u5206\u7247 7 of 9)", R"(\u5206\u7247 7 of ~)"}},
                   {.keep_after = {"分片"}, .mask_fields = {"用户", "prénom", "🔑"}, .keep_fields = {"节点"}});
    check_examples({{R"(\u5206\u7247=7 of 9)", R"(\u5206\u7247=7 of ~)"}}, {.keep_after = {"分片"}});
}

TEST_CASE("an escaped record keeps the codes that its plain form does") {
    check_examples({{"HTTP 503#012retry 5", "HTTP 503\nretry ~"},
                    {"pay#011status#011503#011retry", "pay\tstatus\t503\tretry"},
                    {R"(failed:\nHTTP 503\nrc=7)", R"(failed:\nHTTP 503\nrc=7)"},
                    {R"(failed:\n503 Service Unavailable)", R"(failed:\n503 Service Unavailable)"},
                    {R"(failed:\nORA-00942\tE11000 x)", R"(failed:\nORA-00942\tE11000 x)"},
                    {R"(status\u003d503)", "status=503"},
                    {R"(\u0022status\u0022:503)", R"("status":503)"},
                    {R"(HTTP\/1.1 503)", "HTTP/~ 503"},
                    {R"(GET \/cart 503)", "GET /cart 503"},
                    {R"(crash\n0x55d0c0a011b9\n)", R"(crash\n~1b9\n)"},
                    {R"(id\u003dab12cd\tfe34ab)", R"(id=~\t~)"},
                    {"order #0123", "order #~"},
                    {R"(C:\temp\new)", R"(C:\temp\new)"}},
                   {});
}

TEST_CASE("a bad rule is refused by name") {
    CHECK(validate(MaskRules{.keep_after = {"shard"}, .mask_fields = {"x-trace"}}).empty());
    for (const std::string& entry : std::vector<std::string>{"", "user=", " user", "a\nb", std::string(65, 'x')}) {
        INFO(entry);
        CHECK(validate(MaskRules{.keep_after = {"shard", entry}}).starts_with("keep_after"));
        CHECK(validate(MaskRules{.mask_fields = {entry}}).starts_with("mask_fields"));
        CHECK(validate(MaskRules{.keep_fields = {entry}}).starts_with("keep_fields"));
        CHECK_THROWS_AS(Masker{MaskRules{.keep_after = {entry}}}, std::invalid_argument);
    }
}

TEST_CASE("real records of different faults never share a fingerprint") {
    const Masker masker;
    std::map<std::uint64_t, std::string> faults;
    for (const LabelledRecord& record : labelled_records()) {
        CHECK(faults.try_emplace(masker.fingerprint(record.text, Murmur3{}), record.fault).first->second ==
              record.fault);
    }
    CHECK(faults.size() > 20);
}

}  // namespace
}  // namespace stormfold::test
