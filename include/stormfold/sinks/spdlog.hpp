#pragma once

#include <stormfold/detail/sinks/spdlog_front.hpp>
#include <stormfold/detail/sinks/spdlog_routes.hpp>
#include <stormfold/sinks/gate.hpp>

#include <spdlog/logger.h>
#include <spdlog/spdlog.h>

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// A spdlog sink that folds storms on their way to other sinks, for synchronous and asynchronous loggers.
///
///     auto sink = std::make_shared<stormfold::SpdlogSink<>>(std::vector<spdlog::sink_ptr>{file_sink});
///     spdlog::logger logger("orders", sink);
///
/// A suppressed record takes no lock. Writes to the sinks behind it are serialised, so those may be `_st` ones. If
/// one throws, the others still get the record, and the logger's error handler then gets the error.
template <class Policy = DefaultPolicy>
class SpdlogSink final : public detail::SpdlogFront<Policy> {
public:
    explicit SpdlogSink(const std::vector<spdlog::sink_ptr>& sinks = {}, Options options = {},
                        AdapterOptions adapter = {}, Components<Policy> components = {})
        : detail::SpdlogFront<Policy>(std::make_shared<detail::SpdlogOutputs>(sinks), detail::take_mdc_keys(adapter)),
          gate_([this](const SummaryLine& line) { detail::write_summary(line, this->mdc_keys(), this->outputs()); },
                std::move(options), std::move(adapter), std::move(components)) {
        this->connect(gate_, detail::GateAccess::lane(gate_, 0));
    }

    void add_sink(const spdlog::sink_ptr& added) { this->outputs().add(added); }
    void remove_sink(const spdlog::sink_ptr& removed) { this->outputs().remove(removed); }

    [[nodiscard]] Gate<Policy>& gate() noexcept { return gate_; }

private:
    Gate<Policy> gate_;
};

/// Puts a `SpdlogSink` in front of the logger's present sinks. Like any change to those, it must precede logging.
///
/// `logger.sinks()` keeps its length, and a level or a pattern set on an element goes to the sink that was there.
template <class Policy = DefaultPolicy>
std::shared_ptr<SpdlogSink<Policy>> fold(spdlog::logger& logger, Options options = {}, AdapterOptions adapter = {},
                                         Components<Policy> components = {}) {
    auto sink = std::make_shared<SpdlogSink<Policy>>(logger.sinks(), std::move(options), std::move(adapter),
                                                     std::move(components));
    detail::StandIn::install(sink, logger);
    return sink;
}

/// Options by a logger's name. With `std::nullopt` that logger is not folded.
using LoggerOptions = std::map<std::string, std::optional<Options>>;

/// One gate, with one thread, for any number of loggers, each of which keeps its own sinks. See `fold_all`.
///
/// It must be owned by a `std::shared_ptr`, which its loggers share. All members are thread-safe.
template <class Policy = DefaultPolicy>
class FoldedLoggers : public std::enable_shared_from_this<FoldedLoggers<Policy>> {
public:
    /// Each entry of `by_name` that has options takes a table of its own, and a copy of `components`.
    explicit FoldedLoggers(Options options = {}, AdapterOptions adapter = {}, const LoggerOptions& by_name = {},
                           Components<Policy> components = {})
        : mdc_keys_(detail::take_mdc_keys(adapter)),
          gate_(make_gate(std::move(options), std::move(adapter), by_name, std::move(components))) {}

    /// Folds a logger, before anything logs through it. One that is folded already is left as it is.
    void add(spdlog::logger& logger) {
        const auto named = lanes_.find(logger.name());
        const std::optional<std::size_t> lane = named != lanes_.end() ? named->second : 0;
        if (detail::is_folded(logger)) return;
        if (!lane) {
            detail::LockedSink::install(logger.sinks());
            return;
        }
        detail::StandIn::install(std::make_shared<Front>(*this, *lane, routes_.add(logger.name(), logger.sinks())),
                                 logger);
    }

    /// Its `deduplicator()` is that of the loggers that have no options of their own. All else covers every logger.
    [[nodiscard]] Gate<Policy>& gate() noexcept { return gate_; }

private:
    class Front final : public detail::SpdlogFront<Policy> {
    public:
        Front(FoldedLoggers& owner, std::size_t lane, detail::SpdlogRoutes::Route route)
            : detail::SpdlogFront<Policy>(std::move(route.outputs), owner.mdc_keys_),
              owner_(owner.shared_from_this()),
              lane_(&detail::GateAccess::lane(owner.gate_, lane)),
              route_(std::move(route.name)) {
            this->connect(owner.gate_, *lane_, route_);
        }
        /// The logger's sinks end with it, so they get its counts now. Other loggers' storms go on.
        ~Front() override {
            if (this->has_suppressed()) {
                detail::GateAccess::drain(owner_->gate_, *lane_, [route = route_](std::span<const std::string> tags) {
                    return detail::route_of(tags) == route;
                });
            }
            owner_->routes_.remove(route_);
        }
        Front(const Front&) = delete;
        Front& operator=(const Front&) = delete;

    private:
        std::shared_ptr<FoldedLoggers> owner_;
        detail::Lane<Policy>* lane_;
        std::string route_;
    };

    Gate<Policy> make_gate(Options options, AdapterOptions adapter, const LoggerOptions& by_name,
                           Components<Policy> components) {
        std::vector<typename detail::Lane<Policy>::Settings> more;
        for (const auto& [name, own] : by_name) {
            lanes_[name] = own ? std::optional(more.size() + 1) : std::nullopt;
            if (!own) continue;
            if constexpr (std::is_copy_constructible_v<Components<Policy>>) {
                more.push_back({*own, components});
            } else {
                detail::reject("options by logger name need components that can be copied");
            }
        }
        return detail::GateAccess::make<Policy>([this](const SummaryLine& line) { write_summary(line); },
                                                std::move(adapter), {std::move(options), std::move(components)},
                                                std::move(more));
    }

    void write_summary(const SummaryLine& line) {
        const auto outputs = routes_.find(detail::route_of(line.tags));
        if (!outputs) spdlog::throw_spdlog_ex("a summary has no logger");  // For `handler_failures`.
        detail::write_summary(line, mdc_keys_, *outputs);
    }

    std::vector<std::string> mdc_keys_;
    std::map<std::string, std::optional<std::size_t>> lanes_;
    detail::SpdlogRoutes routes_;
    Gate<Policy> gate_;
};

/// Folds every logger that is now in spdlog's registry, with one thread. Call it before other threads log.
///
///     stormfold::fold_all({}, {}, {{"db", stormfold::Options{.window = 10s}}, {"audit", std::nullopt}});
///
/// The result need only be kept for its `gate()`, or to `add` loggers that are made later.
template <class Policy = DefaultPolicy>
std::shared_ptr<FoldedLoggers<Policy>> fold_all(Options options = {}, AdapterOptions adapter = {},
                                                const LoggerOptions& by_name = {}, Components<Policy> components = {}) {
    auto loggers =
        std::make_shared<FoldedLoggers<Policy>>(std::move(options), std::move(adapter), by_name, std::move(components));
    spdlog::apply_all([&](const std::shared_ptr<spdlog::logger>& logger) { loggers->add(*logger); });
    return loggers;
}

}  // namespace stormfold::inline STORMFOLD_ABI
