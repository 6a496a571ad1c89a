#pragma once

// The names that timestamps hold: months, weekdays and zones.

#include <stormfold/detail/text/scan.hpp>

#include <array>
#include <cstddef>
#include <optional>

namespace stormfold::inline STORMFOLD_ABI::detail::timestamps {

/// A letter of any alphabet, since journalctl and Java write months in the machine's language.
constexpr bool is_name_letter(char c) noexcept { return is_letter(c) || static_cast<unsigned char>(c) >= 0x80; }

/// Whether `word`, in either case, is one of the lower-case `names`, each of which ends with a space.
constexpr bool is_among(Text word, Text names) noexcept {
    std::size_t matched = 0;  // Of the current name; beyond the word's size once they differ.
    for (const char c : names) {
        if (c == ' ' && matched == word.size()) return true;
        if (c == ' ') {
            matched = 0;
        } else {
            matched = matched < word.size() && to_lower(word[matched]) == c ? matched + 1 : word.size() + 1;
        }
    }
    return false;
}

/// The position, from 1, of a word spelled exactly as one of the three-letter `names`; 0 if it is none.
constexpr int position_among(Text word, Text names) noexcept {
    for (std::size_t i = 0; word.size() == 3 && i < names.size(); i += 3) {
        if (names[i] == word[0] && names[i + 1] == word[1] && names[i + 2] == word[2])
            return static_cast<int>(i / 3) + 1;
    }
    return 0;
}

/// 1 to 12, or 0. Besides English it knows the abbreviations of German, French, Spanish, Italian, Portuguese, Dutch
/// and the Scandinavian languages, no two of which give one word to different months.
constexpr int month_named(Text word) noexcept {
    if (const int month = position_among(word, "JanFebMarAprMayJunJulAugSepOctNovDec")) return month;
    constexpr std::array<Text, 12> names{"jan january janv ene gen j\xC3\xA4n ",
                                         "feb february f\xC3\xA9vr fev ",
                                         "mar march m\xC3\xA4r m\xE4r m\xC3\xA4rz mrz mars mrt ",
                                         "apr april avr avril abr ",
                                         "may mai mag mei maj ",
                                         "jun june juni juin giu ",
                                         "jul july juli juil lug ",
                                         "aug august ao\xC3\xBBt ago ",
                                         "sep sept september set ",
                                         "oct october okt ott out ",
                                         "nov november ",
                                         "dec december dez d\xC3\xA9\x63 dic des "};
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (is_among(word, names[i])) return static_cast<int>(i) + 1;
    }
    return 0;
}

constexpr bool is_weekday(Text word) noexcept {
    return position_among(word, "MonTueWedThuFriSatSun") != 0 ||
           (word.ends_with("day") && is_among(word, "monday tuesday wednesday thursday friday saturday sunday "));
}

struct Zone {
    Text name;
    /// Minutes east of UTC. Nothing if the name has several meanings: `CST` is used in Chicago and in China.
    std::optional<int> offset;
};

/// The zone that a text starts with: an abbreviation, or a place such as `America/New_York`. The offset of a place
/// depends on the date, and is not known here.
inline std::optional<Zone> zone_at(Text text) noexcept {
    static constexpr auto zones = std::to_array<Zone>(
        {{"UTC", 0},    {"GMT", 0},    {"WET", 0},     {"WEST", 60},   {"BST", 60},   {"CET", 60},   {"MET", 60},
         {"MEZ", 60},   {"WAT", 60},   {"CEST", 120},  {"MEST", 120},  {"MESZ", 120}, {"EET", 120},  {"CAT", 120},
         {"SAST", 120}, {"EEST", 180}, {"EAT", 180},   {"IDT", 180},   {"MSK", 180},  {"TRT", 180},  {"IRST", 210},
         {"PKT", 300},  {"NPT", 345},  {"WIB", 420},   {"ICT", 420},   {"WITA", 480}, {"HKT", 480},  {"SGT", 480},
         {"MYT", 480},  {"PHT", 480},  {"AWST", 480},  {"WIT", 540},   {"JST", 540},  {"KST", 540},  {"ACST", 570},
         {"ACDT", 630}, {"AEST", 600}, {"ChST", 600},  {"AEDT", 660},  {"NZST", 720}, {"NZDT", 780}, {"NDT", -150},
         {"BRT", -180}, {"ART", -180}, {"ADT", -180},  {"CLST", -180}, {"NST", -210}, {"CLT", -240}, {"VET", -240},
         {"EDT", -240}, {"EST", -300}, {"COT", -300},  {"PET", -300},  {"CDT", -300}, {"MDT", -360}, {"MST", -420},
         {"PDT", -420}, {"PST", -480}, {"AKDT", -480}, {"AKST", -540}, {"HDT", -540}, {"HST", -600}, {"AST", {}},
         {"CST", {}},   {"GST", {}},   {"IST", {}},    {"SST", {}},    {"PRC", 480}});
    static constexpr ByteSet is_in_place{"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_/+-"};
    const Text word = take(text, skip<is_word>(text));
    if (at(text, word.size()) == '/' &&
        is_among(word,
                 "africa america antarctica arctic asia atlantic australia europe indian pacific etc us canada ")) {
        const Text place = take(text, skip<is_in_place>(text));
        return Zone{place, place == "Etc/UTC" || place == "Etc/GMT" ? std::optional(0) : std::nullopt};
    }
    if (word.size() > 4 || !is_one_of(last(word), "TCKBAZ")) return std::nullopt;  // Spares `INFO` the search.
    for (const Zone& zone : zones) {
        if (zone.name == word) return zone;
    }
    return std::nullopt;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::timestamps
