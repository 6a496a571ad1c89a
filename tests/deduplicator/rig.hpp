#pragma once

#include <stormfold/stormfold.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/harness.hpp"

namespace rig {

using namespace std::chrono_literals;

/// SimHash, with a step before it that a test can make slow or fail.
struct Scripted {
    using Vector = stormfold::SimHash::Vector;
    static constexpr double default_threshold = stormfold::SimHash::default_threshold;

    [[nodiscard]] std::optional<Vector> embed(const stormfold::Signature& signature) const {
        if (before && !before()) return std::nullopt;
        return simhash.embed(signature);
    }
    [[nodiscard]] double similarity(const Vector& one, const Vector& other) const {
        return simhash.similarity(one, other);
    }

    std::function<bool()> before{};
    stormfold::SimHash simhash{};
};

struct Inline : stormfold::DefaultPolicy {
    using Embedder = Scripted;
    using Clock = support::TestClock;
};

struct OnWorker : Inline {
    static constexpr bool embed_on_worker = true;
};

/// A deduplicator with its clock and its summaries.
template <class Policy = Inline>
struct Rig {
    explicit Rig(stormfold::Options options = {}, Scripted embedder = {})
        : dedup(std::move(options), collector.handler(), {.embedder = std::move(embedder), .clock = clock}) {}

    stormfold::Verdict offer(std::string_view text) { return dedup.check(text).verdict; }

    support::TestClock clock;
    support::Collector collector;
    stormfold::Deduplicator<Policy> dedup;
};

/// A refused connection in the application's function `site`, reached from `caller`.
inline std::string java_trace(std::string_view site, std::string_view caller, std::string_view user = "alice") {
    std::string text = "2031-03-04 10:15:02.117 [pool-1-thread-3] ERROR com.acme.web.Filter - request of ";
    text.append(user).append(" failed\njava.net.ConnectException: Connection refused\n");
    text.append("\tat java.base/sun.nio.ch.Net.connect(Net.java:579)\n");
    text.append("\tat com.acme.data.Orders.").append(site).append("(Orders.java:41)\n");
    text.append("\tat com.acme.web.Routes.").append(caller).append("(Routes.java:17)\n");
    return text.append("\tat java.base/java.lang.Thread.run(Thread.java:840)");
}

/// A fault with no application frame, which only the embedder can match. The calls differ far from the throw.
inline std::string library_trace(std::string_view outermost) {
    std::string text = "java.net.SocketException: Connection reset\n";
    for (const char* function : {"implRead", "read", "fill", "receive", "decode", "dispatch", "poll"}) {
        text.append("\tat java.base/sun.nio.ch.NioSocketImpl.").append(function).append("(NioSocketImpl.java:328)\n");
    }
    return text.append("\tat java.base/java.lang.Thread.").append(outermost).append("(Thread.java:840)");
}

}  // namespace rig
