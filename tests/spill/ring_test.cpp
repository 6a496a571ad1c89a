// Which records a spill has, and in what order, under threads, wrapping, restarts and a reader.
#include <atomic>
#include <thread>

#include "support.hpp"
#include "support/eventually.hpp"

namespace spill_test {

TEST_CASE("a full ring has the latest records, with no gap") {
    const TempFile file;
    const Texts suppressed = run(file, 64 * kib, 1, 8000);
    const Texts kept = unfold(file);
    CHECK(kept.size() > 1000);
    CHECK(ends_with(suppressed, kept));
    CHECK(SpillReader::open(file.path())->has_wrapped());
    CHECK(file_size(file.path()) == 64 * kib);
}

TEST_CASE("restarts go on where the last run ended, and do not use up the ring") {
    const TempFile file;
    Texts all;
    for (int restart = 0; restart < 100; ++restart) {
        const auto spill = Spill::open(file.path(), restart == 0 ? std::optional(64 * kib) : std::nullopt);
        for (int index = 0; index < 3; ++index)
            spill->append({.text = all.emplace_back("failure " + std::to_string(all.size()))});
    }
    CHECK(unfold(file) == all);
    CHECK_FALSE(SpillReader::open(file.path())->has_wrapped());
    for (std::uint64_t stream = 1; stream <= 6; ++stream) {
        const Texts more = run(file, 64 * kib, stream, 900);
        all.insert(all.end(), more.begin(), more.end());
        const Texts kept = unfold(file);
        CHECK(kept.size() > more.size());
        CHECK(ends_with(all, kept));
    }
}

TEST_CASE("records that threads log one after another come back in that order") {
    const TempFile file;
    const std::uint64_t size = GENERATE(64 * kib, 2048 * kib);
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), size)), ignore};
    Texts suppressed;
    // Each round's thread is new, and so has the next stripe. Some log much more than others.
    for (std::uint64_t round = 0; round < 200; ++round) {
        std::thread([&] {
            const Texts more = storm(dedup, round, round % 4 == 0 ? 100 : 2);
            suppressed.insert(suppressed.end(), more.begin(), more.end());
        }).join();
    }
    const Texts kept = unfold(file);
    CHECK(kept.size() >= (size == 64 * kib ? 500 : suppressed.size()));
    CHECK(ends_with(suppressed, kept));
}

TEST_CASE("threads that log at once get back exactly their suppressed records, or the latest if the ring wraps") {
    const TempFile file;
    const std::uint64_t size = GENERATE(256 * kib, 8192 * kib);
    stormfold::Options options = options_with(Spill::open(file.path(), size));
    options.capacity = GENERATE(4096U, 8U);
    stormfold::Deduplicator<> dedup{options, ignore};
    std::vector<Texts> suppressed(8);
    support::on_threads(suppressed.size(),
                        [&](std::size_t thread) { suppressed[thread] = storm(dedup, thread, 2500); });

    std::vector<Texts> kept(suppressed.size());
    const Texts all = unfold(file);
    for (const std::string& text : all) kept.at(stream_of(text)).push_back(text);
    CHECK(all.size() > 1000);
    CHECK(dedup.stats().unspilled == 0);
    CHECK(std::equal(suppressed.begin(), suppressed.end(), kept.begin(), ends_with));
    if (size == 8192 * kib) CHECK(all.size() == dedup.stats().suppressed);
}

TEST_CASE("records of up to a third of the file come back whole or not at all, from any threads") {
    const TempFile file;
    const auto spill = Spill::open(file.path(), 64 * kib);
    const std::array<std::string_view, 1> tags{"zone:a"};
    const auto text_of = [](std::uint64_t stream, std::uint64_t index) {
        std::string text = record_of(stream, index);
        const std::uint64_t size = stormfold::detail::mix(stream, index) % (64 * kib / 3);
        while (index % 3 == 0 && text.size() < size) text += support::word(index + text.size());
        return text;
    };
    std::vector<Texts> written(4);
    std::atomic<int> refused = 0;
    const auto write = [&](std::size_t thread) {
        const std::string& text = written[thread].emplace_back(text_of(thread, written[thread].size()));
        refused += spill->append({.text = text, .tags = tags}) ? 0 : 1;
    };
    for (int round = 0; round < 60; ++round) {
        support::on_threads(written.size(), [&](std::size_t thread) {
            for (int count = 0; count < round % 5; ++count) write(thread);
        });
        write(0);
        std::vector<Texts> kept(written.size());
        for (const std::string& text : unfold(file)) kept.at(stream_of(text)).push_back(text);
        CHECK_FALSE(kept[0].empty());
        CHECK(std::equal(written.begin(), written.end(), kept.begin(), ends_with));
    }
    CHECK(refused == 0);
}

