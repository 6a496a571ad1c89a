#pragma once

// Defines the functions of stormfold.h. Only detail/compiled.hpp includes it.

#include <stormfold/stormfold.h>
#include <stormfold/deduplicator.hpp>
#include <stormfold/detail/c/options.hpp>
#include <stormfold/detail/c/results.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/sinks/tag_list.hpp>
#include <stormfold/prometheus.hpp>
#include <stormfold/ticker.hpp>

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// C has no inline namespace. So that two releases can still share a binary, the linker keeps the first of each
// function.
#if defined(__GNUC__) && !defined(_WIN32)
#define STORMFOLD_DETAIL_C_FUNCTION __attribute__((weak))
#else
#define STORMFOLD_DETAIL_C_FUNCTION
#endif

namespace stormfold::inline STORMFOLD_ABI::detail::c {

/// What a `stormfold_deduplicator*` points to.
struct Handle {
    Handle(Settings first, stormfold_handler handler, void* context)
        : settings(std::move(first)),
          deduplicator(settings.options, [=](const Summary& summary) { hand_over(summary, handler, context); },
                       {.normalizer = Masker(settings.rules)}) {
        if (settings.poll_period.count() != 0) running_ticker = &ticker.emplace(deduplicator, settings.poll_period);
    }
    ~Handle() { running_ticker = nullptr; }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    [[STORMFOLD_NOINLINE]] Decision check_with_tags(Record record, const char* const* tags) noexcept {
        TagList list;
        const bool is_whole = completes([&] {
            for (; *tags != nullptr; ++tags) list.add(*tags);
        });
        record.tags = list.tags();
        record.bypass = record.bypass || !is_whole;  // With a tag missing, it could hide behind another.
        return deduplicator.check(record);
    }

