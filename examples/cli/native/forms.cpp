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
#include <vector>

#include "../json_lines.hpp"
#include "header.hpp"

namespace cli {
namespace {

using stormfold::json_members;
using stormfold::RecordMember;
using stormfold::Redactor;
using stormfold::Summary;
using stormfold::to_quoted;
using stormfold::Wrapper;
using Members = std::vector<RecordMember>;

bool is_any(std::string_view key, std::initializer_list<std::string_view> keys) {
    return std::ranges::find(keys, key) != keys.end();
}

/// Whether a record's format may require the field, so that a summary has it even if it varied.
bool is_required(const RecordMember& field) {
    const std::string_view key = field.key;
    // ECS nests the level and the logger under `log`.
    return field.is_time() || field.is_level() || (key == "log" && field.value.starts_with('{')) ||
           is_any(key, {"instant", "levelno", "PRIORITY", "severityNumber", "severity_number"}) ||
           is_any(key, {"host", "hostname", "host.name", "_HOSTNAME", "kubernetes", "pid", "_PID"});
}

/// The key of the record's message, which the summary's text takes the place of.
std::string_view message_key(const Members& fields, std::string_view fallback) {
    constexpr std::array<std::string_view, 12> keys{
        "msg", "message", "short_message", "MESSAGE", "Message", "@message", "@m", "@mt", "M", "body", "Body", "event"};
    for (const std::string_view key : keys) {
        // A store would refuse a string where the other records have an object, as ECS's have under `event`.
        const auto found = std::ranges::find(fields, key, &RecordMember::key);
        if (found != fields.end() && !found->value.starts_with('{')) return key;
    }
    return std::ranges::find(fields, fallback, &RecordMember::key) == fields.end() ? fallback : "msg";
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

/// The members of the first object in an array.
Members first_in(const Members& object, std::string_view key) {
    const auto array = std::ranges::find(object, key, &RecordMember::key);
    if (array == object.end() || array->value.find('{') == std::string_view::npos) return {};
    return json_members(array->value.substr(array->value.find('{')));
}

/// Writes a summary in the form of one record.
class Writer {
public:
    Writer(const Specimen& specimen, const Redactor& secrets) : specimen_(specimen), secrets_(secrets) {}

    /// `is_timed` says that a wrapper around it has the specimen's time.
    [[nodiscard]] std::string as_json(const Members& fields, const Summary& summary, bool is_timed) const {
        if (const Members resource = first_in(fields, "resourceLogs"); !resource.empty())
            return as_otlp(resource, summary);
        std::string out;
        const std::string_view message = message_key(fields, "message");
        for (const RecordMember& field : copied(fields, message, summary))
            add_member(out, field.key, as_json_value(field.value));
        // Serilog would read braces in `@mt` as holes.
        add_member(out, message == "@mt" ? "@m" : message, to_quoted(line(summary, is_timed || has_time(fields))));
        add_member(out, "stormfold", to_json(summary));
        return out + '}';
    }

    [[nodiscard]] std::string as_logfmt(const Members& fields, const Summary& summary, bool is_timed) const {
        std::string out;
        const auto add = [&](std::string_view key, std::string_view value) {
            out.append(out.empty() ? "" : " ").append(key).append("=").append(value);
        };
        const auto may_stand_bare = [](char c) { return c > ' ' && c < '\x7f' && c != '"' && c != '=' && c != '\\'; };
        const std::string_view message = message_key(fields, "msg");
        for (const RecordMember& field : copied(fields, message, summary)) {
            if (!std::ranges::all_of(field.key, may_stand_bare)) continue;
            if (std::ranges::all_of(field.value, may_stand_bare)) {
                add(field.key, field.value);
            } else {
                add(field.key, field.value.starts_with('"') ? as_json_value(field.value) : to_quoted(field.value));
            }
        }
        add(message, to_quoted(line(summary, is_timed || has_time(fields))));
        add("stormfold.fingerprint", stormfold::to_hex(summary.fingerprint));
        add("stormfold.count", std::to_string(summary.count));
        add("stormfold.passed", std::to_string(summary.passed));
        add("stormfold.first_observed_timestamp", stormfold::to_rfc3339(summary.first_observed));
        add("stormfold.last_observed_timestamp", stormfold::to_rfc3339(summary.last_observed));
        add("stormfold.id", stormfold::to_hex(summary.id));
        return out;
    }

    [[nodiscard]] std::string in_docker(const std::string& log, const Summary& summary) const {
        std::string out;
        std::size_t room = summary.max_bytes / 4;
        for (const RecordMember& field : json_members(specimen_.line)) {
            const bool is_origin = is_header(field) || field.key == "attrs" || field.key.starts_with("container_");
            if (field.key == "log") {
                add_member(out, "log", to_quoted(log));
            } else if (is_any(field.key, {"stream", "time", "_p", "logtag"}) || (is_origin && may_copy(field, room))) {
                add_member(out, field.key, as_json_value(field.value));
            }
        }
        return out + '}';
    }

    [[nodiscard]] std::string line(const Summary& summary, bool is_timed) const {
        return to_string(summary, !(is_timed && specimen_.is_last));
    }

private:
    static bool has_time(const Members& fields) { return std::ranges::any_of(fields, &RecordMember::is_time); }

    /// Whether a field holds no secret and fits in `room`, which it then takes up. A time or a level always fits. Of a
    /// time only the key can be a secret's, since a number of any length may be one.
    [[nodiscard]] bool may_copy(const RecordMember& field, std::size_t& room) const {
        const bool is_essential = (field.is_time() || field.is_level()) && field.value.size() < 64;
        const std::size_t size = is_essential ? 0 : field.key.size() + as_json_value(field.value).size();
        if (size > room ||
            secrets_.finds(std::string(field.key).append("=").append(field.is_time() ? "0" : field.value)))
            return false;
        room -= size;
        return true;
    }

    /// The header and the members that never varied, in up to a quarter of the summary's size.
    [[nodiscard]] Members copied(Members fields, std::string_view message, const Summary& summary) const {
        std::size_t room = summary.max_bytes / 4;
        std::erase_if(fields, [&](const RecordMember& field) {
            const bool is_wanted =
                is_required(field) || (specimen_.steady != nullptr ? specimen_.steady->has(field) : is_header(field));
            return !is_wanted || field.key == message || field.key.starts_with("stormfold") || !may_copy(field, room);
        });
        return fields;
    }

    /// OTLP writes an attribute as `{"key":"password","value":{...}}`.
    [[nodiscard]] bool has_secret_attribute(std::string_view rest) const {
        for (std::size_t at = 0; (at = rest.find(R"("key")")) != std::string_view::npos;) {
            rest.remove_prefix(std::min(rest.find('"', at + 5), rest.size()));
            if (secrets_.finds(stormfold::take_quoted(rest) + "=0")) return true;
        }
        return false;
    }

    /// One log record, with the resource, the scope, the times and the severity of the line's first.
    [[nodiscard]] std::string as_otlp(const Members& resource, const Summary& summary) const {
        std::size_t room = summary.max_bytes / 4;
        const auto object = [&](const Members& fields, std::initializer_list<std::string_view> keys,
                                std::string_view key, const std::string& value) {
            std::string out;
            for (const RecordMember& field : fields) {
                const bool is_time = field.key.ends_with("UnixNano") && field.value.size() < 24;
                if (is_any(field.key, keys) &&
                    (is_time || (!has_secret_attribute(field.value) && may_copy(field, room))))
                    add_member(out, field.key, as_json_value(field.value));
            }
            add_member(out, key, value);
            return out + '}';
        };
        const Members scope = first_in(resource, "scopeLogs");
        std::string record = object(first_in(scope, "logRecords"),
                                    {"timeUnixNano", "observedTimeUnixNano", "severityNumber", "severityText"}, "body",
                                    R"({"stringValue":)" + to_quoted(to_string(summary)) + '}');
        record.insert(record.size() - 1, R"(,"attributes":[{"key":"stormfold.count","value":{"intValue":")" +
                                             std::to_string(summary.count) + R"("}}])");
        const std::string scoped = object(scope, {"scope", "schemaUrl"}, "logRecords", '[' + record + ']');
        return R"({"resourceLogs":[)" + object(resource, {"resource", "schemaUrl"}, "scopeLogs", '[' + scoped + ']') +
               "]}";
    }

    const Specimen& specimen_;
    const Redactor& secrets_;
};

