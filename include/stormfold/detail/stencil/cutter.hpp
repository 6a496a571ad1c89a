#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/openings.hpp>
#include <stormfold/detail/stencil/probe.hpp>
#include <stormfold/detail/stencil/stencil.hpp>
#include <stormfold/detail/stencil/store.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// A record that has repeated, and what its stencil is to know.
struct Example {
    std::string_view text{};
    std::uint64_t fingerprint = 0;
    std::uint64_t context = 0;
    /// Only a stencil with the same one is widened to admit this record. Without `names`, it is the record's key.
    std::uint64_t family_key = fingerprint;
    std::uint64_t group_key = ~family_key;  ///< It also takes the places of the latest with the same one.
    std::span<const mask::Token> names{};   ///< The words that may differ too.
    std::size_t note_bytes = 0;
};

/// Makes stencils, in scratch memory of its own, so that it never allocates. Not thread-safe.
class Cutter {
public:
    /// Readies a stencil. False if it would need more places or guards than one holds, and so has been left none. The
    /// example's text and the openings must live until `write`.
    [[STORMFOLD_NOINLINE]] bool prove(const Example& example, std::span<const Opening> openings,
                                      const mask::Rules& rules) noexcept {
        example_ = example;
        openings_ = openings;
        if (mark_places(rules) && (openings.empty() || add_guards(rules))) return true;
        openings_ = {};
        mark_places(rules);
        return false;
    }

    Stencil& write(Store& store) const noexcept {
        Stencil& stencil = store.add(header_);
        std::copy_n(runs_.data(), header_.run_count, stencil.runs().data());
        std::copy_n(guards_.data(), header_.guard_count, stencil.guards().data());
        std::ranges::copy(example_.text, stencil.text().data());
        std::copy_n(classes_.data(), header_.classes_size, stencil.classes().data());
        std::ranges::copy(openings_, stencil.openings().data());
        return stencil;
    }

private:
    /// Fills in the classes and the runs.
    bool mark_places(const mask::Rules& rules) noexcept {
        const mask::Text text{example_.text};
        header_ = {.fingerprint = example_.fingerprint,
                   .context = example_.context,
                   .size = static_cast<Offset>(text.size()),
                   .note_size = static_cast<Offset>((std::min)(example_.note_bytes, max_record_size) / 8 + 1),
                   .opening_count = static_cast<Offset>(openings_.size())};
        std::fill_n(classes_.begin(), text.size(), Classes{0});
        run_begin_ = literal_begin_ = 0;
        for (const Opening& opening : openings_) {
            const mask::Token token = mask::token_at(text, opening.begin);
            const mask::Ruling ruling = mask::rule_on(text, token, rules);
            if (follows_stray_escape(opening.begin)) return false;
            header_.has_names = header_.has_names || opening.form == Form::name;
            if (opening.form >= Form::ruled) {
                std::fill(&classes_[opening.begin], classes_.data() + opening.end, any_byte);
                if (!end_run({opening.begin, opening.end}, opening.form, ruling.fate)) return false;
                continue;
            }
            const std::size_t first = opening.begin + digits_begin(text.slice(opening.begin, opening.end));
            unsigned digit_runs = 0;
            for (std::size_t at = first; at < opening.end; ++at) {
                digit_runs += is_digit(text[at]) && (at == first || !is_digit(text[at - 1])) ? 1U : 0U;
                if ((class_of(text[at]) & opening.classes) == 0 || !mask::is_masked(text, ruling, at)) continue;
                classes_[at] = opening.classes;
                if ((opening.stretching & stretching_bit(digit_runs - 1)) == 0) {
                    if (follows_literal(at)) end_run({at, at});
                    literal_begin_ = at + 1;
                } else if (!is_digit(text[at - 1]) &&
                           !end_run({at, text.skip(at, is_digit)}, opening.form, ruling.fate)) {
                    return false;
                }
            }
        }
        return end_run({text.size(), text.size()});
    }

    /// A place just after an escape byte that starts no colour code might turn it into one, and so change the tokens.
    [[nodiscard]] bool follows_stray_escape(std::size_t at) const noexcept {
        const mask::Text text{example_.text};
        const std::size_t bracket =
            text.skip_back(at, [](char c) { return is_alnum(c) || is_colour_parameter(c); }, SIZE_MAX) - 1;
        return text[bracket] == '[' && text[bracket - 1] == escape_byte &&
               skip_colour(text, bracket - 1) == bracket - 1;
    }

    /// Whether the stretch with no place that ends at `at` is worth a run of its own, and there are runs to spare.
    [[nodiscard]] bool follows_literal(std::size_t at) const noexcept {
        return at - literal_begin_ >= 2 * block_size && header_.run_count < max_runs / 2;
    }

    /// Ends the current run before a place whose length may change, or else before an empty one.
    bool end_run(mask::Token place, Form form = Form::fixed, mask::Fate fate = mask::Fate::kept) noexcept {
        if (literal_begin_ > run_begin_ && follows_literal(place.begin)) add_run({literal_begin_, literal_begin_});
        if (header_.run_count == max_runs) return false;
        add_run(place, form, fate);
        return true;
    }

    void add_run(mask::Token place, Form form = Form::fixed, mask::Fate fate = mask::Fate::kept) noexcept {
        const auto size = static_cast<Offset>(place.begin - run_begin_);
        const bool is_literal = literal_begin_ == run_begin_ && size >= block_size;
        runs_[header_.run_count++] = {static_cast<Offset>(run_begin_), size, form, fate, is_literal};
        if (!is_literal) header_.classes_size = static_cast<Offset>(place.begin);
        run_begin_ = literal_begin_ = place.end;
    }

    [[nodiscard]] mask::Token place_after(std::size_t run) const noexcept {
        return {std::size_t{runs_[run].begin} + runs_[run].size, runs_[run + 1].begin};
    }

    [[nodiscard]] Anchor anchor(std::size_t at) const noexcept {
        Offset run = 0;
        while (at > std::size_t{runs_[run].begin} + runs_[run].size) ++run;
        return {run, static_cast<Offset>(at - runs_[run].begin)};
    }

    bool add_guards(const mask::Rules& rules) noexcept {
        const mask::Text text{example_.text};
        for (std::size_t at = 0; at < text.size();) {
            const mask::Token token = mask::token_at(text, at);
            if (token.size() > 0 && !rules.has_fields() && mask::is_plain_word(text, token)) {
                at = token.end;
                continue;
            }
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
    [[nodiscard]] bool is_certain(mask::Token token, mask::Ruling ruling, const mask::Rules& rules) const noexcept {
        const mask::Token covered{token.begin, ruling.end};
        std::optional<std::size_t> felt;
        const auto holds = [&](Probe::Stretch stretch) {
            const auto moved = [&](std::size_t at) {
                return at > stretch.begin ? at + stretch.length - stretch.size : at;
            };
            Probe probe{example_.text, classes_.data(), stretch};
            if (!always_rules(probe, {moved(token.begin), moved(token.end)}, {ruling.fate, moved(ruling.end)}, rules))
                return false;
            for (std::size_t run = 0; run + 1 < header_.run_count; ++run) {
                if (runs_[run].then == Form::fixed || !probe.looked_into(place_after(run), covered)) continue;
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
    std::size_t literal_begin_ = 0;  // After the latest place.
    std::span<const Opening> openings_;
    // Left uninitialised, so that their pages are not resident until a stencil needs them.
    std::array<Run, max_runs> runs_;
    std::array<Guard, max_guards> guards_;
    std::array<Classes, max_record_size> classes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
