#pragma once

#include <stormfold/clock.hpp>
#include <stormfold/group/embedder.hpp>
#include <stormfold/group/simhash.hpp>
#include <stormfold/hash/murmur.hpp>
#include <stormfold/mask/masker.hpp>

namespace stormfold::inline STORMFOLD_ABI {

/// The types that a `Deduplicator` is made of. Derive from it and override only what differs:
///
///     struct ExactPolicy : stormfold::DefaultPolicy {
///         using Embedder = stormfold::NoEmbedder;
///     };
struct DefaultPolicy {
    using Normalizer = Masker;
    using Hasher = Murmur3;
    using Embedder = SimHash;
    using Clock = CoarseClock;
    /// Embed on a thread that the `Deduplicator` owns, rather than in `check`.
    static constexpr bool embed_on_worker = false;
};

/// In place of an embedder: no stage 2 for traces, so only their exact repeats fold.
struct NoEmbedder {};

/// Instances of a policy's types, for those that need setting up: `{.clock = test_clock}`.
template <class Policy>
struct Components {
    typename Policy::Normalizer normalizer{};
    typename Policy::Hasher hasher{};
    typename Policy::Embedder embedder{};
    typename Policy::Clock clock{};
};

}  // namespace stormfold::inline STORMFOLD_ABI
