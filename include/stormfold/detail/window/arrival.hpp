#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/fields/template.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/window/buckets.hpp>
#include <stormfold/hash/tag_context.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A record with its stage 1 hashes.
struct Hashed {
    const Record& record;
    Decision& decision;  ///< Whoever counts the record or lets it pass fills in the verdict and the group.
    std::optional<std::uint64_t> fingerprint;
    std::uint64_t context;  ///< Its level and its tags.
    Ticks now;
    Ticks clock;  ///< Differs from `now` if the host gave the time.

    Hashed(const Record& given, Ticks present, Decision& answer) noexcept
        : record(given),
          decision(answer),
          context(static_cast<std::uint64_t>(given.level)),
          now(given.time ? to_ticks(*given.time) : present),
          clock(present) {
        if (!given.tags.empty() || given.tag_set != nullptr) context += tag_context(given.tag_set, given.tags);
        // A copy of the whole would stall on its stores.
        if (given.fingerprint) fingerprint.emplace(std::uint64_t{*given.fingerprint});
    }

    [[nodiscard]] Key key() const noexcept { return record_key(*fingerprint, context); }
};

/// What every summary of a group says about it, taken from its first record.
struct Label {
    Level level = Level::error;
    std::vector<std::string> tags{};
    std::string sample{};  ///< Only for a custom normalizer. Otherwise it is made for each summary, from its template.
};

/// A record that needs more than a count, with what stage 2 knows of it so far.
struct Arrival : Hashed {
    fields::Row& row;
    std::string normalized{};  ///< For a custom normalizer, whose rules we cannot run.
    std::optional<Trace> trace{};
    std::uint64_t code = 0;      ///< See `VaryingFrames`.
    std::uint64_t setting = 0;   ///< See `Template::context`.
    std::uint64_t identity = 0;  ///< Of a trace.

    Key alias = 0;     ///< Shared with the other variants of its fault.
    Key relative = 0;  ///< A bucket whose group it may join, if its alias has none.
    Pin<fields::Template> nearest{};
    std::optional<const fields::Template*> newest{};  ///< Of all templates, when it looked for the nearest.
    Pin<fields::Pattern> pattern{};                   ///< The group that it has found.
    Link link = Link::none;                           ///< How it came by that group, if its own key has none.
    bool by_words = true;                             ///< False for a trace that its signature has placed.

    std::uint64_t period = 0;  ///< These two are the pattern's, before the record was read.
    std::uint64_t version = 0;
    bool is_routine = false;  ///< For that version.
    /// A stencil with its names open would count it unseen. They are no news here either, so that both ways agree.
    bool has_names = false;
    bool is_unnamed = false;  ///< Set if its group has more variants than it can name.
    std::optional<Novelty> news{};

    std::shared_ptr<const fields::Example> example{};  ///< These two are set when it may open a group.
    Label label{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
