#pragma once

// How many of the records of a summary in the input had one value, and when.

#include <stormfold/decision.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>

#include "../logged_summary.hpp"

namespace cli {

/// Some of a summary's records.
struct Share {
    std::uint64_t count = 0;
    Span span{};
};

/// Whether a listed value is `value`, or an address with that host or port.
inline bool is_value(std::string_view listed, std::string_view value) {
    const std::size_t colon = listed.rfind(':');
    if (listed == value || colon == std::string_view::npos) return listed == value;
    const std::string_view host = listed.starts_with('[') ? listed.substr(1, colon - 2) : listed.substr(0, colon);
    // The last group of an IPv6 address is no port.
    const bool has_port = listed.starts_with('[') || listed.find(':') == colon;
    return has_port && (host == value || listed.substr(colon + 1) == value);
}

/// The place that lists a value of the field, or null.
inline const stormfold::PlaceValues* place_with(const LoggedSummary& summary, std::string_view field,
                                                std::string_view value) {
    const auto found = std::ranges::find_if(summary.values, [&](const stormfold::PlaceValues& place) {
        return is_place_of(place, field) &&
               std::ranges::any_of(place.frequent, [&](const auto& one) { return is_value(one.value, value); });
    });
    return found == summary.values.end() ? nullptr : &*found;
}

/// When the records with one listed value came. The line states only the ends that differ from the summary's.
inline Span span_of(const stormfold::ValueCount& value, const LoggedSummary& summary) {
    const Span& whole = summary.when;
    const auto moment = [&](std::chrono::system_clock::time_point stated, stormfold::Timestamp otherwise) {
        const stormfold::Timestamp time =
            stated + summary.zone + round<std::chrono::days>(whole.last - summary.zone - stated);
        const bool is_logs =
            time >= whole.first - std::chrono::seconds(1) && time <= whole.last + std::chrono::seconds(1);
        return stated != std::chrono::system_clock::time_point() && is_logs ? time : otherwise;
    };
    if (whole.is_empty()) return whole;
    const stormfold::Timestamp first = moment(value.first_observed, whole.first);
    return {first, std::max(first, moment(value.last_observed, whole.last))};
}

/// Takes the records that had a novel value out of a summary. `usual` is what the group's first record has in its
/// place. The line has a value that never varied in its sample, and in no list.
inline Share take_share(LoggedSummary& summary, const stormfold::Novelty& novelty, std::string_view usual) {
    Share share;
    const stormfold::PlaceValues* const found = place_with(summary, novelty.place(), novelty.value());
    if (found == nullptr) {
        const bool has_varied =
            std::ranges::any_of(summary.values, [&](const auto& place) { return is_place_of(place, novelty.place()); });
        if (!has_varied && has_value(summary.sample, novelty.value()) && !has_value(summary.sample, usual))
            share = {summary.count, summary.when};
    } else {
        Span rest;
        std::erase_if(summary.values[static_cast<std::size_t>(found - summary.values.data())].frequent,
                      [&](const stormfold::ValueCount& value) {
                          const bool is_novel = is_value(value.value, novelty.value());
                          (is_novel ? share.span : rest).include(span_of(value, summary));
                          share.count += is_novel ? value.count : 0;
                          return is_novel;
                      });
        if (!found->estimated && !rest.is_empty()) summary.others = rest;
    }
    share.count = std::min(share.count, summary.count);
    summary.count -= share.count;
    return share;
}

}  // namespace cli
