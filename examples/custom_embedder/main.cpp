// Plugs an embedder of one's own into a Deduplicator. This one compares the sets of classes in two traces, and so
// joins two that SimHash, which also weighs methods and their order, keeps apart.
#include <stormfold/stormfold.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <optional>
#include <set>
#include <string>

namespace {

struct ClassSet {
    using Vector = std::set<std::string>;

    static constexpr double default_threshold = 0.9;

    /// Returning nothing lets the record pass.
    static std::optional<Vector> embed(const stormfold::Signature& signature) {
        if (signature.frames.empty()) return std::nullopt;
        Vector classes;
        for (const stormfold::Frame& frame : signature.frames) {
            classes.insert(frame.function.substr(0, frame.function.rfind('.')));
        }
        return classes;
    }

    /// The cosine of two sets.
    static double similarity(const Vector& first, const Vector& second) {
        const auto shared = std::ranges::count_if(first, [&](const auto& name) { return second.contains(name); });
        return static_cast<double>(shared) / std::sqrt(static_cast<double>(first.size() * second.size()));
    }
};

struct Policy : stormfold::DefaultPolicy {
    using Embedder = ClassSet;
};

}  // namespace

int main() {
    // Neither trace has a frame of the application, so the embedder decides.
    const char* const on_read =
        "ERROR [http-3] Connection lost\n"
        "java.net.SocketException: Connection reset\n"
        "\tat java.base/sun.nio.ch.SocketChannelImpl.read(SocketChannelImpl.java:426)\n"
        "\tat java.base/sun.nio.ch.SocketAdaptor.receive(SocketAdaptor.java:192)";
    const char* const on_write =
        "ERROR [http-8] Connection lost\n"
        "java.net.SocketException: Connection reset\n"
        "\tat java.base/sun.nio.ch.SocketChannelImpl.write(SocketChannelImpl.java:532)\n"
        "\tat java.base/sun.nio.ch.SocketAdaptor.send(SocketAdaptor.java:207)";

    stormfold::Deduplicator<Policy> dedup{
        {}, [](const stormfold::Summary& summary) { std::puts(to_string(summary).c_str()); }};
    for (const char* const text : {on_read, on_write, on_write}) {
        if (dedup.check(text).should_log()) std::puts(text);
    }
}
