#pragma once

// Hints to the optimiser, for code that every compiler sees. MSVC warns of attributes and pragmas that it does not
// know. Each that takes no argument goes inside `[[ ]]`, which may be empty. The vector kernels are for GCC and clang
// alone, and use their extensions directly.
#ifdef __GNUC__

#define STORMFOLD_NOINLINE gnu::noinline
#define STORMFOLD_ALWAYS_INLINE gnu::always_inline
#define STORMFOLD_FLATTEN gnu::flatten
#define STORMFOLD_COLD gnu::cold
#define STORMFOLD_PURE gnu::pure
#define STORMFOLD_PREFETCH(address) __builtin_prefetch(address)
#define STORMFOLD_DETAIL_PRAGMA(text) _Pragma(#text)
#define STORMFOLD_UNROLL(times) STORMFOLD_DETAIL_PRAGMA(GCC unroll times)

#else

#if __has_cpp_attribute(msvc::noinline)
#define STORMFOLD_NOINLINE msvc::noinline
#else
#define STORMFOLD_NOINLINE
#endif
#define STORMFOLD_ALWAYS_INLINE
#define STORMFOLD_FLATTEN
#define STORMFOLD_COLD
#define STORMFOLD_PURE
#define STORMFOLD_PREFETCH(address) static_cast<void>(address)
#define STORMFOLD_UNROLL(times)

#endif

// Ends the `gnu::target` of an AVX-512 kernel. These releases of clang count the 512-bit registers as a feature of
// their own, which a build that lists its CPU's features, as zig does, has turned off.
#if defined(__clang__) && __clang_major__ >= 18 && __clang_major__ < 22 && !defined(__apple_build_version__)
#define STORMFOLD_DETAIL_EVEX512 ",evex512"
#else
#define STORMFOLD_DETAIL_EVEX512 ""
#endif
