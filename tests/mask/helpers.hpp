#pragma once

#include <stormfold/detail/mask/kernels.hpp>
#include <stormfold/mask/masker.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "support/kernels.hpp"
#include "support/on_kernel.hpp"

namespace stormfold::test {

struct KernelMasker {
    std::string_view name;
    Masker masker;
};

/// A Masker for each kernel under test. The last is the scalar machine.
inline std::vector<KernelMasker> on_every_kernel(const MaskRules& rules = {}) {
    std::vector<KernelMasker> maskers;
    for (const auto* kernel : kernels_to_test(detail::mask::kernels)) {
        maskers.push_back({kernel->name, detail::mask::on_kernel(Masker{rules}, *kernel)});
    }
    return maskers;
}

inline std::string normalized(const Masker& masker, std::string_view text) {
    std::string out;
    masker.normalize(text, out);
    return out;
}

/// The normalized text with "~" for each value.
inline std::string readable(const Masker& masker, std::string_view text) {
    std::string out = normalized(masker, text);
    std::replace(out.begin(), out.end(), value_mark, '~');
    return out;
}

/// The name of a kernel that disagrees with the scalar machine, or "".
inline std::string_view dissenter(const std::vector<KernelMasker>& maskers, std::string_view text) {
    const std::string expected = normalized(maskers.back().masker, text);
    for (std::size_t i = 0; i + 1 < maskers.size(); ++i) {
        if (normalized(maskers[i].masker, text) != expected) return maskers[i].name;
    }
    return {};
}

/// Rules of each sort that the kernels treat differently: none, kept words, fields, and entries that defeat the filter.
inline std::vector<MaskRules> rule_sets() {
    return {{},
            {.keep_after = {"shard", "exit_state", "lsn"}},
            {.mask_fields = {"user", "x-trace", "key"}},
            {.mask_fields = {"key"}, .keep_fields = {"user", "shard"}},
            {.keep_after = {"E", "v2", "错误码"}, .mask_fields = {"id", "名"}}};
}

}  // namespace stormfold::test
