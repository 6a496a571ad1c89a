#pragma once

// What `--timeline` has found, ready to be printed.

#include <stormfold/decision.hpp>
#include <stormfold/record.hpp>
#include <stormfold/summary.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "../output.hpp"
#include "../settings.hpp"
#include "activity.hpp"
#include "instances.hpp"

namespace cli {

/// How many records there were of something, and when and where.
struct Occurrences {
    std::uint64_t count = 0;
    std::uint64_t baseline_count = 0;  ///< The only member that the baseline's records add to.
    Activity activity{};
    Instances instances{};
    const std::string* path = nullptr;  ///< Of the first record. It points into `Settings::files`.
    std::uint64_t line = 0;

    void add(const Occurrences& other) {
        if (count == 0 || (other.count != 0 && other.activity.span().first < activity.span().first)) {
            path = other.path;
            line = other.line;
        }
        count += other.count;
        baseline_count += other.baseline_count;
        activity.add(other.activity);
        instances.add(other.instances);
    }
};

/// How a row compares with the baseline, in the order of printing.
enum class Standing { unseen, surging, usual };

/// One row.
struct Fault {
    Occurrences seen{};
    std::uint64_t group = 0;
    std::optional<stormfold::Level> level{};
    std::string service{};
    std::string headline{};
    std::string distinction{};  ///< If another row has the same headline: words of its record that the other lacks.
    Standing standing = Standing::usual;
    double rate_ratio = 0;                        ///< Its rate over its rate in the baseline, if it is in both.
    std::optional<stormfold::Novelty> novelty{};  ///< The value that its records have, and the rest of its group lacks.
    std::string usual{};                          ///< What the first record of its group has in place of that value.
    std::uint64_t fingerprint = 0;                ///< Of its records, if that value lies in no field.
    /// The baseline has its fault, but too seldom to tell whether the value is new.
    bool may_be_chance = false;
    std::vector<stormfold::PlaceValues> values{};  ///< Of its whole group, in the group's first row.
    std::uint64_t values_from = 0;                 ///< How many records those are drawn from.
    const Fault* lead = nullptr;                   ///< Its group's first row, which may be itself.

    /// Takes in the records of another row.
    void add(const Fault& other) {
        if (seen.count == 0 && other.seen.count != 0) headline = other.headline;
        seen.add(other.seen);
    }
};

struct Findings {
    std::vector<const Fault*> faults{};  ///< By their standing, and then by their first records.
    Occurrences all{};                   ///< Its `activity` is the whole log's.
    bool has_fractions = false;          ///< Some time is not a whole second.
    bool has_baseline = false;
    std::uint64_t faults_gone = 0;  ///< In the baseline only.
};

/// As text that fits the terminal, or as JSON.
void print(const Findings& findings, const Settings& settings, Output& output);

}  // namespace cli
