#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/sinks/spdlog_mdc.hpp>
#include <stormfold/detail/sinks/spdlog_outputs.hpp>
#include <stormfold/detail/sinks/spdlog_stand_in.hpp>
#include <stormfold/sinks/gate.hpp>

#include <spdlog/details/os.h>
#include <spdlog/pattern_formatter.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Tells the records that `dump_backtrace` replays from new ones. They were counted once already, and the reader has
/// asked to see them. spdlog marks them only by a banner before and after, but they keep their own, earlier times.
class BacktraceDumps {
public:
    /// Must be given every record.
    [[nodiscard]] bool is_replay(const spdlog::details::log_msg& message) noexcept {
        if (message.level == spdlog::level::info) {
            const std::string_view text(message.payload.data(), message.payload.size());
            if (text == "****************** Backtrace Start ******************") {
                started_ = message.time;
                ++open_;
                return true;
            }
            if (text == "****************** Backtrace End ********************") {
                --open_;
                return true;
            }
        }
        return open_ > 0 && message.time <= started_.load();
    }

private:
    std::atomic<int> open_{0};
    std::atomic<spdlog::log_clock::time_point> started_{};
};

/// The keys of the MDC that become tags. They are left in `adapter`, for a `Gate` to refuse, if there is no MDC.
inline std::vector<std::string> take_mdc_keys(AdapterOptions& adapter) {
    return thread_mdc() != nullptr ? take_context_keys(adapter) : std::vector<std::string>();
}

/// A call site whose strings last as long as the process, as a macro's do, since a sink may keep its records.
inline spdlog::source_loc lasting_source_loc(CallSite site) {
    if (site.file.empty()) return {};
    struct Files {
        std::mutex mutex;
        std::set<std::string, std::less<>> names;
    };
    constexpr std::size_t max_files = 16'384;  // A host may make up its files' names, as for the scripts that it runs.
    static Files& files = *new Files;
    const std::lock_guard lock(files.mutex);
    if (files.names.size() < max_files) files.names.emplace(site.file);
    const auto found = files.names.find(site.file);
    return {found != files.names.end() ? found->c_str() : "", site.line, ""};
}

inline void write_summary(const SummaryLine& line, std::span<const std::string> mdc_keys, SpdlogOutputs& outputs) {
    const SummaryMdc mdc(mdc_keys, line.tags);
    SinkErrors errors;
    outputs.write({lasting_source_loc(line.site),
                   {line.logger.data(), line.logger.size()},
                   static_cast<spdlog::level::level_enum>(line.level),
                   {line.text.data(), line.text.size()}},
                  {}, errors);
    // No log call may follow a storm's last summary, so nothing else would push it out of a file's buffer.
    outputs.flush({}, errors);
    if (errors.any()) outputs.defer(errors);
    errors.throw_if_any();  // For `handler_failures`.
}

/// Where loggers share a gate, a summary finds its sinks by its logger's name. This tag overrules that name, for a
/// clone, which has its original's sinks, and for a later logger of the same name.
inline constexpr std::string_view route_key = "sinks_of";

inline std::string_view route_of(std::span<const std::string> tags) noexcept {
    return find_tag(tags, route_key).value_or(find_tag(tags, logger_key).value_or(std::string_view()));
}

/// A spdlog sink that takes records through a gate to its outputs. The derived class provides the gate.
template <class Policy>
class SpdlogFront : public SpdlogFrontBase {
public:
    void log(const spdlog::details::log_msg& message) final {
        SinkErrors errors;
        submit(message, {}, errors);
        outputs().add_deferred(errors);
        errors.throw_if_any();
    }

    /// Reports only what is due, since `flush_on` calls it after suppressed records too. `gate().flush()` reports all.
    void flush() final { flush_for({}); }

    void set_pattern(const std::string& pattern) final { outputs().set_formatter(spdlog::pattern_formatter(pattern)); }
    void set_formatter(std::unique_ptr<spdlog::formatter> formatter) final { outputs().set_formatter(*formatter); }

protected:
    SpdlogFront(std::shared_ptr<SpdlogOutputs> outputs, std::vector<std::string> mdc_keys)
        : SpdlogFrontBase(std::move(outputs)), mdc_keys_(std::move(mdc_keys)) {}

