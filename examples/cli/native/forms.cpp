#include "forms.hpp"

#include <stormfold/detail/stream/wrapper.hpp>
#include <stormfold/detail/time/find.hpp>
#include <stormfold/summary_json.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <optional>

#include "../json_lines.hpp"
#include "fields.hpp"

namespace cli {
namespace {

namespace text = stormfold::detail;
using stormfold::Summary;
using text::Secrets;
using text::stream::Wrapped;

std::string in_quotes(std::string_view content) {
    std::string out;
    text::append_quoted(out, content);
    return out;
}

/// Whether the field says when, how gravely, where or by what a record was logged. Other fields describe one request,
/// and would be wrong for the rest of a summary's records.
bool is_header_key(std::string_view key) {
    return text::timestamps::is_time_key(key) || text::stream::is_level_key(key) ||
           text::is_any(key, {"instant", "levelno", "PRIORITY", "s", "severityNumber", "severity_number", "L"}) ||
           text::is_any(key, {"host", "hostname", "host.name", "_HOSTNAME", "node", "pod", "kubernetes", "pid"}) ||
           text::is_any(key, {"app", "application", "service", "service.name", "source", "stream", "component", "c"}) ||
           text::is_any(key, {"logger", "logger_name", "loggerName", "log.logger", "name", "channel", "facility"}) ||
           text::is_any(key, {"SourceContext", "SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "_PID"}) ||
           text::is_any(key, {"v", "version", "@version", "ecs.version"});
}

/// Of a time only the key counts, since a number of any length may be one.
bool holds_secret(const RawField& field, const Secrets& secrets) {
    return secrets.finds(
        std::string(field.key).append("=").append(text::timestamps::is_time_key(field.key) ? "0" : field.value));
}

/// The key of the record's message, which the summary's text takes the place of.
std::string_view message_key(const std::vector<RawField>& fields, std::string_view fallback) {
    constexpr std::array<std::string_view, 12> keys{
        "msg", "message", "short_message", "MESSAGE", "Message", "@message", "@m", "@mt", "M", "body", "Body", "event"};
    for (const std::string_view key : keys) {
        if (std::ranges::find(fields, key, &RawField::key) != fields.end())
            return key == "@mt" ? "@m" : key;  // Serilog would read braces in `@mt` as holes.
    }
    return fallback;
}

/// A value as valid JSON: itself if it is, or else a string of its bytes.
std::string as_json_value(std::string_view value) {
    if (is_json(value)) return std::string(value);
    const bool has_quotes = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
    return in_quotes(has_quotes ? value.substr(1, value.size() - 2) : value);
}

void add_member(std::string& object, std::string_view key, std::string_view value) {
    object.append(object.empty() ? "{" : ",").append(in_quotes(key)).append(":");
    // In valid JSON a line end can only stand between tokens.
    std::ranges::remove_copy_if(value, std::back_inserter(object), [](char c) { return c == '\n' || c == '\r'; });
}

std::string as_json(const std::vector<RawField>& fields, const Summary& summary, const Secrets& secrets) {
    std::string out;
    for (const RawField& field : fields) {
        if (holds_secret(field, secrets)) continue;
        // ECS nests the level and the logger under `log`.
        if (is_header_key(field.key) || (field.key == "log" && field.value.starts_with('{')))
            add_member(out, field.key, as_json_value(field.value));
    }
    add_member(out, message_key(fields, "message"), in_quotes(to_string(summary)));
    add_member(out, "stormfold", to_json(summary));
    return out + '}';
}

std::string as_logfmt(const std::vector<RawField>& fields, const Summary& summary, const Secrets& secrets) {
    std::string out;
    const auto add = [&](std::string_view key, std::string_view value) {
        out.append(out.empty() ? "" : " ").append(key).append("=").append(value);
    };
    const auto may_stand_bare = [](char c) { return c > ' ' && c < '\x7f' && c != '"' && c != '=' && c != '\\'; };
    for (const RawField& field : fields) {
        if (!is_header_key(field.key) || holds_secret(field, secrets)) continue;
        if (std::ranges::all_of(field.value, may_stand_bare)) {
            add(field.key, field.value);
        } else {
            add(field.key, field.value.starts_with('"') ? as_json_value(field.value) : in_quotes(field.value));
        }
    }
    add(message_key(fields, "msg"), in_quotes(to_string(summary)));
    add("stormfold.fingerprint", stormfold::to_hex(summary.fingerprint));
    add("stormfold.count", std::to_string(summary.count));
    add("stormfold.passed", std::to_string(summary.passed));
    add("stormfold.first_observed_timestamp", text::to_rfc3339(summary.first_observed));
    add("stormfold.last_observed_timestamp", text::to_rfc3339(summary.last_observed));
    add("stormfold.id", stormfold::to_hex(summary.id));
    return out;
}

std::string in_docker(std::string_view line, const std::string& payload, const Secrets& secrets) {
    std::string out;
    for (const RawField& field : json_fields(line)) {
        const bool is_origin = is_header_key(field.key) || field.key == "attrs" || field.key.starts_with("container_");
        if (field.key == "log") {
            const bool has_newline = text::stream::ends_with_newline(field.value.substr(0, field.value.size() - 1));
            add_member(out, "log", in_quotes(has_newline ? payload + '\n' : payload));
        } else if (text::is_any(field.key, {"stream", "time", "_p", "logtag"}) ||
                   (is_origin && !holds_secret(field, secrets))) {
            add_member(out, field.key, as_json_value(field.value));
        }
    }
    return out + '}';
}

/// What stands before a wrapped line, made fit to stand before another.
std::string prefix_of(std::string_view line, const Wrapped& wrapped) {
    const auto up_to = [&](std::string_view part) {
        return std::string(line.substr(0, static_cast<std::size_t>(part.data() - line.data())));
    };
    // RFC 5424's message id stays. Its structured data describes one record.
    if (!wrapped.fields.empty())
        return up_to(wrapped.fields).append(wrapped.fields.substr(0, wrapped.fields.find(' '))).append(" - ");
    std::string prefix = up_to(wrapped.payload);
    if (wrapped.partial) prefix[prefix.rfind('P')] = 'F';
    return prefix.ends_with(' ') || prefix.ends_with("\x1b[0m") ? prefix : prefix + ' ';
}

std::optional<Wrapped> wrapper_of(const Specimen& specimen) {
    return text::stream::unwrap(specimen.line, specimen.has_source);
}

/// The pairs of a logfmt record, without the fields of its wrapper, which the assembler puts after them.
std::vector<RawField> pairs_of(const Specimen& specimen, const std::optional<Wrapped>& wrapped) {
    std::string_view line = specimen.text;
    std::string fields;
    if (wrapped) text::stream::append_fields(fields, *wrapped);
    if (line.ends_with(fields)) line.remove_suffix(fields.size());
    return logfmt_fields(line);
}

/// `<12>Mar 14 09:00:07 web shop: text`, the packet of RFC 3164.
bool is_bsd_packet(std::string_view line) {
    text::Cursor cursor{line};
    return cursor.take_form("<%>aaa _9 ");
}

}  // namespace

Specimen Specimen::of(std::string_view bytes, std::string_view unwrapped, bool has_source) {
    const auto first_line = [](std::string_view lines) {
        lines = text::drop(lines, lines.find_first_not_of("\r\n"));
        return text::without_line_end(text::take(lines, lines.find('\n')));
    };
    // Of a container's JSON lines, the last one shows how a whole line ends.
    if (has_source && bytes.starts_with('{')) bytes.remove_prefix(text::without_line_end(bytes).rfind('\n') + 1);
    return {first_line(text::without_bom(bytes)), unwrapped.starts_with('{') ? unwrapped : first_line(unwrapped),
            has_source};
}

std::string_view format_name(const Specimen& specimen) {
    const std::optional<Wrapped> wrapped = wrapper_of(specimen);
    if (wrapped) {
        if (wrapped->escaped) return "Docker's JSON";
        if (wrapped->source == "stdout" || wrapped->source == "stderr") return "CRI";
        if (wrapped->stamped && !wrapped->source.empty()) return "syslog";
    }
    if (!json_fields(specimen.text).empty()) return "JSON";
    return pairs_of(specimen, wrapped).empty() ? "" : "logfmt";
}

std::string in_form_of(const Specimen& specimen, const Summary& summary, const Secrets& secrets) {
    constexpr std::size_t longest_bsd_packet = 1024;
    const std::optional<Wrapped> wrapped = wrapper_of(specimen);
    std::string payload;
    if (const std::vector<RawField> members = json_fields(specimen.text); !members.empty()) {
        payload = as_json(members, summary, secrets);
    } else if (const std::vector<RawField> pairs = pairs_of(specimen, wrapped); !pairs.empty()) {
        payload = as_logfmt(pairs, summary, secrets);
    }
    const bool is_text = payload.empty();
    if (is_text) payload = to_string(summary);
    if (!wrapped) return payload;
    if (wrapped->escaped) return in_docker(specimen.line, payload, secrets);
    std::string line = prefix_of(specimen.line, *wrapped) + payload;
    // The count comes early in the text and so survives a cut. JSON or logfmt would not.
    if (is_text && is_bsd_packet(line)) line.resize(text::clip(line, longest_bsd_packet).size());
    return line;
}

}  // namespace cli
