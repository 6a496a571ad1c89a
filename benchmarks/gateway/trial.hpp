#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace gateway {

/// The rate at which the required figures are stated.
inline constexpr unsigned nominal_rate = 45'000;

/// What to run.
struct Trial {
    unsigned seconds = 600;
    unsigned rate = nominal_rate;
    bool through_tool = false;
    bool new_users = false;
    bool counts_only = false;
    std::string model{};  ///< Empty for SimHash.
    std::string spill{};
    std::string csv{};
    std::uint64_t write = 0;
};

/// The trial, or the status to exit with once help or a mistake has been printed.
std::variant<Trial, int> parse_arguments(int argc, const char* const* argv);

}  // namespace gateway
