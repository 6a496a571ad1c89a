#include <stormfold/mask/masker.hpp>

#include <array>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

#include "support/catch.hpp"

namespace stormfold::test {
namespace {

/// Writes a statement with random values, leaning towards the awkward ones.
class Statement {
public:
    /// Starts again. Hex digits are then all letters, all digits or mixed.
    void reset() {
        text_.clear();
        alphabet_ = alphabets[below(alphabets.size())];
    }

    [[nodiscard]] const std::string& text() const { return text_; }
    std::size_t below(std::size_t limit) { return random_() % limit; }

    Statement& add(std::string_view literal) {
        text_ += literal;
        return *this;
    }
    Statement& one_of(std::initializer_list<std::string_view> choices) {
        return add(*(choices.begin() + below(choices.size())));
    }

    /// A number of any magnitude, padded to `width` with `fill`.
    Statement& number(std::size_t width = 0, char fill = '0') { return padded(random_() >> below(64), width, fill); }
    Statement& up_to(std::size_t most, std::size_t width = 0, char fill = '0') {
        return padded(below(most + 1), width, fill);
    }
    Statement& decimal() { return below(2) == 0 ? up_to(999) : up_to(999).add(".").up_to(999); }

    Statement& hex(std::size_t digits) {
        for (; digits > 0; --digits) text_ += alphabet_[below(alphabet_.size())];
        return *this;
    }

    Statement& clock() { return up_to(23, 2).add(":").up_to(59, 2).add(":").up_to(59, 2); }
    Statement& month() {
        return one_of({"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"});
    }
    Statement& weekday() { return one_of({"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}); }

private:
    static constexpr std::array<std::string_view, 5> alphabets{"0123456789abcdef", "0123456789ABCDEF", "abcdef",
                                                               "0123456789", "abcdefabcdef1"};

    Statement& padded(std::uint64_t value, std::size_t width, char fill) {
        std::array<char, 20> digits{};
        const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
        const auto size = static_cast<std::size_t>(end - digits.data());
        if (size < width) text_.append(width - size, fill);
        return add({digits.data(), size});
    }

    std::mt19937_64 random_{7};
    std::string text_;
    std::string_view alphabet_;
};

struct ValueKind {
    const char* name;
    void (*write)(Statement&);
};

constexpr std::array value_kinds{
    ValueKind{"integer", [](Statement& s) { s.add("order ").one_of({"", "-", "+"}).number().add(" failed"); }},
    ValueKind{"real",
              [](Statement& s) { s.add("x=").one_of({"", "-"}).decimal().one_of({"", "e-07", "E+12"}).add(";"); }},
    ValueKind{"padding",
              [](Statement& s) {
                  s.add("[")
                      .up_to(999, 3, ' ')
                      .add("] n:")
                      .number(12, ' ')
                      .add(" |")
                      .up_to(9)
                      .one_of({"", " ", "     "})
                      .add("|");
              }},
    ValueKind{"duration",
              [](Statement& s) {
                  s.add("after ")
                      .decimal()
                      .one_of({"ms", "s", "µs", " ms", " s", " second", " seconds", "m3.5s", "h2m", " min", "seconds"})
                      .add(" of waiting");
              }},
    ValueKind{
        "size",
        [](Statement& s) {
            s.add("wrote ").decimal().one_of({"B", " B", " bytes", " KB", "KiB", " MiB", "G", "bytes"}).add(" to disk");
        }},
    ValueKind{"address", [](Statement& s) { s.add("object at 0x").hex(1 + s.below(16)).add(" is gone"); }},
    ValueKind{
        "hex id",
        [](Statement& s) { s.add("trace=").hex(6 + s.below(60)).add(" Rule@").hex(4 + s.below(5)).add(" lost"); }},
    ValueKind{"UUID",
              [](Statement& s) {
                  s.add("[req-").hex(8).add("-").hex(4).add("-").hex(4).add("-").hex(4).add("-").hex(12).add(
                      "] failed");
              }},
    ValueKind{"MAC",
              [](Statement& s) {
                  s.add("ether ").hex(2);
                  for (int group = 0; group < 5; ++group) s.add(":").hex(2);
                  s.add(" down");
              }},
    ValueKind{"IP",
              [](Statement& s) {
                  s.add("peer ");
                  const std::size_t form = s.below(4);
                  if (form == 0)
                      s.one_of({"", "::ffff:"})
                          .up_to(255)
                          .add(".")
                          .up_to(255)
                          .add(".")
                          .up_to(255)
                          .add(".")
                          .up_to(255)
                          .add(":")
                          .up_to(65535);
                  if (form == 1) s.one_of({"::1", "2001:db8::", "fe80::1"});
                  if (form == 2) s.add("2001:db8:").hex(1 + s.below(4)).add("::").hex(1 + s.below(4));
                  for (int group = 0; form == 3 && group < 8; ++group)
                      s.add(group == 0 ? "" : ":").hex(group == 0 ? 4 : 1 + s.below(4));
                  s.add(" left");
              }},
    ValueKind{"ISO time",
              [](Statement& s) {
                  s.add("2026-")
                      .up_to(12, 2)
                      .add("-")
                      .up_to(31, 2)
                      .one_of({"T", " "})
                      .clock()
                      .one_of({"", ".5", ",123"})
                      .one_of({"", "Z", "+01:00", " -0700"})
                      .add(" WARN x");
              }},
    ValueKind{"named date",
              [](Statement& s) {
                  s.weekday()
                      .add(" ")
                      .month()
                      .add(" ")
                      .up_to(31, 2, ' ')
                      .add(" ")
                      .clock()
                      .add(" on ")
                      .weekday()
                      .add(", ")
                      .up_to(31)
                      .add(" ")
                      .month()
                      .add(" 2026 ")
                      .clock()
                      .one_of({" AM", " PM"});
              }},
    ValueKind{"thread",
              [](Statement& s) {
                  s.add("INFO [");
                  if (s.below(8) == 0) {
                      s.one_of({"main", "           main"});
                  } else {
                      s.one_of({"pool-3-thread-", "http-nio-8080-exec-", "io-8080-exec-", "qtp1543974463-", "Thread-",
                                "ForkJoinPool.commonPool-worker-"})
                          .up_to(999);
                  }
                  s.add("] started");
              }},
    ValueKind{"generated class",
              [](Statement& s) {
                  s.add("A$$Lambda$")
                      .up_to(9999)
                      .add("/0x")
                      .hex(16)
                      .add(".run $Proxy")
                      .up_to(999)
                      .add(" A$$EnhancerByCGLIB$$")
                      .hex(8);
              }},
    ValueKind{"values beside a code",
              [](Statement& s) {
                  s.add("ERROR ")
                      .up_to(99999)
                      .add(" --- status 503 on port ")
                      .up_to(999)
                      .add(", returned ")
                      .up_to(999)
                      .add(" rows, error after ")
                      .up_to(999)
                      .add(" ms");
              }},
};

TEST_CASE("each kind of value gives one fingerprint over 100,000 draws") {
    const Masker masker;
    Statement statement;
    for (const ValueKind& kind : value_kinds) {
        std::string first;
        std::uint64_t expected = 0;
        for (int draw = 0; draw < 100'000; ++draw) {
            statement.reset();
            kind.write(statement);
            const std::uint64_t print = masker.fingerprint(statement.text(), Murmur3{});
            if (draw == 0) {
                first = statement.text();
                expected = print;
            } else if (print != expected) {
                FAIL_CHECK(kind.name << ": \"" << statement.text() << "\" differs from \"" << first << '"');
                break;
            }
        }
    }
}

}  // namespace
}  // namespace stormfold::test
