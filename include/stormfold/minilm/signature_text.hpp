#pragma once

#include <stormfold/group/embedder.hpp>

#include <string>

namespace stormfold::inline STORMFOLD_ABI::detail::minilm {

/// The text of a signature that the model reads.
class SignatureText {
public:
    explicit SignatureText(const Signature& signature) noexcept {
        append(signature.type, 200);
        append(signature.message, 300);
        std::size_t frames = 0;
        for (const Frame& frame : signature.frames) {
            if (frame.application && frames++ < 2) append(frame.function, 200);
        }
    }

    [[nodiscard]] std::string_view view() const noexcept { return {bytes_, size_}; }

private:
    void append(std::string_view part, std::size_t limit) noexcept {
        size_ += part.copy(bytes_ + size_, limit);
        bytes_[size_++] = ' ';
    }

    char bytes_[1024];
    std::size_t size_ = 0;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::minilm
