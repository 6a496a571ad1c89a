#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/stream/assembled_record.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "folder.hpp"
#include "group_row.hpp"
#include "logged_summary.hpp"
#include "row_table.hpp"
#include "sample_match.hpp"
#include "settings.hpp"

namespace cli {

/// Finds the rows of a table that a summary in the input belongs with.
///
/// It adds to the row of the record whose fingerprint it names. An adapter's fingerprints leave out the logger's
/// header, and another release's may differ, so failing that it adds to a recent row that its sample describes. Failing
/// that too, it gets a row of its own.
///
/// The few records that passed may be too few to show that `user=` varies, so a sample can describe several rows. They
/// become one, except for any that has a summary of its own, which shows that its writer took it for another fault.
class SummaryRows {
public:
    struct Match {
        std::uint64_t key = 0;   ///< The row may not be in the table.
        std::string headline{};  ///< The summary's, after the header that the row's records have.
    };

    SummaryRows(const Settings& settings, Folder& folder) : folder_(folder), probe_(settings) {}

    /// A record has gone to the row with this key.
    void note(const stormfold::Decision& decision, std::string_view source, std::uint64_t key) {
        if (decision.verdict == stormfold::Verdict::repeat) return;
        make_room();
        targets_[row_key(decision.fingerprint, {}, source)].key = key;
    }

    /// `record` holds the summary. `headline_of(row)` is empty for a row of another source.
    template <class Row>
    Match find(const LoggedSummary& summary, const stormfold::AssembledRecord& record, std::string_view source,
               RowTable<Row>& table, const auto& headline_of) {
        make_room();
        const std::uint64_t own = row_key(summary.fingerprint, summary.level, source);
        Target& target = targets_[row_key(summary.fingerprint, {}, source)];
        if (summary.level && table.contains(own)) target.key = own;
        // Once its writer knew this template, a record that fits it and still passed was another fault.
        if (std::exchange(target.sample, summary.headline) != summary.headline)
            claim(target, described_rows(summary, record, table, headline_of));
        if (!target.key) target.key = row_of_sample(summary, record, source, table);
        if (!target.key) own_rows_.insert(target.key.emplace(own));
        const std::uint64_t key = target.key.value_or(own);
        summarised_.insert(key);
        return {key, target.header + summary.headline};
    }

    /// Joins the rows that one sample describes. Call it when all summaries are known.
    template <class Row>
    void join(RowTable<Row>& table) const {
        for (const auto& [from, to] : joins_) {
            Row* const row = table.find(from);
            Row* const target = table.find(to);
            if (row != nullptr && target != nullptr && !summarised_.contains(from)) target->absorb(*row);
        }
    }

private:
    /// Where the summaries with one fingerprint and source go.
    struct Target {
        std::optional<std::uint64_t> key{};
        std::string sample{};  ///< The headline of the latest.
        std::string header{};
    };

    /// A row that a sample describes.
    struct Candidate {
        std::uint64_t key = 0;
        std::uint64_t weight = 0;
        std::string header{};
        std::string remainder{};  ///< All that its masked record has besides the sample's words, such as frames.
    };

    static constexpr std::size_t recent_rows = 4096;
    static constexpr std::size_t most_keys = 65'536;

    void make_room() {
        if (targets_.size() < most_keys) return;
        targets_.clear();
        own_rows_.clear();
        std::erase_if(joins_, [&](const auto& join) { return summarised_.contains(join.first); });
        if (joins_.size() >= most_keys) joins_.clear();
        summarised_.clear();
    }

    /// Whether `words` are a logger's header, like that of the record with the summary, and not the start of a longer
    /// message. A summary may lack a part in brackets, such as a request's context.
    [[nodiscard]] bool is_header(std::string_view words, std::string_view record) const {
        constexpr std::string_view marker = "DUPLICATE_SUPPRESSED";
        if (words.empty() || words.ends_with("] ")) return true;
        const std::string header = folder_.headline(record.substr(0, record.find(marker) + marker.size()));
        return std::ranges::count(words, ' ') <= std::ranges::count(header, ' ');
    }

