#pragma once

// All that `stormfold::compiled` holds. Its one source file includes this header, with STORMFOLD_COMPILED defined.

#include <stormfold/detail/c/functions.hpp>
#include <stormfold/detail/engine/stages.hpp>
#include <stormfold/detail/mask/machine_entries.hpp>
#include <stormfold/detail/reports/summary_line.hpp>
#include <stormfold/detail/reports/summary_object.hpp>
#include <stormfold/detail/reports/summary_parser.hpp>
#include <stormfold/detail/stream/assembly.hpp>
#include <stormfold/detail/stream/level_entry.hpp>

namespace stormfold::inline STORMFOLD_ABI::detail {

template class PartsOf<DefaultPolicy>;

}  // namespace stormfold::inline STORMFOLD_ABI::detail
