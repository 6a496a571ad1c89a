#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/cutter.hpp>
#include <stormfold/detail/stencil/fit.hpp>
#include <stormfold/detail/stencil/kernels.hpp>
#include <stormfold/detail/stencil/store.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// The stencils of one stripe, and the way from a record to the one that it fits. Not thread-safe; never allocates.
///
/// The way is a chain of hints. A few samples of a long record, counted from its end, pick the first stencil to try.
/// Where fields would change those, its size does. Where it departs from one stencil picks the next, as in a radix
/// tree. Each stencil is compared in full, so a stale hint costs time and nothing else.
class Cache {
public:
    Cache(const mask::Rules& rules, const Kernel& kernel) noexcept : rules_(rules), compare_(kernel.compare) {}

    /// The result is valid until the next call of any member.
    [[nodiscard]] Fit find(std::string_view record, std::uint64_t context) noexcept {
        if (!is_in_range(record)) return {};
        ++clock_;
        for (bool by_tail = record.size() >= shortest_sampled;; by_tail = false) {
            std::size_t hint = first_hint(record, context, by_tail);
            for (unsigned tries = 0; tries < max_tries && store_.holds(hints_[hint]); ++tries) {
                const Id id = hints_[hint];
                store_.expect(id);
                const Mismatch mismatch = compare(id, record, context);
                if (mismatch == 0) {
                    store_.entry(id).last_used = clock_;
                    return {&store_[id], &alignment_, id};
                }
                hint = next_hint(id, mismatch, tries);
            }
            if (!by_tail) return {};
        }
    }

    /// For a record that `find` did not know: points the hints at a stencil of this family that it fits, if any does.
    [[STORMFOLD_NOINLINE]] Fit find_by_family(std::string_view record, std::uint64_t context,
                                              std::uint64_t family_key) noexcept {
        for (Id id = 0; is_in_range(record) && (id = store_.next_of_family(id, family_key)) != 0;) {
            if (compare(id, record, context) == 0) return link(record, context, id);
        }
        return {};
    }

    /// For a record that has repeated: a stencil that it fits, widened or cut if need be and if the budget allows.
    [[STORMFOLD_NOINLINE]] Fit add(const Example& example) noexcept {
        if (!is_in_range(example.text)) return {};
        const std::size_t cost = example.text.size() + fixed_cost;
        budget_ = (std::min)(budget_ + cost / maskings_per_cut, full_budget);
        const Fit known = find_by_family(example.text, example.context, example.family_key);
        if (known.stencil != nullptr || budget_ < cost) return known;
        const std::uint32_t skeleton = skeleton_of(example.text);
        for (Id id = 0; (id = store_.next_of_family(id, example.family_key)) != 0;) {
            if (store_.entry(id).skeleton != skeleton) continue;
            if (budget_ < cost) return {};
            budget_ -= cost;
            if (cutter_.widen(store_[id], example, rules_)) return keep(id, example, skeleton);
        }
        budget_ -= (std::min)(budget_, cost / 4);
        cutter_.copy(example);
        return keep(store_.vacancy(), example, skeleton);
    }

    void remove(const Fit& fit) noexcept { store_.release(fit.id); }

private:
    static constexpr unsigned max_tries = 8;
    static constexpr unsigned hint_bits = 14;
    static constexpr std::size_t samples = 6;
    static constexpr std::size_t shortest_sampled = 512;
    /// Records looked up, after which an unused stencil no longer stands in the way of a new storm's.
    static constexpr std::uint64_t idle_after = 4096;

    // The budget is in bytes of records. A cut costs some tens of maskings, so records that no stencil will ever fit
    // spend a fraction of their time here, and an outage's first thousand cuts wait for nothing.
    static constexpr std::size_t fixed_cost = 256;
    static constexpr std::size_t maskings_per_cut = 256;
    static constexpr std::size_t full_budget = std::size_t{2} << 20U;

    static bool is_in_range(std::string_view record) noexcept {
        return record.size() >= min_record_size && record.size() <= max_record_size;
    }

