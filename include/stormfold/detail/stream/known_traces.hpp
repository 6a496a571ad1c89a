#pragma once

#include <stormfold/detail/stream/frame_run.hpp>
#include <stormfold/detail/stream/line_kind.hpp>
#include <stormfold/detail/stream/line_pattern.hpp>
#include <stormfold/detail/stream/whole_line.hpp>
#include <stormfold/detail/stream/wrapper.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The outlines of the traces that a stream repeats, so that a storm is cut without classifying its lines.
///
/// An outline has a pattern for the start of each line that is no frame, and one step for any run of frames. They form
/// a tree, which is learned from the records that the rules have cut. A trace ends where one has ended before, at a
/// header or at a first line that has followed it before. Whoever meets any other line must go back and show the rules
/// the open record. Each answer depends on the lines so far and on nothing else, so chunks make no difference.
///
/// The outline of a record of one line is that whole line, and it ends only at another such outline.
class KnownTraces {
public:
    enum class Answer : std::uint8_t {
        more,        ///< The line continues the trace.
        next_trace,  ///< It starts another known one.
        next_line,   ///< It is a known record of one line, as the last was.
        next_other,  ///< It starts a record that the rules must read.
        unknown,
    };

    /// What the outline of a trace says of its level.
    struct KnownLevel {
        bool is_known = false;
        std::optional<Level> level{};
    };

    [[nodiscard]] bool is_following() const noexcept { return at_ != none; }
    [[nodiscard]] KnownLevel level() const noexcept { return nodes_[at_].level; }

    /// Starts following, if the first line of a record is a known trace's.
    void start(Text line) noexcept { at_ = find(first_head_, line); }
    /// The same for a known record of one line.
    void start_line(Text line) noexcept { at_ = find_line(line); }
    void stop() noexcept { at_ = none; }

    Answer next(Text line) {
        if (at_ < most_lines) return next_line(line);
        const Node& node = nodes_[at_];
        Index next = node.frames != none && is_frame(line, node.frames) ? node.frames : find(node.first_child, line);
        if (next != none) {
            at_ = next;
            return Answer::more;
        }
        if (!node.ends) return Answer::unknown;
        next = find(first_head_, line);
        if (next != none && (node.followers & nodes_[next].bit) != 0) {
            at_ = next;
            return Answer::next_trace;
        }
        if (!is_plain_header(line)) return Answer::unknown;
        at_ = next;
        return next != none ? Answer::next_trace : Answer::next_other;
    }

    /// The whole lines at the start of `text` for which `next` would say `more` because they are frames.
    Run skip_frames(Text text) noexcept {
        const Index frames = nodes_[at_].frames;
        if (frames == none) return {};
        const Run run = frame_run(text, [&](Text line) { return is_frame(line, frames); });
        if (run.lines != 0) at_ = frames;
        return run;
    }

    /// Takes a whole record that the rules have cut, and that starts at byte `begin` of the stream.
    void learn(Text record, std::uint64_t begin) {
        if (record.find('\n') + 1 >= record.size()) {
            if (++lines_read_ % lines_per_sample == 0) add_whole_line(without_line_end(record));
            return;
        }
        if (records_to_wait_ != 0) {
            --records_to_wait_;
            return;
        }
        const Index previous = last_end_ == begin ? last_learned_ : none;
        last_end_ = begin + record.size();
        make_room_for_lines();
        last_learned_ = add_outline(record, previous);
        if (nodes_.size() < most_nodes && heads_ < most_heads) return;
        *this = {};
        records_to_wait_ = wait_after_overflow;
    }

private:
    using Index = std::uint16_t;
    static constexpr Index none = UINT16_MAX;
    static constexpr Index most_lines = 64;  // The first nodes are for records of one line, and are reused in turn.
    static constexpr std::size_t most_line_size = 2048;
    static constexpr unsigned lines_per_sample = 31;
    static constexpr std::size_t most_nodes = most_lines + 512;
    static constexpr unsigned most_heads = 64;
    static constexpr std::size_t usual_pattern_size = 24;
    static constexpr std::size_t least_header_size = 8;
    // The rules learn a stream's habits from its first records, and a stream with too many outlines is no storm.
    static constexpr unsigned first_wait = 64;
    static constexpr unsigned wait_after_overflow = 1024;

