#include <stormfold/stream/level.hpp>
#include <stormfold/stream/time.hpp>
#include <stormfold/summary.hpp>
#include <stormfold/summary_parts.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../json_lines.hpp"
#include "../terminal.hpp"
#include "findings.hpp"
#include "shares.hpp"
#include "wording.hpp"

namespace cli {
namespace {

using stormfold::Level;

std::vector<Field> fields_of(const stormfold::PlaceValues& place) {
    std::vector<Field> fields{{"name", place.name}, {"count", place.count}};
    if (!place.least.empty()) fields.insert(fields.end(), {{"least", place.least}, {"greatest", place.greatest}});
    if (place.distinct == 0) return fields;
    std::vector<std::vector<Field>> frequent;
    frequent.reserve(place.frequent.size());
    for (const stormfold::ValueCount& value : place.frequent)
        frequent.push_back({{"value", value.value}, {"count", value.count}});
    fields.insert(fields.end(), {{"distinct", place.distinct}, {"estimated", place.estimated}, {"frequent", frequent}});
    return fields;
}

std::string as_json(const Fault& fault, const Findings& findings, const Settings& settings) {
    constexpr std::size_t histogram_parts = 24;
    const Occurrences& seen = fault.seen;
    const Span& span = seen.activity.span();
    std::vector<Field> fields{{"count", seen.count}};
    for (const auto& [name, time] : {std::pair("first", span.first), std::pair("last", span.last)}) {
        fields.push_back(span.is_empty() ? Field{name, nullptr} : Field{name, stormfold::to_rfc3339(time)});
    }
    fields.push_back({"headline", fault.headline});
    if (!fault.distinction.empty()) fields.push_back({"distinction", fault.distinction});
    if (fault.novelty) {
        fields.push_back({"place", std::string(fault.novelty->place())});
        fields.push_back({"value", std::string(fault.novelty->value())});
    }
    if (findings.has_baseline) {
        fields.push_back({"new", fault.standing == Standing::unseen});
        fields.push_back({"surging", fault.standing == Standing::surging});
        fields.push_back({"baseline_count", seen.baseline_count});
        if (fault.rate_ratio > 0) fields.push_back({"rate_ratio", std::round(fault.rate_ratio * 100) / 100});
    }
    if (fault.level) fields.push_back({"level", std::string(to_string(*fault.level))});
    if (!fault.service.empty()) fields.push_back({"service", fault.service});
    if (seen.instances.size() != 0) fields.push_back({seen.instances.plural(), std::uint64_t{seen.instances.size()}});
    if (settings.files.size() > 1) fields.push_back({"file", *seen.path});
    fields.push_back({"line", seen.line});
    fields.push_back({"group", stormfold::to_hex(fault.group)});
    if (!span.is_empty())
        fields.push_back({"histogram", seen.activity.spread(findings.all.activity.span(), histogram_parts)});
    if (!fault.values.empty()) {
        std::vector<std::vector<Field>> places;
        std::ranges::transform(fault.values, std::back_inserter(places), fields_of);
        fields.insert(fields.end(), {{"values", places}, {"values_from", fault.values_from}});
    }
    return to_json_line(fields);
}

/// The headline without a first word that only repeats the level: `[error] `, `ERROR: `, `- WARN `.
std::string_view without_level(std::string_view headline) {
    const std::string_view first = headline.substr(0, headline.find(' '));
    const std::size_t begin = first.find_first_not_of("[<");
    const std::size_t end = first.find_last_not_of("]>:");
    if (begin == std::string_view::npos || end == std::string_view::npos || end < begin) return headline;
    const std::string_view word = first.substr(begin, end + 1 - begin);
    const bool is_set_off = word.size() != first.size() || (word.back() >= 'A' && word.back() <= 'Z');
    if (!is_set_off || !stormfold::parse_level(word)) return headline;
    const std::size_t rest = headline.find_first_not_of(" -:", first.size());
    return rest == std::string_view::npos ? headline : headline.substr(rest);
}

/// False for a name that never changed, such as `workers2.conf`: the headline shows nearly all of it.
bool is_telling(const stormfold::PlaceValues& place) {
    if (place.distinct != 1 || place.frequent.empty()) return true;
    const std::string& value = place.frequent.front().value;
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
    return value.find_first_of("0123456789") == 0 || std::ranges::none_of(value, is_letter);
}

bool stands_in(std::string_view headline, const stormfold::PlaceValues& place) {
    return has_value(headline, place.frequent.empty() ? place.least : place.frequent.front().value);
}

/// The table as text. From `one_line_columns` on, a fault's headline stands beside its numbers, and otherwise below.
class Table {
public:
    Table(const Findings& findings, Output& output)
        : findings_(findings),
          output_(output),
          span_(findings.all.activity.span()),
          times_(span_, findings.has_fractions) {
        for (const Fault* fault : findings.faults) {
            count_width_ = std::max(count_width_, with_commas(fault->seen.count).size());
            mark_width_ = std::max(mark_width_, mark(*fault).empty() ? 0 : columns_of(mark(*fault)) + 1);
            has_levels_ = has_levels_ || fault->level;
            titles_.push_back(printable((fault->service.empty() ? "" : fault->service + ": ") +
                                        std::string(stormfold::without_prefix(without_level(fault->headline)))));
        }
        gather_blocks();
        is_stacked_ = !span_.is_empty() && terminal_.columns.value_or(piped_columns) < one_line_columns;
        if (terminal_.columns) terminal_.columns = less(*terminal_.columns, gutter_width_);
        const std::size_t columns = terminal_.columns.value_or(piped_columns);
        const std::size_t numbers = mark_width_ + count_width_ + 2 + (span_.is_empty() ? 0 : 2 * (times_.width() + 2));
        if (!span_.is_empty())
            spark_width_ = is_stacked_ ? less(columns, numbers) : std::min<std::size_t>(columns / 5, 48);
        indent_ = is_stacked_ ? mark_width_ + count_width_ + 2
                              : numbers + (span_.is_empty() ? 0 : spark_width_ + 2) + (has_levels_ ? 7 : 0);
        if (terminal_.columns) title_width_ = less(columns, indent_);
        fit_titles();
    }

    void print() {
        print_heading();
        if (findings_.faults.empty()) return;
        output_.write_line("");
        gutter_ = std::string(gutter_width_, ' ');
        print_column_names();
        for (std::size_t i = 0; i < blocks_.size(); ++i) {
            const auto standing = [&](std::size_t block) { return findings_.faults[blocks_[block].front()]->standing; };
            if (i > 0 && standing(i) != standing(i - 1)) output_.write_line("");
            print_block(blocks_[i]);
        }
    }

private:
    /// Parameters of the terminal's "select graphic rendition".
    using Style = std::string_view;
    static constexpr Style plain{};
    static constexpr Style bold = "1";
    static constexpr Style faint = "2";

    static constexpr std::size_t one_line_columns = 140;
    static constexpr std::size_t piped_columns = 140;  // Decides the layout only: no line is cut for a pipe.

    static std::size_t less(std::size_t whole, std::size_t part) { return whole - std::min(whole, part); }

    static Style style_of(std::optional<Level> level) {
        constexpr std::array<Style, 6> styles{"34", "34", "36", "33", "31", "1;31"};
        return level ? styles[static_cast<std::size_t>(*level)] : plain;
    }

    static std::string label(std::optional<Level> level) {
        constexpr std::array names{"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"};
        return level ? names[static_cast<std::size_t>(*level)] : "";
    }

    static std::string mark(const Fault& fault) {
        if (fault.standing == Standing::usual) return "";
        if (fault.standing == Standing::unseen) return "NEW";
        return fault.rate_ratio < 999.5 ? "×" + std::to_string(std::llround(fault.rate_ratio)) : "×999+";
    }

    static std::string padded(const std::string& text, std::size_t width) {
        return text + std::string(less(width, columns_of(text)), ' ');
    }

    static std::string flush_right(const std::string& text, std::size_t width) {
        return std::string(less(width, text.size()), ' ') + text;
    }

    /// The rows of one group join the first of them, unless that would put an old fault among the new.
    void gather_blocks() {
        std::map<Standing, std::unordered_map<const Fault*, std::size_t>> block_of;
        for (std::size_t i = 0; i < findings_.faults.size(); ++i) {
            const Fault& fault = *findings_.faults[i];
            const std::size_t block = block_of[fault.standing].try_emplace(fault.lead, blocks_.size()).first->second;
            if (block == blocks_.size()) {
                blocks_.emplace_back();
            } else {
                gutter_width_ = 2;
            }
            blocks_[block].push_back(i);
        }
    }

    /// Cuts each title to its room. Where two would then read the same, it leaves out their middle instead.
    void fit_titles() {
        if (!terminal_.columns) return;
        std::vector<std::size_t> order(titles_.size());
        std::iota(order.begin(), order.end(), 0);
        std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return titles_[a] < titles_[b]; });
        std::vector<std::size_t> shared(titles_.size());  // Bytes at its start that another title has too.
        for (std::size_t i = 1; i < order.size(); ++i) {
            const std::string& before = titles_[order[i - 1]];
            const std::string& title = titles_[order[i]];
            if (before == title) continue;
            shared[order[i]] = static_cast<std::size_t>(std::ranges::mismatch(before, title).in2 - title.begin());
            shared[order[i - 1]] = std::max(shared[order[i - 1]], shared[order[i]]);
        }
        for (std::size_t i = 0; i < titles_.size(); ++i) {
            std::string& title = titles_[i];
            const std::size_t head = title_width_ / 2;
            if (columns_of(title) > title_width_ && shared[i] + 12 > title_width_) {
                // Resume at the start of a word, a little before the difference or early enough to fill the line.
                const std::size_t wanted = std::min(less(shared[i], 12), less(title.size() + head, title_width_));
                const std::size_t word = title.find_first_of(" ,", wanted);
                if (word > head && word <= shared[i]) title = shorten(title, head) + title.substr(word);
            }
            title = shorten(title, title_width_);
        }
    }

    /// Adds to the current line as much of `text` as the terminal has room for.
    void put(const std::string& text, Style style = plain) {
        const std::string shown = terminal_.columns ? shorten(text, less(*terminal_.columns, used_)) : text;
        if (terminal_.columns) used_ += columns_of(shown);
        if (terminal_.has_colour && !style.empty() && !shown.empty()) {
            line_.append("\x1b[").append(style).append("m").append(shown).append("\x1b[0m");
        } else {
            line_ += shown;
        }
    }

    void end_line() {
        output_.write(gutter_);
        output_.write_line(std::string_view(line_).substr(0, line_.find_last_not_of(' ') + 1));
        line_.clear();
        used_ = 0;
    }

    void print_heading() {
        const auto number_of = [&](Standing standing) {
            return static_cast<std::uint64_t>(std::ranges::count(findings_.faults, standing, &Fault::standing));
        };
        const bool has_ungrouped = !findings_.faults.empty() && findings_.faults.back()->group == 0;
        if (!span_.is_empty()) {
            put(ShortTimes::describe(span_), bold);
            put(" (" + in_words(span_.length()) + ")");
            end_line();
        }
        put(counted(findings_.faults.size() - (has_ungrouped ? 1 : 0), "fault") + " in " +
            counted(findings_.all.count, "record"));
        if (findings_.has_baseline) {
            put("; since the baseline, " + with_commas(number_of(Standing::unseen)) + " new, " +
                with_commas(number_of(Standing::surging)) + " surging, " + with_commas(findings_.faults_gone) +
                " gone");
        }
        end_line();
    }

    void print_column_names() {
        std::string names = flush_right("COUNT", mark_width_ + count_width_) + "  ";
        if (!span_.is_empty()) {
            names += padded("FIRST", times_.width() + 2) + padded("LAST", times_.width() + 2);
            const std::string axis =
                times_(span_.first) + flush_right(times_(span_.last), less(spark_width_, times_.width()));
            names += spark_width_ > 2 * times_.width() ? axis : padded(shorten("WHEN", spark_width_), spark_width_);
        }
        if (!is_stacked_) names += std::string(span_.is_empty() ? "" : "  ") + (has_levels_ ? "LEVEL  " : "") + "FAULT";
        put(names, faint);
        end_line();
    }

    void print_block(const std::vector<std::size_t>& rows) {
        if (rows.size() > 1) {
            std::uint64_t records = 0;
            for (const std::size_t row : rows) records += findings_.faults[row]->seen.count;
            gutter_ = "┌ ";
            put(counted(records, "record") + ", split by value", faint);
            end_line();
        }
        gutter_ = rows.size() > 1 ? "│ " : std::string(gutter_width_, ' ');
        for (const std::size_t row : rows) print_row(*findings_.faults[row], titles_[row]);
    }

    void print_row(const Fault& fault, const std::string& title) {
        const Span& span = fault.seen.activity.span();
        put(padded(mark(fault), mark_width_), fault.standing == Standing::unseen ? "1;35" : "1;33");
        put(flush_right(with_commas(fault.seen.count), count_width_), bold);
        put("  ");
        if (!span_.is_empty()) {
            put(padded(span.is_empty() ? "" : times_(span.first), times_.width() + 2));
            put(padded(span.is_empty() || fault.seen.count == 1 ? "" : times_(span.last), times_.width() + 2));
            put_sparkline(fault);
        }
        if (is_stacked_) {
            end_line();
            put(flush_right(label(fault.level), less(indent_, 2)) + "  ", style_of(fault.level));
        } else {
            put(span_.is_empty() ? "" : "  ");
            if (has_levels_) put(padded(label(fault.level), 7), style_of(fault.level));
        }
        put(title, fault.standing == Standing::usual ? plain : bold);
        if (const std::string notes = notes_of(fault); !notes.empty()) {
            const bool fits = !terminal_.columns || used_ + 3 + columns_of(notes) <= *terminal_.columns;
            if (!fits) end_line();
            put(fits ? "" : std::string(indent_, ' '));
            put((fits ? " · " : "") + notes, faint);
        }
        end_line();
    }

