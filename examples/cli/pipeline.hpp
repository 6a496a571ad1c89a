#pragma once

#include <stormfold/stream/assembler.hpp>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>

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

/// One run of the tool, on one thread: input → splitter → judge → report → output.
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
            const stormfold::Decision decision = judge_(record, input_name_);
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
        input_name_ = Input::name_of(path);
        try {
            Input input(path);
            read_all(input, splitter);
        } catch (const InputError& error) {
            if (!StopSignal::received()) complain(error.what());
            status_ = ExitStatus::failure;
        }
        splitter.finish(sink());
        output_.flush();
    }

    void read_all(Input& input, auto& splitter) {
        Progress progress(settings_.mode == Mode::top);
        // Elsewhere timing must not cut a record, or the answer would not be repeatable.
        const bool live = settings_.mode == Mode::filter && !input.size();
        Clock::time_point next_beat = Clock::now() + beat;
        std::uint64_t read_by_last_beat = 0;
        while (const auto bytes = input.read(next_beat)) {
            splitter.feed(*bytes, sink());
            if (const Clock::time_point now = Clock::now(); now >= next_beat) {
                next_beat = now + beat;
                if (live) splitter.flush_stale(sink(true));
                report_->tick(std::exchange(read_by_last_beat, input.bytes_read()) == input.bytes_read());
                Output::check_reader();
                progress.update(input);
            }
            output_.flush();
        }
    }

    void warn_if_full() const {
        if (settings_.mode == Mode::filter || folder_->stats().evictions == 0) return;
        complain("the input has more distinct records than the table of " + std::to_string(settings_.options.capacity) +
                 " holds, so some groups were forgotten and may show twice; raise --capacity");
    }

    const Settings& settings_;
    Output output_;
    std::unique_ptr<Folder> folder_;
    Judge judge_;
    std::unique_ptr<Report> report_;
    PausedRecords paused_;
    std::string input_name_;
    ExitStatus status_ = ExitStatus::success;
};

}  // namespace cli
