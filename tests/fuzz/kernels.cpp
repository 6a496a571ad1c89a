// Every kernel must write what the scalar machine writes, and hash it to the same fingerprint.
#include <stormfold/mask/masker.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "mask/helpers.hpp"

// The first byte chooses the user's rules.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stormfold;
    static const auto rigs = [] {
        std::vector<std::vector<test::KernelMasker>> all;
        for (const MaskRules& rules : test::rule_sets()) all.push_back(test::on_every_kernel(rules));
        return all;
    }();
    if (size == 0) return 0;
    const auto& maskers = rigs[data[0] % rigs.size()];
    const std::string_view text{reinterpret_cast<const char*>(data) + 1, size - 1};

    if (!test::dissenter(maskers, text).empty()) std::abort();
    const Masker& fastest = maskers.front().masker;
    if (fastest.fingerprint(text, Murmur3{}) != Murmur3{}(test::normalized(fastest, text))) std::abort();
    std::string shown;
    fastest.display(text, shown);
    return 0;
}
