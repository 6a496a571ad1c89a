#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/engine/engine.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/hash/tag_context.hpp>
#include <stormfold/inspection.hpp>
#include <stormfold/options.hpp>
#include <stormfold/policy.hpp>
#include <stormfold/record.hpp>
#include <stormfold/stats.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

namespace detail {
struct GateAccess;
}  // namespace detail

/// Decides, record by record, what a logger should write, and summarises the rest.
///
///     stormfold::Deduplicator<> dedup{{.window = 2s}, [](const stormfold::Summary& s) { write(to_string(s)); }};
///     if (dedup.check(text).should_log()) write(text);
///
/// Every member may be called from any thread at once, but only `set_enabled` from a signal handler. Records offered
/// equal records passed plus the counts of all summaries, once `flush` has run. When in doubt, a record passes.
///
/// It has no thread unless the policy embeds on a worker, so the last summary of a storm waits for `poll`, `flush` or
/// a later `check`; see `Ticker`. After `fork`, the child starts with an empty table and the parent keeps its counts.
template <class Policy = DefaultPolicy>
class Deduplicator {
    static_assert(Normalizer<typename Policy::Normalizer>, "Policy::Normalizer must satisfy stormfold::Normalizer");
    static_assert(Hasher<typename Policy::Hasher>, "Policy::Hasher must satisfy stormfold::Hasher");
    static_assert(Embedder<typename Policy::Embedder> || std::same_as<typename Policy::Embedder, NoEmbedder>,
                  "Policy::Embedder must satisfy stormfold::Embedder, or be stormfold::NoEmbedder");
    static_assert(Clock<typename Policy::Clock>, "Policy::Clock must satisfy stormfold::Clock");

public:
    /// Runs on whichever thread finds a summary due, with no lock held, and perhaps on several at once. What it throws
    /// is counted and dropped. What it logs passes untouched, and its calls of `poll`, `flush` and `reset` do nothing.
    using Handler = std::function<void(const Summary&)>;

    /// Takes the table's memory. Throws `std::invalid_argument` naming an option that `validate` rejects, or aborts
    /// with the same message where exceptions are off.
    Deduplicator(Options options, Handler handler) : Deduplicator(std::move(options), std::move(handler), {}) {}

    Deduplicator(Options options, Handler handler, Components<Policy> components) : parts_(std::move(components)) {
        if (const std::string_view problem = validate(options); !problem.empty()) detail::reject(problem);
        if (!handler) detail::reject("handler must not be empty: the counts would go nowhere");
        engine_ = detail::make_engine(std::move(options), std::move(handler), parts_);
    }

    /// Flushes. No other call may be running.
    ~Deduplicator() {
        flush();
        delete engine_;
    }

    Deduplicator(const Deduplicator&) = delete;
    Deduplicator& operator=(const Deduplicator&) = delete;

    /// Checks `text` at level error, with no tags.
    Decision check(std::string_view text) noexcept { return check(Record{.text = text}); }

    /// A repeat with nothing due takes no lock, allocates nothing and makes no system call. Any other record may
    /// allocate, wait briefly for a lock, and run the handler for summaries that are due.
    Decision check(const Record& record) noexcept { return engine_->check(record); }

    /// Reports the groups whose window or interval has run out. With none, it reads the clock and returns.
    void poll() noexcept { engine_->poll(); }

    /// Reports every count not yet reported, and waits up to a second for the table, and another for handlers that
    /// other threads are running. Groups stay open, so their repeats are still suppressed.
    void flush() noexcept { engine_->flush({}, false); }

    /// As `flush`, but it also closes every group, so that each fault shows again. The totals of `stats` go on.
    void reset() noexcept { engine_->flush({}, true); }

    /// Replaces the options, and keeps counts and storms. It refuses a bad option as the constructor does, and so a
    /// different `capacity` or `spill`, and then changes nothing.
    void configure(Options options) {
        if (const std::string_view problem = validate(options); !problem.empty()) detail::reject(problem);
        if (!engine_->configure(std::move(options))) detail::reject("capacity and spill must stay as they were");
    }

    /// The running storms that have suppressed something, largest first, each as its next summary stands now but with
    /// no `id`. It reports nothing. Like `stats`, it scans the table.
    [[nodiscard]] std::vector<Summary> open_storms() const {
        std::vector<Summary> storms = engine_->open_storms();
        std::ranges::sort(storms, std::greater(), &Summary::storm_total);
        return storms;
    }

    /// While disabled, every record passes. Counts from before are still reported.
    void set_enabled(bool enabled) noexcept { engine_->set_enabled(enabled); }

    /// Scans the table, so it suits a metrics scrape and not a logging path.
    [[nodiscard]] Stats stats() const noexcept { return engine_->stats(); }

    /// The headline that a summary would carry if `text` opened its group.
    [[nodiscard]] std::string sample(std::string_view text) const { return engine_->sample(text); }

    /// The template and the fields of a record, as they stand now. Nothing if it has no open group. It counts nothing
    /// and teaches nothing, and costs about as much as a miss.
    [[nodiscard]] std::optional<Inspection> inspect(const Record& record) const { return engine_->inspect(record); }

private:
    friend detail::GateAccess;

    detail::PartsOf<Policy> parts_;
    // Not a `unique_ptr`, which may be null already while the engine waits for an embedder that is logging through it.
    detail::Engine* engine_ = nullptr;
};

}  // namespace stormfold::inline STORMFOLD_ABI

#ifndef STORMFOLD_COMPILED
#include <stormfold/detail/engine/stages.hpp>
#endif
