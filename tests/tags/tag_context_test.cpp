#include <stormfold/hash/tag_context.hpp>

#include "support/allocations.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <string>
#include <vector>

namespace {

using stormfold::tag_context;
using stormfold::TagSet;
using Views = std::vector<std::string_view>;

/// Both sides of each change of regime, and of each size of the set's table that is nearly full.
constexpr std::array<std::size_t, 16> sizes{0, 1, 2, 3, 4, 5, 7, 8, 14, 15, 64, 455, 511, 512, 513, 1500};

/// `size` tags out of `kinds` different ones, the empty tag among them. Equal tags have different addresses.
class RandomTags {
public:
    RandomTags(std::mt19937& random, std::size_t size, std::size_t kinds) : texts_(size) {
        for (std::string& text : texts_) {
            if (const auto kind = random() % kinds; kind != 0) text = "key:" + std::to_string(kind);
        }
    }
    [[nodiscard]] Views views() const { return {texts_.begin(), texts_.end()}; }

private:
    std::vector<std::string> texts_;
};

Views model_distinct(const Views& tags) {
    std::set<std::string_view> seen;
    Views distinct;
    for (const std::string_view tag : tags) {
        if (seen.insert(tag).second) distinct.push_back(tag);
    }
    return distinct;
}

std::uint64_t model_context(const Views& tags) {
    std::uint64_t context = 0;
    for (const std::string_view tag : model_distinct(tags)) context ^= stormfold::Murmur3{}(tag);
    return context;
}

Views without_repeats(Views tags) {
    tags.resize(stormfold::remove_repeated_tags(tags));
    return tags;
}

template <class Check>
void for_random_tags(Check check) {
    std::mt19937 random{2};
    for (const std::size_t size : sizes) {
        for (const std::size_t kinds : {std::size_t{2}, size + 1, std::size_t{1} << 30}) {
            for (std::size_t round = 0; round < 2 + 400 / (size + 1); ++round) {
                CAPTURE(size, kinds, round);
                check(RandomTags{random, size, kinds}.views(), random);
            }
        }
    }
}

}  // namespace

TEST_CASE("the order and repeats of tags never matter") {
    for_random_tags([](Views tags, std::mt19937& random) {
        const std::uint64_t expected = model_context(tags);
        REQUIRE(tag_context(tags) == expected);
        for (std::size_t extra = tags.size(); extra > 0; --extra) tags.push_back(tags[random() % tags.size()]);
        std::shuffle(tags.begin(), tags.end(), random);
        REQUIRE(tag_context(tags) == expected);
    });
}

TEST_CASE("different sets of tags have different contexts") {
    const std::vector<Views> sets{{},         {"a:1"},        {"a:2"},        {"a:1", "a:2"},
                                  {"a:1a:2"}, {"a:1", "b:2"}, {"a:2", "b:1"}, {"1:a"}};
    std::set<std::uint64_t> contexts;
    for (const Views& tags : sets) contexts.insert(tag_context(tags));
    CHECK(contexts.size() == sets.size());
    CHECK(tag_context({}) == 0);
}

TEST_CASE("removing repeats keeps the first occurrences in order") {
    for_random_tags([](const Views& tags, std::mt19937&) {
        REQUIRE(std::ranges::equal(without_repeats(tags), model_distinct(tags),
                                   [](std::string_view a, std::string_view b) { return a.data() == b.data(); }));
    });
}

TEST_CASE("tags whose hashes collide are not taken for repeats") {
    for_random_tags([](const Views& tags, std::mt19937&) {
        std::size_t distinct = 0;
        stormfold::detail::visit_tags(
            tags, [](std::string_view tag) { return ~std::uint64_t{tag.size()}; },
            [&](std::size_t index, std::uint64_t) {
                ++distinct;
                return index;
            });
        REQUIRE(distinct == model_distinct(tags).size());
    });
}

TEST_CASE("a tag set and loose tags count as their union") {
    for_random_tags([](const Views& tags, std::mt19937& random) {
        const std::span all{tags};
        const std::size_t split = random() % (tags.size() + 1);
        const TagSet set{all.first(split)};
        REQUIRE(set.context() == tag_context(all.first(split)));
        REQUIRE(stormfold::detail::tag_context(&set, all.subspan(split)) == model_context(tags));
        REQUIRE(stormfold::detail::tag_context(nullptr, all) == model_context(tags));
    });
}

TEST_CASE("a tag set owns its text") {
    TagSet copy;
    CHECK(copy.tags().empty());
    CHECK(copy.context() == 0);
    {
        std::string tag = "b:2";
        const TagSet original{tag, "a:1", tag};
        tag = "b:3";
        copy = original;
    }
    CHECK(std::ranges::equal(copy.tags(), Views{"b:2", "a:1"}));
    CHECK(copy.context() == model_context({"a:1", "b:2"}));
}

TEST_CASE("up to 512 tags need no memory") {
    const TagSet set{"key:1", "region:eu"};
    for_random_tags([&](Views tags, std::mt19937&) {
        const std::uint64_t expected = model_context(tags);
        std::uint64_t alone = 0;
        std::uint64_t with_set = 0;
        std::size_t kept = 0;
        const std::size_t allocations = support::allocations_during([&] {
            alone = tag_context(tags);
            with_set = stormfold::detail::tag_context(&set, tags);
            kept = stormfold::remove_repeated_tags(tags);
        });
        REQUIRE((allocations == 0) == (tags.size() <= 512));
        REQUIRE((alone == expected && with_set != alone && kept <= tags.size()));
    });
}

TEST_CASE("more tags give the same answers when memory is refused") {
    std::mt19937 random{3};
    const RandomTags texts{random, 700, 100};
    const Views tags = texts.views();
    support::refuse_nothrow_allocations = true;
    const std::uint64_t context = tag_context(tags);
    const Views distinct = without_repeats(tags);
    support::refuse_nothrow_allocations = false;
    CHECK(context == model_context(tags));
    CHECK(distinct == model_distinct(tags));
}
