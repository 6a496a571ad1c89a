#pragma once

#include <stormfold/sinks/gate.hpp>

#include <spdlog/details/os.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/dist_sink.h>
#include <spdlog/sinks/sink.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// A spdlog sink that folds storms on their way to other sinks, for synchronous and asynchronous loggers.
///
///     auto sink = std::make_shared<stormfold::SpdlogSink<>>(std::vector<spdlog::sink_ptr>{file_sink});
///     spdlog::logger logger("orders", sink);
///
/// A suppressed record takes no lock. Writes to the sinks behind it are serialised, so those may be `_st` ones.
template <class Policy = DefaultPolicy>
class SpdlogSink final : public spdlog::sinks::sink {
public:
    explicit SpdlogSink(std::vector<spdlog::sink_ptr> sinks = {}, Options options = {}, AdapterOptions adapter = {},
                        Components<Policy> components = {})
        : sinks_(std::move(sinks)),
          gate_([this](const SummaryLine& line) { write_summary(line); }, std::move(options), std::move(adapter),
                std::move(components)) {}

    void log(const spdlog::details::log_msg& message) override {
        const Record record{.text = {message.payload.data(), message.payload.size()}, .level = level_of(message)};
        gate_.submit(record, {message.logger_name.data(), message.logger_name.size()}, [&](std::string_view text) {
            spdlog::details::log_msg shown = message;
            shown.payload = {text.data(), text.size()};
            write(shown);
        });
        // The process may be about to end. But the thread that empties an asynchronous queue must not fill it.
        if (record.level == Level::fatal && message.thread_id == spdlog::details::os::thread_id()) gate_.poll();
    }

    /// Reports only what is due, since `flush_on` calls it after suppressed records too. `gate().flush()` reports all.
    void flush() override {
        gate_.deduplicator().poll();
        flush_sinks();
    }

    void set_pattern(const std::string& pattern) override {
        const std::lock_guard lock(mutex_);
        sinks_.set_pattern(pattern);
    }

    void set_formatter(std::unique_ptr<spdlog::formatter> formatter) override {
        const std::lock_guard lock(mutex_);
        sinks_.set_formatter(std::move(formatter));
    }

    void add_sink(const spdlog::sink_ptr& added) {
        const std::lock_guard lock(mutex_);
        sinks_.add_sink(added);
    }

    void remove_sink(const spdlog::sink_ptr& removed) {
        const std::lock_guard lock(mutex_);
        sinks_.remove_sink(removed);
    }

    [[nodiscard]] Gate<Policy>& gate() noexcept { return gate_; }

private:
    static_assert(spdlog::level::trace == static_cast<int>(Level::trace) &&
                  spdlog::level::critical == static_cast<int>(Level::fatal));

    static Level level_of(const spdlog::details::log_msg& message) noexcept {
        return static_cast<Level>(std::min(message.level, spdlog::level::critical));
    }

    void write(const spdlog::details::log_msg& message) {
        const std::lock_guard lock(mutex_);
        unflushed_.store(true, std::memory_order_relaxed);
        sinks_.log(message);
    }

    /// No log call may follow a storm's last summary, so nothing else would push it out of a file's buffer.
    void write_summary(const SummaryLine& line) {
        write({{line.logger.data(), line.logger.size()},
               static_cast<spdlog::level::level_enum>(line.level),
               {line.text.data(), line.text.size()}});
        flush_sinks();
    }

    void flush_sinks() {
        if (!unflushed_.load(std::memory_order_acquire)) return;
        const std::lock_guard lock(mutex_);
        sinks_.flush();
        unflushed_.store(false, std::memory_order_release);
    }

    std::recursive_mutex mutex_;  // A sink behind this one may log.
    spdlog::sinks::dist_sink_st sinks_;
    std::atomic<bool> unflushed_{false};
    Gate<Policy> gate_;
};

/// Puts a `SpdlogSink` in front of the logger's present sinks. Like any change to those, it must precede logging.
template <class Policy = DefaultPolicy>
std::shared_ptr<SpdlogSink<Policy>> fold(spdlog::logger& logger, Options options = {}, AdapterOptions adapter = {},
                                         Components<Policy> components = {}) {
    auto sink = std::make_shared<SpdlogSink<Policy>>(logger.sinks(), std::move(options), std::move(adapter),
                                                     std::move(components));
    logger.sinks() = {sink};
    return sink;
}

}  // namespace stormfold::inline STORMFOLD_ABI
