#pragma once

#include <fstream>
#include <iterator>
#include <string>

inline std::string golden(const std::string& name) {
    std::ifstream file(STORMFOLD_GOLDEN "/" + name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}
