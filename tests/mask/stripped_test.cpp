#include <stormfold/mask/masker.hpp>

#include <cstdio>
#include <set>
#include <string>

#include "support/catch.hpp"

namespace stormfold::test {
namespace {

std::string crash_report(const std::string& arguments) {
    // NOLINTNEXTLINE(bugprone-command-processor): the command is ours.
    FILE* const pipe = popen(("'" STORMFOLD_CRASHER "' " + arguments).c_str(), "r");
    REQUIRE(pipe != nullptr);
    std::string report;
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) report += static_cast<char>(c);
    REQUIRE(pclose(pipe) == 0);
    return report;
}

TEST_CASE("two crashes of a stripped binary keep two fingerprints, each the same in every run") {
    const Masker masker;
    for (const std::string layout : {"symbols", "bare", "numbered", "list"}) {
        std::set<std::uint64_t> both;
        for (const std::string place : {"read ", "write "}) {
            std::set<std::uint64_t> prints;
            std::set<std::string> stacks;
            for (int run = 0; run < 5; ++run) {
                const std::string report = crash_report(place + layout);
                prints.insert(masker.fingerprint(report, Murmur3{}));
                stacks.insert(report.substr(report.find("backtrace:")));
            }
            INFO(*stacks.begin());
            CHECK(prints.size() == 1);
            if (stacks.size() == 1) WARN("address randomisation is off, so the runs did not differ");
            both.merge(prints);
        }
        INFO(layout);
        CHECK(both.size() == 2);
    }
}

}  // namespace
}  // namespace stormfold::test
