#pragma once

#include <stormfold/detail/fields/positions.hpp>
#include <stormfold/detail/fields/tokens.hpp>
#include <stormfold/detail/platform/attributes.hpp>

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// Some of a template's chunks, and the record's that stand for them.
struct Step {
    Span old;
    Span now;      ///< Positions in `Alignment::order`.
    bool is_same;  ///< They have the same shapes, one for one.
};

/// How a record lies against a template. Its steps cover the chunks of both, in order.
struct Alignment {
    /// The record's chunks, with its JSON members in the template's order. Those that the template lacks come last.
    std::vector<Offset> order{};
    std::vector<Step> steps{};
    Offset known = 0;  ///< Where in `order` the members that the template lacks begin.
};

/// Pairs the words that both have, and then the values and punctuation between each two of those.
class Aligner {
public:
    /// It takes time linear in the chunks, and allocates only if `out` has too little room. `positions` may be null.
    [[STORMFOLD_NOINLINE]] static void run(const Tokens& old, const Positions* positions, const Tokens& now,
                                           Alignment& out) {
        Aligner aligner{old, positions, now, out};
        aligner.order_members();
        out.steps.clear();
        aligner.pair_words();
        aligner.add({aligner.old_end_, narrow(now.chunks.size())}, false);
    }

private:
    /// A template's position, and the record's.
    struct Point {
        Offset old;
        Offset now;
    };

    /// A word that is further off than this many chunks is not found again.
    static constexpr Offset max_distance = 512;

    Aligner(const Tokens& old, const Positions* positions, const Tokens& now, Alignment& out) noexcept
        : old_(old), positions_(positions), now_(now), out_(out), old_end_(narrow(old.chunks.size())) {}

    [[nodiscard]] const Chunk& now(Offset at) const noexcept { return now_.chunks[out_.order[at]]; }
    [[nodiscard]] bool has_same_shape(Offset old, Offset at) const noexcept {
        return old_.chunks[old].shape == now(at).shape;
    }

    /// A word of data is the same only by chance, so it says nothing of where the others stand.
    [[nodiscard]] bool is_data(Offset old) const noexcept {
        return positions_ != nullptr && positions_->data_at(old) != nullptr;
    }

    /// Any separator does but a comma in brackets, since a tuple is one value.
    static bool divides(const Tokens& record, Offset index) noexcept {
        const Chunk& chunk = record.chunks[index];
        return chunk.is_mark() &&
               (chunk.shape != ',' || &chunk == &record.chunks.back() || chunk.unit != (&chunk)[1].unit);
    }

    /// Of JSON, or of logfmt.
    static bool starts_member(const Tokens& record, Offset chunk) noexcept {
        const auto member = std::partition_point(record.members.begin(), record.members.end(),
                                                 [&](Member one) { return one.first_chunk < chunk; });
        const Chunk& own = record.chunks[chunk];
        return (member != record.members.end() && member->first_chunk == chunk) ||
               (at(record.text, own.end) == '=' && at(record.text, own.begin - std::size_t{1}) == ' ' &&
                own.is_word() && is_alnum(at(record.text, own.end + 1)));
    }

    void order_members() {
        const std::vector<Member>& members = now_.members;
        // Where one key of logfmt alone has changed, its pair keeps its place, so that its value stays steady.
        const auto differs = [](Member one, Member other) { return one.key != other.key; };
        const bool is_in_order =
            !now_.is_json && members.size() == old_.members.size() &&
            std::transform_reduce(members.begin(), members.end(), old_.members.begin(), 0, std::plus{}, differs) <= 1;
        const bool has_members = !members.empty() && !old_.members.empty() && !is_in_order;
        const Offset size = narrow(now_.chunks.size());
        out_.order.resize(has_members ? 0 : size);
        std::iota(out_.order.begin(), out_.order.end(), Offset{0});
        out_.known = size;
        if (!has_members) return;
        std::bitset<max_members> is_taken;
        const Offset members_end = size - (now_.ends_with_site ? 1 : 0);
        const auto take_member = [&](std::size_t index) {
            is_taken.set(index);
            const Offset end = index + 1 < members.size() ? members[index + 1].first_chunk : members_end;
            for (Offset chunk = members[index].first_chunk; chunk < end; ++chunk) out_.order.push_back(chunk);
        };
        std::size_t index = 0;
        for (const Member& wanted : old_.members) {
            for (std::size_t tried = 0; tried < members.size(); ++tried, index = (index + 1) % members.size()) {
                if (is_taken[index] || members[index].key != wanted.key) continue;
                take_member(index);
                break;
            }
        }
        if (now_.ends_with_site) out_.order.push_back(members_end);
        out_.known = narrow(out_.order.size());
        for (index = 0; index < members.size(); ++index) {
            if (!is_taken[index]) take_member(index);
        }
    }

    [[nodiscard]] Offset run_from(Point from, Offset most) const noexcept {
        most = (std::min)({most, old_end_ - from.old, out_.known - from.now});
        Offset size = 0;
        while (size < most && has_same_shape(from.old + size, from.now + size)) ++size;
        return size;
    }

