#include "folder.hpp"

#include <stormfold/stormfold.hpp>

#include <atomic>
#include <mutex>
#include <span>
#include <stdexcept>
#include <utility>

#include "event_clock.hpp"
#include "model.hpp"
#include "origin.hpp"

namespace cli {
namespace {

/// The time of day, unless it is given an `EventClock` to read.
struct ToolClock {
    const EventClock* events = nullptr;

    [[nodiscard]] stormfold::Time now() const noexcept {
        return events != nullptr ? events->now() : stormfold::CoarseClock::now();
    }

    [[nodiscard]] std::optional<std::chrono::system_clock::time_point> to_wall(stormfold::Time time) const noexcept {
        return events != nullptr ? std::optional(EventClock::to_wall(time)) : std::nullopt;
    }
};

template <class E, bool on_worker>
struct ToolPolicy : stormfold::DefaultPolicy {
    using Embedder = E;
    using Clock = ToolClock;
    static constexpr bool embed_on_worker = on_worker;
};

/// With no clock there is no rate to tell a flood of info from ordinary info, so the reports fold every level.
stormfold::Options options_of(const Settings& settings) {
    stormfold::Options options = settings.options;
    const bool has_clock = settings.mode == Mode::filter || (settings.mode == Mode::explain && settings.event_time);
    if (!has_clock) options.min_level = options.min_level.value_or(stormfold::Level::trace);
    return options;
}

/// Calls `use` with the record that `Judge` makes of these parts.
auto with_record(std::string_view text, std::optional<stormfold::Level> level, std::string_view source,
                 const auto& use) {
    const std::string tag = std::string(source_tag).append(source);
    const std::string_view view = tag;
    return use(stormfold::Record{.text = text,
                                 .level = level.value_or(stormfold::Record().level),
                                 .tags = std::span(&view, source.empty() ? 0 : 1)});
}

template <class Embedder, bool on_worker = false>
class FolderWith final : public Folder {
public:
    explicit FolderWith(const Settings& settings, Embedder embedder = {})
        : on_wall_clock_(settings.is_plain_filter()),
          keeps_summaries_(settings.mode != Mode::explain),
          events_(settings.options.window),
          masker_(settings.mask_rules),
          secrets_(settings.secrets()),
          deduplicator_(options_of(settings), [this](const stormfold::Summary& summary) { hold(summary); },
                        {.normalizer = masker_,
                         .embedder = std::move(embedder),
                         .clock = {.events = on_wall_clock_ ? nullptr : &events_}}) {}

    stormfold::Decision check(const stormfold::Record& record) override {
        if (record.time && events_.advance(*record.time)) deduplicator_.poll();
        return deduplicator_.check(record);
    }

    stormfold::Decision check(std::string_view text, std::optional<stormfold::Level> level,
                              std::string_view source) override {
        return with_record(text, level, source, [this](const stormfold::Record& record) { return check(record); });
    }

    void poll() override {
        if (on_wall_clock_) deduplicator_.poll();
    }

    void flush() override { deduplicator_.flush(); }
    void reset() override { deduplicator_.reset(); }

    std::vector<stormfold::Summary> take_summaries() override {
        const std::lock_guard lock(mutex_);
        has_summaries_ = false;
        return std::exchange(summaries_, {});
    }

    [[nodiscard]] bool has_summaries() const override { return has_summaries_; }

    [[nodiscard]] stormfold::Stats stats() const override { return deduplicator_.stats(); }
    [[nodiscard]] std::string headline(std::string_view text) const override { return deduplicator_.sample(text); }

    [[nodiscard]] std::optional<stormfold::Inspection> inspect(std::string_view text,
                                                               std::optional<stormfold::Level> level,
                                                               std::string_view source) const override {
        return with_record(text, level, source,
                           [this](const stormfold::Record& record) { return deduplicator_.inspect(record); });
    }

    [[nodiscard]] std::string masked(std::string_view text) const override {
        std::string out;
        masker_.display(secrets_.redact(text), out);
        return out;
    }

private:
    void hold(const stormfold::Summary& summary) {
        if (!keeps_summaries_) return;
        const std::lock_guard lock(mutex_);
        summaries_.push_back(summary);
        has_summaries_ = true;
    }

    bool on_wall_clock_;
    bool keeps_summaries_;
    EventClock events_;  // It stands still if no record has a time.
    stormfold::Masker masker_;
    stormfold::Redactor secrets_;
    std::mutex mutex_;  // The embedder's worker may run the handler.
    std::vector<stormfold::Summary> summaries_;
    std::atomic<bool> has_summaries_ = false;
    stormfold::Deduplicator<ToolPolicy<Embedder, on_worker>> deduplicator_;
};

}  // namespace

std::unique_ptr<Folder> make_folder(const Settings& settings) {
    if (settings.embedder == EmbedderKind::none) return std::make_unique<FolderWith<stormfold::NoEmbedder>>(settings);
    if (settings.embedder == EmbedderKind::simhash) return std::make_unique<FolderWith<stormfold::SimHash>>(settings);
#ifdef STORMFOLD_CLI_HAS_MINILM
    const Model model(settings.model);
    if (settings.is_plain_filter()) return std::make_unique<FolderWith<Model, true>>(settings, model);
    return std::make_unique<FolderWith<Model>>(settings, model);
#else
    throw std::runtime_error("--embedder minilm: this build has no MiniLM; install Eigen 3 and build again");
#endif
}

}  // namespace cli
