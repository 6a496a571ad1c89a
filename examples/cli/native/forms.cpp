#include "forms.hpp"

#include <stormfold/stream/members.hpp>
#include <stormfold/stream/time.hpp>
#include <stormfold/stream/wrapper.hpp>
#include <stormfold/summary_json.hpp>
#include <stormfold/text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <optional>

#include "../json_lines.hpp"

namespace cli {
namespace {

using stormfold::json_members;
using stormfold::RecordMember;
using stormfold::Redactor;
using stormfold::Summary;
using stormfold::to_quoted;
using stormfold::Wrapper;

bool is_any(std::string_view key, std::initializer_list<std::string_view> keys) {
    return std::ranges::find(keys, key) != keys.end();
}

/// Whether the field says when, how gravely, where or by what a record was logged. Other fields describe one request,
/// and would be wrong for the rest of a summary's records.
bool is_header(const RecordMember& field) {
    const std::string_view key = field.key;
    return field.is_time() || field.is_level() ||
           is_any(key, {"instant", "levelno", "PRIORITY", "s", "severityNumber", "severity_number", "L"}) ||
           is_any(key, {"host", "hostname", "host.name", "_HOSTNAME", "node", "pod", "kubernetes", "pid"}) ||
           is_any(key, {"app", "application", "service", "service.name", "source", "stream", "component", "c"}) ||
           is_any(key, {"logger", "logger_name", "loggerName", "log.logger", "name", "channel", "facility"}) ||
           is_any(key, {"SourceContext", "SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT", "_PID"}) ||
           is_any(key, {"v", "version", "@version", "ecs.version"});
}

/// Of a time only the key counts, since a number of any length may be one.
bool holds_secret(const RecordMember& field, const Redactor& secrets) {
    return secrets.finds(std::string(field.key).append("=").append(field.is_time() ? "0" : field.value));
}

/// The key of the record's message, which the summary's text takes the place of.
std::string_view message_key(const std::vector<RecordMember>& fields, std::string_view fallback) {
    constexpr std::array<std::string_view, 12> keys{
        "msg", "message", "short_message", "MESSAGE", "Message", "@message", "@m", "@mt", "M", "body", "Body", "event"};
    for (const std::string_view key : keys) {
        if (std::ranges::find(fields, key, &RecordMember::key) != fields.end())
            return key == "@mt" ? "@m" : key;  // Serilog would read braces in `@mt` as holes.
    }
    return fallback;
}

/// A value as valid JSON: itself if it is, or else a string of its bytes.
std::string as_json_value(std::string_view value) {
    if (is_json(value)) return std::string(value);
    const bool has_quotes = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
    return to_quoted(has_quotes ? value.substr(1, value.size() - 2) : value);
}

void add_member(std::string& object, std::string_view key, std::string_view value) {
    object.append(object.empty() ? "{" : ",").append(to_quoted(key)).append(":");
    // In valid JSON a line end can only stand between tokens.
    std::ranges::remove_copy_if(value, std::back_inserter(object), [](char c) { return c == '\n' || c == '\r'; });
}

std::string as_json(const std::vector<RecordMember>& fields, const Summary& summary, const Redactor& secrets) {
    std::string out;
    for (const RecordMember& field : fields) {
        if (holds_secret(field, secrets)) continue;
        // ECS nests the level and the logger under `log`.
        if (is_header(field) || (field.key == "log" && field.value.starts_with('{')))
            add_member(out, field.key, as_json_value(field.value));
    }
    add_member(out, message_key(fields, "message"), to_quoted(to_string(summary)));
    add_member(out, "stormfold", to_json(summary));
    return out + '}';
}

std::string as_logfmt(const std::vector<RecordMember>& fields, const Summary& summary, const Redactor& secrets) {
    std::string out;
    const auto add = [&](std::string_view key, std::string_view value) {
        out.append(out.empty() ? "" : " ").append(key).append("=").append(value);
    };
    const auto may_stand_bare = [](char c) { return c > ' ' && c < '\x7f' && c != '"' && c != '=' && c != '\\'; };
    for (const RecordMember& field : fields) {
        if (!is_header(field) || holds_secret(field, secrets)) continue;
        if (std::ranges::all_of(field.value, may_stand_bare)) {
            add(field.key, field.value);
        } else {
            add(field.key, field.value.starts_with('"') ? as_json_value(field.value) : to_quoted(field.value));
        }
    }
    add(message_key(fields, "msg"), to_quoted(to_string(summary)));
    add("stormfold.fingerprint", stormfold::to_hex(summary.fingerprint));
    add("stormfold.count", std::to_string(summary.count));
    add("stormfold.passed", std::to_string(summary.passed));
    add("stormfold.first_observed_timestamp", stormfold::to_rfc3339(summary.first_observed));
    add("stormfold.last_observed_timestamp", stormfold::to_rfc3339(summary.last_observed));
    add("stormfold.id", stormfold::to_hex(summary.id));
    return out;
}

std::string in_docker(std::string_view line, const std::string& log, const Redactor& secrets) {
    std::string out;
    for (const RecordMember& field : json_members(line)) {
        const bool is_origin = is_header(field) || field.key == "attrs" || field.key.starts_with("container_");
        if (field.key == "log") {
            add_member(out, "log", to_quoted(log));
        } else if (is_any(field.key, {"stream", "time", "_p", "logtag"}) ||
                   (is_origin && !holds_secret(field, secrets))) {
            add_member(out, field.key, as_json_value(field.value));
        }
    }
    return out + '}';
}

std::optional<Wrapper> wrapper_of(const Specimen& specimen) {
    return stormfold::read_wrapper(specimen.line, specimen.has_source);
}

/// The pairs of a logfmt record, without the fields of its wrapper, which the assembler puts after them.
std::vector<RecordMember> pairs_of(const Specimen& specimen, const std::optional<Wrapper>& wrapper) {
    std::string_view line = specimen.text;
    if (wrapper && line.ends_with(wrapper->suffix)) line.remove_suffix(wrapper->suffix.size());
    return stormfold::logfmt_members(line);
}

/// The first line that is not empty, without its line end.
std::string_view first_line(std::string_view lines) {
    lines.remove_prefix(std::min(lines.find_first_not_of("\r\n"), lines.size()));
    const std::string_view line = lines.substr(0, lines.find('\n'));
    return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

}  // namespace

Specimen Specimen::of(std::string_view bytes, std::string_view unwrapped, bool has_source) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    // Of a container's JSON lines, the last one shows how a whole line ends.
    if (has_source && bytes.starts_with('{')) bytes.remove_prefix(bytes.rfind('\n', bytes.size() - 2) + 1);
    return {first_line(bytes), unwrapped.starts_with('{') ? unwrapped : first_line(unwrapped), has_source};
}

std::string_view format_name(const Specimen& specimen) {
    const std::optional<Wrapper> wrapper = wrapper_of(specimen);
    if (wrapper) {
        if (wrapper->kind == Wrapper::Kind::docker) return "Docker's JSON";
        if (wrapper->kind == Wrapper::Kind::cri) return "CRI";
        if (wrapper->kind == Wrapper::Kind::syslog) return "syslog";
    }
    if (!json_members(specimen.text).empty()) return "JSON";
    return pairs_of(specimen, wrapper).empty() ? "" : "logfmt";
}

std::string in_form_of(const Specimen& specimen, const Summary& summary, const Redactor& secrets) {
    const std::optional<Wrapper> wrapper = wrapper_of(specimen);
    std::string payload;
    if (const std::vector<RecordMember> members = json_members(specimen.text); !members.empty()) {
        payload = as_json(members, summary, secrets);
    } else if (const std::vector<RecordMember> pairs = pairs_of(specimen, wrapper); !pairs.empty()) {
        payload = as_logfmt(pairs, summary, secrets);
    }
    const bool is_text = payload.empty();
    if (is_text) payload = to_string(summary);
    if (!wrapper) return payload;
    if (wrapper->kind == Wrapper::Kind::docker)
        return in_docker(specimen.line, wrapper->has_newline ? payload + '\n' : payload, secrets);
    std::string line = wrapper->prefix + payload;
    // The count comes early in the text and so survives a cut. JSON or logfmt would not.
    if (is_text) line.resize(stormfold::clipped(line, wrapper->max_line_bytes).size());
    return line;
}

}  // namespace cli