    /// `route` is the name by which the gate's summaries find these outputs, if it has several to choose from.
    void connect(Gate<Policy>& gate, Lane<Policy>& lane, std::optional<std::string> route = {}) {
        gate_ = &gate;
        lane_ = &lane;
        route_ = std::move(route);
    }

    [[nodiscard]] std::span<const std::string> mdc_keys() const noexcept { return mdc_keys_; }
    [[nodiscard]] bool has_suppressed() const noexcept { return has_suppressed_.load(std::memory_order_relaxed); }

private:
    static_assert(spdlog::level::trace == static_cast<int>(Level::trace) &&
                  spdlog::level::critical == static_cast<int>(Level::fatal));

    Ruling submit(const spdlog::details::log_msg& message, Turn turn, SinkErrors& errors) final {
        const Record record{.text = {message.payload.data(), message.payload.size()},
                            .level = static_cast<Level>((std::min)(message.level, spdlog::level::critical)),
                            .bypass = dumps_.is_replay(message)};
        const bool rerouted = route_ && *route_ != logger_of(message);
        if (!rerouted && mdc_keys_.empty()) return pass_through_gate(record, message, turn, errors);
        return submit_with_tags(record, rerouted, message, turn, errors);
    }

    /// A record from an asynchronous queue has left its MDC behind. It passes, since it could be any tenant's.
    [[STORMFOLD_NOINLINE]] Ruling submit_with_tags(Record record, bool rerouted,
                                                   const spdlog::details::log_msg& message, Turn turn,
                                                   SinkErrors& errors) {
        // With SPDLOG_NO_THREAD_ID, every record's thread is 0.
        const bool queued = message.thread_id != 0 && message.thread_id != spdlog::details::os::thread_id();
        TagList tags;
        const bool tagged = (mdc_keys_.empty() || !queued) && completes([&] {
                                add_mdc_tags(mdc_keys_, tags);
                                if (rerouted) tags.add_joined({route_key, ":", *route_});
                            });
        record.tags = tags.tags();
        record.bypass = record.bypass || !tagged;
        return pass_through_gate(record, message, turn, errors);
    }

    Ruling pass_through_gate(const Record& record, const spdlog::details::log_msg& message, Turn turn,
                             SinkErrors& errors) {
        const spdlog::source_loc& source = message.source;
        const Emitter emitter{logger_of(message), source.filename != nullptr ? source.filename : std::string_view(),
                              source.line};
        Ruling ruling;
        const auto show = [&](const Decision& decision) {
            ruling = {.shown = true, .stamp = GateAccess::stamp(*gate_, decision)};
            write_shown(message, ruling, turn, errors);
        };
        const bool is_folded = GateAccess::submit(*gate_, *lane_, record, emitter, show).is_folded();
        if (is_folded && !has_suppressed()) has_suppressed_.store(true, std::memory_order_relaxed);
        return ruling;
    }

    void follow(const spdlog::details::log_msg& message, Ruling ruling, Turn turn, SinkErrors& errors) final {
        const Writes::Scope writing(GateAccess::writes(*gate_));
        write_shown(message, ruling, turn, errors);
    }

    void write_shown(const spdlog::details::log_msg& message, Ruling ruling, Turn turn, SinkErrors& errors) {
        if (!ruling.stamp) return outputs().write(message, turn, errors);
        const std::string text =
            GateAccess::writer(*gate_).stamped(*ruling.stamp, {message.payload.data(), message.payload.size()});
        spdlog::details::log_msg copy = message;
        copy.payload = {text.data(), text.size()};
        outputs().write(copy, turn, errors);
    }

    void flush_for(Turn turn) final {
        lane_->deduplicator.poll();
        SinkErrors errors;
        if (outputs().needs_flush()) {
            const Writes::Scope writing(GateAccess::writes(*gate_));
            outputs().flush(turn, errors);
        }
        outputs().add_deferred(errors);
        errors.throw_if_any();
    }

    static std::string_view logger_of(const spdlog::details::log_msg& message) noexcept {
        return {message.logger_name.data(), message.logger_name.size()};
    }

    Gate<Policy>* gate_ = nullptr;
    Lane<Policy>* lane_ = nullptr;
    std::optional<std::string> route_;
    std::vector<std::string> mdc_keys_;
    BacktraceDumps dumps_;
    std::atomic<bool> has_suppressed_{false};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
