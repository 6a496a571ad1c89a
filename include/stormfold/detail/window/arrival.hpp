#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/window/buckets.hpp>
#include <stormfold/detail/window/report.hpp>
#include <stormfold/hash/tag_context.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A record with its stage 1 hashes.
struct Hashed {
    const Record& record;
    std::optional<std::uint64_t> fingerprint;
    std::uint64_t context;  ///< Its level and its tags.
    Ticks now;
    Ticks clock;              ///< Differs from `now` if the host gave the time.
    bool has_fitted = false;  ///< The stencil of its own fingerprint has been tried.

    Hashed(const Record& given, Ticks present) noexcept
        : record(given),
          context(static_cast<std::uint64_t>(given.level)),
          now(given.time ? to_ticks(*given.time) : present),
          clock(present) {
        if (!given.tags.empty() || given.tag_set != nullptr) context += hash_tags(given);
        // A copy of the whole would stall on its stores.
        if (given.fingerprint) fingerprint.emplace(std::uint64_t{*given.fingerprint});
    }

    [[nodiscard, STORMFOLD_NOINLINE]] static std::uint64_t hash_tags(const Record& given) noexcept {
        return tag_context(given.tag_set, given.tags);
    }

    [[nodiscard]] Key key() const noexcept { return record_key(*fingerprint, context); }
};

/// A record that needs more than a count, with what stage 2 knows of it so far.
struct Arrival : Candidate {
    const Hashed& hashed;
    Decision& decision;      ///< It has the fingerprint, and gets the rest.
    Key alias = 0;           ///< Shared with the other variants of its fault.
    Key relative = 0;        ///< A bucket whose group it may join, if its alias has none.
    Link link = Link::none;  ///< How it came by that group, if its own key has none.
    std::string difference{};
    std::optional<Label> label{};  ///< Set when it may open a group.
    bool by_words = true;          ///< False for a trace that its signature has placed.
    /// A stencil with its names open would count it unseen. They are no news here either, so that both ways agree.
    bool has_names = false;
    bool is_unnamed = false;  ///< Set if its group has more variants than it can name.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
