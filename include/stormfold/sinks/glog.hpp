#pragma once

#include <stormfold/detail/sinks/glog_library.hpp>
#include <stormfold/detail/sinks/glog_outputs.hpp>
#include <stormfold/detail/sinks/glog_prefixes.hpp>
#include <stormfold/sinks/gate.hpp>

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI {

/// Folds storms in glog's files and on its console for as long as it lives. For glog 0.6 and 0.7, and ng-log.
///
///     google::InitGoogleLogging(argv[0]);
///     stormfold::GlogSink<> folding;
///
/// Make it after glog's flags are set, and only one at a time. It may end before or after `ShutdownGoogleLogging`.
/// glog has no named loggers, so a statement's `file:line` stands for one. Other `LogSink`s still get every record.
template <class Policy = DefaultPolicy>
class GlogSink final : private detail::glog::LogSink {
public:
    /// Throws `std::invalid_argument` if glog is not initialised, or already has a `Logger` that is not its own.
    explicit GlogSink(Options options = {}, AdapterOptions adapter = {}, Components<Policy> components = {})
        : outputs_([this] { gate_.deduplicator().flush(); }),
          gate_([this](const SummaryLine& line) { write_summary(line); }, std::move(options), std::move(adapter),
                std::move(components)) {
        detail::glog::AddLogSink(this);
        outputs_.divert(true);
    }
    ~GlogSink() override {
        outputs_.divert(false);
        detail::glog::RemoveLogSink(this);
    }
    GlogSink(const GlogSink&) = delete;
    GlogSink& operator=(const GlogSink&) = delete;

    [[nodiscard]] Gate<Policy>& gate() noexcept { return gate_; }

private:
    static constexpr int level_offset = static_cast<int>(Level::info) - detail::glog_info;

    using detail::glog::LogSink::send;
    void send(detail::glog::LogSeverity severity, const char* path, const char* file, int line_number,
              const detail::glog::LogMessageTime& time, const char* message, std::size_t size) override {
        const std::string_view line = outputs_.take_line({message, size});
        if (line.size() <= size) return;
        const std::string_view prefix = line.substr(0, line.size() - size - 1);
        const bool fatal = severity == detail::glog_fatal;
        if (fatal) gate_.deduplicator().flush();

        detail::TagList joined;  // Joins them without the heap.
        joined.add_joined({file, ":", detail::Decimal(line_number).text()});
        const std::string_view location = joined.tags().front();
        const Record record{
            .text = {message, size}, .level = static_cast<Level>(severity + level_offset), .bypass = fatal};
        prefixes_.note(location, record.level, prefix);
        // `file` has no folder, so only the path tells orders/db.cc:41 from billing/db.cc:41.
        gate_.submit(record, location, {path, line_number}, [&](std::string_view text) {
            if (text.data() == message) {
                outputs_.write(severity, time, line, fatal);
            } else {
                outputs_.write(severity, time, std::string(prefix).append(text).append("\n"), fatal);
            }
        });
        if (fatal) {
            outputs_.give_back();  // Failure handlers write to glog's outputs without passing a sink.
            locked_wait_comes_.store(detail::GlogTime<>::uses_chrono && !outputs_.has_ended_fatal());
            dying_thread_.store(std::this_thread::get_id());
        }
    }

    /// The last chance for `on_summary` before a fatal record aborts. glog 0.7 and ng-log 0.8 first call it with their
    /// lock still held.
    void WaitTillSent() override {
        if (dying_thread_.load() != std::this_thread::get_id()) return;
        if (!locked_wait_comes_.exchange(false)) gate_.flush();
    }

    void write_summary(const SummaryLine& summary) {
        const std::string file(summary.logger.substr(0, summary.logger.rfind(':')));
        const auto severity = static_cast<detail::glog::LogSeverity>(static_cast<int>(summary.level) - level_offset);
        const detail::glog::LogMessageTime time = detail::GlogTime<>::now();
        std::optional<std::string> line = prefixes_.find(summary.logger, summary.level);
        if (!line) line = ToString(severity, file.c_str(), summary.site.line, time, "", 0);
        outputs_.write(severity, time, line->append(summary.text).append("\n"), true);
    }

    std::atomic<std::thread::id> dying_thread_{};
    std::atomic<bool> locked_wait_comes_{false};
    detail::GlogPrefixes prefixes_;
    detail::GlogOutputs outputs_;
    Gate<Policy> gate_;
};

}  // namespace stormfold::inline STORMFOLD_ABI
