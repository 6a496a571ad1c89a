#pragma once

// Makes a summary of a report, with no lock, and takes its secrets out. Rows never take in one whose key gives it away.

#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/group/line_headline.hpp>
#include <stormfold/detail/group/settings.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/reports/values_line.hpp>
#include <stormfold/detail/secrets/finder.hpp>
#include <stormfold/detail/window/report.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Masks a record, and picks its gist.
inline std::string headline_of(Text text, const Settings& settings) {
    std::string out;
    if (settings.reader.load()->read(text, settings.parts, &out)) return out;
    settings.parts.display(clip(text, headline_source_bytes), out);
    return line_headline(out);
}

inline std::string sample_of(Text record, const Settings& settings) {
    return headline_of(settings.secrets.load()->redact(record), settings);
}

/// Where each place of a summary is in its group's first record.
using PlaceSpans = std::vector<std::pair<std::string, fields::Span>>;

/// Stands for the value of a place while the text around it is masked: `<KEPTGH>`.
inline std::string marker_of(std::size_t place) {
    return std::string("<KEPT") + static_cast<char>('G' + place / 16) + static_cast<char>('G' + place % 16) + '>';
}

/// The record with placeholders for its secrets, and for the words that vary. Those may be a secret's key, so the
/// secrets are looked for first. Each of the spans that are `kept` becomes its `marker_of`.
inline std::string with_placeholders(Text record, std::span<const fields::Span> varying, const Secrets& secrets,
                                     std::span<const fields::Span> kept = {}) {
    constexpr char varies = 1;
    constexpr char secret = 2;
    constexpr char first_kept = 3;
    std::string marks(record.size(), 0);
    for (const fields::Span span : varying) marks.replace(span.begin, span.size(), span.size(), varies);
    char mark = first_kept;
    for (const fields::Span span : kept) {
        // Not a part of words that vary, or of another value.
        const char under = at(marks, span.begin);
        const bool is_whole =
            under == 0 || (under == varies && at(marks, span.begin - 1) == 0 && at(marks, span.end) == 0);
        if (is_whole) marks.replace(span.begin, span.size(), span.size(), mark);
        ++mark;
    }
    secrets.for_each(
        record, [&](std::size_t begin, std::size_t end) { marks.replace(begin, end - begin, end - begin, secret); });
    std::string out;
    for (std::size_t begin = 0, end = 0; begin < record.size(); begin = end) {
        end = (std::min)(marks.find_first_not_of(marks[begin], begin), record.size());
        const Text part = record.substr(begin, end - begin);
        const Text placeholder = marks[begin] == varies ? values::varying_placeholder : Secrets::placeholder_for(part);
        if (marks[begin] >= first_kept) out += marker_of(static_cast<std::size_t>(marks[begin] - first_kept));
        if (marks[begin] < first_kept) out += marks[begin] == 0 ? part : placeholder;
    }
    return out;
}

/// Fills in both samples of a report whose values are final.
inline void write_samples(Report& report, const PlaceSpans& spans, const Settings& settings) {
    Summary& summary = report.summary;
    const Secrets& secrets = *settings.secrets;
    summary.sample = headline_of(with_placeholders(report.first->text, report.varying, secrets), settings);
    std::vector<fields::Span> kept;
    std::vector<Text> texts;
    for (const PlaceValues& place : summary.values) {
        const fields::Span span = std::ranges::find(spans, place.name, &PlaceSpans::value_type::first)->second;
        // A field of several words may hold another, of which its own value says nothing.
        const auto is_within = [&](const auto& one) { return one.second.overlaps(span) && one.first != place.name; };
        // A trace's line is in a frame, which must still be read as one.
        if (place.count + summary.uncovered != summary.count || values::only_value(place).empty() || span.size() == 0 ||
            std::ranges::any_of(spans, is_within) || (report.first->site && place.name == "line"))
            continue;
        kept.push_back(span);
        texts.push_back(values::only_value(place));
    }
    if (kept.empty()) return;
    std::string shown = headline_of(with_placeholders(report.first->text, report.varying, secrets, kept), settings);
    for (std::size_t index = 0; index < texts.size(); ++index) {
        if (const std::size_t found = shown.find(marker_of(index)); found != npos)
            shown.replace(found, marker_of(index).size(), texts[index]);
    }
    // A marker in a line that a trace is recognised by can make another headline of it.
    for (Text rest = summary.sample; !rest.empty() && !shown.ends_with("...");) {
        if (const Text word = split(rest, ' '); !has(word, "<|...") && shown.find(word) == npos) return;
    }
    if (!has(shown, "<KEPT")) summary.shown_sample = secrets.redact(shown);
}

/// Drops the places in which a later record brought a mail address or a long number.
inline void redact_values(std::vector<PlaceValues>& places, const Secrets& secrets) noexcept {
    const auto holds_secret = [&](const PlaceValues& place) {
        const Text stem = without_last_number(place.name);
        const std::string key = std::string(last(stem) == '.' ? take(stem, stem.size() - 1) : place.name) + ' ';
        return secrets.finds(key + place.least) || secrets.finds(key + place.greatest) ||
               std::any_of(place.frequent.begin(), place.frequent.end(),
                           [&](const ValueCount& one) { return secrets.finds(key + one.value); });
    };
    if (!completes([&] { std::erase_if(places, holds_secret); })) places.clear();
}

/// Leaves the tags sorted, without repeats. Those that name a record's logger or source stay as they are, since they
/// say where its summary goes.
inline void redact_tags(std::vector<std::string>& tags, const Secrets& secrets) noexcept {
    for (std::string& tag : tags) {
        if (starts_any(tag, "logger:|source:") || !secrets.finds(tag)) continue;
        if (!completes([&] { tag = secrets.redact(tag); })) tag.clear();
    }
    std::make_heap(tags.begin(), tags.end());  // Less code for every user to compile than std::sort.
    std::sort_heap(tags.begin(), tags.end());
    tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
}

[[STORMFOLD_COLD, STORMFOLD_NOINLINE]] inline Summary& finish(Report& report, const Settings& settings) noexcept {
    Summary& summary = report.summary;
    const Secrets& secrets = *settings.secrets;
    PlaceSpans spans;
    if (!completes([&] { summary.values = report.values.finish(spans); })) summary.uncovered = summary.count;
    redact_tags(summary.tags, secrets);
    redact_values(summary.values, secrets);
    if (settings.rules != nullptr) completes([&] { write_samples(report, spans, settings); });
    // A custom normalizer's sample is as old as its group, and the secrets may have changed.
    if (settings.rules == nullptr && !completes([&] { summary.sample = secrets.redact(summary.sample); }))
        summary.sample.clear();

    const auto to_wall = settings.parts.calendar();
    summary.first_observed = to_wall(summary.first);
    summary.last_observed = to_wall(summary.last);
    for (PlaceValues& place : summary.values) {
        for (ValueCount& value : place.frequent) {
            value.first_observed = to_wall(value.first);
            value.last_observed = to_wall(value.last);
        }
    }
    summary.storm_started = to_wall(to_time(report.storm_started));
    if (report.storm_ended) summary.storm_ended = to_wall(to_time(*report.storm_ended));
    return summary;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
