#include <stormfold/stormfold.h>
#include <stormfold/stormfold.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/eventually.hpp"
#include "support/log_file.hpp"

namespace {

stormfold_options timeless() {
    stormfold_options options = stormfold_default_options();
    options.window_ms = options.report_interval_ms = options.refresh_interval_ms = INT64_MAX;
    return options;
}

struct CHost {
    explicit CHost(const stormfold_options& options = timeless()) {
        const auto handler = [](const stormfold_summary* summary, void* context) {
            auto& host = *static_cast<CHost*>(context);
            if (host.on_summary) host.on_summary(*summary);
            host.counted += summary->count;
        };
        dedup = stormfold_create(&options, handler, this, &error);
    }
    ~CHost() { stormfold_destroy(dedup); }
    CHost(const CHost&) = delete;
    CHost& operator=(const CHost&) = delete;

    [[nodiscard]] bool passes(const std::string& text, stormfold_level level = STORMFOLD_LEVEL_ERROR,
                              const char* const* tags = nullptr) const {
        return stormfold_check(dedup, level, text.data(), text.size(), tags).should_log;
    }

    [[nodiscard]] int passed_of(int count, const std::string& text = "refused") const {
        int passed = 0;
        for (int i = 0; i < count; ++i) passed += passes(text) ? 1 : 0;
        return passed;
    }

    [[nodiscard]] stormfold_stats stats() const {
        stormfold_stats out;
        stormfold_get_stats(dedup, &out, sizeof out);
        return out;
    }

    std::function<void(const stormfold_summary&)> on_summary;
    std::atomic<std::uint64_t> counted{0};
    stormfold_error error{STORMFOLD_SYSTEM_ERROR, "unset"};
    stormfold_deduplicator* dedup;
};

}  // namespace

TEST_CASE("C gets the decisions and the summaries of C++") {
    CHost host;
    CHECK((host.error.status == STORMFOLD_OK && host.error.message[0] == '\0'));
    stormfold::Deduplicator<> twin{{}, [](const stormfold::Summary&) {}};
    const std::array<const char*, 3> tags{"tenant:b", "region:a", nullptr};
    for (int n = 10; n < 15; ++n) {
        const std::string text = "disk " + std::to_string(n) + " is full";
        const stormfold_decision decision =
            stormfold_check(host.dedup, STORMFOLD_LEVEL_WARN, text.data(), text.size(), tags.data());
        const stormfold::Decision expected = twin.check(text);
        CHECK((decision.should_log == (n == 10) && decision.is_folded == (n != 10)));
        CHECK(decision.verdict == std::string(to_string(expected.verdict)));
        CHECK((decision.fingerprint == expected.fingerprint && decision.group == expected.group));
    }
    host.on_summary = [](const stormfold_summary& summary) {
        CHECK(std::string(summary.text).find("count=4 ") != std::string::npos);
        CHECK(std::string(summary.json).find(R"("count":4,)") != std::string::npos);
        CHECK(summary.sample == std::string("disk <NUM> is full"));
        CHECK((summary.level == STORMFOLD_LEVEL_WARN && summary.passed == 1 && summary.storm_total == 4));
        CHECK((summary.tags[0] == std::string("region:a") && summary.tags[2] == nullptr));
        CHECK((summary.storm_started_ms > 1'600'000'000'000 && summary.first_observed_ms <= summary.last_observed_ms));
    };
    stormfold_flush(host.dedup);
    CHECK(host.counted == 4);
    CHECK((host.stats().records == 5 && host.stats().suppressed == 4 && host.stats().summaries == 1));
}

