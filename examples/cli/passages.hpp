#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/stream/assembled_record.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "record_starts.hpp"
#include "report.hpp"
#include "row_table.hpp"

namespace cli {

/// Shows a new fault whole, even if its format is unknown and the assembler has cut it into several records.
///
/// A storm of such a fault is a cycle of records with no header, and a *passage* is one turn of it. If one record of a
/// passage passes, so do the others, provided that some of them keep coming together. Unrelated lines do not.
///
/// It stands before another report, which gets every record in order. A suppressed one, and those after it, wait until
/// their passage ends or the input pauses.
class Passages final : public Report {
public:
    /// `revealed` counts the records that pass although they were judged to be repeats.
    Passages(std::unique_ptr<Report> report, std::uint64_t& revealed)
        : report_(std::move(report)), revealed_(revealed) {}

    void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) override {
        since_headerless_ = record.is_headerless ? 0 : since_headerless_ + 1;
        if (since_headerless_ > most_records || decision.verdict == stormfold::Verdict::bypassed ||
            decision.verdict == stormfold::Verdict::untracked) {
            end_passage();
            report_->add(record, decision);
            return;
        }
        const Group& group = enter(record, decision);
        has_passed_ = has_passed_ || decision.should_log();
        const bool passes = has_passed_ && is_one_fault_;
        // The rest of the passage may yet show that it is one fault.
        if (!passes && group.ends == 0 && (!decision.should_log() || !held_.empty())) {
            held_.emplace_back(record, decision);
            return;
        }
        release(passes);
        give(record, decision, passes);
    }

    void begin_file(const std::string& path) override { ended().begin_file(path); }
    void end_baseline() override { ended().end_baseline(); }
    void withdraw(const stormfold::AssembledRecord& start, const stormfold::Decision& decision) override {
        ended().withdraw(start, decision);
    }
    void add_summaries(const stormfold::AssembledRecord& record, const LoggedSummaries& summaries) override {
        ended().add_summaries(record, summaries);
    }
    void tick(bool silent) override {
        if (silent) end_passage();
        if (has_passed_) release(false);
        report_->tick(silent);
    }
    void finish() override { ended().finish(); }

private:
    /// What has been seen of the records of one group.
    struct Group {
        std::uint64_t key = 0;
        std::size_t age = 0;          ///< Lower for a group that came earlier.
        std::uint64_t passage = 0;    ///< The last that had one.
        const Group* next = nullptr;  ///< What followed it last, inside a passage.
        unsigned steadiness = 0;      ///< Rises when it has the same neighbour again, and falls when it has another.
        unsigned ends = 0;            ///< Rises when a passage starts after it, and falls when one goes on.
        bool has_ended = false;
        bool has_blank_line = false;
        bool starts = false;
        bool has_recurred = false;
    };

    static constexpr std::size_t most_records = 256;
    static constexpr std::size_t most_bytes = 1 << 20;
    static constexpr std::size_t most_groups = 16'384;

    static void vote(unsigned& score, bool is_for) {
        constexpr unsigned most_votes = 4;
        score = is_for ? std::min(score + 1, most_votes) : std::max(score, 1U) - 1;
    }

    /// Adds a record to the open passage, or starts the next with it.
    const Group& enter(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) {
        const bool is_other_source = record.source != source_;
        if (is_other_source) source_ = record.source;
        if (is_other_source || passage_.size() == most_records || bytes_ > most_bytes || groups_.size() == most_groups)
            end_passage();
        if (groups_.size() == most_groups) groups_.clear();

        const std::uint64_t key = row_key(decision.group, record.level, record.source);
        Group& group = !passage_.empty() && passage_.back()->key == key ? *passage_.back() : groups_[key];
        const bool is_new = group.age == 0;
        if (is_new)
            group = {.key = key, .age = groups_.size(), .starts = passage_.empty() || passage_.back()->ends != 0};
        group.starts = group.starts || !record.is_headerless;
        if (!passage_.empty() && is_border(*passage_.back(), group)) end_passage();
        if (!passage_.empty()) note_neighbours(*passage_.back(), group, decision);
        group.has_recurred = !is_new;
        group.has_blank_line = record.bytes.ends_with("\n\n") || record.bytes.ends_with("\n\r\n");
        group.passage = passages_;
        passage_.push_back(&group);
        bytes_ += record.bytes.size();
        is_one_fault_ = is_one_fault_ || group.steadiness > 1;
        return group;
    }

    bool is_border(Group& last, Group& next) {
        const bool has_come_round = !next.starts && next.passage == passages_;
        if (has_come_round && !find_start(next)) return true;
        vote(last.ends, next.starts);
        last.has_ended = last.has_ended || next.starts;
        return last.ends != 0;
    }

    /// The passage has come back to `again`, so a fault starts somewhere since. That is after a record that has ended
    /// one before, or else after a blank line, or else at the record that the log showed first. Returns false if the
    /// last record is new, so that the order is not yet a sign of anything.
    bool find_start(Group& again) {
        passage_.erase(passage_.begin(), std::find(passage_.begin(), passage_.end(), &again));
        const auto after = [&](std::size_t i) { return passage_[(i + 1) % passage_.size()]; };
        const auto rank = [&](std::size_t i) {
            return std::tuple(!passage_[i]->has_ended, !passage_[i]->has_blank_line, after(i)->age);
        };
        std::size_t best = 0;
        for (std::size_t i = 1; i < passage_.size(); ++i) best = rank(i) < rank(best) ? i : best;
        Group& end = *passage_[best];
        if (!end.has_ended && !end.has_blank_line && !passage_.back()->has_recurred) return false;
        end.has_ended = after(best)->starts = true;
        // The records up to there were an earlier passage's.
        for (std::size_t i = 0; i <= best; ++i) passage_[i]->passage = 0;
        if (best + 1 < passage_.size()) passage_.erase(passage_.begin(), passage_.begin() + std::ptrdiff_t(best) + 1);
        return true;
    }

    static void note_neighbours(Group& last, Group& next, const stormfold::Decision& decision) {
        const Group* const usual = std::exchange(last.next, &next);
        if (usual == nullptr || decision.should_log()) return;
        vote(last.steadiness, usual == &next);
        vote(next.steadiness, usual == &next);
    }

    void give(const stormfold::AssembledRecord& record, const stormfold::Decision& decision, bool passes) {
        if (!passes || decision.should_log()) {
            report_->add(record, decision);
        } else {
            ++revealed_;
            report_->reveal(record, decision);
        }
    }

    void release(bool passes) {
        for (const RecordStart& held : held_) give(held.record(), held.decision(), passes);
        held_.clear();
    }

    void end_passage() {
        if (passage_.empty()) return;
        release(false);
        ++passages_;
        passage_.clear();
        bytes_ = 0;
        has_passed_ = is_one_fault_ = false;
    }

    Report& ended() {
        end_passage();
        return *report_;
    }

    std::unique_ptr<Report> report_;
    std::uint64_t& revealed_;
    std::unordered_map<std::uint64_t, Group> groups_;  // By `row_key`.
    std::uint64_t since_headerless_ = most_records;    // A log whose records all have headers pays for none of this.

    // The open passage.
    std::uint64_t passages_ = 1;  // Its number.
    std::vector<Group*> passage_;
    std::string source_;
    std::vector<RecordStart> held_;
    std::size_t bytes_ = 0;
    bool has_passed_ = false;
    bool is_one_fault_ = false;
};

}  // namespace cli
