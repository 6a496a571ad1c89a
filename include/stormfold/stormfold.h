#ifndef STORMFOLD_STORMFOLD_H
#define STORMFOLD_STORMFOLD_H

// stormfold for C99 and C++11. Link the CMake target `stormfold::c`; docs/installing.md has the other ways.
//
//     stormfold_deduplicator* dedup = stormfold_create(NULL, write_summary, NULL, NULL);
//     if (stormfold_check(dedup, STORMFOLD_LEVEL_ERROR, text, strlen(text), NULL).should_log) write(text);
//     stormfold_destroy(dedup);
//
// Each function does what the member of `stormfold::Deduplicator` with its name does, and may be called from any
// thread. None throws or aborts. Each accepts a null deduplicator, which passes every record, so that a logger still
// works if `stormfold_create` has failed. A *list* is an array of strings that ends with NULL, or NULL itself for an
// empty one.

// NOLINTBEGIN(modernize-deprecated-headers, modernize-use-using)
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct stormfold_deduplicator stormfold_deduplicator;

/// One of the `STORMFOLD_LEVEL_` constants.
typedef int stormfold_level;
enum {
    STORMFOLD_LEVEL_UNSET = -1,  ///< For `min_level` and `always_pass` only.
    STORMFOLD_LEVEL_TRACE,
    STORMFOLD_LEVEL_DEBUG,
    STORMFOLD_LEVEL_INFO,
    STORMFOLD_LEVEL_WARN,
    STORMFOLD_LEVEL_ERROR,
    STORMFOLD_LEVEL_FATAL
};

typedef enum stormfold_status {
    STORMFOLD_OK,
    STORMFOLD_BAD_ARGUMENT,
    STORMFOLD_OUT_OF_MEMORY,
    STORMFOLD_SYSTEM_ERROR  ///< Such as a thread that cannot start, or a file that cannot be opened.
} stormfold_status;

/// The outcome of a call that can fail. Wherever one is asked for, NULL will do.
typedef struct stormfold_error {
    stormfold_status status;
    char message[252];  ///< A sentence that names the cause, and ends with NUL. Empty on success.
} stormfold_error;

/// Start from `stormfold_default_options()`. Members that have no comment are those of `stormfold::Options` and
/// `stormfold::MaskRules`. Strings and lists are copied. Later releases add members at the end.
typedef struct stormfold_options {
    size_t size;  ///< Of this struct, as the caller was compiled. Leave it alone.
    size_t capacity;
    int64_t window_ms;
    int64_t report_interval_ms;
    int64_t refresh_interval_ms;
    int64_t backoff_ms;
    /// How often a thread of the deduplicator's own polls. With 0, the default, there is none: call `stormfold_poll`.
    int64_t poll_period_ms;
    uint64_t batch_limit;
    uint64_t pass_first;
    double similarity;  ///< 0 means the embedder's own threshold.
    stormfold_level min_level;
    stormfold_level always_pass;
    bool dry_run;
    bool closing_notice;
    bool learn_slots;
    bool pass_novel;
    bool report_values;
    const char* const* application_prefixes;
    const char* const* library_prefixes;
    const char* const* secret_keys;
    const char* const* shown_fields;
    const char* const* keep_after;
    const char* const* keep_fields;
    const char* const* mask_fields;
    size_t max_summary_bytes;
    /// A ring file that keeps every suppressed record, as `stormfold::Spill` does. NULL, the default, is none.
    const char* spill_path;
    uint64_t spill_size;  ///< In bytes. 0 means that of the existing file, or else 64 MiB.
} stormfold_options;

/// Fills the first `size` bytes of `options`. It is for bindings from other languages, which cannot call the next one.
void stormfold_init_options(stormfold_options* options, size_t size);

static inline stormfold_options stormfold_default_options(void) {
    stormfold_options options;
    stormfold_init_options(&options, sizeof options);
    return options;
}

