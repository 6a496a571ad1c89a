#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/openings.hpp>
#include <stormfold/detail/stencil/probe.hpp>
#include <stormfold/detail/stencil/stencil.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// A record that has repeated, and what its stencil is to know.
struct Example {
    std::string_view text{};
    std::uint64_t fingerprint = 0;
    std::uint64_t context = 0;
    /// Only a stencil with the same one is widened to admit this record. Without `names`, it is the record's key.
    std::uint64_t family_key = fingerprint;
    std::span<const mask::Token> names{};  ///< The words that may differ too.
    std::size_t note_size = 0;
};

/// Makes stencils, in scratch memory of its own, so that it never allocates. Not thread-safe.
class Cutter {
public:
    /// Prepares a stencil that only the record itself fits.
    void copy(const Example& example) noexcept {
        start(example);
        header_.reach = header_.size;
        runs_[header_.run_count++] = {0, header_.size, Form::fixed, mask::Fate::kept};
    }

    /// Prepares a stencil with the record as its example, open wherever `old` is and wherever the two differ.
    /// False if they are too unlike, or if it would need more places or guards than a stencil holds.
    [[nodiscard, STORMFOLD_NOINLINE]] bool widen(const Stencil& old, const Example& example,
                                                 const mask::Rules& rules) noexcept {
        start(example);
        const auto count = find_openings(old, example.text, rules, example.names, openings_);
        if (!count) return false;
        header_.opening_count = static_cast<Offset>(*count);
        return mark_places(rules) && add_guards(old, rules);
    }

    [[nodiscard]] std::size_t block_size() const noexcept { return header_.block_size(); }

    /// Writes the stencil that was prepared last. Its example's text must still be alive.
    void write(std::byte* block) const noexcept {
        std::memset(block, 0, block_size());
        std::memcpy(block, &header_, sizeof header_);
        std::memcpy(block + sizeof header_, runs_.data(), header_.run_count * sizeof(Run));
        std::memcpy(block + header_.guards_at(), guards_.data(), header_.guard_count * sizeof(Guard));
        std::memcpy(block + header_.openings_at(), openings_.data(), header_.opening_count * sizeof(Opening));
        std::memcpy(block + header_.classes_at(), classes_.data(), header_.classes_size);
        example_.text.copy(reinterpret_cast<char*>(block + header_.example_at()), header_.size);
    }

private:
    void start(const Example& example) noexcept {
        example_ = example;
        header_ = {};
        header_.fingerprint = example.fingerprint;
        header_.context = example.context;
        header_.size = static_cast<Offset>(example.text.size());
        header_.note_size = static_cast<Offset>((std::min)(example.note_size, max_record_size));
    }

    /// Fills in the classes and the runs.
    bool mark_places(const mask::Rules& rules) noexcept {
        const mask::Text text{example_.text};
        std::fill_n(classes_.begin(), text.size(), Classes{0});
        run_begin_ = 0;
        for (const Opening& opening : std::span(openings_).first(header_.opening_count)) {
            const mask::Token token = mask::token_at(text, opening.begin);
            const mask::Ruling ruling = mask::rule_on(text, token, rules);
            if (follows_stray_escape(opening.begin)) return false;
            header_.has_names = header_.has_names || opening.form == Form::name;
            if (opening.form == Form::ruled || opening.form == Form::name) {
                std::fill(&classes_[opening.begin], classes_.data() + opening.end, any_byte);
                if (!end_run({opening.begin, opening.end}, opening.form, ruling.fate)) return false;
                continue;
            }
            const std::size_t first = opening.begin + digits_begin(text.slice(opening.begin, opening.end));
            for (std::size_t at = first; at < opening.end; ++at) {
                if ((class_of(text[at]) & opening.classes) == 0 || !mask::is_masked(text, token, ruling, at)) continue;
                classes_[at] = opening.classes;
                if (opening.form == Form::fixed) {
                    header_.classes_size = static_cast<Offset>(at + 1);
                } else if (!is_digit(text[at - 1]) &&
                           !end_run({at, text.skip(at, is_digit)}, opening.form, ruling.fate)) {
                    return false;
                }
            }
        }
        return end_run({text.size(), text.size()}, Form::fixed, mask::Fate::kept);
    }

    /// A place just after an escape byte that starts no colour code might turn it into one, and so change the tokens.
    [[nodiscard]] bool follows_stray_escape(std::size_t at) const noexcept {
        const mask::Text text{example_.text};
        const std::size_t bracket =
            text.skip_back(at, [](char c) { return is_alnum(c) || is_colour_parameter(c); }, SIZE_MAX) - 1;
        return text[bracket] == '[' && text[bracket - 1] == escape_byte &&
               skip_colour(text, bracket - 1) == bracket - 1;
    }

