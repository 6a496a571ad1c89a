#pragma once

#include <stormfold/deduplicator.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/unloading.hpp>
#include <stormfold/detail/sinks/emitters.hpp>
#include <stormfold/detail/sinks/lane.hpp>
#include <stormfold/detail/sinks/mailbox.hpp>
#include <stormfold/detail/sinks/message_writer.hpp>
#include <stormfold/detail/sinks/tag_list.hpp>
#include <stormfold/detail/sinks/writes.hpp>
#include <stormfold/prometheus.hpp>
#include <stormfold/summary_json.hpp>
#include <stormfold/ticker.hpp>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// The statement that logged a record. The file is empty if it is not known.
struct CallSite {
    std::string_view file{};
    int line = 0;
};

/// A record on its way through an adapter, as `AdapterOptions::annotate` sees it. It dies when that call returns.
class LogCall {
public:
    const std::string_view text;
    const Level level;
    const std::string_view logger;
    const CallSite site;
    /// Set it, and the record is never suppressed.
    bool bypass = false;

    /// Gives the record the tag `key:value`, which is copied. The keys `logger` and `call_site` are taken.
    void add_tag(std::string_view key, std::string_view value) { tags_->add_joined({key, ":", value}); }

private:
    template <class Policy>
    friend class Gate;

    LogCall(const Record& record, const detail::Emitter& emitter, detail::TagList& tags) noexcept
        : text(record.text),
          level(record.level),
          logger(emitter.logger),
          site{emitter.file, emitter.line},
          tags_(&tags) {}

    detail::TagList* tags_;
};

/// How an adapter reads records and reports. What it folds is set by `Options`.
struct AdapterOptions {
    /// Write summaries with `to_json` rather than `to_string`.
    bool json = false;
    /// Start each record that passes for its group with `[StackHash=0x…] `, so one search finds it and its summaries.
    /// In a dry run, one that would have been suppressed starts with `[StackHash=0x… DryRun=suppressed] `.
    bool stamp = false;
    /// How often a thread of the adapter's own polls. With 0 there is no thread, and the host must call `poll`.
    std::chrono::nanoseconds poll_period = std::chrono::milliseconds(100);
    /// Is also given each summary, one at a time, by the next `poll` or `flush` and outside any log call, so it may
    /// log. A fatal record has the adapter's thread poll at once. A logger may destroy its adapter under a lock, so if
    /// this logs, call `flush` before the logger shuts down.
    std::function<void(const Summary&)> on_summary{};
    /// May give a record tags, or `bypass`. It runs inside the log call, on several threads at once, for each record
    /// from `min_level` up, and must not log. If it throws, the record passes.
    ///
    ///     .annotate = [](stormfold::LogCall& call) { call.bypass = call.logger == "audit"; }
    std::function<void(LogCall&)> annotate{};
    /// The keys of spdlog's MDC, or the names of Boost.Log's attributes, that become tags. Name what tells faults
    /// apart, such as a tenant: a request id would stop all folding. Where there is no such context, any key is
    /// refused.
    std::vector<std::string> context_keys{};
    /// Where the logger's pattern puts a message, so that summaries and stamps leave a JSON log valid.
    MessageForm form = MessageForm::whole;
};

namespace detail {

/// For an adapter that reads its logger's context. A `Gate` refuses keys that no one has taken.
inline std::vector<std::string> take_context_keys(AdapterOptions& adapter) {
    for (const std::string& key : adapter.context_keys) {
        if (key == logger_key || key == call_site_key) reject("context_keys must not hold logger or call_site");
    }
    return std::exchange(adapter.context_keys, {});
}

}  // namespace detail

/// A summary, ready for a logger's output. The views die when the call that receives them returns.
struct SummaryLine {
    std::string_view text{};  ///< One line, with no line end.
    Level level = Level::error;
    std::string_view logger{};
    std::span<const std::string> tags{};  ///< Shared by all the records that it counts.
    CallSite site{};                      ///< Of those records.
    bool is_closing_notice = false;       ///< It counts nothing, and only says that a storm has ended.
};

