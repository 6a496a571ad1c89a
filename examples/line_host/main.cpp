// A host that has only lines, such as a collector or a sidecar. It puts an assembler in front of the deduplicator, so
// that a trace is shown or suppressed whole.
//
//     line-host < app.log
#include <stormfold/stormfold.hpp>
#include <stormfold/stream/assembler.hpp>

#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>

int main() {
    std::ios::sync_with_stdio(false);

    // A filter outlives the crashes that it reads, so fatal records fold like any others.
    stormfold::Deduplicator<> dedup{{.always_pass = std::nullopt},
                                    [](const stormfold::Summary& summary) { std::cout << to_string(summary) << '\n'; }};

    const auto write_unless_repeat = [&](const stormfold::AssembledRecord& record) {
        const std::span<const std::string_view> tags{&record.source, record.source.empty() ? 0U : 1U};
        const bool is_whole = record.oddity == stormfold::Oddity::none && !record.continued;
        const stormfold::Record query{
            .text = record.text, .level = record.level.value_or(stormfold::Level::error), .tags = tags};
        if (!is_whole || dedup.check(query).should_log()) std::cout << record.bytes;
    };

    // A host with an event loop also calls `assembler.flush` and `dedup.poll` whenever its input goes quiet.
    stormfold::Assembler assembler;
    for (std::string line; std::getline(std::cin, line);) assembler.feed_line(line, write_unless_repeat);
    assembler.finish(write_unless_repeat);
    dedup.flush();
    return std::cout.flush() && !std::cin.bad() ? 0 : 1;
}
