#include <stormfold/stormfold.hpp>

#include <ucontext.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "guarantees/storm.hpp"
#include "support/catch.hpp"
#include "support/harness.hpp"

namespace guarantees {
namespace {

/// A fiber's stack that is filled with a pattern, and is large enough that too deep a call is measured and harmless.
class PaintedStack {
public:
    void run(const std::function<void()>& body) {
        ucontext_t caller{};
        ucontext_t fiber{};
        getcontext(&fiber);
        fiber.uc_stack.ss_sp = bytes_.data();
        fiber.uc_stack.ss_size = bytes_.size();
        fiber.uc_link = &caller;
        running = &body;
        makecontext(&fiber, [] { (*running)(); }, 0);
        swapcontext(&caller, &fiber);
        running = nullptr;
    }

    [[nodiscard]] std::ptrdiff_t most_used() const {
        return bytes_.end() - std::find_if(bytes_.begin(), bytes_.end(), [](char byte) { return byte != paint; });
    }

private:
    static constexpr char paint = 0x5a;
    static inline const std::function<void()>* running = nullptr;
    std::vector<char> bytes_ = std::vector<char>(std::size_t{256} * 1024, paint);
};

}  // namespace

TEST_CASE("a whole check runs on a fiber's stack of 16 KB") {
    using namespace std::chrono_literals;
    for (const Data data : {Data::masked, Data::words, Data::few_values}) {
        for_each_statement(data, 0, 1, [](const Statement& statement) {
            support::TestClock clock;
            std::string summaries;
            stormfold::Deduplicator<Policy> dedup{
                {.capacity = 256},
                [&](const stormfold::Summary& summary) { summaries += to_string(summary); },
                {.clock = clock}};
            const std::vector<std::string_view> tags{"tenant:acme", "password:hunter2"};
            PaintedStack stack;
            const auto check = [&](const std::string& text, stormfold::Level level = stormfold::Level::error) {
                stack.run([&] { dedup.check({.text = text, .level = level, .tags = tags}); });
            };
            Random random{1};
            for (std::size_t round = 0; round < 300 + statement.steady_tokens(); ++round) {
                clock.advance(10ms);
                check(statement.record(random, round < 300 ? Statement::unchanged : round - 300));
            }
            REQUIRE_FALSE(summaries.empty());
            check("out of memory", stormfold::Level::fatal);
            check(statement.record(random));
            clock.advance(1min);
            check(statement.record(random));
            CHECK(stack.most_used() <= std::ptrdiff_t{16} * 1024);
        });
    }
}

}  // namespace guarantees