/// What every adapter is made of, and all that an in-house logger needs. All members are thread-safe.
///
///     stormfold::Gate<> gate{[](const stormfold::SummaryLine& line) { write(line.level, line.text); }};
///     gate.submit({.text = text, .level = level}, "orders", [&](std::string_view shown) { write(level, shown); });
///
/// Declare it after whatever its output uses: the destructor reports what is pending.
template <class Policy = DefaultPolicy>
class Gate {
public:
    /// Writes a summary behind the logger's filters, never through its front door. It is called from inside `submit`,
    /// `poll` and `flush`, on any thread and at the same time as other writes.
    using Output = std::function<void(const SummaryLine&)>;

    /// Throws `std::invalid_argument` naming a bad option. An unset `min_level` means warn.
    explicit Gate(Output output, Options options = {}, AdapterOptions adapter = {}, Components<Policy> components = {})
        : Gate(WithLanes{}, std::move(output), std::move(adapter), {std::move(options), std::move(components)}, {}) {}
    ~Gate() {
        const auto drain = [this] {
            ticker_.reset();
            if (writes_.given_up()) return;
            flush();
            if (mailbox_.has_listener()) flush();  // One that logs can leave new counts behind.
        };
        writes_.finish(drain, running_ticker_.exchange(nullptr) != nullptr, true);
    }
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;

    /// Calls `write(text)` if the record is to be logged. `text` is the record's own unless it was stamped.
    ///
    /// A `logger` and a `site` that are not empty become the tags `logger:NAME` and `call_site:FILE:LINE`, so the
    /// record's own tags must not use those keys.
    template <class Write>
    Decision submit(const Record& record, std::string_view logger, CallSite site, Write&& write) {
        return submit_to(main_lane_, record, {logger, site.file, site.line}, [&](const Decision& decision) {
            if (const std::optional<detail::Stamp> stamp = stamp_of(decision)) {
                std::forward<Write>(write)(std::string_view(writer_.stamped(*stamp, record.text)));
            } else {
                std::forward<Write>(write)(record.text);
            }
        });
    }

    /// For a logger that does not know its call sites.
    template <class Write>
    Decision submit(const Record& record, std::string_view logger, Write&& write) {
        return submit(record, logger, CallSite{}, std::forward<Write>(write));
    }

    /// Writes the summaries that are due, and calls `on_summary`.
    void poll() noexcept {
        for (Lane* const lane : lanes_) lane->deduplicator.poll();
        mailbox_.deliver();
    }

    /// Writes every pending summary, and calls `on_summary`. Waits up to a second for another thread that is doing so.
    void flush() noexcept {
        for (Lane* const lane : lanes_) lane->deduplicator.flush();
        mailbox_.deliver_patiently();
    }

    /// As `flush`, but it also closes every group, so that each fault shows again.
    void reset() noexcept {
        for (Lane* const lane : lanes_) lane->deduplicator.reset();
        mailbox_.deliver_patiently();
    }

    /// See `Deduplicator::configure`. An unset `min_level` means warn. Loggers that have options of their own keep
    /// them.
    void configure(Options options) {
        const std::lock_guard lock(configuring_.renew());
        main_lane_.configure(std::move(options));
    }

    /// See `Deduplicator::open_storms`.
    [[nodiscard]] std::vector<Summary> open_storms() const {
        std::vector<Summary> storms;
        for (const Lane* const lane : lanes_)
            std::ranges::move(lane->deduplicator.open_storms(), std::back_inserter(storms));
        std::ranges::sort(storms, std::greater(), &Summary::storm_total);
        return storms;
    }

    /// `handler_failures` counts what the output, `on_summary` and `annotate` threw.
    [[nodiscard]] Stats stats() const noexcept {
        const std::uint64_t prompts = prompts_;
        Stats total;
        for (const Lane* const lane : lanes_) {
            const Stats stats = lane->deduplicator.stats();
            for (const auto& metric : detail::metrics) total.*metric.value += stats.*metric.value;
            for (const auto& metric : detail::metrics_by_level) {
                ByLevel& sums = total.*metric.value;
                std::ranges::transform(sums, stats.*metric.value, sums.begin(), std::plus());
            }
        }
        total.records -= prompts;
        total.passed -= prompts;
        total.passed_by_level[index_of(Level::fatal)] -= prompts;
        total.handler_failures += mailbox_.failures() + annotate_failures_.load(std::memory_order_relaxed);
        return total;
    }

    void set_enabled(bool enabled) noexcept {
        for (Lane* const lane : lanes_) lane->deduplicator.set_enabled(enabled);
    }

