#pragma once

#include <stormfold/detail/stream/boundary.hpp>
#include <stormfold/detail/stream/follow_up.hpp>
#include <stormfold/detail/stream/prefix.hpp>
#include <stormfold/detail/stream/wrapper.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Finds where the records of one source start, by showing a `Boundary` each line without its margin.
///
/// A margin is learned from two neighbouring lines when a trace shows behind it, and is then expected of later lines.
/// It may be no more than a logger's header before a message that looked like a trace. That does no harm: behind a time
/// or a level, nothing but a trace is joined.
class MarginReader {
public:
    /// Takes the next line, without its line end. `stamped` says that a wrapper gave it a time of its own.
    [[STORMFOLD_NOINLINE]] Step next(Text text, bool stamped) noexcept {
        Scratch scratch;
        text = without_trailing_blanks(without_colours(without_bom(text), scratch));
        if (text.empty()) return boundary_.next({text, LineKind::blank}, {});

        const std::size_t examined = std::exchange(examined_, 0);
        Setting setting{.stamped = stamped};
        std::size_t width = margin_.size == 0 ? 0 : fit(text, setting);
        if (width != 0 && has_margin_ && !setting.starts_record && boundary_.is_next_frame(drop(text, width))) {
            is_above_adjacent_ = false;
            return {};
        }
        Line line = classify(drop(text, width));

        if ((boundary_.is_in_message() || (width == 0 && is_above_adjacent_)) && may_have_margin(line)) {
            const Overlap overlap = overlap_of(above_.view(), text);
            if (boundary_.is_in_message() && is_follow_up(above_.view(), text, overlap, above_follows_up_)) {
                remember(text, false, true);
                return boundary_.follow_up();
            }
            const Text found = is_above_adjacent_ ? find_margin(above_.view(), text, overlap, examined) : Text{};
            if (is_above_adjacent_ && width == 0) examined_ = overlap.second;
            if (!found.empty() && width_on(found, text) != width) {
                learn(found, stamped);
                setting = {.stamped = stamped};
                width = fit(text, setting);
                line = classify(drop(text, width));
            }
        }

        const bool leaves_margin = has_margin_ && width == 0;
        if (leaves_margin) boundary_.reread(classify(above_.view()), {.stamped = stamped});
        const Step step = boundary_.next(line, setting);
        // A record that goes on without the prefix shows that it was a header.
        if (leaves_margin && step.cut == Cut::no && !is_shared_) margin_.assign({});
        if (width != 0 || (line.kind != LineKind::frame && may_have_margin(line))) {
            remember(text, width != 0, false);
        } else {
            has_margin_ = is_above_adjacent_ = false;
        }
        return step;
    }

    /// Lines have been left out, and the next one starts a record.
    void restart(std::size_t unread_records) noexcept {
        boundary_.restart(unread_records);
        above_.assign({});
        has_margin_ = is_above_adjacent_ = false;
    }

    void pause() noexcept { boundary_.pause(); }

    [[nodiscard]] const Boundary& boundary() const noexcept { return boundary_; }

    /// Whether the last line had the margin.
    [[nodiscard]] bool has_margin() const noexcept { return has_margin_; }

    /// Once writers have been seen to take turns within their traces, a margin is a wrapper that names one of them.
    [[nodiscard]] bool is_shared() const noexcept { return is_shared_ && margin_.size != 0 && !is_header_; }

    /// `text` has no colour codes.
    [[nodiscard]] std::optional<Wrapped> unwrap(Text text) const noexcept {
        const std::size_t width = width_of_like(margin_.view(), text);
        if (width == 0) return std::nullopt;
        return Wrapped{
            .payload = drop(text, width), .process = without_trailing_blanks(take(text, width)), .is_margin = true};
    }

private:
    /// The width of the margin on a line, or 0. Adds what the margin says to `setting`.
    std::size_t fit(Text text, Setting& setting) noexcept {
        const bool is_identical = text.starts_with(margin_.view());
        std::size_t width = is_identical ? margin_.view().size() : width_on(margin_.view(), text);
        const bool is_other_writer = width == 0;
        if (is_other_writer) width = width_of_like(margin_.view(), text);
        if (width == 0 || (width == text.size() && !has_margin_)) return 0;
        if (!is_identical && !is_header_) note_writer(take(text, width), is_blank(at(text, width)));
        // A writer's first line is not indented, so more spaces would be padding that this margin does not describe.
        if (is_other_writer && (width == text.size() || is_blank(text[width]))) return 0;
        if (is_other_writer) {
            adopt(take(text, width));
        } else if (!is_identical && width < text.size() && width <= max_margin_size) {
            margin_.assign(take(text, width));
        }
        describe(setting);
        setting.starts_record = has_margin_ ? is_other_writer : is_header_;
        setting.same_call = has_margin_ && is_identical && shows_calls_;
        return width;
    }

    /// Takes a margin that differs from the last. If an earlier writer is back with more of a trace, they take turns.
    void note_writer(Text prefix, bool is_indented) noexcept {
        const auto shape = [](Text text) {
            return Shape{static_cast<std::uint32_t>(hash(0, without_trailing_blanks(text)))};
        };
        const Shape last_writer = shape(margin_.view());
        is_shared_ =
            is_shared_ || (is_indented && shape(prefix).hash != last_writer.hash && writers_.has_seen(shape(prefix)));
        writers_.learn(last_writer);
    }

    void learn(Text margin, bool stamped) noexcept {
        adopt(margin);
        has_margin_ = true;
        Setting setting{.stamped = stamped};
        describe(setting);
        if (!is_header_) boundary_.forget_habits();
        boundary_.reread(classify(drop(above_.view(), width_on(margin, above_.view()))), setting);
    }

    void adopt(Text margin) noexcept {
        margin_.assign(margin);
        level_ = read_header(margin).level;
        is_header_ = may_be_header(margin);
        shows_calls_ = false;
        for (std::size_t i = 2; level_ >= Level::error && i < margin.size(); ++i)
            shows_calls_ = shows_calls_ || (is_one_of(margin[i], ".,:") && has_form(drop(margin, i - 2), "99?999"));
    }

    void describe(Setting& setting) const noexcept {
        setting.stamped = setting.stamped || is_header_;
        setting.behind_header = is_header_;
        setting.level = level_;
    }

    void remember(Text text, bool has_margin, bool follows_up) noexcept {
        above_.assign(text);
        is_above_adjacent_ = true;
        above_follows_up_ = follows_up;
        has_margin_ = has_margin;
    }

    Boundary boundary_;

    // The margin, as the last line that had one spelled it.
    LineStart margin_{};
    std::optional<Level> level_;
    bool is_header_ = false;
    bool shows_calls_ = false;  // It shows an error and a time in milliseconds, so equal margins mean one call.

    Layouts writers_;  // The margins of earlier lines, with their numbers.
    bool is_shared_ = false;

    // The last line that had a margin or may turn out to have one.
    LineStart above_{};
    std::size_t examined_ = 0;  // See `find_margin`.
    bool is_above_adjacent_ = false;
    bool above_follows_up_ = false;
    bool has_margin_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