    /// Each row has its own scale, on which a handful of records stay low.
    void put_sparkline(const Fault& fault) {
        constexpr std::array<std::string_view, 9> bars{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
        if (spark_width_ == 0) return;
        // In a short log whose timestamps are whole seconds, each second fills several columns.
        const auto seconds = static_cast<std::size_t>(span_.length() / std::chrono::seconds(1)) + 1;
        const std::size_t parts = findings_.has_fractions ? spark_width_ : std::min(spark_width_, seconds);
        const std::vector<std::uint64_t> spread = fault.seen.activity.spread(span_, parts);
        std::vector<std::uint64_t> counts(spark_width_);
        for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = spread[i * parts / counts.size()];
        const std::uint64_t top = std::max<std::uint64_t>(std::ranges::max(counts), 8);
        std::string run;
        for (std::size_t i = 0; i < counts.size(); ++i) {
            run += bars[counts[i] == 0 ? 0 : std::max<std::uint64_t>((counts[i] * 8 + top / 2) / top, 1)];
            if (i + 1 == counts.size() || (counts[i + 1] == 0) != (counts[i] == 0))
                put(std::exchange(run, {}), counts[i] == 0 ? faint : style_of(fault.level));
        }
    }

    [[nodiscard]] std::string notes_of(const Fault& fault) const {
        std::string notes;
        const auto note = [&](const std::string& text) { notes.append(notes.empty() ? "" : " · ").append(text); };
        if (const std::optional<stormfold::Novelty>& novelty = fault.novelty) {
            const std::string place(novelty->place());
            note(novelty->value().empty() ? "with nothing after " + place
                                          : "with " + place + '=' + std::string(novelty->value()));
        }
        if (!fault.distinction.empty()) note("with " + fault.distinction);
        const Instances& instances = fault.seen.instances;
        if (instances.size() > 1) {
            note(with_commas(instances.size()) + (instances.size() == Instances::most ? "+ " : " ") +
                 std::string(instances.plural()));
        } else if (instances.size() == 1 && findings_.all.instances.size() > 1) {
            note("only " + instances.first());
        }
        constexpr std::size_t most_places = 3;
        const std::size_t room = less(terminal_.columns.value_or(SIZE_MAX), indent_);
        const bool is_own = fault.values_from == fault.seen.count;
        const std::string caveat = is_own ? "" : " (from " + counted(fault.values_from, "record") + ")";
        std::size_t shown = 0;
        for (stormfold::PlaceValues place : fault.values) {
            if (is_own && (!is_telling(place) || (place.count == 1 && stands_in(fault.headline, place)))) continue;
            place.storm_distinct = 0;
            const std::string text = stormfold::to_string(place);
            const bool fits = columns_of(printable(notes)) + columns_of(printable(text)) + caveat.size() + 3 <= room;
            if (shown == most_places || (shown != 0 && !fits)) continue;
            note(text);
            ++shown;
        }
        return printable(shown == 0 ? notes : notes + caveat);
    }

    const Findings& findings_;
    Output& output_;
    Terminal terminal_ = Terminal::of_standard_output();  // Its columns are those after the gutter.
    const Span span_;
    const ShortTimes times_;
    std::vector<std::string> titles_;               // Of `findings_.faults`.
    std::vector<std::vector<std::size_t>> blocks_;  // Indices of the rows of one group, in the order of printing.

    bool is_stacked_ = false;
    std::size_t gutter_width_ = 0;
    bool has_levels_ = false;
    std::size_t mark_width_ = 0;
    std::size_t count_width_ = 5;
    std::size_t spark_width_ = 0;
    std::size_t indent_ = 0;  // Where titles start.
    std::size_t title_width_ = 0;

    std::string gutter_;  // What starts each line.
    std::string line_;
    std::size_t used_ = 0;  // The columns of `line_`.
};

}  // namespace

void print(const Findings& findings, const Settings& settings, Output& output) {
    if (settings.format != Format::json) {
        Table(findings, output).print();
        return;
    }
    for (const Fault* fault : findings.faults) output.write_line(as_json(*fault, findings, settings));
}

}  // namespace cli
