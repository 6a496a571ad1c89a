#pragma once

#include <stormfold/detail/group/trace.hpp>
#include <stormfold/detail/text/scan.hpp>
#include <stormfold/detail/words/table.hpp>

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// Finds stacks whose frames hold data, such as the name of a temporary folder, so that each seems to have a new site.
///
/// Two real faults differ in an exception's type, in a function or in some line number. So once four sites have come
/// that agree in all of those, such a record is to be read as plain text, whose template learns what varies. Any thread
/// may call it.
class VaryingFrames {
public:
    /// A hash of each `line 7` and `cart.js:7:3`, of the functions and of the types. 0 if there is no line number.
    [[nodiscard]] static std::uint64_t code_of(Text record, const Trace& trace) noexcept {
        static constexpr ByteSet is_in_position{"0123456789:"};
        std::uint64_t all = 0;
        for (Text rest = record; !(rest = from_digit(rest)).empty(); rest = drop(rest, skip<is_in_position>(rest))) {
            const Text lead = take_last(take(record, record.size() - rest.size()), 8);
            const words::Roles ending = words::word_table.roles(before(after_last(lead, "."), ":|("));
            if (lead.ends_with("line ") || (ending & words::in_message::code_file) != 0)
                all = hash(all, take(rest, skip<is_in_position>(rest)));
        }
        if (all == 0) return 0;
        for (const Frame& frame : trace.signature.frames) all = hash(all, frame.function);
        return mix(all, trace.types);
    }

    [[nodiscard]] bool has(std::uint64_t code) const noexcept { return std::popcount(sites_of(code)) >= 4; }

    void add(std::uint64_t code, std::uint64_t site) noexcept {
        if (code != 0) entries_[code % entries_.size()] = code >> 32U << 32U | sites_of(code) | 1U << site % 32;
    }

private:
    [[nodiscard]] std::uint32_t sites_of(std::uint64_t code) const noexcept {
        const std::uint64_t entry = entries_[code % entries_.size()];
        return (entry ^ code) >> 32U == 0 ? static_cast<std::uint32_t>(entry) : 0;
    }

    std::array<std::atomic<std::uint64_t>, 1024> entries_{};  // Half of a hash, then a bit for each of its sites.
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
