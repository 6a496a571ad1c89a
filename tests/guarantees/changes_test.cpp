// The first guarantee: a record passes if it changes a token that 32 or more records before it have all had.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "guarantees/storm.hpp"
#include "support/catch.hpp"

namespace guarantees {
namespace {

/// Offers that many records which the table takes. Under threads, one that finds the lock busy is not among them.
void warm_up(Storm& storm, const Statement& statement, std::size_t records) {
    storm.repeat(records, [&](Random& random, std::size_t /*index*/) {
        while (storm.offer(statement.record(random), random).verdict == stormfold::Verdict::untracked) {
        }
    });
}

/// Changes each steady token once, with unchanged records between.
void change_every_token(const Statement& statement, Load load) {
    constexpr std::size_t gap = 4;
    Storm storm{load};
    warm_up(storm, statement, 200);
    std::vector<std::string> hidden(statement.steady_tokens());
    const auto change = [&](std::size_t first, std::size_t end) {
        storm.repeat(gap * (end - first), [&](Random& random, std::size_t index) {
            const std::size_t token = index % gap == 0 ? first + (index / gap) : Statement::unchanged;
            const std::string record = statement.record(random, token);
            if (!storm.offer(record, random).should_log() && token != Statement::unchanged) hidden[token] = record;
        });
    };
    change(0, hidden.size() - statement.member_keys());
    change(hidden.size() - statement.member_keys(), hidden.size());
    for (std::size_t token = 0; token < hidden.size(); ++token) {
        if (!hidden[token].empty()) FAIL_CHECK("hidden: " << statement.describe_change(token) << "\n" << hidden[token]);
    }
    storm.check_counts();
}

void change_every_token(Load load, std::uint64_t first_seed, std::uint64_t end_seed) {
    for (const Data data : {Data::masked, Data::words, Data::few_values}) {
        for_each_statement(data, first_seed, end_seed,
                           [&](const Statement& statement) { change_every_token(statement, load); });
    }
}

}  // namespace

TEST_CASE("no change of a steady token is hidden") { change_every_token(Load::one_thread, 0, 1); }

TEST_CASE("no change of a steady token is hidden, in many statements", "[slow]") {
    change_every_token(Load::one_thread, 1, 10);
}

TEST_CASE("no change of a steady token is hidden under threads") { change_every_token(Load::threads, 100, 102); }

TEST_CASE("no change of a steady token is hidden under eviction", "[slow]") {
    change_every_token(Load::eviction, 200, 202);
}

TEST_CASE("32 records make a token steady", "[slow]") {
    for_each_statement(Data::masked, 300, 302, [](const Statement& statement) {
        for (std::size_t token = 0; token < statement.steady_tokens(); ++token) {
            Storm storm{Load::one_thread};
            warm_up(storm, statement, 32);
            Random random{token};
            INFO(statement.describe_change(token));
            CHECK(storm.offer(statement.record(random, token), random).should_log());
        }
    });
}

}  // namespace guarantees
