// The reader on what real programs printed.
#include <stormfold/detail/text/quote.hpp>

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "reading.hpp"
#include "support/fixtures.hpp"

namespace {

struct Labelled : stormfold::test::LabelledRecord {
    reading::Trace trace;
};

const std::vector<Labelled>& labelled_traces() {
    static const std::vector<Labelled> traces = [] {
        std::vector<Labelled> all;
        for (const auto& record : stormfold::test::labelled_records()) {
            if (auto trace = reading::TraceReader{}.read(record.text, reading::default_parts()))
                all.push_back({record, *trace});
        }
        return all;
    }();
    return traces;
}

std::string with_line_ends(const std::string& text, const char* line_end) {
    std::string result;
    for (const char c : text) result += c == '\n' ? std::string(line_end) : std::string(1, c);
    return result;
}

}  // namespace

TEST_CASE("no score can join two labelled faults") {
    std::string joined;
    for (const Labelled& first : labelled_traces()) {
        for (const Labelled& second : labelled_traces()) {
            if (first.fault < second.fault && reading::can_join(first.trace, second.trace)) {
                joined += first.variant + " and " + second.variant + "\n";
            }
        }
    }
    CHECK(joined.empty());
}

TEST_CASE("the hard checks alone fold nine in ten labelled variants") {
    std::set<std::string> faults;
    std::set<std::string> variants;
    std::set<std::uint64_t> identities;
    for (const Labelled& each : labelled_traces()) {
        faults.insert(each.fault);
        variants.insert(each.variant);
        identities.insert(each.trace.identity);
    }
    REQUIRE(faults.size() > 50);
    CHECK(10 * (identities.size() - faults.size()) <= variants.size() - faults.size());
}

TEST_CASE("CRLF, colour codes and JSON escapes leave a trace as it is") {
    for (const Labelled& each : labelled_traces()) {
        INFO(each.variant);
        CHECK(reading::read(with_line_ends(each.text + "\n", "\r\n")).identity == each.trace.identity);
        CHECK(reading::read(with_line_ends(each.text, "\x1b[0m\n\x1b[1;31m")).identity == each.trace.identity);
        if (each.text.find('\\') != std::string::npos) continue;
        std::string json = R"({"stack":)";
        json += stormfold::detail::to_json_string(each.text);
        const stormfold::Signature escaped = reading::read(json + "}").signature;
        CHECK(escaped.frames.size() == each.trace.signature.frames.size());
        if (!each.trace.signature.type.empty()) CHECK(escaped.message == each.trace.signature.message);
    }
}

TEST_CASE("a trace cut short anywhere is read within its bounds") {
    std::size_t misplaced = 0;
    for (const Labelled& each : labelled_traces()) {
        for (std::size_t size = each.trace.identity % 97; size < each.text.size(); size += 97) {
            // On the heap and of the exact size, so that a sanitizer sees any read past the end.
            const std::vector<char> cut(each.text.data(), each.text.data() + size);
            const auto trace = reading::TraceReader{}.read({cut.data(), cut.size()}, reading::default_parts());
            if (trace && trace->signature.site > 0 && trace->signature.site >= trace->signature.frames.size())
                ++misplaced;
        }
    }
    CHECK(misplaced == 0);
}
