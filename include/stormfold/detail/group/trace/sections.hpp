#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/list.hpp>

#include <array>
#include <cstddef>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::trace {

using namespace runtimes;

/// Cuts a record into sections. It tells frames from text by their shape alone, and leaves reading them for later,
/// since most are never needed.
class SectionCutter {
public:
    /// `stacks` must be empty.
    static void cut(Text record, Stacks& stacks) {
        stacks.sections.reserve(4);
        stacks.frames.reserve(record.size() / 64);
        stacks.sections.push_back({.head = take(record, 0)});
        SectionCutter cutter{stacks};
        for (cutter.line_.rest = record; !cutter.line_.rest.empty();) cutter.add(split(cutter.line_.rest, '\n'));
    }

private:
    explicit SectionCutter(Stacks& stacks) noexcept : sections_(stacks.sections), frames_(stacks.frames) {}

    void add(Text whole) {
        Text text = trim(whole);
        // An indented `|` is a margin, such as is drawn beside the members of a group of exceptions.
        if (at(text, 0) == '|' && whole[0] != '|' && (latest_ == nullptr || !latest_->prints_bars)) {
            whole = drop(text, 2);
            text = trim(whole);
        }
        if (text.empty()) return;
        const std::ptrdiff_t indent = text.data() - whole.data();
        if (after_frame_ && latest_->is_detail(text, indent - frame_indent_)) return;

        line_ = {.text = text, .indent = static_cast<std::size_t>(indent), .rest = line_.rest};
        const Runtime* const runtime = runtime_of_line();
        if (runtime == nullptr) {
            if (last(text) == ':') note_caption(text);
            add_text(text, relation_of(text, indent));
            return;
        }
        if (line_.has_message) add_text(text, Relation::cause);

        Section& section = sections_.back();
        if (section.runtime == nullptr) section.runtime = runtime;
        latest_ = section.runtime;
        frames_.push_back(line_.text);
        section.end = frames_.size();
        frame_indent_ = indent;
        after_frame_ = true;
    }

    /// Null if it is no frame.
    const Runtime* runtime_of_line() {
        line_.after_own_frame = after_frame_;
        if (after_frame_ && (latest_->has_keyword || !reversed_) && latest_->is_frame(line_)) return latest_;
        line_.after_own_frame = false;
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Runtime* const runtime = all[i];
            if ((runtime->caption != nullptr && !captioned_[i]) || (reversed_ && !runtime->has_keyword)) continue;
            if (runtime->is_frame(line_)) return runtime;
        }
        return nullptr;
    }

    void note_caption(Text line) noexcept {
        reversed_ |= has(line, "most recent call last");
        for (std::size_t i = 0; i < all.size(); ++i) captioned_[i] |= ends_any(line, all[i]->caption);
    }

    Relation relation_of(Text line, std::ptrdiff_t indent) {
        if ((latest_ != nullptr && latest_->exception_last) || (frames_.empty() && sections_.back().head.empty()))
            return Relation::unknown;
        Relation relation = Relation::unknown;
        for (const Runtime* runtime : all) {
            if (relation == Relation::unknown && runtime->relation_of_line != nullptr)
                relation = runtime->relation_of_line(line);
        }
        if (relation == Relation::aside && aside_indent_ == 0) aside_indent_ = indent;
        if (relation == Relation::cause) {
            if (aside_indent_ != 0 && indent >= aside_indent_) return Relation::aside;
            aside_indent_ = 0;
        }
        return relation == Relation::wrapper && frames_.empty() ? Relation::unknown : relation;
    }

    [[STORMFOLD_NOINLINE]] void add_text(Text line, Relation relation) {
        Text& head = sections_.back().head;
        if (after_frame_ || (line[0] == field_mark && !frames_.empty()) ||
            (relation != Relation::unknown && !head.empty())) {
            sections_.push_back({line, relation, nullptr, frames_.size(), frames_.size()});
        } else {
            head = head.empty() ? line : join(head, line);
        }
        after_frame_ = false;
    }

    std::vector<Section>& sections_;
    std::vector<Text>& frames_;
    FrameLine line_;
    const Runtime* latest_ = nullptr;  // Of the latest frames.
    std::ptrdiff_t frame_indent_ = 0;
    std::ptrdiff_t aside_indent_ = 0;  // Of the open aside, such as `Suppressed:`, whose causes are indented as far.
    bool after_frame_ = false;
    bool reversed_ = false;  // A caption has put the outermost frame first, so shape alone would read them backwards.
    std::array<bool, all.size()> captioned_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::trace
