#pragma once

#include <stormfold/version.hpp>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace stormfold::inline STORMFOLD_ABI {

/// A model could not be loaded or saved. `what()` is "FILE: cause".
class ModelError : public std::runtime_error {
public:
    ModelError(const std::filesystem::path& file, const std::string& cause)
        : std::runtime_error{file.string() + ": " + cause} {}
};

}  // namespace stormfold::inline STORMFOLD_ABI
