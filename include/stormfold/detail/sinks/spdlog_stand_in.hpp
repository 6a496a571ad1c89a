#pragma once

// A logger keeps its number of sinks when it is folded, so that `logger.sinks()[1]->set_level(…)` goes on working.
// Each is replaced by a stand-in. The logger calls them in turn, and the first that it calls decides for all.

#include <stormfold/detail/sinks/message_writer.hpp>
#include <stormfold/detail/sinks/spdlog_outputs.hpp>

#include <spdlog/details/log_msg.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/sink.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// What the gate made of a record.
struct Ruling {
    bool shown = false;
    std::optional<Stamp> stamp{};
};

/// What a stand-in needs of a `SpdlogFront`, whatever its policy.
class SpdlogFrontBase : public spdlog::sinks::sink {
protected:
    explicit SpdlogFrontBase(std::shared_ptr<SpdlogOutputs> outputs) : outputs_(std::move(outputs)) {}

    [[nodiscard]] SpdlogOutputs& outputs() const noexcept { return *outputs_; }

private:
    friend class StandIn;

    /// Counts a record, or writes it to the sinks of this turn.
    virtual Ruling submit(const spdlog::details::log_msg& message, Turn turn, SinkErrors& errors) = 0;
    /// Writes a record that an earlier turn has let pass.
    virtual void follow(const spdlog::details::log_msg& message, Ruling ruling, Turn turn, SinkErrors& errors) = 0;
    virtual void flush_for(Turn turn) = 0;

    std::shared_ptr<SpdlogOutputs> outputs_;
};

class StandIn final : public SinkProxy {
public:
    StandIn(SpdlogFrontBase& front, bool alone) noexcept : front_(&front), alone_(alone) {}

    void log(const spdlog::details::log_msg& message) override {
        if (!front_->should_log(message.level)) return;
        if (alone_) {
            front_->log(message);
            return;
        }
        const Call call{
            front_,       &message,     message.logger_name.data(), message.payload.data(), message.payload.size(),
            message.time, message.level};
        Memory& memory = thread_memory();
        const Decided& recalled = memory.interrupted.call == call ? memory.interrupted : memory.latest;
        // Two calls can look alike, but they start with the same stand-in.
        const bool follows = recalled.call == call && recalled.leader != this;
        if (follows && !recalled.ruling.shown) return;

        SinkErrors errors;
        Decided decided = follows ? recalled : Decided{call, this};
        if (follows) {
            front_->follow(message, decided.ruling, {this, false}, errors);
        } else {
            decided.ruling = front_->submit(message, {this, true}, errors);
            front_->outputs().add_deferred(errors);
        }
        memory.latest = decided;  // Only now, since a sink may have logged.
        if (errors.any() || memory.interrupted.call == call) memory.interrupted = decided;
        errors.throw_if_any();
    }

    void flush() override { front_->flush_for({this, true}); }

    void set_pattern(const std::string& pattern) override {
        front_->outputs().set_formatter(spdlog::pattern_formatter(pattern), {this, alone_});
    }
    /// A logger gives its formatter to every sink, so those with no stand-in get it along with any that has one.
    void set_formatter(std::unique_ptr<spdlog::formatter> formatter) override {
        front_->outputs().set_formatter(*formatter, {this, true});
    }

    /// Replaces the logger's sinks, which must be the outputs of `front`. If it has none, it gets `front` itself.
    static void install(const std::shared_ptr<SpdlogFrontBase>& front, spdlog::logger& logger) {
        std::vector<spdlog::sink_ptr> sinks(std::max<std::size_t>(logger.sinks().size(), 1), front);
        for (std::size_t index = 0; index < logger.sinks().size(); ++index) {
            const auto stand_in = std::make_shared<StandIn>(*front, sinks.size() == 1);
            front->outputs().add_stand_in(index, stand_in);
            // The logger's pointer keeps the front alive. The outputs' own must not, since the front owns them.
            sinks[index] = spdlog::sink_ptr(stand_in.get(), [stand_in, owner = front](StandIn*) mutable {
                stand_in->released = true;
                owner.reset();
            });
        }
        logger.sinks() = std::move(sinks);
    }

private:
    /// Identifies one pass of a logger over its sinks.
    struct Call {
        const SpdlogFrontBase* front = nullptr;
        const spdlog::details::log_msg* message = nullptr;
        const char* logger = nullptr;
        const char* text = nullptr;
        std::size_t size = 0;
        spdlog::log_clock::time_point time{};
        spdlog::level::level_enum level{};

        bool operator==(const Call&) const = default;
    };

    struct Decided {
        Call call{};
        const StandIn* leader = nullptr;
        Ruling ruling{};
    };

    struct Memory {
        Decided latest;
        Decided interrupted;  ///< The last in which a sink failed: the error handler may log before the next turn.
    };

    static Memory& thread_memory() noexcept {
        thread_local Memory memory;
        return memory;
    }

    SpdlogFrontBase* front_;
    bool alone_;  // The logger has no other, so there are no turns to keep track of.
};

/// Whether any of the logger's sinks is one of ours. Without RTTI there is no telling.
inline bool is_folded([[maybe_unused]] const spdlog::logger& logger) {
#ifdef __cpp_rtti
    return std::ranges::any_of(logger.sinks(), [](const spdlog::sink_ptr& sink) {
        return dynamic_cast<SpdlogFrontBase*>(sink.get()) != nullptr || dynamic_cast<StandIn*>(sink.get()) != nullptr;
    });
#else
    return false;
#endif
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
