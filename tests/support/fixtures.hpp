#pragma once

// Reads tests/fixtures/runtimes, whose README gives the format.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

namespace stormfold::test {

/// A log file and the true boundaries of its records.
struct LabelledStream {
    std::string name;  ///< "java-jul", or with a wrapper "docker-java-jul"
    std::string bytes;
    std::vector<std::uint64_t> starts;  ///< the line at which each record starts, from 1
};

/// One report of a failure, and which failure it was.
struct LabelledRecord {
    std::string text;     ///< without the line ends before and after it
    std::string fault;    ///< records of different faults must never be merged
    std::string variant;  ///< the fault's name and more; records of one variant differ only in numbers
    std::string stream;   ///< the name of the stream that holds it
};

namespace fixture_files {

inline constexpr const char* streams_folder = STORMFOLD_FIXTURES "/runtimes/streams/";

inline std::ifstream open_stream_file(const std::string& name) {
    std::ifstream file{streams_folder + name, std::ios::binary};
    if (!file) throw std::runtime_error{"cannot read " + (streams_folder + name)};
    return file;
}

/// The names of the streams that have a file with this extension, sorted.
inline std::vector<std::string> stream_names(const char* extension) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator{streams_folder}) {
        if (entry.path().extension() == extension) names.push_back(entry.path().stem().string());
    }
    std::sort(names.begin(), names.end());
    return names;
}

inline LabelledStream read_stream(const std::string& name) {
    LabelledStream stream{name, {}, {}};
    std::getline(open_stream_file(name + ".log"), stream.bytes, '\0');
    auto starts = open_stream_file(name + ".starts");
    stream.starts.assign(std::istream_iterator<std::uint64_t>{starts}, {});
    return stream;
}

/// The text of the record that starts at `first_line`.
inline std::string record_at(const LabelledStream& stream, std::uint64_t first_line) {
    const auto start = std::find(stream.starts.begin(), stream.starts.end(), first_line);
    if (start == stream.starts.end()) throw std::runtime_error{"a label of " + stream.name + " is not at a record"};
    const std::uint64_t end_line = start + 1 == stream.starts.end() ? UINT64_MAX : start[1];
    std::string text;
    std::uint64_t line = 1;
    for (const char byte : stream.bytes) {
        if (line >= first_line && line < end_line) text += byte;
        if (byte == '\n') ++line;
    }
    text.erase(text.find_last_not_of("\r\n") + 1);
    text.erase(0, text.find_first_not_of('\n'));
    return text;
}

}  // namespace fixture_files

/// Every stream, in order of name. Throws if a file is missing.
inline std::vector<LabelledStream> labelled_streams() {
    std::vector<LabelledStream> streams;
    for (const auto& name : fixture_files::stream_names(".log")) streams.push_back(fixture_files::read_stream(name));
    return streams;
}

/// Every failure in the unwrapped streams, in their order. Throws if a file is missing or malformed.
inline std::vector<LabelledRecord> labelled_records() {
    std::vector<LabelledRecord> records;
    for (const auto& name : fixture_files::stream_names(".labels")) {
        const LabelledStream stream = fixture_files::read_stream(name);
        auto labels = fixture_files::open_stream_file(name + ".labels");
        std::uint64_t line = 0;
        for (std::string variant; labels >> line >> variant;) {
            records.push_back(
                {fixture_files::record_at(stream, line), variant.substr(0, variant.find('/')), variant, name});
        }
        if (!labels.eof()) throw std::runtime_error{name + ".labels is malformed"};
    }
    return records;
}

}  // namespace stormfold::test
