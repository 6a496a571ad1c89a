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

/// The first runtime whose `Test`, such as `&Runtime::is_frame`, says yes; or null. This is for questions that are
/// asked of every line: unlike a loop, it calls only the functions that exist, and calls them directly.
template <auto Test, std::size_t Index = 0>
[[STORMFOLD_ALWAYS_INLINE]] inline const Runtime* find_runtime(auto& subject) noexcept {
    if constexpr (Index == all.size()) {
        return nullptr;
    } else {
        constexpr auto test = all[Index]->*Test;
        return test != decltype(test){} && test(subject) ? all[Index] : find_runtime<Test, Index + 1>(subject);
    }
}

}  // namespace stormfold::inline STORMFOLD_ABI::detail::runtimes
