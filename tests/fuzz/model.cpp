// Any file is refused with a ModelError that names it, or loads as a model that gives unit vectors or nothing.

#include <stormfold/minilm/embedder.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const int descriptor = memfd_create("model", 0);
    static const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) != static_cast<ssize_t>(size)) std::abort();

    try {
        const auto vector = stormfold::MiniLm{path}.embed_text("Disks full. No space");
        if (vector && !(std::abs(stormfold::MiniLm::similarity(*vector, *vector) - 1) < 1e-3)) std::abort();
    } catch (const stormfold::ModelError& error) {
        if (!std::string_view{error.what()}.starts_with(path)) std::abort();
    }
    return 0;
}
