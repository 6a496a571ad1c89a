// The trace reader on any bytes: it must stay in bounds, keep its results bounded and ignore CRLF.
#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/group/trace.hpp>
#include <stormfold/group/simhash.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

void require(bool condition) {
    if (!condition) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const stormfold::detail::PartsOf<stormfold::DefaultPolicy> parts{{}};
    static const stormfold::detail::TraceReader reader{{{"com.shop"}, {"/opt/"}}};
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    const auto trace = reader.read(text, parts);
    if (!trace) return 0;

    const stormfold::Signature& signature = trace->signature;
    require(signature.frames.size() <= stormfold::detail::trace::Site::max_frames);
    require(signature.site == 0 || signature.site < signature.frames.size());
    require(trace->aliases.overlap(trace->aliases));
    require(stormfold::SimHash{}.embed(signature).has_value());

    if (text.find_first_of("\\\r\x1b") != std::string_view::npos) return 0;
    std::string saved;
    for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
    const auto again = reader.read(saved, parts);
    require(again && again->identity == trace->identity);
    return 0;
}
