#include "fold.hpp"

int main() {
    const Folded folded = fold_no_exceptions();
    return folded.passed == faults && folded.suppressed == faults * (rounds - 1) ? 0 : 1;
}
