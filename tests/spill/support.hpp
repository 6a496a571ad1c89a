#pragma once

#include <stormfold/spill.hpp>
#include <stormfold/stormfold.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/harness.hpp"

namespace spill_test {

using namespace std::chrono_literals;
using stormfold::Spill;
using stormfold::SpillReader;
using Texts = std::vector<std::string>;

inline constexpr std::uint64_t kib = 1024;

/// A path in a folder of its own, which is removed with it.
class TempFile {
public:
    TempFile() { create_directory(folder_); }
    ~TempFile() { remove_all(folder_); }
    TempFile(const TempFile&) = delete;
    TempFile& operator=(const TempFile&) = delete;

    [[nodiscard]] std::filesystem::path path() const { return folder_ / "test.spill"; }

    [[nodiscard]] std::string read() const {
        std::ostringstream bytes;
        bytes << std::ifstream(path(), std::ios::binary).rdbuf();
        return std::move(bytes).str();
    }

    void write(const std::string& bytes) const { std::ofstream(path(), std::ios::binary) << bytes; }

private:
    std::filesystem::path folder_ =
        std::filesystem::temp_directory_path() / ("stormfold-spill-" + std::to_string(std::random_device{}()));
};

inline void ignore(const stormfold::Summary& /*summary*/) {}

/// No window ends, however slowly a test runs.
inline stormfold::Options options_with(std::shared_ptr<Spill> spill) {
    return {.window = 1h, .spill = std::move(spill)};
}

inline Texts texts_of(SpillReader& reader) {
    Texts texts;
    while (const stormfold::SpilledRecord* record = reader.next()) texts.emplace_back(record->text);
    return texts;
}

/// The records of a spill that must be sound.
inline Texts unfold(const TempFile& file) {
    const auto reader = SpillReader::open(file.path());
    Texts texts = texts_of(*reader);
    REQUIRE(reader->skipped().empty());
    return texts;
}

inline bool ends_with(const Texts& all, const Texts& end) {
    return end.size() <= all.size() && std::equal(end.rbegin(), end.rend(), all.rbegin());
}

/// Record `index` of the stream `stream`, which it names. Between them the statements have every kind of field: at
/// either end of the record, of fixed and of changing size, in each case of hexadecimal, and names.
inline std::string record_of(std::uint64_t stream, std::uint64_t index) {
    static constexpr std::array<std::string_view, 9> statements{
        "%t ERROR request %n failed after %n ms on 10.0.%b.%b:%n",
        "%b worker gave up on job %x-%x with checksum 0x%x",
        "%t cache entry %X is stale, and so is %m",
        "%t session of user=%w has expired",
        "transfer of %l bytes from offset %l was cut short",
        "%M  3 %T queue overflow\r\n\tdepth %n",
        "{\"msg\":\"d\xc3\xa9lai d\xc3\xa9pass\xc3\xa9\",\"took\":%n.%b,\"id\":\"%x%x%x%x\"}",
        "%t upstream closed\njava.net.ConnectException: Connect to 10.9.%b.%b failed\n"
        "\tat com.shop.cart.Client.call(Client.java:12)\n\tat com.shop.cart.Service.load(Service.java:34)\n"
        "\tat com.shop.cart.%c.handle(Handler.java:56)\n\tat java.base/java.lang.Thread.run(Thread.java:840)",
        "%t disk \x1b[31mfull\x1b[0m at block %n \xff\xfe",
    };
    std::uint64_t state = stream << 32U | index;
    const auto random = [&] { return state = stormfold::detail::mix(state, 1); };
    const auto digits = [&](std::string_view alphabet, std::size_t size) {
        std::string out;
        while (out.size() < size) out += alphabet[random() % alphabet.size()];
        return out;
    };
    const auto padded = [](std::uint64_t value, std::uint64_t limit) {
        return std::to_string(limit + value % limit).substr(1);
    };
    std::string time = "09:" + padded(index / 3000 % 60, 100) + ':' + padded(index / 50 % 60, 100);
    const auto value = [&](char kind) -> std::string {
        if (kind == 't') return "2026-03-01T" + time + '.' + padded(index * 20, 1000) + 'Z';
        if (kind == 'T') return time;
        if (kind == 'M') return std::array{"Jan", "Feb", "Mar"}[random() % 3];
        if (kind == 'n') return digits("123456789", 1 + random() % 7);
        if (kind == 'l') return digits("123456789", 6 + random() % 9);
        if (kind == 'b') return std::to_string(random() % 256);
        if (kind == 'x') return '7' + digits("0123456789abcdef", 9);
        if (kind == 'X') return '7' + digits("0123456789ABCDEF", 15);
        if (kind == 'm') return '7' + digits("0123456789abcdefABCDEF", 15);
        return kind == 'w' ? support::word(random() % 100'000) : std::array{"Cart", "Refund"}[random() % 2];
    };
    std::string_view rest = statements[random() % statements.size()];
    const std::size_t first_line = (std::min)(rest.find('\n'), rest.size());
    const std::string statement =
        std::string(rest).insert(first_line, " #" + std::to_string(stream) + '/' + std::to_string(index));
    std::string record;
    rest = statement;
    for (std::size_t at = 0; (at = rest.find('%')) != std::string_view::npos; rest.remove_prefix(at + 2))
        record.append(rest.substr(0, at)).append(value(rest[at + 1]));
    return record.append(rest);
}

inline std::size_t stream_of(const std::string& record) { return std::stoul(record.substr(record.find('#') + 1)); }

/// Checks that many records of a stream, and gives those that were suppressed.
template <class Dedup>
Texts storm(Dedup& dedup, std::uint64_t stream, std::uint64_t count) {
    Texts suppressed;
    for (std::uint64_t index = 0; index < count; ++index) {
        std::string text = record_of(stream, index);
        if (!dedup.check(text).should_log()) suppressed.push_back(std::move(text));
    }
    return suppressed;
}

/// The same, as one run of a service.
inline Texts run(const TempFile& file, std::uint64_t size, std::uint64_t stream, std::uint64_t count) {
    stormfold::Deduplicator<> dedup{options_with(Spill::open(file.path(), size)), ignore};
    return storm(dedup, stream, count);
}

}  // namespace spill_test
