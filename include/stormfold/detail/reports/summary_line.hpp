#pragma once

// Writes a summary as one line, for a person to read, and shortens a summary that is too long in any form.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/reports/values_line.hpp>
#include <stormfold/detail/text/scan.hpp>
#include <stormfold/summary.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

namespace detail::values {

/// Makes one place of `to` and `to:port`, if it is certain which host had which port.
inline bool join_port(PlaceValues& hosts, const PlaceValues& ports) {
    if (ports.count != hosts.count || ports.estimated || hosts.estimated) return false;
    std::vector<ValueCount> addresses;
    for (const ValueCount& host : hosts.frequent) {
        for (const ValueCount& port : ports.frequent) {
            const bool coincide = host.count == port.count && host.first == port.first && host.last == port.last;
            if (hosts.distinct != 1 && ports.distinct != 1 && !coincide) continue;
            addresses.emplace_back(hosts.distinct == 1 ? port : host).value =
                (has(host.value, ":") ? '[' + host.value + "]:" : host.value + ':') + port.value;
        }
    }
    if (addresses.empty() || addresses.size() != (std::max)(hosts.distinct, ports.distinct)) return false;
    hosts = {.name = hosts.name,
             .count = hosts.count,
             .frequent = addresses,
             .distinct = addresses.size(),
             .names_fault = hosts.names_fault || ports.names_fault};
    return true;
}

/// The nearest callers of a trace's variants, as a place: `via Api.get x2800, Jobs.run x40`.
inline PlaceValues callers(const Summary& summary) {
    PlaceValues via{.name = "via", .estimated = summary.unattributed != 0};
    for (const Variant& variant : summary.variants) {
        const std::string caller(before(after(variant.difference, "via "), " < "));
        if (caller.empty() || variant.count == 0) continue;
        auto known = std::ranges::find(via.frequent, caller, &ValueCount::value);
        if (known == via.frequent.end()) known = via.frequent.insert(known, {caller, 0, summary.first, summary.last});
        known->count += variant.count;
        via.count += variant.count;
    }
    via.distinct = via.frequent.size();
    return via;
}

/// What the sample does not say: the places that varied, and those that name the fault.
inline std::vector<PlaceValues> telling_places(const Summary& summary, const std::string& sample) {
    std::vector<PlaceValues> places;
    for (PlaceValues place : summary.values) {
        const auto joins = [&](PlaceValues& other) {
            if (other.name == place.name + ":port") std::swap(other, place);
            return place.name == other.name + ":port" && join_port(other, place);
        };
        if (std::none_of(places.begin(), places.end(), joins)) places.push_back(std::move(place));
    }
    places.push_back(callers(summary));
    std::erase_if(places, [&](const PlaceValues& place) {
        const std::string_view only = only_value(place);
        if (only.empty()) return place.frequent.empty() && place.least.empty();
        if (place.count + summary.uncovered != summary.count) return !place.names_fault;
        return !place.names_fault || place.name == "line" || sample.find(only) != std::string::npos;
    });
    return places;
}

/// Places that would take it past `room` bytes are only counted, but for the first two and those that may name the
/// fault.
inline std::string describe(const std::vector<PlaceValues>& places, const ValueCount& period, std::size_t room,
                            bool is_brief = false) {
    std::string out;
    std::size_t left_out = 0;
    for (const PlaceValues& place : places) {
        const std::string text = describe(place, period, is_brief);
        const bool fits = out.size() + text.size() <= room;
        if (!fits && !is_brief) return describe(places, period, room, true);
        if (fits || &place - places.data() < 2 || (place.names_fault && has_few_values(place))) {
            out.append(out.empty() ? "" : "; ").append(text);
        } else {
            ++left_out;
        }
    }
    return left_out == 0 ? out : out + "; +" + std::to_string(left_out) + " more";
}

inline std::string line_of(const Summary& summary, bool with_last) {
    constexpr std::size_t usual_line = 320;  // A logger's header comes on top.
    const std::string& sample = summary.shown_sample.empty() ? summary.sample : summary.shown_sample;
    const auto hundredths =
        (std::chrono::duration_cast<std::chrono::milliseconds>(summary.last - summary.first).count() + 5) / 10;
    std::string out = "[DUPLICATE_SUPPRESSED] StackHash=" + to_hex(summary.fingerprint);
    out.append(" count=").append(std::to_string(summary.count));
    out.append(" span=").append(std::to_string(hundredths / 100));
    out.append(hundredths % 100 < 10 ? ".0" : ".").append(std::to_string(hundredths % 100));
    out.append("s Sample=").append(to_json_string(sample));
    for (const std::string& tag : summary.tags) out.append(" Tag=").append(to_json_string(tag));

    std::string tail = summary.dry_run ? " dry_run=true" : "";
    if (summary.uncovered != 0) tail.append(" uncovered=") += std::to_string(summary.uncovered);
    if (summary.storm_total != 0) {
        tail.append(" since=").append(to_rfc3339(summary.storm_started));
        tail.append(" total=").append(std::to_string(summary.storm_total));
        if (summary.storm_ended) tail.append(" ended=").append(to_rfc3339(*summary.storm_ended));
        if (!summary.storm_ended && with_last) tail.append(" last=").append(to_rfc3339(summary.last_observed));
    }
    const std::size_t room = usual_line - (std::min)(out.size() + tail.size(), usual_line);
    const std::string text =
        describe(telling_places(summary, sample), {{}, summary.count, summary.first, summary.last}, room);
    return out + (text.empty() ? "" : " Values={" + text + '}') + tail;
}

}  // namespace detail::values

[[STORMFOLD_COLD]] STORMFOLD_DETAIL_ENTRY std::string to_string(const Summary& summary, bool with_last) {
    return fitted(summary, [&](const Summary& part) { return detail::values::line_of(part, with_last); });
}

[[STORMFOLD_COLD]] STORMFOLD_DETAIL_ENTRY bool shorten(Summary& summary) {
    const auto halve_variants = [&] {
        for (const std::size_t kept = summary.variants.size() / 2; summary.variants.size() > kept;
             summary.variants.pop_back())
            summary.unattributed += summary.variants.back().count;
        return true;
    };
    if (summary.variants.size() > 8) return halve_variants();
    // The first two places are the most telling, and keep their lists while there are others to drop.
    std::vector<PlaceValues>& places = summary.values;
    bool has_cut = false;
    for (std::size_t index = places.size() > 2 ? 2 : 0; index < places.size(); ++index) {
        if (places[index].frequent.size() <= 2) continue;
        places[index].frequent.resize(places[index].frequent.size() / 2);
        has_cut = places[index].estimated = true;
    }
    if (has_cut) return true;
    if (places.size() <= 2 && !summary.variants.empty()) return halve_variants();
    std::string* longest =
        summary.shown_sample.size() > summary.sample.size() ? &summary.shown_sample : &summary.sample;
    for (std::string& tag : summary.tags) longest = tag.size() > longest->size() ? &tag : longest;
    if (longest->size() > (places.empty() ? 40 : 400)) {
        *longest = std::string(detail::clip(*longest, longest->size() / 2)) + "...";
    } else if (!places.empty()) {
        places.resize(places.size() * 3 / 4);
    } else if (!summary.tags.empty()) {
        summary.tags.resize(summary.tags.size() / 2);
    } else {
        return false;
    }
    return true;
}

}  // namespace stormfold::inline STORMFOLD_ABI
