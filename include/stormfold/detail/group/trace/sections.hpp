#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/list.hpp>

#include <cstddef>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::trace {

using namespace runtimes;

/// Cuts a record into sections. It tells frames from text by their shape alone, and leaves reading them for later,
/// since most are never needed.
class SectionCutter {
public:
    static Sections cut(Text record) {
        SectionCutter cutter;
        for (cutter.line_.rest = record; !cutter.line_.rest.empty();) cutter.add(split(cutter.line_.rest, '\n'));
        return std::move(cutter.sections_);
    }

private:
    void add(Text whole) {
        Text text = trim(whole);
        // An indented `|` is a margin, such as is drawn beside the members of a group of exceptions.
        if (at(text, 0) == '|' && whole[0] != '|' && (latest_ == nullptr || !latest_->prints_bars)) {
            whole = drop(text, 2);
            text = trim(whole);
        }
        if (text.empty()) return;
        const std::ptrdiff_t indent = text.data() - whole.data();
        if (after_frame() && latest_->is_detail(text, indent - frame_indent_)) return;

        line_ = {
            .text = text, .indent = static_cast<std::size_t>(indent), .caption = line_.caption, .rest = line_.rest};
        const Runtime* const runtime = runtime_of_line();
        if (runtime == nullptr) {
            if (last(text) == ':') line_.caption = text;
            reversed_ |= last(text) == ':' && has(text, "most recent call last");
            add_text(text, relation_of(text, indent));
            return;
        }
        if (line_.has_message) add_text(text, Relation::cause);

        Section& section = sections_.back();
        if (section.runtime == nullptr) section.runtime = runtime;
        latest_ = section.runtime;
        section.frames.push_back(line_.text);
        frame_indent_ = indent;
    }

    /// Null if it is no frame.
    const Runtime* runtime_of_line() {
        line_.after_own_frame = after_frame();
        if (after_frame() && (latest_->has_keyword || !reversed_) && latest_->is_frame(line_)) return latest_;
        line_.after_own_frame = false;
        for (const Runtime* runtime : all) {
            if ((runtime->has_keyword || !reversed_) && runtime->is_frame(line_)) return runtime;
        }
        return nullptr;
    }

    Relation relation_of(Text line, std::ptrdiff_t indent) {
        if (latest_ != nullptr ? latest_->innermost_last : sections_.back().head.empty()) return Relation::unknown;
        const Relation relation = relation_of_line(line);
        if (relation == Relation::aside && aside_indent_ == 0) aside_indent_ = indent;
        if (relation == Relation::cause) {
            if (aside_indent_ != 0 && indent >= aside_indent_) return Relation::aside;
            aside_indent_ = 0;
        }
        return relation == Relation::wrapper && latest_ == nullptr ? Relation::unknown : relation;
    }

    [[STORMFOLD_NOINLINE]] void add_text(Text line, Relation relation) {
        Text& head = sections_.back().head;
        if (after_frame() || (line[0] == field_mark && latest_ != nullptr) ||
            (relation != Relation::unknown && !head.empty())) {
            sections_.push_back({line, relation});
        } else {
            head = head.empty() ? line : join(head, line);
        }
    }

    [[nodiscard]] bool after_frame() const noexcept { return !sections_.back().frames.empty(); }

    Sections sections_{Section{}};
    FrameLine line_;
    const Runtime* latest_ = nullptr;  // Of the latest frames.
    std::ptrdiff_t frame_indent_ = 0;
    std::ptrdiff_t aside_indent_ = 0;  // Of the open aside, such as `Suppressed:`, whose causes are indented as far.
    bool reversed_ = false;  // A caption has put the outermost frame first, so shape alone would read them backwards.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace
