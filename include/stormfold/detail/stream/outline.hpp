#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stream/example.hpp>
#include <stormfold/detail/stream/variation.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// An example of a record, which fits other records that differ from it only as its repeats have differed.
///
/// It is compared from the front, so a fit finds where the record ends. A digit that varies is a range of bytes, which
/// vectors compare in passing. Only a token that changes its width, a *gap*, has to be measured. Any frames
/// fit in place of the example's `Frames`, so all the call paths of a fault have one outline.
class Outline {
public:
    /// How far a text fits.
    struct Reach : Run {
        std::size_t lines_left = 0;  ///< Of the example.
    };

    explicit Outline(Example example) : example_{std::move(example)} { lay_out(); }

    [[nodiscard]] std::size_t size() const noexcept { return example_.text.size(); }
    [[nodiscard]] std::size_t lines() const noexcept { return line_starts_.size() - 1; }
    [[nodiscard]] bool takes_more_frames() const noexcept {
        return line_starts_.back().frames != example_.frames.size();
    }

    /// Lets `record` fit too. It fails, and changes nothing, if the two differ in more than frames and tokens that may
    /// vary.
    bool widen(const Example& record) {
        const auto add = [&](bool keeps_indented) {
            return add_variations(example_.text, record.with_frames_of(example_, keeps_indented), variations_);
        };
        if (record.frames.size() != example_.frames.size()) return false;
        if (!add(true) && (record.frames.empty() || !add(false))) return false;
        lay_out();
        return true;
    }

    /// The whole lines at the start of `text` that fit the example's from `line` on, which is not inside its `Frames`.
    [[nodiscard]] Reach fit(Text text, std::size_t line) const noexcept {
        Run run;
        std::array<char, width> padded;  // No NUL fits.
        if (text.size() < width) {
            padded = {};
            text.copy(padded.data(), width);
            text = {padded.data(), width};
        }
        const auto take_lines = [&](std::size_t count) {
            const std::size_t end = fit(text, run.bytes, line_starts_[line], line_starts_[line + count]);
            if (end == 0) return false;
            run = {end, run.lines + count};
            line += count;
            return true;
        };
        for (auto frames = example_.frames.begin() + line_starts_[line].frames;; ++frames) {
            const bool is_last = frames == example_.frames.end();
            const std::size_t stop = is_last ? lines() : (std::max)(frames->above.lines, line);
            // All are tried at once, and then half as many as have failed.
            for (std::size_t step = stop - line; step != 0;)
                step = take_lines(step) ? (std::min)(step, stop - line) : step / 2;
            if (is_last || line != stop) return {{run.bytes, run.lines}, lines() - line};
            // Comparing the example's frames is faster than finding where lines end.
            if (line != frames->end_line()) take_lines(frames->run.lines);
            run += frame_run(drop(text, run.bytes), frames->is_frame);
            line = frames->end_line();
        }
    }

private:
    static constexpr std::size_t width = 16;
    using Block = std::array<unsigned char, width>;

    struct Gap {
        std::uint32_t begin;
        std::uint32_t end;
        bool is_number;
    };

    struct LineStart {
        std::uint32_t offset;
        std::uint32_t gap;     ///< The first at or after it.
        std::uint32_t frames;  ///< The first that end at or after it.
    };

    [[STORMFOLD_NOINLINE]] void lay_out() {
        const auto narrow = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
        lows_.assign(width, '\0').append(example_.text).append(width, '\0');
        spans_.assign(lows_.size(), '\0');
        gaps_.clear();
        exact_from_ = variations_.empty() ? 0 : skip<is_alnum>(example_.text, variations_.rbegin()->first);
        for (const auto& [begin, variation] : variations_) {
            const std::size_t end = skip<is_alnum>(example_.text, begin);
            if (variation == Variation::word) gaps_.push_back({narrow(begin), narrow(end), false});
            for (std::size_t i = begin; i < end && variation != Variation::word; ++i) {
                if (!is_open(example_.text[i], variation)) continue;
                lows_[width + i] = '0';
                spans_[width + i] = static_cast<char>((variation == Variation::hex ? 'f' : '9') - '0');
                if (variation == Variation::number && !is_digit(at(example_.text, i - 1)))
                    gaps_.push_back({narrow(i), narrow(skip<is_digit>(example_.text, i)), true});
            }
        }
        line_starts_.assign(1, {});
        for (std::size_t end = 0, gap = 0, frames = 0; end < example_.text.size();) {
            end = example_.text.find('\n', end) + 1;
            while (gap < gaps_.size() && gaps_[gap].begin < end) ++gap;
            while (frames < example_.frames.size() && example_.frames[frames].end_line() < line_starts_.size())
                ++frames;
            line_starts_.push_back({narrow(end), narrow(gap), narrow(frames)});
        }
    }

