#pragma once

#include <stormfold/detail/spill/decoder.hpp>
#include <stormfold/detail/spill/opening.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// Gives the records of all segments in the order of their turns, from the horizon on.
///
/// A writer may be running. So the merger notes every segment's commit at the start, copies a segment when its first
/// turn comes, and verifies the copy before it gives a record of it. It holds about one segment for each writer.
class Merger {
public:
    /// The file must outlive it.
    Merger(std::istream& file, Geometry geometry) : file_(file), geometry_(geometry) {
        // The headers cannot be read at one instant. Records of later turns than this could follow a gap.
        for (std::size_t index = 0; index < geometry.segments; ++index)
            last_turn_ = (std::max)(last_turn_, unseal(read_header(index).last).value_or(0));
        std::uint64_t latest = 0;
        for (std::size_t index = 0; index < geometry.segments; ++index) {
            const Header header = read_header(index);
            if (!unseal(header.first) || !unseal(header.last)) {
                skip(index, "is damaged");
                continue;
            }
            waiting_.push_back({index, *unseal(header.first), header});
            latest = (std::max)(latest, *unseal(header.last));
        }
        for (const Waiting& segment : waiting_) {
            if (unseal(segment.header.horizon) <= latest) note_horizon(segment.header);
        }
        std::sort(waiting_.begin(), waiting_.end(),
                  [](const Waiting& a, const Waiting& b) { return a.first > b.first; });
    }

    /// The decoder that stands at the next record, or null at the end.
    [[nodiscard]] Decoder* next() {
        for (;;) {
            if (std::exchange(has_given_, false) && !open_.back()->decoder.next()) open_.pop_back();
            const auto is_later = [](const auto& a, const auto& b) { return a->decoder.turn() > b->decoder.turn(); };
            if (!open_.empty()) std::swap(open_.back(), *std::max_element(open_.begin(), open_.end(), is_later));
            if (!waiting_.empty() && (open_.empty() || waiting_.back().first <= open_.back()->decoder.turn())) {
                load(waiting_.back());
                waiting_.pop_back();
                continue;
            }
            if (open_.empty()) return nullptr;
            has_given_ = true;
            Decoder& decoder = open_.back()->decoder;
            if (decoder.turn() <= horizon_ || decoder.turn() < turn_ || decoder.turn() > last_turn_) continue;
            turn_ = decoder.turn();
            if (!decoder.piece() || join(*decoder.piece(), decoder.text())) return &decoder;
        }
    }

    /// Of the record that `next` has given, with all its pieces.
    [[nodiscard]] std::string_view text() {
        Decoder& decoder = open_.back()->decoder;
        return decoder.piece() ? std::string_view(joined_) : decoder.text();
    }

    [[nodiscard]] bool has_wrapped() const noexcept { return horizon_ != 0; }
    [[nodiscard]] const std::vector<std::string>& skipped() const noexcept { return skipped_; }

private:
    using Header = SegmentHeader<std::uint64_t>;

    struct Waiting {
        std::size_t index;
        std::uint64_t first;
        Header header;
    };

    struct Open {
        explicit Open(std::string bytes) : entries(std::move(bytes)) {}

        std::string entries;
        Decoder decoder{entries};
    };

    Header read_header(std::size_t index) {
        std::string bytes = read_at(file_, geometry_.offset_of(index), segment_header_size);
        bytes.resize(segment_header_size);
        return parse_segment_header(bytes.data());
    }

    void note_horizon(const Header& header) noexcept {
        horizon_ = (std::max)(horizon_, unseal(header.horizon).value_or(0));
    }

    void load(const Waiting& segment) {
        // A read of a commit may be torn by the writer's store, so only one that stays the same shows damage.
        std::uint64_t commit = segment.header.commit;
        for (int tries = 0; tries < 4; ++tries) {
            const std::size_t size = std::min<std::size_t>(static_cast<std::uint32_t>(commit), geometry_.capacity());
            auto open =
                std::make_unique<Open>(read_at(file_, geometry_.offset_of(segment.index) + segment_header_size, size));
            const Header now = read_header(segment.index);
            if (now.horizon != segment.header.horizon) {
                note_horizon(now);
                // Before the first record, this only moves the start of the ring.
                if (turn_ != 0) skip(segment.index, "was overwritten before it could be read");
                return;
            }
            if (Decoder::verify(open->entries, commit)) {
                if (open->decoder.next()) open_.push_back(std::move(open));
                return;
            }
            if (std::exchange(commit, now.commit) == now.commit) break;
        }
        skip(segment.index, "is damaged");
    }

    /// Whether this piece completes its record. One that lacks a piece, as after a kill or at the horizon, never does.
    bool join(const Decoder::Piece& piece, std::string_view text) {
        std::string& start = unfinished_[piece.id];
        if (start.size() != piece.offset || start.append(text).size() != piece.total) return false;
        joined_ = std::move(start);
        unfinished_.erase(piece.id);
        return true;
    }

    void skip(std::size_t index, const char* what) {
        skipped_.push_back("segment " + std::to_string(index + 1) + " of " + std::to_string(geometry_.segments) +
                           ", at byte " + std::to_string(geometry_.offset_of(index)) + ", " + what);
    }

    std::istream& file_;
    Geometry geometry_;
    std::vector<Waiting> waiting_;  // The next to be loaded is last.
    std::vector<std::unique_ptr<Open>> open_;
    bool has_given_ = false;  // The record at which the last of `open_` stands is done with.
    std::uint64_t horizon_ = 0;
    std::uint64_t last_turn_ = 0;
    std::uint64_t turn_ = 0;                           // Of the last record given.
    std::map<std::uint64_t, std::string> unfinished_;  // By the id of their pieces.
    std::string joined_;
    std::vector<std::string> skipped_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
