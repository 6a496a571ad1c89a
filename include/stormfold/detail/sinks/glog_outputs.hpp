#pragma once

#include <stormfold/detail/platform/failure.hpp>
#include <stormfold/detail/platform/try_lock.hpp>
#include <stormfold/detail/sinks/glog_library.hpp>
#include <stormfold/detail/sinks/glog_lines.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <ctime>
#include <functional>
#include <mutex>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace stormfold::inline STORMFOLD_ABI::detail {

/// A moment in the two forms that glog wants, each of which changed between 0.6 and 0.7.
template <class MessageTime = glog::LogMessageTime>
struct GlogTime {
    using WallTime = std::chrono::system_clock::time_point;
    static constexpr bool uses_chrono = std::is_constructible_v<MessageTime, WallTime>;
    using Parameter = std::conditional_t<uses_chrono, const WallTime&, std::time_t>;

    static MessageTime now() {
        const WallTime time = std::chrono::system_clock::now();
        if constexpr (uses_chrono) {
            return MessageTime(time);
        } else {
            return MessageTime(std::chrono::system_clock::to_time_t(time),
                               std::chrono::duration<double>(time.time_since_epoch()).count());
        }
    }

    static Parameter parameter(const MessageTime& time) {
        if constexpr (uses_chrono) {
            return time.when();
        } else {
            return time.timestamp();
        }
    }
};

/// Takes over glog's files and console, since glog lets nothing veto a record.
///
/// Under one global lock, glog hands a formatted line to the `Logger` of its severity and of each lower one, then to
/// the console. Then it calls every `LogSink`. While diverted, the console takes only FATAL and our `Logger`s only note
/// the line. The sink, which alone is told the severity and where the prefix ends, then decides once and calls `write`.
class GlogOutputs {
public:
    /// `before_closing` runs if glog shuts down first, while its files can still be written.
    explicit GlogOutputs(std::function<void()> before_closing) : before_closing_(std::move(before_closing)) {
        if (!is_glog_initialised()) reject("call InitGoogleLogging or InitializeLogging before making a GlogSink");
        for (std::size_t index = 0; index < files_.size(); ++index) {
            files_[index] = glog::base::GetLogger(severity_at(index));
            // SetLogger deletes the Logger that it replaces, unless that is glog's own.
            if (!is_glogs_own(*files_[index])) reject("glog already has a GlogSink, or a Logger set with SetLogger");
        }
        for (std::size_t index = 0; index < files_.size(); ++index) {
            taps_[index] = new Tap(*this, index);
            glog::base::SetLogger(severity_at(index), taps_[index]);
        }
    }
    ~GlogOutputs() {
        leaving_ = true;
        for (std::size_t index = 0; index < files_.size(); ++index) {
            if (taps_[index] != nullptr) glog::base::SetLogger(severity_at(index), files_[index]);
            delete taps_[index];  // Null by now, where SetLogger deleted it.
        }
    }
    GlogOutputs(const GlogOutputs&) = delete;
    GlogOutputs& operator=(const GlogOutputs&) = delete;

    /// Switches between two records, whatever other threads log: `FlushLogFiles` calls a tap under glog's lock.
    void divert(bool wanted) {
        wanted_.store(wanted);
        if (!closed_) glog::FlushLogFiles(glog_info);
        // The sink must stay until it has been sent every line that was kept from the files.
        if (!wanted) within_patience(std::chrono::seconds(1), [this] { return lines_.empty(); });
    }

    /// Gives glog its outputs back for good, from inside the sink.
    void give_back() {
        wanted_.store(false);
        apply_wanted();
    }

    /// The line that glog would have written for the message now being sent; empty if it wrote it itself.
    [[nodiscard]] std::string_view take_line(std::string_view message) { return lines_.take(message); }

    /// Whether glog has made the empty write that is the last thing it does under its lock for a fatal record.
    [[nodiscard]] bool has_ended_fatal() const noexcept { return ended_fatal_; }

