// Files that are damaged, in use, of another kind or of an earlier release.
#include "listing.hpp"
#include "support.hpp"

namespace spill_test {
namespace {

std::string problem_of(const std::filesystem::path& path, std::optional<std::uint64_t> size = {}) {
    std::string problem;
    CHECK(Spill::open(path, size, problem) == nullptr);
    CHECK(problem.starts_with(path.string() + ": "));
    return problem.erase(0, path.string().size() + 2);
}

bool is_subsequence(const Texts& part, const Texts& all) {
    auto at = all.begin();
    return std::all_of(part.begin(), part.end(), [&](const std::string& text) {
        at = std::find(at, all.end(), text);
        return at != all.end() && (++at, true);
    });
}

}  // namespace

TEST_CASE("a spill of format 1 opens whole, and a writer goes on in it") {
    const TempFile file;
    const std::filesystem::path fixture = STORMFOLD_FIXTURES "/spill-1";
    copy_file(fixture / "storm.spill", file.path());
    std::ostringstream expected;
    expected << std::ifstream(fixture / "records.txt", std::ios::binary).rdbuf();
    REQUIRE(expected.str().size() > 10'000);
    CHECK(listing_of(file.path()) == expected.str());
    Spill::open(file.path())->append({.text = "later"});
    CHECK(listing_of(file.path()) == expected.str() + "0 error 0 text later\n");
}

TEST_CASE("a damaged segment is skipped and named, and no record is wrong") {
    const TempFile file;
    run(file, 64 * kib, 1, 4000);
    const Texts all = unfold(file);
    const std::string sound = file.read();
    const auto geometry = stormfold::detail::spill::Geometry::of(sound.size());
    std::mt19937 random(1);
    std::size_t named = 0;
    for (std::size_t round = 0; round < 120; ++round) {
        std::string bytes = sound;
        const std::size_t segment = random() % geometry.segments;
        const std::size_t at =
            geometry.offset_of(segment) + random() % (round % 2 == 0 ? 32 : geometry.segment_size() - 512);
        if (round % 3 == 0) bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
        if (round % 3 == 1) bytes.replace(at, 512, 512, '\0');
        if (round % 3 == 2) bytes.replace(at, 512, sound, random() % (sound.size() - 512), 512);
        file.write(bytes);
        const auto reader = SpillReader::open(file.path());
        const Texts kept = texts_of(*reader);
        CAPTURE(round, at);
        CHECK(is_subsequence(kept, all));
        CHECK(kept.size() > all.size() * 7 / 8);
        REQUIRE(reader->skipped().size() <= 1);
        if (reader->skipped().empty()) {
            CHECK(kept == all);
        } else {
            ++named;
            CHECK(reader->skipped()[0] == "segment " + std::to_string(segment + 1) + " of 16, at byte " +
                                              std::to_string(geometry.offset_of(segment)) + ", is damaged");
        }
    }
    CHECK(named > 80);
}

TEST_CASE("a file that was cut short gives what it has, and a writer mends it") {
    const TempFile file;
    const Texts before = run(file, 64 * kib, 1, 1000);
    resize_file(file.path(), 10'000);
    {
        const auto reader = SpillReader::open(file.path());
        const Texts kept = texts_of(*reader);
        REQUIRE(kept.size() > 50);
        CHECK(std::equal(kept.begin(), kept.end(), before.begin()));
        CHECK(reader->skipped().size() == 14);
    }
    const Texts soon = run(file, 64 * kib, 2, 200);
    CHECK(ends_with(texts_of(*SpillReader::open(file.path())), soon));
    const Texts later = run(file, 64 * kib, 3, 4000);
    CHECK(ends_with(later, unfold(file)));
}

TEST_CASE("a file whose maker was killed before it had made the segments is finished, and has no damage") {
    const TempFile file;
    file.write(stormfold::detail::spill::Geometry::of(64 * kib).header());
    Spill::open(file.path())->append({.text = "first"});
    CHECK(unfold(file) == Texts{"first"});
}

TEST_CASE("a file that is not a spill of this format and size is refused, and left as it was") {
    const TempFile file;
    run(file, 64 * kib, 1, 50);
    std::string spill = file.read();
    CHECK(problem_of(file.path(), 128 * kib).starts_with("it is a spill of 65536 bytes, not 131072"));
    CHECK(file.read() == spill);

    using Case = std::pair<std::string, std::string>;
    for (const auto& [bytes, cause] :
         {Case{"a log\n", "it is not a spill"}, Case{std::string(100'000, '\0'), "it is not a spill"},
          Case{std::string(spill).replace(16, 1, "\2"), "it is a spill of format 2, which this release does not know"},
          Case{std::string(spill).replace(26, 1, "\2"), "its header is damaged"}}) {
        file.write(bytes);
        CHECK(problem_of(file.path()) == cause);
        std::string problem;
        CHECK(SpillReader::open(file.path(), problem) == nullptr);
        CHECK(problem.ends_with(cause));
        CHECK(file.read() == bytes);
    }
}

TEST_CASE("a path or a size that cannot be used is refused, and no file is left") {
    const TempFile file;
    CHECK(problem_of(file.path(), 1000) == "a spill's size must be from 64 KiB to 16 GiB");
    CHECK(problem_of(file.path().parent_path()) == "it is not a regular file");
    CHECK_FALSE(problem_of(file.path() / "below").empty());
    CHECK_THROWS_AS(Spill::open(file.path() / "below"), stormfold::SpillError);
    CHECK_THROWS_AS(SpillReader::open(file.path()), stormfold::SpillError);
    CHECK_FALSE(exists(file.path()));
}

TEST_CASE("a spill has one writer at a time, whoever reads it meanwhile") {
    const TempFile file;
    file.write("");
    auto spill = Spill::open(file.path(), 64 * kib);
    spill->append({.text = "first"});
    CHECK(unfold(file) == Texts{"first"});
    CHECK(problem_of(file.path()).starts_with("another process is writing it"));
    spill.reset();
    Spill::open(file.path())->append({.text = "second"});
    CHECK(unfold(file) == Texts{"first", "second"});
}

}  // namespace spill_test
