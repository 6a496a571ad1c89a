// Kills, forks and the limits of a system.
#include "support.hpp"

#ifdef _WIN32

#include <windows.h>

#include <cstdlib>

namespace spill_test {

// The child of the next test.
TEST_CASE("killed", "[.]") {
    const char* const path = std::getenv("STORMFOLD_TEST_SPILL");
    if (path == nullptr) return;  // A filter that only excludes tags may select hidden tests too.
    const auto spill = Spill::open(path, 1024 * kib);
    for (std::uint64_t index = 0; index < 2000; ++index) spill->append({.text = record_of(1, index)});
    TerminateProcess(GetCurrentProcess(), 9);
}

TEST_CASE("a process that is terminated loses no record") {
    const TempFile file;
    std::array<char, 1024> program{};
    GetModuleFileNameA(nullptr, program.data(), program.size());
    _putenv_s("STORMFOLD_TEST_SPILL", file.path().string().c_str());
    CHECK(std::system(('"' + std::string(program.data()) + "\" killed").c_str()) == 9);
    Texts texts;
    for (std::uint64_t index = 0; index < 2000; ++index) texts.push_back(record_of(1, index));
    CHECK(unfold(file) == texts);
}

}  // namespace spill_test

#else

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "support/eventually.hpp"

namespace spill_test {
namespace {

/// Runs `work` in a child, whose status is 0 if that gives true.
template <class Work>
pid_t spawn(const Work& work) {
    const pid_t child = fork();
    if (child == 0) _exit(work() ? 0 : 1);
    return child;
}

bool succeeds(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/// A `T` that children share with their parent.
template <class T>
auto make_shared_memory() {
    const auto unmap = [](T* memory) { munmap(memory, sizeof(T)); };
    void* const memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return std::unique_ptr<T, decltype(unmap)>(new (memory) T{}, unmap);
}

/// What a thread of a child had been told when it was killed.
struct Progress {
    std::atomic<std::size_t> checked;
    std::array<bool, 100'000> was_suppressed;
};

}  // namespace

TEST_CASE("a kill at a random moment loses no record whose check had returned, run after run", "[fork]") {
    constexpr std::size_t threads = 4;
    const TempFile file;
    const unsigned seed = GENERATE(1U, 2U, 3U, 4U);
    const std::uint64_t size = seed % 2 == 0 ? 128 * kib : 32 * kib * kib;
    std::mt19937 random(seed);
    std::vector<Texts> expected;  // For each stream of all runs.
    for (std::size_t first = 0; first < 5 * threads; first += threads) {
        const auto progress = make_shared_memory<std::array<Progress, threads>>();
        const pid_t child = spawn([&] {
            stormfold::Options options = options_with(Spill::open(file.path(), size));
            options.capacity = seed > 2 ? 8 : 4096;
            stormfold::Deduplicator<> dedup{options, ignore};
            support::on_threads(threads, [&](std::size_t thread) {
                Progress& own = (*progress)[thread];
                for (std::size_t index = 0; index < own.was_suppressed.size(); own.checked = ++index)
                    own.was_suppressed[index] = !dedup.check(record_of(first + thread, index)).should_log();
            });
            return true;
        });
        const std::size_t enough = 1 + random() % 1500;
        CHECK(support::eventually([&] { return (*progress)[0].checked >= enough; }));
        kill(child, SIGKILL);
        succeeds(child);

        std::vector<Texts> kept(first + threads);
        for (const std::string& text : unfold(file)) kept.at(stream_of(text)).push_back(text);
        for (std::size_t stream = first; stream < first + threads; ++stream) {
            const Progress& own = (*progress)[stream - first];
            Texts& texts = expected.emplace_back();
            for (std::size_t index = 0; index < own.checked; ++index) {
                if (own.was_suppressed[index]) texts.push_back(record_of(stream, index));
            }
            // The record that was being checked may be there or not.
            if (const Texts last{record_of(stream, own.checked)}; ends_with(kept[stream], last))
                texts.push_back(last[0]);
        }
        CAPTURE(seed, first);
        if (SpillReader::open(file.path())->has_wrapped()) {
            CHECK(size == 128 * kib);
            CHECK(unfold(file).size() > 500);
            CHECK(std::equal(expected.begin(), expected.end(), kept.begin(), ends_with));
        } else {
            CHECK((kept == expected));
        }
    }
}

TEST_CASE("a forked child counts its records, and writes none into its parent's spill", "[fork]") {
    const TempFile file;
    std::optional<stormfold::Deduplicator<>> dedup{std::in_place, options_with(Spill::open(file.path(), 256 * kib)),
                                                   ignore};
    Texts suppressed = storm(*dedup, 1, 300);
    CHECK(succeeds(spawn([&] {
        const std::size_t count = storm(*dedup, 2, 300).size();
        const bool is_counted = count > 100 && dedup->stats().unspilled == count;
        dedup.reset();
        return is_counted;
    })));
    std::string problem;
    CHECK(Spill::open(file.path(), {}, problem) == nullptr);
    const Texts more = storm(*dedup, 3, 300);
    suppressed.insert(suppressed.end(), more.begin(), more.end());
    CHECK(unfold(file) == suppressed);
}

TEST_CASE("a child that outlives the writer does not keep the spill from being opened", "[fork]") {
    const TempFile file;
    const auto stage = make_shared_memory<std::atomic<int>>();
    CHECK(succeeds(spawn([&] {
        const auto spill = Spill::open(file.path(), 64 * kib);
        spawn([&] {
            *stage = 1;
            return support::eventually([&] { return *stage == 2; });
        });
        _exit(support::eventually([&] { return *stage == 1; }) ? 0 : 1);
        return false;
    })));
    CHECK_NOTHROW(Spill::open(file.path()));
    *stage = 2;
}

TEST_CASE("a file that cannot have its size is refused at opening", "[fork]") {
    const TempFile file;
    CHECK(succeeds(spawn([&] {
        const rlimit limit{100'000, 100'000};
        std::string problem;
        return setrlimit(RLIMIT_FSIZE, &limit) == 0 && !Spill::open(file.path(), 1024 * kib, problem) &&
               problem.ends_with("(ulimit -f)");
    })));
    CHECK_FALSE(exists(file.path()));
}

TEST_CASE("what a daemon prints to the standard streams that it has closed does not reach its spill", "[fork]") {
    const TempFile file;
    CHECK(succeeds(spawn([&] {
        const std::array streams{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
        for (const int stream : streams) close(stream);
        const auto spill = Spill::open(file.path(), 64 * kib);
        return spill->append({.text = "kept"}) &&
               std::none_of(streams.begin(), streams.end(), [](int stream) { return write(stream, "hello", 5) > 0; });
    })));
    CHECK(unfold(file) == Texts{"kept"});
}

TEST_CASE("only its owner can read a spill, even if the file was there before") {
    using std::filesystem::perms;
    const TempFile file;
    if (GENERATE(false, true)) {
        file.write("");
        permissions(file.path(), perms::all);
    }
    const auto spill = Spill::open(file.path(), 64 * kib);
    CHECK(status(file.path()).permissions() == (perms::owner_read | perms::owner_write));
}

}  // namespace spill_test

#endif
