#pragma once

#include <stormfold/version.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// One call in a stack trace.
struct Frame {
    std::string function{};    ///< Qualified name, without arguments, addresses or line numbers.
    bool application = false;  ///< The program's own code, as opposed to a runtime or a library.
};

/// What is left of a stack trace once its values and its noise are gone.
struct Signature {
    std::string type{};           ///< The root cause's exception class or signal.
    std::string message{};        ///< The root cause's message, with values masked.
    std::vector<Frame> frames{};  ///< Nearest the throw first.
    std::size_t site = 0;  ///< Index in `frames` of the function at fault: past any throw helper, or else the top.
};

/// Turns signatures into vectors whose cosine says how alike two faults are.
///
/// `embed` fails by returning nothing or by throwing; the record then passes. An inline embedder is called from every
/// logging thread at once, one on a worker from that thread alone. No lock of the library is held in either call.
template <class E>
concept Embedder = requires(E& embedder, const Signature& signature, const typename E::Vector& vector) {
    { embedder.embed(signature) } -> std::same_as<std::optional<typename E::Vector>>;
    { embedder.similarity(vector, vector) } -> std::convertible_to<double>;
    { E::default_threshold } -> std::convertible_to<double>;
};

}  // namespace stormfold::inline STORMFOLD_ABI
