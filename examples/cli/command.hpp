#pragma once

#include "settings.hpp"

namespace cli {

/// `--run`: runs the command, and folds each of its two streams on a thread of its own.
///
/// Returns the command's status, or ends the process by the signal that killed the command. If the output or the model
/// cannot be opened it throws, and the command has not been started.
ExitStatus run_command(const Settings& settings);

}  // namespace cli
