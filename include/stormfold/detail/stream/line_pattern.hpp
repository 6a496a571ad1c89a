#pragma once

#include <stormfold/detail/text/scan.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::stream {

/// The start of an example line, which fits other lines that have other digits and ids in the same columns.
class LinePattern {
public:
    static constexpr std::size_t capacity = 128;

    LinePattern() = default;

    /// Takes the first `size` bytes of `example`. If that is all of it, only a line as long fits.
    LinePattern(Text example, std::size_t size) noexcept
        : size_{take(take(example, size), capacity).size()}, is_whole_{size_ == example.size()} {
        for (std::size_t i = 0, id_end = 0; i < size_; ++i) {
            // The first byte is in no id, since it is the level in glog's `E20260301`.
            const Text run = i == 0 || i < id_end ? Text{} : drop(take(example, skip<is_hex>(example, i)), i);
            if (run.size() >= least_id_size && !from_digit(run).empty()) id_end = i + run.size();
            if (i < id_end) continue;
            mask_[i] = is_digit(example[i]) ? '\xF0' : '\xFF';  // Digits are told by their high four bits.
            bytes_[i] = static_cast<char>(example[i] & mask_[i]);
        }
    }

    [[nodiscard]] bool fits(Text line) const noexcept {
        if (is_whole_ ? line.size() != size_ : line.size() <= size_) return false;
        if (size_ < sizeof(std::uint64_t)) {
            std::size_t i = 0;
            while (i < size_ && (line[i] & mask_[i]) == bytes_[i]) ++i;
            return i == size_;
        }
        // From the end, since headers start alike.
        for (std::size_t i = size_ - 8;; i = i > 8 ? i - 8 : 0) {
            if ((load_eight(&line[i]) & load_eight(&mask_[i])) != load_eight(&bytes_[i])) return false;
            if (i == 0) return true;
        }
    }

private:
    static constexpr std::size_t least_id_size = 5;

    std::size_t size_ = 0;
    bool is_whole_ = false;
    std::array<char, capacity> bytes_{};
    std::array<char, capacity> mask_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stream
