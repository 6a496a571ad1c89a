#include "record_times.hpp"

#include <stormfold/stream/time.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "messages.hpp"

namespace cli {
namespace {

using stormfold::DateOrder;
using Basis = stormfold::EventTime::Basis;

std::string name_of(DateOrder order) {
    constexpr std::array names{"ymd", "mdy", "dmy"};
    return names[static_cast<std::size_t>(order)];
}

}  // namespace

struct RecordTimes::State {
    /// The first record whose day and month could have been read another way.
    struct Guess {
        std::uint64_t line = 0;
        DateOrder order{};
        stormfold::Timestamp time{};
    };

    std::string name;
    stormfold::TimeReader reader;
    bool has_records = false;
    std::optional<Guess> guess{};
    std::uint64_t unclear_zone_line = 0;
    std::string unclear_zone{};
    bool has_warned_of_none = false;
    bool has_warned_of_guess = false;
    bool has_warned_of_zone = false;
};

RecordTimes::RecordTimes(const Settings& settings, const Input& input) {
    stormfold::TimeOptions options = settings.time_options;
    options.written = input.modified();
    state_ = std::make_unique<State>(State{.name = input.name(), .reader = stormfold::TimeReader(options)});
}

RecordTimes::~RecordTimes() = default;

stormfold::EventTime RecordTimes::read(const stormfold::AssembledRecord& record) {
    State& state = *state_;
    state.has_records = true;
    const stormfold::EventTime time = state.reader.read(record);
    if (time.basis == Basis::guessed_order && !state.guess)
        state.guess = {.line = record.line, .order = *state.reader.date_order(), .time = time.value};
    if (state.unclear_zone_line == 0 && !state.reader.unclear_zone().empty()) {
        state.unclear_zone_line = record.line;
        state.unclear_zone = state.reader.unclear_zone();
    }
    return time;
}

void RecordTimes::warn() {
    State& state = *state_;
    const auto say = [&](std::uint64_t line, const std::string& text) {
        complain(state.name + ':' + std::to_string(line) + ": " + text);
    };
    if (state.has_records && !state.reader.has_time() && !std::exchange(state.has_warned_of_none, true))
        complain(state.name + ": no timestamp found, so its records have no time");
    if (state.unclear_zone_line != 0 && !std::exchange(state.has_warned_of_zone, true))
        say(state.unclear_zone_line,
            "the offset of the time zone " + state.unclear_zone + " is unknown, so its times are taken as UTC");
    if (!state.guess) return;

    const auto [line, order, time] = *state.guess;
    const std::string guess = "the date is ambiguous, and was read as " + stormfold::to_rfc3339(time).substr(0, 10) +
                              " (" + name_of(order) + ")";
    if (const DateOrder now = *state.reader.date_order(); now != order) {
        say(line, guess + ", which later dates show to be wrong; run again with --date-order " + name_of(now));
        state.guess.reset();
    } else if (!state.reader.is_order_settled() && !std::exchange(state.has_warned_of_guess, true)) {
        say(line, guess + "; --date-order ymd, mdy or dmy says where the day and month stand");
    }
}

}  // namespace cli
