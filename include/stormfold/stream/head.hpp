#pragma once

#include <stormfold/stream/header.hpp>
#include <stormfold/stream/line_kind.hpp>
#include <stormfold/stream/scan.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The first line of a record. Its start is copied, and read only if a later line is in doubt, which most never are.
class Head {
public:
    void assign(const Line& line) noexcept {
        kind_ = line.kind;
        size_ = line.text.copy(text_.data(), text_.size());
    }

    [[nodiscard]] LineKind kind() const noexcept { return kind_; }
    [[nodiscard]] std::string_view text() const noexcept { return {text_.data(), size_}; }
    [[nodiscard]] bool is_logged() const noexcept {
        return kind_ == LineKind::header || kind_ == LineKind::weak_header;
    }
    [[nodiscard]] std::optional<Level> level() const noexcept {
        return is_logged() ? read_header(text()).level : std::nullopt;
    }

    /// Whether it reports something going wrong, so that a trace or an explanation may well follow.
    [[nodiscard]] bool is_troubled() const noexcept {
        static constexpr auto failures = std::to_array<std::string_view>(
            {"fail", "exception", "retry", "could not", "couldn't", "cannot", "can't", "unable", "caught", "ignor"});
        static constexpr auto hints = std::to_array<std::string_view>(
            {"error",     "fatal",      "panic",     "crash",   "abort",   "signal", "fault",     "warning",
             "invalid",   "unexpected", "unhandled", "refused", "denied",  "reject", "timed out", "gave up",
             "giving up", "wrong",      "assert",    "trace",   "sigsegv", "sigabrt"});
        if (kind_ == LineKind::structured) return false;
        const std::optional<Level> shown = level();
        if (shown >= Level::warn) return true;
        return mentions(text(), failures) || (!shown && mentions(text(), hints));
    }

private:
    LineKind kind_ = LineKind::blank;
    std::size_t size_ = 0;
    std::array<char, 256> text_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
