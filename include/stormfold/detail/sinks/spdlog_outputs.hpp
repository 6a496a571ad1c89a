#pragma once

#include <stormfold/detail/sinks/spdlog_shared_sink.hpp>

#include <spdlog/common.h>
#include <spdlog/formatter.h>
#include <spdlog/sinks/sink.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// What sinks threw during one call from a logger, held back until every sink has had its turn.
class SinkErrors {
public:
    /// Like a logger, it lets through what is not a `std::exception`.
    template <class Work>
    void attempt(const Work& work) {
#ifdef __cpp_exceptions
        try {
            work();
        } catch (const std::exception& error) {
            if (!messages_.empty()) messages_ += "; ";
            messages_ += error.what();
            any_ = true;
        }
#else
        work();
#endif
    }

    [[nodiscard]] bool any() const noexcept { return any_; }

    /// A logger's error handler is given only the message, so one exception can carry those of several sinks.
    void throw_if_any() const {
        if (any_) spdlog::throw_spdlog_ex(messages_);
    }

private:
    std::string messages_;
    bool any_ = false;
};

/// Which of the outputs a call is for. By default, all.
struct Turn {
    const SinkProxy* stand_in = nullptr;  ///< The one that the logger has called, for its own output.
    bool leads = true;                    ///< Whether outputs that have no stand-in are meant too.
};

/// The sinks behind a `SpdlogSink`, under one lock. Unlike `dist_sink`, it goes on to the next sink when one throws.
class SpdlogOutputs {
public:
    explicit SpdlogOutputs(const std::vector<spdlog::sink_ptr>& sinks = {}) {
        for (const spdlog::sink_ptr& sink : sinks) add(sink);
    }

    void write(const spdlog::details::log_msg& message, Turn turn, SinkErrors& errors) {
        const std::lock_guard lock(mutex_);
        unflushed_.store(true, std::memory_order_relaxed);
        for_each(turn, [&](Output& output, spdlog::sinks::sink& sink) {
            if (!sink.should_log(message.level)) return;
            output.unflushed = true;
            errors.attempt([&] { sink.log(message); });
        });
    }

    /// False if nothing was written since the last flush that succeeded. It takes no lock.
    [[nodiscard]] bool needs_flush() const noexcept { return unflushed_.load(std::memory_order_acquire); }

    void flush(Turn turn, SinkErrors& errors) {
        const std::lock_guard lock(mutex_);
        for_each(turn, [&](Output& output, spdlog::sinks::sink& sink) {
            errors.attempt([&] {
                sink.flush();
                output.unflushed = false;
            });
        });
        const auto is_unflushed = [](const Output& output) { return output.unflushed && !output.erased; };
        unflushed_.store(std::ranges::any_of(outputs_, is_unflushed), std::memory_order_release);
    }

    /// Keeps a summary's errors for `add_deferred`, since only a call from a logger can reach its error handler.
    void defer(const SinkErrors& errors) {
        const std::lock_guard lock(mutex_);
        deferred_ = errors;
        has_deferred_.store(true, std::memory_order_relaxed);
    }

    void add_deferred(SinkErrors& errors) {
        if (!has_deferred_.load(std::memory_order_relaxed)) return;
        const std::lock_guard lock(mutex_);
        has_deferred_.store(false, std::memory_order_relaxed);
        errors.attempt([this] { std::exchange(deferred_, {}).throw_if_any(); });
    }

    void set_formatter(const spdlog::formatter& formatter, Turn turn = {}) {
        const std::lock_guard lock(mutex_);
        for_each(turn, [&](Output& /*output*/, spdlog::sinks::sink& sink) { sink.set_formatter(formatter.clone()); });
    }

    /// The sink gets its records through the stand-ins of the others, so from now on those admit every level.
    void add(const spdlog::sink_ptr& sink) {
        const std::lock_guard lock(mutex_);
        for (const Output& output : outputs_) {
            if (output.stand_in) output.sink->admit_all(*output.stand_in);
        }
        outputs_.push_back({SharedSink::of(sink)});
    }

    void remove(const spdlog::sink_ptr& sink) {
        const std::lock_guard lock(mutex_);
        std::erase_if(outputs_, [&](const Output& output) { return output.sink->is(sink); });
    }

    void add_stand_in(std::size_t index, const std::shared_ptr<SinkProxy>& stand_in) {
        const std::lock_guard lock(mutex_);
        outputs_.at(index).stand_in = stand_in;
        outputs_[index].sink->add_proxy(stand_in);
    }

private:
    struct Output {
        std::shared_ptr<SharedSink> sink;
        std::shared_ptr<SinkProxy> stand_in{};
        bool unflushed = false;
        bool erased = false;
    };

    template <class Visit>
    void for_each(Turn turn, const Visit& visit) {
        for (Output& output : outputs_) {
            if (turn.stand_in != nullptr) {
                // A logger that ends releases all its stand-ins, and their sinks are still owed the last summaries.
                // So only a call through another shows that this one was erased.
                if (output.stand_in && output.stand_in->released) output.erased = true;
                if (output.stand_in ? output.stand_in.get() != turn.stand_in : !turn.leads) continue;
            }
            if (output.erased) continue;
            output.sink->use(output.stand_in.get(), [&](spdlog::sinks::sink& sink) { visit(output, sink); });
        }
    }

    std::recursive_mutex mutex_;  // A sink may log.
    std::vector<Output> outputs_;
    SinkErrors deferred_;
    std::atomic<bool> has_deferred_{false};
    std::atomic<bool> unflushed_{false};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
