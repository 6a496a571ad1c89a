#pragma once

#include <stormfold/detail/platform/attributes.hpp>
#include <stormfold/detail/spill/merger.hpp>
#include <stormfold/detail/spill/writers.hpp>
#include <stormfold/record.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI {

/// A spill could not be opened. `what()` is "FILE: cause".
class SpillError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// One record of a spill.
struct SpilledRecord {
    std::string_view text{};
    /// With the default clock it is up to 10 ms early, so records are not sorted by it.
    std::chrono::system_clock::time_point time{};
    Level level = Level::error;
    std::span<const std::string_view> tags{};
    std::uint64_t group = 0;  ///< The `StackHash` of the summary that counts it.
    /// `text` is the `Record::original`, which has its own line end if it had any.
    bool is_original = false;
};

/// A ring file of fixed size that keeps every suppressed record, until newer ones need the room.
///
///     stormfold::Deduplicator<> dedup{{.spill = stormfold::Spill::open("orders.spill")}, handler};
///
/// Any number of threads, deduplicators and adapters may share one. A record is in the file once its `check` has
/// returned, even if the process is then killed. Keeping it takes no lock and allocates nothing. One that would take
/// half of the file, or that a forked child suppresses, is counted in `Stats::unspilled`.
///
/// The file holds records as they were, secrets included, so only its owner may read it. It is mapped, so it must not
/// be truncated while it is open.
class Spill final : public detail::SpillHook {
public:
    /// Goes on in the spill at `path`, or creates one. `size` is from 64 KiB to 16 GiB; unset, it is the file's own,
    /// or 64 MiB. Gives null, says why in `problem` and leaves the file untouched if the disk is full, if another
    /// process is writing it, or if it is not a spill of that size.
    [[nodiscard]] static std::shared_ptr<Spill> open(const std::filesystem::path& path,
                                                     std::optional<std::uint64_t> size, std::string& problem) {
        detail::spill::Mapped mapped;
        problem = mapped.open(path, size);
        if (problem.empty()) return std::shared_ptr<Spill>(new Spill(std::move(mapped)));
        problem = detail::spill::about(path, problem);
        return nullptr;
    }

#ifdef __cpp_exceptions
    /// The same, but it throws `SpillError`.
    [[nodiscard]] static std::shared_ptr<Spill> open(const std::filesystem::path& path,
                                                     std::optional<std::uint64_t> size = {}) {
        std::string problem;
        if (std::shared_ptr<Spill> spill = open(path, size, problem)) return spill;
        throw SpillError(problem);
    }
#endif

    /// Keeps a record that the host has left out of its log with no `check`. False if it could not.
    bool append(const SpilledRecord& spilled) noexcept {
        Record record{.text = spilled.text, .level = spilled.level, .tags = spilled.tags};
        if (spilled.is_original) record.original = spilled.text;
        const std::uint64_t context = tag_context(spilled.tags) + static_cast<std::uint64_t>(spilled.level);
        const auto time = std::chrono::duration_cast<std::chrono::nanoseconds>(spilled.time.time_since_epoch());
        return keep({record, 0, context, spilled.group, time.count(), nullptr, nullptr});
    }

private:
    explicit Spill(detail::spill::Mapped mapped) : writers_(std::move(mapped)) {}

    // Flattened, so that a row is encoded in registers.
    [[STORMFOLD_FLATTEN]] bool keep(const detail::Suppressed& suppressed) noexcept override {
        const std::optional<std::string_view>& original = suppressed.record.original;
        return (original && original->empty()) || writers_.write(suppressed);
    }

    detail::spill::Writers writers_;
};

/// Reads a spill's records, oldest first. Not thread-safe.
///
///     const auto reader = stormfold::SpillReader::open("orders.spill");
///     while (const stormfold::SpilledRecord* record = reader->next()) print(record->text);
///
/// A writer may be running, in any process. The reader gives every record from the first that it gives to the last
/// that was kept before it was opened, but for those of the segments that `skipped` names.
class SpillReader {
public:
    /// Gives null, and says why in `problem`, if the file cannot be read or is not a spill.
    [[nodiscard]] static std::unique_ptr<SpillReader> open(const std::filesystem::path& path, std::string& problem) {
        std::unique_ptr<SpillReader> reader(new SpillReader);
        detail::spill::Geometry geometry;
        problem = detail::spill::open_to_read(path, reader->file_);
        if (problem.empty())
            problem = geometry.parse(detail::spill::read_at(reader->file_, 0, detail::spill::Geometry::header_size));
        if (!problem.empty()) {
            problem = detail::spill::about(path, problem);
            return nullptr;
        }
        reader->merger_.emplace(reader->file_, geometry);
        return reader;
    }

#ifdef __cpp_exceptions
    /// The same, but it throws `SpillError`.
    [[nodiscard]] static std::unique_ptr<SpillReader> open(const std::filesystem::path& path) {
        std::string problem;
        if (std::unique_ptr<SpillReader> reader = open(path, problem)) return reader;
        throw SpillError(problem);
    }
#endif

    SpillReader(const SpillReader&) = delete;
    SpillReader& operator=(const SpillReader&) = delete;
    ~SpillReader() = default;

    /// Null at the end. The record and its views last until the next call. The first one's time is how far back the
    /// ring reaches.
    [[nodiscard]] const SpilledRecord* next() {
        const detail::spill::Decoder* const decoder = merger_->next();
        if (decoder == nullptr) return nullptr;
        const detail::spill::Decoder::Example& example = decoder->example();
        using Wall = std::chrono::system_clock;
        tags_.assign(example.tags.begin(), example.tags.end());
        tags_.resize(remove_repeated_tags(tags_));
        record_ = {
            .text = merger_->text(),
            .time = Wall::time_point(std::chrono::floor<Wall::duration>(std::chrono::nanoseconds(decoder->time()))),
            .level = example.level,
            .tags = tags_,
            .group = example.group,
            .is_original = example.is_original};
        return &record_;
    }

    /// Whether records before the first have given way.
    [[nodiscard]] bool has_wrapped() const noexcept { return merger_->has_wrapped(); }

    /// A clause for each segment that has been left out so far, such as "segment 3 of 64, at byte 2097024, is damaged".
    [[nodiscard]] std::span<const std::string> skipped() const noexcept { return merger_->skipped(); }

private:
    SpillReader() = default;

    std::ifstream file_;
    std::optional<detail::spill::Merger> merger_;
    std::vector<std::string_view> tags_;
    SpilledRecord record_;
};

}  // namespace stormfold::inline STORMFOLD_ABI
