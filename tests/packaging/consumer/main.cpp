#include <stormfold/stormfold.hpp>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>

int main() {
    std::uint64_t passed = 0;
    std::uint64_t suppressed = 0;
    stormfold::Deduplicator<> dedup{{.window = std::chrono::hours(1)}, [&](const stormfold::Summary& summary) {
                                        suppressed += summary.count;
                                        std::puts(to_string(summary).c_str());
                                    }};
    for (int attempt = 0; attempt < 1000; ++attempt) {
        if (dedup.check("attempt " + std::to_string(attempt) + ": connection refused").should_log()) ++passed;
    }
    dedup.flush();
    return passed == 1 && suppressed == 999 ? 0 : 1;
}
