#pragma once

#include <stormfold/stormfold.hpp>

#include <chrono>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "support/harness.hpp"

namespace templates_test {

using namespace std::chrono_literals;
using Values = std::vector<std::string_view>;

/// `form` with each `{}` replaced by a call of `value`.
template <class Value>
std::string fill(std::string_view form, const Value& value) {
    std::string line{form};
    for (std::size_t at = 0; (at = line.find("{}", at)) != std::string::npos;) {
        const std::string text{value()};
        line.replace(at, 2, text);
        at += text.size();
    }
    return line;
}

inline std::string random_text(std::mt19937& random, std::string_view alphabet, std::size_t size) {
    std::string text(size, ' ');
    for (char& letter : text) letter = alphabet[random() % alphabet.size()];
    return text;
}

/// Seven letters that can be pronounced.
inline std::string random_name(std::mt19937& random) {
    std::string name;
    for (int i = 0; i < 7; ++i) name += random_text(random, i % 2 == 0 ? "bfgkmprstvz" : "aeiou", 1);
    return name;
}

struct Policy : stormfold::DefaultPolicy {
    using Clock = support::TestClock;
};

/// A deduplicator whose clock stands still.
struct Log {
    support::TestClock clock{};
    stormfold::Options options{.capacity = 512};
    stormfold::Deduplicator<Policy> dedup{options, [](const stormfold::Summary&) {}, {.clock = clock}};

    bool shows(std::string_view line) { return dedup.check(line).should_log(); }

    std::size_t shown(std::string_view form, const Values& values) {
        std::size_t count = 0;
        for (const std::string_view value : values) count += shows(fill(form, [&] { return value; })) ? 1U : 0U;
        return count;
    }
};

inline const Values names{"alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi", "ivan", "judy"};

}  // namespace templates_test
