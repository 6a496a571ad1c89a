#include "timeline.hpp"

#include <stormfold/text.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../group_row.hpp"
#include "../origin.hpp"
#include "../row_table.hpp"
#include "../summary_rows.hpp"
#include "findings.hpp"
#include "group_rows.hpp"

namespace cli {
namespace {

using stormfold::Verdict;

/// A fault is surging at this many times its rate in the baseline, given enough records to rule out chance.
constexpr double surging_ratio = 5;
constexpr double surging_excess = 10;
/// After this many records, the library passes one that changes a token which they all had.
constexpr std::uint64_t steady_records = 32;

/// The first field of `text` that `other` does not have, such as `upstream=orders` or `"code":13`.
std::string departure(std::string_view text, std::string_view other) {
    constexpr std::size_t longest = 60;
    while (!text.empty()) {
        const std::string_view field = text.substr(0, text.find_first_of(" ,{}\t\n"));
        if (other.find(field) == std::string_view::npos) return std::string(stormfold::clipped(field, longest));
        text.remove_prefix(std::min(field.size() + 1, text.size()));
    }
    return {};
}

class Timeline final : public Report {
public:
    Timeline(const Settings& settings, Folder& folder, Output& output)
        : settings_(settings),
          folder_(folder),
          output_(output),
          table_(settings.options.capacity),
          in_baseline_(!settings.baseline.empty()) {}

    void begin_file(const std::string& path) override { path_ = &path; }

    void end_baseline() override {
        folder_.flush();
        take_values();
        in_baseline_ = false;
    }

    void add(const stormfold::AssembledRecord& record, const stormfold::Decision& decision) override {
        const Origin origin(record.source);
        Fault& fault = decision.verdict == Verdict::bypassed ? ungrouped_ : row_of(record, decision, origin);
        if (record.repeats == 0) {
            has_uncounted_ = true;
            return;
        }
        drop_uncounted_values();
        count(fault.seen, record.repeats, record, origin);
        if (!record.time.is_known()) return;
        if (in_baseline_) {
            baseline_span_.include(record.time.value);
        } else {
            fault.seen.activity.add(record.time.value, record.repeats);
            has_fractions_ = has_fractions_ || record.time.value != floor<std::chrono::seconds>(record.time.value);
        }
    }

    void withdraw(const stormfold::AssembledRecord& start, const stormfold::Decision& decision) override {
        const auto take_from = [&](Fault& fault) {
            std::uint64_t& count = in_baseline_ ? fault.seen.baseline_count : fault.seen.count;
            if (count < start.repeats) return false;
            count -= start.repeats;
            if (!in_baseline_ && start.time.is_known()) fault.seen.activity.remove(start.time.value, start.repeats);
            return true;
        };
        const Origin origin(start.source);
        const std::uint64_t key = row_key(decision.group, start.level, origin.service);
        Row* const row = decision.verdict == Verdict::bypassed ? nullptr : table_.find(key);
        if (row == nullptr || !(take_from(row_in(*row, start, decision, origin)) || take_from(row->fault)))
            take_from(ungrouped_);
    }

    void add_summaries(const stormfold::AssembledRecord& record, const LoggedSummaries& summaries) override {
        if (summaries.has_other_lines) Report::add_summaries(record, summaries);
        for (const LoggedSummary& summary : summaries.all) {
            if (summary.count == 0) continue;
            const Origin origin(summary.source);
            const auto add_share = [&](Fault& fault, Share share) {
                share.count = summary.narrow(share.span, share.count);
                if (share.count == 0) return;
                Occurrences& seen = fault.seen;
                count(seen, share.count, record, origin);
                if (share.span.is_empty()) return;
                if (in_baseline_) {
                    baseline_span_.include(share.span.last);
                    return;
                }
                // A span is rounded, and none of its records came before the one that was shown.
                if (!seen.activity.span().is_empty())
                    share.span.first = std::clamp(seen.activity.span().first, share.span.first, share.span.last);
                seen.activity.add(share.span, share.count);
            };
            if (Row* const row = row_of(summary, record, origin)) {
                row->divide(summary, add_share);
                Span span = summary.when;
                if (const std::uint64_t in_period = summary.narrow(span, summary.count);
                    in_period != 0 && !in_baseline_)
                    row->logged_ranges.add_ranges(summary.values, in_period);
            } else {
                add_share(ungrouped_, {summary.count, summary.when});
            }
        }
    }

    /// A full table reports the groups that it forgets.
    void tick(bool /*silent*/) override { take_values(); }

