#pragma once

// Turns what the library gives or throws into the plain values of stormfold.h.

#include <stormfold/stormfold.h>
#include <stormfold/decision.hpp>
#include <stormfold/detail/c/options.hpp>
#include <stormfold/detail/platform/cancellation.hpp>
#include <stormfold/stats.hpp>
#include <stormfold/summary_json.hpp>

#include <cstddef>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::c {

/// As much as fits, and a NUL.
inline void copy_text(std::string_view text, char* buffer, std::size_t size) noexcept {
    if (buffer != nullptr && size != 0) buffer[text.copy(buffer, size - 1)] = '\0';
}

/// Runs `work`, which returns what is wrong with its arguments, or nothing. Says how that went, in `error` too.
template <class Work>
stormfold_status attempt(stormfold_error* error, const Work& work) noexcept {
    const auto outcome = [error](stormfold_status status, std::string_view message) {
        if (error == nullptr) return status;
        if (message.starts_with("stormfold: ")) message.remove_prefix(message.find(' ') + 1);
        copy_text(message, error->message, sizeof error->message);
        return error->status = status;
    };
    const auto run = [&] {
        const std::string_view problem = work();
        return outcome(problem.empty() ? STORMFOLD_OK : STORMFOLD_BAD_ARGUMENT, problem);
    };
    [[maybe_unused]] const CancellationDeferred deferred;
#ifdef __cpp_exceptions
    try {
        return run();
    } catch (const std::bad_alloc&) {
        return outcome(STORMFOLD_OUT_OF_MEMORY, "out of memory");
    } catch (const std::invalid_argument& failure) {
        return outcome(STORMFOLD_BAD_ARGUMENT, failure.what());
    } catch (const std::exception& failure) {
        return outcome(STORMFOLD_SYSTEM_ERROR, failure.what());
    } catch (...) {
        return outcome(STORMFOLD_SYSTEM_ERROR, "a handler threw");
    }
#else
    return run();
#endif
}

inline stormfold_decision to_c(const Decision& decision) noexcept {
    const std::string_view verdict = to_string(decision.verdict);  // A literal, so it ends with NUL.
    return {decision.should_log(), decision.is_folded(), verdict.data(), decision.fingerprint, decision.group};
}

inline stormfold_stats to_c(const Stats& stats) noexcept {
    return {.records = stats.records,
            .passed = stats.passed,
            .suppressed = stats.suppressed,
            .summaries = stats.summaries,
            .misses = stats.misses,
            .evictions = stats.evictions,
            .untracked = stats.untracked,
            .handler_failures = stats.handler_failures};
}

inline void hand_over(const Summary& summary, stormfold_handler handler, void* context) {
    const std::string text = to_string(summary);
    const std::string json = to_json(summary);
    std::vector<const char*> tags(summary.tags.size() + 1);
    for (std::size_t i = 0; i < summary.tags.size(); ++i) tags[i] = summary.tags[i].c_str();
    const stormfold_summary plain{.text = text.c_str(),
                                  .json = json.c_str(),
                                  .level = static_cast<stormfold_level>(summary.level),
                                  .tags = tags.data(),
                                  .sample = summary.sample.c_str(),
                                  .fingerprint = summary.fingerprint,
                                  .count = summary.count,
                                  .passed = summary.passed,
                                  .storm_total = summary.storm_total,
                                  .first_observed_ms = to_milliseconds(summary.first_observed.time_since_epoch()),
                                  .last_observed_ms = to_milliseconds(summary.last_observed.time_since_epoch()),
                                  .storm_started_ms = to_milliseconds(summary.storm_started.time_since_epoch()),
                                  .has_ended = summary.storm_ended.has_value()};
    handler(&plain, context);
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::c
