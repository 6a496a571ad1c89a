#include <stormfold/hash/tag_context.hpp>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

namespace {

using Views = std::vector<std::string_view>;

/// Lists of tags in random order, one tag in eight a repeat. They are many, so that the branch predictor cannot learn
/// one list's comparisons and probes.
class Lists {
public:
    explicit Lists(std::size_t size) : texts_(total_tags), lists_(total_tags / size) {
        constexpr std::array keys{"env", "service", "region", "tenant", "kube_namespace", "host", "version", "shard"};
        std::mt19937 random{1};
        auto text = texts_.begin();
        for (Views& list : lists_) {
            for (std::size_t i = 0; i < size; ++i, ++text) {
                *text = i % 8 == 7 ? text[-1] : keys.at(random() % keys.size()) + (":v" + std::to_string(random()));
                list.emplace_back(*text);
            }
            std::shuffle(list.begin(), list.end(), random);
        }
    }

    const Views& next() {
        if (++turn_ == lists_.size()) turn_ = 0;
        return lists_[turn_];
    }

private:
    static constexpr std::size_t total_tags = 8192;
    std::vector<std::string> texts_;
    std::vector<Views> lists_;
    std::size_t turn_ = 0;
};

void tag_context(benchmark::State& state) {
    Lists lists{static_cast<std::size_t>(state.range())};
    for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(stormfold::tag_context(lists.next()));
}

/// The usual way, with its scratch space allocated ahead of time.
void sort_unique_hash(benchmark::State& state) {
    Lists lists{static_cast<std::size_t>(state.range())};
    Views scratch = lists.next();
    for ([[maybe_unused]] auto _ : state) {
        const Views& tags = lists.next();
        std::copy(tags.begin(), tags.end(), scratch.begin());
        std::sort(scratch.begin(), scratch.end());
        const auto end = std::unique(scratch.begin(), scratch.end());
        std::uint64_t context = 0;
        for (auto tag = scratch.begin(); tag != end; ++tag) context = context * 31 + stormfold::Murmur3{}(*tag);
        benchmark::DoNotOptimize(context);
    }
}

void tag_set(benchmark::State& state) {
    const stormfold::TagSet set{Lists{static_cast<std::size_t>(state.range())}.next()};
    for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(stormfold::detail::tag_context(&set, {}));
}

void sizes(benchmark::internal::Benchmark* benchmark) {
    for (const int size : {1, 2, 3, 4, 16, 64, 512, 1024}) benchmark->Arg(size);
}

BENCHMARK(tag_context)->Apply(sizes);
BENCHMARK(sort_unique_hash)->Apply(sizes);
BENCHMARK(tag_set)->Arg(64);

}  // namespace
