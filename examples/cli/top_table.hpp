#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "folder.hpp"
#include "json_lines.hpp"
#include "output.hpp"
#include "report.hpp"
#include "settings.hpp"

namespace cli {

/// `--top`: the groups of the whole input, largest first. Every record is in exactly one row.
class TopTable final : public Report {
public:
    TopTable(const Settings& settings, const Folder& folder, Output& output)
        : settings_(settings), folder_(folder), output_(output) {}

    void begin_file(const std::string& path) override { path_ = &path; }

    void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) override {
        if (record.continued) return;
        ++records_;
        ++row_of(record, decision).count;
    }

    void finish() override {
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
    };

    Row& row_of(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) {
        if (decision.verdict != stormfold::Verdict::bypassed) {
            const stormfold::Level level = record.level.value_or(stormfold::Record().level);
            const auto found = index_.find(std::tuple(decision.group, level, record.source));
            if (found != index_.end()) return rows_[found->second];
            if (rows_.size() < settings_.options.capacity) {
                index_.emplace(std::tuple(decision.group, level, std::string(record.source)), rows_.size());
                return rows_.emplace_back(Row{.group = decision.group,
                                              .path = path_,
                                              .line = record.line,
                                              .level = record.level,
                                              .source = std::string(record.source),
                                              .headline = folder_.headline(record.text)});
            }
        }
        if (ungrouped_.count == 0) ungrouped_ = {.path = path_, .line = record.line, .headline = "(not grouped)"};
        return ungrouped_;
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
            std::string text = column(std::to_string(row.count), count_width) + percent.data() +
                               column(place(row), place_width) + (row.source.empty() ? "" : row.source + " | ") +
                               row.headline;
            std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
            output_.write_line(text);
        }
    }

    const Settings& settings_;
    const Folder& folder_;
    Output& output_;
    const std::string* path_ = nullptr;
    std::uint64_t records_ = 0;
    std::vector<Row> rows_;
    Row ungrouped_;
    /// By group, level and source: equal text makes another group when either of the last two differs.
    std::map<std::tuple<std::uint64_t, stormfold::Level, std::string>, std::size_t, std::less<>> index_;
};

}  // namespace cli