    void pair_words() {
        for (Offset least = 0;; least = 1) {
            Offset size = run_from(at_, old_end_);
            // The values that end a run may pair better with later ones. Giving back only some keeps the time linear.
            least = (std::max)(least, size - (std::min)(size, Offset{32}));
            while (size > least && (!old_.chunks[at_.old + size - 1].is_word() || is_data(at_.old + size - 1))) --size;
            add({at_.old + size, at_.now + size}, true);
            const Point anchor = next_anchor();
            pair_gap(anchor);
            if (anchor.old == old_end_) return;
        }
    }

    /// The word that both have after the fewest edits, or other text after which they go on alike. Replacing a chunk is
    /// one edit, and among equals the longest run wins, so `bad bad disk` and `new bad disk` differ in their first
    /// word. The ends of both if there is none.
    [[nodiscard]] Point next_anchor() noexcept {
        constexpr Offset long_run = 4;
        const Point rest{old_end_ - at_.old, out_.known - at_.now};
        Point best{old_end_, out_.known};
        Offset longest = 0;
        const auto weigh = [&](Offset old, Offset at) {
            const Point point{at_.old + old, at_.now + at};
            const Offset run = run_from(point, long_run);
            if (run <= longest || is_data(point.old)) return;
            const Chunk& own = old_.chunks[point.old];
            if (own.is_word() ||
                (run == long_run && own.kind == Chunk::Kind::value && old_[own] == now_[now(point.now)]))
                std::tie(best, longest) = std::pair{point, run};
        };
        for (Offset edits = 0;
             edits < (std::min)((std::max)(rest.old, rest.now), effort_ > 0 ? max_distance : 16) && longest == 0;
             ++edits) {
            effort_ -= edits;
            for (Offset fewer = (std::min)({edits + 1, rest.old, rest.now}); fewer-- > 0;) {
                if (edits < rest.now) weigh(fewer, edits);
                if (edits < rest.old) weigh(edits, fewer);
            }
        }
        return best;
    }

    /// If both have the same separators, those divide the gap. So `ann lee: timeout` and `bob: no route` differ in two
    /// fields, and the name's being data says nothing of the reason.
    void pair_gap(const Point end) {
        const auto next = [&](Point from) {
            while (from.old < end.old && !divides(old_, from.old)) ++from.old;
            while (from.now < end.now && !divides(now_, out_.order[from.now])) ++from.now;
            return from;
        };
        Point mark = next(at_);
        while (mark.old < end.old && mark.now < end.now && has_same_shape(mark.old, mark.now))
            mark = next({mark.old + 1, mark.now + 1});
        const bool are_same = mark.old == end.old && mark.now == end.now;
        for (mark = next(at_); are_same && mark.old < end.old; mark = next(at_)) {
            pair_ends(mark);
            add({mark.old + 1, mark.now + 1}, true);
        }
        pair_ends(end);
    }

    /// What is the same at either end is paired, first by its text and then by its shape. So in `7 8 9 503` and
    /// `4 503`, the status is.
    void pair_ends(const Point end) {
        Point head = at_;
        Point tail = end;
        for (const bool by_text : {true, false}) {
            const auto pairs = [&](Offset old, Offset at) {
                return has_same_shape(old, at) && !is_data(old) &&
                       (!by_text || old_[old_.chunks[old]] == now_[now(at)]);
            };
            const auto is_uneven = [&] {
                return head.old < tail.old && head.now < tail.now && tail.old - head.old != tail.now - head.now;
            };
            while (is_uneven() && pairs(head.old, head.now)) head = {head.old + 1, head.now + 1};
            while (is_uneven() && pairs(tail.old - 1, tail.now - 1)) tail = {tail.old - 1, tail.now - 1};
        }
        add(head, true);
        if (tail.old - head.old != tail.now - head.now) {
            // A member that only one has is no part of the value before it, which may be data.
            while (head.old < tail.old && !starts_member(old_, head.old)) ++head.old;
            while (head.now < tail.now && !starts_member(now_, out_.order[head.now])) ++head.now;
            add(head, false);
            add(tail, false);
        }
        while (at_.old < end.old) add({at_.old + 1, at_.now + 1}, has_same_shape(at_.old, at_.now));
    }

    void add(Point end, bool is_same) {
        const Step step{{at_.old, end.old}, {at_.now, end.now}, is_same};
        at_ = end;
        if (step.old.size() + step.now.size() == 0) return;
        const Step* const previous = out_.steps.empty() ? nullptr : &out_.steps.back();
        if (previous != nullptr && previous->is_same == is_same && previous->old.size() == previous->now.size() &&
            step.old.size() == step.now.size()) {
            out_.steps.back().old.end = end.old;
            out_.steps.back().now.end = end.now;
        } else {
            out_.steps.push_back(step);
        }
    }

    const Tokens& old_;
    const Positions* positions_;
    const Tokens& now_;
    Alignment& out_;
    Offset old_end_;
    Point at_{0, 0};
    std::int64_t effort_ = std::int64_t{2} * max_distance * max_distance;  // Left for words that are far off.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