/// A `stormfold::Summary`. All that it points to dies when the handler returns. Later releases add members at the end.
typedef struct stormfold_summary {
    const char* text;  ///< One line for the log, with no line end.
    const char* json;  ///< The same as a JSON object, which also has the variants and the values.
    stormfold_level level;
    const char* const* tags;  ///< A list.
    const char* sample;
    uint64_t fingerprint;
    uint64_t count;
    uint64_t passed;
    uint64_t storm_total;
    int64_t first_observed_ms;  ///< Since 1970, like the next two.
    int64_t last_observed_ms;
    int64_t storm_started_ms;
    bool has_ended;
} stormfold_summary;

/// Runs on whichever thread finds a summary due, perhaps on several at once. It may log, but must not `longjmp`.
typedef void (*stormfold_handler)(const stormfold_summary* summary, void* context);

typedef struct stormfold_decision {
    bool should_log;
    bool is_folded;       ///< A summary will count it. In a dry run, `should_log` is set too.
    const char* verdict;  ///< A constant such as "first", "repeat" or "novel".
    uint64_t fingerprint;
    uint64_t group;
} stormfold_decision;

/// A `stormfold::Stats`. Later releases add members at the end.
typedef struct stormfold_stats {
    uint64_t records;
    uint64_t passed;
    uint64_t suppressed;
    uint64_t summaries;
    uint64_t misses;
    uint64_t evictions;
    uint64_t untracked;
    uint64_t handler_failures;
    uint64_t unspilled;
    uint64_t open_storms;
    uint64_t passed_by_level[6];
    uint64_t suppressed_by_level[6];
} stormfold_stats;

/// NULL if it fails. With null `options` it takes the defaults. `context` is only given back to `handler`.
stormfold_deduplicator* stormfold_create(const stormfold_options* options, stormfold_handler handler, void* context,
                                         stormfold_error* error);

/// Flushes first. No other call may be running, the handler included.
void stormfold_destroy(stormfold_deduplicator* dedup);

/// `text` need not end with NUL. `tags` is a list of `key:value` pairs. A record with an unknown level passes.
stormfold_decision stormfold_check(stormfold_deduplicator* dedup, stormfold_level level, const char* text, size_t size,
                                   const char* const* tags);

void stormfold_poll(stormfold_deduplicator* dedup);
void stormfold_flush(stormfold_deduplicator* dedup);
void stormfold_reset(stormfold_deduplicator* dedup);
void stormfold_set_enabled(stormfold_deduplicator* dedup, bool enabled);

/// `capacity`, `poll_period_ms`, the spill and the three lists of `MaskRules` must stay as they were.
stormfold_status stormfold_configure(stormfold_deduplicator* dedup, const stormfold_options* options,
                                     stormfold_error* error);

/// Calls `visit` for each, largest first, before it returns.
stormfold_status stormfold_open_storms(const stormfold_deduplicator* dedup, stormfold_handler visit, void* context,
                                       stormfold_error* error);

/// Give `sizeof *stats` as the size.
void stormfold_get_stats(const stormfold_deduplicator* dedup, stormfold_stats* stats, size_t size);

/// Writes the stats in Prometheus's text format, and returns their whole length, as `snprintf` does; 0 if memory ran
/// out.
size_t stormfold_prometheus(const stormfold_deduplicator* dedup, char* buffer, size_t size);

/// A `stormfold::SpilledRecord`. All that it points to dies when the visitor returns.
typedef struct stormfold_spilled_record {
    const char* text;  ///< It has `size` bytes, and then a NUL.
    size_t size;
    stormfold_level level;
    const char* const* tags;  ///< A list.
    uint64_t group;           ///< The `fingerprint` of the summary that counts it.
    int64_t time_ms;          ///< Since 1970.
} stormfold_spilled_record;

/// Returns false to stop the reading.
typedef bool (*stormfold_spill_visitor)(const stormfold_spilled_record* record, void* context);

/// Calls `visit` for each record of a spill, oldest first. A writer may be running. If a part of the file is damaged,
/// it gives the records of the other parts, and then `STORMFOLD_SYSTEM_ERROR`.
stormfold_status stormfold_read_spill(const char* path, stormfold_spill_visitor visit, void* context,
                                      stormfold_error* error);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-deprecated-headers, modernize-use-using)

#endif
