#pragma once

#include <stormfold/detail/text/bytes.hpp>
#include <stormfold/record.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

namespace detail {
class SpillHook;
}  // namespace detail

/// What a `Deduplicator` folds, and how often it reports. Set members by name: `{.window = 5s, .capacity = 1024}`.
struct Options {
    /// A storm ends when none of its records has been seen for this long; the next one passes. See also `backoff`.
    std::chrono::nanoseconds window = std::chrono::seconds(2);
    /// A running storm is summarised this often, if its records are longer than the summary.
    std::chrono::nanoseconds report_interval = std::chrono::seconds(2);
    /// Also summarise a group at this many repeats. 0 is off.
    std::uint64_t batch_limit = 0;
    /// How many distinct records are tracked at once.
    std::size_t capacity = 4096;
    /// Records of a storm that pass before suppression starts.
    std::uint64_t pass_first = 1;
    /// A long storm lets one whole record through this often, so that a rotated file still has one. 0 is off.
    std::chrono::nanoseconds refresh_interval = std::chrono::seconds(60);
    /// Lower levels pass untouched. While it is unset, a group below warn folds only while it has 100 records in two
    /// seconds, and a logger adapter takes it for warn.
    std::optional<Level> min_level{};
    /// This level and those above it pass, after every pending summary.
    std::optional<Level> always_pass = Level::fatal;
    /// Cosine above which a trace joins a cluster. Unset means the embedder's own threshold.
    std::optional<double> similarity{};
    /// Count and summarise as usual, but tell the host to log everything.
    bool dry_run = false;
    /// Fold plain lines that differ in a word, once several values have been seen in its place.
    bool learn_slots = true;
    /// Frames whose name or path starts with one of these are the application's, whatever they look like.
    std::vector<std::string> application_prefixes{};
    /// Frames whose name or path starts with one of these are a library's.
    std::vector<std::string> library_prefixes{};
    /// The share of one core that an embedder on a worker may use in the long run.
    double worker_budget = 0.05;
    /// The window of a slow fault is ten of its own gaps, up to this limit. It is summarised and refreshed at least
    /// this often. With 0, a fault whose records are more than `window` apart is never folded.
    std::chrono::nanoseconds backoff = std::chrono::minutes(5);
    /// When a storm ends with nothing left to count, say so in a summary whose `count` is 0.
    bool closing_notice = true;
    /// Makes `Summary::id` repeatable, for replaying a log. Unset means a seed that no other process or run has.
    std::optional<std::uint64_t> id_seed{};
    /// Pass a record that has a new value at a place that has been steady, such as a second backend's address.
    bool pass_novel = true;
    /// Say in each summary what its suppressed records held. Summaries then carry the log's data.
    bool report_values = true;
    /// More keys whose values no summary or `Novelty` shows, besides `password`, `token` and the other built-in ones.
    std::vector<std::string> secret_keys{};
    /// Fields whose values are shown although they look secret, such as an `order_id` of sixteen digits.
    std::vector<std::string> shown_fields{};
    /// Keeps every suppressed record in a file. `Spill::open`, in `stormfold/spill.hpp`, makes one.
    std::shared_ptr<detail::SpillHook> spill{};
    /// A summary is shortened to fit this, in any form, with 256 bytes to spare for a logger's header.
    std::size_t max_summary_bytes = 4096;
};

/// The first bad option, as a sentence that starts with its name; empty if all are good.
///
/// A `Deduplicator` refuses the same options at construction. Hosts built without exceptions call this first.
[[nodiscard]] inline std::string_view validate(const Options& options) noexcept {
    const auto is_fraction = [](double value) { return value > 0 && value <= 1; };
    const auto has_empty = [](const auto& list) { return std::count(list.begin(), list.end(), "") != 0; };
    const auto is_letter = [](char c) { return detail::is_letter(c) || (c & 0x80) != 0; };
    const auto is_name = [&](std::string_view name) {
        return name.size() <= 64 && name.find(',') == std::string_view::npos &&
               std::any_of(name.begin(), name.end(), is_letter);
    };
    const auto are_names = [&](const auto& names) { return std::all_of(names.begin(), names.end(), is_name); };
    if (options.window.count() <= 0) return "window must be above zero";
    if (options.report_interval.count() <= 0) return "report_interval must be above zero";
    if (options.capacity == 0 || options.capacity > 16'777'216) return "capacity must be from 1 to 16777216";
    if (options.pass_first == 0) return "pass_first must be at least 1: the first record of a group always passes";
    if (options.refresh_interval.count() < 0) return "refresh_interval must not be negative";
    if (options.min_level > Level::fatal) return "min_level must be a level from trace to fatal";
    if (options.always_pass > Level::fatal) return "always_pass must be a level from trace to fatal";
    if (!is_fraction(options.similarity.value_or(1))) return "similarity must be above 0 and at most 1";
    if (has_empty(options.application_prefixes)) return "application_prefixes must not hold an empty prefix";
    if (has_empty(options.library_prefixes)) return "library_prefixes must not hold an empty prefix";
    if (!is_fraction(options.worker_budget)) return "worker_budget must be above 0 and at most 1";
    if (options.backoff.count() < 0) return "backoff must not be negative";
    if (!are_names(options.secret_keys))
        return "secret_keys must hold names of 1 to 64 bytes that have a letter and no comma";
    if (!are_names(options.shown_fields))
        return "shown_fields must hold names of 1 to 64 bytes that have a letter and no comma";
    if (options.max_summary_bytes < 2048) return "max_summary_bytes must be at least 2048";
    return {};
}

}  // namespace stormfold::inline STORMFOLD_ABI
