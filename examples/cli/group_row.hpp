#pragma once

// What `--top` and `--timeline` both do for the row of a group, as the library learns the group's template.

#include <stormfold/inspection.hpp>
#include <stormfold/record.hpp>
#include <stormfold/summary.hpp>
#include <stormfold/summary_parts.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "folder.hpp"
#include "origin.hpp"
#include "row_table.hpp"

namespace cli {

/// Stands in a row's headline for words that vary.
inline constexpr std::string_view wildcard = "<*>";

inline std::string with_wildcards(std::string sample) {
    for (std::size_t at = 0; (at = sample.find(stormfold::value_placeholder, at)) != std::string::npos;)
        sample.replace(at, stormfold::value_placeholder.size(), wildcard);
    return sample;
}

/// Replaces a headline by a later one of its group that has more wildcards. Otherwise `refused by alpha` would be
/// credited with the records of every other host.
inline void generalize(std::string& headline, std::string_view later) {
    const auto wildcards_in = [](std::string_view text) {
        std::size_t count = 0;
        for (std::size_t at = 0; (at = text.find(wildcard, at)) != std::string_view::npos; ++at) ++count;
        return count;
    };
    if (wildcards_in(later) > wildcards_in(headline)) headline = later;
}

/// The key of the row that one of the folder's own summaries is about.
inline std::uint64_t row_key(const stormfold::Summary& summary) {
    return row_key(summary.fingerprint, summary.level, summary.tags.empty() ? "" : source_in(summary.tags.front()));
}

/// A copy of a record, to put to the folder again.
struct KeptRecord {
    std::string text{};  ///< Empty if there was no room for it.
    std::optional<stormfold::Level> level{};
    std::string source{};
};

/// Keeps the first records of a table's rows, in bounded memory.
class FirstRecords {
public:
    KeptRecord keep(std::string_view text, std::optional<stormfold::Level> level, std::string_view source) {
        if (text.size() > room_) text = {};
        room_ -= text.size();
        return {std::string(text), level, std::string(source)};
    }

    void forget(const KeptRecord& record) { room_ += record.text.size(); }

private:
    std::size_t room_ = 32 << 20;  // In bytes.
};

/// The first few values of a field open groups of their own, which the library merges once it knows the field for data.
/// This merges their rows too, so that a fault of 200 users is one row and not eight.
///
/// A `Row` has `first`, a `KeptRecord`; `generalize(headline)`; and `absorb(other)`, which leaves the other empty.
template <class Row>
void merge_rows(RowTable<Row>& table, const Folder& folder, const auto& headline_of) {
    const auto inspect = [&](const KeptRecord& first) {
        return first.text.empty() ? std::nullopt : folder.inspect(first.text, first.level, first.source);
    };
    const bool has_evicted = folder.stats().evictions != 0;
    for (Row& row : table) {
        const std::optional<stormfold::Inspection> own = inspect(row.first);
        Row* const target = own ? table.find(row_key(own->group, row.first.level, row.first.source)) : nullptr;
        if (target == nullptr || target->weight() == 0) continue;
        const std::string headline = folder.headline(own->text);
        if (target == &row) {
            // A summary has told better which of the words vary in this group.
            if (headline_of(row).find(wildcard) == std::string::npos) row.generalize(with_wildcards(headline));
            continue;
        }
        // The record of an evicted group is given the nearest open one, which may be another fault's.
        const std::optional<stormfold::Inspection> theirs = has_evicted ? inspect(target->first) : own;
        if (theirs && folder.headline(theirs->text) == headline) target->absorb(row);
    }
}

}  // namespace cli