    struct Node {
        Index sibling = none;
        Index first_child = none;
        Index frames = none;                 // The node of the frames that may follow. That one points to itself.
        bool has_unindented_frames = false;  // For a node of frames.
        bool is_in_trace = false;            // A frame has shown, here or above.
        bool is_half_header = false;
        bool ends = false;
        std::uint64_t followers = 0;  // The `bit` of each first line that has come after the end.
        std::uint64_t bit = 0;        // For a first line.
        KnownLevel level{};           // Shown here or above.
        LinePattern pattern{};
        std::string form{};  // For a record of one line, in place of the pattern.
        LineKind kind{};     // The same.
    };

    static bool is_indented(Text line) noexcept { return at(line, 0) == '\t' || line.starts_with("  "); }

    [[nodiscard]] bool is_frame(Text line, Index frames) const noexcept {
        return is_indented(line) ||
               (nodes_[frames].has_unindented_frames && find_runtime<&Runtime::is_next_frame>(line) != nullptr);
    }

    [[nodiscard]] Index find(Index node, Text line) const noexcept {
        while (node != none && !nodes_[node].pattern.fits(line)) node = nodes_[node].sibling;
        return node;
    }

    [[nodiscard]] Index find_line(Text line) const noexcept {
        if (line_sums_.empty() || line.size() > most_line_size) return none;
        const char sum = sum_without_digits(line);
        for (std::size_t i = line_sums_.find(sum); i != npos; i = line_sums_.find(sum, i + 1)) {
            if (fits_form(nodes_[i].form, line)) return static_cast<Index>(i);
        }
        return none;
    }

    Answer next_line(Text line) {
        const Index next = find_line(line);
        if (next == none || nodes_[next].kind != nodes_[at_].kind) return Answer::unknown;
        Node& node = nodes_[at_];
        if ((node.followers & nodes_[next].bit) == 0 && !stands_apart(node.form, nodes_[next].form))
            return Answer::unknown;
        node.followers |= nodes_[next].bit;
        at_ = next;
        return Answer::next_line;
    }

    void make_room_for_lines() {
        if (nodes_.empty()) nodes_.resize(most_lines);
    }

    void add_whole_line(Text text) {
        // A number may be the level of JSON or of syslog's `<3>`, and the text of a journal's entry is decoded.
        if ((!is_alnum(at(text, 0)) && at(text, 0) != '[') || text.size() > most_line_size || find_line(text) != none)
            return;
        const LineKind kind = classify(text).kind;
        const std::optional<Level> level = read_header(text).level;
        const bool is_header = kind == LineKind::header || (kind == LineKind::weak_header && level);
        if (!is_header || is_half_header(text) || has(text, "\x1b|MESSAGE") || unwrap(text, true)) return;
        std::string form = form_of(text);
        // An id may count as a word before the level, or complete a wrapper's time.
        for (const char digit : {'1', 'a'}) {
            const std::string example = example_of(form, digit);
            if (example == text) continue;
            if (classify(example).kind != kind || read_header(example).level != level || unwrap(example, true)) return;
        }
        make_room_for_lines();
        const std::size_t index = lines_added_++ % most_lines;
        const std::uint64_t bit = std::uint64_t{1} << index;
        nodes_[index] = {.bit = bit, .level = {true, level}, .form = std::move(form), .kind = kind};
        line_sums_.replace(index, 1, 1, sum_without_digits(text));
        for (std::size_t i = 0; i < most_lines; ++i) nodes_[i].followers &= ~bit;
    }

    Index add(const Node& node) {
        nodes_.push_back(node);
        return static_cast<Index>(nodes_.size() - 1);
    }

