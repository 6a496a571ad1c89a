#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/inspection.hpp>
#include <stormfold/record.hpp>
#include <stormfold/stats.hpp>
#include <stormfold/summary.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "settings.hpp"

namespace cli {

/// A `Deduplicator` whose policy is chosen at run time.
class Folder {
public:
    virtual ~Folder() = default;

    virtual stormfold::Decision check(const stormfold::Record& record) = 0;
    /// The same for a record with no time. Its source, if it has one, becomes its tag.
    virtual stormfold::Decision check(std::string_view text, std::optional<stormfold::Level> level,
                                      std::string_view source) = 0;
    virtual void poll() = 0;
    virtual void flush() = 0;
    virtual void reset() = 0;
    /// The summaries made since the last call. They wait here, so that the caller chooses where they land.
    virtual std::vector<stormfold::Summary> take_summaries() = 0;
    /// Whether `take_summaries` would give any. It is cheap enough to ask for each record.
    [[nodiscard]] virtual bool has_summaries() const = 0;

    [[nodiscard]] virtual stormfold::Stats stats() const = 0;
    [[nodiscard]] virtual std::optional<stormfold::Inspection> inspect(std::string_view text,
                                                                       std::optional<stormfold::Level> level,
                                                                       std::string_view source) const = 0;
    [[nodiscard]] virtual std::string masked(std::string_view text) const = 0;
    [[nodiscard]] virtual std::string headline(std::string_view text) const = 0;
};

/// Except in the plain filter, it embeds inline and its clock moves only with the records' own times, so that equal
/// input gives equal answers. Throws if the model cannot be loaded.
std::unique_ptr<Folder> make_folder(const Settings& settings);

}  // namespace cli
