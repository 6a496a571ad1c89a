#pragma once

#include <stormfold/stream/assembler.hpp>
#include <stormfold/stream/wrapper.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace cli {

/// Cuts `-z` input into records. A record's `line` is its number.
class NulSplitter {
public:
    explicit NulSplitter(std::size_t max_record_bytes) : max_record_bytes_(max_record_bytes) {}

    void feed(std::string_view bytes, const auto& sink) {
        while (!bytes.empty()) {
            const std::size_t end = bytes.find('\0');
            const std::string_view piece = bytes.substr(0, end == std::string_view::npos ? end : end + 1);
            bytes.remove_prefix(piece.size());
            if (continued_ || (held_.empty() && piece.back() == '\0')) {
                emit(piece, sink);
            } else {
                held_ += piece;
                if (piece.back() == '\0' || held_.size() > max_record_bytes_) finish(sink);
            }
        }
    }

    void finish(const auto& sink) {
        if (!held_.empty()) emit(held_, sink);
        held_.clear();
    }

private:
    void emit(std::string_view bytes, const auto& sink) {
        const bool complete = bytes.back() == '\0';
        stormfold::AssembledRecord record{
            .bytes = bytes, .line = number_, .continued = continued_, .record_line = number_};
        if (continued_ || bytes.size() > max_record_bytes_) {
            record.oddity = stormfold::Oddity::oversized;
        } else {
            record.text = bytes.substr(0, bytes.size() - (complete ? 1 : 0));
            record.level = stormfold::read_level(record.text);
            stormfold::decode_journal_entry(record, decoded_);
        }
        continued_ = !complete;
        if (complete) ++number_;
        sink(record);
    }

    std::size_t max_record_bytes_;
    std::string held_;
    std::string decoded_;
    std::uint64_t number_ = 1;
    bool continued_ = false;  // Part of the current record has been given out.
};

}  // namespace cli
