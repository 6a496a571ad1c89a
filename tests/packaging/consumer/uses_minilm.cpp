#include <stormfold/minilm.hpp>

static_assert(stormfold::Embedder<stormfold::MiniLmPolicy::Embedder>);
