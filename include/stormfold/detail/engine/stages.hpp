#pragma once

#include <stormfold/detail/engine/engine.hpp>
#include <stormfold/detail/engine/redaction.hpp>
#include <stormfold/detail/engine/slow_path.hpp>
#include <stormfold/detail/engine/spill_hook.hpp>
#include <stormfold/detail/group/line_headline.hpp>
#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/fork.hpp>
#include <stormfold/detail/platform/reentry.hpp>
#include <stormfold/detail/window/calendar.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Both stages put together. A record that `StencilPath` does not count goes to `SlowPath`.
class Stages final : public Engine {
public:
    Stages(Options options, Handler handler, Parts& parts)
        : options_(std::move(options)),
          handler_(std::move(handler)),
          parts_(parts),
          secrets_(options_.secret_keys, options_.shown_fields, rules_of(parts).masked_fields()),
          state_(options_, secrets_, parts_) {}

    // Flattened, because in a unit of this size a compiler stops inlining even the smallest functions.
    [[STORMFOLD_FLATTEN]] Decision check(const Record& record) noexcept override {
        State* const state = state_.get();
        if (state == nullptr) [[unlikely]] {
            return check_after_fork(record);
        }
        if (is_exempt(record) || in_handler(*state)) [[unlikely]] {
            return bypass(*state, record);
        }
        Ticks clock = now();
        if (state->table.sweep_due(clock)) [[unlikely]] {
            sweep(*state, {});
            clock = now();  // Handlers take time.
        }
        const Ticks time = record.time ? to_ticks(*record.time) : clock;

        const bool tagged = !record.tags.empty() || record.tag_set != nullptr;
        const std::uint64_t context = (tagged ? hash_tags(record) : 0) + static_cast<std::uint64_t>(record.level);
        Hashed hashed{record, {}, context, time, clock};
        if (record.fingerprint)
            hashed.fingerprint.emplace(
                std::uint64_t{*record.fingerprint});  // A copy of the whole would stall on its stores.
        if (const Workspaces::Claim workspace{state->workspaces}; workspace) [[likely]] {
            const stencil::Fit fit = workspace->stencils.find(record.text, context);
            if (const StencilPath::Hit hit = state->stencil_path.count(hashed, fit, *workspace); hit.counted)
                [[likely]] {
                if (options_.spill) spill(*state, hashed, hit.group, &fit);
                return {hit.link != Link::none ? Verdict::variant : Verdict::repeat, *hashed.fingerprint, hit.group,
                        hit.link, options_.dry_run};
            }
        }
        return settle(*state, hashed);
    }

    void poll() noexcept override {
        State* const state = state_.get();
        if (state == nullptr || in_handler(*state) || !state->table.poll_due(now())) return;
        // The first pass may be the rest of one that a `check` began.
        const unsigned start = state->table.passes();
        while (sweep(*state, brief_wait) && state->table.passes() - start < 2 && state->table.poll_due(now())) {
        }
    }

    void flush(const TagFilter& only) noexcept override {
        const bool stuck = lock_stuck_.load(std::memory_order_relaxed);
        const bool whole = flush_within(stuck ? fatal_patience : flush_patience, flush_patience, only);
        lock_stuck_.store(!whole, std::memory_order_relaxed);
    }

    void set_enabled(bool enabled) noexcept override { enabled_.store(enabled, std::memory_order_relaxed); }

    [[nodiscard]] Stats stats() const noexcept override {
        Stats stats;
        const State* const state = state_.get();
        if (state == nullptr) return stats;
        state->slow_path.describe(stats);
        state->table.describe(stats);
        stats.passed = state->passed.total();
        stats.records = stats.passed + stats.suppressed;
        stats.summaries = state->summaries.load(std::memory_order_relaxed);
        stats.untracked = state->untracked.load(std::memory_order_relaxed);
        stats.handler_failures = state->handler_failures.load(std::memory_order_relaxed);
        stats.unspilled = state->unspilled.load(std::memory_order_relaxed);
        return stats;
    }

    [[nodiscard]] std::string sample(std::string_view text) const override {
        return headline_of(secrets_.redact(text), reader_, parts_);
    }

    [[nodiscard]] std::optional<Inspection> inspect(const Record& record) const override {
        State* const state = state_.get();
        if (state == nullptr) return std::nullopt;
        return state->slow_path.inspect(
            {record, record.fingerprint, hash_tags(record) + static_cast<std::uint64_t>(record.level), 0, 0});
    }

private:
    using Progress = WindowTable::Progress;

    /// A process that is about to die should report its counts, but must not hang on a thread that has crashed.
    /// One that lives on must not pay this for every record, so a handler that outlasts it is not awaited again.
    static constexpr std::chrono::milliseconds fatal_patience{100};
    /// A flush may be part of an `exit` from a signal handler, which has interrupted the lock's holder for good.
    static constexpr std::chrono::milliseconds flush_patience{1000};

    static const mask::Rules& rules_of(const Parts& parts) noexcept {
        return parts.masker() != nullptr ? mask::machine_of(*parts.masker()).rules() : mask::built_in_rules;
    }

    struct State {
        State(const Options& options, const Secrets& secrets, Parts& parts)
            : templates(options, options.report_values && parts.masker() != nullptr, secrets, workspaces),
              table(options, templates),
              stencil_path(options, secrets, parts, table),
              slow_path(options, secrets, parts, table, templates, workspaces, stencil_path) {
            // A custom normalizer's rules are unknown to us, so it has no stencils and no rows.
            if (parts.masker() == nullptr) return;
            const mask::Machine& machine = mask::machine_of(*parts.masker());
            workspaces.create(Templates::group_count(options), Templates::tally_count(options), machine.rules(),
                              machine.kernel->name);
        }

        Workspaces workspaces;
        Templates templates;
        WindowTable table;
        StencilPath stencil_path;
        SlowPath slow_path;
        Reentry reentry;
        StripedCounter passed;
        std::atomic<std::uint64_t> summaries{0};
        std::atomic<std::uint64_t> untracked{0};
        std::atomic<std::uint64_t> handler_failures{0};
        std::atomic<std::uint64_t> unspilled{0};
        std::atomic<bool> handler_stuck{false};  ///< The last flush gave up on another thread's handler.
    };

    [[nodiscard]] bool always_passes(Level level) const noexcept {
        return options_.always_pass && level >= *options_.always_pass;
    }

    [[nodiscard, STORMFOLD_NOINLINE]] static std::uint64_t hash_tags(const Record& record) noexcept {
        return tag_context(record.tag_set, record.tags);
    }

    [[nodiscard]] Ticks now() const noexcept { return to_ticks(parts_.now()); }

    [[nodiscard]] static bool in_handler(const State& state) noexcept {
        return state.table.is_delivering() && state.reentry.is_inside();
    }

    [[nodiscard]] bool is_exempt(const Record& record) const noexcept {
        return record.bypass || record.level < options_.min_level.value_or(Level::trace) ||
               always_passes(record.level) || !enabled_.load(std::memory_order_relaxed);
    }

    /// A record that could have been folded shows that its fault has not stopped.
    void note_bypassed(State& state, const Record& record) noexcept {
        constexpr std::size_t longest_read = 65'536;
        const Ticks clock = now();
        if (!enabled_.load(std::memory_order_relaxed)) {
            state.table.note_unread(clock);
        } else if (record.text.size() <= longest_read) {
            const std::uint64_t context = hash_tags(record) + static_cast<std::uint64_t>(record.level);
            completes([&] {
                state.slow_path.touch(
                    {record, record.fingerprint, context, record.time ? to_ticks(*record.time) : clock, clock});
            });
        }
    }

    [[STORMFOLD_NOINLINE]] Decision bypass(State& state, const Record& record) noexcept {
        if (record.level >= options_.min_level.value_or(Level::trace) && !always_passes(record.level) &&
            !in_handler(state))
            note_bypassed(state, record);
        if (always_passes(record.level)) {
            const bool stuck = state.handler_stuck.load(std::memory_order_relaxed);
            flush_within(fatal_patience, stuck ? std::chrono::milliseconds(0) : fatal_patience);
        } else if (state.table.sweep_due(now()) && !in_handler(state)) {
            sweep(state, {});
        }
        state.passed.add();
        return {.verdict = Verdict::bypassed, .dry_run = options_.dry_run};
    }

