#pragma once

#include <stormfold/detail/stream/header.hpp>
#include <stormfold/detail/stream/line_kind.hpp>
#include <stormfold/detail/text/short_text.hpp>

#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// Words that tell of a failure even at a low level, of a process's death, and more loosely of trouble.
inline constexpr auto failure_words = std::to_array<std::string_view>(
    {"failed", "failure", "exception", "retrying", "could not", "couldn't", "cannot", "can't", "unable", "caught",
     "ignoring", "失败", "失敗", "异常", "異常", "无法", "실패"});
inline constexpr auto death_words = std::to_array<std::string_view>(
    {"signal", "sigsegv", "sigabrt", "segmentation", "fatal", "crash", "abort", "panic", "core dump"});
inline constexpr auto trouble_words =
    std::to_array<std::string_view>({"fail",    "error",  "fault",  "warning",   "invalid", "unexpected", "unhandled",
                                     "refused", "denied", "reject", "timed out", "gave up", "giving up",  "wrong",
                                     "assert",  "trace",  "错误",   "錯誤",      "超时",    "エラー",     "오류"});

inline bool tells_of_trouble(std::string_view text) noexcept {
    return mentions(text, trouble_words) || mentions(text, failure_words) || mentions(text, death_words);
}

using LineStart = ShortText<255>;

/// The first line of a record. Its start is copied, and read only if a later line is in doubt, which most never are.
class Head {
public:
    /// `margin_level` is what a margin in front of the line showed.
    void assign(const Line& line, std::optional<Level> margin_level = {}) noexcept {
        kind_ = line.kind;
        level_ = margin_level;
        level_is_read_ = false;
        text_.assign(line.text);
    }

    /// The line turns out to have had a header, which was taken for a wrapper.
    void regard_as_logged() noexcept { kind_ = LineKind::header; }

    [[nodiscard]] LineKind kind() const noexcept { return kind_; }
    [[nodiscard]] std::string_view text() const noexcept { return text_.view(); }
    [[nodiscard]] bool is_logged() const noexcept {
        return kind_ == LineKind::header || kind_ == LineKind::weak_header;
    }
    [[nodiscard]] std::optional<Level> level() const noexcept {
        if (is_logged() && !std::exchange(level_is_read_, true)) {
            if (const auto own = read_header(text()).level) level_ = own;
        }
        return level_;
    }

    /// Whether it reports something going wrong, so that a trace or an explanation may well follow.
    [[nodiscard]] bool is_troubled() const noexcept {
        if (kind_ == LineKind::structured) return false;
        const std::optional<Level> shown = level();
        return shown ? *shown >= Level::warn || mentions(text(), failure_words) : tells_of_trouble(text());
    }

private:
    LineKind kind_ = LineKind::blank;
    mutable bool level_is_read_ = false;
    mutable std::optional<Level> level_;
    LineStart text_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
