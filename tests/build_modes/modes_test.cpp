#include "fold.hpp"
#include "support/catch.hpp"

TEST_CASE("files built with different -m flags agree on layouts and hashes") {
    const Folded plain = fold_plain();
    const Folded native = fold_native();
    CHECK(plain.layout == native.layout);
    CHECK(plain.hashes == native.hashes);
    CHECK(native.passed == faults);
    CHECK(native.suppressed == faults * (rounds - 1));
}

TEST_CASE("two releases with different layouts share a binary") {
    const Folded current = fold_plain();
    const Folded next = fold_next_release();
    REQUIRE(current.major_version != next.major_version);
    REQUIRE(current.layout != next.layout);
    for (const Folded& folded : {current, next}) {
        CHECK(folded.passed == faults);
        CHECK(folded.suppressed == faults * (rounds - 1));
    }
}