    [[STORMFOLD_NOINLINE]] Decision settle(State& state, Hashed& hashed) noexcept {
        if (!hashed.fingerprint) hashed.fingerprint = parts_.fingerprint(hashed.record.text);
        Decision decision{Verdict::untracked, *hashed.fingerprint, *hashed.fingerprint};
        Reports reports = state.table.reports();
        completes([&] { state.slow_path.settle(hashed, reports, decision, [&] { deliver(state, reports); }); });
        if (!reports.empty()) deliver(state, reports);
        if (decision.verdict == Verdict::untracked) state.untracked.fetch_add(1, std::memory_order_relaxed);
        if (decision.should_log()) state.passed.add();
        if (options_.spill && !decision.should_log()) spill(state, hashed, decision.group, nullptr);
        decision.dry_run = options_.dry_run;
        return decision;
    }

    void spill(State& state, const Hashed& hashed, std::uint64_t group, const stencil::Fit* fit) noexcept {
        const Suppressed suppressed{hashed.record, *hashed.fingerprint, hashed.context, group, hashed.now, fit,
                                    &parts_,       &calendar_};
        if (!options_.dry_run && !options_.spill->keep(suppressed))
            state.unspilled.fetch_add(1, std::memory_order_relaxed);
    }

    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] Decision check_after_fork(const Record& record) noexcept {
        const bool renewed = completes([&] { state_.renew(options_, secrets_, parts_); });
        return renewed ? check(record) : Decision{.verdict = Verdict::untracked};
    }

    /// One turn at the table's lock. False if that was not to be had.
    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] bool sweep(State& state, std::chrono::nanoseconds patience) noexcept {
        Reports reports = state.table.reports();
        const Progress progress = state.table.sweep(now(), patience, reports);
        deliver(state, reports);
        return progress != Progress::busy;
    }

    /// False if it gave up on the table's lock.
    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] bool flush_within(std::chrono::nanoseconds for_lock,
                                                             std::chrono::nanoseconds for_handlers,
                                                             const TagFilter& only = {}) noexcept {
        State* const state = state_.get();
        if (state == nullptr || in_handler(*state)) return true;
        const WindowTable::FlushScope scope{state->table};
        Reports reports = state->table.reports();
        Index cursor = 0;
        Progress progress = Progress::more;
        for (; progress == Progress::more; deliver(*state, reports)) {
            progress = state->table.flush(cursor, now(), for_lock, only, reports);
        }
        if (progress == Progress::busy) return false;
        // Bounded, because another thread's handler may be waiting for something that this caller holds.
        const bool idle = within_patience(for_handlers, [&] { return !state->table.is_delivering(); });
        state->handler_stuck.store(!idle, std::memory_order_relaxed);
        return true;
    }

    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] void deliver(State& state, Reports& reports) noexcept {
        const Reentry::Scope scope{state.reentry};
        reports.drain([&](Report& report) {
            Summary& summary = report.summary;
            const auto by_calendar = calendar_.as_of(parts_.now());
            redact_tags(summary.tags, secrets_);
            report.finish([&](Time time) { return parts_.to_wall(time).value_or(by_calendar(time)); });
            redact_values(summary.values, secrets_);
            const auto headline = [&](Text text) { return headline_of(text, reader_, parts_); };
            if (report.description.first && parts_.masker() != nullptr)
                completes([&] { write_samples(report, secrets_, headline); });
            state.summaries.fetch_add(1, std::memory_order_relaxed);
            if (!completes([&] { handler_(summary); })) {
                state.handler_failures.fetch_add(1, std::memory_order_relaxed);
            }
        });
    }

    const Options options_;
    const Handler handler_;
    Parts& parts_;
    const Secrets secrets_;
    const TraceReader reader_{options_.application_prefixes, options_.library_prefixes};
    std::atomic<bool> enabled_{true};
    std::atomic<bool> lock_stuck_{false};  // The last `flush` gave up on the table's lock.
    Calendar calendar_;
    PerProcess<State> state_;
};

STORMFOLD_DETAIL_ENTRY Engine* make_engine(Options options, Handler handler, Parts& parts) {
    return new Stages(std::move(options), std::move(handler), parts);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
