#pragma once

#include <stormfold/stream/time.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "folder.hpp"
#include "json_lines.hpp"
#include "output.hpp"
#include "report.hpp"
#include "settings.hpp"

namespace cli {

/// `--explain`: one JSON object for each record.
class Explanation final : public Report {
public:
    Explanation(const Settings& settings, const Folder& folder, Output& output)
        : names_files_(settings.files.size() > 1), folder_(folder), output_(output) {}

    void begin_file(const std::string& path) override { path_ = &path; }

    void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) override {
        std::vector<Field> row;
        if (names_files_) row.push_back({"file", *path_});
        row.push_back({"line", record.line});
        row.push_back({"fingerprint", stormfold::to_hex(decision.fingerprint)});
        row.push_back({"group", stormfold::to_hex(decision.group)});
        row.push_back({"verdict", std::string(to_string(decision.verdict))});
        if (decision.link != stormfold::Link::none) row.push_back({"link", std::string(to_string(decision.link))});
        if (decision.link == stormfold::Link::similarity) {
            row.push_back({"similarity", std::round(static_cast<double>(decision.similarity) * 1e4) / 1e4});
        }
        if (decision.verdict == stormfold::Verdict::novel) {
            row.push_back({"place", std::string(decision.novelty.place())});
            row.push_back({"value", std::string(decision.novelty.value())});
        }
        if (record.time.is_known()) row.push_back({"time", stormfold::to_rfc3339(record.time.value)});
        if (record.level) row.push_back({"level", std::string(to_string(*record.level))});
        if (record.repeats > 1) row.push_back({"repeats", record.repeats});
        if (!record.source.empty()) row.push_back({"source", std::string(record.source)});
        row.push_back({"masked", record.oddity == stormfold::Oddity::none ? folder_.masked(record.text) : ""});
        put(record, to_json_line(row));
    }

    void withdraw(const stormfold::AssembledRecord& start, const stormfold::Decision& /*decision*/) override {
        const auto found = std::find_if(held_.rbegin(), held_.rend(),
                                        [&](const Row& row) { return row.line == start.line && row.path == path_; });
        withdrawn_ = found == held_.rend() ? nullptr : &*found;
    }

    void finish() override {
        for (const Row& row : held_) output_.write_line(row.json);
    }

private:
    struct Row {
        const std::string* path;
        std::uint64_t line;
        bool may_change;
        std::string json;

        [[nodiscard]] std::size_t size() const { return sizeof *this + json.size(); }
    };

    static constexpr std::size_t most_held_bytes = 32 << 20;

    /// Rows wait behind one whose record may continue, so that the whole can take its place.
    void put(const stormfold::AssembledRecord& record, std::string json) {
        Row row{path_, record.line, record.may_continue && record.oddity == stormfold::Oddity::none, std::move(json)};
        held_bytes_ += row.size();
        if (Row* const start = std::exchange(withdrawn_, nullptr); start != nullptr && start->line == row.line) {
            held_bytes_ -= start->size();
            *start = std::move(row);
        } else {
            held_.push_back(std::move(row));
        }
        while (!held_.empty() && (!held_.front().may_change || held_bytes_ > most_held_bytes)) {
            output_.write_line(held_.front().json);
            held_bytes_ -= held_.front().size();
            held_.pop_front();
        }
    }

    bool names_files_;
    const Folder& folder_;
    Output& output_;
    const std::string* path_ = nullptr;
    std::deque<Row> held_;
    std::size_t held_bytes_ = 0;
    Row* withdrawn_ = nullptr;
};

}  // namespace cli
