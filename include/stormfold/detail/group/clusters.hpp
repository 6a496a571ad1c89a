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
    using Vector = AnyEmbedder::Vector;
    /// Says whether the storm of the head with this key still runs.
    using IsLive = std::function<bool(std::uint64_t key)>;

    struct Match {
        std::uint64_t head = 0;
        double similarity = 0;
    };

    Clusters(std::size_t capacity, double threshold) : sets_(capacity / ways + 1), threshold_(threshold) {}

    void set_threshold(double threshold) noexcept { threshold_ = threshold; }

    /// Returns the most similar live head above the threshold, or else makes this trace a head under `key`.
    std::optional<Match> assign(const Trace& trace, Vector vector, AnyEmbedder& embedder, std::uint64_t context,
                                std::uint64_t key, const IsLive& is_live) {
        const std::uint64_t family = mix(trace.family, context);
        Set& set = sets_[family % sets_.size()];
        Heads heads;
        if (!copy(set, family, heads)) return std::nullopt;

        std::optional<Match> best;
        for (const Head& head : heads) {
            if (!head.vector || head.key == key || !head.aliases.overlap(trace.aliases) || !is_live(head.key)) continue;
            const double similarity = embedder.similarity(vector, head.vector);
            if (similarity > (best ? best->similarity : threshold_.load())) best = Match{head.key, similarity};
        }
        if (best) return best;

        // The head that this one replaces is destroyed after the guard.
        Head head{family, key, trace.aliases, std::move(vector)};
        const std::size_t way = choose_way(heads, key, is_live);
        if (const TryGuard guard{set.mutex}) std::swap(set.heads[way], head);
        return std::nullopt;
    }

    /// The live heads, less those of any set that is busy.
    [[nodiscard]] std::size_t count(const IsLive& is_live) const {
        std::size_t live = 0;
        for (const Set& set : sets_) {
            Heads heads;
            copy(set, 0, heads);
            for (const Head& head : heads) live += head.family != 0 && is_live(head.key) ? 1U : 0U;
        }
        return live;
    }

private:
    static constexpr std::size_t ways = 8;

    struct Head {
        std::uint64_t family = 0;  ///< With the context. 0 in a place never used.
        std::uint64_t key = 0;
        trace::Aliases aliases;
        Vector vector;
    };
    using Heads = std::array<Head, ways>;

    struct Set {
        mutable std::mutex mutex;
        Heads heads;
    };

    /// Copies every head's key, and the vectors of one family.
    static bool copy(const Set& set, std::uint64_t family, Heads& out) noexcept {
        const TryGuard guard{set.mutex};
        if (!guard) return false;
        for (std::size_t way = 0; way < ways; ++way) {
            const Head& head = set.heads[way];
            out[way].family = head.family;
            out[way].key = head.key;
            if (head.family == family) out[way] = head;
        }
        return true;
    }

    /// The key's own place from an earlier storm, an unused one, that of a storm that has ended, or else any.
    static std::size_t choose_way(const Heads& heads, std::uint64_t key, const IsLive& is_live) {
        for (std::size_t way = 0; way < ways; ++way) {
            if (heads[way].key == key || heads[way].family == 0) return way;
        }
        for (std::size_t way = 0; way < ways; ++way) {
            if (!is_live(heads[way].key)) return way;
        }
        return key % ways;
    }

    std::vector<Set> sets_;
    std::atomic<double> threshold_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
