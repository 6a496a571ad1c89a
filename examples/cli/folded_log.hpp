#pragma once

#include <stormfold/summary_json.hpp>

#include <set>
#include <string>
#include <vector>

#include "folder.hpp"
#include "native/specimens.hpp"
#include "output.hpp"
#include "report.hpp"
#include "revealed_counts.hpp"
#include "settings.hpp"

namespace cli {

/// The filter's output: the bytes of the records that pass, with summaries between records and never inside one.
class FoldedLog final : public Report {
public:
    FoldedLog(const Settings& settings, Folder& folder, Output& output)
        : settings_(settings), folder_(folder), output_(output) {}

    void begin_file(const std::string& /*path*/) override {
        if (place_ == Place::inside_line) place_ = Place::after_unended_file;
    }

    void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) override {
        if (!record.continued && place_ == Place::between_pieces) place_ = Place::between_records;
        if (decision.verdict != stormfold::Verdict::bypassed) note_form(record, decision);
        if (!decision.should_log()) {
            end_partial_line(record);
            // A low limit makes summaries too fast to hold them until the next tick.
            if (settings_.options.batch_limit != 0) write_summaries();
            return;
        }
        const bool ends_line = record.bytes.back() == settings_.terminator;
        const bool in_pieces = record.oddity == stormfold::Oddity::oversized;
        if (!record.continued || (record.partial && place_ == Place::between_records)) {
            // No summary can follow for a while, or ever without adding a byte to the record, so they go first.
            if (!ends_line || in_pieces || record.partial) folder_.flush();
            write_summaries();
        }
        if (record.partial) partial_streams_.emplace(record.source);
        end_unended_file();
        output_.write(record.bytes);
        place_ = in_pieces ? Place::between_pieces : Place::between_records;
        if (!ends_line) place_ = Place::inside_line;
        end_partial_line(record);
    }

    void reveal(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) override {
        revealed_.add(record, decision);
        Report::reveal(record, decision);
    }

    void tick(bool silent) override {
        if (silent && place_ == Place::between_pieces) place_ = Place::between_records;
        folder_.poll();
        write_summaries();
    }

    void finish() override {
        place_ = place_ == Place::inside_line || place_ == Place::after_unended_file ? Place::after_unended_file
                                                                                     : Place::between_records;
        partial_streams_.clear();
        folder_.flush();
        write_summaries();
    }

private:
    /// Where the output stands.
    enum class Place { between_records, between_pieces, inside_line, after_unended_file };

    void end_partial_line(const stormfold::AssembledRecord& record) {
        if (!record.partial && !partial_streams_.empty()) partial_streams_.erase(std::string(record.source));
    }

    void note_form(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) {
        if (settings_.format != Format::native) return;
        // Those that are waiting do not count this record, and so must not take its time.
        if (settings_.options.batch_limit == 0 || decision.verdict == stormfold::Verdict::first) write_summaries();
        specimens_.note(record, decision);
    }

    [[nodiscard]] std::string written(const stormfold::Summary& summary) const {
        if (settings_.format == Format::native) return in_form_of(specimens_.of(summary), summary, secrets_);
        return settings_.format == Format::json ? to_json(summary) : to_string(summary);
    }

    void write_summaries() {
        if (!folder_.has_summaries()) return;
        if (place_ == Place::between_pieces || place_ == Place::inside_line || !partial_streams_.empty()) return;
        for (stormfold::Summary& summary : folder_.take_summaries()) {
            if (!revealed_.correct(summary)) continue;
            end_unended_file();
            output_.write_line(written(summary), settings_.terminator);
        }
    }

    /// A file's missing final line end is supplied only when something follows it.
    void end_unended_file() {
        if (place_ != Place::after_unended_file) return;
        output_.write_line("", settings_.terminator);
        place_ = Place::between_records;
    }

    const Settings& settings_;
    Folder& folder_;
    Output& output_;
    Place place_ = Place::between_records;
    std::set<std::string> partial_streams_;  // Of a container, in which the output stands between the parts of a line.
    RevealedCounts revealed_;
    Specimens specimens_{settings_.options.report_values};
    stormfold::Redactor secrets_ = settings_.secrets();
};

}  // namespace cli
