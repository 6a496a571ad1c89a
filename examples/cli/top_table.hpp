#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "folder.hpp"
#include "group_row.hpp"
#include "json_lines.hpp"
#include "output.hpp"
#include "report.hpp"
#include "row_table.hpp"
#include "settings.hpp"
#include "summary_rows.hpp"
#include "terminal.hpp"

namespace cli {

/// `--top`: the groups of the whole input, largest first. Every record is in exactly one row.
class TopTable final : public Report {
public:
    TopTable(const Settings& settings, Folder& folder, Output& output)
        : settings_(settings), folder_(folder), output_(output), table_(settings.options.capacity) {}

    void begin_file(const std::string& path) override { path_ = &path; }

    void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) override {
        records_ += record.repeats;
        if (decision.verdict == stormfold::Verdict::bypassed) {
            leave_ungrouped({.count = record.repeats, .path = path_, .line = record.line});
            return;
        }
        const std::uint64_t key = row_key(decision.group, record.level, record.source);
        summary_rows_.note(decision, record.source, key);
        Row* const row = table_.find(key);
        if (row != nullptr && row->count != 0) {
            row->count += record.repeats;
            return;
        }
        Row opened{.count = record.repeats,
                   .group = decision.group,
                   .path = path_,
                   .line = record.line,
                   .level = record.level,
                   .source = std::string(record.source),
                   .headline = folder_.headline(record.text),
                   .first = first_records_.keep(record.text, record.level, record.source)};
        if (row != nullptr) {
            first_records_.forget(row->first);
            *row = std::move(opened);
        } else {
            table_.add(key, std::move(opened), [this](const Row& forgotten) { forget(forgotten); });
        }
    }

    void withdraw(const stormfold::AssembledRecord& start, const stormfold::Decision& decision) override {
        const bool was_grouped = decision.verdict != stormfold::Verdict::bypassed;
        Row* const row = was_grouped ? table_.find(row_key(decision.group, start.level, start.source)) : nullptr;
        std::uint64_t& count = (row != nullptr && row->count >= start.repeats ? *row : ungrouped_).count;
        const std::uint64_t taken = std::min(count, start.repeats);
        count -= taken;
        records_ -= taken;
    }

    void add_summaries(const stormfold::AssembledRecord& record, const LoggedSummaries& summaries) override {
        if (summaries.has_other_lines) Report::add_summaries(record, summaries);
        for (const LoggedSummary& summary : summaries.all) {
            Span when = summary.when;
            const std::uint64_t count = summary.narrow(when, summary.count);
            if (count == 0) continue;
            records_ += count;
            const auto [key, headline] =
                summary_rows_.find(summary, record, summary.source, table_, [&](const Row& row) {
                    return row.source == summary.source ? std::string_view(row.headline) : std::string_view();
                });
            const Row own{.count = count,
                          .group = summary.fingerprint,
                          .path = path_,
                          .line = record.line,
                          .level = summary.level ? summary.level : record.level,
                          .source = summary.source,
                          .headline = summary.headline};
            if (Row* row = table_.find(key)) {
                row->count += count;
                row->generalize(headline);
            } else if (own.level && own.level < settings_.options.min_level) {
                leave_ungrouped(own);
            } else {
                table_.add(key, own, [this](const Row& forgotten) { forget(forgotten); });
            }
        }
    }

    /// A full table reports the groups that it forgets.
    void tick(bool /*silent*/) override { take_headlines(); }

    void finish() override {
        folder_.flush();
        take_headlines();
        summary_rows_.join(table_);
        merge_rows(table_, folder_, [](const Row& row) { return std::string_view(row.headline); });
        rows_ = table_.take();
        std::erase_if(rows_, [](const Row& row) { return row.count == 0; });
        std::sort(rows_.begin(), rows_.end(), [](const Row& a, const Row& b) {
            return std::tie(b.count, a.path, a.line) < std::tie(a.count, b.path, b.line);
        });
        if (ungrouped_.count > 0) rows_.push_back(ungrouped_);
        if (settings_.format == Format::json) {
            for (const Row& row : rows_) output_.write_line(as_json(row));
        } else {
            write_text();
        }
    }

private:
    struct Row {
        std::uint64_t count = 0;
        std::uint64_t group = 0;
        const std::string* path = nullptr;  ///< Into `Settings::files`, and so in their order.
        std::uint64_t line = 0;
        std::optional<stormfold::Level> level{};
        std::string source{};
        std::string headline{};
        KeptRecord first{};

        [[nodiscard]] std::uint64_t weight() const { return count; }
        void generalize(std::string_view later) { cli::generalize(headline, later); }

        void absorb(Row& other) {
            count += std::exchange(other.count, 0);
            if (std::tie(other.path, other.line) < std::tie(path, line))
                std::tie(path, line) = std::tie(other.path, other.line);
        }
    };

    void take_headlines() {
        for (const stormfold::Summary& summary : folder_.take_summaries()) {
            if (Row* const row = table_.find(row_key(summary))) row->generalize(with_wildcards(summary.sample));
        }
    }

    void forget(const Row& row) {
        first_records_.forget(row.first);
        leave_ungrouped(row);
    }

    void leave_ungrouped(const Row& row) {
        if (ungrouped_.count == 0) ungrouped_ = {.path = row.path, .line = row.line, .headline = "(not grouped)"};
        ungrouped_.count += row.count;
    }

    [[nodiscard]] double share(const Row& row) const {
        return static_cast<double>(row.count) / static_cast<double>(records_);
    }

    [[nodiscard]] std::string place(const Row& row) const {
        return (settings_.files.size() > 1 ? *row.path + ':' : "") + std::to_string(row.line);
    }

    [[nodiscard]] std::string as_json(const Row& row) const {
        std::vector<Field> fields{{"count", row.count}, {"share", share(row)}};
        if (settings_.files.size() > 1) fields.push_back({"file", *row.path});
        fields.push_back({"line", row.line});
        fields.push_back({"group", stormfold::to_hex(row.group)});
        if (row.level) fields.push_back({"level", std::string(to_string(*row.level))});
        if (!row.source.empty()) fields.push_back({"source", row.source});
        fields.push_back({"headline", row.headline});
        return to_json_line(fields);
    }

    void write_text() {
        const std::size_t count_width = std::max<std::size_t>(5, std::to_string(records_).size());
        std::size_t place_width = 4;
        for (const Row& row : rows_) place_width = std::max(place_width, place(row).size());
        const auto column = [](const std::string& text, std::size_t width) {
            return std::string(width - text.size(), ' ') + text + "  ";
        };
        output_.write_line(column("COUNT", count_width) + " SHARE  " + column("LINE", place_width) + "HEADLINE");
        for (const Row& row : rows_) {
            std::array<char, 16> percent{};
            std::snprintf(percent.data(), percent.size(), "%5.1f%%  ", 100 * share(row));
            const std::string text = column(std::to_string(row.count), count_width) + percent.data() +
                                     column(place(row), place_width) + (row.source.empty() ? "" : row.source + " | ") +
                                     row.headline;
            output_.write_line(printable(text));
        }
    }

    const Settings& settings_;
    Folder& folder_;
    Output& output_;
    const std::string* path_ = nullptr;
    std::uint64_t records_ = 0;
    RowTable<Row> table_;
    FirstRecords first_records_;
    SummaryRows summary_rows_{settings_, folder_};
    std::deque<Row> rows_;  // Taken from the table at the end.
    Row ungrouped_;
};

}  // namespace cli
