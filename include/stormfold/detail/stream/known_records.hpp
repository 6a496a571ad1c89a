#pragma once

#include <stormfold/detail/stream/outline.hpp>
#include <stormfold/detail/stream/step.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

inline constexpr ByteSet is_line_end{"\r\n"};

/// What is the same for all the records of one outline.
struct Traits {
    Opening opening{};
    bool has_margin = false;
    bool may_be_journal = false;
};

/// The outline that a source's open record fits so far. It is false if there is none.
struct Match {
    std::uint64_t serial = 0;  ///< Of the outline, which may have been forgotten since.
    std::size_t index = 0;
    std::size_t lines_left = 0;

    explicit operator bool() const noexcept { return serial != 0; }
    /// Whether all its lines have come. Blank lines may have followed them.
    [[nodiscard]] bool is_whole() const noexcept { return serial != 0 && lines_left == 0; }
};

/// Whole lines that need not be shown to the rules. It is false if there are none.
struct Fit {
    Run run{};
    Match match{};  ///< With them.
    Cut cut = Cut::no;
    bool has_header = false;  ///< The record after the cut starts with one.

    explicit operator bool() const noexcept { return run.lines != 0; }
};

/// The records that a stream repeats, so that a storm is cut without reading its lines.
///
/// It learns outlines from the records that the rules cut. Once the rules have cut several times between a whole record
/// of one outline and the first line of another, it makes that cut itself. Whoever meets any other line must first show
/// the rules the open record. Each answer depends on the lines so far and on nothing else, so chunks make no
/// difference. Nothing is judged here, so a wrong cut could cost a record's shape but never hide a line.
class KnownRecords {
public:
    /// The lines at the start of `text` that continue the open record within `room` bytes, or that start the next after
    /// a whole one. A whole record that is to take no more frames has no room.
    Fit next(const Match& open, Text text, std::size_t room) noexcept {
        if (!is_current(open)) return {};
        Known& above = known_[open.index];
        if (open.lines_left != 0 || (room != 0 && above.outline.takes_more_frames())) {
            const Fit rest = fit(open.index, above.outline.lines() - open.lines_left, take(text, room));
            if (rest || open.lines_left != 0) return rest;
        }
        Fit found = above.cuts[above.next] == enough_cuts ? fit(above.next, 0, text) : Fit{};
        if (!found) {
            found = find(text);
            if (!found || above.cuts[found.match.index] != enough_cuts) return {};
            above.next = found.match.index;
        }
        found.cut = known_[above.next].takes_blank ? Cut::above : Cut::yes;
        found.has_header = known_[above.next].has_header;
        last_above_ = open.index;
        return found;
    }

    /// The first outline that `text` starts to fit, in at least `least_bytes`.
    [[nodiscard, STORMFOLD_NOINLINE, STORMFOLD_FLATTEN]] Fit find(Text text,
                                                                  std::size_t least_bytes = 1) const noexcept {
        const std::size_t end = keys_.empty() ? npos : take(text, most_record_bytes).find('\n');
        if (end == npos) return {};
        const char key = key_of(take(text, end));
        for (std::size_t i = keys_.find(key); i != npos; i = keys_.find(key, i + 1)) {
            if (const Fit found = fit(i, 0, text); found.run.bytes >= least_bytes) return found;
        }
        return {};
    }

    /// For an open record that has left its outline: another that fits all of `text`, which is its lines so far.
    Match switch_outline(const Match& open, Text text) noexcept {
        const Match match = find(text, text.size()).match;
        if (!match || !is_current(open) || last_above_ >= known_.size()) return match;
        // Both have the same first line, so a cut that is sure before one is sure before the other.
        known_[match.index].takes_blank = known_[match.index].takes_blank || known_[open.index].takes_blank;
        Known& above = known_[last_above_];
        if (above.cuts[open.index] == enough_cuts) above.cuts[above.next = match.index] = enough_cuts;
        return match;
    }

    /// Notes what the rules have made of a line that starts one outline, after a whole record of another.
    void note_cut(const Match& above, const Match& below, Cut cut, bool is_after_blank) noexcept {
        if (!is_current(above) || !is_current(below)) return;
        std::uint8_t& cuts = known_[above.index].cuts[below.index];
        const bool is_sure = cut == Cut::yes || cut == Cut::above;
        cuts = is_sure ? (std::min)(static_cast<std::uint8_t>(cuts + 1), enough_cuts) : std::uint8_t{0};
        if (is_after_blank) known_[below.index].takes_blank = cut == Cut::above;
    }

    /// Null unless the record has fitted from end to end. It lasts until the next `learn`.
    [[nodiscard]] const Traits* traits(const Match& match) const noexcept {
        return match.lines_left == 0 && is_current(match) ? &known_[match.index].traits : nullptr;
    }

    /// Takes a whole record that fitted no outline. Few are looked at, since most streams are no storm. `rules` have
    /// the habits of its source.
    void learn(Text record, bool has_margin, const MarginReader& rules) {
        if (++missed_ % missed_per_lesson == 0 && record.size() <= most_record_bytes) add(record, has_margin, rules);
    }

private:
    static constexpr std::size_t most_outlines = 256;
    static constexpr std::size_t most_per_key = 8;
    static constexpr std::size_t most_record_bytes = std::size_t{256} * 1024;
    static constexpr std::size_t most_bytes = 4 * most_record_bytes;
    static constexpr unsigned missed_per_lesson = 31;
    /// The rules learn a stream's habits from its first records, and have settled after this many.
    static constexpr std::uint8_t enough_cuts = 8;

    struct Known {
        Outline outline;
        Traits traits;
        std::uint64_t serial;
        bool has_header;
        bool takes_blank = false;                        // A blank line above it is its own, as above a Rust panic.
        std::size_t next = 0;                            // The outline that followed it last.
        std::array<std::uint8_t, most_outlines> cuts{};  // How often in a row the rules have cut before each other.
    };

    /// A checksum of the bytes of a line that lie in no token.
    static char key_of(Text line) noexcept {
        const auto weight = [](char c) {
            const bool is_in_token =
                (static_cast<unsigned char>(c - '0') < 10) | (static_cast<unsigned char>((c | 0x20) - 'a') < 26);
            return static_cast<unsigned char>(is_in_token ? 0 : c + 1);
        };
        constexpr unsigned char block = 16;
        unsigned char sum = 0;
        if (line.size() < block) {
            for (const char c : line) sum = static_cast<unsigned char>(sum + weight(c));
            return static_cast<char>(sum);
        }
        // Compilers turn a loop of a fixed length into vector code. The first block takes what the others leave.
        std::array<unsigned char, block> sums{};
        const auto odd = static_cast<unsigned char>(line.size() % block);
        for (unsigned char k = 0; k < block; ++k) sums[k] = weight(line[k]) & (k < odd ? 0xFF : 0);
        for (std::size_t i = odd; i < line.size(); i += block) {
            for (std::size_t k = 0; k < block; ++k) sums[k] = static_cast<unsigned char>(sums[k] + weight(line[i + k]));
        }
        for (const unsigned char part : sums) sum = static_cast<unsigned char>(sum + part);
        return static_cast<char>(sum);
    }

    [[nodiscard]] bool is_current(const Match& match) const noexcept {
        return match && match.index < known_.size() && known_[match.index].serial == match.serial;
    }

    [[nodiscard]] Fit fit(std::size_t index, std::size_t line, Text text) const noexcept {
        const Known& known = known_[index];
        const Outline::Reach reach = known.outline.fit(text, line);
        return {{reach.bytes, reach.lines}, {known.serial, index, reach.lines_left}};
    }

    [[STORMFOLD_NOINLINE]] void add(Text record, bool has_margin, const MarginReader& rules) {
        record = drop(record, skip<is_line_end>(record));
        record = take(record, record.find('\n', record.find_last_not_of("\r\n")) + 1);
        if (record.empty()) return;
        const char key = key_of(before(record, "\n"));
        Example example{record, rules};
        std::vector<std::size_t> alike;
        for (std::size_t i = keys_.find(key); i != npos; i = keys_.find(key, i + 1)) {
            if (known_[i].outline.widen(example)) return;
            alike.push_back(i);
        }
        if (bytes_ + record.size() > most_bytes) {
            known_.clear();
            keys_.clear();
            bytes_ = 0;
        }
        const Traits traits{read_opening(without_blank_lines(record)), has_margin, has(record, "MESSAGE")};
        Known added{Outline{std::move(example)}, traits, ++serial_,
                    header_kind(without_line_end(before(record, "\n"))) != LineKind::text};
        bytes_ += record.size();
        const bool is_key_full = !known_.empty() && alike.size() >= most_per_key;
        if (!is_key_full && known_.size() < most_outlines) {
            known_.push_back(std::move(added));
            keys_ += key;
            return;
        }
        const auto turn = static_cast<std::size_t>(serial_);
        const std::size_t index = is_key_full ? alike[turn % alike.size()] : turn % most_outlines;
        bytes_ -= known_[index].outline.size();
        known_[index] = std::move(added);
        keys_[index] = key;
        for (Known& known : known_) known.cuts[index] = 0;
    }

    std::vector<Known> known_;
    std::string keys_;  // The `key_of` each one's first line.
    std::size_t bytes_ = 0;
    std::size_t last_above_ = 0;  // The outline after which `next` last made a cut.
    std::uint64_t serial_ = 0;
    unsigned missed_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