    /// Ends the current run before a place whose length may change.
    bool end_run(mask::Token place, Form form, mask::Fate fate) noexcept {
        if (header_.run_count == max_runs) return false;
        runs_[header_.run_count++] = {static_cast<Offset>(run_begin_), static_cast<Offset>(place.begin - run_begin_),
                                      form, fate};
        run_begin_ = place.end;
        return true;
    }

    [[nodiscard]] mask::Token place_after(std::size_t run) const noexcept {
        return {std::size_t{runs_[run].begin} + runs_[run].size, runs_[run + 1].begin};
    }

    [[nodiscard]] Anchor anchor(std::size_t at) const noexcept {
        Offset run = 0;
        while (at > std::size_t{runs_[run].begin} + runs_[run].size) ++run;
        return {run, static_cast<Offset>(at - runs_[run].begin)};
    }

    /// How many bytes at the end lie so deep in what this stencil shares with `old` that no rule looks out of it from
    /// there, and have no guard in `old`.
    [[nodiscard]] std::size_t proved_tail(const Stencil& old) const noexcept {
        const std::size_t most = (std::min)(old.runs().back().size, runs_[header_.run_count - 1U].size);
        std::size_t shared = 0;
        for (; shared < most; ++shared) {
            const std::size_t at = header_.size - shared - 1;
            const std::size_t old_at = old.size - shared - 1;
            const Classes old_classes = old_at < old.classes_size ? old.classes()[old_at] : Classes{0};
            if (classes_[at] != old_classes || (old_classes == 0 && example_.text[at] != old.example()[old_at])) break;
        }
        shared -= std::min<std::size_t>(shared, old.reach);
        if (old.guard_count == 0) return shared;
        const Anchor guarded = old.guards().back().end;
        return (std::min)(shared, std::size_t{old.size} - old.runs()[guarded.run].begin - guarded.offset);
    }

    /// Stops where the rest was proved for `old`, which spares most of a trace every cut but its first.
    bool add_guards(const Stencil& old, const mask::Rules& rules) noexcept {
        const mask::Text text{example_.text};
        const mask::Text old_text{old.example()};
        const std::size_t proved = proved_tail(old);
        for (std::size_t at = 0, old_at = 0; at < text.size();) {
            if (const std::size_t rest = text.size() - at; rest <= proved) {
                // The proof holds only from the start of one of its own tokens.
                while (old_at + rest < old.size)
                    old_at = mask::rule_on_any(old_text, mask::token_at(old_text, old_at), rules).end;
                if (old_at + rest == old.size) {
                    header_.reach = (std::max)(header_.reach, old.reach);
                    return true;
                }
            }
            const mask::Token token = mask::token_at(text, at);
            const mask::Ruling ruling = mask::rule_on_any(text, token, rules);
            // The comparison asks the rules about a ruled place in any case, to find its end.
            const bool is_ruled = token.size() > 0 || mask::may_start_field(text, at, rules);
            if (is_ruled && classes_[at] != any_byte && !is_certain(token, ruling, rules)) {
                if (header_.guard_count == max_guards) return false;
                guards_[header_.guard_count++] = {anchor(at), anchor(ruling.end), ruling.fate};
            }
            at = ruling.end;
        }
        return true;
    }

    /// Whether the token has this ruling in every record that equals the example outside the places.
    ///
    /// A rule that feels the length of one place is tried at each length. One that feels two is not tried at all.
    [[nodiscard]] bool is_certain(mask::Token token, mask::Ruling ruling, const mask::Rules& rules) noexcept {
        const mask::Token covered{token.begin, ruling.end};
        std::optional<std::size_t> felt;
        const auto holds = [&](Probe::Stretch stretch) {
            const auto moved = [&](std::size_t at) {
                return at > stretch.begin ? at + stretch.length - stretch.size : at;
            };
            Probe probe{example_.text, classes_.data(), stretch};
            if (!always_rules(probe, {moved(token.begin), moved(token.end)}, {ruling.fate, moved(ruling.end)}, rules))
                return false;
            const std::size_t reach = std::min<std::size_t>(probe.reach_before(token.begin), header_.size);
            header_.reach = (std::max)(header_.reach, static_cast<Offset>(reach));
            for (std::size_t run = 0; run + 1 < header_.run_count; ++run) {
                if (!probe.looked_into(place_after(run), covered)) continue;
                if (most_digits(runs_[run].then) == 0 || felt.value_or(run) != run) return false;
                felt = run;
            }
            return true;
        };
        if (!holds({})) return false;
        for (std::size_t length = 1; felt && length <= most_digits(runs_[*felt].then); ++length) {
            const mask::Token place = place_after(*felt);
            if (!holds({place.begin, place.size(), length})) return false;
        }
        return true;
    }

    Example example_;
    Stencil header_{};
    std::size_t run_begin_ = 0;
    // Left uninitialised, so that their pages are not resident until a stencil needs them.
    std::array<Run, max_runs> runs_;
    std::array<Guard, max_guards> guards_;
    std::array<Opening, max_openings> openings_;
    std::array<Classes, max_record_size> classes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
