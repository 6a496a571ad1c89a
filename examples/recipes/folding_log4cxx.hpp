#pragma once

// Folds the storms of a log4cxx appender. Copy this file into your project; docs/loggers.md shows its use.

#include <stormfold/sinks/gate.hpp>

#include <log4cxx/appender.h>
#include <log4cxx/helpers/pool.h>
#include <log4cxx/helpers/threadspecificdata.h>
#include <log4cxx/spi/filter.h>
#include <log4cxx/spi/loggingevent.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

/// Hides the thread's MDC and NDC while it lives. The thread that writes a summary may be serving another request.
class NoContext {
public:
    NoContext() {
        if (Context* const context = Context::getCurrentData()) {
            mdc_ = std::exchange(context->getMap(), {});
            ndc_ = std::exchange(context->getStack(), {});
        }
    }
    ~NoContext() {
        for (const auto& [key, value] : mdc_) Context::put(key, value);
        if (!ndc_.empty()) Context::inherit(ndc_);
    }

private:
    using Context = log4cxx::helpers::ThreadSpecificData;
    log4cxx::MDC::Map mdc_;
    log4cxx::NDC::Stack ndc_;
};

/// A filter on one appender, which also gets the summaries. Flush its `gate` and take it off before the appender ends.
class Folding : public log4cxx::spi::Filter {
public:
    explicit Folding(log4cxx::Appender& appender) : appender_(appender) {}

    FilterDecision decide(const log4cxx::spi::LoggingEventPtr& event) const override {
        if (event.get() == summary_) return NEUTRAL;
        const int level = event->getLevel()->toInt();
        const auto ours = level >= log4cxx::Level::FATAL_INT   ? stormfold::Level::fatal
                          : level >= log4cxx::Level::ERROR_INT ? stormfold::Level::error
                          : level >= log4cxx::Level::WARN_INT  ? stormfold::Level::warn
                                                               : stormfold::Level::info;
        FilterDecision decision = DENY;
        gate.submit({.text = event->getRenderedMessage(), .level = ours}, event->getLoggerName(),
                    [&](std::string_view) { decision = NEUTRAL; });
        return decision;
    }

private:
    void write_summary(const stormfold::SummaryLine& line) {
        const NoContext no_context;
        const auto event = std::make_shared<log4cxx::spi::LoggingEvent>(
            std::string(line.logger), log4cxx::Level::toLevel(std::string(to_string(line.level))),
            std::string(line.text), log4cxx::spi::LocationInfo::getLocationUnavailable());
        log4cxx::helpers::Pool pool;
        summary_ = event.get();
        appender_.doAppend(event, pool);
        summary_ = nullptr;
    }

    static inline thread_local const log4cxx::spi::LoggingEvent* summary_ = nullptr;
    log4cxx::Appender& appender_;

public:
    mutable stormfold::Gate<> gate{[this](const auto& line) { write_summary(line); }};
};