    /// The end of what starts at `i` and fits the example between two line starts, or 0. The text fills a block.
    [[nodiscard, STORMFOLD_NOINLINE, STORMFOLD_FLATTEN]] std::size_t fit(Text text, std::size_t i, LineStart from,
                                                                         LineStart to) const noexcept {
        for (std::size_t offset = from.offset, gap = from.gap;; offset = gaps_[gap++].end) {
            const std::size_t size = (gap == to.gap ? to.offset : gaps_[gap].begin) - offset;
            if (size > text.size() - i || !is_in_ranges(text, i, offset, size)) return 0;
            i += size;
            if (gap == to.gap) return i;
            const std::size_t end = gaps_[gap].is_number ? skip_digits(text, i) : skip<is_alnum>(text, i);
            if (end == i) return 0;
            i = end;
        }
    }

    /// Compares `size` bytes at `i` in the text with those at `offset` in the example.
    [[nodiscard]] bool is_in_ranges(Text text, std::size_t i, std::size_t offset, std::size_t size) const noexcept {
        if (size > 8 * width) {
            const std::size_t varied = (std::min)(size, exact_from_ - (std::min)(exact_from_, offset));
            if (std::memcmp(&text[i] + varied, &example_.text[offset] + varied, size - varied) != 0) return false;
            size = varied;
        }

        // What is left over by whole blocks goes first. Its block may have to start earlier, to stay inside the text.
        const std::size_t odd = size % width;
        const std::size_t early = i - (std::min)(i, text.size() - width);
        const char* bytes = text.data() + i;
        const char* lows = lows_.data() + width + offset;
        const char* spans = spans_.data() + width + offset;
        Block misfits = excess(bytes - early, lows - early, spans - early);
        const unsigned char* const from_start = edges.data() + width - early;
        const unsigned char* const to_end = edges.data() + 2 * width - early - odd;
        for (std::size_t k = 0; k < width; ++k) misfits[k] &= static_cast<unsigned char>(from_start[k] & to_end[k]);
        for (std::size_t done = odd; done < size;) {
            for (const std::size_t stop = (std::min)(size, done + 16 * width); done < stop; done += width) {
                const Block more = excess(bytes + done, lows + done, spans + done);
                for (std::size_t k = 0; k < width; ++k) misfits[k] |= more[k];
            }
            if (!is_zero(misfits)) return false;
        }
        return is_zero(misfits);
    }

    /// How far each byte lies outside its range. Compilers turn a loop over a block into a few vector instructions.
    static Block excess(const char* bytes, const char* lows, const char* spans) noexcept {
        Block block;
        for (std::size_t k = 0; k < width; ++k) {
            const auto span = static_cast<unsigned char>(spans[k]);
            block[k] =
                static_cast<unsigned char>((std::max)(static_cast<unsigned char>(bytes[k] - lows[k]), span) - span);
        }
        return block;
    }

    static bool is_zero(const Block& block) noexcept {
        std::array<std::uint64_t, 2> halves{};
        std::memcpy(halves.data(), block.data(), width);
        return (halves[0] | halves[1]) == 0;
    }

    /// A block of set bytes between two of zeros, from which masks are loaded.
    static constexpr std::array<unsigned char, 3 * width> edges = [] {
        std::array<unsigned char, 3 * width> bytes{};
        for (std::size_t i = width; i < 2 * width; ++i) bytes[i] = 0xFF;
        return bytes;
    }();

    Example example_;
    Variations variations_;
    // Between two blocks of padding, the least byte that fits each position, and how far above it the greatest lies.
    std::string lows_;
    std::string spans_;
    std::size_t exact_from_ = 0;  // No byte varies from here on, as among Java's frames.
    std::vector<Gap> gaps_;
    std::vector<LineStart> line_starts_;  // The last is the example's end.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
