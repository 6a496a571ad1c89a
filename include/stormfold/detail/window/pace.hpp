#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/platform/ticks.hpp>
#include <stormfold/options.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Which of one group's records pass, when its summaries are due, and when its storm ends.
///
/// Two things decide that. The window is ten of the group's own gaps, from `Options::window` up to `Options::backoff`.
/// And a summary is delayed until the suppressed records are longer than it and all the earlier ones together.
///
/// A group whose storm has saved little stays, *idle*, until it is evicted, or for half of `backoff` if it has
/// suppressed nothing. Its next record passes and starts another storm. That is how the gaps of a fault that comes
/// every 30 seconds are ever measured. Once a group has added more than a summary to the log, each of its storms first
/// passes as many bytes, so that a pair of records every hour stays a pair.
class Pace {
public:
    Pace() = default;
    Pace(const Options& options, Level level, Ticks now) noexcept
        : last_(now), step_start_(now), needs_flood_(level < Level::warn && !options.min_level) {}

    /// For the first record of a storm, which passes.
    void start(const Options& options, Ticks now, std::size_t bytes) noexcept {
        if (!within(now, last_, options.backoff.count())) last_ = now;  // No window could span that gap.
        pause_ = savings_ < 0 ? before(now, last_) : 0;
        record_bytes_ = static_cast<std::int64_t>(bytes) + 1;
        const std::int64_t debt = -savings_ > summary_bytes_ ? -savings_ : 0;
        allowance_ = std::max<std::uint64_t>(options.pass_first - 1, static_cast<std::uint64_t>(debt / record_bytes_));
        last_pass_ = last_summary_ = now;
        is_idle_ = false;
        start_interval(options, now);
    }

    /// The running interval takes the new length. A new `pass_first` is for the next storm.
    void configure(const Options& options, const Options& old, Level level) noexcept {
        needs_flood_ = level < Level::warn && !options.min_level;
        allowance_ = (std::min)(allowance_, options.pass_first - 1);
        if (!is_idle_) start_interval(options, before(next_report_, old.report_interval.count()));
    }

    /// Ends the storm, and says whether the group is to stay idle.
    bool stop(const Options& options, Ticks now) noexcept {
        next_report_ = never;
        return !std::exchange(is_idle_, true) && !needs_flood_ && savings_ < small_storm &&
               within(now, last_, window(options));
    }

    void start_interval(const Options& options, Ticks now) noexcept {
        next_report_ = after(now, options.report_interval.count());
    }

    /// Brings the mean of the last sixteen or so gaps up to date, given all the group's records and the latest's time.
    void measure(std::uint64_t records, Ticks last) noexcept {
        if (records == records_) return;
        const auto known = static_cast<double>(std::min<std::uint64_t>(records_ - 1, 16));
        const auto more = static_cast<double>(records - std::exchange(records_, records));
        const auto elapsed = static_cast<double>(std::max<Ticks>(before(last, std::exchange(last_, last)), 0));
        gap_ = (known * gap_ + elapsed) / (known + more);
    }

    [[nodiscard]] bool is_idle() const noexcept { return is_idle_; }
    [[nodiscard]] bool needs_flood() const noexcept { return needs_flood_; }
    [[nodiscard]] Ticks next_report() const noexcept { return next_report_; }

    [[nodiscard]] Ticks window(const Options& options) const noexcept {
        if (is_idle_) return savings_ == 0 || options.backoff.count() == 0 ? options.backoff.count() / 2 : never;
        // Bursts that are each shorter than their summary, as from a retry loop, become one storm.
        const Ticks bridge = savings_ < summary_bytes_ ? limited(options, 4 * static_cast<double>(pause_)) : 0;
        return std::max<Ticks>({options.window.count(), silence(options), bridge});
    }

    /// Until then, every record is a plain repeat.
    [[nodiscard]] Ticks due(const Options& options) const noexcept {
        if (is_idle_ || is_allowed()) return at_once;
        return (std::min)({next_report_, next_refresh(options), needs_flood_ ? after(step_start_, flood_step) : never});
    }