    /// Writes where glog would have, by its flags as they were. Thread-safe, with or without glog's lock.
    void write(glog::LogSeverity severity, const glog::LogMessageTime& time, std::string_view line, bool flush) {
        const std::lock_guard lock(mutex_);
        const bool to_files = !flags_.only_stdout && !flags_.only_stderr && !closed_;
        for (std::size_t index = 0; to_files && index <= static_cast<std::size_t>(severity); ++index) {
            files_[index]->Write(flush || severity_at(index) > FLAGS_logbuflevel, GlogTime<>::parameter(time),
                                 line.data(), line.size());
        }
        if (severity == glog_fatal) return;  // glog has put it on the console itself.
        const bool severe = severity >= flags_.stderr_threshold;
        if (to_files && !severe && !flags_.also_stderr) return;
        std::FILE* console = flags_.only_stdout && !severe ? stdout : stderr;
        std::fwrite(line.data(), 1, line.size(), console);
        if (flush) std::fflush(console);
    }

private:
    struct ConsoleFlags {
        bool only_stdout = false;
        bool only_stderr = false;
        bool also_stderr = false;
        int stderr_threshold = glog_fatal;  // Any higher, and a failed RAW_CHECK would not abort.
    };

    /// Owned by glog, which deletes it when it is replaced and at shutdown.
    class Tap final : public glog::base::Logger {
    public:
        Tap(GlogOutputs& outputs, std::size_t index) : outputs_(&outputs), index_(index) {}
        ~Tap() override {
            outputs_->taps_[index_] = nullptr;
            if (!outputs_->leaving_) outputs_->close();
        }
        Tap(const Tap&) = delete;
        Tap& operator=(const Tap&) = delete;

        using glog::base::Logger::Write;
        void Write(bool flush, GlogTime<>::Parameter time, const char* line, std::size_t size) override {
            if (size == 0) outputs_->ended_fatal_ = true;
            if (size == 0 || !outputs_->diverted_) {
                file().Write(flush, time, line, size);
            } else if (index_ == 0) {  // Every record reaches the lowest severity's file.
                outputs_->lines_.add({line, size});
            }
        }
        void Flush() override {
            outputs_->apply_wanted();
            file().Flush();
        }
        glog::uint32 LogSize() override { return file().LogSize(); }

    private:
        glog::base::Logger& file() { return *outputs_->files_[index_]; }

        GlogOutputs* outputs_;
        std::size_t index_;
    };

    static glog::LogSeverity severity_at(std::size_t index) { return static_cast<glog::LogSeverity>(index); }

    static bool is_glogs_own([[maybe_unused]] glog::base::Logger& logger) {
#ifdef __cpp_rtti
        return std::string_view(typeid(logger).name()).find("LogFileObject") != std::string_view::npos;
#else
        return true;
#endif
    }

    static ConsoleFlags exchange_flags(const ConsoleFlags& flags) {
        return {std::exchange(FLAGS_logtostdout, flags.only_stdout),
                std::exchange(FLAGS_logtostderr, flags.only_stderr),
                std::exchange(FLAGS_alsologtostderr, flags.also_stderr),
                std::exchange(FLAGS_stderrthreshold, flags.stderr_threshold)};
    }

    void apply_wanted() {
        const std::lock_guard lock(mutex_);
        if (diverted_ == wanted_.load()) return;
        diverted_ = !diverted_;
        if (diverted_) {
            flags_ = exchange_flags({});
        } else {
            exchange_flags(flags_);
        }
    }

    void close() {
        if (closed_) return;
        before_closing_();
        give_back();
        const std::lock_guard lock(mutex_);
        closed_ = true;
    }

    std::function<void()> before_closing_;
    std::array<glog::base::Logger*, glog::NUM_SEVERITIES> files_{};
    std::array<Tap*, glog::NUM_SEVERITIES> taps_{};
    std::atomic<bool> wanted_{false};
    std::atomic<bool> diverted_{false};
    std::atomic<bool> ended_fatal_{false};
    bool leaving_ = false;
    GlogLines lines_;

    // Changed under `mutex_`, which is taken after glog's lock.
    std::mutex mutex_;
    ConsoleFlags flags_;
    bool closed_ = false;
};

}  // namespace stormfold::inline STORMFOLD_ABI::detail
