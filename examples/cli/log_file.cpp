#include "log_file.hpp"

#ifdef STORMFOLD_CLI_HAS_ZLIB
#include <zlib.h>
#endif

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

#include "file_kind.hpp"
#include "messages.hpp"

namespace cli {

#ifdef STORMFOLD_CLI_HAS_ZLIB

/// Unpacks gzip as it arrives. Several members in a row, as `cat a.gz b.gz` makes, are one text.
class LogFile::Gunzip {
public:
    static constexpr bool is_built = true;

    /// `start` is what has been read of `input` already.
    Gunzip(Input& input, std::string_view start) : input_(input), packed_(start.begin(), start.end()) {
        packed_.resize(std::max<std::size_t>(start.size(), 32'768));
        constexpr int gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
        offer(start.size());
    }
    Gunzip(const Gunzip&) = delete;
    Gunzip& operator=(const Gunzip&) = delete;
    ~Gunzip() { inflateEnd(&stream_); }

    std::optional<std::string_view> read(std::span<char> buffer, Input::Clock::time_point deadline) {
        if (!damage_.empty()) throw InputError(input_.name() + ": the gzip data is damaged (" + damage_ + ")");
        if (stream_.avail_in == 0 && !may_have_more_) {
            const auto bytes = input_.read(packed_, deadline);
            if (!bytes && is_in_member_) throw InputError(input_.name() + ": the gzip data is cut short");
            if (!bytes || bytes->empty()) return bytes;
            offer(bytes->size());
        }
        // Some writers pad the file with zeros.
        for (; !is_in_member_ && stream_.avail_in > 0 && *stream_.next_in == 0; ++stream_.next_in) --stream_.avail_in;
        if (!is_in_member_ && stream_.avail_in == 0) return std::string_view();

        stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream_.avail_out = static_cast<uInt>(buffer.size());
        const int status = inflate(&stream_, Z_NO_FLUSH);
        is_in_member_ = status != Z_STREAM_END;
        may_have_more_ = is_in_member_ && stream_.avail_out == 0;
        // The text before the damage is good, so the error waits for the next call.
        if (status < 0 && status != Z_BUF_ERROR) damage_ = stream_.msg != nullptr ? stream_.msg : zError(status);
        const std::string_view text(buffer.data(), buffer.size() - stream_.avail_out);
        if (!is_in_member_) inflateReset(&stream_);
        return text;
    }

private:
    void offer(std::size_t size) {
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
        stream_.avail_in = static_cast<uInt>(size);
    }

    Input& input_;
    std::vector<char> packed_;
    z_stream stream_{};
    bool is_in_member_ = true;
    bool may_have_more_ = false;  // The last call filled its buffer.
    std::string damage_;
};

#else

/// Without zlib, gzip is refused like any other compression.
class LogFile::Gunzip {
public:
    static constexpr bool is_built = false;

    Gunzip(Input& /*input*/, std::string_view /*start*/) {}
    static std::optional<std::string_view> read(std::span<char> /*buffer*/, Input::Clock::time_point /*deadline*/) {
        return std::nullopt;
    }
};

#endif

LogFile::LogFile(const std::string& path, const Settings& settings, int descriptor)
    : settings_(settings), input_(path, descriptor) {}

LogFile::~LogFile() = default;

std::optional<std::string_view> LogFile::read(std::span<char> buffer, Input::Clock::time_point deadline) {
    if (has_ended_) return std::nullopt;
    return is_judged_ ? read_text(buffer, deadline) : read_start(buffer, deadline);
}

std::optional<std::string_view> LogFile::read_text(std::span<char> buffer, Input::Clock::time_point deadline) {
    return gunzip_ ? gunzip_->read(buffer, deadline) : input_.read(buffer, deadline);
}

std::optional<std::string_view> LogFile::read_start(std::span<char> buffer, Input::Clock::time_point deadline) {
    const auto bytes = read_text(buffer.subspan(start_.size()), deadline);
    start_ += bytes.value_or("");
    // A pipe may bring the start in pieces. It is not held back from the plain filter, nor once a line is whole.
    const bool has_line = start_.size() > 16 && start_.ends_with(settings_.terminator);
    const bool is_enough = settings_.is_plain_filter() ? !start_.empty() : start_.size() >= telling_bytes || has_line;
    if (Gunzip::is_built && !gunzip_ && !settings_.is_plain_filter() && is_gzip(start_)) {
        gunzip_ = std::make_unique<Gunzip>(input_, std::exchange(start_, {}));
        return std::string_view();
    }
    if (bytes && !is_enough) return std::string_view();

    is_judged_ = true;
    has_ended_ = !bytes;
    if (const auto kind = foreign_kind(start_, settings_.terminator == '\0')) {
        cause_ = "it is " + std::string(kind->what) + "; try '" + std::string(kind->remedy) + " FILE | stormfold'";
        if (!settings_.is_plain_filter()) throw InputError(input_.name() + ": " + cause_);
        // The warning of a NUL will give the cause.
        if (start_.find('\0') == std::string::npos || settings_.terminator == '\0')
            complain(input_.name() + ": " + cause_);
    }
    const std::size_t size = start_.copy(buffer.data(), buffer.size());
    std::string().swap(start_);
    return std::string_view(buffer.data(), size);
}

}  // namespace cli
