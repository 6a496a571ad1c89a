#include "logged_summary.hpp"

#include <stormfold/detail/stream/level_names.hpp>
#include <stormfold/detail/text/json.hpp>
#include <stormfold/detail/values/line.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <utility>

#include "headline.hpp"
#include "native/fields.hpp"
#include "origin.hpp"
#include "record_times.hpp"

namespace cli {
namespace {

namespace text = stormfold::detail;
using text::npos;

constexpr std::string_view marker = "DUPLICATE_SUPPRESSED";
constexpr std::chrono::seconds longest_span = std::chrono::days(366);

std::string unescaped(std::string_view content) {
    std::string out;
    text::append_unescaped(out, content);
    return out;
}

/// Takes `name` and the number after it.
bool take_number(std::string_view& rest, const char* name, std::uint64_t& number, int base = 10) {
    if (!text::eat(rest, name)) return false;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number, base);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return error == std::errc();
}

/// Takes the rest of a string whose opening quote has been taken. A relay may have cut it short.
std::string take_string(std::string_view& rest) {
    const std::size_t end = std::min(text::json_string_end(rest, 0), rest.size());
    return unescaped(text::take(std::exchange(rest, text::drop(rest, end + 1)), end));
}

std::optional<stormfold::Timestamp> moment_of(std::string_view written) {
    const std::optional<Period::Bound> bound = parse_moment(written);
    return bound && !bound->lacks_date ? std::optional(bound->moment) : std::nullopt;
}

/// `rest` starts at the marker.
std::optional<LoggedSummary> read_text_form(std::string_view rest) {
    LoggedSummary summary;
    std::uint64_t seconds = 0;
    std::uint64_t hundredths = 0;
    rest.remove_prefix(marker.size());
    if (!take_number(rest, "] StackHash=0x", summary.fingerprint, 16) || !take_number(rest, " count=", summary.count))
        return std::nullopt;
    if (take_number(rest, " span=", seconds) && take_number(rest, ".", hundredths) && hundredths < 100 &&
        std::cmp_less(seconds, longest_span.count())) {
        summary.span = std::chrono::milliseconds(seconds * 1000 + hundredths * 10);
    }
    // Strings are taken whole, so that nothing inside one is read as a field.
    while (!rest.empty()) {
        if (text::eat(rest, " Sample=\"")) {
            summary.sample = take_string(rest);
        } else if (text::eat(rest, " Tag=\"")) {
            if (const std::string tag = take_string(rest); !source_in(tag).empty()) summary.source = source_in(tag);
        } else if (text::eat(rest, " ended=")) {
            summary.last_observed = moment_of(text::take(rest, rest.find_first_of(" \"")));
        } else if (text::eat(rest, "\"")) {
            take_string(rest);
        } else {
            rest.remove_prefix(1);
        }
    }
    return summary;
}

/// `object` starts with the summary's own object, or with a record that has it under `stormfold`.
std::optional<LoggedSummary> read_json_form(std::string_view object) {
    std::vector<RawField> fields = json_fields(object);
    const auto raw = [&](std::string_view key) {
        const auto found = std::ranges::find(fields, key, &RawField::key);
        return found == fields.end() ? std::string_view() : found->value;
    };
    const auto string = [&](std::string_view key) {
        std::string_view value = raw(key);
        return text::eat(value, "\"") ? take_string(value) : std::string();
    };
    if (!raw("stormfold").empty()) fields = json_fields(raw("stormfold"));
    LoggedSummary summary{.sample = string("sample"),
                          .level = text::stream::level_named(string("level")),
                          .last_observed = moment_of(string("last_observed_timestamp"))};
    std::string_view fingerprint = raw("fingerprint");
    std::string_view count = raw("count");
    if (string("event") != marker || !take_number(fingerprint, "\"0x", summary.fingerprint, 16) ||
        !take_number(count, "", summary.count)) {
        return std::nullopt;
    }
    if (const auto first = moment_of(string("first_observed_timestamp")); first && summary.last_observed)
        summary.span = std::clamp<std::chrono::nanoseconds>(*summary.last_observed - *first, {}, longest_span);
    for (std::string_view tags = raw("tags"); tags.find('"') != npos;) {
        tags.remove_prefix(tags.find('"') + 1);
        if (const std::string tag = take_string(tags); !source_in(tag).empty()) summary.source = source_in(tag);
    }
    return summary;
}

void use_wildcards(std::string& sample) {
    constexpr std::string_view placeholder = text::values::slot_placeholder;
    for (std::size_t at = 0; (at = sample.find(placeholder, at)) != npos;)
        sample.replace(at, placeholder.size(), Headline::wildcard);
}

/// `depth` is how many strings enclose the line.
std::optional<LoggedSummary> read_line(std::string_view line, int depth = 0) {
    constexpr int deepest = 3;
    const std::size_t start = line.find(marker);
    if (start == npos || depth > deepest) return std::nullopt;
    // The summary's object may be the whole record, or follow a header that has braces of its own.
    for (const std::size_t brace : {line.find('{'), line.rfind('{', start)}) {
        if (auto summary = read_json_form(text::drop(line, brace))) return summary;
    }
    // Either form has a string of its own. If that opens with an escaped quote, the summary is itself in a string.
    const std::size_t quote = line.find('"', start);
    if (quote != npos && line[quote - 1] == '\\') {
        const std::size_t brace = line.rfind('{', start);
        const bool is_object = quote == line.find_first_not_of('\\', start + marker.size()) && brace != npos;
        std::string_view rest = line.substr(is_object ? brace : start);
        return read_line(take_string(rest), depth + 1);
    }
    return read_text_form(line.substr(start));
}

}  // namespace

LoggedSummaries read_summaries(std::string_view lines, std::string_view source) {
    LoggedSummaries found;
    while (!lines.empty()) {
        const std::string_view line = text::split(lines, '\n');
        if (std::optional<LoggedSummary> summary = read_line(line)) {
            use_wildcards(summary->sample);
            if (summary->source.empty()) summary->source = source;
            found.all.push_back(std::move(*summary));
        } else if (line.find_first_not_of(" \t\r") != npos) {
            found.has_other_lines = true;
        }
    }
    return found;
}

}  // namespace cli
