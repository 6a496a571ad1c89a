#include <stormfold/stormfold.h>

#include <cstdint>

static_assert(__cplusplus < 201402L, "linking stormfold::c has raised the standard");

int main() {
    std::uint64_t count = 0;
    const auto add = [](const stormfold_summary* summary, void* total) {
        *static_cast<std::uint64_t*>(total) += summary->count;
    };
    stormfold_deduplicator* const dedup = stormfold_create(nullptr, add, &count, nullptr);
    for (int i = 0; i < 10; ++i) stormfold_check(dedup, STORMFOLD_LEVEL_ERROR, "refused", 7, nullptr);
    stormfold_destroy(dedup);
    return count == 9 ? 0 : 1;
}