    /// A hash of the punctuation, which tells cheaply that two records cannot be aligned.
    static std::uint32_t skeleton_of(std::string_view record) noexcept {
        std::uint32_t hash = 0;
        for (const char c : record) hash = is_alnum(c) ? hash : hash * 31 + static_cast<unsigned char>(c);
        return hash;
    }

    static std::size_t spread(std::uint64_t key) noexcept {
        return static_cast<std::size_t>(key * 0x9e3779b97f4a7c15 >> (64 - hint_bits));
    }
    /// How far apart the samples of a record are. It is the same for most records that fit one stencil.
    static std::size_t stride_of(std::string_view record) noexcept {
        const auto unit = static_cast<unsigned>(std::bit_width(record.size())) - 3;
        return (record.size() >> unit << unit) / 8;
    }

    static std::size_t first_hint(std::string_view record, std::uint64_t context, bool by_tail) noexcept {
        std::uint64_t key = (by_tail ? 0 : record.size()) + (context << 24U);
        for (std::size_t sample = 1; by_tail && sample <= samples; ++sample)
            key = std::rotl(key, 11) + load_eight(record.data() + record.size() - sample * stride_of(record));
        return spread(key);
    }

    /// Whether all records that fit have the same samples as this one.
    static bool has_fixed_tail(const Stencil& stencil, std::string_view record) noexcept {
        if (record.size() < shortest_sampled || samples * stride_of(record) > stencil.runs().back().size) return false;
        for (std::size_t sample = 1; sample <= samples; ++sample) {
            const std::size_t at =
                std::min<std::size_t>(stencil.size - sample * stride_of(record), stencil.classes_size);
            if (load_eight(reinterpret_cast<const char*>(stencil.classes()) + at) != 0) return false;
        }
        return true;
    }

    /// The number of tries is part of the key, so that hints cannot lead in a circle.
    static std::size_t next_hint(Id id, Mismatch mismatch, unsigned tries) noexcept {
        return spread(std::uint64_t{mismatch} << 32U | std::uint64_t{tries} << 24U | std::uint64_t{id} << 16U);
    }

    Mismatch compare(Id id, std::string_view record, std::uint64_t context) noexcept {
        return store_[id].context != context ? mismatch(0, 0) : compare_(store_[id], record, rules_, alignment_);
    }

    Fit keep(Id id, const Example& example, std::uint32_t skeleton) noexcept {
        cutter_.write(store_.allocate(id, cutter_.block_size()));
        store_.entry(id).family_key = example.family_key;
        store_.entry(id).skeleton = skeleton;
        return link(example.text, example.context, id);
    }

    /// Makes the record's chain of hints end at `target`, or start there if it has grown too long.
    Fit link(std::string_view record, std::uint64_t context, Id target) noexcept {
        // Hints are never removed one by one. In a full table every new record would follow a long chain in vain.
        if (++links_ == hints_.size() / 2) {
            hints_ = {};
            links_ = 0;
        }
        store_.entry(target).last_used = clock_;
        const std::size_t first = first_hint(record, context, has_fixed_tail(store_[target], record));
        std::size_t hint = first;
        for (unsigned tries = 0;; ++tries) {
            const Id id = hints_[hint];
            const bool in_use = store_.holds(id) && clock_ - store_.entry(id).last_used < idle_after;
            const Mismatch mismatch = in_use ? compare(id, record, context) : 0;
            if (mismatch == 0 || tries + 1 == max_tries) {
                hints_[mismatch == 0 ? hint : first] = target;
                break;
            }
            hint = next_hint(id, mismatch, tries);
        }
        return compare(target, record, context) == 0 ? Fit{&store_[target], &alignment_, target} : Fit{};
    }

    const mask::Rules& rules_;
    decltype(Kernel::compare) compare_;
    std::uint64_t clock_ = 0;  // Counts look-ups.
    std::size_t budget_ = full_budget;
    std::size_t links_ = 0;
    Alignment alignment_{};
    std::array<Id, std::size_t{1} << hint_bits> hints_{};
    Store store_;
    Cutter cutter_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
