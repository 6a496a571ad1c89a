#pragma once

#include <stormfold/stream/assembled_record.hpp>

#include <memory>

#include "input.hpp"
#include "settings.hpp"

namespace cli {

/// Reads the times of one input's records, and tells the user of any guess that could have gone another way.
class RecordTimes {
public:
    RecordTimes(const Settings& settings, const Input& input);
    RecordTimes(const RecordTimes&) = delete;
    RecordTimes& operator=(const RecordTimes&) = delete;
    ~RecordTimes();

    stormfold::EventTime read(const stormfold::AssembledRecord& record);
    /// Gives the warnings that are due so far, each once. Until the input ends, a later date may yet settle a guess.
    void warn();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cli
