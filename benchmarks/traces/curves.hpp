#pragma once

// Folding and wrong merges against the threshold, for any Embedder.

#include <stormfold/detail/group/trace.hpp>
#include <stormfold/group/embedder.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/default_parts.hpp"
#include "support/fixtures.hpp"

namespace curves {

struct Case {
    stormfold::detail::Trace trace;
    std::string fault;
    std::string variant;
};
using Cases = std::vector<Case>;

/// The first record of each labelled variant that is a trace.
inline Cases read_cases(const stormfold::detail::TraceReader& reader = {}) {
    Cases cases;
    std::set<std::string> seen;
    for (const auto& record : stormfold::test::labelled_records()) {
        auto trace = reader.read(record.text, stormfold::test::default_parts());
        if (trace && seen.insert(record.variant).second) {
            cases.push_back({std::move(*trace), record.fault, record.variant});
        }
    }
    return cases;
}

/// The same records, read by a reader that takes every frame for a library's.
inline Cases without_application_frames() {
    std::vector<std::string> everything;
    for (char first = '!'; first <= '~'; ++first) everything.emplace_back(1, first);
    return read_cases({{{}, everything}});
}

/// One variant of each fault, and its twin from a simulated build in which the function at fault has been inlined into
/// its caller, or else renumbered. The twin keeps its family, as it does where frames give their lines.
inline Cases from_another_build(bool inlined) {
    Cases cases;
    std::set<std::string> seen;
    for (const Case& original : read_cases()) {
        const auto& [type, message, frames, site] = original.trace.signature;
        if (site + 1 >= frames.size() || !frames[site].application || !seen.insert(original.fault).second) continue;
        Case twin = original;
        twin.variant += "/rebuilt";
        ++twin.trace.identity;
        auto& changed = twin.trace.signature.frames;
        if (inlined) {
            changed.erase(changed.begin() + static_cast<std::ptrdiff_t>(site));
        } else {
            changed[site].function += "$1";
        }
        cases.push_back(original);
        cases.push_back(std::move(twin));
    }
    return cases;
}

/// The labelled records with every hard check off.
inline Cases without_hard_checks() {
    Cases cases = read_cases();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        cases[i].trace.family = 0;
        cases[i].trace.identity = i;
        cases[i].trace.aliases = {};
    }
    return cases;
}

struct Score {
    double folded = 0;       ///< Percent: 100 is one group per fault, 0 one per variant.
    std::size_t merged = 0;  ///< Over all groups, the faults in each beyond its first.
};

/// A threshold above 1 leaves the hard checks alone. Every head stays a candidate, however many share a family.
template <stormfold::Embedder E>
Score score(const Cases& cases, const std::vector<typename E::Vector>& vectors, E& embedder, double threshold) {
    std::map<std::uint64_t, std::size_t> group_of_identity;
    std::vector<std::size_t> heads;
    std::set<std::pair<std::string, std::size_t>> memberships;
    std::set<std::string> faults;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const auto& trace = cases[i].trace;
        const auto [entry, is_new] = group_of_identity.try_emplace(trace.identity, i);
        double best = threshold;
        for (const std::size_t head : is_new ? heads : std::vector<std::size_t>{}) {
            if (cases[head].trace.family != trace.family || !cases[head].trace.aliases.overlap(trace.aliases)) continue;
            if (const double similarity = embedder.similarity(vectors[i], vectors[head]); similarity > best) {
                best = similarity;
                entry->second = head;
            }
        }
        if (entry->second == i) heads.push_back(i);
        memberships.emplace(cases[i].fault, entry->second);
        faults.insert(cases[i].fault);
    }
    const auto surplus = [&](std::size_t count) { return static_cast<double>(count - faults.size()); };
    return {100 * (1 - surplus(memberships.size()) / surplus(cases.size())), memberships.size() - heads.size()};
}

/// Prints one row of a Markdown table: "folded / wrong merges" at each threshold.
template <stormfold::Embedder E>
void print_curve(const char* name, const Cases& cases, E& embedder, const std::vector<double>& thresholds) {
    std::vector<typename E::Vector> vectors;
    vectors.reserve(cases.size());
    for (const Case& each : cases) vectors.push_back(embedder.embed(each.trace.signature).value());
    std::printf("| %s | %zu |", name, cases.size());
    for (const double threshold : thresholds) {
        const Score result = score(cases, vectors, embedder, threshold);
        std::printf(" %.0f%% / %zu |", result.folded, result.merged);
    }
    std::printf("\n");
}

template <stormfold::Embedder E>
void print_curves(E& embedder, std::vector<double> thresholds = {0.95, 0.88, 0.80, 0.70, 0.50, 0.0}) {
    std::printf("| cases | variants | checks alone |");
    for (const double threshold : thresholds) std::printf(" %.2f |", threshold);
    thresholds.insert(thresholds.begin(), 2);
    std::printf("\n|---|---|");
    for (std::size_t column = 0; column < thresholds.size(); ++column) std::printf("---|");
    std::printf("\n");
    print_curve("as labelled", read_cases(), embedder, thresholds);
    print_curve("no application frame known", without_application_frames(), embedder, thresholds);
    print_curve("another build: inlined", from_another_build(true), embedder, thresholds);
    print_curve("another build: renumbered", from_another_build(false), embedder, thresholds);
    print_curve("hard checks off", without_hard_checks(), embedder, thresholds);
}

}  // namespace curves
