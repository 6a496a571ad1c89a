#pragma once

#include <stormfold/summary_json.hpp>

#include <string>
#include <vector>

#include "folder.hpp"
#include "output.hpp"
#include "report.hpp"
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
        if (!decision.should_log()) {
            // A low limit makes summaries too fast to hold them until the next tick.
            if (settings_.options.batch_limit != 0) write_summaries();
            return;
        }
        const bool ends_line = record.bytes.back() == settings_.terminator;
        const bool in_pieces = record.oddity == stormfold::Oddity::oversized;
        if (!record.continued) {
            // No summary can follow for a while, or ever without adding a byte to the record, so they go first.
            if (!ends_line || in_pieces) folder_.flush();
            write_summaries();
        }
        end_unended_file();
        output_.write(record.bytes);
        place_ = in_pieces ? Place::between_pieces : Place::between_records;
        if (!ends_line) place_ = Place::inside_line;
    }

    void tick(bool silent) override {
        if (silent && place_ == Place::between_pieces) place_ = Place::between_records;
        folder_.poll();
        write_summaries();
    }

    void finish() override {
        place_ = place_ == Place::inside_line || place_ == Place::after_unended_file ? Place::after_unended_file
                                                                                     : Place::between_records;
        folder_.flush();
        write_summaries();
    }

private:
    /// Where the output stands.
    enum class Place { between_records, between_pieces, inside_line, after_unended_file };

    void write_summaries() {
        if (place_ == Place::between_pieces || place_ == Place::inside_line) return;
        for (const stormfold::Summary& summary : folder_.take_summaries()) {
            end_unended_file();
            output_.write_line(settings_.format == Format::json ? to_json(summary) : to_string(summary),
                               settings_.terminator);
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
};

}  // namespace cli
