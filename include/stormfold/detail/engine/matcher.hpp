#pragma once

#include <stormfold/detail/group/settings.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/thread.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/detail/window/table.hpp>
#include <stormfold/stats.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Asks the embedder which open group a new trace belongs to: at once, or later on a worker. Destroying it waits for
/// the trace that the worker has in hand, and drops the rest.
///
/// It keeps the first trace of each running storm as a head, for later ones to be compared with. Only traces of one
/// family and context can match, so those choose a set of a few heads, and a look-up costs the same however many storms
/// run. A set's lock is held just to copy or replace its heads: the embedder and its vectors' own code run outside it.
/// A full set costs a fold, and nothing else. So does a busy lock on a logging thread, while a worker waits for it.
class Matcher {
public:
    Matcher(const Settings& settings, WindowTable& table)
        : settings_(settings), table_(table), sets_(settings.options.capacity / ways + 1) {
        if (!settings.parts.embeds_on_worker) return;
        queue_.resize(queue_size);
        worker_.emplace([this](Thread& thread) { work(thread); });
    }

    /// For a new trace that is about to open a group: finds one that it may join instead, and gives the score.
    [[nodiscard]] double match_now(Arrival& arrival) noexcept {
        const Match found = worker_ ? Match{} : match(*arrival.trace);
        if (found.head == 0) return 0;
        arrival.link = Link::similarity;
        arrival.relative = found.head;
        arrival.by_words = false;
        return found.similarity;
    }

    /// For a new trace that has opened a group of its own: a worker merges that into the one it matches.
    void match_later(Trace&& trace) noexcept {
        if (!worker_) return;
        if (const TryGuard guard{adding_}; guard && queued_ < queue_size) {
            queue_[added_++ % queue_size] = std::move(trace);
            ++queued_;
        } else {
            ++overflows_;
        }
        worker_->notify();
    }

    /// `clusters` leaves out the heads of any set that it finds busy.
    void describe(Stats& stats) const noexcept {
        for (const Set& set : sets_) {
            for (const Head& head : set.copy()) stats.clusters += table_.contains(head.key) ? 1U : 0U;
        }
        stats.queued = queued_;
        stats.queue_overflows = overflows_;
        stats.embedder_failures = failures_;
    }

private:
    static constexpr std::size_t ways = 8;
    static constexpr std::size_t queue_size = 1 + 256;  // The trace that the worker has in hand, and those that wait.

    struct Match {
        Key head = 0;  ///< 0 if there is none.
        double similarity = 0;
    };

    struct Head {
        std::uint64_t family = 0;  ///< With the context.
        Key key = 0;
        trace::Aliases aliases{};
        Parts::Vector vector{};
    };
    using Heads = std::array<Head, ways>;

    struct Set {
        mutable std::mutex mutex;
        Heads heads;

        [[nodiscard]] Heads copy(std::chrono::nanoseconds patience = brief_wait) const noexcept {
            return TryGuard{mutex, patience} ? heads : Heads{};
        }
    };

    /// The head to join. If there is none this trace becomes one, unless the embedder fails.
    [[nodiscard]] Match match(const Trace& trace) noexcept {
        std::optional<Match> found;
        completes([&] {
            if (Parts::Vector vector = settings_.parts.embed(trace.signature))
                found = assign({trace.family, trace.key, trace.aliases, std::move(vector)});
        });
        if (!found) ++failures_;
        return found.value_or(Match{});
    }

    /// Returns the most similar live head above the threshold, or else keeps this one.
    Match assign(Head own) {
        Set& set = sets_[own.family % sets_.size()];
        const std::chrono::nanoseconds patience =
            settings_.parts.embeds_on_worker ? std::chrono::seconds(10) : brief_wait;
        const Heads heads = set.copy(patience);
        Match best{.similarity = settings_.similarity};
        // The key's own place from an earlier storm, an unused one, that of a storm that has ended, or else any.
        std::size_t place = own.key % ways;
        for (std::size_t way = 0; way < ways; ++way) {
            const Head& head = heads[way];
            if (head.key == own.key || !table_.contains(head.key)) {
                if (heads[place].key != own.key) place = way;
            } else if (head.family == own.family && head.aliases.overlap(own.aliases)) {
                const double similarity = settings_.parts.similarity(own.vector, head.vector);
                if (similarity > best.similarity) best = {head.key, similarity};
            }
        }
        if (best.head != 0) return best;
        // The head that this one replaces is destroyed after the guard.
        if (const TryGuard guard{set.mutex, patience}) std::swap(set.heads[place], own);
        return best;
    }

    /// A trace keeps its place in the queue until it is done with. Then the worker rests until it is within its budget.
    /// It looks again every second, in case it has missed a `notify`.
    void work(Thread& thread) {
        using Seconds = std::chrono::duration<double>;
        // What a rested worker may spend at once: an outage brings its new faults together.
        constexpr Seconds burst{0.25};
        Seconds balance = burst;
        auto settled = std::chrono::steady_clock::now();
        std::size_t front = 0;
        for (Seconds rest{}; thread.sleep(std::chrono::ceil<std::chrono::nanoseconds>(rest));) {
            const std::chrono::nanoseconds cpu_before = thread_cpu_time();
            if (balance.count() >= 0 && queued_ > 0) {
                merge(std::exchange(queue_[front], {}), thread);
                front = (front + 1) % queue_size;
                --queued_;
            }
            const double share = settings_.worker_budget;
            const auto now = std::chrono::steady_clock::now();
            balance = std::min<Seconds>(burst, balance + (now - std::exchange(settled, now)) * share);
            balance -= thread_cpu_time() - cpu_before;
            rest = std::clamp(-balance / share, Seconds(queued_ > 0 ? 0 : 1), Seconds(1));
        }
    }

    void merge(const Trace& trace, Thread& thread) {
        if (!table_.contains(trace.key)) return;  // Its storm ended while it waited.
        const Match found = match(trace);
        while (found.head != 0 && !table_.try_merge(trace.key, found.head)) {
            if (!thread.sleep(std::chrono::milliseconds(1))) return;
        }
    }

    const Settings& settings_;
    WindowTable& table_;
    std::atomic<std::uint64_t> failures_{0};
    std::atomic<std::uint64_t> overflows_{0};
    std::vector<Set> sets_;
    std::vector<Trace> queue_;  // A ring.
    std::mutex adding_;         // The worker never takes it, so its being descheduled refuses no trace.
    std::uint64_t added_ = 0;
    std::atomic<std::size_t> queued_{0};
    std::optional<Thread> worker_;  // Last, so that it stops first.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