    /// Returns its last node, or `none` if the record is not of a kind that an outline describes.
    Index add_outline(Text record, Index previous) {
        const Text first_line = without_line_end(split(record, '\n'));
        Index node = find(first_head_, first_line);
        if (node == none) node = add_head(first_line);
        if (node != none && previous != none) nodes_[previous].followers |= nodes_[node].bit;
        while (node != none && !record.empty()) {
            const Text line = without_line_end(split(record, '\n'));
            const bool is_run = is_indented(line) || find_runtime<&Runtime::is_next_frame>(line) != nullptr;
            if (nodes_.size() == most_nodes) return none;
            node = is_run ? add_frame(node, line) : add_line(node, line);
        }
        if (node == none || !nodes_[node].is_in_trace) return none;
        nodes_[node].ends = true;
        return node;
    }

    Index add_head(Text text) {
        const Line line = classify(text);
        if (line.kind == LineKind::blank || is_blank(text[0]) || text[0] == '{' || has(text, "\x1b|\xEF\xBB\xBF"))
            return none;
        // The pattern takes in the level, and the byte that ends its name.
        const std::optional<Level> level = read_header(text).level;
        std::size_t size = level && line.kind == LineKind::header ? least_header_size : pattern_size(line);
        while (size < text.size() && level && read_header(take(text, size)).level != level) ++size;
        if (level) size = skip<is_letter>(text, size) + 1;
        // Only the whole line shows that it has no message.
        const bool is_half =
            !level && line.kind == LineKind::header && text.size() <= LinePattern::capacity && is_half_header(text);
        if (is_half) size = text.size();
        if (size > LinePattern::capacity) return none;
        first_head_ = add({.sibling = first_head_,
                           .is_half_header = is_half,
                           .bit = std::uint64_t{1} << heads_++,
                           .level = {level || line.kind == LineKind::crash, level},
                           .pattern = {text, size}});
        return first_head_;
    }

    Index add_frame(Index parent, Text line) {
        if (nodes_[parent].frames == none) {
            const Index frames = add({.is_in_trace = nodes_[parent].is_in_trace, .level = nodes_[parent].level});
            nodes_[parent].frames = nodes_[frames].frames = frames;
        }
        Node& node = nodes_[nodes_[parent].frames];
        node.has_unindented_frames = node.has_unindented_frames || !is_indented(line);
        node.is_in_trace = node.is_in_trace || classify(line).kind == LineKind::frame;
        return node.frames;
    }

    Index add_line(Index parent, Text text) {
        if (const Index known = find(nodes_[parent].first_child, text); known != none) return known;
        const Line line = classify(text);
        const std::optional<Level> level = nodes_[parent].is_half_header ? second_half_level(text) : std::nullopt;
        // The start of a whole header does not tell it from the next record's.
        const bool is_header = line.kind == LineKind::header || (line.kind == LineKind::weak_header && !level);
        if (is_header || has(text, "\x1b")) return none;
        const Index child = add({.sibling = nodes_[parent].first_child,
                                 .is_in_trace = nodes_[parent].is_in_trace || line.kind == LineKind::frame,
                                 .level = level ? KnownLevel{true, level} : nodes_[parent].level,
                                 .pattern = {text, level ? text.find(':') + 1 : pattern_size(line)}});
        nodes_[parent].first_child = child;
        return child;
    }

    /// What follows the colon of `KeyError:` or `Caused by:` varies, as does an address, and changes no line's kind.
    static std::size_t pattern_size(const Line& line) noexcept {
        if (line.kind != LineKind::exception && line.runtime == nullptr) return usual_pattern_size;
        return before(take(line.text, usual_pattern_size - 1), ": |0x").size() + 1;
    }

    std::vector<Node> nodes_;
    Index first_head_ = none;
    unsigned heads_ = 0;

    std::string line_sums_;  // The `sum_without_digits` of each record of one line.
    unsigned lines_read_ = 0;
    unsigned lines_added_ = 0;

    Index at_ = none;

    unsigned records_to_wait_ = first_wait;
    Index last_learned_ = none;
    std::uint64_t last_end_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
