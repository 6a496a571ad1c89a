#include <stormfold/stream/time.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <utility>

#include "config_file.hpp"
#include "settings.hpp"
#include "start_rule.hpp"

namespace cli {
namespace {

using stormfold::Level;

/// How many distinct records the reports can tell apart, unless `--capacity` says otherwise.
constexpr std::size_t whole_file_capacity = 131'072;

std::chrono::nanoseconds parse_duration(const std::string& text) {
    constexpr std::array<std::pair<std::string_view, double>, 4> nanoseconds_in{
        {{"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}}};
    constexpr double a_year = 8760 * 3600e9;
    if (text == "0") return {};
    char* unit = nullptr;
    const double number = std::strtod(text.c_str(), &unit);
    for (const auto& [name, scale] : nanoseconds_in) {
        if (unit != text.c_str() && name == unit && number >= 0 && number * scale <= a_year) {
            return std::chrono::nanoseconds(static_cast<std::int64_t>(number * scale));
        }
    }
    throw std::invalid_argument("'" + text + "' is not a duration such as 500ms, 2s, 5m or 1h, of at most a year");
}

/// Declares options under one heading of the help.
class Section {
public:
    Section(CLI::App& app, std::string title) : app_(app), title_(std::move(title)) {}

    CLI::Option* flag(const std::string& name, bool& value, const std::string& help) {
        return app_.add_flag(name, value, help)->group(title_);
    }

    template <class T>
    CLI::Option* value(const std::string& name, const std::string& kind, T& value, const std::string& help) {
        CLI::Option* const option = app_.add_option(name, value, help)->type_name(kind)->group(title_);
        // CLI11 alone would take `--spill --stats` for a file of that name.
        const auto refuse_option = [kind](const std::string& text) {
            return text.starts_with("--") ? "needs a " + kind + ", but is followed by " + text : "";
        };
        return kind == "FILE" || kind == "DIR" ? option->check(refuse_option) : option;
    }

    /// `read` refuses a value by throwing `std::invalid_argument`.
    CLI::Option* parsed(const std::string& name, const std::string& kind, const std::string& help,
                        const std::function<void(const std::string&)>& read) {
        const auto named_read = [name, read](const std::string& text) {
            try {
                read(text);
            } catch (const std::invalid_argument& error) {
                throw CLI::ValidationError(name, error.what());
            }
        };
        return app_.add_option_function<std::string>(name, named_read, help)->type_name(kind)->group(title_);
    }

    /// CLI11 alone would read -1 as the largest number, and 010 as 8.
    template <class T>
    void count(const std::string& name, T& value, const std::string& help) {
        parsed(name, "N", help, [&value](const std::string& text) {
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc() || *end != '\0') throw std::invalid_argument("'" + text + "' is not a count");
        });
    }

    void duration(const std::string& name, std::chrono::nanoseconds& value, const std::string& help) {
        parsed(name, "TIME", help, [&value](const std::string& text) { value = parse_duration(text); });
    }

    /// `words` names the enumerators of `Enum` in their order.
    template <class Enum, class Target>
    void choice(const std::string& name, const std::string& kind, const std::vector<std::string>& words, Target& value,
                const std::string& help) {
        parsed(name, kind, help, [words, &value](const std::string& text) {
            const auto found = std::find(words.begin(), words.end(), CLI::detail::to_lower(text));
            if (found == words.end())
                throw std::invalid_argument("'" + text + "' is not one of " + CLI::detail::join(words, ", "));
            value = static_cast<Enum>(found - words.begin());
        });
    }

    void level(const std::string& name, std::optional<Level>& value, const std::string& help) {
        choice<Level>(name, "LEVEL", {"trace", "debug", "info", "warn", "error", "fatal"}, value, help);
    }

    /// May be given many times, each with one value, so that a file name can follow it.
    void list(const std::string& name, const std::string& kind, std::vector<std::string>& values,
              const std::string& help) {
        const auto refuse_empty = [](const std::string& text) { return text.empty() ? "the value is empty" : ""; };
        value(name, kind, values, help)->allow_extra_args(false)->check(refuse_empty);
    }

private:
    CLI::App& app_;
    std::string title_;
};

void declare_input(Section section, Settings& settings) {
    section.parsed("--record-start", "REGEX", "Only a line that starts with this (as in grep -E) starts a record",
                   [&](const std::string& pattern) { settings.starts_record = StartRule(pattern); });
    section.value("--max-record-size", "SIZE", settings.max_record_bytes, "A larger record passes unfolded [1MiB]")
        ->transform(CLI::AsSizeValue(true).description(""));
}

/// A timestamp, a time of day, or a duration that counts back from now.
Period::Bound parse_bound(const std::string& text) {
    using Basis = stormfold::EventTime::Basis;
    const auto [moment, basis] = stormfold::parse_time(text);
    if (basis == Basis::stated || basis == Basis::assumed_year || basis == Basis::assumed_date)
        return {.moment = moment, .lacks_date = basis == Basis::assumed_date};
    try {
        return {.moment = std::chrono::system_clock::now() - parse_duration(text)};
    } catch (const std::invalid_argument&) {
        throw std::invalid_argument("'" + text +
                                    "' is not a time such as 2026-03-01T09:15:00Z, 2026-03-01, 09:15 or 30m");
    }
}

void declare_event_time(Section section, Settings& settings) {
    section.flag("--event-time", settings.event_time,
                 "Run windows on the records' timestamps, and merge files by them");
    section.list("--baseline", "FILE", settings.baseline, "With --timeline: mark what is new since this log");
    section.parsed("--since", "WHEN", "In a table or --unfold: leave out earlier records",
                   [&](const std::string& text) { settings.period.since = parse_bound(text); });
    section.parsed("--until", "WHEN", "In a table or --unfold: leave out later records",
                   [&](const std::string& text) { settings.period.until = parse_bound(text); });
    section.choice<stormfold::DateOrder>("--date-order", "ORDER", {"ymd", "mdy", "dmy"},
                                         settings.time_options.date_order, "Of a date like 01/02/03: ymd, mdy, dmy");
    section.parsed("--year", "YEAR", "Of the first record, where timestamps have none", [&](const std::string& text) {
        int& year = settings.time_options.year.emplace();
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), year);
        if (error != std::errc() || *end != '\0' || year < 1970 || year > 2199)
            throw std::invalid_argument("'" + text + "' is not a year from 1970 to 2199");
    });
}

std::uint64_t parse_stack_hash(const std::string& text) {
    std::string_view digits = text;
    for (const std::string_view prefix : {"StackHash=", "0x"}) {
        if (digits.starts_with(prefix)) digits.remove_prefix(prefix.size());
    }
    std::uint64_t hash = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), hash, 16);
    if (error != std::errc() || *end != '\0')
        throw std::invalid_argument("'" + text + "' is not a hash such as 0x5a2b70cb3bf66a70");
    return hash;
}

