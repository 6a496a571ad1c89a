#pragma once

// Runs the masking rules on an example whose places are unknown, to learn whether the places can change a ruling.

#include <stormfold/detail/mask/scanner.hpp>
#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/stencil/stencil.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI::detail::stencil {

/// Answers the rules' questions about an example's bytes.
///
/// Where a place could give either answer, the probe picks one and remembers what that says of the byte. The rule is
/// then run again until every combination has been tried. It also notes how far from its token the rule looked.
class Probe {
public:
    /// Lets the `size` digits at `begin` appear as `length` digits. The positions after them move accordingly.
    struct Stretch {
        std::size_t begin = 0;
        std::size_t size = 0;
        std::size_t length = 0;
    };

    /// `classes` has an entry for each byte of the example.
    Probe(std::string_view example, const Classes* classes, Stretch stretch) noexcept
        : example_(example), classes_(classes), stretch_(stretch) {}

    [[nodiscard]] std::size_t size() const noexcept { return example_.size() + stretch_.length - stretch_.size; }

    /// Whether the byte at `at` passes a test, on this path.
    [[STORMFOLD_NOINLINE]] bool passes(std::size_t at, const auto& test) noexcept {
        const std::size_t source = visit(at);
        const Classes classes = classes_at(source);
        return classes == 0 ? test(byte_at(source)) : place_passes(at, classes, passing_of(test));
    }

    /// For a rule that needs the byte itself. The probe gives up if it lies in a place.
    [[STORMFOLD_NOINLINE]] char exact(std::size_t at) noexcept {
        const std::size_t source = visit(at);
        if (classes_at(source) != 0) give_up();
        return byte_at(source);
    }

    /// The same for a stretch of bytes.
    [[STORMFOLD_NOINLINE]] std::string_view exact(mask::Token token) noexcept {
        for (std::size_t at = token.begin; at < token.end; ++at) exact(at);
        return gave_up_ || token.empty() ? std::string_view{} : example_.substr(visit(token.begin), token.size());
    }

    /// Whether the byte is in a place of digits or hex digits.
    bool is_in_place(std::size_t at) noexcept {
        const Classes classes = classes_at(visit(at));
        return classes != 0 && form_of(classes) < Form::ruled;
    }

    /// Whether `holds()`, which asks this probe, is true on every path. False too if they are too many.
    bool always(const auto& holds) noexcept {
        constexpr int most_paths = 64;
        for (int path = 0; path < most_paths && holds() && !gave_up_; ++path) {
            // The next path answers no at this one's last yes.
            const std::uint64_t yeses = ~refusals_ & ((std::uint64_t{1} << forks_) - 1);
            if (yeses == 0) return true;
            const std::uint64_t last = std::bit_floor(yeses);
            refusals_ = (refusals_ & (last - 1)) | last;
            forks_ = 0;
        }
        return false;
    }

    /// Whether a rule that started outside the place looked past its nearest byte, and so may feel its length.
    [[nodiscard]] bool looked_into(mask::Token place, mask::Token from) const noexcept {
        if (place.begin >= from.end) return highest_ > static_cast<std::ptrdiff_t>(place.begin);
        return place.end > from.begin || lowest_ + 1 < static_cast<std::ptrdiff_t>(place.end);
    }

private:
    /// A bit for each of `hex_digits` that a place may hold.
    using Candidates = std::uint32_t;

    static constexpr Candidates candidates_of(Classes classes) noexcept {
        return ((classes & decimal) != 0 ? 0x3ffU : 0U) | ((classes & lower_hex) != 0 ? 0x3fU << 10U : 0U) |
               ((classes & upper_hex) != 0 ? 0x3fU << 16U : 0U);
    }

    static constexpr Candidates passing_of(const auto& test) noexcept {
        Candidates passing = 0;
        for (unsigned index = 0; index < hex_digits.size(); ++index)
            passing |= (test(hex_digits[index]) ? 1U : 0U) << index;
        return passing;
    }
    static constexpr Candidates passing_of(const ByteSet& set) noexcept { return set.hex_members; }

    [[STORMFOLD_NOINLINE]] bool place_passes(std::size_t at, Classes classes, Candidates passing) noexcept {
        if (form_of(classes) >= Form::ruled) return give_up();
        Candidates candidates = candidates_of(classes);
        for (std::size_t fork = 0; fork < forks_; ++fork) {
            if (narrowed_[fork].at == at) candidates = narrowed_[fork].candidates;
        }
        passing &= candidates;
        if (passing == 0 || passing == candidates) return passing != 0;
        if (forks_ == narrowed_.size()) return give_up();
        const bool answer = (refusals_ >> forks_ & 1U) == 0;
        narrowed_[forks_++] = {at, answer ? passing : candidates & ~passing};
        return answer;
    }

    /// Notes a look at `at`, and gives its position in the example. One before the start has wrapped round.
    std::size_t visit(std::size_t at) noexcept {
        auto source = static_cast<std::ptrdiff_t>(at);
        if (source >= static_cast<std::ptrdiff_t>(stretch_.begin)) {
            const bool inside = at < stretch_.begin + stretch_.length;
            source = static_cast<std::ptrdiff_t>(inside ? stretch_.begin : at - stretch_.length + stretch_.size);
        }
        lowest_ = (std::min)(lowest_, source);
        highest_ = (std::max)(highest_, source);
        return static_cast<std::size_t>(source);
    }

    [[nodiscard]] char byte_at(std::size_t source) const noexcept { return mask::Text{example_}[source]; }
    [[nodiscard]] Classes classes_at(std::size_t source) const noexcept {
        return source < example_.size() ? classes_[source] : Classes{0};
    }

    bool give_up() noexcept {
        gave_up_ = true;
        return false;
    }

    struct Narrowed {
        std::size_t at;
        Candidates candidates;
    };

    std::string_view example_;
    const Classes* classes_;
    Stretch stretch_;
    std::ptrdiff_t lowest_ = PTRDIFF_MAX;
    std::ptrdiff_t highest_ = -1;
    bool gave_up_ = false;
    std::size_t forks_ = 0;       // Questions on this path that could go either way.
    std::uint64_t refusals_ = 0;  // A bit for each of those that this path answers with no.
    std::array<Narrowed, 32> narrowed_;
};

/// A byte of a `ProbedText`. Comparing or classifying it asks the probe, and any other use needs the byte itself.
struct ProbedByte {
    Probe* probe;
    std::size_t at;

    [[nodiscard]] bool passes(const auto& test) const noexcept { return probe->passes(at, test); }

    operator char() const noexcept { return probe->exact(at); }

    friend bool operator==(ProbedByte byte, char other) noexcept {
        return byte.passes([other](char c) { return c == other; });
    }
    friend bool equals_in_any_case(ProbedByte byte, char lower) noexcept {
        return byte.passes([lower](char c) { return detail::equals_in_any_case(c, lower); });
    }
};

/// An example's bytes, with every look going through a probe.
class ProbedBytes {
public:
    explicit ProbedBytes(Probe& probe) noexcept : probe_(&probe) {}

    ProbedByte operator[](std::size_t at) const noexcept { return {probe_, at}; }
    [[nodiscard]] std::size_t size() const noexcept { return probe_->size(); }
    [[nodiscard]] std::string_view slice(std::size_t begin, std::size_t end) const noexcept {
        return probe_->exact({begin, end});
    }

    friend bool is_in_place(ProbedBytes text, std::size_t at) noexcept { return text.probe_->is_in_place(at); }

private:
    Probe* probe_;
};

using ProbedText = mask::Looks<ProbedBytes>;

}  // namespace stormfold::inline STORMFOLD_ABI::detail::stencil
