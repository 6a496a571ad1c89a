#pragma once

#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/compare.hpp>
#include <stormfold/detail/stencil/cutter.hpp>
#include <stormfold/detail/stencil/fit.hpp>
#include <stormfold/detail/stencil/opener.hpp>
#include <stormfold/detail/stencil/store.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// The stencils of one stripe, and the way from a record to the one that it fits. Not thread-safe; never allocates.
///
/// A record's own key is a sum over its letters from `g` on, which no value of digits or hex digits changes, whatever
/// its length. So the first stencil that is tried mostly fits. A long record's first quarter is left out, since its
/// names are mostly there.
class Cache {
public:
    /// `kernel` is the name of the masker's. Runs are too short for more than AVX2 to gain anything.
    Cache(const mask::Rules& rules, [[maybe_unused]] std::string_view kernel) noexcept : rules_(rules) {
#if defined(__x86_64__) && defined(__GNUC__)
        if (kernel != "scalar") search_ = mask::Avx2Block::call<search<mask::Avx2Block>>;
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
        if (kernel != "scalar") search_ = mask::NeonBlock::call<search<mask::NeonBlock>>;
#endif
    }

    /// With a `family_key` it tries the stencils of that family, and notes the one that fits under the record's own
    /// key. The result is valid until the next call of any member.
    [[nodiscard]] Fit find(std::string_view record, std::uint64_t context, std::uint64_t family_key = 0) noexcept {
        if (record.size() < min_record_size || record.size() > max_record_size) return {};
        return {(record.size() < widest_vector ? search_portably : search_)(this, record, context, family_key),
                &alignment_};
    }

    /// For a record that has repeated: a stencil that it fits, which is cut if need be and if the budget allows.
    [[STORMFOLD_NOINLINE]] Fit add(const Example& example) noexcept {
        if (example.text.size() < min_record_size || example.text.size() > max_record_size) return {};
        const std::size_t cost = example.text.size() + fixed_cost;
        budget_ = (std::min)(budget_ + cost / maskings_per_cut, full_budget);
        const Fit known = find(example.text, example.context, example.family_key);
        if (known.stencil != nullptr || budget_ < cost) return known;
        budget_ -= cost;

        const std::span<Classes> open = cutter_.start(example);
        unsigned tried = 0;
        Stencil* const narrower = store_.find(example.family_key, [&](const Stencil& old) {
            budget_ -= (std::min)(budget_, cost / 4);
            return Opener{old, example.text, cutter_.start(example), rules_}.run(example.names, ++tried > 3);
        });
        // Another call path's stencil has shown where their header and message vary.
        const Stencil* const sibling = store_.find(example.group_key, [](const Stencil&) { return true; });
        if (sibling != nullptr && sibling != narrower)
            Opener{*sibling, example.text, open, rules_}.run(example.names, false);
        if (cutter_.prove(rules_) && narrower != nullptr) narrower->is_dropped = true;

        Stencil& stencil = cutter_.write(store_);
        store_.link(example.family_key, stencil);
        store_.link(example.group_key, stencil);
        if (std::ranges::any_of(stencil.runs(), [](const Run& run) { return run.then >= Form::ruled; }))
            store_.link(with_letters(example.context), stencil);
        return find(example.text, example.context, example.family_key);
    }

    /// `find` on one instruction set.
    template <class Vector>
    [[STORMFOLD_ALWAYS_INLINE]] static Stencil* search(Cache* cache, std::string_view record, std::uint64_t context,
                                                       std::uint64_t family_key) noexcept {
        // The same for most records that fit one stencil.
        const std::size_t size = record.size() < 512 ? record.size() / Vector::width * Vector::width
                                                     : record.size() / 4 * 3 & ~(std::bit_floor(record.size()) / 8 - 1);
        const std::uint64_t own_key = context + (Vector::weigh_letters(&record.back() + 1 - size, size) << 8U);
        for (std::uint64_t key = family_key != 0 ? family_key : own_key;; key = with_letters(context)) {
            Stencil* const found = cache->store_.find(key, [&](const Stencil& stencil) {
                if (record.size() >= 512) prefetch(stencil, record.size());
                return stencil.context == context && fits<Vector>(record, stencil, cache->rules_, cache->alignment_);
            });
            if (found != nullptr && family_key != 0) cache->store_.link(own_key, *found);
            if (found != nullptr || family_key != 0 || key == with_letters(context)) return found;
        }
    }

private:
    static constexpr std::size_t widest_vector = 32;
    // The budget is in bytes of records. A cut costs some tens of maskings, so records that no stencil will ever fit
    // spend a fraction of their time here, and an outage's first thousand cuts wait for nothing.
    static constexpr std::size_t fixed_cost = 256;
    static constexpr std::size_t maskings_per_cut = 256;
    static constexpr std::size_t full_budget = std::size_t{2} << 20U;
    static_assert(4 * max_record_size < Store::ring_size, "an example, its classes and its note must fit");

    /// A service's caches are cold, and the processor's own prefetcher starts afresh at each run. This goes by the
    /// record's size so as not to wait for the header, and may run into the cutter's memory at the end of the ring.
    [[STORMFOLD_ALWAYS_INLINE]] static void prefetch(const Stencil& stencil, std::size_t record_size) noexcept {
        const auto* const block = reinterpret_cast<const char*>(&stencil);
        STORMFOLD_UNROLL(4)
        for (std::size_t at = 64; at < (std::min)(record_size + 1024, std::size_t{6144}); at += 64)
            STORMFOLD_PREFETCH(block + at);
    }

    /// The key of the latest stencils whose places hold letters, and so change a record's own key. It is tried second.
    static std::uint64_t with_letters(std::uint64_t context) noexcept { return ~context; }

    [[STORMFOLD_NOINLINE, STORMFOLD_FLATTEN]] static Stencil* search_portably(Cache* cache, std::string_view record,
                                                                              std::uint64_t context,
                                                                              std::uint64_t family_key) noexcept {
        static_assert(min_record_size >= PortableVector::width);
        return search<PortableVector>(cache, record, context, family_key);
    }

    const mask::Rules& rules_;
    Stencil* (*search_)(Cache*, std::string_view, std::uint64_t, std::uint64_t) = search_portably;
    std::size_t budget_ = full_budget;
    Alignment alignment_{};
    Store store_;
    Cutter cutter_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
