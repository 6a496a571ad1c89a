#pragma once

#include <stormfold/detail/engine/engine.hpp>
#include <stormfold/detail/engine/finish.hpp>
#include <stormfold/detail/engine/slow_path.hpp>
#include <stormfold/detail/engine/spill_hook.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/fork.hpp>
#include <stormfold/detail/platform/reentry.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Both stages put together. A record that `StencilPath` does not count goes to `SlowPath`.
class Stages final : public Engine {
public:
    Stages(Options options, Handler handler, Parts& parts)
        : handler_(std::move(handler)), spill_(options.spill), settings_(parts, std::move(options)), state_(*this) {}

    // Flattened, because in a unit of this size a compiler stops inlining even the smallest functions.
    [[STORMFOLD_FLATTEN]] Decision check(const Record& record) noexcept override {
        State* const state = state_.get();
        if (state == nullptr) [[unlikely]] {
            return check_after_fork(record);
        }
        if (record.bypass || !enabled_.load(relaxed) || !may_fold(*state, record.level)) [[unlikely]] {
            return bypass(*state, record);
        }
        return fold(*state, record);
    }

    void poll() noexcept override {
        State* const state = state_.get();
        if (state == nullptr || in_handler(*state)) return;
        // What falls due while handlers run is left to the next call, so that this one ends.
        const Ticks start = settings_.now();
        for (Ticks now = start; state->table.is_due(now, start) && state->table.sweep(brief_wait, state->outbox);)
            now = settings_.now();
    }

    void flush(const TagFilter& only, bool closes) noexcept override { report_pending(only, closes, false); }

    bool configure(Options options) override {
        const Ticks clock = settings_.now();
        const auto groups = state_.renew(*this).table.lock(no_limit);
        const Options old = settings_.options;
        if (options.capacity != old.capacity || options.spill != spill_) return false;
        groups->configure(old, settings_.adopt(std::move(options)), clock);
        return true;
    }

    [[nodiscard]] std::vector<Summary> open_storms() const override {
        std::vector<Summary> storms;
        const auto peek = [](Groups& groups, Group& group, Ticks clock, Reports& out) {
            groups.peek(group, clock, &out);
        };
        Outbox outbox{
            [&](Report& report) { completes([&] { storms.push_back(std::move(finish(report, settings_))); }); }};
        if (State* const state = state_.get()) state->table.walk(flush_patience, outbox, peek);
        return storms;
    }

    void set_enabled(bool enabled) noexcept override { enabled_.store(enabled, relaxed); }

    [[nodiscard]] Stats stats() const noexcept override {
        Stats stats;
        State* const state = state_.get();
        if (state == nullptr) return stats;
        state->slow_path.describe(stats);
        const auto count = [&](Groups& groups, Group& group, Ticks clock, Reports& /*reports*/) {
            stats.open_storms += groups.peek(group, clock, nullptr) ? 1U : 0U;
        };
        state->table.walk(flush_patience, state->outbox, count);
        state->table.lock(no_limit)->describe(stats);
        for (std::size_t level = 0; level < state->passed.size(); ++level) {
            stats.passed += stats.passed_by_level[level] = state->passed[level].total();
            stats.suppressed += stats.suppressed_by_level[level];
        }
        stats.records = stats.passed + stats.suppressed;
        stats.misses = state->stencil_path.misses.total();
        stats.summaries = state->summaries.load(relaxed);
        stats.untracked = state->untracked.load(relaxed);
        stats.handler_failures = state->handler_failures.load(relaxed);
        stats.unspilled = state->unspilled.load(relaxed);
        return stats;
    }

    [[nodiscard]] std::string sample(std::string_view text) const override { return sample_of(text, settings_); }

    [[nodiscard]] std::optional<Inspection> inspect(const Record& record) const override {
        State* const state = state_.get();
        return state != nullptr ? state->slow_path.inspect(record) : std::nullopt;
    }

private:
    static constexpr std::memory_order relaxed = std::memory_order_relaxed;

    /// A process that is about to die should report its counts, but must not hang on a thread that has crashed.
    /// One that lives on must not pay this for every record, so a handler that outlasts it is not awaited again.
    static constexpr std::chrono::milliseconds fatal_patience{100};
    /// A flush may be part of an `exit` from a signal handler, which has interrupted the lock's holder for good.
    static constexpr std::chrono::milliseconds flush_patience{1000};
    static constexpr std::chrono::nanoseconds no_limit{never};
    /// A longer record that bypasses the table is not read.
    static constexpr std::size_t longest_bypassed = 65'536;

    struct State {
        explicit State(Stages& stages)
            : templates(stages.settings_, workspaces),
              table(stages.settings_, templates),
              stencil_path(stages.settings_, table),
              slow_path(stages.settings_, table, templates, workspaces, stencil_path),
              outbox{[this, &stages](Report& report) { stages.deliver(*this, report); }} {}

        Workspaces workspaces;
        Templates templates;
        WindowTable table;
        StencilPath stencil_path;
        SlowPath slow_path;
        Outbox outbox;
        Reentry reentry;
        std::array<StripedCounter, std::tuple_size_v<ByLevel>> passed;
        std::atomic<std::uint64_t> summaries{0};
        std::atomic<std::uint64_t> untracked{0};
        std::atomic<std::uint64_t> handler_failures{0};
        std::atomic<std::uint64_t> unspilled{0};
        std::atomic<bool> lock_stuck{false};     ///< The last `flush` gave up on the table's lock.
        std::atomic<bool> handler_stuck{false};  ///< The last flush gave up on another thread's handler.
    };