void declare_spill(Section section, Settings& settings) {
    const auto refuse_empty = [](const std::string& text) { return text.empty() ? "the value is empty" : ""; };
    CLI::Option* spill = section.value("--spill", "FILE", settings.spill, "Keep them in this ring file");
    spill->check(refuse_empty)->excludes("--top", "--timeline", "--explain");
    section.value("--spill-size", "SIZE", settings.spill_size, "Of a new ring, from 64KiB to 16GiB [64MiB]")
        ->transform(CLI::AsSizeValue(true).description(""))
        ->needs(spill);
    CLI::Option* unfold =
        section.value("--unfold", "FILE", settings.unfold, "Print only those in this ring, oldest first");
    unfold->check(refuse_empty)->excludes("FILE", "--spill", "--run", "--top", "--timeline", "--explain");
    section
        .parsed("--stack-hash", "HASH", "With --unfold: only those that the summaries with this StackHash count",
                [&](const std::string& text) { settings.stack_hash = parse_stack_hash(text); })
        ->needs(unfold);
}

void declare_timing(Section section, stormfold::Options& options) {
    section.duration("--window", options.window, "A group closes after this much silence [2s]");
    section.duration("--report-interval", options.report_interval, "Summarise a running storm this often [2s]");
    section.duration("--refresh-interval", options.refresh_interval, "Show a storm's record again; 0 is never [60s]");
    section.duration("--backoff", options.backoff, "The longest window and intervals of a slow fault; 0 is off [5m]");
    section.flag("--closing-notice,!--no-closing-notice", options.closing_notice,
                 "Say that a storm has ended, even with count=0 [on]");
    section.count("--max-summary-bytes", options.max_summary_bytes, "A summary is shortened to fit this [4096]");
    section.count("--batch-limit", options.batch_limit, "Also summarise at this many repeats; 0 is off [0]");
    section.count("--capacity", options.capacity,
                  "Distinct records tracked [4096; " + std::to_string(whole_file_capacity) + " for the reports]");
}