    /// Its `poll` and `flush` write summaries but leave `on_summary` for later, so they are safe under a logger's lock.
    /// Change its options through the gate.
    [[nodiscard]] Deduplicator<Policy>& deduplicator() noexcept { return main_lane_.deduplicator; }

private:
    friend detail::GateAccess;
    using Lane = detail::Lane<Policy>;

    struct WithLanes {};

    Gate(WithLanes /*tag*/, Output output, AdapterOptions adapter, typename Lane::Settings main,
         std::vector<typename Lane::Settings> more)
        : output_(std::move(output)),
          writer_{adapter.form, adapter.json},
          stamp_(adapter.stamp),
          annotate_(std::move(adapter.annotate)),
          mailbox_(std::move(adapter.on_summary)),
          main_lane_(std::move(main), reporter()) {
        if (!output_) detail::reject("output must not be empty");
        if (!adapter.context_keys.empty()) detail::reject("context_keys needs spdlog's MDC or Boost.Log's attributes");
        if (adapter.poll_period.count() < 0) detail::reject("poll_period must not be negative");
        for (typename Lane::Settings& settings : more) {
            lanes_.push_back(more_lanes_.emplace_back(std::make_unique<Lane>(std::move(settings), reporter())).get());
        }
        if (adapter.poll_period.count() == 0) return;
        ticker_ = std::make_unique<Ticker>(*this, adapter.poll_period);
        running_ticker_.store(ticker_.get());
    }

    /// Calls `show(decision)` if the record is to be logged.
    template <class Show>
    Decision submit_to(Lane& lane, const Record& record, const detail::Emitter& emitter, const Show& show) {
        if (Ticker* const ticker = running_ticker_.load(std::memory_order_acquire)) ticker->resume();
        if (record.level >= Level::fatal) [[unlikely]] {
            return submit_fatal(lane, record, emitter, show);
        }
        return check_and_show(lane, record, emitter, show);
    }

    template <class Show>
    Decision check_and_show(Lane& lane, const Record& record, const detail::Emitter& emitter, const Show& show) {
        const Decision decision = check(lane, record, emitter);
        if (decision.should_log()) {
            const detail::Writes::Scope writing(writes_);
            show(decision);
        }
        return decision;
    }

    /// The process may be about to end. So every lane reports, and `on_summary` gets a moment even if `show` throws.
    template <class Show>
    [[STORMFOLD_NOINLINE]] Decision submit_fatal(Lane& lane, const Record& record, const detail::Emitter& emitter,
                                                 const Show& show) {
        for (Lane* const other : lanes_) {
            if (other == &lane) continue;
            other->deduplicator.check({.level = Level::fatal, .bypass = true});  // A `flush` could wait for seconds.
            ++prompts_;
        }
        const auto await_listener = [](Gate* gate) {
            if (Ticker* const ticker = gate->running_ticker_.load()) gate->mailbox_.await([&] { ticker->wake(); });
        };
        const std::unique_ptr<Gate, decltype(await_listener)> on_leaving(this, await_listener);
        return check_and_show(lane, record, emitter, show);
    }

    [[nodiscard]] std::optional<detail::Stamp> stamp_of(const Decision& decision) const noexcept {
        if (!stamp_ || decision.verdict == Verdict::bypassed || decision.verdict == Verdict::untracked) return {};
        return detail::Stamp{decision.group, decision.is_folded()};
    }

    Decision check(Lane& lane, Record record, const detail::Emitter& emitter) noexcept {
        // Without its logger's tags it must pass, even if `configure` is lowering the level just now.
        record.bypass = record.bypass || record.level < lane.min_level.load(std::memory_order_relaxed);
        if (record.bypass) return lane.deduplicator.check(record);
        bool emitter_tagged = emitter.logger.empty() && emitter.file.empty();
        if (!emitter_tagged && record.tag_set == nullptr) {
            record.tag_set = emitters_.find_or_add(emitter);
            emitter_tagged = record.tag_set != nullptr;
        }
        if (emitter_tagged && !annotate_) return lane.deduplicator.check(record);
        return check_with_more_tags(lane, record, emitter, emitter_tagged);
    }

    [[STORMFOLD_NOINLINE]] Decision check_with_more_tags(Lane& lane, Record record, const detail::Emitter& emitter,
                                                         bool emitter_tagged) noexcept {
        detail::TagList tags;
        LogCall call(record, emitter, tags);
        const bool annotated = !annotate_ || detail::completes([&] { annotate_(call); });
        if (!annotated) annotate_failures_.fetch_add(1, std::memory_order_relaxed);
        const bool tagged = detail::completes([&] {
            for (const std::string_view tag : record.tags) tags.add(tag);
            if (!emitter_tagged) emitter.add_tags(tags);
        });
        record.tags = tags.tags();
        record.bypass = call.bypass || !annotated || !tagged;  // With a tag missing, it could hide behind another.
        return lane.deduplicator.check(record);
    }

    detail::Handler reporter() {
        return [this](const Summary& summary) { report(summary); };
    }

    void report(const Summary& summary) {
        if (writes_.given_up()) return;
        const detail::Writes::Scope writing(writes_);
        mailbox_.post(summary);
        output_({.text = writer_.summary(summary),
                 .level = summary.level,
                 .logger = detail::find_tag(summary.tags, detail::logger_key).value_or(std::string_view()),
                 .tags = summary.tags,
                 .site = site_in(summary.tags),
                 .is_closing_notice = summary.is_closing_notice()});
    }

    static CallSite site_in(std::span<const std::string> tags) noexcept {
        const std::string_view place = detail::find_tag(tags, detail::call_site_key).value_or(std::string_view());
        const std::size_t colon = place.rfind(':');
        if (colon == std::string_view::npos) return {};
        CallSite site{.file = place.substr(0, colon)};
        std::from_chars(place.data() + colon + 1, place.data() + place.size(), site.line);
        return site;
    }

    Output output_;
    detail::MessageWriter writer_;
    bool stamp_;
    std::function<void(LogCall&)> annotate_;
    std::atomic<std::uint64_t> annotate_failures_{0};
    std::atomic<std::uint64_t> prompts_{0};  // Fatal records of our own making, which `stats` leaves out.
    detail::EmitterTags emitters_;
    detail::Writes writes_;
    detail::Mailbox mailbox_;
    detail::PerProcess<std::mutex> configuring_;
    Lane main_lane_;
    std::vector<std::unique_ptr<Lane>> more_lanes_;
    std::vector<Lane*> lanes_{&main_lane_};
    std::atomic<Ticker*> running_ticker_{nullptr};  // What the ticker's own thread may read while it is stopped.
    std::unique_ptr<Ticker> ticker_;
};

/// What the spdlog adapter needs to share a gate among loggers and sinks.
struct detail::GateAccess {
    /// Lane 0 has the settings `main`, and the lanes from 1 on have `more`.
    template <class Policy>
    static Gate<Policy> make(typename Gate<Policy>::Output output, AdapterOptions adapter,
                             typename Lane<Policy>::Settings main, std::vector<typename Lane<Policy>::Settings> more) {
        return Gate<Policy>(typename Gate<Policy>::WithLanes{}, std::move(output), std::move(adapter), std::move(main),
                            std::move(more));
    }

    template <class Policy>
    static Lane<Policy>& lane(Gate<Policy>& gate, std::size_t index) noexcept {
        return *gate.lanes_[index];
    }

    template <class Policy, class Show>
    static Decision submit(Gate<Policy>& gate, Lane<Policy>& lane, const Record& record, const Emitter& emitter,
                           const Show& show) {
        return gate.submit_to(lane, record, emitter, show);
    }

    template <class Policy>
    static std::optional<Stamp> stamp(const Gate<Policy>& gate, const Decision& decision) noexcept {
        return gate.stamp_of(decision);
    }

    template <class Policy>
    static const MessageWriter& writer(const Gate<Policy>& gate) noexcept {
        return gate.writer_;
    }

    template <class Policy>
    static Writes& writes(Gate<Policy>& gate) noexcept {
        return gate.writes_;
    }

    /// Writes some of a lane's pending summaries as the destructor would, for an output that ends before the gate does.
    template <class Policy>
    static void drain(Gate<Policy>& gate, Lane<Policy>& lane, const TagFilter& only) noexcept {
        if (gate.writes_.given_up()) return;
        gate.writes_.finish([&lane, only] { lane.deduplicator.engine_->flush(only, false); },
                            gate.running_ticker_ != nullptr, exit_has_begun);
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI
