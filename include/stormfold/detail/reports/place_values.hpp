#pragma once

// The types of `Summary::values`. They are public: include <stormfold/summary.hpp> for them.

#include <stormfold/record.hpp>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// One value of a place, and the suppressed records that had it.
struct ValueCount {
    std::string value{};  ///< As it was logged, cut to 63 bytes, with `\uXXXX` decoded. It may hold any byte.
    std::uint64_t count = 0;
    Time first{};  ///< On the policy's clock.
    Time last{};
    std::chrono::system_clock::time_point first_observed{};  ///< The same two moments on the wall clock.
    std::chrono::system_clock::time_point last_observed{};
};

/// What the suppressed records held at one place: a masked value, or a word that has been seen to vary.
struct PlaceValues {
    std::string name{};       ///< Its key or the word before it. A repeated name is numbered: `after`, `after.2`.
    std::uint64_t count = 0;  ///< Records that had a value there.
    std::string least{};      ///< Of a number, as it was logged: `900ms` is less than `1.2s`.
    std::string greatest{};   ///< Both are empty unless all the values are numbers that can be compared.
    double least_number = 0;  ///< The same two, in seconds, bytes or bits a second if they have a unit.
    double greatest_number = 0;
    /// Most frequent first: every value, or a few if `estimated`. A measurement such as `900ms` has none.
    std::vector<ValueCount> frequent{};
    std::uint64_t distinct = 0;  ///< 0 for a measurement.
    /// There were too many values to list. `distinct` is then within a few percent, and `frequent` has values that did
    /// occur, with counts and times that cover only some of their records. `least` and `greatest` are always exact.
    bool estimated = false;
    /// An estimate of the distinct values in all the storm's summaries so far, whose `distinct` cannot be added up.
    /// 0 for a measurement, or if there was no memory for it.
    std::uint64_t storm_distinct = 0;
    bool names_fault = false;  ///< It is likely to say what failed, as the peer of a call or an error code does.
};

}  // namespace stormfold::inline STORMFOLD_ABI
