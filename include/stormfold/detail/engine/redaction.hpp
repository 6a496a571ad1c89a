#pragma once

// Takes the secrets out of the parts of a summary. Rows never take in one whose key gives it away.

#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/reports/values_line.hpp>
#include <stormfold/detail/text/secrets.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The record with placeholders for its secrets, and for the words that vary. Those may be a secret's key, so the
/// secrets are looked for first.
inline std::string with_placeholders(Text record, std::span<const fields::Span> varying, const Secrets& secrets) {
    constexpr char varies = 1;
    constexpr char secret = 2;
    std::string marks(record.size(), 0);
    for (const fields::Span span : varying) marks.replace(span.begin, span.size(), span.size(), varies);
    secrets.for_each(
        record, [&](std::size_t begin, std::size_t end) { marks.replace(begin, end - begin, end - begin, secret); });
    std::string out;
    for (std::size_t begin = 0, end = 0; begin < record.size(); begin = end) {
        end = (std::min)(marks.find_first_not_of(marks[begin], begin), record.size());
        const Text part = record.substr(begin, end - begin);
        const Text placeholder = marks[begin] == varies ? values::varying_placeholder : Secrets::placeholder_for(part);
        out += marks[begin] == 0 ? part : placeholder;
    }
    return out;
}

/// Drops the places in which a later record brought a mail address or a long number.
inline void redact_values(std::vector<PlaceValues>& places, const Secrets& secrets) noexcept {
    const auto holds_secret = [&](const PlaceValues& place) {
        const Text stem = without_last_number(place.name);
        const std::string key = std::string(last(stem) == '.' ? take(stem, stem.size() - 1) : place.name) + ' ';
        return secrets.finds(key + place.least) || secrets.finds(key + place.greatest) ||
               std::any_of(place.frequent.begin(), place.frequent.end(),
                           [&](const ValueCount& one) { return secrets.finds(key + one.value); });
    };
    if (!completes([&] { std::erase_if(places, holds_secret); })) places.clear();
}

/// The tags that name a record's logger or source stay, since they say where its summary goes.
inline void redact_tags(std::vector<std::string>& tags, const Secrets& secrets) noexcept {
    for (std::string& tag : tags) {
        if (starts_any(tag, "logger:|source:") || !secrets.finds(tag)) continue;
        if (!completes([&] { tag = secrets.redact(tag); })) tag.clear();
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail
