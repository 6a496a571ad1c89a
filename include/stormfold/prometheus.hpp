#pragma once

#include <stormfold/stats.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// One deduplicator's figures, and the value of the `deduplicator` label that tells them from the others'.
struct NamedStats {
    std::string_view name{};  ///< UTF-8. Empty means no label.
    Stats stats{};
};

namespace detail {

template <class Value>
struct Metric {
    std::string_view name;
    Value Stats::* value;
    std::string_view help;
};

inline constexpr auto metrics = std::to_array<Metric<std::uint64_t>>({
    {"stormfold_records_total", &Stats::records, "Records checked."},
    {"stormfold_passed_total", &Stats::passed, "Records that passed."},
    {"stormfold_suppressed_total", &Stats::suppressed, "Records suppressed."},
    {"stormfold_summaries_total", &Stats::summaries, "Summaries reported."},
    {"stormfold_misses_total", &Stats::misses, "Records whose fingerprint stage 1 did not know."},
    {"stormfold_evictions_total", &Stats::evictions, "Buckets taken from an open group because the table was full."},
    {"stormfold_untracked_total", &Stats::untracked, "Records passed because they could not be counted."},
    {"stormfold_clusters", &Stats::clusters, "Cluster heads whose storm still runs."},
    {"stormfold_queued", &Stats::queued, "Traces that stage 2 has yet to finish."},
    {"stormfold_queue_overflows_total", &Stats::queue_overflows, "Traces that the queue of stage 2 refused."},
    {"stormfold_embedder_failures_total", &Stats::embedder_failures, "Traces for which the embedder failed."},
    {"stormfold_handler_failures_total", &Stats::handler_failures, "Summaries for which the handler threw."},
    {"stormfold_unspilled_total", &Stats::unspilled, "Suppressed records that the spill could not keep."},
    {"stormfold_open_storms", &Stats::open_storms, "Storms that are being folded now."},
});

inline constexpr auto metrics_by_level = std::to_array<Metric<ByLevel>>({
    {"stormfold_passed_by_level_total", &Stats::passed_by_level, "Records that passed, by level."},
    {"stormfold_suppressed_by_level_total", &Stats::suppressed_by_level, "Records suppressed, by level."},
});

inline void append_sample(std::string& out, std::string_view deduplicator, std::uint64_t value,
                          std::string labels = {}) {
    if (!deduplicator.empty()) labels += labels.empty() ? "deduplicator=\"" : ",deduplicator=\"";
    for (const char c : deduplicator) {
        if (c == '\\' || c == '"' || c == '\n') labels += '\\';
        labels += c == '\n' ? 'n' : c;
    }
    if (!deduplicator.empty()) labels += '"';
    out.append(labels.empty() ? "" : '{' + labels + '}').append(" ").append(std::to_string(value)).append("\n");
}

}  // namespace detail

/// Several deduplicators in Prometheus's text format 0.0.4, which allows each metric to be described only once.
[[nodiscard]] inline std::string to_prometheus(std::span<const NamedStats> sources) {
    std::string out;
    const auto describe = [&](std::string_view name, std::string_view help) {
        out.append("# HELP ").append(name).append(" ").append(help).append("\n");
        out.append("# TYPE ").append(name).append(name.ends_with("_total") ? " counter\n" : " gauge\n");
    };
    for (const auto& [name, value, help] : detail::metrics) {
        describe(name, help);
        for (const NamedStats& source : sources) detail::append_sample(out += name, source.name, source.stats.*value);
    }
    for (const auto& [name, values, help] : detail::metrics_by_level) {
        describe(name, help);
        for (const NamedStats& source : sources) {
            for (std::uint8_t level = 0; const std::uint64_t value : source.stats.*values)
                detail::append_sample(out += name, source.name, value,
                                      "level=\"" + std::string(to_string(Level{level++})) + '"');
        }
    }
    return out;
}

/// One deduplicator in Prometheus's text format 0.0.4, ready to append to what the host serves at `/metrics`.
[[nodiscard]] inline std::string to_prometheus(const Stats& stats) {
    return to_prometheus(std::array{NamedStats{.stats = stats}});
}

}  // namespace stormfold::inline STORMFOLD_ABI
