#pragma once

#include <stormfold/stream/header.hpp>
#include <stormfold/stream/line_kind.hpp>
#include <stormfold/stream/scan.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The first line of a record. Its start is copied, and read only if a later line is in doubt, which most never are.
class Head {
public:
    void assign(const Line& line) noexcept {
        kind_ = line.kind;
        level_is_read_ = false;
        size_ = line.text.copy(text_.data(), text_.size());
    }

    /// The line turns out to have had a header, which was taken for a wrapper.
    void regard_as_logged() noexcept { kind_ = LineKind::header; }

    [[nodiscard]] LineKind kind() const noexcept { return kind_; }
    [[nodiscard]] std::string_view text() const noexcept { return {text_.data(), size_}; }
    [[nodiscard]] bool is_logged() const noexcept {
        return kind_ == LineKind::header || kind_ == LineKind::weak_header;
    }
    [[nodiscard]] std::optional<Level> level() const noexcept {
        if (!is_logged()) return std::nullopt;
        if (!std::exchange(level_is_read_, true)) level_ = read_header(text()).level;
        return level_;
    }

    /// Whether it reports something going wrong, so that a trace or an explanation may well follow.
    [[nodiscard]] bool is_troubled() const noexcept {
        static constexpr auto failures =
            std::to_array<std::string_view>({"failed", "failure", "exception", "retrying", "could not", "couldn't",
                                             "cannot", "can't", "unable", "caught", "ignoring"});
        static constexpr auto hints = std::to_array<std::string_view>(
            {"fail",    "error",     "fatal",      "panic",     "crash",   "abort",   "signal", "fault",
             "warning", "invalid",   "unexpected", "unhandled", "refused", "denied",  "reject", "timed out",
             "gave up", "giving up", "wrong",      "assert",    "trace",   "sigsegv", "sigabrt"});
        if (kind_ == LineKind::structured) return false;
        const std::optional<Level> shown = level();
        if (shown >= Level::warn) return true;
        return mentions(text(), failures) || (!shown && mentions(text(), hints));
    }

private:
    LineKind kind_ = LineKind::blank;
    mutable bool level_is_read_ = false;
    mutable std::optional<Level> level_;
    std::size_t size_ = 0;
    std::array<char, 256> text_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
