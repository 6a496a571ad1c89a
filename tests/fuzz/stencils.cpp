// A record that fits a stencil must have the fingerprint that the scalar machine gives it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "stencil/trial.hpp"

// The first byte chooses the user's rules, the kernel and the changes that are tried on the rest.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stormfold;
    static const auto rule_sets = test::rule_sets();
    static const auto kernels = test::kernels_to_test(detail::mask::kernels);
    if (size == 0 || size > 600) return 0;
    test::Trial trial{rule_sets[data[0] % rule_sets.size()], *kernels[data[0] / rule_sets.size() % kernels.size()]};
    test::Mutator mutator{data[0]};
    if (!trial.counterexample({reinterpret_cast<const char*>(data) + 1, size - 1}, mutator, 40).empty()) std::abort();
    return 0;
}
