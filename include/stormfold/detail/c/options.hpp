#pragma once

// Translates between `stormfold_options` and the options of C++.

#include <stormfold/stormfold.h>
#include <stormfold/mask/rules.hpp>
#include <stormfold/options.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::c {

static_assert(STORMFOLD_LEVEL_TRACE == static_cast<int>(Level::trace) &&
              STORMFOLD_LEVEL_FATAL == static_cast<int>(Level::fatal));

constexpr bool is_level(stormfold_level level) {
    return level >= STORMFOLD_LEVEL_TRACE && level <= STORMFOLD_LEVEL_FATAL;
}

/// Copies a struct to a caller that may know fewer of its members, or more. Those become 0.
template <class Struct>
void copy_out(const Struct& ours, Struct* theirs, std::size_t size) noexcept {
    if (theirs == nullptr) return;
    std::memset(theirs, 0, size);
    std::memcpy(theirs, &ours, (std::min)(size, sizeof ours));
}

inline std::int64_t to_milliseconds(std::chrono::nanoseconds time) noexcept {
    return std::chrono::floor<std::chrono::milliseconds>(time).count();
}

/// `INT64_MAX`, which a caller may use for "never", becomes about a century.
inline std::chrono::nanoseconds from_milliseconds(std::int64_t count) noexcept {
    return std::chrono::milliseconds(std::clamp<std::int64_t>(count, -1, 3'000'000'000'000));
}

inline stormfold_options default_options() noexcept {
    const auto number_of = [](std::optional<Level> level) {
        return level ? static_cast<stormfold_level>(*level) : stormfold_level{STORMFOLD_LEVEL_UNSET};
    };
    const Options options;
    stormfold_options out{};
    out.size = sizeof out;
    out.capacity = options.capacity;
    out.window_ms = to_milliseconds(options.window);
    out.report_interval_ms = to_milliseconds(options.report_interval);
    out.refresh_interval_ms = to_milliseconds(options.refresh_interval);
    out.backoff_ms = to_milliseconds(options.backoff);
    out.batch_limit = options.batch_limit;
    out.pass_first = options.pass_first;
    out.min_level = number_of(options.min_level);
    out.always_pass = number_of(options.always_pass);
    out.dry_run = options.dry_run;
    out.closing_notice = options.closing_notice;
    out.learn_slots = options.learn_slots;
    out.pass_novel = options.pass_novel;
    out.report_values = options.report_values;
    out.max_summary_bytes = options.max_summary_bytes;
    return out;
}

/// All that a `stormfold_options` says.
struct Settings {
    Options options;
    MaskRules rules;
    std::chrono::nanoseconds poll_period{};
    std::optional<std::string> spill_path;
    std::optional<std::uint64_t> spill_size;

    /// Whether the two agree in all that `configure` cannot change.
    [[nodiscard]] bool has_fixed_parts_of(const Settings& other) const noexcept {
        const auto fixed = [](const Settings& of) {
            return std::tie(of.options.capacity, of.poll_period, of.spill_path, of.spill_size, of.rules.keep_after,
                            of.rules.keep_fields, of.rules.mask_fields);
        };
        return fixed(*this) == fixed(other);
    }

    /// Returns what is wrong with `given`, or nothing. Members that the caller does not know keep their defaults.
    std::string_view read(const stormfold_options* given) {
        if (given == nullptr) return {};
        if (given->size < offsetof(stormfold_options, spill_size) + sizeof given->spill_size)
            return "options must start as stormfold_default_options()";
        const auto* bytes = reinterpret_cast<const unsigned char*>(given);
        const std::size_t known = (std::min)(given->size, sizeof *given);
        if (std::any_of(bytes + known, bytes + given->size, [](unsigned char byte) { return byte != 0; }))
            return "options must not set a member of a later release";
        stormfold_options whole = default_options();
        std::memcpy(&whole, given, known);
        take(whole);

        if (poll_period.count() < 0 || poll_period > std::chrono::hours(24))
            return "poll_period must be from 0 to a day";
        return validate(options).empty() ? validate(rules) : validate(options);
    }

private:
    static std::vector<std::string> list(const char* const* strings) {
        std::vector<std::string> out;
        for (; strings != nullptr && *strings != nullptr; ++strings) out.emplace_back(*strings);
        return out;
    }

    /// A number that is no level becomes one that `validate` refuses.
    static std::optional<Level> level(stormfold_level number) noexcept {
        if (number == STORMFOLD_LEVEL_UNSET) return std::nullopt;
        return static_cast<Level>(is_level(number) ? number : STORMFOLD_LEVEL_FATAL + 1);
    }

    void take(const stormfold_options& given) {
        options.capacity = given.capacity;
        options.window = from_milliseconds(given.window_ms);
        options.report_interval = from_milliseconds(given.report_interval_ms);
        options.refresh_interval = from_milliseconds(given.refresh_interval_ms);
        options.backoff = from_milliseconds(given.backoff_ms);
        options.batch_limit = given.batch_limit;
        options.pass_first = given.pass_first;
        if (given.similarity != 0) options.similarity = given.similarity;
        options.min_level = level(given.min_level);
        options.always_pass = level(given.always_pass);
        options.dry_run = given.dry_run;
        options.closing_notice = given.closing_notice;
        options.learn_slots = given.learn_slots;
        options.pass_novel = given.pass_novel;
        options.report_values = given.report_values;
        options.application_prefixes = list(given.application_prefixes);
        options.library_prefixes = list(given.library_prefixes);
        options.secret_keys = list(given.secret_keys);
        options.shown_fields = list(given.shown_fields);
        rules.keep_after = list(given.keep_after);
        rules.keep_fields = list(given.keep_fields);
        rules.mask_fields = list(given.mask_fields);
        options.max_summary_bytes = given.max_summary_bytes;
        if (given.spill_path != nullptr) spill_path = given.spill_path;
        if (given.spill_size != 0) spill_size = given.spill_size;
        poll_period = from_milliseconds(given.poll_period_ms);
    }
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::c
