#pragma once

#include <stormfold/stream/assembler.hpp>

#include "support/fixtures.hpp"

#include <cstdint>
#include <fstream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace stream_test {

using Lines = std::vector<std::uint64_t>;
using Strings = std::vector<std::string>;

/// An `AssembledRecord` that outlives the sink.
struct Copy {
    std::string bytes;
    std::string text;
    std::string source;
    std::uint64_t line = 0;
    std::optional<stormfold::Level> level;
    stormfold::Oddity oddity = stormfold::Oddity::none;
    bool continued = false;
    std::uint64_t record_line = 0;
    std::uint64_t repeats = 1;

    bool operator==(const Copy&) const = default;
};

struct Collected {
    std::vector<Copy> records;

    void operator()(const stormfold::AssembledRecord& r) {
        records.push_back({std::string{r.bytes}, std::string{r.text}, std::string{r.source}, r.line, r.level, r.oddity,
                           r.continued, r.record_line, r.repeats});
    }

    template <class Field>
    [[nodiscard]] std::vector<Field> each(Field Copy::* field) const {
        std::vector<Field> values;
        values.reserve(records.size());
        for (const Copy& record : records) values.push_back(record.*field);
        return values;
    }

    [[nodiscard]] std::string bytes() const {
        std::string all;
        for (const Copy& record : records) all += record.bytes;
        return all;
    }
};

inline Collected assemble(std::string_view input, const stormfold::AssemblerOptions& options = {}) {
    Collected out;
    stormfold::Assembler assembler{options};
    assembler.feed(input, out);
    assembler.finish(out);
    return out;
}

/// Each chunk is a string of its own, so that a sanitizer sees any use of it after the call.
inline Collected assemble_in_chunks(std::string_view input, std::size_t longest,
                                    const stormfold::AssemblerOptions& options = {}) {
    std::minstd_rand random{static_cast<unsigned>(longest)};
    Collected out;
    stormfold::Assembler assembler{options};
    while (!input.empty()) {
        const std::string chunk{input.substr(0, random() % (longest + 1))};
        assembler.feed(chunk, out);
        input.remove_prefix(chunk.size());
    }
    assembler.finish(out);
    return out;
}

/// Without their line ends.
inline Strings split_lines(std::string_view text) {
    Strings lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

using Labelled = stormfold::test::LabelledStream;

/// The streams of cases.txt, where `#` names a case and `>` in the first column marks the start of a record.
inline std::vector<Labelled> written_cases() {
    std::vector<Labelled> cases;
    std::uint64_t number = 0;
    std::ifstream file{STORMFOLD_STREAM_CASES};
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with('#')) {
            cases.push_back({line, {}, {}});
            number = 0;
            continue;
        }
        ++number;
        if (line.starts_with('>')) cases.back().starts.push_back(number);
        cases.back().bytes += line.substr(std::min<std::size_t>(line.size(), 2)) + '\n';
    }
    if (cases.empty()) throw std::runtime_error{"cannot read " STORMFOLD_STREAM_CASES};
    return cases;
}

/// The written cases, and what real programs printed.
inline std::vector<Labelled> all_streams() {
    std::vector<Labelled> streams = written_cases();
    const std::vector<Labelled> captured = stormfold::test::labelled_streams();
    streams.insert(streams.end(), captured.begin(), captured.end());
    return streams;
}

inline std::string prefixed(std::string_view prefix, std::string_view text) {
    std::string log;
    for (const std::string& line : split_lines(text)) log.append(prefix).append(line).append("\n");
    return log;
}

/// What real programs printed, where no wrapper is around it.
inline std::vector<Labelled> unwrapped_streams() {
    std::vector<Labelled> streams = stormfold::test::labelled_streams();
    std::erase_if(streams, [](const Labelled& stream) {
        const Copy first = assemble(stream.bytes).records.at(0);
        return !first.bytes.starts_with(first.text);
    });
    return streams;
}

}  // namespace stream_test
