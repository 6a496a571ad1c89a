#include <stormfold/detail/secrets/finder.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/catch.hpp"

namespace stormfold::test {
namespace {

using detail::Secrets;
using Names = std::vector<std::string>;

/// Each example has its secrets between `«` and `»`.
void check_marked(std::initializer_list<std::string_view> examples, const Secrets& secrets = Secrets{}) {
    for (const std::string_view example : examples) {
        std::string text(example);
        for (const std::string_view mark : {"«", "»"}) {
            for (std::size_t at = 0; (at = text.find(mark)) != std::string::npos;) text.erase(at, mark.size());
        }
        std::string found;
        std::size_t copied = 0;
        secrets.for_each(text, [&](std::size_t begin, std::size_t end) {
            found += text.substr(copied, begin - copied) + "«" + text.substr(begin, end - begin) + "»";
            copied = end;
        });
        CHECK(found + text.substr(copied) == example);
    }
}

TEST_CASE("A token of a known issuer is found with no key") {
    check_marked({"could not parse «eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln» at the gateway",
                  "rejected «sk_test_0000000000000000aaaa», twice", "denied for «AKIAAAAAAAAAAAAAAAAA»",
                  "task_a1b2c3d4e5f6g7h8i9j0k and sk_buff_fragment_list_alloc were dropped in ASIA"});
}

TEST_CASE("A long random word is found with no key") {
    check_marked({"rejected «q7Lm2XvB9cTzR4aWk8NpYd3HsE6uJf1G», twice",
                  "GET /reset/«q7Lm2XvB9cTzR4aWk8NpYd3HsE6uJf1G» 404", "hf_«q7Lm2XvB9cTzR4aWk8NpYd3HsE6uJf1G»",
                  R"(got\n«q7Lm2XvB9cTzR4aWk8NpYd3HsE6uJf1G»)", "«XY2AbCdEfGhIjKlMnOpQrStUvWxPassword»=«x»"});
    check_marked({"54f851ae9c0d4b7e8a1f2c3d4e5f6a7b 54F851AE9C0D4B7E8A1F2C3D4E5F6A7B",
                  "Http11NioProtocolConnectionHandlerFactory",
                  "_ZNSt8functionIFvRKN2DB5BlockEEEC2IZNS0_3fooEvEUlS3_E_vEEOT_EEEFvvEEclEvN2DB3TCPEEEFvvEEclEv"});
}

TEST_CASE("A secret's value is found in any syntax") {
    check_marked({"user=app password=«!x1» host=db",
                  "GET /a?token=«a%26b»&page=2",
                  "q=%E5%AF%86%E7%A0%81%EF%BC%9A«x»%EF%BC%8Cb",
                  "next=%2Fa%3Ftoken%3D«abc»%26page%3D2",
                  R"({"password":"«a \"b\" c\\»","op":"get"})",
                  R"({\"password\":\"«a \\\"b»\",\"op\":\"get\"})",
                  R"({\\\"password\\\": \\\"«a b»\\\"})",
                  R"({\u0022password\u0022:\u0022«a b»\u0022})",
                  "{&quot;password&quot;:&quot;«a b»&quot;}",
                  R"({"secret":«["a]",{"b":"c d"}]»,"op":1})",
                  "{\"secret\":\n  «{\n \"a\": 1\n}», \"op\": 1}",
                  R"({"secret":«["a", "cut sho»)",
                  R"({:password=>"«a b»", :op=>1})",
                  "{'password': «b'a b'», 'op': 1}",
                  R"(Login { password: «Some("a b")», op: 1 })",
                  R"(Login { secret: «Key { bytes: [1, 2] }», op: 1 })",
                  "{User:ann Password:«x»} map[token:«[a b]» op:1]",
                  "[password] => «x»",
                  "/a?user[password]=«x»&op=1",
                  "<a><password>«a b»</password><op>1</op></a>",
                  R"(<w:Password «Type="text">a b»</w:Password> failed)",
                  "<credentials>«<a>b</a><c/>»</credentials> failed",
                  "<password>«<![CDATA[a b]]>»</password>",
                  R"(\u003cpassword\u003e«a b»\u003c/password\u003e)",
                  "<password>«cut short»",
                  R"(<db password="«a b»" host="c"/>)",
                  R"(<add key="password" value="«a b»"/>)",
                  R"({"name":"DB_PASSWORD","value":"«a b»"})",
                  "run --db-password «x» --verbose",
                  R"(["run", "--password", "«x1y2»"])",
                  "[(b'authorization', «b'Basic a'»)]",
                  "Server=db;Pwd=«a;b»;Database=shop",
                  "password=«a,b)c\"d» failed",
                  "password= «x» failed",
                  "pin=«a]{b)c=» 密码：«:x» --pin «-x» <pin>«a/>b»</pin>",
                  R"(pin=«a\nb» pin=«a»\njava.io.IOException)",
                  "\x1b[36mpassword\x1b[0m=«x» failed",
                  "登录失败，密码：«冬天»，原因：超时",
                  R"(\u5bc6\u7801\uff1a«x»\uff0c\u539f)",
                  "密码＝«“a b”»。",
                  "private_key=«-----BEGIN KEY-----\nabc\n»-----END KEY-----",
                  "ALTER ROLE app PASSWORD '«hunter»'",
                  "wrong password «hunter2» for ann",
                  "otp «482913» has expired",
                  "wrong pin «4821» for ann, cvv «123» refused, otp «482 913» has expired",
                  "the password is «hunter2» and the pin was «0042»",
                  "bad token «4f9c01ab» from ann"});
}

