#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/detail/window/recent_rate.hpp>
#include <stormfold/options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// How many times a group's durations have doubled under `Options::backoff`.
using Step = std::uint8_t;

/// The options that say when a group closes, reports and lets a record through.
struct Timing {
    explicit Timing(const Options& options) noexcept
        : window(options.window.count()),
          report_interval(options.report_interval.count()),
          refresh_interval(options.refresh_interval.count()),
          backoff(options.backoff.count()),
          batch_limit(options.batch_limit),
          pass_first(options.pass_first),
          closing_notice(options.closing_notice),
          pass_novel(options.pass_novel),
          always_folds_from(options.min_level ? Level::trace : Level::warn) {
        const Ticks shortest = (std::min)({window, report_interval, refresh_interval == 0 ? never : refresh_interval});
        while (at_step(shortest, last_step) < backoff) ++last_step;
    }

    /// `duration`, doubled `step` times but not past `backoff`. One that is longer already stays as it is.
    [[nodiscard]] Ticks at_step(Ticks duration, Step step) const noexcept {
        return duration > (backoff >> step) ? (std::max)(duration, backoff) : duration << step;
    }

    [[nodiscard]] Step next(Step step) const noexcept { return step < last_step ? static_cast<Step>(step + 1) : step; }
    [[nodiscard]] Ticks longest_window() const noexcept { return (std::max)(window, backoff); }

    Ticks window;
    Ticks report_interval;
    Ticks refresh_interval;
    Ticks backoff;
    std::uint64_t batch_limit;
    std::uint64_t pass_first;
    bool closing_notice;
    bool pass_novel;
    Level always_folds_from;  ///< A group below this level folds only while it floods.
    Step last_step = 0;       ///< From here on, no duration grows.
};

/// What a group has learned of its fault's rate. The fault's next group starts from it.
struct History {
    Step step = 0;
    std::uint8_t wasteful_summaries = 0;  ///< Those that took more bytes than the records that they counted.
    std::uint8_t passed_in_debt = 0;      ///< Records that have passed since a summary left `savings` below 0.
    std::int32_t savings = 0;             ///< The bytes of the records that summaries counted, less the summaries' own.
};

/// What a summary counted, and about how many bytes it took.
struct Written {
    std::uint64_t count = 0;
    std::size_t bytes = 0;
};

/// Which of one group's records pass, when its interval ends, and how long its window is.
///
/// Four rules keep a slow, steady fault from making the log longer:
/// - A group that stayed within one record of `pass_first` is a trickle, and may pass that many in the next interval.
/// - A group that has written three wasteful summaries all the same turns thrifty. While it folds, it holds a summary
///   back until that is worth writing. After an interval with nothing to fold, it passes what would not be worth one.
/// - Either kind, once it owes a summary, first saves up for it: as long as its records keep coming, it folds them
///   until they outweigh that summary, the earlier ones and a reserve.
/// - A group in debt that goes on passing records is overdue, and saves up too. Its window is twice as long meanwhile,
///   since records that come about a window apart would keep closing it.
class Pace {
public:
    Pace() = default;

    /// Starts with the group's first record, which passes. Whatever the step, the first interval is the option's, so
    /// that a short storm is reported promptly.
    Pace(const Timing& timing, Level level, Ticks now, std::size_t record_bytes, History history) noexcept
        : next_report_(after(now, timing.report_interval)),
          line_bytes_(static_cast<std::uint32_t>(std::clamp(record_bytes, shortest_line, most_bytes))),
          summary_bytes_(other_fields + (std::min)(line_bytes_, longest_sample)),
          history_(history) {
        allowance_ = is_thrifty() ? thrifty_allowance(timing) : timing.pass_first - 1;
        if (level < timing.always_folds_from) rate_.emplace().update(1, now);
        note_pass(timing, now);
    }

    [[nodiscard]] Ticks window(const Timing& timing) const noexcept {
        const Ticks window = timing.at_step(timing.window, history_.step);
        return is_overdue() ? after(window, window) : window;
    }
    [[nodiscard]] Ticks next_report() const noexcept { return next_report_; }

    /// Until then, every record is a plain repeat.
    [[nodiscard]] Ticks due() const noexcept {
        if (is_allowed()) return at_once;
        return (std::min)({next_report_, next_refresh_, rate_ ? rate_->step_end() : never});
    }

    /// Whether `judge` needs an exact count of the group's records.
    [[nodiscard]] bool follows_rate() const noexcept { return rate_.has_value(); }

    /// `allowed`, `refresh` or `repeat`. `records` is how many the group had before this one.
    [[nodiscard]] Verdict judge(const Timing& timing, std::uint64_t records, Ticks now) noexcept {
        if (rate_) rate_->update(records + 1, now);
        const bool allowed = is_allowed();
        if (!allowed && now < next_refresh_) return Verdict::repeat;
        allowance_ -= allowance_ > 0 ? 1U : 0U;
        ++passed_;
        note_pass(timing, now);
        return allowed ? Verdict::allowed : Verdict::refresh;
    }

    void note_suppressed(std::uint64_t count) noexcept { suppressed_ += count; }

