#pragma once

#include <stormfold/hash/murmur.hpp>
#include <stormfold/version.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// Names the built-in masking rules. Fingerprints compare only within one version, hasher and set of MaskRules.
inline constexpr int fingerprint_version = 3;

/// What stands for each masked value in normalized text: ASCII's "substitute". A digit that is left in normalized text
/// is therefore part of something kept, such as a status code or a frame's offset.
inline constexpr char value_mark = '\x1a';

/// Takes out of a record what changes from one repeat to the next. It is called from many threads at once.
///
/// - `fingerprint(text, hasher)` hashes the normalized text, with any Hasher. It must not throw, and should not
///   allocate, since it runs for every record.
/// - `normalize(text, out)` appends the normalized text, with `value_mark` for each value.
/// - `display(text, out)` appends a form for people to read.
template <class N>
concept Normalizer = requires(const N& normalizer, std::string_view text, std::string& out) {
    { normalizer.fingerprint(text, Murmur3{}) } -> std::same_as<std::uint64_t>;
    normalizer.normalize(text, out);
    normalizer.display(text, out);
};

}  // namespace stormfold::inline STORMFOLD_ABI