std::optional<Wrapper> wrapper_of(const Specimen& specimen) {
    return stormfold::read_wrapper(specimen.line, specimen.has_source);
}

/// The pairs of a logfmt record, without the fields of its wrapper, which the assembler puts after them.
Members pairs_of(const Specimen& specimen, const std::optional<Wrapper>& wrapper) {
    std::string_view line = specimen.text;
    if (wrapper && line.ends_with(wrapper->suffix)) line.remove_suffix(wrapper->suffix.size());
    return stormfold::logfmt_members(line);
}

/// The first line that is not empty, without its line end.
std::string_view first_line(std::string_view lines) {
    while (lines.starts_with('\r') || lines.starts_with('\n')) lines.remove_prefix(1);
    const std::string_view line = lines.substr(0, lines.find('\n'));
    return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

}  // namespace

Specimen Specimen::of(std::string_view bytes, std::string_view unwrapped, bool has_source) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    // Of a container's JSON lines, the last one shows how a whole line ends.
    if (has_source && bytes.starts_with('{')) bytes.remove_prefix(bytes.rfind('\n', bytes.size() - 2) + 1);
    const std::string_view line = first_line(bytes);
    if (unwrapped.data() == line.data() && unwrapped.size() == line.size()) return {line, line, has_source};
    return {line, unwrapped.starts_with('{') ? unwrapped : first_line(unwrapped), has_source};
}

