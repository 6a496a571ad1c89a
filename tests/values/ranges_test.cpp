// Compares ranges and counts with a slow model that knows each number before it is spelled.
#include <stormfold/summary_json.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "deduplicator/rig.hpp"
#include "support/catch.hpp"

namespace ranges_test {

using namespace stormfold;
using namespace rig;

/// A number's rank among those of its family, and how it is written. Equal ranks have equal text.
using Number = std::pair<std::int64_t, std::string>;
using Spelling = std::string (*)(std::int64_t);

std::string digits(std::int64_t number) { return std::to_string(number); }

/// `number` over a thousand, without zeros at its end.
std::string thousandths(std::int64_t number, char point) {
    std::string text = digits(number / 1000) + point + digits(1000 + number % 1000).substr(1);
    while (text.ends_with('0') && text[text.size() - 2] != point) text.pop_back();
    return text;
}

/// Each spells the ranks from 1 to 999,999 in rising order.
const std::array<Spelling, 9> comparable{
    digits,
    [](std::int64_t rank) { return digits(rank - 500'000); },
    [](std::int64_t rank) { return thousandths(rank, '.').substr(rank < 1000 ? 1 : 0); },
    [](std::int64_t rank) { return thousandths(10 * rank, ','); },
    [](std::int64_t rank) {
        return rank < 1000 ? digits(rank) : digits(rank / 1000) + ',' + digits(1000 + rank % 1000).substr(1);
    },
    [](std::int64_t rank) {
        return rank < 100 ? digits(rank) + "e-07" : thousandths(rank, '.') + (rank < 9000 ? "" : "e+07");
    },
    [](std::int64_t rank) { return rank < 1000 ? digits(rank) + "ms" : thousandths(rank, '.') + 's'; },
    [](std::int64_t rank) { return rank < 1000 ? digits(rank) + ".00M" : thousandths(rank, '.') + 'G'; },
    [](std::int64_t rank) { return "18446744073708" + digits(1'000'000 + rank).substr(1) + "ns"; },
};

/// These may have no range: millicores beside cores, two notations, and numbers long enough to be secrets.
const std::array<Spelling, 3> doubtful{
    [](std::int64_t rank) { return rank < 1000 ? digits(rank) + 'm' : thousandths(rank, '.'); },
    [](std::int64_t rank) { return thousandths(rank, ','); },
    [](std::int64_t rank) {
        return rank < 1000 ? digits(rank) : "18446744073708" + digits(1'000'000 + rank).substr(1);
    },
};

void check_against_model(Spelling spell, bool must_have_range, unsigned seed) {
    std::mt19937_64 random(seed);
    std::vector<Number> pool;
    for (std::uint64_t size = seed % 2 == 0 ? 9 : 200, bound = 100; pool.size() < size;
         bound = bound > 999'000 ? 100 : bound * 100) {
        const auto rank = static_cast<std::int64_t>(1 + random() % (bound - 1));
        pool.emplace_back(rank, spell(rank));
    }
    Rig<> rig;
    std::map<Number, std::uint64_t> suppressed;
    for (int record = 0; record < 600; ++record) {
        const Number& number = pool[random() % pool.size()];
        if (!rig.dedup.check("probe read value=" + number.second + " and gave up").should_log()) ++suppressed[number];
    }
    rig.dedup.flush();
    REQUIRE(rig.collector.summaries().size() == 1);
    const Summary summary = rig.collector.summaries()[0];
    INFO(to_json(summary));
    REQUIRE(summary.values.size() <= 1);
    const PlaceValues place = summary.values.empty() ? PlaceValues{} : summary.values[0];
    if (must_have_range || !place.least.empty()) {
        CHECK(place.least == suppressed.begin()->first.second);
        CHECK(place.greatest == suppressed.rbegin()->first.second);
    }
    for (const ValueCount& value : place.frequent) {
        const auto truth = std::ranges::find(suppressed, value.value, [](const auto& one) { return one.first.second; });
        REQUIRE(truth != suppressed.end());
        CHECK((place.estimated ? value.count <= truth->second : value.count == truth->second));
    }
}

TEST_CASE("A range is right or is not stated, and so is each count, however the numbers are spelled") {
    for (unsigned seed = 0; seed < 4; ++seed) {
        for (const Spelling spell : comparable) check_against_model(spell, true, seed);
        for (const Spelling spell : doubtful) check_against_model(spell, false, seed);
    }
}

}  // namespace ranges_test