    /// `records` is how many the group had before this one. It must be exact if the group `needs_flood`.
    [[nodiscard]] Verdict judge(const Options& options, std::uint64_t records, Ticks now, std::size_t bytes) noexcept {
        if (needs_flood_) watch_rate(records + 1, now);
        record_bytes_ = (std::min)(record_bytes_, static_cast<std::int64_t>(bytes) + 1);
        const bool allowed = is_allowed();
        if (!allowed && now < next_refresh(options)) return Verdict::repeat;
        allowance_ -= allowance_ > 0 ? 1U : 0U;
        last_pass_ = now;
        return allowed ? Verdict::allowed : Verdict::refresh;
    }

    void note_suppressed(std::uint64_t count) noexcept { savings_ += static_cast<std::int64_t>(count) * record_bytes_; }

    /// Notes a summary that time has brought about, if `bytes` is not 0.
    void note_summary(std::size_t bytes, Ticks now) noexcept {
        if (bytes == 0) return;
        summary_bytes_ = static_cast<std::int64_t>(bytes);
        savings_ -= summary_bytes_;
        last_summary_ = now;
    }

    /// Whether to report `count` records at the end of an interval, after `total` in the storm's earlier summaries.
    /// Each summary of a slow fault counts twice as many as the last, up to 100, unless that would take `backoff`.
    [[nodiscard]] bool is_summary_due(const Options& options, std::uint64_t count, std::uint64_t total,
                                      Ticks now) const noexcept {
        const Ticks interval = options.report_interval.count();
        if (!within(now, last_, (std::max)(interval, silence(options)))) return savings_ >= 0;  // No more will come.
        return savings_ >= summary_bytes_ && (silence(options) <= interval || count >= (std::min)(total, many) ||
                                              !within(now, last_summary_, options.backoff.count()));
    }

private:
    static constexpr std::int64_t small_storm = 4096;  // In bytes saved.
    static constexpr std::uint64_t many = 100;         // In two seconds, that many are a flood.
    static constexpr Ticks flood_span = 2'000'000'000;
    static constexpr Ticks flood_step = flood_span / 8;

    static Ticks limited(const Options& options, double duration) noexcept {
        return std::min<Ticks>(static_cast<Ticks>((std::min)(duration, 9e18)), options.backoff.count());
    }

    /// A silence that chance would hardly bring at the group's rate. It takes eight records to know that rate.
    [[nodiscard]] Ticks silence(const Options& options) const noexcept {
        return records_ < 8 || needs_flood_ ? 0 : limited(options, 10 * gap_);
    }

    [[nodiscard]] Ticks next_refresh(const Options& options) const noexcept {
        const Ticks interval = options.refresh_interval.count();
        const bool is_slow = silence(options) > options.window.count();
        return after(last_pass_,
                     interval == 0 ? never : std::max<Ticks>(interval, is_slow ? options.backoff.count() : 0));
    }

    [[nodiscard]] bool is_allowed() const noexcept { return allowance_ > 0 || (needs_flood_ && !is_flood_); }

    /// A flood starts with `many` records within `flood_span`, and lasts while each step keeps up that rate.
    void watch_rate(std::uint64_t records, Ticks now) noexcept {
        const std::uint64_t count = records - records_at_step_;
        if (within(now, step_start_, is_flood_ ? flood_step : flood_span)) {
            is_flood_ = is_flood_ || count >= many;
            return;
        }
        is_flood_ = within(now, step_start_, static_cast<Ticks>(count * (flood_span / many)));
        step_start_ = now;
        records_at_step_ = records;
    }

    std::uint64_t records_ = 1;  // These three are as of the last `measure`.
    Ticks last_ = 0;
    double gap_ = 0;
    Ticks pause_ = 0;  // Before this storm, if the one before it was shorter than its summaries.
    Ticks next_report_ = never;
    Ticks last_pass_ = 0;
    Ticks last_summary_ = 0;
    Ticks step_start_ = 0;
    std::uint64_t records_at_step_ = 0;
    std::uint64_t allowance_ = 0;
    std::int64_t savings_ = 0;          // The bytes of the suppressed records, less those of the summaries.
    std::int64_t record_bytes_ = 0;     // Of the shortest that was judged.
    std::int64_t summary_bytes_ = 400;  // Of the latest, and a guess before that.
    bool needs_flood_ = false;
    bool is_flood_ = false;
    bool is_idle_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