    template <class Row>
    std::vector<Candidate> described_rows(const LoggedSummary& summary, const stormfold::AssembledRecord& record,
                                          const RowTable<Row>& table, const auto& headline_of) {
        const std::optional<stormfold::Level> level = summary.level ? summary.level : record.level;
        std::vector<Candidate> rows;
        table.for_recent(recent_rows, [&](std::uint64_t key, const Row& row) {
            const std::optional<std::string_view> header = before_sample(headline_of(row), summary.headline);
            if (!header || own_rows_.contains(key) || (level && row.first.level && level != row.first.level)) return;
            if (summarised_.contains(key) && !headline_of(row).ends_with(summary.headline)) return;
            if (!is_header(*header, record.text)) return;
            if (!probe_.takes_in(summary.headline, headline_of(row).substr(header->size()))) return;
            const std::string headline = folder_.headline(row.first.text);
            std::string remainder = folder_.masked(without_names(row.first, headline, summary));
            const std::string words = headline.substr(std::min(header->size(), headline.size()));
            if (const std::size_t at = remainder.find(words); at != std::string::npos)
                remainder.erase(at, words.size());
            rows.push_back({key, row.weight(), std::string(*header), std::move(remainder)});
        });
        return rows;
    }

    /// A record with `wildcard` for the names outside its headline, such as a JSON member's, of which the summary has
    /// had many.
    std::string without_names(const KeptRecord& record, std::string_view headline, const LoggedSummary& summary) {
        std::string text = record.text;
        const stormfold::Inspection own =
            folder_.inspect(record.text, record.level, record.source).value_or(stormfold::Inspection());
        for (const stormfold::Field& field : own.fields) {
            const auto has_many = [&](const auto& place) { return place.estimated && is_place_of(place, field.name); };
            const std::size_t at = find_value(text, field.value);
            if (field.is_words && at != std::string::npos && !has_value(headline, field.value) &&
                std::ranges::any_of(summary.values, has_many))
                text.replace(at, field.value.size(), wildcard);
        }
        return probe_.takes_in(text, record.text) ? text : record.text;
    }

    /// The sample of a few records may name their one user, whom no row has. It is then grouped as a record would be.
    template <class Row>
    std::optional<std::uint64_t> row_of_sample(const LoggedSummary& summary, const stormfold::AssembledRecord& record,
                                               std::string_view source, const RowTable<Row>& table) {
        const std::size_t header = record.text.find("[DUPLICATE_SUPPRESSED]");
        if (header == std::string_view::npos || summary.headline.find(wildcard) != std::string::npos)
            return std::nullopt;
        const std::string text = std::string(record.text.substr(0, header)) + summary.sample;
        const stormfold::Decision decision = folder_.check(text, record.level, source);
        const std::uint64_t key = row_key(decision.group, record.level, source);
        const bool has_row = decision.verdict != stormfold::Verdict::bypassed && table.contains(key);
        return has_row ? std::optional(key) : std::nullopt;
    }

    /// Rows that differ outside the sample's words are different faults. Only a fingerprint can choose among those.
    void claim(Target& target, const std::vector<Candidate>& rows) {
        const bool is_placed = target.key && !own_rows_.contains(*target.key);
        const auto chosen = is_placed ? std::ranges::find(rows, *target.key, &Candidate::key)
                                      : std::ranges::max_element(rows, {}, &Candidate::weight);
        if (chosen == rows.end()) return;
        const auto is_alike = [&](const Candidate& row) { return row.remainder == chosen->remainder; };
        if (!is_placed && !std::ranges::all_of(rows, is_alike)) return;
        if (!is_placed && target.key) {  // Its earlier samples described no row.
            summarised_.erase(*target.key);
            joins_.emplace(*target.key, chosen->key);
        }
        target.key = chosen->key;
        target.header = chosen->header;
        for (const Candidate& row : rows) {
            if (row.key != chosen->key && is_alike(row)) joins_.emplace(row.key, chosen->key);
        }
    }

    Folder& folder_;
    StormProbe probe_;
    std::unordered_map<std::uint64_t, Target> targets_;  // By fingerprint and source.
    std::unordered_set<std::uint64_t> summarised_;       // The rows that summaries have added to.
    std::unordered_set<std::uint64_t> own_rows_;         // Two faults may have one sample, so these take no other.
    std::map<std::uint64_t, std::uint64_t> joins_;       // From a row to the one that is to take it in.
};

}  // namespace cli
