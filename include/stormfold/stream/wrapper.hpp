#pragma once

// What container runtimes and system loggers put around a program's lines. `Assembler` removes it. These functions are
// for a host that writes lines of its own into such a stream, or cuts its records itself.

#include <stormfold/detail/stream/journal.hpp>
#include <stormfold/detail/stream/wrapper.hpp>
#include <stormfold/stream/assembled_record.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stormfold::inline STORMFOLD_ABI {

/// The wrapper of one line. The views point into that line.
struct Wrapper {
    enum class Kind : std::uint8_t {
        docker,  ///< A JSON object with the line under `log`, from Docker or a shipper.
        cri,
        syslog,
        other,  ///< The prefixes of compose, kubectl and the kernel.
    };

    Kind kind = Kind::other;
    /// As in `AssembledRecord`.
    std::string_view source{};
    /// The program's line. With `docker` it is the content of a JSON string, as it was written.
    std::string_view payload{};
    /// With `docker`, whether `log` ends with a newline. A shipper may have removed it.
    bool has_newline = false;
    /// With any other kind, what to write before another whole line of the same source and time. It leaves out RFC
    /// 5424's structured data, which describes one record.
    std::string prefix{};
    /// What the assembler adds to the end of a message's `text` from the wrapper's other fields.
    std::string suffix{};
    /// How long the format lets a line be, with its wrapper.
    std::size_t max_line_bytes = SIZE_MAX;
};

/// The wrapper of a line that has no line end; nothing if it has none. `is_expected` says that the stream is known to
/// be wrapped, so that `db  | text` is compose's prefix and not a row of a table.
[[nodiscard]] inline std::optional<Wrapper> read_wrapper(std::string_view line, bool is_expected = false) {
    line = detail::without_bom(line);
    const std::optional<detail::stream::Wrapped> found = detail::stream::unwrap(line, is_expected);
    if (!found) return std::nullopt;
    Wrapper wrapper{.source = found->source, .payload = found->payload};
    detail::stream::append_fields(wrapper.suffix, *found);
    if (found->escaped) {
        wrapper.kind = Wrapper::Kind::docker;
        wrapper.has_newline = detail::stream::ends_with_newline(found->payload);
        return wrapper;
    }
    if (found->stamped && !found->source.empty()) wrapper.kind = Wrapper::Kind::syslog;
    if (found->source == "stdout" || found->source == "stderr") wrapper.kind = Wrapper::Kind::cri;
    if (detail::has_form(line, "<%>aaa _9 ")) wrapper.max_line_bytes = 1024;  // RFC 3164

    std::string& prefix = wrapper.prefix;
    const std::string_view after_prefix = found->fields.empty() ? found->payload : found->fields;
    prefix = detail::take(line, static_cast<std::size_t>(after_prefix.data() - line.data()));
    if (!found->fields.empty())
        prefix.append(detail::before(found->fields, " ")).append(" - ");  // The message id stays.
    if (found->partial) prefix[prefix.rfind('P')] = 'F';
    if (!prefix.ends_with(' ') && !prefix.ends_with("\x1b[0m")) prefix += ' ';
    return wrapper;
}

/// Does for a record that you have cut yourself what the assembler does for an entry of `journalctl -o json`. A
/// `MESSAGE` that is an array of bytes becomes a string in `record.text`, which then points into `storage`. One that is
/// `null` makes the record `Oddity::omitted`. Any other record is left alone.
inline void decode_journal_entry(AssembledRecord& record, std::string& storage) {
    detail::stream::decode_journal_message(record, storage);
}

}  // namespace stormfold::inline STORMFOLD_ABI
