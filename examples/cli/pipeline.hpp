#pragma once

#include <stormfold/stream/assembler.hpp>

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "batches.hpp"
#include "explanation.hpp"
#include "folded_log.hpp"
#include "folder.hpp"
#include "input.hpp"
#include "judge.hpp"
#include "log_file.hpp"
#include "logged_summary.hpp"
#include "merged_files.hpp"
#include "messages.hpp"
#include "output.hpp"
#include "passages.hpp"
#include "progress.hpp"
#include "record_starts.hpp"
#include "settings.hpp"
#include "signals.hpp"
#include "spill.hpp"
#include "splitter.hpp"
#include "timeline/timeline.hpp"
#include "top_table.hpp"
#include "totals.hpp"

namespace cli {

/// One run of the tool: input → splitter → judge → report → output.
class Pipeline {
public:
    Pipeline(const Settings& settings, Destination& destination)
        : settings_(settings),
          output_(destination),
          folder_(make_folder(settings)),
          judge_(settings, *folder_),
          report_(make_report()) {}

    /// An unreadable file is reported and skipped. A failure of the output throws.
    ExitStatus run() {
        if (!settings_.baseline.empty()) {
            for (const std::string& path : settings_.baseline) read_file(path);
            // Against a part of the baseline, old faults would be marked new.
            if (status_ != ExitStatus::success) return status_;
            report_->end_baseline();
        }
        period_ = settings_.period;
        has_records_ = false;
        if (settings_.event_time && settings_.files.size() > 1) {
            read_merged();
        } else {
            for (const std::string& path : settings_.files) read_file(path);
        }
        if (!has_records_ && status_ != ExitStatus::success && settings_.makes_table()) return status_;

        return finish();
    }

    /// Folds one stream of a command in place of the files, and closes it.
    ExitStatus run(const std::string& name, int descriptor) {
        read_file(name, descriptor);
        return finish();
    }

    /// Empty unless `run` came to the end.
    [[nodiscard]] const Totals& totals() const { return totals_; }

private:
    using Clock = std::chrono::steady_clock;

    /// A record that has not grown from one beat to the next is complete, so it comes out within two.
    static constexpr std::chrono::milliseconds beat{70};

    struct Sink {
        Pipeline& pipeline;

        void operator()(const stormfold::AssembledRecord& record) const { pipeline.take(record); }
    };

    Sink sink() { return {*this}; }

    ExitStatus finish() {
        stormfold::Stats stats = folder_->stats();
        warn_if_full(stats);
        if (stats.unspilled != 0)
            complain(settings_.spill + ": " + std::to_string(stats.unspilled) +
                     " of the suppressed records were too large for it; raise --spill-size");
        report_->finish();
        output_.flush();
        if (settings_.mode == Mode::filter) stats = folder_->stats();  // With the last summaries.
        stats.records -= withdrawn_.passed + withdrawn_.suppressed;
        stats.passed += revealed_ - withdrawn_.passed;
        stats.suppressed -= revealed_ + withdrawn_.suppressed;
        totals_ = Totals(stats, judge_);
        return status_;
    }

    void begin_input(const std::string& path, const LogFile& file) {
        path_ = &path;
        report_->begin_file(path);
        judge_.begin_input(file);
    }

    void take(const stormfold::AssembledRecord& piece, bool may_be_summary = true) {
        has_records_ = true;
        if (piece.continued) {
            take_rest(piece);
        } else {
            pass_on(piece, may_be_summary);
        }
    }

    /// When the rest of a record comes, the whole is judged afresh, so that a new fault is shown from its first line.
    void take_rest(stormfold::AssembledRecord rest) {
        const RecordStarts::Key key{path_, rest.record_line};
        const bool is_blank = rest.text.empty() && rest.oddity == stormfold::Oddity::none;
        const bool is_filter = settings_.mode == Mode::filter;
        std::optional<RecordStart> start = starts_.take(key);
        if (start && is_blank) {
            // A late blank line folds with the record above, and is no reason to count that again.
            spill_late_blank(settings_, rest, start->record(), start->decision().group);
            start->append(rest);
            starts_.keep(key, *std::move(start));
        } else if (start) {
            if (!is_filter) withdraw(*start);
            const std::size_t spilled = start->record().bytes.size();
            start->append(rest);
            pass_on(start->record(), true, spilled);
        } else if (is_filter) {
            pass_on(rest, false);
        } else if (!is_blank && rest.oddity == stormfold::Oddity::none) {
            // Its start has been forgotten, and it may hold a root cause. An odd record was counted by its first piece.
            rest.continued = false;
            pass_on(rest, true);
        }
    }

    void withdraw(const RecordStart& start) {
        if (!is_in_period(start.record())) return;
        report_->withdraw(start.record(), start.decision());
        ++(start.decision().should_log() ? withdrawn_.passed : withdrawn_.suppressed);
    }

    /// Judges a record and gives it to the report.
    void pass_on(const stormfold::AssembledRecord& record, bool may_be_summary, std::size_t spilled = 0) {
        const bool is_wanted = is_in_period(record);
        if (may_be_summary && !record.continued && may_hold_summary(record.text)) {
            if (LoggedSummaries summaries = read_summaries(record.text, record.source); !summaries.all.empty()) {
                add_earlier_records();
                judge_(record, true);
                summaries.has_other_lines = summaries.has_other_lines && is_wanted;
                for (LoggedSummary& summary : summaries.all) {
                    // Masking also hides a secret that an earlier release, or a run with fewer keys, has left in.
                    summary.set_headline(folder_->masked(summary.sample));
                    summary.set_time(record.time);
                    summary.period = period_;
                }
                report_->add_summaries(record, summaries);
                return;
            }
        }
        if (!is_wanted) {
            keep_start(record, {});
            keep_if_earlier(record);
            return;
        }
        const stormfold::Decision decision = judge_(record, false, spilled);
        report_->add(record, decision);
        // If the filter has written the start, the rest only has to follow it.
        if (record.may_continue && (settings_.mode != Mode::filter || !decision.should_log()))
            keep_start(record, decision);
    }

    void keep_if_earlier(const stormfold::AssembledRecord& record) {
        constexpr std::size_t most_records = 256;
        constexpr std::size_t longest = 65'536;
        if (!period_.since || record.time.value >= period_.since->moment || record.bytes.size() > longest) return;
        if (earlier_.size() == most_records) earlier_.pop_front();
        earlier_.emplace_back(record, stormfold::Decision());
    }

    /// In a folded log, the whole records that a summary stands for may have come before `--since`. They give it its
    /// rows, and count for nothing.
    void add_earlier_records() {
        for (const RecordStart& earlier : std::exchange(earlier_, {})) {
            stormfold::AssembledRecord record = earlier.record();
            const stormfold::Decision decision = judge_(record);
            ++(decision.should_log() ? withdrawn_.passed : withdrawn_.suppressed);
            record.repeats = 0;
            report_->add(record, decision);
        }
    }

    void keep_start(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) {
        if (record.may_continue && !record.continued && record.oddity == stormfold::Oddity::none)
            starts_.keep({path_, record.record_line}, {record, decision});
    }

    std::unique_ptr<Report> make_report() {
        if (settings_.mode == Mode::top) return std::make_unique<TopTable>(settings_, *folder_, output_);
        if (settings_.mode == Mode::timeline) return make_timeline(settings_, *folder_, output_);
        if (settings_.mode == Mode::explain)
            return std::make_unique<Passages>(std::make_unique<Explanation>(settings_, *folder_, output_), revealed_);
        return std::make_unique<Passages>(std::make_unique<FoldedLog>(settings_, *folder_, output_), revealed_);
    }

    void fail(const InputError& error) {
        if (signals::stops() == 0) complain(error.what());
        status_ = ExitStatus::failure;
    }

    void read_file(const std::string& path, int descriptor = -1) {
        if (signals::stops() != 0 && path != "-" && descriptor < 0) return;
        std::optional<LogFile> file;
        std::optional<Splitter> splitter;
        try {
            file.emplace(path, settings_, descriptor);
            splitter.emplace(settings_, file->input());
            starts_ = {};
            begin_input(path, *file);
            Progress progress(settings_.makes_table(), file->input().size());
            if (file->input().size()) {
                read_saved(*file, *splitter, progress);
            } else {
                read_live(*file, *splitter, progress);
            }
        } catch (const InputError& error) {
            fail(error);
        }
        if (splitter) splitter->finish(sink());
        output_.flush();
    }

    /// On one thread, which costs the least CPU.
    void read_live(LogFile& file, Splitter& splitter, Progress& progress) {
        std::vector<char> buffer(Input::read_size);
        std::uint64_t read_by_last_beat = 0;
        unsigned silent_beats = 0;
        while (const auto bytes = file.read(buffer, next_beat_)) {
            splitter.feed(*bytes, sink());
            if (is_beat_due()) {
                const std::uint64_t read = file.input().bytes_read();
                silent_beats = std::exchange(read_by_last_beat, read) == read ? silent_beats + 1 : 0;
                // By then the records that were on their way at the signal have been counted too.
                if (silent_beats > 1 && std::exchange(flushes_at_pause_, false)) flush_counts();
                tend_live(splitter, silent_beats);
                progress.update(read);
            }
            output_.flush();
        }
    }

    /// A pause cuts a record only in a filter, since a report's answer must be repeatable. On event time so must the
    /// filter's, so it waits for a silence that only a live log has: its clock has stopped, and no summary would come.
    void tend_live(Splitter& splitter, unsigned silent_beats) {
        constexpr unsigned long_silence = std::chrono::seconds(2) / beat;
        if (settings_.is_plain_filter()) {
            splitter.flush_stale(sink());
            report_->tick(silent_beats > 0);
        } else if (settings_.mode == Mode::filter) {
            if (silent_beats == long_silence) {
                splitter.flush(sink());
                folder_->flush();
            }
            report_->tick(silent_beats >= long_silence);
        }
    }

    /// On two threads, which takes the least time. Records are still judged one by one, in their order.
    void read_saved(LogFile& file, Splitter& splitter, Progress& progress) {
        const auto fill = [&](Batch& batch) {
            const auto bytes = file.read(batch.reset());
            if (bytes) splitter.feed(*bytes, [&](const stormfold::AssembledRecord& record) { batch.add(record); });
            if (bytes && may_hold_summary(*bytes)) batch.may_have_summaries = true;
            batch.end_offset = file.input().bytes_read();
            return bytes.has_value();
        };
        const auto consume = [&](Batch& batch) {
            for (const stormfold::AssembledRecord& record : batch.records) {
                take(record, batch.may_have_summaries);
            }
            after_batch(progress, batch.end_offset);
        };
        ReadAhead({fill, consume}).run();
    }

    void read_merged() {
        MergedFiles merged(settings_, [this](const InputError& error) { fail(error); });
        Progress progress(settings_.makes_table(), merged.size());
        const LogFile* current = nullptr;
        for (std::uint64_t count = 1; const auto next = merged.next(); ++count) {
            if (std::exchange(current, next->file) != next->file) begin_input(*next->path, *next->file);
            take(*next->record);
            if (count % 1024 == 0) after_batch(progress, merged.bytes_read());
        }
    }

    void after_batch(Progress& progress, std::uint64_t bytes_read) {
        if (is_beat_due()) report_->tick(false);
        progress.update(bytes_read);
        output_.flush();
    }

    bool is_in_period(const stormfold::AssembledRecord& record) {
        return !record.time.is_known() || period_.holds(record.time.value);
    }

    /// On a beat, also throws `ReaderGone` if there is no point in going on.
    bool is_beat_due() {
        const Clock::time_point now = Clock::now();
        if (now < next_beat_) return false;
        next_beat_ = now + beat;
        output_.tend();
        // After a rotation, the new file gets a whole record of each fault.
        const unsigned reopenings = signals::reopenings();
        if (std::exchange(reopenings_, reopenings) != reopenings && settings_.mode == Mode::filter) (*folder_).reset();
        if (const unsigned stops = signals::stops(); std::exchange(stops_, stops) != stops) {
            flush_counts();
            flushes_at_pause_ = true;
        }
        return true;
    }

    /// For a stop signal, which SIGKILL may follow.
    void flush_counts() {
        if (settings_.mode == Mode::filter) folder_->flush();
    }

    void warn_if_full(const stormfold::Stats& stats) const {
        if (settings_.mode == Mode::filter || stats.evictions == 0) return;
        complain("the input has too many distinct records for a table of " +
                 std::to_string(settings_.options.capacity) +
                 ", so some groups were forgotten and may show twice; raise --capacity");
    }

    const Settings& settings_;
    Output output_;
    std::unique_ptr<Folder> folder_;
    Judge judge_;
    std::uint64_t revealed_ = 0;  // See `Passages`.
    std::unique_ptr<Report> report_;
    const std::string* path_ = nullptr;  // Of the input that records now come from.
    RecordStarts starts_;
    std::deque<RecordStart> earlier_;  // The latest records from before `--since` that no summary has followed.
    stormfold::Stats withdrawn_;
    Period period_;  // Unbounded while the baseline is read.
    bool has_records_ = false;
    Clock::time_point next_beat_{};
    unsigned stops_ = 0;  // These two count the signals that have been acted on.
    unsigned reopenings_ = 0;
    bool flushes_at_pause_ = false;
    Totals totals_;
    ExitStatus status_ = ExitStatus::success;
};

}  // namespace cli
