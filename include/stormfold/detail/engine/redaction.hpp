#pragma once

// Takes the secrets out of the parts of a summary. `evidence::Archive` marks the places that hold one.

#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/text/secrets.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Whether `words`, which were drawn from `record` without their keys, have a word that only its secrets have.
inline bool repeats_secret(Text words, Text record, const Secrets& secrets) {
    if (words.empty() || !secrets.finds(record)) return false;
    const std::string redacted = secrets.redact(record);
    const auto is_text = [](char c) { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; };
    for (std::size_t begin = 0, end = 0; begin < words.size(); begin = end + 1) {
        for (end = begin; is_text(at(words, end));) ++end;
        const Text word = words.substr(begin, end - begin);
        if (contains(record, word) && !contains(redacted, word)) return true;
    }
    return false;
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
