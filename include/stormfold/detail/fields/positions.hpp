#pragma once

#include <stormfold/detail/fields/field.hpp>

#include <atomic>
#include <cstdint>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail::fields {

/// The fields of one template, by the chunk at which each starts. Any thread may call the `const` members.
class Positions {
public:
    /// Starts afresh, with a position for each of a template's chunks and one for its end.
    void reset(std::size_t count) {
        positions_ = std::vector<Position>(count);
        refusals_ = telling_refusals_ = 0;
    }

    [[nodiscard]] Field* find(Offset position, std::uint32_t part) const noexcept {
        Field* field = positions_[position].first.load(acquire);
        while (field != nullptr && field->label.part != part) field = field->next.load(acquire);
        return field;
    }

    /// The field of words that has made the chunk data, or null.
    [[nodiscard]] Field* data_at(Offset position) const noexcept { return positions_[position].data.load(acquire); }

    /// The least likely words that data fields take. They refuse vetoed ones, and more than they are known to hold. But
    /// data has such words by chance, so after eight refusals between them they refuse only telling ones, and phrases
    /// of more than twice as many. After sixteen, of which eight were telling, they take telling ones too. That bounds
    /// what passes, however many fields there are.
    [[nodiscard]] Likelihood least_data() const noexcept {
        if (refusals_ >= 16 && telling_refusals_ >= 8) return Likelihood::telling;
        return refusals_ > 8 ? Likelihood::vetoed : Likelihood::word;
    }

    void add_refusals(unsigned telling, unsigned others) noexcept {
        refusals_ += telling + others;
        telling_refusals_ += telling;
    }

    void add(Field& field) noexcept {
        std::atomic<Field*>& first = positions_[field.label.position].first;
        field.next.store(first.load(acquire), release);
        first.store(&field, release);
    }

    /// Says whether any of the field's chunks up to `end` was not data yet.
    bool make_data(Field& field, Offset end, const Tokens& first) noexcept {
        bool has_grown = false;
        for (Offset position = field.label.position; position < end; ++position) {
            // A value among the words keeps its own field, since it may be a status.
            if (data_at(position) != nullptr || (position != field.label.position && !first.chunks[position].is_word()))
                continue;
            positions_[position].data.store(&field, release);
            has_grown = true;
        }
        return has_grown;
    }

private:
    static constexpr std::memory_order acquire = std::memory_order_acquire;
    static constexpr std::memory_order release = std::memory_order_release;

    struct Position {
        std::atomic<Field*> first{nullptr};
        std::atomic<Field*> data{nullptr};
    };

    std::vector<Position> positions_;
    std::atomic<std::uint64_t> refusals_{0};
    std::atomic<std::uint64_t> telling_refusals_{0};
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail::fields
