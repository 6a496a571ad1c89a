#pragma once

#include <stormfold/stream/assembler.hpp>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "batches.hpp"
#include "explanation.hpp"
#include "folded_log.hpp"
#include "folder.hpp"
#include "input.hpp"
#include "judge.hpp"
#include "messages.hpp"
#include "nul_splitter.hpp"
#include "output.hpp"
#include "paused_records.hpp"
#include "progress.hpp"
#include "settings.hpp"
#include "signals.hpp"
#include "top_table.hpp"
#include "totals.hpp"

namespace cli {

/// One run of the tool: input → splitter → judge → report → output.
class Pipeline {
public:
    explicit Pipeline(const Settings& settings)
        : settings_(settings), folder_(make_folder(settings)), judge_(settings, *folder_), report_(make_report()) {}

    /// An unreadable file is reported and skipped. A failure of the output throws.
    ExitStatus run() {
        for (const std::string& path : settings_.files) {
            if (StopSignal::received()) break;
            report_->begin_file(path);
            if (settings_.terminator == '\0') {
                read_file(path, NulSplitter(settings_.max_record_bytes));
            } else {
                read_file(path, stormfold::Assembler({.max_record_bytes = settings_.max_record_bytes,
                                                      .starts_record = settings_.starts_record}));
            }
        }
        warn_if_full();
        report_->finish();
        output_.flush();
        if (settings_.stats) {
            std::fprintf(stderr, "%s\n", format_totals(folder_->stats(), judge_, settings_.format).c_str());
        }
        return status_;
    }

private:
    using Clock = std::chrono::steady_clock;

    /// A record that has not grown from one beat to the next is complete, so it comes out within two.
    static constexpr std::chrono::milliseconds beat{70};

    struct Sink {
        Pipeline& pipeline;
        bool may_continue;

        void operator()(const stormfold::AssembledRecord& record) const { pipeline.take(record, may_continue); }
    };

    Sink sink(bool may_continue = false) { return {*this, may_continue}; }

    void take(const stormfold::AssembledRecord& piece, bool may_continue) {
        paused_.complete(piece, [&](const stormfold::AssembledRecord& record) {
            const stormfold::Decision decision = judge_(record);
            if (may_continue && !decision.should_log()) paused_.remember(record);
            report_->add(record, decision);
        });
    }

    std::unique_ptr<Report> make_report() {
        if (settings_.mode == Mode::explain) return std::make_unique<Explanation>(settings_, *folder_, output_);
        if (settings_.mode == Mode::top) return std::make_unique<TopTable>(settings_, *folder_, output_);
        return std::make_unique<FoldedLog>(settings_, *folder_, output_);
    }

    void read_file(const std::string& path, auto splitter) {
        judge_.begin_input(Input::name_of(path));
        try {
            Input input(path);
            Progress progress(settings_.mode == Mode::top, input.size());
            if (input.size()) {
                read_saved(input, splitter, progress);
            } else {
                read_live(input, splitter, progress);
            }
        } catch (const InputError& error) {
            if (!StopSignal::received()) complain(error.what());
            status_ = ExitStatus::failure;
        }
        splitter.finish(sink());
        output_.flush();
    }

    /// On one thread, which costs the least CPU.
    void read_live(Input& input, auto& splitter, Progress& progress) {
        std::vector<char> buffer(Input::read_size);
        std::uint64_t read_by_last_beat = 0;
        while (const auto bytes = input.read(buffer, next_beat_)) {
            splitter.feed(*bytes, sink());
            if (is_beat_due()) {
                // In the other modes a pause must not cut a record, or the answer would not be repeatable.
                if (settings_.mode == Mode::filter) splitter.flush_stale(sink(true));
                report_->tick(std::exchange(read_by_last_beat, input.bytes_read()) == input.bytes_read());
                progress.update(input.bytes_read());
            }
            output_.flush();
        }
    }

    /// On two threads, which takes the least time. Records are still judged one by one, in their order.
    void read_saved(Input& input, auto& splitter, Progress& progress) {
        const auto fill = [&](Batch& batch) {
            const auto bytes = input.read(batch.reset());
            if (bytes) splitter.feed(*bytes, [&](const stormfold::AssembledRecord& record) { batch.add(record); });
            batch.end_offset = input.bytes_read();
            return bytes.has_value();
        };
        const auto prepare = [&](Batch& batch) {
            for (auto& [record, fingerprint] : batch.entries) fingerprint = folder_->fingerprint(record.text);
        };
        const auto consume = [&](Batch& batch) {
            for (const auto& [record, fingerprint] : batch.entries) report_->add(record, judge_(record, fingerprint));
            if (is_beat_due()) report_->tick(false);
            progress.update(batch.end_offset);
            output_.flush();
        };
        BatchRelay({fill, prepare, consume}).run();
    }

    /// On a beat, also throws `ReaderGone` if there is no point in going on.
    bool is_beat_due() {
        const Clock::time_point now = Clock::now();
        if (now < next_beat_) return false;
        next_beat_ = now + beat;
        Output::check_reader();
        return true;
    }

    void warn_if_full() const {
        if (settings_.mode == Mode::filter || folder_->stats().evictions == 0) return;
        complain("the input has too many distinct records for a table of " +
                 std::to_string(settings_.options.capacity) +
                 ", so some groups were forgotten and may show twice; raise --capacity");
    }

    const Settings& settings_;
    Output output_;
    std::unique_ptr<Folder> folder_;
    Judge judge_;
    std::unique_ptr<Report> report_;
    PausedRecords paused_;
    Clock::time_point next_beat_{};
    ExitStatus status_ = ExitStatus::success;
};

}  // namespace cli
