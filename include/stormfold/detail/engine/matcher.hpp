#pragma once

#include <stormfold/detail/group/clusters.hpp>
#include <stormfold/detail/group/worker.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/window/table.hpp>
#include <stormfold/options.hpp>
#include <stormfold/stats.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A trace whose identity no open group has.
struct NewTrace {
    Trace trace{};
    std::uint64_t context = 0;
    Key alias = 0;
};

/// Asks the embedder which open group a new trace belongs to: at once, or later on a worker.
class Matcher {
public:
    using Match = Clusters::Match;

    Matcher(const Options& options, Parts& parts, double default_threshold, WindowTable& table)
        : parts_(parts),
          table_(table),
          clusters_(
              options.capacity, options.similarity.value_or(default_threshold),
              [&parts](const auto& first, const auto& second) { return parts.similarity(first, second); },
              [&table](Key key) { return table.contains(key); }) {
        if (!parts.embeds_on_worker()) return;
        worker_.emplace(options.worker_budget,
                        [this](NewTrace& new_trace, Thread& thread) { merge(new_trace, thread); });
    }

    void configure(const Options& options) noexcept {
        clusters_.set_threshold(options.similarity.value_or(parts_.default_threshold().value_or(0)));
        if (worker_) worker_->set_budget(options.worker_budget);
    }

    [[nodiscard]] bool has_worker() const noexcept { return worker_.has_value(); }

    /// The head to join. If there is none this trace becomes one, unless the embedder fails.
    [[nodiscard]] std::optional<Match> match(const NewTrace& new_trace) noexcept {
        std::optional<Match> found;
        bool embedded = false;
        const bool returned = completes([&] {
            Parts::Vector vector = parts_.embed(new_trace.trace.signature);
            embedded = vector != nullptr;
            if (embedded)
                found = clusters_.assign(new_trace.trace, std::move(vector), new_trace.context, new_trace.alias);
        });
        if (!returned || !embedded) failures_.fetch_add(1, std::memory_order_relaxed);
        return found;
    }

    /// For a new trace that has opened a group of its own: the worker merges that into the one it matches.
    void match_later(NewTrace&& new_trace) noexcept {
        if (!worker_->try_push(std::move(new_trace))) overflows_.fetch_add(1, std::memory_order_relaxed);
    }

    void describe(Stats& stats) const noexcept {
        if (worker_) stats.queued = worker_->unfinished();
        stats.clusters = clusters_.count();
        stats.queue_overflows = overflows_.load(std::memory_order_relaxed);
        stats.embedder_failures = failures_.load(std::memory_order_relaxed);
    }

private:
    void merge(const NewTrace& new_trace, Thread& thread) {
        if (!table_.contains(new_trace.alias)) return;  // Its storm ended while it waited.
        const std::optional<Match> found = match(new_trace);
        while (found && !table_.try_merge(new_trace.alias, found->head)) {
            if (!thread.sleep(std::chrono::milliseconds(1))) return;
        }
    }

    Parts& parts_;
    WindowTable& table_;
    Clusters clusters_;
    std::atomic<std::uint64_t> failures_{0};
    std::atomic<std::uint64_t> overflows_{0};
    std::optional<Worker<NewTrace>> worker_;  // Last, so that it stops first.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
