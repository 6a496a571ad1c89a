#pragma once

// Reading and writing the times of a log. docs/streams.md lists the forms that are read.

#include <stormfold/detail/text/rfc3339.hpp>
#include <stormfold/detail/time/reader.hpp>
#include <stormfold/stream/assembled_record.hpp>
#include <stormfold/stream/event_time.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// Gives each record of one stream its time, and fills in from the records before it what its timestamp leaves out.
/// `AssemblerOptions::read_time` does the same. Use this for records that you cut yourself, or to learn what was
/// assumed.
///
///     stormfold::TimeReader times;
///     const stormfold::EventTime time = times.read({.bytes = line, .text = line});
///
/// It is for one thread at a time, and does not allocate.
class TimeReader {
public:
    TimeReader() = default;
    explicit TimeReader(const TimeOptions& options) noexcept : reader_(options) {}

    /// Takes the stream's next record. A wrapper's time comes before that of the record inside it.
    EventTime read(const AssembledRecord& record) noexcept { return reader_.read(record); }

    /// Whether any record so far has had a timestamp.
    [[nodiscard]] bool has_time() const noexcept { return reader_.borrow().is_known(); }
    /// The order in which the last date such as `01/02/2026` was read, if it had to be guessed.
    [[nodiscard]] std::optional<DateOrder> date_order() const noexcept { return reader_.date_order(); }
    /// Whether the dates so far allow that order only.
    [[nodiscard]] bool is_order_settled() const noexcept { return reader_.is_order_settled(); }
    /// The latest zone that was taken as UTC because it has no one offset; empty if none was. The next `read` may
    /// change it.
    [[nodiscard]] std::string_view unclear_zone() const noexcept { return reader_.unclear_zone(); }

private:
    detail::timestamps::TimeReader reader_;
};

/// Reads a text that is nothing but a time: a timestamp, a number since 1970, a date, which stands for its midnight, or
/// a time of day. That is put on 1 January 1970, with the basis `assumed_date`. For any other text the basis is
/// `unknown`.
[[nodiscard]] inline EventTime parse_time(std::string_view text) {
    using detail::timestamps::Stamp;
    using detail::timestamps::StampParser;
    for (const char* const completion : {"", "T00:00:00", ":00"}) {
        const std::string whole = std::string(text) + completion;
        for (const auto read : {&StampParser::calendar, &StampParser::epoch}) {
            StampParser parser(whole);
            const std::optional<Stamp> stamp = (parser.*read)();
            if (!stamp || parser.size() != whole.size()) continue;
            if (stamp->form != Stamp::Form::no_date) return TimeReader().read({.bytes = whole});
            return {Timestamp(std::chrono::nanoseconds(stamp->nanoseconds)), EventTime::Basis::assumed_date};
        }
    }
    return {};
}

/// RFC 3339 in UTC, to the millisecond, as summaries write a time: `2026-03-01T10:00:00.120Z`.
[[nodiscard]] inline std::string to_rfc3339(Timestamp time) {
    return detail::to_rfc3339(std::chrono::floor<std::chrono::system_clock::duration>(time));
}

}  // namespace stormfold::inline STORMFOLD_ABI