void declare_passing(Section section, Settings& settings) {
    stormfold::Options& options = settings.options;
    section.count("--pass-first", options.pass_first, "Records of a group that pass before it folds [1]");
    section.level("--min-level", options.min_level, "Lower levels pass: trace, debug, info, warn, error, fatal");
    section.level("--always-pass", options.always_pass, "This level and higher ones pass");
    section.list("--keep", "TEXT", settings.keep, "A record that contains this passes");
    section.flag("--dry-run", options.dry_run, "Pass everything, and still write the summaries");
}

void declare_grouping(Section section, Settings& settings) {
    stormfold::Options& options = settings.options;
    stormfold::MaskRules& rules = settings.mask_rules;
    section.choice<EmbedderKind>("--embedder", "NAME", {"none", "simhash", "minilm"}, settings.embedder,
                                 "What folds variants of a trace: none, simhash, minilm [simhash]");
    section.value("--model", "DIR", settings.model, "The folder of the model for --embedder minilm");
    section.value("--similarity", "COSINE", options.similarity, "A trace above this joins a group [the embedder's]");
    section.value("--worker-budget", "SHARE", options.worker_budget, "The share of a core for minilm [0.05]");
    section.list("--keep-after", "WORD", rules.keep_after, "A number after this word tells faults apart");
    section.list("--keep-field", "KEY", rules.keep_fields, "The whole value of this field tells faults apart");
    section.list("--mask-field", "NAME", rules.mask_fields, "The value of this field never tells faults apart");
    section.list("--application-prefix", "TEXT", options.application_prefixes, "Frames that start so are yours");
    section.list("--library-prefix", "TEXT", options.library_prefixes, "Frames that start so are a library's");
}

/// Moves what follows `--run … --` into `command`, and returns how many arguments are left. CLI11 never sees these,
/// since it would split one such as `[a,b]`.
int take_command(int argc, const char* const* argv, std::vector<std::string>& command) {
    const char* const* const end = argv + argc;
    const char* const* const run = std::find(argv, end, std::string_view("--run"));
    const char* const* const dashes = std::find(run, end, std::string_view("--"));
    if (dashes != end) command.assign(dashes + 1, end);
    return static_cast<int>(dashes - argv);
}

/// The library's sentence about a bad option, with the option spelled as its flag.
std::string as_flag(std::string_view sentence) {
    std::string text = "--" + std::string(sentence);
    std::replace(text.begin(), std::find(text.begin(), text.end(), ' '), '_', '-');
    return text;
}

void check(const Settings& settings) {
    const bool minilm = settings.embedder == EmbedderKind::minilm;
    if (const auto problem = validate(settings.options); !problem.empty()) throw CLI::ValidationError(as_flag(problem));
    if (settings.max_record_bytes == 0 || settings.max_record_bytes > std::size_t{1} << 30U) {
        throw CLI::ValidationError("--max-record-size must be from 1 byte to 1GiB");
    }
    if (!settings.command.empty() && settings.mode != Mode::filter)
        throw CLI::ValidationError(
            "--run cannot be used with --top, --timeline or --explain; pipe the command instead");
    if (minilm && settings.model.empty()) throw CLI::ValidationError("--embedder minilm needs --model DIR");
    if (!minilm && !settings.model.empty()) throw CLI::ValidationError("--model needs --embedder minilm");
    if (!settings.baseline.empty() && settings.mode != Mode::timeline)
        throw CLI::ValidationError("--baseline needs --timeline");
    if (settings.period.is_bounded() && !settings.makes_table() && settings.unfold.empty())
        throw CLI::ValidationError("--since and --until need --timeline, --top or --unfold");
    if (settings.period.is_backwards()) throw CLI::ValidationError("--since is later than --until");
    if ((settings.time_options.date_order || settings.time_options.year) && !settings.event_time)
        throw CLI::ValidationError("--date-order and --year need --timeline or --event-time");
    if (std::ranges::count(settings.baseline, "-") != 0 && std::ranges::count(settings.files, "-") != 0)
        throw CLI::ValidationError("standard input cannot be both the log and its baseline");
}

std::string version() {
    return "stormfold " + std::to_string(STORMFOLD_VERSION_MAJOR) + '.' + std::to_string(STORMFOLD_VERSION_MINOR) +
           '.' + std::to_string(STORMFOLD_VERSION_PATCH);
}

}  // namespace

