#pragma once

#include <stormfold/decision.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// What one record holds in one field: a position of its template at which records have differed.
struct Field {
    std::string name{};        ///< Its key or the word before it.
    std::string_view value{};  ///< A part of the record, or a placeholder for a secret. Empty if it lacks the words.
    FieldValue id{};
    bool is_words = false;     ///< Other records have other words here, and not only other masked values.
    bool is_data = false;      ///< It has had too many values for each to be shown.
    bool names_fault = false;  ///< As in `PlaceValues`.
};

/// The answer to `Deduplicator::inspect`.
struct Inspection {
    std::uint64_t group = 0;  ///< As in a `Decision`, once groups that have turned out to be one are merged.
    std::vector<Field> fields{};
    /// The record with `<VALUE>` for the words that are data, and with no secrets. Its `sample` names the template.
    std::string text{};
};

}  // namespace stormfold::inline STORMFOLD_ABI
