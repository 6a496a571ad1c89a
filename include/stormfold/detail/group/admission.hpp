#pragma once

#include <stormfold/detail/fields/structure.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Decides whether a new record may evict another from a full table, as the doorkeeper of TinyLFU does (Einziger and
/// others, 2017). A record that is like none before it would only displace its like, at many times the cost of asking.
/// Any thread may call it, and a race only makes a word seem new.
class Admission {
public:
    /// Remembers the record for the next thousand or so. True if it has come before, or if its message might share a
    /// template with one that has: by its first word, or by having no more new words than old ones or than three.
    [[nodiscard]] bool admits(std::uint64_t key, Text record) noexcept {
        const fields::Span span = fields::message_span(record);
        const Text message = record.substr(span.begin, std::min<std::size_t>(span.size(), 256));
        bool is_known = recalls(static_cast<std::uint32_t>(key >> 32U));
        unsigned words = 0;
        unsigned old = 0;
        for (std::size_t begin = 0, end = 0; begin < message.size(); begin = (std::max)(end, begin + 1)) {
            // Outside ASCII, each three bytes count as a word, as a Chinese character does.
            const bool is_ascii = static_cast<unsigned char>(message[begin]) < 0x80;
            end = is_ascii ? skip<is_alnum>(message, begin) : begin + 3;
            if (is_ascii && (end == begin || skip<is_letter>(message, begin) != end)) continue;
            const std::uint32_t hash = fields::hash_value(message.substr(begin, end - begin));
            if (words++ == 0) is_known = recalls(~hash) || is_known;
            old += recalls(hash) ? 1U : 0U;
        }
        return is_known || words - old <= (std::max)(old, 3U);
    }

private:
    bool recalls(std::uint32_t hash) noexcept {
        std::atomic<std::uint16_t>& entry = entries_[hash % entries_.size()];
        const auto tag = static_cast<std::uint16_t>(hash >> 16U);
        if (entry.load(std::memory_order_relaxed) == tag) return true;
        entry.store(tag, std::memory_order_relaxed);
        return false;
    }

    std::array<std::atomic<std::uint16_t>, 16'384> entries_{};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