TEST_CASE("C keeps levels and tags apart, and passes a level that it does not know") {
    const CHost host;
    std::vector<std::string> names(100);
    std::vector<const char*> tags(101);
    for (std::size_t i = 0; i < names.size(); ++i) tags[i] = (names[i] = "key:" + std::to_string(i)).c_str();
    CHECK(host.passed_of(2) == 1);
    CHECK(host.passes("refused", STORMFOLD_LEVEL_WARN));
    CHECK(host.passes("refused", STORMFOLD_LEVEL_ERROR, tags.data()));
    CHECK_FALSE(host.passes("refused", STORMFOLD_LEVEL_ERROR, tags.data()));
    tags[99] = "key:other";
    CHECK(host.passes("refused", STORMFOLD_LEVEL_ERROR, tags.data()));
    CHECK((host.passes("refused", 260) && host.passes("refused", 260) && host.passes("refused", -1)));
    CHECK(stormfold_check(host.dedup, STORMFOLD_LEVEL_ERROR, nullptr, 5, nullptr).should_log);
}

TEST_CASE("C's options reach the engine and the masker") {
    stormfold_options options = timeless();
    const std::array<const char*, 2> shard{"shard", nullptr};
    const std::array<const char*, 2> pin{"doorcode", nullptr};
    options.pass_first = 3;
    options.keep_after = shard.data();
    options.secret_keys = pin.data();
    CHost host(options);
    CHECK(host.passed_of(9, "shard 7 is down, doorcode=opensesame") == 3);
    CHECK(host.passed_of(9, "shard 8 is down, doorcode=opensesame") == 3);
    host.on_summary = [](const stormfold_summary& summary) {
        CHECK(std::string(summary.json).find("sesame") == std::string::npos);
    };
    stormfold_set_enabled(host.dedup, false);
    CHECK(host.passed_of(9, "shard 8 is down, doorcode=opensesame") == 9);
}

TEST_CASE("C gets a bad option as a value, and a null deduplicator passes everything") {
    const auto refuses = [](const std::string& start, const std::function<void(stormfold_options&)>& spoil) {
        stormfold_options options = timeless();
        spoil(options);
        const CHost host(options);
        stormfold_poll(host.dedup);
        stormfold_flush(host.dedup);
        stormfold_set_enabled(host.dedup, true);
        CHECK((host.passed_of(3) == 3 && host.stats().records == 0));
        return host.error.status == STORMFOLD_BAD_ARGUMENT && std::string(host.error.message).starts_with(start);
    };
    const std::array<const char*, 2> empty{"", nullptr};
    CHECK(refuses("window", [](auto& options) { options.window_ms = INT64_MIN; }));
    CHECK(refuses("min_level", [](auto& options) { options.min_level = 256; }));
    CHECK(refuses("poll_period", [](auto& options) { options.poll_period_ms = -1; }));
    CHECK(refuses("mask_fields", [&](auto& options) { options.mask_fields = empty.data(); }));
    CHECK(refuses("options must start", [](auto& options) { options = {}; }));
    CHECK(stormfold_create(nullptr, nullptr, nullptr, nullptr) == nullptr);
}

TEST_CASE("C's structs may be of an earlier or a later release") {
    struct Later {
        stormfold_options options;
        std::uint64_t added;
    } later{{}, 7};
    stormfold_init_options(&later.options, sizeof later);
    CHECK(later.added == 0);
    const CHost host(later.options);
    CHECK(host.passed_of(3) == 1);
    later.added = 1;
    CHECK(CHost(later.options).error.status == STORMFOLD_BAD_ARGUMENT);

    stormfold_stats earlier{};
    earlier.suppressed = 77;
    stormfold_get_stats(host.dedup, &earlier, offsetof(stormfold_stats, suppressed));
    CHECK((earlier.records == 3 && earlier.suppressed == 77));
}

TEST_CASE("a handler of C may log or throw, to the last") {
    std::uint64_t failures = 0;
    int logged = 0;
    {
        stormfold_options options = timeless();
        options.poll_period_ms = 1;
        CHost host(options);
        host.on_summary = [&](const stormfold_summary&) {
            logged += host.passed_of(2);
            throw std::runtime_error("no disk");
        };
        CHECK(host.passed_of(3) == 1);
        stormfold_flush(host.dedup);
        failures = host.stats().handler_failures;
        CHECK(host.passed_of(3) == 0);
    }
    CHECK((failures == 1 && logged == 4));
}

TEST_CASE("C's own thread writes a storm's last summary") {
    stormfold_options options = timeless();
    options.report_interval_ms = 200;
    options.poll_period_ms = 10;
    const CHost host(options);
    const auto passed = static_cast<std::uint64_t>(host.passed_of(500));
    CHECK(support::eventually([&] { return host.counted == 500 - passed; }));
}

TEST_CASE("C gets the metrics as snprintf would give them") {
    const CHost host;
    CHECK(host.passed_of(3) == 1);
    std::string text(stormfold_prometheus(host.dedup, nullptr, 0), '?');
    CHECK(stormfold_prometheus(host.dedup, text.data(), text.size() + 1) == text.size());
    CHECK(text.find("\nstormfold_suppressed_total 2\n") != std::string::npos);
    CHECK(stormfold_prometheus(host.dedup, text.data(), 7) == text.size());
    CHECK(text.substr(0, text.find('\0')) == "# HELP");
}

TEST_CASE("C configures, lists and resets a running deduplicator") {
    const CHost host;
    CHECK(host.passed_of(5) == 1);
    std::uint64_t total = 0;
    const auto add = [](const stormfold_summary* storm, void* sum) {
        *static_cast<std::uint64_t*>(sum) += storm->storm_total;
    };
    CHECK(stormfold_open_storms(host.dedup, add, &total, nullptr) == STORMFOLD_OK);
    CHECK((total == 4 && host.counted == 0 && host.stats().open_storms == 1));
    CHECK(host.stats().suppressed_by_level[STORMFOLD_LEVEL_ERROR] == 4);

    stormfold_options options = timeless();
    options.pass_first = 2;
    CHECK(stormfold_configure(host.dedup, &options, nullptr) == STORMFOLD_OK);
    options.pass_first = 3;
    options.poll_period_ms = 5;
    stormfold_error error;
    CHECK(stormfold_configure(host.dedup, &options, &error) == STORMFOLD_BAD_ARGUMENT);
    CHECK(contains(error.message, "poll_period_ms"));
    stormfold_reset(host.dedup);
    CHECK((host.counted == 4 && host.passed_of(5) == 2));
}

TEST_CASE("C keeps suppressed records in a spill, and reads them back") {
    const LogFile folder;
    const std::string path = folder.path();
    stormfold_options options = timeless();
    options.spill_path = path.c_str();
    options.spill_size = 1U << 20U;
    const CHost host(options);
    const std::array<const char*, 2> tags{"tenant:acme", nullptr};
    CHECK(stormfold_configure(host.dedup, &options, nullptr) == STORMFOLD_OK);
    for (const int n : {11, 12, 13, 14})
        CHECK(host.passes("disk " + std::to_string(n), STORMFOLD_LEVEL_WARN, tags.data()) == (n == 11));

    std::string read;
    const auto append = [](const stormfold_spilled_record* record, void* text) {
        CHECK((record->level == STORMFOLD_LEVEL_WARN && record->time_ms > 1'600'000'000'000 && record->size == 7));
        static_cast<std::string*>(text)->append(record->text).append(record->tags[0]);
        return record->text != std::string("disk 13");
    };
    CHECK(stormfold_read_spill(path.c_str(), append, &read, nullptr) == STORMFOLD_OK);
    CHECK(read == "disk 12tenant:acmedisk 13tenant:acme");

    const std::string missing = folder.path("missing/spill");
    options.spill_path = missing.c_str();
    const CHost refused(options);
    CHECK((refused.dedup == nullptr && refused.error.status == STORMFOLD_SYSTEM_ERROR));
    CHECK(contains(refused.error.message, missing));
    CHECK(stormfold_read_spill(missing.c_str(), append, &read, nullptr) == STORMFOLD_SYSTEM_ERROR);
}
