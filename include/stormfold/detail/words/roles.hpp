#pragma once

// What a known word tells each of the three sets of rules that read words. The words are in lists.hpp.

#include <stormfold/version.hpp>

#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail::words {

/// A set of the roles below. A word may have many.
using Roles = std::uint64_t;

/// For the masker, which decides whether a number stays in a fingerprint. Changing its words changes fingerprints.
namespace in_masking {
inline constexpr Roles code = 1U << 0U;       ///< Any number after it is kept: `errno 13`.
inline constexpr Roles error = 1U << 1U;      ///< A number after it is kept in some layouts: `error 1062: duplicate`.
inline constexpr Roles result = 1U << 2U;     ///< A short or negative number after it is kept: `returned -1`.
inline constexpr Roles http = 1U << 3U;       ///< A known HTTP status after it is kept: `responded 503`.
inline constexpr Roles outcome = 1U << 4U;    ///< A number after it is kept if it looks like a failure: `got 503`.
inline constexpr Roles filler = 1U << 5U;     ///< May stand between a word above and its number: `status was 7`.
inline constexpr Roles not_fault = 1U << 6U;  ///< Makes the number after "code" or "error" data: `zip code 90210`.
inline constexpr Roles reason = 1U << 7U;     ///< An HTTP status before it is kept: `404 Not Found`.
inline constexpr Roles method = 1U << 8U;     ///< The status after its target is kept: `GET /cart 503`.
inline constexpr Roles vendor = 1U << 9U;     ///< A message number joined to it is kept: `ORA-00942`.
inline constexpr Roles unit = 1U << 10U;      ///< Is masked with the number before it: `15 ms`.
inline constexpr Roles calendar = 1U << 11U;  ///< Is masked as part of a date: `Mar 3`.
inline constexpr Roles thread = 1U << 12U;    ///< A thread's name made of such words is masked: `[pool-1-thread-7]`.
inline constexpr Roles counter = 1U << 13U;   ///< The address after it keeps its last digits: `ip 00007f3a12b4c5d6`.
inline constexpr Roles idiom = 1U << 14U;     ///< A number after it is kept in one fixed layout: `[system:111]`.

/// The words that can make the next number worth keeping.
inline constexpr Roles cue = code | error | result | http | outcome | filler | counter | idiom;
inline constexpr Roles any = (1U << 24U) - 1;
}  // namespace in_masking

/// For the classifier, which decides whether a token of a message may be a value that varies.
namespace in_message {
inline constexpr Roles outcome = 1ULL << 24U;     ///< Never folds, even inside a path or name: `/jobs/failed`.
inline constexpr Roles fault = 1ULL << 25U;       ///< The word before it never folds: `checksum mismatch`.
inline constexpr Roles reason = 1ULL << 26U;      ///< Its value never folds: `status=draining`.
inline constexpr Roles predicate = 1ULL << 27U;   ///< The next word folds only if quoted: `cannot mount`, `is full`.
inline constexpr Roles identity = 1ULL << 28U;    ///< Its value is a name, whatever it looks like: `title="Open Sea"`.
inline constexpr Roles owner = 1ULL << 29U;       ///< The next word is a name in running text too: `for user alice`.
inline constexpr Roles names_code = 1ULL << 30U;  ///< The name after it is the program's own: `column "total"`.
inline constexpr Roles lead_in = 1ULL << 31U;     ///< A name may come next: `for alice`, `to db.prod:5432`.
inline constexpr Roles common = 1ULL << 32U;      ///< Is a name only as the value of an `identity`: `read`, `info`.
inline constexpr Roles ending = 1ULL << 33U;      ///< Makes a dotted word a host or a file: `example.com`, `a.csv`.
inline constexpr Roles code_file = 1ULL << 34U;   ///< Makes it a source file, which never folds: `cart.go`.
inline constexpr Roles property = 1ULL << 35U;    ///< An error's property that is part of its fault: `code: 'ENOENT'`.
inline constexpr Roles server = 1ULL << 36U;      ///< The name after it is that of a server, which may fail by itself.

/// The words that say what happened, wherever they stand.
inline constexpr Roles telling = outcome | fault | predicate;
/// The roles that count only at the end of a dotted word.
inline constexpr Roles endings = ending | code_file;
inline constexpr Roles any = (1ULL << 58U) - outcome;
}  // namespace in_message

/// For the trace reader, which decides by a function's name whether many unrelated faults may pass through it.
namespace in_function {
inline constexpr Roles thrower = 1ULL << 58U;       ///< Starts the name of one that throws for its caller: `raise_for`.
inline constexpr Roles guard = 1ULL << 59U;         ///< The same, if a `guard_object` follows: `checkNotNull`.
inline constexpr Roles guard_object = 1ULL << 60U;  ///< Also names a class of such functions: `Preconditions`.
inline constexpr Roles bare_guard = 1ULL << 61U;    ///< A `guard` that needs no object: `require`.
inline constexpr Roles plumbing = 1ULL << 62U;      ///< Names a class or file that only wraps a library: `utils`.
inline constexpr Roles protocol = 1ULL << 63U;      ///< Starts the name of a function that does the same: `httpGet`.
}  // namespace in_function

}  // namespace stormfold::inline STORMFOLD_ABI::detail::words
