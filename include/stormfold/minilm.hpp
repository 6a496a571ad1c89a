#pragma once

// The on-device sentence model. Needs Eigen and nlohmann/json: link stormfold::minilm.

#include <stormfold/minilm/embedder.hpp>
#include <stormfold/policy.hpp>

namespace stormfold::inline STORMFOLD_ABI {

/// Groups traces with `MiniLm`, on a worker thread so that no logging thread waits for the model:
///
///     Deduplicator<MiniLmPolicy> dedup{options, handler, {.embedder = MiniLm{folder}}};
struct MiniLmPolicy : DefaultPolicy {
    using Embedder = MiniLm;
    static constexpr bool embed_on_worker = true;
};

}  // namespace stormfold::inline STORMFOLD_ABI
