// The library in a host that has included its own headers first. .ci/platforms compiles it, and nothing runs it.

#include "host_headers.hpp"

#ifdef AS_MSVC
#include <unistd.h>  // MSVC has none, and the library asks first.

// The system's headers have been read. From here on, the compiler passes for MSVC.
#undef __GNUC__
#undef __clang__
#undef __x86_64__
#undef __declspec  // It is a keyword there, and a macro for an attribute in MinGW.
#endif

#include <stormfold/sinks/gate.hpp>
#include <stormfold/sinks/stack_cache.hpp>
#include <stormfold/spill.hpp>
#include <stormfold/stormfold.hpp>
#include <stormfold/stream/assembler.hpp>
#include <stormfold/stream/event_time.hpp>

#ifdef AS_MSVC
static_assert(stormfold::detail::mask::kernels.size() == 1, "MSVC gets the scalar masker alone");
#endif

template class stormfold::Deduplicator<>;
template class stormfold::Gate<>;