TEST_CASE("A secret's value is found in prose") {
    check_marked({"your OTP is: «482913»",
                  "OTP IS «482913»",
                  "the pin is «4821». Again",
                  R"(cvv is "«309»")",
                  R"(password "«valueHunter79»" refused)",
                  "验证码是«482913»，请勿泄露",
                  "验证码«482913»",
                  "密码为：«冬天»",
                  "密码错误：«hunter2»",
                  "token为«hunter»",
                  "パスワードは«hunter»",
                  "비밀번호는 «hunter» 입니다",
                  "Пароль: «x»",
                  "验证码错误«482913»",
                  "密码设置为«hunter»",
                  "密码为«!x»，请修改",
                  "验证码 «482 913»",
                  "验证码错误：«482 913»",
                  "密码 is «482193»",
                  "支付密码错误: «4111 1111 1111 1111»",
                  "验证码发送失败: «138 0013 8000»",
                  "获取令牌失败: password: «hunter»",
                  "令牌无效: Authorization: «Basic YWJj»"});
    check_marked({"密码错误：用户不存在", "验证码发送失败500次", "session超时：3000ms", "POST /oauth/token 401 12ms",
                  "获取令牌失败: Connection refused", "刷新令牌失败: 503 Service Unavailable",
                  "解析token时NullPointerException", "密钥ID不存在", "令牌在30秒后过期", "密码为空",
                  R"({"msg":"令牌失效","op":"refresh"})"});
}

TEST_CASE("A plain word is found after the colon that ends its key's clause") {
    check_marked({"密码错误：«hunter»", "密码错误:«hunter» from ann", "密码校验失败次数过多: «hunter»，请重试",
                  "令牌无效：«hunter»", R"(\u5bc6\u7801\u9519\u8bef\uff1a«hunter»)", "パスワードが違います: «hunter»",
                  "Неверный пароль для ann: «hunter»", "password设置为«hunter»",
                  "wrong password for ann: «hunter» is too short", R"(bad pwd (attempt 3): "«a b»")",
                  "wrong password for «ann@example.com»: «hunter»", "wrong password with pin=«1» otp: «2»"});
    check_marked({"令牌失效：401", "session lookup failed: timeout", "PasswordService - lookup failed: timeout",
                  "wrong password, user: ann", "Failed password for ann from 10.0.0.1:22",
                  "mail to <SECRET> failed: timeout"});
    CHECK(Secrets{}.finds("password for ann: hunter", 8));
}

TEST_CASE("A random word is found after any key's clause") {
    check_marked({"token expired: «4f9c01ab77d2e0»", "Invalid API key provided: «ruv0nCaqqDnUVzarUcKk»",
                  "invalid token «ruvQnCaqqDnUVzarUcKk» for ann", "トークンが無効です: «abcdefghij12»",
                  "인증번호 불일치: «482913»", "認証コード «482913» が一致しません",
                  "CREATE USER ann IDENTIFIED BY '«hunter»'"});
    check_marked({"token refresh failed: SSLPeerUnverifiedException", "session closed early: Http2ConnectionException",
                  "session lookup failed: redis-primary-01.internal"});
}

TEST_CASE("A command's password is found after its flag") {
    check_marked({"command failed: mysqldump -u ann -p«hunter» shop", "mysql --port 3306 -p'«a b»' shop",
                  "Command '['mysqldump', '-u', 'ann', '-p«hunter»']' returned 2",
                  R"(["redis-cli", "-a", "«hunter»", "ping"] timed out)", "sshpass -p «hunter» ssh db",
                  "curl -s -u «ann:hunter» https://shop.example/a", "/usr/bin/curl --user «ann:a&b» -s",
                  "curl -H 'X-Api-Key: «abc»' -u «ann:hunter»", "docker login -u ann -p «hunter» registry",
                  "curl -u «ann:hunter» --user-agent shop", "curl --user-agent shop --user «ann:hunter»"});
    check_marked({"mkdir -p /var/lib/shop", "mysql is down\nmkdir -p /a", "docker run -p 80:80 shop",
                  "com.mysql.cj.Driver -p x", "mysql --port 3306", "curl --upload-file a"});
}

