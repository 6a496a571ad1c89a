#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/probe.hpp>
#include <stormfold/detail/stencil/stencil.hpp>
#include <stormfold/detail/stencil/store.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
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
    /// Begins a stencil that only the record itself fits, and gives the classes of its bytes for an `Opener` to add to.
    /// The example's text must live until `write`.
    std::span<Classes> start(const Example& example) noexcept {
        example_ = example;
        return {classes_.data(), std::fill_n(classes_.data(), example.text.size(), Classes{0})};
    }

    /// Finishes the stencil. False if it would need more places or guards than one holds, and so has been left none.
    [[STORMFOLD_NOINLINE]] bool prove(const mask::Rules& rules) noexcept {
        const bool has_places = std::any_of(classes_.data(), classes_.data() + example_.text.size(), std::identity{});
        if (find_runs(rules) && (!has_places || (!has_stray_escape() && add_guards(rules)))) return true;
        start(example_);
        find_runs(rules);
        return false;
    }

    Stencil& write(Store& store) const noexcept {
        Stencil& stencil = store.add(header_);
        std::copy_n(runs_.data(), header_.run_count, stencil.runs().data());
        std::copy_n(guards_.data(), header_.guard_count, stencil.guards().data());
        std::ranges::copy(example_.text, stencil.text().data());
        std::copy_n(classes_.data(), header_.classes_size, stencil.classes().data());
        return stencil;
    }

private:
    /// Divides the example at its places of another length, and around its long stretches with no place.
    bool find_runs(const mask::Rules& rules) noexcept {
        const mask::Text text{example_.text};
        header_ = {.fingerprint = example_.fingerprint,
                   .context = example_.context,
                   .size = static_cast<Offset>(text.size()),
                   .note_size = static_cast<Offset>((std::min)(example_.note_bytes, max_record_size) / 8 + 1)};
        run_begin_ = literal_begin_ = 0;
        for (std::size_t at = 0; at < text.size(); ++at) {
            if (classes_[at] == 0 || at < run_begin_) continue;
            const Form form = form_of(classes_[at]);
            if (form == Form::fixed) {
                if (follows_literal(at)) end_run({at, at});
                literal_begin_ = at + 1;
                continue;
            }
            mask::Ruling place{mask::Fate::value, text.skip(at, is_digit)};
            if (form >= Form::ruled) place = mask::rule_on(text, mask::token_at(text, at), rules);
            if (!end_run({at, place.end}, form, place.fate)) return false;
            header_.has_names = header_.has_names || form == Form::name;
        }
        return end_run({text.size(), text.size()});
    }

    /// A place after an `ESC [` that starts no colour code might turn it into one, and so change the tokens.
    [[nodiscard]] bool has_stray_escape() const noexcept {
        const std::string_view text = example_.text;
        std::size_t at = text.find("\x1b[");
        while (at != npos && skip_colour(text, at) != at) at = text.find("\x1b[", at + 1);
        return at != npos;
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
        if (!is_literal || form != Form::fixed) header_.classes_size = static_cast<Offset>(place.end);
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
        for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
            const mask::Token token = mask::token_at(text, at);
            end = !token.empty() ? token.end : mask::end_of_other(text, at);
            if (!mask::needs_ruling(text, token, rules)) continue;
            const mask::Ruling ruling = mask::rule_on(text, token, rules);
            end = ruling.end;
            // The comparison asks the rules about a ruled place in any case, to find its end.
            if (form_of(classes_[at]) >= Form::ruled || is_certain(token, ruling, rules)) continue;
            if (header_.guard_count == max_guards) return false;
            guards_[header_.guard_count++] = {anchor(at), anchor(end), ruling.fate};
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
            const auto rules_alike = [&] {
                const auto [fate, end] =
                    mask::rule_on(ProbedText{probe}, {moved(token.begin), moved(token.end)}, rules);
                return fate == ruling.fate && end == moved(ruling.end);
            };
            if (!probe.always(rules_alike)) return false;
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
    // Left uninitialised, so that their pages are not resident until a stencil needs them.
    std::array<Run, max_runs> runs_;
    std::array<Guard, max_guards> guards_;
    std::array<Classes, max_record_size> classes_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
