#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/version.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::mask {

/// Collects normalized text on the stack and hands it on in pieces of one size, so that a record of any length needs
/// constant memory and the pieces do not depend on the kernel.
class Output {
public:
    static constexpr std::size_t piece_size = 4096;
    /// How much may be written at `cursor()` before the next `advance_to`.
    static constexpr std::size_t slack = 576;

    /// `take(piece)` is called for each full piece, and must outlive this object.
    template <class Take>
    explicit Output(Take& take) noexcept
        : take_([](void* target, std::string_view piece) { (*static_cast<Take*>(target))(piece); }), target_(&take) {}

    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;

    [[nodiscard]] char* cursor() noexcept { return cursor_; }

    /// Accepts the bytes written up to `end`.
    void advance_to(char* end) {
        cursor_ = end;
        if (end > buffer_.data() + piece_size) [[unlikely]]
            hand_on();
    }

    void put(char c) {
        *cursor_ = c;
        advance_to(cursor_ + 1);
    }

    /// What has not been handed on: at most one piece.
    [[nodiscard]] std::string_view rest() const noexcept {
        return {buffer_.data(), static_cast<std::size_t>(cursor_ - buffer_.data())};
    }

private:
    [[STORMFOLD_NOINLINE]] void hand_on() {
        take_(target_, {buffer_.data(), piece_size});
        std::memcpy(buffer_.data(), buffer_.data() + piece_size, slack);
        cursor_ -= piece_size;
    }

    std::array<char, piece_size + slack> buffer_;
    char* cursor_ = buffer_.data();
    void (*take_)(void*, std::string_view);
    void* target_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::mask