    /// Notes a summary that time has brought about. Waste that backoff will cure does not make the group thrifty.
    void note_summary(const Timing& timing, Written written) noexcept {
        if (written.count == 0) return;
        summary_bytes_ = static_cast<std::uint32_t>((std::min)(written.bytes, most_bytes));
        const std::int64_t savings = savings_with(written.count);
        const bool wasteful = savings < history_.savings && history_.step == timing.last_step;
        if (wasteful && !is_thrifty()) ++history_.wasteful_summaries;
        if (is_overdue()) history_.wasteful_summaries = tolerated_waste;
        history_.passed_in_debt = 0;
        history_.savings = static_cast<std::int32_t>(std::clamp<std::int64_t>(savings, -most_savings, most_savings));
    }

    /// Decides whether a summary of `count` records waits for the end of the next interval. `flowing` says that more
    /// records are to be expected.
    [[nodiscard]] bool holds_back(const Timing& timing, std::uint64_t count, bool flowing) noexcept {
        const bool is_slow = is_saving_ || is_thrifty() || is_overdue() || is_trickle(timing);
        is_saving_ = is_slow && flowing && count != 0 && savings_with(count) < reserve * summary_bytes_;
        return is_saving_ || (is_thrifty() && suppressed_ != 0 && count < worthwhile());
    }

    void start_interval(const Timing& timing, Ticks now) noexcept {
        if (is_saving_ || is_overdue()) {
            allowance_ = 0;
        } else if (is_thrifty()) {
            allowance_ = suppressed_ == 0 ? thrifty_allowance(timing) : 0;
        } else {
            allowance_ = is_trickle(timing) ? beyond_pass_first(timing, 1) : 0;
        }
        if (passed_ + suppressed_ != 0) history_.step = timing.next(history_.step);
        passed_ = suppressed_ = 0;
        in_first_interval_ = false;
        next_report_ = after(now, timing.at_step(timing.report_interval, history_.step));
    }

    /// What the fault's next group starts from. Thrift is for records that come about a window apart, and so keep
    /// closing their group; after a `burst`, the next one folds from its second record as usual.
    [[nodiscard]] History legacy(const Timing& timing, bool burst) const noexcept {
        History history = burst ? History{} : history_;
        history.step = timing.next(history_.step);
        return history;
    }

private:
    static constexpr std::size_t shortest_line = 32;  // A logger adds at least a time to each record.
    static constexpr std::size_t most_bytes = 1U << 20U;
    static constexpr std::uint32_t longest_sample = 200;
    static constexpr std::uint32_t other_fields = 256;  // A guess, until the group has had a summary.
    static constexpr std::int64_t most_savings = 1U << 30U;
    static constexpr std::int64_t reserve = 2;  // In summaries: the one that ends a trickle may count a single record.
    static constexpr std::uint8_t tolerated_waste = 3;
    static constexpr std::uint8_t tolerated_in_debt = 8;

    /// What the savings would be after a summary of `count` records.
    [[nodiscard]] std::int64_t savings_with(std::uint64_t count) const noexcept {
        const auto records = static_cast<std::int64_t>(std::min<std::uint64_t>(count, most_savings));
        return history_.savings + (records * line_bytes_) - summary_bytes_;
    }

    static std::uint64_t beyond_pass_first(const Timing& timing, std::uint64_t more) noexcept {
        return (std::max)(timing.pass_first, timing.pass_first + more);  // The sum may wrap.
    }

    [[nodiscard]] bool is_trickle(const Timing& timing) const noexcept {
        return passed_ + suppressed_ + (in_first_interval_ ? 1 : 0) <= beyond_pass_first(timing, 1);
    }
    [[nodiscard]] bool is_allowed() const noexcept { return allowance_ > 0 || (rate_ && !rate_->is_flood()); }
    [[nodiscard]] bool is_thrifty() const noexcept { return history_.wasteful_summaries >= tolerated_waste; }
    [[nodiscard]] bool is_overdue() const noexcept { return history_.passed_in_debt >= tolerated_in_debt; }
    /// Twice the records that take as many bytes as their summary.
    [[nodiscard]] std::uint64_t worthwhile() const noexcept {
        return std::uint64_t{2} * (1 + ((summary_bytes_ - 1) / line_bytes_));
    }
    [[nodiscard]] std::uint64_t thrifty_allowance(const Timing& timing) const noexcept {
        return beyond_pass_first(timing, worthwhile());
    }

    void note_pass(const Timing& timing, Ticks now) noexcept {
        if (history_.savings < 0 && !is_overdue()) ++history_.passed_in_debt;
        if (is_overdue()) allowance_ = 0;
        const Ticks interval = timing.at_step(timing.refresh_interval, history_.step);
        next_refresh_ = interval == 0 ? never : after(now, interval);
    }

    std::uint64_t allowance_ = 0;
    std::uint64_t passed_ = 0;  // In this interval, without the group's first record.
    std::uint64_t suppressed_ = 0;
    Ticks next_report_ = never;
    Ticks next_refresh_ = never;
    std::uint32_t line_bytes_ = shortest_line;
    std::uint32_t summary_bytes_ = other_fields;
    History history_;
    std::optional<RecentRate> rate_;
    bool in_first_interval_ = true;
    bool is_saving_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
