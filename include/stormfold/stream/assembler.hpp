#pragma once

#include <stormfold/detail/platform/linkage.hpp>
#include <stormfold/detail/stream/sink_ref.hpp>
#include <stormfold/stream/assembled_record.hpp>
#include <stormfold/stream/level.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

namespace detail {
/// Receives each record. It must not call the assembler that called it.
template <class Sink>
concept RecordSink = std::invocable<Sink&, const AssembledRecord&>;

namespace stream {
class Assembly;
}
}  // namespace detail

/// Cuts a log stream into records, so that a stack trace is checked as one thing rather than line by line.
///
///     stormfold::Assembler assembler;
///     auto sink = [&](const stormfold::AssembledRecord& record) {
///         if (dedup.check(record.text).should_log()) write(record.bytes);
///     };
///     while (read(chunk)) assembler.feed(chunk, sink);
///     assembler.finish(sink);
///
/// Every byte fed comes out in exactly one record, and the records do not depend on how the input is cut into chunks.
/// They come in the order of their first lines. A record without wrappers or a margin that lies within one chunk is not
/// copied. Time is linear in the input, and memory is bounded by a multiple of `max_record_bytes` and a little for each
/// source.
///
/// One assembler reads one stream, from one thread at a time. If a sink throws, the assembler can only be destroyed or
/// assigned to.
class Assembler {
public:
    static constexpr std::size_t max_sources = 1024;

    STORMFOLD_DETAIL_ENTRY Assembler() noexcept;
    STORMFOLD_DETAIL_ENTRY explicit Assembler(AssemblerOptions options);
    STORMFOLD_DETAIL_ENTRY Assembler(const Assembler& other);
    STORMFOLD_DETAIL_ENTRY Assembler(Assembler&& other) noexcept;
    STORMFOLD_DETAIL_ENTRY Assembler& operator=(Assembler other) noexcept;
    STORMFOLD_DETAIL_ENTRY ~Assembler();

    /// Takes the next bytes of the stream, and gives `sink` the records that they complete.
    void feed(std::string_view bytes, detail::RecordSink auto&& sink) { run_with(sink, Action::feed, bytes); }

    /// Takes one whole line. If it has no final `\n`, it is given one.
    void feed_line(std::string_view line, detail::RecordSink auto&& sink) {
        feed(line, sink);
        if (!line.ends_with('\n')) feed("\n", sink);
    }

    /// Gives up every whole line that is held. Call it when the input has gone quiet, since only the next line shows
    /// that a record is complete. An unfinished line stays, as does one whose last part a container runtime has yet to
    /// write: half a line cannot be judged, and whatever the host wrote next would land inside it.
    void flush(detail::RecordSink auto&& sink) { run_with(sink, Action::flush); }

    /// Like `flush`, for just the records that have not grown since the last call of this function. Call it at a steady
    /// pace where sources are interleaved, so that a busy one does not keep a quiet one's last record waiting.
    /// Finished records then go out even if an older one is still growing.
    void flush_stale(detail::RecordSink auto&& sink) { run_with(sink, Action::flush_stale); }

    /// Ends the stream: gives up everything, an unfinished line too, and is ready for a new stream.
    void finish(detail::RecordSink auto&& sink) { run_with(sink, Action::finish); }

    /// Whether `flush` would give anything.
    [[nodiscard]] STORMFOLD_DETAIL_ENTRY bool pending() const noexcept;

    /// How often a source has come back with more of a record after `max_sources` others had taken its place. That
    /// rest comes as `continued`.
    [[nodiscard]] STORMFOLD_DETAIL_ENTRY std::uint64_t crowded_out() const noexcept;

private:
    using Assembly = detail::stream::Assembly;
    enum class Action : std::uint8_t { feed, flush, flush_stale, finish };

    void run_with(auto& sink, Action action, std::string_view bytes = {}) {
        auto call = [&](const AssembledRecord& record) { sink(record); };
        run(action, bytes, detail::stream::SinkRef{&call});
    }

    STORMFOLD_DETAIL_ENTRY void run(Action action, std::string_view bytes, const detail::stream::SinkRef& sink);

    std::unique_ptr<Assembly> assembly_;  // Null stands for a new one with the default options.
};

}  // namespace stormfold::inline STORMFOLD_ABI

#ifndef STORMFOLD_COMPILED
#include <stormfold/detail/stream/assembly.hpp>
#endif
