#pragma once

// Tells the lines of a record that say what happened from those that only say who called.

#include <stormfold/detail/mask/token.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/list.hpp>
#include <stormfold/detail/text/colour.hpp>
#include <stormfold/detail/text/scan.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// Gives the lines of a record that are not frames. An escaped line end counts as one, so a trace inside a JSON string
/// reads as it would outside.
class MessageLines {
public:
    explicit MessageLines(std::string_view record) noexcept : record_(record), has_escapes_(has(record, "\\|#012")) {}

    /// The next line, which is empty at the end.
    [[STORMFOLD_NOINLINE]] mask::Token next() noexcept {
        while (at_ < record_.size()) {
            const bool is_first = at_ == 0;
            mask::Token line = cut_line();
            const std::size_t indent = skip_indent(line);
            if (line.empty()) continue;
            if (is_first || !is_frame(line, indent)) return line;
            // Some layouts print the record's context after its last frame: `{host=db1}`.
            const std::string_view frame = record_.substr(line.begin, line.size());
            const std::size_t brace = frame.ends_with('}') && at(record_, at_) != '\t' ? frame.rfind(") {") : npos;
            if (brace != npos) return {line.begin + brace + 2, line.end};
        }
        return {at_, at_};
    }

    /// Moves past the next line, whatever it holds, and gives it.
    mask::Token cut_line() noexcept {
        const mask::Text text{record_};
        static constexpr ByteSet may_end_line{"\n\\#\""};
        const std::size_t begin = at_;
        for (std::size_t end = begin;; end += text[end] == '\\' ? 2U : 1U) {
            end = has_escapes_ ? text.skip(end, [](char c) { return !may_end_line(c); }) : record_.find('\n', end);
            end = (std::min)(end, text.size());
            std::size_t escape = text.has(end, "\\n") ? 2 : 0;
            if (text.has(end, "#012")) escape = 4;
            // The quote that closes an escaped trace ends its last frame, and more fields may follow.
            const bool closes = escaped_ && text[end] == '"';
            if (escape == 0 && !closes && text[end] != '\n') continue;
            escaped_ = escape != 0;
            at_ = end + std::max<std::size_t>(escape, 1);
            return {begin, end};
        }
    }

private:
    std::size_t skip_indent(mask::Token& line) const noexcept {
        const mask::Text text{record_.substr(0, line.end)};
        for (std::size_t indent = 0;; ++indent) {
            line.begin = skip_colour(text, line.begin);
            std::size_t size = text[line.begin] == ' ' || text[line.begin] == '\t' ? 1 : 0;
            if (text.has(line.begin, "\\t")) size = 2;
            if (text.has(line.begin, "#011")) size = 4;
            if (indent > 0 && text.has(line.begin, "| ")) size = 1;  // The margin of a group of exceptions.
            if (size == 0) return indent;
            line.begin += size;
        }
    }

    bool is_frame(mask::Token line, std::size_t indent) noexcept {
        const std::string_view text = without_line_end(record_.substr(line.begin, line.size()));
        if (text.empty()) return true;
        if (at(record_, at_) == '\t' && runtimes::go::is_half_frame(text)) return true;
        const auto depth = static_cast<std::ptrdiff_t>(indent);
        if (runtime_ != nullptr && runtime_->is_detail(text, depth - frame_indent_)) return true;
        // A message may have a line `at line 5`, so there the first frame must have all of a frame's shape.
        runtimes::FrameLine frame{
            .text = text, .indent = indent, .alone = runtime_ != nullptr || !text.starts_with("at ")};
        if (runtime_ == nullptr || !runtime_->is_frame(frame)) runtime_ = runtimes::find_runtime(frame);
        frame_indent_ = depth;
        return runtime_ != nullptr;
    }

    std::string_view record_;
    bool has_escapes_;
    std::size_t at_ = 0;
    bool escaped_ = false;                        // The latest line ended with an escape.
    const runtimes::Runtime* runtime_ = nullptr;  // Of the latest line, if that was a frame.
    std::ptrdiff_t frame_indent_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