TEST_CASE("no record is lost to far more threads than there are writers or cores") {
    const TempFile file;
    const auto spill = Spill::open(file.path(), 64 * kib);
    const std::string text = record_of(1, 1);
    const auto count_lost = [&] {
        std::atomic<int> started = 0;
        std::atomic<int> finished = 0;
        std::atomic<int> lost = 0;
        support::on_threads(64, [&](std::size_t) {
            for (++started; started < 64;) std::this_thread::yield();
            for (int index = 0; index < 4000; ++index) lost += spill->append({.text = text}) ? 0 : 1;
            // A thread that ends unmaps memory, which holds up the page faults of those that still write.
            ++finished;
            support::eventually([&] { return finished == 64; });
        });
        return lost.load();
    };
    // The system can stall every writer at any moment, and a refusal is then right. That is rare, whereas threads that
    // do not wait for a writer lose records each time.
    const std::array lost{count_lost(), count_lost(), count_lost()};
    CAPTURE(lost);
    CHECK(std::count(lost.begin(), lost.end(), 0) >= 2);
}

namespace {

/// Holds a thread that asks for the wall time, which a spill does with a writer claimed, as a stalled disk would.
struct StallingClock {
    static inline thread_local bool stalls = false;
    static inline std::atomic<int> stalled = 0;
    static inline std::atomic<std::int64_t> ticks = 0;

    static stormfold::Time now() noexcept { return stormfold::Time(std::chrono::nanoseconds(++ticks)); }
    static std::chrono::system_clock::time_point to_wall(stormfold::Time /*time*/) noexcept {
        if (std::exchange(stalls, false)) {
            for (++stalled; stalled != 0;) std::this_thread::sleep_for(1ms);
        }
        return {};
    }
};

struct StallingPolicy : stormfold::DefaultPolicy {
    using Clock = StallingClock;
};

}  // namespace

TEST_CASE("while all writers are stalled, other threads go on and count their records") {
    const TempFile file;
    stormfold::Deduplicator<StallingPolicy> dedup{options_with(Spill::open(file.path(), 64 * kib)), ignore};
    dedup.check("disk is full");
    std::vector<std::thread> threads;
    for (int writers = 1; writers <= 8; ++writers) {
        threads.emplace_back([&] {
            StallingClock::stalls = true;
            while (dedup.check("disk is full").should_log()) {
            }
        });
        CHECK(support::eventually([&] { return StallingClock::stalled == writers; }));
    }
    for (int index = 0; index < 1000; ++index) dedup.check("disk is full");
    StallingClock::stalled = 0;
    for (std::thread& thread : threads) thread.join();
    dedup.check("disk is full");
    CHECK(dedup.stats().unspilled == 1000);
    CHECK(unfold(file).size() == 9);
}

TEST_CASE("a record is in the log or in the spill, and not in both, while a dry run is turned on and off") {
    const TempFile file;
    const stormfold::Options options = options_with(Spill::open(file.path(), 8192 * kib));
    stormfold::Deduplicator<> dedup{options, ignore};
    std::atomic<bool> is_done = false;
    std::thread operator_thread([&] {
        for (stormfold::Options next = options; !is_done; next.dry_run = !next.dry_run) dedup.configure(next);
    });
    const Texts suppressed = storm(dedup, 1, 10'000);
    is_done = true;
    operator_thread.join();
    CHECK((unfold(file) == suppressed));
}

TEST_CASE("a reader beside the writer gives right records in order, and names any gap") {
    const TempFile file;
    const auto spill = Spill::open(file.path(), 64 * kib);
    const auto text_of = [](std::uint64_t index) { return std::to_string(index) + ' ' + support::word(index * 7919); };
    std::atomic<bool> is_done = false;
    std::atomic<std::uint64_t> written = 0;
    std::thread writer([&] {
        for (; !is_done; ++written) {
            spill->append({.text = text_of(written)});
            if (written % 2000 == 0) std::this_thread::sleep_for(1ms);  // Or it might overtake every reader.
        }
    });
    std::size_t faults = 0;
    for (std::size_t read = 0; read < 60'000;) {
        const std::uint64_t written_before = written;
        const auto reader = SpillReader::open(file.path());
        std::optional<std::uint64_t> last;
        while (const stormfold::SpilledRecord* record = reader->next()) {
            const std::uint64_t index = std::stoull(std::string(record->text));
            const bool follows = !last || index == *last + 1 || (index > *last && !reader->skipped().empty());
            faults += follows && record->text == text_of(index) ? 0U : 1U;
            last = index;
            ++read;
        }
        faults += last && reader->skipped().empty() && *last + 1 < written_before ? 1U : 0U;
        for (const std::string& skipped : reader->skipped()) faults += skipped.ends_with("is damaged") ? 1U : 0U;
    }
    is_done = true;
    writer.join();
    CHECK(faults == 0);
}

TEST_CASE("a reader that the writer overtakes says so") {
    const TempFile file;
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), 64 * kib)), ignore};
    storm(dedup, 1, 4000);
    const auto reader = SpillReader::open(file.path());
    REQUIRE(reader->next() != nullptr);
    storm(dedup, 2, 4000);
    for (const std::string& text : texts_of(*reader)) CHECK(stream_of(text) == 1);
    REQUIRE_FALSE(reader->skipped().empty());
    CHECK(reader->skipped().front().ends_with("was overwritten before it could be read"));
}

}  // namespace spill_test
