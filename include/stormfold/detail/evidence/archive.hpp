#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/engine/workspace.hpp>
#include <stormfold/detail/evidence/observation.hpp>
#include <stormfold/detail/evidence/priors.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/text/secrets.hpp>
#include <stormfold/detail/values/blanks.hpp>
#include <stormfold/detail/values/bookkeeper.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::evidence {

/// What a group keeps of its first record, to open a dossier with if it ever repeats. Most records never do.
struct Exemplar {
    std::string_view message;  ///< The record, or its `message_of`.
    std::string_view site;     ///< The name of the function at fault, for a trace.
    std::string_view site_line;
};

/// The dossiers of all groups, and the way from their records' values to their summaries.
///
/// Only the holder of the table's lock may call it, but for `tally`.
class Archive {
public:
    Archive(const Options& options, const mask::Rules& rules, const Secrets& secrets, Workspaces& workspaces)
        : passes_novel_(options.pass_novel),
          reports_values_(options.report_values),
          rules_(rules),
          secrets_(secrets),
          dossiers_(dossier_count(options)),
          bookkeeper_(options, workspaces, dossiers_) {}

    /// Null if all dossiers are in use.
    [[nodiscard, STORMFOLD_NOINLINE]] Dossier* open(const Exemplar& exemplar) noexcept {
        Dossier* const dossier = dossiers_.take();
        if (dossier == nullptr) return nullptr;
        Observation first{exemplar.message, rules_};
        dossier->open(first.read(), exemplar.site);
        bookkeeper_.start_period(*dossier);
        static_cast<void>(weigh(*dossier, first, 0, true));
        if (!exemplar.site_line.empty()) {
            const Sighting line{0, static_cast<std::uint32_t>(exemplar.site_line.size()), Sighting::by_bytes, 0};
            const Role role = passes_novel_ ? Role::suspect : Role::data;
            const PlaceKey key{PlaceKey::Kind::site};
            Place& place = (*dossier)[dossier->find(key) != unknown_place ? dossier->find(key)
                                                                          : dossier->add(key, role, false, "line", 0)];
            static_cast<void>(place.weigh(line.identity(exemplar.site_line), 0));
            place.mark_shown(line.identity(exemplar.site_line));
        }
        return dossier;
    }

    void close(Dossier& dossier) noexcept {
        if (reports_values_) bookkeeper_.close(dossier);
        dossiers_.give_back(dossier);
    }

    /// Adds a record to the evidence, and gives its first value that is news, if it has one. `records` is how many the
    /// group had before it. `passes` says that it is shown in any case.
    [[nodiscard, STORMFOLD_NOINLINE]] std::optional<Novelty> weigh(Dossier& dossier, Observation& observation,
                                                                   std::uint64_t records, bool passes) const noexcept {
        observation.survey(dossier);
        const std::string_view record = observation.record();
        const std::span<Sighting> sightings = observation.sightings().all();
        const std::uint64_t secret = secret_sightings(observation);
        std::optional<Novelty> news;
        for (std::size_t index = 0; index < sightings.size(); ++index) {
            Sighting& sighting = sightings[index];
            if (sighting.place == unknown_place)
                sighting.place = open_place(dossier, observation, index, records, secret != 0);
            const bool is_secret = (secret >> index & 1U) != 0;
            if (is_secret) dossier[sighting.place].mark_secret();
            if (!observation.is_unshown(dossier, sighting)) continue;
            Place& place = dossier[sighting.place];
            if (place.weigh(sighting.identity(record), records, is_id(sighting.value(record))) && !news)
                news.emplace(place.label(), is_secret ? secret_placeholder : sighting.value(record));
            if (!place.is_watched() && place.key().kind == PlaceKey::Kind::words) dossier.note_change(sighting.place);
        }
        if (!news && !passes) return news;
        for (const Sighting& sighting : sightings) {
            if (observation.is_unshown(dossier, sighting))
                dossier[sighting.place].mark_shown(sighting.identity(record));
        }
        return news;
    }

    /// Notes the values of a record that has been counted. Any thread may call it, with a ledger that it has claimed.
    void tally(values::Ledger& ledger, const Dossier& dossier, std::uint64_t period, const Observation& observation,
               Ticks now) const noexcept {
        if (!reports_values_) return;
        // Other words than the first record's may be a secret's key, or a secret.
        const std::span<const Sighting> sightings = observation.sightings().all();
        if (std::any_of(sightings.begin(), sightings.end(),
                        [](const Sighting& one) { return one.words > Sighting::as_exemplar; })) {
            const std::uint64_t secret = secret_sightings(observation);
            for (std::size_t index = 0; index < sightings.size(); ++index) {
                if ((secret >> index & 1U) != 0 && sightings[index].place != unknown_place)
                    dossier[sightings[index].place].mark_secret();
            }
        }
        ledger.add(dossiers_.index_of(dossier), dossier, period, observation.record(), observation.sightings(), now);
    }

    /// The same for a record that was counted under the lock.
    void tally(const Dossier& dossier, const Observation& observation, Ticks now) noexcept {
        tally(bookkeeper_.ledger(), dossier, dossier.period.load(std::memory_order_relaxed), observation, now);
    }

    [[nodiscard]] bool reports_values() const noexcept { return reports_values_; }
    /// Null if values are not reported.
    [[nodiscard]] values::Bookkeeper* bookkeeper() noexcept { return reports_values_ ? &bookkeeper_ : nullptr; }

    [[nodiscard]] Observation observe(const Exemplar& exemplar) const noexcept { return {exemplar.message, rules_}; }

    [[nodiscard, STORMFOLD_NOINLINE]] values::Blanks blanks(const Dossier& dossier, const Exemplar& exemplar) const {
        if (!values::Bookkeeper::has_words_from(dossier, 0)) return {};
        values::Blanks blanks{.rules = &rules_, .secrets = &secrets_, .record = std::string(exemplar.message)};
        Observation first = observe(exemplar);
        first.survey(dossier);
        for (const Sighting& sighting : first.sightings().all()) {
            if (sighting.words == Sighting::as_exemplar && sighting.begin != sighting.end)
                blanks.spans.push_back({sighting.begin, sighting.end});
        }
        return blanks;
    }

private:
    /// Leaves out stacks, which hold no place and are most of a trace.
    void for_each_secret(std::string_view record, const auto& visit) const noexcept {
        constexpr std::size_t shortest_stack = 80;
        MessageLines lines{record};
        std::size_t read = 0;
        for (mask::Token line = lines.next(); line.size() > 0;) {
            mask::Token run = line;
            for (; line.size() > 0 && line.begin < run.end + shortest_stack; line = lines.next()) {
                read += line.size();
                run.end = read < max_message_bytes ? line.end : record.size();
            }
            secrets_.for_each(record.substr(run.begin, run.size()),
                              [&](std::size_t begin, std::size_t end) { visit(run.begin + begin, run.begin + end); });
        }
    }

    /// A bit for each sighting that overlaps a secret. The top one says that the record has any.
    [[nodiscard, STORMFOLD_NOINLINE]] std::uint64_t secret_sightings(const Observation& observation) const noexcept {
        static_assert(Sightings::capacity < 64);
        const std::span<const Sighting> all = observation.sightings().all();
        std::uint64_t bits = 0;
        for_each_secret(observation.record(), [&](std::size_t begin, std::size_t end) {
            bits |= std::uint64_t{1} << 63U;
            for (std::size_t index = 0; index < all.size(); ++index)
                bits |= (all[index].begin < end && begin < all[index].end ? std::uint64_t{1} : 0U) << index;
        });
        return bits;
    }

    std::uint8_t open_place(Dossier& dossier, Observation& observation, std::size_t index, std::uint64_t records,
                            bool has_secrets) const noexcept {
        const Anchor& anchor = observation.anchors()[index];
        // An earlier sighting of this record may have opened it, or taken the last room.
        if (const std::uint8_t place = dossier.find(anchor.key); place != unknown_place) return place;
        const Message& message = observation.read();
        const std::string_view value = observation.sightings().all()[index].value(observation.record());
        const Role prior = dossier.holds_data_at(anchor.key)
                               ? Role::data
                               : Surroundings{message, anchor, value, dossier.exemplar_size()}.prior();
        const bool has_words = anchor.key.kind == PlaceKey::Kind::words || anchor.key.kind == PlaceKey::Kind::site;
        const bool is_number =
            !has_words && message.terms()[anchor.first].kind == Term::Kind::value && values::is_measure(value);
        return dossier.add(anchor.key, passes_novel_ ? prior : (std::min)(prior, Role::data), is_number,
                           label_of(message, anchor, has_secrets).view(), records);
    }

    /// The key or the word before the place. A port is named after its host's: `upstream:port`.
    [[nodiscard]] ShortText<31> label_of(const Message& message, const Anchor& anchor,
                                         bool has_secrets) const noexcept {
        const std::span<const Term> terms = message.terms();
        const bool is_port = anchor.first < anchor.end && terms[anchor.first].kind == Term::Kind::port;
        std::string_view word = anchor.label < terms.size() ? message.text(terms[anchor.label]) : "start";
        if (anchor.label < terms.size() && has_secrets) {
            for_each_secret(message.record(), [&](std::size_t begin, std::size_t end) {
                if (terms[anchor.label].begin < end && begin < terms[anchor.label].end) word = secret_placeholder;
            });
        }
        if (anchor.key.kind == PlaceKey::Kind::site) word = "line";
        constexpr std::string_view suffix = ":port";
        ShortText<26> stem{};
        stem.assign(word);
        ShortText<31> label{};
        label.assign(stem.view());
        if (is_port)
            label.size = static_cast<std::uint8_t>(label.size + suffix.copy(&label.bytes[label.size], suffix.size()));
        return label;
    }

    bool passes_novel_;
    bool reports_values_;
    const mask::Rules& rules_;
    const Secrets& secrets_;
    LazyPool<Dossier> dossiers_;
    values::Bookkeeper bookkeeper_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::evidence
