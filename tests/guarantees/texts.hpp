#pragma once

// Texts for the tests that spell out their own records.

#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <string_view>

#include "templates/log.hpp"

namespace edges_test {

using namespace templates_test;

inline const std::string frames = "\n\tat com.shop.Cart.add(Cart.java:7)\n\tat com.shop.Web.post(Web.java:9)";

inline std::string words(std::mt19937& random, int count, std::string_view separator = " ") {
    std::string text = random_name(random);
    while (--count > 0) text.append(separator).append(random_name(random));
    return text;
}

inline std::string chinese(std::mt19937& random, std::size_t count) {
    std::string text;
    for (; count > 0; --count)
        text += {'\xe7', static_cast<char>(0x80 + random() % 20), static_cast<char>(0x80 + random() % 64)};
    return text;
}

/// How many of a statement's records a new log shows.
inline std::size_t shown_of(int records, const std::function<std::string()>& statement) {
    Log log;
    std::size_t shown = 0;
    for (; records > 0; --records) shown += log.shows(statement()) ? 1U : 0U;
    return shown;
}

}  // namespace edges_test
