#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/stream/assembler.hpp>

#include <string>

#include "logged_summary.hpp"

namespace cli {

/// What the tool makes of the judged records: the folded log, `--explain`, `--top` or `--timeline`.
class Report {
public:
    virtual ~Report() = default;

    /// The records that follow come from this file, whose name outlives the report. Merged files take turns.
    virtual void begin_file(const std::string& path) = 0;
    /// The records so far were the baseline's.
    virtual void end_baseline() {}
    /// A record. Only the filter gets a later piece of one, and only a table one whose `repeats` is 0.
    virtual void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) = 0;
    /// A record that was judged to be a repeat, and passes with the rest of a new fault.
    virtual void reveal(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) {
        stormfold::Decision allowed = decision;
        allowed.verdict = stormfold::Verdict::allowed;
        add(record, allowed);
    }
    /// Takes back an earlier `add`, whose record has turned out to be only the start of one. The whole comes next.
    virtual void withdraw(const stormfold::AssembledRecord& /*start*/, const stormfold::Decision& /*decision*/) {}
    /// A record that holds our own summaries, and so passes.
    virtual void add_summaries(const stormfold::AssembledRecord& record, const LoggedSummaries& /*summaries*/) {
        add(record, {.verdict = stormfold::Verdict::bypassed});
    }
    /// Called many times a second. `silent` says that no input has come since the last call.
    virtual void tick(bool /*silent*/) {}
    virtual void finish() {}
};

}  // namespace cli