    const Settings settings;                        // As it was created.
    std::atomic<Ticker*> running_ticker = nullptr;  // For a handler that logs while the other members end.
    Deduplicator<> deduplicator;
    std::optional<Ticker> ticker;
};

inline Handle* handle_of(stormfold_deduplicator* dedup) noexcept { return reinterpret_cast<Handle*>(dedup); }

inline const Handle* handle_of(const stormfold_deduplicator* dedup) noexcept {
    return reinterpret_cast<const Handle*>(dedup);
}

inline Stats stats_of(const stormfold_deduplicator* dedup) noexcept {
    return dedup != nullptr ? handle_of(dedup)->deduplicator.stats() : Stats{};
}

// A function with C linkage is the same one in every namespace.
// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" {

STORMFOLD_DETAIL_C_FUNCTION void stormfold_init_options(stormfold_options* options, size_t size) {
    stormfold_options defaults = default_options();
    defaults.size = size;
    copy_out(defaults, options, size);
}

STORMFOLD_DETAIL_C_FUNCTION stormfold_deduplicator* stormfold_create(const stormfold_options* options,
                                                                     stormfold_handler handler, void* context,
                                                                     stormfold_error* error) {
    Handle* handle = nullptr;
    attempt(error, [&]() -> Result {
        if (handler == nullptr) return bad_argument("handler must not be null: the counts would go nowhere");
        Settings settings;
        if (const std::string_view problem = settings.read(options); !problem.empty()) return bad_argument(problem);
        std::string problem;
        if (settings.spill_path)
            settings.options.spill = Spill::open(*settings.spill_path, settings.spill_size, problem);
        if (!problem.empty()) return {STORMFOLD_SYSTEM_ERROR, problem};
        handle = new Handle(std::move(settings), handler, context);
        return {};
    });
    return reinterpret_cast<stormfold_deduplicator*>(handle);
}

STORMFOLD_DETAIL_C_FUNCTION void stormfold_destroy(stormfold_deduplicator* dedup) { delete handle_of(dedup); }

STORMFOLD_DETAIL_C_FUNCTION stormfold_decision stormfold_check(stormfold_deduplicator* dedup, stormfold_level level,
                                                               const char* text, size_t size, const char* const* tags) {
    Handle* const handle = handle_of(dedup);
    if (handle == nullptr) return to_c(Decision{});
    if (Ticker* const ticker = handle->running_ticker) ticker->resume();
    const Record record{.text = {text, text != nullptr ? size : 0},
                        .level = is_level(level) ? static_cast<Level>(level) : Level::error,
                        .bypass = !is_level(level)};
    return to_c(tags != nullptr ? handle->check_with_tags(record, tags) : handle->deduplicator.check(record));
}

STORMFOLD_DETAIL_C_FUNCTION void stormfold_poll(stormfold_deduplicator* dedup) {
    if (dedup != nullptr) handle_of(dedup)->deduplicator.poll();
}

STORMFOLD_DETAIL_C_FUNCTION void stormfold_flush(stormfold_deduplicator* dedup) {
    if (dedup != nullptr) handle_of(dedup)->deduplicator.flush();
}

STORMFOLD_DETAIL_C_FUNCTION void stormfold_reset(stormfold_deduplicator* dedup) {
    if (dedup != nullptr) handle_of(dedup)->deduplicator.reset();
}

STORMFOLD_DETAIL_C_FUNCTION stormfold_status stormfold_configure(stormfold_deduplicator* dedup,
                                                                 const stormfold_options* options,
                                                                 stormfold_error* error) {
    return attempt(error, [&]() -> Result {
        if (dedup == nullptr) return bad_argument("the deduplicator is null");
        Settings settings;
        if (const std::string_view problem = settings.read(options); !problem.empty()) return bad_argument(problem);
        if (!settings.has_fixed_parts_of(handle_of(dedup)->settings))
            return bad_argument("capacity, poll_period_ms, the spill and the masking rules must stay as they were");
        settings.options.spill = handle_of(dedup)->settings.options.spill;
        handle_of(dedup)->deduplicator.configure(std::move(settings.options));
        return {};
    });
}

STORMFOLD_DETAIL_C_FUNCTION stormfold_status stormfold_open_storms(const stormfold_deduplicator* dedup,
                                                                   stormfold_handler visit, void* context,
                                                                   stormfold_error* error) {
    return attempt(error, [&]() -> Result {
        if (visit == nullptr) return bad_argument("visit must not be null");
        if (dedup == nullptr) return {};
        for (const Summary& storm : handle_of(dedup)->deduplicator.open_storms()) hand_over(storm, visit, context);
        return {};
    });
}

STORMFOLD_DETAIL_C_FUNCTION void stormfold_set_enabled(stormfold_deduplicator* dedup, bool enabled) {
    if (dedup != nullptr) handle_of(dedup)->deduplicator.set_enabled(enabled);
}

STORMFOLD_DETAIL_C_FUNCTION void stormfold_get_stats(const stormfold_deduplicator* dedup, stormfold_stats* stats,
                                                     size_t size) {
    copy_out(to_c(stats_of(dedup)), stats, size);
}

STORMFOLD_DETAIL_C_FUNCTION size_t stormfold_prometheus(const stormfold_deduplicator* dedup, char* buffer,
                                                        size_t size) {
    std::string text;
    completes([&] { text = to_prometheus(stats_of(dedup)); });
    copy_text(text, buffer, size);
    return text.size();
}

STORMFOLD_DETAIL_C_FUNCTION stormfold_status stormfold_read_spill(const char* path, stormfold_spill_visitor visit,
                                                                  void* context, stormfold_error* error) {
    return attempt(error, [&]() -> Result {
        if (path == nullptr || visit == nullptr) return bad_argument("path and visit must not be null");
        std::string problem;
        const auto reader = SpillReader::open(path, problem);
        if (reader == nullptr) return {STORMFOLD_SYSTEM_ERROR, problem};
        for (const SpilledRecord* record = nullptr; (record = reader->next()) != nullptr;) {
            if (!hand_over(*record, visit, context)) break;
        }
        if (reader->skipped().empty()) return {};
        return {STORMFOLD_SYSTEM_ERROR, path + (": " + reader->skipped().front())};
    });
}

}  // extern "C"
// NOLINTEND(misc-definitions-in-headers)

}  // namespace stormfold::inline STORMFOLD_ABI::detail::c
