#pragma once

#include <stormfold/mask/rules.hpp>
#include <stormfold/options.hpp>
#include <stormfold/redactor.hpp>
#include <stormfold/stream/event_time.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "period.hpp"

namespace cli {

enum class Mode { filter, explain, top, timeline };
enum class Format { text, json, native };
enum class EmbedderKind { none, simhash, minilm };
/// With `--run` it may be any other value too, which is the command's.
enum class ExitStatus { success = 0, failure = 1, usage = 2, cannot_run = 126, not_found = 127 };

/// Everything that the command line says.
struct Settings {
    std::vector<std::string> files{};    ///< Never empty; "-" is standard input.
    std::vector<std::string> command{};  ///< With `--run`, whose streams are read in place of files.
    std::string output{};                ///< Empty for standard output.
    std::chrono::nanoseconds stop_timeout = std::chrono::seconds(10);
    Mode mode = Mode::filter;
    Format format = Format::native;
    bool stats = false;
    bool shows_values = true;

    char terminator = '\n';
    std::size_t max_record_bytes = 1 << 20;
    std::function<bool(std::string_view line)> starts_record{};

    bool event_time = false;  ///< Records get their own times, and several files merge by them.
    stormfold::TimeOptions time_options{};
    Period period{};
    std::vector<std::string> baseline{};

    std::string spill{};  ///< `open_spill` puts it in `options`.
    std::optional<std::uint64_t> spill_size{};
    std::string unfold{};  ///< A spill to print, in place of folding.
    std::optional<std::uint64_t> stack_hash{};

    stormfold::Options options{.always_pass = std::nullopt};
    EmbedderKind embedder = EmbedderKind::simhash;
    std::string model{};
    std::vector<std::string> keep{};
    stormfold::MaskRules mask_rules{};

    /// For the text that the tool restates by itself.
    [[nodiscard]] stormfold::Redactor secrets() const { return stormfold::Redactor(options, mask_rules); }

    /// Whether the output is one table of the whole input, in which no window ever ends.
    [[nodiscard]] bool makes_table() const { return mode == Mode::top || mode == Mode::timeline; }
    /// Whether input that cannot be read as a log is copied, where other modes unpack or refuse it.
    [[nodiscard]] bool is_plain_filter() const { return mode == Mode::filter && !event_time; }
};

/// The settings, or the status to exit with once help, the version or a mistake has been printed.
std::variant<Settings, ExitStatus> parse_arguments(int argc, const char* const* argv);

}  // namespace cli
