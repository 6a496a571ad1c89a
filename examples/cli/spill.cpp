#include "spill.hpp"

#include <stormfold/spill.hpp>
#include <stormfold/stream/time.hpp>
#include <stormfold/summary.hpp>
#include <stormfold/text.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "destination.hpp"
#include "messages.hpp"
#include "origin.hpp"
#include "output.hpp"

namespace cli {
namespace {

/// Text written into a spill would ruin both. Files are compared, not names, so a link or `>>` is caught too.
void refuse_as_output(const std::string& spill, const Settings& settings) {
    struct stat ring{};
    if (stat(spill.c_str(), &ring) != 0) return;
    struct stat output{};
    const auto is_ring = [&](int status) {
        return status == 0 && ring.st_dev == output.st_dev && ring.st_ino == output.st_ino;
    };
    if (is_ring(settings.output.empty() ? fstat(STDOUT_FILENO, &output) : stat(settings.output.c_str(), &output)) ||
        is_ring(fstat(STDERR_FILENO, &output)))
        throw std::runtime_error(spill + " is both the spill and the output; give each a file of its own");
}

bool has_line_end(const stormfold::SpilledRecord& record) {
    return record.is_original && (record.text.ends_with('\n') || record.text.ends_with('\0'));
}

/// The text leaves out its last line end, as a record does that a program has spilled.
std::string to_json(const stormfold::SpilledRecord& record) {
    std::string out = R"({"time":")" + stormfold::to_rfc3339(record.time);
    out.append(R"(","level":")").append(to_string(record.level)).append(R"(","tags":[)");
    for (const std::string_view tag : record.tags)
        out.append(out.ends_with('[') ? "" : ",").append(stormfold::to_quoted(tag));
    const std::string_view text = record.text.substr(0, record.text.size() - (has_line_end(record) ? 1 : 0));
    return out + R"(],"group":")" + stormfold::to_hex(record.group) + R"(","message":)" + stormfold::to_quoted(text) +
           '}';
}

std::string describe_reach(const stormfold::SpillReader& reader, const stormfold::SpilledRecord* oldest) {
    if (oldest == nullptr)
        return reader.has_wrapped() ? "its records gave way before they could be read" : "it has no records";
    return "it reaches back to " + stormfold::to_rfc3339(oldest->time) +
           (reader.has_wrapped() ? "; older records have given way" : "");
}

}  // namespace

void open_spill(Settings& settings) {
    if (settings.spill.empty()) return;
    refuse_as_output(settings.spill, settings);
    settings.options.spill = stormfold::Spill::open(settings.spill, settings.spill_size);
    refuse_as_output(settings.spill, settings);  // The file may not have existed before.
}

void spill_late_blank(const Settings& settings, const stormfold::AssembledRecord& blank,
                      const stormfold::AssembledRecord& start, std::uint64_t group) {
    using Wall = std::chrono::system_clock;
    const auto spill = std::dynamic_pointer_cast<stormfold::Spill>(settings.options.spill);
    if (!spill) return;
    const std::string tag = std::string(source_tag).append(start.source);
    const std::string_view view = tag;
    spill->append({.text = blank.bytes,
                   .time = start.time.is_known() ? floor<Wall::duration>(start.time.value) : Wall::now(),
                   .level = start.level.value_or(stormfold::Record().level),
                   .tags = std::span(&view, start.source.empty() ? 0 : 1),
                   .group = group,
                   .is_original = true});
}

ExitStatus unfold(const Settings& settings) {
    refuse_as_output(settings.unfold, settings);
    const auto reader = stormfold::SpillReader::open(settings.unfold);
    Destination destination(settings, STDOUT_FILENO);
    Output output(destination);
    Period period = settings.period;
    bool is_inside_line = false;  // A log's missing final line end is supplied only when something follows it.
    bool has_hash = false;

    const stormfold::SpilledRecord* record = reader->next();
    complain(settings.unfold + ": " + describe_reach(*reader, record));
    for (; record != nullptr; record = reader->next()) {
        has_hash = has_hash || settings.stack_hash == record->group;
        // A bound that is copied from a summary has been cut to milliseconds.
        if (!period.holds(record->time) && !period.holds(floor<std::chrono::milliseconds>(record->time))) continue;
        if (settings.stack_hash.value_or(record->group) != record->group) continue;
        if (settings.format == Format::json) {
            output.write_line(to_json(*record), settings.terminator);
            continue;
        }
        if (is_inside_line) output.write_line("", settings.terminator);
        output.write(record->text);
        if (!record->is_original && !record->text.ends_with(settings.terminator))
            output.write_line("", settings.terminator);
        is_inside_line = record->is_original && !has_line_end(*record);
    }
    output.flush();
    if (settings.stack_hash && !has_hash)
        complain(settings.unfold + ": no record has that hash; copy StackHash from a summary in the log");
    for (const std::string& skipped : reader->skipped())
        complain(settings.unfold + ": " + skipped + ", so its records are left out");
    return ExitStatus::success;
}

}  // namespace cli
