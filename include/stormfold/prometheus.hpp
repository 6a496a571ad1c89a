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

struct Metric {
    std::string_view name;
    std::uint64_t Stats::* value;
    std::string_view help;
};

inline constexpr auto metrics = std::to_array<Metric>({
    {"stormfold_records_total", &Stats::records, "Records checked."},
    {"stormfold_passed_total", &Stats::passed, "Records that passed."},
    {"stormfold_suppressed_total", &Stats::suppressed, "Records suppressed."},
    {"stormfold_summaries_total", &Stats::summaries, "Summaries reported."},
    {"stormfold_misses_total", &Stats::misses, "Records whose fingerprint stage 1 did not know."},
    {"stormfold_evictions_total", &Stats::evictions, "Buckets taken from an open group because the table was full."},
    {"stormfold_untracked_total", &Stats::untracked, "Records passed because they could not be counted."},
    {"stormfold_clusters", &Stats::clusters, "Cluster heads whose storm still runs."},
    {"stormfold_queued", &Stats::queued, "Traces that stage 2 has yet to finish."},
    {"stormfold_queue_overflows_total", &Stats::queue_overflows, "Traces that found the queue of stage 2 full."},
    {"stormfold_embedder_failures_total", &Stats::embedder_failures, "Traces for which the embedder failed."},
    {"stormfold_handler_failures_total", &Stats::handler_failures, "Summaries for which the handler threw."},
    {"stormfold_unspilled_total", &Stats::unspilled, "Suppressed records that the spill could not keep."},
});

inline void append_label(std::string& out, std::string_view name) {
    if (name.empty()) return;
    out += "{deduplicator=\"";
    for (const char c : name) {
        if (c == '\\' || c == '"' || c == '\n') out += '\\';
        out += c == '\n' ? 'n' : c;
    }
    out += "\"}";
}

}  // namespace detail

/// Several deduplicators in Prometheus's text format 0.0.4, which allows each metric to be described only once.
[[nodiscard]] inline std::string to_prometheus(std::span<const NamedStats> sources) {
    std::string out;
    for (const auto& [name, value, help] : detail::metrics) {
        out.append("# HELP ").append(name).append(" ").append(help).append("\n");
        out.append("# TYPE ").append(name).append(name.ends_with("_total") ? " counter\n" : " gauge\n");
        for (const NamedStats& source : sources) {
            out += name;
            detail::append_label(out, source.name);
            out.append(" ").append(std::to_string(source.stats.*value)).append("\n");
        }
    }
    return out;
}

/// One deduplicator in Prometheus's text format 0.0.4, ready to append to what the host serves at `/metrics`.
[[nodiscard]] inline std::string to_prometheus(const Stats& stats) {
    return to_prometheus(std::array{NamedStats{.stats = stats}});
}

}  // namespace stormfold::inline STORMFOLD_ABI
