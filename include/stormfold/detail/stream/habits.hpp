#pragma once

#include <stormfold/detail/stream/head.hpp>
#include <stormfold/detail/stream/layout.hpp>

#include <algorithm>
#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// How the records of one source have lately opened. It decides whom a line belongs to when the line cannot say.
class Habits {
public:
    /// Notes that records have started, in whatever way.
    void count_records(std::size_t records) noexcept { bare_memory_ -= (std::min)(records, bare_memory_); }

    /// Learns from the first line of a record.
    void learn(const Head& head) noexcept {
        const LineKind kind = head.kind();
        Shape shape;
        if ((kind == LineKind::header && header_credit_ < most_credit) || kind == LineKind::weak_header ||
            kind == LineKind::text) {
            shape = shape_of(head.text());
            layouts_.learn(shape);
        }
        if (head.is_logged()) {
            header_credit_ = (std::min)(header_credit_ + 1, most_credit);
        } else if (kind == LineKind::text && !shape.has_fields && (header_credit_ <= 0 || !head.is_troubled())) {
            // Among headers, a line about trouble is more likely some crash handler's than a sign of a mixed stream.
            header_credit_ = (std::max)(header_credit_ - 1, least_credit);
            note_bare_message();
        }
    }

    /// Whether an indented line is the header of a layout that aligns its first field to the right, as ` INFO` under
    /// `ERROR`. One such line makes others likelier.
    bool learn_indented_header(Text line, bool is_first_line) noexcept {
        const Text body = drop(line, skip<is_blank>(line));
        const bool found =
            (has_form(line, " aaaa ") && is_upper(line[4]) && level_named(take(body, 4))) ||
            (line[0] == ' ' && (indents_headers_ || is_first_line) &&
             (starts_with_time(body) || (!is_lower(body[0]) && read_header(body).words_before_level == 0)));
        indents_headers_ = indents_headers_ || found;
        return found;
    }

    void note_bare_message() noexcept { bare_memory_ = memory_in_records; }
    void trust_headers() noexcept { header_credit_ = most_credit; }
    void forget_headers() noexcept { header_credit_ = 0; }

    [[nodiscard]] bool indents_headers() const noexcept { return indents_headers_; }
    /// Whether messages without a header have lately stood alone.
    [[nodiscard]] bool is_mixed() const noexcept { return bare_memory_ != 0; }
    [[nodiscard]] bool has_started_record(Text line) const noexcept { return layouts_.has_seen(shape_of(line)); }
    [[nodiscard]] bool is_header(Text line) const noexcept { return layouts_.is_header(shape_of(line)); }

    /// Whether text that nothing explains is taken to be part of a record whose first line is of the kind `head`.
    [[nodiscard]] bool owns_free_text(LineKind head, bool stamped) const noexcept {
        if (stamped && header_credit_ < (head == LineKind::header ? 2 : most_credit / 2)) return false;
        if (head == LineKind::header) return header_credit_ > least_credit + 1;
        return header_credit_ > 0 && head != LineKind::structured;
    }

    /// Notes a trace that began with `opening` and had no message above it, as `printStackTrace` writes one. Straight
    /// after another trace that is certain. After a message, the message may have been its own.
    void note_lone_trace(Text opening, bool is_certain) noexcept {
        lone_traces_.learn(shape_of(opening));
        lone_credit_ = (std::min)(lone_credit_ + (is_certain ? lone_cost : 1), most_credit);
    }

    /// Whether a trace that begins with `opening` is one more of those, so that `message` only happens to precede it.
    /// Not if the message has done so before. Each yes costs credit, so a wrong guess does not sustain itself.
    bool stands_alone(Text opening, Text message) noexcept {
        if (lone_credit_ < lone_cost || !lone_traces_.has_seen(shape_of(opening))) return false;
        const Shape words = words_of(message);
        if (preceding_messages_.has_seen(words)) return false;
        preceding_messages_.learn(words);
        lone_credit_ -= lone_cost;
        return true;
    }

private:
    static constexpr unsigned memory_in_records = 64;
    static constexpr int least_credit = -4;
    static constexpr int most_credit = 8;
    static constexpr int lone_cost = 2;

    Layouts layouts_;
    Layouts lone_traces_;
    Layouts preceding_messages_;
    int header_credit_ = 0;  // rises with each record that has a header and falls with each that has none
    int lone_credit_ = 0;
    std::size_t bare_memory_ = 0;  // records until the last message without a header is forgotten
    bool indents_headers_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
