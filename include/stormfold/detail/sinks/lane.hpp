#pragma once

#include <stormfold/deduplicator.hpp>

#include <atomic>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The table for one set of `Options` in a `Gate`. Only loggers with options of their own give a gate a second one.
template <class Policy>
struct Lane {
    struct Settings {
        Options options;
        Components<Policy> components;
    };

    Lane(Settings settings, Handler handler)
        : min_level(settings.options.min_level.value_or(Level::warn)),
          deduplicator(with_min_level(std::move(settings.options), min_level), std::move(handler),
                       std::move(settings.components)) {}

    void configure(Options options) {
        const Level level = options.min_level.value_or(Level::warn);
        deduplicator.configure(with_min_level(std::move(options), level));
        min_level = level;
    }

    std::atomic<Level> min_level;
    Deduplicator<Policy> deduplicator;

private:
    static Options with_min_level(Options options, Level level) {
        options.min_level = level;
        return options;
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