    void finish() override {
        drop_uncounted_values();
        // Summaries have the values of suppressed records only, and these are suppressed the second time.
        for (const KeptRecord& passed : passed_) folder_.check(passed.text, passed.level, passed.source);
        folder_.flush();
        take_values();
        summary_rows_.join(table_);
        merge_rows(table_, folder_, [](const Row& row) { return std::string_view(row.fault.headline); });
        tell_twins_apart();
        Findings findings{.has_fractions = has_fractions_, .has_baseline = !settings_.baseline.empty()};
        for (Row& row : table_) {
            row.settle();
            if (row.seen().count == 1 && row.fault.seen.count == 1 && !row.only_record.empty())
                row.fault.headline = row.only_record;
            findings.all.add(row.seen());
        }
        findings.all.add(ungrouped_.seen);
        for (Row& row : table_) row.for_each([&](Fault& fault) { list(fault, findings); });
        std::sort(findings.faults.begin(), findings.faults.end(), [](const Fault* a, const Fault* b) {
            return std::tie(a->standing, a->seen.activity.span().first, a->seen.path, a->seen.line) <
                   std::tie(b->standing, b->seen.activity.span().first, b->seen.path, b->seen.line);
        });
        if (ungrouped_.seen.count != 0) findings.faults.push_back(&ungrouped_);
        print(findings, settings_, output_);
    }

private:
    using Row = GroupRows;
    using Level = std::optional<stormfold::Level>;

    void count(Occurrences& seen, std::uint64_t records, const stormfold::AssembledRecord& record,
               const Origin& origin) const {
        if (in_baseline_) {
            seen.baseline_count += records;
            return;
        }
        if (seen.count == 0) {
            seen.path = path_;
            seen.line = record.line;
        }
        seen.count += records;
        if (!origin.instance.empty()) {
            seen.instances.add(origin.instance, origin.plural);
        } else if (settings_.files.size() > 1) {
            seen.instances.add(*path_, "files");
        }
    }

    Fault& row_of(const stormfold::AssembledRecord& record, const stormfold::Decision& decision, const Origin& origin) {
        const std::uint64_t key = row_key(decision.group, record.level, origin.service);
        summary_rows_.note(decision, origin.service, key);
        const bool has_passed = decision.verdict != Verdict::repeat && decision.verdict != Verdict::variant;
        if (has_passed && !in_baseline_ && record.repeats != 0 && has_room_for(record.text))
            passed_.push_back({std::string(record.text), record.level, std::string(origin.service)});

        Row* row = table_.find(key);
        if (row == nullptr) {
            row = &open(key, {.first = first_records_.keep(record.text, record.level, origin.service)});
        } else if (decision.verdict == Verdict::novel) {
            row->open_row(decision.novelty, decision, fields_of(row->first));
        } else if (row->summarised >= steady_records && settings_.options.pass_novel) {
            row->open_rows_by_summary(fields_of(record, origin), decision, fields_of(row->first));
        }
        Fault& fault = row_in(*row, record, decision, origin);

        // A row takes its words from this log, and from the baseline only until then.
        if (fault.seen.count == 0 && (!in_baseline_ || fault.seen.baseline_count == 0)) {
            fault.group = decision.group;
            fault.level = record.level;
            fault.service = origin.service;
            fault.headline = folder_.headline(record.text);
        }
        return fault;
    }

    /// Inspecting a record costs as much as a miss, so only a group that is split by value pays for it.
    Fault& row_in(Row& row, const stormfold::AssembledRecord& record, const stormfold::Decision& decision,
                  const Origin& origin) const {
        if (row.novel.empty()) return row.fault;
        const std::vector<stormfold::Field> fields = fields_of(record, origin);
        row.close_rows_of_data(fields);
        return row.row_of(fields, decision.fingerprint);
    }

    [[nodiscard]] std::vector<stormfold::Field> fields_of(const stormfold::AssembledRecord& record,
                                                          const Origin& origin) const {
        return folder_.inspect(record.text, record.level, origin.service).value_or(stormfold::Inspection()).fields;
    }

    [[nodiscard]] std::vector<stormfold::Field> fields_of(const KeptRecord& record) const {
        return folder_.inspect(record.text, record.level, record.source).value_or(stormfold::Inspection()).fields;
    }

    /// Null if its level is not folded.
    Row* row_of(const LoggedSummary& summary, const stormfold::AssembledRecord& record, const Origin& origin) {
        const Level level = summary.level ? summary.level : record.level;
        const auto [key, headline] = summary_rows_.find(summary, record, origin.service, table_, [&](const Row& row) {
            return row.fault.service == origin.service ? std::string_view(row.fault.headline) : std::string_view();
        });
        if (Row* const row = table_.find(key)) {
            row->generalize(headline);
            return row;
        }
        if (level && level < settings_.options.min_level) return nullptr;
        const Fault fault{.group = summary.fingerprint,
                          .level = level,
                          .service = std::string(origin.service),
                          .headline = summary.headline};
        return &open(key, {.fault = fault});
    }

