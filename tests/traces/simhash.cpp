#include <stormfold/group/simhash.hpp>

#include <cmath>
#include <cstddef>
#include <string>

#include "support/catch.hpp"

namespace {

static_assert(stormfold::Embedder<stormfold::SimHash>);

stormfold::Signature stack_of(const std::string& package, std::size_t frames) {
    stormfold::Signature signature;
    for (std::size_t i = 0; i < frames; ++i) signature.frames.push_back({package + std::to_string(i) + ".run", true});
    return signature;
}

double similarity(const stormfold::Signature& first, const stormfold::Signature& second) {
    const stormfold::SimHash embedder;
    return embedder.similarity(*embedder.embed(first), *embedder.embed(second));
}

}  // namespace

TEST_CASE("SimHash gives 1 for equal stacks and about 0 for unrelated ones, however long") {
    for (const std::size_t frames : {1U, 12U, 1000U}) {
        CHECK(similarity(stack_of("a", frames), stack_of("a", frames)) == 1);
        CHECK(std::abs(similarity(stack_of("a", frames), stack_of("b", frames))) < 0.3);
    }
}

TEST_CASE("SimHash estimates the cosine of the weighted frames") {
    // Two frames weigh 16 and 15, and the second is replaced.
    double sum = 0;
    for (int trial = 0; trial < 100; ++trial) {
        const auto first = stack_of(std::to_string(trial) + "a", 2);
        auto second = first;
        second.frames[1].function = std::to_string(trial) + "b.run";
        sum += similarity(first, second);
    }
    CHECK(std::abs(sum / 100 - 256.0 / (256 + 225)) < 0.02);
}

TEST_CASE("SimHash weighs a frame by its nearness to the throw, and a method less than its class") {
    const auto original = stack_of("a", 12);
    const auto with = [&](std::size_t index, const std::string& function) {
        auto changed = original;
        changed.frames[index].function = function;
        return similarity(original, changed);
    };
    CHECK(with(0, "b.run") < with(11, "b.run"));
    CHECK(with(0, "b.run") < with(0, "a0.walk"));
    CHECK(with(0, "moved.a0.run") == 1);
}