std::variant<Settings, ExitStatus> parse_arguments(int argc, const char* const* argv) {
    Settings settings;
    bool run = false;
    bool zero = false;
    bool no_learn = false;
    bool no_novel = false;
    bool no_values = false;
    bool explain = false;
    bool top = false;
    bool timeline = false;

    CLI::App app("Folds log storms: passes the first record of each fault, and counts its repeats.", "stormfold");
    app.get_formatter()->column_width(32);
    app.footer(
        "Examples:\n"
        "  kubectl logs -f deploy/gateway | stormfold --min-level warn\n"
        "  stormfold --config /etc/stormfold.conf --run -- ./gateway\n"
        "  stormfold --top gateway.log | head\n"
        "  stormfold --timeline --baseline gateway.log.1.gz gateway.log");
    app.failure_message([](const CLI::App*, const CLI::Error& error) {
        return "stormfold: " + std::string(error.what()) + "\nTry 'stormfold --help'.\n";
    });
    app.set_version_flag("--version", version(), "Print the version and exit");
    app.add_option("FILE", settings.files, "Read in turn; - or none is standard input")->type_name("");

    Section output(app, "Output");
    output.choice<Format>("--format", "FORM", {"text", "json", "native"}, settings.format,
                          "Of summaries and tables: text, json, or native, the log's own [native]");
    output.flag("--stats", settings.stats, "Print totals on standard error at the end");
    CLI::Option* top_flag = output.flag("--top", top, "Print only a table of the groups, largest first");
    CLI::Option* timeline_flag =
        output.flag("--timeline", timeline, "Print only a table of the faults, and when each happened");
    timeline_flag->excludes(top_flag);
    output.flag("--explain", explain, "Print only each record's verdict, as JSON")->excludes(top_flag, timeline_flag);

    Section service(app, "As a service");
    app.set_config("--config", "", "Read options from lines of name = value")->type_name("FILE")->group("As a service");
    app.config_formatter(std::make_shared<ConfigFile>(app));
    service.flag("--run", run, "Run the command after --, and fold its output and its errors apart")
        ->configurable(false);
    service.value("--output", "FILE", settings.output, "Append to this file, which SIGHUP reopens");
    service.duration("--stop-timeout", settings.stop_timeout,
                     "After a stop signal, read on for this long at most [10s]");

    Section input(app, "Input");
    declare_input(input, settings);
    input.flag("-z,--zero-terminated", zero, "Records end with NUL, in and out")->excludes("--record-start");
    declare_event_time({app, "The log's own time (WHEN is like 2026-03-01T09:15, 09:15, or 30m before now)"}, settings);
    declare_spill({app, "Suppressed records"}, settings);
    declare_passing({app, "What passes"}, settings);
    declare_timing({app, "Windows (TIME is like 500ms, 2s, 5m or 1h)"}, settings.options);
    Section grouping(app, "What folds together");
    grouping.flag("--no-learn", no_learn, "Do not learn which words of a plain line are values");
    grouping.flag("--no-novel", no_novel, "Do not pass a record for a new value at a steady place");
    grouping.flag("--no-values", no_values, "Do not say in summaries what the suppressed records held");
    declare_grouping(grouping, settings);
    Section secrets(app, "Secrets, which summaries and tables leave out");
    secrets.list("--secret-key", "KEY", settings.options.secret_keys, "The value of this key is one too");
    secrets.list("--show-field", "KEY", settings.options.shown_fields, "The value of this field is none");

    try {
        app.parse(take_command(argc, argv, settings.command), argv);
        if (run == settings.command.empty() || (run && !settings.files.empty()))
            throw CLI::ValidationError("--run takes no files, and needs a command after --, as in --run -- ./server");
        if (settings.output == "-") settings.output.clear();
        if (settings.files.empty()) settings.files.emplace_back("-");
        if (explain) settings.mode = Mode::explain;
        if (top) settings.mode = Mode::top;
        if (timeline) settings.mode = Mode::timeline;
        if (timeline || settings.period.is_bounded()) settings.event_time = true;
        check(settings);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? ExitStatus::success : ExitStatus::usage;
    }

    if (zero) settings.terminator = '\0';
    if (settings.mode != Mode::filter && app.count("--capacity") == 0) settings.options.capacity = whole_file_capacity;
    if (settings.event_time) settings.options.id_seed = 0;
    settings.options.learn_slots = !no_learn;
    settings.options.pass_novel = !no_novel;
    settings.shows_values = !no_values;
    // The timeline needs values to judge its novel rows, even if it does not show them.
    settings.options.report_values = settings.mode == Mode::timeline || (settings.mode == Mode::filter && !no_values);
    return settings;
}

}  // namespace cli