    [[nodiscard]] bool always_passes(Level level) const noexcept {
        return static_cast<unsigned>(level) >= settings_.always_pass;
    }

    [[nodiscard]] static bool in_handler(const State& state) noexcept {
        return state.outbox.undelivered != 0 && state.reentry.is_inside();
    }

    [[nodiscard]] bool may_fold(const State& state, Level level) const noexcept {
        return level >= settings_.min_level && !always_passes(level) && !in_handler(state);
    }

    [[STORMFOLD_NOINLINE]] Decision bypass(State& state, const Record& record) noexcept {
        // A record that could have been folded shows that its fault has not stopped.
        if (may_fold(state, record.level)) {
            if (!enabled_.load(relaxed)) {
                state.table.note_unread(settings_.now());
            } else if (record.text.size() <= longest_bypassed) {
                completes([&] { state.slow_path.touch(record); });
            }
        }
        if (always_passes(record.level)) {
            report_pending({}, false, true);
        } else if (state.table.is_due(settings_.now()) && !in_handler(state)) {
            state.table.sweep({}, state.outbox);
        }
        state.passed[index_of(record.level)].add();
        return {.verdict = Verdict::bypassed, .dry_run = settings_.dry_run};
    }

    Decision fold(State& state, const Record& record) noexcept {
        Ticks clock = settings_.now();
        if (state.table.is_due(clock)) [[unlikely]] {
            state.table.sweep({}, state.outbox);
            clock = settings_.now();  // Handlers take time.
        }
        // A copy of a variable, since GCC would clear a new one by a slow `rep stos`.
        static constinit Decision untracked{.verdict = Verdict::untracked};
        Decision decision = untracked;
        // The option is read once, or `configure` could have the record neither logged nor spilled.
        decision.dry_run = settings_.dry_run;
        Hashed hashed{record, clock, decision};
        if (const auto workspace = state.workspaces.claim()) [[likely]] {
            const stencil::Fit fit = workspace->stencils.find(record.text, hashed.context);
            if (state.stencil_path.count(hashed, fit, *workspace)) [[likely]] {
                decision.fingerprint = *hashed.fingerprint;
                if (spill_ && !decision.dry_run) spill(state, hashed, &fit);
                return decision;
            }
        }
        settle(state, hashed);
        return decision;
    }

    [[STORMFOLD_NOINLINE]] void settle(State& state, Hashed& hashed) noexcept {
        if (!hashed.fingerprint) hashed.fingerprint = settings_.parts.fingerprint(hashed.record.text);
        Decision& decision = hashed.decision;
        decision.group = decision.fingerprint = *hashed.fingerprint;
        completes([&] { state.slow_path.settle(hashed, state.outbox); });
        if (decision.verdict == Verdict::untracked) state.untracked.fetch_add(1, relaxed);
        if (!decision.is_folded()) state.passed[index_of(hashed.record.level)].add();
        if (spill_ && !decision.should_log()) spill(state, hashed, nullptr);
    }

    [[STORMFOLD_NOINLINE]] void spill(State& state, const Hashed& hashed, const stencil::Fit* fit) noexcept {
        const Suppressed suppressed{hashed.record,         *hashed.fingerprint, hashed.context,
                                    hashed.decision.group, hashed.now,          fit,
                                    &settings_.parts};
        if (!spill_->keep(suppressed)) state.unspilled.fetch_add(1, relaxed);
    }

    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] Decision check_after_fork(const Record& record) noexcept {
        const bool renewed = completes([&] { state_.renew(*this); });
        return renewed ? check(record) : Decision{.verdict = Verdict::untracked};
    }

    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] void report_pending(const TagFilter& only, bool closes,
                                                               bool is_fatal) noexcept {
        State* const state = state_.get();
        if (state == nullptr || in_handler(*state)) return;
        const auto report = [&](Groups& groups, Group& group, Ticks clock, Reports& reports) {
            if (!only || only(group.label.tags)) groups.flush(group, clock, closes, reports);
        };
        std::chrono::milliseconds patience = is_fatal ? fatal_patience : flush_patience;
        const bool is_whole = state->table.walk(state->lock_stuck ? fatal_patience : patience, state->outbox, report);
        if (!is_fatal) state->lock_stuck = !is_whole;
        if (is_fatal && state->handler_stuck) patience = {};
        // Bounded, because another thread's handler may be waiting for something that this caller holds.
        if (is_whole) state->handler_stuck = !within_patience(patience, [&] { return state->outbox.undelivered == 0; });
    }

    [[STORMFOLD_COLD, STORMFOLD_NOINLINE]] void deliver(State& state, Report& report) noexcept {
        const auto inside = state.reentry.enter();
        const Summary& summary = finish(report, settings_);
        state.summaries.fetch_add(1, relaxed);
        if (!completes([&] { handler_(summary); })) state.handler_failures.fetch_add(1, relaxed);
    }

    const Handler handler_;
    const std::shared_ptr<SpillHook> spill_;
    Settings settings_;
    std::atomic<bool> enabled_{true};
    PerProcess<State> state_;
};

STORMFOLD_DETAIL_ENTRY Engine* make_engine(Options options, Handler handler, Parts& parts) {
    return new Stages(std::move(options), std::move(handler), parts);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