bool is_header(const RecordMember& field) {
    const std::string_view key = field.key;
    return is_required(field) || is_any(key, {"s", "L", "node", "pod"}) ||
           is_any(key, {"app", "application", "service", "service.name", "source", "stream", "component", "c"}) ||
           is_any(key, {"logger", "logger_name", "loggerName", "log.logger", "name", "channel", "facility"}) ||
           is_any(key, {"SourceContext", "SYSLOG_IDENTIFIER", "_SYSTEMD_UNIT"}) ||
           is_any(key, {"v", "version", "@version", "ecs.version"});
}

Members members_of(const Specimen& specimen) {
    return specimen.text.starts_with('{') ? json_members(specimen.text) : pairs_of(specimen, wrapper_of(specimen));
}

std::string in_form_of(const Specimen& specimen, const Summary& summary, const Redactor& secrets) {
    const std::optional<Wrapper> wrapper = wrapper_of(specimen);
    const Members members = json_members(specimen.text);
    const Members pairs = members.empty() ? pairs_of(specimen, wrapper) : Members();
    const bool is_text = members.empty() && pairs.empty();
    // A record that ends with NUL keeps its wrapper in its text.
    const bool is_unwrapped = !wrapper || specimen.text != specimen.line;
    Header header = is_text ? header_of(is_unwrapped ? specimen.text : wrapper->payload) : Header();
    header.text = shared_header(secrets.redact(header.text), specimen.header);
    const bool is_timed = header.has_time || (wrapper && wrapper->kind != Wrapper::Kind::other);

    // The count comes early in a line of text, and so survives a cut. JSON or logfmt would not.
    std::size_t most_bytes = header.is_syslog_packet ? 1024 : SIZE_MAX;
    if (is_text && wrapper) most_bytes = wrapper->max_line_bytes;
    const Writer writer(specimen, secrets);
    const std::string line = stormfold::fitted(summary, [&](const Summary& part) {
        std::string payload = is_text ? header.text + writer.line(part, is_timed) : "";
        if (!members.empty()) payload = writer.as_json(members, part, is_timed);
        if (!pairs.empty()) payload = writer.as_logfmt(pairs, part, is_timed);
        if (!wrapper || wrapper->kind != Wrapper::Kind::docker) return wrapper ? wrapper->prefix + payload : payload;
        return writer.in_docker(wrapper->has_newline ? payload + '\n' : payload, part);
    });
    return std::string(stormfold::clipped(line, most_bytes));
}

}  // namespace cli
