#pragma once

#include <stormfold/detail/platform/stripes.hpp>
#include <stormfold/detail/spill/decoder.hpp>
#include <stormfold/detail/spill/encoder.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::spill {

/// Hands out the segments of a mapped file, and the turns that order their records.
///
/// Protocol: a writer holds one segment at a time, which it claims with one atomic exchange and writes alone. There are
/// fewer writers than segments, so none waits. It goes on in a segment that has room, as after a restart. If none has,
/// it empties the one whose last record is oldest, so the ring has every record later than that one.
class Ring {
public:
    using Header = SegmentHeader<std::atomic<std::uint64_t>>;
    static_assert(sizeof(Header) == segment_header_size && std::atomic<std::uint64_t>::is_always_lock_free);

    /// What the process knows of a segment. It does not read this back from a file that others could change.
    struct Segment {
        Header* header = nullptr;
        char* entries = nullptr;
        Checksum checksum{};
        std::atomic<bool> is_held{false};
        std::atomic<std::size_t> used{0};  ///< These two are out of date while it is held.
        std::atomic<std::uint64_t> last{0};
    };

    Ring(char* file, Geometry geometry) : capacity_(geometry.capacity()), segments_(geometry.segments) {
        for (std::size_t index = 0; index < segments_.size(); ++index) {
            Segment& segment = segments_[index];
            char* const start = file + geometry.offset_of(index);
            segment.header = reinterpret_cast<Header*>(start);
            segment.entries = start + segment_header_size;
            recover(segment);
            turn_ = (std::max)(turn_.load(), segment.last.load());
        }
        // A segment of unknown age stays for one round, so that a reader can name the gap. If no turn has been taken,
        // there is no gap: the file is new, or its maker was killed.
        for (Segment& segment : segments_) {
            if (turn() == 0) clear(segment);
            if (!unseal(segment.header->last)) segment.last = turn();
        }
    }

    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
    /// The most segments that writers may hold between them. One record may fill as many, and not overwrite itself.
    [[nodiscard]] std::size_t half() const noexcept { return segments_.size() / 2; }

    /// If one record happens before another, the second's writer sees the first's turn here, or a later one.
    [[nodiscard]] std::uint64_t turn() const noexcept { return turn_.load(std::memory_order_relaxed); }
    [[nodiscard]] std::uint64_t next_turn() noexcept { return turn_.fetch_add(1, std::memory_order_relaxed) + 1; }

    /// A segment with room for `size` bytes, which are at most `capacity()`.
    [[nodiscard]] Segment& claim(std::size_t size) noexcept {
        for (;;) {
            Segment* best = nullptr;
            for (Segment& segment : segments_) {
                if (!segment.is_held && (best == nullptr || rank(segment, size) < rank(*best, size))) best = &segment;
            }
            if (best == nullptr) continue;
            const std::uint64_t chosen_at = rank(*best, size);
            if (best->is_held.exchange(true)) continue;
            // Another writer may have filled it since it was chosen, so it is compared again now that it is held.
            const auto is_better = [&](const Segment& other) {
                return !other.is_held && rank(other, size) < chosen_at;
            };
            if (rank(*best, size) != chosen_at || std::any_of(segments_.begin(), segments_.end(), is_better)) {
                best->is_held = false;
                continue;
            }
            if (!has_room(best->used, size)) clear(*best);
            if (best->used == 0) best->header->first = seal(turn());
            return *best;
        }
    }

    /// `end` is where the last commit left the segment.
    static void release(Segment& segment, const Encoder& end, std::uint64_t last) noexcept {
        segment.checksum = end.checksum;
        segment.used = static_cast<std::size_t>(end.at - segment.entries);
        segment.last = last;
        segment.is_held = false;
    }

private:
    /// With less than an eighth free, its examples would take much of the room.
    [[nodiscard]] bool has_room(std::size_t used, std::size_t size) const noexcept {
        return used <= capacity_ - (std::max)(size, capacity_ / 8);
    }

    /// The lowest is taken first: the fullest of those that have room, and then the oldest.
    [[nodiscard]] std::uint64_t rank(const Segment& segment, std::size_t size) const noexcept {
        const std::size_t used = segment.used;
        return has_room(used, size) ? capacity_ - used : capacity_ + 1 + segment.last;
    }

    /// The horizon moves first, so that the gap is on record even if the process is killed here.
    static void clear(Segment& segment) noexcept {
        segment.checksum = {};
        segment.used = 0;
        segment.header->horizon = seal(segment.last);
        segment.header->commit = segment.checksum.commit(0);
        segment.header->first = seal(segment.last);
        segment.header->last = seal(segment.last);
    }

    /// Only a segment that would be continued is verified. If it is damaged, it counts as full.
    void recover(Segment& segment) const {
        const std::uint64_t commit = segment.header->commit;
        const std::size_t used = static_cast<std::uint32_t>(commit);
        const std::optional<std::uint64_t> last = unseal(segment.header->last);
        segment.last = last.value_or(0);
        segment.used = capacity_;
        if (!last || !unseal(segment.header->first) || !has_room(used, 0)) return;
        if (const std::optional<Checksum> checksum = Decoder::verify({segment.entries, used}, commit)) {
            segment.checksum = *checksum;
            segment.used = used;
        }
    }

    alignas(cache_line) std::atomic<std::uint64_t> turn_{0};
    alignas(cache_line) std::size_t capacity_;
    std::vector<Segment> segments_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::spill
