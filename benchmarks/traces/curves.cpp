// Prints SimHash's threshold curves, of which docs/benchmarks.md has a part.
#include "curves.hpp"

#include <stormfold/group/simhash.hpp>

int main() {
    stormfold::SimHash embedder;
    curves::print_curves(embedder);
}
