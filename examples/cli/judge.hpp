#pragma once

#include <stormfold/stream/assembler.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "folder.hpp"
#include "log_file.hpp"
#include "messages.hpp"
#include "origin.hpp"
#include "settings.hpp"

namespace cli {

/// Puts assembled records to the folder, and warns once of each kind that it cannot fold.
class Judge {
public:
    Judge(const Settings& settings, Folder& folder) : settings_(settings), folder_(folder) {}

    /// The records that follow come from this file.
    void begin_input(const LogFile& file) { file_ = &file; }

    /// The first `spilled` of its bytes are in the spill already, if there is one.
    stormfold::Decision operator()(const stormfold::AssembledRecord& assembled, bool is_summary = false,
                                   std::size_t spilled = 0) {
        stormfold::Decision decision =
            assembled.continued ? stormfold::Decision() : folder_.check(record_of(assembled, is_summary, spilled));
        if (assembled.repeats > 1 && settings_.mode == Mode::filter && !decision.should_log())
            count_repeats(record_, assembled.repeats - 1);
        return decision;
    }

    [[nodiscard]] std::uint64_t oversized() const { return oversized_; }
    [[nodiscard]] std::uint64_t binary() const { return binary_; }

private:
    /// A line that stands for more records than this passes the filter, since it cannot flood and counting takes time.
    static constexpr std::uint64_t most_repeats = 1000;

    /// It fills in one `Record` again and again, since clearing a new one takes as long as comparing a line.
    const stormfold::Record& record_of(const stormfold::AssembledRecord& assembled, bool is_summary,
                                       std::size_t spilled) {
        if (assembled.oddity == stormfold::Oddity::oversized || assembled.oddity == stormfold::Oddity::binary)
            count_oddity(assembled);
        if (!assembled.bytes.ends_with(settings_.terminator)) notice_bare_returns(assembled);
        record_.text = assembled.text;
        record_.bypass = is_summary || must_pass(assembled);
        record_.original = assembled.bytes.substr(spilled);
        record_.level = assembled.level.value_or(stormfold::Record().level);
        record_.time.reset();
        if (assembled.time.is_known() && !settings_.makes_table())
            record_.time = stormfold::Time(assembled.time.value.time_since_epoch());
        // The timeline shows one fault on many hosts as one row.
        const std::string_view source =
            settings_.mode == Mode::timeline ? Origin(assembled.source).service : assembled.source;
        if (!source.empty() && source != tag_.substr(std::min(tag_.size(), source_tag.size())))
            tag_ = source_tag_.assign(source_tag).append(source);
        record_.tags = std::span(&tag_, source.empty() ? 0 : 1);
        return record_;
    }

    /// Has the next summary count the other records that a suppressed line stands for. A check that would pass adds
    /// nothing to that count, so it is made again.
    void count_repeats(stormfold::Record& record, std::uint64_t more) {
        record.original = "";  // The spill has the line.
        for (std::uint64_t tries = 2 * more; more != 0 && tries != 0; --tries) {
            if (!folder_.check(record).should_log()) --more;
        }
    }

    [[nodiscard]] bool must_pass(const stormfold::AssembledRecord& record) const {
        const auto is_in_record = [&](const std::string& text) {
            return record.text.find(text) != std::string_view::npos;
        };
        const bool blank =
            std::ranges::all_of(record.text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
        // No summary could follow a partial line to say that it was suppressed.
        if (settings_.mode == Mode::filter && (record.partial || record.repeats > most_repeats)) return true;
        return record.oddity != stormfold::Oddity::none || blank ||
               std::any_of(settings_.keep.begin(), settings_.keep.end(), is_in_record);
    }

    void count_oddity(const stormfold::AssembledRecord& record) {
        const bool oversized = record.oddity == stormfold::Oddity::oversized;
        if (++(oversized ? oversized_ : binary_) > 1) return;
        if (oversized) {
            warn(record, "records over " + std::to_string(settings_.max_record_bytes) +
                             " bytes pass unfolded; --max-record-size sets the limit");
        } else {
            warn(record,
                 "lines with a NUL byte pass unfolded. If the input is compressed or UTF-16, pipe it through zcat "
                 "or 'iconv -f UTF-16 -t UTF-8'; if its records end with NUL, use -z" +
                     (file_->cause().empty() ? "" : ". Here " + file_->cause()));
        }
    }

    /// Lines that end with CR alone reach the assembler as one unfinished line.
    void notice_bare_returns(const stormfold::AssembledRecord& record) {
        const std::string_view bytes = record.bytes;
        if (record.oddity == stormfold::Oddity::binary || bytes.find('\n') != std::string_view::npos) return;
        if (std::count(bytes.begin(), bytes.end(), '\r') < 2 || std::exchange(warned_of_returns_, true)) return;
        warn(record, R"(lines that end with CR alone are read as one; pipe the input through tr '\r' '\n')");
    }

    void warn(const stormfold::AssembledRecord& record, const std::string& message) const {
        complain(file_->input().name() + ':' + std::to_string(record.line) + ": " + message);
    }

    const Settings& settings_;
    Folder& folder_;
    const LogFile* file_ = nullptr;
    stormfold::Record record_;
    std::string source_tag_;
    std::string_view tag_;  // Of `source_tag_`.
    bool warned_of_returns_ = false;
    std::uint64_t oversized_ = 0;
    std::uint64_t binary_ = 0;
};

}  // namespace cli