    Row& open(std::uint64_t key, Row row) {
        return table_.add(key, std::move(row), [this](const Row& forgotten) {
            first_records_.forget(forgotten.first);
            ungrouped_.seen.add(forgotten.seen());
        });
    }

    /// Whether a copy of the record may be kept. If so it is charged for.
    bool has_room_for(std::string_view record) {
        constexpr std::size_t least_charge = 1024;  // Checking it again costs time too.
        const std::size_t charge = std::max(record.size(), least_charge);
        if (charge > room_) return false;
        room_ -= charge;
        return true;
    }

    /// Those of the records from before `--since`, which only give a folded log's summaries their rows.
    void drop_uncounted_values() {
        if (!has_uncounted_) return;
        folder_.flush();
        take_values();
        has_uncounted_ = false;
    }

    void take_values() {
        for (stormfold::Summary& summary : folder_.take_summaries()) {
            Row* const row = table_.find(row_key(summary));
            if (row == nullptr) continue;
            row->generalize(with_wildcards(summary.sample));
            if (has_uncounted_) continue;
            if (!in_baseline_ && settings_.shows_values) row->only_record = summary.shown_sample;
            (in_baseline_ ? row->baseline_values : row->values)
                .add({std::move(summary.values), summary.count - summary.uncovered});
        }
    }

    void list(Fault& fault, Findings& findings) const {
        if (fault.seen.count == 0) {
            findings.faults_gone += fault.seen.baseline_count != 0 ? 1 : 0;
            return;
        }
        if (findings.has_baseline) compare(fault, findings.all);
        if (!settings_.shows_values) fault.values.clear();
        findings.faults.push_back(&fault);
    }

    /// A headline is short, so two faults may share one. Each then shows where its record first departs from the other.
    void tell_twins_apart() {
        std::unordered_map<std::string_view, Row*> first_with;
        for (Row& row : table_) {
            if (row.first.text.empty() || row.fault.seen.count == 0) continue;
            Row& twin = *first_with.try_emplace(row.fault.headline, &row).first->second;
            if (&twin == &row || twin.fault.service != row.fault.service || twin.fault.level != row.fault.level)
                continue;
            const std::string ours = without_data(row.first);
            const std::string theirs = without_data(twin.first);
            row.fault.distinction = departure(ours, theirs);
            if (twin.fault.distinction.empty()) twin.fault.distinction = departure(theirs, ours);
        }
    }

    [[nodiscard]] std::string without_data(const KeptRecord& record) const {
        const std::optional<stormfold::Inspection> own = folder_.inspect(record.text, record.level, record.source);
        return folder_.masked(own ? own->text : record.text);
    }

    /// Rates are records a second or, if either log has no length in time, shares of all records.
    void compare(Fault& fault, const Occurrences& all) const {
        if (fault.seen.baseline_count == 0) {
            if (!fault.may_be_chance) fault.standing = Standing::unseen;
            return;
        }
        const auto length = static_cast<double>(all.activity.span().length().count());
        const auto baseline_length = static_cast<double>(baseline_span_.length().count());
        const double scale = length > 0 && baseline_length > 0
                                 ? length / baseline_length
                                 : static_cast<double>(all.count) / static_cast<double>(all.baseline_count);
        const double expected = static_cast<double>(fault.seen.baseline_count) * scale;
        const auto count = static_cast<double>(fault.seen.count);
        fault.rate_ratio = count / expected;
        if (fault.rate_ratio >= surging_ratio && count >= expected + surging_excess) fault.standing = Standing::surging;
    }

    const Settings& settings_;
    Folder& folder_;
    Output& output_;
    RowTable<Row> table_;
    SummaryRows summary_rows_{settings_, folder_};
    FirstRecords first_records_;
    std::vector<KeptRecord> passed_;
    std::size_t room_ = 16 << 20;  // In bytes, for `passed_`.
    Fault ungrouped_{.headline = "(not grouped)"};
    const std::string* path_ = nullptr;
    bool in_baseline_;
    bool has_uncounted_ = false;
    bool has_fractions_ = false;
    Span baseline_span_;
};

}  // namespace

std::unique_ptr<Report> make_timeline(const Settings& settings, Folder& folder, Output& output) {
    return std::make_unique<Timeline>(settings, folder, output);
}

}  // namespace cli
