#pragma once

#include <exception>
#include <new>

#include "destination.hpp"
#include "messages.hpp"
#include "settings.hpp"

namespace cli {

/// Calls `work`, and turns what it throws into a message and a status.
ExitStatus reporting_failures(const auto& work) {
    try {
        return work();
    } catch (const ReaderGone&) {
        return ExitStatus::success;
    } catch (const std::bad_alloc&) {
        complain("out of memory; lower --capacity or --max-record-size");
    } catch (const std::exception& error) {
        complain(error.what());
    }
    return ExitStatus::failure;
}

}  // namespace cli
