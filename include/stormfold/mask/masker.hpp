#pragma once

#include <stormfold/detail/mask/machine.hpp>
#include <stormfold/detail/mix.hpp>
#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/hash/hasher.hpp>
#include <stormfold/hash/murmur.hpp>
#include <stormfold/mask/normalizer.hpp>
#include <stormfold/mask/rules.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI {

class Masker;

namespace detail::mask {
inline const Machine& machine_of(const Masker& masker) noexcept;
}  // namespace detail::mask

/// The default Normalizer. It masks numbers, addresses, ids, times and thread names, and keeps the numbers that name a
/// fault. docs/templates.md has examples.
///
///     const Masker masker;
///     masker.fingerprint("took 900ms, status 503", Murmur3{});  // as for "took 1.2s, status 503", but not for 404
///
/// It may be used from many threads at once. Every call takes time linear in the text and reads nothing outside it.
class Masker {
public:
    Masker() noexcept = default;

    /// Rules that `validate` refuses throw `std::invalid_argument`, or abort where exceptions are off.
    explicit Masker(MaskRules rules) {
        if (const std::string_view problem = validate(rules); !problem.empty()) detail::reject(problem);
        machine_ = detail::mask::Machine{std::move(rules)};
    }

    /// The hash of what `normalize` gives, using about 7 KB of stack and no heap. Any hasher but `Murmur3` sees
    /// normalized text of more than 4096 bytes in pieces of that size, and their hashes are mixed in order.
    template <Hasher H>
    [[nodiscard]] std::uint64_t fingerprint(std::string_view text, const H& hasher) const noexcept {
        if constexpr (std::same_as<H, Murmur3>) {
            detail::Murmur3Stream stream;
            auto take = [&stream](std::string_view piece) { stream.add(piece); };
            detail::mask::Output out{take};
            machine_.normalize(text, out);
            return stream.finish(out.rest());
        } else {
            std::optional<std::uint64_t> chain;
            auto take = [&](std::string_view piece) { chain = detail::mix(chain.value_or(0), hasher(piece)); };
            detail::mask::Output out{take};
            machine_.normalize(text, out);
            return chain ? detail::mix(*chain, hasher(out.rest())) : hasher(out.rest());
        }
    }

    /// Appends the bytes that are hashed: the text with one `value_mark` for each run of values.
    void normalize(std::string_view text, std::string& out) const {
        auto take = [&out](std::string_view piece) { out.append(piece); };
        detail::mask::Output pieces{take};
        machine_.normalize(text, pieces);
        take(pieces.rest());
    }

    /// Appends the text with placeholders such as `<NUM>` and `<ADDR>`. It runs at scalar speed.
    void display(std::string_view text, std::string& out) const { machine_.display(text, out); }

private:
    friend const detail::mask::Machine& detail::mask::machine_of(const Masker& masker) noexcept;

    detail::mask::Machine machine_;
};

static_assert(Normalizer<Masker>);

/// The masking kernel in use: "avx512", "avx2", "neon" or "scalar". It is chosen once, as the fastest that the CPU has,
/// unless the environment variable STORMFOLD_KERNEL names another.
STORMFOLD_DETAIL_ENTRY std::string_view kernel_name() noexcept;

/// Says why STORMFOLD_KERNEL is being ignored and what it could be. Gives an empty string if it is unset or obeyed.
STORMFOLD_DETAIL_ENTRY std::string kernel_problem();

inline const detail::mask::Machine& detail::mask::machine_of(const Masker& masker) noexcept { return masker.machine_; }

}  // namespace stormfold::inline STORMFOLD_ABI

#ifndef STORMFOLD_COMPILED
#include <stormfold/detail/mask/machine_entries.hpp>
#endif
