#pragma once

#include <stormfold/version.hpp>

#include <spdlog/common.h>
#include <spdlog/formatter.h>
#include <spdlog/sinks/sink.h>

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Takes the place of one of the host's sinks in `logger.sinks()`.
///
/// The host may set a level on the proxy or, through a pointer of its own, on the sink. `set_level` is not virtual, so
/// either change is only noticed at the sink's next use, and no record may be lost before then. If the host has no such
/// pointer, the proxy simply has the sink's level. Otherwise it must admit every record and still notice
/// `set_level(trace)`, so while the sink is above trace the proxy's level is `unset`, which is below trace.
class SinkProxy : public spdlog::sinks::sink {
public:
    std::atomic<bool> released{false};  ///< No logger has it any longer.

private:
    friend class SharedSink;
    using SpdlogLevel = spdlog::level::level_enum;

    static constexpr int unset = -1;

    void copy_level(const spdlog::sinks::sink& real) { remember(real, real.level()); }

    void admit_all(const spdlog::sinks::sink& real) {
        remember(real, real.level() > spdlog::level::trace ? unset : spdlog::level::trace);
    }

    void remember(const spdlog::sinks::sink& real, int own) {
        real_seen_ = real_before_ = real.level();
        own_seen_ = own;
        level_.store(own);
    }

    /// A host that saves the proxy's level and later restores it gets the sink's earlier level back.
    void pass_on_level(spdlog::sinks::sink& real) {
        if (const int own = level_.load(); own != own_seen_) {
            own_seen_ = own;
            real_seen_ = own == unset ? real_before_ : static_cast<SpdlogLevel>(own);
            real.set_level(real_seen_);
        } else if (real.level() != real_seen_) {
            admit_all(real);
        }
    }

    // Under the `SharedSink`'s lock.
    int own_seen_ = spdlog::level::trace;
    SpdlogLevel real_seen_ = spdlog::level::trace;
    SpdlogLevel real_before_ = spdlog::level::trace;
};

/// One of the host's sinks, with the lock that every adapter in the process holds to use it. Loggers may share an `_st`
/// sink in a program with one thread, and an adapter's thread writes to it too.
class SharedSink {
    struct Registry {
        std::mutex mutex;
        std::map<const spdlog::sinks::sink*, std::weak_ptr<SharedSink>> sinks;
    };

public:
    /// The one for this sink, which is made if there is none.
    static std::shared_ptr<SharedSink> of(const spdlog::sink_ptr& sink) {
        static const auto registry = std::make_shared<Registry>();
        std::shared_ptr<SharedSink> shared;
        const std::lock_guard lock(registry->mutex);
        std::weak_ptr<SharedSink>& known = registry->sinks[sink.get()];
        shared = known.lock();
        if (!shared) known = shared = std::make_shared<SharedSink>(sink, registry);
        return shared;
    }

    SharedSink(spdlog::sink_ptr sink, std::shared_ptr<Registry> registry)
        : sink_(std::move(sink)), registry_(std::move(registry)) {}
    ~SharedSink() {
        const std::lock_guard lock(registry_->mutex);
        const auto found = registry_->sinks.find(sink_.get());
        if (found != registry_->sinks.end() && found->second.expired()) registry_->sinks.erase(found);
    }
    SharedSink(const SharedSink&) = delete;
    SharedSink& operator=(const SharedSink&) = delete;

    [[nodiscard]] bool is(const spdlog::sink_ptr& sink) const noexcept { return sink == sink_; }

    /// Gives a new proxy its level. The logger must still hold the sink itself.
    void add_proxy(const std::shared_ptr<SinkProxy>& proxy) {
        const std::lock_guard lock(mutex_);
        std::erase_if(watched_, [](const auto& watched) { return watched.expired(); });
        if (watched_.empty() && sink_.use_count() == 2) {
            proxy->copy_level(*sink_);
        } else {
            proxy->admit_all(*sink_);
        }
        if (watched_.size() < max_watched) watched_.push_back(proxy);
    }

    /// For a proxy that now also carries the records of other sinks, whose levels may be lower.
    void admit_all(SinkProxy& proxy) {
        use(&proxy, [&](const spdlog::sinks::sink& real) { proxy.admit_all(real); });
    }

    /// Calls `work(sink)` under the lock, once the sink has any level that was set on a proxy. `own` may be null.
    template <class Work>
    void use(SinkProxy* own, const Work& work) {
        const std::lock_guard lock(mutex_);
        for (const std::weak_ptr<SinkProxy>& watched : watched_) {
            if (const auto proxy = watched.lock()) proxy->pass_on_level(*sink_);
        }
        if (own != nullptr) own->pass_on_level(*sink_);
        work(*sink_);
    }

private:
    /// A logger for each connection must not slow every write. A level set on a later proxy waits for that one's use.
    static constexpr std::size_t max_watched = 16;

    spdlog::sink_ptr sink_;
    std::shared_ptr<Registry> registry_;  // A logger in spdlog's own registry may outlive our static.
    std::recursive_mutex mutex_;          // A sink may log.
    std::vector<std::weak_ptr<SinkProxy>> watched_;
};

/// Lets a logger that is not folded share a sink with one that is. It passes everything on, under the sink's lock.
class LockedSink final : public SinkProxy {
public:
    explicit LockedSink(std::shared_ptr<SharedSink> shared) noexcept : shared_(std::move(shared)) {}

    /// Replaces each sink that has another owner, since that may be a folded logger now or later.
    static void install(std::vector<spdlog::sink_ptr>& sinks) {
        for (spdlog::sink_ptr& real : sinks) {
            if (real.use_count() == 1) continue;
            auto proxy = std::make_shared<LockedSink>(SharedSink::of(real));
            proxy->shared_->add_proxy(proxy);
            real = std::move(proxy);
        }
    }

    void log(const spdlog::details::log_msg& message) override {
        shared_->use(this, [&](sink& real) {
            if (real.should_log(message.level)) real.log(message);
        });
    }
    void flush() override {
        shared_->use(this, [](sink& real) { real.flush(); });
    }
    void set_pattern(const std::string& pattern) override {
        shared_->use(this, [&](sink& real) { real.set_pattern(pattern); });
    }
    void set_formatter(std::unique_ptr<spdlog::formatter> formatter) override {
        shared_->use(this, [&](sink& real) { real.set_formatter(std::move(formatter)); });
    }

private:
    std::shared_ptr<SharedSink> shared_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
