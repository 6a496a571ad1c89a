#pragma once

#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/try_lock.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The first trace of each running storm, for later ones to be compared with.
///
/// Only traces of one family and context can match, so those choose a set of a few heads, and a look-up costs the same
/// however many storms run. A set's lock is held just to copy or replace its heads: the embedder, its vectors' own
/// code and `is_live` all run outside it. A busy lock or a full set costs a fold, and nothing else.
class Clusters {
public:
    using Vector = Parts::Vector;

    struct Match {
        std::uint64_t head = 0;
        double similarity = 0;
    };

    /// `is_live` says whether the storm of the head with a key still runs.
    Clusters(std::size_t capacity, double threshold, std::function<double(const Vector&, const Vector&)> similarity,
             std::function<bool(std::uint64_t key)> is_live)
        : sets_(capacity / ways + 1),
          threshold_(threshold),
          similarity_(std::move(similarity)),
          is_live_(std::move(is_live)) {}

    void set_threshold(double threshold) noexcept { threshold_ = threshold; }

    /// Returns the most similar live head above the threshold, or else makes this trace a head under `key`.
    std::optional<Match> assign(const Trace& trace, Vector vector, std::uint64_t context, std::uint64_t key) {
        const std::uint64_t family = mix(trace.family, context);
        Set& set = sets_[family % sets_.size()];
        const Heads heads = set.copy();
        std::optional<Match> best;
        // The key's own place from an earlier storm, an unused one, that of a storm that has ended, or else any.
        std::size_t place = key % ways;
        for (std::size_t way = 0; way < ways; ++way) {
            const Head* const head = heads[way].get();
            if (head == nullptr || head->key == key || !is_live_(head->key)) {
                if (heads[place] == nullptr || heads[place]->key != key) place = way;
            } else if (head->family == family && head->aliases.overlap(trace.aliases)) {
                const double similarity = similarity_(vector, head->vector);
                if (similarity > (best ? best->similarity : threshold_.load())) best = Match{head->key, similarity};
            }
        }
        if (best) return best;
        // The head that this one replaces is destroyed after the guard.
        auto head = std::make_shared<const Head>(Head{family, key, trace.aliases, std::move(vector)});
        if (const TryGuard guard{set.mutex}) std::swap(set.heads[place], head);
        return std::nullopt;
    }

    /// The live heads, less those of any set that is busy.
    [[nodiscard]] std::size_t count() const {
        std::size_t live = 0;
        for (const Set& set : sets_) {
            for (const std::shared_ptr<const Head>& head : set.copy()) live += head && is_live_(head->key) ? 1U : 0U;
        }
        return live;
    }

private:
    static constexpr std::size_t ways = 8;

    struct Head {
        std::uint64_t family;  ///< With the context.
        std::uint64_t key;
        trace::Aliases aliases;
        Vector vector;
    };
    using Heads = std::array<std::shared_ptr<const Head>, ways>;

    struct Set {
        mutable std::mutex mutex;
        Heads heads;

        [[nodiscard]] Heads copy() const noexcept { return TryGuard{mutex} ? heads : Heads{}; }
    };

    std::vector<Set> sets_;
    std::atomic<double> threshold_;
    std::function<double(const Vector&, const Vector&)> similarity_;
    std::function<bool(std::uint64_t)> is_live_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
