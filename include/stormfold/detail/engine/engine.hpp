#pragma once

#include <stormfold/decision.hpp>
#include <stormfold/detail/group/parts.hpp>
#include <stormfold/detail/platform/linkage.hpp>
#include <stormfold/inspection.hpp>
#include <stormfold/options.hpp>
#include <stormfold/record.hpp>
#include <stormfold/stats.hpp>
#include <stormfold/summary.hpp>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stormfold::inline STORMFOLD_ABI::detail {

using Handler = std::function<void(const Summary&)>;
/// Chooses groups by their tags, and chooses all if it is empty. It runs under the table's lock, and must not throw.
using TagFilter = std::function<bool(std::span<const std::string>)>;

/// What a `Deduplicator` forwards to, and where its members are described. `Stages` is the one implementation.
///
/// The members are virtual so that only a file that calls `make_engine` compiles them, and with `STORMFOLD_COMPILED`
/// not even that one.
class Engine {
public:
    virtual ~Engine() = default;

    virtual Decision check(const Record& record) noexcept = 0;
    virtual void poll() noexcept = 0;
    virtual void flush(const TagFilter& only, bool closes) noexcept = 0;
    /// The options must be valid. False if they differ in one that is fixed.
    [[nodiscard]] virtual bool configure(Options options) = 0;
    [[nodiscard]] virtual std::vector<Summary> open_storms() const = 0;
    virtual void set_enabled(bool enabled) noexcept = 0;
    [[nodiscard]] virtual Stats stats() const noexcept = 0;
    [[nodiscard]] virtual std::string sample(std::string_view text) const = 0;
    [[nodiscard]] virtual std::optional<Inspection> inspect(const Record& record) const = 0;
};

/// The caller deletes it, before `parts`. The options must be valid.
[[nodiscard]] STORMFOLD_DETAIL_ENTRY Engine* make_engine(Options options, Handler handler, Parts& parts);

}  // namespace stormfold::inline STORMFOLD_ABI::detail
