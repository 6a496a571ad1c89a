#pragma once

#include <stormfold/stream/assembled_record.hpp>

#include <cstdint>

#include "settings.hpp"

namespace cli {

/// Sets `settings.options.spill`, if `--spill` was given. Throws if the file cannot be used.
void open_spill(Settings& settings);

/// Keeps blank lines that came after their record had been suppressed, and so have no check of their own.
void spill_late_blank(const Settings& settings, const stormfold::AssembledRecord& blank,
                      const stormfold::AssembledRecord& start, std::uint64_t group);

/// `--unfold`. Throws if the file is not a spill, or if the output fails.
ExitStatus unfold(const Settings& settings);

}  // namespace cli
