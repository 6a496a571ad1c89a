// No file makes the spill's reader crash or hang, whether or not its checksums hold.
#include <stormfold/detail/spill/merger.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <string_view>

// The input is the start of a file. What follows its first segment's header is also decoded with no check of the sum.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stormfold::detail::spill;
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (constexpr std::size_t start = Geometry::header_size + segment_header_size; size > start) {
        for (Decoder decoder(bytes.substr(start)); decoder.next();) {
            if (decoder.text().size() > 16 * size || decoder.example().level > stormfold::Level::fatal) std::abort();
        }
    }
    Geometry geometry;
    if (!geometry.parse(bytes).empty()) return 0;
    std::istringstream file{std::string(bytes)};
    Merger merger(file, geometry);
    std::uint64_t turn = 0;
    while (const Decoder* const decoder = merger.next()) {
        if (decoder->turn() < turn || (merger.text().size() > 16 * size && !decoder->piece())) std::abort();
        turn = decoder->turn();
    }
    return 0;
}
