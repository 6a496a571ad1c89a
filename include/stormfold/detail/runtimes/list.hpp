#pragma once

// Every runtime that we know.

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/runtimes/clickhouse.hpp>
#include <stormfold/detail/runtimes/dotnet.hpp>
#include <stormfold/detail/runtimes/elixir.hpp>
#include <stormfold/detail/runtimes/go.hpp>
#include <stormfold/detail/runtimes/jvm.hpp>
#include <stormfold/detail/runtimes/kernel.hpp>
#include <stormfold/detail/runtimes/msvc.hpp>
#include <stormfold/detail/runtimes/native.hpp>
#include <stormfold/detail/runtimes/node.hpp>
#include <stormfold/detail/runtimes/php.hpp>
#include <stormfold/detail/runtimes/python.hpp>
#include <stormfold/detail/runtimes/ruby.hpp>
#include <stormfold/detail/runtimes/rust.hpp>

#include <array>
#include <cstddef>

namespace stormfold::inline STORMFOLD_ABI::detail::runtimes {

/// A frame belongs to the first runtime that accepts it, so a narrow shape comes before a wide one that includes it.
inline constexpr std::array all{
    // clang-format off
    &node::runtime,    // before the JVM, which would accept `at Cart.add (cart.js:7:3)`
    &dotnet::runtime,  // before the JVM too
    &jvm::runtime,
    &python::runtime,
    &go::runtime,
    &php::runtime,     // before native, which would accept any `#0 `
    &rust::runtime,
    &native::runtime,
    &kernel::runtime,
    &ruby::runtime,
    &clickhouse::runtime,
    &msvc::runtime,
    &elixir::runtime,
    // clang-format on
};

/// The first runtime that takes the line for a frame; or null. This is asked of every line: unlike a loop, it calls
/// each `is_frame` directly.
template <std::size_t Index = 0>
[[STORMFOLD_ALWAYS_INLINE]] inline const Runtime* find_runtime(FrameLine& line) noexcept {
    constexpr auto is_frame = all[Index]->is_frame;
    if (is_frame(line)) return all[Index];
    if constexpr (Index + 1 < all.size()) return find_runtime<Index + 1>(line);
    return nullptr;
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes
