#pragma once

#include <stormfold/detail/stencil/cache.hpp>
#include <stormfold/mask/masker.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "mask/helpers.hpp"

namespace stormfold::test {

/// Changes a record in and beside its values, in the ways that are most likely to change a ruling.
class Mutator {
public:
    explicit Mutator(std::uint64_t seed) : random_(seed) {}

    /// As a storm would: some digits and hex digits get others, and some numbers another length.
    std::string refreshed(std::string text) {
        for (std::size_t at = 0; at < text.size(); ++at) {
            if (!detail::is_digit(text[at]) || below(3) != 0) continue;
            const std::size_t kind = below(12);
            text[at] = "0123456789abcdef"[below(kind == 0 ? 16 : 10)];
            if (kind == 1) text.insert(at++, 1, static_cast<char>('0' + below(10)));
            if (kind == 2) text.erase(at, 1);
        }
        return text;
    }

    /// One token, or the byte after it, is replaced by something that a rule cares about.
    std::string provoked(std::string text) {
        const detail::mask::Text view{text};
        std::size_t begin = view.skip(below(text.size() + 1), [](char c) { return !detail::is_digit(c); });
        if (below(4) == 0) begin = below(text.size() + 1);
        if (below(2) == 0) begin = view.skip_back(begin, detail::is_alnum, 40);
        const std::size_t size = view.skip(begin, below(2) == 0 ? detail::is_alnum : detail::is_hex) - begin;
        switch (below(5)) {
            case 0:
                return text.replace(begin, size, drawn(size, "abcdef"));
            case 1:
                return text.replace(begin, size, drawn(1 + below(18), "0123456789"));
            case 2:
                return text.replace(begin + size, 1, drawn(1, " =:-.,/[]()_\n\x1b"));
            case 3: {  // Keeps the length, so that it reaches the places that vectors compare.
                const std::string padded = drawn(size, "0") + piece();
                return text.replace(begin, size, padded.substr(padded.size() - size));
            }
            default:
                return text.replace(begin, size, piece());
        }
    }

    std::size_t below(std::size_t limit) { return random_() % limit; }

private:
    std::string drawn(std::size_t size, std::string_view alphabet) {
        std::string out(size, ' ');
        for (char& c : out) c = alphabet[below(alphabet.size())];
        return out;
    }

    std::string piece() {
        static const std::vector<std::string> pieces{
            "0",    "7",    "200",    "404",  "503",   "550", "5",    "1006", "00942", "2147483649", "80070005",
            "ec",   "1ec",  "dec",    "Feb",  "b",     "ms",  "rows", "0x1f", "5xx",   "E1001",      "beef",
            "code", "exit", "status", "main", "error", "GET", "user", "ORA",  "m",     "shard",      "µs"};
        return pieces[below(pieces.size())];
    }

    std::mt19937_64 random_;
};

/// A cache of stencils beside the scalar machine.
class Trial {
public:
    Trial(const MaskRules& rules, const detail::mask::Kernel& kernel)
        : scalar_(detail::mask::on_kernel(Masker{rules}, detail::mask::kernels.back())),
          cache_(std::make_unique<detail::stencil::Cache>(detail::mask::machine_of(scalar_).rules(), kernel.name)) {}

    /// Treats the text as a record that has repeated.
    void teach(std::string_view text) {
        const detail::stencil::Stencil* const known = find(text);
        taught_ = known != nullptr ? known->fingerprint : scalar_.fingerprint(text, Murmur3{});
        if (known == nullptr)
            cache_->add({.text = text, .fingerprint = taught_, .family_key = taught_, .group_key = 1});
    }

    /// It is tried on every stencil of the record that was taught last, whatever keys the index knows.
    /// The text is copied to a block of its own size, so that a sanitizer sees any read outside it.
    const detail::stencil::Stencil* find(std::string_view text) {
        const std::vector<char> exact(text.begin(), text.end());
        const std::string_view record{exact.data(), exact.size()};
        const detail::stencil::Stencil* const hinted = cache_->find(record, 0).stencil;
        return hinted != nullptr ? hinted : cache_->find(record, 0, taught_).stencil;
    }

    /// False if the text fits a stencil whose fingerprint is not its own.
    bool agrees(std::string_view text) {
        const detail::stencil::Stencil* const stencil = find(text);
        fits += stencil != nullptr ? 1 : 0;
        return stencil == nullptr || stencil->fingerprint == scalar_.fingerprint(text, Murmur3{});
    }

    /// Warms the stencils on repeats of `text`, and gives a changed record that they get wrong, or "".
    std::string counterexample(const std::string& text, Mutator& mutator, int changes) {
        std::vector<std::string> repeats{text};
        const std::uint64_t fingerprint = scalar_.fingerprint(text, Murmur3{});
        teach(text);
        for (int repeat = 0; repeat < 12; ++repeat) {
            std::string next = repeat % 3 == 2 ? mutator.provoked(repeats.back()) : mutator.refreshed(text);
            if (scalar_.fingerprint(next, Murmur3{}) != fingerprint) continue;
            teach(next);
            repeats.push_back(std::move(next));
        }
        for (int change = 0; change < changes; ++change) {
            std::string changed = mutator.provoked(repeats[mutator.below(repeats.size())]);
            if (change % 3 == 0) changed = mutator.provoked(changed);
            if (change % 4 == 0) changed = mutator.refreshed(changed);
            if (!agrees(changed)) return changed;
        }
        return {};
    }

    std::size_t fits = 0;

private:
    Masker scalar_;
    std::uint64_t taught_ = 0;
    std::unique_ptr<detail::stencil::Cache> cache_;
};

}  // namespace stormfold::test