TEST_CASE("The rows of an INSERT are found if one of its columns is a secret's") {
    check_marked({"deadlock in INSERT INTO users (name, password) VALUES «('ann', 'hunter')»",
                  "('password', '«hunter»') for VALUES (1)",
                  "INSERT INTO t (password) Values «('a')» ON DUPLICATE KEY UPDATE a=VALUES(a)",
                  "INSERT INTO t (pin, age)\nVALUES «(1, 2),\n(3, 4)»; Deadlock found",
                  "INSERT INTO t (password) OUTPUT inserted.old_values VALUES «('a') , ('b')»",
                  "INSERT INTO t (password) /* value rows (3) */ VALUES «('hunter')»",
                  "INSERT INTO t (name, 密码密文, age) VALUE «('ann', 'hunter', 3)»",
                  "INSERT INTO t ([Password Hash] /* bcrypt */) VALUES ROW «('a'), ROW('b')»",
                  "Insert Into t (password) Values Row«('a'), Row('b')»",
                  "INSERT INTO t (password, `amount (usd)`) VALUES «('hunter', 1)»",
                  "insert into t(`password_hash`, age) values«('a)b', 3), ('c', 4)»",
                  R"({"sql":"INSERT INTO t (\"token\") VALUES «('abc')»","took":3})"});
    check_marked({"INSERT INTO users (name, age) VALUES ('ann', 3)", "bad token, expected values are a and b",
                  "refresh failed (bad token) with ValueError(skew)"});
}

TEST_CASE("Of two values that wait for their keys' clauses to end, neither is lost") {
    check_marked({"wrong password for mysql user: «hunter2, retry with -p flag» now",
                  "wrong password (token): «hunter in INSERT INTO t VALUES (1)»"});
}

TEST_CASE("A password is found even if it reads as a key with a value") {
    check_marked({"mysqldump -u root -p«secret123 shop_db1»", "sshpass -p «password1 server01»",
                  "curl -u «token:hunter» https://shop.example/a"});
}

TEST_CASE("A value is found whole however long its brackets are, and whatever its element holds") {
    const std::string header = R"(Cookie: «a=1; prefs={"n": ")" + std::string(300, 'y') + R"("}; sid=hunter»)";
    check_marked({header, "<password>«my pass <_word»</password>", "<密码>«<旧值>a</旧值><新值>b</新值>»</密码>",
                  "<password «rule='len<8'>hunter»</password>", "<password>«<_old>a</_old><_new>b</_new>»</password>"});
}

TEST_CASE("An unquoted password takes in the words after it, but not those of the statement") {
    check_marked({"wrong passphrase: «correct horse battery staple»", "password=«blue moon2» for ann",
                  "wrong password for ann: «blue moon», twice", "pwd=«blue moon» user=ann", "pwd=«blue» attempt 3",
                  "password=«blue» rejected by ldap", "password='«blue»' moon", "session=«blue» quota",
                  "password=«blue» KeyError", "pwd=«blue» plan = basic", "password=«blue» ORA-01017",
                  "password=«blue moon» rejected", "cannot get secret: «context» deadline exceeded",
                  "password=«blue moon!river ann@example.com»"});
    check_marked({"password=«blue Bearer» «" + std::string(250, 'x') + "+tail/tail»"});
}

TEST_CASE("Some keys count only in a URL's query") {
    check_marked({"GET /geo?key=«54f851ae»&city=1", "/callback?state=1&code=«abc» failed",
                  "/a?X-Amz-Signature=«9c0d» 403", "key=orders code=503 sign=-1"});
}

TEST_CASE("What is taken for a value does not shield the secret after it") {
    check_marked({"cannot refresh token: «password:» «hunter» is wrong",
                  "auth: «Authorization:» «Basic YWJj» was refused", "bad credentials: «pin» = «4821»",
                  "token: «card=4111»« 1111 1111 1111» declined", "password=«secret» failed",
                  "pin=«<SECRET>» is wrong</a>", "token=«a,password='b»« c»' failed", "token=«a;pwd:»\t«hunter»"});
    check_marked({"pin=«order» «4111111111111111»"}, Secrets{{}, Names{"order"}});
}

TEST_CASE("A key is known by its last words, in any case") {
    check_marked({"dbPassword=«a» PGPASSWORD=«a» X-Api-Key: «a» api key: «a» csrftoken=«a» JSESSIONID=«a»",
                  "password_confirmation=«a» aws_secret_access_key=«a» spring.mail.pass=«a» userPIN=«1» auth_key=«a»",
                  "bypass=on spin=3 max_tokens=9 session_timeout=30 author=ann key=orders"});
}

TEST_CASE("A password that looks like syntax is found whole") {
    check_marked({"login password=«a&b=c» failed", "password=«a;b=c,d:e» failed", R"(pin=«a"b=c» failed)",
                  "Server=db;Pwd=«a&b=c»;Pool=2", "/a?pin=«a;b=c»&page=2", R"({"msg":"pin=«a&b=c»","op":1})",
                  R"({"pin":«12»,"op":1})", R"(db://«app:a"b»@host)", "db://«app:a//b4155550132token=c»«@host»",
                  R"({"url":"http://db:5432","to":"root@db"})"});
}

TEST_CASE("A secret is found at any offset, up to the end of the text") {
    const Secrets secrets{Names{"k", "myKey", "2fa", "3_ds"}};
    for (const char* example :
         {"pin=«a»", "token=«a»", "sess_id=«a»", "Cookie:«a»", "密 码:«a»", "ｐｉｎ=«a»", "k=«a»", "my_key=«a»",
          "my%20key=«a»", "123456 2fa=«a»", "123456 3_ds=«a»", "密　码:«a»", "«a@b.c»", "(«4155550132»",
          R"(<\\u5bc6\\u7801>«a»)", "2026-03-01 09:15:00 «415-555-0132»"}) {
        for (std::size_t offset = 0; offset < 12; ++offset) check_marked({std::string(offset, ' ') + example}, secrets);
    }
}

TEST_CASE("Ordinary diagnostics hold no secret") {
    check_marked({"Failed password for alice from 10.0.0.1", "token expired", "session lookup failed", "key not found",
                  "password= host=db", "Bearer token is missing", "Unexpected token '<'", "[auth]: denied",
                  "auth::Client::open(std::vector<Token> const&, std::map<Token, std::list<int>>)",
                  "InvalidPasswordException: too short", "at a.Session.getToken(PasswordStore.java:41)",
                  R"({"logger":"auth","message":"denied"})", "pam_unix(sshd:auth): authentication failure",
                  "session opened for user root", "missing <password> in request"});
}

TEST_CASE("Headers and URLs lose their credentials") {
    check_marked({"rejected Authorization: «Bearer abc» status=401",
                  R"(Authorization: «Digest user="a b", response="c"» failed)", "Cookie: «a=b; c=d»\nHost: shop",
                  R"({"msg":"sent Cookie: «a=b; c=d»","op":1})", "auth=«Basic abc» failed",
                  "postgres://«app:p/s@s»@db.internal/shop", R"(https:\/\/«abc»@git\/a)", "redis://«:x»@cache:6379",
                  "dsn app:«p!x»@tcp(db:3306)/shop", "jdbc:oracle:thin:«scott/tiger»@db:1521",
                  "jdbc:oracle:thin:@db:1521", R"(JDBC:Oracle:oci8:«scott/"P@s s"»@db:1521/shop)",
                  "jdbc:oracle:thin:«app/a4155550132b»@db", "jdbc:oracle:thin:@db:1521/shop?password=«P@ss»",
                  "jdbc:oracle:thin:db failed with ORA-12505 at Pool@1f",
                  "http://shop:8080/@scope/a and http://shop/@b"});
}

TEST_CASE("Mail addresses and long numbers are found with no key") {
    check_marked({"to <«ann.o'b+c@mail.example.com»>.", "to=«ann%40example.com»&a=1", "发给«ann@example.com»失败",
                  "lodash@4.17.21 Rule@beef root@db", "card «4111111111111111» second attempt",
                  "card «4111111111111111», «4111 1111 1111 1111» or «3782-822463-10005»",
                  "call «+44 20 7946 0958», «(415) 555-0132», «415.555.0132», «138 0013 8000» or «06 12 34 56 78»",
                  "tel«13800138000» ref_«4155550132» 卡号«6222020200112233445»",
                  "ssn «500-59-1457», 주민번호 «900101-1465999», DE«89370400440532013000»",
                  "電話：«０９０－０２３０－２７７０»、２０２６年",
                  "at 1772356500, 1772356500123, 1772356500.25, 20260301091500 and 2026-03-01 09:15:00.123 4711",
                  "01-03-2026 09:15:00 +0000 192.168.100.200 \"GET /\" 503 1234 5678 0.30000000000000004",
                  "4294967296 bytes in 9876543210ns, 123456789 rows",
                  "550e8400-e29b-41d4-a716-446655440000 0x0000000000401234 ab4155550132cd"});
    CHECK(Secrets{}.finds("4111111111111111"));
    CHECK_FALSE(Secrets{}.finds("10.0.0.7:5432"));
}

TEST_CASE("Users add keys, and name the fields that they want") {
    const Secrets secrets{Names{"ward", "病房"}, Names{"session", "order_id", "order", "url"}, Names{"user"}};
    check_marked({"ward=«a» oldWard=«a» reward=a 病房：«a»", "session=a user_session=«a»",
                  "orderId=4111111111111111 order 4111111111111111 ref=«4111111111111111»",
                  "url=http://«a:b»@c/?token=«d»", "user=«ann,timeout» superuser=bob user «ann12345»"},
                 secrets);
    CHECK(secrets.redact("ward=x ref=4111111111111111.") == "ward=<SECRET> ref=<NUM>.");
}

TEST_CASE("Finding secrets takes linear time, whatever the text") {
    const Secrets secrets{{}, Names{"url"}, Names{"user"}};
    for (const std::string_view piece :
         {"user=( ",  "url=(",    "<token>",        "<token ",    "a://",          "a@",           "1 ",
          "token ",   "token (",  "pin=a,",         "\\",         "\x1b[m",        "token-",       "user='",
          "pin \"",   "1a",       "pin=,a",         "pin='",      "pin=a)[",       "a://b:c/",     "secret",
          "@tcp(",    "a.@b",     "a://b:\"pin=1,", "_url",       "密码错误：",    "pin: ",        "oracle:a:b/\"@",
          "pwd a: (", "sk-",      "token错：a",     "mysql -p( ", "pin) VALUES (", "(pin)VALUESx", "pwd=a)[ ",
          "<密码 ",   "<:token ", "x://pwd=@",      "><密码"}) {
        std::string text;
        while (text.size() < 50'000) text += piece;
        std::size_t last = 0;
        bool ordered = true;
        secrets.for_each(text, [&](std::size_t begin, std::size_t end) {
            ordered = ordered && last <= begin && begin < end && end <= text.size();
            last = end;
        });
        CHECK(ordered);
    }
}

}  // namespace
}  // namespace stormfold::test
