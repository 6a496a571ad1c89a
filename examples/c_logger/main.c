// A printf-style logger in C99 that folds its storms. docs/loggers.md explains it.

#include <stormfold/stormfold.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static stormfold_deduplicator* dedup;

static void write_line(stormfold_level level, const char* text) {
    static const char* const names[] = {"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"};
    printf("%s %s\n", names[level], text);  // One call, so that the lines of two threads do not mix.
}

static void write_summary(const stormfold_summary* summary, void* context) {
    (void)context;
    write_line(summary->level, summary->text);
}

// `site` is a tag, so equal text from two statements does not fold together.
static void log_at(stormfold_level level, const char* site, const char* format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length < 0) return;

    const size_t size = (size_t)length < sizeof text ? (size_t)length : sizeof text - 1;
    const char* const tags[] = {site, NULL};
    if (stormfold_check(dedup, level, text, size, tags).should_log) write_line(level, text);
}

#define QUOTED(number) #number
#define SITE(line) "call_site:" __FILE__ ":" QUOTED(line)
#define LOG(level, ...) log_at(STORMFOLD_LEVEL_##level, SITE(__LINE__), __VA_ARGS__)

int main(void) {
    stormfold_options options = stormfold_default_options();
    options.poll_period_ms = 100;  // So that a storm's last summary needs no further record.
    stormfold_error error;
    dedup = stormfold_create(&options, write_summary, NULL, &error);
    if (dedup == NULL) LOG(WARN, "storms will not be folded: %s", error.message);

    for (int attempt = 1; attempt <= 1000; ++attempt) LOG(ERROR, "attempt %d: connection refused", attempt);
    LOG(ERROR, "attempt %d: certificate has expired", 1001);

    stormfold_stats stats;
    stormfold_get_stats(dedup, &stats, sizeof stats);
    stormfold_destroy(dedup);
    return stats.passed == 2 && stats.suppressed == 999 ? EXIT_SUCCESS : EXIT_FAILURE;
}
