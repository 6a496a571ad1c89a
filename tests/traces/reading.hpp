#pragma once

#include <stormfold/detail/group/trace.hpp>

#include <initializer_list>
#include <string>
#include <string_view>

#include "support/catch.hpp"
#include "support/default_parts.hpp"

namespace reading {

using stormfold::detail::Trace;
using stormfold::detail::TraceReader;
using stormfold::test::default_parts;

/// Fails the test if the text is not a trace.
inline Trace read(std::string_view text, const TraceReader& reader = {}) {
    const auto trace = reader.read(text, default_parts());
    REQUIRE(trace.has_value());
    return *trace;
}

inline std::string headline(std::string_view text) {
    std::string out;
    REQUIRE(TraceReader{}.read(text, default_parts(), &out).has_value());
    return out;
}

/// Whether any embedder, at any threshold, could join the two.
inline bool can_join(const Trace& first, const Trace& second) {
    return first.identity == second.identity ||
           (first.family == second.family && first.aliases.overlap(second.aliases));
}

/// A text with `@@` where its two forms differ.
struct Pair {
    std::string text;
    const char* first;
    const char* second;

    [[nodiscard]] Trace read(const char* filling, const TraceReader& reader = {}) const {
        std::string filled = text;
        return reading::read(filled.replace(filled.find("@@"), 2, filling), reader);
    }
};

inline void check_same(std::initializer_list<Pair> pairs) {
    for (const Pair& pair : pairs) {
        INFO(pair.text << "\n" << pair.first);
        CHECK(pair.read(pair.first).identity == pair.read(pair.second).identity);
    }
}

inline void check_apart(std::initializer_list<Pair> pairs) {
    for (const Pair& pair : pairs) {
        INFO(pair.text << "\n" << pair.first);
        CHECK(!can_join(pair.read(pair.first), pair.read(pair.second)));
    }
}

}  // namespace reading
