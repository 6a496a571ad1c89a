#pragma once

#include <stormfold/version.hpp>

#include <algorithm>
#include <mutex>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// The formatted lines that glog has given to its files, and whose records it has yet to give to its sinks.
/// Thread-safe.
///
/// glog does both under one lock, so there is one at most. From 0.9 on, ng-log calls its sinks after releasing the lock
/// and lets them log, so there can be several, even on one thread.
class GlogLines {
public:
    void add(std::string_view line) {
        const std::lock_guard lock(mutex_);
        lines_.push_back(line);
    }

    /// Removes the line that ends with this very text and a newline. Empty if there is none.
    [[nodiscard]] std::string_view take(std::string_view message) {
        const char* const end = message.data() + message.size() + 1;
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(lines_, end, [](auto line) { return line.data() + line.size(); });
        if (found == lines_.end()) return {};
        const std::string_view line = *found;
        lines_.erase(found);
        return line;
    }

    [[nodiscard]] bool empty() const {
        const std::lock_guard lock(mutex_);
        return lines_.empty();
    }

private:
    mutable std::mutex mutex_;
    std::vector<std::string_view> lines_;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
