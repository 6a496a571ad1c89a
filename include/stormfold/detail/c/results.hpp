#pragma once

// Turns what the library gives or throws into the plain values of stormfold.h.

#include <stormfold/stormfold.h>
#include <stormfold/decision.hpp>
#include <stormfold/detail/c/options.hpp>
#include <stormfold/detail/platform/pthreads.hpp>
#include <stormfold/spill.hpp>
#include <stormfold/stats.hpp>
#include <stormfold/summary_json.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::c {

/// As much as fits, and a NUL.
inline void copy_text(std::string_view text, char* buffer, std::size_t size) noexcept {
    if (buffer != nullptr && size != 0) buffer[text.copy(buffer, size - 1)] = '\0';
}

/// How a call went.
struct Result {
    stormfold_status status = STORMFOLD_OK;
    std::string message{};
};

inline Result bad_argument(std::string_view problem) { return {STORMFOLD_BAD_ARGUMENT, std::string(problem)}; }

/// Runs `work`, and gives its `Result`, or what it throws, as a status and in `error`.
template <class Work>
stormfold_status attempt(stormfold_error* error, const Work& work) noexcept {
    const auto outcome = [error](stormfold_status status, std::string_view message) {
        if (error == nullptr) return status;
        copy_text(message, error->message, sizeof error->message);
        return error->status = status;
    };
    const auto run = [&] {
        const Result result = work();
        return outcome(result.status, result.message);
    };
    [[maybe_unused]] const CancellationDeferred deferred;
#ifdef __cpp_exceptions
    try {
        return run();
    } catch (const std::bad_alloc&) {
        return outcome(STORMFOLD_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& failure) {
        return outcome(STORMFOLD_SYSTEM_ERROR, failure.what());
    } catch (...) {
        return outcome(STORMFOLD_SYSTEM_ERROR, "a callback threw");
    }
#else
    return run();
#endif
}

inline stormfold_decision to_c(const Decision& decision) noexcept {
    const char* const verdict = &to_string(decision.verdict).front();  // A literal, so it ends with NUL.
    return {decision.should_log(), decision.is_folded(), verdict, decision.fingerprint, decision.group};
}

inline stormfold_stats to_c(const Stats& stats) noexcept {
    stormfold_stats out{.records = stats.records,
                        .passed = stats.passed,
                        .suppressed = stats.suppressed,
                        .summaries = stats.summaries,
                        .misses = stats.misses,
                        .evictions = stats.evictions,
                        .untracked = stats.untracked,
                        .handler_failures = stats.handler_failures,
                        .unspilled = stats.unspilled,
                        .open_storms = stats.open_storms,
                        .passed_by_level = {},
                        .suppressed_by_level = {}};
    std::ranges::copy(stats.passed_by_level, out.passed_by_level);
    std::ranges::copy(stats.suppressed_by_level, out.suppressed_by_level);
    return out;
}

/// A list that points into `strings`.
inline std::vector<const char*> list_of(const std::vector<std::string>& strings) {
    std::vector<const char*> list(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i) list[i] = strings[i].c_str();
    return list;
}

inline bool hand_over(const SpilledRecord& record, stormfold_spill_visitor visit, void* context) {
    const std::string text(record.text);
    const std::vector<std::string> owned_tags(record.tags.begin(), record.tags.end());
    const std::vector<const char*> tags = list_of(owned_tags);
    const stormfold_spilled_record plain{.text = text.c_str(),
                                         .size = text.size(),
                                         .level = static_cast<stormfold_level>(record.level),
                                         .tags = tags.data(),
                                         .group = record.group,
                                         .time_ms = to_milliseconds(record.time.time_since_epoch())};
    return visit(&plain, context);
}

inline void hand_over(const Summary& summary, stormfold_handler handler, void* context) {
    const std::string text = to_string(summary);
    const std::string json = to_json(summary);
    const std::vector<const char*> tags = list_of(summary.tags);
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
